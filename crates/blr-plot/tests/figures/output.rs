use blr_plot::{Axis, Cloud, Error, Figure, Panel, Report, Stroke, coefficient_table};

use crate::kinds::coefficient;
use crate::picture::texts;

/// Names, and how each is shown.
const NAMES: [(&str, &str); 5] = [
    ("<script>alert(1)</script>", "<script>alert(1)</script>"),
    ("\"a\" & 'b' ]]> &lt;", "\"a\" & 'b' ]]> &lt;"),
    ("$x_1$ {title}", "$x_1$ {title}"),
    ("a\0b\x1b\nc\u{202E}\u{FFFF}", "a\u{FFFD}b\u{FFFD} c\u{FFFD}\u{FFFD}"),
    ("身長 ύψος גובה", "身長 ύψος גובה"),
];

fn named(name: &str) -> Figure {
    let panel = Panel::new(Axis::levels(name, [name]), name).line(
        Stroke::Model,
        name,
        &[0.0, 0.2],
        &[0.0, 1.0],
    );
    Figure::new(panel.title(name)).title(name)
}

#[test]
fn names_stay_text_in_svg() {
    for (name, shown) in NAMES {
        assert_eq!(texts(&named(name)).iter().filter(|text| *text == shown).count(), 6, "{shown}");
    }
}

#[test]
fn names_stay_text_in_a_report_that_loads_nothing() {
    for (name, shown) in NAMES {
        let report = Report::new(name).fact(name, name).finding(name).warning(name);
        let page = report.coefficients(0.95, &[coefficient(name, 1.0, 1.0)]).figure(
            name,
            name,
            named(name),
        );
        // The page is also well-formed XML, once its document type is set aside.
        let page = page.to_html().unwrap().replacen("<!DOCTYPE html>", "", 1);
        let document = roxmltree::Document::parse(&page).unwrap();
        let holders = document
            .descendants()
            .filter(|node| node.is_text() && node.text().unwrap().trim() == shown);
        let tags: Vec<_> = holders
            .map(|node| node.parent().unwrap().tag_name().name())
            .filter(|&tag| tag != "text")
            .collect();
        assert_eq!(tags, ["title", "h1", "dt", "dd", "li", "li", "th", "h2", "figcaption"]);
        for node in document.descendants() {
            assert!(!node.has_tag_name("script") && !node.has_attribute("src"));
            assert!(node.attribute("href").is_none_or(|target| target.starts_with("data:")));
            assert!(node.attribute("aria-label").is_none_or(|label| label == shown));
        }
        assert!(!page.contains("url(") && !page.contains("@import"));
    }
}

#[test]
fn the_table_gives_the_digits_that_each_interval_earns() {
    let coefficients = [
        coefficient("a", 75.435_905, 2.066),
        coefficient("b", -1_000_000_000.123_4, 0.5),
        coefficient("c", 3.141_5e-12, 1e-12),
        coefficient("d", 0.0, 0.0),
    ];
    let table = coefficient_table(0.9, &coefficients).unwrap();
    let document = roxmltree::Document::parse(&table).unwrap();
    let rows = document.descendants().filter(|node| node.has_tag_name("tr")).map(|row| {
        let words = row
            .descendants()
            .filter(|node| node.is_text())
            .flat_map(|node| node.text().unwrap().split_whitespace());
        words.collect::<Vec<_>>().join(" ")
    });
    let expected = [
        "Coefficient Mean SD 90% interval",
        "a 75.44 1.03 73.37 to 77.50",
        "b −1000000000.12 0.250 −1000000000.62 to −999999999.62",
        "c 3.14e−12 5.00e−13 2.14e−12 to 4.14e−12",
        "d 0 0 pruned",
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected);
}

#[test]
fn the_extension_picks_the_format_and_a_fault_leaves_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (figure, path) = (named("a"), folder.path().join("figure.SVG"));
    figure.save(&path).unwrap();
    assert_eq!(
        Figure::new(Panel::new("x", "y").data(&Cloud::new())).save(&path),
        Err(Error::Empty)
    );
    assert_eq!(std::fs::read_to_string(&path).unwrap(), figure.to_svg().unwrap());
    assert!(matches!(
        figure.save(folder.path().join("figure.pdf")),
        Err(Error::UnknownFormat { .. })
    ));
    assert!(matches!(
        figure.save(folder.path().join("absent/figure.svg")),
        Err(Error::Write { .. })
    ));
}

#[cfg(feature = "png")]
#[test]
fn the_png_shows_the_line_and_the_text() {
    let pixels = |name| {
        let bytes = named(name).to_bytes(blr_plot::Format::Png).unwrap();
        resvg::tiny_skia::Pixmap::decode_png(&bytes).unwrap()
    };
    for (name, _) in NAMES {
        let image = pixels(name);
        let count = |color: [u8; 4]| image.data().chunks(4).filter(|pixel| *pixel == color).count();
        assert_eq!(image.width(), 1360);
        assert!(count([0x00, 0x72, 0xB2, 0xFF]) > 1_000, "the line is missing");
        assert!(count([0x1A, 0x1A, 0x1A, 0xFF]) > 1_000, "the text is missing");
    }
}

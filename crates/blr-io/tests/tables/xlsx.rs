//! Excel workbooks.

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};

use super::*;

/// Returns a workbook with a cover sheet, a table under a title at B3, and a sheet with a fault.
fn workbook() -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Exported today").unwrap();
    let sheet = workbook.add_worksheet().set_name("Data").unwrap();
    sheet
        .write(0, 1, "Survey, spring")
        .unwrap()
        .write_row(2, 1, ["name", "x", "when", "ok"])
        .unwrap();
    sheet
        .write_column(3, 1, ["two\nlines", "# \"b\""])
        .unwrap()
        .write(3, 2, 1.234)
        .unwrap()
        .write(4, 2, "2")
        .unwrap();
    let dated = Format::new().set_num_format("dd/mm/yyyy hh:mm");
    for (row, text) in [(3, "1970-01-03"), (4, "1970-01-02 12:00:00")] {
        sheet
            .write_datetime_with_format(
                row,
                3,
                ExcelDateTime::parse_from_str(text).unwrap(),
                &dated,
            )
            .unwrap();
    }
    sheet.write(3, 4, true).unwrap();
    let faulty = workbook.add_worksheet().set_name("Faulty").unwrap();
    faulty
        .write_row(0, 0, ["a\nb", "y"])
        .unwrap()
        .write_row(1, 0, [1, 2])
        .unwrap()
        .write(4, 0, 3)
        .unwrap();
    faulty.write(4, 1, Formula::new("=A1").set_result("tbc")).unwrap();
    workbook.save_to_buffer().unwrap()
}

/// Returns [`workbook`] with each of its parts rewritten.
fn rewritten(change: impl Fn(String) -> String) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(io::Cursor::new(workbook())).unwrap();
    let mut writer = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let part = archive.by_index(index).unwrap();
        writer
            .start_file(
                String::from_utf8_lossy(part.name_raw()),
                zip::write::SimpleFileOptions::default(),
            )
            .unwrap();
        writer.write_all(change(io::read_to_string(part).unwrap()).as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn the_first_sheet_with_a_table_is_read_whatever_the_decimal_mark() {
    for decimal in [None, Some(Decimal::Comma)] {
        let outcome = read_all_with(workbook(), &Options { decimal, ..Options::default() });
        assert_eq!(outcome.lines, [4, 5]);
        let expected = [
            [word("two lines"), Number(1.234), Number(2.0), Number(1.0)],
            [word("# \"b\""), Number(2.0), Number(1.5), Missing],
        ];
        assert_eq!(outcome.rows(), expected);
    }
}

#[test]
fn a_sheet_is_chosen_by_name_or_position() {
    let message = |sheet: &str| {
        read_all_with(workbook(), &Options { sheet: Some(sheet.into()), ..Options::default() })
            .message()
    };
    assert_mentions(&message("faulty"), &["row 5, column \"y\"", "tbc"]);
    assert_eq!(message("3"), message("Faulty"));
    assert_mentions(&message("Other"), &["no sheet \"Other\"", "\"Data\""]);
}

#[test]
fn a_huge_cell_is_refused() {
    let huge = "1".repeat(MAX_ROW_BYTES + (1 << 20));
    for cell in ["Survey", "1.234"] {
        assert_mentions(
            &read_all(rewritten(|part| part.replace(cell, &huge))).message(),
            &["16 MiB"],
        );
    }
}

#[test]
fn a_damaged_workbook_is_an_error() {
    survive_damage(&workbook(), 300);
    for (from, to) in
        [("r=\"C4\"", "r=\"ZZZZ4\""), ("r=\"C4\"", "r=\"C99999999\""), ("<v>1</v>", "<v>99999</v>")]
    {
        assert_mentions(
            &read_all(rewritten(|part| part.replace(from, to))).message(),
            &["cannot be read as xlsx"],
        );
    }
}

#[test]
fn dates_before_1900_and_times_past_midnight_keep_their_values() {
    let years = (1850..=1950).step_by(10).map(|year| format!("{year}-01-01\n"));
    let expected = read_all(format!("t\n{}", years.collect::<String>())).column();
    assert_eq!(read_all(include_bytes!("cases/before-1900.xlsx")).column(), expected);

    let rows = read_all(include_bytes!("cases/past-midnight.xlsx")).rows();
    assert_eq!(rows.len(), 4);
    for (row, hour) in rows.iter().zip([22.0, 23.0, 24.0, 25.0]) {
        std::assert_matches!(row[1], Number(days) if (24.0 * days - hour).abs() < 1e-12);
    }
}

#[test]
fn an_error_cell_is_missing() {
    let table = open(include_bytes!("cases/error-cells.xlsx"));
    let levels = read(&table, &[Request::new("g", Reading::InferredCategory)]).column();
    assert_eq!(
        levels,
        [word("a"), word("b"), Missing, word("a"), word("b"), Missing, Missing, word("a")]
    );
}

#[test]
fn a_merged_value_fills_its_range_and_a_merged_title_stays_one() {
    let groups = read_all(include_bytes!("cases/merged-cells.xlsx")).column();
    assert_eq!(groups, ["a", "b", "c"].map(|group| vec![word(group); 4]).concat());

    let (mut workbook, plain) = (Workbook::new(), Format::new());
    let sheet = workbook.add_worksheet();
    sheet
        .merge_range(0, 0, 0, 2, "Results", &plain)
        .unwrap()
        .write_row(1, 0, ["x", "a", "b"])
        .unwrap();
    sheet.write(2, 0, 1).unwrap().merge_range(2, 1, 2, 2, "both", &plain).unwrap();
    sheet.write(4, 0, 2).unwrap().write_row(4, 1, ["one", "other"]).unwrap();
    sheet.merge_range(6, 0, 7, 2, "Made by us", &plain).unwrap();
    let expected = [
        [Number(1.0), word("both"), word("both")],
        [Missing, Missing, Missing],
        [Number(2.0), word("one"), word("other")],
    ];
    assert_eq!(read_all(workbook.save_to_buffer().unwrap()).rows(), expected);
}

//! Finding the table among titles, comments, units and footers.

use super::*;

/// Returns the names, the lines of the rows and the notes.
#[track_caller]
fn found(text: &str) -> (Vec<String>, Vec<u64>, String) {
    let table = open(text);
    let outcome = read(&table, &every_variable(&table));
    assert!(outcome.error.is_none(), "{:?} in {text:?}", outcome.error);
    (names(&table), outcome.lines, notes(&table))
}

#[track_caller]
fn assert_finds(
    text: &str,
    expected: &[&str],
    lines: std::ops::RangeInclusive<u64>,
    noted: &[&str],
) {
    let (names, rows, notes) = found(text);
    assert_eq!(names, expected, "{text}");
    assert_eq!(rows, Vec::from_iter(lines), "{text}");
    assert_mentions(&notes, noted);
    assert_eq!(notes.lines().count(), noted.len(), "{notes}");
}

#[test]
fn positions_years_and_dates_can_be_names() {
    let note = ["the numbers on line 1 name the columns"];
    assert_finds(include_str!("cases/numbered-header.csv"), &["0", "1", "2"], 2..=31, &note);
    assert_finds(
        include_str!("cases/year-header.csv"),
        &["place", "code", "1990", "2000", "2010"],
        2..=6,
        &note,
    );
    assert_finds("0,1\n0.3,-1.2\n-0.8,0.4\n0.1,2.5\n", &["0", "1"], 2..=4, &note);
    assert_finds("0,1,2\nred,1,3\nblue,0,2\n", &["0", "1", "2"], 2..=3, &note);
    assert_finds("1,2,3\n0.3,1.2,2.5\n0.8,0.4,7.5\n0.1,2.5,0.5\n", &["1", "2", "3"], 2..=4, &note);
    assert_finds("2019;2020\n1,5;2\n3,5;4\n", &["2019", "2020"], 2..=3, &note);
    assert_finds("land,2020-01-01\nChad,5\nPeru,7\n", &["land", "2020-01-01"], 2..=3, &[]);
}

#[test]
fn numbers_like_those_below_them_are_data() {
    for text in [
        "1,2\n2,4\n3,6\n",
        "0,1\n1,0\n0,1\n",
        "2001,10.5\n2002,11\n2003,12\n",
        "1990,2000\n1985,1999\n1971,2003\n",
        "1850,1900\n1700,2500\n2100,1200\n",
    ] {
        assert_finds(text, &["V1", "V2"], 1..=3, &[]);
    }
    assert_finds("1,2,3\n4,5,6\n7,8,9\n", &["V1", "V2", "V3"], 1..=3, &[]);
}

#[test]
fn a_first_row_that_could_be_either_is_an_error_that_the_option_settles() {
    for text in [
        "0,1,2\n1,3,2\n0,2,5\n",
        "place,1990,2000,2010\nAlpha,1500,2100,2600\nBeta,2300,1700,1900\n",
        "place,2019\nAlpha,5.5\nBeta,7\n",
    ] {
        assert_mentions(&read_all(text).message(), &["line 1", "Header(true) or Header(false)"]);
        for (header, rows) in [(true, 2), (false, 3)] {
            assert_eq!(
                read_all_with(text, &Options { header: Some(header), ..Options::default() })
                    .rows()
                    .len(),
                rows
            );
        }
    }
}

#[test]
fn the_last_comment_names_a_table_that_has_no_header() {
    let text = include_str!("cases/comment-header.txt");
    assert_finds(
        text,
        &["year", "level"],
        4..=8,
        &["above the table, on line 1", "comment on line 3"],
    );
    assert_eq!(open(text).column("V2").unwrap().name, "level");
    assert_finds("#t,x\n1.5,2\n", &["t", "x"], 2..=2, &["comment on line 1"]);
    assert_finds(
        "# t x\n# [s] [m]\n#----\n1.5,2\n",
        &["t", "x"],
        4..=4,
        &["on line 2", "comment on line 1"],
    );
    assert_finds("# run 7\n1.5 2\n", &["V1", "V2"], 2..=2, &["above the table"]);
}

#[test]
fn units_are_passed_over_and_a_faulty_first_row_is_not() {
    let noted = ["above the table, on line 1", "units under the header, on lines 3 to 4"];
    let text = include_str!("cases/units-rows.dat");
    assert_finds(text, &["TIMESTAMP", "AirT", "RH"], 5..=9, &noted);
    let narrow = text.replace(r#""Site","CR1000","1","OS","prog","2","Daily""#, r#""Site","1""#);
    assert_finds(&narrow, &["TIMESTAMP", "AirT", "RH"], 5..=9, &noted);
    for units in [",kg", "-,[kg]", "name,km/h"] {
        assert_finds(&format!("n,x\n{units}\nAnn,1\nBob,2\n"), &["n", "x"], 3..=4, &["units"]);
    }
    for row in ["Cy,tbc,tbc", "Cy,tbc,3"] {
        assert_mentions(
            &read_all(format!("n,x,y\n{row}\nAnn,1,2\nBob,2,3\n")).message(),
            &["line 2", "tbc"],
        );
    }
}

#[test]
fn a_footer_is_passed_over_and_a_cut_row_is_not() {
    let noted = ["above the table, on line 1", "below the table, on line 10"];
    assert_finds(include_str!("cases/footer.csv"), &["a", "b"], 4..=8, &noted);
    let table = "n,x,y\nAnn,1,2\nBob,3,4\n";
    for footer in [
        "Source: a survey",
        "(2 rows)",
        ",,\nMade by us,,\nNotes,,\n",
        "\nEnd\n\nSee, if you like, page 2, or 3",
        "All rights reserved",
    ] {
        assert_finds(&format!("{table}{footer}"), &["n", "x", "y"], 2..=3, &["below the table"]);
    }
    assert_finds("x y\n1 2\n3 4\n\nCopyright 2021 Example\n", &["x", "y"], 2..=3, &["below"]);
    assert_finds(&format!("{table}Cy Lee,,\n"), &["n", "x", "y"], 2..=4, &[]);
    for cut in ["Cy", "Cy Lee,5", "\nCy,5", "\nSource: a survey\nCy,5,6"] {
        assert_mentions(&read_all(format!("{table}{cut}")).message(), &["where the table has 3"]);
    }
    assert_mentions(
        &read_all(format!("{table}Total,4,6\n\nSource: us")).message(),
        &["line 4", "total"],
    );
}

#[test]
fn a_footer_may_straddle_chunks_and_end_a_live_pipe() {
    let text =
        format!("x,y\n{}{}", "1.5,2\n".repeat(87_000), ",\nNote: see the next line\n".repeat(1000));
    for access in [Access::Once, Access::Repeated] {
        let options = Options { access, ..Options::default() };
        let table = Table::from_reader("data", io::Cursor::new(text.clone()), &options).unwrap();
        assert_eq!(read(&table, &every_variable(&table)).rows().len(), 87_000);
        assert_mentions(&notes(&table), &["lines 87003 to 89001"]);
    }
    let pipe = io::Read::chain(
        &b"x,y\n1.5,2\n,\n"[..],
        io::Read::chain(&b"3,4\n,\n"[..], &b"Source: us\n"[..]),
    );
    let table =
        Table::from_reader("data", pipe, &Options { access: Access::Live, ..Options::default() })
            .unwrap();
    assert_eq!(read(&table, &every_variable(&table)).lines, [2, 3, 4]);
}

#[test]
fn a_row_of_empty_cells_between_rows_is_a_row() {
    for text in [
        "x,y\n1,2\n,\n3,4\n,\n",
        "x\ty\n1\t2\n\t\n3\t4\n",
        "x,y\r\n1,2\r\n\"\",\"\"\r\n\r\n3,4",
        "x\n1\n\n3\n\n",
        "x\r\r\n1\r\r\n\r\r\n3\r\r\n",
    ] {
        assert_eq!(read_all(text).column(), numbers(&[1.0, f64::NAN, 3.0]), "{text:?}");
    }
}

#[test]
fn a_hash_and_a_space_may_start_a_row() {
    assert_eq!(
        read_all("id,x\n# 1001,1\n# A, 2\n# 1003,\n").column(),
        ["# 1001", "# A", "# 1003"].map(word)
    );
    let (_, lines, notes) = found("id,x\na,1\n# a remark, in passing\nb,2\n");
    assert_eq!(lines, [2, 4]);
    assert_mentions(&notes, &["comments among the rows, from line 3"]);
}

#[test]
fn pandas_may_leave_its_index_without_a_label() {
    for text in [
        "\"full name\" x\n0 \"Ann Lee\" 1.5\n1 Bob 2.0\n2 \"Cy Ray\" 3.0\n",
        "\"full name\" x\n7 \"Ann Lee\" 1.5\n2 Bob 2.0\n5 \"Cy Ray\" 3.0\n",
        "full name,x\n0,Ann Lee,1.5\n1,Bob,2.0\n2,Cy Ray,3.0\n",
    ] {
        assert_finds(text, &["full name", "x"], 2..=4, &[]);
        assert_eq!(read_all(text).rows()[0], [word("Ann Lee"), Number(1.5)]);
    }
}

#[test]
fn exports_of_offices_and_databases_have_their_gaps() {
    assert_eq!(read_all(include_str!("cases/fred-dot.csv")).rows()[0][1], Missing);
    assert_eq!(read_all(include_str!("cases/postgres.tsv")).rows()[2], [Number(3.0), Missing]);
}

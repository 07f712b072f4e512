//! What cells mean: numbers, dates, booleans, missing values and levels.

use super::*;

/// Returns a table with these cells in the column `x`.
fn with_cells(cells: &[&str]) -> String {
    cells.iter().fold("x;id\n".to_owned(), |text, cell| text + cell + ";1\n")
}

#[track_caller]
fn assert_reads(cells: &[&str], expected: &[f64]) {
    assert_eq!(read_all(with_cells(cells)).column(), numbers(expected), "{cells:?}");
}

#[test]
fn the_usual_words_are_missing() {
    assert_reads(&["", "NA", "NaN", "n/a", "N/A", "null", "NULL", "?", "nan"], &[f64::NAN; 9]);
    assert_eq!(
        read_all(with_cells(&["Na", "NA", "None"])).column(),
        [word("Na"), Missing, word("None")]
    );
}

#[test]
fn a_declared_missing_number_matches_by_value() {
    let options =
        Options { missing: vec!["-200".into(), "-".into(), "inf".into()], ..Options::default() };
    let table = try_open(with_cells(&["-200", "-200,0", "-", "Inf", "2,5"]), &options).unwrap();
    let rows = read(&table, &[Request::number("x"), Request::new("x", Reading::Category)]).rows();
    assert_eq!(rows[..3], [[Missing, Missing], [Missing, Missing], [Missing, Missing]]);
    assert_eq!((&rows[3][0], &rows[4][..]), (&Missing, &[Number(2.5), word("2.5")][..]));
}

#[test]
fn thousands_are_read_where_the_file_settles_them() {
    assert_reads(&["1,234", "2,5"], &[1.234, 2.5]);
    assert_reads(&["1,234", "2.5"], &[1234.0, 2.5]);
    assert_reads(&["1,234", "1,234,567"], &[1234.0, 1_234_567.0]);
    assert_reads(&["1.234", "1.234,5"], &[1234.0, 1234.5]);
    assert_reads(&["1\u{a0}234,5", "0,125", "1'000"], &[1234.5, 0.125, 1000.0]);
    assert_reads(&["1.234", "5.678"], &[1.234, 5.678]);
    assert_eq!(read_all("x;y\n1,234;2,5\n").column(), [Number(1.234)]);
}

#[test]
fn a_decimal_comma_in_one_column_settles_the_points_in_another() {
    assert_eq!(read_all("x,y\n3.750,\"39,1\"\n").rows(), [numbers(&[3750.0, 39.1])]);
}

#[test]
fn measurements_with_units_are_not_categories() {
    for pattern in ["$N.50", "N%", "N.5 mm"] {
        let cells: Vec<_> = (1..30).map(|value| pattern.replace('N', &value.to_string())).collect();
        let text = with_cells(&cells.iter().map(String::as_str).collect::<Vec<_>>());
        assert_mentions(&read_all(text).message(), &["line 2", "not a number"]);
    }
    assert_eq!(read_all(with_cells(&["10 mg", "20 mg"])).column(), ["10 mg", "20 mg"].map(word));
}

#[test]
fn an_unsettled_comma_is_an_error_that_the_option_settles() {
    let text = with_cells(&["7", "1,234"]);
    assert_mentions(
        &read_all(&text).message(),
        &["line 3", "column \"x\"", "\"1,234\"", "Decimal("],
    );
    assert_mentions(&read_all("x,y\n\"1,234\",2\n").message(), &["line 2", "Decimal("]);
    for (decimal, value) in [(Decimal::Point, 1234.0), (Decimal::Comma, 1.234)] {
        let options = Options { decimal: Some(decimal), ..Options::default() };
        assert_eq!(read_all_with(&text, &options).column(), numbers(&[7.0, value]));
    }
    assert_mentions(
        &read_all(with_cells(&["1.5", "2,5", "3.5"])).message(),
        &["line 3", "Decimal("],
    );
}

#[test]
fn a_cell_far_down_settles_the_cells_above() {
    for (early, late, expected) in
        [("1,234", "2,5", 1.234), ("1.234", "2,5", 1234.0), ("03/04/1970", "13/04/1970", 92.0)]
    {
        let mut cells = vec![early; 40_000];
        cells.push(late);
        let column = read_all(with_cells(&cells)).column();
        assert!(column[..40_000].iter().all(|cell| *cell == Number(expected)), "{early}");
    }
}

#[test]
fn dates_count_in_days_since_1970() {
    // 31 January 2024 is Unix time 1,706,659,200.
    let day = 1_706_659_200.0 / 86_400.0;
    for date in [
        "2024-01-31",
        "2024/1/31",
        "31/01/2024",
        "1/31/2024",
        "1/31/24",
        "31.01.2024",
        "31-01-2024",
        "31 Jan 2024",
        "31-JAN-24",
        "January 31, 2024",
    ] {
        assert_reads(&[date], &[day]);
    }
    for time in [
        "T18:00:00",
        " 18:00",
        "T18:00:00.000Z",
        " 6:00 PM",
        "T19:30:00+01:30",
        " 13:00:00 -0500",
        " 18:00:00 UTC",
        " 18.00.00",
    ] {
        assert_reads(&[&format!("2024-01-31{time}")], &[day + 0.75]);
    }
    assert_reads(
        &["1969-12-31", "1970-01-01 00:00:00.5", "2000-02-29"],
        &[-1.0, 0.5 / 86_400.0, 11_016.0],
    );
    assert_reads(&["6:00", "12:00:00", "12:00 AM"], &[0.25, 0.5, 0.0]);
    assert_reads(&["18.00.00", "06.00.00"], &[0.75, 0.25]);
    assert_eq!(open(with_cells(&["1.2.10", "1.3.11"])).columns()[0].kind, Kind::Text);
}

#[test]
fn an_unsettled_date_is_an_error_that_the_option_settles() {
    let text = with_cells(&["01/01/1970", "03/04/1970"]);
    assert_mentions(&read_all(&text).message(), &["line 3", "column \"x\"", "DateOrder("]);
    for (order, day) in [(DateOrder::DayFirst, 92.0), (DateOrder::MonthFirst, 62.0)] {
        let options = Options { date_order: Some(order), ..Options::default() };
        assert_eq!(read_all_with(&text, &options).column(), numbers(&[0.0, day]));
    }
    for odd in ["01/13/2020", "2021-02-29", "44000", "soon"] {
        let message = read_all(with_cells(&["13/01/2020", "14/01/2020", odd])).message();
        assert_mentions(&message, &["line 4", "is not a date"]);
    }
}

#[test]
fn booleans_are_zero_and_one_but_not_among_numbers() {
    assert_reads(&["TRUE", "false", "True", "NA"], &[1.0, 0.0, 1.0, f64::NAN]);
    let answers = open(with_cells(&["yes", "No"]));
    assert_eq!(answers.columns()[0].kind, Kind::Text);
    assert_eq!(read(&answers, &[Request::number("x")]).column(), numbers(&[1.0, 0.0]));
    assert_mentions(
        &read_all(with_cells(&["2", "3", "true"])).message(),
        &["line 4", "not a number"],
    );
}

#[test]
fn one_value_is_one_level() {
    let levels = |cells: &[&str]| {
        read(&open(with_cells(cells)), &[Request::new("x", Reading::Category)]).column()
    };
    assert_eq!(levels(&["1", "1.0", "1e0", "2.50", "-0.0"]), ["1", "1", "1", "2.5", "0"].map(word));
    assert_eq!(levels(&["1,0", "2,5"]), ["1", "2.5"].map(word));
    assert_eq!(levels(&["TRUE", "true"]), ["true", "true"].map(word));
    let codes = ["007", "7", "12345678901234567891", "-12345678901234567891"];
    assert_eq!(levels(&codes), codes.map(word));
}

#[test]
fn numbers_never_turn_into_categories() {
    assert_mentions(
        &read_all(with_cells(&["oops", "1", "2"])).message(),
        &["line 2", "\"oops\"", "DeclareMissing(", "C()"],
    );
    assert_mentions(
        &read_all(with_cells(&["-", "-", "-", "1.5", "2.5"])).message(),
        &["line 2", "DeclareMissing(\"-\")"],
    );
    let later = |first: &'static str| with_cells(&[vec![first; 3000], vec!["1.5", "2.5"]].concat());
    let outcome = read_all(later("pending"));
    assert_mentions(&outcome.message(), &["line 3002", "\"pending\"", "\"1.5\""]);
    assert_eq!(outcome.rows.len(), 3000);
    assert_eq!(
        read(&open(later("pending")), &[Request::new("x", Reading::Category)]).rows().len(),
        3002
    );
    assert_eq!(read_all(later("")).column()[3000], Number(1.5));
    assert_eq!(read_all(with_cells(&["low", "high", "5", "low"])).column()[2], word("5"));
}

#[test]
fn the_markers_of_databases_offices_and_spreadsheets_are_missing() {
    for marker in [".", "..", "\\N", "#N/A", "#DIV/0!", "#REF!", "<NA>", "NaT"] {
        assert_reads(&[marker, "1.88"], &[f64::NAN, 1.88]);
        assert_eq!(read_all(with_cells(&["a", marker])).column(), [word("a"), Missing]);
    }
}

#[test]
fn lengths_of_time_count_in_days() {
    let cells = [
        "1 days 06:00:00",
        "-1 days +18:00:00",
        "2 days, 12:00:00",
        "3 days",
        "36:00:00",
        "06:00:00",
        "-06:00:00",
    ];
    assert_reads(&cells, &[1.25, -0.25, 2.5, 3.0, 1.5, 0.25, -0.25]);
    assert_eq!(open(with_cells(&cells)).columns()[0].kind, Kind::Number);
}

#[test]
fn dates_in_two_spellings_are_dates_or_an_error() {
    assert_reads(&["1970-01-02", "13/01/1970", "4th January 1970"], &[1.0, 12.0, 3.0]);
    for (cells, cause) in [
        (["1970-01-02", "week 2 of 1970", "week 3 of 1970", "week 4 of 1970", "NA"], "not a date"),
        (["1970-01-02", "open", "open", "open", "1970-01-03"], "not a date"),
        (["13.01.1970", "03/04/1970", "14.01.1970", "NA", "NA"], "DateOrder("),
    ] {
        assert_mentions(&read_all(with_cells(&cells)).message(), &["line 3", cause]);
    }
}

#[test]
fn a_column_that_starts_empty_is_judged_by_its_first_values() {
    let later = |cells: &[&'static str]| with_cells(&[&[""; 3000], cells].concat());
    for (cell, kind) in [("1970-01-03", Kind::Date), ("red", Kind::Text), ("2", Kind::Number)] {
        assert_eq!(open(later(&[cell])).column("x").unwrap().kind, kind);
    }
    assert_eq!(read_all(later(&["1970-01-03"])).column()[3000], Number(2.0));
    assert_mentions(
        &read_all(later(&["1970-01-03", "1970-01-04", "7"])).message(),
        &["line 3004", "not a date"],
    );
}

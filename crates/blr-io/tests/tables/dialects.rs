//! One table in each of the forms that people save it in.

use super::*;

const CLEAN: &str = "name,x,y\nAnn Lee,1.5,-3\nBob,2.25,40\nZoë,0.5,5\n";

#[track_caller]
fn assert_is_the_table(bytes: impl AsRef<[u8]>) {
    let table = open(&bytes);
    let requests = [
        Request::new("name", Reading::InferredCategory),
        Request::number("x"),
        Request::number("y"),
    ];
    let expected = [
        [word("Ann Lee"), Number(1.5), Number(-3.0)],
        [word("Bob"), Number(2.25), Number(40.0)],
        [word("Zoë"), Number(0.5), Number(5.0)],
    ];
    let shown = String::from_utf8_lossy(bytes.as_ref());
    assert_eq!(names(&table).len(), 3, "{shown}");
    assert_eq!(read(&table, &requests).rows(), expected, "{shown}");
}

#[test]
fn delimiters_and_line_endings_change_nothing() {
    for delimiter in [",", ";", "\t", "|", ", ", " ; "] {
        for ending in ["\n", "\r\n", "\r", "\n\n", "\r\r\n"] {
            let text = CLEAN.replace(',', delimiter).replace('\n', ending);
            assert_is_the_table(&text);
            assert_is_the_table(text.trim_end());
        }
    }
    assert_is_the_table(
        "  name        x     y\n\"Ann Lee\"  1.5    -3  \n Bob \t 2.25   40\n Zoë   0.5   5\n",
    );
}

#[test]
fn byte_order_marks_and_gzip_change_nothing() {
    assert_is_the_table(format!("\u{feff}{CLEAN}"));
    assert_is_the_table(utf16(CLEAN, u16::to_le_bytes));
    assert_is_the_table(utf16(CLEAN, u16::to_be_bytes));
    assert_is_the_table(gzip(CLEAN));
    assert_is_the_table(gzip(utf16(CLEAN, u16::to_le_bytes)));
    assert_is_the_table([gzip(&CLEAN[..20]), gzip(&CLEAN[20..])].concat());
}

#[test]
fn quotes_padding_and_decimal_commas_change_nothing() {
    for text in [
        "\"name\",\"x\",\"y\"\n\"Ann Lee\",\"1.5\",\"-3\"\n\"Bob\",\"2.25\",\"40\"\n\"Zoë\",\"0.5\",\"5\"\n",
        " name , x , y \n \"Ann Lee\" , 1.5 , -3 \nBob,\t2.25,40\u{a0}\nZoe\u{308},.5,+5.\n",
        "name;x;y\nAnn Lee;1,5;-3\nBob;2,25;40\nZoë;0,5;5,0\n",
        "name,x,y\nAnn\u{a0}Lee,\"1,5\",−3\nBob,\"2,25\",4e1\nZoë,\"5,0E-1\",5\n",
        "Y,X,NAME\n-3,1.5,Ann Lee\n40,2.25,Bob\n5,0.5,Zoë\n",
    ] {
        assert_is_the_table(text);
    }
}

#[test]
fn empty_rows_and_trailing_separators_change_nothing() {
    assert_is_the_table(CLEAN.replace('\n', ",\n"));
    assert_is_the_table(CLEAN.replace('\n', ",,\n") + ",,,,\n,,,,\n");
    assert_is_the_table(CLEAN.replacen('\n', ",\n", 1));
    assert_is_the_table(CLEAN.replace('\n', ",\n").replacen(",\n", "\n", 1));
    assert_is_the_table(CLEAN.replace("Bob", "  \n\nBob"));
}

#[test]
fn comments_and_titles_change_nothing() {
    for above in [
        "# made by a logger, \"v2\n#\n#no space\n",
        "Results\n",
        "Results of the survey\n\n",
        "Results,,\n,,\n",
        "Heights, weights, and so on\n\n",
        "Heights, weights, ages, and so on\n",
        "Exported,2020-01-02\nBy,Ann\nRows,3\n",
        "sep=,\n",
    ] {
        assert_is_the_table(format!("{above}{CLEAN}"));
    }
    assert_is_the_table(
        CLEAN.replace("Bob", "# a note, with, commas\n#another\nBob") + "# the end\n",
    );
    assert_eq!(names(&open("Readings from the north mast\nx y\n1 2\n3 4\n")), ["x", "y"]);
    assert_eq!(
        names(&open("Sales by year\nland,2019,2020,sum\nChad,1,2,3\n")),
        ["land", "2019", "2020", "sum"]
    );
}

#[test]
fn delimiters_inside_cells_do_not_mislead() {
    for (text, expected) in [
        ("1,5;a;b\n2,5;c;d\n", vec![Number(1.5), word("a"), word("b")]),
        ("1,5 2,5\n3,5 4,5\n", vec![Number(1.5), Number(2.5)]),
        ("x,tags,y\n1,a|b,2\n3,c|d,4\n", vec![Number(1.0), word("a|b"), Number(2.0)]),
        ("room name,x\nroom 12345,1\nroom 67890,2\n", vec![word("room 12345"), Number(1.0)]),
        ("size, cm;mass, kg\n1,5;2\n3,5;4\n", vec![Number(1.5), Number(2.0)]),
        ("1970-01-02 12:00,5\n1970-01-03 12:00,6\n", vec![Number(1.5), Number(5.0)]),
        ("a b\tc\n\t1\n2\t3\n", vec![Missing, Number(1.0)]),
        ("Ann Lee\t1\nBob Ray\t2\n", vec![word("Ann Lee"), Number(1.0)]),
        ("n  x\n\"a\t\"\"b\"\"\"\t1\nc  2\n", vec![word("a \"b\""), Number(1.0)]),
        ("x\n1.5\n2.5\n", vec![Number(1.5)]),
        ("first name\nAnn\nBob\nAnn\n", vec![word("Ann")]),
    ] {
        assert_eq!(read_all(text).rows()[0], expected, "{text}");
    }
}

#[test]
fn a_hash_may_start_a_cell() {
    assert_eq!(
        read_all("colour,x\n#ff0000,1\n#00ff00,2\n").column(),
        [word("#ff0000"), word("#00ff00")]
    );
    assert_eq!(names(&open("#,x\n1,2\n")), ["#", "x"]);
}

#[test]
fn row_names_are_no_variable() {
    for text in [
        ",name,x,y\n0,Ann Lee,1.5,-3\n1,Bob,2.25,40\n2,Zoë,0.5,5\n",
        "Unnamed: 0,name,x,y\n0,Ann Lee,1.5,-3\n1,Bob,2.25,40\n2,Zoë,0.5,5\n",
        "name,x,y,ROWNAMES\nAnn Lee,1.5,-3,1\nBob,2.25,40,2\nZoë,0.5,5,3\n",
        "\"\",\"name\",\"x\",\"y\"\n\"1\",\"Ann Lee\",1.5,-3\n\"2\",\"Bob\",2.25,40\n\"3\",\"Zoë\",0.5,5\n",
        "\"name\" \"x\" \"y\"\n\"4\" \"Ann Lee\" 1.5 -3\n\"7\" \"Bob\" 2.25 40\n\"9\" \"Zoë\" 0.5 5\n",
        "name\tx\ty\n1\tAnn Lee\t1.5\t-3\n2\tBob\t2.25\t40\n3\tZoë\t0.5\t5\n",
    ] {
        assert_is_the_table(text);
    }
    assert_eq!(names(&open(",0,1\n0,0.5,2\n1,1.5,3\n")), ["0", "1"]);
}

#[test]
fn a_table_with_no_header_has_numbered_columns() {
    for text in [
        "1,2.5\n3,4\n",
        "1;2,5\n3;4\n",
        "# a b c\n  1  2.5\n  3  4\n",
        "1\t2.5\t\n3\t4\t\n",
        "Run 7 of 9\n1,2.5\n3,4\n",
    ] {
        assert_eq!(names(&open(text)), ["V1", "V2"], "{text}");
        assert_eq!(read_all(text).rows(), [numbers(&[1.0, 2.5]), numbers(&[3.0, 4.0])], "{text}");
    }
    assert_eq!(read_all("red,1\nblue,2\n").column(), [word("red"), word("blue")]);
    assert_eq!(read_all("2020-01-01,NA\n2020-01-02,2\n").rows().len(), 2);
}

#[test]
fn options_overrule_what_would_be_found() {
    let with = |options: Options, text: &[u8]| read_all_with(text, &options).rows();
    let defaults = Options::default;
    assert_eq!(with(Options { header: Some(false), ..defaults() }, b"a,b\nc,d\n").len(), 2);
    assert_eq!(
        with(Options { header: Some(true), ..defaults() }, b"1,2\n3,4\n"),
        [numbers(&[3.0, 4.0])]
    );
    assert_eq!(
        with(Options { skip_rows: 2, ..defaults() }, b"1,2\n\"\nx,y\n3,4\n"),
        [numbers(&[3.0, 4.0])]
    );
    assert_eq!(
        with(Options { delimiter: ":".parse().ok(), ..defaults() }, b"x:y\n3,5:4\n"),
        [numbers(&[3.5, 4.0])]
    );
    assert_eq!(
        with(Options { encoding: "latin-1".parse().ok(), ..defaults() }, b"x,y\nZo\xeb,4\n"),
        [[word("Zoë"), Number(4.0)]]
    );
    assert!("1".parse::<Delimiter>().is_err() && "klingon".parse::<Encoding>().is_err());
}

#[test]
fn text_keeps_its_quotes_and_breaks_and_lines_stay_true() {
    let table = open("x,note\n1,\"a, \"\"b\"\"\r\nc\"\n\n2,5'10\"\n3,6\"\n4,NA\n");
    let outcome = read(&table, &[Request::new("note", Reading::Text)]);
    assert_eq!(outcome.lines, [2, 5, 6, 7]);
    assert_eq!(outcome.column(), [word("a, \"b\"\r\nc"), word("5'10\""), word("6\""), word("NA")]);
}

#[test]
fn a_name_is_found_exactly_and_then_in_any_case() {
    let table = open("a,A,Bb,bB,c,c,Temp\n1,2,3,4,5,6,7\n");
    assert_eq!(
        read(&table, &["A", "a", "TEMP"].map(Request::number)).rows(),
        [numbers(&[2.0, 1.0, 7.0])]
    );
    assert_mentions(&table.column("bb").unwrap_err().to_string(), &["\"Bb\", \"bB\""]);
    assert!(matches!(table.column("c").unwrap_err().problem(), Problem::AmbiguousColumn { .. }));
    assert_mentions(
        &table.column("z").unwrap_err().to_string(),
        &["data: has no column \"z\"", "\"Temp\""],
    );
}

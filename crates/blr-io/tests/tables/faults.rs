//! Bad input: each fault is named with its place, and each limit holds.

use std::io::Read;

use super::*;

#[test]
fn each_fault_names_its_place_and_cause() {
    let cases: [(&[u8], &[&str]); 17] = [
        (b"x,y\n1,2\n3,four\n", &["data, line 3, column \"y\"", "\"four\" is not a number"]),
        (b"x,y\n1,2\n-inf,4\n", &["line 3, column \"x\"", "infinite"]),
        (b"x,y\n1,2\n1e999,4\n", &["line 3, column \"x\"", "infinite"]),
        (b"x,y\n1,2\n3\n5,6\n", &["line 3", "1 cell where the table has 2"]),
        (b"x,y\n1,2\n3,4,5\n", &["line 3", "3 cells where the table has 2"]),
        (b"x,y\n7,2,3\n4,5,6\n", &["line 2", "3 cells where the table has 2"]),
        (b"x,y\n1,2\nAnn,Lee,5\n3,4\n", &["line 3", "3 cells"]),
        (b"n,y\na,1\nsource, and, so on\nb,2\n", &["line 3", "3 cells"]),
        (b"n,x,y\na,1,2\n\nn,x,y\nb,3,4\n", &["line 4", "not a number"]),
        (b"x,n\n1,a\n2,Zo\xeb\n", &["line 3, column \"n\"", "Encoding("]),
        (b"x,\xb0C\n1,2\n", &["line 1", "Encoding("]),
        (b"x\0,\0y\0\n\0", &["line 1", "utf-16le"]),
        (b"x,n\n1,\"a\n2,b\n", &["line 2", "quote"]),
        (b"x,n\n1,\"a\n2,\"b\"\n", &["line 2", "quote"]),
        (b"n,x\na,1\nb,2\nTotal,3\n", &["line 4", "total"]),
        (b"\n# nothing\n", &["data: is empty"]),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", &["Excel", "save it as CSV"]),
    ];
    for (bytes, parts) in cases {
        assert_mentions(&read_all(bytes).message(), parts);
    }
    assert_mentions(
        &Table::open(&["no/such.csv"], &Options::default()).unwrap_err().to_string(),
        &["no/such.csv"],
    );
}

#[test]
fn only_requested_columns_are_converted() {
    assert_eq!(
        read(&open("x,y\n1,inf\n2,3\n4,oops\n"), &[Request::number("x")]).column(),
        numbers(&[1.0, 2.0, 4.0])
    );
    assert_eq!(read(&open("x,y\n1,2\n3,4\n"), &[]).lines, [2, 3]);
    assert!(read_all("x,y\n").rows().is_empty());
}

#[test]
fn a_cut_gzip_is_an_error_and_its_half_row_is_not_delivered() {
    let bytes =
        gzip((0..50_000).fold("x,y\n".to_owned(), |text, row| text + &format!("{row},123456\n")));
    let outcome = read_all(&bytes[..bytes.len() / 2]);
    assert_mentions(
        &outcome.message(),
        &[&format!("line {}", outcome.rows.len() + 2), "cannot be read"],
    );
    assert!(
        outcome.rows.len() > 1000 && outcome.rows.iter().all(|row| row[1] == Number(123_456.0))
    );
}

#[test]
fn an_endless_row_is_refused() {
    for access in [Access::Once, Access::Live] {
        for (start, filler, line) in
            [("", b'a', 1), ("", b',', 1), ("x,y\n1,2\n3,", b'4', 3), ("x,y\n1,2\n3,\"", b'\n', 3)]
        {
            let endless = start.as_bytes().chain(io::repeat(filler));
            let error =
                Table::from_reader("data", endless, &Options { access, ..Options::default() })
                    .map_or_else(Some, |table| read(&table, &[Request::number("x")]).error);
            assert_mentions(&error.unwrap().to_string(), &[&format!("line {line}"), "16 MiB"]);
        }
    }
}

#[test]
fn a_row_may_take_exactly_the_limit_even_in_gzip() {
    let with_row = |bytes: usize| gzip(format!("x,n\n1,{}\n2,b\n", "a".repeat(bytes - 2)));
    assert_eq!(
        read(&open(with_row(MAX_ROW_BYTES)), &[Request::number("x")]).column(),
        numbers(&[1.0, 2.0])
    );
    assert_mentions(
        &read(&open(with_row(MAX_ROW_BYTES + 1)), &[Request::number("x")]).message(),
        &["line 2", "16 MiB"],
    );
    assert_mentions(&read_all("a,".repeat(300_000)).message(), &["200,000 columns"]);
}

#[test]
fn a_column_of_ids_is_refused() {
    let with_levels = |count: usize| {
        (0..count).fold("id,y\n".to_owned(), |text, row| text + &format!("p{row},1\n"))
    };
    assert_eq!(read_all(with_levels(MAX_LEVELS)).rows().len(), MAX_LEVELS);
    assert_mentions(
        &read_all(with_levels(MAX_LEVELS + 1)).message(),
        &["column \"id\"", "2,000 levels", "IDs"],
    );
}

#[test]
fn damaged_text_never_panics() {
    let text =
        "Title\nwhen;name;x\r\n2020-01-02 10:00;\"a;\"\"b\"\"\";1,5\n# note\n31/01/2020;Zoë;-2e3\n";
    survive_damage(text.as_bytes(), 1000);
    survive_damage(&gzip(text), 200);
}

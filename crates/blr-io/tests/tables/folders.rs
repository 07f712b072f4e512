//! Folders of tables, and Hive's partitions.

use std::fs;

use super::*;

fn open_folder(files: &[(&str, &str)]) -> (tempfile::TempDir, Result<Table, ReadError>) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let table = Table::open(&[folder.path()], &Options::default());
    (folder, table)
}

#[test]
fn a_folder_is_its_tables_in_name_order() {
    let (_folder, table) = open_folder(&[
        ("part.10.csv", "# made today\nx\n3\n"),
        ("part.2.jsonl", "{\"x\": 2}"),
        ("more/part.1.csv", "# made today\nx\n1\n"),
        ("part.3.csv", ""),
        ("_SUCCESS", "done"),
        ("_temporary/part.csv", "x\n9\n"),
        (".part.csv", "x\n9\n"),
        ("README.txt", "Some rows"),
        ("model.json", "{\"format\": 2}"),
    ]);
    let table = table.unwrap();
    assert_eq!(read(&table, &every_variable(&table)).column(), numbers(&[1.0, 2.0, 3.0]));
    assert_mentions(&notes(&table), &["`README.txt`, `model.json`", "likewise in 1 other file"]);
}

#[test]
fn partition_keys_are_columns() {
    let (_folder, table) = open_folder(&[
        ("year=2020/shop=a%20b%2Fc/0.csv", "x\n1\n2\n"),
        ("year=2020/shop=__HIVE_DEFAULT_PARTITION__/0.csv", "x\n0\n"),
        ("year=2021/shop=7/0.csv", "x\n3\n"),
        ("year=2021/shop=z/0.csv", "x,shop\n4,stored\n"),
    ]);
    let table = table.unwrap();
    assert_eq!(names(&table), ["x", "year", "shop"]);
    assert_eq!(table.column("shop").unwrap().kind, Kind::Text);
    let requests = [
        Request::new("shop", Reading::InferredCategory),
        Request::number("x"),
        Request::number("year"),
    ];
    let row = |shop, x, year| [shop, Number(x), Number(year)];
    let expected = [
        row(Missing, 0.0, 2020.0),
        row(word("a b/c"), 1.0, 2020.0),
        row(word("a b/c"), 2.0, 2020.0),
        row(word("7"), 3.0, 2021.0),
        row(word("stored"), 4.0, 2021.0),
    ];
    assert_eq!(read(&table, &requests).rows(), expected);
    let outcome = read(&table, &["shop", "x"].map(Request::number));
    assert_mentions(&outcome.message(), &["0.csv, line 2, column \"shop\"", "not a number"]);
    assert_eq!(outcome.rows.len(), 1);
}

#[test]
fn a_folder_without_tables_or_with_a_log_of_versions_is_refused() {
    for (files, cause) in [
        ([("_SUCCESS", ""), ("plot.png", "x")], "no table in it"),
        ([("_delta_log/0.json", "{}"), ("a.csv", "x\n1\n")], "Delta"),
    ] {
        assert_mentions(&open_folder(&files).1.unwrap_err().to_string(), &[cause]);
    }
}

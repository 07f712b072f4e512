//! JSON Lines.

use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use serde_json::{Value, json};

use super::*;

#[test]
fn keys_come_in_any_order_and_an_absent_one_is_missing() {
    let text = r#"{"x": 1.500, "g": "Zo\u00eb", "t": "1970-01-03"}

 { "t":null , "ok":true,"g":"a \"b\"" }
{}
{"x":NaN,"ok":false}
{"x":-2e3}"#;
    let expected = [
        [Number(1.5), word("Zoë"), Number(2.0), Missing],
        [Missing, word("a \"b\""), Missing, Number(1.0)],
        [Missing, Missing, Missing, Missing],
        [Missing, Missing, Missing, Number(0.0)],
        [Number(-2000.0), Missing, Missing, Missing],
    ];
    let comma = Options { decimal: Some(Decimal::Comma), ..Options::default() };
    for bytes in
        [text.into(), gzip(text), text.replace('\n', "\r\n").into(), utf16(text, u16::to_le_bytes)]
    {
        for outcome in [read_all(&bytes), read_all_with(&bytes, &comma)] {
            assert_eq!(outcome.lines, [1, 3, 4, 5, 6]);
            assert_eq!(outcome.rows(), expected);
        }
    }
}

#[test]
fn what_serde_json_writes_reads_back_from_files_and_pipes() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(8);
    let (mut text, mut expected) = (String::new(), Vec::new());
    for _ in 0..30_000 {
        let x = (rng.random::<f64>() - 0.5) * 10_f64.powi(rng.random_range(-9..20));
        let note = *["plain", "a\nb", "say \"}\"", "\\", "é,😀"].choose(&mut rng).unwrap();
        let mut members =
            [("x", json!(x)), ("no\"te", json!(note)), ("deep", json!([{"x": note}, null]))];
        members.shuffle(&mut rng);
        let members = members.map(|(key, value)| format!("{}:{value}", Value::from(key)));
        text += &format!("{{{}}}\n", members.join(","));
        expected.push(vec![Number(x), word(note)]);
    }
    for access in [Access::Once, Access::Repeated, Access::Live] {
        let options = Options { access, ..Options::default() };
        let table = Table::from_reader("data", io::Cursor::new(text.clone()), &options).unwrap();
        let requests = [Request::number("X"), Request::new("no\"te", Reading::Text)];
        assert!(read(&table, &requests).rows() == expected);
    }
}

#[test]
fn each_fault_names_its_line() {
    for (line, cause) in [
        (&br#"{"x": 2"#[..], "one whole object"),
        (br#"{"x": 2} {"x": 3}"#, "one whole object"),
        (b"{\"x\": [2,\n3]}", "one whole object"),
        (br#"{"x": 2, "x": 3}"#, "twice"),
        (br#"{"x": [2]}"#, "array or object"),
        (br#"{"x": "tbc"}"#, "not a number"),
        (br#"{"x": Infinity}"#, "infinite"),
        (b"{\"x\": \"\xff\"}", "UTF-8"),
    ] {
        let outcome = read_all([b"{\"x\": 1}\n", line, b"\n{\"x\": 4}\n"].concat());
        assert_mentions(&outcome.message(), &["line 2", cause]);
        assert_eq!(outcome.rows, [[Number(1.0)]]);
    }
    for document in ["[{\"x\": 1}, {\"x\": 2}]", "{\n  \"x\": [1, 2]\n}"] {
        assert_mentions(&read_all(document).message(), &["line 1", "one whole object"]);
    }
    survive_damage(b"{\"x\":1.5,\"g\":\"a\\n\",\"z\":[1]}\n{\"x\":2,\"g\":null}\n", 1000);
}

#[test]
fn a_live_pipe_is_opened_on_its_first_line_and_notes_a_later_key() {
    let (reader, mut writer) = io::pipe().unwrap();
    writeln!(writer, r#"{{"x": 1}}"#).unwrap();
    let table =
        Table::from_reader("data", reader, &Options { access: Access::Live, ..Options::default() })
            .unwrap();
    writeln!(writer, r#"{{"z": 5, "x": 2}}"#).unwrap();
    drop(writer);
    assert_eq!(read(&table, &every_variable(&table)).column(), numbers(&[1.0, 2.0]));
    assert_mentions(&notes(&table), &["a key on line 2"]);
}

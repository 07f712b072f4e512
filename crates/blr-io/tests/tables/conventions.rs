//! How a table was read, and how that carries over to a later one.

use super::*;

const GERMAN: &str = "x;y\n1.200;2,5\n2.400;4,9\n950;2,0\n";

fn after(first: &str, options: Options) -> Options {
    let table = try_open(first, &options).unwrap();
    read(&table, &every_variable(&table)).rows();
    Options { remembered: table.conventions(), ..Options::default() }
}

#[test]
fn a_decimal_mark_holds_until_a_table_differs() {
    let german = after(GERMAN, Options::default());
    assert_eq!(german.remembered.decimal, Some(Decimal::Comma));
    for (text, expected) in [
        ("x;y\n1.500;3\n2.000;4\n", [1500.0, 2000.0]),
        ("x\n1.500\n2.000\n", [1500.0, 2000.0]),
        ("x;y\n1,500;3\n2;4\n", [1.5, 2.0]),
        ("x;y\n1.500;3.5\n2.000;4\n", [1.5, 2.0]),
        ("x,y\n1.500,3\n2.25,4\n", [1.5, 2.25]),
    ] {
        assert_eq!(read_all_with(text, &german).column(), numbers(&expected), "{text}");
    }
    let long = format!("x;y\n{}", "1.500;3\n".repeat(200_000));
    assert!(read_all_with(&long, &german).column().iter().all(|x| *x == Number(1500.0)));
    assert_eq!(read_all_with(long + "2.5;3\n", &german).column()[0], Number(1.5));
    let told = Options { decimal: Some(Decimal::Point), ..german };
    assert_eq!(read_all_with("x;y\n1.500;3\n", &told).column(), [Number(1.5)]);
}

#[test]
fn memory_makes_no_thousands_against_the_delimiter() {
    for (first, later) in [(GERMAN, "x,y\n1.500,3\n"), ("x,y\n1.5,2\n", "x;y\n1,500;3\n")] {
        let message = read_all_with(later, &after(first, Options::default())).message();
        assert_mentions(&message, &["line 2", "Decimal("]);
    }
}

#[test]
fn markers_add_up_and_a_date_order_holds() {
    let marked = Options { missing: vec!["-999".into()], ..Options::default() };
    let later = Options { missing: vec!["tbc".into()], ..after("t,x\n13/01/1970,1\n", marked) };
    let text = "t,x\n03/04/1970,-999\n01/02/1970,tbc\n";
    assert_eq!(
        read_all_with(text, &later).rows(),
        [[Number(92.0), Missing], [Number(31.0), Missing]]
    );
    assert_eq!(
        read_all_with("t,x\n03/04/1970,1\n01/13/1970,2\n", &later).column(),
        numbers(&[62.0, 12.0])
    );
    let expected = Conventions {
        missing: vec!["-999".into(), "tbc".into()],
        decimal: None,
        date_order: Some(DateOrder::DayFirst),
    };
    assert_eq!(after(text, later).remembered, expected);
}

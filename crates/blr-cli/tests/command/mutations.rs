//! No text makes the formula parser or the model reader panic.

use std::{fs, io};

use blr_table::{
    Feed, Formula, Model, Settings,
    read::{Access, Options, Table},
};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::{Value, json};

use crate::{
    fixtures::{FIXTURES, folder},
    sandbox::{HEADER, rows},
};

fn stream(model: &mut Model, table: &Table) -> blr_table::Result<()> {
    let mut feed =
        Feed::new(model, table, blr_table::Start::After(blr_table::Repeats::Count), &[])?;
    let requests = feed.requests().to_vec();
    table.read(&requests, Ok, |batch| feed.receive(batch))?;
    feed.release();
    std::iter::from_fn(|| feed.advance()).try_for_each(|(_, outcome)| outcome)
}

fn table() -> Table {
    let text = format!("{HEADER}\n{}\n", rows(1, 12, &["a", "b", "c"]).join("\n"));
    let options = Options { access: Access::Repeated, ..Options::default() };
    Table::from_reader("rows", io::Cursor::new(text), &options).unwrap()
}

/// Formulas that mostly parse, so that the stages after the parser are reached.
fn terms() -> impl Strategy<Value = String> {
    let leaf = select(&["x", "z", "g", "w", "X", "`z`", ".", "0", "1", "2", "0.5", "1e300"][..]);
    leaf.prop_map(str::to_owned).prop_recursive(4, 12, 2, |inner| {
        let shapes = &[
            "A + B",
            "A + B",
            "A - B",
            "A * B",
            "A:B",
            "(A)",
            "(A)^2",
            "-A",
            "log(A)",
            "C(A)",
            "I(A / B)",
            "I(A^B)",
            "I((A)^2)",
            "poly(A, 2)",
            "poly(A, 2, raw=true)",
            "spline(A, 4, to=B)",
            "gauss(A, centers=[B, 3])",
            "fourier(A, 1, period=B)",
        ];
        (select(&shapes[..]), inner.clone(), inner)
            .prop_map(|(shape, a, b)| shape.replace('A', &a).replace('B', &b))
    })
}

fn fixture() -> impl Strategy<Value = Vec<u8>> {
    select(FIXTURES).prop_map(|(name, ..)| fs::read(folder().join(format!("{name}.json"))).unwrap())
}

fn pointers(value: &Value, at: &str, all: &mut Vec<String>) {
    all.push(at.to_owned());
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(key, inner)| pointers(inner, &format!("{at}/{key}"), all))
        }
        Value::Array(list) => (0..list.len().min(3))
            .for_each(|index| pointers(&list[index], &format!("{at}/{index}"), all)),
        _ => {}
    }
}

/// Whatever opens must also be safe to use.
fn open_and_use(json: &[u8]) {
    let mut model = match Model::from_json("model", json) {
        Ok(model) => model,
        Err(error) => return assert!(error.to_string().starts_with("model cannot be opened")),
    };
    let overview = model.overview(0.95).unwrap();
    assert!(
        overview.coefficients.iter().all(|row| row.mean.is_finite())
            && !overview.to_string().contains("NaN")
    );
    let table = table();
    let _ = model.predict(&table, 0.95);
    let _ = stream(&mut model, &table);
    let _ = model.update(&table);
    let _ = model.merge(&model.clone());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_fault_in_any_text_can_be_shown(text in r#"(y ?~)?([-+*/:^~(),=\[\]`"'. 0-9ex\n]|poly\(|I\(|é|漢|\PC){0,80}"#) {
        if let Err(error) = Formula::parse(&text) {
            prop_assert!(text.trim().get(error.span()).is_some() && error.to_string().ends_with('^'));
        }
    }

    #[test]
    fn whatever_fits_is_read_back_as_the_same_model(terms in terms()) {
        let (table, mut json) = (table(), Vec::new());
        let fitted = Formula::parse(&format!("y ~ {terms}")).ok()
            .and_then(|formula| Model::fit(&formula, &table, &Settings::default()).ok());
        if let Some(model) = fitted {
            model.write_json(&mut json).unwrap();
            let loaded = Model::from_json("model", &json).unwrap();
            prop_assert_eq!(loaded.overview(0.9).unwrap(), model.overview(0.9).unwrap());
            prop_assert_eq!(loaded.predict(&table, 0.9).unwrap(), model.predict(&table, 0.9).unwrap());
        }
    }

    #[test]
    fn arbitrary_bytes_are_no_model(bytes in any::<Vec<u8>>()) {
        prop_assert!(Model::from_json("model", &bytes).is_err());
    }

    #[test]
    fn changed_bytes_never_panic(
        mut json in fixture(),
        place in any::<Index>(),
        byte in prop_oneof![any::<u8>(), select(&b"0123456789-e,"[..])],
    ) {
        *place.get_mut(&mut json) = byte;
        open_and_use(&json);
    }

    #[test]
    fn changed_values_never_panic(
        json in fixture(),
        place in any::<Index>(),
        value in select(vec![
            json!(null), json!(0), json!(1), json!(7), json!(-1), json!(u64::MAX), json!(1e-300), json!(1e300),
            json!(true), json!(""), json!("x"), json!("C(x)"), json!([]), json!([1]), json!({}),
        ]),
    ) {
        let (mut model, mut all): (Value, _) = (serde_json::from_slice(&json).unwrap(), Vec::new());
        pointers(&model, "", &mut all);
        *model.pointer_mut(place.get::<String>(&all)).unwrap() = value;
        open_and_use(model.to_string().as_bytes());
    }
}

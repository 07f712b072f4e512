//! `update` and `merge`.

use crate::sandbox::{HEADER, Sandbox, assert_same_fit, rows, with_rows};

fn three_shards() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_table("a.csv", HEADER, &rows(1, 40, &["m", "z"]));
    sandbox.write_table("b.csv", HEADER, &rows(2, 30, &["a", "m"]));
    sandbox.write_table("c.csv", HEADER, &rows(3, 50, &["q"]));
    sandbox
}

#[test]
fn shards_with_different_levels_give_the_fit_of_all_their_rows() {
    let sandbox = three_shards();
    for prior in ["auto", "flat", "ard", "gaussian --prior-precision 2", "auto --weights w"] {
        let fit =
            format!("blr fit 'y ~ x * g + I(x^2) + spline(z, 5, from=-1, to=1)' --prior {prior}");
        // The first shard's reference stays.
        let [from_a, whole] = ["m", "q"].map(|level| {
            let fit = fit.replace("* g", &format!("* C(g, ref=\"{level}\")"));
            sandbox.json(&format!("{fit} a.csv b.csv c.csv"))
        });
        sandbox.ok(&format!("for s in a b c; do {fit} $s.csv -o $s.json || exit; done"));
        assert_same_fit(&sandbox.json("blr merge a.json b.json c.json -o m.json"), &from_a);
        assert_same_fit(&sandbox.json("blr merge c.json b.json a.json -o m.json"), &whole);
        sandbox.ok("blr check m.json a.csv b.csv c.csv");
        let before = sandbox.read("c.json");
        sandbox.ok("blr update c.json a.csv -o more.json && blr update more.json - < b.csv");
        assert_same_fit(&sandbox.json("blr show more.json"), &whole);
        assert_eq!(sandbox.read("c.json"), before);
    }
}

#[test]
fn shards_may_differ_in_column_order_and_letter_case() {
    let sandbox = three_shards();
    sandbox.ok("awk -F, -v OFS=';' 'NR == 1 { $0 = toupper($0) } { print $5, $3, $2, $4, $1 }' b.csv > other.csv");
    sandbox.ok("blr fit 'y ~ .^2' a.csv -o a.json && blr fit 'y ~ .^2' other.csv -o b.json");
    let whole = sandbox.json(r#"blr fit 'y ~ .^2 + C(g, ref="m")' a.csv b.csv"#);
    assert_same_fit(&sandbox.json("blr merge a.json b.json -o m.json"), &whole);
}

#[test]
fn ranges_stay_those_of_the_first_fit_and_like_shares_them() {
    let sandbox = three_shards();
    let fit = "blr fit 'y ~ spline(x, 6) + poly(z, 2)'";
    sandbox.ok(&format!("{fit} a.csv -o a.json && {fit} b.csv -o b.json"));
    sandbox.refuses(
        "blr merge a.json b.json -o m.json",
        1,
        &["a.json and b.json", "spans", "--like"],
    );
    assert!(!sandbox.path("m.json").exists());
    sandbox.ok(&format!("{fit} b.csv --like a.json -o b.json"));
    let whole = sandbox.json(&format!("{fit} a.csv b.csv --like a.json"));
    assert_same_fit(&sandbox.json("blr merge a.json b.json -o m.json"), &whole);
    assert_same_fit(&sandbox.json("blr update a.json b.csv"), &whole);
    sandbox.refuses("blr fit 'y ~ poly(w, 2)' a.csv --like a.json", 2, &["poly(w, 2)", "from="]);
}

#[test]
fn models_that_cannot_merge_are_refused_with_the_reason() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x + w' a.csv -o m.json");
    for (other, word) in [
        ("fit 'y ~ x + C(w)' a.csv -o", "only one of the models has"),
        ("fit 'y ~ 0 + x + w' a.csv -o", "(intercept)"),
        ("fit 'z ~ x + w' a.csv -o", "targets differ"),
        ("fit 'y ~ x + w' a.csv --prior flat -o", "different priors"),
        ("fit 'y ~ x + w' a.csv --weights w -o", "--weights"),
        ("stream 'y ~ x + w' a.csv --half-life 9 --state", "half-life"),
        ("stream 'y ~ x + w' a.csv --window 9 --state", "window"),
    ] {
        sandbox.ok(&format!("rm -f other.json; blr {other} other.json"));
        sandbox.refuses("blr merge m.json other.json -o m.json", 1, &[word]);
    }
    sandbox.refuses("blr merge m.json ./m.json -o both.json", 2, &["twice"]);
    assert_eq!(sandbox.json("blr show m.json")["rows"], 60);
}

#[test]
fn levels_that_appear_late_in_a_long_table_are_learned() {
    let sandbox = Sandbox::new();
    let (early, late) = (rows(1, 70_000, &["m"]), rows(2, 20_000, &["z", "a"]));
    sandbox.write_table("late.csv", HEADER, &[&early[..], &late].concat());
    sandbox.write_table("early.csv", HEADER, &[late, early].concat());
    let [late, early] =
        ["late", "early"].map(|name| sandbox.json(&format!("blr fit 'y ~ x * g' {name}.csv")));
    assert_same_fit(&late, &early);
}

#[test]
fn many_levels_fit_in_groups_as_they_do_row_by_row() {
    let (sandbox, levels) =
        (Sandbox::new(), Vec::from_iter((0..40).map(|level| format!("shop{level}"))));
    let mut rows = rows(4, 6000, &Vec::from_iter(levels.iter().map(String::as_str)));
    sandbox.write_table("shops.csv", HEADER, &rows);
    for terms in ["g + x", "x * g + z"] {
        sandbox.ok(&format!(
            "rm -f s.json; blr stream 'y ~ {terms}' shops.csv --weights w --state s.json"
        ));
        let fit = sandbox.json(&format!("blr fit 'y ~ {terms}' shops.csv --weights w"));
        assert_same_fit(&fit, &sandbox.json("blr show s.json"));
    }
    (rows[79], rows[80]) = ("1e200,0,shop39,1,0".to_owned(), "1e200,0,shop0,1,0".to_owned());
    sandbox.write_table("shops.csv", HEADER, &rows);
    sandbox.refuses("blr fit 'y ~ g + x' shops.csv", 1, &["line 81"]);
}

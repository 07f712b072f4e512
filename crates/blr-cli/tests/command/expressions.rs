//! Conditions, offsets, scales, expressions for weights, and the order and spelling of levels.

use crate::sandbox::{Sandbox, assert_close, assert_same_fit, figures, names};

const TABLE: &str = "\
x,z,g,day,s,y
5,0.2,East,2020-01-10,1.9,3.4
6,0.2,north,2020-01-11,1.0,3.8
6,1.6,west,2020-01-12,0.8,6.31
4,0.3,East,2020-01-13,1.3,3.18
6,0.5,north,2020-01-14,1.5,4.43
6,-1.5,west,2020-01-15,1.9,4.53
6,2.3,East,2020-01-16,1.4,6.05
1,-1.9,north,2020-01-17,0.9,-0.54
3,1.1,west,2020-01-18,1.9,4.83
4,-0.3,East,2020-01-19,1.2,2.22
2,-0.9,north,2020-01-20,1.5,0.92
3,-0.7,west,2020-01-21,1.2,2.81
4,-0.7,East,2020-01-22,0.8,2.69
5,0.4,north,2020-01-23,1.5,3.24
4,-0.1,west,2020-01-24,1.7,4.59
2,1.5,East,2020-01-25,0.8,3.32
5,-1.8,north,2020-01-26,1.2,1.78
6,-0.0,west,2020-01-27,1.0,5.42
";

/// Returns a sandbox with the table in `t.csv`, and its halves in `a.csv` and `b.csv`.
fn with_table() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", TABLE);
    sandbox.ok("head -10 t.csv > a.csv; sed 2,10d t.csv > b.csv");
    sandbox
}

/// The expected values are those of statsmodels' `ols`.
#[test]
fn terms_are_those_of_r() {
    let sandbox = with_table();
    for (formula, expected) in [
        ("y ~ I(x > 3) + I(x <= 1)", &[2.970_000_000_0, 1.002_307_692_3, -3.510_000_000_0][..]),
        (
            r#"y ~ I(x >= 3 & z < 0) + I(x == 2 | g != "west")"#,
            &[5.314_666_666_7, -1.132_666_666_7, -2.157_333_333_3],
        ),
        (r#"y ~ I(!x > 3 & g == "East" | z > 1)"#, &[3.033_571_428_6, 2.093_928_571_4]),
        (
            r#"y ~ I(day >= "2020-01-20") + I("2020-01-12" == day)"#,
            &[3.544_444_444_4, -0.448_194_444_4, 2.765_555_555_6],
        ),
        (
            r#"y ~ I(g %in% c("East", "west")) + I((x - 3) * (x != 4))"#,
            &[1.428_950_307_1, 1.901_027_359_0, 0.722_328_308_2],
        ),
        (r#"I(g == "west") ~ y"#, &[-0.171_311_297_7, 0.144_229_967_6]),
        ("I(y > 3) ~ x", &[-0.022_727_272_7, 0.159_090_909_1]),
        ("y ~ x + offset(z) + offset(log(s))", &[0.934_656_373_4, 0.537_340_898_0]),
        (
            "y ~ scale(x) + I(scale(x)^2) + scale(z, scale=FALSE)",
            &[3.550_307_382_1, 0.935_337_061_2, -0.054_443_110_4, 0.842_682_919_7],
        ),
        ("scale(y) ~ scale(z * scale(x))", &[-0.000_000_000_0, -0.234_575_776_0]),
        (r#"y ~ factor(g, ref="west")"#, &[4.748_333_333_3, -1.271_666_666_7, -2.476_666_666_7]),
        (
            "y ~ x * z + s",
            &[0.547_559_559_1, 0.566_016_360_9, 1.214_698_674_5, 0.406_782_681_0, -0.083_604_136_9],
        ),
    ] {
        let fit = sandbox.json(&format!("blr fit '{formula}' t.csv --prior flat -o m.json"));
        assert_close(&figures(&fit, "mean"), expected, 1e-9);
        assert_eq!(sandbox.json("blr show m.json"), fit, "{formula}");
        sandbox.ok("blr check m.json t.csv && blr report m.json t.csv -o r.html");
    }
}

#[test]
fn slips_are_named() {
    let sandbox = with_table();
    for (terms, words) in [
        (r#"I(g == "wets")"#, "did you mean `west`?"),
        (r#"I(g == "east")"#, "did you mean `East`?"),
        (r#"C(g, ref="placebo")"#, "its levels are `East`, `north`, `west`"),
        (r#"C(g, ref="west") + C(g, ref="East"):x"#, "another `ref`"),
        (r#"I(g = "west")"#, "write `==`"),
        (r#"I(g > "west")"#, "levels can only be compared"),
        (r#"I(x > "2020-01-20")"#, "plain numbers"),
        (r#"I(day == "20/01/2020")"#, "expected a date"),
        ("I(day > 2020-01-20)", "holds dates"),
        ("I(g == 1)", "holds text"),
        ("I(1 < x < 3)", "join comparisons"),
        ("x > 3", "goes in `I()`"),
        ("abs(x | z)", "only inside `I()`"),
        ("I(log(z) > 0)", "is undefined"),
        ("x * offset(z)", "no coefficient"),
        ("x - offset(z)", "offset(-x)"),
        ("scale(x - x)", "no standard deviation"),
    ] {
        let printed = sandbox.run(&format!("blr fit 'y ~ {terms}' t.csv"));
        assert!(printed.code != Some(0) && printed.err.contains(words), "{terms}: {}", printed.err);
    }
}

#[test]
fn a_condition_takes_levels_that_it_has_not_seen() {
    let sandbox = with_table();
    sandbox.write("new.csv", "g,y\nnorth,\nsouth,\nWEST,\nwest,\n,1\n");
    sandbox.ok(r#"blr fit 'y ~ I(g == "west")' t.csv -o m.json"#);
    let means = sandbox.ok("blr predict m.json new.csv").column("mean");
    assert!(means[2] > means[0]);
    assert_close(&means, &[means[0], means[0], means[3], means[3], f64::NAN], 0.0);
    let stream = sandbox.ok(r#"blr stream 'y ~ I(g == "west")' new.csv --state m.json"#);
    assert_close(&stream.column("mean"), &means, 1e-9);
    // A stream cannot know that a level will never come, and a target may be missing.
    let stream = sandbox.ok(r#"blr stream 'I(g == "wets") ~ 1' new.csv --state s.json"#);
    assert_close(&stream.column("actual"), &[0.0, 0.0, 0.0, 0.0, f64::NAN], 0.0);
    assert!(sandbox.ok("blr show s.json 2>&1").out.contains("no row has the level `wets`"));
}

#[test]
fn an_offset_is_added_back_to_every_answer() {
    let sandbox = with_table();
    let offsets = sandbox.ok("cat t.csv").column("z");
    sandbox.ok("blr fit 'y ~ x + offset(z)' t.csv -o with.json");
    sandbox.ok("blr fit 'I(y - z) ~ x' t.csv -o net.json");
    let expect = |with: &str, net: &str, columns: &[&str]| {
        let (with, net) = (sandbox.ok(with), sandbox.ok(net));
        for name in columns {
            let shifted = Vec::from_iter(net.column(name).iter().zip(&offsets).map(|(a, b)| a + b));
            assert_close(&with.column(name), &shifted, 1e-9);
        }
    };
    for (line, columns) in [
        ("blr predict MODEL t.csv", &["mean", "lower", "mean_upper"][..]),
        ("blr sample MODEL --at t.csv --seed 1 --draws 2", &["draw_1", "draw_2"]),
    ] {
        expect(&line.replace("MODEL", "with.json"), &line.replace("MODEL", "net.json"), columns);
    }
    let streams = ["y ~ x + offset(z)", "I(y - z) ~ x"].map(|f| format!("blr stream '{f}' t.csv"));
    expect(&streams[0], &streams[1], &["actual", "mean", "upper"]);
    for flags in ["", "--held-out"] {
        let [with, net] = ["with", "net"].map(|name| {
            let check = sandbox.json(&format!("blr check {name}.json t.csv {flags}"));
            ["rmse", "log_density"].map(|key| check[key].as_f64().unwrap())
        });
        assert_close(&with, &net, 1e-9);
    }
    sandbox.ok("blr fit 'y ~ x' b.csv -o none.json");
    sandbox.refuses("blr merge with.json none.json -o m.json", 1, &["`offset(z)`"]);
}

#[test]
fn a_scale_is_that_of_the_first_fit() {
    let sandbox = with_table();
    let x = sandbox.ok("cat a.csv").column("x");
    let mean = x.iter().sum::<f64>() / 9.0;
    let sd = (x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 8.0).sqrt();
    let fit = |line: &str| figures(&sandbox.json(line), "mean");
    let expected = fit(&format!("blr fit 'y ~ I((x - {mean}) / {sd})' t.csv --prior flat"));
    sandbox.ok("cat a.csv | blr fit 'y ~ scale(x)' - --prior flat -o a.json");
    assert_close(&fit("blr update a.json b.csv -o u.json"), &expected, 1e-9);
    sandbox.ok("blr fit 'y ~ scale(x)' b.csv --prior flat --like a.json -o b.json");
    assert_close(&fit("blr merge a.json b.json -o m.json"), &expected, 1e-9);
    sandbox.ok("blr fit 'y ~ scale(x)' b.csv --prior flat -o own.json");
    sandbox.refuses("blr merge a.json own.json -o n.json", 1, &["scale(x)", "--like"]);
    assert!(sandbox.run("blr stream 'y ~ scale(x)' t.csv").err.contains("center="));

    sandbox.write("counted.csv", "x,n,y\n1,3,1\n2,1,3\n4,2,4\n");
    sandbox.write("repeated.csv", "x,y\n1,1\n1,1\n1,1\n2,3\n4,4\n4,4\n");
    let counted = fit("blr fit 'y ~ scale(x)' counted.csv --counts 'n * 1' --prior flat");
    assert_close(&counted, &fit("blr fit 'y ~ scale(x)' repeated.csv --prior flat"), 1e-9);
}

#[test]
fn weights_may_be_an_expression() {
    let sandbox = with_table();
    let fit = sandbox.json("blr fit 'y ~ x' t.csv --weights '1/s^2' --prior flat -o m.json");
    // statsmodels' `wls`.
    assert_close(&figures(&fit, "mean"), &[-0.108_996_532_3, 0.843_972_823_3], 1e-9);
    assert_close(&figures(&fit, "scale"), &[0.794_181_626_9, 0.176_054_716_2], 1e-9);
    sandbox.write("new.csv", "x,s\n1,1\n1,3\n");
    let predicted = sandbox.ok("blr predict m.json new.csv");
    let noise =
        |row: usize| predicted.column("sd")[row].powi(2) - predicted.column("mean_sd")[row].powi(2);
    assert_close(&[noise(1) / noise(0)], &[9.0], 1e-9);
    sandbox.ok("printf 'x\n1\n' | blr predict m.json -");

    sandbox.ok("sed '1s|,s,|,1/x,|' t.csv > named.csv; grep -v west t.csv > two.csv");
    for (left, right) in [
        ("named.csv --weights 1/x", "t.csv --weights s"),
        (r#"t.csv --counts 'g != "west"'"#, "two.csv"),
    ] {
        sandbox.ok(&format!("blr fit 'y ~ x' {left} -o left.json"));
        let expected = sandbox.json(&format!("blr fit 'y ~ x' {right}"));
        assert_same_fit(&sandbox.json("blr show left.json"), &expected);
    }
    sandbox.refuses(r#"blr fit 'y ~ x' t.csv --counts 'g == "wets"'"#, 1, &["`west`?"]);
    sandbox.refuses("blr fit 'y ~ x' t.csv --weights '1/(x - x)'", 1, &["line 2", "infinite"]);
}

#[test]
fn a_stated_prior_keeps_the_terms_as_written() {
    let fit = with_table().json("blr fit 'y ~ x * z + s' t.csv --prior-mean 1,2,3,4,5");
    assert_eq!(names(&fit), ["(intercept)", "x", "z", "x:z", "s"]);
}

#[test]
fn the_reference_outlasts_new_levels() {
    let sandbox = with_table();
    sandbox.ok("grep -v East a.csv > first.csv");
    let expected = sandbox.json(r#"blr fit 'y ~ C(g, ref="north")' first.csv b.csv --prior flat"#);
    assert_eq!(names(&expected), ["(intercept)", "g[East]", "g[west]"]);
    sandbox.ok("blr fit 'y ~ g' first.csv --prior flat -o a.json");
    sandbox.ok(r#"blr fit 'y ~ C(g, ref="west")' b.csv --prior flat -o b.json"#);
    assert_same_fit(&sandbox.json("blr update a.json b.csv -o u.json"), &expected);
    assert_same_fit(&sandbox.json("blr merge a.json b.json -o m.json"), &expected);
    let numbers = sandbox.json("blr fit 'y ~ factor(x, ref=6)' t.csv --prior flat");
    assert!(names(&numbers).contains(&"x[1]") && !names(&numbers).contains(&"x[6]"));
}

#[test]
fn a_level_in_another_letter_case_is_the_same_level() {
    let sandbox = with_table();
    sandbox.ok("sed 's/East/EAST/' b.csv > loud.csv; sed 's/East/east/' b.csv > quiet.csv");
    sandbox.ok("blr fit 'y ~ g' a.csv -o a.json; blr fit 'y ~ g' loud.csv -o loud.json");
    let expected = sandbox.json("blr fit 'y ~ g' t.csv");
    for line in [
        "blr update a.json loud.csv -o m.json",
        "blr merge a.json loud.json -o m.json",
        "cp a.json m.json; blr stream 'y ~ g' loud.csv --state m.json",
        "rm m.json; tail -n +2 loud.csv | cat a.csv - | blr stream 'y ~ g' - --state m.json",
    ] {
        assert!(sandbox.ok(&format!("{line} 2>&1")).out.contains("`EAST` as `East`"), "{line}");
        assert_same_fit(&sandbox.json("blr show m.json"), &expected);
    }
    let predicted = sandbox.ok("blr predict a.json quiet.csv");
    assert_eq!(predicted.out, sandbox.ok("blr predict a.json b.csv").out);
    assert!(predicted.err.contains("`east` as `East`"));

    sandbox.ok("blr fit 'y ~ 0 + g' a.csv loud.csv -o both.json");
    let all = sandbox.json("blr update both.json quiet.csv --again");
    assert_eq!(names(&all), ["g[EAST]", "g[East]", "g[east]", "g[north]", "g[west]"]);
}

#[test]
fn the_columns_that_cost_rows_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "none.csv",
        "y,x,pool,alley\n10,1,NA,paved\n12,2,good,NA\n15,3,NA,NA\n9,4,NA,dirt\n",
    );
    sandbox.refuses("blr fit 'y ~ .' none.csv", 1, &["3 in `pool`, 2 in `alley`"]);
    sandbox.write("some.csv", "x,y\n1,2\n,3\n3,\n4,5\nNA,NA\n6,8\n7,7\n,1\n");
    for line in ["fit 'y ~ x' some.csv -o m.json", "show m.json", "stream 'y ~ x' some.csv"] {
        let printed = sandbox.ok(&format!("blr {line} 2>&1")).out;
        assert!(
            printed.contains("4 of 8 rows for a missing value: 3 in `x`, 2 in `y`"),
            "{printed}"
        );
    }
}

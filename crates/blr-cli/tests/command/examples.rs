//! Worked examples whose values were computed at 60 digits, on every backend that is compiled in.

use blr::{AnyBackend, Backend};

use crate::sandbox::{Sandbox, assert_close, figures, names, number};

fn backends() -> impl Iterator<Item = String> {
    AnyBackend::ALL.iter().map(|backend| format!("blr --backend {}", backend.name()))
}

fn wiggly(sandbox: &Sandbox, points: usize) {
    let row = |point: usize| {
        let x = 0.9 * point as f64 / (points - 1) as f64;
        format!("{x},{}", (10.0 * x * x).cos() + 0.1 * (100.0 * x).sin())
    };
    sandbox.write_table("curve.csv", "x,y", &(0..points).map(row).collect::<Vec<_>>());
}

#[test]
fn a_wiggly_curve_on_gaussian_bumps() {
    let sandbox = Sandbox::new();
    wiggly(&sandbox, 25);
    sandbox.write("at.csv", "x\n0\n0.45\n0.9\n1.2\n");
    let expected = [
        (0.13394779539, 0.496057489976),
        (1.37882897509e-06, 0.999999999984),
        (0.00144694787996, 0.999985806777),
        (0.103196367326, 0.959359990301),
        (0.629512034724, 0.505709440263),
        (0.53303481045, 0.441200584135),
        (0.453051511318, 0.43452422021),
        (-1.01551668602, 0.439207057567),
        (-0.282579314021, 0.430337587341),
        (0.910901123847, 0.503969104427),
        (-1.07241919455, 0.739473201882),
    ];
    for blr in backends() {
        let fit = sandbox.json(&format!(
            "{blr} fit 'y ~ gauss(x, 10, from=-0.5, to=1, width=0.1)' curve.csv \
             --prior-precision 1 --noise-precision 5 -o m.json"
        ));
        assert!(blr.ends_with(fit["backend"].as_str().unwrap()));
        assert!(fit["dof"].is_null() && fit["prior"] == "gaussian");
        assert_close(&figures(&fit, "mean"), &expected.map(|row| row.0), 1e-10);
        assert_close(&figures(&fit, "sd"), &expected.map(|row| row.1), 1e-10);
        assert_close(&[number(&fit["log_evidence"])], &[-16.1796348875], 1e-10);
        let predicted = sandbox.ok(&format!("{blr} predict m.json at.csv"));
        for (column, expected) in [
            ("mean", [0.923858749795, -0.549630620124, 0.193971131858, -0.0100919508061]),
            ("mean_sd", [0.301930968456, 0.19760843696, 0.31530177044, 0.476284372924]),
            ("sd", [0.539594579025, 0.488926471321, 0.547188456058, 0.65333513903]),
        ] {
            assert_close(&predicted.column(column), &expected, 1e-10);
        }
    }
}

#[test]
fn maximum_likelihood_on_given_centres() {
    let sandbox = Sandbox::new();
    wiggly(&sandbox, 200);
    for blr in backends() {
        let fit = sandbox.json(&format!(
            "{blr} fit 'y ~ gauss(x, centers=[0.1, 0.3, 0.9], width=0.2)' curve.csv --prior flat"
        ));
        let expected = [-1.84006314428, 2.46917959822, 0.809021104187, 2.69097955131];
        assert_close(&figures(&fit, "mean"), &expected, 1e-10);
        assert!(fit["log_evidence"].is_null() && fit["dof"] == 196.0);
    }
}

#[test]
fn a_line_learned_one_point_at_a_time() {
    for blr in backends() {
        let sandbox = Sandbox::new();
        sandbox.write("first.csv", "x,y\n0.9,0.05\n");
        sandbox.write("rest.csv", "x,y\n-0.6,-0.8\n0.1,-0.1\n");
        sandbox.write("at.csv", "x,y\n0.5,\n");
        let prior = "--prior-precision 2 --noise-sd 0.2";
        let first = sandbox.json(&format!("{blr} fit 'y ~ x' first.csv {prior} -o m.json"));
        assert_close(&figures(&first, "mean"), &[0.026455026455, 0.0238095238095], 1e-10);
        assert_close(&figures(&first, "sd"), &[0.485231630719, 0.534522483825], 1e-10);
        assert_close(&[number(&first["log_evidence"])], &[-0.891976108783], 1e-10);

        let updated = sandbox.json(&format!("{blr} update m.json rest.csv"));
        let streamed = sandbox.ok(&format!(
            "{blr} stream 'y ~ x' first.csv at.csv rest.csv at.csv {prior} --state s.json"
        ));
        for fit in [updated, sandbox.json(&format!("{blr} show s.json"))] {
            assert_close(&figures(&fit, "mean"), &[-0.343205762202, 0.517684368953], 1e-10);
            assert_close(&figures(&fit, "sd"), &[0.116385025203, 0.181964718807], 1e-10);
            assert_close(&[number(&fit["log_evidence"])], &[-2.28829550756], 1e-10);
        }
        let (means, sds) = (streamed.column("mean"), streamed.column("sd"));
        // The first row is predicted from the prior: √(0.04 + (1 + 0.81)/2).
        assert_close(&[means[0], sds[0]], &[0.0, 0.945_f64.sqrt()], 1e-12);
        assert_close(&[means[1], sds[1]], &[0.0383597883598, 0.329822783905], 1e-10);
        assert_close(&[means[4], sds[4]], &[-0.0843635777252, 0.239839765904], 1e-10);
    }
}

#[test]
fn the_default_prior_on_six_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("six.csv", "a,b,y\n1,2,1.4\n2,1,1.5\n3,4,3.6\n4,3,3.4\n5,7,5.3\n6,5,5.5\n");
    for blr in backends() {
        let fit = sandbox.json(&format!("{blr} fit 'y ~ .' six.csv"));
        assert_eq!(names(&fit), ["(intercept)", "a", "b"]);
        // These come from a prototype in double precision with a grid, good to 1e-3.
        assert_close(&figures(&fit, "mean"), &[0.149970, 0.567151, 0.358637], 1e-4);
        assert_close(&figures(&fit, "scale"), &[0.249923, 0.100090, 0.086680], 1e-4);
        let overall = ["noise_sd", "dof", "log_evidence"].map(|key| number(&fit[key]));
        assert_close(&overall, &[0.265950, 3.09324, -5.94033], 1e-4);
    }
}

#[test]
fn a_prior_mean_may_be_negative_and_covers_levels_in_sorted_order() {
    let sandbox = Sandbox::new();
    sandbox.write("two.csv", "g,y\nb,4\na,1\n");
    let fit = "blr fit 'y ~ 0 + g' two.csv --prior-precision 1 --noise-sd 1";
    // Each level's mean is halfway between its prior mean and its one row.
    let means = figures(&sandbox.json(&format!("{fit} --prior-mean -3,-1e1 -o m.json")), "mean");
    assert_close(&means, &[-1.0, -3.0], 1e-12);
    sandbox.refuses(&format!("{fit} --prior-mean -3"), 2, &["needs 2", "`g[a]`, `g[b]`"]);
    sandbox.refuses("printf 'g,y\\nc,1\\n' | blr update m.json -", 1, &["new level", "prior mean"]);
}

#[test]
fn one_seed_gives_the_same_draws_on_every_backend() {
    let sandbox = Sandbox::new();
    sandbox.ok("blr fit 'foodexp ~ income' engel.csv -o m.json");
    let draw = |blr: &str, seed: u64| {
        sandbox.ok(&format!("{blr} sample m.json -n 5 --seed {seed}")).column("income")
    };
    backends().for_each(|blr| assert_close(&draw(&blr, 7), &draw("blr", 7), 1e-12));
    assert_ne!(draw("blr", 7), draw("blr", 8));
}

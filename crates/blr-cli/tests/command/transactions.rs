//! After any sequence of commands, good and bad, a model is one fit of the rows that were accepted.

use std::fs;

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::sandbox::{HEADER, Sandbox, assert_same_fit, rows};

const FILES: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verb {
    Fit,
    Update,
    Merge,
    Stream,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    BadRow,
    FullDisk,
    FullOutput,
}

#[derive(Clone, Debug)]
struct Step {
    verb: Verb,
    files: Vec<usize>,
    /// Whether the files come as compressed copies under other names.
    is_zipped: bool,
    again: bool,
    /// What goes wrong in the first try.
    fault: Option<Fault>,
    tries: usize,
}

fn step() -> impl Strategy<Value = Step> {
    use {Fault::*, Verb::*};
    let verb = select(&[Fit, Update, Update, Update, Merge, Merge, Merge, Stream][..]);
    let fault = proptest::option::of(select(&[BadRow, FullDisk, FullOutput][..]));
    (verb, vec(0..FILES, 1..3), any::<bool>(), proptest::bool::weighted(0.15), fault, 1..4_usize)
        .prop_map(|(verb, files, is_zipped, again, fault, tries)| Step {
            verb,
            files,
            is_zipped,
            again,
            fault,
            tries,
        })
}

impl Step {
    fn line(&self, formula: &str, fault: Option<Fault>) -> String {
        let extension = match self.verb {
            Verb::Merge => "json",
            _ if self.is_zipped => "gz",
            _ => "csv",
        };
        let inputs: String = self.files.iter().map(|file| format!(" {file}.{extension}")).collect();
        let line = match self.verb {
            Verb::Fit => format!("blr fit {formula} -o m.json"),
            Verb::Update => "blr update m.json".to_owned(),
            Verb::Merge => "blr merge -o m.json m.json".to_owned(),
            Verb::Stream => format!("blr stream {formula} --state m.json -o answers.csv"),
        } + if self.again { " --again" } else { "" }
            + &inputs;
        match fault {
            None => line,
            Some(Fault::BadRow) => format!("{line} bad.csv"),
            Some(Fault::FullOutput) if self.verb != Verb::Stream => format!("{line} > /dev/full"),
            Some(_) => format!("ulimit -f 1; {line}"),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(14),
        max_shrink_iters: 50,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_model_is_one_fit_of_the_rows_that_were_accepted(
        formula in select(&["'y ~ x + z'", "'y ~ x * z + C(w)' --prior flat", "'y ~ x + z' --weights w"][..]),
        steps in vec(step(), 8),
    ) {
        let sandbox = Sandbox::new();
        let tables = Vec::from_iter((0..FILES).map(|file| rows(file as u64, 20 + 5 * (file / 2), &["a"])));
        for (file, rows) in tables.iter().enumerate() {
            sandbox.write_table(&format!("{file}.csv"), HEADER, rows);
            sandbox.ok(&format!("gzip < {file}.csv > {file}.gz; blr fit {formula} {file}.csv -o {file}.json"));
        }
        sandbox.write("bad.csv", format!("{HEADER}\n1,0,a,1,2\n2,0,a,1,oops\n"));
        fs::copy(sandbox.path("0.json"), sandbox.path("m.json")).unwrap();
        // A stream's rows are one input, so a file among them need not be recognised.
        let (mut accepted, mut streamed) = (vec![0], Vec::new());
        for (step, attempt) in steps.iter().flat_map(|step| (0..step.tries).map(move |attempt| (step, attempt))) {
            let fault = step.fault.filter(|_| attempt == 0);
            let mut after = if step.verb == Verb::Fit { Vec::new() } else { accepted.clone() };
            let mut is_repeat = false;
            for file in &step.files {
                is_repeat |= after.contains(file) && !step.again;
                after.push(*file);
            }
            let is_retry = step.verb == Verb::Stream && attempt > 0 && streamed.last() == step.files.last() && accepted.last() == streamed.last();
            if is_repeat && !is_retry && step.files.iter().any(|file| streamed.contains(file)) {
                continue;
            }
            let (before, line) = (sandbox.read("m.json"), step.line(formula, fault));
            let printed = sandbox.run(&line);
            prop_assert_eq!(printed.code == Some(0), fault.is_none() && !is_repeat, "{}\n{}", line, printed.err);
            if printed.code == Some(0) {
                accepted = after;
                match step.verb {
                    Verb::Fit => streamed.clear(),
                    Verb::Stream => streamed.extend(&step.files),
                    _ => {}
                }
                let rows = Vec::from_iter(accepted.iter().flat_map(|&file| tables[file].clone()));
                sandbox.write_table("all.csv", HEADER, &rows);
                assert_same_fit(&sandbox.json("blr show m.json"), &sandbox.json(&format!("blr fit {formula} all.csv")));
            } else {
                prop_assert!(sandbox.read("m.json") == before, "{}", line);
            }
            prop_assert!(sandbox.hidden_files().is_empty(), "{}", line);
        }
    }
}

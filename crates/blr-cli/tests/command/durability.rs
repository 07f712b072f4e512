//! A model file is never lost, torn, or written over by mistake.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    process::Stdio,
    thread,
    time::Duration,
};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::{HEADER, Sandbox, assert_same_fit, rows, with_rows};

#[test]
fn writers_of_one_file_lose_no_rows() {
    let (sandbox, _) = with_rows();
    sandbox.ok(
        "blr fit 'y ~ x + g' a.csv -o m.json && cp m.json shard.json && ln -s m.json link.json",
    );
    let writers = [
        "blr update m.json a.csv",
        "blr update link.json a.csv",
        "blr merge shard.json m.json -o m.json",
        "blr stream 'y ~ x + g' a.csv --state m.json",
    ];
    thread::scope(|scope| {
        for writer in writers.repeat(6) {
            let (sandbox, line) = (&sandbox, format!("{writer} --again"));
            scope.spawn(move || sandbox.ok(&line));
        }
    });
    let whole = sandbox.json(&format!("blr fit 'y ~ x + g' --again {}", "a.csv ".repeat(25)));
    assert_same_fit(&sandbox.json("blr show m.json"), &whole);
    assert_eq!(sandbox.hidden_files(), [""; 0]);
}

#[test]
fn a_stream_killed_at_any_moment_leaves_the_fit_of_the_rows_it_says_it_took() {
    let (sandbox, mut rng) = (Sandbox::new(), ChaCha8Rng::seed_from_u64(9));
    let mut rows = rows(1, 3000, &["a", "b", "c"]);
    rows[7] = "1,,a,1,2".to_owned();
    sandbox.write_table("all.csv", HEADER, &rows);
    let formula = "y ~ spline(x, 20, from=1, to=5) + z * g";
    let stream = format!("exec blr stream '{formula}' all.csv --state s.json --replay");
    sandbox.ok(&format!("head -n 40 all.csv | blr stream '{formula}' --state start.json"));
    for _ in 0..100 {
        fs::copy(sandbox.path("start.json"), sandbox.path("s.json")).unwrap();
        let mut child =
            sandbox.shell(&stream).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // Counted from the lock, so that the moments fall inside the run on a machine of any speed.
        while !sandbox.path(".s.json.lock").exists() && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(200));
        }
        thread::sleep(Duration::from_secs_f64(10_f64.powf(rng.random_range(-3.0..-1.0))));
        child.kill().unwrap();
        child.wait().unwrap();
        let state = sandbox.json("blr show s.json");
        sandbox.write_table(
            "taken.csv",
            HEADER,
            &rows[..state["rows_taken"].as_u64().unwrap() as usize],
        );
        assert_same_fit(&state, &sandbox.json(&format!("blr fit '{formula}' taken.csv")));
        // Whatever the kill left behind is no obstacle to the next writer, which clears it away.
        sandbox.ok("blr update s.json taken.csv --again");
        assert_eq!(sandbox.hidden_files(), [""; 0]);
    }
}

#[test]
fn a_write_that_fails_leaves_the_old_file_whole() {
    let (sandbox, _) = with_rows();
    let formula = "y ~ spline(x, 20) + g";
    sandbox.ok(&format!("blr fit '{formula}' a.csv -o m.json && cp m.json shard.json"));
    let before = sandbox.read("m.json");
    for command in [
        "update m.json a.csv".to_owned(),
        "merge m.json shard.json -o m.json".to_owned(),
        format!("fit '{formula}' a.csv -o m.json"),
        format!("stream '{formula}' a.csv --state m.json"),
    ] {
        sandbox.refuses(
            &format!("ulimit -f 1; blr {command} --again"),
            1,
            &["cannot write m.json"],
        );
        assert_eq!(sandbox.read("m.json"), before);
        assert_eq!(sandbox.hidden_files(), [""; 0]);
    }
    sandbox.refuses("(cat a.csv; echo 1,2,east,1,oops) | blr update m.json -", 1, &["line 62"]);
    assert_eq!(sandbox.read("m.json"), before);
    sandbox.refuses(
        "ulimit -f 1; blr predict m.json a.csv > out.csv",
        1,
        &["cannot write the output"],
    );
}

#[test]
fn saving_keeps_permissions_and_symbolic_links() {
    let (sandbox, _) = with_rows();
    fs::create_dir(sandbox.path("models")).unwrap();
    symlink("models/real.json", sandbox.path("m.json")).unwrap();
    sandbox.ok(
        "blr fit 'y ~ x' a.csv -o m.json && chmod 640 models/real.json && blr update m.json a.csv --again",
    );
    assert!(sandbox.path("m.json").is_symlink());
    assert_eq!(fs::metadata(sandbox.path("m.json")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(sandbox.json("blr show models/real.json")["rows"], 120);
}

#[test]
fn a_table_is_never_taken_for_the_place_to_save() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x' a.csv -o m.json && cp a.csv b.csv && cp a.csv table.json");
    for line in [
        "blr fit 'y ~ x' a.csv -o ./a.csv",
        "blr fit 'y ~ x' -o a.csv b.csv",
        "blr fit 'y ~ x' - -o a.csv < a.csv",
        "blr fit 'y ~ x' table.json -o table.json",
        "blr update m.json b.csv -o a.csv",
        "blr update a.csv m.json",
        "blr merge m.json -o a.csv",
        "blr stream 'y ~ x' b.csv --state a.csv",
    ] {
        sandbox.refuses(line, 2, &["is not a model"]);
    }
    assert!(["a.csv", "table.json"].iter().all(|name| sandbox.read(name) == sandbox.read("b.csv")));
    sandbox.refuses("blr fit 'y ~ x' a.csv -o nowhere/m.json", 1, &["cannot write nowhere/m.json"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_that_cannot_print_leaves_the_model_as_it_was() {
    let (sandbox, _) = with_rows();
    sandbox.write_table("b.csv", HEADER, &rows(2, 30, &["east"]));
    sandbox.ok("blr fit 'y ~ x' a.csv -o m.json && blr fit 'y ~ x' b.csv -o b.json");
    let before = sandbox.read("m.json");
    for command in [
        "update m.json b.csv",
        "merge m.json b.json -o m.json",
        "fit 'y ~ z' b.csv -o m.json",
        "stream 'y ~ x' b.csv --state m.json",
    ] {
        sandbox.refuses(&format!("blr {command} > /dev/full"), 1, &["cannot write the output"]);
        assert_eq!(sandbox.read("m.json"), before, "{command}");
    }
    // A reader that has gone is no failure, so the rows are kept.
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(sandbox.shell("blr update m.json b.csv").stdout(writer).status().unwrap().success());
    assert_eq!(sandbox.json("blr show m.json")["rows"], 90);
}

#[test]
fn a_lock_that_cannot_be_written_to_is_no_obstacle() {
    let (sandbox, _) = with_rows();
    sandbox.ok("touch .m.json.lock .m.json.tmp && chmod 444 .m.json.lock .m.json.tmp");
    sandbox.ok("blr fit 'y ~ x' a.csv -o m.json");
    assert_eq!(sandbox.hidden_files(), [""; 0]);
    let _held = blr_table::ModelFile::lock(sandbox.path("m.json"), || {}).unwrap();
    let mode = fs::metadata(sandbox.path(".m.json.lock")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o666);
}

//! The project's tasks: `cargo xtask <command>`. It has no dependencies, so it compiles in seconds.

mod accuracy;
mod bench;
mod dist;
mod features;
mod figures;
mod fuzz;
mod lint;
mod openblas;
mod process;
mod python;
mod race;
mod real;
mod soak;
mod test;
mod venv;
mod workspace;

use std::process::ExitCode;

use process::Result;

/// A command's name, its arguments, what it does, and the function that does it.
type Task = (&'static str, &'static str, &'static str, fn(&[String]) -> Result);

const TASKS: &[Task] = &[
    ("test", "[filter]", "Run every test on all three backends", test::run),
    ("python", "[arguments]", "Run the Python tests alone; arguments go to pytest", python::run),
    ("soak", "[filter]", "Run the longest streams", soak::run),
    ("fuzz", "[target] [seconds]", "Feed the parsers random bytes", fuzz::run),
    ("accuracy", "FOLDER", "Count the correct digits on certified problems", accuracy::run),
    ("real", "FOLDER", "Check the command on real files, against statsmodels", real::run),
    ("lint", "", "Check formatting, lints and types, in Rust and Python", lint::run),
    ("bench", "[filter]", "Time the backends side by side", bench::run),
    ("race", "[parts]", "Time every job beside its peer", race::run),
    ("dist", "", "Make the command's archive and the Python wheel", dist::run),
    ("figures", "", "Draw the figures of the docs anew", figures::run),
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let name = arguments.first().map_or("help", String::as_str);
    let outcome = match TASKS.iter().find(|task| task.0 == name) {
        Some((.., run)) => run(&arguments[1..]),
        None if ["help", "--help", "-h"].contains(&name) => {
            println!("{}", usage());
            Ok(())
        }
        None => Err(format!("there is no command `{name}`\n\n{}", usage()).into()),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn usage() -> String {
    let line = |(name, arguments, purpose, _): &Task| {
        format!("\n  {:<25}{purpose}", format!("{name} {arguments}"))
    };
    format!("Usage: cargo xtask <command>\n{}", TASKS.iter().map(line).collect::<String>())
}

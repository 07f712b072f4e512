//! Every command in the docs and in `--help` is run.

use std::fs;

use crate::sandbox::{Sandbox, root};

/// Tells whether `found` is `expected`, in which a line of `...` stands for any lines, and `...` at
/// the end of a line for the rest of that line.
fn matches(expected: &[&str], found: &[&str]) -> bool {
    match (expected, found) {
        ([], _) => found.is_empty(),
        (["...", rest @ ..], _) => (0..=found.len()).any(|skip| matches(rest, &found[skip..])),
        ([line, rest @ ..], [first, others @ ..]) => {
            line.strip_suffix("...").map_or(line == first, |start| first.starts_with(start))
                && matches(rest, others)
        }
        _ => false,
    }
}

/// Returns each command of the `console` blocks of a page, with the lines that it should print.
fn sessions(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut commands: Vec<(String, Vec<&str>)> = Vec::new();
    let mut inside = false;
    for line in page.lines().map(str::trim_end) {
        if line.starts_with("```") {
            inside = line == "```console";
        } else if let Some(command) = line.strip_prefix("$ ").filter(|_| inside) {
            commands.push((command.to_owned(), Vec::new()));
        } else if inside {
            match commands.last_mut().expect("a console block starts with a command") {
                (command, _) if command.ends_with('\\') => *command += &format!("\n{line}"),
                (_, output) => output.push(line),
            }
        }
    }
    commands
}

#[test]
fn every_console_block_prints_what_it_shows() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain([root().join("README.md")]);
    let (mut count, mut failures) = (0, Vec::new());
    for path in
        pages.filter(|path| path.is_file() && path.extension().is_some_and(|ending| ending == "md"))
    {
        let (sandbox, page) = (Sandbox::new(), fs::read_to_string(&path).unwrap());
        for (command, expected) in sessions(&page) {
            let printed = sandbox.run(&format!("exec 2>&1; {command}"));
            let should_fail = expected.iter().any(|line| line.starts_with("error: "));
            let found: Vec<&str> = printed.out.lines().map(str::trim_end).collect();
            if !matches(&expected, &found) || (printed.code != Some(0)) != should_fail {
                let shown = found[..found.len().min(60)].join("\n");
                failures.push(format!("{}: $ {command}\n{shown}\n", path.display()));
            }
            count += 1;
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_command_has_examples_in_its_help_and_they_run() {
    let sandbox = Sandbox::new();
    let section = |help: &str, heading: &str| -> Vec<String> {
        let lines = help.lines().skip_while(|line| *line != heading).skip(1);
        lines.take_while(|line| !line.is_empty()).map(str::to_owned).collect()
    };
    let help = sandbox.ok("blr --help").out;
    let commands = section(&help, "Commands:");
    let commands = commands.iter().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<&str> = commands.filter(|name| !["", "help"].contains(name)).collect();
    assert!(commands.contains(&"fit"));
    // The examples of `blr` itself come first, and make the model that the others use.
    for command in std::iter::once("").chain(commands) {
        let examples = section(&sandbox.ok(&format!("blr {command} --help")).out, "Examples:");
        assert!(examples.iter().any(|line| line.contains(&format!("blr {command}"))), "{command}");
        examples.iter().for_each(|example| drop(sandbox.ok(example)));
    }
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = sandbox.ok(&format!("blr completions {shell}")).out;
        assert!(script.contains("stream") && script.contains("half-life"), "{shell}");
    }
}

//! Only the command knows its flags.

use std::{
    fs,
    path::{Path, PathBuf},
};

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { entries(&path).flat_map(sources).collect() } else { vec![path] }
}

#[test]
fn no_crate_below_the_front_ends_names_a_flag_or_a_subcommand() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    let command = |file: PathBuf| format!("blr {}", file.file_stem().unwrap().display());
    let commands: Vec<String> = entries(&own.join("src/commands")).map(command).collect();
    let speaks_of_the_command = |line: &str| {
        line.split("--").skip(1).any(|rest| rest.starts_with(char::is_lowercase))
            || commands.iter().any(|command| line.contains(command))
    };
    let faults = |folder: PathBuf| -> Vec<String> {
        let is_rust = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "rs");
        let mut found = Vec::new();
        for file in sources(folder.join("src")).into_iter().filter(is_rust) {
            let text = fs::read_to_string(&file).unwrap();
            let lines = text.lines().filter(|line| speaks_of_the_command(line));
            found.extend(lines.map(|line| format!("{}: {line}", file.display())));
        }
        found
    };
    assert!(faults(own.to_owned()).len() > 20, "the search must find the command's own flags");
    let below = entries(own.parent().unwrap())
        .filter(|folder| !folder.ends_with("blr-cli") && !folder.ends_with("blr-python"));
    assert_eq!(below.flat_map(faults).collect::<Vec<_>>(), [""; 0]);
}

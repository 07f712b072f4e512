//! Checks every backend against published data: `cargo xtask accuracy FOLDER`.
//!
//! The folder holds `nist/` (a CSV file for each problem, and `certified.json`) and `real/`
//! (`Howell1.csv` and `diabetes.data`).

mod nist;
mod real;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use table::Result;

fn check() -> Result<bool> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder of data")?);
    Ok(nist::check(&folder.join("nist"))? & real::check(&folder.join("real"))?)
}

fn main() -> ExitCode {
    match check() {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => eprintln!("error: the figures marked with ! fall short"),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

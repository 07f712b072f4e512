//! Reading tables of numbers, and printing correct digits.

use std::path::Path;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Returns the rows of plain numbers under the header.
pub(crate) fn read(file: &Path, delimiter: char) -> Result<Vec<Vec<f64>>> {
    let row = |line: &str| line.split(delimiter).map(|cell| Ok(cell.parse()?)).collect();
    let rows =
        || -> Result<_> { std::fs::read_to_string(file)?.lines().skip(1).map(row).collect() };
    Ok(rows().map_err(|error| format!("cannot read {}: {error}", file.display()))?)
}

/// Returns −log₁₀ of the worst relative error, at most 15. A NaN has no digits.
pub(crate) fn digits(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let each =
        found.iter().zip(expected).map(|(found, expected)| ((found - expected) / expected).abs());
    each.map(|error| (-error.log10()).max(0.0)).fold(15.0, f64::min)
}

pub(crate) fn print_header(title: &str) {
    let names: String =
        blr::AnyBackend::ALL.iter().map(|on| format!("{:>9} ", blr::Backend::name(on))).collect();
    println!("\n{title:<32}{:>9} {}", "required", names.trim_end());
}

/// Prints the digits that `on_backend` gives on each backend, and returns whether all are enough.
pub(crate) fn print_row(
    name: &str,
    required: f64,
    on_backend: impl Fn(blr::AnyBackend) -> Result<f64>,
) -> Result<bool> {
    let found = blr::AnyBackend::ALL.iter().copied().map(on_backend).collect::<Result<Vec<_>>>();
    let found = found.map_err(|error| format!("{name}: {error}"))?;
    let cell =
        |&digits: &f64| format!("{digits:>9.1}{}", if digits < required { '!' } else { ' ' });
    println!("{name:<32}{required:>9.1} {}", found.iter().map(cell).collect::<String>().trim_end());
    Ok(found.iter().all(|&digits| digits >= required))
}

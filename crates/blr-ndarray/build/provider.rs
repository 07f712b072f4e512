//! Which BLAS and LAPACK to link, and whether they are there.

use std::env;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Names the libraries to link, separated by commas. Empty means that the final program links its own.
pub(crate) const LIBRARIES: &str = "BLR_BLAS_LIBS";

/// Names the folder that holds them, if the linker does not look there already.
pub(crate) const FOLDER: &str = "BLR_BLAS_DIR";

/// Homebrew keeps OpenBLAS off the linker's path.
const HOMEBREW: [&str; 2] = ["/opt/homebrew/opt/openblas/lib", "/usr/local/opt/openblas/lib"];

/// Links only if both the C interface of BLAS and LAPACK are present.
const PROBE: &str = r#"
unsafe extern "C" { fn cblas_dsyrk(); fn dgebrd_(); }
fn main() { std::hint::black_box([cblas_dsyrk as unsafe extern "C" fn(), dgebrd_]); }
"#;

/// The libraries that hold BLAS and LAPACK.
pub(crate) struct Provider {
    pub(crate) libraries: Vec<String>,
    pub(crate) folder: Option<PathBuf>,
}

impl Provider {
    /// Returns the provider that the environment names, or else the system's OpenBLAS.
    pub(crate) fn chosen() -> Self {
        let names = env::var(LIBRARIES).unwrap_or_else(|_| "openblas".into());
        let libraries = names.split(',').map(str::trim).filter(|name| !name.is_empty());
        let homebrew = || HOMEBREW.into_iter().map(PathBuf::from).find(|folder| folder.is_dir());
        let folder = env::var_os(FOLDER).map(PathBuf::from).or_else(homebrew);
        Self { libraries: libraries.map(String::from).collect(), folder }
    }

    pub(crate) fn is_openblas(&self) -> bool {
        self.libraries.iter().any(|library| library.contains("openblas"))
    }

    /// Has `rustc` link a small program in `scratch`, and returns its complaint if it cannot.
    pub(crate) fn complaint(
        &self,
        mut rustc: Command,
        scratch: &Path,
    ) -> io::Result<Option<String>> {
        if self.libraries.is_empty() {
            return Ok(None);
        }
        let source = scratch.join("blas_probe.rs");
        std::fs::write(&source, PROBE)?;
        rustc.arg(source).args(["--edition", "2024", "--out-dir"]).arg(scratch);
        if let Some(folder) = &self.folder {
            rustc.arg("-L").arg(folder);
        }
        let output = rustc.args(self.libraries.iter().map(|name| format!("-l{name}"))).output()?;
        Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
    }
}

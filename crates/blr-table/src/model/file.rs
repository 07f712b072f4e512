//! Model files on disk: whole or not there, and written by one process at a time.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufWriter, Read},
    path::{Path, PathBuf},
};

use blr::AnyBackend;
use blr_text::message;
use foldhash::HashSet;

use super::Model;
use crate::error::{Error, Result};

/// The sole right to write a model file, for as long as this value lives.
///
/// Load the model after taking it, and no other writer's rows can be lost. Readers need no lock.
#[derive(Debug)]
pub struct ModelFile {
    /// As it was given, for messages.
    path: PathBuf,
    /// Where any symbolic links lead.
    target: PathBuf,
    /// Held on a file beside the model, since saving replaces the model's own. A device has none.
    lock: Option<File>,
}

impl Model {
    /// Reads a model file. The model is on the default backend.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if it cannot be read, and otherwise as [`Model::from_json`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            // A table given in the model's place may be far larger than memory.
            let (mut file, mut json) = start_of(path)?;
            if starts_like_model(&json) {
                file.read_to_end(&mut json)?;
            }
            Ok(json)
        };
        Self::from_json(&path.display().to_string(), &read().map_err(failure("read", path))?)
    }

    /// Reads model files and [merges](Model::merge) them on `backend`.
    ///
    /// # Errors
    ///
    /// As [`Model::load`] and [`Model::merge`], and [`Error::Setting`] if a file is named twice,
    /// which would count its rows twice, or none is.
    pub fn merge_files(paths: &[PathBuf], backend: AnyBackend) -> Result<Self> {
        let (first, others) =
            paths.split_first().ok_or_else(|| Error::Setting("there is no model".into()))?;
        let mut seen = HashSet::default();
        let is_repeated =
            |path: &&PathBuf| fs::canonicalize(path).is_ok_and(|real| !seen.insert(real));
        if let Some(path) = paths.iter().find(is_repeated) {
            let path = path.display();
            return Err(Error::Setting(message!(
                "{path} is named twice, so its rows would count twice"
            )));
        }
        let mut model = Self::load(first)?.with_backend(backend);
        for path in others {
            model.merge(&Self::load(path)?).map_err(|error| {
                let (first, path) = (first.display(), path.display());
                Error::Unsuitable(message!("cannot merge {first} and {path}: {}", error.message()))
            })?;
        }
        Ok(model)
    }

    /// Writes the model to `path`, after waiting for any other writer.
    ///
    /// # Errors
    ///
    /// As [`ModelFile::lock`] and [`ModelFile::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        ModelFile::lock(path, || {})?.save(self)
    }
}

impl ModelFile {
    /// Refuses a path that a model should not be written to, so that this is known before a long fit.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] if it is one of `data`, or holds something else than JSON under a name
    /// that does not end in `.json`. [`Error::File`] if it is a folder, or in none.
    pub fn check(path: impl AsRef<Path>, data: &[PathBuf]) -> Result<()> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Err(Error::Setting("a model is saved to a file, such as model.json".into()));
        }
        let fail = failure("write", path);
        let Ok(metadata) = fs::metadata(path) else {
            return fs::metadata(folder_of(path)).map(drop).map_err(fail);
        };
        if metadata.is_dir() {
            return Err(fail(io::ErrorKind::IsADirectory.into()));
        }
        let real = fs::canonicalize(path).ok();
        let is_data = data.iter().any(|data| real.is_some() && fs::canonicalize(data).ok() == real);
        let is_foreign = || {
            path.extension().is_none_or(|extension| extension != "json")
                && !start_of(path).is_ok_and(|(_, start)| starts_like_model(&start))
        };
        if metadata.is_file() && (is_data || is_foreign()) {
            return Err(Error::Setting(message!(
                "{} is not a model, and saving would overwrite it; name another file, such as \
                 model.json",
                path.display().to_string()
            )));
        }
        Ok(())
    }

    /// Takes the right to write `path`. If another writer has it, calls `on_wait` and waits.
    ///
    /// # Errors
    ///
    /// As [`ModelFile::check`], and [`Error::File`] if the folder cannot be written to.
    pub fn lock(path: impl AsRef<Path>, on_wait: impl FnOnce()) -> Result<Self> {
        let path = path.as_ref().to_owned();
        Self::check(&path, &[])?;
        if fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(Self { target: path.clone(), path, lock: None });
        }
        let target = follow_links(&path).map_err(failure("write", &path))?;
        let lock = take_lock(&beside(&target, "lock"), on_wait).map_err(failure("write", &path))?;
        Ok(Self { path, target, lock: Some(lock) })
    }

    /// Returns the model that the file holds now, or `None` if there is no file yet.
    ///
    /// # Errors
    ///
    /// As [`Model::load`].
    pub fn load(&self) -> Result<Option<Model>> {
        match Model::load(&self.path) {
            Err(Error::File { error, .. }) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            loaded => loaded.map(Some),
        }
    }

    /// Writes `model` to a temporary file, syncs it, and renames it over the old one, whose
    /// permissions it keeps.
    ///
    /// # Errors
    ///
    /// [`Error::File`], with the old file as it was.
    pub fn save(&self, model: &Model) -> Result<()> {
        let saved = if self.lock.is_some() {
            self.replace(model)
        } else {
            File::create(&self.target).and_then(|device| write(model, &device))
        };
        saved.map_err(failure("write", &self.path))
    }

    fn replace(&self, model: &Model) -> io::Result<()> {
        // The lock makes one name enough, so killed writers leave at most one such file.
        let temporary = beside(&self.target, "tmp");
        let _ = fs::remove_file(&temporary);
        let replaced = File::create_new(&temporary).and_then(|file| {
            if let Ok(old) = fs::metadata(&self.target) {
                file.set_permissions(old.permissions())?;
            }
            write(model, &file)?;
            file.sync_all()?;
            fs::rename(&temporary, &self.target)
        });
        if replaced.is_err() {
            let _ = fs::remove_file(&temporary);
        }
        // Not every system can sync a folder, and the new file is in place by now.
        let _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        replaced
    }
}

impl Drop for ModelFile {
    fn drop(&mut self) {
        if cfg!(unix) && self.lock.is_some() {
            let _ = fs::remove_file(beside(&self.target, "lock"));
        }
    }
}

fn write(model: &Model, file: &File) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    model.write_json(&mut out)?;
    io::Write::flush(&mut out)
}

fn failure(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::File { action, path: path.to_owned(), error }
}

fn start_of(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    file.by_ref().take(256).read_to_end(&mut start)?;
    Ok((file, start))
}

fn starts_like_model(start: &[u8]) -> bool {
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    start.trim_ascii_start().first().is_none_or(|&byte| byte == b'{')
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns `.model.json.lock` for `model.json`.
fn beside(path: &Path, extension: &str) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.extend([path.file_name().unwrap_or_default(), ".".as_ref(), extension.as_ref()]);
    path.with_file_name(name)
}

/// Follows symbolic links, also to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(link) => path = folder_of(&path).join(link),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn take_lock(path: &Path, on_wait: impl FnOnce()) -> io::Result<File> {
    let mut on_wait = Some(on_wait);
    loop {
        let file = File::options().append(true).create(true).open(path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                on_wait.take().into_iter().for_each(|on_wait| on_wait());
                file.lock()?;
            }
            Err(TryLockError::Error(error)) => return Err(error),
        }
        // The last holder removes the file, and a lock on a removed file keeps nobody out.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            if fs::metadata(path).ok().map(|now| now.ino()) != Some(file.metadata()?.ino()) {
                continue;
            }
        }
        return Ok(file);
    }
}

//! Model files on disk: whole or not there, and written by one process at a time.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use blr::AnyBackend;
use blr_text::{Remedy, at_most, message};
use foldhash::HashSet;

use super::Model;
use crate::{
    error::{Error, Result},
    inputs::Repeats,
    output::{self, Content, failure, start_of},
    write::{Draft, OutputFile},
};

/// The sole right to write a model file, for as long as this value lives.
///
/// Load the model after taking it, and no other writer's rows can be lost. Readers need no lock.
#[derive(Debug)]
pub struct ModelFile {
    path: PathBuf,
    file: OutputFile,
}

/// A model that is safely on disk, and has yet to take the old one's place.
#[derive(Debug)]
#[must_use = "dropping it leaves the old model"]
pub struct StagedModel<'a> {
    path: &'a Path,
    draft: Draft,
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
            if output::first_byte(&json).is_none_or(|byte| byte == b'{') {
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
    /// As [`Model::load`] and [`Model::merge`], and [`Error::Setting`] if no file is named, or one
    /// is named twice and `repeats` are refused.
    pub fn merge_files(paths: &[PathBuf], backend: AnyBackend, repeats: Repeats) -> Result<Self> {
        let (first, others) =
            paths.split_first().ok_or_else(|| Error::Setting("there is no model".into()))?;
        let mut seen = HashSet::default();
        let is_repeated =
            |path: &&PathBuf| fs::canonicalize(path).is_ok_and(|real| !seen.insert(real));
        if let Some(path) = paths.iter().find(is_repeated).filter(|_| repeats == Repeats::Refuse) {
            let path = path.display();
            return Err(Error::Setting(message!(
                "{path} is named twice, so its rows would count twice; pass {} if they should",
                Remedy::Again
            )));
        }
        let mut model = Self::load(first)?.with_backend(backend);
        for (index, path) in others.iter().enumerate() {
            model = model.merged(&Self::load(path)?, repeats).map_err(|error| {
                let before =
                    at_most(3, paths[..=index].iter().map(|path| path.display().to_string()));
                let path = path.display();
                Error::Unsuitable(message!("cannot merge {before} and {path}: {}", error.message()))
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
    /// [`Error::Setting`] if it is one of `data`, a table of JSON Lines, or something else than JSON
    /// under a name that does not end in `.json`. [`Error::File`] if it is a folder, or in none.
    pub fn check(path: impl AsRef<Path>, data: &[PathBuf]) -> Result<()> {
        if path.as_ref() == Path::new("-") {
            return Err(Error::Setting("a model is saved to a file, such as model.json".into()));
        }
        Content::Model.check(path.as_ref(), data)
    }

    /// Takes the right to write `path`. If another writer has it, calls `on_wait` and waits.
    ///
    /// # Errors
    ///
    /// As [`ModelFile::check`], and [`Error::File`] if the folder cannot be written to.
    pub fn lock(path: impl AsRef<Path>, on_wait: impl FnOnce()) -> Result<Self> {
        let path = path.as_ref().to_owned();
        Self::check(&path, &[])?;
        let file = OutputFile::lock(&path, on_wait).map_err(failure("write", &path))?;
        Ok(Self { path, file })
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

    /// [Stages](ModelFile::stage) `model` and commits it.
    ///
    /// # Errors
    ///
    /// [`Error::File`], with the old file as it was.
    pub fn save(&self, model: &Model) -> Result<()> {
        self.stage(model)?.commit()
    }

    /// Writes `model` beside the old file. Whatever else can fail belongs between this and the commit.
    ///
    /// # Errors
    ///
    /// [`Error::File`].
    pub fn stage(&self, model: &Model) -> Result<StagedModel<'_>> {
        let write = || -> io::Result<Draft> {
            let mut draft = self.file.draft()?;
            model.write_json(&mut draft)?;
            draft.sync().map(|()| draft)
        };
        Ok(StagedModel { path: &self.path, draft: write().map_err(failure("write", &self.path))? })
    }
}

impl StagedModel<'_> {
    /// Puts the new model in the old one's place.
    ///
    /// # Errors
    ///
    /// [`Error::File`], with the old file as it was.
    pub fn commit(self) -> Result<()> {
        self.draft.commit().map_err(failure("write", self.path))
    }
}

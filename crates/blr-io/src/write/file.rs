//! Files that are whole or not there, and written by one process at a time.

use std::{
    ffi::OsString,
    fs::{self, File, TryLockError},
    io::{self, BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

/// The sole right to write a file, for as long as this value or a [`Draft`] of it lives.
#[derive(Debug)]
pub struct OutputFile(Arc<Claim>);

#[derive(Debug)]
struct Claim {
    /// Where any symbolic links lead.
    target: PathBuf,
    /// Held on a file beside the target, since a commit replaces the target's own. A device has none.
    lock: Option<File>,
}

/// The next content of a file. Dropped without a commit, it leaves the file as it was.
#[derive(Debug)]
pub struct Draft {
    out: BufWriter<File>,
    /// A device or a pipe has none, and is written to at once.
    temporary: Option<PathBuf>,
    claim: Arc<Claim>,
}

impl OutputFile {
    /// Takes the right to write `path`. If another writer has it, calls `on_wait` and waits.
    ///
    /// # Errors
    ///
    /// If its folder cannot be written to.
    pub fn lock(path: &Path, on_wait: impl FnOnce()) -> io::Result<Self> {
        let claim = if Self::is_device(path) {
            Claim { target: path.to_owned(), lock: None }
        } else {
            let target = real_path(path)?;
            Claim { lock: Some(take_lock(&beside(&target, "lock"), on_wait)?), target }
        };
        Ok(Self(Arc::new(claim)))
    }

    /// Tells whether `path` is a device, a pipe or an open descriptor, which cannot be replaced.
    pub fn is_device(path: &Path) -> bool {
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|open| path.starts_with(open))
            || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
    }

    /// Starts the file anew, in a temporary one with its permissions. Keep one draft at a time.
    ///
    /// # Errors
    ///
    /// If that cannot be created.
    pub fn draft(&self) -> io::Result<Draft> {
        let (target, claim) = (&self.0.target, Arc::clone(&self.0));
        let buffered = |file| BufWriter::with_capacity(1 << 16, file);
        if claim.lock.is_none() {
            let device = File::options().append(true).open(target)?;
            return Ok(Draft { out: buffered(device), temporary: None, claim });
        }
        // The lock makes one name enough, so killed writers leave at most one such file.
        let mut temporary = beside(target, "tmp");
        if fs::remove_file(&temporary).is_err_and(|error| error.kind() != ErrorKind::NotFound) {
            // It is another user's, in a folder such as /tmp.
            temporary = beside(target, &format!("{}.tmp", std::process::id()));
        }
        let out = buffered(File::create_new(&temporary)?);
        let draft = Draft { out, temporary: Some(temporary), claim };
        if let Ok(old) = fs::metadata(target) {
            draft.out.get_ref().set_permissions(old.permissions())?;
        }
        Ok(draft)
    }
}

impl Draft {
    /// Tells whether what is written stays unseen until the commit.
    pub fn is_deferred(&self) -> bool {
        self.temporary.is_some()
    }

    /// Puts what was written on the disk, so that a commit can hardly fail.
    ///
    /// # Errors
    ///
    /// Those of the disk.
    pub fn sync(&mut self) -> io::Result<()> {
        self.out.flush()?;
        if self.is_deferred() { self.out.get_ref().sync_all() } else { Ok(()) }
    }

    /// Syncs the draft and renames it over the old file.
    ///
    /// # Errors
    ///
    /// Those of the disk, with the old file as it was.
    pub fn commit(mut self) -> io::Result<()> {
        self.sync()?;
        if let Some(temporary) = &self.temporary {
            fs::rename(temporary, &self.claim.target)?;
            // Not every system can sync a folder, and the new file is in place by now.
            _ = File::open(folder_of(&self.claim.target)).and_then(|folder| folder.sync_all());
        }
        self.temporary = None;
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = self.temporary.as_ref().map(fs::remove_file);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if cfg!(unix) && self.lock.is_some() {
            _ = fs::remove_file(beside(&self.target, "lock"));
        }
    }
}

/// Returns the one absolute name of the file at `path`, which need not exist yet.
///
/// # Errors
///
/// If its folder does not exist, or its symbolic links form a loop.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(link) = fs::read_link(&path) else {
            let name = path.file_name().unwrap_or_default();
            return fs::canonicalize(&path)
                .or_else(|_| Ok(fs::canonicalize(folder_of(&path))?.join(name)));
        };
        path = folder_of(&path).join(link);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns `.model.json.lock` for `model.json`.
fn beside(path: &Path, extension: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.extend([path.file_name().unwrap_or_default(), ".".as_ref(), extension.as_ref()]);
    path.with_file_name(name)
}

fn take_lock(path: &Path, on_wait: impl FnOnce()) -> io::Result<File> {
    let mut on_wait = Some(on_wait);
    loop {
        let file = open_lock(path)?;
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

fn open_lock(path: &Path) -> io::Result<File> {
    // Windows locks no file that is open only to append, and NFS none that is open only to read.
    let mut options = File::options();
    options.read(true).write(true);
    loop {
        match options.clone().create_new(true).open(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => {
                // It stays empty, and the next writer may be another user.
                #[cfg(unix)]
                if let Ok(file) = &created {
                    _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
                }
                return created;
            }
        }
        match options.open(path).or_else(|_| File::open(path)) {
            // Its holder has just finished.
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => {}
            Err(error) => {
                let reason = format!(
                    "its lock {} cannot be opened: {error}; remove that if no command is writing",
                    path.display()
                );
                return Err(io::Error::new(error.kind(), reason));
            }
            opened => return opened,
        }
    }
}

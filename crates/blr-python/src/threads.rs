//! Working without the GIL, in a process that may fork at any time.
//!
//! A child of `fork` has only the thread that forked. It would wait for ever on its parent's thread pool,
//! or on a lock that another thread held. So a child starts a pool of its own, and a fork waits until no
//! [`Shared`] value is locked.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The number of forks between the process that loaded the module and this one.
static FORKS: AtomicUsize = AtomicUsize::new(0);

/// The pool of a forked process, with the value of [`FORKS`] that it belongs to. Locked only with the GIL.
static POOL: Mutex<Option<(usize, &ThreadPool)>> = Mutex::new(None);

/// The number of threads that may hold a [`Shared`] lock without the GIL.
static LOCKING: AtomicUsize = AtomicUsize::new(0);

/// Whether a job is worth releasing the GIL for, and may use the thread pool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Size {
    Small,
    Large,
}

impl Size {
    /// The core keeps small inputs off the thread pool, and these bounds lie well inside its own.
    pub(crate) fn of(rows: usize, columns: usize) -> Self {
        let small = columns <= 160 && rows <= 400 && rows * columns <= 4096;
        if small { Self::Small } else { Self::Large }
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "the C library alone can run code at the moment of a fork")]
pub(crate) fn watch_forks() -> PyResult<()> {
    // The forking thread holds the GIL, so no more threads start locking, and those that have need no GIL
    // to finish.
    extern "C" fn before() {
        while LOCKING.load(SeqCst) > 0 {
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
    }

    extern "C" fn in_child() {
        FORKS.fetch_add(1, SeqCst);
    }

    // SAFETY: Python never unloads a module, so the handlers stay valid. They touch only atomics.
    match unsafe { libc::pthread_atfork(Some(before), None, Some(in_child)) } {
        0 => Ok(()),
        code => Err(std::io::Error::from_raw_os_error(code).into()),
    }
}

#[cfg(not(unix))]
pub(crate) fn watch_forks() -> PyResult<()> {
    Ok(())
}

/// Returns the pool to use in place of rayon's global one, if this process was forked.
fn own_pool(_: Python<'_>) -> PyResult<Option<&'static ThreadPool>> {
    let forks = FORKS.load(Relaxed);
    if forks == 0 {
        return Ok(None);
    }
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.is_none_or(|(owner, _)| owner != forks) {
        let started = ThreadPoolBuilder::new().build();
        let started = started.map_err(|error| PyOSError::new_err(error.to_string()))?;
        // Leaked, because dropping it in a later child would signal threads that do not exist there.
        *pool = Some((forks, Box::leak(Box::new(started))));
    }
    Ok(pool.map(|(_, pool)| pool))
}

fn on_pool<T: Send>(pool: Option<&ThreadPool>, job: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(job),
        None => job(),
    }
}

/// Runs `job`, without the GIL if it is large.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    size: Size,
    job: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    if size == Size::Small {
        return job();
    }
    let pool = own_pool(py)?;
    py.detach(|| on_pool(pool, job))
}

/// A value that Python's threads take turns to change.
pub(crate) struct Shared<T>(Mutex<T>);

impl<T: Send> Shared<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    /// Runs `job` on the value, without the GIL if it is large or must wait for its turn.
    #[inline]
    pub(crate) fn with<R: Send>(
        &self,
        py: Python<'_>,
        size: Size,
        job: impl FnOnce(&mut T) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        if size == Size::Small
            && let Ok(mut value) = self.0.try_lock()
        {
            return job(&mut value);
        }
        let (pool, locking) = (own_pool(py)?, Locking::start());
        py.detach(|| {
            let _locking = locking;
            // Locked outside the pool: a worker that held the lock could pick up a job that needs it.
            let value = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
            on_pool(pool, || job(value))
        })
    }
}

/// Counts in [`LOCKING`] while it lives.
struct Locking;

impl Locking {
    fn start() -> Self {
        LOCKING.fetch_add(1, SeqCst);
        Self
    }
}

impl Drop for Locking {
    fn drop(&mut self) {
        LOCKING.fetch_sub(1, SeqCst);
    }
}

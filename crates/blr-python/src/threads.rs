//! Working without the GIL, in a process that may fork or get a signal at any time.
//!
//! A child of `fork` has only the thread that forked. It would wait for ever on its parent's thread pool,
//! or on a lock that another thread held. So a child starts pools of its own, and a fork waits until no
//! [`Shared`] value is locked.
//!
//! Only the main thread runs Python's signal handlers. It hands long work to a pool that does nothing else,
//! and runs the handlers while it waits. If one raises, that pool stops at its next [`checkpoint`], and the call
//! returns once it has.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use blr::checkpoint;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::intern;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::memory::{EXHAUSTED, STOP_MAIN, guarded, hold_reserve};

/// The number of forks between the process that loaded the module and this one.
static FORKS: AtomicUsize = AtomicUsize::new(0);

/// The pool of each [`Crew`], with the value of [`FORKS`] that it belongs to. Locked only with the GIL.
static POOLS: Mutex<[Option<(usize, &ThreadPool)>; 3]> = Mutex::new([None; 3]);

/// The number of threads that may hold a [`Shared`] lock without the GIL.
static LOCKING: AtomicUsize = AtomicUsize::new(0);

/// Whether the main thread waits for its pool. A signal's handler that calls blr meanwhile must use another.
static WATCHING: AtomicBool = AtomicBool::new(false);

/// How often the main thread takes the GIL to look for signals.
const POLL: Duration = Duration::from_millis(20);

/// How long a job may take.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Size {
    /// Not worth releasing the GIL for.
    Small,
    /// It may use a thread pool, but ends within a fraction of a second.
    Large,
    /// It may stop at any checkpoint, so it must not change anything in place.
    Long,
}

impl Size {
    /// Of a pass over some rows. The core keeps small inputs off the thread pool, and these bounds lie well
    /// inside its own. A row costs about as much as a product of 32 more columns, and a few quantiles.
    #[inline]
    pub(crate) fn of(rows: usize, columns: usize) -> Self {
        if columns <= 160 && rows <= 400 && rows * columns <= 4096 {
            return Self::Small;
        }
        let each = columns.saturating_add(32).saturating_pow(2).saturating_add(1024);
        if rows.saturating_mul(each) <= 1 << 30 { Self::Large } else { Self::Long }
    }

    /// Of a pass over some rows, and work that is cubic in the columns, such as tuning a prior.
    pub(crate) fn solving(rows: usize, columns: usize) -> Self {
        if columns > 300 { Self::Long } else { Self::of(rows, columns) }
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "the C library alone can run code at the moment of a fork")]
pub(crate) fn watch_forks() -> PyResult<()> {
    // The forking thread holds the GIL, so no more threads start locking, and those that have need no GIL
    // to finish.
    extern "C" fn before() {
        while LOCKING.load(SeqCst) > 0 {
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    extern "C" fn in_child() {
        FORKS.fetch_add(1, SeqCst);
        WATCHING.store(false, SeqCst);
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

/// The threads that do a job.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Crew {
    /// They never stop. Before any fork, these are the calling thread and rayon's global pool.
    Brief,
    /// They do the main thread's long jobs.
    Main,
    /// They do all other long jobs.
    Others,
}

impl Crew {
    fn of(py: Python<'_>, size: Size) -> PyResult<Self> {
        if size < Size::Long {
            return Ok(Self::Brief);
        }
        let threading = py.import(intern!(py, "threading"))?;
        let main = threading.call_method0(intern!(py, "main_thread"))?;
        let own = threading.call_method0(intern!(py, "get_ident"))?;
        let is_main = main.getattr(intern!(py, "ident"))?.eq(own)?;
        Ok(if is_main && !WATCHING.load(Relaxed) { Self::Main } else { Self::Others })
    }

    fn pool(self, _: Python<'_>) -> PyResult<Option<&'static ThreadPool>> {
        let (forks, flag) = match (FORKS.load(Relaxed), self) {
            (0, Self::Brief) => return Ok(None),
            (forks, Self::Brief) => (forks, None),
            (forks, Self::Main) => (forks, Some(&STOP_MAIN)),
            (forks, Self::Others) => (forks, Some(&EXHAUSTED)),
        };
        let pool = &mut POOLS.lock().unwrap_or_else(PoisonError::into_inner)[self as usize];
        if pool.is_none_or(|(owner, _)| owner != forks) {
            room_for_threads(std::thread::available_parallelism().map_or(1, usize::from))?;
            let obey = move |_| flag.into_iter().for_each(checkpoint::obey);
            let started =
                ThreadPoolBuilder::new().start_handler(obey).build().map_err(no_thread)?;
            // Each thread takes its own memory now, before a job can have used it up.
            started.broadcast(|_| ());
            // Leaked, because dropping it in a later child would signal threads that do not exist there.
            *pool = Some((forks, Box::leak(Box::new(started))));
        }
        Ok(pool.map(|(_, pool)| pool))
    }

    /// Runs `job` without the GIL. It gets the pool to do its work on.
    fn run<T: Send>(
        self,
        py: Python<'_>,
        job: impl FnOnce(Option<&ThreadPool>) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let pool = self.pool(py)?;
        let job = || guarded(|| job(pool));
        let (Self::Main, Some(pool)) = (self, pool) else { return py.detach(job) };
        STOP_MAIN.store(false, SeqCst);
        let _watching = Watching::start();
        py.detach(|| {
            pool.in_place_scope(|scope| {
                let (sender, outcome) = mpsc::sync_channel(1);
                scope.spawn(move |_| drop(sender.send(job())));
                wait(&outcome).inspect_err(|_| STOP_MAIN.store(true, SeqCst))
            })
        })
    }
}

/// glibc aborts if a new thread finds no memory for its own variables. A stack takes 2 MiB.
fn room_for_threads(threads: usize) -> PyResult<()> {
    guarded(|| {
        checkpoint::room((threads + 1) * (2 << 20) / size_of::<f64>());
        Ok(())
    })
}

fn no_thread(cause: impl std::fmt::Display) -> PyErr {
    PyMemoryError::new_err(format!("cannot start a thread: {cause}"))
}

/// Returns a job's outcome, or the exception of a signal's handler as soon as there is one.
fn wait<T>(outcome: &Receiver<PyResult<T>>) -> PyResult<T> {
    loop {
        match outcome.recv_timeout(POLL) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("blr panicked"));
            }
        }
    }
}

fn on_pool<T: Send>(pool: Option<&ThreadPool>, job: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(job),
        None => job(),
    }
}

/// Runs `job`, without the GIL unless it is small.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    size: Size,
    job: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    hold_reserve(py)?;
    if size == Size::Small {
        return guarded(job);
    }
    Crew::of(py, size)?.run(py, |pool| on_pool(pool, job))
}

/// Runs a `job` that has no checkpoints, since it may wait for a pipe. After a signal it ends unattended.
pub(crate) fn run_detached<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce() -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    if Crew::of(py, Size::Long)? != Crew::Main {
        return run(py, Size::Large, job);
    }
    hold_reserve(py)?;
    let (pool, (sender, outcome)) = (Crew::Brief.pool(py)?, mpsc::sync_channel(1));
    let job = move || drop(sender.send(guarded(|| on_pool(pool, job))));
    room_for_threads(1)?;
    std::thread::Builder::new().spawn(job).map_err(no_thread)?;
    py.detach(move || wait(&outcome))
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
        hold_reserve(py)?;
        if size == Size::Small
            && let Ok(mut value) = self.0.try_lock()
        {
            return guarded(|| job(&mut value));
        }
        let (crew, locking) = (Crew::of(py, size)?, Locking::start());
        crew.run(py, |pool| {
            let _locking = locking;
            // Locked outside any pool that has other jobs: a worker that held the lock could pick up a job that needs it.
            let value = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
            on_pool(pool, || job(value))
        })
    }
}

/// Sets [`WATCHING`] while it lives.
struct Watching;

impl Watching {
    fn start() -> Self {
        WATCHING.store(true, SeqCst);
        Self
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        WATCHING.store(false, SeqCst);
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

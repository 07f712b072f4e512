//! Running out of memory without aborting the interpreter.
//!
//! Stable Rust aborts when an allocation fails. So large ones first ask for [`checkpoint::room`]. A small one
//! that fails gets the memory of a reserve, and long work then stops at its next checkpoint.

use std::alloc::{GlobalAlloc, Layout, System};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr};

use blr::checkpoint::{self, Stopped};
use blr::generic::Online;
use blr::{Backend, Forgetting};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

/// Enough for what all threads allocate between two checkpoints. It is never written to, so it takes only
/// addresses; and glibc hands a block of this size straight back to the system.
const RESERVE: Layout = Layout::new::<[u8; 64 << 20]>();

static BLOCK: AtomicPtr<u8> = AtomicPtr::new(null_mut());

/// Whether the reserve has been taken and is not yet free again.
static HELD: AtomicBool = AtomicBool::new(false);

/// Stops the long work of every thread but the main one.
pub(crate) static EXHAUSTED: AtomicBool = AtomicBool::new(false);

/// Stops the long work of the main thread, which a signal can stop too.
pub(crate) static STOP_MAIN: AtomicBool = AtomicBool::new(false);

/// The system's allocator, with a second try.
struct WithReserve;

#[global_allocator]
static ALLOCATOR: WithReserve = WithReserve;

#[inline]
fn twice(bytes: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let block = allocate();
    // A larger request is one of `room`'s, whose failure is no cause to stop other threads.
    if block.is_null() && bytes < RESERVE.size() {
        free_reserve();
        return allocate();
    }
    block
}

#[cold]
#[expect(unsafe_code, reason = "the allocator cannot call itself")]
fn free_reserve() {
    let block = BLOCK.swap(null_mut(), SeqCst);
    if !block.is_null() {
        // SAFETY: the block came from `System` with this layout, and the swap gave it to this thread alone.
        unsafe { System.dealloc(block, RESERVE) };
        HELD.store(false, SeqCst);
    }
    while HELD.load(SeqCst) && BLOCK.load(SeqCst).is_null() {
        std::thread::yield_now();
    }
    EXHAUSTED.store(true, SeqCst);
    STOP_MAIN.store(true, SeqCst);
}

// SAFETY: every call goes to `System` with its caller's arguments, and one that failed changed nothing.
#[expect(unsafe_code, reason = "an allocator is an unsafe trait")]
unsafe impl GlobalAlloc for WithReserve {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        twice(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        twice(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        twice(bytes, || unsafe { System.realloc(block, layout, bytes) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Takes the reserve, unless it is held. No work starts without it.
#[inline]
pub(crate) fn hold_reserve(py: Python<'_>) -> PyResult<()> {
    if HELD.load(Relaxed) { Ok(()) } else { take_reserve(py) }
}

#[cold]
#[expect(unsafe_code, reason = "the allocator frees it as a pointer")]
fn take_reserve(_: Python<'_>) -> PyResult<()> {
    checkpoint::guard_memory();
    // SAFETY: the layout is not empty.
    let block = unsafe { System.alloc(RESERVE) };
    if block.is_null() {
        return Err(too_little(None));
    }
    EXHAUSTED.store(false, SeqCst);
    HELD.store(true, SeqCst);
    BLOCK.store(block, SeqCst);
    Ok(())
}

fn too_little(wanted: Option<usize>) -> PyErr {
    match wanted {
        Some(bytes) => {
            PyMemoryError::new_err(format!("there is no memory for {} MiB more", bytes >> 20))
        }
        None => PyMemoryError::new_err("there is too little memory left"),
    }
}

/// Returns how many numbers a model keeps in its window.
pub(crate) fn in_window<B: Backend>(model: &Online<B>) -> usize {
    let Forgetting::Window(kept) = model.forgetting() else { return 0 };
    kept.min(model.rows() as usize) * (model.features() + 3)
}

/// Stops unless there is room for a model as JSON. A number takes up to 25 bytes, in a vector that doubles as
/// it grows and is then copied to Python, beside two copies of the model.
pub(crate) fn room_to_save<B: Backend>(model: &Online<B>) {
    checkpoint::room(12 * (model.features().pow(2) / 2 + in_window(model)));
}

/// Stops unless there is room to read JSON of that length, in which a number takes at least 4 bytes.
pub(crate) fn room_to_load(bytes: usize) {
    checkpoint::room(bytes / 2);
}

/// Runs `job`, and raises `MemoryError` if it stops at a checkpoint.
#[inline]
pub(crate) fn guarded<T>(job: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|cause| match cause.downcast::<Stopped>() {
        Ok(stopped) => Err(too_little(stopped.wanted)),
        Err(panic) => resume_unwind(panic),
    })
}

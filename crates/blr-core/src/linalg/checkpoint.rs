//! The places at which long work can be given up, for a host such as Python that must outlive it.
//!
//! Work stops by unwinding, so no signature carries a flag and no borrow outlives its call. What was being
//! changed is left half done: a host lets it work on a copy. Nothing stops unless a host has asked for that.

use std::cell::Cell;
use std::hint::black_box;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::band::{WIDTH, clear_columns};
use super::{Algebra, MatMut, MatRef, NotPositive, Triangle};

/// What work that is given up unwinds with.
#[derive(Clone, Copy, Debug)]
pub struct Stopped {
    /// The bytes that could not be had, if that was the cause.
    pub wanted: Option<usize>,
}

thread_local! {
    static FLAG: Cell<Option<&'static AtomicBool>> = const { Cell::new(None) };
}

/// Makes this thread stop at any checkpoint at which `flag` is set.
pub fn obey(flag: &'static AtomicBool) {
    FLAG.set(Some(flag));
}

/// Stops if this thread's flag is set. Every loop that can run for long calls it.
#[inline]
pub fn pass() {
    if FLAG.get().is_some_and(|flag| flag.load(Relaxed)) {
        resume_unwind(Box::new(Stopped { wanted: None }));
    }
}

/// The numbers to write to fresh memory between two checkpoints. Its page faults can take a second a gigabyte.
pub(super) const FRESH: usize = 1 << 22;

/// Allocations below this many bytes are not asked about, and this many are left over for them.
const SLACK: usize = 4 << 20;

static GUARDING: AtomicBool = AtomicBool::new(false);

/// The bytes that threads have found room for and may not have taken yet.
static PROMISED: AtomicUsize = AtomicUsize::new(0);

/// Makes [`room`] stop work that would run out of memory, at which Rust aborts the process.
pub fn guard_memory() {
    GUARDING.store(true, Relaxed);
}

/// Keeps other threads from counting on the same free memory, while it lives.
#[derive(Debug)]
pub struct Room(usize);

/// Stops unless there is memory for `numbers` more of `f64`. It comes before every large allocation.
#[inline]
pub fn room(numbers: usize) -> Room {
    let bytes = numbers.saturating_mul(size_of::<f64>());
    if bytes < SLACK || !GUARDING.load(Relaxed) { Room(0) } else { find_room(bytes) }
}

#[cold]
fn find_room(bytes: usize) -> Room {
    let (promised, room) = (PROMISED.fetch_add(bytes, Relaxed), Room(bytes));
    let mut trial = Vec::<u8>::new();
    if trial.try_reserve_exact(bytes.saturating_add(promised).saturating_add(SLACK)).is_err() {
        resume_unwind(Box::new(Stopped { wanted: Some(bytes) }));
    }
    // The compiler takes an allocation that is never used to succeed.
    drop(black_box(trial));
    pass();
    room
}

impl Drop for Room {
    #[inline]
    fn drop(&mut self) {
        if self.0 > 0 {
            PROMISED.fetch_sub(self.0, Relaxed);
        }
    }
}

/// The most multiplications in one call of a library: a tenth of a second's worth. With fewer, the products
/// of a few thousand columns would be cut up, and a little slower.
const STEP: usize = 1 << 31;

/// The columns that a Cholesky factorisation takes in one step.
const PANEL: usize = 384;

/// The operations of an [`Algebra`] by blocks, with checkpoints between them (Golub and Van Loan, 1.3, 3.1,
/// 4.2 and 5.2). The blocks depend on the shapes alone, and an operation of one [`STEP`] is the library's own.
#[derive(Clone, Copy)]
pub(crate) struct Stepwise<'a>(pub &'a dyn Algebra);

/// Returns whether an operation of `a·b·c` multiplications is done in one call.
fn is_one_step(a: usize, b: usize, c: usize) -> bool {
    pass();
    a.saturating_mul(b).saturating_mul(c) <= STEP
}

impl Stepwise<'_> {
    pub(crate) fn matmul(
        self,
        mut out: MatMut<'_>,
        scale: f64,
        left: MatRef<'_>,
        right: MatRef<'_>,
    ) {
        let (rows, inner, columns) = (out.rows(), left.columns(), out.columns());
        if is_one_step(rows, inner, columns) {
            return self.0.matmul(out, scale, left, right);
        }
        let longest = rows.max(inner).max(columns);
        for half in [0..longest / 2, longest / 2..longest] {
            let [i, k, j] = match longest {
                _ if longest == rows => [half, 0..inner, 0..columns],
                _ if longest == inner => [0..rows, half, 0..columns],
                _ => [0..rows, 0..inner, half],
            };
            let out = out.part(i.clone(), j.clone());
            self.matmul(out, scale, left.part(i, k.clone()), right.part(k, j));
        }
    }

    pub(crate) fn gram(self, mut out: MatMut<'_>, rows: MatRef<'_>) {
        let (height, size) = (rows.rows(), rows.columns());
        if is_one_step(height, size, size / 2) {
            return self.0.gram(out, rows);
        }
        let (first, second) = (0..size / 2, size / 2..size);
        let [left, right] = [&first, &second].map(|half| rows.part(0..height, half.clone()));
        self.gram(out.part(first.clone(), first.clone()), left);
        self.matmul(out.part(second.clone(), first), 1.0, right.transpose(), left);
        self.gram(out.part(second.clone(), second), right);
    }

    pub(crate) fn solve_right(self, mut rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) {
        let size = rows.columns();
        if is_one_step(rows.rows(), size, size / 2) {
            return self.0.solve_right(rows, triangle, half);
        }
        let (left, right) = rows.split_columns(size / 2);
        let (left, right) = ((left, 0..size / 2), (right, size / 2..size));
        let ((mut early, first), (mut late, second)) = match half {
            Triangle::Upper => (left, right),
            Triangle::Lower => (right, left),
        };
        self.solve_right(early.reborrow(), triangle.part(first.clone(), first.clone()), half);
        self.matmul(late.reborrow(), -1.0, early.view(), triangle.part(first, second.clone()));
        self.solve_right(late, triangle.part(second.clone(), second), half);
    }

    pub(crate) fn cholesky(self, mut matrix: MatMut<'_>) -> Result<(), NotPositive> {
        let size = matrix.rows();
        if is_one_step(size, size, size / 6) {
            return self.0.cholesky(matrix);
        }
        let (mut panel, mut rest) = matrix.split_columns(PANEL);
        self.0.cholesky(panel.part(0..PANEL, 0..PANEL))?;
        let corner = panel.view().part(0..PANEL, 0..PANEL).to_matrix();
        let (mut below, left) = (panel.part(PANEL..size, 0..PANEL), size - PANEL);
        self.solve_right(below.reborrow(), corner.view().transpose(), Triangle::Upper);
        let (below, mut rest) = (below.view(), rest.part(PANEL..size, 0..left));
        for first in (0..left).step_by(PANEL) {
            let columns = first..left.min(first + PANEL);
            let right = below.part(columns.clone(), 0..PANEL).transpose();
            let out = rest.part(first..left, columns);
            self.matmul(out, -1.0, below.part(first..left, 0..PANEL), right);
        }
        self.cholesky(rest).map_err(|failure| NotPositive { pivot: PANEL + failure.pivot })
    }

    /// For entries of at most about 1.
    pub(crate) fn qr(self, mut matrix: MatMut<'_>) {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        for first in (0..rows.min(columns)).step_by(WIDTH) {
            let rest = matrix.part(first..rows, first..columns);
            if is_one_step(rest.rows(), rest.columns(), rows.min(columns) - first) {
                return self.0.qr(rest);
            }
            clear_columns(self.0, rest);
        }
    }
}

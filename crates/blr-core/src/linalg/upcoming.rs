//! Fetching the next block of rows from memory while this one is multiplied.

/// The number of values in a cache line.
pub(crate) const LINE: usize = 8;

/// The memory that will be read next. Fetching it changes no result.
#[derive(Debug, Default)]
pub struct Upcoming {
    /// Where each run starts, and its number of cache lines. The last is fetched first.
    runs: Vec<(*const f64, usize)>,
}

impl Upcoming {
    pub(crate) fn clear(&mut self) {
        self.runs.clear();
    }

    /// Adds the `count` values from `first` on, as far as there are any.
    pub(crate) fn add(&mut self, values: &[f64], first: usize, count: usize) {
        let rest = values.get(first..).unwrap_or_default();
        self.runs.push((rest.as_ptr(), rest.len().min(count).div_ceil(LINE)));
    }

    /// Returns the number of cache lines that are still to be fetched.
    pub fn lines(&self) -> usize {
        self.runs.iter().map(|run| run.1).sum()
    }

    /// Asks for the next `count` cache lines. A processor keeps only a few dozen on their way, and waits
    /// if it is asked for more.
    #[inline(always)]
    pub fn fetch(&mut self, mut count: usize) {
        while let Some((start, lines)) = self.runs.last_mut() {
            let taken = count.min(*lines);
            (0..taken).for_each(|line| prefetch(start.wrapping_add(line * LINE)));
            (*start, *lines, count) =
                (start.wrapping_add(taken * LINE), *lines - taken, count - taken);
            if count == 0 {
                return;
            }
            self.runs.pop();
        }
    }
}

/// Asks for the cache line at `address`, which may be any, ahead of its use. Blocks are read in short or
/// interleaved runs, which the processor's own prefetcher follows poorly.
#[inline(always)]
pub(crate) fn prefetch(#[allow(unused_variables)] address: *const f64) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}

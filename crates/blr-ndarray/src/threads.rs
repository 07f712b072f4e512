//! Keeps OpenBLAS's own threads out of our calls: they would compete with the core's, and the way
//! they split a sum would make its rounding depend on their number.

/// Runs `work` with the BLAS on the calling thread alone.
pub(crate) fn on_this_thread<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(openblas)]
    let _hold = openblas::Hold::new();
    work()
}

#[cfg(openblas)]
#[allow(unsafe_code)]
mod openblas {
    use std::ffi::c_int;
    use std::sync::{Mutex, PoisonError};

    // SAFETY: these are the declarations in OpenBLAS's cblas.h, and any count is a valid argument.
    unsafe extern "C" {
        safe fn openblas_get_num_threads() -> c_int;
        safe fn openblas_set_num_threads(count: c_int);
    }

    /// The setting belongs to the whole process, so the first hold saves it and the last restores it.
    struct Holds {
        count: usize,
        saved_threads: c_int,
    }

    static HOLDS: Mutex<Holds> = Mutex::new(Holds { count: 0, saved_threads: 1 });

    /// OpenBLAS uses one thread while any of these exists.
    pub(super) struct Hold;

    impl Hold {
        pub(super) fn new() -> Self {
            let mut holds = HOLDS.lock().unwrap_or_else(PoisonError::into_inner);
            if holds.count == 0 {
                holds.saved_threads = openblas_get_num_threads();
            }
            holds.count += 1;
            // Set by every caller, because a build on OpenMP keeps a setting for each thread.
            openblas_set_num_threads(1);
            Self
        }
    }

    impl Drop for Hold {
        fn drop(&mut self) {
            let mut holds = HOLDS.lock().unwrap_or_else(PoisonError::into_inner);
            holds.count -= 1;
            if holds.count == 0 {
                openblas_set_num_threads(holds.saved_threads);
            }
        }
    }

    #[test]
    fn the_last_hold_gives_the_setting_back() {
        openblas_set_num_threads(2);
        // A build without threads stays at 1.
        let before = openblas_get_num_threads();
        let (first, second) = (Hold::new(), Hold::new());
        drop(first);
        assert_eq!(openblas_get_num_threads(), 1);
        drop(second);
        assert_eq!(openblas_get_num_threads(), before);
    }
}

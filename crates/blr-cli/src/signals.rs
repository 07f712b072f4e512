//! Signals that must not end the process before it has put its files in order.

use std::sync::{Arc, atomic::AtomicBool};

use signal_hook::{consts, flag};

/// Turns the signal for a file past `ulimit -f` into the error of the write that caused it.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = flag::register(consts::SIGXFSZ, Arc::default());
}

/// Returns a flag that SIGINT and SIGTERM set from now on, in place of ending the process.
pub(crate) fn catch_interruptions() -> Arc<AtomicBool> {
    let requested = Arc::default();
    for signal in [consts::SIGINT, consts::SIGTERM] {
        flag::register(signal, Arc::clone(&requested)).expect("these signals can be caught");
    }
    requested
}

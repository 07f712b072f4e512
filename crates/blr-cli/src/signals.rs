//! Signals that must not end the process before it has put its files in order.

use std::sync::{Arc, atomic::AtomicBool};

use signal_hook::{consts, flag};

/// Turns the signal for a file past `ulimit -f` into the error of the write that caused it.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = flag::register(consts::SIGXFSZ, Arc::default());
}

/// Returns a flag that SIGINT, SIGTERM and SIGHUP set from now on, in place of ending the process.
pub(crate) fn catch_interruptions() -> Arc<AtomicBool> {
    let requested = Arc::default();
    for signal in [consts::SIGINT, consts::SIGTERM].into_iter().chain(hangup()) {
        flag::register(signal, Arc::clone(&requested)).expect("these signals can be caught");
    }
    requested
}

/// Returns SIGHUP, unless the process was started to outlive its terminal, as `nohup` does.
#[cfg(unix)]
#[expect(unsafe_code, reason = "it calls the C library")]
fn hangup() -> Option<i32> {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(consts::SIGHUP, std::ptr::null(), &raw mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(consts::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<i32> {
    None
}

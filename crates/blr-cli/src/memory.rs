//! Setting up the allocator.

/// Has glibc keep freed blocks for reuse. A table is read through many buffers of about a megabyte, and by
/// default each goes back to the system, so that a third of a Parquet fit is spent on page faults.
pub(crate) fn keep_freed_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "it calls the C library")]
    for (setting, bytes) in [(libc::M_MMAP_THRESHOLD, 4 << 20), (libc::M_TRIM_THRESHOLD, 32 << 20)]
    {
        // SAFETY: it takes two plain numbers, and is called before there is a second thread.
        unsafe { libc::mallopt(setting, bytes) };
    }
}

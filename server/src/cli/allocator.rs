//! Keeps glibc's allocator from holding on to memory that a busy moment needed.

/// Call this before any other thread starts.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn configure() {
    const TRIM_PERIOD: std::time::Duration = std::time::Duration::from_secs(30);

    // By default almost every thread gets an arena, which grows to fit its largest request.
    // SAFETY: `mallopt` only sets a number, and no other thread has started.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 2) };

    // `free` only shrinks the top of a heap, so one small block can pin all the pages below it.
    let trim_forever = || {
        loop {
            std::thread::sleep(TRIM_PERIOD);
            // SAFETY: `malloc_trim` takes the allocator's own locks, and touches only free pages.
            unsafe { libc::malloc_trim(0) };
        }
    };
    if let Err(error) = std::thread::Builder::new().name("malloc-trim".into()).spawn(trim_forever) {
        tracing::warn!("free memory will not go back to the system: {error}");
    }
}

/// Other allocators need no help.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn configure() {}

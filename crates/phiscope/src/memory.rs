//! What the allocator and the kernel are told about our use of memory. All of it is advice.

/// For the server. By default glibc gives each thread an arena, which keeps the memory of the
/// longest function that the thread ever parsed.
pub(crate) fn return_freed_memory() {
    // SAFETY: it takes two integers, and no other thread has started.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        libc::mallopt(libc::M_ARENA_MAX, cores as i32 + 1);
    }
}

/// For a command that soon ends. By default glibc grows a thread's arena a page at a time, and each
/// such system call holds up the page faults of the other threads.
pub(crate) fn grow_in_large_steps() {
    // SAFETY: it takes two integers, and no other thread has started.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 512 << 10);
    }
}

/// Room for `length` bytes that are about to be written. With huge pages, a large file is read in a
/// third of the time.
pub(crate) fn buffer(length: usize) -> Vec<u8> {
    let buffer = Vec::<u8>::with_capacity(length);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let skipped = buffer.as_ptr().align_offset(HUGE_PAGE);
        if let Some(rest @ HUGE_PAGE..) = length.checked_sub(skipped) {
            // SAFETY: the range lies in the buffer, and this advice changes no content.
            unsafe {
                libc::madvise(buffer.as_ptr().add(skipped) as _, rest, libc::MADV_HUGEPAGE);
            }
        }
    }
    buffer
}

//! Keeps a signal from ending the command without a word, or with a file half written.
#![allow(unsafe_code, reason = "the standard library has no signals, and the crates that wrap them cannot block any")]

use std::ffi::c_int;

const INTERRUPTS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// An interrupt still ends the process, so that a shell or `make` stops too. One that was ignored stays so.
pub fn report_interrupts() {
    extern "C" fn report(signal: c_int) {
        const MESSAGE: &str = "lowr: error: interrupted\n";
        // SAFETY: POSIX allows these three in a handler, and the message is static.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    // SAFETY: the handler touches none of the program's state.
    unsafe {
        for signal in INTERRUPTS {
            if libc::signal(signal, report as extern "C" fn(c_int) as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
        // A write beyond the limit on a file's size then fails like any other.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Makes an interrupt wait until the action is over.
pub fn deferring_interrupts<T>(action: impl FnOnce() -> T) -> T {
    // SAFETY: a set is plain bits, and each pointer is to a live one or is a null that the call allows.
    let before = unsafe {
        let (mut blocked, mut before) = std::mem::zeroed();
        INTERRUPTS.into_iter().for_each(|signal| _ = libc::sigaddset(&mut blocked, signal));
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        before
    };
    let result = action();
    // SAFETY: as above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut()) };
    result
}

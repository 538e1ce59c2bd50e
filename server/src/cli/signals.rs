//! The signals that stop a command: Ctrl-C, SIGTERM and the closing of its terminal.

use std::{io, thread};

/// This is what a shell reports after Ctrl-C.
const INTERRUPTED: i32 = 130;

/// On a signal, calls `first`, ends every student's program, removes their folders and exits.
/// Programs have process groups of their own, so the signal does not reach them.
pub(super) fn end_programs_on_signal(first: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let signal = {
        let _inside = runtime.enter();
        stop_signal()?
    };
    thread::spawn(move || {
        runtime.block_on(signal);
        first();
        labcade_programs::stop_all(INTERRUPTED)
    });
    Ok(())
}

#[cfg(unix)]
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // Whoever starts a server under `nohup` wants it to outlive its terminal.
    let mut hangup =
        (!is_ignored(libc::SIGHUP)).then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            Some(()) = async { hangup.as_mut()?.recv().await } => {}
        }
    })
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: a zeroed `sigaction` is valid, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(windows)]
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_c, ctrl_close};
    let (mut interrupt, mut close) = (ctrl_c()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
        }
    })
}

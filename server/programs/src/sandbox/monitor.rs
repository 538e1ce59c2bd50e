//! Adds up what a sandbox's processes use, since the kernel's limits bind each only by itself.

use std::{
    fs,
    io::PipeReader,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::Duration,
};

use super::Limits;
use crate::{Cause, java};

/// Each file takes some of the kernel's memory, however small it is.
const MAX_FILES: u64 = 30_000;
/// A shell adds this to the number of the signal that ended a command, and so does bubblewrap.
const SIGNALLED: i32 = 128;
const SIGXCPU: i32 = 24;
const SIGXFSZ: i32 = 25;

pub(crate) struct Monitor {
    limits: Limits,
    /// The room that the copy of the program's own files may take.
    copy_bytes: u64,
    /// Bubblewrap writes the id of the sandbox's first process here.
    info: PipeReader,
    root: OnceLock<Option<PathBuf>>,
}

impl Monitor {
    pub(super) fn new(limits: Limits, copy_bytes: u64, info: PipeReader) -> Self {
        Self { limits, copy_bytes, info, root: OnceLock::new() }
    }

    /// Returns the sandbox's root folder, once it has one of its own.
    fn root(&self) -> Option<&Path> {
        let read = || {
            let mut values = serde_json::Deserializer::from_reader(&self.info).into_iter();
            let info: serde_json::Value = values.next()?.ok()?;
            Some(format!("/proc/{}/root", info["child-pid"].as_u64()?).into())
        };
        // Until then it shows this machine's processes, among which `self` is this one.
        let is_own =
            |root: &&Path| root.join("proc/1").exists() && !root.join("proc/self").exists();
        self.root.get_or_init(read).as_deref().filter(is_own)
    }

    /// Lists the folders of each process's threads.
    fn processes(&self) -> Vec<Vec<PathBuf>> {
        let numbered = |folder: PathBuf| {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let is_number = |name: &str| name.parse::<u32>().is_ok();
            entries
                .filter(move |it| it.file_name().to_str().is_some_and(is_number))
                .map(|it| it.path())
        };
        let processes = self.root().into_iter().flat_map(|root| numbered(root.join("proc")));
        processes.map(|process| numbered(process.join("task")).collect()).collect()
    }

    /// Returns the limit that the sandbox is over, if any.
    pub fn exceeded(&self) -> Option<Cause> {
        let (limits, processes) = (self.limits, self.processes());
        if processes.iter().map(Vec::len).sum::<usize>() as u64 > limits.processes {
            return Some(Cause::Processes(limits.processes));
        }
        let used = processes.iter().filter_map(|threads| threads.iter().find_map(|it| memory(it)));
        if used.sum::<u64>() > limits.memory_bytes {
            return Some(Cause::Memory(limits.memory_bytes));
        }
        let (bytes, files) = disk_use(&self.root()?.join("tmp"))?;
        (bytes > limits.disk_bytes + self.copy_bytes || files > MAX_FILES)
            .then_some(Cause::Disk(limits.disk_bytes))
    }

    /// Returns the longest that any one thread has waited for a core.
    pub fn starved(&self) -> Duration {
        let waited = |thread: PathBuf| {
            fs::read_to_string(thread.join("schedstat")).ok()?.split(' ').nth(1)?.parse().ok()
        };
        let threads = self.processes().into_iter().flatten();
        Duration::from_nanos(threads.filter_map(waited).max().unwrap_or(0))
    }

    /// Tells what bubblewrap's exit status means.
    pub fn cause_of(&self, status: i32) -> Cause {
        match status - SIGNALLED {
            SIGXCPU => Cause::Time(self.limits.cpu_time),
            SIGXFSZ => Cause::Disk(self.limits.disk_bytes),
            signal @ 1..=64 => Cause::Signalled(signal),
            _ => Cause::Exited(status),
        }
    }

    /// Names the limit behind a crash, if the kernel refused something before this saw it coming.
    pub fn explain(&self, cause: &Cause, log: &str) -> Option<Cause> {
        let text = match cause {
            Cause::Crashed { message, .. } => message,
            Cause::Exited(1..) => log,
            _ => return None,
        };
        let has = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
        if has(&["native thread", "start new thread", "Cannot fork", "temporarily unavailable"]) {
            Some(Cause::Processes(self.limits.processes))
        } else if has(&["Java heap space"]) {
            Some(Cause::Memory(self.limits.memory_bytes.min(java::HEAP_BYTES)))
        } else if has(&["MemoryError", "Cannot allocate memory"]) {
            Some(Cause::Memory(self.limits.memory_bytes))
        } else {
            has(&["No space left on device", "File too large"])
                .then_some(Cause::Disk(self.limits.disk_bytes))
        }
    }
}

/// Returns the memory of a thread's process, apart from files that it shares with the machine. A
/// thread that has ended has no figure.
fn memory(thread: &Path) -> Option<u64> {
    let status = fs::read(thread.join("status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let kibibytes = |line: &str| {
        let (name, value) = line.split_once(':')?;
        let value = value.trim().strip_suffix(" kB")?.parse::<u64>().ok();
        value.filter(|_| ["RssAnon", "RssShmem", "VmSwap", "VmPTE"].contains(&name))
    };
    status.lines().filter_map(kibibytes).reduce(|a, b| a + b).map(|total| total << 10)
}

/// Returns the bytes and the files in a mounted folder.
#[cfg(target_os = "linux")]
fn disk_use(folder: &Path) -> Option<(u64, u64)> {
    let path = std::ffi::CString::new(folder.to_str()?).ok()?;
    // SAFETY: zeros are a valid `statvfs64`, and both pointers outlive the call.
    let stats = unsafe {
        let mut stats: libc::statvfs64 = std::mem::zeroed();
        (libc::statvfs64(path.as_ptr(), &raw mut stats) == 0).then_some(stats)?
    };
    let blocks = stats.f_blocks - stats.f_bfree;
    Some((blocks * u64::from(u32::try_from(stats.f_frsize).ok()?), stats.f_files - stats.f_ffree))
}

#[cfg(not(target_os = "linux"))]
fn disk_use(_: &Path) -> Option<(u64, u64)> {
    None
}

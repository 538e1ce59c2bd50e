//! Makes root start bubblewrap as `nobody`. Root would keep its rights over files in the sandbox,
//! and no limit on processes would bind it.

use std::{
    ffi::{CStr, CString},
    fs, io,
    os::unix::{ffi::OsStrExt, fs::PermissionsExt, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
    ptr,
};

const NOBODY: u32 = 65_534;
/// This folder always exists and bubblewrap never reads it, so the child can cover it with its own.
const STAGE: &CStr = c"/sys";

/// A path that the child mounts where `nobody` can reach it.
struct Staged {
    source: CString,
    target: CString,
    is_folder: bool,
}

/// If this process is root's, has the command run as `nobody`. Returns where the command will find
/// each of `paths`, since that user cannot enter a private folder such as root's home.
pub(super) fn drop_root(command: &mut Command, paths: &[&Path]) -> io::Result<Vec<PathBuf>> {
    // SAFETY: the call takes no arguments and cannot fail.
    if unsafe { libc::geteuid() } != 0 {
        return Ok(paths.iter().map(PathBuf::from).collect());
    }
    let (mut sources, mut staged) = (Vec::new(), Vec::new());
    for path in paths {
        let real = fs::canonicalize(path)?;
        let is_open = |it: &Path| fs::metadata(it).is_ok_and(|it| it.permissions().mode() & 1 == 1);
        if real.ancestors().skip(1).all(is_open) {
            sources.push(real);
            continue;
        }
        let target = format!("{}/{}", STAGE.to_string_lossy(), staged.len());
        staged.push(Staged {
            source: CString::new(real.as_os_str().as_bytes())?,
            target: CString::new(target.as_str())?,
            is_folder: real.is_dir(),
        });
        sources.push(target.into());
    }
    // SAFETY: the closure allocates nothing and takes no lock.
    unsafe { command.pre_exec(move || stage_and_drop(&staged)) };
    Ok(sources)
}

/// Runs in the child. Its mounts are in a namespace of its own, which no other process sees.
fn stage_and_drop(staged: &[Staged]) -> io::Result<()> {
    let check = |result| if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    let mount = |source: &CStr, target: &CStr, flags| {
        // SAFETY: the strings outlive the call, and the data may be null.
        check(unsafe {
            libc::mount(source.as_ptr(), target.as_ptr(), c"tmpfs".as_ptr(), flags, ptr::null())
        })
    };
    // SAFETY: every pointer is to a string that outlives its call, or is an empty list.
    unsafe {
        libc::umask(0o022);
        check(libc::unshare(libc::CLONE_NEWNS))?;
        mount(c"none", c"/", libc::MS_REC | libc::MS_PRIVATE)?;
        mount(c"stage", STAGE, 0)?;
        for Staged { source, target, is_folder } in staged {
            check(if *is_folder {
                libc::mkdir(target.as_ptr(), 0o755)
            } else {
                libc::mknod(target.as_ptr(), libc::S_IFREG | 0o644, 0)
            })?;
            mount(source, target, libc::MS_BIND | libc::MS_REC)?;
        }
        check(libc::chdir(c"/".as_ptr()))?;
        check(libc::setgroups(0, ptr::null()))?;
        check(libc::setgid(NOBODY))?;
        check(libc::setuid(NOBODY))
    }
}

//! Writes bubblewrap's command line.

use std::{
    env, fs,
    io::{self, Write},
    os::{fd::AsRawFd, unix::process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use super::{Monitor, PROGRAM_FOLDER, Sandbox, privileges, seccomp};
use crate::{launch::Launch, workspace::Place};

/// The system's programs and libraries. The rest of `/usr` and `/etc` may hold a course's files.
const SYSTEM: [&str; 14] = [
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share/java",
    "/usr/share/zoneinfo",
    "/usr/local/lib",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/nix/store",
];
/// A JVM reserves about this much more address space than it uses.
const RESERVED_BYTES: u64 = 1536 << 20;
/// The kernel refuses processes a little beyond the limit, so that the monitor can see it passed.
const SPARE_PROCESSES: u64 = 8;
/// Copies a folder, if one is named, and runs a command. The kernel is to end this first when the
/// machine is short of memory.
const START: &str = r#"echo 1000 >/proc/self/oom_score_adj
[ -z "$1" ] || cp -R "$1/." . || exit
cd "$2" && shift 2 && exec "$@""#;

pub(super) fn command(
    sandbox: &Sandbox,
    workspace: &Path,
    launch: &Launch,
    place: &Place,
) -> io::Result<(Command, Monitor)> {
    let limits = sandbox.limits;
    let (to_copy, own_bytes, folder) = match place {
        Place::Folder(folder) => (Path::new(""), 0, folder.clone()),
        Place::Copy { files, bytes, folder } => {
            (files.as_path(), *bytes, Path::new(".").join(folder))
        }
    };
    // Each small file fills a page of memory, so the copy may be larger than its bytes.
    let copy_bytes = 2 * own_bytes + (1 << 20);
    let mut command = Command::new(&sandbox.bwrap);
    command.env_clear().envs(environment(launch)?).envs(launch.env.iter().cloned());
    command.args(["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]);
    command.args([
        "--hostname",
        "sandbox",
        "--cap-drop",
        "ALL",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
    ]);
    if sandbox.has_size {
        command.arg("--size").arg((limits.disk_bytes + copy_bytes + (16 << 20)).to_string());
    }
    command.args(["--tmpfs", "/tmp", "--dir", PROGRAM_FOLDER, "--chdir", PROGRAM_FOLDER]);

    let mut mounts: Vec<_> = visible(launch).into_iter().map(|it| ("--ro-bind", it)).collect();
    mounts.push(("--ro-bind", workspace.to_owned()));
    if let Place::Folder(folder) = place {
        mounts.push(("--bind", folder.clone()));
    }
    let paths: Vec<_> = mounts.iter().map(|(_, path)| path.as_path()).collect();
    let sources = privileges::drop_root(&mut command, &paths)?;
    for ((kind, path), source) in mounts.iter().zip(sources) {
        command.arg(kind).arg(source).arg(path);
    }
    command.args(["--remount-ro", "/dev", "--remount-ro", "/"]);

    let (filter, mut filter_writer) = io::pipe()?;
    filter_writer.write_all(&seccomp::filter()?)?;
    let (info, info_writer) = io::pipe()?;
    command.arg("--seccomp").arg(filter.as_raw_fd().to_string());
    command.arg("--info-fd").arg(info_writer.as_raw_fd().to_string());
    // SAFETY: the closure only changes the flags of two descriptors that it owns.
    unsafe {
        command.pre_exec(move || {
            libc::fcntl(filter.as_raw_fd(), libc::F_SETFD, 0);
            libc::fcntl(info_writer.as_raw_fd(), libc::F_SETFD, 0);
            Ok(())
        });
    }

    // Set inside the new user namespace, the limit on processes counts only this sandbox's.
    let cpu = limits.cpu_time.as_secs();
    command.args(["--", "prlimit", "--core=0", "--nofile=512", "--msgqueue=0"]).args([
        format!("--as={}", limits.memory_bytes + RESERVED_BYTES),
        format!("--nproc={}", limits.processes + SPARE_PROCESSES),
        format!("--fsize={}", limits.disk_bytes.max(own_bytes)),
        format!("--cpu={cpu}:{}", cpu + 1),
    ]);
    command.args(["--", "sh", "-c", START, "sh"]).arg(to_copy).arg(folder).args(&launch.argv);
    Ok((command, Monitor::new(limits, copy_bytes, info)))
}

fn environment(launch: &Launch) -> io::Result<[(&'static str, std::ffi::OsString); 4]> {
    let runtimes = launch.runtimes.iter().filter_map(|runtime| runtime.command.parent());
    let path = runtimes.chain(["/usr/bin", "/bin"].map(Path::new));
    Ok([
        ("PATH", env::join_paths(path).map_err(io::Error::other)?),
        ("HOME", "/tmp".into()),
        ("LANG", "C.UTF-8".into()),
        // Otherwise each thread reserves 64 MiB of address space.
        ("MALLOC_ARENA_MAX", "2".into()),
    ])
}

/// Lists the paths to show, with none inside another.
fn visible(launch: &Launch) -> Vec<PathBuf> {
    let runtimes = launch.runtimes.iter().flat_map(|runtime| runtime.paths.iter().cloned());
    let mut paths: Vec<_> = SYSTEM.iter().map(PathBuf::from).chain(runtimes).collect();
    paths.retain(|path| fs::exists(path).unwrap_or(false));
    paths.sort();
    paths.dedup_by(|later, earlier| later.starts_with(earlier));
    paths
}

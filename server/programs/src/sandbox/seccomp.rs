//! Forbids the system calls with which a program could hold memory that no limit counts, or reach
//! parts of the kernel that no game needs.

use std::io;

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W};

/// These answer that they do not exist. The C library then uses `clone` in place of `clone3`.
const FORBIDDEN: [libc::c_long; 17] = [
    libc::SYS_add_key,
    libc::SYS_bpf,
    libc::SYS_clone3,
    libc::SYS_io_uring_setup,
    libc::SYS_keyctl,
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_mount,
    libc::SYS_msgget,
    libc::SYS_perf_event_open,
    libc::SYS_process_vm_writev,
    libc::SYS_ptrace,
    libc::SYS_request_key,
    libc::SYS_semget,
    libc::SYS_shmget,
    libc::SYS_unshare,
    libc::SYS_userfaultfd,
];
/// The offsets in the kernel's `seccomp_data`.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;
/// The numbers from here up are another ABI's names for the same calls.
const X32_CALLS: u32 = 0x4000_0000;

/// Returns the filter as a classic BPF program, which is what bubblewrap reads.
pub(super) fn filter() -> io::Result<Vec<u8>> {
    let architecture = match std::env::consts::ARCH {
        "x86_64" => 0xc000_003e,
        "aarch64" => 0xc000_00b7,
        other => return Err(io::Error::other(format!("the sandbox does not know {other}"))),
    };
    let load = |offset| instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0, offset);
    let skip = |test, value, if_so, if_not| instruction(BPF_JMP | test, if_so, if_not, value);
    let refuse = instruction(BPF_RET, 0, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);
    let mut program = vec![load(ARCHITECTURE), skip(BPF_JEQ, architecture, 1, 0), refuse];
    program.extend([load(NUMBER), skip(BPF_JGE, X32_CALLS, 0, 1), refuse]);
    for call in FORBIDDEN {
        program.extend([skip(BPF_JEQ, call as u32, 0, 1), refuse]);
    }
    // In a user namespace of its own, a program could mount a folder of any size.
    program.extend([skip(BPF_JEQ, libc::SYS_clone as u32, 0, 3), load(FIRST_ARGUMENT)]);
    program.extend([skip(BPF_JSET, libc::CLONE_NEWUSER as u32, 0, 1), refuse]);
    program.push(instruction(BPF_RET, 0, 0, libc::SECCOMP_RET_ALLOW));
    Ok(program.concat())
}

/// Encodes a `sock_filter`. Both architectures are little-endian.
fn instruction(code: u32, if_so: u8, if_not: u8, value: u32) -> [u8; 8] {
    let jumps = u64::from(if_so) << 16 | u64::from(if_not) << 24;
    (u64::from(code) | jumps | u64::from(value) << 32).to_le_bytes()
}

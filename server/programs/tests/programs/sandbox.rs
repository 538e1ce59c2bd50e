//! What a sandboxed program cannot do. Each program here stops by itself well short of harm, so a
//! broken sandbox fails a test and nothing more.

use std::{fs, io::ErrorKind, net::TcpListener, time::Duration};

use labcade_programs::{Built, Cause, Isolation, Limits, Sandbox};

use crate::{build, folder, python, says};

const MIB: u64 = 1 << 20;

fn sandboxed(body: &str) -> Built {
    let mut sandbox = Sandbox::find().unwrap();
    sandbox.limits = Limits {
        memory_bytes: 128 * MIB,
        processes: 12,
        disk_bytes: 4 * MIB,
        output_bytes: MIB,
        cpu_time: Duration::from_secs(2),
        ..sandbox.limits
    };
    build(folder(&[("main.py", python(body))]).path(), &[], &Isolation::Sandboxed(sandbox))
}

fn cause(body: &str) -> Cause {
    let built = sandboxed(&format!("{body}\ntime.sleep(8)\nsay('survived')"));
    built.spawn().unwrap().receive().unwrap_err().cause
}

#[test]
fn a_loop_runs_out_of_time() {
    let body = "while time.process_time() < 8: pass";
    assert_eq!(cause(body), Cause::Time(Duration::from_secs(2)));
}

#[test]
fn forks_and_threads_are_capped() {
    let forks = "for _ in range(40):\n if os.fork() == 0: time.sleep(8); os._exit(0)";
    assert_eq!(cause(forks), Cause::Processes(12));
    let threads = "import threading\nfor _ in range(40): threading.Timer(8, int).start()";
    assert_eq!(cause(threads), Cause::Processes(12));
}

#[test]
fn memory_is_capped_for_all_the_processes_together() {
    assert_eq!(cause("held = b'x' * (200 << 20)"), Cause::Memory(128 * MIB));
    assert_eq!(cause("os.fork(); os.fork(); held = b'x' * (50 << 20)"), Cause::Memory(128 * MIB));
}

#[test]
fn files_and_output_are_capped() {
    assert_eq!(cause("open('a', 'wb').write(b'x' * (8 << 20))"), Cause::Disk(4 * MIB));
    let many = "for n in range(12): open(f'/tmp/{n}', 'wb').write(b'x' * (1 << 20))";
    assert_eq!(cause(many), Cause::Disk(4 * MIB));
    for stream in ["stdout", "stderr"] {
        let body = format!("for _ in range(4_000): print('x' * 999, file=sys.{stream})");
        assert_eq!(cause(&body), Cause::Output(MIB));
    }
}

#[test]
fn it_sees_no_other_file_listener_process_or_variable_and_is_not_root() {
    let classmate = folder(&[("secret.txt", "secret")]);
    let secret = classmate.path().join("secret.txt");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let built = sandboxed(&format!(
        "import socket
def can(act):
    try: act(); return True
    except OSError: return False
could = {{
    'read': can(lambda: open({secret:?}).read()),
    'write': can(lambda: open({secret:?}, 'w').write('changed')),
    'connect': can(lambda: socket.create_connection(('127.0.0.1', {port}), 5)),
    'see this test': os.path.exists('/proc/{}'),
    'inherit': 'CARGO_MANIFEST_DIR' in os.environ,
    'be root': os.getuid() == 0,
    'have capabilities': 'CapEff:\\t0000000000000000' not in open('/proc/self/status').read(),
    'hide memory': can(lambda: os.memfd_create('a')),
    'write outside /tmp': any(os.access(it, os.W_OK) for it in ['/', '/dev', '/dev/shm', '/usr']),
    'change the kit': os.access(os.environ['PYTHONPATH'], os.W_OK),
}}
say([name for name, did in could.items() if did])",
        std::process::id()
    ));
    assert_eq!(says(&built), "[]");
    assert_eq!(fs::read_to_string(secret).unwrap(), "secret");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn each_process_starts_with_fresh_files() {
    let built = sandboxed(
        "names = ['a', '/tmp/a']
found = [os.path.exists(it) for it in names]
for it in names + ['main.py']: open(it, 'w').close()
say(found)",
    );
    assert_eq!([says(&built), says(&built)], ["[False, False]"; 2]);
}

#[test]
fn a_process_that_detaches_itself_ends_with_the_program() {
    let mark = format!("30.{}", std::process::id());
    let is_running = || {
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        let command = format!("sleep\0{mark}\0");
        processes
            .any(|it| fs::read_to_string(it.path().join("cmdline")).is_ok_and(|it| it == command))
    };
    let body = format!(
        "import subprocess\nsubprocess.Popen(['sleep', '{mark}'], start_new_session=True)
say('started')\nsys.stdin.read()"
    );
    let mut process = sandboxed(&body).spawn().unwrap();
    process.receive().unwrap();
    assert!(is_running());
    drop(process);
    assert!(!is_running());
}

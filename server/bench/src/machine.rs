//! Pins servers to a core, and reads what they use from Linux's `/proc`.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    fs,
    io::{BufRead, BufReader},
    process::{self, Child, Command, Stdio},
    time::{Duration, Instant},
};

use crate::Result;

pub struct Cores {
    server: u32,
}

/// A server's process, which is killed when the value is dropped.
pub struct ServerProcess {
    child: Child,
    /// The server's `HOST:PORT`.
    pub address: String,
    idle_kib: f64,
}

/// The start of a measurement.
pub struct CpuSnapshot {
    at: Instant,
    nanos_by_thread: HashMap<OsString, u64>,
}

#[derive(Clone)]
pub struct Usage {
    /// The share of one core that all threads used, in user space and in the kernel.
    pub cpu_percent: f64,
    pub cpu_time: Duration,
    /// The resident memory beyond what the server had before anyone came.
    pub grown_kib: f64,
}

impl Cores {
    /// Moves this program, and with it every load that it starts, off the servers' core.
    pub fn claim() -> Result<Self> {
        let list = proc_field("self/status", "Cpus_allowed_list")
            .map_err(|_| "the benchmark needs Linux")?;
        let ends: Vec<u32> = list.split([',', '-']).filter_map(|core| core.parse().ok()).collect();
        let [load, .., server] = ends[..] else { return Err("it takes two cores".into()) };
        output(Command::new("taskset").args([
            "-pc",
            &load.to_string(),
            &process::id().to_string(),
        ]))?;
        Ok(Self { server })
    }

    pub fn pinned(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("taskset");
        command.args(["-c", &self.server.to_string()]).arg(program);
        command
    }
}

impl ServerProcess {
    /// Starts a server, and waits for the line that says where it listens.
    pub fn start(command: &mut Command) -> Result<Self> {
        Self::start_saying(command, "listening on http://")
    }

    /// Starts a server, and waits for a line in which its address follows these words.
    pub fn start_saying(command: &mut Command, words: &str) -> Result<Self> {
        let child = command.stdout(Stdio::piped()).spawn()?;
        let mut served = Self { child, address: String::new(), idle_kib: 0.0 };
        let lines = BufReader::new(served.child.stdout.as_mut().ok_or("no output")?).lines();
        let address = lines
            .map_while(|line| line.ok())
            .find_map(|line| Some(line.split_once(words)?.1.to_owned()));
        served.address = address.ok_or_else(|| format!("{command:?} did not start"))?;
        served.idle_kib = served.resident_kib()?;
        Ok(served)
    }

    pub fn cpu_snapshot(&self) -> Result<CpuSnapshot> {
        let mut nanos_by_thread = HashMap::new();
        for thread in fs::read_dir(format!("/proc/{}/task", self.child.id()))?.flatten() {
            // An idle thread may end at any moment.
            let Ok(stats) = fs::read_to_string(thread.path().join("schedstat")) else { continue };
            let nanos = stats.split(' ').next().unwrap_or_default().parse()?;
            nanos_by_thread.insert(thread.file_name(), nanos);
        }
        Ok(CpuSnapshot { at: Instant::now(), nanos_by_thread })
    }

    pub fn usage_since(&self, start: &CpuSnapshot) -> Result<Usage> {
        let end = self.cpu_snapshot()?;
        let before = |thread| start.nanos_by_thread.get(thread).copied().unwrap_or(0);
        let spent = end.nanos_by_thread.iter().map(|(id, nanos)| nanos.saturating_sub(before(id)));
        let nanos: u64 = spent.sum();
        if nanos == 0 {
            return Err("this kernel does not report threads' time in schedstat".into());
        }
        Ok(Usage {
            cpu_percent: 100.0 * nanos as f64 / (end.at - start.at).as_nanos() as f64,
            cpu_time: Duration::from_nanos(nanos),
            grown_kib: self.resident_kib()? - self.idle_kib,
        })
    }

    pub fn resident_kib(&self) -> Result<f64> {
        let size = proc_field(&format!("{}/status", self.child.id()), "RssAnon")?;
        Ok(size.trim_end_matches(" kB").parse()?)
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// Names the processor and the kernel.
pub fn description() -> Result<String> {
    let processor = proc_field("cpuinfo", "model name").unwrap_or("An unnamed processor".into());
    Ok(format!("{processor}, Linux {}", output(Command::new("uname").arg("-r"))?.trim()))
}

/// Reads a value from a file in `/proc` whose lines are `name: value`.
fn proc_field(file: &str, name: &str) -> Result<String> {
    let text = fs::read_to_string(format!("/proc/{file}"))?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    let field = fields.find(|field| field.0.trim() == name);
    Ok(field.ok_or_else(|| format!("/proc/{file} has no {name}"))?.1.trim().into())
}

/// Runs a command, and returns what it printed if it succeeded.
pub fn output(command: &mut Command) -> Result<String> {
    let ran = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !ran.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&ran.stderr)).into());
    }
    Ok(String::from_utf8(ran.stdout)?)
}

//! Starts a command on a thread that watches its limits and ends it, with all that it started.

use std::{
    io,
    process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio},
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crate::{
    Cause, Isolation, Limits, Scratch,
    cleanup::Group,
    files::{self, Quota},
    launch::Launch,
    log::Log,
    sandbox::{self, Monitor},
    workspace::{Place, Workspace},
};

/// A program that fills memory as fast as it can gains about 100 MB in this time.
const WATCH_PERIOD: Duration = Duration::from_millis(50);
/// A process that is about to end is looked at this often.
const ENDING_PERIOD: Duration = Duration::from_millis(2);
/// The last of a log takes this long to arrive at most, unless a stray process holds the pipe.
const LOG_WAIT: Duration = Duration::from_secs(1);

/// A running command. Dropping this ends it.
pub(crate) struct Supervisor {
    pub log: Arc<Log>,
    pub monitor: Option<Arc<Monitor>>,
    /// Asks the thread to end the command, unless it ends by itself within the time sent.
    stop: Sender<Duration>,
    thread: Option<JoinHandle<Option<Cause>>>,
    /// The copy that a process with no sandbox runs in.
    _copy: Option<Scratch>,
}

impl Supervisor {
    pub fn start(
        workspace: &Workspace,
        launch: &Launch,
        place: &Place,
        echo: Option<fn(&str)>,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let (mut command, monitor, copy) = match workspace.sandbox() {
            Some(sandbox) => {
                let (command, monitor) = sandbox.command(workspace.path(), launch, place)?;
                (command, Some(Arc::new(monitor)), None)
            }
            None => plain_command(launch, place).map(|(command, copy)| (command, None, copy))?,
        };
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());

        let mut folders = vec![format!("{}/", workspace.path().display())];
        folders.extend(copy.iter().map(|copy| format!("{}/", copy.path().display())));
        folders.extend(monitor.iter().map(|_| format!("{}/", sandbox::PROGRAM_FOLDER)));
        let log = Arc::new(Log::new(folders, echo));
        let limits = match workspace.isolation() {
            Isolation::InPlace => None,
            Isolation::Copied => Some(Limits::default()),
            Isolation::Sandboxed(sandbox) => Some(sandbox.limits),
        };
        let watch = Watch { limits, log: log.clone(), monitor: monitor.clone() };
        let (stop, stops) = mpsc::channel();
        let (started, pipes) = mpsc::channel();
        // Linux ends a child with the thread that made it, so that thread must be the one to wait.
        let thread = thread::Builder::new().spawn(move || watch.run(command, &started, &stops))?;
        let (stdin, stdout) = pipes.recv().map_err(io::Error::other)??;
        Ok((Self { log, monitor, stop, thread: Some(thread), _copy: copy }, stdin, stdout))
    }

    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Gives the command this long to end, and then ends it. Returns why it ended, unless it was
    /// ended here.
    pub fn finish(&mut self, grace: Duration) -> Option<Cause> {
        let _ = self.stop.send(grace);
        self.thread.take()?.join().ok().flatten()
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.finish(Duration::ZERO);
    }
}

/// Makes the command of a process that has no sandbox, and any copy that it runs in.
fn plain_command(launch: &Launch, place: &Place) -> io::Result<(Command, Option<Scratch>)> {
    let (folder, copy) = match place {
        Place::Folder(folder) => (folder.clone(), None),
        Place::Copy { files, folder, .. } => {
            let copy = Scratch::new()?;
            files::copy_all(files, copy.path(), Quota::PROGRAM)?;
            (copy.path().join(folder), Some(copy))
        }
    };
    let (program, args) = launch.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(args).envs(launch.env.iter().cloned()).current_dir(folder);
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, which takes no pointers.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
    Ok((command, copy))
}

struct Watch {
    limits: Option<Limits>,
    log: Arc<Log>,
    monitor: Option<Arc<Monitor>>,
}

impl Watch {
    fn run(
        &self,
        mut command: Command,
        started: &Sender<io::Result<(ChildStdin, ChildStdout)>>,
        stops: &Receiver<Duration>,
    ) -> Option<Cause> {
        let name = command.get_program().display().to_string();
        let spawned = Group::spawn(&mut command);
        // The command holds pipes that must now be open only in the child.
        drop(command);
        let mut group = match spawned {
            Ok(group) => group,
            Err(error) => {
                let _ = started.send(Err(io::Error::other(format!("{name}: {error}"))));
                return None;
            }
        };
        let (stderr, log) = (group.0.stderr.take()?, self.log.clone());
        let (logging, logged) = mpsc::channel::<()>();
        let follow = move || {
            log.follow(stderr);
            drop(logging);
        };
        thread::Builder::new().spawn(follow).ok()?;
        let _ = started.send(Ok((group.0.stdin.take()?, group.0.stdout.take()?)));
        let cause = self.wait(&mut group, stops);
        drop(group);
        let _ = logged.recv_timeout(LOG_WAIT);
        cause
    }

    fn wait(&self, group: &mut Group, stops: &Receiver<Duration>) -> Option<Cause> {
        let began = Instant::now();
        let mut last_chance: Option<Instant> = None;
        let mut period = WATCH_PERIOD;
        loop {
            match stops.recv_timeout(period) {
                Ok(grace) => {
                    last_chance = Some(Instant::now() + grace);
                    period = ENDING_PERIOD;
                }
                Err(RecvTimeoutError::Timeout) if last_chance.is_some() => {
                    period = (period * 5 / 4).min(WATCH_PERIOD);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return None,
            }
            if let Some(status) = group.0.try_wait().ok()? {
                return Some(self.cause_of(status));
            }
            if let Some(cause) = self.exceeded(began) {
                return Some(cause);
            }
            if last_chance.is_some_and(|end| Instant::now() >= end) {
                return None;
            }
        }
    }

    fn exceeded(&self, began: Instant) -> Option<Cause> {
        let limits = self.limits?;
        if self.log.bytes() > limits.output_bytes {
            return Some(Cause::Output(limits.output_bytes));
        }
        if began.elapsed() > limits.wall_time {
            return Some(Cause::Time(limits.wall_time));
        }
        self.monitor.as_ref()?.exceeded()
    }

    fn cause_of(&self, status: ExitStatus) -> Cause {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Cause::Signalled(signal);
        }
        let code = status.code().unwrap_or(-1);
        self.monitor.as_ref().map_or(Cause::Exited(code), |monitor| monitor.cause_of(code))
    }
}

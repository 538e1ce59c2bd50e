//! The `grade` command, which marks submissions against a checklist, and `autograder`.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, IsTerminal, Write},
    num::NonZero,
    path::PathBuf,
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::Instant,
};

use labcade_grade::{
    Checklist, Marked, Settings, Status,
    class::{self, Outcome, Results, Submission},
    gradescope,
    report::{self, Entry, Player},
};
use labcade_programs::{Isolation, Sandbox, files::MARKS_FOLDER};
use labcade_storage::report::printable;
use serde::Serialize;

use super::{Failure, print_stderr, program::print_error, signals};
use crate::routes::embedded;

/// The summary names this many of the checks that failed most.
const SHOWN_FAILURES: usize = 5;

#[derive(clap::Args)]
pub struct GradeArgs {
    /// A shipped checklist's name, or a file
    #[arg(required_unless_present = "try_sandbox")]
    checklist: Option<String>,
    /// A student's folder, zip or file, or a class's download from Canvas, Moodle or Labcade
    #[arg(value_name = "SUBMISSION", required_unless_present = "try_sandbox")]
    submissions: Vec<PathBuf>,
    /// Print a line of JSON for each submission
    #[arg(long)]
    json: bool,
    /// The folder for reports and replays. A run that was interrupted carries on from it
    #[arg(long, value_name = "DIR", default_value = MARKS_FOLDER)]
    out: PathBuf,
    /// Write one submission's marks as Gradescope's results.json
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// Submissions to mark at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Run submissions with all your rights, and hide nothing from them
    #[arg(long)]
    no_sandbox: bool,
    /// Only say whether this machine has a sandbox
    #[arg(long, exclusive = true)]
    try_sandbox: bool,
    /// Mark every submission again, even if nothing has changed
    #[arg(long)]
    afresh: bool,
    /// Jars, or folders of them, for Java programs; may be repeated
    #[arg(long, value_name = "PATH")]
    classpath: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct AutograderArgs {
    /// A shipped checklist's name, or a file
    checklist: String,
    /// The zip to write
    #[arg(default_value = "autograder.zip")]
    zip: PathBuf,
    /// Jars, or folders of them, to pack for Java programs; may be repeated
    #[arg(long, value_name = "PATH")]
    classpath: Vec<PathBuf>,
    /// A labcade-server for x86-64 Linux to pack [default: this one]
    #[arg(long, value_name = "FILE")]
    server: Option<PathBuf>,
}

/// A line of `--json`.
#[derive(Serialize)]
struct JsonLine<'a> {
    #[serde(flatten)]
    marked: &'a Marked,
    student: &'a str,
    late: bool,
}

impl GradeArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let Some(checklist) = &self.checklist else {
            Sandbox::find().map_err(Failure::Job)?;
            return Ok(writeln!(out, "the sandbox works")?);
        };
        let checklist = open_checklist(checklist)?;
        let submissions = self.find_submissions()?;
        signals::end_programs_on_signal(|| {
            print_stderr("\ninterrupted; run the same command to carry on");
        })?;
        let isolation = self.isolation(&checklist)?;
        let settings = Settings { isolation, classpath: self.classpath.clone() };
        let player = Player::new(|name| embedded::get(name).map(|file| file.data.into_owned()));
        let results = Results::open(&self.out, &checklist, &settings, player, &submissions)
            .map_err(|error| {
                Failure::Job(format!(
                    "{}: {error}; choose another folder with --out",
                    self.out.display()
                ))
            })?;

        let (mut class, mut problems) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        self.mark_all(&results, &submissions, |submission, outcome| {
            match outcome {
                Ok(Outcome { marked, .. }) => {
                    self.print_marks(submission, &marked, out)?;
                    class.push((submission, marked));
                }
                Err(problem) => problems.entry(problem).or_default().push(&submission.name),
            }
            out.flush()
        })?;

        if let Some((file, (_, marked))) = self.gradescope.as_ref().zip(class.first()) {
            let written = file.parent().map_or(Ok(()), fs::create_dir_all);
            let written = written.and_then(|()| fs::write(file, gradescope::results(marked)));
            written.map_err(|error| Failure::Job(format!("{}: {error}", file.display())))?;
        }
        if !class.is_empty() {
            let [page, csv] = results.finish(&class).map_err(Failure::Job)?;
            if !self.json && class.len() > 1 {
                print_summary(&class, out)?;
            }
            out.flush()?;
            print_stderr(&printable(&format!("wrote {} and {}", page.display(), csv.display())));
        }
        let failures = problems.iter().map(|(problem, names)| {
            let others = if names.len() > 1 {
                format!(" and {} more", names.len() - 1)
            } else {
                String::new()
            };
            print_error(&format!("cannot mark {}{others}: {problem}", names[0]))
        });
        Vec::from_iter(failures).pop().map_or(Ok(()), Err)
    }

    fn find_submissions(&self) -> Result<Vec<Submission>, Failure> {
        if let Some(path) = self.submissions.iter().find(|path| !path.exists()) {
            return Err(Failure::Job(format!(
                "{}: there is no such file or folder",
                path.display()
            )));
        }
        if self.gradescope.is_some() {
            let [path] = &self.submissions[..] else {
                return Err(Failure::Usage("--gradescope takes one submission".into()));
            };
            return Ok(vec![Submission::whole(path)]);
        }
        // A second `grade NAME *` finds the first one's results among the submissions.
        let out = self.out.canonicalize().ok();
        let is_out = |path: &&PathBuf| out.is_some() && path.canonicalize().ok() == out;
        let mut paths: Vec<_> = self.submissions.iter().filter(|it| !is_out(it)).cloned().collect();
        if paths.is_empty() {
            paths.clone_from(&self.submissions);
        }
        Ok(class::find(&paths))
    }

    fn isolation(&self, checklist: &Checklist) -> Result<Isolation, Failure> {
        if !checklist.runs_programs() {
            return Ok(Isolation::Copied);
        }
        if self.no_sandbox {
            print_stderr(
                "warning: with no sandbox, submissions can do all that you can, and nothing is \
                hidden from them",
            );
            return Ok(Isolation::Copied);
        }
        Sandbox::find().map(Isolation::Sandboxed).map_err(|cause| {
            print_error(&format!(
                "submissions are other people's code, and there is no sandbox to run them in: \
                {cause}\nOn a machine that holds nothing of value, --no-sandbox runs them anyway."
            ))
        })
    }

    /// Marks on several threads, and passes each outcome to `take` in the submissions' order.
    fn mark_all<'a>(
        &self,
        results: &Results<'_>,
        submissions: &'a [Submission],
        mut take: impl FnMut(&'a Submission, Result<Outcome, String>) -> io::Result<()>,
    ) -> io::Result<()> {
        let jobs = self.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
        if submissions.len() > 1 {
            let count = submissions.len();
            print_stderr(&format!("marking {count} submissions, {} at a time", jobs.min(count)));
        }
        let (next, mut progress) = (AtomicUsize::new(0), Progress::new(submissions.len()));
        thread::scope(|scope| {
            let (finished, outcomes) = mpsc::channel();
            for finished in vec![finished; jobs.min(submissions.len())] {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                let mut work = indices.map_while(|index| Some((index, submissions.get(index)?)));
                scope.spawn(move || {
                    work.try_for_each(|(index, it)| {
                        finished.send((index, results.mark(it, self.afresh))).ok()
                    })
                });
            }
            let (mut waiting, mut taken) = (BTreeMap::new(), 0);
            progress.draw();
            for (index, outcome) in outcomes {
                progress.count(&submissions[index], &outcome);
                waiting.insert(index, outcome);
                while let Some(outcome) = waiting.remove(&taken) {
                    take(&submissions[taken], outcome)?;
                    taken += 1;
                }
                progress.draw();
            }
            Ok(())
        })
    }

    fn print_marks(
        &self,
        submission: &Submission,
        marked: &Marked,
        out: &mut impl Write,
    ) -> io::Result<()> {
        if self.json {
            let line = JsonLine { marked, student: &submission.name, late: submission.is_late };
            return writeln!(out, "{}", serde_json::to_string(&line)?);
        }
        let verdict = match marked.status {
            Status::Marked => format!("{} of {}", marked.score, marked.max_score),
            Status::DidNotBuild => "did not build".into(),
            Status::DidNotStart => "did not start".into(),
            Status::CannotBeTested => "cannot be tested".into(),
        };
        let late = if submission.is_late { " (late)" } else { "" };
        writeln!(out, "{}{late}: {verdict}", printable(&submission.name))?;
        let lost = marked.checks.iter().filter(|check| check.passed != Some(true)).map(|check| {
            format!("{}: {}", check.id, check.message.lines().next().unwrap_or_default())
        });
        let message = marked.message.iter().flat_map(|message| message.lines().map(String::from));
        message
            .chain(lost)
            .chain(marked.notes.iter().map(|note| format!("note: {note}")))
            .try_for_each(|line| writeln!(out, "    {}", printable(&line)))
    }
}

fn print_summary(class: &[(&Submission, Marked)], out: &mut impl Write) -> io::Result<()> {
    let marked = class.iter().filter(|(_, marked)| marked.status == Status::Marked).count();
    write!(out, "\n{marked} of {} were marked.", class.len())?;
    if marked < class.len() {
        write!(out, " The rest need a person.")?;
    }
    let entries = class.iter().map(|(it, marked)| Entry { student: &it.name, page: None, marked });
    let failures = report::failures(&Vec::from_iter(entries));
    let failures = failures.iter().filter(|it| it.failed > 0).take(SHOWN_FAILURES);
    let failures: Vec<_> = failures.map(|it| format!("{} ({})", it.id, it.failed)).collect();
    if !failures.is_empty() {
        write!(out, " Most often failed: {}.", failures.join(", "))?;
    }
    writeln!(out)
}

/// Shows how far marking has got: on a terminal in one line that is redrawn, and otherwise in a
/// line for each submission.
struct Progress {
    total: usize,
    done: usize,
    /// Those that an earlier run marked took no time, so they are left out of the estimate.
    kept: usize,
    began: Instant,
    is_terminal: bool,
}

impl Progress {
    fn new(total: usize) -> Self {
        Self {
            total,
            done: 0,
            kept: 0,
            began: Instant::now(),
            is_terminal: io::stderr().is_terminal(),
        }
    }

    /// Counts a submission, and clears the line for whatever is printed next.
    fn count(&mut self, submission: &Submission, outcome: &Result<Outcome, String>) {
        let is_kept = outcome.as_ref().is_ok_and(|outcome| outcome.is_kept);
        self.done += 1;
        self.kept += usize::from(is_kept);
        let Self { done, total, kept, .. } = *self;
        if !self.is_terminal {
            let how = if is_kept { " (unchanged since the last run)" } else { "" };
            return print_stderr(&format!("[{done}/{total}] {}{how}", printable(&submission.name)));
        }
        let _ = write!(io::stderr(), "\r{:60}\r", "");
        if done == total && kept > 0 {
            print_stderr(&format!(
                "{kept} unchanged since the last run; --afresh marks them again"
            ));
        }
    }

    fn draw(&self) {
        let Self { done, total, kept, .. } = *self;
        if self.is_terminal && done < total {
            let seconds =
                (self.began.elapsed().as_secs() as usize * (total - done)).checked_div(done - kept);
            let left = seconds.map(|it| format!(", about {} min left", it.div_ceil(60).max(1)));
            let _ = write!(io::stderr(), "{done} of {total} done{}", left.unwrap_or_default());
        }
    }
}

impl AutograderArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let checklist = open_checklist(&self.checklist)?;
        let server = self.server.map_or_else(std::env::current_exe, Ok)?;
        gradescope::write_autograder(
            &self.zip,
            &self.checklist,
            &checklist,
            &self.classpath,
            &server,
        )
        .map_err(|error| print_error(&error.to_string()))?;
        let (zip, points) = (printable(&self.zip.to_string_lossy()), checklist.max_score());
        writeln!(
            out,
            "wrote {zip}; upload it under Configure Autograder, with {points} autograder points"
        )?;
        Ok(())
    }
}

fn open_checklist(name: &str) -> Result<Checklist, Failure> {
    Checklist::open(name).map_err(|error| print_error(&error.to_string()))
}

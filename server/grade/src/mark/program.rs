//! Marks a game program, by playing each check on it.

use std::{collections::BTreeSet, path::Path};

use labcade_programs::{BuildError, Cause, Isolation, Program, Stopped};
use labcade_storage::report::printable;

use super::{
    crash::Crash,
    verdict::{Outcome, Trial, Verdicts},
};
use crate::{
    Checklist, Marked, Replays, Settings, Status, Unavailable,
    checklist::{Case, Check, Programs},
    model::ModelRun,
    play::{EPILOGUE_TICKS, Player},
    script::{Interpreter, Role, Stop, first_difference},
};

/// After this many hangs and runs over a limit, which are slow, nothing more is played. One is
/// enough for a program that has yet to show a scene.
const MAX_OVERRUNS: usize = 6;
const NOTHING_HIDDEN: &str = "There was no sandbox, so nothing was hidden: the program could have \
    read the checklist and its model.";

pub fn mark(
    checklist: &Checklist,
    programs: &Programs,
    path: &Path,
    settings: &Settings,
) -> Result<Marked, Unavailable> {
    let name = path.to_string_lossy();
    if let Some(model) = &programs.model {
        model.runs(checklist, programs, 0, settings)?;
    }
    let checks =
        |is_sketch: bool| checklist.checks.iter().filter(move |it| is_sketch || !it.only_sketches);
    let unmarked = |status, message, is_sketch| {
        Marked::unmarked(&name, status, message, checks(is_sketch).map(|it| it.points).sum())
    };
    let built = Program::find(path, &settings.classpath).and_then(|it| it.build(&settings.apart()));
    let built = match built {
        Ok(built) => built,
        Err(BuildError::Unavailable(message)) => return Err(Unavailable(message)),
        Err(error) => {
            return Ok(unmarked(Status::DidNotBuild, error.to_string(), programs.reads_sketches));
        }
    };
    let mut marker = Marker {
        checklist,
        programs,
        settings,
        player: Player::program(&built, programs.reads_sketches),
        is_sketch: built.is_sketch(),
        variants: (0..programs.variants.len()).collect(),
        incurable: BTreeSet::new(),
        overruns: 0,
        has_started: false,
        first_stop: None,
        notes: Vec::new(),
    };
    let mut marked = match marker.mark(checks(built.is_sketch()))? {
        Ok(verdicts) => Marked::of(&name, verdicts.results),
        Err((status, message)) => unmarked(status, message, built.is_sketch()),
    };
    let model_hidden = programs.model.as_ref().is_some_and(|model| model.is_hidden);
    for check in marked.checks.iter_mut().filter(|check| check.replays.is_some()) {
        check.model_hidden = model_hidden;
    }
    marked.notes = marker.notes;
    if checklist.has_hidden() && !matches!(settings.isolation, Isolation::Sandboxed(_)) {
        marked.notes.push(NOTHING_HIDDEN.into());
    }
    Ok(marked)
}

/// What is learnt about a program while it is marked.
struct Marker<'a> {
    checklist: &'a Checklist,
    programs: &'a Programs,
    settings: &'a Settings,
    player: Player,
    is_sketch: bool,
    /// The variants, in the order that they are tried. One that has helped goes first.
    variants: Vec<usize>,
    /// The bugs that stopped the program on every variant.
    incurable: BTreeSet<String>,
    overruns: usize,
    /// Whether any run has shown a scene.
    has_started: bool,
    /// The first thing that stopped the program outside a hidden check, with its log.
    first_stop: Option<String>,
    notes: Vec<String>,
}

/// What a run is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Probe,
    Shown,
    Hidden,
}

impl<'a> Marker<'a> {
    /// Returns the verdicts, or why there can be none.
    fn mark(
        &mut self,
        checks: impl Iterator<Item = &'a Check> + Clone,
    ) -> Result<Result<Verdicts, (Status, String)>, Unavailable> {
        if let Some(probe) = &self.programs.probe {
            let trial = self.try_variants(probe, Purpose::Probe)?;
            let message = match trial.outcome {
                // A probe's `expect` and `compare` only choose the variant.
                Outcome::Passed | Outcome::Failed => None,
                Outcome::Broken(_) => self.first_stop.take(),
                Outcome::Untestable => Some(trial.message),
            };
            if let Some(message) = message {
                let status =
                    if self.has_started { Status::CannotBeTested } else { Status::DidNotStart };
                return Ok(Err((status, message)));
            }
        }
        // Nothing that a program learns in a hidden check can then reach a run that students see.
        let (hidden, shown): (Vec<_>, Vec<_>) = checks.clone().partition(|check| check.hidden);
        let mut verdicts = Verdicts::default();
        for check in shown {
            verdicts.decide(check, |case| self.try_variants(case, Purpose::Shown))?;
        }
        for check in hidden {
            self.player.end_process();
            verdicts.decide(check, |case| self.try_variants(case, Purpose::Hidden))?;
        }
        if !self.has_started {
            let message = self.first_stop.take().unwrap_or("the program showed no frame".into());
            return Ok(Err((Status::DidNotStart, message)));
        }
        verdicts
            .results
            .sort_by_cached_key(|result| checks.clone().position(|it| it.id == result.id));
        Ok(Ok(verdicts))
    }

    /// Plays a case. After a crash, it is played on each other variant until one does not crash.
    fn try_variants(&mut self, case: &Case, purpose: Purpose) -> Result<Trial, Unavailable> {
        if self.overruns >= if self.has_started { MAX_OVERRUNS } else { 1 } {
            let message =
                format!("the program has hung or gone over a limit {} times", self.overruns);
            return Ok(Trial { outcome: Outcome::Untestable, message, ..Trial::default() });
        }
        let first = self.try_afresh(case, self.variants[0], purpose)?;
        let has_crashed = self.player.stopped().is_some_and(|it| !is_overrun(&it));
        let may_be_cured = match &first.outcome {
            Outcome::Passed => false,
            Outcome::Broken(bug) => has_crashed && !self.incurable.contains(bug),
            _ => purpose == Purpose::Probe,
        };
        if !may_be_cured {
            return Ok(first);
        }
        for place in 1..self.variants.len() {
            let trial = self.try_afresh(case, self.variants[place], purpose)?;
            let is_decided = trial.outcome == Outcome::Failed
                && (purpose != Purpose::Probe || first.outcome != Outcome::Failed);
            if trial.outcome == Outcome::Passed || is_decided {
                let [old, new] =
                    [0, place].map(|it| &self.programs.variants[self.variants[it]].name);
                let note =
                    format!("With {old}, {}. It was tested with {new} instead.", first.message);
                if purpose != Purpose::Hidden && !self.notes.contains(&note) {
                    self.notes.push(note);
                }
                self.variants[..=place].rotate_right(1);
                return Ok(trial);
            }
        }
        if let Outcome::Broken(bug) = &first.outcome {
            self.incurable.insert(bug.clone());
        }
        Ok(first)
    }

    /// Plays a case, and again in a new process if an earlier run could be why it did not pass. A
    /// sketch needs none, since each of its runs loads its classes anew.
    fn try_afresh(
        &mut self,
        case: &Case,
        variant: usize,
        purpose: Purpose,
    ) -> Result<Trial, Unavailable> {
        let is_shared = self.player.has_process() && !self.is_sketch;
        let mut trial = self.play(case, variant)?;
        let has_hung = self.player.stopped().is_some_and(|it| matches!(it.cause, Cause::Hang(_)));
        if is_shared && trial.outcome != Outcome::Passed && !has_hung {
            self.player.end_process();
            trial = self.play(case, variant)?;
        }
        let stopped = self.player.stopped();
        self.overruns += usize::from(stopped.as_ref().is_some_and(is_overrun));
        if matches!(trial.outcome, Outcome::Broken(_)) && purpose != Purpose::Hidden {
            let log = stopped.map(|it| it.to_string()).unwrap_or_default();
            let lines = [trial.message.as_str()].into_iter().chain(log.lines().skip(1));
            self.first_stop.get_or_insert_with(|| Vec::from_iter(lines.map(printable)).join("\n"));
        }
        Ok(trial)
    }

    fn play(&mut self, case: &Case, variant: usize) -> Result<Trial, Unavailable> {
        let (checklist, programs) = (self.checklist, self.programs);
        let runs =
            programs.model.as_ref().map(|it| it.runs(checklist, programs, variant, self.settings));
        let model: Option<&ModelRun> = runs.transpose()?.and_then(|runs| runs.get(&case.number));
        let mut playing = match self
            .player
            .start(case, programs.variants[variant].apply(&case.files))
        {
            Ok(playing) => playing,
            Err(cause) => {
                let Crash { said, bug } = Crash::new(&cause, self.player.stopped().as_ref());
                let message = format!("at the start, {said}");
                return Ok(Trial { outcome: Outcome::Broken(bug), message, ..Trial::default() });
            }
        };
        self.has_started = true;

        let role = model.map_or(Role::Model, |model| Role::Submission(&model.measurements));
        let mut run = Interpreter::new(&checklist.library, &mut playing, role);
        let stop = run.run(&case.steps);
        let now = run.trace().now();
        let (outcome, message, tick) = match stop {
            Ok(()) | Err(Stop::Passed) => return Ok(Trial::default()),
            Err(Stop::Failed { message, measure, tick }) => {
                let parting = || Some(first_difference(&run, &measure, &model?.trace));
                let tick = tick.or_else(parting).map_or(now, |tick| tick.min(now));
                run.play_on(EPILOGUE_TICKS);
                (Outcome::Failed, message, tick)
            }
            Err(Stop::Untestable(message)) => (Outcome::Untestable, message, now),
            Err(Stop::Broken(cause)) => {
                let Crash { said, bug } = Crash::new(&cause, self.player.stopped().as_ref());
                (Outcome::Broken(bug), format!("on tick {}, {said}", now + 1), now)
            }
            // The model has finished these steps, so this program has led them astray.
            Err(Stop::Fault(cause)) if model.is_some() => (Outcome::Untestable, cause, now),
            Err(Stop::Fault(cause)) => return Err(checklist.fault(run.error(cause)).into()),
        };
        let replays =
            Replays { submission: playing.finish().1, model: model.map(|it| it.replay.clone()) };
        Ok(Trial { outcome, message, tick: tick.try_into().ok(), replays: Some(replays) })
    }
}

fn is_overrun(stopped: &Stopped) -> bool {
    use Cause::{Disk, Hang, Memory, Output, Processes, Time};
    matches!(stopped.cause, Hang(_) | Memory(_) | Processes(_) | Disk(_) | Output(_) | Time(_))
}

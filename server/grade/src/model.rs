//! Plays a checklist's model, once for all submissions.

use std::{collections::BTreeMap, fs, path::PathBuf, sync::OnceLock};

use labcade_game_api::game::Game;
use labcade_programs::{BuildError, Built, Program, Scratch};

use crate::{
    Checklist, Settings, Unavailable,
    checklist::{Case, Programs, Variant},
    play::{EPILOGUE_TICKS, Player},
    script::{Interpreter, Measurements, Role, ScriptError, Stop, Trace},
};

/// What a model is.
pub enum Source {
    BuiltIn(&'static dyn Game),
    Path(PathBuf),
    Shipped { name: &'static str, text: &'static str },
}

/// The game that submissions are compared with.
pub struct Model {
    source: Source,
    /// The checklist's line that names it.
    line: u32,
    /// Whether its replays are kept from students.
    pub is_hidden: bool,
    /// For each variant, the run of each case by its number.
    runs: Vec<OnceLock<Result<Runs, Unavailable>>>,
}

type Runs = BTreeMap<usize, ModelRun>;

/// What the model did in one case.
pub struct ModelRun {
    pub measurements: Measurements,
    pub trace: Trace,
    pub replay: Vec<u8>,
}

impl Model {
    pub fn new(source: Source, line: u32, is_hidden: bool, variants: usize) -> Self {
        Self { source, line, is_hidden, runs: (0..variants).map(|_| OnceLock::new()).collect() }
    }

    /// Returns the model's runs on a variant, by their cases' numbers. They are all played at once,
    /// so that a fault in the checklist shows before anyone is marked.
    pub fn runs(
        &self,
        checklist: &Checklist,
        programs: &Programs,
        variant: usize,
        settings: &Settings,
    ) -> Result<&Runs, Unavailable> {
        let play_all = || {
            let mut player = self.player(programs, settings).map_err(|error| {
                let cause = format!("the model cannot be built: {error}");
                checklist.fault(ScriptError { line: self.line, cause })
            })?;
            let of_checks = checklist.checks.iter();
            let of_checks = of_checks.flat_map(|it| it.cases.iter().map(|case| (case, it.hidden)));
            let mut cases: Vec<_> =
                programs.probe.iter().map(|it| (it, false)).chain(of_checks).collect();
            // A replay has its process's pictures, so what students may see is played first.
            cases.sort_by_key(|(_, is_hidden)| *is_hidden);
            let play = |(case, _): (&Case, bool)| {
                let variant = &programs.variants[variant];
                let is_shared = player.has_process();
                let mut run = play_case(checklist, &mut player, case, variant);
                if run.is_err() && is_shared {
                    player.end_process();
                    run = play_case(checklist, &mut player, case, variant);
                }
                Ok((case.number, run.map_err(|error| checklist.fault(error))?))
            };
            cases.into_iter().map(play).collect()
        };
        self.runs[variant].get_or_init(play_all).as_ref().map_err(Clone::clone)
    }

    fn player(&self, programs: &Programs, settings: &Settings) -> Result<Player, BuildError> {
        let build = |path: &PathBuf| -> Result<Built, BuildError> {
            Program::find(path, &settings.classpath)?.build(&settings.apart())
        };
        let built = match &self.source {
            Source::BuiltIn(game) => return Ok(Player::BuiltIn(*game)),
            Source::Path(path) => build(path)?,
            Source::Shipped { name, text } => {
                let scratch = Scratch::new()?;
                let path = scratch.path().join(name);
                fs::write(&path, text)?;
                build(&path)?
            }
        };
        Ok(Player::program(&built, programs.reads_sketches))
    }
}

fn play_case(
    checklist: &Checklist,
    player: &mut Player,
    case: &Case,
    variant: &Variant,
) -> Result<ModelRun, ScriptError> {
    let mut playing = player.start(case, variant.apply(&case.files)).map_err(|cause| {
        ScriptError { line: case.line, cause: format!("the model cannot start this: {cause}") }
    })?;
    let mut run = Interpreter::new(&checklist.library, &mut playing, Role::Model);
    match run.run(&case.steps) {
        Ok(()) | Err(Stop::Passed) => {}
        Err(Stop::Fault(cause)) => return Err(run.error(cause)),
        Err(Stop::Failed { message, .. } | Stop::Untestable(message) | Stop::Broken(message)) => {
            return Err(run.error(format!("the model itself fails here: {message}")));
        }
    }
    run.play_on(EPILOGUE_TICKS);
    let measurements = run.into_measurements();
    let (trace, replay) = playing.finish();
    Ok(ModelRun { measurements, trace, replay })
}

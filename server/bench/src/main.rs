//! `make bench` measures Labcade, Colyseus and bare socket writes, in turns on one machine.
//! `docs/performance.md` gives the method.

mod cluster;
mod crowd;
mod floor;
mod hosted;
mod labcade;
mod machine;
mod marking;
mod rivals;
mod table;
mod term;
mod traces;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use clap::{Parser, value_parser};
use serde_json::Value;
use tempfile::TempDir;

use machine::{Cores, Usage};
use table::Results;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures Labcade beside Colyseus and the floor, and prints Markdown.
#[derive(Parser)]
struct Flags {
    /// The server program
    #[arg(long, env = "LABCADE_SERVER", default_value = "target/optimised/labcade-server")]
    server: PathBuf,
    /// Another labcade-server, which gets the same trials in turn, for a column of ratios
    #[arg(long, value_name = "PATH", conflicts_with = "cluster")]
    baseline: Option<PathBuf>,
    /// The Node.js that runs Colyseus
    #[arg(long, env = "NODE", default_value = "node")]
    node: PathBuf,
    /// How many times each trial is run
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
    /// How long each trial is measured; under 5 leaves out the writing of replays
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u32).range(1..=120))]
    seconds: u32,
    /// Runs only the work whose name has these words, such as "200 playing" or "term"; repeatable
    #[arg(long, value_name = "WORDS")]
    only: Vec<String>,
    /// Measures a cluster instead, which needs nats-server
    #[arg(long, conflicts_with = "only")]
    cluster: bool,
    /// Divides every crowd, for trying the benchmark itself
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..=100))]
    shrink: u32,
    /// Be the floor's server, for this many sockets
    #[arg(long, hide = true)]
    floor: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contender {
    Labcade,
    /// Labcade with a write to every spectator on every tick.
    Unbatched,
    /// Colyseus with this many patches a second.
    Colyseus(u32),
    Floor,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    /// Spectators of one duel between two hard bots.
    Duel(u32),
    /// People who each play the campaign.
    Demolition(u32),
    /// People who each play on a map of this many times the usual area.
    Map(u32),
}

type Trial = (Work, Contender);

/// The trials of one round. Those that are compared stand next to each other.
const ROUND: [Trial; 11] = [
    (Work::Duel(100), Contender::Labcade),
    (Work::Duel(1_000), Contender::Labcade),
    (Work::Duel(1_000), Contender::Colyseus(20)),
    (Work::Duel(1_000), Contender::Colyseus(60)),
    (Work::Duel(1_000), Contender::Floor),
    (Work::Duel(1_000), Contender::Unbatched),
    (Work::Duel(5_000), Contender::Labcade),
    (Work::Demolition(200), Contender::Colyseus(60)),
    (Work::Demolition(200), Contender::Labcade),
    (Work::Demolition(100), Contender::Labcade),
    (Work::Demolition(1_000), Contender::Labcade),
];
/// These run once, for as long as all rounds of another trial. A lone spectator joins at once, so
/// both servers send the same stretch of the duel.
const ONCE: [Trial; 4] = [
    (Work::Duel(1), Contender::Labcade),
    (Work::Duel(1), Contender::Colyseus(60)),
    (Work::Map(1), Contender::Labcade),
    (Work::Map(10), Contender::Labcade),
];
const MAP_PLAYERS: u32 = 100;
/// The name of the work that is no trial, for `--only`.
const LOCKSTEP_WORK: &str = "lockstep, and printing a replay";

/// What one trial measured.
#[derive(Clone)]
struct Sample {
    usage: Usage,
    /// The bytes that each user received each second.
    bytes: f64,
    /// The frames that each spectator received each second.
    frames: f64,
    /// What `labcade-server load --json` printed, or null for Colyseus and the floor.
    report: Value,
}

struct Bench {
    flags: Flags,
    cores: Cores,
    scratch: TempDir,
}

impl Bench {
    /// Returns how many connections a kind of work has in this run.
    fn users(&self, work: Work) -> u32 {
        let users = match work {
            Work::Duel(users) | Work::Demolition(users) => users,
            Work::Map(_) => MAP_PLAYERS,
        };
        users.div_ceil(self.flags.shrink)
    }

    fn describe(&self, work: Work) -> String {
        let users = self.users(work);
        match work {
            Work::Duel(_) => format!("{users} watching a duel"),
            Work::Demolition(_) => format!("{users} playing Demolition Man"),
            Work::Map(times) => format!("{users} playing on {times} × the map"),
        }
    }

    fn is_chosen(&self, name: &str) -> bool {
        self.flags.only.is_empty() || self.flags.only.iter().any(|words| name.contains(words))
    }

    fn rivals(&self) -> rivals::Rivals<'_> {
        rivals::Rivals { bench: self }
    }

    fn labcade(&self) -> Command {
        Command::new(&self.flags.server)
    }

    /// Lists the server programs that are measured: ours, and then any baseline.
    fn programs(&self) -> Vec<&Path> {
        [&self.flags.server].into_iter().chain(&self.flags.baseline).map(AsRef::as_ref).collect()
    }

    /// A trial that fails leaves a gap in the table, and the rest go on.
    fn run(&self) -> Result<()> {
        let Flags { rounds, seconds, .. } = self.flags;
        let mut schedule = Vec::new();
        for round in 0..rounds {
            // Every other round runs backwards, so that a drift in the machine favours no one.
            let mut trials = ROUND.map(|trial| (trial, seconds));
            if round % 2 == 1 {
                trials.reverse();
            }
            schedule.extend(trials);
        }
        schedule.extend(ONCE.map(|trial| (trial, (rounds * seconds).min(120))));
        let mut names = Vec::from_iter(schedule.iter().map(|((work, _), _)| self.describe(*work)));
        names.extend([LOCKSTEP_WORK, hosted::HOSTED_WORK, marking::WORK].map(String::from));
        names.extend(term::TRIALS.map(|(name, _)| name.into()));
        let is_unknown = |words: &&String| !names.iter().any(|name| name.contains(*words));
        if let Some(words) = self.flags.only.iter().find(is_unknown) {
            let names = Vec::from_iter(BTreeSet::from_iter(names)).join("; ");
            return Err(format!("no work has {words:?} in its name. There are: {names}").into());
        }
        schedule.retain(|((work, _), _)| self.is_chosen(&self.describe(*work)));
        if !schedule.is_empty() {
            self.rivals().write_traces()?;
        }

        let programs = self.programs();
        let mut results = Vec::from_iter(programs.iter().map(|_| Results::new(self)));
        let mut failures = 0;
        for (index, &((work, contender), seconds)) in schedule.iter().enumerate() {
            let mut record = |label: &str, sample: Result<Sample>| {
                let trial = format!("{}, {}{label}", self.describe(work), contender.name());
                eprint!("{}/{}: {trial}: ", index + 1, schedule.len());
                match &sample {
                    Ok(sample) => eprintln!("{:.1} % of a core", sample.usage.cpu_percent),
                    Err(error) => eprintln!("failed: {error}"),
                }
                failures += usize::from(sample.is_err());
                sample.ok()
            };
            let shared_sample = match contender {
                Contender::Colyseus(rate) => {
                    record("", self.rivals().measure_colyseus(work, rate, seconds))
                }
                Contender::Floor => record("", self.rivals().measure_floor(work, seconds)),
                Contender::Labcade | Contender::Unbatched => {
                    let is_unbatched = contender == Contender::Unbatched;
                    let flags: &[&str] = if is_unbatched { &["--spectator-batch=1"] } else { &[] };
                    // The programs take turns to go first.
                    for turn in 0..programs.len() {
                        let which = (turn + index) % programs.len();
                        let sample = self.measure_labcade(programs[which], work, flags, seconds);
                        let sample = record(["", " (baseline)"][which], sample);
                        results[which].add((work, contender), sample);
                    }
                    continue;
                }
            };
            for results in &mut results {
                results.add((work, contender), shared_sample.clone());
            }
        }
        if self.is_chosen(LOCKSTEP_WORK) {
            for (results, program) in results.iter_mut().zip(programs) {
                results.matches =
                    Some([self.play_lockstep(program, 15)?, self.play_lockstep(program, 150)?]);
            }
        }
        if !schedule.is_empty() || self.is_chosen(LOCKSTEP_WORK) {
            print!("{}", results[0].markdown(results.get(1))?);
        }
        if self.is_chosen(hosted::HOSTED_WORK) {
            print!("{}", hosted::run(self)?);
        }
        if term::TRIALS.iter().any(|(name, _)| self.is_chosen(name)) {
            print!("{}", term::run(self)?);
        }
        if self.is_chosen(marking::WORK) {
            print!("{}", marking::run(self)?);
        }
        if failures == 0 { Ok(()) } else { Err(format!("{failures} trials failed").into()) }
    }
}

fn run(flags: Flags) -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    if let Some(sockets) = flags.floor {
        return floor::serve(sockets);
    }
    if !flags.server.is_file() {
        return Err(format!("there is no {}; run make bench", flags.server.display()).into());
    }
    if let Some(baseline) = flags.baseline.as_ref().filter(|path| !path.is_file()) {
        return Err(format!("there is no baseline program at {}", baseline.display()).into());
    }
    let bench = Bench { flags, cores: Cores::claim()?, scratch: TempDir::new()? };
    if bench.flags.cluster {
        cluster::ClusterTrials { bench: &bench }.run().map(|text| print!("{text}"))
    } else {
        bench.run()
    }
}

fn main() -> ExitCode {
    if let Err(error) = run(Flags::parse()) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

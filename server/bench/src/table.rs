//! Writes the results as Markdown.

use std::{collections::BTreeMap, fmt::Write, fs, process::Command};

use serde_json::Value;

use crate::{
    Bench,
    Contender::{self, Colyseus, Floor, Labcade, Unbatched},
    Flags, Result, Sample, Trial,
    Work::{self, Demolition, Duel, Map},
    labcade::LockstepMatch,
    machine::{description, output},
    rivals::COLYSEUS,
};

/// A key should show within a tick and 3 ms.
const KEY_TARGET_MS: f64 = 19.7;
/// A figure is marked when it is worse than the baseline's by more than this share.
const TOLERANCE: f64 = 0.1;
const DETAIL_COLUMNS: [&str; 6] = [
    "Work",
    "Server",
    "CPU, % of a core",
    "KiB a user",
    "Bytes a second a user",
    "Frames a second a spectator",
];

pub struct Results<'a> {
    bench: &'a Bench,
    samples: BTreeMap<Trial, Vec<Sample>>,
    /// Two lockstep matches, of which the second is ten times as long.
    pub matches: Option<[LockstepMatch; 2]>,
}

#[derive(Clone, Copy)]
enum Target {
    AtMost(f64),
    AtLeast(f64),
}

struct Row {
    what: String,
    unit: &'static str,
    target: Target,
    measured: f64,
    /// This is false if a trial behind the row lost users or ticks, which would flatter the figure.
    is_whole: bool,
}

impl Contender {
    pub fn name(self) -> String {
        match self {
            Labcade => "Labcade".into(),
            Unbatched => "Labcade, unbatched".into(),
            Colyseus(rate) => format!("Colyseus, {rate} Hz"),
            Floor => "the floor".into(),
        }
    }
}

impl<'a> Results<'a> {
    pub fn new(bench: &'a Bench) -> Self {
        Self { bench, samples: BTreeMap::new(), matches: None }
    }

    /// A trial that failed has no sample, and still gets its row.
    pub fn add(&mut self, trial: Trial, sample: Option<Sample>) {
        self.samples.entry(trial).or_default().extend(sample);
    }

    /// A baseline adds its own figure, and the ratio of ours to that, to each row.
    pub fn markdown(&self, baseline: Option<&Self>) -> Result<String> {
        let table_head = |columns: &[&str], compared: &str| {
            let more = baseline.map(|_| [compared, "Ours ÷ baseline"]);
            let columns = Vec::from_iter(columns.iter().copied().chain(more.into_iter().flatten()));
            format!("\n| {} |\n{}|\n", columns.join(" | "), "| --- ".repeat(columns.len()))
        };
        let mut text = self.heading()? + "\n";
        text += &table_head(&["Measure", "Target", "Measured", "Met"], "Baseline");
        let baseline_rows = baseline.map(Self::rows).unwrap_or_default();
        for (index, row) in self.rows().into_iter().enumerate() {
            let Row { what, unit, target, measured, is_whole } = row;
            if measured.is_nan() && !self.bench.flags.only.is_empty() {
                continue;
            }
            let (bound, limit, is_met) = match target {
                Target::AtMost(limit) => ("≤", limit, measured <= limit),
                Target::AtLeast(limit) => ("≥", limit, measured >= limit),
            };
            let met = match (is_whole, is_met) {
                _ if measured.is_nan() => "not measured",
                (false, _) => "**no**: users or ticks were lost",
                (true, false) => "**no**",
                (true, true) => "yes",
            };
            let digits = if measured < 10.0 { 2 } else { 1 };
            write!(
                text,
                "| {what} | {bound} {limit} {unit} | {measured:.digits$} {unit} | {met} |"
            )?;
            if let Some(Row { measured: theirs, .. }) = baseline_rows.get(index) {
                let ratio = ratio_cell(measured / theirs, target);
                write!(text, " {theirs:.digits$} {unit} | {ratio} |")?;
            }
            text += "\n";
        }
        text += &table_head(&DETAIL_COLUMNS, "Baseline's CPU");
        for &trial in self.samples.keys() {
            text += &self.details(trial);
            if let Some(baseline) = baseline {
                text += &self.compare_cpu(baseline, trial);
            }
            text += "\n";
        }
        let crowd = Duel(1_000);
        if self.samples.contains_key(&(crowd, Labcade)) {
            let delay = |name, at| self.reported((crowd, name), &format!("/tick_delay_ms/{at}"));
            writeln!(
                text,
                "\nWith {}, a tick reaches a spectator in {:.0} ms at the median and {:.0} ms at the \
                 99th percentile;\nunbatched, in {:.0} and {:.0} ms.",
                self.bench.describe(crowd),
                delay(Labcade, "median"),
                delay(Labcade, "p99"),
                delay(Unbatched, "median"),
                delay(Unbatched, "p99"),
            )?;
        }
        if let Some([_, LockstepMatch { ticks, playing, .. }]) = self.matches {
            writeln!(
                text,
                "\nOne client that steps an arena match in lockstep, reading each JSON scene, \
                 plays {:.0} ticks a second.",
                ticks as f64 / playing.as_secs_f64(),
            )?;
        }
        Ok(text)
    }

    fn heading(&self) -> Result<String> {
        let Flags { rounds, seconds, node, .. } = &self.bench.flags;
        let package: Value = fs::read_to_string(format!("{COLYSEUS}/package.json"))?.parse()?;
        Ok(format!(
            "{}, Colyseus {} on Node.js {}; `--rounds {rounds} --seconds {seconds}`.",
            description()?,
            package["dependencies"]["@colyseus/core"].as_str().unwrap_or("?"),
            output(Command::new(node).arg("--version"))?.trim(),
        ))
    }

    fn rows(&self) -> Vec<Row> {
        use Target::{AtLeast, AtMost};
        let row = |work, what: &str, unit, target, measured| Row {
            what: format!("{}: {what}", self.bench.describe(work)),
            unit,
            target,
            measured,
            is_whole: self.is_whole(work),
        };
        let cpu = |work, contender| self.median((work, contender), |it| it.usage.cpu_percent);
        let ratio = |work, over, under| cpu(work, over) / cpu(work, under);
        let saving = |work, rate, least| {
            let what = format!("CPU of Colyseus at {rate} Hz ÷ ours");
            row(work, &what, "×", AtLeast(least), ratio(work, Colyseus(rate), Labcade))
        };
        let timely = |work| {
            let percent = self.reported((work, Labcade), "/timely_ticks_percent");
            row(work, "ticks less than a tick late", "%", AtLeast(99.0), percent)
        };
        let growth = |large, small| {
            let what = format!("CPU ÷ that of {}", self.bench.describe(small));
            row(large, &what, "×", AtMost(11.0), cpu(large, Labcade) / cpu(small, Labcade))
        };
        let (crowd, class) = (Duel(1_000), Demolition(200));
        let delay = self.reported((crowd, Labcade), "/tick_delay_ms/p99");
        let key_delay = self.reported((class, Labcade), "/key_delay_ms/p99");
        // A spectator who is sent fewer frames than the floor's must not flatter the figure.
        let frames = |contender| self.median((crowd, contender), |it| it.frames);
        let unbatched = ratio(crowd, Unbatched, Floor) * frames(Floor) / frames(Unbatched);
        let bytes = |contender| self.median((Duel(1), contender), |it| it.bytes);
        let bytes = bytes(Colyseus(60)) / bytes(Labcade);
        let replay = self.matches.as_ref().map(|[short, long]| Row {
            what: format!("printing a replay of {} ticks ÷ one of {}", long.ticks, short.ticks),
            unit: "×",
            target: AtMost(11.0),
            measured: long.reading.div_duration_f64(short.reading),
            is_whole: true,
        });
        let rows = [
            row(crowd, "delay of 99 % of ticks", "ms", AtMost(100.0), delay),
            row(crowd, "CPU ÷ the floor's", "×", AtMost(0.2), ratio(crowd, Labcade, Floor)),
            saving(crowd, 60, 6.0),
            saving(crowd, 20, 2.5),
            row(crowd, "CPU a frame, unbatched, ÷ the floor's", "×", AtMost(1.5), unbatched),
            row(crowd, "memory a spectator", "KiB", AtMost(10.0), self.kib((crowd, Labcade))),
            row(Duel(1), "bytes of Colyseus at 60 Hz ÷ ours", "×", AtLeast(5.0), bytes),
            saving(class, 60, 5.0),
            row(class, "key edge to its scene, 99 %", "ms", AtMost(KEY_TARGET_MS), key_delay),
            timely(Duel(5_000)),
            timely(Demolition(1_000)),
            growth(crowd, Duel(100)),
            growth(Demolition(1_000), Demolition(100)),
            growth(Map(10), Map(1)),
        ];
        rows.into_iter().chain(replay).collect()
    }

    fn details(&self, trial: Trial) -> String {
        let cpu = self.sorted(trial, |it| it.usage.cpu_percent);
        let range = match cpu[..] {
            [least, .., most] => format!(" ({least:.1}–{most:.1})"),
            _ => String::new(),
        };
        let (work, contender) = trial;
        let has_memory = work != Duel(1) && contender != Floor;
        let kib = has_memory.then(|| format!("{:.1}", self.kib(trial)));
        let frames = self.median(trial, |it| it.frames);
        format!(
            "| {} | {} | {:.1}{range} | {} | {:.0} | {} |",
            self.bench.describe(work),
            contender.name(),
            self.median(trial, |it| it.usage.cpu_percent),
            kib.unwrap_or_default(),
            self.median(trial, |it| it.bytes),
            if frames > 0.0 { format!("{frames:.1}") } else { String::new() },
        )
    }

    fn compare_cpu(&self, baseline: &Self, trial: Trial) -> String {
        if !matches!(trial.1, Labcade | Unbatched) {
            return " | |".into();
        }
        let [ours, theirs] = [self, baseline].map(|it| it.median(trial, |it| it.usage.cpu_percent));
        format!(" {theirs:.1} | {} |", ratio_cell(ours / theirs, Target::AtMost(theirs)))
    }

    fn is_whole(&self, work: Work) -> bool {
        let samples = self.samples.iter().filter(|(trial, _)| trial.0 == work).flat_map(|it| it.1);
        samples.map(|sample| &sample.report).filter(|report| !report.is_null()).all(|report| {
            let is_calm = report["troubles"].as_object().is_some_and(|all| all.is_empty());
            is_calm && report["missed_ticks"] == 0 && report["wrong_scenes"] == 0
        })
    }

    fn kib(&self, trial: Trial) -> f64 {
        self.median(trial, |it| it.usage.grown_kib) / f64::from(self.bench.users(trial.0))
    }

    /// A figure that is missing meets no target.
    fn reported(&self, trial: Trial, pointer: &str) -> f64 {
        let figure = |it: &Sample| it.report.pointer(pointer).and_then(Value::as_f64);
        self.median(trial, |it| figure(it).unwrap_or(f64::NAN))
    }

    fn median(&self, trial: Trial, figure: impl Fn(&Sample) -> f64) -> f64 {
        median(self.sorted(trial, figure))
    }

    fn sorted(&self, trial: Trial, figure: impl Fn(&Sample) -> f64) -> Vec<f64> {
        let mut all: Vec<_> = self.samples.get(&trial).into_iter().flatten().map(figure).collect();
        all.sort_by(f64::total_cmp);
        all
    }
}

/// Returns NaN if there are no figures.
pub fn median(mut all: Vec<f64>) -> f64 {
    all.sort_by(f64::total_cmp);
    let Some(last) = all.len().checked_sub(1) else { return f64::NAN };
    f64::midpoint(all[last / 2], all[all.len() / 2])
}

/// Formats our figure divided by the baseline's. The target tells which way is worse.
fn ratio_cell(ratio: f64, target: Target) -> String {
    let is_worse = match target {
        Target::AtMost(_) => ratio > 1.0 + TOLERANCE,
        Target::AtLeast(_) => ratio < 1.0 - TOLERANCE,
    };
    if is_worse { format!("**{ratio:.2}, worse**") } else { format!("{ratio:.2}") }
}

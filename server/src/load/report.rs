//! The figures of a load test, and the verdict on whether the server holds the class.

use std::{collections::BTreeMap, fmt, time::Duration};

use labcade_storage::report::printable;
use serde::Serialize;

use super::{histogram::Percentiles, stats::Stats, target::Metrics};

/// Past a tenth of a second, a key no longer feels immediate.
const MAX_KEY_DELAY_MS: f64 = 100.0;
/// This allows 100 ms for the usual batch of ticks, and 150 ms for the network.
const MAX_SPECTATOR_DELAY_MS: f64 = 250.0;
const MIN_TIMELY_PERCENT: f64 = 95.0;
/// A server that is less busy than this could hold twice the class.
const SPARE_CAPACITY_BELOW_PERCENT: f64 = 50.0;
/// If the load test's own timers are later than this, they are a large part of the delays that it
/// reports.
const MAX_OWN_DELAY_MS: f64 = 20.0;

/// What a load test learned from the server's `/metrics`.
#[derive(Clone, Copy)]
pub enum ServerMetrics {
    /// The server answered at the start and at the end.
    Read { before: Metrics, after: Metrics },
    /// The server answered at the start, but not at the end.
    StoppedAnswering,
    /// A proxy hides the route, or the user did not wait for the answer. The server is not blamed.
    Unknown,
}

/// The outcome of a load test. It serialises as the output of `--json`, which
/// `docs/performance.md` describes.
#[derive(Default, Serialize)]
pub struct LoadReport {
    pub holds: bool,
    /// The reasons why the server does not hold the class.
    reasons: Vec<String>,
    seconds: f64,
    players: u32,
    spectators: u32,
    #[serde(rename = "troubles")]
    errors: BTreeMap<String, u32>,
    inputs: u64,
    key_delay_ms: Percentiles,
    spectator_delay_ms: Percentiles,
    tick_delay_ms: Percentiles,
    own_delay_ms: Percentiles,
    player_bytes_per_second: f64,
    spectator_bytes_per_second: f64,
    spectator_frames_per_second: f64,
    missed_ticks: u64,
    compared_scenes: u64,
    wrong_scenes: u64,
    timely_ticks_percent: Option<f64>,
    busy_percent: Option<f64>,
}

impl LoadReport {
    pub(super) fn new(stats: Stats, duration: Duration, server: ServerMetrics) -> Self {
        let metrics = match server {
            ServerMetrics::Read { before, after } => Some((before, after)),
            ServerMetrics::StoppedAnswering | ServerMetrics::Unknown => None,
        };
        let Stats { measured, players, spectators, errors } = stats;
        let seconds = duration.as_secs_f64();
        let rate_per_user =
            |total: u64, users: u32| total as f64 / f64::from(users.max(1)) / seconds;
        let timely_percent = |(before, after): (Metrics, Metrics)| {
            let due = after.ticks + after.slipped_ticks - before.ticks - before.slipped_ticks;
            100.0 * (after.timely_ticks - before.timely_ticks) / due.max(1.0)
        };
        let report = Self {
            seconds,
            players,
            spectators,
            errors,
            inputs: measured.inputs,
            key_delay_ms: measured.key_delay.percentiles(),
            spectator_delay_ms: measured.spectator_delay.percentiles(),
            tick_delay_ms: measured.tick_delay.percentiles(),
            own_delay_ms: measured.own_delay.percentiles(),
            player_bytes_per_second: rate_per_user(measured.player_bytes, players),
            spectator_bytes_per_second: rate_per_user(measured.spectator_bytes, spectators),
            spectator_frames_per_second: rate_per_user(measured.spectator_frames, spectators),
            missed_ticks: measured.missed_ticks,
            compared_scenes: measured.compared_scenes,
            wrong_scenes: measured.wrong_scenes,
            timely_ticks_percent: metrics.map(timely_percent),
            busy_percent: metrics.map(|(_, after)| after.busy_percent),
            ..Self::default()
        };
        let mut reasons = report.failed_checks();
        if matches!(server, ServerMetrics::StoppedAnswering) {
            reasons.push("the server had stopped answering by the end".into());
        }
        Self { holds: reasons.is_empty(), reasons, ..report }
    }

    fn failed_checks(&self) -> Vec<String> {
        let (keys, watching) = (self.key_delay_ms, self.spectator_delay_ms);
        let timely = self.timely_ticks_percent.unwrap_or(100.0);
        let is_silent = (self.players > 0 && self.player_bytes_per_second == 0.0)
            || (self.spectators > 0 && self.spectator_bytes_per_second == 0.0);
        // Each player may have an input or two on the way when the test ends.
        let unanswered = self.inputs.saturating_sub(keys.count + 2 * u64::from(self.players));
        let checks = [
            (is_silent, "no scenes came".into()),
            (unanswered * 10 > self.inputs, format!("{unanswered} key presses got no answer")),
            (
                keys.p99 > MAX_KEY_DELAY_MS,
                format!("keys feel slow: over 1 in 100 took more than {MAX_KEY_DELAY_MS} ms"),
            ),
            (
                watching.p99 > MAX_SPECTATOR_DELAY_MS,
                format!("spectators fell more than {MAX_SPECTATOR_DELAY_MS} ms behind"),
            ),
            (
                timely < MIN_TIMELY_PERCENT,
                format!("play stutters: {:.0} % of the server's ticks were late", 100.0 - timely),
            ),
            (self.missed_ticks > 0, format!("{} ticks never arrived", self.missed_ticks)),
            (self.wrong_scenes > 0, format!("{} scenes differed among users", self.wrong_scenes)),
        ];
        let errors = self
            .errors
            .iter()
            .map(|(error, &users)| format!("{}: {}", pluralize(users, "user"), printable(error)));
        errors.chain(checks.into_iter().filter_map(|(fails, why)| fails.then_some(why))).collect()
    }

    fn write_figures(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let delays = [
            ("A key press shows after", self.key_delay_ms),
            ("Spectators are behind by", self.spectator_delay_ms),
        ];
        for (what, Percentiles { median, p99, max, .. }) in
            delays.iter().filter(|(_, delay)| delay.count > 0)
        {
            writeln!(out, "  {what:26}{median:.0} ms (99 % within {p99:.0}, worst {max:.0})")?;
        }
        let bytes = self.player_bytes_per_second * f64::from(self.players)
            + self.spectator_bytes_per_second * f64::from(self.spectators);
        writeln!(out, "  {:26}{:.1} kB a second in all", "Scenes take", bytes / 1e3)?;
        if self.compared_scenes > 0 {
            let Self { compared_scenes, wrong_scenes, missed_ticks, .. } = self;
            let found = format!("{wrong_scenes} wrong, {missed_ticks} missing");
            writeln!(out, "  {:26}{compared_scenes}: {found}", "Scenes checked")?;
        }
        if let Some((timely, busy)) = self.timely_ticks_percent.zip(self.busy_percent) {
            writeln!(out, "  {:26}{busy} % busy; {timely:.1} % of ticks on time", "The server is")?;
        }
        Ok(())
    }
}

impl fmt::Display for LoadReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let players = pluralize(self.players, "player");
        let spectators = pluralize(self.spectators, "spectator");
        writeln!(out, "{players} and {spectators} took part for {:.0} s.\n", self.seconds)?;
        self.write_figures(out)?;
        if self.holds {
            let margin = match self.busy_percent {
                Some(busy) if busy < SPARE_CAPACITY_BELOW_PERCENT => ", with room to spare",
                Some(_) => ", but has little room to spare",
                None => "",
            };
            return writeln!(out, "\nThe server holds this class{margin}.");
        }
        writeln!(out, "\nThe server does not hold this class:")?;
        self.reasons.iter().try_for_each(|reason| writeln!(out, "  - {reason}"))?;
        if self.own_delay_ms.p99 > MAX_OWN_DELAY_MS {
            writeln!(
                out,
                "The machine that ran this test was itself up to {:.0} ms behind, so the server \
                 may be better than it looks. Run the test from another machine.",
                self.own_delay_ms.max
            )?;
        }
        Ok(())
    }
}

fn pluralize(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{LoadReport, Metrics, ServerMetrics, Stats};
    use crate::load::stats::Measurements;

    /// Reports on one player whose 50 inputs were each answered in 10 ms, as altered by `change`.
    /// The server played 600 ticks, or stopped answering if `timely_ticks` is `None`.
    fn report_text(timely_ticks: Option<f64>, change: fn(&mut Measurements)) -> String {
        let mut measured =
            Measurements { inputs: 50, player_bytes: 900, ..Measurements::default() };
        (0..50).for_each(|_| measured.key_delay.add(Duration::from_millis(10)));
        change(&mut measured);
        let zero = Metrics { ticks: 0.0, timely_ticks: 0.0, slipped_ticks: 0.0, busy_percent: 5.0 };
        let server = timely_ticks.map_or(ServerMetrics::StoppedAnswering, |timely_ticks| {
            ServerMetrics::Read {
                before: zero,
                after: Metrics { ticks: 600.0, timely_ticks, ..zero },
            }
        });
        let stats = Stats { measured, players: 1, ..Stats::default() };
        LoadReport::new(stats, Duration::from_secs(10), server).to_string()
    }

    #[test]
    fn each_failed_check_alone_fails_the_test_and_is_named() {
        const SECOND: Duration = Duration::from_secs(1);
        assert!(
            report_text(Some(600.0), |_| {}).ends_with("holds this class, with room to spare.\n")
        );
        for (text, words) in [
            (report_text(None, |_| {}), "had stopped answering"),
            (report_text(Some(540.0), |_| {}), "10 % of the server's ticks"),
            (report_text(Some(600.0), |it| it.key_delay.add(SECOND)), "keys feel slow"),
            (report_text(Some(600.0), |it| it.spectator_delay.add(SECOND)), "spectators fell"),
            (report_text(Some(600.0), |it| it.inputs = 80), "28 key presses got no answer"),
            (report_text(Some(600.0), |it| it.player_bytes = 0), "no scenes came"),
            (report_text(Some(600.0), |it| it.missed_ticks = 3), "3 ticks never arrived"),
            (report_text(Some(600.0), |it| it.wrong_scenes = 2), "2 scenes differed"),
        ] {
            assert!(text.contains("does not hold") && text.contains(words), "{text}");
        }
    }
}

//! What a trial found, and what it means for a class.

use std::{collections::BTreeMap, fmt, time::Duration};

use serde::Serialize;

use super::{Ledger, delays::Spread, target::Metrics};
use crate::report::printable;

/// Past a tenth of a second, a key no longer feels immediate.
const KEY_LIMIT_MS: f64 = 100.0;
/// The usual batch of 100 ms, with as much again and more for the network.
const SPECTATOR_LIMIT_MS: f64 = 250.0;
const LEAST_TIMELY_PERCENT: f64 = 95.0;
/// Above this, twice the class would not fit.
const ROOMY_PERCENT: f64 = 50.0;
/// Timers this late in the load generator are a large part of any delay that it reports.
const OWN_LIMIT_MS: f64 = 20.0;

/// The fields are those of `--json`, which `docs/performance.md` describes.
#[derive(Default, Serialize)]
pub struct Report {
    pub holds: bool,
    /// Why it does not hold.
    reasons: Vec<String>,
    seconds: f64,
    players: u32,
    spectators: u32,
    troubles: BTreeMap<String, u32>,
    inputs: u64,
    key_delay_ms: Spread,
    spectator_delay_ms: Spread,
    tick_delay_ms: Spread,
    own_delay_ms: Spread,
    player_bytes_per_second: f64,
    spectator_bytes_per_second: f64,
    spectator_frames_per_second: f64,
    missed_ticks: u64,
    compared_scenes: u64,
    wrong_scenes: u64,
    timely_ticks_percent: Option<f64>,
    busy_percent: Option<f64>,
}

impl Report {
    /// `before` and `after` are the server's own figures, if it gave them.
    pub(super) fn new(
        ledger: Ledger,
        length: Duration,
        before: Option<Metrics>,
        after: Option<Metrics>,
    ) -> Self {
        let metrics = before.zip(after);
        let Ledger { tally, players, spectators, troubles } = ledger;
        let seconds = length.as_secs_f64();
        let each = |total: u64, users: u32| total as f64 / f64::from(users.max(1)) / seconds;
        let timely = |(before, after): (Metrics, Metrics)| {
            let due = after.ticks + after.slipped_ticks - before.ticks - before.slipped_ticks;
            100.0 * (after.timely_ticks - before.timely_ticks) / due.max(1.0)
        };
        let report = Self {
            seconds,
            players,
            spectators,
            troubles,
            inputs: tally.inputs,
            key_delay_ms: tally.key_delay.spread(),
            spectator_delay_ms: tally.spectator_delay.spread(),
            tick_delay_ms: tally.tick_delay.spread(),
            own_delay_ms: tally.own_delay.spread(),
            player_bytes_per_second: each(tally.player_bytes, players),
            spectator_bytes_per_second: each(tally.spectator_bytes, spectators),
            spectator_frames_per_second: each(tally.spectator_frames, spectators),
            missed_ticks: tally.missed_ticks,
            compared_scenes: tally.compared_scenes,
            wrong_scenes: tally.wrong_scenes,
            timely_ticks_percent: metrics.map(timely),
            busy_percent: metrics.map(|(_, after)| after.busy_percent),
            ..Self::default()
        };
        let mut reasons = report.shortfalls();
        if before.is_some() && after.is_none() {
            reasons.push("the server had stopped answering by the end".into());
        }
        Self { holds: reasons.is_empty(), reasons, ..report }
    }

    fn shortfalls(&self) -> Vec<String> {
        let (keys, watching) = (self.key_delay_ms, self.spectator_delay_ms);
        let timely = self.timely_ticks_percent.unwrap_or(100.0);
        let is_silent = (self.players > 0 && self.player_bytes_per_second == 0.0)
            || (self.spectators > 0 && self.spectator_bytes_per_second == 0.0);
        // Each player may have an input or two on the way when the trial ends.
        let unanswered = self.inputs.saturating_sub(keys.count + 2 * u64::from(self.players));
        let checks = [
            (is_silent, "no scenes came".into()),
            (unanswered * 10 > self.inputs, format!("{unanswered} key presses got no answer")),
            (
                keys.p99 > KEY_LIMIT_MS,
                format!("keys feel slow: over 1 in 100 took more than {KEY_LIMIT_MS} ms"),
            ),
            (
                watching.p99 > SPECTATOR_LIMIT_MS,
                format!("spectators fell more than {SPECTATOR_LIMIT_MS} ms behind"),
            ),
            (
                timely < LEAST_TIMELY_PERCENT,
                format!("play stutters: {:.0} % of the server's ticks were late", 100.0 - timely),
            ),
            (self.missed_ticks > 0, format!("{} ticks never arrived", self.missed_ticks)),
            (self.wrong_scenes > 0, format!("{} scenes differed among users", self.wrong_scenes)),
        ];
        let troubles = self
            .troubles
            .iter()
            .map(|(trouble, &users)| format!("{}: {}", counted(users, "user"), printable(trouble)));
        troubles.chain(checks.into_iter().filter_map(|(fails, why)| fails.then_some(why))).collect()
    }

    fn write_figures(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let delays = [
            ("A key press shows after", self.key_delay_ms),
            ("Spectators are behind by", self.spectator_delay_ms),
        ];
        for (what, Spread { median, p99, max, .. }) in delays.iter().filter(|it| it.1.count > 0) {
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

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let players = counted(self.players, "player");
        let spectators = counted(self.spectators, "spectator");
        writeln!(out, "{players} and {spectators} took part for {:.0} s.\n", self.seconds)?;
        self.write_figures(out)?;
        if self.holds {
            let margin = match self.busy_percent {
                Some(busy) if busy < ROOMY_PERCENT => ", with room to spare",
                Some(_) => ", but has little room to spare",
                None => "",
            };
            return writeln!(out, "\nThe server holds this class{margin}.");
        }
        writeln!(out, "\nThe server does not hold this class:")?;
        self.reasons.iter().try_for_each(|reason| writeln!(out, "  - {reason}"))?;
        if self.own_delay_ms.p99 > OWN_LIMIT_MS {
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

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{Ledger, Metrics, Report};
    use crate::load::Tally;

    /// The verdict on one player who was answered 50 times in 10 ms, after `change`.
    fn verdict(timely_ticks: Option<f64>, change: fn(&mut Tally)) -> String {
        let mut tally = Tally { inputs: 50, player_bytes: 900, ..Tally::default() };
        (0..50).for_each(|_| tally.key_delay.add(Duration::from_millis(10)));
        change(&mut tally);
        let zero = Metrics { ticks: 0.0, timely_ticks: 0.0, slipped_ticks: 0.0, busy_percent: 5.0 };
        let after = timely_ticks.map(|timely_ticks| Metrics { ticks: 600.0, timely_ticks, ..zero });
        let ledger = Ledger { tally, players: 1, ..Ledger::default() };
        Report::new(ledger, Duration::from_secs(10), Some(zero), after).to_string()
    }

    #[test]
    fn each_shortfall_alone_fails_the_trial_and_is_named() {
        const SECOND: Duration = Duration::from_secs(1);
        assert!(verdict(Some(600.0), |_| {}).ends_with("holds this class, with room to spare.\n"));
        for (text, words) in [
            (verdict(None, |_| {}), "had stopped answering"),
            (verdict(Some(540.0), |_| {}), "10 % of the server's ticks"),
            (verdict(Some(600.0), |it| it.key_delay.add(SECOND)), "keys feel slow"),
            (verdict(Some(600.0), |it| it.spectator_delay.add(SECOND)), "spectators fell"),
            (verdict(Some(600.0), |it| it.inputs = 80), "28 key presses got no answer"),
            (verdict(Some(600.0), |it| it.player_bytes = 0), "no scenes came"),
            (verdict(Some(600.0), |it| it.missed_ticks = 3), "3 ticks never arrived"),
            (verdict(Some(600.0), |it| it.wrong_scenes = 2), "2 scenes differed"),
        ] {
            assert!(text.contains("does not hold") && text.contains(words), "{text}");
        }
    }
}

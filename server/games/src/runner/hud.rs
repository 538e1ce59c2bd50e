//! Lays out the stage, and fills in the HUD's values and the banners.

use labcade_shared::{
    Name, Seat, TICKS_PER_SECOND, Tick,
    movement::runner::{PLACE, VIEW_HEIGHT, VIEW_WIDTH},
    scene::{
        Align, Banner, Counter, Phase, Rect, Rgb, SUBPIXELS, Scene, Stage, Values, Whose, Widget,
        WidgetStyle,
    },
};

use super::{
    draw::{RACER_SPRITES, watched},
    level::{Death, Level},
    race::Race,
    racer::{Racer, Status},
    thing::Kind,
};

const TICKS_PER_TENTH: Tick = TICKS_PER_SECOND / 10;
const INK: Rgb = [0x14, 0x12, 0x1f];
const GOLD: Rgb = [0xff, 0xc2, 0x33];

pub fn stage(level: &Level, seats: Seat, is_endless: bool) -> Stage {
    use WidgetStyle::{Bar, Panel, Pips, Plain, PlayerName, Tenths};
    let widget = |style, value, x, y, w, h| Widget::new(style, value, Rect::new(x, y, w, h));
    let aligned = |align, widget| Widget { align, ..widget };
    let coloured = |colour, widget| Widget { colour, ..widget };
    let panel =
        |value, x, y, w, h| coloured(INK, widget(Panel { opacity: 190 }, value, x, y, w, h));
    let progress = || Bar { max: (level.length - PLACE).unsigned_abs() };

    let mut widgets = vec![
        panel("", 0, 0, VIEW_WIDTH, 40),
        widget(Pips, "lives", 8, 6, 72, 16).marked("icon.life", "LIVES"),
        coloured(GOLD, widget(Plain, "treasure", 104, 6, 104, 16).marked("icon.coin", "GOLD")),
        widget(Tenths, "elapsed", 272, 6, 120, 16).marked("icon.clock", "TIME"),
        aligned(Align::Right, widget(Plain, "score", 424, 6, 208, 16).marked("", "SCORE")),
        widget(Plain, "name", 8, 28, 192, 8),
        coloured(GOLD, widget(progress(), "scroll", 208, 28, 424, 8)),
        panel("double_jump", 4, 44, 48, 24),
        widget(Plain, "double_jump", 8, 48, 40, 16).marked("icon.feather", "JUMP"),
        panel("invincible", 56, 44, 48, 24),
        widget(Plain, "invincible", 60, 48, 40, 16).marked("icon.star", "STAR"),
        panel("notice", 140, 76, 360, 28),
        aligned(Align::Centre, widget(Plain, "notice", 140, 82, 360, 16)),
    ];
    widgets.push(Widget::goal_note(match (is_endless, seats) {
        (true, _) => "Jump over pits, spikes and beasts for as long as you can.",
        (false, 1) => "Jump over pits, spikes and beasts, and reach the flag.",
        (false, _) => "Jump over pits, spikes and beasts, and reach the flag first.",
    }));
    widgets.push(Widget::key_note("fast", "run faster", ""));
    if seats > 1 {
        widgets.push(panel("", 504, 44, 132, 10 * i32::from(seats) + 6));
        for (seat, (_, colour)) in (0..seats).zip(RACER_SPRITES) {
            let y = 48 + 10 * i32::from(seat);
            let row = [
                widget(PlayerName, "", 508, y, 64, 8),
                widget(progress(), "scroll", 576, y, 56, 8),
            ];
            widgets.extend(row.map(|it| Widget { whose: Whose::Seat(seat), colour, ..it }));
        }
    }
    Stage {
        width: VIEW_WIDTH as u16,
        height: VIEW_HEIGHT as u16,
        background: INK,
        field: Rect::new(0, 0, VIEW_WIDTH, VIEW_HEIGHT),
        backdrops: vec![(format!("sky.{}", level.theme).into(), 0)],
        world_follows_prediction: true,
        widgets,
        keys: super::INFO.keys.iter().map(|&key| key.into()).collect(),
        ..Stage::default()
    }
}

pub fn values(race: &Race, scene: &mut Scene) {
    scene.hud.shared.set("name", race.level.name.clone());
    if let Some(racer) = race.solo() {
        seat_values(race, racer, scene.tick, &mut scene.hud.shared);
    } else {
        scene.hud.shared.set("winner", race.phase.is_over().then(|| race.leader()).flatten());
        scene.hud.seats.resize_with(race.racers.len(), Values::default);
        for (racer, values) in race.racers.iter().zip(&mut scene.hud.seats) {
            seat_values(race, racer, scene.tick, values);
        }
    }
    let is_resting = race.phase.is_over() || race.next_level_at.is_some();
    scene.banner = is_resting.then(|| match race.solo() {
        Some(racer) => score_banner(race, racer),
        None => race_banner(race, scene),
    });
}

fn seat_values(race: &Race, racer: &Racer, tick: Tick, values: &mut Values) {
    let is_running = racer.status == Status::Running;
    let counter = |of: &Racer, units, per_tick, divisor: u32| Counter {
        units,
        per_tick: if of.status == Status::Running { per_tick } else { 0 },
        divisor: divisor as u16,
        round_up: false,
    };
    let left =
        |until: Tick| (is_running && tick < until).then(|| Counter::seconds_left(until - tick));
    let points = if let Status::Finished(points) = racer.status { Some(points) } else { None };
    let shown = watched(race, racer);
    let view = &shown.mover;
    values
        .set("lives", racer.lives)
        .set("elapsed", counter(racer, racer.attempt.ticks.cast_signed(), 1, TICKS_PER_TENTH))
        .set("treasure", racer.treasure())
        .set("score", racer.score())
        .set("scroll", counter(shown, view.scroll, view.pace(), SUBPIXELS.unsigned_abs()))
        .set("double_jump", left(racer.mover.double_until))
        .set("invincible", left(racer.invincible_until))
        .set("time_points", points.map(|points| points.time))
        .set("treasure_points", points.map(|points| points.treasure))
        .set("lives_points", points.map(|points| points.lives))
        .set("notice", notice(race, racer, tick));
}

fn notice(race: &Race, racer: &Racer, tick: Tick) -> Option<&'static str> {
    if race.phase.is_over() || race.next_level_at.is_some() {
        return None;
    }
    let (death, _) = match racer.status {
        Status::Finished(_) => return Some("WAITING FOR THE REST"),
        Status::Out => return Some("OUT OF LIVES"),
        Status::Running => racer.last_death.filter(|&(_, until)| tick < until)?,
    };
    Some(match death {
        Death::Pit => "YOU FELL! GO AGAIN",
        Death::Wall => "LEFT BEHIND! GO AGAIN",
        Death::Hazard(Kind::Spikes) => "SPIKED! GO AGAIN",
        Death::Hazard(_) => "CAUGHT! GO AGAIN",
    })
}

fn score_banner(race: &Race, racer: &Racer) -> Banner {
    let row =
        |what: &str, amount: String, points: i64| format!("{what:<9}{amount:>7}{points:>8}").into();
    let mut lines: Vec<Name> = Vec::new();
    if let Status::Finished(points) = racer.status {
        lines.push(row("TIME", seconds(racer.attempt.ticks), points.time));
        lines.push(row("TREASURE", racer.attempt.treasure.to_string(), points.treasure));
        lines.push(row("LIVES", racer.lives.to_string(), points.lives));
        let earlier = racer.score() - points.time - points.treasure - points.lives;
        if earlier > 0 {
            lines.push(row("EARLIER", String::new(), earlier));
        }
    }
    lines.push(row("SCORE", String::new(), racer.score()));
    let title = match race.phase {
        Phase::Won => "YOU WIN",
        Phase::Lost => "GAME OVER",
        _ => "LEVEL CLEAR",
    };
    Banner { title: title.into(), lines }
}

fn race_banner(race: &Race, scene: &Scene) -> Banner {
    let name = |seat: Seat| scene.players.get(usize::from(seat)).map_or("", |it| it.name.as_str());
    let title = match (race.phase.is_over(), race.leader()) {
        (true, Some(seat)) => format!("{:.12} WINS", name(seat)).into(),
        (true, None) => "A DRAW".into(),
        (false, _) => "LEVEL CLEAR".into(),
    };
    let row = |racer: &Racer| {
        let time = match racer.status {
            Status::Finished(_) => seconds(racer.race_ticks),
            Status::Out => "OUT".into(),
            Status::Running => "-".into(),
        };
        format!("{:<10.10}{time:>7}{:>7}", name(racer.seat), racer.score()).into()
    };
    Banner { title, lines: race.ranking().into_iter().map(row).collect() }
}

fn seconds(ticks: Tick) -> String {
    let tenths = ticks / TICKS_PER_TENTH;
    format!("{}.{}s", tenths / 10, tenths % 10)
}

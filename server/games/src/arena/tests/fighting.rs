use labcade_shared::scene::Phase;

use super::*;

const WRANGLER_FIRST: &[(&str, &str)] = &[("character0", "wrangler"), ("character1", "engineer")];

#[test]
fn the_gun_fires_the_way_the_keys_point_or_else_ahead() {
    for (keys, way) in [("shoot", (1, 0)), ("shoot up", (0, -1)), ("shoot up left", (-1, -1))] {
        let mut duel = TestDuel::on(&flat());
        let bullet = duel.tap(0, keys).first("bullet");
        assert_eq!((bullet.x.velocity.signum(), bullet.y.velocity.signum()), way);
    }
}

#[test]
fn ten_bullets_kill_and_a_wall_stops_them() {
    let mut duel = TestDuel::on(&flat());
    assert_eq!(duel.tap(0, "shoot").wait(30).hud(1, "health"), 90);
    duel.hold(0, "shoot").until(|duel| duel.hud(0, "kills") == 1);
    let mut duel = TestDuel::on(&floor("     S    #    S"));
    assert_eq!(duel.hold(0, "shoot").wait(100).hud(1, "health"), 100);
}

#[test]
fn magazines_are_changed_on_reload_or_when_empty_while_they_last() {
    let mut duel = TestDuel::on(&flat());
    let ammunition = |duel: &TestDuel| (duel.hud(0, "bullets"), duel.hud(0, "magazines"));
    assert_eq!(ammunition(duel.tap(0, "reload").wait(60)), (12, 3));
    assert_eq!(ammunition(duel.tap(0, "up shoot")), (11, 3));
    assert_eq!(ammunition(duel.tap(0, "reload").wait(50)), (12, 2));
    let shots = duel
        .hold(0, "up shoot")
        .watch(900, |it| it.scene().events.iter().any(|it| it.kind == "shoot"));
    assert_eq!((shots.into_iter().filter(|&shot| shot).count(), ammunition(&duel)), (36, (0, 0)));
}

#[test]
fn a_new_magazine_shows_as_full_although_shoot_is_held() {
    let mut duel = TestDuel::on(&flat());
    duel.hold(0, "up shoot").until(|duel| duel.hud(0, "magazines") == 2);
    assert_eq!(duel.hud(0, "bullets"), 12);
    assert_eq!(duel.wait(1).hud(0, "bullets"), 11);
}

#[test]
fn one_can_run_jump_shoot_and_use_an_ability_at_once() {
    let path = |keys| {
        let mut duel = TestDuel::on(&flat());
        duel.hold(0, "left jump").wait(3).hold(0, keys).watch(30, |duel| duel.at(0))
    };
    assert_eq!(path("shoot pop wizz"), path("reload"));
}

#[test]
fn a_missile_is_slow_kills_in_one_hit_and_has_a_cooldown() {
    let mut duel = TestDuel::on(&flat());
    duel.tap(0, "wizz shoot");
    assert_eq!(duel.first("missile").x.velocity * 2, duel.first("bullet").x.velocity);
    duel.until(|duel| duel.hud(1, "deaths") == 1);
    assert_eq!(duel.tap(0, "wizz").count("missile"), 0);
    duel.hold(0, "wizz").until(|duel| duel.scene().events.iter().any(|it| it.kind == "missile"));
    assert_eq!(duel.scene().tick, 601);
}

#[test]
fn a_turret_falls_fires_into_its_zone_and_wears_out() {
    let mut duel = TestDuel::on(&flat());
    duel.tap(0, "jump").wait(4).tap(0, "pop").wait(40);
    assert_eq!(duel.first("turret").rect().y + 24, 8 * 32);
    assert_eq!(duel.hud(1, "health"), 94);
    let undisturbed = duel.until(|duel| duel.count("turret") == 0);
    let shot_at = TestDuel::on(&flat())
        .tap(0, "pop")
        .tap(1, "left")
        .hold(1, "shoot")
        .until(|it| it.count("turret") == 0);
    assert!(undisturbed > 500 && shot_at < 100, "{undisturbed}, {shot_at}");

    let mut far = TestDuel::on(&floor(&format!("S{}S", " ".repeat(20))));
    assert!(!far.tap(0, "pop").watch(100, |duel| duel.count("bullet") > 0).contains(&true));
}

#[test]
fn a_turret_fires_at_a_raptor_and_its_owner_together() {
    let mut duel = TestDuel::on(&flat());
    assert_eq!(duel.tap(1, "pop").tap(0, "pop").count("bullet"), 2);
}

#[test]
fn a_raptor_turns_at_a_wall_and_kills_on_touch() {
    let mut duel = TestDuel::on(&floor("     S         S   #"));
    assert_eq!(duel.tap(1, "pop").first("raptor").x.velocity, 1200);
    duel.until(|duel| duel.hud(0, "deaths") == 1);
    assert_eq!((duel.count("raptor"), duel.hud(1, "health")), (0, 100));
}

#[test]
fn a_raptor_explodes_when_time_or_shots_end_its_life() {
    let exploded =
        |duel: &TestDuel| duel.scene().events.iter().any(|event| event.kind == "explosion");
    assert_eq!(TestDuel::on(&floor("  S  #   S   #")).tap(1, "pop").until(exploded), 300);
    let mut duel = TestDuel::on(&floor(&format!("S{}S", " ".repeat(20))));
    duel.tap(1, "left").tap(1, "pop").hold(0, "shoot").until(exploded);
    assert_eq!(duel.hud(0, "health"), 100);
}

#[test]
fn a_flask_restores_forty_points_up_to_full_health() {
    for (shots, after) in [(1, 100), (6, 80)] {
        let mut duel = TestDuel::with(&flat(), WRANGLER_FIRST);
        duel.tap(1, "left");
        for _ in 0..shots {
            duel.tap(1, "shoot").wait(30);
        }
        assert_eq!(duel.tap(0, "wizz").hud(0, "health"), after);
    }
}

/// Makes a duel in which seat 0 has just taken this pickup, and stands where the pickup was.
fn after_taking(pickup: &str) -> TestDuel {
    let gal = format!("Once({pickup}){{*({pickup}) True ? Egg :()}}");
    let pack = custom(&floor("  ^  S?        S"), &gal, r#""behaviour":{"pickup":"Once"}"#);
    let mut duel = TestDuel::of(&pack, 0, &[]);
    assert_eq!(duel.wait(1).first("pickup").state, pickup.to_lowercase());
    duel.tap(1, "left").hold(0, "right").until(|duel| duel.count("pickup") == 0);
    duel.release(0, "right").wait(5);
    duel
}

#[test]
fn pickups_change_damage_until_they_wear_off() {
    // Each case has the pickup, the seat that it affects, the seat that shoots, and the health left
    // after one bullet.
    let cases =
        [("Damage", 0, 0, 80), ("Vulnerable", 1, 0, 80), ("Weak", 1, 1, 95), ("Shield", 0, 1, 100)];
    for (pickup, holder, shooter, health) in cases {
        let mut duel = after_taking(pickup);
        assert!(duel.has_effect(holder, &pickup.to_lowercase()));
        assert_eq!(
            duel.tap(shooter, "shoot").wait(30).hud(1 - shooter, "health"),
            health,
            "{pickup}"
        );
        duel.until(|duel| !duel.has_effect(holder, &pickup.to_lowercase()));
        assert_eq!(duel.tap(shooter, "shoot").wait(30).hud(1 - shooter, "health"), health - 10);
    }
}

#[test]
fn pickups_change_speed_and_ammunition_and_no_shield_stops_spikes() {
    // A change of speed is delayed, so that a predicting client hears of it first.
    assert_eq!(after_taking("Speed").hold(0, "right").wait(10).player(0).x.velocity, 1080);
    assert_eq!(after_taking("Speed").hold(0, "right").wait(30).player(0).x.velocity, 2160);
    assert_eq!(after_taking("Slow").hold(1, "right").wait(20).player(1).x.velocity, 540);
    assert_eq!(after_taking("Ammo").hud(0, "magazines"), 5);
    assert_eq!(after_taking("Shield").hold(0, "left").wait(40).hud(0, "deaths"), 1);
}

#[test]
fn which_pickup_appears_is_random_and_a_spot_refills() {
    let pack = testing::pack("arena", PackFiles::single("map.txt", floor("     S?        S")));
    let first = |seed| {
        let mut duel = TestDuel::of(&pack, seed, &[]);
        duel.until(|duel| duel.count("pickup") == 1);
        duel.first("pickup").state.clone()
    };
    assert_eq!((0..60).map(first).collect::<std::collections::BTreeSet<_>>().len(), 7);
    let mut duel = TestDuel::of(&pack, 0, &[]);
    duel.wait(9).hold(0, "right").until(|duel| duel.count("pickup") == 0);
    assert!((300..310).contains(&duel.release(0, "right").until(|duel| duel.count("pickup") == 1)));
}

#[test]
fn most_kills_at_full_time_wins() {
    let mut duel = TestDuel::with(&flat(), &[("duration", "2")]);
    assert_eq!(duel.hud(0, "time"), 2);
    assert_eq!(duel.tap(0, "wizz").until(|duel| duel.run.is_over()), 119);
    assert_eq!(
        (duel.scene().phase, duel.hud(0, "winner"), duel.hud(0, "time")),
        (Phase::Ended, 0, 0)
    );
    assert_eq!(TestDuel::on(&flat()).hud(0, "time"), 210);
}

#[test]
fn a_tie_goes_to_sudden_death_or_to_a_draw_if_time_is_called() {
    let tied = || {
        let mut duel = TestDuel::with(&flat(), &[("duration", "1")]);
        let is_sudden =
            |duel: &TestDuel| duel.scene().hud.shared.get("sudden_death") == Some(&true.into());
        assert_eq!(duel.until(is_sudden), 60);
        duel
    };
    let mut duel = tied();
    duel.wait(200).tap(1, "left").tap(1, "pop").until(|duel| duel.hud(0, "deaths") == 1);
    assert_eq!(duel.hud(0, "winner"), 1);
    let mut duel = tied();
    duel.run.call_time();
    assert_eq!(duel.scene().banner.as_ref().unwrap().title, "DRAW");
    assert_eq!(duel.scene().hud.shared.get("winner"), Some(&Value::Null));
}

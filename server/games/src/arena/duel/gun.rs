//! The gun, which runs an automaton of its own so that its owner can run and shoot at once.

use labcade_shared::{Seat, Tick, scene::Event};

use super::{
    AutomatonRunner,
    player::Player,
    sensors::Observer,
    world::{World, player_id},
};
use crate::arena::{
    gal::{Compass, Direction, Interpreter, Verb},
    roles::Role,
};

pub const MAGAZINE: u8 = 12;
const SPARE_MAGAZINES: u8 = 3;
/// The most spare magazines, which is as many as the HUD has room to show.
const MAX_MAGAZINES: u8 = 99;
const SHOT_TICKS: Tick = 11;
const RELOAD_TICKS: Tick = 50;
const BULLET_DAMAGE: i32 = 10;
/// How long the gun is drawn pointing along a shot that its automaton aimed.
const POSE_TICKS: Tick = 2 * SHOT_TICKS;

pub struct Gun {
    pub interpreter: Interpreter,
    pub bullets: u8,
    pub magazines: u8,
    /// The tick on which the current reload finishes, if there is one.
    pub reload_done_at: Option<Tick>,
    next_shot: Tick,
    /// The direction that `Turn` last pointed the gun in.
    turned: Option<Compass>,
    pose: Option<(Compass, Tick)>,
    /// Whether the gun's automaton has ended, which leaves its owner unarmed until the next life.
    ended: bool,
}

impl Gun {
    pub fn new(tick: Tick) -> Self {
        Self {
            interpreter: Interpreter::starting_at(tick),
            bullets: MAGAZINE,
            magazines: SPARE_MAGAZINES,
            reload_done_at: None,
            next_shot: 0,
            turned: None,
            pose: None,
            ended: false,
        }
    }

    pub fn add_magazines(&mut self, count: u8) {
        self.magazines = (self.magazines + count).min(MAX_MAGAZINES);
    }

    pub fn can_fire(&self, tick: Tick) -> bool {
        self.bullets > 0 && self.reload_done_at.is_none() && tick >= self.next_shot
    }

    pub fn can_reload(&self) -> bool {
        self.bullets < MAGAZINE && self.magazines > 0 && self.reload_done_at.is_none()
    }
}

impl Player {
    fn gun_heading(&self) -> Compass {
        Compass::towards(self.keys.pointing()).or(self.gun.turned).unwrap_or(self.heading)
    }

    /// Returns the direction that the gun is drawn pointing in.
    pub fn gun_pose(&self, tick: Tick) -> Compass {
        let posed = self.gun.pose.filter(|&(_, until)| tick < until);
        posed.map_or_else(|| self.gun_heading(), |(way, _)| way)
    }
}

impl World {
    pub fn step_gun(&mut self, seat: Seat, runner: &mut AutomatonRunner) {
        let tick = self.tick;
        let player = self.player_mut(seat);
        if !player.is_alive() || player.gun.ended {
            return;
        }
        if player.gun.reload_done_at.take_if(|done| tick >= *done).is_some() {
            (player.gun.bullets, player.gun.magazines) = (MAGAZINE, player.gun.magazines - 1);
            // The full magazine shows for a tick, even while `shoot` is held.
            player.gun.next_shot = tick + 1;
        }
        let (hull, interpreter) = (player.avatar.mass.hull, player.gun.interpreter);
        let me = Observer::new(Role::Gun, Some(seat), player_id(seat), hull, player.gun_heading());
        let (interpreter, decision) = runner.step(self, me, interpreter);
        let mut wants_reload = false;
        for (verb, args) in decision.actions {
            let player = self.player_mut(seat);
            let (heading, gun) = (player.gun_heading(), &mut player.gun);
            match verb {
                Verb::Turn => {
                    gun.turned = args.direction.unwrap_or(Direction::RIGHT).resolve(heading)
                }
                Verb::Wizz => wants_reload = true,
                Verb::Pop if gun.can_fire(tick) => {
                    let way = args.way(heading).unwrap_or(heading);
                    (gun.bullets, gun.next_shot) = (gun.bullets - 1, tick + SHOT_TICKS);
                    gun.pose = (way != heading).then_some((way, tick + POSE_TICKS));
                    self.fire_bullet(seat, hull, way.step(), BULLET_DAMAGE);
                    self.events.push(Event::new("shoot"));
                }
                _ => {}
            }
        }
        let gun = &mut self.player_mut(seat).gun;
        (gun.interpreter, gun.ended) = (interpreter, decision.ends);
        if (wants_reload || gun.bullets == 0) && gun.can_reload() && !gun.ended {
            gun.reload_done_at = Some(tick + RELOAD_TICKS);
            self.events.push(Event::new("reload").to(seat));
        }
    }
}

//! The gun, which runs an automaton of its own so that its owner can run and shoot at once.

use labcade_shared::{Seat, Tick, scene::Event};

use super::{Duel, player::Player, sight::Viewer, world::player_id};
use crate::arena::{
    cast::Role,
    gal::{Compass, Direction, Mind, Verb},
};

pub const MAGAZINE: u8 = 12;
const SPARE_MAGAZINES: u8 = 3;
/// As many as the HUD has room for.
const MAX_MAGAZINES: u8 = 99;
const SHOT_TICKS: Tick = 11;
const RELOAD_TICKS: Tick = 50;
const BULLET_DAMAGE: i32 = 10;
/// How long the gun is drawn pointing the way of a shot that its automaton aimed.
const POSE_TICKS: Tick = 2 * SHOT_TICKS;

pub struct Gun {
    pub mind: Mind,
    pub bullets: u8,
    pub magazines: u8,
    /// While a magazine is being changed, when that is done.
    pub reloaded: Option<Tick>,
    next_shot: Tick,
    /// Where `Turn` pointed it.
    turned: Option<Compass>,
    pose: Option<(Compass, Tick)>,
    /// Whether its automaton has ended, which leaves its owner unarmed for this life.
    lost: bool,
}

impl Gun {
    pub fn new(tick: Tick) -> Self {
        Self {
            mind: Mind::born(tick),
            bullets: MAGAZINE,
            magazines: SPARE_MAGAZINES,
            reloaded: None,
            next_shot: 0,
            turned: None,
            pose: None,
            lost: false,
        }
    }

    pub fn add_magazines(&mut self, count: u8) {
        self.magazines = (self.magazines + count).min(MAX_MAGAZINES);
    }

    pub fn can_fire(&self, tick: Tick) -> bool {
        self.bullets > 0 && self.reloaded.is_none() && tick >= self.next_shot
    }

    pub fn can_reload(&self) -> bool {
        self.bullets < MAGAZINE && self.magazines > 0 && self.reloaded.is_none()
    }
}

impl Player {
    fn gun_heading(&self) -> Compass {
        Compass::towards(self.keys.pointing()).or(self.gun.turned).unwrap_or(self.heading)
    }

    /// The way that the gun is drawn pointing.
    pub fn gun_pose(&self, tick: Tick) -> Compass {
        let posed = self.gun.pose.filter(|&(_, until)| tick < until);
        posed.map_or_else(|| self.gun_heading(), |(way, _)| way)
    }
}

impl Duel {
    pub(super) fn step_gun(&mut self, seat: Seat) {
        let tick = self.world.tick;
        let player = self.world.player_mut(seat);
        if !player.is_alive() || player.gun.lost {
            return;
        }
        if player.gun.reloaded.take_if(|done| tick >= *done).is_some() {
            (player.gun.bullets, player.gun.magazines) = (MAGAZINE, player.gun.magazines - 1);
            // The full magazine shows for a tick, even while `shoot` is held.
            player.gun.next_shot = tick + 1;
        }
        let (hull, mind) = (player.avatar.mass.hull, player.gun.mind);
        let me = Viewer::new(Role::Gun, Some(seat), player_id(seat), hull, player.gun_heading());
        let (mind, firing) = self.think(me, mind);
        let mut wants_reload = false;
        for (verb, terms) in firing.orders {
            let player = self.world.player_mut(seat);
            let (heading, gun) = (player.gun_heading(), &mut player.gun);
            match verb {
                Verb::Turn => {
                    gun.turned = terms.direction.unwrap_or(Direction::RIGHT).resolve(heading)
                }
                Verb::Wizz => wants_reload = true,
                Verb::Pop if gun.can_fire(tick) => {
                    let way = terms.way(heading).unwrap_or(heading);
                    (gun.bullets, gun.next_shot) = (gun.bullets - 1, tick + SHOT_TICKS);
                    gun.pose = (way != heading).then_some((way, tick + POSE_TICKS));
                    self.world.fire_bullet(seat, hull, way.step(), BULLET_DAMAGE);
                    self.world.events.push(Event::new("shoot"));
                }
                _ => {}
            }
        }
        let gun = &mut self.world.player_mut(seat).gun;
        (gun.mind, gun.lost) = (mind, firing.ends);
        if (wants_reload || gun.bullets == 0) && gun.can_reload() && !gun.lost {
            gun.reloaded = Some(tick + RELOAD_TICKS);
            self.world.events.push(Event::new("reload").to(seat));
        }
    }
}

//! Pickups, and their timed effects on players.

use labcade_shared::{Name, Seat, TICKS_PER_SECOND, Tick, movement::arena::renew_speed_effect};

use super::world::World;

const EFFECT_TICKS: Tick = 8 * TICKS_PER_SECOND;
/// A shield is shorter than the wait for the next pickup, so that no one can stay shielded.
const SHIELD_TICKS: Tick = 4 * TICKS_PER_SECOND;
const AMMO_MAGAZINES: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pickup {
    Speed,
    Damage,
    Shield,
    Ammo,
    Slow,
    Weak,
    Vulnerable,
}

impl Pickup {
    pub const ALL: [Self; 7] = [
        Self::Speed,
        Self::Damage,
        Self::Shield,
        Self::Ammo,
        Self::Slow,
        Self::Weak,
        Self::Vulnerable,
    ];

    pub fn name(self) -> &'static str {
        ["speed", "damage", "shield", "ammo", "slow", "weak", "vulnerable"][self as usize]
    }

    /// Returns the pickup that `Egg` makes in a state, if the state names one. Files for the
    /// original game write `Pow` for damage, and their `MalusBlock` names each penalty after the
    /// opposite bonus.
    pub fn from_state(automaton: &str, state: &str) -> Option<Self> {
        let state = if state == "Pow" { "damage" } else { state };
        let named = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(state))?;
        Some(match (automaton.starts_with("Malus"), named) {
            (true, Self::Speed) => Self::Slow,
            (true, Self::Damage) => Self::Weak,
            (true, Self::Shield) => Self::Vulnerable,
            _ => named,
        })
    }
}

/// The tick on which each effect on a player wears off.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effects([Tick; Pickup::ALL.len()]);

impl Effects {
    pub fn has(&self, effect: Pickup, tick: Tick) -> bool {
        tick < self.0[effect as usize]
    }

    pub fn names(&self, tick: Tick) -> Vec<Name> {
        let active = Pickup::ALL.into_iter().filter(|&effect| self.has(effect, tick));
        active.map(|effect| Name::new_static(effect.name())).collect()
    }
}

impl World {
    /// Applies a bonus to `taker`, or a penalty to the opponent.
    pub fn apply(&mut self, pickup: Pickup, taker: Seat) {
        let is_penalty = matches!(pickup, Pickup::Slow | Pickup::Weak | Pickup::Vulnerable);
        let tick = self.tick;
        let player = self.player_mut(if is_penalty { 1 - taker } else { taker });
        let renew = |until: &mut Tick| {
            *until = renew_speed_effect(*until, tick);
            *until
        };
        let until = match pickup {
            Pickup::Ammo => return player.gun.add_magazines(AMMO_MAGAZINES),
            Pickup::Speed => renew(&mut player.avatar.fast_until),
            Pickup::Slow => renew(&mut player.avatar.slow_until),
            Pickup::Shield => tick + SHIELD_TICKS,
            _ => tick + EFFECT_TICKS,
        };
        player.effects.0[pickup as usize] = until;
    }
}

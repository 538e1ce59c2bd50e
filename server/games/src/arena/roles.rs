//! Says which automaton each kind of entity runs, and which actions that kind can perform.

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use labcade_shared::Seat;

use super::{
    fighters::{self, Lease},
    gal::{self, Automaton, GalKey, Verb},
};
use crate::{
    pack::{Finding, Report, closest_name},
    play::{Controller, SetupError},
};

pub const DEFAULT_GAL: &str = include_str!("../../../../levels/arena/foundry/default.gal");
pub const EASY_GAL: &str = include_str!("../../../../levels/arena/easy.gal");
pub const HARD_GAL: &str = include_str!("../../../../levels/arena/hard.gal");
/// The GAL key that each of the game's keys presses, unless a pack says otherwise.
const DEFAULT_KEYS: [&str; 10] = ["FL", "FR", "FU", "FD", "SPACE", "f", "r", "d", "q", "w"];

/// The automata of one file.
pub type Automata = Vec<Arc<Automaton>>;

pub static SHIPPED: LazyLock<Automata> =
    LazyLock::new(|| read("default.gal", DEFAULT_GAL).expect("the shipped automata are valid"));

pub fn read(file: &str, text: &str) -> Result<Automata, Finding> {
    Ok(gal::parse(file, text)?.into_iter().map(Arc::new).collect())
}

/// Finds the first automaton with this name.
pub fn named<'a>(automata: &'a Automata, name: &str) -> Option<&'a Arc<Automaton>> {
    automata.iter().find(|automaton| automaton.name == name)
}

/// A kind of entity that runs an automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Player,
    Gun,
    Bullet,
    Missile,
    Turret,
    Raptor,
    Platform,
    /// A place where pickups appear.
    PickupSpot,
}

impl Role {
    pub const ALL: [Self; 8] = [
        Self::Player,
        Self::Gun,
        Self::Bullet,
        Self::Missile,
        Self::Turret,
        Self::Raptor,
        Self::Platform,
        Self::PickupSpot,
    ];

    /// Returns the role's name in a pack's `behaviour` and in scenes.
    pub fn kind(self) -> &'static str {
        ["player", "gun", "bullet", "missile", "turret", "raptor", "platform", "pickup"]
            [self as usize]
    }

    /// Returns the name of the role's shipped automaton.
    pub fn automaton_name(self) -> &'static str {
        ["Player", "Gun", "Bullet", "Missile", "Turret", "Raptor", "Platform", "Pickup"]
            [self as usize]
    }

    pub fn belongs_to_a_seat(self) -> bool {
        !matches!(self, Self::Platform | Self::PickupSpot)
    }

    /// Returns the effort that one step may take. Roles that a map can hold many of get less.
    pub fn effort(self) -> u32 {
        match self {
            Self::Player | Self::Gun => 2_000,
            Self::Bullet | Self::Missile | Self::Turret | Self::Raptor => 400,
            Self::Platform | Self::PickupSpot => 100,
        }
    }

    /// Lists the actions that have an effect in this role, apart from `Wait` and `Add`.
    fn verbs(self) -> &'static [Verb] {
        use Verb::{Egg, Explode, Hit, Jump, Move, Pick, Pop, Seek, Turn, Wizz};
        match self {
            Self::Player => &[Move, Jump, Turn, Pick, Pop, Wizz, Seek],
            Self::Gun => &[Turn, Pop, Wizz],
            Self::Bullet | Self::Missile => &[Move, Turn, Hit, Explode],
            Self::Turret => &[Pop, Wizz],
            Self::Raptor => &[Move, Jump, Turn, Hit, Explode, Wizz],
            Self::Platform => &[Move, Turn],
            Self::PickupSpot => &[Egg],
        }
    }

    /// Warns of what an automaton cannot do in this role.
    pub fn lint(self, file: &str, automaton: &Automaton, report: &mut Report) {
        let (kind, mut seen) = (self.kind(), BTreeSet::new());
        let meant = || self.verbs().iter().chain(&[Verb::Wait, Verb::Add]);
        for (verb, line) in automaton.verbs() {
            if meant().all(|known| *known != verb) && seen.insert(verb) {
                let known: Vec<_> = meant().map(|verb| format!("{verb:?}")).collect();
                let message =
                    format!("{verb:?} does nothing on a {kind}, which can {}", known.join(", "));
                report.warn("no-effect", file, Some(line), message);
            }
        }
        let (limit, costliest) = (self.effort(), automaton.costliest_state());
        if let Some((state, line, effort)) = costliest.filter(|found| found.2 > limit.into()) {
            let message = format!(
                "a step in the state {state:.40} can take an effort of {effort}, and a {kind} \
                 has {limit}; transitions past that limit are not tried"
            );
            report.warn("step-limit", file, Some(line), message);
        }
    }
}

/// The automaton of each role, and the key bindings, for each seat. Platforms and pickup spots use
/// seat 0's automata.
#[derive(Clone)]
pub struct AutomataByRole {
    automata: [[Arc<Automaton>; Role::ALL.len()]; 2],
    pub keys: [[Option<GalKey>; 10]; 2],
    /// Whether each seat runs a user's fighter. The inspector hides a fighter's conditions.
    pub private: [bool; 2],
    leases: Vec<Lease>,
}

impl Default for AutomataByRole {
    fn default() -> Self {
        let shipped = |role: Role| named(&SHIPPED, role.automaton_name()).cloned();
        let automata = Role::ALL.map(|role| shipped(role).expect("every role has an automaton"));
        let keys = DEFAULT_KEYS.map(GalKey::parse);
        Self {
            automata: [automata.clone(), automata],
            keys: [keys.clone(), keys],
            private: [false; 2],
            leases: Vec::new(),
        }
    }
}

impl AutomataByRole {
    pub fn get(&self, role: Role, seat: Option<Seat>) -> &Automaton {
        &self.automata[usize::from(seat.unwrap_or(0))][role as usize]
    }

    /// Gives a role an automaton, for one seat or both.
    pub fn assign(&mut self, role: Role, seat: Option<Seat>, automaton: &Arc<Automaton>) {
        for (automata, each) in self.automata.iter_mut().zip(0..) {
            if seat.is_none_or(|seat| seat == each) {
                automata[role as usize] = automaton.clone();
            }
        }
    }

    /// Returns true if a role behaves as the shipped one does, so that a client can predict it.
    pub fn is_as_shipped(&self, role: Role, seat: Option<Seat>) -> bool {
        let (shipped, index) = (Self::default(), usize::from(seat.unwrap_or(0)));
        self.get(role, seat).same_as(shipped.get(role, seat))
            && (role != Role::Player || self.keys[index] == shipped.keys[index])
    }

    /// Returns a copy in which each bot's or fighter's seat runs that program's `Player` and `Gun`.
    pub fn with_fighters(&self, seats: &[Controller]) -> Result<Self, SetupError> {
        let mut by_role = self.clone();
        for (controller, seat) in seats.iter().zip(0..2) {
            let (name, text) = match controller {
                Controller::Person => continue,
                Controller::Bot(name) => (name, if name == "hard" { HARD_GAL } else { EASY_GAL }),
                Controller::Fighter { name, source } => {
                    by_role.private[usize::from(seat)] = true;
                    (name, source.as_str())
                }
            };
            let (fighter, lease) = fighters::parse(name, text)?;
            by_role.leases.push(lease);
            by_role.assign(Role::Player, Some(seat), &fighter.player);
            if let Some(gun) = &fighter.gun {
                by_role.assign(Role::Gun, Some(seat), gun);
            }
        }
        Ok(by_role)
    }
}

/// Finds the automaton that `file` asks for on `line`, or suggests a similar name.
pub fn find<'a>(
    file: &str,
    line: Option<u32>,
    automata: &'a Automata,
    name: &str,
) -> Result<&'a Arc<Automaton>, Finding> {
    named(automata, name).ok_or_else(|| {
        let hint = closest_name(name, automata.iter().take(200).map(|known| known.name.as_str()));
        let hint = hint.map(|known| format!("; the nearest name is {known}")).unwrap_or_default();
        let message = format!("there is no automaton named {name:.40}{hint}");
        Finding::new("no-such-automaton", file, line, message)
    })
}

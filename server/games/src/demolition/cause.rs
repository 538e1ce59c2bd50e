//! Says how a player died.

use labcade_shared::{
    Seat,
    scene::{Death, Event},
};

use super::map::EnemyKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Fire from this seat's bomb.
    Fire(Seat),
    Enemy(EnemyKind),
    /// A closing wall.
    Crushed,
}

impl Cause {
    /// Reports a death at a point, with its notes.
    pub fn report(self, seat: Seat, (x, y): (i32, i32), events: &mut Vec<Event>) {
        let (code, by, cause, line) = match self {
            Self::Fire(owner) if owner == seat => {
                ("fire", None, "Caught by your own bomb", "{victim} stood too near their own bomb")
            }
            Self::Fire(owner) => ("fire", Some(owner), "Blown up", "{killer} blew up {victim}"),
            Self::Enemy(_) => ("enemy", None, "Caught by an enemy", "An enemy caught {victim}"),
            Self::Crushed => ("crushed", None, "Crushed by a wall", "A wall crushed {victim}"),
        };
        events.push(Event::new(Event::DEATH).at(x, y).to(seat).coded(code));
        events.extend(Death::notes(seat, by, cause, line));
    }
}

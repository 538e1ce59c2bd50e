//! Which differences between states can ever matter. Leaving the rest out keeps a search small.

use std::collections::BTreeMap;

use crate::adventure::{
    state::{Change, Status},
    world::{CLICK, Condition, DROP, ENTER, Place, Rule, ShapeId, TAKE, Test, World},
};

/// What rules can tell about the shapes of one name.
#[derive(Clone, Copy, Default)]
struct Interest {
    /// Where it is and whether it is hidden.
    whereabouts: bool,
    state: bool,
    /// Whether putting it down could ever be better than holding it.
    dropping: bool,
}

pub struct Relevance<'w> {
    world: &'w World,
    names: Vec<Interest>,
}

impl<'w> Relevance<'w> {
    pub fn new(world: &'w World) -> Self {
        let mut this = Self { world, names: vec![Interest::default(); world.namesakes.len()] };
        // A page's rules stand before the world's, and `enter` rules run unasked.
        let lone = world.pages.iter().flat_map(|page| &page.rules).chain(&world.rules);
        lone.for_each(|rule| this.note(rule, true));
        for shape in &world.shapes {
            let acts = |verb: &str| shape.rules.iter().any(|rule| rule.verb == verb);
            let interest = &mut this.names[shape.name_id];
            interest.whereabouts |= !shape.rules.is_empty()
                || shape.door.is_some()
                || shape.home.is_none()
                || world.namesakes[shape.name_id].len() > 1;
            interest.dropping |= acts(TAKE);
            let mut acting = BTreeMap::<_, usize>::new();
            for rule in shape.rules.iter().filter(|rule| rule.changes_things()) {
                *acting.entry(&rule.verb).or_default() += 1;
            }
            for rule in &shape.rules {
                let others = acting.get(&rule.verb).copied().unwrap_or(0);
                let has_built_in = [CLICK, ENTER, TAKE, DROP].contains(&rule.verb.as_str());
                this.note(rule, has_built_in || others > usize::from(rule.changes_things()));
            }
        }
        this
    }

    /// `blocks` says whether the rule, by applying, may keep something else from happening.
    fn note(&mut self, rule: &Rule, blocks: bool) {
        if let Some(object) = rule.object {
            self.names[object].whereabouts = true;
        }
        for &Condition { negated, test, name } in &rule.conditions {
            let interest = &mut self.names[name];
            interest.state |= matches!(test, Test::State(_));
            interest.whereabouts |= !matches!(test, Test::State(_));
            interest.dropping |= test == Test::Here || (test == Test::Has && (negated || blocks));
        }
    }

    pub fn is_worth_taking(&self, shape: ShapeId) -> bool {
        self.world.shapes[shape].takeable && self.interest(shape).whereabouts
    }

    pub fn is_worth_dropping(&self, shape: ShapeId) -> bool {
        self.is_worth_taking(shape) && self.interest(shape).dropping
    }

    /// A value's share of its state's fingerprint, which is the exclusive-or of them all. With 128
    /// bits, two states of one search will not share a fingerprint by chance.
    pub fn fingerprint(&self, value: Change) -> u128 {
        let parts = match value {
            Change::Page(page) => [usize::MAX, page, 0, 0],
            Change::Shape(shape, status) => {
                let [place, hidden, state] = self.essence(shape, status);
                [shape, place, hidden, state]
            }
            Change::Visited(..) => return 0,
        };
        let half = |seed: u64| parts.iter().fold(seed, |hash, &part| scramble(hash ^ part as u64));
        u128::from(half(scramble(1))) << 64 | u128::from(half(scramble(2)))
    }

    /// In how many ways that matter a value differs from how the world began.
    pub fn progress(&self, value: Change) -> i32 {
        let Change::Shape(shape, status) = value else { return 0 };
        let initial = self.essence(shape, Status::initial(&self.world.shapes[shape]));
        self.essence(shape, status).iter().zip(initial).map(|(a, b)| i32::from(*a != b)).sum()
    }

    fn essence(&self, shape: ShapeId, status: Status) -> [usize; 3] {
        let Interest { whereabouts, state, .. } = self.interest(shape);
        let place = match status.place {
            Place::Nowhere => 0,
            Place::Held => 1,
            Place::Page(page) => page + 2,
        };
        let kept = |matters: bool, value: usize| if matters { value } else { 0 };
        [
            kept(whereabouts, place),
            kept(whereabouts, status.hidden.into()),
            kept(state, status.state),
        ]
    }

    fn interest(&self, shape: ShapeId) -> Interest {
        self.names[self.world.shapes[shape].name_id]
    }
}

/// One step of SplitMix64.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

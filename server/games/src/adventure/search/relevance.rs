//! Works out which differences between states can ever matter. Ignoring the rest keeps a search
//! small.

use std::collections::BTreeMap;

use crate::adventure::{
    state::{Change, Status},
    world::{CLICK, Condition, DROP, ENTER, Place, Rule, ShapeId, TAKE, Test, World},
};

/// What matters about the shapes with one name, given the rules that mention them.
#[derive(Clone, Copy, Default)]
struct Relevant {
    /// Whether it matters where the shape is and whether it is hidden.
    location: bool,
    state: bool,
    /// Whether dropping the shape could ever be better than holding it.
    dropping: bool,
}

pub struct Relevance<'w> {
    world: &'w World,
    names: Vec<Relevant>,
    /// How many shapes, rules and conditions were read to work this out.
    pub work: usize,
}

impl<'w> Relevance<'w> {
    pub fn new(world: &'w World) -> Self {
        let names = vec![Relevant::default(); world.shapes_by_name.len()];
        let mut this = Self { world, names, work: world.shapes.len() };
        // Any of these rules may block another: a page's rules override the world's, and `enter`
        // rules run without a command.
        let bare = world.pages.iter().flat_map(|page| &page.rules).chain(&world.rules);
        bare.for_each(|rule| this.add_rule(rule, true));
        for shape in &world.shapes {
            let acts = |verb: &str| shape.rules.iter().any(|rule| rule.verb == verb);
            let relevant = &mut this.names[shape.name_id];
            relevant.location |= !shape.rules.is_empty()
                || shape.door.is_some()
                || shape.home.is_none()
                || world.shapes_by_name[shape.name_id].len() > 1;
            relevant.dropping |= acts(TAKE);
            let mut acting = BTreeMap::<_, usize>::new();
            for rule in shape.rules.iter().filter(|rule| rule.changes_things()) {
                *acting.entry(&rule.verb).or_default() += 1;
            }
            for rule in &shape.rules {
                let others = acting.get(&rule.verb).copied().unwrap_or(0);
                let has_built_in = [CLICK, ENTER, TAKE, DROP].contains(&rule.verb.as_str());
                this.add_rule(rule, has_built_in || others > usize::from(rule.changes_things()));
            }
        }
        this
    }

    /// Records what a rule's conditions depend on. `blocks` says whether the rule, by applying, may
    /// keep something else from happening.
    fn add_rule(&mut self, rule: &Rule, blocks: bool) {
        self.work += 1 + rule.conditions.len();
        if let Some(object) = rule.object {
            self.names[object].location = true;
        }
        for &Condition { negated, test, name } in &rule.conditions {
            let relevant = &mut self.names[name];
            relevant.state |= matches!(test, Test::State(_));
            relevant.location |= !matches!(test, Test::State(_));
            relevant.dropping |= test == Test::Here || (test == Test::Has && (negated || blocks));
        }
    }

    pub fn is_worth_taking(&self, shape: ShapeId) -> bool {
        self.world.shapes[shape].takeable && self.relevant(shape).location
    }

    pub fn is_worth_dropping(&self, shape: ShapeId) -> bool {
        self.is_worth_taking(shape) && self.relevant(shape).dropping
    }

    /// Hashes one value of a state. The state's fingerprint is the exclusive-or of all its values'
    /// hashes. With 128 bits, two states of one search will not share a fingerprint by chance.
    pub fn fingerprint(&self, value: Change) -> u128 {
        let parts = match value {
            Change::Page(page) => [usize::MAX, page, 0, 0],
            Change::Shape(shape, status) => {
                let [place, hidden, state] = self.relevant_parts(shape, status);
                [shape, place, hidden, state]
            }
            Change::Visited(..) => return 0,
        };
        let half = |seed: u64| parts.iter().fold(seed, |hash, &part| split_mix(hash ^ part as u64));
        u128::from(half(split_mix(1))) << 64 | u128::from(half(split_mix(2)))
    }

    /// Counts the ways that matter in which a value differs from how the world began.
    pub fn progress(&self, value: Change) -> i32 {
        let Change::Shape(shape, status) = value else { return 0 };
        let initial = self.relevant_parts(shape, Status::initial(&self.world.shapes[shape]));
        self.relevant_parts(shape, status)
            .iter()
            .zip(initial)
            .map(|(a, b)| i32::from(*a != b))
            .sum()
    }

    fn relevant_parts(&self, shape: ShapeId, status: Status) -> [usize; 3] {
        let Relevant { location, state, .. } = self.relevant(shape);
        let place = match status.place {
            Place::Nowhere => 0,
            Place::Held => 1,
            Place::Page(page) => page + 2,
        };
        let kept = |matters: bool, value: usize| if matters { value } else { 0 };
        [kept(location, place), kept(location, status.hidden.into()), kept(state, status.state)]
    }

    fn relevant(&self, shape: ShapeId) -> Relevant {
        self.names[self.world.shapes[shape].name_id]
    }
}

/// Runs one step of SplitMix64.
fn split_mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

//! Plays a scene forward with the edges that the server has yet to apply.

use labcade_shared::{
    Seat, Tick,
    movement::{self, KeyEdge, Model},
    scene::{Camera, Entity, Scene},
};

/// The most bodies that are stepped by their models. This is a full race, with room to spare.
const MAX_BODIES: usize = 16;

/// An edge that has been sent and not yet acknowledged.
#[derive(Clone, Debug)]
pub(super) struct UnackedEdge {
    pub seat: Seat,
    pub seq: u32,
    pub tick: Tick,
    pub edge: KeyEdge,
}

/// Returns the model that moves an entity, if this client knows it.
pub(super) fn model_of(entity: &Entity) -> Option<&'static dyn Model> {
    movement::model(&entity.body.as_ref()?.model)
}

/// Returns the scenes of `tick - 1` and `tick`, as they will be if nothing unexpected happens after
/// `base`. Other seats' bodies go on with the keys that they hold.
pub(super) fn simulate(base: &Scene, sent: &[UnackedEdge], tick: Tick) -> [Scene; 2] {
    let mut world = base.clone();
    let steered = base.entities.iter().enumerate();
    let steered = steered.filter_map(|(index, it)| Some((index, it.seat?, model_of(it)?)));
    let steered: Vec<_> = steered.take(MAX_BODIES).collect();
    let step = |world: &mut Scene| {
        let before = steered.iter().map(|&(index, seat, _)| {
            let camera = world.views.get(usize::from(seat)).copied();
            (world.entities[index].clone(), camera.unwrap_or(Camera::fixed(world.grid.bounds())))
        });
        let before: Vec<_> = before.collect();
        world.advance();
        for (&(index, seat, model), (mut body, mut camera)) in steered.iter().zip(before) {
            // An edge that has missed its tick applies on the next that the server plays.
            let due = |it: &&UnackedEdge| it.tick.max(base.tick.saturating_add(1)) == world.tick;
            let edges = sent.iter().filter(|it| it.seat == seat).filter(due);
            let edges: Vec<_> = edges.map(|it| it.edge.clone()).collect();
            model.predict(&mut body, &mut camera, world, &edges);
            world.entities[index] = body;
            if let Some(view) = world.views.get_mut(usize::from(seat)) {
                *view = camera;
            }
        }
    };
    (base.tick..tick.saturating_sub(1)).for_each(|_| step(&mut world));
    let before = world.clone();
    step(&mut world);
    [before, world]
}

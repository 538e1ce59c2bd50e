//! Plays a scene forward with the edges that the server has yet to apply.

use labcade_shared::{
    Seat, Tick,
    movement::{self, KeyEdge, Model},
    scene::{Camera, Entity, Scene},
    timeline::{Frame, Point, advance_entity},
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

/// Returns a scene with only its players and the entities that their models read.
pub(super) fn essentials(scene: &Scene) -> Scene {
    let mut models: Vec<_> = scene.entities.iter().filter_map(model_of).take(MAX_BODIES).collect();
    models.dedup_by_key(|model| model.name());
    let is_needed = |it: &&Entity| {
        it.body.is_some() || it.kind == "player" || models.iter().any(|model| model.reads(it))
    };
    Scene {
        entities: scene.entities.iter().filter(is_needed).cloned().collect(),
        match_id: scene.match_id.clone(),
        game: scene.game.clone(),
        stage: scene.stage.clone(),
        grid: scene.grid.clone(),
        hud: scene.hud.clone(),
        views: scene.views.clone(),
        events: Vec::new(),
        log: scene.log.clone(),
        banner: scene.banner.clone(),
        players: scene.players.clone(),
        replaced_sprites: scene.replaced_sprites.clone(),
        ..*scene
    }
}

/// Gives a frame that was predicted from [`essentials`] the rest of the scene's entities, moved on
/// to the frame's tick and drawn `fraction` of the way into it.
pub(super) fn with_bystanders(mut ahead: Frame, scene: &Scene, fraction: f64) -> Frame {
    let ticks = ahead.scene.tick.saturating_sub(scene.tick);
    let entities = std::mem::replace(&mut ahead.scene.entities, scene.entities.clone());
    let mut predicted = entities.into_iter().zip(std::mem::take(&mut ahead.places)).peekable();
    let place = |entity: &mut Entity| match predicted.next_if(|(it, _)| it.id == entity.id) {
        Some((moved, place)) => {
            *entity = moved;
            place
        }
        None => {
            for _ in 1..ticks {
                entity.x.advance();
                entity.y.advance();
            }
            let last_move = advance_entity(entity);
            Point::of(entity).plus(last_move, fraction as f32 - 1.0)
        }
    };
    ahead.places = ahead.scene.entities.iter_mut().map(place).collect();
    ahead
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

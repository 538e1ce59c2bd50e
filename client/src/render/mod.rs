//! Draws any game's scene. Nothing here knows a game.

mod banner;
mod console;
mod effects;
mod marks;
mod pictures;
mod relief;
mod widgets;
mod world;

use labcade_client_core::{Area, Frame, LineEditor, Seconds, Viewer};
use labcade_shared::{
    TICKS_PER_SECOND,
    scene::{self, Entity, EntityId, WidgetStyle},
};
use macroquad::prelude::{Rect, Vec2, vec2};

pub use console::draw_line;
use effects::Effects;
use pictures::{Pictures, Sheet};
use world::World;

use crate::gfx::{Pen, centred, colour, snug_scale};

/// The picture of one match, with what it must remember from frame to frame.
#[derive(Default)]
pub struct MatchView {
    /// Whether to use the 3-D view, where the stage has depth.
    pub in_depth: bool,
    /// Whether to show each entity's `debug` lines.
    pub inspecting: bool,
    /// Whether a menu is over it, so that a banner would only show round its edges.
    pub is_covered: bool,
    /// Where the pointer is, in device pixels.
    pub pointer: Option<Vec2>,
    /// The entity being dragged, and where in its box it was taken.
    pub carried: Option<(EntityId, Vec2)>,
    /// The line being typed, if the viewer can type.
    pub line: Option<LineEditor>,
    /// How many lines back the log is scrolled.
    pub log_scroll: usize,
    pictures: Pictures,
    effects: Effects,
    /// The camera's middle, and how far it has gone if the seam of a wrapping world is ignored.
    camera_travel: (f32, f32),
    /// As last drawn: the field and each inset in device pixels, with the world that it shows.
    windows: Vec<(Rect, Rect)>,
}

impl MatchView {
    /// Takes in the viewer's latest frame. Call it once after each of the viewer's updates.
    pub fn update(&mut self, viewer: &mut Viewer, now: Seconds) {
        self.pictures.add(viewer.take_pictures());
        let Some(frame) = viewer.frame() else { return };
        let pace = viewer.scrubber().map_or(1.0, |it| if it.paused { 0.0 } else { it.speed });
        self.effects.update(frame, pace.into(), now);
        let (last, travelled) = self.camera_travel;
        let middle = area(frame.view).center().x;
        let lap = frame.scene.grid.bounds().w.max(1) as f32;
        let step = middle - last;
        self.camera_travel = (middle, travelled + step - (step / lap).round() * lap);
    }

    /// Draws the whole stage, as large as fits in a rectangle.
    pub fn draw(&mut self, pen: &Pen, place: Rect, viewer: &Viewer, now: Seconds) {
        let Some(frame) = viewer.frame() else { return };
        let stage = &*frame.scene.stage;
        let whole = Rect::new(0.0, 0.0, stage.width.into(), stage.height.into());
        let scale = snug_scale(whole.size(), place.size() * pen.scale()) / pen.scale();
        let pen = pen.showing(whole, centred(place, whole.size() * scale));
        pen.fill(whole, colour::rgb(stage.background));

        self.pictures.prepare(pen.sprites(), &frame.scene);
        let sheet = self.pictures.sheet(pen.sprites(), &frame.scene);
        let (effects, found) = (&self.effects, Default::default());
        let world = World { frame, sheet, effects, carried: self.carried, found };
        let field = rect(stage.field);
        let flat = pen.showing(area(frame.view).offset(self.effects.shake(sheet)), field);
        let mut windows = vec![flat];
        if self.in_depth && stage.has_depth {
            relief::draw(&world, &pen.clipped(field));
        } else {
            let zoom = flat.scale() / pen.scale();
            let travel = if stage.wraps { self.camera_travel.1 } else { frame.view.x * zoom };
            world.draw_backdrops(&pen, field, travel);
            world.draw(&flat);
            let own = viewer.seat().filter(|_| !viewer.shares_keyboard());
            marks::draw(frame, own, &flat, &pen.clipped(field));
        }
        for widget in &stage.widgets {
            let place = rect(widget.place);
            match widget.style {
                WidgetStyle::Inset { world: part } => {
                    let inset = pen.showing(rect(part), place);
                    world.draw(&inset);
                    windows.push(inset);
                }
                WidgetStyle::Log => console::draw_log(&pen, widget, frame, &mut self.log_scroll),
                WidgetStyle::Prompt => {
                    console::draw_prompt(&pen, widget, frame, self.line.as_ref(), now)
                }
                _ => widgets::draw(&pen, widget, frame, sheet),
            }
        }
        self.windows =
            windows.iter().map(|it| (it.screen_rect(it.bounds()), it.bounds())).collect();
        let hovered = self.pointer.and_then(|pixel| self.entity_at(frame, pixel));
        if self.inspecting {
            marks::inspect(frame, hovered.map(|it| it.id), &flat, &pen.clipped(field));
        }
        if let Some(pointer) = self.pointer.map(|pixel| pen.under(pixel)) {
            world.draw_carried(&pen, pointer);
            if let Some(entity) = hovered.filter(|it| !it.name.is_empty() && !self.inspecting) {
                pen.tag(&[&entity.name], pointer - vec2(0.0, 8.0), colour::GOLD);
            }
        }
        if !self.is_covered {
            banner::draw(&pen, field, frame, viewer, now);
        }
    }

    /// The point of the world under a device pixel.
    pub fn world_at(&self, pixel: Vec2) -> Option<Vec2> {
        let (screen, world) = self.windows.iter().rfind(|(screen, _)| screen.contains(pixel))?;
        Some(world.point() + (pixel - screen.point()) * world.size() / screen.size())
    }

    /// The topmost entity under a device pixel that has a name or can be dragged or inspected.
    pub fn entity_at<'a>(&self, frame: &'a Frame, pixel: Vec2) -> Option<&'a Entity> {
        let point = self.world_at(pixel)?;
        let carried = self.carried.map(|(id, _)| id);
        let things = world::things(frame, Rect::new(point.x, point.y, 0.0, 0.0));
        let under = things.iter().filter(|it| it.place.contains(point)).map(|it| it.entity);
        under
            .filter(|it| it.draggable || !it.name.is_empty() || !it.debug.is_empty())
            .rfind(|it| Some(it.id) != carried)
    }
}

/// The clock in ticks, for what moves even while the match stands still.
pub fn ticks(now: Seconds) -> f64 {
    now * f64::from(TICKS_PER_SECOND)
}

fn rect(rect: scene::Rect) -> Rect {
    area(rect.into())
}

fn area(area: Area) -> Rect {
    Rect::new(area.x, area.y, area.w, area.h)
}

//! Draws any game's scene. Nothing here knows a game.

mod annotations;
mod banner;
mod card;
mod console;
mod effects;
#[cfg(target_arch = "wasm32")]
mod excerpt;
mod notes;
mod pictures;
mod program;
mod view_3d;
mod widgets;
mod world;

use labcade_client_core::{Area, Frame, LineEditor, Seconds, Viewer};
use labcade_shared::{
    Name, Seat, TICKS_PER_SECOND,
    program::is_program,
    scene::{self, Entity, EntityId, WidgetStyle},
};
use macroquad::prelude::{Rect, Vec2, vec2};

pub use banner::card as phase_card;
pub use card::{Anchor, Card};
pub use console::draw_line;
use effects::Effects;
#[cfg(target_arch = "wasm32")]
pub use excerpt::Excerpt;
pub use notes::draw_notes;
use pictures::{Pictures, Sheet};
use world::World;

use crate::gfx::{Painter, centred, colour, fit_scale};

/// Draws one match, and holds what must be remembered from frame to frame.
#[derive(Default)]
pub struct MatchView {
    /// Whether to use the 3-D view, where the stage has depth.
    pub is_3d: bool,
    /// Whether to show each entity's `debug` lines, and bots' notes.
    pub inspecting: bool,
    /// Whether the caller draws the phase's card itself.
    pub omits_card: bool,
    /// The caps to draw on meters, each with its seat and its key.
    pub key_caps: Vec<(Seat, Name, String)>,
    /// Where the pointer is, in device pixels.
    pub pointer: Option<Vec2>,
    /// The entity being dragged, and the point in its box where it was grabbed.
    pub dragged: Option<(EntityId, Vec2)>,
    /// The line being typed, if the viewer can type.
    pub line: Option<LineEditor>,
    /// How many lines back the log is scrolled.
    pub log_scroll: usize,
    pictures: Pictures,
    effects: Effects,
    /// The x of the camera's middle, and the total distance it has moved, ignoring the seam of a
    /// wrapping world.
    camera_travel: (f32, f32),
    /// The field and each inset as last drawn: a rectangle of device pixels, and the part of the
    /// world that it shows.
    viewports: Vec<(Rect, Rect)>,
    /// The stage and its field as last drawn, in device pixels.
    pub drawn: [Rect; 2],
}

impl MatchView {
    /// Reads the viewer's latest frame. Call this once after each of the viewer's updates.
    pub fn update(&mut self, viewer: &mut Viewer, now: Seconds) {
        let arrived = viewer.take_pictures();
        let Some(frame) = viewer.frame() else { return };
        self.pictures.add(&frame.scene, arrived);
        let speed = viewer.scrubber().map_or(1.0, |it| if it.paused { 0.0 } else { it.speed });
        self.effects.update(frame, speed.into(), now);
        let (last, travelled) = self.camera_travel;
        let middle = area(frame.view).center().x;
        let world_width = frame.scene.grid.bounds().w.max(1) as f32;
        let step = middle - last;
        self.camera_travel =
            (middle, travelled + step - (step / world_width).round() * world_width);
    }

    /// Draws the whole stage, as large as fits in a rectangle.
    pub fn draw(&mut self, painter: &Painter, place: Rect, viewer: &Viewer, now: Seconds) {
        let Some(frame) = viewer.frame() else { return };
        let stage = &*frame.scene.stage;
        let whole = Rect::new(0.0, 0.0, stage.width.into(), stage.height.into());
        let scale = fit_scale(whole.size(), place.size() * painter.scale()) / painter.scale();
        let painter = painter.viewport(whole, centred(place, whole.size() * scale));
        painter.fill(whole, colour::rgb(stage.background));
        if is_program(&frame.scene) {
            // A world that is smaller than its field must show where it ends.
            let inside = painter.viewport(area(frame.view), rect(stage.field));
            painter.fill(whole, colour::INK);
            inside.fill(inside.bounds(), colour::rgb(stage.background));
        }

        self.pictures.prepare(painter.sprites(), &frame.scene);
        let sheet = self.pictures.sheet(painter.sprites(), &frame.scene);
        let (effects, art_cache) = (&self.effects, Default::default());
        let world = World { frame, sheet, effects, dragged: self.dragged, art_cache };
        let field = rect(stage.field);
        self.drawn = [whole, field].map(|place| painter.screen_rect(place));
        let shake = if painter.reduces_motion() { Vec2::ZERO } else { self.effects.shake(sheet) };
        let flat = painter.viewport(area(frame.view).offset(shake), field);
        let mut viewports = vec![flat];
        if self.is_3d && stage.has_depth {
            view_3d::draw(&world, &painter.clipped(field));
        } else {
            let zoom = flat.scale() / painter.scale();
            let travel = if stage.wraps { self.camera_travel.1 } else { frame.view.x * zoom };
            world.draw_backdrops(&painter, field, travel);
            world.draw(&flat);
            annotations::draw(frame, viewer, &flat, &painter.clipped(field));
        }
        for widget in &stage.widgets {
            let place = rect(widget.place);
            match widget.style {
                WidgetStyle::Inset { world: part } => {
                    let inset = painter.viewport(rect(part), place);
                    world.draw(&inset);
                    viewports.push(inset);
                }
                WidgetStyle::Log => {
                    console::draw_log(&painter, widget, frame, &mut self.log_scroll)
                }
                WidgetStyle::Prompt => {
                    console::draw_prompt(&painter, widget, frame, self.line.as_ref(), now)
                }
                _ => widgets::draw(&painter, widget, frame, sheet, &self.key_caps),
            }
        }
        self.viewports =
            viewports.iter().map(|it| (it.screen_rect(it.bounds()), it.bounds())).collect();
        let hovered = self.pointer.and_then(|pixel| self.entity_at(frame, pixel));
        if self.inspecting {
            let over = painter.clipped(field);
            notes::draw_marks(frame, &viewer.bot_notes(), &flat, &over);
            annotations::inspect(frame, viewer, hovered.map(|it| it.id), &flat, &over);
        }
        if let Some(pointer) = self.pointer.map(|pixel| painter.screen_to_local(pixel)) {
            world.draw_dragged(&painter, pointer);
            if let Some(entity) = hovered.filter(|it| !it.name.is_empty() && !self.inspecting) {
                painter.tooltip(&[&entity.name], pointer - vec2(0.0, 8.0), colour::GOLD);
            }
        }
        banner::draw_countdown(&painter, field, &frame.scene);
        if !self.omits_card
            && let Some(card) = banner::card(viewer)
        {
            card.draw(&painter, field);
        }
    }

    /// Returns the device pixel that shows a point of the world, unless the view is in 3-D.
    pub fn pixel_of(&self, frame: &Frame, point: Vec2) -> Option<Vec2> {
        let is_flat = !(self.is_3d && frame.scene.stage.has_depth);
        let (screen, seen) = self.viewports.first().filter(|_| is_flat)?;
        let copy =
            world::copies(&frame.scene, Rect::new(point.x, point.y, 0.0, 0.0), *seen).next()?;
        Some(screen.point() + (copy.point() - seen.point()) * screen.size() / seen.size())
    }

    /// Returns the point of the world under a device pixel.
    pub fn world_at(&self, pixel: Vec2) -> Option<Vec2> {
        let (screen, world) = self.viewports.iter().rfind(|(screen, _)| screen.contains(pixel))?;
        Some(world.point() + (pixel - screen.point()) * world.size() / screen.size())
    }

    /// Returns the topmost entity under a device pixel that has a name or can be dragged or
    /// inspected.
    pub fn entity_at<'a>(&self, frame: &'a Frame, pixel: Vec2) -> Option<&'a Entity> {
        let point = self.world_at(pixel)?;
        let dragged = self.dragged.map(|(id, _)| id);
        let entities = world::placed_where(frame, Rect::new(point.x, point.y, 0.0, 0.0), |it| {
            (it.draggable || !it.name.is_empty() || !it.debug.is_empty()) && Some(it.id) != dragged
        });
        entities.iter().rfind(|it| it.place.contains(point)).map(|it| it.entity)
    }
}

/// Converts the clock to ticks, for animations that run even while the match stands still.
pub fn ticks(now: Seconds) -> f64 {
    now * f64::from(TICKS_PER_SECOND)
}

fn rect(rect: scene::Rect) -> Rect {
    area(rect.into())
}

fn area(area: Area) -> Rect {
    Rect::new(area.x, area.y, area.w, area.h)
}

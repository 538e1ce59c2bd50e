//! Draws parts of a scene that a page supplies. The editor copies them from the canvas, so its
//! picture is drawn by the code that draws a match.

use labcade_shared::{Name, codec::Decoder};
use macroquad::{math::Rect, window::next_frame};
use serde::Deserialize;

use super::page;
use crate::{
    gfx::{Gfx, Painter},
    render::Excerpt,
};

/// Left, top, width and height.
type Area = [f32; 4];

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Request {
    /// The page's next file is a keyframe.
    Scene,
    /// The page's next file is the picture with this hash.
    Picture { hash: Name },
    /// Draws a part of the world in a part of the canvas, with faint sprites over it.
    World { seen: Area, place: Area, sprites: Vec<(Name, Area)> },
    /// Draws a sprite in a part of the canvas.
    Icon { sprite: Name, place: Area },
}

/// Answers all waiting requests on each frame, in order.
pub async fn run() {
    let (gfx, mut excerpt) = (Gfx::new(), Excerpt::default());
    loop {
        gfx.frame(|painter| {
            while let Some(request) = page::next_message() {
                answer(&mut excerpt, &painter, request);
            }
        });
        page::page_frame_done();
        next_frame().await;
    }
}

fn answer(excerpt: &mut Excerpt, painter: &Painter, request: Request) {
    let rect = |[x, y, w, h]: Area| Rect::new(x, y, w, h);
    match request {
        Request::Scene => {
            let (mut decoder, keyframe) =
                (Decoder::default(), page::next_file().unwrap_or_default());
            let is_whole = decoder.decode(&keyframe, |_| {}).is_ok();
            excerpt.set_scene(decoder.scene().filter(|_| is_whole).cloned().unwrap_or_default());
        }
        Request::Picture { hash } => {
            excerpt.add_picture(hash, page::next_file().unwrap_or_default())
        }
        Request::World { seen, place, sprites } => {
            let painter = painter.viewport(rect(seen), rect(place));
            excerpt.draw(&painter);
            for (name, place) in sprites {
                excerpt.draw_sprite(&painter, &name, rect(place), false);
            }
        }
        Request::Icon { sprite, place } => excerpt.draw_sprite(painter, &sprite, rect(place), true),
    }
}

//! Draws single ticks of the replays that a page supplies. A student's report copies them from the
//! canvas, so that one client serves all of its pictures, with no server.

use std::collections::VecDeque;

use labcade_client_core::{Client, Control, Seconds, Target, Viewer};
use labcade_shared::Tick;
use macroquad::window::next_frame;
use serde::Deserialize;
use serde_json::json;

use super::page;
use crate::{
    gfx::{Gfx, Painter},
    render::MatchView,
};

/// A report plays two replays at once. Any other is opened again when it is wanted.
const MAX_OPEN: usize = 2;
/// The viewers' clock moves on by this much for each picture, so that cameras come to rest.
const SETTLING_TIME: Seconds = 10.0;

/// The page's request for a picture. Replays are numbered in the order that the page sent them.
#[derive(Deserialize)]
struct Request {
    replay: usize,
    tick: Tick,
}

struct OpenReplay {
    number: usize,
    viewer: Viewer,
    view: MatchView,
}

impl OpenReplay {
    fn new(client: &Client, number: usize, file: &[u8], now: Seconds) -> Self {
        let mut viewer = Viewer::new(client, Target::ReplayFile(file.to_vec()), now);
        viewer.control(Control::Step(0), now);
        Self { number, viewer, view: MatchView::default() }
    }

    /// Draws a tick, and tells the page where on the canvas it is.
    fn draw(&mut self, painter: &Painter, tick: Tick, now: Seconds) {
        self.viewer.control(Control::Seek(tick), now);
        self.viewer.update(now);
        self.view.update(&mut self.viewer, now);
        self.view.draw(painter, painter.bounds(), &self.viewer, now);
        let [stage, _] = self.view.drawn;
        let scrubber = self.viewer.scrubber();
        page::post_message(&json!({
            "type": "still",
            "place": [stage.x, stage.y, stage.w, stage.h],
            "ticks": scrubber.map(|it| it.ticks),
        }));
    }
}

/// Answers at most one request on each frame.
pub async fn run(client: Client) {
    let gfx = Gfx::new();
    let (mut files, mut open) = (Vec::new(), VecDeque::<OpenReplay>::new());
    let mut now = 0.0;
    loop {
        files.extend(std::iter::from_fn(page::next_file));
        if let Some(Request { replay, tick }) = page::next_message()
            && let Some(file) = files.get(replay)
        {
            now += SETTLING_TIME;
            let known = open.iter().position(|it| it.number == replay);
            let known = known.and_then(|index| open.remove(index));
            let mut shown = known.unwrap_or_else(|| OpenReplay::new(&client, replay, file, now));
            gfx.frame(|painter| shown.draw(&painter, tick, now));
            open.push_front(shown);
            open.truncate(MAX_OPEN);
        }
        page::page_frame_done();
        next_frame().await;
    }
}

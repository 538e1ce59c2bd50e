//! Says what has changed in a match since it last spoke.

use labcade_client_core::{LogLine, Viewer, key_guide};
use labcade_shared::{
    Name,
    scene::{Death, Log, Phase, Scene, Tally},
};

use super::board;
use crate::view::{Sprites, hud_sentence};

#[derive(Default)]
pub struct Narrator {
    match_id: Name,
    log: Log,
    /// The scene that was last described as a board.
    board: Option<Scene>,
    /// The lines about the room and the match's end that have been said and still hold.
    standing: Vec<String>,
}

impl Narrator {
    pub fn news(&mut self, viewer: &Viewer, sprites: &Sprites) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(frame) = viewer.frame() {
            let scene = &frame.scene;
            let is_typed = viewer.controls().is_some_and(|controls| controls.typing);
            if self.match_id != scene.match_id {
                *self = Self { match_id: scene.match_id.clone(), ..Self::default() };
                lines.extend(scene.stage.goal().filter(|_| !is_typed).map(String::from));
                lines.extend((!is_typed).then(|| commands(viewer)));
            }
            lines.extend(
                Death::all(&frame.events).iter().map(|it| format!("{}.", it.feed(&scene.players))),
            );
            if let Some(Tally { title, rows }) = Tally::of(&frame.events) {
                lines.push(title.into());
                lines.extend(rows.iter().map(|(what, points)| format!("{what}: {points}")));
            }
            lines.extend(self.new_log_lines(&scene.log));
            let is_same = |it: &Scene| it.entities == scene.entities && it.hud == scene.hud;
            if !is_typed && !self.board.as_ref().is_some_and(is_same) {
                lines.push(hud_sentence(frame, sprites));
                if !scene.phase.is_over() {
                    lines.extend(board::describe(scene, self.board.as_ref(), frame.seat, false));
                }
                self.board = Some(scene.clone());
            }
        }
        let standing = standing_lines(viewer);
        lines.extend(standing.iter().filter(|line| !self.standing.contains(line)).cloned());
        self.standing = standing;
        lines
    }

    /// Returns the lines after the longest stretch with which the old log ends and the new begins.
    fn new_log_lines(&mut self, log: &Log) -> Vec<String> {
        let old = std::mem::replace(&mut self.log, log.clone());
        let is_overlap = |&count: &usize| {
            old.lines().skip(old.lines().len() - count).eq(log.lines().take(count))
        };
        let known = (0..=old.lines().len()).rev().find(is_overlap).unwrap_or(0);
        log.lines().skip(known).map(|line| LogLine::of(line).text().into()).collect()
    }
}

/// Answers a word that is not one of the game's keys.
pub fn answer(viewer: &Viewer, word: &str) -> Vec<String> {
    match (word, viewer.frame(), viewer.controls()) {
        ("look" | "board", Some(frame), _) => {
            board::describe(&frame.scene, None, frame.seat, word == "board")
        }
        ("help", _, Some(controls)) => {
            controls.help.iter().cloned().chain([commands(viewer)]).collect()
        }
        _ => vec![commands(viewer)],
    }
}

fn commands(viewer: &Viewer) -> String {
    let keys =
        key_guide(viewer).into_iter().take(1).flatten().map(|hint| format!("{}, ", hint.action));
    format!("Type {}look, board, help or quit.", keys.collect::<String>())
}

fn standing_lines(viewer: &Viewer) -> Vec<String> {
    let status = viewer.status();
    let trouble = status.message().filter(|it| !it.starts_with("Connecting"));
    let told = [trouble, viewer.announcement(), viewer.notice()].into_iter().flatten();
    let mut lines: Vec<String> = told.map(String::from).chain(viewer.contest_label()).collect();
    if let Some(scene) = viewer.frame().map(|frame| &frame.scene) {
        if scene.phase == Phase::Waiting {
            lines.extend(
                viewer.welcome().map(|it| format!("Waiting for players in room {}.", it.room)),
            );
        }
        let banner = viewer.pause_banner().or(scene.banner.clone()).into_iter();
        lines
            .extend(banner.flat_map(|it| [it.title].into_iter().chain(it.lines)).map(String::from));
        lines.extend(viewer.ranking_lines());
        lines.extend(
            viewer.may_play_again().then(|| "The match is over. Type again or quit.".into()),
        );
    }
    lines.extend(viewer.question().map(|it| format!("{} {} Type yes or no.", it.title, it.text)));
    lines
}

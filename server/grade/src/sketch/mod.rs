//! Reads a sketch's drawing as a scene of Demolition Man.

use labcade_game_api::pack::PackFiles;
use labcade_shared::scene::Scene;

pub struct Reading;

impl Reading {
    pub fn new(_: &PackFiles) -> Self {
        Self
    }

    pub fn read(&mut self, drawn: &Scene) -> Scene {
        drawn.clone()
    }

    pub fn key(name: &str) -> &str {
        if name == "bomb" { "space" } else { name }
    }
}

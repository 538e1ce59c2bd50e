//! Reads and changes the choices that only the window and the browser have.

use labcade_client_core::Client;

use crate::platform;

const VIEW_3D: &str = "3d";
const MUSIC: &str = "music";
const LESS_MOTION: &str = "less-motion";
/// The music's volume moves in steps of this many per cent.
const MUSIC_STEP: i32 = 25;
const DEFAULT_MUSIC: i32 = 50;

fn get(client: &Client, name: &str) -> Option<String> {
    client.settings().preferences.get(name).cloned()
}

fn set(client: &Client, name: &str, value: Option<&str>) {
    client.change_settings(|settings| match value {
        Some(value) => drop(settings.preferences.insert(name.into(), value.into())),
        None => drop(settings.preferences.remove(name)),
    });
}

pub fn is_3d(client: &Client) -> bool {
    get(client, VIEW_3D).is_some()
}

pub fn set_3d(client: &Client, is_on: bool) {
    set(client, VIEW_3D, is_on.then_some("on"));
}

/// Returns the music's volume, in per cent.
pub fn music(client: &Client) -> i32 {
    get(client, MUSIC).and_then(|it| it.parse().ok()).unwrap_or(DEFAULT_MUSIC).clamp(0, 100)
}

/// Makes the music louder or softer. After the loudest comes silence.
pub fn step_music(client: &Client, steps: i32) {
    let volume = (music(client) / MUSIC_STEP + steps).rem_euclid(100 / MUSIC_STEP + 1) * MUSIC_STEP;
    set(client, MUSIC, Some(&volume.to_string()));
}

/// Returns whether to reduce motion. The system decides, unless the user has.
pub fn reduces_motion(client: &Client) -> bool {
    get(client, LESS_MOTION).map_or_else(platform::prefers_reduced_motion, |it| it == "on")
}

pub fn toggle_motion(client: &Client) {
    let is_on = !reduces_motion(client);
    let is_own_choice = is_on != platform::prefers_reduced_motion();
    set(client, LESS_MOTION, is_own_choice.then_some(if is_on { "on" } else { "off" }));
}

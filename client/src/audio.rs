//! Plays the synthesised sounds.

use std::{
    pin::Pin,
    task::{Context, Poll, Waker},
};

use labcade_art::{Library, UI_SHEET};
use macroquad::audio::{Sound, load_sound_from_bytes, play_sound_once};

const SOUNDS: &str = include_str!(concat!(env!("OUT_DIR"), "/sounds.txt"));

type Loading = Pin<Box<dyn Future<Output = Result<Sound, macroquad::Error>>>>;

/// The sound player. It synthesises one sound each frame, starting with those of the game on
/// screen, so that nothing waits for them.
pub struct Audio {
    /// Whether sounds play. This is false while muted, or without a sound card.
    pub is_on: bool,
    /// The id of the game on screen.
    pub game: String,
    unsynthesised: Vec<(String, labcade_art::Sound)>,
    loading: Vec<(String, String, Loading)>,
    ready: Library<Sound>,
}

impl Audio {
    pub fn new() -> Self {
        let library = Library::sounds(SOUNDS).expect("the build checked the sounds");
        Self {
            is_on: false,
            game: String::new(),
            unsynthesised: library
                .iter()
                .map(|(sheet, _, sound)| (sheet.into(), sound.clone()))
                .collect(),
            loading: Vec::new(),
            ready: Library::default(),
        }
    }

    /// Synthesises and loads the next sound. Call this on each frame.
    pub fn update(&mut self) {
        let of_sheet =
            |wanted: &str| self.unsynthesised.iter().position(|(sheet, _)| sheet == wanted);
        if let Some(next) =
            of_sheet(&self.game).or_else(|| of_sheet(UI_SHEET)).filter(|_| self.is_on)
        {
            let (sheet, sound) = self.unsynthesised.swap_remove(next);
            let wav = sound.wav();
            let loading = Box::pin(async move { load_sound_from_bytes(&wav).await });
            self.loading.push((sheet, sound.name, loading));
        }
        self.loading.retain_mut(|(sheet, name, loading)| {
            let progress = loading.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            if let Poll::Ready(Ok(sound)) = &progress {
                self.ready.insert(sheet, name, sound.clone());
            }
            progress.is_pending()
        });
    }

    /// Plays the sound `KIND.CODE`, or else `KIND`. Returns true if a sound was played.
    pub fn play(&self, game: &str, kind: &str, code: &str) -> bool {
        let sound = self.ready.find(game, kind, code, "").filter(|_| self.is_on);
        if let Some(sound) = sound {
            play_sound_once(sound);
        }
        sound.is_some()
    }
}

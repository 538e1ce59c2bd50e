//! Plays the synthesised sounds.

use std::{
    pin::Pin,
    task::{Context, Poll, Waker},
};

use labcade_art::{Library, UI_SHEET};
use macroquad::audio::{
    PlaySoundParams, Sound, load_sound_from_bytes, play_sound, play_sound_once, set_sound_volume,
    stop_sound,
};

const SOUNDS: &str = include_str!(concat!(env!("OUT_DIR"), "/sounds.txt"));

/// The name of the sound that is a game's tune.
const MUSIC: &str = "music";

type Loading = Pin<Box<dyn Future<Output = Result<Sound, macroquad::Error>>>>;

/// The sound player. It synthesises one sound each frame, starting with those of the game on
/// screen, so that nothing waits for them.
pub struct Audio {
    /// Whether sounds play. This is false while muted, or without a sound card.
    pub is_on: bool,
    /// The id of the game on screen.
    pub game: String,
    /// How loud the game's tune is to be, from 0 to 1. With `None` it stops.
    pub music_volume: Option<f32>,
    /// The tune that is playing, with its game and its volume.
    music: Option<(String, Sound, f32)>,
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
            music_volume: None,
            music: None,
            unsynthesised: library
                .iter()
                .map(|(sheet, _, sound)| (sheet.into(), sound.clone()))
                .collect(),
            loading: Vec::new(),
            ready: Library::default(),
        }
    }

    /// Synthesises and loads the next sound, and keeps the tune as it is wanted. Call this on each frame.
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
        self.update_music();
    }

    fn update_music(&mut self) {
        let wanted = self.music_volume.filter(|_| self.is_on);
        if let Some((_, tune, _)) = self.music.take_if(|it| wanted.is_none() || it.0 != self.game) {
            stop_sound(&tune);
        }
        match (&mut self.music, wanted, self.ready.exact(&self.game, MUSIC)) {
            (Some((_, tune, playing_at)), Some(volume), _) if *playing_at != volume => {
                set_sound_volume(tune, volume);
                *playing_at = volume;
            }
            (None, Some(volume), Some(tune)) if volume > 0.0 => {
                play_sound(tune, PlaySoundParams { looped: true, volume });
                self.music = Some((self.game.clone(), tune.clone(), volume));
            }
            _ => {}
        }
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

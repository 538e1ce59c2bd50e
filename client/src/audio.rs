//! Plays the synthesised sounds, and those that a program brings.

use std::{
    collections::{BTreeMap, BTreeSet},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use labcade_art::{Library, UI_SHEET, check_wav};
use labcade_client_core::program::sound_hashes;
use labcade_shared::{
    Name,
    program::{GAME_ID, built_in_name, find_sound, is_program},
    scene::Scene,
};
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
    /// The tune that is playing, with its game or its hash, and its volume.
    music: Option<(String, Sound, f32)>,
    unsynthesised: Vec<(String, labcade_art::Sound)>,
    loading: Vec<(String, String, Loading)>,
    ready: Library<Sound>,
    /// The assets of the program whose game is on screen.
    assets: Arc<Vec<(Name, Name)>>,
    /// The program's sounds, by hash.
    own: BTreeMap<Name, Sound>,
    own_loading: Vec<(Name, Loading)>,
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
            assets: Arc::default(),
            own: BTreeMap::new(),
            own_loading: Vec::new(),
        }
    }

    /// Synthesises and loads the next sound, and keeps the tune as it is wanted. Call this on each frame.
    pub fn update(&mut self) {
        let of_sheet =
            |wanted: &str| self.unsynthesised.iter().position(|(sheet, _)| sheet == wanted);
        // A program may play any game's sounds.
        let is_borrowed = |sound: &labcade_art::Sound| self.game == GAME_ID && sound.name != MUSIC;
        let borrowed = || self.unsynthesised.iter().position(|(_, sound)| is_borrowed(sound));
        let next = of_sheet(&self.game).or_else(|| of_sheet(UI_SHEET)).or_else(borrowed);
        if let Some(next) = next.filter(|_| self.is_on) {
            let (sheet, sound) = self.unsynthesised.swap_remove(next);
            let loading = load(sound.wav());
            self.loading.push((sheet, sound.name, loading));
        }
        self.loading.retain_mut(|(sheet, name, loading)| {
            is_pending(loading, |sound| self.ready.insert(sheet, name, sound))
        });
        self.own_loading.retain_mut(|(hash, loading)| {
            is_pending(loading, |sound| drop(self.own.insert(hash.clone(), sound)))
        });
        self.update_music();
    }

    /// Loads a program's sounds as they arrive, and drops those that its scene no longer lists.
    pub fn update_own_sounds(&mut self, scene: &Scene, arrived: Vec<(Name, Vec<u8>)>) {
        self.assets =
            if is_program(scene) { scene.replaced_sprites.clone() } else { Arc::default() };
        if self.is_on {
            let listed: BTreeSet<&str> = sound_hashes(scene).collect();
            self.own.retain(|hash, _| listed.contains(hash.as_str()));
        }
        // The decoder panics on a damaged file, and a replay may come from anywhere.
        let playable = arrived.into_iter().filter(|(_, wav)| check_wav(wav).is_ok());
        self.own_loading.extend(playable.map(|(hash, wav)| (hash, load(wav))));
    }

    /// Stops the tune, and drops any program's sounds.
    pub fn leave_match(&mut self) {
        self.music_volume = None;
        self.own.clear();
    }

    fn own_sound(&self, name: &str) -> Option<(&Name, &Sound)> {
        self.own.get_key_value(find_sound(&self.assets, name)?)
    }

    fn update_music(&mut self) {
        let wanted = self.music_volume.filter(|_| self.is_on);
        let (id, tune) = match self.own_sound(MUSIC) {
            Some((hash, tune)) => (hash.to_string(), Some(tune.clone())),
            None => (self.game.clone(), self.ready.exact(&self.game, MUSIC).cloned()),
        };
        if let Some((_, tune, _)) = self.music.take_if(|it| wanted.is_none() || it.0 != id) {
            stop_sound(&tune);
        }
        match (&mut self.music, wanted, tune) {
            (Some((_, tune, playing_at)), Some(volume), _) if *playing_at != volume => {
                set_sound_volume(tune, volume);
                *playing_at = volume;
            }
            (None, Some(volume), Some(tune)) if volume > 0.0 => {
                play_sound(&tune, PlaySoundParams { looped: true, volume });
                self.music = Some((id, tune, volume));
            }
            _ => {}
        }
    }

    /// Plays the sound `KIND.CODE`, or else `KIND`. Returns true if a sound was played.
    pub fn play(&self, game: &str, kind: &str, code: &str) -> bool {
        let own = self.own_sound(kind).filter(|_| game == GAME_ID && kind != MUSIC);
        let own = own.map(|(_, sound)| sound);
        // An own sound may last minutes, so it starts again rather than piling up.
        own.into_iter().for_each(stop_sound);
        let (game, kind) = built_in_name(kind).unwrap_or((game, kind));
        let sound = own.or_else(|| self.ready.find(game, kind, code, "")).filter(|_| self.is_on);
        if let Some(sound) = sound {
            play_sound_once(sound);
        }
        sound.is_some()
    }
}

fn load(wav: Vec<u8>) -> Loading {
    Box::pin(async move { load_sound_from_bytes(&wav).await })
}

/// Polls a sound that is loading, and passes it on once it is ready.
fn is_pending(loading: &mut Loading, on_ready: impl FnOnce(Sound)) -> bool {
    let Poll::Ready(loaded) = loading.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
        return true;
    };
    if let Ok(sound) = loaded {
        on_ready(sound);
    }
    false
}

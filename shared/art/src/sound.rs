//! Parses sounds that are written as text, and synthesises them.

use std::f32::consts::TAU;

use crate::{
    ArtError,
    error::{lines_of_words, number},
};

/// The samples in a second. This is the mixer's own rate, so that it need not resample.
const SAMPLE_RATE: u32 = 44_100;
/// The longest sound, in milliseconds.
const MAX_LENGTH_MS: u32 = 60_000;
/// A voice rises over a millisecond, so that it starts without a click.
const ATTACK_SAMPLES: f32 = SAMPLE_RATE as f32 / 1000.0;
/// Scaling the volume by this leaves room for several voices and sounds at once.
const HEADROOM: f32 = 0.4;
/// How many random values the noise wave takes in each cycle of its pitch.
const NOISE_STEPS: f32 = 8.0;

/// A named sound effect.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    /// The kind of event that plays the sound.
    pub name: String,
    voices: Vec<Voice>,
    /// The millisecond at which the notes of each wave end, rests included.
    track_ends: [u32; 6],
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Voice {
    wave: Wave,
    hertz: (f32, f32),
    start_ms: u32,
    end_ms: u32,
    volume: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Wave {
    Square,
    Pulse,
    Triangle,
    Saw,
    Sine,
    Noise,
}

/// Reads the sounds of one file, in order. `file` names it in errors.
pub fn parse_sounds(file: &str, text: &str) -> Result<Vec<Sound>, ArtError> {
    let mut sounds: Vec<Sound> = Vec::new();
    for (line, words) in lines_of_words(text) {
        let fault = |why: String| ArtError::new(file, line, why);
        if let ["sound", name] = words[..] {
            if sounds.iter().any(|sound| sound.name == name) {
                return Err(fault(format!("there is already a sound {name:?}")));
            }
            sounds.push(Sound { name: name.into(), voices: Vec::new(), track_ends: [0; 6] });
        } else {
            let sound = sounds.last_mut().ok_or_else(|| fault("expected `sound NAME`".into()))?;
            if let ["notes", rest @ ..] = &words[..] {
                sound.add_notes(rest).map_err(fault)?;
                continue;
            }
            let after = sound.voices.last().map_or(0, |voice| voice.end_ms);
            sound.voices.push(voice(&words, after).map_err(fault)?);
        }
    }
    Ok(sounds)
}

fn voice(words: &[&str], after_ms: u32) -> Result<Voice, String> {
    let (wave, pitch, length, volume, start_ms) = match *words {
        [wave, pitch, length, volume] => (wave, pitch, length, volume, after_ms),
        [wave, pitch, length, volume, "at", start] => {
            (wave, pitch, length, volume, number(start, 0..=MAX_LENGTH_MS)?)
        }
        _ => return Err("expected `WAVE PITCH LENGTH VOLUME [at START]`".into()),
    };
    let wave = Wave::named(wave)?;
    let (from, to) = pitch.split_once('>').unwrap_or((pitch, pitch));
    let hertz = (number(from, 1.0..=20_000.0)?, number(to, 1.0..=20_000.0)?);
    let end_ms = start_ms + number(length, 1..=MAX_LENGTH_MS)?;
    if end_ms > MAX_LENGTH_MS {
        return Err(format!("a sound may last {MAX_LENGTH_MS} ms"));
    }
    Ok(Voice { wave, hertz, start_ms, end_ms, volume: number(volume, 0.0..=1.0)? })
}

/// Returns the pitch of a note such as `A4`, `F#3` or `Bb2`.
fn pitch_of(note: &str) -> Result<f32, String> {
    let (letter, shift, octave) = match *note.as_bytes() {
        [letter, octave] => (letter, 0, octave),
        [letter, b'#', octave] => (letter, 1, octave),
        [letter, b'b', octave] => (letter, -1, octave),
        _ => (0, 0, 0),
    };
    let degree = b"C D EF G A B".iter().position(|known| *known == letter);
    let Some((degree, octave)) = degree.zip(char::from(octave).to_digit(9)) else {
        return Err(format!("{note:?} is not a note such as A4, F#3 or Bb2"));
    };
    let above_a4 = degree as i32 + shift + 12 * octave as i32 - 57;
    Ok(440.0 * (above_a4 as f32 / 12.0).exp2())
}

fn sample_at(ms: u32) -> usize {
    (ms * SAMPLE_RATE / 1000) as usize
}

impl Voice {
    fn mix_into(self, mix: &mut [f32]) {
        let samples = &mut mix[sample_at(self.start_ms)..sample_at(self.end_ms)];
        let count = samples.len() as f32;
        // A slide moves by equal ratios, which the ear hears as even.
        let slide = (self.hertz.1 / self.hertz.0).powf(count.recip());
        let (mut step, mut cycles) = (self.hertz.0 / SAMPLE_RATE as f32, 0.0_f32);
        for (index, sample) in samples.iter_mut().enumerate() {
            let attack = (index as f32 / ATTACK_SAMPLES).min(1.0);
            *sample +=
                self.wave.level(cycles) * self.volume * attack * (1.0 - index as f32 / count);
            cycles += step;
            step *= slide;
        }
    }
}

impl Wave {
    fn named(name: &str) -> Result<Self, String> {
        Ok(match name {
            "square" => Self::Square,
            "pulse" => Self::Pulse,
            "triangle" => Self::Triangle,
            "saw" => Self::Saw,
            "sine" => Self::Sine,
            "noise" => Self::Noise,
            _ => {
                return Err(format!("{name:?} is not square, pulse, triangle, saw, sine or noise"));
            }
        })
    }

    fn level(self, cycles: f32) -> f32 {
        let phase = cycles.fract();
        match self {
            Self::Square => (0.5 - phase).signum(),
            Self::Pulse => (0.25 - phase).signum(),
            Self::Triangle => 4.0 * (phase - 0.5).abs() - 1.0,
            Self::Saw => 2.0 * phase - 1.0,
            Self::Sine => (phase * TAU).sin(),
            Self::Noise => {
                let hash = ((cycles * NOISE_STEPS) as u32).wrapping_mul(0x9e37_79b1);
                (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b) as i32 as f32 / i32::MAX as f32
            }
        }
    }
}

impl Sound {
    /// Adds a line of notes after the earlier notes of its wave.
    fn add_notes(&mut self, words: &[&str]) -> Result<(), String> {
        let [wave, step, volume, steps @ ..] = words else {
            return Err("expected `notes WAVE STEP VOLUME NOTES [xREPEATS]`".into());
        };
        let (wave, step_ms) = (Wave::named(wave)?, number(step, 1..=MAX_LENGTH_MS)?);
        let volume = number(volume, 0.0..=1.0)?;
        let repeats = steps.last().and_then(|last| last.strip_prefix('x'));
        let steps = &steps[..steps.len() - usize::from(repeats.is_some())];
        let steps = steps.repeat(repeats.map_or(Ok(1), |count| number(count, 1..=256))?);
        let end = &mut self.track_ends[wave as usize];
        for step in steps.into_iter().filter(|step| *step != "|") {
            let (start_ms, end_ms) = (*end, *end + step_ms);
            if end_ms > MAX_LENGTH_MS {
                return Err(format!("a sound may last {MAX_LENGTH_MS} ms"));
            }
            *end = end_ms;
            match step {
                "." => {}
                "-" => {
                    let last = self.voices.iter_mut().rfind(|voice| voice.wave == wave);
                    let held = last.filter(|voice| voice.end_ms == start_ms);
                    held.ok_or("`-` must follow a note")?.end_ms = end_ms;
                }
                note => {
                    let hertz = pitch_of(note)?;
                    self.voices.push(Voice {
                        wave,
                        hertz: (hertz, hertz),
                        start_ms,
                        end_ms,
                        volume,
                    });
                }
            }
        }
        Ok(())
    }

    /// Synthesises the sound as a WAV file, with one channel of 16 bits.
    pub fn wav(&self) -> Vec<u8> {
        let ends = self.voices.iter().map(|voice| voice.end_ms).chain(self.track_ends);
        let end_ms = ends.fold(1, u32::max);
        let mut mix = vec![0.0; sample_at(end_ms)];
        self.voices.iter().for_each(|voice| voice.mix_into(&mut mix));
        let data_bytes = 2 * mix.len() as u32;
        let mut wav = [
            *b"RIFF",
            (36 + data_bytes).to_le_bytes(),
            *b"WAVE",
            *b"fmt ",
            16_u32.to_le_bytes(),
            [1, 0, 1, 0], // uncompressed, one channel
            SAMPLE_RATE.to_le_bytes(),
            (2 * SAMPLE_RATE).to_le_bytes(),
            [2, 0, 16, 0], // bytes and bits a sample
            *b"data",
            data_bytes.to_le_bytes(),
        ]
        .concat();
        for level in mix {
            wav.extend(((level * HEADROOM * f32::from(i16::MAX)) as i16).to_le_bytes());
        }
        wav
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(voices: &str) -> Vec<i16> {
        let wav = parse_sounds("t", &format!("sound a\n{voices}")).unwrap()[0].wav();
        wav[44..].chunks(2).map(|pair| i16::from_le_bytes([pair[0], pair[1]])).collect()
    }

    #[test]
    fn a_voice_has_its_pitch_and_length() {
        for wave in ["square", "pulse", "triangle", "saw", "sine"] {
            let samples = samples(&format!("{wave} 440 500 1"));
            let rises = samples.windows(2).filter(|pair| pair[0] < 0 && pair[1] >= 0).count();
            assert_eq!(samples.len(), 22_050);
            assert!((219..=221).contains(&rises), "{wave} rises {rises} times");
        }
    }

    #[test]
    fn voices_follow_each_other_unless_placed() {
        assert_eq!(samples("sine 440 100 1\nnoise 900>60 100 1").len(), 8_820);
        assert_eq!(samples("sine 440 100 1\nnoise 900>60 100 1 at 50").len(), 6_615);
    }

    #[test]
    fn notes_are_held_repeated_and_played_beside_those_of_other_waves() {
        assert_eq!(samples("notes sine 100 1 A4 - | ."), samples("sine 440 200 1\nsine 1 100 0"));
        let spelt = "sine 220 100 1\nsine 220 100 1\nsaw 880 50 0.5 at 0";
        assert_eq!(samples("notes sine 100 1 A3 x2\nnotes saw 50 0.5 A5"), samples(spelt));
        assert_eq!(pitch_of("A#3"), pitch_of("Bb3"));
        for bad in ["H4", "A", ". -", "A4 x0", "A4 - x99"] {
            assert!(
                parse_sounds("t", &format!("sound a\nnotes saw 500 1 {bad}")).is_err(),
                "{bad}"
            );
        }
    }

    #[test]
    fn every_game_has_a_tune_whose_parts_end_together() {
        let folder = std::path::Path::new("../../assets/sounds");
        let library = crate::Library::sounds(&crate::bundle_sounds(folder).unwrap()).unwrap();
        for (sheet, ..) in library.iter().filter(|(sheet, ..)| *sheet != crate::UI_SHEET) {
            let ends = library.exact(sheet, "music").expect(sheet).track_ends;
            let length = ends.into_iter().max().unwrap();
            assert!(length > 20_000 && ends.iter().all(|end| [0, length].contains(end)), "{sheet}");
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        let error = parse_sounds("t", "sound a\n\nsine 440 100 2").unwrap_err();
        assert_eq!(error.to_string(), "t:3: expected a number from 0 to 1, found \"2\"");
    }
}

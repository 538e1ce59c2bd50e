//! Checks the WAV files that users' programs bring. Their bytes are untrusted.

use hound::{SampleFormat, WavReader};

/// The longest sound. A client holds it as 350 KB a second, whatever the file's own rate.
pub const MAX_WAV_SECONDS: u32 = 180;

/// Returns whether some bytes start as a WAV file does.
pub fn is_wav(bytes: &[u8]) -> bool {
    bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WAVE")
}

/// Returns a sound's length in seconds, rounded up. Every client can play a file that passes.
///
/// # Errors
/// The message says what is wrong with the file.
pub fn check_wav(bytes: &[u8]) -> Result<u32, String> {
    let broken = |error| format!("this is not an uncompressed WAV file ({error})");
    let mut reader = WavReader::new(bytes).map_err(broken)?;
    let spec = reader.spec();
    if spec.channels > 2 || ![8, 16, 24, 32].contains(&spec.bits_per_sample) {
        return Err("a sound has one or two channels, of 8, 16, 24 or 32 bits".into());
    }
    if !(4_000..=192_000).contains(&spec.sample_rate) {
        return Err("a sound has from 4,000 to 192,000 samples a second".into());
    }
    let seconds = reader.duration().div_ceil(spec.sample_rate);
    if !(1..=MAX_WAV_SECONDS).contains(&seconds) {
        return Err(format!("the sound is empty, or longer than {MAX_WAV_SECONDS} seconds"));
    }
    let samples = match spec.sample_format {
        SampleFormat::Int => reader.samples::<i32>().try_for_each(|sample| sample.map(drop)),
        SampleFormat::Float => reader.samples::<f32>().try_for_each(|sample| sample.map(drop)),
    };
    samples.map(|()| seconds).map_err(broken)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn beep() -> Vec<u8> {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: 8_000,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut file = std::io::Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
        (0..100_i16).for_each(|sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
        file.into_inner()
    }

    #[test]
    fn a_whole_file_passes_and_no_damage_panics() {
        let wav = beep();
        assert!(is_wav(&wav));
        assert_eq!(check_wav(&wav), Ok(1));
        assert!((0..wav.len()).all(|length| check_wav(&wav[..length]).is_err()));
        for (place, byte) in (0..44).flat_map(|place| [(place, 0), (place, 255)]) {
            let mut damaged = wav.clone();
            damaged[place] = byte;
            assert!(check_wav(&damaged).is_err() || check_wav(&damaged) == Ok(1));
        }
    }
}

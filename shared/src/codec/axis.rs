//! Encodes an entity's motion, which is most of a busy match's bytes.
//!
//! ```text
//! axis = mask, the difference of each number that the mask names, the wrap if it names that
//! mask = at 1, velocity 2, acceleration 4, wrap 8, same as velocity 16, which unit × 32
//! ```

use super::{
    DecodeError,
    patch::Patch,
    wire::{Reader, Writer},
};
use crate::scene::{Axis, SUBPIXELS};

const WRAP: u64 = 1 << 3;
/// This bit says that the position and the velocity changed by the same amount, as they do after
/// any push, so only the velocity's change is sent.
const SAME_AS_VELOCITY: u64 = 1 << 4;
const UNIT_SHIFT: u32 = 5;
/// Differences are counted in the largest of these units that divides them all. The rules mostly
/// deal in eighths of a pixel, pixels or cells, so most differences fit in a byte.
const UNITS: [i32; 4] = [1, SUBPIXELS / 8, SUBPIXELS, 16 * SUBPIXELS];

impl Patch for Axis {
    fn write(&self, old: &Self, writer: &mut Writer<'_>) {
        let Self { at, velocity, acceleration, wrap } = self;
        let (at, velocity) = (at.wrapping_sub(old.at), velocity.wrapping_sub(old.velocity));
        let is_same_as_velocity = at != 0 && at == velocity;
        let differences = [
            if is_same_as_velocity { 0 } else { at },
            velocity,
            acceleration.wrapping_sub(old.acceleration),
        ];
        let divides = |unit: &i32| differences.iter().all(|difference| difference % unit == 0);
        let unit = UNITS.iter().rposition(divides).unwrap_or(0);
        let mask = differences.iter().rfold(0, |mask, &it| mask << 1 | u64::from(it != 0))
            | if *wrap == old.wrap { 0 } else { WRAP }
            | if is_same_as_velocity { SAME_AS_VELOCITY } else { 0 };
        writer.unsigned(mask | (unit as u64) << UNIT_SHIFT);
        for difference in differences.into_iter().filter(|&difference| difference != 0) {
            writer.signed((difference / UNITS[unit]).into());
        }
        if mask & WRAP != 0 {
            wrap.write(&old.wrap, writer);
        }
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        let mask: u8 = reader.unsigned_as()?;
        let unit = UNITS.get(usize::from(mask >> UNIT_SHIFT)).ok_or(DecodeError::Malformed)?;
        let mask = u64::from(mask);
        let mut differences = [0; 3];
        for (bit, difference) in differences.iter_mut().enumerate() {
            if mask >> bit & 1 == 1 {
                *difference = (reader.signed()? as i32).wrapping_mul(*unit);
            }
        }
        let [at, velocity, acceleration] = differences;
        self.at = self.at.wrapping_add(if mask & SAME_AS_VELOCITY == 0 { at } else { velocity });
        self.velocity = self.velocity.wrapping_add(velocity);
        self.acceleration = self.acceleration.wrapping_add(acceleration);
        if mask & WRAP == 0 { Ok(()) } else { self.wrap.read(reader) }
    }
}

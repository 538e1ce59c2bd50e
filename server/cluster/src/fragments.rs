//! Carries messages of any length over plain NATS, which limits their length and may lose them.
//!
//! ```text
//! fragment = its number (u64, little-endian), whether more follow (one byte), bytes
//! ```

use bytes::Bytes;

const HEADER_BYTES: usize = 9;

/// Splits a message into fragments of at most `limit` bytes, which `next_number` numbers.
pub fn split(message: &[u8], limit: usize, mut next_number: impl FnMut() -> u64) -> Vec<Bytes> {
    let mut rest = message;
    let mut fragments = Vec::new();
    while fragments.is_empty() || !rest.is_empty() {
        let (bytes, later) = rest.split_at(rest.len().min(limit));
        let more = [u8::from(!later.is_empty())];
        fragments.push([&next_number().to_le_bytes()[..], &more, bytes].concat().into());
        rest = later;
    }
    fragments
}

/// A fragment is missing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a message was lost")]
pub struct Gap;

/// Puts fragments together again. The first message may lack its start, if listening began in the
/// middle of it.
#[derive(Default)]
pub struct Reassembler {
    last_number: Option<u64>,
    bytes: Vec<u8>,
}

impl Reassembler {
    /// Returns a message if this fragment completes one.
    pub fn add(&mut self, fragment: &[u8]) -> Result<Option<Vec<u8>>, Gap> {
        let (&[number @ .., more], bytes) =
            fragment.split_first_chunk::<HEADER_BYTES>().ok_or(Gap)?;
        let number = u64::from_le_bytes(number);
        if self.last_number.replace(number).is_some_and(|last| last.wrapping_add(1) != number) {
            return Err(Gap);
        }
        self.bytes.extend_from_slice(bytes);
        Ok((more == 0).then(|| std::mem::take(&mut self.bytes)))
    }
}

#[cfg(test)]
mod tests {
    use super::{Gap, Reassembler, split};

    #[test]
    fn messages_of_any_length_arrive_whole_and_a_lost_fragment_is_noticed() {
        let (mut numbers, mut reassembler) = (5.., Reassembler::default());
        let mut send = |message: &[u8]| split(message, 4, || numbers.next().unwrap());
        for length in 0..14 {
            let message = Vec::from_iter(0..length);
            let joined = send(&message).into_iter().filter_map(|it| reassembler.add(&it).unwrap());
            assert_eq!(joined.collect::<Vec<_>>(), [message]);
        }
        assert_eq!(reassembler.add(&send(b"two pieces")[1]), Err(Gap));
    }
}

//! Messages of any length over plain NATS, which limits their length and may lose them.
//!
//! ```text
//! piece = its number (u64, little-endian), whether more follow (byte), bytes
//! ```

use bytes::Bytes;

const HEADER_BYTES: usize = 9;

/// Cuts a parcel into pieces of at most `limit` bytes, numbered by `next_number`.
pub fn cut(parcel: &[u8], limit: usize, mut next_number: impl FnMut() -> u64) -> Vec<Bytes> {
    let mut rest = parcel;
    let mut pieces = Vec::new();
    while pieces.is_empty() || !rest.is_empty() {
        let (bytes, later) = rest.split_at(rest.len().min(limit));
        let more = [u8::from(!later.is_empty())];
        pieces.push([&next_number().to_le_bytes()[..], &more, bytes].concat().into());
        rest = later;
    }
    pieces
}

/// A piece is missing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a message was lost")]
pub struct Gap;

/// Puts pieces together again. The first parcel may lack its start, if listening began within it.
#[derive(Default)]
pub struct Joiner {
    last_number: Option<u64>,
    bytes: Vec<u8>,
}

impl Joiner {
    /// Gives a parcel when this piece completes one.
    pub fn add(&mut self, piece: &[u8]) -> Result<Option<Vec<u8>>, Gap> {
        let (&[number @ .., more], bytes) = piece.split_first_chunk::<HEADER_BYTES>().ok_or(Gap)?;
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
    use super::{Gap, Joiner, cut};

    #[test]
    fn parcels_of_any_length_arrive_whole_and_a_lost_piece_is_noticed() {
        let (mut numbers, mut joiner) = (5.., Joiner::default());
        let mut send = |parcel: &[u8]| cut(parcel, 4, || numbers.next().unwrap());
        for length in 0..14 {
            let parcel = Vec::from_iter(0..length);
            let joined = send(&parcel).into_iter().filter_map(|it| joiner.add(&it).unwrap());
            assert_eq!(joined.collect::<Vec<_>>(), [parcel]);
        }
        assert_eq!(joiner.add(&send(b"two pieces")[1]), Err(Gap));
    }
}

//! Reads and writes numbers, names and records. This is the only module that uses bincode.

use serde::{Serialize, de::DeserializeOwned};

use super::{DecodeError, dictionary::Dictionary};
use crate::Name;

/// The most bytes that one bincode value may claim. A line of text comes from a file, so it is at
/// most 1 MiB.
const MAX_VALUE_BYTES: usize = 2 << 20;
/// The most items in all of a scene's lists. This is many times what any game needs, and takes a
/// few megabytes.
pub(super) const MAX_ITEMS: usize = 100_000;

/// This tag says that a name follows in full, and is not added to the dictionary.
const LITERAL: u64 = 0;
/// This tag says that a name follows in full, and takes the dictionary's next number.
const LITERAL_ADDED: u64 = 1;
/// The tag of the dictionary's first name. Later names count up from here.
const FIRST_NAME: u64 = 2;

/// Appends a value in bincode's standard form.
pub(crate) fn put(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    // Writing to memory fails only for serde shapes that no scene uses.
    let written = bincode::serde::encode_into_std_write(value, out, bincode::config::standard());
    debug_assert!(written.is_ok());
}

/// Takes a value in bincode's standard form off the front of `bytes`.
pub(crate) fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, DecodeError> {
    use bincode::error::DecodeError::{LimitExceeded, UnexpectedEnd};
    let config = bincode::config::standard().with_limit::<MAX_VALUE_BYTES>();
    let (value, used) =
        bincode::serde::decode_from_slice(bytes, config).map_err(|error| match error {
            UnexpectedEnd { .. } => DecodeError::CutShort,
            LimitExceeded => DecodeError::TooLarge,
            _ => DecodeError::Malformed,
        })?;
    *bytes = &bytes[used..];
    Ok(value)
}

/// Appends a record whose body `write` makes.
pub(super) fn record(
    out: &mut Vec<u8>,
    kind: u8,
    dictionary: &mut Dictionary,
    write: impl FnOnce(&mut Writer<'_>),
) {
    let start = out.len();
    out.push(kind);
    write(&mut Writer::new(out, dictionary));
    let length = out.len() - start;
    put(out, &(length as u32));
    let prefix = out.len() - start - length;
    out[start..].rotate_right(prefix);
}

/// Takes a record off the front of `bytes`, and returns its kind and body.
pub(super) fn split_record<'a>(bytes: &mut &'a [u8]) -> Result<(u8, &'a [u8]), DecodeError> {
    let length: u32 = take(bytes)?;
    let record = bytes.split_off(..length as usize).ok_or(DecodeError::CutShort)?;
    let (&kind, body) = record.split_first().ok_or(DecodeError::Malformed)?;
    Ok((kind, body))
}

pub(super) struct Writer<'a> {
    out: &'a mut Vec<u8>,
    pub dictionary: &'a mut Dictionary,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut Vec<u8>, dictionary: &'a mut Dictionary) -> Self {
        Self { out, dictionary }
    }

    pub fn value(&mut self, value: &(impl Serialize + ?Sized)) {
        put(self.out, value);
    }

    /// Writes a number as seven bits a byte, low bits first. Most changes of velocity take two
    /// bytes this way, and would take three as bincode's own integers.
    pub fn unsigned(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.out.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.out.push(number as u8);
    }

    pub fn signed(&mut self, number: i64) {
        self.unsigned((number << 1 ^ number >> 63).cast_unsigned());
    }

    pub fn count(&mut self, count: usize) {
        self.unsigned(count as u64);
    }

    pub fn name(&mut self, name: &Name) {
        if let Some(number) = self.dictionary.number_of(name) {
            return self.unsigned(FIRST_NAME + number as u64);
        }
        let tag = if self.dictionary.try_add_name(name) { LITERAL_ADDED } else { LITERAL };
        self.unsigned(tag);
        self.value(name.as_str());
    }
}

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    pub dictionary: &'a mut Dictionary,
    items_added: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], dictionary: &'a mut Dictionary) -> Self {
        Self { bytes, dictionary, items_added: 0 }
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, DecodeError> {
        take(&mut self.bytes)
    }

    pub fn unsigned(&mut self) -> Result<u64, DecodeError> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *self.bytes.split_off_first().ok_or(DecodeError::CutShort)?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(DecodeError::Malformed)
    }

    /// Reads an unsigned number that must fit a smaller type.
    pub fn unsigned_as<T: TryFrom<u64>>(&mut self) -> Result<T, DecodeError> {
        T::try_from(self.unsigned()?).map_err(|_| DecodeError::Malformed)
    }

    pub fn signed(&mut self) -> Result<i64, DecodeError> {
        let number = self.unsigned()?;
        Ok((number >> 1).cast_signed() ^ -(number & 1).cast_signed())
    }

    pub fn name(&mut self) -> Result<Name, DecodeError> {
        match self.unsigned()? {
            LITERAL => self.value(),
            LITERAL_ADDED => {
                let name = self.value()?;
                self.dictionary.try_add_name(&name).then_some(name).ok_or(DecodeError::Malformed)
            }
            number => {
                let number = usize::try_from(number - FIRST_NAME).ok();
                number.and_then(|number| self.dictionary.name(number)).ok_or(DecodeError::Malformed)
            }
        }
    }

    /// Counts items that are about to be added to a list, so that a few bytes cannot claim a lot of
    /// memory.
    pub fn count_added_items(&mut self, items: usize) -> Result<(), DecodeError> {
        self.items_added = self.items_added.saturating_add(items);
        if self.items_added > MAX_ITEMS { Err(DecodeError::TooLarge) } else { Ok(()) }
    }

    pub fn has_added_items(&self) -> bool {
        self.items_added > 0
    }
}

/// Takes one record off the front of `bytes`, including its length prefix.
pub(crate) fn whole_record<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    let all = *bytes;
    split_record(bytes)?;
    Ok(&all[..all.len() - bytes.len()])
}

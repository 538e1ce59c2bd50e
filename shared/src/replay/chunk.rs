//! Writes and reads the chunks of a replay file.

use std::cell::RefCell;

use miniz_oxide::{
    deflate::core::{
        CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params,
    },
    inflate,
};
use serde::Serialize;

use super::{Header, ReplayError, Summary};
use crate::codec::wire;

const MAGIC: &[u8] = b"LCREPLAY";
/// Version 1 is the same, except that it never uses the codec's short forms of motion.
const VERSION: u16 = 2;
const CHUNK_START_BYTES: usize = 9;
/// This is zlib's own default. Higher levels gain little on records this small.
const COMPRESSION_LEVEL: i32 = 6;

pub(super) const HEADER: u8 = b'H';
pub(super) const PICTURE: u8 = b'P';
pub(super) const SEGMENT: u8 = b'S';
pub(super) const FILE: u8 = b'F';
pub(super) const PROVENANCE: u8 = b'I';
pub(super) const SUMMARY: u8 = b'E';
pub(super) const NOTES: u8 = b'N';
const REFERENCE: u8 = b'R';

/// Returns the start of a file: its magic, version and header.
pub fn header_chunk(header: &Header) -> Vec<u8> {
    [MAGIC, &VERSION.to_le_bytes(), &json_chunk(HEADER, header)].concat()
}

/// Returns the chunk for one of the pack's pictures, which scenes name by its hash.
pub fn picture_chunk(hash: &str, bytes: &[u8]) -> Vec<u8> {
    chunk(PICTURE, hash, bytes)
}

/// Returns the chunk for one of the pack's files. Playback does not need it.
pub fn file_chunk(name: &str, bytes: &[u8]) -> Vec<u8> {
    chunk(FILE, name, bytes)
}

/// Returns the chunk for the setup and inputs that made the match, as JSON. Playback does not need
/// it, and it is left out while the match is running.
pub fn provenance_chunk(provenance: &impl Serialize) -> Vec<u8> {
    json_chunk(PROVENANCE, provenance)
}

/// Returns a copy of a file without its seed and inputs. The copy plays the same.
///
/// # Errors
/// Fails if the file is not a replay, or is damaged.
pub fn without_provenance(file: &[u8]) -> Result<Vec<u8>, ReplayError> {
    let Some(found) = chunks(file)?.into_iter().find(|chunk| chunk.kind == PROVENANCE) else {
        return Ok(file.to_vec());
    };
    Ok([&file[..found.start()], &file[found.end..]].concat())
}

/// Returns a chunk that stands for other chunks, which are kept elsewhere under this hash.
pub fn reference_chunk(hash: &str) -> Vec<u8> {
    chunk(REFERENCE, hash, &[])
}

/// Lists the hash in each of a file's references, with the bytes that the reference takes up. A
/// damaged file has none.
pub fn references(file: &[u8]) -> Vec<(String, std::ops::Range<usize>)> {
    let found =
        chunks(file).unwrap_or_default().into_iter().filter(|it| it.kind == REFERENCE && it.whole);
    found.filter_map(|it| Some((wire::take(&mut &*it.body).ok()?, it.start()..it.end))).collect()
}

/// Returns the last chunk of a finished match.
pub fn summary_chunk(summary: &Summary) -> Vec<u8> {
    json_chunk(SUMMARY, summary)
}

pub(super) fn json_chunk(kind: u8, value: &impl Serialize) -> Vec<u8> {
    chunk(kind, &(), &serde_json::to_vec(value).unwrap_or_default())
}

/// Builds a chunk. Its body is an uncompressed label, then the deflated content.
pub(super) fn chunk(kind: u8, label: &(impl Serialize + ?Sized), content: &[u8]) -> Vec<u8> {
    let mut body = Vec::new();
    wire::put(&mut body, label);
    deflate(content, &mut body);
    let length = (body.len() as u32).to_le_bytes();
    [&[kind][..], &length, &checksum(kind, &body).to_le_bytes(), &body].concat()
}

fn deflate(content: &[u8], out: &mut Vec<u8>) {
    thread_local! {
        /// The compressor is reused, because paging in a new one's 300 KB costs more than
        /// compressing a segment does.
        static COMPRESSOR: RefCell<Box<CompressorOxide>> = RefCell::new(Box::new(
            CompressorOxide::new(create_comp_flags_from_zip_params(COMPRESSION_LEVEL, 0, 0)),
        ));
    }
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.reset();
        compress_to_output(compressor, content, TDEFLFlush::Finish, |bytes| {
            out.extend_from_slice(bytes);
            true
        });
    });
}

fn checksum(kind: u8, body: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&[kind]);
    hasher.update(body);
    hasher.finalize()
}

/// A chunk as it lies in a file.
pub(super) struct Chunk<'a> {
    pub kind: u8,
    pub body: &'a [u8],
    /// The offset just past the body.
    pub end: usize,
    /// Whether the file holds all of the chunk, rather than ending inside it.
    pub whole: bool,
}

impl Chunk<'_> {
    /// Returns the offset of the chunk's first byte.
    pub fn start(&self) -> usize {
        self.end - self.body.len() - CHUNK_START_BYTES
    }
}

/// Splits a file into its chunks, and checks each checksum.
pub(super) fn chunks(file: &[u8]) -> Result<Vec<Chunk<'_>>, ReplayError> {
    let rest = file.strip_prefix(MAGIC).ok_or(ReplayError::NotAReplay)?;
    let (version, mut rest) = rest.split_first_chunk().ok_or(ReplayError::Empty)?;
    match u16::from_le_bytes(*version) {
        1..=VERSION => {}
        other => return Err(ReplayError::Newer(other)),
    }
    let mut chunks = Vec::new();
    while let Some((start, after)) = rest.split_first_chunk::<CHUNK_START_BYTES>() {
        let [kind, l0, l1, l2, l3, sum @ ..] = *start;
        let length = u32::from_le_bytes([l0, l1, l2, l3]) as usize;
        let (body, next) = after.split_at(length.min(after.len()));
        let whole = body.len() == length;
        let is_valid = if whole {
            checksum(kind, body) == u32::from_le_bytes(sum)
        } else {
            !ends_with_summary(body)
        };
        if !is_valid {
            return Err(ReplayError::Damaged(file.len() - rest.len()));
        }
        chunks.push(Chunk { kind, body, end: file.len() - next.len(), whole });
        rest = next;
    }
    Ok(chunks)
}

/// Returns whether some bytes end with a valid summary. If they do, the file was not cut short, so
/// a chunk that seems to run past the end has a damaged length.
fn ends_with_summary(bytes: &[u8]) -> bool {
    /// Eight seats' names and scores take far less than this.
    const LONGEST_SUMMARY: usize = 4096;
    (bytes.len().saturating_sub(LONGEST_SUMMARY)..bytes.len()).any(|offset| {
        let Some((&[SUMMARY, _, _, _, _, ref sum @ ..], body)) =
            bytes[offset..].split_first_chunk::<CHUNK_START_BYTES>()
        else {
            return false;
        };
        checksum(SUMMARY, body) == u32::from_le_bytes(*sum)
    })
}

/// Inflates up to `limit` bytes. On failure, the error holds the bytes that came out before the
/// fault.
pub(super) fn inflate(content: &[u8], limit: usize) -> Result<Vec<u8>, Vec<u8>> {
    use inflate::{
        TINFLStatus,
        core::{DecompressorOxide, decompress, inflate_flags},
    };
    // The library's one-call function pads its partial output with zeros, which could pass for
    // records.
    let flags = inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let mut state = Box::<DecompressorOxide>::default();
    let (mut rest, mut out, mut length) = (content, Vec::new(), 0);
    loop {
        out.resize((length * 2).max(content.len() * 4).clamp(1, limit), 0);
        let (status, read, written) = decompress(&mut state, rest, &mut out, length, flags);
        rest = rest.get(read..).unwrap_or_default();
        length += written;
        if status != TINFLStatus::HasMoreOutput || length >= limit {
            out.truncate(length);
            return if status == TINFLStatus::Done { Ok(out) } else { Err(out) };
        }
    }
}

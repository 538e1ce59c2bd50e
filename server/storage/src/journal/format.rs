//! Writes and reads the journal's lines.

use std::io::Write;

use labcade_match::journal::Entry;

/// The line that a journal's file starts with, which names the format's version.
pub const FIRST_LINE: &[u8] = b"labcade journal 1\n";
const CHECKSUM_CHARS: usize = 8;

/// Appends the line for an entry of the match with this id.
pub fn write_line(id: &str, entry: &Entry, out: &mut Vec<u8>) {
    let line = format!("{id} {}", serde_json::to_string(entry).unwrap_or_default());
    let _ = writeln!(out, "{:08x} {line}", crc32fast::hash(line.as_bytes()));
}

/// Returns a line's match id and entry, unless the line is damaged.
pub fn read_line(line: &[u8]) -> Option<(&str, Entry)> {
    let (id, json) = split_line(line)?;
    Some((id, serde_json::from_str(json).ok()?))
}

/// Returns a line's match id and JSON, unless the line is damaged or has no newline.
pub fn split_line(line: &[u8]) -> Option<(&str, &str)> {
    let (checksum, rest) = str::from_utf8(line).ok()?.split_at_checked(CHECKSUM_CHARS)?;
    let rest = rest.strip_prefix(' ')?.strip_suffix('\n')?;
    let is_intact = u32::from_str_radix(checksum, 16) == Ok(crc32fast::hash(rest.as_bytes()));
    // The id becomes a file's name.
    let is_id = |id: &str| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    rest.split_once(' ').filter(|(id, _)| is_intact && is_id(id))
}

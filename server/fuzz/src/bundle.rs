//! Puts several named parts in one input, with no lengths for a mutation to upset.
//!
//! ```text
//! input = preamble, ("\n<<<", name, ">>>\n", content)...
//! ```

use memchr::memmem;

const OPEN: &[u8] = b"\n<<<";
const CLOSE: &[u8] = b">>>\n";

/// A name and its content.
pub type Part<'a> = (&'a [u8], &'a [u8]);

pub fn join(
    preamble: &[u8],
    parts: impl IntoIterator<Item = (impl AsRef<[u8]>, impl AsRef<[u8]>)>,
) -> Vec<u8> {
    let mut input = preamble.to_vec();
    for (name, content) in parts {
        input.extend([OPEN, name.as_ref(), CLOSE, content.as_ref()].concat());
    }
    input
}

/// Splits an input into its preamble and its parts.
pub fn split(input: &[u8]) -> (&[u8], Vec<Part<'_>>) {
    let mut start = 0;
    let mut pieces = memmem::find_iter(input, OPEN).chain([input.len()]).map(|end| {
        let piece = &input[start..end];
        start = end + OPEN.len();
        piece
    });
    let preamble = pieces.next().unwrap_or_default();
    let parts = pieces.filter_map(|piece| {
        let end = memmem::find(piece, CLOSE)?;
        Some((&piece[..end], &piece[end + CLOSE.len()..]))
    });
    (preamble, parts.collect())
}

/// Treats parts as the files of a folder.
pub fn folder(parts: &[Part<'_>]) -> labcade_games::pack::PackFiles {
    let files = parts.iter().map(|(name, content)| (String::from_utf8_lossy(name), content));
    labcade_games::pack::PackFiles::folder(files)
}

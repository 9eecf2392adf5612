//! Turns a file's bytes into text, or into the reason why it has none.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};

pub const MAX_SOURCE_BYTES: u64 = 16 << 20;

/// How far into a file a NUL makes it binary.
const SNIFFED_BYTES: u64 = 8 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// As [`decode`] returns it.
    Text(String),
    Binary,
    /// Over [`MAX_SOURCE_BYTES`].
    TooLarge,
    Symlink,
    Submodule,
    Missing,
    /// Holds the cause.
    Unreadable(String),
}

/// A file's undecoded bytes, or what stands in their place, which is never [`Content::Text`].
pub(crate) type Loaded = Result<Vec<u8>, Content>;

/// Reads UTF-8 unless a byte order mark says otherwise. Drops the mark, replaces bad bytes with
/// U+FFFD and turns CRLF into LF. A lone CR stays.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into_owned() }
}

/// Reads no more of a file of `size` bytes than it takes to refuse it.
pub(crate) fn load(mut reader: impl Read, size: u64, is_source: bool) -> Loaded {
    let mut bytes = Vec::with_capacity(size.min(SNIFFED_BYTES) as usize);
    reader.by_ref().take(SNIFFED_BYTES).read_to_end(&mut bytes)?;
    let is_utf16 = Encoding::for_bom(&bytes).is_some_and(|(encoding, _)| encoding != UTF_8);
    if !is_source && !is_utf16 && bytes.contains(&0) {
        return Err(Content::Binary);
    }
    if size > MAX_SOURCE_BYTES {
        return Err(Content::TooLarge);
    }
    let rest = size.saturating_sub(bytes.len() as u64);
    bytes.reserve_exact(rest as usize);
    reader.take(rest).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Content {
    pub(crate) fn of(loaded: Loaded) -> Content {
        loaded.map_or_else(|content| content, |bytes| Content::Text(decode(&bytes)))
    }
}

impl From<io::Error> for Content {
    fn from(error: io::Error) -> Content {
        Content::Unreadable(error.to_string())
    }
}

impl From<crate::Error> for Content {
    fn from(error: crate::Error) -> Content {
        Content::Unreadable(error.to_string())
    }
}

//! Paths as text. A name that is not UTF-8 is spelt so that it can still be opened: each bad byte
//! becomes U+FFFD and two hex digits.

use std::path::{Component, Path, PathBuf};

const ESCAPE: char = char::REPLACEMENT_CHARACTER;

pub(crate) fn from_bytes(bytes: &[u8]) -> String {
    let mut path = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        path.push_str(chunk.valid());
        path.extend(chunk.invalid().iter().map(|byte| format!("{ESCAPE}{byte:02X}")));
    }
    path
}

pub(crate) fn from_native(path: &Path) -> String {
    let names: Vec<_> = path.iter().map(|name| from_bytes(name.as_encoded_bytes())).collect();
    names.join("/")
}

#[cfg(unix)]
pub(crate) fn to_native(path: &str) -> PathBuf {
    use std::os::unix::ffi::OsStringExt;

    let mut pieces = path.split(ESCAPE);
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte @ 0x80..) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            _ => bytes.extend(format!("{ESCAPE}{piece}").bytes()),
        }
    }
    std::ffi::OsString::from_vec(bytes).into()
}

#[cfg(not(unix))]
pub(crate) fn to_native(path: &str) -> PathBuf {
    path.into()
}

/// Whether the path stays below the root and out of git's own folder.
pub(crate) fn is_inside_root(path: &str) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(name) if name != ".git");
    !path.is_empty() && Path::new(path).components().all(is_plain)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

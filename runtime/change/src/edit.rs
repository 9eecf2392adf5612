//! Writes fixes. Edits are made in decoded text, so each is mapped back to the file's own bytes
//! and every other byte is copied as it is.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::iter;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use tempfile::NamedTempFile;

use crate::{Error, decode};

/// Positions are (line, column) in the decoded text, from 1, in code points. The end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub start: (u32, u32),
    pub end: (u32, u32),
    pub text: String,
}

/// Applies sorted edits that do not overlap, provided that `file` still decodes to `scanned`.
pub fn apply_edits(file: &Path, scanned: &str, edits: &[Edit]) -> Result<(), Error> {
    let metadata = fs::symlink_metadata(file).map_err(|error| Error::io("read", file, error))?;
    if !metadata.is_file() {
        return Err(Error::ChangedSinceScan(file.into()));
    }
    let bytes = fs::read(file).map_err(|error| Error::io("read", file, error))?;
    if decode(&bytes) != scanned {
        return Err(Error::ChangedSinceScan(file.into()));
    }
    let (_, encoding, has_bad_bytes) = UTF_8.decode(&bytes);
    if has_bad_bytes && edits.iter().any(|edit| edit.text.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(Error::LossyEdit(file.into()));
    }
    let layout = Layout::of(&bytes, encoding, edits)
        .map_err(|(line, column)| Error::MisplacedEdit { file: file.into(), line, column })?;

    let mut fixed = Vec::with_capacity(bytes.len());
    let mut copied = 0;
    for (edit, &[start, end]) in edits.iter().zip(layout.offsets.as_chunks().0) {
        fixed.extend(&bytes[copied..start]);
        fixed.extend(encode(&edit.text.replace('\n', layout.line_end(edit.start.0)), encoding));
        copied = end;
    }
    fixed.extend(&bytes[copied..]);
    if fixed == bytes {
        return Ok(());
    }
    replace(file, &fixed, metadata.permissions()).map_err(|error| Error::io("write", file, error))
}

struct Layout {
    /// In bytes, of each edit's start and end in turn.
    offsets: Vec<usize>,
    line_ends: Vec<&'static str>,
}

impl Layout {
    /// Fails with the first position that is out of order or not in the text.
    fn of(bytes: &[u8], encoding: &'static Encoding, edits: &[Edit]) -> Result<Layout, (u32, u32)> {
        let mut layout = Layout { offsets: Vec::new(), line_ends: Vec::new() };
        let mut wanted = edits.iter().flat_map(|edit| [edit.start, edit.end]).peekable();
        let mut offset = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
        let mut characters = characters(&bytes[offset..], encoding).peekable();
        let (mut line, mut column) = (1, 1);
        loop {
            while wanted.next_if_eq(&(line, column)).is_some() {
                layout.offsets.push(offset);
            }
            let Some((character, width)) = characters.next() else { break };
            let line_feed = characters.next_if(|&(next, _)| (character, next) == ('\r', '\n'));
            offset += width + line_feed.map_or(0, |(_, width)| width);
            column += 1;
            if character == '\n' || line_feed.is_some() {
                layout.line_ends.push(if character == '\n' { "\n" } else { "\r\n" });
                (line, column) = (line + 1, 1);
            }
        }
        wanted.next().map_or(Ok(layout), Err)
    }

    /// A last line with no end of its own takes that of the line before.
    fn line_end(&self, line: u32) -> &'static str {
        self.line_ends.get(line as usize - 1).or(self.line_ends.last()).unwrap_or(&"\n")
    }
}

/// Each character that decoding yields, with the number of bytes that it comes from.
fn characters<'a>(
    bytes: &'a [u8],
    encoding: &'static Encoding,
) -> Box<dyn Iterator<Item = (char, usize)> + 'a> {
    let bad =
        |bytes: &[u8]| (!bytes.is_empty()).then_some((char::REPLACEMENT_CHARACTER, bytes.len()));
    if encoding == UTF_8 {
        return Box::new(bytes.utf8_chunks().flat_map(move |chunk| {
            chunk.valid().chars().map(|good| (good, good.len_utf8())).chain(bad(chunk.invalid()))
        }));
    }
    let unit = if encoding == UTF_16BE { u16::from_be_bytes } else { u16::from_le_bytes };
    let (pairs, odd_byte) = bytes.as_chunks();
    let decoded = char::decode_utf16(pairs.iter().copied().map(unit))
        .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
        .map(|character| (character, character.len_utf16() * 2));
    Box::new(iter::chain(decoded, bad(odd_byte)))
}

/// encoding_rs decodes UTF-16 but does not encode it.
fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_8 {
        return text.into();
    }
    let bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    text.encode_utf16().flat_map(bytes).collect()
}

fn replace(file: &Path, bytes: &[u8], permissions: Permissions) -> io::Result<()> {
    let mut temporary = NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    temporary.write_all(bytes)?;
    temporary.as_file().set_permissions(permissions)?;
    temporary.as_file().sync_all()?;
    temporary.persist(file)?;
    Ok(())
}

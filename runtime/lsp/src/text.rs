//! A buffer as the compiler and the scan read it, and the client's UTF-16 positions in it.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use noticer_report::Region;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Level {
    Error = 1,
    Warning,
    Information,
    Hint,
}

pub struct Text {
    /// With no byte order mark, and with LF line ends.
    pub plain: Arc<str>,
    line_starts: Vec<usize>,
    has_mark: bool,
    has_crlf: bool,
}

impl Text {
    pub fn new(text: &str) -> Text {
        let unmarked = text.strip_prefix('\u{feff}');
        let plain = unmarked.unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n");
        let later_starts = plain.match_indices('\n').map(|(at, _)| at + 1);
        Text {
            line_starts: [0].into_iter().chain(later_starts).collect(),
            plain: plain.into(),
            has_mark: unmarked.is_some(),
            has_crlf: text.contains("\r\n"),
        }
    }

    /// The offset at which a line has had `column` units, or else its end.
    fn seek(&self, line: usize, mut column: usize, units: fn(char) -> usize) -> usize {
        let Some(&start) = self.line_starts.get(line) else { return self.plain.len() };
        let is_reached = |character: char| {
            let left = column.checked_sub(units(character)).filter(|_| character != '\n');
            left.map(|left| column = left).is_none()
        };
        self.plain[start..].find(is_reached).map_or(self.plain.len(), |at| start + at)
    }

    pub fn offset(&self, position: &Value) -> Result<usize> {
        let number = |name| position[name].as_u64().context("a position is missing");
        let (line, column) = (number("line")? as usize, number("character")? as usize);
        let mark = usize::from(self.has_mark && line == 0);
        Ok(self.seek(line, column.saturating_sub(mark), char::len_utf16))
    }

    pub fn bytes(&self, region: Region) -> Range<usize> {
        let seek = |line: u32, column: u32| {
            self.seek(line.saturating_sub(1) as usize, column.saturating_sub(1) as usize, |_| 1)
        };
        seek(region.line, region.column)..seek(region.end_line, region.end_column)
    }

    fn position(&self, offset: usize) -> Value {
        let offset = self.plain.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let column = self.plain[self.line_starts[line]..offset].encode_utf16().count();
        json!({ "line": line, "character": column + usize::from(self.has_mark && line == 0) })
    }

    pub fn range(&self, bytes: Range<usize>) -> Value {
        json!({ "start": self.position(bytes.start), "end": self.position(bytes.end) })
    }

    /// It keeps the buffer's line ends.
    pub fn edit(&self, bytes: Range<usize>, new: &str) -> Value {
        let new = if self.has_crlf { new.replace('\n', "\r\n") } else { new.to_owned() };
        json!({ "range": self.range(bytes), "newText": new })
    }

    pub fn diagnostic(&self, at: Range<usize>, level: Level, code: &str, message: &str) -> Value {
        json!({
            "range": self.range(at),
            "severity": level as u8,
            "source": "noticer",
            "code": code,
            "message": message,
        })
    }
}

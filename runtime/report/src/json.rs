//! The report for programs.

use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};

use crate::printable::is_hazard;

/// Writes one object and a line end.
///
/// What a terminal or a CI log would act on is spelt with JSON's own escapes, so a reader decodes
/// exactly the report. No line can open with `::`, since strings are quoted.
pub fn json(report: &impl Serialize, out: &mut dyn io::Write) -> io::Result<()> {
    let mut out = Escaping(BufWriter::with_capacity(1 << 16, out));
    serde_json::to_writer_pretty(&mut out, report)?;
    writeln!(out)?;
    out.flush()
}

/// A list whose items are made one at a time as it is written, since each takes much memory.
pub(crate) struct Each<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// Both `##[` and hazards stand only inside strings, which come whole between their escapes.
struct Escaping<'a>(BufWriter<&'a mut dyn Write>);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        let is_plain =
            bytes.iter().fold(true, |plain, &byte| plain & (byte != b'#') & (byte < 0x7f));
        if is_plain { self.0.write_all(bytes) } else { self.escape(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Escaping<'_> {
    fn escape(&mut self, bytes: &[u8]) -> io::Result<()> {
        let text = String::from_utf8_lossy(bytes).replace("##[", r"##\u005b");
        let mut written = 0;
        for (start, hazard) in text.match_indices(is_hazard) {
            self.0.write_all(&text.as_bytes()[written..start])?;
            for unit in hazard.encode_utf16() {
                write!(self.0, "\\u{unit:04x}")?;
            }
            written = start + hazard.len();
        }
        self.0.write_all(&text.as_bytes()[written..])
    }
}

//! The report for programs.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use crate::printable::is_hazard;

/// Writes one object and a line end.
///
/// What a terminal or a CI log would act on is spelt with JSON's own escapes, so a reader decodes
/// exactly the report. No line can open with `::`, since strings are quoted.
pub fn json(report: &impl Serialize, out: &mut dyn io::Write) -> io::Result<()> {
    // Both `##[` and hazards can stand only inside strings.
    let text = serde_json::to_string_pretty(report)?.replace("##[", r"##\u005b");
    let mut out = BufWriter::new(out);
    let mut written = 0;
    for (start, hazard) in text.match_indices(|c| c != '\n' && is_hazard(c)) {
        out.write_all(&text.as_bytes()[written..start])?;
        for unit in hazard.encode_utf16() {
            write!(out, "\\u{unit:04x}")?;
        }
        written = start + hazard.len();
    }
    writeln!(out, "{}", &text[written..])?;
    out.flush()
}

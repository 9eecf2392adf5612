//! `noticer audit --draft`: writes each draft to a file of its own.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use noticer_audit::model::Entry;
use noticer_report::counted;

use crate::output;

/// A file that is already there stays as it is, and its entry gets a note if it differs.
pub fn write(folder: &Path, entries: &mut [Entry]) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let (mut written, mut kept) = (0, 0);
    for entry in entries {
        let Some(rule) = &entry.rule else { continue };
        let path = folder.join(format!("{}.rules", entry.id));
        match output::create_file(&path, rule.as_bytes()) {
            Ok(()) => written += 1,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                kept += 1;
                // noticer: allow io-in-loop -- each turn reads another file
                if fs::read(&path).ok().as_deref() != Some(rule.as_bytes()) {
                    entry.notes.push(format!("not written, since {} exists", path.display()));
                }
            }
            Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display()))?,
        }
    }
    let kept = if kept > 0 { format!(", and kept {kept} already there") } else { String::new() };
    let summary = format!("Wrote {} to {}{kept}.", counted(written, "draft"), folder.display());
    output::note(&output::printable_lines(&summary));
    Ok(())
}

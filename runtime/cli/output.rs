//! Writing to the terminal and to files.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme};
use noticer_report::printable;

pub fn has_color(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Writes to standard output. A reader that has seen enough is no error, and the exit code stands.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

/// Writes to standard error, where a failure has nowhere to be told.
pub fn note(text: &str) {
    _ = writeln!(io::stderr(), "{text}");
}

/// Text from users' files, made safe for a terminal or a CI log.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

pub fn error(error: &anyhow::Error) {
    note(&diagnostic(&miette::MietteDiagnostic::new(printable_lines(&format!("{error:#}")))));
}

pub fn diagnostic(diagnostic: &dyn Diagnostic) -> String {
    let render = |theme| {
        let mut text = String::new();
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
        handler.render_report(&mut text, diagnostic).expect("writing to a string cannot fail");
        text
    };
    let plain = render(GraphicalTheme::unicode_nocolor());
    let safe = printable_lines(&plain);
    // Colours could not be told from escapes in the rule file, so a file with any goes without.
    let text = if has_color(&io::stderr()) && safe.trim_end() == plain.trim_end() {
        render(GraphicalTheme::unicode())
    } else {
        safe
    };
    text.trim_end().to_owned() + "\n"
}

/// Writes a whole file or nothing.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return std::fs::write(path, bytes);
        }
        written_beside(path, bytes)?.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// As [`write_file`], but fails if the file exists.
pub fn create_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    written_beside(path, bytes)?.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

fn written_beside(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes).map(|()| file)
}

//! An audit for the terminal: a row for each entry, with its prose and remarks beneath.

use std::io::{self, Write};

use noticer_report::{printable, usage_line};

use super::table::{figures, name, place, remarks, summary};
use crate::model::{Audit, Class, Entry};

/// A longer cell pushes only its own row out of line.
const MAX_COLUMN: usize = 44;
const MAX_PROSE: usize = 100;

pub fn text(audit: &Audit, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let figures = figures(audit);
    let titles = ["Class", "Rule"].into_iter().chain(figures.iter().map(|figure| figure.title));
    let head: Vec<_> = titles.chain(["Where"]).map(str::to_uppercase).collect();
    let cells = |entry: &Entry| -> Vec<String> {
        let start = [name(entry.class).to_owned(), entry.id.clone()];
        let numbers = figures.iter().map(|figure| figure.of(entry));
        start.into_iter().chain(numbers).chain([place(entry)]).collect()
    };
    let rows: Vec<_> = audit.rules.iter().map(cells).collect();
    let width = |column: usize| {
        let lengths = rows.iter().chain([&head]).map(|row| row[column].chars().count());
        lengths.max().unwrap_or(0).min(MAX_COLUMN)
    };
    let widths: Vec<_> = (0..head.len()).map(width).collect();
    let line = |row: &[String]| {
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
            let is_number = (2..row.len() - 1).contains(&column);
            if is_number { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") }
        };
        let line: String = row.iter().zip(&widths).enumerate().map(cell).collect();
        printable(line.trim_end()).into_owned()
    };
    let paint = |code: u8, text: &str| {
        if color { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
    };

    if !rows.is_empty() {
        writeln!(out, "{}", paint(1, &line(&head)))?;
    }
    let indent = " ".repeat(widths[0] + 2);
    for (entry, row) in audit.rules.iter().zip(&rows) {
        let (line, class) = (line(row), name(entry.class));
        writeln!(out, "{}{}", paint(shade(entry.class), class), &line[class.len()..])?;
        if !entry.text.is_empty() {
            writeln!(out, "{indent}{}", printable(&shortened(&entry.text)))?;
        }
        for remark in remarks(entry) {
            writeln!(out, "{indent}{}", paint(2, &printable(&format!("· {remark}"))))?;
        }
    }
    if !rows.is_empty() {
        writeln!(out)?;
    }
    for gap in &audit.gaps {
        writeln!(out, "{}", paint(33, &printable(&format!("gap: {gap}"))))?;
    }
    if let Some(usage) = usage_line(&audit.usage) {
        writeln!(out, "{usage}")?;
    }
    writeln!(out, "{}", paint(1, &summary(audit)))
}

fn shade(class: Class) -> u8 {
    match class {
        Class::Mechanical => 32,
        Class::Candidate => 34,
        Class::Judgment => 35,
        Class::Unknown => 33,
        Class::NotARule => 2,
    }
}

fn shortened(prose: &str) -> String {
    let line = prose.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_PROSE) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line,
    }
}

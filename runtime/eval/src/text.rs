//! Prints a measure as tables.

use std::io::{self, Write};

use noticer_report::{Spending, printable};
use serde::Serialize;

/// The result of one `eval` command. Its fields are the JSON format.
pub trait Measure: Serialize {
    fn lines(&self) -> Vec<String>;

    /// What should have been measured and was not.
    fn gaps(&self) -> &[String];

    fn is_missed(&self) -> bool {
        false
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let gaps = self.gaps().iter().map(|gap| format!("Incomplete: {gap}"));
        let mut lines = self.lines().into_iter().chain(gaps);
        lines.try_for_each(|line| writeln!(out, "{}", printable(&line)))
    }
}

/// Aligned rows, and an empty line.
pub fn table(titles: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let titles: Vec<_> = titles.iter().map(|title| title.to_string()).collect();
    let rows: Vec<_> = std::iter::once(titles).chain(rows).collect();
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}"));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).chain([String::new()]).collect()
}

pub fn cost(spent: &Spending) -> String {
    let dollars = spent.cost.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
    format!("{} tokens{dollars}, {:.1} s", spent.tokens(), spent.milliseconds as f64 / 1000.0)
}

//! Presents a finding's excerpt to codespan as a file, numbered as the real file is.

use std::ops::Range;

use codespan_reporting::files::{Error, Files, SimpleFile};

use crate::printable::printable_mid_line;
use crate::{Finding, Region};

pub struct Snippet {
    file: SimpleFile<String, String>,
    region: Region,
    /// The bytes of the region, as far as the excerpt has them.
    pub marked: Range<usize>,
    /// The region's last line, if the excerpt stops before it.
    pub continues_to: Option<u32>,
}

impl Snippet {
    pub fn new(finding: &Finding) -> Self {
        let Finding { path, region, excerpt, .. } = finding;
        let lead_in = if excerpt.column > 1 { "…" } else { "" };
        // A CR that ends a line is how the file ends lines, and showing each would be noise.
        let lines: Vec<_> = excerpt
            .text
            .split_terminator('\n')
            .map(|line| printable_mid_line(line.strip_suffix('\r').unwrap_or(line)))
            .collect();
        let source = format!("{lead_in}{}", lines.join("\n"));

        let offset = |line: u32, column: u32| {
            let index = line.saturating_sub(region.line) as usize;
            let Some(text) = lines.get(index) else { return source.len() };
            let before: usize = lines[..index].iter().map(|line| line.len() + 1).sum();
            let first_column = if index == 0 { excerpt.column } else { 1 };
            let character = text.char_indices().nth(column.saturating_sub(first_column) as usize);
            lead_in.len() + before + character.map_or(text.len(), |(byte, _)| byte)
        };
        // A region that takes in a line end has nothing to mark on the next line.
        let (end_line, end_column) = match region.end_column {
            1 if region.end_line > region.line => (region.end_line - 1, u32::MAX),
            column => (region.end_line, column),
        };
        let start = offset(region.line, region.column);
        let marked = start..offset(end_line, end_column).max(start);
        let is_cut = end_line.saturating_sub(region.line) as usize >= lines.len().max(1);

        Self {
            file: SimpleFile::new(printable_mid_line(path).into_owned(), source),
            region: *region,
            marked,
            continues_to: is_cut.then_some(end_line),
        }
    }

    /// The excerpt, printable after a gutter.
    pub fn text(&self) -> &str {
        self.file.source()
    }
}

impl<'a> Files<'a> for Snippet {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(self.file.name())
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(self.file.source())
    }

    fn line_index(&'a self, (): (), byte: usize) -> Result<usize, Error> {
        self.file.line_index((), byte)
    }

    fn line_range(&'a self, (): (), line: usize) -> Result<Range<usize>, Error> {
        self.file.line_range((), line)
    }

    fn line_number(&'a self, (): (), line: usize) -> Result<usize, Error> {
        Ok(self.region.line as usize + line)
    }

    /// Codespan asks only for the column at which the label starts.
    fn column_number(&'a self, (): (), _line: usize, _byte: usize) -> Result<usize, Error> {
        Ok(self.region.column as usize)
    }
}

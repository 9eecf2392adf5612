//! The instructions in a `.coderabbit.yaml`. Each is Markdown, and applies to the `path` beside it.

use std::sync::Arc;

use noticer_languages::{Node, Tree, dialect_of};

use super::wording::newlines;
use super::{Item, blocks, items, scope};

pub fn read(text: &str) -> Result<Vec<Item>, String> {
    let tree = Tree::parse(
        dialect_of(".coderabbit.yaml").ok_or("YAML is not supported")?,
        Arc::new(text.into()),
        false,
    );
    if let Some(error) = tree.errors().next() {
        return Err(format!(
            "it is not valid YAML, at or after line {}",
            newlines(&text[..error.range().start]) + 1
        ));
    }
    let (mut found, mut line, mut counted) = (Vec::new(), 1, 0);
    for mapping in tree.nodes() {
        let Some(value) = value_of(mapping, "instructions") else { continue };
        let start = value.range().start;
        line += newlines(&text[counted.min(start)..start]);
        line -= newlines(&text[start..counted.max(start)]);
        counted = start;
        let (prose, lines) = unfold(value, line)
            .ok_or(format!("the instructions on line {line} are not a string"))?;
        let globs = scope::globs(value_of(mapping, "path").and_then(Node::unquoted).unwrap_or(""))?;
        let first = found.len();
        items::read(&blocks::parse(&prose, 0)?, &globs, &mut found)?;
        for item in &mut found[first..] {
            item.line = lines.get(item.line as usize).copied().unwrap_or(line);
        }
    }
    if found.is_empty() {
        return Err("it has no `instructions`, which are all that is read from YAML".into());
    }
    Ok(found)
}

fn value_of<'t>(mapping: Node<'t>, key: &str) -> Option<Node<'t>> {
    let has_key = |entry: &Node| {
        entry.is_entry()
            && entry
                .text()
                .trim_start_matches(['"', '\''])
                .strip_prefix(key)
                .is_some_and(|rest| rest.starts_with([':', '"', '\'', ' ']))
    };
    mapping.code_children().find(has_key)?.entry_value()
}

/// A scalar's text, and for each of its lines the line of the file.
fn unfold(value: Node, first: u32) -> Option<(String, Vec<u32>)> {
    let written = value.text();
    let is_block = written.starts_with(['|', '>']);
    let body = if is_block {
        written.split_once('\n').map_or("", |(_, body)| body)
    } else {
        value.unquoted()?
    };
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = if is_block {
        body.lines().find(|line| !line.trim().is_empty()).map_or(0, indent)
    } else {
        usize::MAX
    };
    let (mut prose, mut lines) = (String::new(), Vec::new());
    for (number, line) in (first + u32::from(is_block)..).zip(body.lines()) {
        let line = &line[indent(line).min(margin)..];
        let line = match written.chars().next() {
            Some('"') => serde_json::from_str(&format!("\"{}\"", line.trim_end_matches('\\')))
                .unwrap_or_else(|_| line.into()),
            Some('\'') => line.replace("''", "'"),
            _ => line.to_string(),
        };
        lines.extend(line.split('\n').map(|_| number));
        prose.extend([&line, "\n"]);
    }
    Some((prose, lines))
}

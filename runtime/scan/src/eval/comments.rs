//! The comments that belong to a site: those above it or its statement, and those that trail them.

use std::collections::BTreeSet;

use noticer_languages::{Node, NodeId, Traits};

use crate::document::{Around, Document};
use crate::site::{Site, Spot};

pub fn attached(site: Site) -> String {
    let document = site.document;
    let mut found = BTreeSet::new();
    match site.node() {
        _ if document.comments().is_empty() => {}
        Some(node) => {
            let statement = Some(document.nearest(Around::Statement, node))
                .filter(|statement| statement.id != 0);
            for owner in std::iter::once(node).chain(statement) {
                around(document, owner.extent().start, site.at(owner).range().end, &mut found);
                // Between its decorators and the definition itself.
                around(document, owner.range().start, owner.range().start, &mut found);
            }
            found.remove(&node.id);
        }
        None if site.spot == Spot::File => found.extend(
            document
                .node(0)
                .children()
                .take_while(|node| node.is(Traits::COMMENT))
                .map(|node| node.id),
        ),
        None => around(document, site.range().start, site.range().end, &mut found),
    }
    found.into_iter().map(|id| document.site(Spot::Node(id)).text()).collect::<Vec<_>>().join("\n")
}

/// Adds the unbroken run of comments above `start`, and those on the first and last lines.
fn around(document: &Document, start: usize, end: usize, found: &mut BTreeSet<NodeId>) {
    let comments = document.comments();
    let from =
        |offset: usize| comments.partition_point(|&id| document.node(id).range().start < offset);
    let lines_of = |comment: Node| document.lines_of(document.trimmed(comment.range()));
    let mut top = document.line_of(start);
    for comment in comments[..from(start)].iter().rev().map(|&id| document.node(id)) {
        let is_beside =
            document.text()[comment.range().end.min(start)..start].bytes().all(|byte| byte == b' ');
        if !(is_beside && lines_of(comment).end > top
            || lines_of(comment).end == top && document.opens_line(comment.range().start))
        {
            break;
        }
        top = lines_of(comment).start;
        found.insert(comment.id);
    }
    let lines = document.lines_of(start..end);
    for line in [lines.start, lines.end - 1] {
        let bytes = document.bytes_of(line..line + 1);
        let last = from(bytes.end).checked_sub(1).map(|index| document.node(comments[index]));
        found.extend(
            last.filter(|comment| comment.range().start >= start.max(bytes.start))
                .map(|comment| comment.id),
        );
    }
}

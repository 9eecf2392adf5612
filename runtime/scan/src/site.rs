//! A place where a predicate may hold.

use std::ops::Range;

use noticer_compiler::plan::Place;
use noticer_languages::{Node, NodeId};

use crate::document::Document;

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub document: &'a Document<'a>,
    pub spot: Spot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    File,
    /// Counted from 0.
    Line(u32),
    /// An index into the document's hunks.
    Hunk(u32),
    /// An index into the document's lints.
    Lint(u32),
    Node(NodeId),
}

impl<'a> Document<'a> {
    pub fn site(&'a self, spot: Spot) -> Site<'a> {
        Site { document: self, spot }
    }

    /// Tells documents apart in a table.
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl<'a> Site<'a> {
    pub fn at(self, node: Node) -> Site<'a> {
        self.document.site(Spot::Node(node.id))
    }

    pub fn node(self) -> Option<Node<'a>> {
        if let Spot::Node(id) = self.spot { Some(self.document.node(id)) } else { None }
    }

    pub fn place(self) -> Option<Place> {
        match self.spot {
            Spot::File => Some(Place::File),
            Spot::Line(_) => Some(Place::Line),
            Spot::Hunk(_) => Some(Place::Hunk),
            Spot::Lint(_) => Some(Place::Lint),
            Spot::Node(_) => None,
        }
    }

    /// A node's kind, or the word for a place.
    pub fn kind(self) -> &'static str {
        match self.spot {
            Spot::File => "file",
            Spot::Line(_) => "line",
            Spot::Hunk(_) => "hunk",
            Spot::Lint(_) => "lint",
            Spot::Node(id) => match self.document.node(id).kind_name() {
                "" => "token",
                name => name,
            },
        }
    }

    pub fn range(self) -> Range<usize> {
        let document = self.document;
        match self.spot {
            Spot::File => 0..document.text().len(),
            Spot::Line(_) | Spot::Hunk(_) => document.bytes_of(self.lines()),
            Spot::Lint(index) => document.lints[index as usize].range.clone(),
            Spot::Node(id) => document.trimmed(document.node(id).range()),
        }
    }

    /// Counted from 0.
    pub fn lines(self) -> Range<u32> {
        match self.spot {
            Spot::File => 0..self.document.line_count(),
            Spot::Line(line) => line..line + 1,
            Spot::Hunk(index) => self.document.hunks()[index as usize].clone(),
            Spot::Node(_) | Spot::Lint(_) => self.document.lines_of(self.range()),
        }
    }

    pub fn text(self) -> &'a str {
        &self.document.text()[self.range()]
    }
}

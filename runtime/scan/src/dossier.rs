//! Gathers what a model is shown about a lead: its definition, what changed there, and what it uses.
//!
//! Nothing is chosen by its distance from the file's start, so a line shift changes no dossier.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;

use noticer_languages::{Local, Node, Sort};
use noticer_report::{Dossier, Line, Passage, Side};

use crate::document::{Around, Document};
use crate::identity::{LineDiff, on};
use crate::secrets::Masked;
use crate::site::{Site, Spot};
use crate::world::World;

/// A longer definition is cut to its first lines and those around the match.
const DEFINITION_LINES: usize = 50;
const HEADER_LINES: u32 = 3;
const MARGIN_LINES: u32 = 12;
/// In a file with no syntax, nothing says which neighbours matter.
const PLAIN_MARGIN_LINES: u32 = 2;
/// A lens must see all of its site, so a longer one becomes several leads.
const LENS_LINES: u32 = 80;
const RELATED_LINES: usize = 24;
const DECLARATION_LINES: usize = 4;
const LINE_WIDTH: usize = 400;

/// Lines counted from 0.
type Lines = BTreeSet<u32>;

/// Serves the leads of one document.
pub struct Clerk<'a> {
    world: &'a World<'a>,
    document: &'a Document<'a>,
    /// The same file on the other side of the change.
    other: Option<&'a Document<'a>>,
    diff: LazyCell<LineDiff, Box<dyn FnOnce() -> LineDiff + 'a>>,
}

impl<'a> Clerk<'a> {
    pub fn new(
        world: &'a World<'a>,
        document: &'a Document<'a>,
        other: Option<&'a Document<'a>>,
    ) -> Self {
        let diff = move || match document.side {
            Side::Head => LineDiff::new(other, Some(document)),
            Side::Base => LineDiff::new(Some(document), other),
        };
        Clerk { world, document, other, diff: LazyCell::new(Box::new(diff)) }
    }

    /// The parts of a lens's site that the change touched, if it is too long for one lead.
    pub fn split(&self, site: Site) -> Option<Vec<Range<u32>>> {
        let lines = Some(site.lines()).filter(|lines| lines.len() > LENS_LINES as usize)?;
        let parts = lines
            .clone()
            .step_by(LENS_LINES as usize)
            .map(|start| start..lines.end.min(start + LENS_LINES));
        let touched = parts.filter(|part| self.runs_at(part).next().is_some());
        Some(touched.collect::<Vec<_>>()).filter(|parts| !parts.is_empty())
    }

    /// `focus` is the site's lines, or one of its parts.
    pub fn dossier(
        &self,
        site: Site<'a>,
        focus: Range<u32>,
        is_lens: bool,
        consulted: impl Iterator<Item = Site<'a>>,
    ) -> Dossier {
        let document = self.document;
        let most = if is_lens { LENS_LINES } else { DEFINITION_LINES as u32 - MARGIN_LINES };
        let focus = focus.start
            ..focus.end.min(focus.start + most).max(focus.start + 1).min(document.line_count());
        let (bounds, margin) = match self.definition(site) {
            Some(node) => (document.lines_of(document.trimmed(node.extent())), MARGIN_LINES),
            None => (0..document.line_count(), PLAIN_MARGIN_LINES),
        };
        let shown: Lines = if margin == MARGIN_LINES && bounds.len() <= DEFINITION_LINES {
            bounds.chain(focus).collect()
        } else {
            let header =
                bounds.start..bounds.start + if margin == MARGIN_LINES { HEADER_LINES } else { 0 };
            let around = focus.start.saturating_sub(margin).max(bounds.start)
                ..bounds.end.min(focus.end + margin);
            header.chain(around).chain(focus).collect()
        };
        let (mut used, mut elsewhere) = (self.declarations(&shown), Vec::new());
        for other in consulted {
            let extent =
                other.node().map_or(other.range(), |node| other.document.trimmed(node.extent()));
            let lines = other.document.lines_of(extent).take(RELATED_LINES);
            if other.document.path == document.path {
                used.extend(lines.filter(|line| !shown.contains(line)));
            } else {
                let world = self.world;
                let file = world
                    .index_of(document.side, other.document.path)
                    .map(|index| &world.files[index]);
                let counterpart =
                    file.map_or(Some(other.document), |file| file.side(document.side.other()));
                elsewhere.push(
                    Clerk::new(world, other.document, counterpart).passage(&lines.collect(), None),
                );
            }
        }
        let related = (!used.is_empty()).then(|| self.passage(&used, None));
        Dossier {
            is_lens,
            site: self.passage(&shown, Some(site)),
            related: related.into_iter().chain(elsewhere).collect(),
        }
    }

    /// The function, class or test around a site, or else its outermost statement.
    fn definition(&self, site: Site<'a>) -> Option<Node<'a>> {
        let (document, range) = (self.document, site.range());
        let node = site.node().or_else(|| {
            let start = range.end - document.text()[range.clone()].trim_start().len();
            Some(document.code()?.covering(document.trimmed(start..range.end)))
        })?;
        let named = Some(document.nearest(Around::Definition, node)).filter(|node| node.id != 0);
        named
            .map(Node::with_wrappers)
            .or_else(|| node.lineage().take_while(|node| node.id != 0).last())
    }

    /// The lines of the imports and of the file's own variables that the shown lines use.
    fn declarations(&self, shown: &Lines) -> Lines {
        let document = self.document;
        let Some(tree) = document.code() else { return Lines::new() };
        let scopes = tree.scopes();
        let nodes = shown.iter().flat_map(|&line| {
            let bytes = document.bytes_of(line..line + 1);
            (tree.first_from(bytes.start)..tree.first_from(bytes.end)).take(LINE_WIDTH)
        });
        let bindings =
            nodes.map(|id| tree.node(id)).filter(|node| node.is_reference()).filter_map(|name| {
                let binding = scopes.lookup(name.text(), name)?;
                matches!(binding.sort, Sort::Import(_) | Sort::Variable | Sort::Parameter)
                    .then_some((binding.declaration, name.text()))
            });
        let stars = scopes
            .imports
            .iter()
            .filter(|import| import.local == Local::Star)
            .map(|import| (import.node, "*"));
        let mut used = Lines::new();
        for (declaration, name) in bindings.chain(stars) {
            let lines = document.site(Spot::Node(declaration)).lines();
            if used.len() >= RELATED_LINES {
                break;
            } else if lines.len() <= DECLARATION_LINES {
                used.extend(lines.filter(|line| !shown.contains(line)));
            } else {
                let named = lines
                    .clone()
                    .take(DEFINITION_LINES)
                    .find(|&line| document.line(line).contains(name));
                used.extend(
                    [lines.start, lines.end - 1]
                        .into_iter()
                        .chain(named)
                        .filter(|line| !shown.contains(line)),
                );
            }
        }
        used
    }

    /// These lines. Those of a site come with what the other side has in their place.
    fn passage(&self, shown: &Lines, site: Option<Site>) -> Passage {
        let side = self.document.side;
        let own = Masked::new(self.world, self.document);
        let numbered = |here: Option<u32>, there: Option<u32>, text| {
            let (base, head) = if side == Side::Head { (there, here) } else { (here, there) };
            Line { base: base.map(|line| line + 1), head: head.map(|line| line + 1), text }
        };
        // Each is placed before or after a line of this side, so that removals precede additions.
        let mut lines: Vec<(u32, Line)> = Vec::new();
        let numbers = Vec::from_iter(shown.iter().copied());
        let mut seen = BTreeSet::new();
        for stretch in
            numbers.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1)
        {
            let sides = site.zip(self.other);
            for ((site, other), (here, there)) in sides
                .into_iter()
                .flat_map(|sides| self.runs_at(&stretch).map(move |run| (sides, run)))
            {
                let is_hunk = matches!(site.spot, Spot::Hunk(_))
                    && (here.start..=here.end).contains(&site.lines().start);
                let there = if is_hunk { there } else { nearby(other, there, &here, &stretch) };
                let place = if side == Side::Head { here.start } else { here.end }
                    .clamp(stretch.start, stretch.end);
                let other = Masked::new(self.world, other);
                let there = there
                    .take(if is_hunk { LENS_LINES } else { 2 * MARGIN_LINES } as usize)
                    .filter(|line| seen.insert(*line));
                lines.extend(
                    there.map(|line| {
                        (2 * place, numbered(None, Some(line), cut(other, line, None)))
                    }),
                );
            }
            lines.extend(stretch.map(|line| {
                let text = cut(own, line, site.map(|site| site.range().start));
                (2 * line + 1, numbered(Some(line), self.diff.across(side, line), text))
            }));
        }
        lines.sort_by_key(|(place, _)| *place);
        Passage {
            path: self.document.path.to_owned(),
            lines: lines.into_iter().map(|(_, line)| line).collect(),
        }
    }

    /// The changed runs in some lines or at their edges: on this side, and on the other.
    fn runs_at(&self, lines: &Range<u32>) -> impl Iterator<Item = (Range<u32>, Range<u32>)> {
        let (side, runs, lines) = (self.document.side, &self.diff.runs, lines.clone());
        let first = runs.partition_point(|run| on(run, side).end < lines.start);
        let runs = runs[first..].iter().map(move |run| (on(run, side), on(run, side.other())));
        runs.take_while(move |(here, _)| here.start <= lines.end).filter(move |(here, _)| {
            here.is_empty() || here.start < lines.end && lines.start < here.end
        })
    }
}

/// At the edge of a passage, a blank line parts what belongs to it from a neighbour that also changed.
fn nearby(
    other: &Document,
    there: Range<u32>,
    here: &Range<u32>,
    stretch: &Range<u32>,
) -> Range<u32> {
    let is_blank = |line: &u32| other.line(*line).trim().is_empty();
    match (here.start <= stretch.start, here.end >= stretch.end) {
        (true, false) => {
            there.clone().rfind(is_blank).map_or(there.start, |blank| blank + 1)..there.end
        }
        (false, true) => there.start..there.clone().find(is_blank).unwrap_or(there.end),
        _ => there,
    }
}

/// A line, or of a long one the part that holds an offset.
fn cut(masked: Masked, line: u32, offset: Option<usize>) -> String {
    let (text, bytes) = (masked.document.text(), masked.document.bytes_of(line..line + 1));
    let centre =
        offset.filter(|offset| bytes.contains(offset) && bytes.len() > LINE_WIDTH).unwrap_or(0);
    let start = text.floor_char_boundary(centre.saturating_sub(LINE_WIDTH / 2).max(bytes.start));
    let end = text.floor_char_boundary(bytes.end.min(start + LINE_WIDTH));
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(start > bytes.start), masked.text(start..end), dots(end < bytes.end))
}

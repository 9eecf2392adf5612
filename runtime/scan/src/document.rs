//! One side of one file. Its text, lines and tree are each worked out when first asked for.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use noticer_change::{Content, Snapshot};
use noticer_languages::{Dialect, Kind, Language, Node, NodeId, TEXT, Traits, Tree, dialect_of};
use noticer_report::{Region, Side};

use crate::gate::Literals;
use crate::lints::Lint;
use rustc_hash::FxHashMap;

use crate::memory::Memory;
use crate::shapes::Shapes;

/// Columns are counted from the nearest multiple of this, so that a one-line bundle stays linear.
const COLUMN_STRIDE: usize = 1024;
/// After so many steps in search of an ancestor a table is made, which keeps the cost linear.
const MAX_CLIMBED: usize = 512;

pub struct Document<'a> {
    pub path: &'a str,
    pub side: Side,
    pub dialect: Option<&'static Dialect>,
    snapshot: &'a dyn Snapshot,
    memory: &'a Memory,
    content: OnceLock<Result<Arc<String>, Content>>,
    tree: OnceLock<Arc<Tree>>,
    /// What other tools say about the changed lines.
    pub lints: Arc<[Lint<'a>]>,
    notes: OnceLock<Box<Notes>>,
}

/// What else is worked out about a document. It stands apart, since a scan knows of many more
/// documents than it has open.
#[derive(Default)]
pub struct Notes {
    line_starts: OnceLock<Vec<u32>>,
    characters: OnceLock<Vec<u32>>,
    first_bad_byte: OnceLock<Option<usize>>,
    comments: OnceLock<Vec<NodeId>>,
    /// Each table with the steps that were taken without it.
    ancestors: [(OnceLock<Vec<NodeId>>, AtomicUsize); 4],
    /// Ranges of lines, counted from 0. That of a pure deletion is empty.
    pub hunks: OnceLock<Vec<Range<u32>>>,
    /// The ranges of bytes that are masked wherever the text is shown.
    pub secrets: OnceLock<Vec<Range<usize>>>,
    pub literals: OnceLock<Literals>,
    pub aliases: OnceLock<Vec<(String, String)>>,
    /// For each distinct list of globs among the rules, whether it takes this file.
    pub takers: OnceLock<Vec<bool>>,
    pub shapes: Mutex<FxHashMap<Kind, Shapes>>,
}

/// Kinds of ancestor that are often asked for.
#[derive(Clone, Copy)]
pub enum Around {
    Function,
    /// A function, class or test that has a name.
    Definition,
    Statement,
    /// A statement, or one of several in a list.
    Item,
}

impl<'a> Document<'a> {
    pub fn new(path: &'a str, side: Side, snapshot: &'a dyn Snapshot, memory: &'a Memory) -> Self {
        Document {
            path,
            side,
            dialect: dialect_of(path),
            snapshot,
            memory,
            content: OnceLock::new(),
            tree: OnceLock::new(),
            lints: Arc::default(),
            notes: OnceLock::new(),
        }
    }

    pub fn notes(&self) -> &Notes {
        self.notes.get_or_init(Box::default)
    }

    /// The same file with nothing loaded, for work whose memory should go when it is done.
    pub fn scratch(&self) -> Self {
        let blank = Document::new(self.path, self.side, self.snapshot, self.memory);
        Document { lints: self.lints.clone(), ..blank }
    }

    pub fn language(&self) -> &'static Language {
        self.dialect.map_or(&TEXT, |dialect| dialect.language)
    }

    /// The text, or why there is none.
    pub fn content(&self) -> Result<&Arc<String>, &Content> {
        let read = || match self.snapshot.read(self.path, self.dialect.is_some()) {
            Content::Text(text) => Ok(Arc::new(text)),
            other => Err(other),
        };
        self.content.get_or_init(read).as_ref()
    }

    pub fn text(&self) -> &str {
        self.content().map_or("", |text| text)
    }

    pub fn tree(&self) -> Option<&Tree> {
        let (dialect, text) = (self.dialect?, self.content().ok()?);
        Some(self.tree.get_or_init(|| self.memory.parse(dialect, text)))
    }

    /// Parses an earlier version of the file too, which adds little.
    pub fn parse_with(&self, base: &Document) {
        let dialect = self.dialect.filter(|dialect| {
            dialect.language.is_code()
                && base.dialect.is_some_and(|other| other.name == dialect.name)
                && self.memory.parses_pairs()
                && !self.is_parsed()
                && !base.is_parsed()
        });
        let texts = dialect.and_then(|_| self.content().ok().zip(base.content().ok()));
        if let Some((dialect, (new, old))) = dialect.zip(texts) {
            self.tree.get_or_init(|| {
                let (new, old) = Tree::parse_versions(dialect, new.clone(), old.clone());
                old.into_iter().for_each(|old| _ = base.tree.set(old.into()));
                new.into()
            });
        }
    }

    /// Takes the other's tree in place of a parse, if the two are the same file with the same text.
    pub fn share_tree(&self, other: &Document) {
        if let Some(tree) = other
            .tree
            .get()
            .filter(|_| !self.is_parsed() && self.path == other.path && self.text() == other.text())
        {
            _ = self.tree.set(tree.clone());
        }
    }

    pub fn loaded_bytes(&self) -> usize {
        self.content.get().and_then(|content| content.as_ref().ok()).map_or(0, |text| text.len())
    }

    pub fn is_parsed(&self) -> bool {
        self.tree.get().is_some()
    }

    /// The tree of a program. Settings are not parsed for what their lines can tell.
    pub fn code(&self) -> Option<&Tree> {
        self.language().is_code().then(|| self.tree())?
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.tree.get().expect("ids come from the tree").node(id)
    }

    pub fn comments(&self) -> &[NodeId] {
        let nodes = || self.tree().into_iter().flat_map(Tree::nodes);
        self.notes().comments.get_or_init(|| {
            nodes().filter(|node| node.is(Traits::COMMENT)).map(|node| node.id).collect()
        })
    }

    /// The nearest such node among `node` and its ancestors, or else the root.
    pub fn nearest<'t>(&self, around: Around, node: Node<'t>) -> Node<'t> {
        let is_one = |node: Node| match around {
            Around::Function => node.is(Traits::FUNCTION),
            Around::Definition => node.definition_name().is_some(),
            Around::Statement => node.is_statement(),
            Around::Item => is_item(node),
        };
        let (table, steps) = &self.notes().ancestors[around as usize];
        let may_step =
            |_: &Node| table.get().is_none() && steps.fetch_add(1, Relaxed) < MAX_CLIMBED;
        let mut climbed = node.lineage().take_while(may_step);
        climbed.find(|node| node.id == 0 || is_one(*node)).unwrap_or_else(|| {
            node.tree.node(table.get_or_init(|| node.tree.nearest(is_one))[node.id as usize])
        })
    }

    /// As [`Document::nearest`], but never `node` itself.
    pub fn enclosing<'t>(&self, around: Around, node: Node<'t>) -> Node<'t> {
        self.nearest(around, node.parent().unwrap_or(node))
    }

    fn line_starts(&self) -> &[u32] {
        self.notes().line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text().as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0)
                .chain(ends)
                .filter(|&start| (start as usize) < self.text().len())
                .collect()
        })
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts().len() as u32
    }

    /// The line, counted from 0, that holds this offset.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts().partition_point(|&start| start as usize <= offset).saturating_sub(1)
            as u32
    }

    /// The lines that a range of bytes touches: at least one.
    pub fn lines_of(&self, range: Range<usize>) -> Range<u32> {
        self.line_of(range.start)..self.line_of(range.end.saturating_sub(1).max(range.start)) + 1
    }

    /// The bytes of these lines, without the last line end.
    pub fn bytes_of(&self, lines: Range<u32>) -> Range<usize> {
        let text = self.text();
        let start_of = |line: u32| {
            self.line_starts().get(line as usize).map_or(text.len(), |&start| start as usize)
        };
        let (start, end) = (start_of(lines.start), start_of(lines.end));
        start..end - usize::from(text[start..end].ends_with('\n'))
    }

    pub fn line(&self, line: u32) -> &str {
        &self.text()[self.bytes_of(line..line + 1)]
    }

    /// A range without the white space at its end, which some grammars count into a node.
    pub fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        range.start..range.start + self.text()[range].trim_end().len()
    }

    /// Whether only white space stands before this offset on its line.
    pub fn opens_line(&self, offset: usize) -> bool {
        let before = self.text()[..offset].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }

    pub fn region(&self, range: Range<usize>) -> Region {
        let position = |offset: usize| {
            let line = self.line_of(offset);
            let start = self.line_starts().get(line as usize).map_or(0, |&start| start as usize);
            (line + 1, self.characters_before(offset) - self.characters_before(start) + 1)
        };
        let ((line, column), (end_line, end_column)) = (position(range.start), position(range.end));
        Region { line, column, end_line, end_column }
    }

    /// Unknown from the first bad byte on, since what replaced it has another length.
    pub fn byte_columns(&self, range: Range<usize>) -> Option<[u32; 2]> {
        let bad = *self.notes().first_bad_byte.get_or_init(|| self.text().find('\u{fffd}'));
        let column = |offset: usize| {
            let start = self.line_starts().get(self.line_of(offset) as usize);
            offset as u32 - start.unwrap_or(&0) + 1
        };
        bad.is_none_or(|bad| bad >= range.end).then(|| [column(range.start), column(range.end)])
    }

    fn characters_before(&self, offset: usize) -> u32 {
        let bytes = self.text().as_bytes();
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte as i8 >= -0x40).count() as u32;
        let totals = self.notes().characters.get_or_init(|| {
            let mut totals = vec![0];
            bytes
                .chunks(COLUMN_STRIDE)
                .for_each(|chunk| totals.push(totals[totals.len() - 1] + count(chunk)));
            totals
        });
        totals[offset / COLUMN_STRIDE] + count(&bytes[offset - offset % COLUMN_STRIDE..offset])
    }
}

fn is_item(node: Node) -> bool {
    let is_peer = |other: Node| {
        other.is_token(",") || other.kind() == node.kind() && other.role() == node.role()
    };
    let counts = |other: &Node| !other.is(Traits::COMMENT);
    let beside = || {
        node.later_siblings().find(counts).into_iter().chain(node.earlier_siblings().find(counts))
    };
    node.is_statement() || node.is_code() && beside().any(is_peer)
}

//! What makes a site at the head the same as one at the base.
//!
//! Two sites are the same when their keys are. Keys leave out layout and comments by themselves,
//! and renames and moves once a [`Correspondence`] has been worked out for the whole change.

mod hunks;
mod lines;
mod moves;
mod pairing;
mod renames;

use noticer_languages::{Node, NodeId, Slot, TokenHashes, Traits};
use noticer_report::Side;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub use hunks::set_hunks;
pub use lines::{LineDiff, on};
pub use pairing::{Group, unpaired};

use crate::document::{Around, Document};
use crate::lints::Lint;
use crate::site::Spot;
use crate::world::World;

/// A changed file by its index, and one of its sides.
type Version = (usize, Side);

/// The default one knows of no rename and no move, and needs no file parsed.
#[derive(Default)]
pub struct Correspondence {
    renames: renames::Renames,
    /// The outermost definitions that stand whole on both sides, in source order.
    intact: FxHashMap<Version, Vec<moves::Intact>>,
}

impl Correspondence {
    pub fn new(world: &World) -> Correspondence {
        world.files.par_iter().with_max_len(1).for_each(|file| {
            file.attempt(|| {
                world.parse_sides(file);
                file.documents().for_each(|document| _ = document.code());
            });
        });
        let mut correspondence =
            Correspondence { renames: renames::find(world), ..Correspondence::default() };
        correspondence.intact = moves::find(world, &correspondence);
        correspondence
    }

    /// Whether this offset is in a definition that was moved whole.
    pub fn is_moved(&self, version: Version, offset: usize) -> bool {
        self.intact_at(version, offset).is_some_and(|intact| intact.moved.is_some())
    }

    /// The intact definition that holds this offset.
    fn intact_at(&self, version: Version, offset: usize) -> Option<&moves::Intact> {
        let intact = self.intact.get(&version)?;
        intact
            .get(intact.partition_point(|definition| definition.extent.end <= offset))
            .filter(|found| found.extent.contains(&offset))
    }
}

fn mix(seed: u64, next: u64) -> u64 {
    xxh3_64_with_seed(&next.to_le_bytes(), seed)
}

/// Works out the keys of one document's sites.
pub struct Keys<'a> {
    document: &'a Document<'a>,
    version: Version,
    file: u64,
    correspondence: &'a Correspondence,
    hashes: Option<TokenHashes>,
    definitions: FxHashMap<NodeId, u64>,
}

impl<'a> Keys<'a> {
    pub fn new(
        world: &World,
        file: usize,
        document: &'a Document<'a>,
        correspondence: &'a Correspondence,
    ) -> Self {
        let (version, file) = ((file, document.side), xxh3_64(world.files[file].path.as_bytes()));
        Keys {
            document,
            version,
            file,
            correspondence,
            hashes: None,
            definitions: FxHashMap::default(),
        }
    }

    pub fn identity(&mut self, spot: Spot) -> u64 {
        let site = self.document.site(spot);
        if let Some(Lint { remark, .. }) = site.lint() {
            let said = xxh3_64(format!("{} {}", remark.tool, remark.name).as_bytes());
            return mix(said, self.identity(Spot::Line(site.lines().start)));
        }
        match site.node() {
            Some(node) if node.definition_name().is_some() => self.definition(node),
            Some(node) if node.is_entry() && !node.is_in_array() => self.setting(node),
            Some(node) if node.language().settings.is_some() && !node.is(Traits::COMMENT) => {
                mix(self.setting(node), self.node_tokens(node))
            }
            Some(node) if !node.is(Traits::COMMENT) => {
                let around = self.definition(self.document.enclosing(Around::Definition, node));
                mix(around, self.node_tokens(node))
            }
            _ if spot == Spot::File => self.file,
            _ => {
                let start = site.range().end - site.text().trim_start().len();
                let moved = self
                    .correspondence
                    .intact_at(self.version, start)
                    .and_then(|intact| intact.moved);
                mix(moved.unwrap_or(self.file), self.tokens(spot))
            }
        }
    }

    /// As [`Keys::identity`], but anything with a name keeps its key when the rest of it is edited.
    pub fn qualified_name(&mut self, node: Node) -> u64 {
        /// Real code nests far less deep.
        const MAX_NAMES: usize = 64;
        if node.is_entry() {
            return self.setting(node);
        }
        if node.definition_name().is_some() || node.name().is_none() {
            return self.identity(Spot::Node(node.id));
        }
        let around = self.document.enclosing(Around::Definition, node);
        let outward = node.lineage().take(MAX_NAMES).take_while(|outer| *outer != around);
        let names = outward.filter_map(Node::name);
        names.fold(self.definition(around), |all, name| mix(all, self.node_tokens(name)))
    }

    fn setting(&self, node: Node) -> u64 {
        xxh3_64_with_seed(node.dotted_key().unwrap_or_default().as_bytes(), self.file)
    }

    pub fn tokens(&mut self, spot: Spot) -> u64 {
        let site = self.document.site(spot);
        match (site.node(), spot) {
            (Some(node), _) if !node.is(Traits::COMMENT) => self.node_tokens(node),
            (_, Spot::File) => self.document.code().map_or_else(
                || xxh3_64(site.text().as_bytes()),
                |tree| self.node_tokens(tree.root()),
            ),
            _ => self.words(site.text()),
        }
    }

    fn node_tokens(&mut self, node: Node) -> u64 {
        let (renames, version) = (&self.correspondence.renames, self.version);
        if renames.is_empty() {
            return node.token_hash();
        }
        self.hashes
            .get_or_insert_with(|| TokenHashes::new(node.tree))
            .of(node, |token| renames.respell(version, token))
    }

    /// Hashes text that is not read as tokens, leaving out what is most likely layout.
    fn words(&self, text: &str) -> u64 {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let pieces = text
            .trim_end()
            .trim_end_matches([',', ';'])
            .split_inclusive(|c| !is_word(c))
            .flat_map(|piece| {
                let (word, rest) = piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len());
                [word, if rest == "'" { "\"" } else { rest.trim() }]
            });
        pieces
            .filter(|piece| !piece.is_empty())
            .fold(0, |all, piece| mix(all, self.correspondence.renames.word(self.version.0, piece)))
    }

    /// The qualified name of a definition, or of the file for the root.
    fn definition(&mut self, definition: Node) -> u64 {
        let outward = std::iter::successors(Some(definition), |inner| {
            Some(self.document.enclosing(Around::Definition, *inner))
        });
        let unknown: Vec<_> = outward
            .take_while(|node| node.id != 0 && !self.definitions.contains_key(&node.id))
            .collect();
        for node in unknown.into_iter().rev() {
            let intact = self
                .correspondence
                .intact_at(self.version, node.range().start)
                .filter(|intact| intact.node == node.id);
            let around = self
                .definitions
                .get(&self.document.enclosing(Around::Definition, node).id)
                .copied()
                .unwrap_or(self.file);
            let key = intact
                .and_then(|intact| intact.moved)
                .unwrap_or_else(|| mix(around, self.label(node)));
            self.definitions.insert(node.id, key);
        }
        self.definitions.get(&definition.id).copied().unwrap_or(self.file)
    }

    /// A definition's own name, with the receiver or trait that tells it from its namesakes.
    fn label(&mut self, definition: Node) -> u64 {
        let qualifiers = definition.child_in(Slot::QUALIFIER).into_iter().flat_map(Node::subtree);
        let names =
            qualifiers.filter(|node| node.is(Traits::IDENTIFIER) && node.declared().is_none());
        names
            .chain(definition.definition_name())
            .fold(0, |all, name| mix(all, self.node_tokens(name)))
    }
}

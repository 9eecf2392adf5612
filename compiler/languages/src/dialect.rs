//! One tree-sitter grammar, with its language's tables laid out by symbol.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Language, Slot, Traits};

/// A node kind, the same in every grammar that has it, so that one plan serves TypeScript and TSX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Kind(u32);

impl Kind {
    pub fn new(name: &str, named: bool) -> Kind {
        Kind(xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), named.into()) as u32)
    }
}

pub struct Dialect {
    pub name: &'static str,
    pub language: &'static Language,
    /// The first is the one that examples get.
    pub suffixes: &'static [&'static str],
    /// The highlighting queries, most general first.
    pub highlights: &'static [&'static str],
    load: fn() -> tree_sitter::Language,
    node_types: &'static str,
    parsed_node_types: OnceLock<Vec<NodeType>>,
    tables: OnceLock<Tables>,
}

#[derive(Deserialize)]
struct NodeType {
    r#type: String,
    named: bool,
    #[serde(default)]
    subtypes: Vec<NodeType>,
    #[serde(default)]
    fields: BTreeMap<String, Field>,
}

#[derive(Deserialize)]
struct Field {
    required: bool,
}

pub(crate) struct Tables {
    pub grammar: &'static tree_sitter::Language,
    /// By symbol, with one more entry at the end for `ERROR`.
    pub symbols: Vec<Symbol>,
    /// By field id. The first is empty.
    pub fields: Vec<&'static str>,
    /// By the parent's symbol, then the field.
    slots: Vec<Slot>,
    /// Of the symbols with one kind, the one that nodes have.
    public: FxHashMap<Kind, usize>,
}

pub(crate) struct Symbol {
    pub name: &'static str,
    pub kind: Kind,
    pub traits: Traits,
    /// Every slot that it has for a child.
    pub slots: Slot,
    visible: bool,
}

impl Dialect {
    pub(crate) const fn new(
        name: &'static str,
        language: &'static Language,
        suffixes: &'static [&'static str],
        load: fn() -> tree_sitter::Language,
        node_types: &'static str,
        highlights: &'static [&'static str],
    ) -> Self {
        Dialect {
            name,
            language,
            suffixes,
            highlights,
            load,
            node_types,
            parsed_node_types: OnceLock::new(),
            tables: OnceLock::new(),
        }
    }

    pub fn grammar(&self) -> &'static tree_sitter::Language {
        self.tables().grammar
    }

    pub(crate) fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| Tables::new(self))
    }

    /// Each kind that a tree can hold, with its name and traits. A kind may come more than once.
    pub fn kinds(&self) -> impl Iterator<Item = (Kind, &'static str, Traits)> {
        let visible = self.tables().symbols.iter().filter(|symbol| symbol.visible);
        visible.map(|symbol| (symbol.kind, symbol.name, symbol.traits))
    }

    /// What `node "name"` stands for: a named kind, the members of a supertype, or else a token.
    pub fn kinds_named(&self, name: &str) -> Vec<Kind> {
        let exact = |named| {
            let kind = Kind::new(name, named);
            self.kinds().any(|(known, ..)| known == kind).then(|| vec![kind])
        };
        exact(true).or_else(|| self.subtypes(name)).or_else(|| exact(false)).unwrap_or_default()
    }

    fn subtypes(&self, name: &str) -> Option<Vec<Kind>> {
        let symbol = self.grammar().id_for_node_kind(name, true);
        if symbol == 0 || !self.grammar().node_kind_is_supertype(symbol) {
            return None;
        }
        let supertype = self
            .node_types()
            .iter()
            .find(|node| node.r#type == name && !node.subtypes.is_empty())?;
        Some(supertype.subtypes.iter().flat_map(|node| self.kinds_named(&node.r#type)).collect())
    }

    /// Whether nodes of this kind have the field only sometimes, or never.
    pub fn may_lack(&self, kind: Kind, field: &str) -> bool {
        let node =
            self.node_types().iter().find(|node| Kind::new(&node.r#type, node.named) == kind);
        node.is_some_and(|node| node.fields.get(field).is_none_or(|field| !field.required))
    }

    fn node_types(&self) -> &[NodeType] {
        self.parsed_node_types.get_or_init(|| {
            serde_json::from_str(self.node_types).expect("grammars ship valid JSON")
        })
    }

    /// The kinds that can have a child in this slot.
    pub fn kinds_with(&self, slot: Slot) -> impl Iterator<Item = Kind> {
        let entries = self.language.slots.iter().filter(move |(known, _)| known.intersects(slot));
        let places = entries.flat_map(|(_, places)| places.split_ascii_whitespace());
        let kinds = places.filter_map(|place| Some(Kind::new(place.split_once('.')?.0, true)));
        kinds.filter(|kind| self.kinds().any(|(known, ..)| known == *kind))
    }

    pub fn fields(&self) -> &[&'static str] {
        &self.tables().fields[1..]
    }
}

impl Tables {
    fn new(dialect: &Dialect) -> Tables {
        crate::tree::arena::install();
        // Names borrow from the grammar, which is loaded once and needed to the end.
        let grammar: &'static tree_sitter::Language = Box::leak(Box::new((dialect.load)()));
        let count = grammar.node_kind_count() as u16;
        let mut symbols: Vec<_> =
            (0..count).chain([u16::MAX]).map(|id| Symbol::new(grammar, id)).collect();
        let field_name = |id| grammar.field_name_for_id(id).unwrap_or("");
        let fields: Vec<_> = (0..=grammar.field_count() as u16).map(field_name).collect();

        let mut by_kind: FxHashMap<Kind, Vec<usize>> = FxHashMap::default();
        for (id, symbol) in symbols.iter().enumerate() {
            by_kind.entry(symbol.kind).or_default().push(id);
        }
        // A table may name kinds that only another dialect has.
        let named = |word: &str| {
            let token = word.strip_prefix('\'').and_then(|word| word.strip_suffix('\''));
            by_kind.get(&Kind::new(token.unwrap_or(word), token.is_none())).into_iter().flatten()
        };
        for (traits, kinds) in dialect.language.traits {
            let ids = kinds.split_ascii_whitespace().flat_map(named);
            ids.for_each(|&id| symbols[id].traits |= *traits);
        }
        let mut slots = vec![Slot::empty(); symbols.len() * fields.len()];
        for (slot, places) in dialect.language.slots {
            for (kind, field) in
                places.split_ascii_whitespace().filter_map(|place| place.split_once('.'))
            {
                let field = if field == "_" { "" } else { field };
                let Some(field) = fields.iter().position(|known| *known == field) else { continue };
                for &id in named(kind) {
                    symbols[id].slots |= *slot;
                    slots[id * fields.len() + field] |= *slot;
                }
            }
        }
        let public = |(kind, ids): (Kind, Vec<usize>)| {
            let (Symbol { name, traits, .. }, error) = (&symbols[ids[0]], symbols.len() - 1);
            let id = match ids[..] {
                [only] => only,
                _ => grammar.id_for_node_kind(name, traits.contains(Traits::NAMED)).into(),
            };
            (kind, id.min(error))
        };
        Tables {
            grammar,
            public: by_kind.into_iter().map(public).collect(),
            symbols,
            fields,
            slots,
        }
    }

    pub fn symbol_of(&self, kind: Kind) -> Option<usize> {
        self.public.get(&kind).copied()
    }

    pub fn slot(&self, parent: u16, field: u8) -> Slot {
        self.slots[usize::from(parent) * self.fields.len() + usize::from(field)]
    }

    pub fn error_symbol(&self) -> u16 {
        self.symbols.len() as u16 - 1
    }
}

impl Symbol {
    fn new(grammar: &'static tree_sitter::Language, id: u16) -> Symbol {
        let name = grammar.node_kind_for_id(id).unwrap_or("");
        let named = grammar.node_kind_is_named(id);
        let mut traits = Traits::empty();
        traits.set(Traits::NAMED, named);
        traits.set(Traits::STATEMENT, named && name.ends_with("_statement"));
        traits.set(Traits::SEPARATOR, !named && name == ",");
        Symbol {
            name,
            kind: Kind::new(name, named),
            traits,
            slots: Slot::empty(),
            visible: grammar.node_kind_is_visible(id),
        }
    }
}

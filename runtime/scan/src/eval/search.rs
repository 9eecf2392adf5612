//! Looks for a relation's target in a stretch of a file.
//!
//! A search starts by scanning. Once the scans for one target have cost as much as the whole file
//! would, the sites where it can hold are listed, and later searches are look-ups. So a rule that
//! searches a little pays little, and one that searches from every node stays linear.

use std::ops::Range;
use std::rc::Rc;

use noticer_compiler::plan::{Join, Predicate, Target};
use noticer_languages::{Node, NodeId, Traits};
use rustc_hash::FxHashMap;

use super::probe::has_variables;
use super::values::Val;
use super::{Evaluator, Truth, key};
use crate::document::{Around, Document};
use crate::site::{Site, Spot};

/// Gets each candidate in turn, and says whether to stop.
pub type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>, Site<'a>) -> bool;

pub enum Stretch {
    Lines(Range<u32>),
    Nodes(Range<NodeId>),
    /// Only the nodes whose nearest enclosing function is this one, or the root for none.
    Local(Range<NodeId>, NodeId),
}

/// What is remembered about one target in one document.
#[derive(Default)]
pub struct Memory {
    scanned: usize,
    /// For lines, nodes and local nodes.
    indexes: [Option<Rc<Index>>; 3],
    /// For each node, the nearest of itself and its ancestors that is worth a visit.
    climb: Option<Rc<[NodeId]>>,
    /// For `follows` and `precedes`, the answer from each statement outward.
    pub outward: FxHashMap<NodeId, Truth>,
}

struct Index {
    /// Sorted. The first number groups entries by function and by join key.
    entries: Vec<(u64, u32)>,
    /// The target is certain to hold at every entry.
    is_exact: bool,
}

impl Stretch {
    fn ids(&self) -> Range<u32> {
        let (Stretch::Lines(ids) | Stretch::Nodes(ids) | Stretch::Local(ids, _)) = self;
        ids.clone()
    }

    fn spot(&self, id: u32) -> Spot {
        if let Stretch::Lines(_) = self { Spot::Line(id) } else { Spot::Node(id) }
    }

    fn size_of(&self, document: &Document) -> u32 {
        if let Stretch::Lines(_) = self {
            document.line_count()
        } else {
            document.node(0).inner().end
        }
    }

    fn group(&self) -> u64 {
        if let Stretch::Local(_, function) = self { u64::from(*function) } else { 0 }
    }
}

pub fn is_candidate(target: &Target, node: Node) -> bool {
    match &target.anchor {
        Some(anchor) => anchor.kinds.contains(&node.kind()) || !anchor.queries.is_empty(),
        None => node.is(Traits::NAMED),
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn memory(&mut self, document: &Document, target: &Target) -> &mut Memory {
        self.searches.entry(key(document, target)).or_default()
    }

    /// Says whether a visit stopped it.
    pub(super) fn search(
        &mut self,
        document: &'a Document<'a>,
        stretch: Stretch,
        target: &'a Target,
        visit: Visit<'_, 'a>,
    ) -> bool {
        let ids = stretch.ids();
        if let Some(index) = self.index(document, &stretch, target)
            && let Some(groups) = self.groups(document, &stretch, target)
        {
            let mut entries = groups.into_iter().flat_map(|group| index.within(group, &ids));
            return entries.any(|&(_, id)| visit(self, document.site(stretch.spot(id))));
        }
        let (mut id, mut steps, mut stopped) = (ids.start, 0, false);
        while id < ids.end && !stopped {
            let site = document.site(stretch.spot(id));
            let node = site.node();
            stopped = node.is_none_or(|node| is_candidate(target, node)) && visit(self, site);
            let skipped = node
                .filter(|node| matches!(stretch, Stretch::Local(..)) && node.is(Traits::FUNCTION));
            id = skipped.map_or(id + 1, |function| function.inner().end);
            steps += 1;
        }
        self.memory(document, target).scanned += steps;
        stopped
    }

    /// How many sites of the stretch the target holds at, if that is known without visiting them.
    pub(super) fn known_count(
        &mut self,
        document: &'a Document<'a>,
        stretch: &Stretch,
        target: &'a Target,
    ) -> Option<usize> {
        let index = self.index(document, stretch, target).filter(|index| index.is_exact)?;
        Some(index.within(stretch.group(), &stretch.ids()).len())
    }

    /// Visits `start` and its ancestors, nearest first, up to the first function if `local`.
    pub(super) fn climb(
        &mut self,
        start: Site<'a>,
        local: bool,
        target: &'a Target,
        visit: Visit<'_, 'a>,
    ) -> bool {
        let (document, Some(mut node)) = (start.document, start.node()) else { return false };
        let is_barrier = |node: Node| local && node.is(Traits::FUNCTION);
        let memory = self.memory(document, target);
        let mut table = memory.climb.clone();
        if table.is_none() && memory.scanned > node.tree.nodes().len() {
            let worthy: Vec<_> = node
                .tree
                .nodes()
                .map(|node| {
                    is_barrier(node) || self.may_hold(target, start.at(node)) != Truth::False
                })
                .collect();
            table = Some(node.tree.nearest(|node| worthy[node.id as usize]).into());
            self.memory(document, target).climb.clone_from(&table);
        }
        let mut steps = 0;
        let stopped = loop {
            node = table.as_ref().map_or(node, |table| document.node(table[node.id as usize]));
            steps += 1;
            if is_candidate(target, node) && visit(self, start.at(node)) {
                break true;
            }
            let Some(parent) = node.parent().filter(|_| !is_barrier(node)) else { break false };
            node = parent;
        };
        self.memory(document, target).scanned += steps;
        stopped
    }

    /// What can be said of a site before the outer variables are known.
    pub(super) fn may_hold(&mut self, target: &'a Target, site: Site<'a>) -> Truth {
        match site.node().is_none_or(|node| is_candidate(target, node)) {
            false => Truth::False,
            true if target.open => {
                let filters = if let Predicate::All(filters) = &target.predicate {
                    &filters[..]
                } else {
                    &[]
                };
                let mut closed = filters
                    .iter()
                    .map(|filter| &filter.predicate)
                    .filter(|filter| !has_variables(filter));
                if closed.any(|filter| self.holds(filter, site) == Truth::False) {
                    Truth::False
                } else {
                    Truth::Unknown
                }
            }
            true => self.unbound(|this| this.holds(&target.predicate, site)),
        }
    }

    fn index(
        &mut self,
        document: &'a Document<'a>,
        stretch: &Stretch,
        target: &'a Target,
    ) -> Option<Rc<Index>> {
        let (size, memory) = (stretch.size_of(document), self.memory(document, target));
        let sort = match stretch {
            Stretch::Lines(_) => 0,
            Stretch::Nodes(_) => 1,
            Stretch::Local(..) => 2,
        };
        if memory.indexes[sort].is_some() || memory.scanned <= size as usize {
            return memory.indexes[sort].clone();
        }
        let mut index = Index { entries: Vec::new(), is_exact: true };
        for id in 0..size {
            let site = document.site(stretch.spot(id));
            let truth = self.may_hold(target, site);
            if truth != Truth::False {
                let local = site.node().filter(|_| matches!(stretch, Stretch::Local(..)));
                let group = local
                    .map_or(0, |node| u64::from(document.enclosing(Around::Function, node).id));
                index.entries.extend(
                    self.offered_keys(target, site).into_iter().map(|key| (group ^ key, id)),
                );
                index.is_exact &= truth == Truth::True;
            }
        }
        index.entries.sort_unstable();
        index.entries.dedup();
        Some(self.memory(document, target).indexes[sort].insert(Rc::new(index)).clone())
    }

    /// The keys under which a candidate is listed. Key 0 is for those that every search visits.
    fn offered_keys(&mut self, target: &'a Target, site: Site<'a>) -> Vec<u64> {
        let mut keys = Vec::new();
        match &target.join {
            None => keys.push(0),
            Some(Join::Equal(own, _)) => {
                keys.extend(self.values(own, site).iter().flat_map(|value| value.word_keys()))
            }
            Some(Join::Repeats(pattern, name)) => {
                let mut note = |this: &mut Self| {
                    keys.extend(this.variable(name).cloned().map(|value| this.token_key(&value)));
                    Truth::False
                };
                self.unbound(|this| this.pattern(pattern, site, &mut note));
            }
        }
        keys
    }

    /// The groups of the index that can hold a match, unless an outer variable is unknown.
    fn groups(
        &mut self,
        document: &'a Document<'a>,
        stretch: &Stretch,
        target: &'a Target,
    ) -> Option<Vec<u64>> {
        let known = |value: &Val| (!matches!(value, Val::Unknown)).then_some(());
        let mut keys = vec![0];
        match &target.join {
            None => {}
            Some(Join::Equal(_, given)) => {
                for value in self.values(given, document.site(Spot::File)) {
                    keys.extend(known(&value).map(|()| value.word_keys())?);
                }
            }
            Some(Join::Repeats(_, name)) => {
                let value = self.variable(name)?.clone();
                keys.push(known(&value).map(|()| self.token_key(&value))?);
            }
        }
        keys.sort_unstable();
        keys.dedup();
        Some(keys.into_iter().map(|key| key ^ stretch.group()).collect())
    }
}

impl Index {
    fn within(&self, group: u64, ids: &Range<u32>) -> &[(u64, u32)] {
        let from = |id: u32| self.entries.partition_point(|entry| *entry < (group, id));
        &self.entries[from(ids.start)..from(ids.end.max(ids.start))]
    }
}

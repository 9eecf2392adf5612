//! Which sites `has`, `inside`, `follows` and `precedes` look at.

use std::ops::Range;

use noticer_compiler::plan::{Place, Target};
use noticer_grammar::{Reach, Relation};
use noticer_languages::{Node, NodeId, Slot, Traits};

use super::search::{Stretch, Visit, is_candidate};
use super::{Evaluator, Next, Truth};
use crate::document::{Around, Document};
use crate::site::{Site, Spot};

fn wants(target: &Target, place: Place) -> bool {
    target.anchor.as_ref().is_some_and(|anchor| anchor.places.contains(&place))
}

fn wants_nodes(target: &Target, document: &Document) -> bool {
    target.anchor.as_ref().is_none_or(|anchor| anchor.has_nodes()) && document.tree().is_some()
}

/// The ids within `parent`, without nested functions if the reach is local.
fn stretch(document: &Document, ids: Range<NodeId>, parent: Node, reach: Reach) -> Stretch {
    match reach {
        Reach::Locally => Stretch::Local(ids, document.nearest(Around::Function, parent).id),
        _ => Stretch::Nodes(ids),
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn related(
        &mut self,
        relation: Relation,
        reach: Reach,
        target: &'a Target,
        site: Site<'a>,
        next: Next<'_, 'a>,
    ) -> Truth {
        match relation {
            Relation::Is => self.solve(&target.predicate, site, next),
            Relation::Has => {
                self.best(target, next, |this, visit| this.contents(site, reach, target, visit))
            }
            Relation::Inside => {
                self.best(target, next, |this, visit| this.surroundings(site, reach, target, visit))
            }
            Relation::Follows | Relation::Precedes => {
                self.neighbours(site, relation == Relation::Follows, reach, target, next)
            }
        }
    }

    pub(super) fn anywhere_in(
        &mut self,
        document: &'a Document<'a>,
        target: &'a Target,
        next: Next<'_, 'a>,
    ) -> Truth {
        let file = document.site(Spot::File);
        let is_about_files = target.anchor.is_none() || wants(target, Place::File);
        self.best(target, next, |this, visit| {
            is_about_files && visit(this, file)
                || this.contents(file, Reach::Anywhere, target, visit)
        })
    }

    /// How many sites `has` would find, unless one is unknown.
    pub(super) fn count(&mut self, target: &'a Target, site: Site<'a>) -> Option<usize> {
        let only_nodes = target.anchor.as_ref().is_none_or(|anchor| anchor.places.is_empty());
        let known = site.node().filter(|_| only_nodes).and_then(|node| {
            self.known_count(site.document, &Stretch::Nodes(node.inner()), target)
        });
        let mut found = Vec::new();
        let is_unknown = known.is_none()
            && self.contents(site, Reach::Anywhere, target, &mut |this, site| {
                let truth = this.holds(&target.predicate, site);
                found.extend((truth == Truth::True).then_some(site.spot));
                truth == Truth::Unknown
            });
        // An index may list a site under several keys.
        (!is_unknown)
            .then(|| known.unwrap_or_else(|| rustc_hash::FxHashSet::from_iter(found).len()))
    }

    /// The truest answer among the sites that `look` visits.
    fn best(
        &mut self,
        target: &'a Target,
        next: Next<'_, 'a>,
        look: impl FnOnce(&mut Self, Visit<'_, 'a>) -> bool,
    ) -> Truth {
        let mut best = Truth::False;
        look(self, &mut |this, site| {
            best = best.max(this.solve(&target.predicate, site, next));
            best == Truth::True
        });
        best
    }

    fn contents(
        &mut self,
        site: Site<'a>,
        reach: Reach,
        target: &'a Target,
        visit: Visit<'_, 'a>,
    ) -> bool {
        let document = site.document;
        let in_nodes = wants_nodes(target, document)
            && match (
                site.node().or_else(|| (site.spot == Spot::File).then(|| document.node(0))),
                reach,
            ) {
                (Some(node), Reach::Directly) => self.descend(
                    site,
                    node.inner(),
                    |node| node.is(Traits::TRANSPARENT),
                    target,
                    visit,
                ),
                (Some(node), _) => self.search(
                    document,
                    stretch(document, node.inner(), node, reach),
                    target,
                    visit,
                ),
                (None, _) => self.starting_in(document, site.range(), target, visit),
            };
        in_nodes
            || self.on_lines(document, || site.lines(), target, visit)
            || wants(target, Place::Lint)
                && self.others(site, document.lints_in(site.range()), visit)
    }

    fn surroundings(
        &mut self,
        site: Site<'a>,
        reach: Reach,
        target: &'a Target,
        visit: Visit<'_, 'a>,
    ) -> bool {
        let document = site.document;
        let around = || match site.spot {
            Spot::Node(id) => document.node(id).parent(),
            Spot::File => None,
            _ => {
                let range = document.trimmed(site.range());
                let start = range.end - document.text()[range.clone()].trim_start().len();
                let first = document.tree()?.covering(start..range.end.min(start + 1));
                // The last line of a string or comment is inside it, whatever follows on that line.
                let is_line = matches!(site.spot, Spot::Line(_));
                first.lineage().find(|node| {
                    let own = node.range();
                    node.id == 0 || own.end >= range.end || is_line && own.start < range.start
                })
            }
        };
        let (mut stopped, mut reaches_file) = (false, site.spot != Spot::File);
        if reach == Reach::Directly {
            for node in around().into_iter().flat_map(Node::lineage) {
                stopped = is_candidate(target, node) && visit(self, site.at(node));
                reaches_file = node.is(Traits::TRANSPARENT);
                if stopped || !reaches_file {
                    break;
                }
            }
        } else if let Some(node) =
            (reach == Reach::Locally || wants_nodes(target, document)).then(around).flatten()
        {
            stopped = self.climb(site.at(node), reach == Reach::Locally, target, visit);
            reaches_file = wants(target, Place::File)
                && (reach == Reach::Anywhere || document.nearest(Around::Function, node).id == 0);
        }
        let first_line = || site.lines().start..site.lines().start + 1;
        stopped
            || self.on_lines(document, first_line, target, visit)
            || wants(target, Place::Lint)
                && self.others(site, document.lints_over(site.range().start), visit)
            || reaches_file && wants(target, Place::File) && visit(self, document.site(Spot::File))
    }

    fn neighbours(
        &mut self,
        site: Site<'a>,
        earlier: bool,
        reach: Reach,
        target: &'a Target,
        next: Next<'_, 'a>,
    ) -> Truth {
        let document = site.document;
        let lines = || match (site.lines(), earlier, reach) {
            (own, true, Reach::Directly) => own.start.saturating_sub(1)..own.start,
            (own, true, _) => 0..own.start,
            (own, false, Reach::Directly) => own.end..document.line_count().min(own.end + 1),
            (own, false, _) => own.end..document.line_count(),
        };
        let by_lines = self.best(target, next, |this, visit| {
            this.on_lines(document, lines, target, visit)
                || wants(target, Place::Lint)
                    && !lines().is_empty()
                    && this.others(site, document.lints_in(document.bytes_of(lines())), visit)
                || site.node().is_none()
                    && wants_nodes(target, document)
                    && this.starting_in(document, document.bytes_of(lines()), target, visit)
        });
        let Some(node) =
            site.node().filter(|_| by_lines != Truth::True && wants_nodes(target, document))
        else {
            return by_lines;
        };
        let function = document.enclosing(Around::Function, node);
        let within = |item: &Node| item.id > function.id;
        let Some(item) = Some(document.nearest(Around::Item, node)).filter(within) else {
            return by_lines;
        };
        if reach == Reach::Directly {
            let neighbour = if earlier {
                item.earlier_siblings().find(|node| node.is_code())
            } else {
                item.later_siblings().find(|node| node.is_code())
            };
            let Some(neighbour) = neighbour else { return by_lines };
            // Into the neighbour, but not into the statements that it may or may not run.
            let is_body = |node: Node| {
                node.fills(Slot::BODY) || matches!(node.role(), "body" | "alternative")
            };
            let enters = |node: Node| {
                let is_nested = node.is(Traits::BLOCK | Traits::FUNCTION | Traits::STATEMENT);
                node == neighbour || !is_nested && !is_body(node)
            };
            return by_lines.max(self.best(target, next, |this, visit| {
                let visit = &mut |this: &mut Self, site: Site<'a>| {
                    site.node().is_some_and(|node| node == neighbour || !is_body(node))
                        && visit(this, site)
                };
                this.descend(site, neighbour.id..neighbour.inner().end, enters, target, visit)
            }));
        }
        let levels = std::iter::successors(Some(item), |level| {
            Some(document.enclosing(Around::Statement, *level)).filter(within)
        });
        let is_memorable = !target.open && !target.binds;
        let (mut answers, mut outer) = (Vec::new(), Truth::False);
        for level in levels {
            if let Some(known) = self.memory(document, target).outward.get(&level.id) {
                outer = *known;
                break;
            }
            let parent = level.parent().expect("an item has a parent");
            let ids = if earlier {
                parent.id + 1..level.id
            } else {
                level.inner().end..parent.inner().end
            };
            let truth = self.best(target, next, |this, visit| {
                this.search(document, stretch(document, ids, parent, reach), target, visit)
            });
            answers.push((level.id, truth));
            if truth == Truth::True {
                break;
            }
        }
        for (level, truth) in answers.into_iter().rev() {
            outer = outer.max(truth);
            self.memory(document, target).outward.extend(is_memorable.then_some((level, outer)));
        }
        outer.max(by_lines)
    }

    /// Visits the top nodes among `ids`, and what lies in those that it `enters`.
    fn descend(
        &mut self,
        file: Site<'a>,
        ids: Range<NodeId>,
        enters: impl Fn(Node<'a>) -> bool,
        target: &'a Target,
        visit: Visit<'_, 'a>,
    ) -> bool {
        let mut id = ids.start;
        while id < ids.end {
            let node = file.document.node(id);
            if is_candidate(target, node) && visit(self, file.at(node)) {
                return true;
            }
            id = if enters(node) { id + 1 } else { node.inner().end };
        }
        false
    }

    /// Visits the nodes that start in a range of bytes.
    fn starting_in(
        &mut self,
        document: &'a Document<'a>,
        range: Range<usize>,
        target: &'a Target,
        visit: Visit<'_, 'a>,
    ) -> bool {
        let tree = document.node(0).tree;
        let (first, end) = (tree.first_from(range.start).max(1), tree.first_from(range.end));
        // A definition comes before its decorators, which may start on earlier lines.
        let decorated = document
            .nearest(Around::Statement, tree.node(first - 1))
            .subtree()
            .take(2)
            .map(|node| node.id)
            .filter(|&id| id < first);
        let mut visit = |this: &mut Self, site: Site<'a>| {
            range.contains(&site.range().start) && visit(this, site)
        };
        decorated.into_iter().any(|id| {
            id != 0
                && is_candidate(target, tree.node(id))
                && visit(self, document.site(Spot::Node(id)))
        }) || self.search(document, Stretch::Nodes(first..end), target, &mut visit)
    }

    /// Visits these spots of a site's file, but for the site itself.
    fn others(
        &mut self,
        site: Site<'a>,
        mut spots: impl Iterator<Item = Spot>,
        visit: Visit<'_, 'a>,
    ) -> bool {
        spots.any(|spot| spot != site.spot && visit(self, site.document.site(spot)))
    }

    /// Visits the lines and hunks on some lines.
    fn on_lines(
        &mut self,
        document: &'a Document<'a>,
        lines: impl Fn() -> Range<u32>,
        target: &'a Target,
        visit: Visit<'_, 'a>,
    ) -> bool {
        if wants(target, Place::Line)
            && self.search(document, Stretch::Lines(lines()), target, visit)
        {
            return true;
        }
        let hunks = if wants(target, Place::Hunk) { document.hunks() } else { return false };
        let lines = lines();
        let first = hunks.partition_point(|hunk| hunk.end.max(hunk.start + 1) <= lines.start);
        let mut touched = (first..hunks.len()).take_while(|&index| hunks[index].start < lines.end);
        touched.any(|index| visit(self, document.site(Spot::Hunk(index as u32))))
    }
}

//! Decides whether a predicate holds at a site.
//!
//! A predicate can hold in several ways, each binding its variables differently. So evaluation
//! takes what must hold *next* as a continuation, and tries another way when that fails.

mod candidates;
mod change;
mod comments;
mod compare;
mod facts;
mod importer;
mod names;
mod pattern;
mod probe;
mod reasons;
mod relations;
mod search;
mod trace;
mod values;

use std::rc::Rc;

use noticer_compiler::plan::{Fact, Filter, Piece, Plan, Predicate, Query, Root, Step, Value};
use noticer_languages::{Node, NodeId};
use rustc_hash::FxHashMap;

pub use self::change::Answer;
pub use self::names::segments;
pub use self::probe::Probe;
pub use self::reasons::Condition;
use self::values::Val;
use crate::document::Document;
use crate::site::{Site, Spot};
use crate::world::World;

/// In this order, `min` is "and" and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    Unknown,
    True,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Truth {
        if holds { Truth::True } else { Truth::False }
    }
}

impl std::ops::Not for Truth {
    type Output = Truth;

    fn not(self) -> Truth {
        if self == Truth::Unknown { self } else { Truth::from(self == Truth::False) }
    }
}

/// The truest of several alternatives, which are tried only until one is true.
fn any(alternatives: impl IntoIterator<Item = Truth>) -> Truth {
    let mut best = Truth::False;
    for truth in alternatives {
        best = best.max(truth);
        if best == Truth::True {
            break;
        }
    }
    best
}

type Next<'n, 'a> = &'n mut dyn FnMut(&mut Evaluator<'a>) -> Truth;

/// A document and a part of a plan, by their addresses.
type Key = (usize, usize);

fn key<T>(document: &Document, part: &T) -> Key {
    (document.address(), std::ptr::from_ref(part).addr())
}

/// A rule's message and fix, with the values of one match filled in.
#[derive(Default)]
pub struct Rendered {
    pub message: String,
    pub fix: Option<String>,
    /// The definitions and twins that the match rests on, each with the path of its file.
    pub consulted: Vec<(Fact, String, Spot)>,
}

/// Serves one thread and one file's scan, and remembers what it works out along the way.
pub struct Evaluator<'a> {
    world: &'a World<'a>,
    variables: Vec<(&'a str, Val<'a>)>,
    /// Where the variables of the word being evaluated start.
    frame: usize,
    searches: FxHashMap<Key, search::Memory>,
    queries: FxHashMap<Key, Rc<[NodeId]>>,
    measures: FxHashMap<Key, Rc<[u32]>>,
    file_tests: FxHashMap<Key, Truth>,
    keyed_lists: pattern::KeyedLists,
    facts: facts::Memory<'a>,
    /// With one, definitions and types in other files are put off.
    trace: Option<trace::Trace>,
}

impl<'a> Evaluator<'a> {
    pub fn new(world: &'a World<'a>) -> Self {
        let (searches, queries, measures, file_tests, keyed_lists, facts) = Default::default();
        Evaluator {
            world,
            variables: Vec::new(),
            frame: 0,
            searches,
            queries,
            measures,
            file_tests,
            keyed_lists,
            facts,
            trace: None,
        }
    }

    pub fn run(&mut self, plan: &'a Plan, site: Site<'a>) -> (Truth, Rendered) {
        let mut rendered = Rendered::default();
        let most = if site.lint().is_some() { MAX_SHOWN_OF_LINT } else { MAX_SHOWN };
        let truth = self.all(&plan.filters, site, &mut |this| {
            rendered.message =
                this.render(&plan.message, site, |value| shorten(&value.text(), most));
            rendered.fix =
                plan.fix.as_ref().map(|fix| this.render(fix, site, |value| value.source().into()));
            Truth::True
        });
        rendered.consulted = self.take_consulted(site, truth);
        (truth, rendered)
    }

    fn render(
        &mut self,
        pieces: &'a [Piece],
        site: Site<'a>,
        show: impl Fn(&Val) -> String,
    ) -> String {
        let piece = |piece: &'a Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Value(value) => {
                self.values(value, site).first().map_or("(none)".to_owned(), &show)
            }
        };
        pieces.iter().map(piece).collect()
    }

    pub fn holds(&mut self, predicate: &'a Predicate, site: Site<'a>) -> Truth {
        self.solve(predicate, site, &mut |_| Truth::True)
    }

    fn solve(&mut self, predicate: &'a Predicate, site: Site<'a>, next: Next<'_, 'a>) -> Truth {
        let truth = match predicate {
            Predicate::Kinds(kinds) => {
                site.node().is_some_and(|node| kinds.contains(&node.kind())).into()
            }
            Predicate::Place(place) => (site.place() == Some(*place)).into(),
            Predicate::Query(query) => site
                .node()
                .is_some_and(|node| {
                    self.query(query, site.document).binary_search(&node.id).is_ok()
                })
                .into(),
            Predicate::Word(word) => self.word(word, site),
            Predicate::Not(inner) => !self.holds(inner, site),
            Predicate::Test(value, test) => self.test(value, test, site),
            Predicate::Pattern(pattern) => return self.pattern(pattern, site, next),
            Predicate::Bind(name) => return self.bind(Some(name), || Val::Site(site), next),
            Predicate::All(filters) => return self.all(filters, site, next),
            Predicate::Any(arms, _) => {
                return any(arms.iter().map(|arm| self.solve(arm, site, next)));
            }
            // The commonest relation of all needs no value built.
            Predicate::At(Value { root: Root::Subject, steps }, inner)
                if let [Step::Parent] = steps[..] =>
            {
                let parent = site.node().and_then(Node::parent);
                return parent
                    .map_or(Truth::False, |parent| self.solve(inner, site.at(parent), next));
            }
            Predicate::At(value, inner) => {
                let sites = self.values(value, site).into_iter().flat_map(Val::sites);
                return any(sites.map(|site| match site {
                    Some(site) => self.solve(inner, site, next),
                    None => self.at_unknown(inner, next),
                }));
            }
            Predicate::Related(relation, reach, target) if target.binds => {
                return self.related(*relation, *reach, target, site, next);
            }
            Predicate::Related(relation, reach, target) => {
                self.related(*relation, *reach, target, site, &mut |_| Truth::True)
            }
            Predicate::InChange(targets) => return self.in_change(targets, next),
        };
        self.then(truth, next)
    }

    /// What a predicate would have bound at a site that is unknown is unknown too.
    fn at_unknown(&mut self, predicate: &'a Predicate, next: Next<'_, 'a>) -> Truth {
        let outside = self.variables.len();
        predicate.bound(&mut |name| {
            if self.variable(name).is_none() {
                self.variables.push((name, Val::Unknown));
            }
        });
        let truth = match self.variables.len() > outside && self.give_up() {
            true => Truth::Unknown,
            false => self.then(Truth::Unknown, next),
        };
        self.variables.truncate(outside);
        truth
    }

    fn then(&mut self, truth: Truth, next: Next<'_, 'a>) -> Truth {
        if let Some(trace) = &self.trace {
            trace.add(&[truth as u8]);
        }
        if truth == Truth::False { truth } else { truth.min(next(self)) }
    }

    fn all(&mut self, filters: &'a [Filter], site: Site<'a>, next: Next<'_, 'a>) -> Truth {
        let mut truth = Truth::True;
        for (at, filter) in filters.iter().enumerate() {
            if filter.binds {
                return truth.min(self.solve(&filter.predicate, site, &mut |this| {
                    this.all(&filters[at + 1..], site, next)
                }));
            }
            truth = truth.min(self.holds(&filter.predicate, site));
            if truth == Truth::False {
                return truth;
            }
        }
        self.then(truth, next)
    }

    fn word(&mut self, word: &str, site: Site<'a>) -> Truth {
        let Some(meaning) = self.world.word(site.document.language(), word) else {
            return Truth::False;
        };
        self.unbound(|this| this.holds(meaning, site))
    }

    /// Does some work with no variable in scope.
    fn unbound<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, self.variables.len());
        let result = work(self);
        self.frame = outer;
        result
    }

    fn variable(&self, name: &str) -> Option<&Val<'a>> {
        self.variables[self.frame..]
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, value)| value)
    }

    /// Binds a variable for what comes next or, if it is bound, requires equal tokens.
    fn bind(
        &mut self,
        name: Option<&'a String>,
        value: impl FnOnce() -> Val<'a>,
        next: Next<'_, 'a>,
    ) -> Truth {
        let Some(name) = name else { return next(self) };
        if let Some(earlier) = self.variable(name).cloned() {
            let equal = self.equal(&earlier, &value());
            return self.then(equal, next);
        }
        self.variables.push((name, value()));
        let truth = next(self);
        self.variables.pop();
        truth
    }

    fn query(&mut self, query: &'a Query, document: &'a Document<'a>) -> Rc<[NodeId]> {
        let run = || Some(document.tree()?.query(query.get(document.dialect?).ok()?));
        self.queries
            .entry(key(document, query))
            .or_insert_with(|| run().unwrap_or_default().into())
            .clone()
    }
}

/// The characters of a value that a message shows. A tool's own message is worth more room than code.
const MAX_SHOWN: usize = 80;
const MAX_SHOWN_OF_LINT: usize = 1000;

/// A value as part of a one-line message.
fn shorten(text: &str, most: usize) -> String {
    let spaced =
        text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut characters: Vec<char> = spaced.take(most + 1).collect();
    if characters.len() > most {
        characters.splice(most - 1.., ['…']);
    }
    characters.into_iter().collect()
}

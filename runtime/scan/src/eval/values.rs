//! Reads values: `name`, `lines`, `$X.body` and the rest.

use std::borrow::Cow;
use std::rc::Rc;

use noticer_compiler::plan::{Root, Step, Target, Value};
use noticer_languages::{Node, NodeId, Slot, Sort, Traits};
use smallvec::{SmallVec, smallvec};

use super::importer::importers;
use super::names::Name;
use super::search::is_candidate;
use super::{Evaluator, Truth, comments, key};
use crate::document::Document;
use crate::site::{Site, Spot};

/// A longer callee is shown as written, since taking its layout out at each link of a chain of
/// calls would cost the square of the chain.
const MAX_CALLEE_NODES: usize = 256;

#[derive(Clone)]
pub enum Val<'a> {
    Site(Site<'a>),
    /// What a `$$$XS` took.
    Nodes(&'a Document<'a>, Rc<[NodeId]>),
    Text(Cow<'a, str>),
    Number(f64),
    /// A resolved name, with the node that spells it if there is one.
    Name(Rc<Name>, Option<Site<'a>>),
    Unknown,
}

/// Empty for a value that is absent. Some have several, like a field that repeats.
pub type Vals<'a> = SmallVec<[Val<'a>; 1]>;

impl<'a> Val<'a> {
    /// What is compared and shown: the source, but a setting's string has no quotes.
    pub fn text(&self) -> Cow<'_, str> {
        let node = if let Val::Site(site) = self { site.node() } else { None };
        node.and_then(Node::unquoted).map_or_else(|| self.source(), Cow::Borrowed)
    }

    pub fn source(&self) -> Cow<'_, str> {
        match self {
            Val::Site(site) => site.text().into(),
            Val::Nodes(document, ids) => joined(document, ids),
            Val::Text(text) => Cow::Borrowed(text),
            Val::Number(number) => number.to_string().into(),
            Val::Name(name, _) => name.full().into(),
            Val::Unknown => "(unknown)".into(),
        }
    }

    /// With `None` for one that is unknown.
    pub fn sites(self) -> SmallVec<[Option<Site<'a>>; 1]> {
        match self {
            Val::Site(site) | Val::Name(_, Some(site)) => smallvec![Some(site)],
            Val::Nodes(document, ids) => {
                ids.iter().map(|&id| Some(document.site(Spot::Node(id)))).collect()
            }
            Val::Unknown => smallvec![None],
            _ => SmallVec::new(),
        }
    }
}

/// The source of some nodes: as written where they stand together, else joined with commas.
fn joined<'a>(document: &'a Document, ids: &[NodeId]) -> Cow<'a, str> {
    let are_together = |a: &NodeId, b: &NodeId| {
        document
            .node(*a)
            .later_siblings()
            .take_while(|node| node.id < *b)
            .all(|node| !node.is_code())
    };
    let source = |run: &[NodeId]| {
        &document.text()
            [document.node(run[0]).extent().start..document.node(run[run.len() - 1]).range().end]
    };
    match ids.chunk_by(are_together).map(source).collect::<Vec<_>>()[..] {
        [whole] => whole.into(),
        ref runs => runs.join(", ").into(),
    }
}

/// What stands between a string's quotes. Other text is its own contents.
pub fn contents(text: &str) -> &str {
    let quoted = text.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '#');
    let (prefix, quoted) = (&text[..text.len() - quoted.len()], quoted);
    let quoted = if prefix.ends_with('#') { quoted.trim_end_matches('#') } else { quoted };
    let inside = |quote: &&str| quoted.strip_prefix(*quote)?.strip_suffix(*quote);
    ["\"\"\"", "'''", "\"", "'", "`"].iter().find_map(inside).unwrap_or(text)
}

impl<'a> Evaluator<'a> {
    pub(super) fn values(&mut self, value: &'a Value, subject: Site<'a>) -> Vals<'a> {
        let root = match &value.root {
            Root::Subject => Val::Site(subject),
            // It is unbound only where the fact that would bind it is unknown.
            Root::Variable(name) => self.variable(name).cloned().unwrap_or(Val::Unknown),
            Root::Text(text) => Val::Text(text.into()),
            Root::Number(number) => Val::Number(*number),
            Root::Count(target) => {
                self.count(target, subject).map_or(Val::Unknown, |count| Val::Number(count as f64))
            }
        };
        self.steps(root, &value.steps)
    }

    pub(super) fn steps(&mut self, root: Val<'a>, steps: &'a [Step]) -> Vals<'a> {
        let mut values = Vals::new();
        // Nearly every value is one step from a site.
        let steps = match (root, steps) {
            (Val::Site(site), [first, rest @ ..]) => {
                self.step(first, site, &mut values);
                rest
            }
            (root, _) => {
                values.push(root);
                steps
            }
        };
        for step in steps {
            for value in std::mem::take(&mut values) {
                match (value, step) {
                    (Val::Site(site), _) => self.step(step, site, &mut values),
                    (Val::Nodes(_, ids), Step::Arity(_)) => {
                        values.push(Val::Number(ids.len() as f64))
                    }
                    (
                        value @ (Val::Nodes(..) | Val::Text(_) | Val::Name(_, None)),
                        Step::Text | Step::Contents,
                    ) => {
                        values.push(Val::Text(value.text().into_owned().into()));
                    }
                    (value, _) => {
                        for site in value.sites() {
                            match site {
                                Some(site) => self.step(step, site, &mut values),
                                None => values.push(Val::Unknown),
                            }
                        }
                    }
                }
            }
        }
        values
    }

    fn step(&mut self, step: &'a Step, site: Site<'a>, values: &mut Vals<'a>) {
        let text = |text: &'a str| Val::Text(text.into());
        let at = |node: Node| Val::Site(site.at(node));
        let node = site.node();
        let remark = site.lint().map(|lint| lint.remark);
        let value = match step {
            Step::Text if remark.is_some() => remark.map(|remark| text(&remark.message)),
            Step::Name if remark.is_some() => remark.map(|remark| text(&remark.name)),
            Step::Tool => remark.map(|remark| text(&remark.tool)),
            Step::Level => remark.map(|remark| text(&remark.level)),
            Step::Text => Some(text(site.text())),
            Step::Contents => {
                Some(text(node.and_then(Node::unquoted).unwrap_or_else(|| contents(site.text()))))
            }
            Step::Key => {
                node.map(|node| node.dotted_key().map_or(Val::Unknown, |key| Val::Text(key.into())))
            }
            Step::Value => node.and_then(Node::entry_value).map(at),
            Step::Path => Some(text(site.document.path)),
            Step::Lines => Some(Val::Number(site.lines().len() as f64)),
            Step::Comments => Some(Val::Text(comments::attached(site).into())),
            Step::Name | Step::Title if site.spot == Spot::File => {
                site.document.path.rsplit('/').next().map(text)
            }
            Step::Name => node.and_then(Node::name).map(at),
            Step::Title => node.and_then(|node| {
                (node.language().title)(node)
                    .map(|title| text(contents(title.text())))
                    .or(node.name().map(at))
            }),
            Step::Callee => node.and_then(|node| callee(site, node)),
            Step::Parent => node.and_then(Node::parent).map(at),
            Step::Body => node.and_then(Node::body).map(at),
            Step::Role => node.map(|node| text(node.role())),
            Step::Binds => node.and_then(Node::declared).map(|(_, sort)| text(sort_name(sort))),
            Step::Arity(parameter) => node
                .and_then(|node| self.arity(parameter, site, node))
                .map(|arity| Val::Number(arity as f64)),
            Step::Complexity(decision) => self
                .measure(decision, site, |own, inner| own + inner)
                .map(|sum| Val::Number(sum + 1.0)),
            Step::Nesting(level) => self.measure(level, site, u32::max).map(Val::Number),
            Step::Importer => return values.extend(importers(self.world, site)),
            Step::Fact(fact) => return values.extend(self.fact(*fact, site)),
            Step::Field(name) => {
                let children = node.into_iter().flat_map(Node::children);
                return values.extend(
                    children
                        .filter(|child| child.role() == name && !child.is_token(","))
                        .map(|child| at(child.unparenthesized())),
                );
            }
        };
        if let Some(value) = value {
            values.push(value);
        }
    }

    /// A measure leaves out what is unknown.
    fn counts(&mut self, word: &'a Target, file: Site<'a>, node: Node<'a>) -> bool {
        let truth = is_candidate(word, node).then(|| self.holds(&word.predicate, file.at(node)));
        if truth == Some(Truth::Unknown) {
            self.give_up();
        }
        truth == Some(Truth::True)
    }

    /// A function's parameters, or a call's arguments.
    fn arity(&mut self, parameter: &'a Target, site: Site<'a>, node: Node<'a>) -> Option<usize> {
        if let Some(arguments) = node.child_in(Slot::ARGUMENTS) {
            return Some(if arguments.is(Traits::LIST) {
                arguments.code_children().count()
            } else {
                1
            });
        }
        if !node.is(Traits::FUNCTION) {
            return node.is_call().then_some(0);
        }
        let mut id = node.id + 1;
        let (end, mut count) = (node.body().map_or(node.inner().end, |body| body.id), 0);
        while id < end {
            let inner = node.tree.node(id);
            let is_one = self.counts(parameter, site, inner);
            count += usize::from(is_one);
            id = if is_one || inner.is(Traits::FUNCTION) { inner.inner().end } else { id + 1 };
        }
        Some(count)
    }

    /// Counts what a word finds at and below a site, outside nested functions. `combine` joins the
    /// counts of siblings. One pass serves every node of the file.
    fn measure(
        &mut self,
        word: &'a Target,
        site: Site<'a>,
        combine: fn(u32, u32) -> u32,
    ) -> Option<f64> {
        let node = site
            .node()
            .or_else(|| Some(site.document.tree().filter(|_| site.spot == Spot::File)?.root()))?;
        let key = key(site.document, word);
        if !self.measures.contains_key(&key) {
            let mut totals = vec![0; node.tree.nodes().len()];
            for node in node.tree.nodes().rev() {
                totals[node.id as usize] += u32::from(self.counts(word, site, node));
                if let Some(parent) = node.parent().filter(|_| !node.is(Traits::FUNCTION)) {
                    totals[parent.id as usize] =
                        combine(totals[parent.id as usize], totals[node.id as usize]);
                }
            }
            self.measures.insert(key, totals.into());
        }
        Some(self.measures[&key][node.id as usize].into())
    }
}

fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Variable => "variable",
        Sort::Parameter => "parameter",
        Sort::Definition => "definition",
        Sort::Member | Sort::Import(_) => "member",
    }
}

fn callee<'a>(site: Site<'a>, call: Node<'a>) -> Option<Val<'a>> {
    let own = call.child_in(Slot::CALLEE);
    if let Some(path) = call.callee_path() {
        return Some(Val::Name(
            Rc::new(Name::of(&path)),
            Some(site.at(own.unwrap_or(path[path.len() - 1]))),
        ));
    }
    let end = own.or_else(|| call.property().filter(|_| call.is_call()))?.range().end;
    let start = own.unwrap_or(call).range().start;
    let written = match own.unwrap_or(call).inner().len() > MAX_CALLEE_NODES {
        true => return Some(Val::Text(site.document.text()[start..end].into())),
        false => own.unwrap_or(call).tokens().take_while(|token| token.range().end <= end).fold(
            String::new(),
            |mut all, token| {
                let is_word = |c: char| c.is_alphanumeric() || c == '_';
                all += if all.ends_with(is_word) && token.text().starts_with(is_word) {
                    " "
                } else {
                    ""
                };
                all + if token.text() == "?." { "." } else { token.text() }
            },
        ),
    };
    Some(Val::Name(Rc::new(Name::as_written(written)), own.map(|own| site.at(own))))
}

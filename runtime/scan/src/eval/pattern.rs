//! Matches a code pattern against a node.

use noticer_compiler::plan::Pattern;
use noticer_languages::{Node, NodeId, Slot, Traits};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::names::is_named;
use super::values::Val;
use super::{Evaluator, Next, Truth, any};
use crate::site::Site;

type Nodes<'a> = SmallVec<[Node<'a>; 8]>;
/// By a document's address, a list's first node and its length: the places of each key.
pub type KeyedLists = FxHashMap<(usize, NodeId, usize), FxHashMap<u64, Vec<usize>>>;

const LONG_LIST: usize = 32;

impl<'a> Evaluator<'a> {
    pub(super) fn pattern(
        &mut self,
        pattern: &'a Pattern,
        site: Site<'a>,
        next: Next<'_, 'a>,
    ) -> Truth {
        match (pattern, site.node()) {
            // Alone, `eval` is not the `eval` of `model.eval`.
            (Pattern::Name(_), Some(node))
                if node.is(Traits::IDENTIFIER)
                    && !node.is_reference()
                    && node.declared().is_none() =>
            {
                Truth::False
            }
            (_, Some(node)) => self.part(pattern, site, node, next),
            (_, None) => Truth::False,
        }
    }

    /// `file` is any site of the document that holds `node`.
    fn part(
        &mut self,
        pattern: &'a Pattern,
        file: Site<'a>,
        node: Node<'a>,
        next: Next<'_, 'a>,
    ) -> Truth {
        let node = if node.is(Traits::PARENTHESES) { node.unparenthesized() } else { node };
        let matches = match pattern {
            Pattern::One(name) | Pattern::Many(name) if node.is_code() => {
                return self.bind(name.as_ref(), || Val::Site(file.at(node)), next);
            }
            Pattern::Token(_, spelling) => node.is_leaf() && node.spelling() == **spelling,
            Pattern::Name(segments) => node.path().is_some_and(|path| is_named(&path, segments)),
            Pattern::Contents(kind, name) if node.kind() == *kind => {
                return self.bind(
                    name.as_ref(),
                    || Val::Text(super::values::contents(node.text()).into()),
                    next,
                );
            }
            Pattern::Node { kind, callee, parts, keywords, is_list } => {
                let nodes = if node.kind() != *kind {
                    // Type arguments that the pattern leaves out, as in `a.collect::<B>()`.
                    if let Some(core) =
                        node.child_in(Slot::CORE).filter(|_| node.fills(Slot::CALLEE))
                    {
                        return self.part(pattern, file, core, next);
                    }
                    let is_whole_list = *is_list
                        && keywords.is_empty()
                        && (node.is(Traits::SOLE_ARGUMENT) || node.fills(Slot::PARAMETER));
                    return if is_whole_list {
                        self.sequence(unbracketed(parts), file, &[node], next)
                    } else {
                        Truth::False
                    };
                } else if let Some(callee) = callee {
                    let arguments = node
                        .child_in(Slot::ARGUMENTS)
                        .filter(|_| node.callee_path().is_some_and(|path| is_named(&path, callee)));
                    let Some(arguments) = arguments else { return Truth::False };
                    smallvec![arguments]
                } else if calls_another_name(parts, node) {
                    return Truth::False;
                } else {
                    node.parts()
                };
                return self.keywords((keywords, parts), file, &nodes, &[], next);
            }
            _ => false,
        };
        self.then(matches.into(), next)
    }

    /// Finds each keyword anywhere among the nodes not yet `taken`, then matches the other parts
    /// with the rest.
    fn keywords(
        &mut self,
        (keywords, parts): (&'a [Pattern], &'a [Pattern]),
        file: Site<'a>,
        nodes: &[Node<'a>],
        taken: &[usize],
        next: Next<'_, 'a>,
    ) -> Truth {
        let Some((keyword, others)) = keywords.split_first() else {
            if taken.is_empty() {
                return self.sequence(parts, file, nodes, next);
            }
            let rest = (0..nodes.len()).filter(|at| !taken.contains(at)).map(|at| nodes[at]);
            return self.sequence(parts, file, &Nodes::from_iter(rest), next);
        };
        let keyed = self.with_key(keyword, file, nodes);
        let all = 0..if keyed.is_some() { 0 } else { nodes.len() };
        any(all.chain(keyed.into_iter().flatten()).filter(|at| !taken.contains(at)).map(|at| {
            self.part(keyword, file, nodes[at], &mut |this| {
                this.keywords((others, parts), file, nodes, &[taken, &[at]].concat(), next)
            })
        }))
    }

    /// In a long list, the places at which a keyword can stand if its key is a bound variable.
    /// Without it, `{$K: $_, $K: $_, $$$}` would try every pair.
    fn with_key(&mut self, keyword: &Pattern, file: Site, nodes: &[Node]) -> Option<Vec<usize>> {
        let Pattern::Node { parts, .. } = keyword else { return None };
        let (Pattern::One(Some(name)), LONG_LIST..) = (parts.first()?, nodes.len()) else {
            return None;
        };
        let Val::Site(key) = self.variable(name)? else { return None };
        let key = key.node()?.token_hash();
        let index = || {
            let mut places: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (at, node) in nodes.iter().enumerate() {
                let parts = node.unparenthesized().parts();
                let leading = parts.iter().take_while(|part| is_optional(**part)).count() + 1;
                for part in parts.iter().take(leading) {
                    places.entry(part.unparenthesized().token_hash()).or_default().push(at);
                }
            }
            places
        };
        let list = (file.document.address(), nodes[0].id, nodes.len());
        Some(
            self.keyed_lists
                .entry(list)
                .or_insert_with(index)
                .get(&key)
                .cloned()
                .unwrap_or_default(),
        )
    }

    fn sequence(
        &mut self,
        parts: &'a [Pattern],
        file: Site<'a>,
        nodes: &[Node<'a>],
        next: Next<'_, 'a>,
    ) -> Truth {
        self.prefix(parts, file, nodes, &mut |this, rest| {
            this.then(rest.iter().all(|node| is_optional(*node)).into(), next)
        })
    }

    /// Matches the parts with the first of the nodes, and hands the others on.
    fn prefix(
        &mut self,
        parts: &'a [Pattern],
        file: Site<'a>,
        nodes: &[Node<'a>],
        next: &mut dyn FnMut(&mut Self, &[Node<'a>]) -> Truth,
    ) -> Truth {
        let Some((part, later)) = parts.split_first() else { return next(self, nodes) };
        let Pattern::Many(name) = part else {
            let skippable = nodes.iter().take_while(|node| is_optional(**node)).count();
            let starts = 0..nodes.len().min(skippable + 1);
            let truth = any(starts.map(|at| {
                self.part(part, file, nodes[at], &mut |this| {
                    this.prefix(later, file, &nodes[at + 1..], next)
                })
            }));
            return match part {
                // An empty list may go unwritten, as in `new Date` or `lambda: 0`.
                Pattern::Node { parts, keywords, is_list: true, .. }
                    if truth != Truth::True && keywords.is_empty() =>
                {
                    truth.max(self.sequence(unbracketed(parts), file, &[], &mut |this| {
                        this.prefix(later, file, nodes, next)
                    }))
                }
                // An empty string has no node between its quotes.
                Pattern::One(name) if matches!(nodes, [end] if end.is(Traits::CLOSING_QUOTE)) => {
                    self.bind(name.as_ref(), || Val::Text("".into()), &mut |this| {
                        this.prefix(later, file, nodes, next)
                    })
                }
                _ => truth,
            };
        };
        // If only fixed parts lie before another plain `$$$`, their first fit leaves it the most
        // room, and no other need be tried. That keeps several `$$$` from multiplying.
        let fixed = later.iter().position(|part| matches!(part, Pattern::Many(_)));
        let is_fixed = |parts: &[Pattern]| !parts.iter().any(Pattern::binds);
        if let Some(end) = fixed.filter(|&end| name.is_none() && is_fixed(&later[..=end])) {
            let mut left = 0;
            let mut fits = |at: usize| {
                self.prefix(&later[..end], file, &nodes[at..], &mut |_, rest| {
                    left = rest.len();
                    Truth::True
                })
            };
            let found = (0..=nodes.len()).any(|at| fits(at) == Truth::True);
            return if found {
                self.prefix(&later[end..], file, &nodes[nodes.len() - left..], next)
            } else {
                Truth::False
            };
        }
        // With no other `$$$`, the later parts must reach the end.
        let needed = || {
            later.len()
                + nodes
                    .iter()
                    .rev()
                    .take(later.len() + 8)
                    .filter(|node| is_optional(**node))
                    .count()
        };
        let shortest = if fixed.is_none() { nodes.len().saturating_sub(needed()) } else { 0 };
        any((shortest..=nodes.len()).map(|taken| {
            let value =
                || Val::Nodes(file.document, nodes[..taken].iter().map(|node| node.id).collect());
            self.bind(name.as_ref(), value, &mut |this| {
                this.prefix(later, file, &nodes[taken..], next)
            })
        }))
    }
}

/// The usual way for a call to differ from a pattern, checked before its parts are gathered.
fn calls_another_name(parts: &[Pattern], node: Node) -> bool {
    let (Some(Pattern::Name(segments)), Some(first)) = (parts.first(), node.children().next())
    else {
        return false;
    };
    first.fills(Slot::CALLEE) && !first.path().is_some_and(|path| is_named(&path, segments))
}

fn is_optional(node: Node) -> bool {
    node.is(Traits::OPTIONAL) || node.fills(Slot::OPTIONAL)
}

fn unbracketed(parts: &[Pattern]) -> &[Pattern] {
    match parts {
        [Pattern::Token(_, open), inner @ .., Pattern::Token(..)] if open == "(" => inner,
        _ => parts,
    }
}

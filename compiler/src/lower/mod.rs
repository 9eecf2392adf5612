//! Checks a predicate against one language and turns it into the plan's form.

mod atoms;
mod mentions;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use noticer_grammar::{self as ast, Operator, PredicateKind, Relation, Span};
use noticer_languages::LANGUAGES;

pub use atoms::primitives;
pub use mentions::words_in;
pub use values::{is_value, values_of};

use crate::anchor;
use crate::db::{ItemText, Name, one_line};
use crate::fault::{Fault, Problem};
use crate::plan::{Anchor, Filter, Join, Needs, Predicate, Root, Target, Test, Value};
use crate::words::Vocabulary;

/// Words may repeat each other, so a short rule can stand for any number of conditions.
const MAX_CONDITIONS: usize = 100_000;

pub struct Lowering<'db> {
    vocabulary: Vocabulary<'db>,
    item: ItemText<'db>,
    /// How often each variable is written. One that is written once need not be bound.
    uses: BTreeMap<String, usize>,
    /// The variables in scope, in the order bound.
    bound: Vec<Variable>,
    /// The places in `bound` of the variables read so far.
    reads: Vec<usize>,
    pub subject: Subject,
    pub summary: Summary,
    pub problems: Vec<Problem>,
    pub uses_broken_word: bool,
}

#[derive(Clone)]
struct Variable {
    name: String,
    /// Only some arms of an `or` bind it.
    partly: bool,
    is_test: bool,
}

/// What the conditions so far say about the site at hand.
#[derive(Clone, Default)]
pub struct Subject {
    anchor: Option<Anchor>,
    pub is_test: bool,
    /// Values whose absence the author has dealt with.
    guarded: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub needs: Needs,
    /// A rough measure of the time that a site takes, by which filters are ordered.
    cost: usize,
    conditions: usize,
    /// The words used at any depth, each with its language.
    pub words: BTreeSet<(&'static str, String)>,
}

impl Summary {
    pub fn absorb(&mut self, other: &Summary) {
        self.needs |= other.needs;
        self.cost = self.cost.saturating_add(other.cost);
        self.conditions = self.conditions.saturating_add(other.conditions);
        self.words.extend(other.words.iter().cloned());
    }
}

impl<'db> Lowering<'db> {
    /// `shown` are the variables that a message or fix will read.
    pub fn new(
        vocabulary: Vocabulary<'db>,
        item: ItemText<'db>,
        whole: &ast::Predicate,
        shown: impl IntoIterator<Item = String>,
    ) -> Self {
        let mut uses = BTreeMap::new();
        for name in mentions::variables_in(whole).into_iter().chain(shown) {
            *uses.entry(name).or_default() += 1;
        }
        Lowering {
            vocabulary,
            item,
            uses,
            bound: Vec::new(),
            reads: Vec::new(),
            subject: Subject::default(),
            summary: Summary::default(),
            problems: Vec::new(),
            uses_broken_word: false,
        }
    }

    pub fn fits(&self) -> bool {
        !self.uses_broken_word && !self.problems.iter().any(|problem| problem.fault.is_error())
    }

    pub fn report(&mut self, fault: Fault, span: Span) {
        self.problems.push(fault.at(span));
    }

    pub fn source(&self, span: Span) -> String {
        let db = self.vocabulary.db;
        one_line(db, Name::new(db, &self.item.text(db)[span.start..span.end])).clone()
    }

    fn spend(&mut self, cost: usize, needs: Needs) {
        self.summary.absorb(&Summary { needs, cost, ..Summary::default() });
    }

    pub fn predicate(&mut self, predicate: &ast::Predicate) -> Predicate {
        self.summary.conditions += 1;
        let lowered = match &predicate.value {
            PredicateKind::Refined { .. } | PredicateKind::And(_) | PredicateKind::Neither(_) => {
                Predicate::All(self.filters(predicate))
            }
            PredicateKind::Or(arms) => self.any(arms),
            PredicateKind::Not(inner) => self.not(inner),
            PredicateKind::Relation { value, relation, reach, target } => {
                self.relation(value.as_ref(), *relation, *reach, target)
            }
            PredicateKind::Comparison { value, test } => self.comparison(value, test),
            PredicateKind::Word(word) => self.word(word, predicate.span),
            PredicateKind::Code(code) => self.code(code, predicate.span),
            PredicateKind::Node(kind) => self.kinds(kind),
            PredicateKind::Query(query) => self.query(query),
        };
        if self.summary.conditions > MAX_CONDITIONS {
            self.summary.conditions = 0;
            let message = format!(
                "with its words written out, this has more than {MAX_CONDITIONS} conditions"
            );
            self.report(Fault::TooLarge(message), predicate.span);
        }
        lowered
    }

    /// The conditions that must all hold, cheapest first.
    pub fn filters(&mut self, whole: &ast::Predicate) -> Vec<Filter> {
        let mut conjuncts = Vec::new();
        flatten(whole, &mut conjuncts);
        self.guard(conjuncts.iter().filter_map(|conjunct| {
            if let Conjunct::Holds(inner) = conjunct { Some(*inner) } else { None }
        }));
        let (mut filters, mut floor) = (Vec::new(), 0);
        for conjunct in conjuncts {
            let (cost, bound, reads) = (self.summary.cost, self.bound.len(), self.reads.len());
            let (predicate, source) = match conjunct {
                Conjunct::Holds(inner) => (self.predicate(inner), self.source(inner.span)),
                Conjunct::Fails(inner) => {
                    let source = match (&inner.value, self.source(inner.span)) {
                        (
                            PredicateKind::And(_)
                            | PredicateKind::Or(_)
                            | PredicateKind::Refined { .. },
                            source,
                        ) => format!("not ({source})"),
                        (_, source) => format!("not {source}"),
                    };
                    (self.not(inner), source)
                }
                Conjunct::Binds(name) => (self.bind(name), format!("as ${}", name.value)),
            };
            let mut cost = self.summary.cost - cost;
            let binds = self.bound.len() > bound;
            // Conditions that involve variables keep their order, on which binding depends.
            if binds || self.reads.len() > reads {
                floor = floor.max(cost);
                cost = floor;
            }
            let anchors = self
                .subject
                .anchor
                .take()
                .into_iter()
                .chain(anchor::of(&predicate, self.vocabulary));
            self.subject.anchor = anchors.reduce(Anchor::and);
            filters.push((cost, Filter { predicate, binds, source }));
        }
        filters.sort_by_key(|(cost, _)| *cost);
        filters.into_iter().map(|(_, filter)| filter).collect()
    }

    fn any(&mut self, arms: &[ast::Predicate]) -> Predicate {
        self.guard(arms.iter().filter_map(|arm| match &arm.value {
            PredicateKind::Not(inner)
                if matches!(
                    inner.value,
                    PredicateKind::Comparison { test: ast::Test::Exists, .. }
                ) =>
            {
                Some(&**inner)
            }
            _ => None,
        }));
        let (outside, subject) = (self.bound.len(), self.subject.clone());
        let (mut lowered, mut bindings, mut all_tests) = (Vec::new(), Vec::new(), true);
        for arm in arms {
            lowered.push(self.predicate(arm));
            bindings.push(self.bound.split_off(outside));
            all_tests &= std::mem::replace(&mut self.subject, subject.clone()).is_test;
        }
        self.subject.is_test = all_tests;
        for variable in bindings.iter().flatten() {
            let is_whole = bindings
                .iter()
                .all(|arm| arm.iter().any(|other| other.name == variable.name && !other.partly));
            self.bound.push(Variable { partly: !is_whole, ..variable.clone() });
        }
        // A list of kinds is one look-up.
        let kinds = lowered
            .iter()
            .map(|arm| if let Predicate::Kinds(kinds) = arm { Some(kinds.clone()) } else { None });
        let sources = Vec::from_iter(arms.iter().map(|arm| self.source(arm.span)));
        kinds.collect::<Option<Vec<_>>>().map_or(Predicate::Any(lowered, sources.into()), |kinds| {
            Predicate::Kinds(anchor::sorted(kinds.concat()))
        })
    }

    fn not(&mut self, inner: &ast::Predicate) -> Predicate {
        self.warn_if_absent(inner);
        let subject = self.subject.clone();
        Predicate::Not(Box::new(
            self.hiding_variables(|this| this.about(subject, |this| this.predicate(inner))),
        ))
    }

    /// Lowers something whose variables are its own.
    fn hiding_variables<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.bound.len();
        let lowered = lower(self);
        if self.bound.len() > outside {
            // It must not be moved behind a condition that binds the same name.
            self.reads.push(usize::MAX);
        }
        self.bound.truncate(outside);
        lowered
    }

    /// Lowers something that says nothing about the present subject.
    fn about<T>(&mut self, subject: Subject, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.subject, subject);
        let lowered = lower(self);
        self.subject = outer;
        lowered
    }

    fn relation(
        &mut self,
        value: Option<&ast::Value>,
        relation: Relation,
        reach: ast::Reach,
        target: &ast::Predicate,
    ) -> Predicate {
        if let Some(value) = value {
            if values::is_change(value)
                && (relation, reach) == (Relation::Has, ast::Reach::Anywhere)
            {
                return self.in_change(target);
            }
            let (sites, subject) = self.sites(value, relation);
            return Predicate::At(
                sites,
                Box::new(self.about(subject, |this| this.relation(None, relation, reach, target))),
            );
        }
        if relation == Relation::Is {
            return self.predicate(target);
        }
        let is_near = reach == ast::Reach::Directly || relation == Relation::Inside;
        self.spend(if is_near { 10 } else { 40 }, Needs::empty());
        Predicate::Related(relation, reach, Box::new(self.target(target)))
    }

    fn target(&mut self, target: &ast::Predicate) -> Target {
        let (outside, reads) = (self.bound.len(), self.reads.len());
        let predicate = self.about(Subject::default(), |this| this.predicate(target));
        let anchor = anchor::of(&predicate, self.vocabulary);
        if anchor.is_none() {
            self.spend(40, Needs::SYNTAX);
        }
        let open = self.reads[reads..].iter().any(|&read| read < outside);
        let join = join(&predicate, &|name| {
            self.bound[..outside].iter().any(|variable| variable.name == name)
        });
        Target { predicate, anchor, open, binds: self.bound.len() > outside, join }
    }

    /// A change has files of every language, so the target is compiled for each that it fits.
    fn in_change(&mut self, target: &ast::Predicate) -> Predicate {
        let (home, outside, needs) = (self.vocabulary, self.bound.len(), self.summary.needs);
        let earlier = std::mem::take(&mut self.problems);
        let (mut targets, mut attempts, mut bindings) = (BTreeMap::new(), Vec::new(), Vec::new());
        for language in LANGUAGES {
            self.vocabulary.language = language;
            let lowered = self.target(target);
            let bound = self.bound.split_off(outside);
            if self.fits() {
                targets.insert(language.name.to_owned(), lowered);
                bindings = bound;
            }
            attempts.push(std::mem::take(&mut self.problems));
        }
        self.vocabulary = home;
        self.bound.extend(bindings);
        self.problems = [earlier, crate::rule::worth_reporting(attempts, false)].concat();
        // The syntax of other files says nothing about whether this one must parse.
        self.summary.needs = self.summary.needs.difference(Needs::SYNTAX) | needs;
        self.spend(200, Needs::CHANGE);
        Predicate::InChange(targets)
    }

    fn bind(&mut self, name: &ast::Text) -> Predicate {
        self.mention(&name.value, name.span, self.subject.is_test);
        Predicate::Bind(name.value.clone())
    }

    /// Binds a variable, or reads it if it is bound already.
    fn mention(&mut self, name: &str, span: Span, is_test: bool) {
        if self.bound.iter().any(|variable| variable.name == name) {
            self.read(name, span);
        } else {
            self.bound.push(Variable { name: name.to_owned(), partly: false, is_test });
        }
    }

    /// Says whether the variable is known to hold a test.
    fn read(&mut self, name: &str, span: Span) -> bool {
        let Some(at) = self.bound.iter().position(|variable| variable.name == name) else {
            let meant = crate::fault::closest(
                name,
                self.uses.keys().map(String::as_str).filter(|known| *known != name),
            );
            let help = match meant.filter(|_| self.uses.get(name) == Some(&1)) {
                Some(meant) => format!("did you mean `${meant}`?"),
                None => {
                    "bind it first, in a code pattern or with `as`, and outside `not` and `count`"
                        .to_owned()
                }
            };
            self.report(Fault::Unbound(name.to_owned(), Some(help)), span);
            return false;
        };
        if self.bound[at].partly {
            self.report(Fault::PartlyBound(name.to_owned()), span);
        }
        self.reads.push(at);
        self.bound[at].is_test
    }
}

enum Conjunct<'a> {
    Holds(&'a ast::Predicate),
    Fails(&'a ast::Predicate),
    Binds(&'a ast::Text),
}

fn flatten<'a>(predicate: &'a ast::Predicate, conjuncts: &mut Vec<Conjunct<'a>>) {
    match &predicate.value {
        PredicateKind::Refined { subject, binding, condition } => {
            flatten(subject, conjuncts);
            conjuncts.extend(binding.iter().map(Conjunct::Binds));
            condition.iter().for_each(|condition| flatten(condition, conjuncts));
        }
        PredicateKind::And(parts) => parts.iter().for_each(|part| flatten(part, conjuncts)),
        PredicateKind::Neither(parts) => conjuncts.extend(parts.iter().map(Conjunct::Fails)),
        _ => conjuncts.push(Conjunct::Holds(predicate)),
    }
}

/// A condition that ties a candidate to an outer variable, and that every match must meet.
fn join(predicate: &Predicate, is_outer: &dyn Fn(&str) -> bool) -> Option<Join> {
    let is_own = |value: &Value| value.root == Root::Subject;
    let is_given = |value: &Value| matches!(&value.root, Root::Variable(name) if is_outer(name));
    match predicate {
        Predicate::All(filters) => {
            filters.iter().find_map(|filter| join(&filter.predicate, is_outer))
        }
        Predicate::Pattern(pattern) => Some(Join::Repeats(
            pattern.clone(),
            pattern.variables().find(|name| is_outer(name))?.to_owned(),
        )),
        Predicate::Test(left, Test::Compare(Operator::Equal, right))
            if !values::is_number(left) && !values::is_number(right) =>
        {
            let (own, given) = if is_own(left) { (left, right) } else { (right, left) };
            (is_own(own) && is_given(given)).then(|| Join::Equal(own.clone(), given.clone()))
        }
        _ => None,
    }
}

//! A predicate with its words, kinds, fields and patterns checked against one language.

use std::collections::BTreeMap;
use std::sync::Arc;

use noticer_grammar::{Operator, Reach, Relation};
use noticer_languages::Kind;
use serde::{Deserialize, Serialize};

use super::{Globs, Lazy, Query, Regex};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Predicate {
    Kinds(Vec<Kind>),
    Place(Place),
    Query(Query),
    Pattern(Arc<Pattern>),
    /// Looked up in the language of the site at hand. Its variables are its own.
    Word(String),
    Bind(String),
    All(Vec<Filter>),
    /// With each arm as its author wrote it, which only `explain` decodes.
    Any(Vec<Predicate>, Lazy<Vec<String>>),
    Not(Box<Predicate>),
    /// Holds at one of the sites that the value gives.
    At(Value, Box<Predicate>),
    Related(Relation, Reach, Box<Target>),
    /// `change has …`, by the language of the changed file.
    InChange(BTreeMap<String, Target>),
    Test(Value, Test),
}

/// One condition of several that must all hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub predicate: Predicate,
    /// It binds a variable that something else reads, so each way that it can hold must be tried.
    pub binds: bool,
    /// As its author wrote it.
    pub source: String,
}

/// A site that is no syntax node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    File,
    Line,
    Hunk,
    Lint,
}

/// The only sites at which a predicate can hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// Sorted.
    pub kinds: Vec<Kind>,
    pub queries: Vec<Query>,
    pub places: Vec<Place>,
}

/// What a relation or `count` looks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub predicate: Predicate,
    /// Without one, every named node is a candidate.
    pub anchor: Option<Anchor>,
    /// It reads a variable that is bound outside, so where it holds depends on who asks.
    pub open: bool,
    /// It binds a variable that is read outside.
    pub binds: bool,
    pub join: Option<Join>,
}

/// A condition of an open target by which its candidates can be indexed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Join {
    /// The pattern repeats this outer variable.
    Repeats(Arc<Pattern>, String),
    /// The first value, of the candidate, equals the second, of an outer variable.
    Equal(Value, Value),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Test {
    Compare(Operator, Value),
    In(Vec<Value>),
    Matches(Regex),
    Like(Globs),
    Exists,
    Known,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    pub root: Root,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Root {
    Subject,
    Variable(String),
    Text(String),
    Number(f64),
    Count(Box<Target>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Text,
    Contents,
    Name,
    /// The name of a test, which for some is a string among its arguments.
    Title,
    Callee,
    Path,
    Parent,
    Body,
    Comments,
    Role,
    Binds,
    Lines,
    /// Each of these three counts what one word of the vocabulary finds.
    Arity(Box<Target>),
    Complexity(Box<Target>),
    Nesting(Box<Target>),
    Field(String),
    /// Of another tool's result.
    Tool,
    Level,
    /// In a file of settings: the dotted key, and an entry's value.
    Key,
    Value,
    /// The imports by which other files take a definition.
    Importer,
    Fact(Fact),
}

/// A value that takes more than the syntax at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    Module,
    Imported,
    Target,
    Reach,
    Origin,
    Definition,
    Type,
    Signature,
    Before,
    After,
    Twin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pattern {
    /// `$X`, or `$_` with no name.
    One(Option<String>),
    /// `$$$XS`, or `$$$` with no name.
    Many(Option<String>),
    /// A token, in the spelling that leaves layout out.
    Token(Kind, String),
    /// The segments of a name, which match the end of a resolved one.
    Name(Vec<String>),
    /// A string of this kind whose whole contents are one variable.
    Contents(Kind, Option<String>),
    Node {
        kind: Kind,
        /// For a call that holds the segments of its callee itself, in place of those parts.
        callee: Option<Vec<String>>,
        parts: Vec<Pattern>,
        /// Parts that match in any order.
        keywords: Vec<Pattern>,
        is_list: bool,
    },
}

impl Pattern {
    /// This pattern and those within it, in source order but for keywords.
    pub fn walk(&self) -> Vec<&Pattern> {
        let mut all = vec![self];
        if let Pattern::Node { parts, keywords, .. } = self {
            all.extend(parts.iter().chain(keywords).flat_map(Pattern::walk));
        }
        all
    }

    pub fn binds(&self) -> bool {
        match self {
            Pattern::One(name) | Pattern::Many(name) | Pattern::Contents(_, name) => name.is_some(),
            Pattern::Node { parts, keywords, .. } => {
                parts.iter().chain(keywords).any(Pattern::binds)
            }
            Pattern::Token(..) | Pattern::Name(_) => false,
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.walk().into_iter().filter_map(|pattern| match pattern {
            Pattern::One(name) | Pattern::Many(name) | Pattern::Contents(_, name) => {
                name.as_deref()
            }
            _ => None,
        })
    }
}

impl Predicate {
    /// Visits the variables that it may bind for what comes after it.
    pub fn bound<'p>(&'p self, visit: &mut dyn FnMut(&'p str)) {
        match self {
            Predicate::Bind(name) => visit(name),
            Predicate::Pattern(pattern) if pattern.binds() => pattern.variables().for_each(visit),
            Predicate::All(filters) => {
                filters.iter().filter(|it| it.binds).for_each(|it| it.predicate.bound(visit))
            }
            Predicate::Any(arms, _) => arms.iter().for_each(|arm| arm.bound(visit)),
            Predicate::At(_, inner) => inner.bound(visit),
            Predicate::Related(_, _, target) if target.binds => target.predicate.bound(visit),
            Predicate::InChange(targets) => {
                targets.values().filter(|it| it.binds).for_each(|it| it.predicate.bound(visit))
            }
            _ => {}
        }
    }

    /// The predicates right below this one, those within its values included.
    pub fn parts(&self) -> Vec<&Predicate> {
        match self {
            Predicate::All(filters) => filters.iter().map(|filter| &filter.predicate).collect(),
            Predicate::Any(arms, _) => arms.iter().collect(),
            Predicate::Not(inner) => vec![inner],
            Predicate::At(value, inner) => value.parts().chain([&**inner]).collect(),
            Predicate::Related(_, _, target) => vec![&target.predicate],
            Predicate::InChange(targets) => targets.values().map(|at| &at.predicate).collect(),
            Predicate::Test(value, Test::Compare(_, other)) => {
                value.parts().chain(other.parts()).collect()
            }
            Predicate::Test(value, _) => value.parts().collect(),
            _ => Vec::new(),
        }
    }
}

impl Value {
    fn parts(&self) -> impl Iterator<Item = &Predicate> {
        let counted = if let Root::Count(target) = &self.root { Some(target) } else { None };
        let measured = self.steps.iter().filter_map(|step| match step {
            Step::Arity(target) | Step::Complexity(target) | Step::Nesting(target) => Some(target),
            _ => None,
        });
        counted.into_iter().chain(measured).map(|target| &target.predicate)
    }
}

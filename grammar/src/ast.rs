//! The syntax tree of a rule file.
//!
//! Spans count from the start of their own item, so an edit to one rule leaves every other rule's
//! tree equal to what it was, and the compiler need not plan those again.

use serde::{Deserialize, Serialize};

/// A range of bytes in the text of one item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

/// A word, a language, a variable without its `$`, or the decoded contents of a string or pattern.
/// The span takes in the `$`, quotes or backticks.
pub type Text = Spanned<String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Rule(Rule),
    Definition(Definition),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: Text,
    /// The `##` lines above the rule: a paragraph's lines joined by a space, paragraphs by `\n\n`.
    pub description: String,
    /// In the order written. The compiler reports those that are missing or repeated.
    pub clauses: Vec<Spanned<Clause>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    Tier(Tier),
    Severity(Severity),
    Languages(Vec<Text>),
    Files(Vec<Text>),
    Match(Mode, Predicate),
    Message(Text),
    Ask(Text),
    Source(Text),
    Fix(Text),
    Shadow,
    Secret,
    Example(Example),
}

/// `define WORD [for languages] = predicate`, or the same with `extend`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub extends: bool,
    pub word: Text,
    pub description: String,
    /// Empty when there is no `for`.
    pub languages: Vec<Text>,
    pub predicate: Predicate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    Mechanical,
    Judgment,
    JudgmentDeep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// Which matches of a change a rule reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mode {
    Introduced,
    Changed,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub expectation: Expectation,
    pub language: Option<Text>,
    pub diff: bool,
    pub text: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    Flags,
    Passes,
    Confirms,
    Dismisses,
}

/// Parentheses leave no node of their own, and are not part of the span of what they enclose.
pub type Predicate = Spanned<PredicateKind>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PredicateKind {
    /// `subject as $binding where condition` or `subject neither …`, with at least one of the two.
    Refined {
        subject: Box<Predicate>,
        binding: Option<Text>,
        condition: Option<Box<Predicate>>,
    },
    And(Vec<Predicate>),
    Or(Vec<Predicate>),
    Not(Box<Predicate>),
    Neither(Vec<Predicate>),
    Relation {
        value: Option<Value>,
        relation: Relation,
        reach: Reach,
        target: Box<Predicate>,
    },
    Comparison {
        value: Value,
        test: Test,
    },
    /// A word of the vocabulary, without the `block` that may follow it.
    Word(String),
    /// A code pattern, dedented like a raw string when it has several lines.
    Code(String),
    Node(Text),
    Query(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relation {
    Is,
    Has,
    Inside,
    Follows,
    Precedes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reach {
    Anywhere,
    Locally,
    Directly,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    Compare(Operator, Operand),
    Matches(Spanned<Regex>),
    Like(Text),
    In(Vec<Spanned<Literal>>),
    Exists,
    Known,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Literal(Spanned<Literal>),
    Value(Value),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Text(String),
    /// As written, such as `3`, `-1` or `0.5`. It always parses as an `f64`.
    Number(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regex {
    /// What stands between the slashes, with `\/` read as `/`.
    pub pattern: String,
    pub ignore_case: bool,
}

pub type Value = Spanned<ValueKind>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// `name`, `target.path`, `$X` or `$X.type`. Without a variable there is at least one step.
    Path {
        variable: Option<Text>,
        steps: Vec<Text>,
    },
    Count(Box<Predicate>),
}

/// A piece of a `message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MessagePart {
    Text(String),
    Value(Value),
}

/// Text that is not in the rule language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: SyntaxErrorKind,
    /// Such as "expected a clause or `}`, found `mesage`".
    pub message: String,
    pub span: Span,
    pub help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    Unexpected,
    MixedOperators,
    TooDeep,
}

//! Lowers values and comparisons, and checks that their types agree.

use noticer_grammar::{
    self as ast, Literal, Operand, Operator, PredicateKind, Relation, Span, Spanned, ValueKind,
};
use noticer_languages::Traits;
use salsa::Database;

use super::{Lowering, Subject};
use crate::db::Name;
use crate::fault::{Fault, did_you_mean};
use crate::plan::{Fact, Globs, Needs, Predicate, Regex, Root, Step, Target, Test, Value};

#[derive(Clone, Copy, PartialEq)]
enum Type {
    /// A node or a file, which compares as its text.
    Site,
    Text,
    Number,
}

/// A value's name and step, with what it gives, needs and costs.
type Known = (&'static str, Step, Type, Needs, usize);

/// The values that need no word.
const STEPS: &[Known] = &[
    ("text", Step::Text, Type::Text, Needs::TEXT, 2),
    ("contents", Step::Contents, Type::Text, Needs::TEXT, 2),
    ("name", Step::Name, Type::Site, Needs::empty(), 1),
    ("callee", Step::Callee, Type::Site, Needs::SYNTAX, 6),
    ("path", Step::Path, Type::Text, Needs::empty(), 1),
    ("parent", Step::Parent, Type::Site, Needs::SYNTAX, 1),
    ("body", Step::Body, Type::Site, Needs::SYNTAX, 1),
    ("comments", Step::Comments, Type::Text, Needs::SYNTAX, 20),
    ("role", Step::Role, Type::Text, Needs::SYNTAX, 1),
    ("binds", Step::Binds, Type::Text, Needs::SYNTAX, 1),
    ("lines", Step::Lines, Type::Number, Needs::TEXT, 2),
    ("tool", Step::Tool, Type::Text, Needs::empty(), 1),
    ("level", Step::Level, Type::Text, Needs::empty(), 1),
    ("module", Step::Fact(Fact::Module), Type::Text, Needs::SYNTAX, 6),
    ("imported", Step::Fact(Fact::Imported), Type::Text, Needs::SYNTAX, 6),
    ("origin", Step::Fact(Fact::Origin), Type::Text, Needs::SYNTAX, 8),
    ("signature", Step::Fact(Fact::Signature), Type::Text, Needs::SYNTAX, 20),
    ("before", Step::Fact(Fact::Before), Type::Site, Needs::BEFORE, 60),
    ("after", Step::Fact(Fact::After), Type::Site, Needs::BEFORE, 60),
    ("type", Step::Fact(Fact::Type), Type::Site, ELSEWHERE.union(Needs::RESOLVER), 100),
    ("target", Step::Fact(Fact::Target), Type::Site, ELSEWHERE, 200),
    ("definition", Step::Fact(Fact::Definition), Type::Site, ELSEWHERE.union(Needs::RESOLVER), 300),
    ("importer", Step::Importer, Type::Site, ELSEWHERE.union(Needs::TWINS), 2000),
    ("reach", Step::Fact(Fact::Reach), Type::Site, ELSEWHERE, 2000),
    (
        "twin",
        Step::Fact(Fact::Twin),
        Type::Site,
        ELSEWHERE.union(Needs::TWINS).union(Needs::BEFORE),
        2000,
    ),
];

/// Those of settings files. In code, these names are ordinary fields.
const SETTINGS_STEPS: &[Known] = &[
    ("key", Step::Key, Type::Text, Needs::SYNTAX, 6),
    ("value", Step::Value, Type::Site, Needs::SYNTAX, 1),
];

const ELSEWHERE: Needs = Needs::SYNTAX.union(Needs::PROJECT);

type Counter = fn(Box<Target>) -> Step;

/// The values that count what a word finds, so that a team can change what counts.
const COUNTERS: &[(&str, &str, Counter)] = &[
    ("arity", "plain-parameter", Step::Arity),
    ("complexity", "decision", Step::Complexity),
    ("nesting", "level", Step::Nesting),
];

pub fn counted_word(value: &str) -> Option<&'static str> {
    COUNTERS.iter().find(|(name, ..)| *name == value).map(|(_, word, _)| *word)
}

fn value_names<'a>() -> impl Iterator<Item = &'a str> {
    STEPS
        .iter()
        .map(|(name, ..)| *name)
        .chain(COUNTERS.iter().map(|(name, ..)| *name))
        .chain(["change"])
}

pub fn values_of(language: &noticer_languages::Language) -> impl Iterator<Item = &'static str> {
    let own = if language.settings.is_some() { SETTINGS_STEPS } else { &[] };
    value_names().chain(own.iter().map(|(name, ..)| *name))
}

pub fn is_value(name: &str) -> bool {
    value_names().any(|known| known == name)
}

pub fn is_change(value: &ast::Value) -> bool {
    matches!(&value.value, ValueKind::Path { variable: None, steps } if steps.len() == 1 && steps[0].value == "change")
}

pub fn is_number(value: &Value) -> bool {
    type_of(value) == Type::Number
}

fn type_of(value: &Value) -> Type {
    match (value.steps.last(), &value.root) {
        (Some(Step::Arity(_) | Step::Complexity(_) | Step::Nesting(_)), _)
        | (None, Root::Number(_) | Root::Count(_)) => Type::Number,
        (Some(step), _) => STEPS
            .iter()
            .chain(SETTINGS_STEPS)
            .find(|(_, known, ..)| known == step)
            .map_or(Type::Site, |(_, _, gives, ..)| *gives),
        (None, Root::Text(_)) => Type::Text,
        (None, _) => Type::Site,
    }
}

impl Lowering<'_> {
    pub fn value(&mut self, value: &ast::Value) -> Value {
        let (variable, names) = match &value.value {
            ValueKind::Path { variable, steps } => (variable, steps),
            ValueKind::Count(counted) => {
                self.spend(60, Needs::empty());
                let target = self.hiding_variables(|this| this.target(counted));
                return Value { root: Root::Count(Box::new(target)), steps: Vec::new() };
            }
        };
        let is_test = variable
            .as_ref()
            .map_or(self.subject.is_test, |name| self.read(&name.value, name.span));
        let root =
            variable.as_ref().map_or(Root::Subject, |name| Root::Variable(name.value.clone()));
        let mut lowered = Value { root, steps: Vec::new() };
        let mut names = names.iter();
        while let Some(name) = names.next() {
            if type_of(&lowered) != Type::Site {
                self.report(
                    Fault::WrongType(format!(
                        "only a node has `{}`, and this is text or a number",
                        name.value
                    )),
                    name.span,
                );
            }
            let field = if name.value == "field" { names.next() } else { None };
            lowered.steps.push(match field {
                Some(field) => self.field(field),
                None if name.value == "name" && is_test && lowered.steps.is_empty() => Step::Title,
                None => self.step(name),
            });
        }
        lowered
    }

    fn known_step(&self, name: &str) -> Option<&'static Known> {
        let own = SETTINGS_STEPS.iter().filter(|_| self.vocabulary.language.settings.is_some());
        STEPS.iter().chain(own).find(|(known, ..)| *known == name)
    }

    fn step(&mut self, name: &ast::Text) -> Step {
        if let Some((_, step, _, needs, cost)) = self.known_step(&name.value) {
            self.spend(*cost, *needs);
            return step.clone();
        }
        if let Some((_, word, counter)) = COUNTERS.iter().find(|(known, ..)| *known == name.value) {
            self.spend(30, Needs::SYNTAX);
            let word = Spanned { value: PredicateKind::Word((*word).to_owned()), span: name.span };
            return counter(Box::new(self.target(&word)));
        }
        if name.value == "change" {
            self.report(
                Fault::WrongType("`change` is used only as `change has …`".to_owned()),
                name.span,
            );
            return Step::Parent;
        }
        self.field(name)
    }

    fn field(&mut self, name: &ast::Text) -> Step {
        let language = self.vocabulary.language;
        let fields = || language.dialects.iter().flat_map(|dialect| dialect.fields()).copied();
        if !fields().any(|field| field == name.value) {
            let help = did_you_mean(&name.value, fields().chain(value_names()));
            self.report(
                Fault::UnknownValue(name.value.clone(), language.name.to_owned(), help),
                name.span,
            );
        }
        self.spend(1, Needs::SYNTAX);
        Step::Field(name.value.clone())
    }

    /// A value that stands before a relation, and what is known about its sites.
    pub(super) fn sites(&mut self, value: &ast::Value, relation: Relation) -> (Value, Subject) {
        let lowered = self.value(value);
        if type_of(&lowered) != Type::Site {
            let message = format!(
                "`{}` is no node, so `{relation}` does not apply; compare it instead",
                self.source(value.span)
            );
            self.report(Fault::WrongType(message), value.span);
        }
        let is_test = |name: &String| {
            self.bound.iter().any(|variable| variable.name == *name && variable.is_test)
        };
        let is_test = matches!(&lowered.root, Root::Variable(name) if is_test(name))
            && lowered.steps.is_empty();
        (lowered, Subject { is_test, ..Subject::default() })
    }

    pub(super) fn comparison(&mut self, value: &ast::Value, test: &ast::Test) -> Predicate {
        let left = self.value(value);
        let lowered = match test {
            ast::Test::Compare(operator, operand) => {
                let (right, span) = match operand {
                    Operand::Literal(literal) => (constant(&literal.value), literal.span),
                    Operand::Value(right) => (self.value(right), right.span),
                };
                self.check_comparable(&left, *operator, &right, value.span.to(span));
                Test::Compare(*operator, right)
            }
            ast::Test::In(literals) => {
                for literal in literals {
                    self.check_comparable(
                        &left,
                        Operator::Equal,
                        &constant(&literal.value),
                        literal.span,
                    );
                }
                Test::In(literals.iter().map(|literal| constant(&literal.value)).collect())
            }
            ast::Test::Matches(regex) => self.regex(regex),
            ast::Test::Like(glob) => {
                let mut globs = Globs::default();
                globs
                    .push(&glob.value)
                    .unwrap_or_else(|why| self.report(Fault::BadGlob(why), glob.span));
                Test::Like(globs)
            }
            ast::Test::Exists => Test::Exists,
            ast::Test::Known => Test::Known,
        };
        if is_number(&left) && matches!(lowered, Test::Matches(_) | Test::Like(_)) {
            self.report(
                Fault::WrongType(format!("`{}` is a number, not text", self.source(value.span))),
                value.span,
            );
        }
        Predicate::Test(left, lowered)
    }

    fn check_comparable(&mut self, left: &Value, operator: Operator, right: &Value, span: Span) {
        let is_string = matches!(right.root, Root::Text(_));
        if is_string && is_number(left) {
            self.report(Fault::WrongType("this compares a number with a string".to_owned()), span);
        } else if is_string && !matches!(operator, Operator::Equal | Operator::NotEqual) {
            self.report(
                Fault::WrongType(format!("`{operator}` compares numbers, not strings")),
                span,
            );
        }
    }

    fn regex(&mut self, regex: &Spanned<ast::Regex>) -> Test {
        let (db, flags) = (self.vocabulary.db, if regex.value.ignore_case { "(?i)" } else { "" });
        self.spend(8, Needs::empty());
        match build_regex(db, Name::new(db, format!("{flags}{}", regex.value.pattern))) {
            Ok(regex) => Test::Matches(regex.clone()),
            Err(why) => {
                self.report(Fault::BadRegex(why.clone()), regex.span);
                Test::Exists
            }
        }
    }

    /// Notes the values that these conditions show to exist.
    pub(super) fn guard<'a>(&mut self, conditions: impl Iterator<Item = &'a ast::Predicate>) {
        for condition in conditions {
            if let PredicateKind::Comparison { value, .. } = &condition.value {
                self.subject.guarded.push(self.source(value.span));
            }
        }
    }

    /// A comparison with an absent value fails, so its negation holds, which is seldom meant.
    pub(super) fn warn_if_absent(&mut self, negated: &ast::Predicate) {
        let PredicateKind::Comparison { value, test } = &negated.value else { return };
        let ValueKind::Path { variable: None, steps } = &value.value else { return };
        let first = steps[0].value.as_str();
        let is_deliberate = matches!(test, ast::Test::Exists | ast::Test::Known)
            || self.item.builtin(self.vocabulary.db);
        if is_deliberate
            || self.subject.guarded.iter().any(|guarded| guarded.split('.').next() == Some(first))
        {
            return;
        }
        let kinds = self.subject.anchor.as_ref().map_or(&[][..], |anchor| &anchor.kinds);
        let may_be_absent = self.vocabulary.language.dialects.iter().any(|dialect| {
            let mut subjects = dialect.kinds().filter(|(kind, ..)| kinds.contains(kind));
            match first {
                "name" => subjects.any(|(kind, _, traits)| {
                    traits.intersects(Traits::DEFINITION) && dialect.may_lack(kind, first)
                }),
                _ => {
                    !is_value(first)
                        && self.known_step(first).is_none()
                        && dialect.fields().contains(&first)
                        && subjects.any(|(kind, ..)| dialect.may_lack(kind, first))
                }
            }
        });
        if may_be_absent {
            self.report(Fault::AbsentUnderNot(first.to_owned()), negated.span);
        }
    }
}

fn constant(literal: &Literal) -> Value {
    let root = match literal {
        Literal::Text(text) => Root::Text(text.clone()),
        Literal::Number(number) => {
            Root::Number(number.parse().expect("the grammar admits only numbers"))
        }
    };
    Value { root, steps: Vec::new() }
}

/// Shared, so that a regex is built once however many languages its rule has.
#[salsa::tracked]
fn build_regex<'db>(db: &'db dyn Database, source: Name<'db>) -> Result<Regex, String> {
    let last_line = |error: String| {
        error.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
    };
    Regex::new(source.text(db)).map_err(last_line)
}

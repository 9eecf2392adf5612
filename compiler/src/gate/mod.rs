//! Works out the text without which a file cannot match.
//!
//! A literal is taken only where it must stand in this very file. When in doubt the gate is open,
//! which costs a parse; a wrong literal would lose a match for good.

mod formula;
mod regex;

use noticer_grammar::{Operator, Relation};
use noticer_languages::{Kind, Traits};

use crate::plan::{
    Anchor, Fact, Gate, Globs, Pattern, Place, Predicate, Root, Step, Target, Test, Value,
};
use crate::words::Vocabulary;

/// A node's name stands in the file's text, but a file's name need not.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Node,
    Anything,
    /// A line, of which only its own text counts.
    OwnLine,
    /// A node, of which only its own text counts.
    OwnNode,
    /// Neither its name nor its text need stand in the file.
    Lint,
}

impl Subject {
    pub fn at(anchor: Option<&Anchor>) -> Subject {
        match anchor.map_or(&[][..], |anchor| &anchor.places) {
            [] => Subject::Node,
            places if places.contains(&Place::Lint) => Subject::Lint,
            _ => Subject::Anything,
        }
    }
}

pub fn of(predicate: &Predicate, subject: Subject, vocabulary: Vocabulary) -> Gate {
    Gates { vocabulary, nodes: Vec::new() }.predicate(predicate, subject)
}

struct Gates<'a, 'db> {
    vocabulary: Vocabulary<'db>,
    /// The variables that are known to hold nodes of this file.
    nodes: Vec<&'a str>,
}

impl<'a> Gates<'a, '_> {
    fn predicate(&mut self, predicate: &'a Predicate, subject: Subject) -> Gate {
        match predicate {
            _ if subject == Subject::Lint => Gate::Open,
            Predicate::At(..) | Predicate::Related(..) if subject == Subject::OwnLine => Gate::Open,
            Predicate::Test(value, _)
                if subject == Subject::OwnLine
                    && (value.root != Root::Subject || value.steps != [Step::Text]) =>
            {
                Gate::Open
            }
            _ if subject == Subject::OwnNode
                && let Some(gate) = self.within(predicate) =>
            {
                gate
            }
            Predicate::Kinds(kinds) => Gate::any(kinds.iter().map(|kind| self.keyword(*kind))),
            Predicate::Pattern(pattern) => {
                self.nodes.extend(pattern.variables());
                Gate::all(pattern.walk().into_iter().map(|part| self.pattern_part(part)))
            }
            Predicate::Word(word) => self
                .vocabulary
                .word(word)
                .map_or(Gate::Open, |word| word.gates[subject as usize].clone()),
            Predicate::All(filters) => {
                Gate::all(filters.iter().map(|filter| self.predicate(&filter.predicate, subject)))
            }
            Predicate::Any(arms, _) => Gate::any(arms.iter().map(|arm| {
                // Another arm may bind the same variable in another file.
                let outside = self.nodes.len();
                let gate = self.predicate(arm, subject);
                self.nodes.truncate(outside);
                gate
            })),
            Predicate::At(value, predicate) if self.is_here(value) => {
                self.predicate(predicate, Subject::Node)
            }
            Predicate::Related(_, _, target) => self.target(target),
            Predicate::Test(value, test) if self.is_here(value) => self.test(value, test, subject),
            _ => Gate::Open,
        }
    }

    /// Where the text that a node must hold differs from what its file must.
    fn within(&mut self, predicate: &'a Predicate) -> Option<Gate> {
        use Step::{Body, Callee, Contents, Field, Name, Text, Title};
        let stays = |step: &Step| matches!(step, Text | Contents | Name | Title | Body | Field(_));
        let is_inner = |value: &Value| value.root == Root::Subject && value.steps.iter().all(stays);
        // Imports supply all but the last segment of a name.
        let last = |segment: Option<&str>| {
            let is_word = |it: &&str| it.chars().all(|c| c.is_alphanumeric() || c == '_');
            segment.filter(is_word).map_or(Gate::Open, |word| Gate::literal(word, false))
        };
        let callee = |option: &Value| match &option.root {
            Root::Text(name) => last(name.rsplit(['.', ':', '/']).next()),
            _ => Gate::Open,
        };
        Some(match predicate {
            Predicate::Word(_) | Predicate::All(_) | Predicate::Any(..) => return None,
            Predicate::Pattern(pattern) => {
                self.nodes.extend(pattern.variables());
                Gate::all(pattern.walk().into_iter().map(|part| match part {
                    Pattern::Name(segments) | Pattern::Node { callee: Some(segments), .. } => {
                        last(segments.last().map(String::as_str))
                    }
                    _ => self.pattern_part(part),
                }))
            }
            Predicate::At(value, inner) if is_inner(value) => {
                self.predicate(inner, Subject::OwnNode)
            }
            Predicate::Related(relation, _, target)
                if *relation == Relation::Is
                    || *relation == Relation::Has
                        && Subject::at(target.anchor.as_ref()) == Subject::Node =>
            {
                self.predicate(&target.predicate, Subject::OwnNode)
            }
            Predicate::Test(value, _) if is_inner(value) => return None,
            Predicate::Test(value, test) => {
                let options = match test {
                    Test::Compare(Operator::Equal, option) => std::slice::from_ref(option),
                    Test::In(options) => options,
                    _ => return Some(Gate::Open),
                };
                match (&value.root, &value.steps[..]) {
                    (Root::Subject, [Callee]) => Gate::any(options.iter().map(callee)),
                    (Root::Variable(_), []) => return None,
                    _ => Gate::Open,
                }
            }
            _ => Gate::Open,
        })
    }

    fn target(&mut self, target: &'a Target) -> Gate {
        self.predicate(&target.predicate, Subject::at(target.anchor.as_ref()))
    }

    /// Whether the value is read from this file's text.
    fn is_here(&self, value: &Value) -> bool {
        let starts_here = match &value.root {
            Root::Subject => true,
            Root::Variable(name) => self.nodes.contains(&name.as_str()),
            _ => false,
        };
        use Step::*;
        let stays = |step: &Step| {
            is_composed(step)
                || matches!(
                    step,
                    Text | Contents | Name | Title | Parent | Body | Comments | Field(_) | Value
                )
        };
        starts_here && value.steps.iter().all(stays)
    }

    fn test(&self, value: &Value, test: &Test, subject: Subject) -> Gate {
        let is_name = matches!(value.steps.first(), Some(Step::Name | Step::Title));
        let may_name_file = is_name && value.root == Root::Subject && subject == Subject::Anything;
        // A callee is put together from segments, and `$$$XS` from nodes, so only words are safe.
        let in_words = value.steps.iter().any(is_composed) || value.root != Root::Subject;
        let literal = |text: &str, ignore_case| match in_words {
            true => Gate::all(
                text.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .map(|word| self.segment(word, ignore_case)),
            ),
            false => Gate::all(text.split('\n').map(|line| Gate::literal(line, ignore_case))),
        };
        let equal = |other: &Value| match &other.root {
            Root::Text(text) => literal(text, false),
            _ => Gate::Open,
        };
        match test {
            _ if may_name_file => Gate::Open,
            Test::Compare(Operator::Equal, other) => equal(other),
            Test::In(options) => Gate::any(options.iter().map(equal)),
            Test::Matches(regex) => Gate::of_regex(&regex.source, &literal),
            Test::Like(globs) if subject == Subject::OwnNode => {
                Gate::any(globs.sources.iter().map(|glob| {
                    let pieces = Globs::pieces(glob).filter(|_| !glob.starts_with('!'));
                    Gate::all(pieces.map(|piece| literal(piece, false)))
                }))
            }
            _ => Gate::Open,
        }
    }

    fn keyword(&self, kind: Kind) -> Gate {
        let language = self.vocabulary.language;
        let mut kinds = language.dialects.iter().flat_map(|dialect| dialect.kinds());
        let keyword = kinds.find(|(known, ..)| *known == kind).and_then(|(_, name, traits)| {
            let is_keyword = !traits.contains(Traits::NAMED)
                && name.bytes().all(|byte| byte.is_ascii_lowercase());
            if is_keyword { Some(name) } else { language.keyword_of(name) }
        });
        keyword.map_or(Gate::Open, |keyword| Gate::literal(keyword, false))
    }

    fn pattern_part(&self, part: &Pattern) -> Gate {
        match part {
            Pattern::Name(segments) | Pattern::Node { callee: Some(segments), .. } => {
                Gate::all(segments.iter().map(|segment| self.segment(segment, false)))
            }
            // Quotes, their escapes and spacing are layout, and so is the case of a string's short prefix.
            Pattern::Token(_, spelling) => {
                let pieces = spelling.split(|c: char| c.is_whitespace() || "'\"\\".contains(c));
                Gate::all(
                    pieces
                        .filter(|piece| piece.len() > 2 || piece == spelling)
                        .map(|piece| Gate::literal(piece, false)),
                )
            }
            _ => Gate::Open,
        }
    }

    /// Part of a resolved name, which an implicit import may supply.
    fn segment(&self, text: &str, ignore_case: bool) -> Gate {
        let is_implicit = self
            .vocabulary
            .language
            .prelude
            .iter()
            .any(|(module, _)| module.contains(&text.to_lowercase()));
        if is_implicit { Gate::Open } else { Gate::literal(text, ignore_case) }
    }
}

/// Whether the step puts a name together from segments of this file.
fn is_composed(step: &Step) -> bool {
    matches!(step, Step::Callee | Step::Key | Step::Fact(Fact::Module | Fact::Imported))
}

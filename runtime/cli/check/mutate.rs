//! `rule-check --mutate`: finds the conditions of a `match` that no example depends on.

use std::ops::Range;

use noticer_compiler::{CompiledRule, Compiler};
use noticer_grammar::{
    Clause, Expectation, Item, Operand, Predicate, PredicateKind, Span, Test, ValueKind, parse_item,
};
use noticer_scan::examples;

/// A condition that can be changed with no example failing.
pub struct Survivor {
    /// Where it stands in the rule's file.
    pub range: Range<usize>,
    pub label: &'static str,
    pub help: &'static str,
}

struct Condition {
    span: Span,
    /// The whole rule without it.
    dropped: String,
    /// Whether the rule then matches more, or less. Under `count` it may do either.
    widens: Option<bool>,
}

/// For a rule that passes its examples. Each condition is dropped or, where the rule would not
/// compile without it, negated.
pub fn survivors(compiler: &Compiler, compiled: &CompiledRule) -> Vec<Survivor> {
    let text = compiled.text();
    let Ok(Item::Rule(rule)) = parse_item(text) else { unreachable!("it compiled as a rule") };
    let mut walk = Walk { text, conditions: Vec::new() };
    for clause in &rule.clauses {
        if let Clause::Match(_, predicate) = &clause.value {
            walk.visit(predicate, Some(true));
        }
    }
    // A mutant may fit other languages, which must not change how an example is read.
    let cases: Vec<_> = (compiled.examples.iter())
        .filter_map(|example| Some((example, examples::files(compiled, example).ok()?)))
        .collect();
    let survivor = |Condition { span, dropped, widens }: &Condition| {
        let (mutant, label, widens) = match compiler.variant(compiled, dropped) {
            Some(mutant) => (mutant, "every example passes without this", *widens),
            None => {
                let negated = walk.replaced(*span, &format!("(not {})", walk.grouped(*span)));
                let mutant = compiler.variant(compiled, &negated)?;
                (mutant, "every example passes with this negated", None)
            }
        };
        let survives = cases.iter().all(|(example, files)| {
            examples::matches(&mutant, example, files).is_empty()
                == (example.expectation == Expectation::Passes)
        });
        survives.then(|| Survivor {
            range: compiled.offset + span.start..compiled.offset + span.end,
            label,
            help: match widens {
                Some(true) => "add a `passes` example that only this keeps out, or remove it",
                Some(false) => "add a `flags` example that only this lets in, or remove it",
                None => "add an example that this decides, or remove it",
            },
        })
    };
    walk.conditions.iter().filter_map(survivor).collect()
}

/// Lists the conditions in the text of one rule, in the order written.
struct Walk<'a> {
    text: &'a str,
    conditions: Vec<Condition>,
}

impl Walk<'_> {
    /// `is_positive` says whether the rule matches more when `predicate` holds more often.
    fn visit(&mut self, predicate: &Predicate, is_positive: Option<bool>) {
        let opposite = is_positive.map(|is_positive| !is_positive);
        match &predicate.value {
            PredicateKind::Refined { subject, binding, condition } => {
                self.visit(subject, is_positive);
                let Some(condition) = condition else { return };
                // Examples that depend on each part of a conjunction depend on the whole.
                if !matches!(condition.value, PredicateKind::And(_) | PredicateKind::Neither(_)) {
                    let name = binding.iter().map(|name| format!(" as {}", self.at(name.span)));
                    let rest = self.grouped(subject.span) + &name.collect::<String>();
                    self.add(condition, predicate, &rest, is_positive);
                }
                self.visit(condition, is_positive);
            }
            PredicateKind::And(all) | PredicateKind::Or(all) | PredicateKind::Neither(all) => {
                for operand in all {
                    let others = all.iter().filter(|other| other.span != operand.span);
                    let others: Vec<_> = others.map(|other| self.grouped(other.span)).collect();
                    let (rest, widens, within) = match predicate.value {
                        PredicateKind::And(_) => (others.join(" and "), is_positive, is_positive),
                        PredicateKind::Or(_) => (others.join(" or "), opposite, is_positive),
                        // It takes two operands, and one said twice changes nothing.
                        _ => {
                            let rest = format!("neither {} nor {}", others.join(", "), others[0]);
                            (rest, is_positive, opposite)
                        }
                    };
                    self.add(operand, predicate, &rest, widens);
                    self.visit(operand, within);
                }
            }
            PredicateKind::Not(inner) => self.visit(inner, opposite),
            PredicateKind::Relation { value, target, .. } => {
                value.iter().for_each(|value| self.visit_value(&value.value));
                self.visit(target, is_positive);
            }
            PredicateKind::Comparison { value, test } => {
                self.visit_value(&value.value);
                if let Test::Compare(_, Operand::Value(other)) = test {
                    self.visit_value(&other.value);
                }
            }
            PredicateKind::Word(_)
            | PredicateKind::Code(_)
            | PredicateKind::Node(_)
            | PredicateKind::Query(_) => {}
        }
    }

    fn visit_value(&mut self, value: &ValueKind) {
        if let ValueKind::Count(counted) = value {
            self.visit(counted, None);
        }
    }

    /// `rest` is what remains of `parent` without `condition`.
    fn add(&mut self, condition: &Predicate, parent: &Predicate, rest: &str, widens: Option<bool>) {
        let dropped = self.replaced(parent.span, rest);
        self.conditions.push(Condition { span: condition.span, dropped, widens });
    }

    fn at(&self, span: Span) -> &str {
        &self.text[span.start..span.end]
    }

    fn grouped(&self, span: Span) -> String {
        format!("({})", self.at(span))
    }

    fn replaced(&self, span: Span, with: &str) -> String {
        format!("{} {with} {}", &self.text[..span.start], &self.text[span.end..])
    }
}

//! Writes trees in a short form that shows their structure.

use noticer_grammar::*;

pub fn item(item: &Item) -> String {
    match item {
        Item::Rule(rule) => {
            format!("rule {}: {}", rule.id.value, join(&rule.clauses, "; ", |c| clause(&c.value)))
        }
        Item::Definition(Definition { extends, word, languages, predicate: body, .. }) => {
            let keyword = if *extends { "extend" } else { "define" };
            format!("{keyword} {} [{}] {}", word.value, texts(languages), predicate(body))
        }
    }
}

fn clause(clause: &Clause) -> String {
    match clause {
        Clause::Tier(tier) => format!("tier {tier}"),
        Clause::Severity(severity) => format!("severity {severity}"),
        Clause::Languages(names) => format!("languages {}", texts(names)),
        Clause::Files(globs) => format!("files {}", texts(globs)),
        Clause::Match(mode, body) => format!("{mode:?} {}", predicate(body)),
        Clause::Message(text) => format!("message {}", text.value),
        Clause::Ask(text) => format!("ask {}", text.value),
        Clause::Source(text) => format!("source {}", text.value),
        Clause::Fix(text) => format!("fix {}", text.value),
        Clause::Shadow => "shadow".to_owned(),
        Clause::Secret => "secret".to_owned(),
        Clause::Example(Example { expectation, language, diff, text }) => {
            format!("{expectation} [{}] diff={diff} {}", texts(language.as_slice()), text.value)
        }
    }
}

pub fn predicate(node: &Predicate) -> String {
    match &node.value {
        PredicateKind::Refined { subject, binding, condition } => format!(
            "(refine {}{}{})",
            predicate(subject),
            join(binding.as_slice(), "", |name| format!(" as {}", name.value)),
            join(condition.as_slice(), "", |body| format!(" {}", predicate(body))),
        ),
        PredicateKind::And(all) => format!("(and {})", join(all, " ", predicate)),
        PredicateKind::Or(all) => format!("(or {})", join(all, " ", predicate)),
        PredicateKind::Neither(all) => format!("(neither {})", join(all, " ", predicate)),
        PredicateKind::Not(inner) => format!("(not {})", predicate(inner)),
        PredicateKind::Relation { value: of, relation, reach, target } => {
            let of = join(of.as_slice(), "", |of| value(of) + " ");
            format!("({of}{relation}/{reach:?} {})", predicate(target))
        }
        PredicateKind::Comparison { value: of, test: how } => {
            format!("({} {})", value(of), test(how))
        }
        PredicateKind::Word(word) => word.clone(),
        PredicateKind::Code(code) => format!("<{code}>"),
        PredicateKind::Node(kind) => format!("node:{}", kind.value),
        PredicateKind::Query(query) => format!("query:{}", query.value),
    }
}

fn test(test: &Test) -> String {
    let literal = |literal: &Spanned<Literal>| match &literal.value {
        Literal::Text(text) => format!("{text:?}"),
        Literal::Number(number) => number.clone(),
    };
    match test {
        Test::Compare(operator, Operand::Value(other)) => format!("{operator} {}", value(other)),
        Test::Compare(operator, Operand::Literal(other)) => {
            format!("{operator} {}", literal(other))
        }
        Test::Matches(Spanned { value: Regex { pattern, ignore_case }, .. }) => {
            format!("{} {pattern}", if *ignore_case { "~i" } else { "~" })
        }
        Test::Like(glob) => format!("like {}", glob.value),
        Test::In(all) => format!("in {}", join(all, " ", literal)),
        Test::Exists => "exists".to_owned(),
        Test::Known => "known".to_owned(),
    }
}

pub fn value(value: &Value) -> String {
    match &value.value {
        ValueKind::Count(inner) => format!("count[{}]", predicate(inner)),
        ValueKind::Path { variable, steps } => {
            join(variable.as_slice(), "", |name| format!("${}", name.value))
                + &join(steps, "", |step| format!(".{}", step.value))
        }
    }
}

fn texts(all: &[Text]) -> String {
    join(all, " ", |text| text.value.clone())
}

fn join<T>(all: &[T], separator: &str, write: impl Fn(&T) -> String) -> String {
    all.iter().map(write).collect::<Vec<_>>().join(separator)
}

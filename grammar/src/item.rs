//! Builds the tree of a rule or a definition.

use crate::predicate::predicate;
use crate::split::description_lines;
use crate::syntax::{Kind, Pair, Pairs, PairsExt, name, parse, span};
use crate::{
    Clause, Definition, Example, Expectation, Item, Mode, Rule, Spanned, SyntaxError, Text, Tier,
    error, literal,
};

/// Parses one of the ranges that [`split`](crate::split) gives. Spans count from its start.
pub fn parse_item(text: &str) -> Result<Item, SyntaxError> {
    let mut pairs = parse(Kind::item, text).map_err(|failure| error::explain(text, failure))?;
    pairs.take_if(Kind::budget);
    let item = pairs.take_one();
    let description = description(&text[..item.as_span().start()]);

    let mut parts = item.into_inner();
    let keyword = parts.take_one();
    let word = name(parts.take_one());
    if keyword.as_rule() == Kind::rule_key {
        let clauses = parts.of_kind(Kind::clause).map(clause).collect::<Result<_, _>>()?;
        return Ok(Item::Rule(Rule { id: word, description, clauses }));
    }
    Ok(Item::Definition(Definition {
        extends: keyword.as_str() == "extend",
        word,
        description,
        languages: languages(parts.clone()),
        predicate: predicate(parts.next_back().expect("a definition ends in its predicate"))?,
    }))
}

fn description(before_keyword: &str) -> String {
    let lines: Vec<&str> = description_lines(before_keyword, true)
        .lines()
        .map(|line| line.trim_start().trim_start_matches('#').trim())
        .collect();
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    paragraphs.map(|lines| lines.join(" ")).collect::<Vec<_>>().join("\n\n")
}

fn clause(pair: Pair) -> Result<Spanned<Clause>, SyntaxError> {
    let span = span(&pair);
    let mut parts = pair.into_inner();
    let value = match parts.take_one().as_str() {
        "tier" => Clause::Tier(match parts.next_back().map(|last| last.as_rule()) {
            Some(Kind::deep) => Tier::JudgmentDeep,
            Some(Kind::judgment) => Tier::Judgment,
            _ => Tier::Mechanical,
        }),
        "severity" => {
            Clause::Severity(parts.as_str().parse().expect("the grammar lists the severities"))
        }
        "languages" => Clause::Languages(languages(parts)),
        "files" => Clause::Files(
            parts.of_kind(Kind::string).map(literal::string).collect::<Result<_, _>>()?,
        ),
        "match" => {
            let mode = match parts.take_if(Kind::mode).map(|mode| mode.as_str()) {
                None => Mode::Introduced,
                Some("changed") => Mode::Changed,
                Some(_) => Mode::Removed,
            };
            Clause::Match(mode, predicate(parts.take_one())?)
        }
        "message" => Clause::Message(literal::string(parts.take_one())?),
        "ask" => Clause::Ask(literal::string(parts.take_one())?),
        "source" => Clause::Source(literal::string(parts.take_one())?),
        "fix" => Clause::Fix(literal::code(parts.take_one())),
        "shadow" => Clause::Shadow,
        "secret" => Clause::Secret,
        "flags" => example(Expectation::Flags, parts)?,
        "passes" => example(Expectation::Passes, parts)?,
        "confirms" => example(Expectation::Confirms, parts)?,
        "dismisses" => example(Expectation::Dismisses, parts)?,
        other => unreachable!("the grammar has no clause `{other}`"),
    };
    Ok(Spanned { value, span })
}

fn example(expectation: Expectation, mut parts: Pairs) -> Result<Clause, SyntaxError> {
    Ok(Clause::Example(Example {
        expectation,
        language: parts.take_if(Kind::language).map(name),
        diff: parts.take_if(Kind::diff).is_some(),
        text: literal::string(parts.take_one())?,
    }))
}

fn languages(parts: Pairs) -> Vec<Text> {
    parts.of_kind(Kind::language).map(name).collect()
}

//! Builds the tree of a predicate. The grammar has bounded its depth, so recursion is safe.

use crate::syntax::{Kind, Pair, Pairs, PairsExt, name, span};
use crate::{
    Operand, Operator, Predicate, PredicateKind, Reach, Relation, Spanned, SyntaxError,
    SyntaxErrorKind, Test, Value, ValueKind, literal,
};

/// Reads a `predicate`, or any of the rules below it that stand for one.
pub(crate) fn predicate(pair: Pair) -> Result<Predicate, SyntaxError> {
    let pair = unwrapped(pair);
    let read = match pair.as_rule() {
        Kind::predicate => refined,
        Kind::any => chain,
        Kind::one => one,
        Kind::neither => neither,
        _ => atom,
    };
    Ok(Spanned { span: span(&pair), value: read(pair.into_inner())? })
}

/// Passes through parentheses and rules with one child. A loop, to spare the stack.
fn unwrapped(mut pair: Pair) -> Pair {
    loop {
        let mut parts = pair.clone().into_inner();
        let first = parts.take_one();
        pair = match (pair.as_rule(), first.as_rule()) {
            (Kind::group, _) => parts.of_kind(Kind::predicate).next().expect("a group has one"),
            (_, Kind::word | Kind::code) => return pair,
            _ if parts.peek().is_none() => first,
            _ => return pair,
        };
    }
}

fn atom(mut parts: Pairs) -> Result<PredicateKind, SyntaxError> {
    let first = parts.take_one();
    Ok(match first.as_rule() {
        Kind::code => PredicateKind::Code(literal::code(first).value),
        Kind::node_key => PredicateKind::Node(literal::string(parts.take_one())?),
        Kind::query_key => PredicateKind::Query(literal::string(parts.take_one())?),
        _ => PredicateKind::Word(first.as_str().to_owned()),
    })
}

fn one(mut parts: Pairs) -> Result<PredicateKind, SyntaxError> {
    if parts.take_if(Kind::not_key).is_some() {
        parts.take_if(Kind::deeper);
        return boxed(parts.take_one()).map(PredicateKind::Not);
    }
    match (parts.take_if(Kind::value).map(value).transpose()?, parts.take_one()) {
        (Some(value), comparison) if comparison.as_rule() == Kind::comparison => {
            Ok(PredicateKind::Comparison { value, test: test(comparison)? })
        }
        (value, words) => relation(value, words, parts.take_one()),
    }
}

fn neither(parts: Pairs) -> Result<PredicateKind, SyntaxError> {
    operands(parts).map(PredicateKind::Neither)
}

fn boxed(pair: Pair) -> Result<Box<Predicate>, SyntaxError> {
    predicate(pair).map(Box::new)
}

fn operands(parts: Pairs) -> Result<Vec<Predicate>, SyntaxError> {
    // Unoptimised, `collect` would put a dozen more frames on the stack for each level.
    let mut operands = Vec::new();
    for operand in parts.of_kind(Kind::one) {
        operands.push(predicate(operand)?);
    }
    Ok(operands)
}

fn refined(mut parts: Pairs) -> Result<PredicateKind, SyntaxError> {
    Ok(PredicateKind::Refined {
        subject: boxed(parts.take_one())?,
        binding: parts.take_if(Kind::as_key).map(|_| name(parts.take_one())),
        condition: parts.next_back().map(boxed).transpose()?,
    })
}

fn chain(parts: Pairs) -> Result<PredicateKind, SyntaxError> {
    let mut connectives = parts.clone().of_kind(Kind::connective);
    let connective = connectives.next().expect("a lone operand was unwrapped").as_str();
    if let Some(other) = connectives.find(|other| other.as_str() != connective) {
        let (one, two) = (connective, other.as_str());
        return Err(SyntaxError {
            kind: SyntaxErrorKind::MixedOperators,
            message: "`and` and `or` cannot be mixed without parentheses".to_owned(),
            span: span(&other),
            help: Some(format!("write `(a {one} b) {two} c` or `a {one} (b {two} c)`")),
        });
    }
    let all = operands(parts)?;
    Ok(if connective == "and" { PredicateKind::And(all) } else { PredicateKind::Or(all) })
}

fn relation(value: Option<Value>, words: Pair, target: Pair) -> Result<PredicateKind, SyntaxError> {
    let mut words = words.into_inner();
    let reach = match words.take_if(Kind::reach).map(|reach| reach.as_str()) {
        None => Reach::Anywhere,
        Some("locally") => Reach::Locally,
        Some(_) => Reach::Directly,
    };
    let relation = Relation::spelt(words.as_str()).expect("the grammar lists the relations");
    Ok(PredicateKind::Relation { value, relation, reach, target: boxed(target)? })
}

fn test(comparison: Pair) -> Result<Test, SyntaxError> {
    let mut parts = comparison.into_inner();
    let first = parts.take_one();
    Ok(match first.as_rule() {
        Kind::operator => {
            let operator = Operator::spelt(first.as_str()).expect("the grammar lists operators");
            let operand = parts.take_one().into_inner().take_one();
            let operand = match operand.as_rule() {
                Kind::value => Operand::Value(value(operand)?),
                _ => Operand::Literal(literal::literal(operand)?),
            };
            Test::Compare(operator, operand)
        }
        Kind::matches_key => Test::Matches(literal::regex(parts.take_one())?),
        Kind::like_key => Test::Like(literal::string(parts.take_one())?),
        Kind::in_key => {
            let items = parts.filter(|part| matches!(part.as_rule(), Kind::string | Kind::number));
            Test::In(items.map(literal::literal).collect::<Result<_, _>>()?)
        }
        Kind::exists_key => Test::Exists,
        Kind::known_key => Test::Known,
        other => unreachable!("the grammar has no comparison {other:?}"),
    })
}

fn value(pair: Pair) -> Result<Value, SyntaxError> {
    let span = span(&pair);
    let mut parts = pair.into_inner();
    let value = match parts.take_if(Kind::count_key) {
        Some(_) => ValueKind::Count(boxed(parts.take_one())?),
        None => {
            let variable = parts.take_if(Kind::variable).map(name);
            let steps = parts.filter(|part| part.as_rule() != Kind::dot).map(name).collect();
            ValueKind::Path { variable, steps }
        }
    };
    Ok(Spanned { value, span })
}

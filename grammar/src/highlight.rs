//! Says which pieces of a rule to colour.

use std::collections::HashSet;

use crate::syntax::{Kind, Pair, parse, tokens};

/// All of one item's text in order, each piece with the name that tree-sitter would give its highlight.
pub fn highlight(item: &str) -> Vec<(&str, Option<&'static str>)> {
    // Only the parser can tell a keyword from a word that is spelt like one.
    let is_keyword = |pair: &Pair| {
        !matches!(pair.as_rule(), Kind::id | Kind::word | Kind::step | Kind::language)
            && pair.as_str().starts_with(|first: char| first.is_ascii_lowercase())
            && pair.clone().into_inner().next().is_none()
    };
    let pairs = parse(Kind::item, item).into_iter().flat_map(pest::iterators::Pairs::flatten);
    let keywords: HashSet<_> =
        pairs.filter(is_keyword).map(|pair| pair.as_span().start()).collect();
    let (mut pieces, mut done) = (Vec::new(), 0);
    for token in tokens(item) {
        let name = match token.kind {
            Kind::comment => "comment",
            Kind::string => "string",
            Kind::code | Kind::regex => "function",
            _ if keywords.contains(&token.span.start) => "keyword",
            _ if token.text.starts_with('$') => "constant",
            _ if token.text.bytes().all(|byte| byte.is_ascii_digit()) => "number",
            _ => continue,
        };
        pieces.extend([(&item[done..token.span.start], None), (token.text, Some(name))]);
        done = token.span.end;
    }
    pieces.push((&item[done..], None));
    pieces
}

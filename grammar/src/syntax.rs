//! The parser that pest generates from `rules.pest`, and the means to read its output.

use pest::Parser;

use crate::{Span, Spanned, Text};

#[derive(pest_derive::Parser)]
#[grammar = "rules.pest"]
struct Grammar;

/// Pest calls this `Rule`, which here means something else.
pub(crate) type Kind = Rule;
pub(crate) type Pair<'a> = pest::iterators::Pair<'a, Kind>;
pub(crate) type Pairs<'a> = pest::iterators::Pairs<'a, Kind>;

pub(crate) fn parse(kind: Kind, text: &str) -> Result<Pairs<'_>, pest::error::Error<Kind>> {
    Grammar::parse(kind, text)
}

/// The children of `kind`, which must be a rule that takes any text.
pub(crate) fn parse_flat(kind: Kind, text: &str) -> Pairs<'_> {
    parse(kind, text).expect("a flat rule takes any text").take_one().into_inner()
}

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

pub(crate) fn tokens(text: &str) -> impl DoubleEndedIterator<Item = Token<'_>> {
    parse_flat(Kind::tokens, text).map(|pair| {
        let span = pair.as_span();
        let (start, end) = (span.start(), span.end());
        Token { kind: pair.as_rule(), text: span.as_str(), span: Span { start, end } }
    })
}

pub(crate) trait PairsExt<'a> {
    /// The next child, which the grammar guarantees.
    fn take_one(&mut self) -> Pair<'a>;
    /// The next child, if it is of this kind.
    fn take_if(&mut self, kind: Kind) -> Option<Pair<'a>>;
    fn of_kind(self, kind: Kind) -> impl Iterator<Item = Pair<'a>>;
}

impl<'a> PairsExt<'a> for Pairs<'a> {
    fn take_one(&mut self) -> Pair<'a> {
        self.next().expect("the grammar guarantees this child")
    }

    fn take_if(&mut self, kind: Kind) -> Option<Pair<'a>> {
        if self.peek()?.as_rule() == kind { self.next() } else { None }
    }

    fn of_kind(self, kind: Kind) -> impl Iterator<Item = Pair<'a>> {
        self.filter(move |pair| pair.as_rule() == kind)
    }
}

/// Ends at the pair's last token. Pest's own span takes in the layout before an absent option.
pub(crate) fn span(pair: &Pair) -> Span {
    let mut last = pair.clone();
    while let Some(child) = last.clone().into_inner().next_back() {
        last = child;
    }
    Span { start: pair.as_span().start(), end: last.as_span().end() }
}

/// A word, or a variable without its `$`.
pub(crate) fn name(pair: Pair) -> Text {
    Spanned { value: pair.as_str().trim_start_matches('$').to_owned(), span: span(&pair) }
}

impl Span {
    /// The smallest span that covers both.
    #[must_use]
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

//! Lists an item's tokens, each with its comments and with whether a line may start at it.

use std::mem::take;
use std::ops::Range;

use super::{INDENT, is_spaced};
use crate::syntax::{Kind, Pair, PairsExt, parse};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Break {
    #[default]
    Never,
    /// Where this piece would not fit.
    Fill,
    /// At all such pieces of this group or at none, as the group fits.
    Group(usize),
    Line,
    Paragraph,
}

pub(super) struct Piece<'a> {
    pub text: &'a str,
    /// The blanks and comments that were written before it.
    pub gap: String,
    pub is_spaced: bool,
    pub before: Break,
    /// Its column if it starts a line.
    pub indent: usize,
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// Ranges of pieces.
    pub groups: Vec<Range<usize>>,
}

/// Where the keyword of an item that parses stands, and the layout from there on.
pub(super) fn of(item: &str) -> (usize, Layout<'_>) {
    let mut pairs = parse(Kind::item, item).expect("the item was parsed before");
    pairs.take_if(Kind::budget);
    let pair = pairs.take_one();
    let keyword = pair.as_span().start();
    let mut walk = Walk { item, done: keyword, ..Walk::default() };
    walk.node(pair, 0, false);
    (keyword, walk.layout)
}

#[derive(Default)]
struct Walk<'a> {
    item: &'a str,
    done: usize,
    layout: Layout<'a>,
    /// What the next piece gets: a break with its indent, and comments.
    next: Option<(Break, usize)>,
    gap: String,
}

impl<'a> Walk<'a> {
    /// `outer` is the indent of the breaks around `pair`. Its own go deeper, unless it `is_flush`.
    fn node(&mut self, pair: Pair<'a>, outer: usize, is_flush: bool) {
        let kind = pair.as_rule();
        let parts: Vec<_> =
            pair.clone().into_inner().filter(|part| part.as_rule() != Kind::deeper).collect();
        if parts.is_empty() {
            return self.token(&pair, outer);
        }
        let group = self.layout.groups.len();
        self.layout.groups.push(self.layout.pieces.len()..0);
        let is_example = |part: &Pair| {
            part.clone().into_inner().next().is_some_and(|key| key.as_rule() == Kind::expectation)
        };
        let break_between = |left: &Pair, right: &Pair| match (left.as_rule(), right.as_rule()) {
            (Kind::clause, Kind::clause) if is_example(left) != is_example(right) => {
                Some(Break::Paragraph)
            }
            (_, Kind::clause | Kind::close_brace) => Some(Break::Line),
            (Kind::comma, Kind::close_bracket) => None,
            (Kind::comma, Kind::string | Kind::number | Kind::language) => Some(Break::Fill),
            (Kind::equals | Kind::open_bracket | Kind::comma, _)
            | (_, Kind::where_key | Kind::neither | Kind::connective | Kind::nor_key) => {
                Some(Break::Group(group))
            }
            _ => None,
        };
        let breaks: Vec<_> = parts.windows(2).map(|two| break_between(&two[0], &two[1])).collect();
        let has_breaks = breaks.iter().any(Option::is_some);
        let inner = if has_breaks && !is_flush { outer + INDENT } else { outer };
        let is_flush =
            kind == Kind::definition || (is_flush && !has_breaks && kind == Kind::predicate);
        for (part, before) in parts.into_iter().zip([None].into_iter().chain(breaks)) {
            match (part.as_rule(), before) {
                (Kind::close_brace | Kind::close_bracket, _) => {
                    self.next = Some((before.unwrap_or_default(), outer));
                }
                (_, Some(before)) => self.next = Some((before, inner)),
                _ => {}
            }
            self.node(part, inner, is_flush);
        }
        self.layout.groups[group].end = self.layout.pieces.len();
    }

    fn token(&mut self, pair: &Pair<'a>, outer: usize) {
        let (text, pieces) = (pair.as_str(), &mut self.layout.pieces);
        self.gap += &self.item[self.done..pair.as_span().start()];
        self.done = pair.as_span().end();
        if text == "]" {
            pieces.pop_if(|last| last.text == ",");
        }
        // A comma ends its line and `and` starts one, so comments step over them.
        let gap = match pieces.last_mut() {
            _ if text == "," => String::new(),
            Some(last) if last.before != Break::Never && is_joint(last.text) => {
                last.gap += &take(&mut self.gap);
                String::new()
            }
            _ => take(&mut self.gap),
        };
        let (mut before, indent) = self.next.take().unwrap_or((Break::Never, outer + INDENT));
        // At the start of a line, such a word would open an item.
        if matches!(text, "rule" | "define" | "extend") {
            before = Break::Never;
        }
        let is_spaced = is_spaced(pieces.last().map_or("", |last| last.text), text);
        pieces.push(Piece { text, gap, is_spaced, before, indent });
    }
}

fn is_joint(text: &str) -> bool {
    matches!(text, "where" | "and" | "or" | "neither" | "nor")
}

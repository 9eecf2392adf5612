//! Puts an item's pieces on lines.

use super::pieces::{Break, Layout, Piece};
use super::{INDENT, comment};
use crate::literal;

const WIDTH: usize = 120;

pub(super) fn fill(Layout { pieces, groups }: &Layout) -> String {
    // Where each piece would end if all stood on one line. What cannot is too wide for any.
    let ends = pieces.iter().scan(0, |end, piece| {
        let spans_lines = piece.text.contains('\n') || piece.gap.contains('#');
        *end += if spans_lines { WIDTH + 1 } else { usize::from(piece.is_spaced) + width(piece) };
        Some(*end)
    });
    let ends: Vec<usize> = ends.collect();
    // The first piece from this one on that may start a line.
    let stop = |from: usize| {
        let is_tied = |piece: &&Piece| piece.before == Break::Never && !piece.gap.contains('#');
        from + pieces[from..].iter().take_while(is_tied).count()
    };
    let fits = |column: usize, start: usize, end: usize| {
        let first = &pieces[start];
        !first.text.contains('\n')
            && column + width(first) + ends[stop(end) - 1] - ends[start] <= WIDTH
    };
    let is_annotated = |index: usize| {
        pieces.get(stop(index + 1)).is_some_and(|next| {
            (next.before == Break::Fill || next.text == "]") && trailing(next).is_some()
        })
    };

    let (mut out, mut column, mut margin) = (String::new(), 0, 0);
    let mut columns = Vec::with_capacity(pieces.len());
    for (index, piece) in pieces.iter().enumerate() {
        let space = usize::from(piece.is_spaced);
        let starts_line = piece.gap.contains('#')
            || match piece.before {
                Break::Never => false,
                Break::Fill => !fits(column + space, index, index + 1) || is_annotated(index),
                Break::Group(group) => {
                    let range = &groups[group];
                    !fits(columns[range.start], range.start, range.end)
                }
                Break::Line | Break::Paragraph => true,
            };
        if starts_line {
            end_line(&mut out, piece);
            (column, margin) = (piece.indent, piece.indent);
        } else {
            out += &" ".repeat(space);
            column += space;
        }
        columns.push(column);
        let text = literal::indented(piece.text, margin);
        column = match text.rsplit_once('\n') {
            Some((_, last)) => last.chars().count(),
            None => column + width(piece),
        };
        out += &text;
    }
    out
}

fn width(piece: &Piece) -> usize {
    piece.text.chars().take(WIDTH + 1).count()
}

/// The comment at the end of the line before `next`.
fn trailing<'a>(next: &'a Piece) -> Option<&'a str> {
    next.gap.lines().next().and_then(comment)
}

/// Writes all that goes before a piece that starts a line.
fn end_line(out: &mut String, next: &Piece) {
    out.extend(trailing(next).map(|comment| format!("  {comment}")));
    *out += if next.before == Break::Paragraph { "\n\n" } else { "\n" };
    let inside = next.indent + if matches!(next.text, "}" | "]") { INDENT } else { 0 };
    for comment in next.gap.lines().skip(1).filter_map(comment) {
        out.extend([&" ".repeat(inside), comment, "\n"]);
    }
    *out += &" ".repeat(next.indent);
}

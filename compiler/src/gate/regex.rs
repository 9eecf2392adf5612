//! Finds the text that every match of a regex holds.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::plan::Gate;

impl Gate {
    /// `literal` gives the gate for a piece of text, and whether case is ignored.
    pub(crate) fn of_regex(source: &str, literal: &dyn Fn(&str, bool) -> Gate) -> Gate {
        regex_syntax::parse(source).map_or(Gate::Open, |hir| required(&hir, literal))
    }
}

fn required(hir: &Hir, literal: &dyn Fn(&str, bool) -> Gate) -> Gate {
    match hir.kind() {
        HirKind::Capture(capture) => required(&capture.sub, literal),
        HirKind::Repetition(repetition) if repetition.min > 0 => required(&repetition.sub, literal),
        HirKind::Alternation(arms) => Gate::any(arms.iter().map(|arm| required(arm, literal))),
        HirKind::Concat(parts) => {
            let runs = parts.chunk_by(|a, b| fixed_text(a).is_some() && fixed_text(b).is_some());
            Gate::all(runs.map(
                |run| match run.iter().map(fixed_text).collect::<Option<Vec<_>>>() {
                    Some(pieces) => {
                        let ignore_case = pieces.iter().any(|(_, ignore_case)| *ignore_case);
                        literal(
                            &pieces.into_iter().map(|(text, _)| text).collect::<String>(),
                            ignore_case,
                        )
                    }
                    None => required(&run[0], literal),
                },
            ))
        }
        _ => fixed_text(hir).map_or(Gate::Open, |(text, ignore_case)| literal(&text, ignore_case)),
    }
}

/// A literal, or one ASCII letter in either case.
fn fixed_text(hir: &Hir) -> Option<(String, bool)> {
    match hir.kind() {
        HirKind::Literal(literal) => Some((String::from_utf8(literal.0.to_vec()).ok()?, false)),
        HirKind::Class(class) => {
            let class = match class {
                Class::Unicode(class) => class.clone(),
                Class::Bytes(class) => class.to_unicode_class()?,
            };
            let letter = class.ranges().first()?.start().to_ascii_lowercase();
            let is_twin = |c: char| {
                c.to_ascii_lowercase() == letter || Gate::FOLDED_TWINS.contains(&(c, letter))
            };
            class
                .iter()
                .all(|range| range.start() == range.end() && is_twin(range.start()))
                .then(|| (letter.to_string(), true))
        }
        _ => None,
    }
}

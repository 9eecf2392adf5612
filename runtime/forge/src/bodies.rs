//! The text of a review comment. Its first line holds the mark.

use noticer_report::{Finding, markdown};

use crate::mark::Mark;

/// Escaping makes text a few times longer, and a body must stay under 65,536 characters.
const NAME_CHARS: usize = 200;
const PROSE_CHARS: usize = 800;
const CITATIONS: usize = 3;
const FIXED: &str = "**Fixed** as of ";
const FIXED_END: &str = " · ";

fn clip(text: &str, limit: usize) -> String {
    text.char_indices()
        .nth(limit)
        .map_or_else(|| text.into(), |(at, _)| format!("{}…", &text[..at]))
}

pub fn prose(text: &str) -> String {
    markdown::text(&clip(text, PROSE_CHARS))
}

pub fn name(text: &str) -> String {
    markdown::code(&clip(text, NAME_CHARS))
}

pub fn place(path: &str, line: Option<u32>) -> String {
    name(&line.map_or_else(|| path.into(), |line| format!("{path}:{line}")))
}

pub fn title(finding: &Finding) -> String {
    format!("**{}** {}", finding.severity, name(&finding.rule))
}

pub fn comment(finding: &Finding, suggestion: Option<&str>) -> String {
    let mut parts = vec![format!("{}{}", title(finding), Mark::of(finding))];
    parts.extend([prose(&finding.message), prose(&finding.description)]);
    if let Some(verdict) = &finding.verdict {
        parts.push(prose(&verdict.explanation));
        for cited in verdict.evidence.iter().take(CITATIONS) {
            parts.push(format!(
                "{} {}",
                place(&cited.path, Some(cited.line)),
                prose(&cited.message)
            ));
            parts.push(markdown::block("", &clip(&cited.code, PROSE_CHARS)));
        }
    }
    parts.extend(match (suggestion, &finding.fix) {
        (Some(code), _) => Some(markdown::fenced("suggestion", code)),
        (None, Some(fix)) => {
            Some(format!("Replace it with:\n\n{}", markdown::block("", &clip(fix, PROSE_CHARS))))
        }
        (None, None) => None,
    });
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

pub fn mark(body: &str) -> Option<Mark> {
    Some(Mark::read(body.lines().next()?)?.1)
}

/// A comment that was open, as fixed at `head`, or one that was fixed, as open again.
pub fn toggled(body: &str, head: &str) -> Option<String> {
    let first = body.lines().next()?;
    let (title, mark) = Mark::read(first)?;
    let title = match mark.is_fixed {
        true => title.split_once(FIXED_END).map_or(title, |(_, title)| title).to_owned(),
        false => format!("{FIXED}{head}{FIXED_END}{title}"),
    };
    Some(format!("{title}{}{}", Mark { is_fixed: !mark.is_fixed, ..mark }, &body[first.len()..]))
}

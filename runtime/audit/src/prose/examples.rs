//! Tells good examples from bad ones.

use super::Snippet;

const BAD: &str = "bad|wrong|incorrect|invalid|avoid|don['’]?t|do not|never|not (?:ok|okay|good|recommended|allowed|this)|instead of|banned|forbidden|deprecated|discouraged|anti-?patterns?|worse|before";
const GOOD: &str = "good|correct|right|valid|ok|okay|do|use|use instead|instead|prefer|preferred|recommended|better|best|desired|replacement|after";

/// Whether a label, such as `❌ Slow` or `Good (cached):`, calls what follows good or bad.
pub fn verdict(label: &str) -> Option<bool> {
    const START: &str = r"(?i)^\W*(?:(?:also|very|still|even|really|examples? of|example:) )?(?:";
    const END: &str =
        r")(?:[ _-](?:examples?|code|usage|way|pattern|this))?\s*(?:$|[:(,.!—–]|- |\*/|-->)";
    let mark = label.chars().find(|&mark| "❌✗✘🚫⛔👎✅✓✔👍".contains(mark));
    match mark {
        Some(mark) => Some("✅✓✔👍".contains(mark)),
        None if regex!(START, BAD, END).is_match(label) => Some(false),
        None => regex!(START, GOOD, END).is_match(label).then_some(true),
    }
}

/// Cuts a block of code at comments such as `// bad`. A verdict may also trail a line, or stand on the fence.
pub fn snippets(fence: &str, code: &str, is_good: Option<bool>) -> Vec<Snippet> {
    let (language, label) = fence.split_once([' ', ',', '{']).unwrap_or((fence, ""));
    let is_good = label.split(['"', ' ', '=']).find_map(verdict).or(is_good);
    let snippet = |is_good, code: &str| Snippet {
        language: language.to_lowercase(),
        is_good,
        code: code.into(),
    };
    let (mut found, mut open) = (Vec::new(), snippet(is_good, ""));
    for line in code.split_inclusive('\n') {
        let comment = regex!(r"^\s*(?://|#|--|/\*|<!--|[❌✅])|\s(?://|#) ").find(line);
        // In a block that is already labelled, `// ok` is a remark on one line.
        let marked = comment
            .filter(|_| is_good.is_none())
            .and_then(|comment| Some((comment.start(), verdict(line[comment.start()..].trim())?)));
        match marked {
            Some((0, is_good)) => {
                found.push(std::mem::replace(&mut open, snippet(Some(is_good), "")))
            }
            Some((end, is_good)) if open.is_good.is_none() => {
                found.push(snippet(Some(is_good), &line[..end]))
            }
            _ => open.code.push_str(line),
        }
    }
    found.push(open);
    found.retain(|snippet| !snippet.code.trim().is_empty());
    found
        .into_iter()
        .map(|snippet| Snippet {
            code: snippet.code.trim_matches('\n').trim_end().into(),
            ..snippet
        })
        .collect()
}

/// The example in a text such as "Bad: `x == None`", which has a verdict and nothing else but code.
pub fn inline(text: &str) -> Option<Snippet> {
    let (label, code) =
        text.strip_suffix('`')?.split_once('`').filter(|(_, code)| !code.contains('`'))?;
    let is_label = label.trim_end().ends_with(':') || !label.contains(char::is_alphabetic);
    Some(Snippet {
        is_good: Some(verdict(label).filter(|_| is_label)?),
        code: code.into(),
        ..Snippet::default()
    })
}

//! Prose with each span of code as one character, so that only its words are read as English.

use std::ops::RangeInclusive;

use regex::Regex;

const MARKS: RangeInclusive<char> = '\u{e000}'..='\u{f8ff}';

/// A lazy regex that ignores case and layout. `~` is a space, `§` a span of code, and `¶` a list of them.
macro_rules! wording {
    ($($pattern:tt)+) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::draft::sentence::compile(&format!($($pattern)+)));
        &*REGEX
    }};
}
pub(super) use wording;

pub fn compile(pattern: &str) -> Regex {
    let pattern = (pattern.replace('¶', "§(?:(?:,~|~?/~?|,?~(?:or|and|nor)~)§)*"))
        .replace('§', r"[\x{e000}-\x{f8ff}]")
        .replace('~', r"\x20")
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"\w", "[a-z0-9_]")
        .replace(r"\d", "[0-9]");
    Regex::new(&format!("(?ix){pattern}")).expect("the wordings are valid")
}

#[derive(Default)]
pub struct Spans(Vec<String>);

impl Spans {
    pub fn mask(&mut self, text: &str) -> String {
        let text = text.replace(|character| MARKS.contains(&character), "").replace('’', "'");
        let masked =
            wording!("``(.+?)``|`([^`]+)`").replace_all(&text, |span: &regex::Captures| {
                let mark = MARKS.clone().nth(self.0.len());
                self.0.push(span[0].trim_matches('`').trim().to_owned());
                mark.map(String::from).unwrap_or_default()
            });
        masked.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn span(&self, mark: char) -> Option<&str> {
        let index = (mark as usize).checked_sub(*MARKS.start() as usize)?;
        self.0.get(index).filter(|_| MARKS.contains(&mark)).map(String::as_str)
    }

    /// The spans in a piece of masked text.
    pub fn within(&self, masked: &str) -> Vec<String> {
        masked.chars().filter_map(|mark| self.span(mark)).map(str::to_owned).collect()
    }

    pub fn unmask(&self, masked: &str) -> String {
        let show = |mark: char| self.span(mark).map_or(mark.into(), |code| format!("`{code}`"));
        masked.chars().map(show).collect()
    }
}

/// The sentences of masked text, without their full stops.
pub fn sentences(masked: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for stop in wording!(r"(?:\b(e\.g|i\.e|vs|etc))?[.!](?:~|$)").captures_iter(masked) {
        if let (Some(stop), None) = (stop.get(0), stop.get(1)) {
            sentences.push(&masked[start..stop.start()]);
            start = stop.end();
        }
    }
    sentences.push(&masked[start..]);
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Whether the text may make an exception or set a condition.
pub fn is_hedged(masked: &str) -> bool {
    wording!(
        r"\b(unless|except\w*|exempt\w*|only|if|when|whenever|where|wherever|while|until|but|however|though|although
        |otherwise|ok|okay|fine|allow\w*|permit\w*|acceptable|tolerated|may|reserved?|appl(y|ies)|outside|besides
        |possible|feasible|practical|necessary|needed|justif\w+|generally|usually|typically|normally|ideally|mostly
        |sometimes|rarely|sparingly|soft|roughly|guideline|consider|legacy|tests?|scripts?|other~than|apart~from
        |can~(still|use|call|do|keep|be~used)|keep~using|leave)\b"
    )
    .is_match(masked)
}

/// A few words of `text` as an id.
pub fn slug(text: &str) -> String {
    let words =
        text.split(|character: char| !character.is_ascii_alphanumeric() && character != '\'');
    let words = words.map(|word| word.replace('\'', "").to_ascii_lowercase());
    let is_telling = |word: &String| !matches!(&**word, "" | "a" | "an" | "the") && word.len() < 30;
    let slug = words.filter(is_telling).take(6).collect::<Vec<_>>().join("-");
    if slug.starts_with(|first: char| first.is_ascii_alphabetic()) {
        slug
    } else {
        format!("item-{slug}").trim_end_matches('-').to_owned()
    }
}

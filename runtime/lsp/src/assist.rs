//! Completion and hover in a rule file. The item at the cursor is half typed, so it is read by tokens.

use std::collections::BTreeMap;
use std::ops::Range;

use noticer_compiler::{Defined, values};
use noticer_languages::{LANGUAGES, Language, language_named};
use serde_json::{Value, json};

use crate::book::Book;
use crate::text::Text;

const KEYWORDS: &str = "rule define extend for tier severity languages files match changed removed \
    message ask source fix shadow secret flags passes confirms dismisses diff as where and or not \
    neither nor is directly locally has inside follows precedes matches like in exists known node \
    query count";

/// What a name is, with the protocol's kind of completion for it.
type Sort = (&'static str, u8);
const WORD: Sort = ("word", 3);
const VALUE: Sort = ("value", 10);
const FIELD: Sort = ("field", 5);
const KIND: Sort = ("node kind", 7);
const LANGUAGE: Sort = ("language", 9);
const KEYWORD: Sort = ("keyword", 14);

pub struct Cursor<'a> {
    book: &'a Book,
    text: &'a Text,
    /// The name that the cursor touches, which may be empty.
    name: Range<usize>,
    /// The item up to that name, or up to the string, pattern or comment that holds it.
    before: &'a str,
    /// The first character of that string, pattern or comment.
    quote: Option<char>,
    languages: Vec<&'static Language>,
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

fn names(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|character| !is_in_name(character)).filter(|name| !name.is_empty())
}

impl<'a> Cursor<'a> {
    pub fn new(book: &'a Book, source: usize, text: &'a Text, offset: usize) -> Cursor<'a> {
        let (plain, items) = (&*text.plain, book.compiler.items(source));
        let next = items.partition_point(|item| item.start <= offset);
        let start = next.checked_sub(1).map_or(0, |index| items[index].start);
        let item = &plain[start..items.get(next).map_or(plain.len(), |item| item.start)];
        let name = start + plain[start..offset].trim_end_matches(is_in_name).len()
            ..plain.len() - plain[offset..].trim_start_matches(is_in_name).len();
        let (mut at, mut bare, mut quoted) = (start, String::new(), None);
        for (piece, _) in noticer_grammar::highlight(item) {
            // A quote that is still open comes within a plain piece, and runs to the end of its line.
            let is_token = piece.starts_with(['"', '`', '#', '/']);
            let mut rest = piece;
            while let Some(open) = rest.find(['"', '`', '#', '/']) {
                let line_end = rest[open..].find('\n').map_or(rest.len(), |end| open + end);
                let is_closed = is_token && piece.len() > 1 && piece.ends_with(&piece[..1]);
                let end = if is_closed { rest.len() } else { line_end };
                if at + open < offset && offset + usize::from(is_closed) <= at + end {
                    quoted = Some(at + open);
                }
                bare.extend([&rest[..open], " . "]);
                (at, rest) = (at + end, &rest[end..]);
            }
            bare += rest;
            at += rest.len();
        }
        let words = Vec::from_iter(names(&bare));
        let lists = (0..words.len()).filter(|&index| matches!(words[index], "languages" | "for"));
        let named =
            lists.flat_map(|index| words[index + 1..].iter().map_while(|it| language_named(it)));
        let named = Vec::from_iter(named);
        let applies = |language: &&Language| {
            named.is_empty() || named.iter().any(|named| language.answers_to(named.name))
        };
        Cursor {
            book,
            text,
            before: plain[start..quoted.unwrap_or(name.start)].trim_end(),
            quote: quoted.and_then(|at| plain[at..].chars().next()),
            name,
            languages: LANGUAGES.iter().copied().filter(applies).collect(),
        }
    }

    /// The sorts of name that may stand here, those that win a clash first.
    fn sorts(&self) -> &'static [Sort] {
        let follows_comma = self.before.ends_with(',');
        match (self.quote, names(self.before).next_back().unwrap_or_default()) {
            (Some('"'), "node") => &[KIND],
            (Some('"'), "query") => &[KIND, FIELD],
            (Some(_), _) => &[],
            (_, "field") if self.before.ends_with('.') => &[FIELD],
            _ if self.before.ends_with('.') => &[VALUE, FIELD],
            (_, "languages" | "for" | "flags" | "passes" | "confirms" | "dismisses") => &[LANGUAGE],
            (_, last) if follows_comma && language_named(last).is_some() => &[LANGUAGE],
            _ => &[WORD, VALUE, KEYWORD, FIELD],
        }
    }

    fn names_in(&self, sort: Sort, language: &'static Language) -> Vec<&'a str> {
        let dialects = language.dialects.iter();
        match sort {
            WORD => self.book.compiler.words(language),
            VALUE => values(language).into_iter().collect(),
            FIELD => dialects.flat_map(|dialect| dialect.fields()).copied().collect(),
            KIND => (dialects.flat_map(|dialect| dialect.kinds()))
                .filter(|(kind, name, _)| *kind == noticer_languages::Kind::new(name, true))
                .map(|(_, name, _)| name)
                .collect(),
            LANGUAGE => LANGUAGES.iter().map(|language| language.name).collect(),
            _ => match names(self.before).next_back() {
                Some("tier") => vec!["mechanical", "judgment", "judgment deep"],
                Some("severity") => vec!["error", "warning", "note"],
                _ => names(KEYWORDS).collect(),
            },
        }
    }

    /// Each name that may stand here, with its sort and the languages that have it.
    fn candidates(&self) -> BTreeMap<&'a str, (Sort, Vec<&'static str>)> {
        let is_choice = matches!(names(self.before).next_back(), Some("tier" | "severity"));
        let sorts = if is_choice && self.quote.is_none() { &[KEYWORD] } else { self.sorts() };
        let mut found = BTreeMap::new();
        for &sort in sorts {
            for language in &self.languages {
                for name in self.names_in(sort, language) {
                    let (first, languages) = found.entry(name).or_insert((sort, Vec::new()));
                    if *first == sort && !languages.contains(&language.name) {
                        languages.push(language.name);
                    }
                }
            }
        }
        found
    }

    pub fn completions(&self) -> Value {
        let range = self.text.range(self.name.clone());
        let item = |(name, (sort, languages)): (&str, (Sort, Vec<_>))| {
            json!({
                "label": name,
                "kind": sort.1,
                "detail": detail(sort, &languages),
                "textEdit": { "range": range, "newText": name },
            })
        };
        self.candidates().into_iter().map(item).collect()
    }

    pub fn definitions(&self) -> Vec<Defined<'a>> {
        match self.sorts().contains(&WORD) {
            true => (self.book.compiler)
                .definitions(&self.text.plain[self.name.clone()], &self.languages),
            false => Vec::new(),
        }
    }

    pub fn hover(&self) -> Value {
        let name = &self.text.plain[self.name.clone()];
        let Some((sort, languages)) = self.candidates().remove(name) else { return Value::Null };
        let mut shown = format!("`{name}`: {}\n", detail(sort, &languages));
        for Defined { source, item, .. } in self.definitions() {
            // Indented code has no fence for a pattern's backticks to close.
            let lines = self.book.sources[source].text[item].lines();
            shown.extend(["\n"].into_iter().chain(lines.flat_map(|line| ["    ", line, "\n"])));
        }
        json!({
            "contents": { "kind": "markdown", "value": shown },
            "range": self.text.range(self.name.clone()),
        })
    }
}

fn detail(sort: Sort, languages: &[&str]) -> String {
    match sort {
        LANGUAGE | KEYWORD => sort.0.to_owned(),
        _ => format!("{} in {}", sort.0, languages.join(", ")),
    }
}

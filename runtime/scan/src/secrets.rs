//! Masks what `secret` rules match, wherever a document's text is shown.

use std::borrow::Cow;
use std::ops::Range;

use noticer_compiler::plan::{Predicate, Regex, Test};
use regex_automata::util::captures::Captures;

use crate::document::Document;
use crate::eval::{Evaluator, Truth};
use crate::site::Site;
use crate::world::World;

/// A message may show only the start of a long value. This much of a secret is masked there too.
const TELLING_PREFIX: usize = 6;

/// A document's text with its secrets masked: old ones and excused ones too.
#[derive(Clone, Copy)]
pub struct Masked<'a> {
    pub document: &'a Document<'a>,
    /// Sorted and apart.
    secrets: &'a [Range<usize>],
}

impl<'a> Masked<'a> {
    pub fn new(world: &'a World<'a>, document: &'a Document<'a>) -> Self {
        Masked { document, secrets: document.notes().secrets.get_or_init(|| find(world, document)) }
    }

    /// One `*` stands for each character but white space, so lines and columns stay as they are.
    pub fn text(self, range: Range<usize>) -> Cow<'a, str> {
        let (text, secrets) = (self.document.text(), self.within(&range));
        if secrets.is_empty() {
            return text[range].into();
        }
        let (mut shown, mut at) = (String::new(), range.start);
        for secret in secrets {
            let hidden = secret.start.max(at)..secret.end.min(range.end);
            shown += &text[at..hidden.start];
            at = hidden.end;
            shown.extend(text[hidden].chars().map(|c| if c.is_whitespace() { c } else { '*' }));
        }
        (shown + &text[at..range.end]).into()
    }

    /// Masks a message or a fix, which may repeat any part of the document.
    pub fn scrub(self, mut prose: String) -> String {
        let text = self.document.text();
        for word in self.secrets.iter().flat_map(|secret| text[secret.clone()].split_whitespace()) {
            let prefix = &word[..word.ceil_char_boundary(TELLING_PREFIX)];
            let mut from = 0;
            while let Some(start) = prose[from..].find(prefix).map(|offset| from + offset) {
                let same = prose[start..].chars().zip(word.chars()).take_while(|(a, b)| a == b);
                from = start + same.map(|(character, _)| character.len_utf8()).sum::<usize>();
                prose.replace_range(start..from, &"*".repeat(from - start));
            }
        }
        prose
    }

    fn within(self, range: &Range<usize>) -> &'a [Range<usize>] {
        let rest =
            &self.secrets[self.secrets.partition_point(|secret| secret.end <= range.start)..];
        &rest[..rest.partition_point(|secret| secret.start < range.end)]
    }
}

fn find<'a>(world: &'a World<'a>, document: &'a Document<'a>) -> Vec<Range<usize>> {
    let (mut evaluator, mut secrets) = (Evaluator::new(world), Vec::new());
    for plan in world.masking(document) {
        let mut regexes = Vec::new();
        let meaning = |word: &str| world.word(document.language(), word);
        plan.filters.iter().for_each(|filter| gather(&filter.predicate, &meaning, &mut regexes));
        for spot in evaluator.candidates(plan, document) {
            let site = document.site(spot);
            if evaluator.run(plan, site).0 != Truth::False {
                secrets.extend(parts(site, &regexes));
            }
        }
    }
    secrets.sort_by_key(|secret| secret.start);
    secrets.dedup_by(|next, earlier| {
        let touches = next.start <= earlier.end;
        earlier.end = if touches { earlier.end.max(next.end) } else { earlier.end };
        touches
    });
    secrets
}

/// The regexes that a predicate requires of its site's own text.
fn gather<'a>(
    predicate: &'a Predicate,
    meaning: &dyn Fn(&str) -> Option<&'a Predicate>,
    found: &mut Vec<&'a Regex>,
) {
    match predicate {
        Predicate::Test(_, Test::Matches(regex)) => found.push(regex),
        Predicate::All(filters) => {
            filters.iter().for_each(|filter| gather(&filter.predicate, meaning, found))
        }
        Predicate::Any(arms, _) => arms.iter().for_each(|arm| gather(arm, meaning, found)),
        Predicate::Word(word) => {
            meaning(word).into_iter().for_each(|word| gather(word, meaning, found))
        }
        _ => {}
    }
}

/// What the regexes' groups named `secret` take, or else the whole site.
fn parts(site: Site, regexes: &[&Regex]) -> Vec<Range<usize>> {
    let (range, mut parts) = (site.range(), Vec::new());
    for regex in regexes.iter().filter(|it| it.is_match(site.text())).map(|it| it.get()) {
        let named = |groups: Captures| groups.get_group_by_name("secret");
        for secret in regex.captures_iter(site.text()).filter_map(named) {
            // One that reaches the end of its line may go on below, as a private key does.
            let below = (secret.end == range.len())
                .then(|| named(regex.captures_iter(&site.document.text()[range.start..]).next()?));
            let end = below
                .flatten()
                .filter(|longer| longer.start == secret.start)
                .map_or(secret.end, |longer| longer.end.max(secret.end));
            parts.push(range.start + secret.start..range.start + end);
        }
    }
    if parts.is_empty() { vec![range] } else { parts }
}

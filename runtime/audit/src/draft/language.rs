//! Which languages an item is about.

use noticer_languages::{LANGUAGES, Language, Phrase, Phrasebook, language_of};

use super::scope::sample_path;
use super::sentence::wording;
use crate::prose::Item;

#[derive(Clone, Copy)]
pub struct Target {
    pub language: &'static Language,
    pub book: &'static Phrasebook,
}

/// Suffixes, and so names of fences, of code that Noticer does not parse.
const FOREIGN: &str = "c h cc cpp hpp cs rb ruby php swift kt kotlin scala dart ex elixir lua zig";

pub fn targets() -> impl Iterator<Item = Target> {
    LANGUAGES.iter().filter_map(|language| Some(Target { language, book: language.phrasebook? }))
}

/// What prose calls any of them.
pub fn names() -> impl Iterator<Item = &'static str> {
    targets().flat_map(|target| target.book.names.split_whitespace())
}

pub fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

impl Target {
    pub fn suffix(self) -> &'static str {
        self.language.dialects[0].suffixes[0]
    }

    fn is_named_in(self, masked: &str) -> bool {
        let words =
            masked.split(|character: char| !character.is_alphanumeric() && character != '.');
        let is_named = |word: &str| {
            // A short name such as "Go" is also a word.
            let name = self.language.name;
            lists(self.book.names, word) || name.len() > 2 && word.eq_ignore_ascii_case(name)
        };
        words.map(|word| word.trim_end_matches('.')).any(is_named)
    }

    fn is_fence(self, fence: &str) -> bool {
        let suffixes = self.language.dialects.iter().flat_map(|dialect| dialect.suffixes);
        suffixes.chain([&self.language.name]).any(|label| label.eq_ignore_ascii_case(fence))
    }

    /// Whether this is one of its own keywords, functions or modules.
    pub fn knows(self, span: &str) -> bool {
        let (book, name) = (self.book, span.trim_end_matches("()"));
        [book.functions, book.methods, book.modules].iter().any(|list| lists(list, name))
            || self.construct(span).is_some()
    }

    pub fn construct(self, span: &str) -> Option<&'static Phrase> {
        self.book.constructs.iter().find(|phrase| phrase.0.split(", ").any(|it| it == span))
    }

    /// A path of this language that one of the globs may take.
    pub fn path_among(self, globs: &[String]) -> Option<String> {
        let globs = globs.iter().filter(|glob| !glob.starts_with('!'));
        let mut paths = globs.map(|glob| sample_path(glob, self.suffix()));
        paths.find(|path| language_of(path) == self.language)
    }
}

/// The languages with at least a tenth of these suffixes or fences, the commonest first.
/// `None`: none of them is code.
pub fn prevailing<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> Option<Vec<Target>> {
    let count = |target: Target| labels.clone().filter(|label| target.is_fence(label)).count();
    let mut counts: Vec<_> = targets().map(|target| (target, count(target))).collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let foreign = labels.filter(|label| lists(FOREIGN, label)).count();
    let all = foreign + counts.iter().map(|(_, count)| count).sum::<usize>();
    let major = counts.into_iter().filter(|(_, count)| count * 10 >= all && foreign * 2 < all);
    (all > 0).then(|| major.map(|(target, _)| target).collect())
}

/// What the item itself tells, nearest hint first. Empty: it is about some other language.
pub fn stated(item: &Item, text: &str, headings: &[String]) -> Option<Vec<Target>> {
    let foreign = wording!(
        r"(?-i:\b(?:Ruby|Rails|PHP|Swift|Kotlin|Scala|Dart|Elixir|Lua|Zig|PostgreSQL|CSS|SCSS|Bash|Shell|Terraform)\b
        |\bC(?:\+\+|\#)|^(?:C|SQL)(?:$|~(?:[Ss]tyle|[Cc]ode)))"
    );
    let those = |is_meant: &dyn Fn(Target) -> bool| {
        Some(targets().filter(|target| is_meant(*target)).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    let named = |masked: &str| {
        those(&|target| target.is_named_in(masked)).or(foreign.is_match(masked).then(Vec::new))
    };
    let has_suffix = |glob: &String| glob.rsplit('/').next().is_some_and(|name| name.contains('.'));
    let takes = || item.globs.iter().filter(|glob| !glob.starts_with('!'));
    named(text)
        .or_else(|| those(&|target| item.snippets.iter().any(|it| target.is_fence(&it.language))))
        .or_else(|| item.snippets.iter().any(|it| lists(FOREIGN, &it.language)).then(Vec::new))
        .or_else(|| headings.iter().rev().find_map(|heading| named(heading)))
        .or_else(|| {
            (takes().next().is_some() && takes().all(has_suffix))
                .then(|| those(&|it| it.path_among(&item.globs).is_some()).unwrap_or_default())
        })
        .or_else(|| {
            let mut words = item.path.rsplit('/').next()?.split(['.', '-', '_']);
            words.find_map(|word| those(&|it| word.eq_ignore_ascii_case(it.language.name)))
        })
}

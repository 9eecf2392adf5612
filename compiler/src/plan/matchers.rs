//! Regexes, globs and queries: checked when a rule compiles, but built only when a site needs them.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobBuilder, GlobSet};
use noticer_languages::Dialect;
use regex_automata::meta;
use serde::{Deserialize, Serialize};

use super::{Gate, Lazy};

/// Something built from the fields beside it, and so no part of what is saved or compared.
#[derive(Debug)]
struct Built<T>(Arc<OnceLock<T>>);

impl<T> Default for Built<T> {
    fn default() -> Self {
        Built(Arc::default())
    }
}

impl<T> Clone for Built<T> {
    fn clone(&self) -> Self {
        Built(self.0.clone())
    }
}

impl<T> PartialEq for Built<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regex {
    pub source: String,
    /// Text that every match holds.
    gate: Lazy<Gate>,
    #[serde(skip)]
    built: Built<meta::Regex>,
    #[serde(skip)]
    gated: Built<AtomicUsize>,
}

/// After so many texts, building a regex is quicker than going on with its gate.
const MAX_GATED: usize = 200;

impl Regex {
    pub(crate) fn new(source: &str) -> Result<Regex, String> {
        let (built, gate) =
            (Built(Arc::new(build(source)?.into())), Gate::of_regex(source, &Gate::literal).into());
        Ok(Regex { source: source.to_owned(), gate, built, gated: Built::default() })
    }

    pub fn is_match(&self, text: &str) -> bool {
        let is_early = self.built.0.get().is_none()
            && text.len() < 1024
            && self.gated.0.get_or_init(AtomicUsize::default).fetch_add(1, Relaxed) < MAX_GATED;
        (!is_early || self.gate.may_pass(text)) && self.get().is_match(text)
    }

    pub fn get(&self) -> &meta::Regex {
        self.built.0.get_or_init(|| build(&self.source).expect("it compiled with its rule"))
    }
}

/// Most texts are a name or a line, so a search for literals takes longer to build than it saves.
fn build(source: &str) -> Result<meta::Regex, String> {
    let plain = meta::Config::new().auto_prefilter(false).onepass(false);
    meta::Builder::new().configure(plain).build(source).map_err(|error| {
        match (error.syntax_error(), error.size_limit()) {
            (Some(error), _) => error.to_string(),
            (_, Some(limit)) => format!("it would take more than {limit} bytes"),
            _ => error.to_string(),
        }
    })
}

/// Globs as gitignore writes them. `!` excludes, and the last one that matches wins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Globs {
    pub sources: Vec<String>,
    #[serde(skip)]
    built: Built<GlobSet>,
}

impl Globs {
    pub fn push(&mut self, source: &str) -> Result<(), String> {
        if source.trim_matches(['!', '/', ' ']).is_empty() {
            return Err("it is empty".to_owned());
        }
        translate(source).map_err(|error| error.kind().to_string())?;
        self.sources.push(source.to_owned());
        self.built = Built::default();
        Ok(())
    }

    /// Text that whatever a glob matches must hold.
    pub(crate) fn pieces(glob: &str) -> impl Iterator<Item = &str> {
        let plain = glob.split(['[', '{', '\\']).next().unwrap_or_default();
        plain.split(['*', '?', '/', '!', '.'])
    }

    /// A list that opens with an exclusion starts from every path.
    pub fn matches(&self, path: &str) -> bool {
        let Some(first) = self.sources.first() else { return false };
        let may_match = |glob: &String| Globs::pieces(glob).all(|piece| path.contains(piece));
        if self.built.0.get().is_none() && !self.sources.iter().any(may_match) {
            return first.starts_with('!');
        }
        let set = self.built.0.get_or_init(|| {
            let globs = self
                .sources
                .iter()
                .flat_map(|source| translate(source).expect("checked when pushed"));
            GlobSet::new(globs).expect("each glob is valid")
        });
        match set.matches(path).last() {
            Some(last) => !self.sources[last / 2].starts_with('!'),
            None => first.starts_with('!'),
        }
    }
}

/// One glob for the path itself and one for everything below it.
fn translate(source: &str) -> Result<[Glob; 2], globset::Error> {
    let source = source.strip_prefix('!').unwrap_or(source);
    let name = source.trim_end_matches('/');
    let anchored = match name.contains('/') {
        true => name.trim_start_matches("./").trim_start_matches('/').to_owned(),
        false => format!("**/{name}"),
    };
    let below = format!("{anchored}/**");
    let glob =
        |text: &str| GlobBuilder::new(text).literal_separator(true).backslash_escape(true).build();
    Ok([glob(if source.ends_with('/') { &below } else { &anchored })?, glob(&below)?])
}

/// A raw tree-sitter query for one language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub source: String,
    /// By the dialect's place in its language.
    #[serde(skip)]
    built: [Built<Result<tree_sitter::Query, tree_sitter::QueryError>>; 2],
}

impl Query {
    pub(crate) fn new(source: &str) -> Query {
        Query { source: source.to_owned(), built: Default::default() }
    }

    /// It may fit only some of a language's dialects, as a query for JSX does.
    pub fn get(&self, dialect: &Dialect) -> Result<&tree_sitter::Query, &tree_sitter::QueryError> {
        let at = dialect
            .language
            .dialects
            .iter()
            .position(|known| known.name == dialect.name)
            .unwrap_or(0);
        self.built[at]
            .0
            .get_or_init(|| tree_sitter::Query::new(dialect.grammar(), &self.source))
            .as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regex_is_built_only_for_a_text_that_may_match() {
        let saved = postcard::to_stdvec(&Regex::new("(?i)api_?key|token").unwrap()).unwrap();
        for (text, matches, is_built) in [
            ("other", false, false),
            ("API_KEY", true, true),
            ("to\u{212a}en", true, true),
            ("key api", false, true),
        ] {
            let regex: Regex = postcard::from_bytes(&saved).unwrap();
            assert_eq!(
                (regex.is_match(text), regex.built.0.get().is_some()),
                (matches, is_built),
                "{text}"
            );
        }
    }

    #[test]
    fn globs_answer_the_same_before_they_are_built() {
        for (glob, path, matches) in [
            ("./src/*.{js,ts}", "src/a.ts", true),
            ("a[bc]d", "x/acd/y", true),
            (r"a\*", "a*", true),
            ("!vendor/", "src/a.go", true),
            ("docs/**", "src/a.md", false),
        ] {
            let mut globs = Globs::default();
            globs.push(glob).unwrap();
            assert_eq!(globs.matches(path), matches, "{glob}");
        }
    }
}

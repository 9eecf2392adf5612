//! The languages that Noticer reviews, and one syntax tree for all of them.
//!
//! Each language is a folder that fills in a [`Language`]. Nothing outside that folder names its
//! node kinds, and nothing here does I/O.

mod dialect;
mod go;
mod imports;
mod java;
mod javascript;
mod json;
mod language;
mod modules;
mod phrasebook;
mod python;
mod resolver;
mod rust;
mod scopes;
mod semantics;
mod settings;
mod toml;
mod tree;
mod yaml;

pub use dialect::{Dialect, Kind};
pub use imports::{Import, Local};
pub use language::{Context, Language, Slot, Traits};
pub use modules::{Files, Located, Remembered, remember};
pub use phrasebook::{Phrase, Phrasebook};
pub use resolver::{Origin, Placed, Resolver, Type, origin};
pub use scopes::{Binding, Resolved, Scopes, Sort};
pub use settings::Settings;
pub use tree::{Node, NodeId, Path, TokenHashes, Tree};

/// Stands for every file of no known language. It has lines but no syntax.
pub static TEXT: Language = Language { name: "text", ..Language::BLANK };

pub static LANGUAGES: &[&Language] = &[
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &go::GO,
    &rust::RUST,
    &java::JAVA,
    &json::JSON,
    &toml::TOML,
    &yaml::YAML,
    &TEXT,
];

pub fn language_named(name: &str) -> Option<&'static Language> {
    LANGUAGES.iter().copied().find(|language| language.name == name)
}

/// The grammar that reads a file, going by its suffix in any letter case.
pub fn dialect_of(path: &str) -> Option<&'static Dialect> {
    let (_, suffix) = path.rsplit_once('.')?;
    let mut dialects = LANGUAGES.iter().flat_map(|language| language.dialects);
    dialects.find(|dialect| dialect.suffixes.iter().any(|known| known.eq_ignore_ascii_case(suffix)))
}

pub fn language_of(path: &str) -> &'static Language {
    dialect_of(path).map_or(&TEXT, |dialect| dialect.language)
}

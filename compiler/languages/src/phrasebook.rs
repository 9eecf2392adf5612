//! How prose speaks of a language, and scraps of its code from which drafted rules get their examples.

/// Lists are separated by spaces. In code, words in capitals are to be filled in.
pub struct Phrasebook {
    /// What prose calls the language and its best-known frameworks.
    pub names: &'static str,
    /// Functions that need no import, so that a method of the same name is something else.
    pub functions: &'static str,
    /// Methods and macros that prose names without their punctuation.
    pub methods: &'static str,
    /// Modules that prose names without saying that they are modules.
    pub modules: &'static str,
    /// Keywords and the like, by their spellings, which are separated by commas.
    pub constructs: &'static [Phrase],
    /// What a naming convention may be about. Each sample has a `NAME`.
    pub named: &'static [Phrase],
    /// What every file starts with.
    pub preamble: &'static str,
    pub function: &'static str,
    pub async_function: &'static str,
    pub parameter: &'static str,
    pub variable: &'static str,
    pub branch: &'static str,
    pub repetition: &'static str,
    pub import: &'static str,
    /// An import of a file in `FOLDER`, then the files that it takes. `UP` leads to the root.
    pub local_import: &'static str,
}

/// Words of prose, the predicate that they mean, and code of which it holds.
pub type Phrase = (&'static str, &'static str, &'static str);

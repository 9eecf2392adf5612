//! The vocabulary of each language and the built-in rules, all written in the rule language.

/// A rule file that ships inside the binary.
pub struct File {
    /// For rules, the name of their group.
    pub name: &'static str,
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! files {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(File {
            name: $name,
            path: concat!("rulebook/", $folder, "/", $name, ".rules"),
            text: include_str!(concat!("../", $folder, "/", $name, ".rules")),
        }),*]
    };
}

pub const VOCABULARY: &[File] = files!("vocabulary": "shared", "python", "javascript", "go", "rust", "java", "json", "toml", "yaml");

/// The groups that run with no set-up.
pub const DEFAULT_GROUPS: &[File] =
    files!("rules": "errors", "security", "secrets", "slips", "lint");

/// The groups that a team turns on in `noticer.toml`.
pub const OPTIONAL_GROUPS: &[File] = &[];

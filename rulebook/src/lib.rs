//! The vocabulary of each language and the built-in rules, all written in the rule language.

/// A rule file that ships inside the binary.
pub struct File {
    /// For rules, the name of their group.
    pub name: &'static str,
    pub role: Role,
    pub path: &'static str,
    pub text: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Vocabulary,
    /// A group that runs with no set-up.
    Default,
    /// A group that a team turns on in `noticer.toml`.
    Optional,
}

pub static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The rules of all groups, as a plan file.
pub static PLANS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/builtin.plans"));

/// The rule language in brief, for a coding agent or a model: `guide.md`, then the vocabulary's words.
pub static GUIDE: &str =
    concat!(include_str!("../guide.md"), include_str!(concat!(env!("OUT_DIR"), "/words.md")));

/// The group that the file at this path holds.
pub fn group(path: &str) -> Option<&'static File> {
    FILES.iter().find(|file| file.path == path && file.role != Role::Vocabulary)
}

//! Parses git's and plain unified diffs. Hunks are read by their counts, since their lines can
//! look like headers.

use std::path::Path;

use encoding_rs::Encoding;

use super::hunk::{Hunk, Line, Role, without_end};
use super::names;
use crate::{Error, path};

#[derive(Default)]
pub(super) struct FilePatch<'a> {
    /// `None` for a new file or a copy.
    pub old: Option<String>,
    pub new: Option<String>,
    pub is_copy: bool,
    pub kind: Kind,
    pub hunks: Vec<Hunk<'a>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Text,
    Binary,
    Symlink,
    Submodule,
}

impl FilePatch<'_> {
    pub fn path(&self) -> &str {
        self.new.as_deref().or(self.old.as_deref()).unwrap_or_default()
    }
}

/// Undoes what saving a patch may have done to it: a byte order mark, UTF-16, CRLF, and a lost
/// final newline. Bad UTF-8 stays, since the files have it too.
pub(super) fn normalize(patch: &[u8]) -> Vec<u8> {
    let mut patch = match Encoding::for_bom(patch) {
        Some((encoding, length)) if encoding == encoding_rs::UTF_8 => patch[length..].to_vec(),
        Some((encoding, _)) => encoding.decode(patch).0.into_owned().into_bytes(),
        None => patch.to_vec(),
    };
    let lines = || patch.split_inclusive(|&byte| byte == b'\n');
    if lines().next().is_some_and(|first| first.ends_with(b"\r\n")) {
        let with_lf = |line| match <[u8]>::strip_suffix(line, b"\r\n") {
            Some(text) => [text, b"\n"],
            None => [line, b""],
        };
        patch = lines().flat_map(with_lf).collect::<Vec<_>>().concat();
    }
    if !patch.ends_with(b"\n") {
        patch.push(b'\n');
    }
    patch
}

pub(super) fn files<'a>(patch: &'a [u8], root: &Path) -> Result<Vec<FilePatch<'a>>, Error> {
    let lines = patch.split_inclusive(|&byte| byte == b'\n').collect();
    let mut parser = Parser { lines, at: 0, root };
    let mut files = Vec::new();
    while let Some(line) = parser.peek(0) {
        let starts = |prefix| line.starts_with(prefix);
        if let Some(names) = line.strip_prefix("diff --git ") {
            files.push(parser.git_file(names)?);
        } else if let Some(file) = parser.plain_file()? {
            files.push(file);
        } else if starts("diff --cc ") || starts("diff --combined ") || starts("* Unmerged path ") {
            return Err(parser.malformed("is a combined diff of a merge; diff against one parent"));
        } else if starts("Only in ") {
            return Err(parser.malformed("leaves out a file's content; make it with `diff -ruN`"));
        } else if starts("@@ -") {
            return Err(parser.malformed("starts a hunk of no file; make the patch again"));
        } else if starts("From ") && line.ends_with(" Mon Sep 17 00:00:00 2001") {
            parser.skip_commit_message();
        } else {
            parser.at += 1;
        }
    }
    if files.is_empty() && !patch.trim_ascii().is_empty() {
        return Err(Error::NotAPatch);
    }
    for file in &mut files {
        for path in [&mut file.old, &mut file.new].into_iter().flatten() {
            *path = names::inside_root(path)?;
        }
    }
    Ok(files)
}

struct Parser<'a, 'root> {
    lines: Vec<&'a [u8]>,
    at: usize,
    root: &'root Path,
}

/// What follows `---` or `+++`.
struct Label {
    /// `None` for `/dev/null`.
    name: Option<String>,
    /// How `diff -N` dates a file that does not exist.
    is_dated_epoch: bool,
}

impl<'a> Parser<'a, '_> {
    fn git_file(&mut self, names: &str) -> Result<FilePatch<'a>, Error> {
        let unnamed = self.malformed("names no file; make the patch with git's usual prefixes");
        self.at += 1;
        let mut file = FilePatch::default();
        let (mut is_new, mut is_deleted) = (false, false);
        while let Some(line) = self.peek(0) {
            let after = |prefix| line.strip_prefix(prefix);
            if let Some(name) = after("rename from ") {
                file.old = Some(names::unquote(name));
            } else if let Some(name) = after("rename to ").or(after("copy to ")) {
                file.new = Some(names::unquote(name));
            } else if after("copy from ").is_some() {
                file.is_copy = true;
            } else if after("Binary files ").or(after("GIT binary patch")).is_some() {
                file.kind = Kind::Binary;
            } else if let Some(rest) = (after("new file mode").inspect(|_| is_new = true))
                .or(after("deleted file mode").inspect(|_| is_deleted = true))
                .or(after("index"))
            {
                match rest.rsplit(' ').next() {
                    Some("120000") => file.kind = Kind::Symlink,
                    Some("160000") => file.kind = Kind::Submodule,
                    _ => {}
                }
            } else if !["old mode ", "new mode ", "similarity index ", "dissimilarity index "]
                .iter()
                .any(|prefix| line.starts_with(prefix))
            {
                break;
            }
            self.at += 1;
        }
        let labels = self.labels();
        let path = (file.new.take())
            .or_else(|| names::in_git_header(names))
            .or_else(|| labels.as_ref().map(|(old, new)| self.plain_path(old, new)))
            .ok_or(unnamed)?;
        file.old = (!is_new && !file.is_copy).then(|| file.old.take().unwrap_or(path.clone()));
        file.new = (!is_deleted).then_some(path);
        if labels.is_some() {
            file.hunks = self.hunks()?;
        }
        Ok(file)
    }

    fn plain_file(&mut self) -> Result<Option<FilePatch<'a>>, Error> {
        if let Some(line) = self.peek(0)
            && let Some(rest) = line.strip_prefix("Binary files ")
            && let Some((old, new)) =
                rest.strip_suffix(" differ").and_then(|s| s.split_once(" and "))
        {
            self.at += 1;
            let path = self.plain_path(&Label::parse(old), &Label::parse(new));
            // The line reads the same for a deleted file.
            let new = crate::disk::exists(self.root, &path).then(|| path.clone());
            let file = FilePatch { old: Some(path), new, ..FilePatch::default() };
            return Ok(Some(FilePatch { kind: Kind::Binary, ..file }));
        }
        let Some((old, new)) = self.labels() else { return Ok(None) };
        let hunks = self.hunks()?;
        let is_absent = |label: &Label, only| {
            label.name.is_none() || label.is_dated_epoch && hunks.iter().all(|h| h.is_all(only))
        };
        let path = self.plain_path(&old, &new);
        let is_deleted = is_absent(&new, Role::Removed);
        let old = (is_deleted || !is_absent(&old, Role::Added)).then(|| path.clone());
        Ok(Some(FilePatch { old, new: (!is_deleted).then_some(path), hunks, ..Default::default() }))
    }

    fn plain_path(&self, old: &Label, new: &Label) -> String {
        names::in_plain_header(old.name.as_deref(), new.name.as_deref(), self.root)
    }

    fn labels(&mut self) -> Option<(Label, Label)> {
        let old = Label::parse(self.peek(0)?.strip_prefix("--- ")?);
        let new = Label::parse(self.peek(1)?.strip_prefix("+++ ")?);
        self.at += 2;
        Some((old, new))
    }

    /// At least one.
    fn hunks(&mut self) -> Result<Vec<Hunk<'a>>, Error> {
        let mut hunks = vec![self.hunk()?];
        while self.next_starts_with("@@") {
            hunks.push(self.hunk()?);
        }
        if self.next_starts_with("+") {
            return Err(self.malformed("is beyond its hunk's count; make the patch again"));
        }
        Ok(hunks)
    }

    fn hunk(&mut self) -> Result<Hunk<'a>, Error> {
        if self.next_starts_with("@@@") {
            return Err(self.malformed("is a combined diff of a merge; diff against one parent"));
        }
        let ((_, mut old), (first, mut new)) = (self.peek(0).as_deref().and_then(ranges))
            .ok_or_else(|| self.malformed("should be a hunk header; make the patch again"))?;
        let truncated = self.malformed("starts a hunk that is truncated; make the patch again");
        self.at += 1;
        // An empty range names the line before it.
        let start = if new == 0 { first } else { first.saturating_sub(1) };
        let mut hunk = Hunk { start: start as usize, lines: Vec::new() };
        while old > 0 || new > 0 {
            let (role, mut text) = match self.lines.get(self.at).copied() {
                Some([b'-', text @ ..]) if old > 0 => (Role::Removed, text),
                Some([b'+', text @ ..]) if new > 0 => (Role::Added, text),
                // Editors and `diff.suppressBlankEmpty` strip the space from blank context.
                Some([b' ', text @ ..] | text @ (b"\n" | b"\r\n")) if old > 0 && new > 0 => {
                    (Role::Context, text)
                }
                _ => return Err(truncated),
            };
            self.at += 1;
            if self.next_starts_with("\\") {
                text = &text[..text.len() - 1];
                self.at += 1;
            }
            old -= u32::from(role != Role::Added);
            new -= u32::from(role != Role::Removed);
            hunk.lines.push(Line { role, text });
        }
        Ok(hunk)
    }

    /// A message from `git format-patch` may quote anything, a diff included.
    fn skip_commit_message(&mut self) {
        while self.at < self.lines.len() && !self.next_starts_with("diff --git ") {
            self.at += 1;
        }
    }

    fn peek(&self, ahead: usize) -> Option<String> {
        self.lines.get(self.at + ahead).map(|line| path::from_bytes(without_end(line)))
    }

    fn next_starts_with(&self, prefix: &str) -> bool {
        self.lines.get(self.at).is_some_and(|line| line.starts_with(prefix.as_bytes()))
    }

    fn malformed(&self, problem: &'static str) -> Error {
        Error::MalformedPatch { line: self.at + 1, problem }
    }
}

impl Label {
    fn parse(text: &str) -> Label {
        let (name, date) = text.split_once('\t').unwrap_or((text, ""));
        Label {
            name: (name != "/dev/null").then(|| names::unquote(name)),
            is_dated_epoch: date.starts_with("1970-01-01") || date.starts_with("1969-12-31"),
        }
    }
}

/// The first line and the count of each side in `@@ -1,2 +3,4 @@`.
fn ranges(header: &str) -> Option<((u32, u32), (u32, u32))> {
    let range = |text: &str| {
        let (first, count) = text.split_once(',').unwrap_or((text, "1"));
        first.parse().ok().zip(count.parse().ok())
    };
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    range(old).zip(range(new))
}

//! A change given as a patch. The head is the working tree, and the base is the working tree with
//! the patch undone.

mod hunk;
mod names;
mod parse;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::parse::{FilePatch, Kind};
use crate::overlay::{Body, Overlay};
use crate::working_tree::WorkingTree;
use crate::{Change, ChangedFile, Content, Error, disk};

pub(crate) fn change(patch: &[u8], tree: WorkingTree) -> Result<Change, Error> {
    let patch = parse::normalize(patch);
    let mut rewind = Rewind { tree: &tree, past: BTreeMap::new(), added: Vec::new() };
    let mut head = BTreeMap::new();
    // Last to first, because a series of commits may touch one file many times.
    for file in parse::files(&patch, &tree.root)?.iter().rev() {
        // A submodule need not be checked out, and then only the patch knows what it is.
        if let (Kind::Submodule, Some(path)) = (file.kind, &file.new)
            && !rewind.past.contains_key(path)
        {
            head.insert(path.clone(), Some(Body::Submodule));
        }
        rewind.undo(file)?;
    }
    let (files, base) = rewind.finish();
    let tree = Arc::new(tree);
    Ok(Change::new(files, Overlay::new(base, Arc::clone(&tree)), Overlay::new(head, tree)))
}

struct Rewind<'a> {
    tree: &'a WorkingTree,
    /// What each path that the patch has named held at the point reached, if anything.
    past: BTreeMap<String, Option<Version>>,
    /// Head paths whose files were followed back to their creation.
    added: Vec<String>,
}

struct Version {
    /// Where the file ends up.
    head: Option<String>,
    body: Body,
}

impl Rewind<'_> {
    fn undo(&mut self, file: &FilePatch) -> Result<(), Error> {
        let not_applied = |line| Error::PatchNotApplied { path: file.path().into(), line };
        let first_line = file.hunks.first().map_or(1, hunk::Hunk::line);
        let Version { head, body } =
            self.take_result(file).ok_or_else(|| not_applied(first_line))?;
        let body = match (file.kind, body) {
            (Kind::Symlink, _) => Body::Symlink,
            (Kind::Submodule, _) => Body::Submodule,
            (Kind::Binary, _) if head.is_some() => Body::ReplacedBinary,
            (Kind::Binary, _) => Body::DeletedBinary,
            (Kind::Text, Body::Bytes(bytes)) => {
                let before = hunk::undo(&file.hunks, &bytes).map_err(not_applied)?;
                if file.old.is_none() && !file.is_copy && !before.is_empty() {
                    return Err(not_applied(file.hunks.last().map_or(1, hunk::Hunk::next_line)));
                }
                Body::Bytes(before)
            }
            (Kind::Text, unknown) => unknown,
        };
        match &file.old {
            Some(old) => {
                // A rename cannot have left a file at its old path.
                if let Some(Some(_)) = self.past.insert(old.clone(), Some(Version { head, body })) {
                    return Err(Error::PatchNotApplied { path: old.clone(), line: 1 });
                }
            }
            None => self.added.extend(head),
        }
        Ok(())
    }

    /// Removes the file as `file` left it. `None` if it is absent, or present though deleted.
    fn take_result(&mut self, file: &FilePatch) -> Option<Version> {
        let path = file.path();
        let later = self.past.insert(path.into(), None);
        if file.new.is_none() {
            // Git leaves the folder of a deleted submodule behind.
            let on_disk = || file.kind != Kind::Submodule && disk::exists(&self.tree.root, path);
            let exists = later.map_or_else(on_disk, |version| version.is_some());
            return (!exists).then_some(Version { head: None, body: Body::Bytes(Vec::new()) });
        }
        later.unwrap_or_else(|| {
            let body = match self.tree.load(path, true) {
                Ok(bytes) => Body::Bytes(bytes),
                Err(Content::Missing) if file.kind != Kind::Submodule => return None,
                // noticer: allow swallowed-error -- a refused file is reported when it is read
                Err(_) => Body::Refused(path.into()),
            };
            Some(Version { head: Some(path.into()), body })
        })
    }

    /// The changed files, and how the base differs from the working tree.
    fn finish(self) -> (Vec<ChangedFile>, BTreeMap<String, Option<Body>>) {
        let mut files: Vec<_> =
            self.added.iter().map(|path| ChangedFile::at(path, false, true)).collect();
        let mut base = BTreeMap::new();
        for (path, version) in self.past {
            let body = version.and_then(|Version { head, body }| match (head, body) {
                // An attribute can make git call text binary. With no base to go by, it is new.
                (Some(head), Body::ReplacedBinary) if self.tree.load(&head, false).is_ok() => {
                    files.push(ChangedFile::at(&head, false, true));
                    None
                }
                (head, body) => {
                    files.push(ChangedFile { base: Some(path.clone()), head });
                    Some(body)
                }
            });
            base.insert(path, body);
        }
        (files, base)
    }
}

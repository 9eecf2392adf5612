//! Asks git which files differ between a base and a commit, the index or the working tree.

use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use super::listing::{Entry, Kind, unexpected};
use super::{Repository, Stored};
use crate::working_tree::WorkingTree;
use crate::{Change, ChangedFile, Error, disk};

pub(super) struct Difference {
    pub path: String,
    pub base: Option<Entry>,
    pub head: Option<Entry>,
}

pub(crate) fn diff_commits(
    repository: &Arc<Repository>,
    base: Option<&str>,
    head: &str,
) -> Result<Change, Error> {
    let head = repository.commit("head", head)?;
    let base = repository.base(base, Some(&head))?;
    let differences = repository.compare(Some(&base), &head.id)?;
    let [old, new] = [&base, &head.id].map(|id| Stored::tree(repository, id.clone()));
    Ok(Change {
        base_commit: Some(base),
        head_commit: Some(head.id),
        ..between(differences, old, new)
    })
}

pub(crate) fn diff_staged(
    repository: &Arc<Repository>,
    base: Option<&str>,
) -> Result<Change, Error> {
    let last = repository.head()?;
    let base = match (base, &last) {
        (None, Some(last)) => last.id.clone(),
        _ => repository.base(base, last.as_ref())?,
    };
    let base_commit = last.map(|_| base.clone());
    let args = ["--cached", "--ita-invisible-in-index", &base];
    let differences = diff_index(repository, &args)?;
    let change = between(differences, Stored::tree(repository, base), Stored::index(repository));
    Ok(Change { base_commit, ..change })
}

pub(crate) fn diff_working_tree(
    repository: &Arc<Repository>,
    base: Option<&str>,
    mut head: WorkingTree,
) -> Result<Change, Error> {
    let untracked = repository.start_listing_untracked()?;
    let last = repository.head()?;
    let base = repository.base(base, last.as_ref())?;
    let base_commit = last.map(|_| base.clone());
    let differences = diff_index(repository, &[&base])?;
    let mut base = Stored::tree(repository, base);
    let (mut files, on_disk) = (Vec::new(), head.differences.insert(Default::default()));
    for difference in differences {
        on_disk.insert(difference.path.clone(), difference.head.is_some());
        if !difference.is_only_touched(repository) {
            files.push(difference.file());
        }
        base.known.insert(difference.path, difference.base);
    }
    for path in untracked.finish()? {
        files.push(ChangedFile::at(&path, false, true));
        on_disk.insert(path.clone(), true);
        base.known.entry(path).or_insert(None);
    }
    Ok(Change { base_commit, ..Change::new(files, base, head) })
}

pub(super) fn between(differences: Vec<Difference>, mut base: Stored, mut head: Stored) -> Change {
    let files = differences.iter().map(Difference::file).collect();
    for difference in differences {
        base.known.insert(difference.path.clone(), difference.base);
        head.known.insert(difference.path, difference.head);
    }
    Change::new(files, base, head)
}

fn diff_index(repository: &Repository, args: &[&str]) -> Result<Vec<Difference>, Error> {
    let options = ["-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty"];
    let output = repository.git.run("diff-index", &[&options, args, &["--"]].concat())?;
    let entry = |mode, id| (mode != "000000").then(|| Entry::new(mode, id));
    let records: Vec<_> = output.records().collect();
    let mut differences = Vec::new();
    for [fields, path] in records.as_chunks().0 {
        match fields.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] {
            // Only `--cached` reports these; otherwise git compares with the disk.
            [.., "U"] => return Err(Error::Unmerged(path.clone())),
            [base_mode, head_mode, base_id, head_id, _] => differences.push(Difference {
                path: path.clone(),
                base: entry(base_mode, base_id),
                head: entry(head_mode, head_id),
            }),
            _ => return Err(unexpected("diff-index", fields)),
        }
    }
    Ok(differences)
}

impl Difference {
    fn file(&self) -> ChangedFile {
        ChangedFile::at(&self.path, self.base.is_some(), self.head.is_some())
    }

    /// Git lists a file with a zero id as soon as its stat data is stale, and would have to write
    /// the index to know better. A file that cannot be compared counts as changed.
    fn is_only_touched(&self, repository: &Repository) -> bool {
        let (Some(base), Some(head)) = (&self.base, &self.head) else { return false };
        if base.mode != head.mode || head.id.bytes().any(|digit| digit != b'0') {
            return false;
        }
        let equals_base = |on_disk: &mut dyn BufRead| {
            let equal = repository.with_object(&base.id, |blob| has_same_lines(blob.body, on_disk));
            matches!(equal, Ok(Some(Ok(true))))
        };
        let root = &repository.git.root;
        match base.kind() {
            Kind::File => disk::open(root, &self.path)
                .is_ok_and(|(file, _)| equals_base(&mut BufReader::new(file))),
            Kind::Symlink => (disk::locate(root, &self.path).ok())
                .and_then(|(link, _)| fs::read_link(link).ok())
                .is_some_and(|target| equals_base(&mut target.as_os_str().as_encoded_bytes())),
            Kind::Submodule => false,
        }
    }
}

/// CRLF equals LF here whatever `core.autocrlf` says, since both decode to the same text.
fn has_same_lines(left: &mut dyn BufRead, right: &mut dyn BufRead) -> io::Result<bool> {
    let (mut left_line, mut right_line) = (Vec::new(), Vec::new());
    loop {
        read_line(left, &mut left_line)?;
        read_line(right, &mut right_line)?;
        if left_line != right_line || left_line.is_empty() {
            return Ok(left_line == right_line);
        }
    }
}

/// A very long line comes in pieces, so that a huge file is never in memory.
fn read_line(reader: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<()> {
    line.clear();
    reader.take(1 << 20).read_until(b'\n', line)?;
    if line.ends_with(b"\r\n") {
        line.remove(line.len() - 2);
    }
    Ok(())
}

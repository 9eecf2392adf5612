//! Compares two trees through the process that is running anyway, which is quicker than starting another.

use std::collections::BTreeMap;

use super::Repository;
use super::diff::Difference;
use super::listing::Entry;
use super::process::failure;
use crate::{Error, path};

const FOLDER_MODE: &str = "40000";

impl Repository {
    /// Takes the ids of commits or trees. With no base, every file differs.
    pub(super) fn compare(&self, base: Option<&str>, head: &str) -> Result<Vec<Difference>, Error> {
        let roots = [base, Some(head)].map(|id| id.map(|id| format!("{id}^{{tree}}")));
        let mut folders = vec![(String::new(), roots)];
        let mut differences = Vec::new();
        while let Some((folder, ids)) = folders.pop() {
            let bodies = [self.tree_body(&ids[0])?, self.tree_body(&ids[1])?];
            let mut names: BTreeMap<&[u8], [Option<Record>; 2]> = BTreeMap::new();
            for (side, body) in bodies.iter().enumerate() {
                for (name, record) in records(body, head.len() / 2)
                    .ok_or_else(|| failure("cat-file", "a tree is damaged"))?
                {
                    names.entry(name).or_default()[side] = Some(record);
                }
            }
            for (name, sides) in names.into_iter().filter(|(_, [base, head])| base != head) {
                let path = format!("{folder}{}", path::from_bytes(name));
                let entries = sides.map(|record| record.map(entry));
                let inner = entries.each_ref().map(|entry| {
                    entry
                        .as_ref()
                        .filter(|entry| entry.mode == FOLDER_MODE)
                        .map(|entry| entry.id.clone())
                });
                if inner.iter().any(Option::is_some) {
                    folders.push((format!("{path}/"), inner));
                }
                let [base, head] =
                    entries.map(|entry| entry.filter(|entry| entry.mode != FOLDER_MODE));
                if base.is_some() || head.is_some() {
                    differences.push(Difference { path, base, head });
                }
            }
        }
        differences.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(differences)
    }

    fn tree_body(&self, name: &Option<String>) -> Result<Vec<u8>, Error> {
        let (Some(name), mut body) = (name, Vec::new()) else { return Ok(Vec::new()) };
        self.remembering(name, || {
            match self.with_object(name, |tree| tree.body.read_to_end(&mut body))? {
                Some(read) => read.map(|_| body).map_err(|error| failure("cat-file", error)),
                None => Err(failure("cat-file", format!("git lacks {name}; run `git fsck`"))),
            }
        })
    }
}

/// A mode, and the bytes of an id.
type Record<'a> = (&'a str, &'a [u8]);

/// Each is written `MODE NAME`, a NUL, and the id.
fn records(mut body: &[u8], id_bytes: usize) -> Option<Vec<(&[u8], Record<'_>)>> {
    let mut records = Vec::new();
    while !body.is_empty() {
        let mode = body.split_off(..body.iter().position(|&byte| byte == b' ')?)?;
        let name = body.split_off(..body.iter().position(|&byte| byte == 0)?)?;
        let id = body.split_off(..=id_bytes)?;
        records.push((&name[1..], (str::from_utf8(mode).ok()?.trim_start_matches('0'), &id[1..])));
    }
    Some(records)
}

fn entry((mode, id): Record) -> Entry {
    let digits = id.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    Entry::new(mode, &String::from_iter(digits.filter_map(|it| char::from_digit(it.into(), 16))))
}

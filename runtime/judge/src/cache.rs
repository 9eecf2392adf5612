//! One file for each vote. Whatever goes wrong here is a miss.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use noticer_report::Vote;
use tempfile::NamedTempFile;

use crate::case::Case;
use crate::reply::Opinion;

pub struct Cache(pub PathBuf);

impl Cache {
    fn path(&self, key: u128) -> PathBuf {
        self.0.join(format!("{key:032x}.json"))
    }

    pub fn get(&self, key: u128, case: &Case, model: &str) -> Option<Vote> {
        let opinion: Opinion = serde_json::from_slice(&std::fs::read(self.path(key)).ok()?).ok()?;
        opinion.vote(case, model).ok()
    }

    /// If another run stored a sound vote first, that one stays and is returned.
    pub fn put(&self, key: u128, opinion: &Opinion, case: &Case, model: &str) -> Option<Vote> {
        std::fs::create_dir_all(&self.0).ok()?;
        let mut file = NamedTempFile::new_in(&self.0).ok()?;
        file.write_all(&serde_json::to_vec(opinion).ok()?).ok()?;
        let clash = file.persist_noclobber(self.path(key)).err()?;
        let earlier = self.get(key, case, model);
        if earlier.is_none() && clash.error.kind() == ErrorKind::AlreadyExists {
            _ = clash.file.persist(self.path(key));
        }
        earlier
    }
}

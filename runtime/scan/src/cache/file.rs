//! One file in the cache folder, which serves one subject and this very program.

use std::io::Write;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How many subjects a folder keeps at most.
const SLOTS: u64 = 8;

pub struct CacheFile {
    path: PathBuf,
    /// Goes into the checksum, so another subject's file reads as a damaged one.
    key: u64,
}

impl CacheFile {
    /// `subject` is all that the contents depend on.
    pub fn new(folder: &Path, subject: &[u8]) -> CacheFile {
        let program = std::env::current_exe()
            .and_then(std::fs::metadata)
            .map(|file| (file.len(), file.modified().ok()));
        let subject = xxh3_64(subject);
        let key = xxh3_64_with_seed(format!("{program:?}").as_bytes(), subject);
        CacheFile { path: folder.join((subject % SLOTS).to_string()), key }
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        let mut bytes = std::fs::read(&self.path).ok()?;
        let (body, sum) = bytes.split_last_chunk().map(|(body, sum)| (body.len(), *sum))?;
        bytes.truncate(body);
        (self.checksum(&bytes) == sum).then_some(bytes)
    }

    /// Writes a whole file or nothing.
    pub fn write(&self, body: &[u8]) -> Option<()> {
        let folder = self.path.parent()?;
        std::fs::create_dir_all(folder).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
        file.write_all(body).and_then(|()| file.write_all(&self.checksum(body))).ok()?;
        file.persist(&self.path).ok().map(drop)
    }

    fn checksum(&self, body: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(body, self.key).to_le_bytes()
    }
}

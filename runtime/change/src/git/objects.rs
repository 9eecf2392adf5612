//! Reads objects through one `git cat-file --batch` that all threads share.

use std::io::{self, BufRead, Read, Write};
use std::sync::PoisonError;

use super::Repository;
use super::listing::{Entry, Kind};
use super::process::{Process, failure};
use crate::content::{Loaded, load};
use crate::{Content, Error, MAX_SOURCE_BYTES};

pub(super) struct Batch(pub Process);

pub(super) struct Object<'a> {
    pub id: &'a str,
    pub size: u64,
    pub body: &'a mut dyn BufRead,
}

impl Repository {
    pub fn load(&self, entry: &Entry, is_source: bool) -> Loaded {
        match entry.kind() {
            Kind::Symlink => Err(Content::Symlink),
            Kind::Submodule => Err(Content::Submodule),
            Kind::File if is_source => self.remembering(&entry.id, || self.blob(&entry.id, true)),
            Kind::File => self.blob(&entry.id, false),
        }
    }

    fn blob(&self, id: &str, is_source: bool) -> Loaded {
        self.with_object(id, |blob| load(blob.body, blob.size, is_source))?
            .unwrap_or_else(|| Err(Content::Unreadable(format!("git lacks {id}; run `git fsck`"))))
    }

    pub(super) fn remembering<E>(
        &self,
        id: &String,
        read: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let Some(objects) = &self.objects else { return read() };
        match objects.get(id) {
            Some(bytes) => Ok(bytes.to_vec()),
            None => read().inspect(|bytes| objects.put(id, &bytes[..].into(), bytes.len())),
        }
    }

    /// Lets `read` take as much of an object as it likes. `None` if there is no such object.
    ///
    /// The name travels on standard input, where it cannot be taken for an option.
    pub(super) fn with_object<T>(
        &self,
        name: &str,
        read: impl FnOnce(Object) -> T,
    ) -> Result<Option<T>, Error> {
        if name.contains(['\n', '\0']) {
            return Ok(None);
        }
        let mut slot = self.batch.lock().unwrap_or_else(PoisonError::into_inner);
        // The process goes back into its slot only when it is ready for the next request.
        let mut batch = match slot.take() {
            Some(batch) => batch,
            None => Batch(self.git.start("cat-file", &["--batch"])?),
        };
        let (id, size) = match batch.request(name) {
            Ok(Some(header)) => header,
            Ok(None) => {
                *slot = Some(batch);
                return Ok(None);
            }
            Err(error) => return Err(batch.explain(error)),
        };
        let mut body = batch.0.stdout.by_ref().take(size);
        let value = read(Object { id: &id, size, body: &mut body });
        let unread = body.limit();
        // Starting again is cheaper than draining a huge blob.
        if unread <= MAX_SOURCE_BYTES {
            match batch.skip(unread) {
                Ok(()) => *slot = Some(batch),
                Err(error) => return Err(batch.explain(error)),
            }
        }
        Ok(Some(value))
    }
}

impl Batch {
    /// The object's id and size.
    fn request(&mut self, name: &str) -> io::Result<Option<(String, u64)>> {
        let stdin = self.0.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.0.stdout.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // Either `ID TYPE SIZE`, or the name and then `missing` or `ambiguous`.
        let mut words = header.split_ascii_whitespace();
        let size = words.next_back().and_then(|size| size.parse().ok());
        Ok(words.next().map(str::to_owned).zip(size))
    }

    /// Passes over the rest of an object and the newline after it.
    fn skip(&mut self, unread: u64) -> io::Result<()> {
        io::copy(&mut self.0.stdout.by_ref().take(unread), &mut io::sink())?;
        self.0.stdout.read_exact(&mut [0])
    }

    /// Git's last words say more than a broken pipe does.
    fn explain(self, error: io::Error) -> Error {
        self.0.finish().err().unwrap_or_else(|| failure("cat-file", error))
    }
}

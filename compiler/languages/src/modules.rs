//! What a language needs in order to say which files an import means.

use std::any::Any;
use std::sync::Arc;

use crate::Tree;

pub type Remembered = Arc<dyn Any + Send + Sync>;

/// One revision of the repository under review. Paths are relative to its root, with `/`.
pub trait Files {
    /// Every file, sorted.
    fn paths(&self) -> &[String];
    fn text(&self, path: &str) -> Option<&str>;
    fn tree(&self, path: &str) -> Option<&Tree>;
    /// What `work` gives, worked out about once for each key. See [`remember`].
    fn remembered(&self, key: &str, work: &dyn Fn() -> Remembered) -> Remembered;

    fn exists(&self, path: &str) -> bool {
        self.paths().binary_search_by(|known| known.as_str().cmp(path)).is_ok()
    }
}

/// Keeps what a resolver has read, such as a manifest, for the other imports of the revision.
pub fn remember<T: Any + Send + Sync>(
    files: &dyn Files,
    key: &str,
    work: impl Fn() -> T,
) -> Arc<T> {
    let key = format!("{} {key}", std::any::type_name::<T>());
    files.remembered(&key, &|| Arc::new(work())).downcast().expect("the key names the type")
}

/// The file that an import names, or each file of its package.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Located {
    /// Empty if the import is of something outside the repository, or cannot be told.
    pub paths: Vec<String>,
    /// The segments of the imported name that are still to be looked up inside those files.
    pub rest: Vec<String>,
}

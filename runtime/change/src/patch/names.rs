//! Works out which path a patch's header means, whatever its quoting and prefixes.

use std::path::Path;

use crate::{Error, disk, path};

/// The path in `diff --git OLD NEW`, unless the names differ by more than their prefixes.
///
/// Spaces are not quoted, so the right split is the one whose halves agree most.
pub(super) fn in_git_header(names: &str) -> Option<String> {
    (names.match_indices(' '))
        .filter_map(|(at, _)| shared_tail(&unquote(&names[..at]), &unquote(&names[at + 1..])))
        .max_by_key(String::len)
}

/// The path that the names after `---` and `+++` stand for; `None` is `/dev/null`.
///
/// Nothing in a plain diff marks a prefix, so the files that exist decide.
pub(super) fn in_plain_header(old: Option<&str>, new: Option<&str>, root: &Path) -> String {
    let name = new.or(old).unwrap_or_default();
    let shared = old.zip(new).and_then(|(old, new)| shared_tail(old, new));
    let unprefixed = name.strip_prefix(if new.is_some() { "b/" } else { "a/" });
    let likeliest = tidy(shared.as_deref().or(unprefixed).unwrap_or(name));
    if new.is_none() || !path::is_inside_root(&likeliest) {
        return likeliest;
    }
    let tails = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
    let mut candidates = [&likeliest, name].into_iter().chain(tails).map(tidy);
    candidates.find(|path| disk::exists(root, path)).unwrap_or_else(|| likeliest.clone())
}

pub(super) fn inside_root(path: &str) -> Result<String, Error> {
    let path = tidy(path);
    if path::is_inside_root(&path) { Ok(path) } else { Err(Error::PathOutsideRoot(path)) }
}

fn tidy(path: &str) -> String {
    path.split('/').filter(|name| *name != ".").collect::<Vec<_>>().join("/")
}

/// The whole components that both names end with.
fn shared_tail(old: &str, new: &str) -> Option<String> {
    let pairs = old.rsplit('/').zip(new.rsplit('/'));
    let shared = pairs.take_while(|(old, new)| old == new);
    let length: usize = shared.map(|(name, _)| name.len() + 1).sum();
    (length > 1).then(|| new[new.len() + 1 - length..].to_owned())
}

/// Undoes git's C-style quoting, if the name has any.
pub(super) fn unquote(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return name.into();
    };
    let mut bytes = Vec::new();
    let mut rest = quoted.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [] => return path::from_bytes(&bytes),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4)
            }
            // These letters stand for the bytes 7 to 13, in order.
            [b'\\', escaped, ..] => match b"abtnvfr".iter().position(|&letter| letter == escaped) {
                Some(index) => (7 + index as u8, 2),
                None => (escaped, 2),
            },
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

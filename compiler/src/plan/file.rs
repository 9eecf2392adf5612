//! Plans as a file: a line that names the format, a checksum, then the plans.

use xxhash_rust::xxh3::xxh3_64;

use super::Plans;

const MAGIC: &str = "noticer plans ";
/// Plans are derived, so any other release's are simply refused. The number after the slash tells
/// builds of one release apart, and goes up whenever a type in this module changes.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/9");

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanFileError {
    #[error("it is not a plan file; write one with `noticer compile -o FILE`")]
    NotPlans,
    #[error(
        "it has plan version {0:?}, and this noticer reads \"{VERSION}\"; write it again with `noticer compile`"
    )]
    Outdated(String),
    #[error("it is damaged; write it again with `noticer compile`")]
    Damaged,
}

impl Plans {
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("plans are plain data");
        [format!("{MAGIC}{VERSION}\n").as_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Plans, PlanFileError> {
        let bytes = bytes.strip_prefix(MAGIC.as_bytes()).ok_or(PlanFileError::NotPlans)?;
        let end =
            bytes.iter().take(64).position(|&byte| byte == b'\n').ok_or(PlanFileError::Damaged)?;
        if &bytes[..end] != VERSION.as_bytes() {
            return Err(PlanFileError::Outdated(
                String::from_utf8_lossy(&bytes[..end]).into_owned(),
            ));
        }
        let (checksum, body) =
            bytes[end + 1..].split_first_chunk().ok_or(PlanFileError::Damaged)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(PlanFileError::Damaged);
        }
        // noticer: allow lost-cause -- the decoder's detail is no help to a user
        postcard::from_bytes(body).map_err(|_| PlanFileError::Damaged)
    }
}

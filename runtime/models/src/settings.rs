//! The user's own settings, which the repository under review cannot write.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs, io};

use serde::Deserialize;

use crate::Error;
use crate::endpoint::Endpoint;

/// The file that `NOTICER_CONFIG` names, or `noticer/config.toml` in the user's configuration folder.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserSettings {
    pub model: Option<String>,
    pub deep_model: Option<String>,
    pub panel: Vec<String>,
    pub models: BTreeMap<String, Tuning>,
    pub(crate) endpoints: BTreeMap<String, Endpoint>,
}

impl UserSettings {
    /// Reads the settings. Only the default file may be absent.
    pub fn load() -> Result<Self, Error> {
        let named =
            env::var_os("NOTICER_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from);
        let Some(path) =
            named.clone().or_else(|| Some(dirs::config_dir()?.join("noticer/config.toml")))
        else {
            return Ok(Self::default());
        };
        match fs::read_to_string(&path) {
            Ok(text) => {
                Self::parse(&text).map_err(|error| Error(format!("{}: {error}", path.display())))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound && named.is_none() => {
                Ok(Self::default())
            }
            Err(error) => Err(Error(format!("cannot read {}: {error}", path.display()))),
        }
    }

    /// Reads the settings from TOML. An error never quotes its line, which may hold a misplaced key.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let settings: Self = toml::from_str(text).map_err(|error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Error(format!("line {line}: {}", error.message()))
        })?;
        for (name, endpoint) in &settings.endpoints {
            endpoint.check(name)?;
        }
        Ok(settings)
    }
}

/// How one model is asked, and what it costs. Prices are US dollars for a million tokens.
#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    pub effort: Option<String>,
    pub input_price: Option<f64>,
    pub cached_price: Option<f64>,
    pub output_price: Option<f64>,
    /// Seconds to wait for one reply.
    pub timeout: Option<f64>,
    /// The cap on a whole reply, thinking included.
    pub max_output_tokens: Option<u32>,
    /// Calls at once. A server that queues them may need fewer, since waiting counts towards `timeout`.
    pub concurrency: Option<usize>,
}

/// Each level of effort, and the tokens left for thinking at that level.
const EFFORTS: [(&str, u32); 7] = [
    ("none", 0),
    ("minimal", 1024),
    ("low", 2048),
    ("medium", 8192),
    ("high", 16_384),
    ("xhigh", 24_576),
    ("max", 30_000),
];

impl Tuning {
    /// Takes from `other` whatever is not set here.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            effort: self.effort.or(other.effort),
            input_price: self.input_price.or(other.input_price),
            cached_price: self.cached_price.or(other.cached_price),
            output_price: self.output_price.or(other.output_price),
            timeout: self.timeout.or(other.timeout),
            max_output_tokens: self.max_output_tokens.or(other.max_output_tokens),
            concurrency: self.concurrency.or(other.concurrency),
        }
    }

    pub(crate) fn thinking_room(&self) -> Option<u32> {
        EFFORTS
            .iter()
            .find(|(name, _)| Some(*name) == self.effort.as_deref())
            .map(|&(_, room)| room)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let prices = [self.input_price, self.cached_price, self.output_price];
        let mistake = if self.effort.is_some() && self.thinking_room().is_none() {
            format!("`effort` must be one of {}", EFFORTS.map(|(name, _)| name).join(", "))
        } else if prices.into_iter().flatten().any(|price| !price.is_finite() || price < 0.0) {
            "a price must be zero or more".into()
        } else if self.timeout.is_some_and(|seconds| !(seconds > 0.0 && seconds <= 86_400.0)) {
            "`timeout` must be above 0 and at most 86400 seconds".into()
        } else if self.max_output_tokens == Some(0) {
            "`max_output_tokens` must be above 0".into()
        } else if self.concurrency.is_some_and(|calls| !(1..=64).contains(&calls)) {
            "`concurrency` must be from 1 to 64".into()
        } else {
            return Ok(());
        };
        Err(Error(mistake))
    }
}

//! Where a server is, which API it speaks, and which variable holds its key.

use std::fmt;

use serde::Deserialize;

use crate::Error;
use crate::http::Address;

/// Looks up an environment variable.
pub(crate) type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Api {
    Anthropic,
    OpenAi,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Endpoint {
    pub api: Api,
    pub base_url: String,
    /// With none, no key is sent: an endpoint never borrows another's.
    pub key_env: Option<String>,
}

pub(crate) const ANTHROPIC_KEY: &str = "ANTHROPIC_API_KEY";
pub(crate) const OPENAI_KEY: &str = "OPENAI_API_KEY";

impl Endpoint {
    pub fn built_in(name: &str, environment: Environment) -> Option<Self> {
        let (api, url_env, url, key_env) = match name {
            "anthropic" => {
                (Api::Anthropic, "ANTHROPIC_BASE_URL", "https://api.anthropic.com", ANTHROPIC_KEY)
            }
            "openai" => (Api::OpenAi, "OPENAI_BASE_URL", "https://api.openai.com/v1", OPENAI_KEY),
            _ => return None,
        };
        Some(Self {
            api,
            base_url: environment(url_env).unwrap_or(url.into()),
            key_env: Some(key_env.into()),
        })
    }

    pub fn check(&self, name: &str) -> Result<(), Error> {
        let is_variable = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if ["anthropic", "openai", "command"].contains(&name) {
            Err(Error(format!("the endpoint name `{name}` is built in: choose another")))
        } else if !self.key_env.as_deref().is_none_or(is_variable) {
            Err(Error(format!(
                "`key_env` of the endpoint `{name}` must name an environment variable, not hold a key"
            )))
        } else {
            Ok(())
        }
    }

    /// Where requests go, if the base is an HTTP URL.
    pub fn address(&self) -> Option<Address> {
        let (base, query) =
            self.base_url.split_at(self.base_url.find('?').unwrap_or(self.base_url.len()));
        let base = base.trim_end_matches('/');
        let path = match self.api {
            Api::Anthropic if base.ends_with("/v1") => "/messages",
            Api::Anthropic => "/v1/messages",
            Api::OpenAi => "/chat/completions",
        };
        Address::parse(&format!("{base}{path}{query}"))
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Endpoint").field("api", &self.api).finish_non_exhaustive()
    }
}

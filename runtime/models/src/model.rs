//! A model: its spec resolved to a server or a command, with its prices.

use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fmt};

use crate::command::Program;
use crate::endpoint::{ANTHROPIC_KEY, Endpoint, OPENAI_KEY};
use crate::secrets::Secrets;
use crate::server::Server;
use crate::{Answer, Error, Failure, Prompt, Tokens, Tuning, UserSettings};

const DEFAULT_TIMEOUT_SECONDS: f64 = 300.0;
const DEFAULT_CONCURRENCY: usize = 16;
/// What a write to Anthropic's five-minute cache costs, relative to fresh input.
const CACHE_WRITE_FACTOR: f64 = 1.25;

/// Who named a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A flag, the environment or the user's own settings.
    User,
    /// The repository under review, which may never name a command.
    Repository,
}

enum Backend {
    Server(Server),
    Program(Program),
}

/// A model that many threads may ask at once.
pub struct Model {
    name: String,
    identity: String,
    backend: Backend,
    tuning: Tuning,
    secrets: Secrets,
    fatal: OnceLock<Failure>,
}

impl Model {
    /// Resolves `anthropic:NAME`, `openai:NAME`, `ENDPOINT:NAME` or `command:PROGRAM`, without contacting anything.
    /// What `tuning` leaves unset comes from the user's table for this spec.
    pub fn new(
        spec: &str,
        origin: Origin,
        user: &UserSettings,
        tuning: Tuning,
    ) -> Result<Self, Error> {
        Self::in_environment(spec, origin, user, tuning, &|name| env::var(name).ok())
    }

    /// Like [`Model::new`], with keys and base URLs from `variable` in place of the process's environment.
    pub fn in_environment(
        spec: &str,
        origin: Origin,
        user: &UserSettings,
        tuning: Tuning,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, Error> {
        // CI sets a secret that it withholds to the empty string.
        let variable =
            |name: &str| Some(variable(name)?.trim().to_owned()).filter(|value| !value.is_empty());
        let named_keys = user.endpoints.values().filter_map(|endpoint| endpoint.key_env.as_deref());
        let mut keys: Vec<String> =
            named_keys.chain([ANTHROPIC_KEY, OPENAI_KEY]).filter_map(variable).collect();
        let shown = Secrets::new(keys.clone()).mask(spec);
        let mistake = |why: &str| Error(format!("model `{}`: {why}", shown.escape_debug()));

        let tuning = tuning.or(user.models.get(spec).cloned().unwrap_or_default());
        tuning.check().map_err(|error| mistake(&error.0))?;
        let Some((provider, name)) =
            spec.split_once(':').filter(|(_, name)| !name.trim().is_empty())
        else {
            return Err(mistake(
                "expected anthropic:NAME, openai:NAME, ENDPOINT:NAME or command:PROGRAM",
            ));
        };
        let (backend, place) = if provider == "command" {
            if origin == Origin::Repository {
                return Err(mistake(
                    "the repository's settings may not name a command; use a flag, the environment or your own settings",
                ));
            }
            (
                Backend::Program(
                    Program::parse(name).ok_or_else(|| mistake("cannot be split into words"))?,
                ),
                None,
            )
        } else {
            if name.contains(char::is_control) {
                return Err(mistake("the name holds a control character"));
            }
            let endpoint = Endpoint::built_in(provider, &variable)
                .or_else(|| user.endpoints.get(provider).cloned());
            let endpoint = endpoint.ok_or_else(|| {
                mistake("unknown provider; use anthropic, openai, command or an endpoint from your own settings")
            })?;
            let address = endpoint
                .address()
                .ok_or_else(|| mistake("its base URL is not an http or https URL"))?;
            keys.extend(address.credentials());
            let place = address.to_string();
            (Backend::Server(Server::new(&endpoint, address, name, &variable)), Some(place))
        };
        let secrets = Secrets::new(keys);
        let effort = tuning.effort.as_deref().unwrap_or_default();
        let identity = secrets.mask(&format!("{spec}\n{}\n{effort}", place.unwrap_or_default()));
        Ok(Self { name: shown, identity, backend, tuning, secrets, fatal: OnceLock::new() })
    }

    /// The name for reports.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// All that decides which replies come back, for cache keys. It holds no key.
    pub fn identity(&self) -> String {
        self.identity.clone()
    }

    /// How many questions to ask it at once.
    pub fn concurrency(&self) -> usize {
        self.tuning.concurrency.unwrap_or(DEFAULT_CONCURRENCY)
    }

    /// The most tokens that an answer may take, thinking included.
    pub fn output_cap(&self, prompt: &Prompt) -> u32 {
        match &self.backend {
            Backend::Server(server) => server.output_cap(prompt, &self.tuning),
            Backend::Program(_) => prompt.max_output_tokens,
        }
    }

    /// Asks one question, and retries where the provider allows it.
    pub fn ask(&self, prompt: &Prompt) -> Answer {
        self.ask_within(prompt, u32::MAX)
    }

    /// Like [`Model::ask`], and tells a server to stop at `limit` tokens if its usual cap is higher.
    pub fn ask_within(&self, prompt: &Prompt, limit: u32) -> Answer {
        if let Some(failure) = self.fatal.get() {
            return Answer::failed(failure.clone(), 0);
        }
        let timeout =
            Duration::from_secs_f64(self.tuning.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
        let mut answer = match &self.backend {
            Backend::Server(server) => server.ask(prompt, &self.tuning, limit, timeout),
            Backend::Program(program) => program.ask(prompt, timeout),
        };
        if answer.reply.as_ref().is_ok_and(|text| text.trim().is_empty()) {
            answer.reply = Err(Failure::Other("the reply is empty".into()));
        }
        answer.reply = self.secrets.mask_reply(answer.reply);
        if let Err(failure @ Failure::Fatal(_)) = &answer.reply {
            self.fatal.get_or_init(|| failure.clone());
        }
        answer
    }

    /// US dollars, if the input and output prices are set. Cached input with no price of its own counts as fresh.
    pub fn cost(&self, tokens: &Tokens) -> Option<f64> {
        let (input, output) = (self.tuning.input_price?, self.tuning.output_price?);
        let fresh = tokens.input.saturating_sub(tokens.cached + tokens.cache_written);
        let millionths = fresh as f64 * input
            + tokens.cache_written as f64 * input * CACHE_WRITE_FACTOR
            + tokens.cached as f64 * self.tuning.cached_price.unwrap_or(input)
            + tokens.output as f64 * output;
        Some(millionths / 1e6)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Model").field(&self.name).finish()
    }
}

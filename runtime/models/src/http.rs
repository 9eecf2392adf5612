//! The one HTTP client, which the forge uses too.

use std::fmt;
use std::net::IpAddr;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use ureq::http::{HeaderMap, Request, Response, Uri, request};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body};

pub use crate::secrets::Secrets;

// noticer: allow silenced-checker -- the attribute gives the reason
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds quickly")]
static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        // A redirect would take code or a key to a host that the user never named.
        .max_redirects(0)
        .max_idle_connections(64)
        .max_idle_connections_per_host(32)
        .timeout_connect(Some(Duration::from_secs(10)))
        .user_agent(concat!("noticer/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
});

/// A URL that is displayed without its user, password and query.
pub struct Address(Uri);

impl Address {
    pub fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        (matches!(uri.scheme_str(), Some("http" | "https")) && !uri.host()?.is_empty())
            .then_some(Self(uri))
    }

    /// Makes one request, with a body of JSON or none, and reads at most `limit` bytes of the reply.
    pub fn send(
        &self,
        request: request::Builder,
        json: Option<String>,
        timeout: Duration,
        limit: u64,
    ) -> Result<Response<Vec<u8>>, ureq::Error> {
        let request = request.uri(&self.0);
        let response = match json {
            Some(json) => {
                self.run(request.header("content-type", "application/json").body(json)?, timeout)
            }
            None => self.run(request.body(())?, timeout),
        };
        let (head, mut body) = response?.into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(limit).read_to_vec()?))
    }

    fn run(
        &self,
        request: Request<impl AsSendBody>,
        timeout: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut config = AGENT.configure_request(request).timeout_global(Some(timeout));
        if self.is_loopback() {
            config = config.proxy(None);
        }
        AGENT.run(config.build())
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    pub fn host(&self) -> String {
        self.0.host().unwrap_or_default().to_ascii_lowercase()
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.host();
        host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// The parts that may be credentials.
    pub fn credentials(&self) -> impl Iterator<Item = String> {
        let user = self
            .0
            .authority()
            .and_then(|authority| authority.as_str().rsplit_once('@'))
            .map(|(user, _)| user);
        let values = self
            .0
            .query()
            .into_iter()
            .flat_map(|query| query.split('&'))
            .filter_map(|pair| pair.split_once('='));
        user.into_iter()
            .flat_map(|user| user.split(':'))
            .chain(values.map(|(_, value)| value))
            .map(String::from)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let port = self.0.port().map(|port| format!(":{port}")).unwrap_or_default();
        write!(
            f,
            "{}://{}{port}{}",
            self.0.scheme_str().unwrap_or_default(),
            self.host(),
            self.0.path()
        )
    }
}

/// The wait that a server asks for, as a span or as a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let span = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let date = || {
        httpdate::parse_http_date(header("retry-after")?)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    span("retry-after-ms", 0.001).or_else(|| span("retry-after", 1.0)).or_else(date)
}

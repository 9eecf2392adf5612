//! What other tools say about the code, read from SARIF 2.1.

mod schema;

use percent_encoding::percent_decode_str;

use self::schema::{Artifact, Component, Log, Message, Outcome, Region, Rule, Run};

/// Bases may name each other, and so go round in a circle.
const MAX_BASES: usize = 16;

#[derive(Debug, Default, PartialEq)]
pub struct Remarks {
    /// Without those that are suppressed, gone, or say that a check passed.
    pub results: Vec<Remark>,
    /// Why the results may not be all that there are.
    pub failures: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    /// With `/`. It may be absolute, and is empty if the result names no file.
    pub path: String,
    /// None for a remark on the whole file.
    pub span: Option<Span>,
    pub tool: String,
    /// The id of the tool's rule.
    pub name: String,
    /// `error`, `warning`, `note` or `none`.
    pub level: String,
    pub message: String,
}

/// Counted from 1, with the last column exclusive. A missing column is the edge of its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub line: u32,
    pub column: Option<u32>,
    pub end_line: u32,
    pub end_column: Option<u32>,
    pub unit: Unit,
}

/// What columns count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    CodePoints,
    Utf16,
    Bytes,
}

impl Unit {
    pub fn width(self, character: char) -> usize {
        match self {
            Unit::CodePoints => 1,
            Unit::Utf16 => character.len_utf16(),
            Unit::Bytes => character.len_utf8(),
        }
    }
}

impl Remarks {
    pub fn from_sarif(text: &str) -> Result<Remarks, String> {
        let log: Log =
            serde_json::from_str(text).map_err(|why| format!("it is not SARIF: {why}"))?;
        if !log.version.starts_with("2.") {
            return Err(format!("it is SARIF {}, and only version 2 can be read", log.version));
        }
        let mut remarks = Remarks::default();
        let runs = log.runs.unwrap_or_default();
        remarks.failures.extend(runs.is_empty().then(|| "it records no run".to_owned()));
        for run in &runs {
            remarks.failures.extend(run.failure());
            let standing = run.results.iter().flatten().filter(|result| result.stands());
            remarks.results.extend(standing.map(|result| run.remark(result)));
        }
        Ok(remarks)
    }
}

/// SARIF writes -1 for no index.
fn at<T>(items: &[T], index: Option<i64>) -> Option<&T> {
    items.get(usize::try_from(index?).ok()?)
}

impl Run {
    fn failure(&self) -> Option<String> {
        let mut notices = self.invocations.iter().flat_map(|invocation| {
            let configuration = &invocation.tool_configuration_notifications;
            invocation.tool_execution_notifications.iter().chain(configuration)
        });
        let error = notices.find(|notice| notice.level.as_deref() == Some("error"));
        let has_failed = self.results.is_none()
            || self.invocations.iter().any(|run| run.execution_successful == Some(false));
        let tool = &self.tool.driver.name;
        match error {
            Some(error) => Some(format!("{tool} reports an error: {}", error.message.text(None))),
            None => has_failed.then(|| format!("{tool} did not finish")),
        }
    }

    fn remark(&self, result: &Outcome) -> Remark {
        let id = result.rule_id.as_ref().or(result.rule.id.as_ref());
        let Component { rules, .. } = at(&self.tool.extensions, result.rule.tool_component.index)
            .unwrap_or(&self.tool.driver);
        let rule = at(rules, result.rule_index)
            .or(at(rules, result.rule.index))
            .or_else(|| rules.iter().find(|rule| Some(&rule.id) == id));
        let usual_level = match result.kind.as_deref() {
            None | Some("fail") => {
                rule.and_then(|rule| rule.default_configuration.level.as_deref())
            }
            Some(_) => Some("none"),
        };
        let place = result.locations.iter().find_map(|place| place.physical_location.as_ref());
        Remark {
            path: place.and_then(|place| self.path(&place.artifact_location)).unwrap_or_default(),
            span: place.and_then(|place| self.span(&place.region)),
            tool: self.tool.driver.name.clone(),
            name: id.or(rule.map(|rule| &rule.id)).cloned().unwrap_or_default(),
            level: result.level.as_deref().or(usual_level).unwrap_or("warning").to_owned(),
            message: result.message.text(rule),
        }
    }

    fn span(&self, region: &Region) -> Option<Span> {
        // Some tools write 0 for what they do not know.
        let known = |number: Option<u32>| number.filter(|number| *number > 0);
        let line = known(region.start_line)?;
        Some(Span {
            line,
            column: known(region.start_column),
            end_line: region.end_line.unwrap_or(line).max(line),
            end_column: known(region.end_column),
            unit: match self.column_kind.as_deref() {
                Some("utf16CodeUnits") => Unit::Utf16,
                // It counts bytes, which SARIF has no way to say.
                None if self.tool.driver.name.starts_with("Semgrep") => Unit::Bytes,
                _ => Unit::CodePoints,
            },
        })
    }

    /// A base that the run does not define is taken for the root of the repository.
    fn path(&self, artifact: &Artifact) -> Option<String> {
        let listed = || Some(&at(&self.artifacts, artifact.index)?.location);
        let artifact = artifact.uri.as_ref().map(|_| artifact).or_else(listed)?;
        let base = |inner: &&Artifact| self.original_uri_base_ids.get(inner.uri_base_id.as_ref()?);
        let mut path = decoded(artifact.uri.as_ref()?);
        for base in std::iter::successors(base(&artifact), base).take(MAX_BASES) {
            let folder = decoded(base.uri.as_deref().unwrap_or_default());
            if !is_absolute(&path) && !folder.is_empty() {
                path = format!("{}/{path}", folder.trim_end_matches('/'));
            }
        }
        Some(path)
    }
}

/// Whether a remark's path is absolute on the system that wrote it, which need not be this one.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    path.get(1..3) == Some(":/")
}

fn decoded(uri: &str) -> String {
    let text = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let Some((_, rest)) = text.split_once(':').filter(|(s, _)| s.eq_ignore_ascii_case("file"))
    else {
        return text;
    };
    let rest = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    rest.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(rest).to_owned()
}

impl Outcome {
    fn stands(&self) -> bool {
        let is_suppressed = self.suppressions.as_ref().is_some_and(|all| {
            !all.is_empty()
                && all.iter().all(|one| matches!(one.status.as_deref(), None | Some("accepted")))
        });
        !is_suppressed
            && !matches!(self.kind.as_deref(), Some("pass" | "notApplicable"))
            && self.baseline_state.as_deref() != Some("absent")
    }
}

impl Message {
    fn text(&self, rule: Option<&Rule>) -> String {
        let of_rule = || rule?.message_strings.get(self.id.as_ref()?)?.text.as_ref();
        let template = self.text.as_ref().or_else(of_rule).or(self.markdown.as_ref());
        let fill = |piece: &str| {
            let (index, rest) = piece.split_once('}')?;
            Some(format!("{}{rest}", self.arguments.get(index.parse::<usize>().ok()?)?))
        };
        let mut pieces = template.map_or("", String::as_str).split('{');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |all, piece| all + &fill(piece).unwrap_or(format!("{{{piece}")))
    }
}

//! The report for people.

use std::io::{self, BufWriter, Write};

use codespan_reporting::diagnostic::{self, Diagnostic, Label};
use codespan_reporting::term::termcolor::{Buffer, ColorSpec, WriteColor};
use codespan_reporting::term::{self, Config, Styles, StylesWriter};
use noticer_grammar::Severity;

use crate::printable::printable_mid_line;
use crate::snippet::Snippet;
use crate::{Finding, Gap, LedgerEntry, Report, Side, UnusedAllow, printable, summary};

#[derive(Clone, Copy, Debug, Default)]
pub struct TextOptions {
    pub color: bool,
    /// Also list the ledger, file by file.
    pub verbose: bool,
}

/// Writes findings, leads, gaps, unused allow comments, the ledger and a summary, in that order.
pub fn text(report: &Report, options: &TextOptions, out: &mut dyn io::Write) -> io::Result<()> {
    let styles = &Styles::default();
    let mut page = Page {
        out: BufWriter::new(out),
        buffer: if options.color { Buffer::ansi() } else { Buffer::no_color() },
        config: Config::default(),
        styles,
    };
    let (bold, alarm) = (&styles.header_message, &styles.header_warning);

    for finding in &report.findings {
        page.finding(finding)?;
    }
    for lead in &report.leads {
        page.lead(lead)?;
    }
    page.list(alarm, "Gaps, which were not checked:", report.gaps.iter().map(gap))?;
    page.list(bold, "Unused allow comments:", report.unused_allows.iter().map(unused_allow))?;
    page.list(
        bold,
        "Edits to rules and settings:",
        report.rules.edits.iter().map(summary::rules_edit),
    )?;
    page.list(bold, "New allow comments:", report.rules.new_allows.iter().map(summary::new_allow))?;
    if options.verbose {
        page.list(bold, "Ledger:", report.ledger.iter().map(ledger_entry))?;
        for (heading, parts) in
            [("By model:", &report.usage.by_model), ("By rule:", &report.usage.by_rule)]
        {
            let entry = |(name, spent)| format!("{name}: {}", summary::spending(spent));
            page.list(bold, heading, parts.iter().map(entry))?;
        }
    }

    page.line(bold, &summary::counts(report))?;
    if let Some(coverage) = summary::coverage(report) {
        page.line(&ColorSpec::new(), &coverage)?;
    }
    if let Some(provenance) = summary::provenance(&report.rules) {
        page.line(&ColorSpec::new(), &provenance)?;
    }
    if let Some(rollout) = summary::rollout(report.mode) {
        page.line(bold, rollout)?;
    }
    if report.lenses_off {
        page.line(&ColorSpec::new(), summary::LENSES_OFF)?;
    }
    if let Some(usage) = summary::usage_line(&report.usage) {
        page.line(&ColorSpec::new(), &usage)?;
    }
    if let Some(caveat) = summary::caveat(report) {
        page.line(alarm, caveat)?;
    }
    page.out.flush()
}

struct Page<'a> {
    out: BufWriter<&'a mut dyn Write>,
    buffer: Buffer,
    config: Config,
    styles: &'a Styles,
}

impl Page<'_> {
    fn finding(&mut self, finding: &Finding) -> io::Result<()> {
        let severity = match finding.severity {
            Severity::Error => diagnostic::Severity::Error,
            Severity::Warning => diagnostic::Severity::Warning,
            Severity::Note => diagnostic::Severity::Note,
        };
        let judged = finding
            .verdict
            .iter()
            .map(|verdict| format!("judged: {}", prose(&verdict.explanation)));
        let notes = context(finding).chain(judged).chain(finding.fix.as_deref().map(fix));
        self.site(&finding.severity.to_string(), severity, finding, notes.collect())
    }

    /// A lead shows no fix, and no severity in its header: nobody should act on it unread.
    fn lead(&mut self, lead: &Finding) -> io::Result<()> {
        let status = format!("undecided: not a finding; severity {} if confirmed", lead.severity);
        let ask = lead.ask.iter().map(|ask| format!("ask: {}", prose(ask)));
        let notes = context(lead).chain([status]).chain(ask);
        self.site("lead", diagnostic::Severity::Help, lead, notes.collect())
    }

    fn site(
        &mut self,
        title: &str,
        severity: diagnostic::Severity,
        finding: &Finding,
        notes: Vec<String>,
    ) -> io::Result<()> {
        let header = format!("{title}[{}]: {}", finding.rule, prose(&finding.message));
        self.line(self.styles.header(severity), &header)?;

        let snippet = Snippet::new(finding);
        let cut = snippet.continues_to.map(|line| format!("continues to line {line}"));
        let label =
            Label::primary((), snippet.marked.clone()).with_message(cut.unwrap_or_default());
        let diagnostic = Diagnostic::new(severity).with_label(label).with_notes(notes);
        self.buffer.clear();
        let mut writer = StylesWriter::new(&mut self.buffer, self.styles);
        term::emit_to_write_style(&mut writer, &self.config, &snippet, &diagnostic)
            .map_err(io::Error::other)?;

        // Codespan's own header, which cannot say "lead", is left out.
        let rendered = self.buffer.as_slice();
        let body = rendered.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
        self.out.write_all(body)
    }

    fn list(
        &mut self,
        style: &ColorSpec,
        heading: &str,
        entries: impl ExactSizeIterator<Item = String>,
    ) -> io::Result<()> {
        if entries.len() == 0 {
            return Ok(());
        }
        self.line(style, heading)?;
        for entry in entries {
            writeln!(self.out, "  {}", printable(&entry))?;
        }
        writeln!(self.out)
    }

    fn line(&mut self, style: &ColorSpec, text: &str) -> io::Result<()> {
        self.buffer.clear();
        self.buffer.set_color(style)?;
        self.buffer.write_all(printable(text).as_bytes())?;
        self.buffer.reset()?;
        self.out.write_all(self.buffer.as_slice())?;
        writeln!(self.out)
    }
}

/// The notes that findings and leads share.
fn context(finding: &Finding) -> impl Iterator<Item = String> {
    let removed = (finding.side == Side::Base)
        .then(|| "this code was removed; its location is in the base revision".to_owned());
    let first_paragraph = finding.description.split("\n\n").next().filter(|text| !text.is_empty());
    let related = finding
        .related
        .iter()
        .map(|other| prose(&format!("{}: {}:{}", other.role, other.path, other.region.line)));
    removed
        .into_iter()
        .chain(related)
        .chain(first_paragraph.map(|text| format!("why: {}", prose(text))))
}

/// Joins the lines of a sentence, such as a message that quotes several lines of code.
pub(crate) fn prose(text: &str) -> String {
    let lines = text.lines().map(|line| line.trim_matches([' ', '\t']));
    printable_mid_line(&lines.collect::<Vec<_>>().join(" ")).into_owned()
}

fn fix(code: &str) -> String {
    match code.lines().map(printable_mid_line).collect::<Vec<_>>().as_slice() {
        [] => "fix: delete this code".to_owned(),
        [line] => format!("fix: {line}"),
        lines => format!("fix:\n│ {}", lines.join("\n│ ")),
    }
}

fn gap(Gap { path, line, reason }: &Gap) -> String {
    match line {
        Some(line) => format!("{path}:{line}: {reason}"),
        None => format!("{path}: {reason}"),
    }
}

fn unused_allow(UnusedAllow { path, line, rule, reason }: &UnusedAllow) -> String {
    let dashes = if reason.is_empty() { "" } else { " -- " };
    format!("{path}:{line}: allow {rule}{dashes}{reason}")
}

fn ledger_entry(entry: &LedgerEntry) -> String {
    let status = summary::status_name(entry.status);
    let reason = entry.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let unknown = summary::unknown_sites(entry.unknown_sites as usize);
    format!("{status:<12}  {}{reason}{unknown}", entry.path)
}

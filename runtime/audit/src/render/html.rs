//! An audit as one page that loads nothing else.

use std::io::{self, Write};

use noticer_languages::dialect_of;
use noticer_report::markdown::spans;
use noticer_report::{Finding, Highlighter, Snippet, printable, usage_line};

use super::table::{CLASSES, Figure, count, figures, name, outline, place, remarks, summary};
use crate::model::{Audit, Class, Entry};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn html(audit: &Audit, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Rule audit</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>Rule audit</h1>
<p class="summary">{}</p>"#,
        summary(audit)
    )?;
    if let Some(usage) = usage_line(&audit.usage) {
        writeln!(out, r#"<p class="quiet">{}</p>"#, escaped(&usage))?;
    }
    if !audit.gaps.is_empty() {
        let gaps: String = audit.gaps.iter().map(|gap| format!("<p>{}</p>", prose(gap))).collect();
        writeln!(out, r#"<details class="gaps" open><summary>Gaps</summary>{gaps}</details>"#)?;
    }
    chart(audit, out)?;

    let figures = figures(audit);
    write!(out, r#"<div class="scroll"><table><thead><tr>"#)?;
    for title in ["Class", "Rule", "Where"] {
        write!(out, r#"<th scope="col"><button>{title}</button></th>"#)?;
    }
    for Figure { title, .. } in &figures {
        write!(out, r#"<th scope="col" class="figure"><button>{title}</button></th>"#)?;
    }
    writeln!(out, "</tr></thead>")?;
    let mut highlighter = Highlighter::default();
    for entry in &audit.rules {
        row(entry, &figures, &mut highlighter, out)?;
    }
    writeln!(out, "</table></div>\n<script>\n{SCRIPT}</script>\n</body>\n</html>")
}

/// A bar of the rules' split, and a legend whose boxes filter the table.
fn chart(audit: &Audit, out: &mut dyn Write) -> io::Result<()> {
    let rules = audit.rules.len() - count(audit, Class::NotARule);
    let (mut bar, mut legend) = (String::new(), String::new());
    for (class, name, meaning) in CLASSES {
        let count = count(audit, class);
        if count == 0 {
            continue;
        }
        if class != Class::NotARule {
            let share = (200 * count + rules) / (2 * rules);
            bar += &format!(
                r#"<span class="{name}" style="flex:{count}" title="{count} {name}">{share}%</span>"#
            );
        }
        legend += &format!(
            r#"<label class="{name}"><input type="checkbox" value="{name}" checked> <b>{count} {name}</b><small>{meaning}</small></label>"#
        );
    }
    writeln!(out, r#"<div class="bar" role="img" aria-label="{}">{bar}</div>"#, summary(audit))?;
    writeln!(out, r#"<div class="legend">{legend}</div>"#)
}

fn row(
    entry: &Entry,
    figures: &[Figure],
    highlighter: &mut Highlighter,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (class, rank, id) = (name(entry.class), entry.class as u8, escaped(&entry.id));
    write!(out, r#"<tbody class="{class}"><tr><td data-key="{rank}" class="tag">{class}</td>"#)?;
    write!(out, r#"<td data-key="{id}"><b>{id}</b><p>{}</p>"#, prose(&entry.text))?;
    for remark in remarks(entry) {
        write!(out, r#"<p class="quiet">{}</p>"#, prose(&remark))?;
    }
    let place = escaped(&place(entry)).replace('/', "/<wbr>");
    write!(out, r#"</td><td class="place">{place}</td>"#)?;
    for figure in figures {
        write!(out, r#"<td class="figure">{}</td>"#, figure.of(entry))?;
    }
    if let Some(rule) = &entry.rule {
        let title = if entry.samples.is_empty() { "Rule" } else { "Rule and matches" };
        let rule = rule.lines().map(printable).collect::<Vec<_>>().join("\n");
        let code: String = noticer_grammar::highlight(&rule).into_iter().map(colored).collect();
        write!(out, r#"</tr><tr class="more"><td></td><td colspan="{}">"#, figures.len() + 2)?;
        write!(out, "<details><summary>{title}</summary><pre>{code}</pre><dl>")?;
        for (label, value) in outline(entry) {
            write!(out, "<dt>{}</dt><dd>{}</dd>", escaped(&label), prose(&value))?;
        }
        let samples: String = entry.samples.iter().map(|it| sample(it, highlighter)).collect();
        write!(out, "</dl>{samples}</details></td>")?;
    }
    writeln!(out, "</tr></tbody>")
}

fn sample(found: &Finding, highlighter: &mut Highlighter) -> String {
    let snippet = Snippet::new(found);
    let (mut parts, mut start) = ([const { String::new() }; 3], 0);
    for (text, name) in highlighter.pieces(snippet.text(), dialect_of(&found.path)) {
        let cut = |at: usize| at.saturating_sub(start).min(text.len());
        let (from, to) = (cut(snippet.marked.start), cut(snippet.marked.end));
        for (part, text) in parts.iter_mut().zip([&text[..from], &text[from..to], &text[to..]]) {
            *part += &colored((text, name));
        }
        start += text.len();
    }
    let [before, marked, after] = parts;
    let place = escaped(&format!("{}:{}", found.path, found.region.line));
    format!(r#"<p class="place">{place}</p><pre>{before}<mark>{marked}</mark>{after}</pre>"#)
}

fn colored((text, name): (&str, Option<&str>)) -> String {
    // A line of code may open with `::`, which a CI log would take for a command.
    let text = entities(text).replace(':', "&#58;");
    match name {
        Some(name) if !text.is_empty() => format!(r#"<span class="{name}">{text}</span>"#),
        _ => text,
    }
}

fn prose(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = printable(&line);
    let piece = |(text, is_code)| {
        if is_code { format!("<code>{}</code>", entities(text)) } else { entities(text) }
    };
    spans(&line).into_iter().map(piece).collect()
}

/// One line, for an element or a quoted attribute.
fn escaped(text: &str) -> String {
    entities(&printable(text))
}

fn entities(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

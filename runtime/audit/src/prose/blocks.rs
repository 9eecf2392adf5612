//! Markdown as a tree of blocks, without markup but with their lines.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::examples::verdict;
use super::wording::{is_directive, newlines};

const MAX_DEPTH: usize = 32;

pub enum Kind {
    Heading(usize),
    Paragraph,
    /// With all that stands beneath its first paragraph.
    Bullet(Vec<Block>),
    /// With its fence's label.
    Code(String),
    /// Each cell, after its column's title.
    Row(Vec<(String, String)>),
}

pub struct Block {
    pub kind: Kind,
    pub line: u32,
    /// With the line breaks of the source.
    pub text: String,
    /// How many bytes of it are a link at its start.
    pub link: usize,
    /// Whether it stands in an HTML column or tag for good examples, or for bad ones.
    pub is_good: Option<bool>,
}

impl Block {
    pub fn new(kind: Kind, line: u32, text: &str) -> Self {
        Self { kind, line, text: text.into(), link: 0, is_good: None }
    }
}

pub fn parse(text: &str, first_line: u32) -> Result<Vec<Block>, String> {
    nested(text, first_line, 0)
}

fn nested(text: &str, first_line: u32, depth: usize) -> Result<Vec<Block>, String> {
    // Bullets as word processors write them.
    let text = regex!(r"(?m)^([ \t]*)[•◦▪●‣–][ \t]+").replace_all(text, "$1- ");
    let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut builder = Builder { depth, ..Builder::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
    for (event, Range { start, end }) in Parser::new_ext(&text, options).into_offset_iter() {
        let line = first_line + breaks.partition_point(|&at| at < start) as u32;
        if depth + builder.outer.len() > MAX_DEPTH {
            return Err(format!("line {line} is nested past the limit of {MAX_DEPTH} levels"));
        }
        builder.take(event, &text[start..end], line)?;
    }
    Ok(builder.blocks)
}

#[derive(Default)]
struct Builder {
    depth: usize,
    blocks: Vec<Block>,
    /// The blocks before each bullet that is still open.
    outer: Vec<Vec<Block>>,
    open: Option<Block>,
    /// The line that the open block has reached.
    line: u32,
    titles: Vec<String>,
    cells: Vec<String>,
    column: usize,
    in_first_link: bool,
    is_good: Option<bool>,
}

impl Builder {
    fn take(&mut self, event: Event, source: &str, line: u32) -> Result<(), String> {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                self.start(Kind::Heading(level as usize), line)
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                self.start(Kind::Code(label.to_string()), line)
            }
            Event::Start(Tag::CodeBlock(_)) => self.start(Kind::Code(String::new()), line),
            Event::Start(Tag::HtmlBlock | Tag::TableCell) => self.start(Kind::Paragraph, line),
            Event::Start(Tag::Item) => {
                self.close();
                self.outer.push(std::mem::take(&mut self.blocks));
            }
            Event::End(TagEnd::Item) => self.end_bullet(),
            Event::End(TagEnd::CodeBlock) => self.end_code(source, line)?,
            Event::End(TagEnd::HtmlBlock) => self.end_html(line)?,
            Event::End(TagEnd::TableCell) => {
                self.cells.extend(self.open.take().map(|cell| cell.text))
            }
            Event::End(TagEnd::TableHead) => self.titles = std::mem::take(&mut self.cells),
            Event::End(TagEnd::TableRow) => {
                let titles = self.titles.iter().map(|title| title.chars().take(80).collect());
                let cells = titles.zip(self.cells.drain(..)).filter(|(_, cell)| !cell.is_empty());
                self.blocks.push(Block::new(Kind::Row(cells.collect()), line, ""));
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                self.in_first_link = self.write("", line).text.is_empty()
            }
            Event::End(TagEnd::Link | TagEnd::Image) if self.in_first_link => {
                self.open.iter_mut().for_each(|block| block.link = block.text.len());
            }
            // `__init__` is a name, not emphasis.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if regex!(r"^__[a-z_]+__$").is_match(source) =>
            {
                self.write("__", line);
            }
            Event::Text(text) | Event::Html(text) => _ = self.write(&text, line),
            Event::Code(code) if code.contains('`') => {
                _ = self.write(&format!("`` {code} ``"), line)
            }
            Event::Code(code) => _ = self.write(&format!("`{code}`"), line),
            Event::InlineHtml(tag) => _ = self.write(&without_html(&tag), line),
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => {
                self.close()
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, kind: Kind, line: u32) {
        self.close();
        (self.open, self.line) = (Some(Block::new(kind, line, "")), line);
    }

    fn write(&mut self, text: &str, line: u32) -> &mut Block {
        if self.open.is_none() {
            self.line = line;
        }
        let block = self.open.get_or_insert_with(|| Block::new(Kind::Paragraph, line, ""));
        if !matches!(block.kind, Kind::Code(_)) {
            block.text.extend((self.line..line).map(|_| '\n'));
        }
        block.text.push_str(text);
        self.line = line + newlines(text);
        block
    }

    fn close(&mut self) {
        let block = self.open.take().filter(|block| !block.text.trim().is_empty());
        self.blocks.extend(block.map(|block| Block { is_good: self.is_good, ..block }));
    }

    fn end_bullet(&mut self) {
        self.close();
        let mut inner = std::mem::replace(&mut self.blocks, self.outer.pop().unwrap_or_default());
        if let Some(Block { kind: Kind::Paragraph | Kind::Heading(_), .. }) = inner.first() {
            let first = inner.remove(0);
            self.blocks.push(Block { kind: Kind::Bullet(inner), ..first });
        } else {
            self.blocks.append(&mut inner);
        }
    }

    /// Plain text indents its prose, and some documents fence a list of marked lines.
    fn end_code(&mut self, source: &str, line: u32) -> Result<(), String> {
        let Some(block) = self.open.take() else { return Ok(()) };
        let is_fenced = source.starts_with(['`', '~']);
        let first = block.text.trim_start().lines().next().unwrap_or("");
        if !is_fenced
            && (regex!(r"^(?:[-*]|\d+\.) ").is_match(first)
                || first.starts_with(char::is_uppercase) && is_directive(first))
        {
            self.blocks.extend(nested(&block.text, line, self.depth + self.outer.len() + 1)?);
        } else if block.text.lines().all(|line| regex!(r"^\s*(?:$|[❌✅].* [—–-] )").is_match(line))
        {
            let lines = (line + u32::from(is_fenced)..)
                .zip(block.text.lines())
                .filter(|(_, text)| !text.trim().is_empty());
            self.blocks
                .extend(lines.map(|(line, text)| Block::new(Kind::Bullet(Vec::new()), line, text)));
        } else {
            self.blocks.push(Block { line, is_good: self.is_good, ..block });
        }
        Ok(())
    }

    /// Follows the columns of a Bad/Good table, and reads what other tags enclose as Markdown.
    fn end_html(&mut self, line: u32) -> Result<(), String> {
        let html = self.open.take().map(|block| block.text).unwrap_or_default();
        for tag in regex!(r"(?i)<(/?[a-z][\w-]*)[^<>]*>([^<]*)").captures_iter(&html) {
            match tag[1].to_lowercase().as_str() {
                "table" | "/table" => (self.titles, self.is_good) = (Vec::new(), None),
                "th" => self.titles.push(tag[2].into()),
                "tr" => self.column = 0,
                "td" => {
                    self.is_good = self.titles.get(self.column).and_then(|title| verdict(title));
                    self.column += 1;
                }
                name if verdict(name.trim_start_matches('/')).is_some() => {
                    self.is_good = verdict(name).filter(|_| !name.starts_with('/'))
                }
                _ => {}
            }
        }
        let html = regex!(r"(?i)<li>").replace_all(&html, "- ");
        let blank = |found: &regex::Captures| "\n".repeat(newlines(&found[0]) as usize);
        let text = regex!(r"(?s)<!--.*?(?:-->|\z)|<th>[^<]*</th>").replace_all(&html, blank);
        let text = regex!(r"(?m)^[ \t]*(?:</?[A-Za-z][^<>]*>[ \t]*)+|</[\w-]+>[ \t]*$")
            .replace_all(&text, |found: &regex::Captures| {
                "`".repeat(found[0].matches("code>").count()) + &blank(found)
            });
        let text = regex!(r"(?m)^( *)<").replace_all(&text, r"$1\<");
        let blocks = nested(&text, line, self.depth + self.outer.len() + 1)?;
        self.blocks
            .extend(blocks.into_iter().map(|block| Block { is_good: self.is_good, ..block }));
        Ok(())
    }
}

/// What is not known as markup stays, as in `List<String>`.
fn without_html(tag: &str) -> String {
    match tag {
        "<code>" | "</code>" => "`".into(),
        _ if tag.starts_with("<br") => " ".into(),
        _ if regex!(r"^<(?:!--|/?(?:a|b|i|em|strong|sup|sub|kbd|img|span|p|li|td|tr)[ />])")
            .is_match(tag) =>
        {
            String::new()
        }
        _ => tag.into(),
    }
}

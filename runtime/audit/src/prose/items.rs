//! Decides which blocks are items, and which belong to the item before them.

use super::blocks::{Block, Kind};
use super::examples::{inline, snippets, verdict};
use super::wording::{self, COMMAND, DESCRIPTION, directs, goes_on, one_line, unnumbered};
use super::{Item, MAX_ITEMS, Snippet, scope};

/// Every item gets a copy of what stands above it.
const MAX_TITLE_CHARS: usize = 300;
const MAX_ITEM_BYTES: usize = 16 << 10;
/// Lead-ins rank below all headings.
const LEAD_IN: usize = 7;

struct Title {
    level: usize,
    line: u32,
    text: String,
    globs: Vec<String>,
}

struct Reader<'a> {
    items: &'a mut Vec<Item>,
    globs: &'a [String],
    titles: Vec<Title>,
    /// The item that details and examples now belong to.
    owner: Option<usize>,
    /// What the last label, such as `Bad:`, says of the code below it.
    is_good: Option<bool>,
    /// Under a heading such as `Exceptions`, that heading.
    aside: Option<String>,
}

pub fn read(blocks: &[Block], globs: &[String], items: &mut Vec<Item>) -> Result<(), String> {
    Reader { items, globs, titles: Vec::new(), owner: None, is_good: None, aside: None }
        .blocks(blocks, None)
}

impl Reader<'_> {
    /// Reads neighbouring blocks, which may stand beneath the bullet that is item `parent`.
    fn blocks(&mut self, blocks: &[Block], parent: Option<usize>) -> Result<(), String> {
        let (mut outer, mut list_owner) = (self.titles.len(), parent);
        for (at, block) in blocks.iter().enumerate() {
            let next = blocks.get(at + 1).map(|next| &next.kind);
            if matches!(block.kind, Kind::Heading(_) | Kind::Paragraph) {
                self.titles.truncate(outer);
                list_owner = parent;
            }
            match &block.kind {
                Kind::Heading(level) => {
                    self.heading(block, *level, next)?;
                    outer = self.titles.len();
                }
                Kind::Paragraph => {
                    let follows_heading = at > 0 && matches!(blocks[at - 1].kind, Kind::Heading(_));
                    list_owner = self.paragraph(block, next, follows_heading, parent)?.or(parent);
                }
                Kind::Bullet(inner) => self.bullet(block, inner, list_owner)?,
                Kind::Code(fence) => self.code(block, fence)?,
                Kind::Row(cells) => self.row(block.line, cells)?,
            }
        }
        self.titles.truncate(outer);
        Ok(())
    }

    fn heading(&mut self, block: &Block, level: usize, next: Option<&Kind>) -> Result<(), String> {
        let text = one_line(&block.text);
        let text = unnumbered(&text);
        let is_rule = wording::is_rule_heading(text);
        let over_list = matches!(next, Some(Kind::Bullet(_) | Kind::Row(_)));
        self.is_good = verdict(text);
        let is_label = self.is_good.is_some() && !over_list && !is_rule;
        self.aside =
            (wording::is_aside(text) || is_label).then(|| text.trim_end_matches(':').into());
        if self.aside.is_some() && !self.titles.is_empty() {
            return Ok(());
        }
        self.titles.retain(|title| title.level < level);
        self.owner = None;
        if is_rule && (!over_list || text.split(' ').count() > 2) {
            self.push(block.line, text, None)?;
        }
        self.enter(level, block.line, text);
        Ok(())
    }

    /// Gives the item that the list below only completes, if there is one.
    fn paragraph(
        &mut self,
        block: &Block,
        next: Option<&Kind>,
        follows_heading: bool,
        parent: Option<usize>,
    ) -> Result<Option<usize>, String> {
        let parts = wording::parts(&block.text);
        for (at, (offset, text)) in parts.iter().enumerate() {
            let (line, is_last) = (block.line + offset, at + 1 == parts.len());
            let over_code = is_last && matches!(next, Some(Kind::Code(_)));
            let over_list = is_last && matches!(next, Some(Kind::Bullet(_) | Kind::Row(_)));
            let label = verdict(text).filter(|_| over_code);
            self.is_good = label.or(self.is_good.filter(|_| self.aside.is_some()));
            let restates_heading = follows_heading
                && at == 0
                && self.owner.is_some_and(|owner| {
                    let heading = &self.items[owner].text;
                    text.split('`').skip(1).step_by(2).all(|code| heading.contains(code))
                        || !directs(text)
                        || wording::replaces(heading, text)
                });
            let is_remark = label.is_some()
                || block.is_good.is_some()
                || self.aside.is_some()
                || inline(text).is_some();
            if is_remark && self.owner.is_none() {
                self.adopt_title()?;
            }
            let explains = goes_on(text)
                && !(over_list && wording::points_ahead(text) && !wording::owns_list(text))
                || parent.is_some() && !directs(text);
            if let Some(owner) = self.owner.filter(|_| is_remark || restates_heading || explains) {
                self.detail(owner, text);
            } else if !(over_list && is_lead_in(text)) {
                let why = self.why(block, text, false);
                // A title in bold over code shows how a thing is done.
                let shows = over_code
                    && why == Some(DESCRIPTION)
                    && text.ends_with(':')
                    && wording::names_rules(self.above());
                self.push(line, text, why.filter(|_| !shows))?;
            }
            if over_list && wording::owns_list(text) && self.owner.is_some() && !is_lead_in(text) {
                return Ok(self.owner);
            } else if over_list && (text.ends_with(':') || is_lead_in(text)) {
                self.enter(LEAD_IN, line, text.rsplit(". ").next().unwrap_or(text));
            }
        }
        Ok(None)
    }

    fn bullet(
        &mut self,
        block: &Block,
        inner: &[Block],
        parent: Option<usize>,
    ) -> Result<(), String> {
        let whole = one_line(&block.text);
        let over_list = matches!(inner.first(), Some(Block { kind: Kind::Bullet(_), .. }));
        self.is_good = verdict(&whole).filter(|_| whole.split(' ').count() < 4);
        let is_exception = regex!(r"(?i)^\W*(?:exceptions?|except|unless)\b").is_match(&whole);
        let is_example = inline(&whole).is_some() && whole.contains(": `")
            || self.is_good.is_some() && !inner.is_empty() && !over_list;
        if is_example
            && self.owner.is_none()
            && self
                .titles
                .last()
                .is_some_and(|title| title.level == LEAD_IN && !title.text.ends_with(':'))
        {
            self.adopt_title()?;
        }
        let belongs = |&parent: &usize| {
            let rule = &self.items[parent];
            let completes = wording::owns_list(&rule.text)
                || rule.details.iter().rev().take(16).any(|detail| wording::owns_list(detail));
            rule.not_a_rule.is_none()
                && (completes
                    || !directs(&whole)
                    || goes_on(&whole)
                    || inline(&whole).is_some()
                    || wording::replaces(&rule.text, &whole))
        };
        let owner = parent
            .filter(belongs)
            .or(self.owner.filter(|_| is_exception || is_example || self.aside.is_some()));
        let outer = self.titles.len();
        if let Some(owner) = owner {
            self.detail(owner, &whole);
            self.owner = Some(owner);
        } else if over_list && is_lead_in(&whole) && block.link == 0 {
            self.enter(LEAD_IN, block.line, &whole);
            self.owner = None;
        } else {
            for (offset, text) in wording::parts(&block.text) {
                self.push(block.line + offset, unnumbered(&text), self.why(block, &text, true))?;
            }
            if over_list && block.link == 0 {
                self.enter(LEAD_IN, block.line, &whole);
            }
        }
        self.blocks(inner, self.owner)?;
        self.titles.truncate(outer);
        Ok(())
    }

    fn code(&mut self, block: &Block, fence: &str) -> Result<(), String> {
        let found = snippets(fence, &block.text, block.is_good.or(self.is_good));
        let Some(first) = found.first() else { return Ok(()) };
        let has_verdict = found.iter().any(|snippet| snippet.is_good.is_some());
        let is_command = !has_verdict && wording::is_shell(&first.language, &first.code);
        if self.owner.is_none() && has_verdict {
            self.adopt_title()?;
        }
        let owner = match self.owner {
            Some(owner) => owner,
            None => {
                let mut lines = first.code.lines().map(str::trim);
                let line =
                    lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or("");
                self.push(
                    block.line,
                    &format!("`{line}`"),
                    Some(if is_command { COMMAND } else { "a sample of code" }),
                )?
            }
        };
        let item = &mut self.items[owner];
        item.not_a_rule = item.not_a_rule.filter(|_| !has_verdict);
        item.snippets.extend(found);
        Ok(())
    }

    fn row(&mut self, line: u32, cells: &[(String, String)]) -> Result<(), String> {
        let label = |(title, cell): &(String, String)| {
            if title.is_empty() { cell.clone() } else { format!("{title}: {cell}") }
        };
        let labelled: Vec<_> = cells.iter().map(label).collect();
        let examples: Vec<Snippet> = labelled.iter().filter_map(|cell| inline(cell)).collect();
        let stated =
            cells.iter().position(|(title, cell)| wording::names_rules(title) && directs(cell));
        let is_rule = cells.iter().any(|(title, cell)| {
            verdict(title).is_some() || wording::names_rules(title) || directs(cell)
        });
        let text = stated.map_or_else(|| labelled.join("; "), |at| cells[at].1.clone());
        let why = wording::not_a_rule(&text, "", true, false)
            .or(Some(DESCRIPTION).filter(|_| !is_rule && !wording::names_rules(self.above())));
        if !cells.is_empty() {
            let at = self.push(line, &text, why)?;
            self.items[at].snippets = examples;
            self.items[at].details.extend(
                labelled
                    .into_iter()
                    .enumerate()
                    .filter(|(at, _)| stated.is_some_and(|stated| stated != *at))
                    .map(|(_, cell)| cell),
            );
        }
        Ok(())
    }

    fn why(&self, block: &Block, text: &str, is_bullet: bool) -> Option<&'static str> {
        let is_link = block.link > 0
            && unnumbered(text) == text
            && (!directs(text) || block.link == block.text.len());
        wording::not_a_rule(unnumbered(text), self.above(), is_bullet, is_link)
    }

    fn above(&self) -> &str {
        self.titles.last().map_or("", |title| &title.text)
    }

    fn enter(&mut self, level: usize, line: u32, text: &str) {
        let text: String = text.chars().take(MAX_TITLE_CHARS).collect();
        // A rule may name a path without being confined to it.
        let globs = if directs(&text) { Vec::new() } else { scope::in_heading(&text) };
        self.titles.push(Title { level, line, text, globs });
    }

    /// Examples with no rule above them make their heading the rule.
    fn adopt_title(&mut self) -> Result<(), String> {
        if let Some(title) = self.titles.pop() {
            self.push(title.line, &title.text, None)?;
            self.titles.push(title);
        }
        Ok(())
    }

    fn detail(&mut self, owner: usize, text: &str) {
        let item = &mut self.items[owner];
        item.snippets.extend(inline(text));
        item.details.push(
            self.aside.as_ref().map_or_else(|| text.into(), |aside| format!("{aside}: {text}")),
        );
    }

    fn push(
        &mut self,
        line: u32,
        text: &str,
        not_a_rule: Option<&'static str>,
    ) -> Result<usize, String> {
        let at = self.items.len();
        if at == MAX_ITEMS {
            return Err(format!(
                "it is over the limit of {MAX_ITEMS} items for a rulebook; split it"
            ));
        }
        if text.len() > MAX_ITEM_BYTES {
            return Err("an item is over the limit of 16 KiB; break it into paragraphs".into());
        }
        let context = self.titles.iter().map(|title| title.text.clone()).collect();
        let narrowed = self.titles.iter().rev().find(|title| !title.globs.is_empty());
        let globs = narrowed.map_or(self.globs, |title| &title.globs).to_vec();
        self.items.push(Item {
            line,
            text: text.into(),
            context,
            globs,
            not_a_rule,
            ..Item::default()
        });
        self.owner = Some(at);
        Ok(at)
    }
}

/// A text over a list that says nothing without it, and so is only its context.
fn is_lead_in(text: &str) -> bool {
    let is_title = text.split(' ').count() < 5 && !directs(text) && !text.ends_with('.');
    let introduces = text.ends_with(':') && (wording::points_ahead(text) || !directs(text));
    (is_title || introduces) && !text.contains(". ") && !wording::owns_list(text)
}

//! Drafts an item with no model. When in doubt it drafts nothing.

use std::collections::BTreeMap;

use noticer_change::{Change, ChangedFile};

use super::form::Form;
use super::language::{self, Target};
use super::scope::{HEDGE, Scope};
use super::sentence::{Spans, is_hedged, sentences, slug, wording};
use super::write::Draft;
use super::{Context, ban, files, limit, naming, pair, verify};
use crate::prose::Item;

/// Longer prose is an essay, and no plain form.
const MAX_PROSE_BYTES: usize = 8000;

pub struct Repository<'a> {
    paths: Vec<&'a str>,
    /// By document: the languages of the tree, or with no code there, of its fences.
    languages: BTreeMap<&'a str, Vec<Target>>,
}

impl<'a> Repository<'a> {
    pub fn new(tree: &'a Change, items: &'a [Item]) -> Repository<'a> {
        let paths: Vec<_> = tree.files.iter().map(ChangedFile::path).collect();
        let of_tree =
            language::prevailing(paths.iter().filter_map(|it| Some(it.rsplit_once('.')?.1)));
        let languages = items.chunk_by(|a, b| a.path == b.path).filter_map(|document| {
            let fences = document.iter().flat_map(|item| &item.snippets).map(|it| &*it.language);
            Some((&*document[0].path, of_tree.clone().or_else(|| language::prevailing(fences))?))
        });
        Repository { languages: languages.collect(), paths }
    }
}

/// A draft that passes its examples, and the reason for its class.
pub type Drafted = (Draft, String);

pub struct Reader<'a> {
    item: &'a Item,
    repository: &'a Repository<'a>,
    context: &'a Context<'a>,
    spans: Spans,
    /// These three are masked.
    text: String,
    details: String,
    headings: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(item: &'a Item, repository: &'a Repository, context: &'a Context) -> Reader<'a> {
        let mut spans = Spans::default();
        let mut headings: Vec<_> = item.context.iter().map(|it| spans.mask(it)).collect();
        let mut text = spans
            .mask(&item.text)
            .trim_start_matches(['❌', '🚫', '✅', '⚠', '\u{fe0f}', ' '])
            .to_owned();
        // A label, as in "Logging: never use…", works like a heading.
        if let Some(label) = wording!(r"^((?:[a-z/&-]+~?){{1,3}}):~(?:[a-z]|§)").captures(&text)
            && !wording!(r"\b(?:max\w*|length|width|limit|complexity|depth)\b|^(?:functions?|class\w*|variables?|constants?|methods?|types?)\b").is_match(&label[1])
        {
            headings.push(label[1].to_owned());
            text = text[label[1].len() + 2..].to_owned();
        }
        let listed = wording!("^¶").find(&text).map(|names| names.end());
        let lead_in = headings.last().and_then(|heading| ban::lead_in(heading));
        if let (Some((opening, qualifier)), Some(end)) = (lead_in, listed) {
            text = format!("{opening}{}{qualifier}{}", &text[..end], &text[end..]);
            headings.pop();
        }
        let details = spans.mask(&item.details.join(" "));
        Reader { item, repository, context, spans, text, details, headings }
    }

    /// The draft of a plain form, or why there is none.
    pub fn detector(&self) -> Result<Drafted, &'static str> {
        if self.text.len() + self.details.len() > MAX_PROSE_BYTES {
            return Err("it is too long to be a plain form");
        }
        let is_excused = wording!(
            r"^(?:exceptions?|allowed|permitted|acceptable|ok|examples?|before|previously|myths?)\b"
        );
        if self.is_off_code() || self.headings.iter().any(|it| is_excused.is_match(it)) {
            return Err("it has no plain form about code");
        }
        let negates = wording!(
            r"\b(?:don'?ts?|not|never|avoid|anti-?patterns?|bad|wrong|mistakes|pitfalls|forbidden|banned)\b|❌"
        );
        let is_negated = self.headings.last().is_some_and(|it| negates.is_match(it))
            || self.item.text.starts_with(['❌', '🚫']);
        let (sentences, spans) = (sentences(&self.text), &self.spans);
        let mut why = "it has no plain form";
        for (index, sentence) in sentences.iter().enumerate() {
            let blank = self.blank(&(spans.unmask(sentence) + "."));
            let others =
                [&sentences[..index], &sentences[index + 1..], &[&self.details]].concat().join(" ");
            let qualify = |scope: &mut Scope| {
                scope.doubt_if(
                    is_hedged(&others) || wording!(r"\b(?:in|under)~§").is_match(&others),
                    HEDGE,
                );
                scope.doubt_if(index > 0, "the sentence before may confine it");
                scope.confine(&self.headings, spans, !self.item.globs.is_empty());
            };
            if let Some((draft, mut scope)) =
                files::read(sentence, spans, &blank, &self.repository.paths)
            {
                qualify(&mut scope);
                let draft = Draft { ask: scope.doubt.map(|_| self.question()), ..draft };
                if self.passes(&draft) {
                    return Ok((draft, reason("a path restriction", &scope)));
                }
            }
            let style =
                naming::read(sentence, spans).filter(|_| !is_negated && self.has_one_language());
            let bound = || limit::read(sentence, spans).filter(|_| !is_negated);
            if let Some(mut form) =
                style.or_else(bound).or_else(|| ban::read(sentence, spans, is_negated))
            {
                qualify(&mut form.scope);
                match self.draft(&form, blank) {
                    Ok(drafted) => return Ok(drafted),
                    Err(failure) => why = failure,
                }
            }
        }
        let mut form = pair::read(self.item).ok_or(why)?;
        form.scope.confine(&self.headings, spans, !self.item.globs.is_empty());
        self.draft(&form, self.blank(&self.item.text))
    }

    /// A lens, if the item asks for a quality that only a reader can see.
    pub fn lens(&self) -> Option<Drafted> {
        let quality = wording!(
            r"\b(?:clear(?:ly)?|clarity|readab\w+|simple|simpler|simplest|simplicity|meaningful|descriptive|concise|brevity
            |maintainab\w+|idiomatic|self-(?:documenting|explanatory)|single~(?:responsibility|purpose)|one~thing|focused|cohesive
            |over-?engineer\w*|premature\w*|clever\w*|(?:non-?)?obvious|gracefully|edge~cases|intuitive|unnecessary|unneeded
            |abstractions?|well-named|(?-i:DRY|SOLID|KISS|YAGNI)|(?:explain|document)\w*~(?:the~)?.?why|redundant|helpful|actionable)\b"
        );
        let directs = wording!(
            r"^(?:always|never|do~not|don't|avoid|prefer|favou?r|keep|write|use|make|ensure|handle|follow|choose|name|give|be|add
            |document|explain|comment|prioriti[sz]e|strive|aim|no|check|flag|provide)\b|\b(?:should|must)\b"
        );
        // Code in it, or a quality that is only its reason, suggests that a detector could do better.
        let is_concrete = wording!(
            r"§|\bfor~(?:\w+~)?(?:clarity|readability|simpl\w+|brevity|maintainability)|\?"
        );
        let first = *sentences(&self.text).first()?;
        let word = quality.find(first).filter(|_| {
            directs.is_match(first) && !is_concrete.is_match(first) && !self.is_off_code()
        })?;
        let targets = self.targets();
        let home = targets.iter().find_map(|it| {
            Some((
                it,
                it.path_among(&self.item.globs).or(self
                    .item
                    .globs
                    .is_empty()
                    .then(|| format!("example.{}", it.suffix())))?,
            ))
        });
        let (target, home) = home?;
        let (old, new) = (target.using("b"), target.using("b + 1"));
        let diff = |new: &str| vec![(Some("diff"), format!("=== {home}\n-{old}\n+{new}"))];
        let draft = Draft {
            id: slug(&self.spans.unmask(first)),
            languages: targets.iter().map(|target| target.language.name).collect(),
            predicate: "hunk where not generated-or-vendored".to_owned(),
            ask: Some(self.question()),
            flags: diff(&new),
            passes: diff(&old.replace(" = ", "=")),
            ..self.blank(&self.item.text)
        };
        let reason =
            format!("\"{}\" takes judgment, and no pattern finds its sites", word.as_str());
        self.passes(&draft).then_some((draft, reason))
    }

    /// Whether it is about commits, commands or documents, which no scan of code sees.
    fn is_off_code(&self) -> bool {
        let topic = wording!(
            r"\b(?:git|commits|commit~(?:messages?|titles?|subjects?|body)|pull~requests?|prs?|branch(?:es)?|changelogs?|markdown
            |readme|commands?|terminal|(?:concise|technical|your)~responses?|replies|communication|(?:in|as)~(?:a~|the~)?(?:\w+~)?
            (?:names?|prefix|suffix|comments|docs|docstrings|documentation|strings|messages|urls?))\b"
        );
        let first = sentences(&self.text).first().copied().unwrap_or_default();
        topic.is_match(first) || self.headings.iter().rev().take(2).any(|it| topic.is_match(it))
    }

    fn targets(&self) -> Vec<Target> {
        let first = sentences(&self.text).first().copied().unwrap_or_default();
        language::stated(self.item, first, &self.headings).unwrap_or_else(|| {
            let guessed = self.repository.languages.get(&*self.item.path).cloned();
            let guessed = guessed.unwrap_or_else(|| language::targets().collect());
            let spans = self.spans.within(first);
            let knows = |target: &Target| spans.iter().any(|span| target.knows(span));
            let knowing: Vec<_> = guessed.iter().copied().filter(knows).collect();
            if knowing.is_empty() { guessed } else { knowing }
        })
    }

    /// A letter case is meant for one language, even where the prose doesn't say which.
    fn has_one_language(&self) -> bool {
        let targets = self.targets();
        let is_kin = |it: &Target| targets[0].language.kin.contains(&it.language.name);
        targets.iter().skip(1).all(is_kin)
    }

    /// For all languages that say it the same way as the first that can.
    fn draft(&self, form: &Form, blank: Draft) -> Result<Drafted, &'static str> {
        let blank =
            Draft { id: form.id.clone(), ask: form.scope.doubt.map(|_| self.question()), ..blank };
        let targets = self.targets();
        let each = targets.iter().filter_map(|target| {
            form.drafts(*target, &blank, &self.repository.paths)
                .into_iter()
                .find(|it| self.passes(it))
        });
        let draft = each.reduce(|mut all, one| {
            if one.predicate == all.predicate {
                all.languages.extend(one.languages);
                all.flags.extend(one.flags);
            }
            all
        });
        let why = match targets.is_empty() {
            true => "it is about no language that Noticer parses",
            false => "it reads like a plain form, but no rule for it passes its examples",
        };
        Ok((draft.ok_or(why)?, reason(form.sort, &form.scope)))
    }

    fn passes(&self, draft: &Draft) -> bool {
        verify(&draft.text(), self.context).is_ok()
    }

    fn blank(&self, message: &str) -> Draft {
        Draft {
            description: self.item.text.clone(),
            files: self.item.globs.clone(),
            message: message.to_owned(),
            source: format!("{}:{}", self.item.path, self.item.line),
            ..Draft::default()
        }
    }

    /// It quotes all of the prose, so that no hedge or scope is lost.
    fn question(&self) -> String {
        let Item { text, details, context, .. } = self.item;
        let prose = [std::slice::from_ref(text), details].concat().join(" ");
        let place = if context.is_empty() {
            String::new()
        } else {
            format!(", under “{}”,", context.join(" > "))
        };
        format!(
            "The team's rulebook{place} says: “{prose}” Does that apply to this code, with no exception, and does the code break it?"
        )
    }
}

fn reason(sort: &str, scope: &Scope) -> String {
    match scope.doubt {
        Some(doubt) => format!("{sort}, but {doubt}"),
        None => format!("{sort}, which the plan decides"),
    }
}

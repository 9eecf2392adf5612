//! Parses a code pattern with the target language's own grammar.

use std::ops::Range;
use std::sync::Arc;

use noticer_languages::{Context, Dialect, Kind, Language, Node, Slot, Traits, Tree};

use crate::plan::Pattern;

/// Stands for `$` while parsing, since it is a letter in every language and in nobody's names.
const SIGIL: &str = "ǂ";
/// Patterns are matched by recursion.
pub const MAX_PATTERN_BYTES: usize = 4096;

/// Each `$X`, `$$$XS` and `$$$` in a pattern or a fix, with its name, which may be empty.
pub fn variables(code: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let starts = code
        .match_indices('$')
        .map(|(start, _)| start)
        .filter(move |&start| !code[..start].ends_with(|c| c == '$' || is_word(c)));
    starts.filter_map(move |start| {
        let rest = code[start..].trim_start_matches('$');
        let name = &rest[..rest.find(|c| !is_word(c)).unwrap_or(rest.len())];
        let dollars = code.len() - start - rest.len();
        let is_name = name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
            && !name.starts_with(|c: char| c.is_ascii_digit());
        (is_name && (dollars == 3 || dollars == 1 && !name.is_empty()))
            .then(|| (start..start + dollars + name.len(), name))
    })
}

/// Each thing that the code may mean. With none, it does not parse.
pub fn readings(code: &str, language: &'static Language) -> Vec<Pattern> {
    let mut drafts =
        [Spelling::Identifiers, Spelling::Gaps, Spelling::Statements, Spelling::BlockGaps]
            .map(|spelling| Draft::new(code, spelling))
            .to_vec();
    drafts.dedup_by(|a, b| a.text == b.text);
    // The likelier context wins whatever its spelling, or `switch ($X) { $$$ }` would be a method.
    let mut parsed =
        language.contexts.iter().filter(|context| code.contains(context.sign)).filter_map(
            |context| {
                drafts.iter().find_map(|draft| {
                    language.dialects.iter().find_map(|dialect| draft.parse(dialect, context))
                })
            },
        );
    let Some((first, _)) = parsed.next() else { return Vec::new() };
    let twins = first.twins(language);
    let keyword = is_written_as_keyword(code)
        .then(|| parsed.find_map(|(pattern, is_keyword)| is_keyword.then_some(pattern)));
    std::iter::once(first).chain(twins).chain(keyword.flatten()).collect()
}

/// `shell=True` may be an argument or attribute, while `shell = True` is only an assignment.
fn is_written_as_keyword(code: &str) -> bool {
    code.trim().split_once('=').is_some_and(|(name, value)| {
        name.chars().all(|c| c.is_alphanumeric() || "_$-".contains(c))
            && !value.starts_with([' ', '=', '>'])
    })
}

/// Ways to write variables so that the grammar accepts them.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Identifiers,
    /// Leaves each `$$$` out, for lists whose items cannot be bare names.
    Gaps,
    /// As `Gaps`, with a `;` after each variable that stands alone in a block.
    Statements,
    /// Leaves a `$$$` out only in a block, since a list such as that of `try (…)` cannot be empty.
    BlockGaps,
}

#[derive(Clone)]
struct Draft {
    text: String,
    /// The offsets where a `$$$` was left out.
    gaps: Vec<(usize, Pattern)>,
}

impl Draft {
    fn new(code: &str, spelling: Spelling) -> Draft {
        let code = code.trim();
        let mut draft = Draft { text: String::new(), gaps: Vec::new() };
        let mut rest = 0;
        for (range, name) in variables(code) {
            draft.text += &code[rest..range.start];
            rest = range.end;
            let (written, after) = (&code[range.clone()], code[range.end..].trim_start());
            let is_in_block = draft.text.trim_end().ends_with(['{', ';', '}']);
            let leaves_gap = match spelling {
                Spelling::Identifiers => false,
                Spelling::Gaps | Spelling::Statements => true,
                Spelling::BlockGaps => is_in_block,
            };
            if leaves_gap && written.starts_with("$$$") {
                match after.strip_prefix([',', ';']) {
                    Some(after) => rest = code.len() - after.len(),
                    None => draft.text.truncate(draft.text.trim_end().trim_end_matches(',').len()),
                }
                draft.gaps.push((draft.text.len(), Pattern::Many(variable_name(name))));
                continue;
            }
            let stands_alone = is_in_block && after.starts_with(['}', '$']);
            draft.text += &written.replace('$', SIGIL);
            if spelling == Spelling::Statements && stands_alone {
                draft.text += ";";
            }
        }
        draft.text += &code[rest..];
        draft
    }

    /// The pattern, and whether it is a keyword argument.
    fn parse(&self, dialect: &'static Dialect, context: &Context) -> Option<(Pattern, bool)> {
        let text = [context.before, &self.text, context.after].concat();
        let range = context.before.len()..context.before.len() + self.text.trim_end().len();
        let tree = Tree::parse(dialect, Arc::new(text), false);
        if tree.errors().next().is_some() {
            return None;
        }
        // Comments around the pattern, and a `;` that the context adds, are no part of it.
        let mut tokens = tree.root().tokens().filter(|token| range.contains(&token.range().start));
        let first = tokens.next()?;
        let last = tokens.last().unwrap_or(first);
        let top = first.lineage().find(|node| node.is(Traits::NAMED) && node.contains(last.id))?;
        let is_outside = |token: Node| !range.contains(&token.range().start) && token.text() != ";";
        let is_allowed = context.kinds.is_empty()
            || context.kinds.split_ascii_whitespace().any(|kind| kind == top.kind_name());
        let is_sequence = top.is(Traits::BLOCK) && !top.text().starts_with('{') || top.id == 0;
        if top.tokens().any(is_outside) || !is_allowed || is_sequence {
            return None;
        }
        // An import is the same whether it stands alone or in a group.
        let is_import =
            |inner: &Node| top.is(Traits::WRAPPER) && inner.is(Traits::IMPORT) && !inner.is_call();
        let top = top.only_code_child().filter(is_import).unwrap_or(top);
        let mut reader = Reader { gaps: &self.gaps, offset: range.start, added: range.end };
        let pattern = reader.read(top);
        reader.gaps.is_empty().then_some((pattern, top.is(Traits::KEYWORD_ARGUMENT)))
    }
}

struct Reader<'a> {
    /// Those not yet placed.
    gaps: &'a [(usize, Pattern)],
    offset: usize,
    /// Where the text that the context adds begins.
    added: usize,
}

impl Reader<'_> {
    fn read(&mut self, node: Node) -> Pattern {
        let node = node.unparenthesized();
        let is_list = node.is(Traits::LIST);
        match as_variable(node.text().trim_end_matches(';')) {
            Some(Pattern::Many(_)) if node.is(Traits::BLOCK) => {}
            Some(variable) if !is_list => return variable,
            _ => {}
        }
        // `List<String>` says more than the name `List`.
        let is_whole = |path: &[Node]| {
            let joints = [".", "?.", node.language().separator];
            node.tokens().all(|token| path.contains(&token) || joints.contains(&token.text()))
        };
        if let Some(segments) = node
            .path()
            .filter(|path| path[0].declared().is_none() && is_whole(path))
            .and_then(|path| plain_name(&path))
        {
            return Pattern::Name(segments);
        }
        if node.is_leaf() {
            return match node.only_code_child().and_then(|contents| as_variable(contents.text())) {
                Some(Pattern::One(name) | Pattern::Many(name)) => {
                    Pattern::Contents(node.kind(), name)
                }
                _ => Pattern::Token(node.kind(), node.spelling().replace(SIGIL, "$")),
            };
        }
        let callee = node
            .callee_path()
            .filter(|_| node.child_in(Slot::CALLEE).is_none())
            .and_then(|path| plain_name(&path));
        let (mut parts, mut keywords) = (Vec::new(), Vec::new());
        let added = self.added;
        for part in
            node.parts().into_iter().filter(|part| part.range().start < added || part.text() == ";")
        {
            parts.extend(self.gaps_up_to(part.extent().start));
            if callee.is_none() || part.fills(Slot::ARGUMENTS) {
                match self.read(part) {
                    // Among JSX attributes, a `$$$` itself parses as a keyword.
                    many @ Pattern::Many(_) => parts.push(many),
                    keyword if part.is(Traits::KEYWORD_ARGUMENT) => keywords.push(keyword),
                    other => parts.push(other),
                }
            }
        }
        parts.extend(self.gaps_up_to(node.range().end - 1));
        Pattern::Node { kind: node.kind(), callee, parts, keywords, is_list }
    }

    fn gaps_up_to(&mut self, offset: usize) -> Vec<Pattern> {
        let reached = self.gaps.partition_point(|(gap, _)| self.offset + gap <= offset);
        let taken = self.gaps.split_off(..reached).unwrap_or_default();
        taken.iter().map(|(_, pattern)| pattern.clone()).collect()
    }
}

/// The segments of a name with no variable in it, which imports may resolve.
fn plain_name(path: &[Node]) -> Option<Vec<String>> {
    let is_plain =
        path[0].is_reference() && path.iter().all(|segment| !segment.text().contains(SIGIL));
    is_plain.then(|| path.iter().map(|segment| segment.text().to_owned()).collect())
}

fn as_variable(text: &str) -> Option<Pattern> {
    let written = text.starts_with(SIGIL).then(|| text.replace(SIGIL, "$"))?;
    let (_, name) = variables(&written).next().filter(|(range, _)| range.len() == written.len())?;
    Some(if written.starts_with("$$$") {
        Pattern::Many(variable_name(name))
    } else {
        Pattern::One(variable_name(name))
    })
}

fn variable_name(name: &str) -> Option<String> {
    (!matches!(name, "" | "_")).then(|| name.to_owned())
}

impl Pattern {
    /// This pattern for each other kind that the grammar gives to the same code elsewhere.
    fn twins(&self, language: &Language) -> Vec<Pattern> {
        let twin = |(own, other): &(&str, &str)| {
            let mut twin = self.clone();
            let Pattern::Node { kind, .. } = &mut twin else { return None };
            let is_own = std::mem::replace(kind, Kind::new(other, true)) == Kind::new(own, true);
            is_own.then_some(twin)
        };
        language.twins.iter().filter_map(twin).collect()
    }

    /// Makes anonymous each variable that `is_idle`, so that matching need not try its alternatives.
    pub(crate) fn forget(&mut self, is_idle: &dyn Fn(&str) -> bool) {
        match self {
            Pattern::One(name) | Pattern::Many(name) | Pattern::Contents(_, name) => {
                drop(name.take_if(|name| is_idle(name)))
            }
            Pattern::Node { parts, keywords, .. } => {
                parts.iter_mut().chain(keywords).for_each(|part| part.forget(is_idle))
            }
            _ => {}
        }
    }
}

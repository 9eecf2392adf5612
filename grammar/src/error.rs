//! Turns pest's list of the rules that it tried into an error in the user's words.

use pest::error::{Error, ErrorVariant, InputLocation};

use crate::syntax::{Kind, Token, tokens};
use crate::{MAX_DEPTH, Span, SyntaxError, SyntaxErrorKind};

pub(crate) fn unexpected(message: String, span: Span, help: Option<String>) -> SyntaxError {
    SyntaxError { kind: SyntaxErrorKind::Unexpected, message, span, help }
}

pub(crate) fn explain(text: &str, failure: Error<Kind>) -> SyntaxError {
    let (InputLocation::Pos(position) | InputLocation::Span((position, _))) = failure.location;
    let previous = tokens(&text[..position]).rfind(|token| token.kind != Kind::comment);
    let previous_span = previous.map_or(Span::default(), |token| token.span);
    let expected = match failure.variant {
        ErrorVariant::ParsingError { positives, .. } if !positives.contains(&Kind::deeper) => {
            positives
        }
        // Pest's only other failure is that it ran out of stack.
        _ => return too_deep(previous_span),
    };

    let rest = &text[position..];
    if let Some(runaway) = previous.filter(|token| ran_away(token, rest)) {
        return unterminated(runaway);
    }
    let wanted = wanted(&expected);
    let Some(mut found) = tokens(rest).next() else {
        let unclosed = expected.contains(&Kind::close_brace);
        return unexpected(
            format!("expected {wanted}, found nothing more"),
            Span { start: previous_span.end, end: previous_span.end },
            unclosed.then(|| "close the rule with `}`".to_owned()),
        );
    };
    found.span = Span { start: position, end: position + found.text.len() };
    let is_foreign_comment = found.text.starts_with("//") || found.text.starts_with("/*");
    let help = if is_foreign_comment && !expected.contains(&Kind::regex) {
        Some("a comment starts with `#`".to_owned())
    } else if found.kind == Kind::unterminated {
        return unterminated(found);
    } else {
        advice(&expected, found).map(str::to_owned).or_else(|| suggestion(&expected, found))
    };
    unexpected(format!("expected {wanted}, found {}", describe(found)), found.span, help)
}

fn too_deep(span: Span) -> SyntaxError {
    SyntaxError {
        kind: SyntaxErrorKind::TooDeep,
        message: format!("this predicate is nested more than {MAX_DEPTH} levels deep"),
        span,
        help: Some("give a part of it a name with `define`".to_owned()),
    }
}

/// Whether `token`, just before an error, was closed by what was meant to open a later one.
fn ran_away(token: &Token, rest: &str) -> bool {
    let left_over =
        |later: Token| later.kind == Kind::unterminated && opener(later.text) == opener(token.text);
    token.text.contains('\n') && (token.text.contains("}\n\nrule ") || tokens(rest).any(left_over))
}

fn opener(token: &str) -> &str {
    [r#"""""#, "``"].into_iter().find(|opener| token.starts_with(opener)).unwrap_or(&token[..1])
}

fn unterminated(token: Token) -> SyntaxError {
    let opener = opener(token.text);
    let (what, help) = match opener {
        "/" => ("regex", r"close it with `/` on the same line; a literal bracket is `\[`"),
        "`" => ("code pattern", "close it with a backtick"),
        "``" => ("code pattern", "close it with two backticks"),
        "\"" => ("string", r#"close it with `"` on the same line, or use `"""` for several lines"#),
        _ => ("string", r#"close it with `"""`"#),
    };
    let span = Span { start: token.span.start, end: token.span.start + opener.len() };
    unexpected(format!("unterminated {what}"), span, Some(help.to_owned()))
}

/// Lists what had to come. What merely could have continued a predicate would drown that.
fn wanted(expected: &[Kind]) -> String {
    let mut names: Vec<&str> = Vec::new();
    if expected.contains(&Kind::connective) && !expected.contains(&Kind::clause) {
        names.push("an operator");
    }
    for (kind, words) in NAMES {
        if expected.contains(kind) {
            names.extend(*words);
        }
    }
    match names.split_last() {
        None => "a comparison such as `==` or a relation such as `is`".to_owned(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

/// What users call each rule of the grammar, in the order in which to list them.
const NAMES: &[(Kind, &[&str])] = &[
    (Kind::rule_key, &["`rule`", "`define`", "`extend`"]),
    (Kind::id, &["a name for the rule"]),
    (Kind::word, &["a word to define"]),
    (Kind::step, &["a name after the `.`"]),
    (Kind::mechanical, &["`mechanical`", "`judgment`"]),
    (Kind::severity, &["`error`", "`warning`", "`note`"]),
    (Kind::direction, &["`has`", "`inside`", "`follows`", "`precedes`"]),
    (Kind::one, &["a predicate"]),
    (Kind::atom, &["a word", "a code pattern", "`(`"]),
    (Kind::operand, &["a string", "a number", "a value"]),
    (Kind::variable, &["a variable such as `$X`"]),
    (Kind::language, &["a language"]),
    (Kind::diff, &["`diff`"]),
    (Kind::string, &["a string"]),
    (Kind::number, &["a number"]),
    (Kind::code, &["a code pattern"]),
    (Kind::regex, &["a regex such as `/…/`"]),
    (Kind::for_key, &["`for`"]),
    (Kind::comma, &["`,`"]),
    (Kind::nor_key, &["`nor`"]),
    (Kind::equals, &["`=`"]),
    (Kind::clause, &["a clause"]),
    (Kind::open_brace, &["`{`"]),
    (Kind::close_brace, &["`}`"]),
    (Kind::open_bracket, &["`[`"]),
    (Kind::close_bracket, &["`]`"]),
    (Kind::close_paren, &["`)`"]),
    (Kind::EOI, &["the end of the item"]),
];

fn describe(token: Token) -> String {
    const LONGEST: usize = 40;
    match token.kind {
        Kind::string => "a string".to_owned(),
        Kind::code => "a code pattern".to_owned(),
        Kind::regex | Kind::unterminated if token.text.starts_with("/*") => "`/*`".to_owned(),
        Kind::unterminated => "`//`".to_owned(),
        Kind::regex => "a regex".to_owned(),
        // Only words and variables get this long, and they are ASCII.
        _ if token.text.len() > LONGEST => format!("`{}…`", &token.text[..LONGEST]),
        _ => format!("`{}`", visible(token.text)),
    }
}

/// Spells out what a terminal would hide or obey.
pub(crate) fn visible(text: &str) -> String {
    let spell = |character: char| match character {
        '\'' | '"' | '\\' => character.to_string(),
        _ => character.escape_debug().to_string(),
    };
    text.chars().map(spell).collect()
}

/// Help for the habits that people bring from other languages.
fn advice(expected: &[Kind], found: Token) -> Option<&'static str> {
    let expects = |kind| expected.contains(&kind);
    Some(match found.text {
        "=" if expects(Kind::comparison) => "compare with `==`",
        "&&" | "&" if expects(Kind::connective) => "write `and`",
        "||" | "|" if expects(Kind::connective) => "write `or`",
        "!" if expects(Kind::one) => "write `not`",
        "'" | "“" => "a string takes straight double quotes",
        "not" if expects(Kind::comparison) || expects(Kind::atom) => {
            "`not` goes before the whole test, as in `not has call`"
        }
        "where" | "as" | "neither" if expects(Kind::connective) => {
            "put the part that this refines in parentheses, together with it"
        }
        text if text.starts_with('$') && text.contains(char::is_lowercase) => {
            "a variable is written in capitals, such as `$NAME`"
        }
        _ if found.kind == Kind::string && expects(Kind::regex) => {
            "a regex stands between slashes; `like` takes a glob in a string"
        }
        _ if found.kind == Kind::string && (expects(Kind::code) || expects(Kind::one)) => {
            "code stands between backticks"
        }
        _ => return None,
    })
}

fn suggestion(expected: &[Kind], found: Token) -> Option<String> {
    let typed = found.text.to_ascii_lowercase();
    let (distance, keyword) = expected
        .iter()
        .flat_map(|kind| keywords(*kind).split_whitespace())
        .filter(|keyword| found.kind == Kind::id && typed.len() <= 2 * keyword.len())
        .map(|keyword| match typed.len() >= 3 && keyword.starts_with(&typed) {
            true => (1, keyword),
            false => (strsim::osa_distance(&typed, keyword), keyword),
        })
        .min()?;
    (distance <= (typed.len() / 3).max(1)).then(|| format!("did you mean `{keyword}`?"))
}

/// The keywords that can open a rule of the grammar.
fn keywords(kind: Kind) -> &'static str {
    match kind {
        Kind::rule_key => "rule define extend",
        Kind::clause => {
            "tier severity languages files match message ask source fix shadow secret \
             flags passes confirms dismisses"
        }
        Kind::mechanical => "mechanical judgment",
        Kind::deep => "deep",
        Kind::severity => "error warning note",
        Kind::diff => "diff",
        Kind::for_key => "for",
        Kind::block_key => "block",
        Kind::connective => "and or",
        Kind::where_key => "where neither",
        Kind::nor_key => "nor",
        Kind::relation => "is has inside follows precedes directly locally",
        Kind::direction => "has inside follows precedes",
        Kind::comparison => "matches like in exists known",
        _ => "",
    }
}

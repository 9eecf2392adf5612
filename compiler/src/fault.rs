//! Everything that can be wrong with a rule, each with its code, wording and help.

use noticer_grammar::{MAX_DEPTH, Span, SyntaxError, SyntaxErrorKind};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, miette::Diagnostic)]
pub enum Fault {
    #[error("{0}")]
    #[diagnostic(code(syntax))]
    Syntax(String, #[help] Option<String>),

    #[error("{0}")]
    #[diagnostic(code("mixed-operators"))]
    MixedOperators(String, #[help] Option<String>),

    #[error("{0}")]
    #[diagnostic(code("too-deep"))]
    TooDeep(String, #[help] Option<String>),

    #[error("{0}")]
    #[diagnostic(code("too-large"))]
    TooLarge(String),

    #[error("there is no word `{0}`")]
    #[diagnostic(code("unknown-word"))]
    UnknownWord(String, #[help] Option<String>),

    #[error("`{word}` is not defined for {language}")]
    #[diagnostic(
        code("word-not-in-language"),
        help("add `define {word} for {language} = …`, or leave that language out")
    )]
    WordNotInLanguage { word: String, language: String },

    #[error("there is no language `{0}`")]
    #[diagnostic(code("unknown-language"))]
    UnknownLanguage(String, #[help] Option<String>),

    #[error("{1} has no node kind `{0}`")]
    #[diagnostic(code("unknown-kind"))]
    UnknownKind(String, String, #[help] Option<String>),

    #[error("`{0}` is neither a value nor a field in {1}")]
    #[diagnostic(code("unknown-value"))]
    UnknownValue(String, String, #[help] Option<String>),

    #[error("this pattern does not parse as one piece of {0}")]
    #[diagnostic(
        code("bad-pattern"),
        help(
            "a pattern is one expression, statement or definition, with `$X` for a node and `$$$` for any number"
        )
    )]
    BadPattern(String),

    #[error("this query does not fit {0}: {1}")]
    #[diagnostic(code("bad-query"))]
    BadQuery(String, String, #[help] Option<String>),

    #[error("this regex is not valid: {0}")]
    #[diagnostic(code("bad-regex"))]
    BadRegex(String),

    #[error("this glob is not valid: {0}")]
    #[diagnostic(code("bad-glob"))]
    BadGlob(String),

    #[error("`{}` is defined in terms of itself", .0[0])]
    #[diagnostic(code("cyclic-definition"), help("the cycle is {}; to widen a word, use `extend`", _0.join(" → ")))]
    Cycle(Vec<String>),

    #[error("`${0}` is not bound here")]
    #[diagnostic(code("unbound-variable"))]
    Unbound(String, #[help] Option<String>),

    #[error("only some arms of an `or` bind `${0}`")]
    #[diagnostic(
        code("partly-bound-variable"),
        help("bind it in every arm, or use it inside the arm that binds it")
    )]
    PartlyBound(String),

    #[error("{0}")]
    #[diagnostic(code("wrong-type"))]
    WrongType(String),

    #[error("there are two rules named `{0}`")]
    #[diagnostic(code("repeated-id"))]
    RepeatedId(String),

    #[error("`{0}` is defined twice for one language")]
    #[diagnostic(code("repeated-definition"), help("to widen a word, use `extend`"))]
    RepeatedDefinition(String),

    #[error("`{0}` is built in, and cannot be defined")]
    #[diagnostic(code("reserved-word"))]
    Reserved(String),

    #[error("this rule has a second `{0}`")]
    #[diagnostic(code("repeated-clause"))]
    RepeatedClause(&'static str),

    #[error("this rule has no `{0}`")]
    #[diagnostic(code("missing-clause"), help("every rule needs `tier`, `match` and `message`"))]
    MissingClause(&'static str),

    #[error("{0}")]
    #[diagnostic(
        code("tier-conflict"),
        help(
            "a judgment rule has an `ask` for a model to answer; a mechanical rule involves no model"
        )
    )]
    TierConflict(&'static str),

    #[error("{0}")]
    #[diagnostic(code("bad-fix"))]
    BadFix(&'static str),

    #[error("this does not say what kind of thing to match")]
    #[diagnostic(
        code("no-anchor"),
        help(
            "start with a thing such as `call`, a code pattern, `node \"kind\"`, `file`, `line` or `hunk`"
        )
    )]
    NoAnchor,

    #[error("nothing in {0} can be all of these at once")]
    #[diagnostic(code("never-matches"), help("to relate two things, use `has` or `inside`"))]
    NeverMatches(String),

    #[error("`{0}` may be absent here, and then this `not` holds")]
    #[diagnostic(
        code("absent-under-not"),
        severity(Warning),
        help("add `{0} exists and …` if that is not meant, or `not {0} exists or …` if it is")
    )]
    AbsentUnderNot(String),
}

impl Fault {
    pub fn is_error(&self) -> bool {
        !matches!(self, Fault::AbsentUnderNot(_))
    }

    /// Whether this only says that one language does not fit.
    pub fn is_misfit(&self) -> bool {
        use Fault::*;
        matches!(
            self,
            WordNotInLanguage { .. }
                | UnknownKind(..)
                | UnknownValue(..)
                | BadPattern(_)
                | BadQuery(..)
                | NeverMatches(_)
        )
    }

    pub fn words_too_deep() -> Fault {
        Fault::TooDeep(
            format!("words are defined through each other more than {MAX_DEPTH} deep"),
            None,
        )
    }

    /// A few words to stand under the span.
    pub fn label(&self) -> &'static str {
        match self {
            Fault::UnknownWord(..)
            | Fault::UnknownLanguage(..)
            | Fault::UnknownKind(..)
            | Fault::UnknownValue(..) => "unknown",
            Fault::Unbound(..) | Fault::PartlyBound(_) => "used here",
            Fault::RepeatedId(_) | Fault::RepeatedDefinition(_) | Fault::RepeatedClause(_) => {
                "the second"
            }
            Fault::WordNotInLanguage { .. } => "used here",
            Fault::BadPattern(_) => "does not parse",
            Fault::Cycle(_) => "leads back to itself",
            Fault::Reserved(_) => "choose another name",
            Fault::MissingClause(_) => "in this rule",
            Fault::BadFix(_) => "remove this `fix`",
            Fault::NoAnchor => "could hold anywhere",
            Fault::NeverMatches(_) => "never holds",
            _ => "here",
        }
    }

    pub fn at(self, span: Span) -> Problem {
        Problem { fault: self, span }
    }
}

/// A fault at a place in one item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub fault: Fault,
    pub span: Span,
}

impl From<&SyntaxError> for Problem {
    fn from(error: &SyntaxError) -> Problem {
        let fault = match error.kind {
            SyntaxErrorKind::Unexpected => Fault::Syntax,
            SyntaxErrorKind::MixedOperators => Fault::MixedOperators,
            SyntaxErrorKind::TooDeep => Fault::TooDeep,
        };
        fault(error.message.clone(), error.help.clone()).at(error.span)
    }
}

/// The candidate that `written` is most likely a misspelling of.
pub fn closest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let written = written.to_lowercase();
    let distance = |candidate: &str| match candidate.strip_prefix(&written) {
        Some(rest) if rest.starts_with('_') => 2,
        _ => strsim::osa_distance(&written, &candidate.to_lowercase()),
    };
    let near = candidates.into_iter().map(|candidate| (distance(candidate), candidate));
    near.filter(|(distance, _)| *distance <= written.len().div_ceil(3))
        .min()
        .map(|(_, candidate)| candidate)
}

pub fn did_you_mean<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    closest(written, candidates).map(|meant| format!("did you mean `{meant}`?"))
}

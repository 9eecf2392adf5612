//! Sentences that put a number on lines, parameters, nesting, complexity or width.

use super::form::{Detector, Form, nest};
use super::language::Target;
use super::scope::Scope;
use super::sentence::{Spans, wording};

/// Past this, an example would be unreadably long.
const MAX_LIMIT: usize = 2000;

#[derive(Clone, Copy)]
enum Measure {
    FunctionLines,
    FileLines,
    Parameters,
    Nesting,
    Complexity,
    Width,
}

/// Splits a sentence into what stands before its core, the core, and what qualifies it.
pub fn core(sentence: &str) -> (&str, &str, &str) {
    let opening = wording!(r"^(?:in|inside|within|under|when|where|if|unless)\b[^,]*,~");
    let (before, rest) = sentence.split_at(opening.find(sentence).map_or(0, |it| it.end()));
    let qualifier = wording!(
        r";|~?[(—–]|~--?~|,?~(?:unless|except|outside|where|wherever|when~(?:possible|practical)|whenever|if|because|but
        |(?:in|under)~(?:§|tests?\b|new~code|production))"
    );
    let (core, after) = rest.split_at(qualifier.find(rest).map_or(rest.len(), |it| it.start()));
    (before, core, after)
}

pub fn read(sentence: &str, spans: &Spans) -> Option<Form> {
    let (before, core, after) = core(sentence);
    // A word that is not one of these could change the meaning.
    let is_plain = wording!(
        r"^(?:(?:\d+|keep|limit(?:ed|s)?|wrap(?:ped)?|write|use|split|refactor(?:ed)?|break|broken|up|avoid|never|no|not|do|don't
        |must|should|shall|may|can|cannot|be|is|are|stay|remain|kept|have|has|having|take|takes|accept|exceeds?|exceeding|go
        |a|an|the|all|any|each|every|of|to|at|per|in|with|that|than|or|most|max|maximum|hard|more|less|fewer|longer|shorter
        |deeper|larger|wider|under|below|over|above|beyond|within|long|short|small|deep|deeply|wide|length|size|width|depth|count
        |functions?|methods?|and|bodies|files?|source|code|lines?|loc|param(?:eter)?s?|arg(?:ument)?s?|nest(?:ing|ed)?|levels?
        |cyclomatic|complexity|char(?:acter)?s?|columns?|try|aim|for|we|recommend|soft|ideally|about|roughly|<=?|≤)(?:[~:,/-]+|$))+$"
    );
    let numbers: Vec<_> = wording!(r"\d+").find_iter(core).collect();
    let ([number], true) = (&numbers[..], is_plain.is_match(core)) else { return None };
    let is_strict = wording!(r"(?:under|below|(?:less|fewer|shorter)~than|<)~\d").is_match(core);
    let is_excess =
        wording!(r"\b(?:more|longer|deeper|larger|wider|over|above|beyond|exceed\w*)\b")
            .is_match(core);
    let refusals =
        wording!(r"\b(?:avoid|never|no|not|don't|cannot|split|refactor\w*|break|broken)\b");
    let is_cap = wording!(
        r"\b(?:max\w*|most|limit\w*|wrap\w*|within|up~to|or~(?:less|fewer)|length|width)\b|<=|≤|keep.*~to~"
    );
    let is_bound = match refusals.find_iter(core).count() {
        0 => !is_excess && (is_strict || is_cap.is_match(core)),
        1 => is_excess && !is_strict && !core.contains("or more"),
        _ => false,
    };
    let (of_function, of_file) =
        (wording!("function|method").is_match(core), wording!("file").is_match(core));
    let has_lines = wording!(r"\b(?:lines?|loc)\b").is_match(core);
    let measures = [
        (wording!(r"\b(?:param|arg)").is_match(core), Measure::Parameters, "parameters"),
        (wording!("nest").is_match(core), Measure::Nesting, "nesting"),
        (wording!("complexity").is_match(core), Measure::Complexity, "complexity"),
        (
            wording!(r"char|column|line~(?:length|width)").is_match(core),
            Measure::Width,
            "line-width",
        ),
        (has_lines && of_function && !of_file, Measure::FunctionLines, "function-lines"),
        (has_lines && of_file && !of_function, Measure::FileLines, "file-lines"),
    ];
    let (_, measure, name) = measures.into_iter().find(|(is_meant, ..)| *is_meant)?;
    let is_off = matches!(measure, Measure::Width)
        && (of_function || of_file || !has_lines && !core.contains("column"));
    let most = number.as_str().parse::<usize>().ok()?.checked_sub(is_strict.into())?;
    if !is_bound || is_off || !(1..=MAX_LIMIT).contains(&most) {
        return None;
    }
    let mut scope = Scope::read(before, after, spans)?;
    scope.doubt_if(
        wording!(r"\b(?:try|aim|recommend|soft|ideally|about|roughly)\b").is_match(core),
        "its limit is soft",
    );
    let counts_code = wording!(r"lines~of~code|\bloc\b|exclud|ignor|counting").is_match(sentence);
    scope.doubt_if(counts_code && !matches!(measure, Measure::Width), "not every line may count");
    Some(Form {
        id: format!("max-{name}"),
        sort: "a numeric limit",
        scope,
        detectors: Box::new(move |target, _| {
            let examples = sample(measure, most + 1, target).zip(sample(measure, most, target));
            let detector = |(flags, passes)| Detector::new(predicate(measure, most), flags, passes);
            examples.map(detector).into_iter().collect()
        }),
    })
}

fn predicate(measure: Measure, most: usize) -> String {
    match measure {
        Measure::FunctionLines => format!("function where lines > {most}"),
        Measure::FileLines => format!("file where lines > {most}"),
        Measure::Parameters => format!("function where arity > {most}"),
        Measure::Nesting => format!("function where nesting > {most}"),
        Measure::Complexity => format!("function where complexity > {most}"),
        Measure::Width => format!("line where text matches /^.{{{}}}/", most + 1),
    }
}

/// Code that measures exactly `size`.
fn sample(measure: Measure, size: usize, target: Target) -> Option<String> {
    let (book, statement) = (target.book, target.using("b"));
    let in_function = |body: &str| nest(book.function, body);
    Some(match measure {
        Measure::FunctionLines => {
            let blank = "\n".repeat(size.checked_sub(book.function.lines().count())?);
            in_function(&statement).replacen('\n', &format!("\n{blank}"), 1)
        }
        Measure::FileLines => {
            "\n".repeat(size.checked_sub(book.preamble.lines().count() + 1)?) + &statement
        }
        Measure::Parameters => {
            let each = (1..=size).map(|index| book.parameter.replace("NAME", &format!("p{index}")));
            let parameters = each.collect::<Vec<_>>().join(", ");
            nest(&book.function.replace("PARAMETERS", &parameters), &statement)
        }
        Measure::Nesting if size > 20 => return None,
        Measure::Nesting => {
            in_function(&(0..size).fold(statement, |code, _| nest(book.branch, &code)))
        }
        Measure::Complexity => {
            let branches = vec![nest(book.branch, &statement); size - 1];
            in_function(&[branches, vec![statement]].concat().join("\n"))
        }
        Measure::Width => target.using(&"b".repeat(size.checked_sub(target.using("").len())?)),
    })
}

//! Sentences that ban or replace something in backticks.

use regex::Captures;

use super::form::Form;
use super::name::{Banned, Hint};
use super::scope::{HEDGE, PLACES, Scope, is_path};
use super::sentence::{Spans, slug, wording};

pub const NEVER: &str =
    "(?:never(?:~ever)?|(?:do~not|don't|dont)(?:~ever)?|(?:must|should|shall|may)~(?:not|never)
    |mustn't|shouldn't|cannot|avoid|stop|refrain~from)";
pub const OPENING: &str = r"^(?:(?P<before>(?:in|inside|within|under|for|to|outside|when|where|if|unless)\b[^,;]*),~)?
    (?:(?:please|you|we|always|(?:new~)?code)~)*";
const VERB: &str = "(?P<verb>us(?:e|ing)|call(?:ing)?|invok(?:e|ing)|import(?:ing)?(?:~from)?|add(?:ing)?|introduc(?:e|ing)
    |writ(?:e|ing)|leav(?:e|ing)|commit(?:ting)?|generate|access(?:ing)?|(?:rely|depend)(?:ing)?~on|(?:the~)?use~of|calls~to)";
const NAMES: &str = r"(?:(?:the|a|any|new|raw|bare|plain|direct|global|built-?in|deprecated|legacy|old|stdlib)~)*(?P<names>¶)
    (?:~(?P<noun>calls?|functions?|methods?|macros?|statements?|keyword|operator|types?|class|decorators?|annotations?
    |casting|casts?|clauses?|syntax|hooks?|comments?|blocks?|loops?|modules?|library|packages?|crates?|imports?)\b)?";
const USE: &str = "(?P<choice>use|prefer|favou?r|call|import|choose)";

/// A lead-in such as "Never use:", as the words to put before each item of its list.
pub fn lead_in(heading: &str) -> Option<(String, &str)> {
    let found = wording!(
        r"^(?:{NEVER}(?:~{VERB})?(?:~(?:any~of~)?(?:these|the~following))?
        |(?:the~following~|these~)?(?:\w+~)?(?:are~)?(?:banned|forbidden|prohibited|disallowed))
        (?:~(?P<noun>apis|calls|functions|methods|macros|imports|modules|libraries|packages|crates))?
        (?P<after>~(?:in|inside|outside|under|unless|except|when)\b.*?)?:?$"
    )
    .captures(heading)?;
    let verb = match found.name("verb") {
        Some(verb) if !verb.as_str().to_lowercase().starts_with("us") => verb.as_str(),
        _ if wording!("imports|modules|libraries|packages|crates").is_match(heading) => "import",
        _ if wording!("calls|functions|methods").is_match(heading) => "call",
        _ => "use",
    };
    Some((format!("Never {verb} "), found.name("after").map_or("", |after| after.as_str())))
}

/// `is_negated`: it stands under a heading such as "Don't", so only a ban means what it says.
pub fn read(sentence: &str, spans: &Spans, is_negated: bool) -> Option<Form> {
    let bans = [
        wording!("{OPENING}(?:{PLACES}~|(?P<tests>tests)~)?{NEVER}~(?:directly~)?{VERB}~{NAMES}(?P<after>.*)"),
        wording!("{OPENING}(?:avoid|never|no)~{NAMES}(?P<after>.*)"),
        wording!(
            "{OPENING}(?:(?:the~)?{VERB}~)?{NAMES}~(?:(?:is|are)~(?:strictly~)?
            (?:banned|forbidden|prohibited|disallowed|not~(?:allowed|permitted)|off-limits|(?P<soft>deprecated|discouraged))
            |(?:must|should|may)~(?:not|never)~be~(?P<done>used|called|imported))(?P<after>.*)"
        ),
    ];
    let replacements = [
        wording!(
            "{OPENING}{USE}~(?P<good>[^;:—]+?),?~\\(?(?P<link>instead~of|rather~than|in~place~of|over|(?:and~)?(?:not|never))
            ~(?:{VERB}~)?{NAMES}\\)?(?P<after>.*)"
        ),
        wording!("{OPENING}(?:instead~of|rather~than)~(?:{VERB}~)?{NAMES}(?P<after>.*?,?~{USE}~.*)"),
        wording!("{OPENING}replace~{NAMES}~with~(?P<good>¶)(?P<after>.*)"),
        wording!("{OPENING}{USE}~(?P<good>[^;:—]+?)(?:[;,]|~?[—–-])~?{NEVER}~(?:{VERB}~)?{NAMES}(?P<after>.*)"),
        wording!("{OPENING}only~{VERB}~{NAMES}~(?:in|inside|from|under)~(?P<only>¶)(?P<after>.*)"),
        wording!(
            "{OPENING}(?:{VERB}~)?{NAMES}~(?:(?:may|must|should|can)~only~be~(?P<done>used|called|imported)
            |is~only~allowed|is~allowed~only|only)~(?:in|inside|from|under)~(?P<only>¶)(?P<after>.*)"
        ),
        wording!("{OPENING}only~(?P<only>¶)~(?:may|can|should)~{VERB}~{NAMES}(?P<after>.*)"),
    ];
    let forms = bans.iter().chain(replacements.iter().filter(|_| !is_negated));
    forms.filter_map(|form| form.captures(sentence)).find_map(|found| understand(&found, spans))
}

fn understand(found: &Captures, spans: &Spans) -> Option<Form> {
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let (names, good) = (spans.within(part("names")), part("good"));
    let words = [part("verb"), part("noun"), part("done"), part("choice")].join(" ");
    let hint = match () {
        () if wording!("import|depend|module|library|package|crate").is_match(&words) => {
            Hint::Import
        }
        () if wording!("call|invok|function|method|macro").is_match(&words) => Hint::Call,
        () => Hint::None,
    };
    // "Import `A` from `b`" says where `A` lives, unless `b` is a folder and `A` a module.
    if let Some(from) = wording!("^~from~(?:the~)?(§)").captures(part("after")) {
        let is_symbol = names.iter().any(|name| name.starts_with(char::is_uppercase));
        if hint == Hint::Import && (is_symbol || !is_path(&spans.within(&from[1])[0])) {
            return None;
        }
    }
    let mut scope = Scope::read(part("before"), part("after"), spans)?;
    for (list, name) in [(&mut scope.within, "places"), (&mut scope.outside, "only")] {
        let places = spans.within(part(name));
        if !places.iter().all(|place| is_path(place)) || !places.is_empty() && !list.is_empty() {
            return None;
        }
        list.extend(places);
    }
    scope.doubt_if(!part("soft").is_empty(), "it only discourages");
    scope.tests = scope.tests.or(found.name("tests").map(|_| true));
    // In "use `a` for retries instead of `b`", `b` is wrong only for retries.
    let has_purpose =
        wording!(r"\b(?:for|to|in|inside|on|with|when|where|if|as|at|only|that)\b").is_match(good);
    let is_over = part("link").eq_ignore_ascii_case("over");
    if is_over && (has_purpose || !wording!("prefer|favo|choose|use").is_match(part("choice"))) {
        return None;
    }
    scope.doubt_if(has_purpose, HEDGE);
    let is_bare_new = |name: &String| name.starts_with("new ") && name.ends_with("()");
    scope.doubt_if(names.iter().any(is_bare_new), "it may mean only the call with no arguments");
    let advice = wording!(r"\b(?:use|prefer|call|import)\b(.*)").captures(part("after"));
    let replacements = spans.within(&(good.to_owned() + advice.as_ref().map_or("", |it| &it[1])));
    if names.iter().any(|name| replacements.contains(name)) {
        return None;
    }
    let banned = Banned { names, replacements, hint };
    Some(Form {
        id: slug(&format!("no {}", banned.names.join(" "))),
        sort: "a banned name",
        scope,
        detectors: Box::new(move |target, home| banned.detectors(target, home)),
    })
}

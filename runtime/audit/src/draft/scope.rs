//! Where a rule holds. Each word that qualifies it is understood, or left for a model to weigh.

use super::sentence::{Spans, is_hedged, wording};

#[derive(Clone, Default)]
pub struct Scope {
    pub within: Vec<String>,
    pub outside: Vec<String>,
    /// Only in tests, or only outside them.
    pub tests: Option<bool>,
    pub in_loops: bool,
    pub in_async: bool,
    /// Why the match alone cannot decide.
    pub doubt: Option<&'static str>,
}

pub const HEDGE: &str = "it has a condition or an exception";

const IN: &str = "(?:in|inside|within|under|from|for|across|throughout)";
const OUT: &str = "(?:outside(?:~of)?|(?:except|other~than)(?:~(?:in|inside|under|for))?)";
pub const PLACES: &str =
    "(?:the~)?(?:(?:any~)?(?:files?|code|modules?|anything)~(?:in|under)~)?(?P<places>¶)
    (?:~(?:director(?:y|ies)|folders?|packages?|crates?|layer|files?|code))?";
const TESTS: &str = r"(?:unit~)?(?:tests|test~(?:code|files?))\b";

impl Scope {
    /// Reads what stands before and after a rule's core. `None`: that changes what the core means.
    pub fn read(before: &str, after: &str, spans: &Spans) -> Option<Scope> {
        let mut scope = Scope::default();
        let rest = scope.take_known(before, spans);
        if !rest.trim_matches([',', ' ']).is_empty() {
            scope = Scope { doubt: Some(HEDGE), ..Scope::default() };
        }
        let unqualified = scope.clone();
        let rest = scope.take_known(after, spans).trim_start();
        let is_aside = wording!(
            r"^(?:$|[;:(—–]|--?~|,?~?(?:because|since|as~(?:it|they|this)|so~that|which|to~(?:avoid|prevent|keep))\b
            |,~(?:always~)?(?:use|prefer|call|import|opt|it|they)\b)"
        );
        let excepts = wording!(r"^,?~?(?:unless|except|if|when|whenever|where|wherever|without)\b");
        let qualifies = wording!(
            r"^,?~?(?:{IN}|{OUT}|on|to|with|at|after|before|during|while|until|by|that|but|or|and)\b"
        );
        if is_aside.is_match(rest) {
            let narrows = wording!(r"^\(.*\)~\w|^\({IN}\b|\b(?:in|inside|under)~(?:the~)?§");
            scope.doubt_if(is_hedged(rest) || narrows.is_match(rest), HEDGE);
        } else if excepts.is_match(rest) {
            scope.doubt = Some(HEDGE);
        } else if qualifies.is_match(rest) {
            // What follows may widen what was taken, as in "in tests or scripts".
            scope = Scope { doubt: Some(HEDGE), ..unqualified };
        } else {
            return None;
        }
        Some(scope)
    }

    pub fn doubt_if(&mut self, is_so: bool, why: &'static str) {
        self.doubt = self.doubt.or(is_so.then_some(why));
    }

    /// Takes the qualifiers that a plan can express from the start of `text`, and gives the rest.
    fn take_known<'t>(&mut self, mut text: &'t str, spans: &Spans) -> &'t str {
        let known = wording!(
            r"^,?~?(?:(?:directly|anywhere|ever|at~all|instead)\b
            |(?:(?P<out>{OUT})|{IN})~{PLACES}
            |(?P<product>{OUT}~{TESTS}|{IN}~(?:non-test|production)(?:~(?:{languages}))?~code\b)
            |(?P<tests>{IN}~{TESTS})
            |(?P<loops>(?:in|inside|within)~(?:loops|a~loop)\b)
            |(?P<async>{IN}~(?:an~)?async~(?:functions?|code)\b)
            |{IN}~(?:(?:the|this|our|any|all|new|committed|your)~)+(?:codebase|code|repository|repo|project)\b
            |{IN}~(?:new~)?(?:{languages})(?:~(?:code|files?))?\b)",
            languages = super::language::names().collect::<Vec<_>>().join("|")
        );
        while let Some(found) = known.captures(text) {
            let has = |name| found.name(name).is_some();
            if let Some(places) = found.name("places") {
                let places = spans.within(places.as_str());
                let list = if has("out") { &mut self.outside } else { &mut self.within };
                if !list.is_empty() || !places.iter().all(|place| is_path(place)) {
                    break;
                }
                *list = places;
            }
            if has("tests") || has("product") {
                self.tests = Some(has("tests"));
            }
            self.in_loops |= has("loops");
            self.in_async |= has("async");
            text = &text[found[0].len()..];
        }
        text
    }

    /// Headings and lead-ins may confine what stands beneath them.
    pub fn confine(&mut self, headings: &[String], spans: &Spans, has_globs: bool) {
        let of_tests = wording!(
            r"^(?:\d+\W*)?(?:in~|for~|writing~|when~writing~)?(?:unit~)?(?:tests?|testing)
            (?:~(?:code|files|rules|style|guidelines|conventions))?:?$"
        );
        let of_a_part = wording!(
            r"^(?:in|inside|within|for|when|while|if|on|during)\b|§|\w/(?:~|$)|\b(?:test\w*|front-?end|back-?end|server|client
            |browser|migrations?|scripts?|handlers?|components?|views?|models?|controllers?|services?|workers?|plugins?
            |cli|api|ui|sdk|core|layer|crate|package|library|production|async\w*|hot|performance|except\w*|unless|only)\b"
        );
        for heading in headings {
            let place = wording!("^(?:{IN}~)?{PLACES}:?$").captures(heading);
            let places = place.map_or(Vec::new(), |found| spans.within(&found["places"]));
            if of_tests.is_match(heading) {
                self.tests = self.tests.or(self.within.is_empty().then_some(true));
            } else if !places.is_empty() && places.iter().all(|place| is_path(place)) {
                if self.within.is_empty() && !has_globs {
                    self.within = places;
                }
            } else {
                self.doubt_if(of_a_part.is_match(heading), "its heading may confine it");
            }
        }
    }
}

/// Whether a span names files beyond doubt, rather than a module or a member.
pub fn is_path(span: &str) -> bool {
    let is_file = wording!(
        r"\.(?:py|pyi|[cm]?[jt]sx?|go|rs|java|json|toml|ya?ml|lock|md|txt|sum|sql|proto|snap|css|html|sh)$
        |^\.env$|/$|/\*|^\*\.|^(?:\./|src/|lib/|packages/|crates/|apps?/|internal/|pkg/|cmd/|tests?/)"
    );
    wording!(r"^[a-z0-9_./*-]+$").is_match(span)
        && span.contains(char::is_alphanumeric)
        && !span.contains("..")
        && is_file.is_match(span)
}

/// A path of prose as a glob. It counts from the root if the tree has it there.
pub fn glob(path: &str, tree: &[&str]) -> String {
    let path = path.trim_start_matches("./").trim_start_matches('/');
    let glob = if path.ends_with('/') { format!("{path}**") } else { path.to_owned() };
    let fixed = path.split('*').next().unwrap_or_default();
    let is_rooted = tree.iter().any(|file| file.starts_with(fixed));
    if is_rooted || !glob.contains('/') { glob } else { format!("**/{glob}") }
}

/// A file with this suffix that the glob may take.
pub fn sample_path(glob: &str, suffix: &str) -> String {
    let path = wording!(r"\{{([^,}}]*)[^}}]*\}}").replace_all(glob, |choices: &regex::Captures| {
        let has_suffix = choices[0].split(['{', ',', '}']).any(|choice| choice == suffix);
        if has_suffix { suffix } else { &choices[1] }.to_owned()
    });
    let path = path.replace("**/", "");
    let path = path.trim_start_matches("./").trim_matches('/');
    let name = path.rsplit('/').next().unwrap_or_default();
    let path = match name {
        _ if name.contains('.') => path.to_owned(),
        "*" | "**" => format!("{}example.{suffix}", &path[..path.len() - name.len()]),
        _ => format!("{path}/example.{suffix}"),
    };
    path.replace("**", "*").replace('*', "example")
}

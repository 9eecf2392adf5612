//! What a sentence was understood to say, and the rule that says the same.

use std::sync::Arc;

use noticer_languages::Tree;

use super::language::Target;
use super::scope::{Scope, glob};
use super::write::{Draft, quote};

pub struct Form {
    pub id: String,
    /// What sort of rule it is, such as "a banned name".
    pub sort: &'static str,
    pub scope: Scope,
    pub detectors: Detectors,
}

/// The ways to say it in a language, best first. It is given the path of the examples.
pub type Detectors = Box<dyn Fn(Target, &str) -> Vec<Detector>>;

#[derive(Clone, Default)]
pub struct Detector {
    /// Any of them is a match.
    pub predicates: Vec<String>,
    pub flags: Vec<String>,
    pub passes: Vec<String>,
}

impl Detector {
    pub fn new(predicate: String, flags: String, passes: String) -> Detector {
        Detector { predicates: vec![predicate], flags: vec![flags], passes: vec![passes] }
    }

    /// One that finds what any of them finds.
    pub fn any(detectors: impl IntoIterator<Item = Detector>) -> Option<Detector> {
        detectors.into_iter().reduce(|mut all, one| {
            for (list, more) in [
                (&mut all.predicates, one.predicates),
                (&mut all.flags, one.flags),
                (&mut all.passes, one.passes),
            ] {
                let new: Vec<_> = more.into_iter().filter(|it| !list.contains(it)).collect();
                list.extend(new);
            }
            all
        })
    }
}

/// Puts `body` in place of a template's `BODY`, each line with that one's indentation.
pub fn nest(template: &str, body: &str) -> String {
    let line = template.lines().find(|line| line.contains("BODY")).unwrap_or_default();
    let indented = body.replace('\n', &format!("\n{}", line.replace("BODY", "")));
    template.replace("PARAMETERS", "").replace("BODY", &indented)
}

impl Target {
    /// A statement that uses the value.
    pub fn using(self, value: &str) -> String {
        self.book.variable.replace("VALUE", value)
    }

    pub fn parses(self, code: &str) -> bool {
        let code = Arc::new(format!("{code}\n"));
        (self.language.dialects.iter())
            .any(|dialect| Tree::parse(dialect, code.clone(), false).errors().next().is_none())
    }
}

impl Form {
    /// `blank` with a `match` and examples for one language, in each way that there is.
    pub fn drafts(&self, target: Target, blank: &Draft, tree: &[&str]) -> Vec<Draft> {
        let (scope, mut blank) = (&self.scope, blank.clone());
        let globs =
            |paths: &[String]| paths.iter().map(|path| glob(path, tree)).collect::<Vec<_>>();
        let (within, outside) = (globs(&scope.within), globs(&scope.outside));
        let mut conditions = Vec::new();
        if blank.files.is_empty() {
            blank.files.clone_from(&within);
        } else if !within.is_empty() {
            let likes: Vec<_> =
                within.iter().map(|it| format!("path like {}", quote(it))).collect();
            conditions.push(format!("({})", likes.join(" or ")));
        }
        let narrowest = if within.is_empty() { &blank.files } else { &within };
        let home = match target.path_among(narrowest) {
            Some(path) => path,
            None if narrowest.iter().all(|glob| glob.starts_with('!')) => {
                format!("example.{}", target.suffix())
            }
            None => return Vec::new(),
        };
        blank.files.extend(outside.iter().map(|glob| format!("!{glob}")));
        let in_tests = |path: &str| match path.rsplit_once('/') {
            Some((folder, name)) => format!("{folder}/tests/{name}"),
            None => format!("tests/{path}"),
        };
        let mut elsewhere: Vec<_> = target.path_among(&outside).into_iter().collect();
        let home = match scope.tests {
            Some(true) if blank.files.is_empty() => {
                elsewhere.push(home.clone());
                in_tests(&home)
            }
            Some(true) => in_tests(&home),
            Some(false) => {
                elsewhere.push(in_tests(&home));
                home
            }
            None => home,
        };
        conditions.extend(
            scope.tests.map(|only| if only { "" } else { "not " }.to_owned() + "test-code"),
        );
        let mut frames = Vec::new();
        if scope.in_loops {
            conditions.push("locally inside loop".to_owned());
            frames.push(target.book.repetition);
        }
        if scope.in_async {
            conditions.push("locally inside (function where async)".to_owned());
            frames.push(target.book.async_function);
        }
        let names_file = !blank.files.is_empty() || scope.tests.is_some();
        let example = |path: &str, code: &str| {
            let preamble = target.book.preamble;
            let keyword = preamble.split_inclusive(' ').next().unwrap_or_default();
            let preamble = if code.contains(keyword) { "" } else { preamble };
            if let Some(name) = code.strip_prefix("=== ") {
                let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
                (None, format!("=== {folder}{name}{preamble}"))
            } else if names_file || code.contains("\n=== ") {
                (None, format!("=== {path}\n{preamble}{code}"))
            } else {
                (Some(target.language.name), format!("{preamble}{code}"))
            }
        };
        let draft = |detector: Detector| {
            let framed = |code: &String| {
                example(&home, &frames.iter().fold(code.clone(), |code, frame| nest(frame, &code)))
            };
            let bad = &detector.flags[0];
            let unframed = (!frames.is_empty()).then(|| example(&home, bad));
            let away =
                elsewhere.iter().filter(|_| !bad.contains("\n=== ")).map(|it| example(it, bad));
            Draft {
                predicate: predicate(&detector.predicates, &conditions),
                languages: vec![target.language.name],
                flags: detector.flags.iter().map(framed).collect(),
                passes: detector.passes.iter().map(framed).chain(unframed).chain(away).collect(),
                ..blank.clone()
            }
        };
        (self.detectors)(target, &home).into_iter().map(draft).collect()
    }
}

fn predicate(any: &[String], conditions: &[String]) -> String {
    let is_compound = |it: &str| [" where ", " or ", " and "].iter().any(|word| it.contains(word));
    let closed = |it: &String| if is_compound(it) { format!("({it})") } else { it.clone() };
    let sites = match any {
        [only] => only.clone(),
        _ => any.iter().map(closed).collect::<Vec<_>>().join("\n    or "),
    };
    match conditions {
        [] => sites,
        _ => format!("{} where {}", closed(&sites), conditions.join(" and ")),
    }
}

//! What a name in backticks is in a language: a call, a member, a type, a module or a keyword.

use super::form::Detector;
use super::language::{Target, lists};
use super::scope::{is_path, sample_path};
use super::sentence::wording;
use super::write::quote;

pub struct Banned {
    pub names: Vec<String>,
    /// What the prose recommends, which no draft may flag.
    pub replacements: Vec<String>,
    pub hint: Hint,
}

/// What the words around the names say that they are.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    None,
    Call,
    Import,
}

/// How much a name takes in. The widest reading that spares the replacements is the one meant.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    /// Methods of that name, and submodules.
    Wide,
    AnyArguments,
    Exact,
}

const NAME: &str = r"[a-z_]\w*(?:(?:\.|::)[a-z_]\w*)*";

impl Banned {
    pub fn detectors(&self, target: Target, home: &str) -> Vec<Detector> {
        let at = |width| {
            let each = self.names.iter().map(|name| self.detector(name, width, target, home));
            let mut all = Detector::any(each.collect::<Option<Vec<_>>>()?)?;
            let is_import = all.predicates[0].starts_with("import");
            let good = self.replacements.iter().map(|good| match is_import {
                true => import(target, good),
                false if wording!("^{NAME}$").is_match(good) => target.using(&format!("{good}(b)")),
                false => target.using(&as_code(good)),
            });
            let good: Vec<_> = good.filter(|code| target.parses(code)).collect();
            if !good.is_empty() {
                all.passes = good;
            }
            Some(all)
        };
        [Width::Wide, Width::AnyArguments, Width::Exact].into_iter().filter_map(at).collect()
    }

    fn detector(&self, name: &str, width: Width, target: Target, home: &str) -> Option<Detector> {
        let book = target.book;
        let finds =
            |predicate, code: &str| Detector::new(predicate, code.into(), target.using("b"));
        if let Some((_, predicate, code)) = target.construct(name) {
            return Some(finds((*predicate).to_owned(), code));
        }
        if is_path(name) {
            let is_folder = self.hint == Hint::Import && !name.contains('.');
            return is_folder.then(|| layer(name, target, home));
        }
        let is_listed = |name: &String| lists(book.modules, name);
        let is_module = self.hint == Hint::Import
            || lists(book.modules, name)
            || wording!(r"^(?:@[\w-]+|[\w-]+\.(?:com|org|in|io))/").is_match(name)
            || wording!(r"(?-i:^[a-z_-]+$)").is_match(name)
                && self.replacements.iter().any(is_listed)
                && !lists(book.functions, name)
                && !lists(book.methods, name);
        if is_module && self.hint != Hint::Call && wording!(r"^@?\w[\w./:-]*$").is_match(name) {
            let is_symbol = wording!(r"(?-i:^[A-Z]|^[a-z]+[A-Z])\w*$").is_match(name);
            let regex = and_below(name, target);
            let test = match width {
                _ if is_symbol => return None,
                Width::Wide => format!("module matches {regex} or imported matches {regex}"),
                _ => format!("module == {}", quote(name)),
            };
            return Some(finds(format!("import where {test}"), &import(target, name)));
        }
        if let Some(found) = wording!(r"^@({NAME})(?:\(\))?$").captures(name) {
            let last = found[1].rsplit('.').next()?;
            let function = super::form::nest(book.function, &target.using("b"));
            let class = book.named.iter().find(|it| it.0 == "class");
            let decorated = class.map_or(function, |it| it.2.replace("NAME", "A"));
            let predicate = format!("decorator where name == {}", quote(last));
            return Some(finds(predicate, &format!("{name}\n{decorated}")));
        }
        if wording!(r"^\w+=\w+$").is_match(name) {
            return Some(finds(format!("`{name}`"), &target.using(&format!("f({name})"))))
                .filter(|_| !name.starts_with(char::is_uppercase));
        }
        let call = wording!(
            r"^(?P<lead>new~|\.)?(?P<callee>{NAME})(?P<bang>!)?(?:\((?P<arguments>[^()`$]*)\))?;?$"
        );
        let found = call.captures(name).filter(|_| !name.contains("prototype"))?;
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let (lead, callee, bang) = (part("lead"), part("callee"), part("bang"));
        let is_qualified = callee.contains(['.', ':']);
        let is_called = found.name("arguments").is_some()
            || !bang.is_empty()
            || self.hint == Hint::Call
            || lists(book.functions, callee)
            || lists(book.methods, callee);
        if !is_called {
            let (call, value) = (format!("`{callee}($$$)`"), format!("`{callee}`"));
            return match () {
                () if !lead.is_empty() => None,
                () if is_qualified => {
                    let mut predicates =
                        vec![call.clone(), format!("{value} where not directly inside {call}")];
                    // A type or a package is mostly seen in an import, where that is no string.
                    let is_imported =
                        wording!(r"(?-i:^[a-z0-9_.:]+[.:][A-Z][a-z]|^[a-z]+(?:\.[a-z]+){{2,}}$)")
                            .is_match(callee)
                            && !import(target, callee).contains(['"', '\'']);
                    if is_imported {
                        predicates.push(format!(
                            "import where imported matches {}",
                            and_below(callee, target)
                        ));
                    }
                    Some(Detector {
                        predicates,
                        ..finds(call, &target.using(&format!("{callee}(b)")))
                    })
                }
                () if wording!("(?-i:^[A-Z][a-z]|^[a-z]+[A-Z][a-z])").is_match(callee)
                    && !is_literal(callee) =>
                {
                    let predicate = format!("identifier where text == {}", quote(callee));
                    Some(finds(predicate, &target.using(&format!("{callee}.b"))))
                }
                // It may as well be a program, a branch or a setting.
                () => None,
            };
        }
        let (pattern, arguments) = arguments(part("arguments"), width)?;
        let head = format!("{lead}{callee}{bang}");
        let code = target.using(&as_code(&format!("{head}({arguments})")));
        let is_free =
            is_qualified || lists(book.functions, callee) || !lead.is_empty() || !bang.is_empty();
        let predicate = match lead {
            "." => format!("`$_{head}({pattern})`"),
            _ if is_free || width != Width::Wide => format!("`{head}({pattern})`"),
            _ if pattern == "$$$" => format!("call where name == {}", quote(callee)),
            _ => format!("`{head}({pattern})` or `$_.{head}({pattern})`"),
        };
        Some(finds(predicate, &code))
    }
}

/// The arguments as a pattern and as code, unless it is unclear which of them stand for any.
fn arguments(written: &str, width: Width) -> Option<(String, String)> {
    let written: Vec<_> = written.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
    let is_rest = |it: &str| matches!(it, "..." | ".." | "…");
    if written.iter().all(|it| is_rest(it)) {
        let is_exact = width == Width::Exact && written.is_empty();
        return Some((if is_exact { "" } else { "$$$" }.to_owned(), String::new()));
    }
    let each = written.iter().map(|&argument| match argument {
        _ if is_rest(argument) => Some(("$$$", "b")),
        _ if wording!("^[a-z]$").is_match(argument) => Some(("$_", argument)),
        _ => is_literal(argument.rsplit('=').next()?).then_some((argument, argument)),
    });
    let (mut pattern, code): (Vec<_>, Vec<_>) = each.collect::<Option<_>>()?;
    if !pattern.contains(&"$$$") && pattern.iter().all(|it| it.contains('=')) {
        pattern.insert(0, "$$$");
    }
    Some((pattern.join(", "), code.join(", ")))
}

fn is_literal(code: &str) -> bool {
    wording!(r"^(?:\d+|true|false|none|null|nil)$").is_match(code)
}

/// Code of prose, such as `.expect(...)`, as an expression.
fn as_code(span: &str) -> String {
    let span = wording!(r"\.\.\.?|…").replace_all(span, "b");
    if span.starts_with('.') { format!("b{span}") } else { span.into_owned() }
}

/// A regex for a module and those below it.
fn and_below(module: &str, target: Target) -> String {
    let below = regex::escape(target.language.separator);
    format!("/^{}($|{below})/", regex::escape(module).replace('/', r"\/"))
}

fn import(target: Target, module: &str) -> String {
    target.book.import.replace("NAME", module)
}

/// An import of any file in a folder.
fn layer(path: &str, target: Target, home: &str) -> Detector {
    let folder = path.trim_end_matches(['*', '/']).trim_start_matches('/');
    let sample = sample_path(folder, "x").replace("/example.x", "");
    let code = (target.book.local_import.replace("UP", &"../".repeat(home.matches('/').count())))
        .replace("FILE", home)
        .replace("DOTTED", &sample.replace('/', "."))
        .replace("FOLDER", &sample);
    // The folder's own files may import one another.
    let glob = quote(&format!("**/{folder}/**"));
    let predicate = format!("import where target.path like {glob} and not path like {glob}");
    Detector::new(predicate, code, import(target, "other"))
}

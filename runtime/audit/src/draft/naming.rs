//! Sentences that give things a letter case, such as "Classes are PascalCase".

use super::form::{Detector, Form};
use super::language::{Target, lists, names};
use super::limit::core;
use super::scope::Scope;
use super::sentence::{Spans, slug};

struct Style {
    spellings: &'static str,
    /// Matches the names that break it.
    wrong: &'static str,
    bad: &'static str,
    good: &'static str,
}

/// "CamelCase" is left out, since people mean either of two styles by it.
static STYLES: [Style; 5] = [
    Style {
        spellings: "kebab-case",
        wrong: "/[A-Z]|[A-Za-z0-9]_+[A-Za-z0-9]/",
        bad: "loadUser",
        good: "load-user",
    },
    Style {
        spellings: "snake_case lower_snake_case",
        wrong: "/[A-Z]/",
        bad: "loadUser",
        good: "load_user",
    },
    Style {
        spellings: "camelCase lowerCamelCase",
        wrong: "/^[_#$]*[A-Z]|[A-Za-z0-9]_+[A-Za-z0-9]/",
        bad: "load_user",
        good: "loadUser",
    },
    Style {
        spellings: "PascalCase UpperCamelCase CapWords",
        wrong: "/^_*[a-z]|[A-Za-z0-9]_+[A-Za-z0-9]/",
        bad: "load_user",
        good: "LoadUser",
    },
    Style {
        spellings: "UPPER_SNAKE_CASE SCREAMING_SNAKE_CASE UPPER_CASE UPPERCASE ALL_CAPS CONSTANT_CASE",
        wrong: "/[a-z]/",
        bad: "loadUser",
        good: "LOAD_USER",
    },
];

const THINGS: &str = "function method class type interface enum variant struct trait variable parameter constant file";
/// Things that a convention may also name, and of which the draft then says nothing.
const OTHERS: &str = "module package directory directorie folder object instance property propertie field attribute component";
const FILLER: &str = "use uses using for name names named naming when in with be is are must should always all and the a write written";

pub fn read(sentence: &str, spans: &Spans) -> Option<Form> {
    let (before, core, after) = core(sentence);
    let text = spans
        .unmask(core)
        .replace("filename", "file name")
        .replace("num members", "num_variants")
        .replace("num values", "num_variants");
    let words = text.split([' ', ',', '`', ':', '/', '&']).filter(|word| !word.is_empty());
    // Each style goes with the things after it, or with those before it if the sentence starts with one.
    let (mut styles, mut groups, mut is_partial) = (Vec::new(), vec![Vec::new()], false);
    for word in words {
        let lower = word.to_lowercase().replace("enum_", "");
        let is_form = |it: &&str| ["", "s", "es"].iter().any(|end| lower == format!("{it}{end}"));
        if let Some(style) = STYLES.iter().find(|style| lists(style.spellings, word)) {
            styles.push(style);
            groups.push(Vec::new());
        } else if let Some(thing) = THINGS.split(' ').chain(OTHERS.split(' ')).find(is_form) {
            is_partial |= lists(OTHERS, thing);
            groups.last_mut()?.push(thing);
        } else if !lists(FILLER, &lower) && !names().any(|name| name == word) {
            return None;
        }
    }
    // "Class methods" and "type parameters" are one thing, not two.
    let is_compound = super::sentence::wording!(
        r"\b(?:function|method|class|type|interface|enum|struct|trait|module|package|object|instance|file|component|constant)
        ~(?:function|method|class|type|variable|param|constant|field|attribute|propert|file|component|variant|interface)
        |\bin~(?:a~|the~)?(?:function|method|class|interface|enum|struct|trait|module|package|file|component)"
    );
    let spare = if groups[0].is_empty() { groups.remove(0) } else { groups.pop()? };
    if !spare.is_empty()
        || groups.iter().any(Vec::is_empty)
        || is_compound.is_match(&text.replace("num variant", ""))
    {
        return None;
    }
    let pairs = styles.into_iter().zip(groups);
    let pairs: Vec<_> =
        pairs.flat_map(|(style, things)| things.into_iter().map(move |it| (it, style))).collect();
    let things: Vec<_> =
        pairs.iter().map(|(thing, _)| *thing).filter(|it| lists(THINGS, it)).collect();
    Some(Form {
        id: slug(&format!("{} name case", things.join(" "))),
        sort: if is_partial { "a naming convention, in part" } else { "a naming convention" },
        scope: Scope::read(before, after, spans)?,
        detectors: Box::new(move |target, _| {
            let each = pairs.iter().filter(|(thing, _)| lists(THINGS, thing));
            let each = each.map(|(thing, style)| detector(thing, style, target));
            each.collect::<Option<Vec<_>>>().and_then(Detector::any).into_iter().collect()
        }),
    })
}

fn detector(thing: &str, style: &Style, target: Target) -> Option<Detector> {
    if thing == "file" {
        // Only what stands before the first dot has the style.
        let named = |stem| format!("=== {stem}.{}\n", target.suffix());
        let wrong = style.wrong.trim_matches('/').split('|');
        let wrong =
            wrong.map(|it| if it.starts_with('^') { it.to_owned() } else { format!("^[^.]*{it}") });
        let predicate =
            format!("file where name matches /{}/", wrong.collect::<Vec<_>>().join("|"));
        return Some(Detector::new(predicate, named(style.bad), named(style.good)));
    }
    let (_, sites, code) = target.book.named.iter().find(|named| named.0 == thing)?;
    let link = if sites.contains(" where ") { "and" } else { "where" };
    // A variable in capitals is a constant.
    let constants = if thing == "variable" { " and name matches /[a-z]/" } else { "" };
    let predicate = format!("{sites} {link} name matches {}{constants}", style.wrong);
    Some(Detector::new(
        predicate,
        code.replace("NAME", style.bad),
        code.replace("NAME", style.good),
    ))
}

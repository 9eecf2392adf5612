//! What English wording says about a text: whether it directs, goes on from the last, or is no rule.

const VERBS: &str = "add|aim|always|annotate|apply|assert|avoid|be|call|catch|check|choose|close|consider|convert|copy|create|declare|define|\
    delete|do|document|enforce|ensure|exit|export|extract|favou?r|fix|flag|follow|give|group|handle|implement|import|include|inject|keep|leave|limit|\
    log|make|mark|minimi[sz]e|mock|move|name|never|no|omit|only|pass|place|prefer|prefix|prioriti[sz]e|provide|put|raise|reduce|reject|remove|replace|\
    return|reuse|separate|set|sort|specify|split|start|stick|store|strive|throw|treat|try|update|use|validate|verify|wait|wrap|write";
const MODALS: &str = "must|should|shall|never|always|avoid|prefer|preferred|don['’]t|do not|may not|shouldn['’]t|mustn['’]t|needs? to|ha(?:ve|s) to|requires?|required|\
    forbidden|banned|prohibited|disallowed|discouraged|not (?:allowed|permitted)|mandatory|ensure|make sure|be wary|recommend(?:ed)?|we (?:use|follow)|at most|no more than|belongs? in|go(?:es)? in|\
    (?:camel|pascal|snake|kebab)[_ -]?case|(?:is|are) (?:named|prefixed)|(?:under|than|to) [0-9]+ (?:lines|characters)";
const TOOLS: &str = r"npm|npx|pnpm|yarn|bunx?|deno|node|cargo|go|make|just|mvn|gradle|pip3?|uvx?|poetry|python3?|pytest|tox|nox|ruff|pre-commit|docker|git|gh|cd|bazel|dotnet|bundle|golangci-lint";

pub fn newlines(text: &str) -> u32 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u32
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Without a number such as `2.1` before it.
pub fn unnumbered(text: &str) -> &str {
    &text[regex!(r"^\d+(?:\.\d+)*\.\d* +").find(text).map_or(0, |number| number.end())..]
}

fn has_modal(text: &str) -> bool {
    regex!(r"(?i)(?:^|[\s(—])(?:", MODALS, r")(?:$|[\s,.:;])").is_match(text)
}

/// Whether it starts with an order, perhaps after a label or a condition.
fn is_imperative(text: &str) -> bool {
    regex!(r"(?i)^(?:[^\w`]*|.{1,60}?(?::| [—–-]|—) ?|(?:if|when|whenever|for|in|before|after|where|while|unless|therefore|so)\b.*, (?:then )?)(?:please |also )?(?:", VERBS, r") \S").is_match(text)
}

pub fn is_directive(text: &str) -> bool {
    has_modal(text) || is_imperative(text) || text.starts_with(['❌', '✅'])
}

/// A heading that is a rule, unlike "Import Ordering" or "What to avoid".
pub fn is_rule_heading(text: &str) -> bool {
    let orders = regex!(
        r"(?i)^\W*(?:always|avoid|don['’]t|do not|never|no|prefer|use|keep|omit|reduce|handle|verify) \S|\w (?:must|should) \w"
    );
    orders.is_match(text)
        && !regex!(r"(?i)^use (?:cases?|of)\b|^\W*what ").is_match(text)
        && !points_ahead(text)
}

/// A lead-in that is incomplete without its list.
pub fn points_ahead(text: &str) -> bool {
    regex!(r"(?i)\b(?:these|following|follows|below|this:?$)").is_match(text)
        || text.ends_with(':') && text.split(' ').count() < 6
}

/// An exception, a reason or an example, which belongs to the rule before it.
pub fn goes_on(text: &str) -> bool {
    const STARTS: &str = r"(?i)^\W*(?:(?:the )?(?:only |one |sole )?(?:valid )?exceptions?|except|unless|but|however|otherwise|instead,|why|because|reason|rationale|since|this|that|these|it|they|note|see|e\.g|i\.e|for (?:example|instance)|examples?|eslint|allowed)(?:\W|$)";
    const PERMITS: &str = r"|\binstead\W*$|\binstead [—–(-]|\b(?:is|are|['’]s) (?:also |still )?(?:fine|ok|okay|allowed|acceptable|permitted|exempt)\b|\bmay (?:still )?(?:use|call|import|be used)\b|\b(?:does not|doesn['’]t) apply\b";
    regex!(STARTS, PERMITS).is_match(text)
}

/// Whether `next` names what to use in place of what `text` bans.
pub fn replaces(text: &str, next: &str) -> bool {
    regex!(r"^(?:Use|Prefer) ").is_match(next)
        && !regex!(r"instead of|rather than| over |, not ").is_match(next)
        && regex!(r"(?i)\b(?:never|avoid|don['’]t|do not|must not|no|flag|banned|forbidden)\b")
            .is_match(text)
}

/// A lead-in whose list only completes it.
pub fn owns_list(text: &str) -> bool {
    regex!(r"(?i)\b(?:when|if|unless|except(?: \w+)?|exceptions?(?: are)?|this includes|example|such as|because|this means):$").is_match(text)
}

/// A heading over more of the same rule.
pub fn is_aside(heading: &str) -> bool {
    regex!(
        r"(?i)^\W*(?:examples?|why|rationale|reasons?|exceptions?|why (?:it|this) \w+(?: \w+)?)\W*$"
    )
    .is_match(heading)
}

/// Cuts a paragraph before each sentence that starts a rule of its own, and gives each part's offset in lines.
pub fn parts(text: &str) -> Vec<(u32, String)> {
    // Code is matched so that nothing in it ends a sentence. In plain text a line's end may.
    let ends = regex!(
        r#"``.*?``|`[^`]*`|\([^()]*\)|"[^"\n]*"|\b(?:e\.g|i\.e|vs|etc)\. +|(?<end>[.!?]\s+|\n\s*)"#
    );
    let mut cuts: Vec<_> = ends
        .captures_iter(text)
        .filter_map(|found| found.name("end"))
        .filter(|end| {
            let is_stop = !end.as_str().starts_with('\n');
            let next = &text[end.end()..];
            // No editor wraps a line that is this short.
            let is_short = || {
                text[..end.start()].bytes().rev().take(50).any(|byte| byte == b'\n')
                    || end.start() < 50
            };
            next.starts_with(['❌', '✅'])
                || next.starts_with(|first: char| first.is_uppercase() || is_stop && first == '`')
                    && (is_stop
                        || is_short() && !text[..end.start()].ends_with([',', ':'])
                        || regex!(r"^(?i:don['’]t|all|every|exceptions?:|", VERBS, r")\s")
                            .is_match(next))
        })
        .map(|end| end.end())
        .collect();
    cuts.push(text.len());
    let (mut parts, mut start, mut line, mut last) =
        (Vec::<(u32, String)>::new(), 0, 0, String::new());
    let mut has_rule = false;
    for end in cuts {
        let sentence = one_line(&text[start..end]);
        let directs = is_directive(&sentence);
        let is_new = directs && !goes_on(&sentence) && !replaces(&last, &sentence);
        match parts.last_mut() {
            Some((_, part)) if !(is_new && has_rule) => part.extend([" ", &sentence]),
            _ => parts.push((
                line + newlines(&text[start..end - text[start..end].trim_start().len()]),
                sentence.clone(),
            )),
        }
        has_rule |= directs;
        (line, start, last) = (line + newlines(&text[start..end]), end, sentence);
    }
    parts
}

pub const COMMAND: &str = "a command to run";
pub const DESCRIPTION: &str = "a description";

/// Whether any of its sentences directs.
pub fn directs(text: &str) -> bool {
    has_modal(text) || text.split(". ").any(is_directive)
}

pub fn is_shell(language: &str, code: &str) -> bool {
    matches!(language, "sh" | "bash" | "shell" | "console" | "zsh" | "powershell")
        || language.is_empty() && regex!(r"(?m)^(?:\$|", TOOLS, ") ").is_match(code)
}

/// Why a text is no rule. In doubt a bullet is one, and a paragraph is not.
pub fn not_a_rule(
    text: &str,
    above: &str,
    is_bullet: bool,
    starts_with_link: bool,
) -> Option<&'static str> {
    let command = regex!(
        r"`(?:[A-Z_]+=\S+ )*(?:(?:",
        TOOLS,
        r") [^`=:]|(?:pytest|make|tox)`|\./\S+\.sh|\./gradlew|\./mvnw)|^Run `"
    );
    let starts_with_order = regex!(r"(?i)^use [^`]").is_match(text);
    let is_runnable = command.is_match(text) && !starts_with_order;
    let about_project = regex!(
        r"(?i)\b(?:overview|introduction|mission|about|stack|architecture|(?:repository|project|directory|repo) (?:structure|layout)|resources|references:|reading|contents|license|contributors|translations?|setup|commands|build)\W*$|^dependencies:$|\b(?:is|are|has|includes?)\b.*:$"
    );
    if regex!(r"^(?:You are|You're|Act as) ").is_match(text) && !has_modal(text) {
        Some("a role for the model")
    } else if starts_with_link {
        Some("a link")
    } else if is_runnable
        && !regex!(r"(?i)\b(?:never|don['’]t|do not|must|avoid|instead|not)\b").is_match(text)
    {
        Some(COMMAND)
    } else if directs(text)
        || names_rules(above) && (is_bullet || !goes_on(text) && text.contains('`'))
    {
        None
    } else if regex!(r"^`?[\w.@-]*/[\w./*-]*`?(?::| [—–-]) ").is_match(text) {
        Some("a description of the layout")
    } else if is_bullet {
        (about_project.is_match(above) && !directs(above)).then_some(DESCRIPTION)
    } else {
        // Another language is not for these words to dismiss.
        regex!(r"(?i)\b(?:the|this|is|are|of|and|for|to|with|see|has|have|can|that)\b|^\S{1,30}(?: \S+){0,2}$")
            .is_match(text)
            .then_some(DESCRIPTION)
            .filter(|_| !regex!(r"[\p{Han}\p{Hangul}\p{Cyrillic}]").is_match(text))
    }
}

pub fn names_rules(title: &str) -> bool {
    regex!(r"(?i)\b(?:rules?|conventions?|naming|style|limits?|forbidden|banned|patterns)\W*$")
        .is_match(title)
}

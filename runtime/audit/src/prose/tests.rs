use super::{Item, read};

fn items(text: &str) -> Vec<Item> {
    read("AGENTS.md", text).unwrap()
}

/// Each item's line and text, with a `-` before one that is no rule.
fn outline(items: &[Item]) -> Vec<String> {
    let mark = |item: &Item| if item.not_a_rule.is_some() { "-" } else { "" };
    items.iter().map(|item| format!("{}{} {}", mark(item), item.line, item.text)).collect()
}

fn examples(item: &Item) -> Vec<(Option<bool>, &str)> {
    item.snippets.iter().map(|snippet| (snippet.is_good, snippet.code.as_str())).collect()
}

const BULLETS: &str = "# Shop\n\nThis is the shop's server.\n\n## Build\n\n- `make test` runs everything\n- `src/`: the code\n\n## Python\n\n\
    - **Never** call `print`. Use `log`.\n  - Exception: scripts.\n  - Tests may use it.\n- Keep `a. Do b` short. Never\n  define __del__. Avoid\n  List<Any>.\n\n\
    Never import:\n\n- `pickle`\n";

#[test]
fn bullets_keep_their_exceptions_and_split_into_rules() {
    let items = items(BULLETS);
    let expected = [
        "-3 This is the shop's server.",
        "-7 `make test` runs everything",
        "-8 `src/`: the code",
        "12 Never call `print`. Use `log`.",
        "15 Keep `a. Do b` short.",
        "15 Never define __del__.",
        "16 Avoid List<Any>.",
        "21 `pickle`",
    ];
    assert_eq!(outline(&items), expected);
    assert_eq!(items[3].details, ["Exception: scripts.", "Tests may use it."]);
    assert_eq!(items[7].context, ["Shop", "Python", "Never import:"]);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let text = format!("---\nglobs: *.py\n---\n{BULLETS}");
    for end in ["\r\n", "\r"] {
        assert_eq!(items(&format!("\u{feff}{}", text.replace('\n', end))), items(&text));
    }
}

#[test]
fn a_heading_is_a_rule_with_its_paragraph() {
    let items = items(
        "## Avoid `exit`\n\nAvoid `exit` unless this is main.\n\n## Exceptions\n\n- Scripts\n",
    );
    assert_eq!(outline(&items), ["1 Avoid `exit`"]);
    assert_eq!(items[0].details, ["Avoid `exit` unless this is main.", "Exceptions: Scripts"]);
}

#[test]
fn examples_are_told_apart_however_they_are_marked() {
    for body in [
        "## Bad\n```js\na()\n```\n## Good\n```js\nb()\n```",
        "**Incorrect (slow):**\n```js\na()\n```\n✅ Cached\n```js\nb()\n```",
        "```js\n// ❌ slow\na()\n\n// good\nb()\n```",
        "```js\na() // bad\nb() // good\n```",
        "```js bad\na()\n```\n```js good\nb()\n```",
        "<Bad>\n\n```js\na()\n```\n\n</Bad>\n<Good>\n\n```js\nb()\n```\n\n</Good>",
        "<table><tr><th>Bad</th><th>Good</th></tr>\n<tr><td>\n\n```js\na()\n```\n\n</td><td>\n\n```js\nb()\n```\n\n</td></tr></table>",
        "| Don't | Do |\n|-|-|\n| `a()` | `b()` |",
        "- Cache it\n  - Bad: `a()`\n  - Good: `b()`",
    ] {
        let items = items(&format!("# Caching\n\n{body}\n"));
        assert_eq!((items.len(), items[0].not_a_rule), (1, None), "{body}");
        assert_eq!(examples(&items[0]), [(Some(false), "a()"), (Some(true), "b()")], "{body}");
    }
}

#[test]
fn plain_text_tables_and_tags_are_read() {
    let text = "Never use eval\nKeep files small\n\n    Avoid globals.\n\n• Short names\n\n<rules>\n- No sleeps\n</rules>\n\n<!-- Never mind -->\n\n\
        | Rule | Why |\n|-|-|\n| Avoid `any` | Safety |\n\n| Folder | Holds |\n|-|-|\n| web | Pages |\n";
    let expected = [
        "1 Never use eval",
        "2 Keep files small",
        "4 Avoid globals.",
        "6 Short names",
        "9 No sleeps",
        "16 Avoid `any`",
        "-20 Folder: web; Holds: Pages",
    ];
    assert_eq!(outline(&items(text)), expected);
}

#[test]
fn scope_comes_from_front_matter_headings_and_folders() {
    let globs = |path: &str, above: &str| {
        read(path, &format!("{above}\n- No sleeps\n")).unwrap().remove(0).globs
    };
    for front in [
        "globs: **/*.{ts,tsx}, a/**",
        "applyTo: '**/*.{ts,tsx},a/**'",
        "paths:\n  - \"**/*.{ts,tsx}\"\n  - a/**",
        "globs: [\"**/*.{ts,tsx}\", \"a/**\"]",
    ] {
        assert_eq!(
            globs("a.mdc", &format!("---\ndescription: a: b\n{front}\nalwaysApply: false\n---")),
            ["**/*.{ts,tsx}", "a/**"]
        );
    }
    assert_eq!(globs("a.md", "## Handlers (`src/api/`)"), ["src/api/**"]);
    assert_eq!(globs("web/app/AGENTS.md", ""), ["web/app/**"]);
    assert_eq!(globs("web/.cursor/rules/a.mdc", "---\nglobs: *.ts\n---"), ["web/**/*.ts"]);
    for path in ["docs/style.md", "/home/a/AGENTS.md", "../AGENTS.md", ".claude/CLAUDE.md"] {
        assert!(globs(path, "").is_empty(), "{path}");
    }
}

#[test]
fn coderabbit_instructions_have_their_path_and_line() {
    let text = "reviews:\n  path_instructions:\n    - path: '**/*.py'\n      instructions: |\n        - No sleeps\n\n        - No prints\n    \
        - instructions: \"- Say \\\"a\\\"\\n- Say b\"\n      path: web/**\n";
    let items = read(".coderabbit.yaml", text).unwrap();
    assert_eq!(outline(&items), ["5 No sleeps", "7 No prints", "8 Say \"a\"", "8 Say b"]);
    assert_eq!([&items[1].globs[0], &items[2].globs[0]], ["**/*.py", "web/**"]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (path, text, cause) in [
        ("a.md", "a".repeat(2 << 20), "1 MiB"),
        ("a.md", "- a\n".repeat(5001), "5000 items"),
        ("a.md", "- ".repeat(9999) + "a", "32 levels"),
        ("a.md", "a ".repeat(9999), "16 KiB"),
        ("a.docx", "PK\0".into(), "not text"),
        ("a.yaml", "a: [".into(), "not valid YAML"),
        ("a.yaml", "a: b".into(), "no `instructions`"),
    ] {
        assert!(read(path, &text).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn a_rule_need_not_be_an_order() {
    let text = "Class names are PascalCase\nFunctions stay under 40 lines\n\nChoose a name that is:\n\n- Short\n";
    let expected = ["1 Class names are PascalCase", "2 Functions stay under 40 lines", "6 Short"];
    assert_eq!(outline(&items(text)), expected);
}

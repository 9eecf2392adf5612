//! Which files a document applies to: by its front matter, its headings and its folder.

use super::Item;
use super::blocks::{Block, Kind};

/// Every item gets a copy of the globs.
const MAX_GLOB_BYTES: usize = 4096;

#[derive(Default)]
pub struct FrontMatter {
    /// In bytes.
    pub length: usize,
    pub globs: Vec<String>,
    pub title: Option<Block>,
}

impl FrontMatter {
    /// Read by line, since `globs: **/*.ts` is usual and is not valid YAML.
    pub fn of(text: &str) -> Result<Self, String> {
        let Some(whole) =
            regex!(r"\A\s*---[ \t]*\n(?:(?:#.*)?\n)*[\w-]+:(?s:.*?)\n---[ \t]*(?:\n|\z)")
                .find(text)
        else {
            return Ok(Self::default());
        };
        let mut front = Self { length: whole.end(), ..Self::default() };
        let (mut key, mut listed) = (String::new(), String::new());
        for (line, mut value) in (1..).zip(whole.as_str().lines()) {
            if let Some(name) = regex!(r"^[\w-]+:").find(value) {
                (key, value) = (name.as_str().to_lowercase(), &value[name.end()..]);
            }
            let value = value
                .split(" #")
                .next()
                .unwrap_or(value)
                .trim()
                .trim_start_matches(['-', '>', '|', ' ']);
            match key.as_str() {
                "globs:" | "glob:" | "applyto:" | "paths:" | "filematchpattern:"
                    if !value.starts_with('#') =>
                {
                    listed.extend([value, ","])
                }
                "title:" | "description:" if front.title.is_none() && !value.is_empty() => {
                    front.title =
                        Some(Block::new(Kind::Heading(1), line, value.trim_matches(['"', '\''])));
                }
                _ => {}
            }
        }
        front.globs = globs(&listed)?;
        Ok(front)
    }
}

/// The globs of a list with commas, with or without quotes and brackets. None stands for all files.
pub fn globs(list: &str) -> Result<Vec<String>, String> {
    if list.len() > MAX_GLOB_BYTES {
        return Err(format!("a list of globs is over the limit of {MAX_GLOB_BYTES} bytes"));
    }
    let list = list.trim().trim_end_matches(',');
    let list = list.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(list);
    let globs = regex!(r"(?:\{[^}]*\}|[^,])+").find_iter(list);
    let globs = globs.map(|glob| {
        glob.as_str().trim_matches([' ', '"', '\'']).trim_start_matches("./").replace(", ", ",")
    });
    let globs: Vec<_> = globs.filter(|glob| !matches!(glob.as_str(), "" | "null")).collect();
    let is_all = globs.iter().all(|glob| matches!(glob.as_str(), "*" | "**" | "**/*"));
    Ok(if is_all { Vec::new() } else { globs })
}

/// The globs and folders that a heading names, as in "Handlers (`src/api/`)".
pub fn in_heading(heading: &str) -> Vec<String> {
    let is_path =
        |word: &&str| regex!(r"^[\w.*/{},-]*(?:\*\.[\w{][\w.{},]*|/\*\*|\w/)$").is_match(word);
    let words = heading
        .split([' ', '`', '(', ')'])
        .map(|word| word.trim_end_matches([',', ':']).trim_start_matches("./"));
    words
        .filter(is_path)
        .map(|path| if path.ends_with('/') { format!("{path}**") } else { path.into() })
        .collect()
}

/// Confines the items of a nested AGENTS.md, or of a nested `.cursor/rules`, to that folder.
pub fn confine(path: &str, items: &mut [Item]) {
    let path = path.replace('\\', "/");
    let nested = regex!(
        r"(?i)^(?:\./)?((?:[^./:][^/:]*/)+)(?:\.cursor/.*|(?:\.claude/)?(?:agents|claude|gemini)(?:\.\w+)?\.md)$"
    );
    let Some(found) = nested.captures(&path) else { return };
    let folder = regex!(r"[\[\]{}*?]").replace_all(&found[1], r"\$0");
    for item in items {
        if item.globs.iter().all(|glob| glob.starts_with('!')) {
            item.globs.insert(0, format!("{folder}**"));
        }
        for glob in &mut item.globs {
            let (not, rest) = glob.split_at(usize::from(glob.starts_with('!')));
            if !rest.starts_with(&*folder) {
                let depth = if rest.contains('/') { "" } else { "**/" };
                *glob = format!("{not}{folder}{depth}{}", rest.trim_start_matches('/'));
            }
        }
    }
}

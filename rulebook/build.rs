//! Lists the rule files and compiles them, so that a run with the built-in rules compiles nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use noticer_compiler::plan::Plans;
use noticer_compiler::{Compiler, Source};
use noticer_grammar::{Definition, Item, parse_item, split};

const FOLDERS: [(&str, &str); 3] =
    [("vocabulary", "Vocabulary"), ("rules", "Default"), ("optional", "Optional")];

fn main() -> Result<(), Box<dyn Error>> {
    let (root, out) = (env::var("CARGO_MANIFEST_DIR")?, PathBuf::from(env::var("OUT_DIR")?));
    let (mut sources, mut listing) = (Vec::new(), String::new());
    for (folder, role) in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        let entries = fs::read_dir(Path::new(&root).join(folder))?;
        let mut files =
            entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        files.retain(|file| file.extension().is_some_and(|suffix| suffix == "rules"));
        files.sort();
        for file in files {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            let path = format!("rulebook/{folder}/{name}.rules");
            // noticer: allow io-in-loop -- each turn reads another file
            let text = fs::read_to_string(&file)?.replace("\r\n", "\n");
            listing += &format!(
                "File {{ name: {name:?}, role: Role::{role}, path: {path:?}, text: {text:?} }},"
            );
            sources.push(Source { name: path, text: text.into(), builtin: true });
        }
    }
    let compilation = Compiler::default().compile(&sources);
    for diagnostic in compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
        println!(
            "cargo::error={}, byte {}: {diagnostic}",
            diagnostic.file.name(),
            diagnostic.range.start
        );
    }
    fs::write(out.join("words.md"), words(&sources))?;
    fs::write(out.join("files.rs"), format!("&[{listing}]"))?;
    Ok(fs::write(out.join("builtin.plans"), Plans::from_iter(&compilation.rules).to_bytes())?)
}

/// The guide's list of words. One that only a single language's file has is a part of other words.
fn words(sources: &[Source]) -> String {
    let mut words: BTreeMap<String, Vec<(&str, Definition)>> = BTreeMap::new();
    for source in sources.iter().filter(|source| source.name.contains("/vocabulary/")) {
        for range in split(&source.text) {
            if let Ok(Item::Definition(it)) = parse_item(&source.text[range]) {
                words.entry(it.word.value.clone()).or_default().push((&source.name, it));
            }
        }
    }
    let (mut by_languages, mut shared) = (BTreeMap::<_, Vec<_>>::new(), String::new());
    for (word, definitions) in &words {
        let files: BTreeSet<_> = definitions.iter().map(|(file, _)| file).collect();
        let languages = definitions.iter().flat_map(|(_, it)| &it.languages);
        let languages: BTreeSet<_> = languages.map(|language| language.value.as_str()).collect();
        match definitions.iter().find(|(_, it)| it.languages.is_empty()) {
            Some((_, it)) if it.description.is_empty() => {}
            Some((_, it)) => shared += &format!("- `{word}`: {}\n", it.description),
            None if files.len() > 1 => by_languages
                .entry(Vec::from_iter(languages).join(", "))
                .or_default()
                .push(format!("`{word}`")),
            None => {}
        }
    }
    let line = |(languages, words): (&String, &Vec<String>)| {
        format!("- In {languages}: {}\n", words.join(", "))
    };
    by_languages.iter().map(line).chain([shared]).collect()
}

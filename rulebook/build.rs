//! Lists the rule files and compiles them, so that a run with the built-in rules compiles nothing.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use noticer_compiler::plan::Plans;
use noticer_compiler::{Compiler, Source};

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
    fs::write(out.join("files.rs"), format!("&[{listing}]"))?;
    Ok(fs::write(out.join("builtin.plans"), Plans::from_iter(&compilation.rules).to_bytes())?)
}

//! Reads import specs.

use crate::{Import, Local, Node};

pub fn imports(spec: Node) -> Vec<Import> {
    let Some(path) = spec.field("path") else { return Vec::new() };
    let module = path.text().trim_matches(['"', '`']);
    let local = match spec.field("name") {
        Some(name) if name.text() == "." => Local::Star,
        Some(name) if name.text() == "_" => Local::None,
        Some(name) if name.text() != package_name(module) => Local::Alias(name.id),
        _ => Local::Plain(package_name(module).to_owned()),
    };
    vec![Import::new(spec, module, None, local)]
}

/// The name that convention gives a package: `yaml` for `gopkg.in/yaml.v3`, `rand` for `math/rand/v2`.
fn package_name(module: &str) -> &str {
    let is_version = |segment: &str| {
        segment.strip_prefix('v').is_some_and(|major| major.parse::<u8>().is_ok_and(|n| n > 1))
    };
    let last = module.rsplit('/').find(|segment| !is_version(segment)).unwrap_or(module);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}

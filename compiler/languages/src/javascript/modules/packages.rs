//! Finds the packages that an install would link from the repository itself.

use globset::{GlobBuilder, GlobSetBuilder};
use rustc_hash::FxHashMap;

use super::Resolver;
use crate::modules::{
    below, files_above, folder_of, folders_above, join, manifest, name_of, strings, under,
};
use crate::{Files, remember};

const DEPENDENCIES: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

impl Resolver<'_> {
    pub(super) fn package(&self, module: &str) -> Option<String> {
        let (package, subpath) = self.installed(module)?;
        let has_exports =
            !manifest(self.files, &join(&package, "package.json"))["exports"].is_null();
        match (has_exports, subpath) {
            (true, "") => self.listed(&package, "exports", "."),
            (true, _) => self.listed(&package, "exports", &format!("./{subpath}")),
            (false, "") => self.folder(&package),
            (false, _) => {
                let path = join(&package, subpath);
                self.path(&path).or_else(|| self.unbuilt(&package, &path))
            }
        }
    }

    /// The folder of the package that `module` starts with, and the rest of `module`.
    pub(super) fn installed<'m>(&self, module: &'m str) -> Option<(String, &'m str)> {
        let slash = module.match_indices('/').nth(usize::from(module.starts_with('@')));
        let (name, subpath) =
            slash.map_or((module, ""), |(at, _)| (&module[..at], &module[at + 1..]));
        Some((self.folder_of_package(name)?, subpath))
    }

    fn folder_of_package(&self, name: &str) -> Option<String> {
        for (depth, path) in files_above(self.files, self.importer, "package.json").enumerate() {
            let (package, folder) = (manifest(self.files, &path), folder_of(&path));
            if depth == 0 && package["name"] == name && !package["exports"].is_null() {
                return Some(folder.to_owned());
            }
            let Some(wanted) = DEPENDENCIES.iter().find_map(|list| package[list][name].as_str())
            else {
                continue;
            };
            return match wanted.split_once(':') {
                Some(("file" | "link" | "portal", path)) => Some(join(folder, path)),
                Some(("workspace", path)) if path.starts_with('.') => Some(join(folder, path)),
                Some(("workspace", range)) => {
                    self.member(range.rsplit_once('@').map_or(name, |(alias, _)| alias))
                }
                Some(_) => None,
                None => self.member(name).filter(|member| {
                    let member = manifest(self.files, &join(member, "package.json"));
                    fits(wanted, member["version"].as_str().unwrap_or_default())
                }),
            };
        }
        self.member(name)
    }

    /// The package of this name in the nearest workspace.
    fn member(&self, name: &str) -> Option<String> {
        let workspace =
            |root| remember(self.files, ("workspace", root), || members(root, self.files));
        let nearest =
            folders_above(self.importer).map(workspace).find(|members| !members.is_empty())?;
        nearest.get(name)?.clone()
    }
}

/// Whether a range could mean this version. If not, the registry supplies the package.
fn fits(range: &str, version: &str) -> bool {
    let wanted = range.trim_start_matches(['^', '~', '=', 'v']);
    let compared = if wanted.starts_with("0.") { 2 } else { 1 };
    let mut pairs = wanted.split('.').zip(version.split('.')).take(compared);
    pairs.all(|(wanted, actual)| wanted == actual || wanted.parse::<u32>().is_err())
}

/// The folder of each package of the workspace at `root`, or `None` for a name that two have.
fn members(root: &str, files: &dyn Files) -> FxHashMap<String, Option<String>> {
    let package = manifest(files, &join(root, "package.json"));
    let listed = &package["workspaces"];
    let pnpm = files.text(&join(root, "pnpm-workspace.yaml")).map(pnpm_globs).unwrap_or_default();
    let globs: Vec<_> = strings(listed).chain(strings(&listed["packages"])).chain(pnpm).collect();
    let mut members = FxHashMap::default();
    if globs.is_empty() {
        return members;
    }
    let mut set = GlobSetBuilder::new();
    let globs: Vec<_> = (globs.into_iter())
        .filter(|glob| {
            let manifest = join(glob.trim_start_matches('!'), "package.json");
            GlobBuilder::new(&manifest)
                .literal_separator(true)
                .build()
                .map(|glob| set.add(glob))
                .is_ok()
        })
        .collect();
    let Ok(set) = set.build() else { return members };
    for path in under(files, root).iter().filter(|path| name_of(path) == "package.json") {
        let matched = set.matches(below(root, path).unwrap_or(path));
        let is_member =
            !matched.is_empty() && !matched.iter().any(|&at| globs[at].starts_with('!'));
        if is_member && let Some(name) = manifest(files, path)["name"].as_str() {
            let folder = Some(folder_of(path).to_owned());
            members.entry(name.to_owned()).and_modify(|twice| *twice = None).or_insert(folder);
        }
    }
    members
}

/// The list under `packages:`, in either of YAML's styles.
fn pnpm_globs(text: &str) -> Vec<&str> {
    let mut lines = text.lines().filter_map(|line| line.split('#').next());
    let first = lines.find_map(|line| line.strip_prefix("packages:"));
    let rest = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    let items = first.into_iter().chain(rest).flat_map(|line| line.split(','));
    let items = items.map(|item| item.trim_matches([' ', '-', '[', ']', '\'', '"']));
    items.filter(|item| !item.is_empty()).collect()
}

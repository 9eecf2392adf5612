//! The `exports` and `imports` of a `package.json`.

use jsonc_parser::JsonValue;

use super::{Resolver, closest};
use crate::modules::{files_above, folder_of, join};
use crate::remember;

/// Unlike a manifest's other tables, these depend on the order of their keys.
enum Entry {
    Path(String),
    Table(Vec<(String, Entry)>),
    Hidden,
}

impl From<JsonValue<'_>> for Entry {
    fn from(json: JsonValue) -> Entry {
        match json {
            JsonValue::String(path) => Entry::Path(path.into_owned()),
            JsonValue::Object(table) => Entry::Table(
                table.into_iter().map(|(key, value)| (key.to_string(), value.into())).collect(),
            ),
            JsonValue::Array(list) => Entry::Table(
                list.into_iter().map(|value| ("default".into(), value.into())).collect(),
            ),
            _ => Entry::Hidden,
        }
    }
}

impl Resolver<'_> {
    /// A `#name` of the importer's own package.
    pub(super) fn private(&self, module: &str) -> Option<String> {
        let package = files_above(self.files, self.importer, "package.json").next()?;
        self.listed(folder_of(&package), "imports", module)
    }

    /// What a package lists under `field` for a key such as `.`, `./part` or `#name`.
    pub(super) fn listed(&self, package: &str, field: &str, key: &str) -> Option<String> {
        let entry = remember(self.files, (field, package), || {
            let text = self.files.text(&join(package, "package.json"))?;
            match jsonc_parser::parse_to_value(text, &Default::default()).ok()?? {
                JsonValue::Object(mut fields) => fields.take(field).map(Entry::from),
                _ => None,
            }
        });
        let (entry, star) = match Option::as_ref(&entry)? {
            Entry::Table(table) if table.iter().any(|(key, _)| key.starts_with(['.', '#'])) => {
                closest(table.iter().map(|(key, entry)| (key, entry)), key)?
            }
            entry => (key == ".").then_some((entry, ""))?,
        };
        self.chosen(entry, star, package, field == "imports").flatten()
    }

    /// The outer `None` lets the next condition be tried.
    fn chosen(
        &self,
        entry: &Entry,
        star: &str,
        package: &str,
        is_private: bool,
    ) -> Option<Option<String>> {
        match entry {
            Entry::Hidden => Some(None),
            Entry::Path(path) if path.starts_with("./") => {
                let path = join(package, &path.replace('*', star));
                self.written(&path).or_else(|| self.unbuilt(package, &path)).map(Some)
            }
            Entry::Path(name) => is_private.then(|| self.package(&name.replace('*', star))),
            Entry::Table(table) => {
                let holds = |condition: &str| match condition {
                    "types" => self.is_typed,
                    "import" => !self.is_require,
                    "require" => self.is_require,
                    _ => matches!(condition, "default" | "node" | "source"),
                };
                let mut open = table.iter().filter(|(condition, _)| holds(condition));
                open.find_map(|(_, entry)| self.chosen(entry, star, package, is_private))
            }
        }
    }
}

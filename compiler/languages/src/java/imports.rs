//! Reads import declarations, static and starred ones included.

use crate::imports::compact;
use crate::{Import, Local, Node};

pub fn imports(declaration: Node) -> Vec<Import> {
    let Some(name) = declaration.code_children().next().map(compact) else { return Vec::new() };
    if declaration.child_of_kind("asterisk").is_some() {
        return vec![Import::new(declaration, &name, None, Local::Star)];
    }
    let (module, member) = name.rsplit_once('.').unwrap_or(("", &name));
    vec![Import::member(declaration, module, member, None)]
}

/// The name as written, then each class around it, then its package.
pub fn module_readings(import: &Import) -> Vec<String> {
    let outer = |name: &String| {
        let (outer, last) = name.rsplit_once('.')?;
        let is_in_package =
            last.starts_with(char::is_uppercase) || name.len() > import.module.len();
        is_in_package.then(|| outer.to_owned())
    };
    std::iter::successors(Some(import.full_name(".")), outer).collect()
}

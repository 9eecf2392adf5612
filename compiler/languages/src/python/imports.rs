//! Reads `import` and `from … import`.

use crate::imports::compact;
use crate::{Import, Local, Node};

pub fn imports(statement: Node) -> Vec<Import> {
    let from = match statement.kind_name() {
        "future_import_statement" => Some("__future__".to_owned()),
        _ => statement.field("module_name").map(compact),
    };
    if let (Some(module), Some(_)) = (&from, statement.child_of_kind("wildcard_import")) {
        return vec![Import::new(statement, module, None, Local::Star)];
    }
    let import = |item: Node| {
        let (name, alias) = (compact(item.field("name").unwrap_or(item)), item.field("alias"));
        match &from {
            Some(module) => Import::member(statement, module, &name, alias),
            None => Import::new(
                statement,
                &name,
                None,
                alias.map_or(Local::Root, |alias| Local::Alias(alias.id)),
            ),
        }
    };
    statement.children().filter(|child| child.role() == "name").map(import).collect()
}

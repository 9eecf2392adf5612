//! What a definition promises its users: all that stands before its body or value.

use noticer_languages::{Node, Slot, Traits};

/// In one spelling whatever the layout, and without decorators.
pub fn of(node: Node) -> Option<String> {
    if !node.is(Traits::DEFINITION) && node.child_in(Slot::BINDS).is_none() {
        return None;
    }
    let body = node.child_in(Slot::VALUE).or_else(|| node.body());
    let end = body.filter(|body| !body.fills(Slot::NAME)).map_or(node.inner().end, |body| body.id);
    let (mut text, mut id) = (String::new(), node.id + 1);
    while id < end {
        let part = node.tree.node(id);
        // A formatter may add or drop these parentheses, and a reader needs them.
        let is_bracket = part.parent_is(Traits::BARE) && matches!(part.text(), "(" | ")");
        let is_skipped = part.is(Traits::DECORATOR) || part.is_layout() && !is_bracket;
        if !is_skipped && part.is_leaf() {
            let is_sole = part.fills(Slot::PARAMETER) && part.parent() == Some(node);
            let spelling =
                if is_sole { format!("({})", part.text()).into() } else { part.spelling() };
            if is_spaced(&text, &spelling) {
                text.push(' ');
            }
            text += &spelling;
        }
        id = if is_skipped || part.is_leaf() { part.inner().end } else { id + 1 };
    }
    Some(text.trim_end_matches([':', ';', '=', ' ']).to_owned())
}

fn is_spaced(before: &str, token: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_arrow = |text: &str| text.ends_with("->") || text.ends_with("=>");
    before.ends_with(|c| is_word(c) || c == ')' || c == '>') && token.starts_with(is_word)
        || before.ends_with([',', ':']) && !before.ends_with("::")
        || is_arrow(before)
        || is_arrow(token)
}

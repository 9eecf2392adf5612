//! An audit as a table, Markdown, a page or JSON.

//! End-to-end tests, through the binary.

mod agents;
mod audit_drafts;
mod audit_history;
mod audit_output;
mod cache;
mod changes;
mod ci;
mod commands;
mod diagnostics;
mod dossiers;
mod examples;
mod fixes;
mod formats;
mod http;
mod incremental;
mod init;
mod judge;
mod lints;
mod mutate;
mod post;
mod properties;
mod reference;
mod server;
mod settings_files;
mod support;
mod trust;

//! `noticer lsp`: serves an editor.

use anyhow::Result;
use noticer_lsp::Host;

use crate::rulebook::{FOLDER, Rulebook};
use crate::settings::{FILE_NAME, Settings};
use crate::{Exit, args};

#[derive(clap::Args)]
pub struct Arguments {
    /// Some clients always pass this; there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn serve() -> Result<Exit> {
    let host = Host {
        folder: FOLDER,
        settings: FILE_NAME,
        sources: |workspace| Ok(Rulebook::on_disk(workspace, &[], Settings::default())?.sources),
        plans: |workspace| Rulebook::find(workspace, &[])?.plans(&[]),
        copies: args::Models::default().cache(concat!("builtin/", env!("CARGO_PKG_VERSION"))),
    };
    // The protocol wants 1 from a server that was not shut down first.
    Ok(if noticer_lsp::serve(&host) { Exit::Passed } else { Exit::Blocked })
}

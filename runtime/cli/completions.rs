//! `noticer completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::args::Arguments;
use crate::{Exit, output};

pub fn print(shell: Shell) -> Result<Exit> {
    // The generator panics on a closed pipe, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "noticer", &mut script);
    output::print(|out| out.write_all(&script))?;
    Ok(Exit::Passed)
}

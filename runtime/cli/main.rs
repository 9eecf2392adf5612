//! The `noticer` command.

mod args;
mod audit;
mod check;
mod ci;
mod completions;
mod drafts;
mod eval;
mod explain;
mod fix;
mod fmt;
mod formats;
mod init;
mod judge;
mod lints;
mod lsp;
mod output;
mod plans;
mod policy;
mod post;
mod records;
mod rulebook;
mod run;
mod search;
mod settings;
mod subject;

use std::panic::catch_unwind;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;
use noticer_change::Workspace;

use crate::args::{Arguments, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Passed = 0,
    Blocked = 1,
    CouldNotRun = 2,
    Incomplete = 3,
}

fn main() -> ExitCode {
    // The panic hook has already said what went wrong, and where.
    let outcome = catch_unwind(start).unwrap_or_else(|_| {
        Err(anyhow!("noticer stopped at the failure above, and did not finish"))
    });
    ExitCode::from(outcome.unwrap_or_else(|error| {
        output::error(&error);
        Exit::CouldNotRun
    }) as u8)
}

fn start() -> Result<Exit> {
    let arguments = Arguments::parse();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.jobs.map_or(0, usize::from))
        .stack_size(noticer_scan::STACK_BYTES);
    pool.build()?.install(|| dispatch(arguments.command))
}

fn dispatch(command: Command) -> Result<Exit> {
    let workspace = || anyhow::Ok(Workspace::discover(&std::env::current_dir()?)?);
    match command {
        Command::Run(arguments) => run::run(&workspace()?, &arguments),
        Command::Judge(arguments) => judge::judge(&workspace()?, &arguments),
        Command::Post(arguments) => post::post(&arguments),
        Command::RuleCheck(arguments) => check::rule_check(&workspace()?, &arguments),
        Command::Fmt(arguments) => fmt::fmt(&workspace()?, &arguments),
        Command::Audit(arguments) => audit::audit(&workspace()?, &arguments),
        Command::Eval(arguments) => eval::eval(&workspace()?, &arguments),
        Command::Compile(arguments) => plans::compile(&workspace()?, &arguments),
        Command::Explain(arguments) => plans::explain(&workspace()?, &arguments),
        Command::Lsp(_) => lsp::serve(),
        Command::Search(arguments) => search::search(&workspace()?, &arguments),
        Command::Tree(arguments) => search::tree(&workspace()?, &arguments),
        Command::Init(arguments) => init::init(&workspace()?, &arguments),
        Command::Completions { shell } => completions::print(shell),
        Command::Guide => {
            output::print(|out| write!(out, "{}", noticer_rulebook::GUIDE)).map(|()| Exit::Passed)
        }
    }
}

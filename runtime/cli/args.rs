//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use noticer_grammar::Severity;
use noticer_report::Mode;

/// A rule compiler for code review
#[derive(Parser)]
#[command(name = "noticer", version, after_help = EXIT_CODES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

const EXIT_CODES: &str = "Exit codes: 0 checked and nothing blocks, 1 something blocks, 2 could not run, 3 the review has a gap";

#[derive(Subcommand)]
pub enum Command {
    /// Review a change
    Run(Box<Run>),
    /// Decide the leads that `run --leads` wrote; needs no checkout
    Judge(Judge),
    /// Publish a JSON report on a GitHub pull request, with the token in GITHUB_TOKEN
    Post(Post),
    /// Compile rules and run their examples
    RuleCheck(RuleCheck),
    /// Give rule files their one layout
    Fmt(crate::fmt::Arguments),
    /// Say which rules are mechanically detectable
    Audit(Box<Audit>),
    /// Measure the quality of reviews, models, ladders and rules
    Eval(Box<crate::eval::args::Eval>),
    /// Write the plans that `run --plan` executes
    Compile(Compile),
    /// Show a rule's plans, or why it does or does not match at a line
    Explain(Explain),
    /// Try a predicate on the working tree
    Search(crate::search::Search),
    /// Show the node kinds, fields and words at a line
    Tree(crate::search::Tree),
    /// Print a guide to the rule language, for a coding agent
    Guide,
    /// Serve an editor, as a language server on standard input and output
    Lsp(crate::lsp::Arguments),
    /// Write noticer.toml and a first rule; overwrites nothing
    Init(Init),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default)]
#[command(next_help_heading = "Rules")]
pub struct Rules {
    /// Use the rules of this file or folder, in place of the built-in ones and .noticer/
    #[arg(long = "rules", id = "rules", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Use only this rule
    #[arg(long, value_name = "RULE")]
    pub only: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub struct RulesFrom {
    /// Where to read .noticer/ and noticer.toml [default: the base in CI, else the working tree]
    #[arg(long, value_name = "base|head|REV")]
    rules_from: Option<String>,
}

impl RulesFrom {
    pub fn name(&self) -> Option<&str> {
        self.rules_from.as_deref()
    }
}

#[derive(Args)]
#[command(next_help_heading = "The change [default: the working tree against the default branch]")]
pub struct Change {
    /// Compare with the merge base of this revision
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Review this revision, not the working tree
    #[arg(long, value_name = "REV")]
    pub head: Option<String>,
    /// Review what is staged for the next commit
    #[arg(long, conflicts_with = "head")]
    pub staged: bool,
    /// Review a patch that the working tree already contains; `-` for standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["base", "head", "staged"])]
    pub diff: Option<PathBuf>,
    /// Review every file as new; needs no git
    #[arg(long, conflicts_with_all = ["base", "staged", "diff"])]
    pub all: bool,
}

#[derive(Args)]
pub struct Run {
    /// Review only these files and folders
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub formats: crate::formats::Formats,
    /// The least severity that blocks: error, warning or note
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    pub fail_on: Severity,
    /// Whether findings block: silent, comment or gate [default: that of noticer.toml, or gate]
    #[arg(long, value_name = "MODE")]
    pub mode: Option<Mode>,
    /// Apply the fixes of findings to the working tree, and report what is left
    #[arg(long, conflicts_with_all = ["head", "staged", "diff"])]
    pub fix: bool,
    /// Account for each changed file
    #[arg(short, long)]
    pub verbose: bool,
    /// Read a linter's results from this SARIF file; repeat it for each
    #[arg(long, value_name = "FILE", conflicts_with = "fix")]
    pub lint: Vec<PathBuf>,
    /// Leave all leads undecided on purpose
    #[arg(long, conflicts_with = "estimate")]
    pub no_judge: bool,
    /// Write the leads with their context, for `noticer judge`
    #[arg(long, value_name = "FILE")]
    pub leads: Option<PathBuf>,
    /// Keep a record of the run in this folder, for `noticer eval`
    #[arg(long, value_name = "DIR", conflicts_with = "estimate")]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    pub models: Models,
    #[command(flatten)]
    pub change: Change,
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub rules_from: RulesFrom,
    /// Run the plans that `noticer compile` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "rules")]
    pub plan: Option<PathBuf>,
}

#[derive(Args)]
pub struct Post {
    /// What `run --format json` wrote; `-` for standard input
    pub report: PathBuf,
    /// The pull request [default: that of the workflow's event]
    #[arg(long, value_name = "N")]
    pub pull: Option<u64>,
    /// The repository [default: GITHUB_REPOSITORY]
    #[arg(long, value_name = "OWNER/NAME")]
    pub repo: Option<String>,
    /// The login that a GitHub App's token writes as, such as `my-app[bot]`
    #[arg(long, value_name = "LOGIN")]
    pub author: Option<String>,
}

#[derive(Args)]
pub struct RuleCheck {
    /// Rule files, or folders of them [default: .noticer/]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Also fail on a condition of `match` that no example depends on
    #[arg(long)]
    pub mutate: bool,
    /// Keep running, and check again what each edit affects
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub rules: Rules,
}

#[derive(Args)]
pub struct Audit {
    /// Rulebooks in prose, such as AGENTS.md [default: the compiled rules]
    #[arg(value_name = "DOC")]
    pub documents: Vec<PathBuf>,
    /// Replay the last N commits through the compiled rules; calls no model
    #[arg(long, value_name = "N", conflicts_with = "documents")]
    pub history: Option<NonZeroUsize>,
    /// Name the rules that repeat a linter's results in this SARIF file; repeat it for each
    #[arg(long, value_name = "FILE", conflicts_with = "documents")]
    pub lint: Vec<PathBuf>,
    /// Write the rules drafted from the prose to this folder
    #[arg(long, value_name = "DIR", requires = "documents", conflicts_with_all = ["history", "lint"])]
    pub draft: Option<PathBuf>,
    /// How to print the audit
    #[arg(long, value_enum, default_value_t)]
    pub format: AuditFormat,
    #[command(flatten)]
    pub models: Models,
    #[command(flatten)]
    pub rules: Rules,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum AuditFormat {
    #[default]
    Text,
    Markdown,
    Html,
    Json,
}

#[derive(Args)]
pub struct Compile {
    /// Where to write the plans
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub rules_from: RulesFrom,
}

#[derive(Args)]
pub struct Init {
    /// Also write a GitHub Actions workflow
    #[arg(long)]
    pub github: bool,
    /// Also write a GitLab CI job
    #[arg(long)]
    pub gitlab: bool,
    /// Also write git's pre-commit hook
    #[arg(long)]
    pub hook: bool,
}

#[derive(Args)]
pub struct Explain {
    /// The rule's id
    pub rule: String,
    /// The line at which to explain it
    #[arg(value_name = "FILE:LINE")]
    pub at: Option<crate::explain::Location>,
    #[command(flatten)]
    pub change: Change,
    #[command(flatten)]
    pub rules: Rules,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Models")]
pub struct Models {
    /// The model that screens leads: anthropic:NAME, openai:NAME or command:PROGRAM
    #[arg(long, value_name = "SPEC", env = "NOTICER_MODEL", hide_env_values = true)]
    pub model: Option<String>,
    /// The model that settles doubt [default: the same]
    #[arg(long, value_name = "SPEC")]
    pub deep_model: Option<String>,
    /// A member of a panel that votes in place of the deep model; repeat it for each
    #[arg(long, value_name = "SPEC")]
    pub panel: Vec<String>,
    /// The most tokens to spend [default: 1000000]
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<u64>,
    /// Show what judging would cost, and call no model
    #[arg(long)]
    pub estimate: bool,
    /// Neither read nor write any cache
    #[arg(long)]
    pub no_cache: bool,
}

impl Models {
    /// One folder of the cache, unless there is to be none.
    pub fn cache(&self, name: &str) -> Option<PathBuf> {
        let given = std::env::var_os("NOTICER_CACHE_DIR").filter(|folder| !folder.is_empty());
        let folder = given.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("noticer")));
        folder.filter(|_| !self.no_cache).map(|folder| folder.join(name))
    }
}

#[derive(Args)]
pub struct Judge {
    /// The leads; `-` for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub formats: crate::formats::Formats,
    /// The least severity that blocks [default: that of the run]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<Severity>,
    /// Whether findings block: silent, comment or gate [default: that of the run]
    #[arg(long, value_name = "MODE")]
    pub mode: Option<Mode>,
    /// Account for each changed file, model and rule
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub models: Models,
    #[command(flatten)]
    pub rules_from: RulesFrom,
}

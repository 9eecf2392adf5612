//! The command line of `noticer eval`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use crate::args::{Models, Rules};

#[derive(Args)]
pub struct Eval {
    #[command(subcommand)]
    pub subject: Subject,
    /// How to print the result
    #[arg(long, value_enum, default_value_t, global = true)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Subject {
    /// List the findings that a candidate review loses and gains
    Compare(Sides),
    /// Put the same leads to several models
    Models {
        /// A model to score; repeat it for each
        #[arg(long, value_name = "SPEC", required = true)]
        model: Vec<String>,
        /// The judge that the others should agree with
        #[arg(long, value_name = "SPEC")]
        reference: Option<String>,
        #[command(flatten)]
        calls: Calls,
        #[command(flatten)]
        leads: Leads,
    },
    /// Show what trusting the screening model saves, and what it gets wrong
    Ladder {
        /// The model that screens leads [default: that of `run`]
        #[arg(long, value_name = "SPEC", env = "NOTICER_MODEL", hide_env_values = true)]
        model: Option<String>,
        /// The model that settles doubt
        #[arg(long, value_name = "SPEC")]
        deep_model: Option<String>,
        /// A member of a panel that votes in place of the deep model; repeat it for each
        #[arg(long, value_name = "SPEC")]
        panel: Vec<String>,
        #[command(flatten)]
        calls: Calls,
        #[command(flatten)]
        leads: Leads,
    },
    /// Give each rule's dismissal rate, fix rate and cost
    Rules {
        /// A folder that `run --record` wrote
        records: PathBuf,
    },
}

#[derive(Args)]
pub struct Sides {
    /// A JSON report, a SARIF file, a record or a folder of records
    pub reference: PathBuf,
    /// The same, for the review on trial
    pub candidate: PathBuf,
    /// Of the reference's records, take those of this model
    #[arg(long, value_name = "MODEL")]
    pub reference_model: Option<String>,
    /// Of the candidate's records, take those of this model
    #[arg(long, value_name = "MODEL")]
    pub candidate_model: Option<String>,
    /// Have this model score both sides' findings, without knowing whose they are
    #[arg(long, value_name = "SPEC")]
    pub judge: Option<String>,
    #[command(flatten)]
    pub calls: Calls,
}

#[derive(Args)]
pub struct Leads {
    /// A record or a folder of them [default: the rules' `confirms` and `dismisses` examples]
    #[arg(conflicts_with = "rules")]
    pub records: Option<PathBuf>,
    #[command(flatten)]
    pub rules: Rules,
}

#[derive(Args)]
pub struct Calls {
    /// Save verdicts in this folder, and reuse those in it [default: in the cache]
    #[arg(long, value_name = "DIR", conflicts_with = "no_cache")]
    pub verdicts: Option<PathBuf>,
    /// The most tokens to spend [default: 1000000]
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<u64>,
    /// Neither reuse nor save verdicts
    #[arg(long)]
    no_cache: bool,
}

impl Calls {
    pub fn flags(&self) -> Models {
        Models { no_cache: self.no_cache, ..Models::default() }
    }
}

//! Gets one model's vote on each lead: from the cache, or in concurrent calls within the budget.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use noticer_models::{Failure, Model, Prompt, Tokens};
use noticer_report::{Spending, Usage, Vote};

use crate::budget::Budget;
use crate::cache::Cache;
use crate::case::Case;
use crate::estimate::{USUAL_VERDICT_TOKENS, input_tokens};
use crate::ladder::Ballot;
use crate::{prompt, reply};

const MAX_VERDICT_TOKENS: u32 = 400;
const TOO_LONG: &str = "its context is too long for the model";
const REFUSED: &str = "the model refused";
pub(crate) const ONLY_ESTIMATES: &str = "this run only estimates";

/// A number of votes that a model was just asked for, or that just ended.
pub enum Progress {
    Asked(u64),
    Ended(u64),
}

/// Whether the model would not take this lead, though another might.
pub fn was_declined(ballot: &Ballot) -> bool {
    ballot.as_ref().is_err_and(|why| why == TOO_LONG || why.starts_with(REFUSED))
}

pub struct Bill {
    pub ballot: Ballot,
    pub spent: Spending,
    /// The server, the clock or the budget ended it, so it says nothing of the model.
    pub was_interrupted: bool,
}

/// What the polls of one run share.
pub struct Session {
    cache: Option<Cache>,
    pub(crate) budget: Budget,
    pub(crate) only_estimates: bool,
    usage: Mutex<Usage>,
    watcher: Box<dyn Fn(Progress) + Send + Sync>,
}

impl Session {
    pub fn new(cache: Option<PathBuf>, budget: u64, only_estimates: bool) -> Session {
        let usage = Mutex::new(Usage { estimated: only_estimates, ..Usage::default() });
        let (cache, budget) = (cache.map(Cache), Budget::new(budget));
        Session { cache, budget, only_estimates, usage, watcher: Box::new(drop) }
    }

    #[must_use]
    pub fn watched(self, watcher: impl Fn(Progress) + Send + Sync + 'static) -> Session {
        Session { watcher: Box::new(watcher), ..self }
    }

    pub(crate) fn remembers(&self, model: &Model, look: usize, case: &Case) -> bool {
        let vote = |cache: &Cache| cache.get(case.key(model, look), case, model.name());
        self.cache.as_ref().and_then(vote).is_some()
    }

    pub fn usage(&self) -> Usage {
        self.usage.lock().unwrap().clone()
    }

    /// One call within the budget, for a reply of about `output` tokens. `rules` share its cost.
    pub fn ask(
        &self,
        model: &Model,
        prompt: &Prompt,
        output: u64,
        rules: &[&str],
    ) -> (Result<String, Failure>, Spending) {
        let input = input_tokens(prompt.prefix, prompt.question, &prompt.schema.to_string());
        if self.only_estimates {
            let tokens = Tokens { input, cached: 0, cache_written: 0, output };
            let spent = self.record(model, rules, &tokens, 1, 0);
            return (Err(Failure::Other(ONLY_ESTIMATES.into())), spent);
        }
        let cap = u64::from(model.output_cap(prompt));
        let Some(granted) = self.budget.reserve(input + output.min(cap), input + cap) else {
            let why = "the token budget is spent; raise it with --budget";
            return (Err(Failure::Other(why.into())), Spending::default());
        };
        let start = Instant::now();
        let answer = model.ask_within(prompt, (granted - input) as u32);
        let time = start.elapsed().as_millis() as u64;
        let spent = self.record(model, rules, &answer.tokens, answer.calls.into(), time);
        self.budget.settle(granted, spent.tokens());
        (answer.reply, spent)
    }

    fn record(
        &self,
        model: &Model,
        rules: &[&str],
        tokens: &Tokens,
        calls: u64,
        milliseconds: u64,
    ) -> Spending {
        let whole = Spending {
            model_calls: calls,
            input_tokens: tokens.input.saturating_sub(tokens.cached),
            cached_tokens: tokens.cached,
            output_tokens: tokens.output,
            cost: model.cost(tokens),
            milliseconds,
        };
        let mut usage = self.usage.lock().unwrap();
        usage.total += whole;
        *usage.by_model.entry(model.name().to_owned()).or_default() += whole;
        for (index, &rule) in rules.iter().enumerate() {
            *usage.by_rule.entry(rule.to_owned()).or_default() += whole.share(index, rules.len());
        }
        whole
    }

    /// One ballot for each case. Another `look` is an independent vote by the same model.
    pub fn poll(&self, model: &Model, look: usize, cases: &[&Case]) -> Vec<Ballot> {
        self.bill(model, look, cases).into_iter().map(|bill| bill.ballot).collect()
    }

    /// As [`Session::poll`], with what each ballot cost even if it failed.
    pub fn bill(&self, model: &Model, look: usize, cases: &[&Case]) -> Vec<Bill> {
        let poll = Poll {
            session: self,
            model,
            cases,
            keys: cases.iter().map(|case| case.key(model, look)).collect(),
            ballots: cases.iter().map(|_| OnceLock::new()).collect(),
            spent: Mutex::new(vec![Spending::default(); cases.len()]),
            interrupted: Mutex::default(),
        };
        let batches =
            prompt::batches(cases, (0..cases.len()).filter(|&at| !poll.recall(at)).collect());
        let queue = Mutex::new(batches.iter());
        let next = || queue.lock().unwrap().next();
        let work = |batch: &Vec<usize>| {
            poll.settle(batch, false);
            (self.watcher)(Progress::Ended(batch.len() as u64));
        };
        batches.iter().for_each(|batch| (self.watcher)(Progress::Asked(batch.len() as u64)));
        std::thread::scope(|scope| {
            for _ in 0..batches.len().min(model.concurrency()) {
                scope.spawn(|| std::iter::from_fn(next).for_each(work));
            }
        });
        let spent = poll.spent.into_inner().unwrap();
        let ballots = poll.ballots.into_iter().map(|ballot| ballot.into_inner().expect("settled"));
        let interrupted = poll.interrupted.into_inner().unwrap();
        let bill = |(at, (ballot, spent)): (usize, (Ballot, Spending))| Bill {
            ballot: ballot.map(|vote| Vote { spent, ..vote }),
            spent,
            was_interrupted: interrupted.contains(&at),
        };
        ballots.zip(spent).enumerate().map(bill).collect()
    }
}

struct Poll<'a> {
    session: &'a Session,
    model: &'a Model,
    cases: &'a [&'a Case<'a>],
    keys: Vec<u128>,
    ballots: Vec<OnceLock<Ballot>>,
    spent: Mutex<Vec<Spending>>,
    interrupted: Mutex<HashSet<usize>>,
}

impl Poll<'_> {
    fn recall(&self, at: usize) -> bool {
        let cache = self.session.cache.as_ref();
        let vote =
            cache.and_then(|cache| cache.get(self.keys[at], self.cases[at], self.model.name()));
        let Some(vote) = vote else { return false };
        self.session.usage.lock().unwrap().cached_votes += 1;
        self.ballots[at].set(Ok(Vote { from_cache: true, ..vote })).is_ok()
    }

    /// Gives each lead its ballot. A call that fails whole is halved, and a lead is retried once.
    fn settle(&self, batch: &[usize], is_retry: bool) {
        let cases: Vec<_> = batch.iter().map(|&at| self.cases[at]).collect();
        let give_up = |why: &str| batch.iter().for_each(|&at| self.fail(at, why));
        let opinions =
            match self.call(batch, &cases, is_retry).map(|text| reply::read(&text, &cases)) {
                Ok(Some(opinions)) => opinions,
                Err(Failure::Fatal(why) | Failure::Other(why)) => {
                    self.interrupted.lock().unwrap().extend(batch);
                    return give_up(&why);
                }
                _ if batch.len() > 1 => {
                    return batch
                        .chunks(batch.len().div_ceil(2))
                        .for_each(|half| self.settle(half, is_retry));
                }
                Err(Failure::TooLong) => return give_up(TOO_LONG),
                Err(Failure::Refused(why)) => return give_up(&format!("{REFUSED}: {why}")),
                Err(Failure::Cut) => vec![Err("the model's reply was cut short".to_owned())],
                Ok(None) => vec![Err("the model's reply was malformed".to_owned())],
            };
        let (name, mut again) = (self.model.name(), Vec::new());
        for (&at, opinion) in batch.iter().zip(opinions) {
            let ballot = opinion.and_then(|opinion| {
                let vote = opinion.vote(self.cases[at], name)?;
                let cache = self.session.cache.as_ref();
                let earlier =
                    cache.and_then(|c| c.put(self.keys[at], &opinion, self.cases[at], name));
                Ok(earlier.unwrap_or(vote))
            });
            match ballot {
                Ok(_) => _ = self.ballots[at].set(ballot),
                Err(why) if is_retry => self.fail(at, &why),
                // noticer: allow swallowed-error -- it is asked again, and a second failure is kept
                Err(_) => again.push(at),
            }
        }
        if !again.is_empty() {
            self.settle(&again, true);
        }
    }

    fn fail(&self, at: usize, why: &str) {
        _ = self.ballots[at].set(Err(why.to_owned()));
    }

    fn call(&self, batch: &[usize], cases: &[&Case], is_retry: bool) -> Result<String, Failure> {
        let (rules, schema) = (prompt::rules(cases), prompt::schema());
        let question = prompt::question(cases) + if is_retry { prompt::SECOND_TRY } else { "" };
        let prompt = Prompt {
            prefix: &[prompt::INSTRUCTIONS, &rules],
            question: &question,
            schema: &schema,
            max_output_tokens: MAX_VERDICT_TOKENS * cases.len() as u32,
        };
        let usual = USUAL_VERDICT_TOKENS * cases.len() as u64;
        let payers: Vec<_> = cases.iter().map(|case| case.lead.rule.as_str()).collect();
        let (reply, whole) = self.session.ask(self.model, &prompt, usual, &payers);
        let mut spent = self.spent.lock().unwrap();
        for (index, &at) in batch.iter().enumerate() {
            spent[at] += whole.share(index, batch.len());
        }
        reply
    }
}

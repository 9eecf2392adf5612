//! What a rule's author asks about one line: why a rule matches there or not, and what stands there.

use std::cmp::Reverse;

use noticer_change::{Change, Content};
use noticer_compiler::plan::{Anchor, Needs, Place, Plans, Predicate, Rule};
use noticer_grammar::{Mode, Tier};
use noticer_languages::{Dialect, Node, Traits};
use noticer_report::{Excerpt, Finding, Gap, Region, Report, Side};

use crate::allow::{Allow, allows};
use crate::document::Document;
use crate::eval::Evaluator;
pub use crate::eval::{Condition, Truth};
use crate::finding::excerpt;
use crate::ledger::without_text;
use crate::matching::point;
use crate::outcome::reported_side;
use crate::project::Shelf;
use crate::scan::{Options, align, scan};
use crate::secrets::Masked;
use crate::site::{Site, Spot};
use crate::world::World;
use crate::{Memory, shapes};

/// Of the sites on one line, so many are opened up to find those that come closest.
const MAX_OPENED: usize = 50;

pub struct Explanation {
    pub code: Excerpt,
    /// The steps before `match`, in order.
    pub steps: Vec<Step>,
    /// Matches first, then those that come closest.
    pub sites: Vec<Explained>,
    /// How many sites there are, with those that were not opened.
    pub total: usize,
    pub gaps: Vec<Gap>,
}

pub struct Step {
    pub name: &'static str,
    pub passes: bool,
    pub detail: String,
}

pub struct Explained {
    pub kind: &'static str,
    pub region: Region,
    pub quote: String,
    pub conditions: Vec<Condition>,
    pub verdict: String,
}

/// `line` counts from 1. The error says why there is no such line.
pub fn explain(
    plans: &Plans,
    rule: &Rule,
    change: &Change,
    path: &str,
    line: u32,
) -> Result<Explanation, String> {
    visit(plans, change, (reported_side(rule.mode), path, line), |site, world| {
        let (document, line) = (site.document, line - 1);
        let (mut evaluator, language) = (Evaluator::new(world), document.language().name);
        let code = excerpt(Masked::new(world, document), site.range());
        let mut all = Explanation { code, steps: vec![], sites: vec![], total: 0, gaps: vec![] };
        let mut step = |name, passes, detail| all.steps.push(Step { name, passes, detail });
        let own = world.plans.rules.iter().find(|own| own.id == rule.id);
        let Some(plan) = own.and_then(|own| own.plans.get(language)) else {
            let known = Vec::from_iter(rule.plans.keys().map(String::as_str)).join(", ");
            step("language", false, format!("this is {language}, and the rule is for {known}"));
            return all;
        };
        step("language", true, language.to_owned());
        if plans.exclude.matches(path) {
            step(
                "exclude",
                false,
                format!("the settings exclude {}", plans.exclude.sources.join(", ")),
            );
        }
        if !rule.files.sources.is_empty() {
            step("files", rule.files.matches(path), rule.files.sources.join(", "));
        }
        let is_this = |index: usize| world.plans.rules[index].id == rule.id;
        if world.applying(document, is_this).next().is_some() {
            step("gate", !world.admitted(document, is_this).is_empty(), plan.gate.to_string());
        }
        let anchored = evaluator.sites(&plan.anchor, document).into_iter();
        let (mut sites, around): (Vec<_>, Vec<_>) = anchored
            .map(|spot| document.site(spot))
            .filter(|site| site.lines().start == line || site.lines().contains(&line))
            .partition(|site| site.node().is_none() || site.lines().start == line);
        let mut anchor = describe(&plan.anchor, document.dialect);
        if sites.is_empty() {
            let hint = if around.is_empty() { "" } else { ", so here is the one around it" };
            anchor = format!("{anchor}: none starts on this line{hint}");
        }
        step("anchor", !sites.is_empty(), anchor);
        if sites.is_empty() {
            sites.extend(around.last());
        }

        let report =
            scan(plans, change, &Options { paths: &[path.to_owned()], ..Options::default() });
        let stop = all.steps.iter().find(|step| !step.passes && step.name != "anchor");
        let file = &world.files[world.index_of(document.side, path).expect("it was added")];
        let review = Review {
            rule,
            report: &report,
            allows: allows(document),
            stop: stop.map(|step| step.name),
            is_changed: !file.is_bystander,
        };
        let mut sites: Vec<_> =
            sites.into_iter().map(|site| (evaluator.run(plan, site).0, site)).collect();
        sites.sort_by_key(|(truth, _)| Reverse(*truth));
        all.total = sites.len();
        let open = |(truth, site): (Truth, Site)| {
            let site = document.site(site.spot);
            let explained = Explained {
                kind: site.kind(),
                region: document.region(site.range()),
                quote: evaluator.quote(site),
                conditions: evaluator.explain(&plan.filters, site),
                verdict: review.verdict(site, truth),
            };
            (truth, explained)
        };
        let mut opened: Vec<_> = sites.into_iter().take(MAX_OPENED).map(open).collect();
        opened.sort_by_key(|(truth, site)| {
            Reverse((*truth, site.conditions.iter().map(Condition::nearness).sum::<usize>()))
        });
        all.sites = opened.into_iter().map(|(_, site)| site).collect();
        all.gaps = report.gaps;
        all
    })
}

/// What the real scan made of one file.
struct Review<'a> {
    rule: &'a Rule,
    report: &'a Report,
    allows: Vec<Allow>,
    stop: Option<&'static str>,
    is_changed: bool,
}

impl Review<'_> {
    fn verdict(&self, site: Site, truth: Truth) -> String {
        let (rule, report, region) = (self.rule, self.report, site.document.region(site.range()));
        if truth == Truth::False {
            return "No match.".to_owned();
        } else if truth == Truth::Unknown && rule.tier == Tier::Mechanical {
            return "No match: a mechanical rule never fires on an unknown.".to_owned();
        }
        // A lens may report its site in parts.
        let is_here = |found: &&Finding| {
            let is_part = rule.is_lens && site.lines().contains(&(found.region.line - 1));
            found.rule == rule.id && (site.spot == Spot::File || found.region == region || is_part)
        };
        let covers = |allow: &&Allow| {
            allow.rule == rule.id && point(site).is_none_or(|at| allow.excused.contains(&at))
        };
        let allow = self.allows.iter().filter(covers).max_by_key(|allow| allow.has_reason);
        let lists = [
            ("finding", &report.findings),
            ("lead", &report.leads),
            ("shadow match", &report.shadow),
        ];
        let reported =
            lists.iter().find_map(|(sort, list)| Some((sort, list.iter().find(is_here)?)));
        if let Some((sort, found)) = reported {
            let idle = allow.map_or("", |_| " (Its allow comment gives no reason after `--`.)");
            return format!("Reported as a {sort}: {}{idle}", found.message);
        }
        let why = match (self.stop, allow.filter(|allow| allow.has_reason), rule.mode) {
            (Some(step), ..) => format!("the rule stopped at `{step}`"),
            (_, Some(allow), _) => {
                format!("the allow comment on line {} excuses it", allow.line + 1)
            }
            _ if !self.is_changed => "this file is not part of the change".to_owned(),
            _ if report.gaps.iter().any(|gap| gap.line.is_none()) => {
                "the scan has a gap".to_owned()
            }
            (.., Mode::Changed) => "the change neither adds nor edits it".to_owned(),
            (.., Mode::Removed) => "it has a counterpart at the head".to_owned(),
            _ => "it has a counterpart at the base".to_owned(),
        };
        format!("It matches, but is not reported: {why}.")
    }
}

fn describe(anchor: &Anchor, dialect: Option<&Dialect>) -> String {
    let kinds = dialect
        .into_iter()
        .flat_map(Dialect::kinds)
        .filter(|(kind, ..)| anchor.kinds.contains(kind));
    let places = anchor.places.iter().map(|place| match place {
        Place::File => "the file",
        Place::Line => "each line",
        Place::Hunk => "each hunk of the change",
        Place::Lint => "each result that `run --lint` reads",
    });
    let mut names = Vec::from_iter(kinds.map(|(_, name, _)| name).chain(places));
    names.extend(anchor.queries.first().map(|_| "what its query finds"));
    names.sort_unstable();
    names.dedup();
    names.join(", ")
}

/// A node that starts on a line, or stands around it.
pub struct Branch {
    pub depth: usize,
    pub field: &'static str,
    pub kind: &'static str,
    pub line: u32,
    pub quote: String,
    /// The ids of the rules whose words hold here.
    pub words: Vec<String>,
}

/// The named nodes at a line. Each selected rule stands for a word, as `file where has WORD`.
pub fn tree(plans: &Plans, change: &Change, path: &str, line: u32) -> Result<Vec<Branch>, String> {
    visit(plans, change, (Side::Head, path, line), |site, world| {
        let (document, mut evaluator) = (site.document, Evaluator::new(world));
        let mut words = Vec::new();
        for rule in world.plans.selected() {
            let plan = rule.plans.get(document.language().name);
            for filter in plan.iter().flat_map(|plan| plan.filters.iter()) {
                if let Predicate::Related(.., target) = &filter.predicate {
                    words.push((&rule.id, &target.predicate));
                }
            }
        }
        let is_here = |node: &Node| {
            node.is(Traits::NAMED)
                && document.lines_of(document.trimmed(node.extent())).contains(&(line - 1))
        };
        let nodes = document.tree().into_iter().flat_map(|tree| tree.nodes()).filter(is_here);
        let mut open: Vec<Node> = Vec::new();
        let mut branches = Vec::new();
        for node in nodes {
            while open.pop_if(|outer| !outer.contains(node.id)).is_some() {}
            let site = document.site(Spot::Node(node.id));
            let holding = words.iter().filter(|(_, it)| evaluator.holds(it, site) == Truth::True);
            let words = holding.map(|(word, _)| (*word).clone()).collect();
            branches.push(Branch {
                depth: open.len(),
                field: node.role(),
                kind: node.kind_name(),
                line: site.lines().start + 1,
                quote: evaluator.quote(site),
                words,
            });
            open.push(node);
        }
        branches
    })
}

/// Sets the world up as a scan does, with this file in it whether or not it changed.
fn visit<T>(
    plans: &Plans,
    change: &Change,
    (side, path, line): (Side, &str, u32),
    work: impl for<'a> FnOnce(Site<'a>, &'a World<'a>) -> T,
) -> Result<T, String> {
    let memory = Memory::for_one_scan(plans);
    let shelves = [(Side::Head, &change.head), (Side::Base, &change.base)]
        .map(|(side, snapshot)| Shelf::new(side, &**snapshot, &memory));
    let sketches;
    let mut world = World::new(plans, change, [&shelves[0], &shelves[1]], true, &memory);
    let index = world.index_of(side, path).unwrap_or_else(|| {
        world.add(change, [Some(path); 2], true);
        let index = world.files.len() - 1;
        world.files[index]
            .documents()
            .for_each(|document| _ = document.notes().hunks.set(Vec::new()));
        index
    });
    if world.needs.contains(Needs::TWINS) {
        sketches = shapes::sketches(&world, &*change.head);
        world.sketches = &sketches;
    }
    if change.files.iter().any(|file| file.base.is_some()) {
        align(&mut world);
    }
    let document: &Document = world.files[index].side(side).expect("it was found on this side");
    let name = if side == Side::Base { format!("{path} at the base") } else { path.to_owned() };
    match (document.content(), document.line_count().max(1)) {
        (Err(Content::Missing), _) => Err(format!("there is no file {name}")),
        (Err(content), _) => Err(format!("cannot read {name}: {}", without_text(content).1)),
        (_, last) if !(1..=last).contains(&line) => Err(format!("{name} ends at line {last}")),
        _ => Ok(work(document.site(Spot::Line(line - 1)), &world)),
    }
}

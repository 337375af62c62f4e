//! Tries every fact on every target, and ranks what they find.
//!
//! Of 100 facts that mean nothing, five have a p below 0.05. So each p is raised by Holm's method
//! ("A simple sequentially rejective multiple test procedure", 1979): the least of m is multiplied by m,
//! the next by m - 1, and so on. Then the chance that any false finding is below 0.05 is at most 0.05.

use rayon::prelude::*;
use statrs::function::factorial::ln_binomial;

use super::fact::{Fact, Finding};
use super::targets::{Question, Target, targets};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted};
use crate::base::table::{Column, Table};
use crate::mining::tables::join::Join;

const SIGNIFICANCE: f64 = 0.05;

struct Association<'a> {
    target: &'a Target,
    fact: &'a str,
    finding: Finding,
}

/// A row for each target and fact, the surest first. `join` pairs the result with the facts.
pub fn associations(
    context: &Context,
    result: &Table,
    facts: &Table,
    join: &Join,
    question: Question,
    span: Span,
) -> Result<Table> {
    let targets = targets(result, question, &join.right_rows, facts.len(), span)?;
    let tried: Vec<Fact> = (facts.columns.iter())
        .filter(|(name, _)| !join.is_key(name) && name != "trace")
        .map(|(name, column)| Fact::new(name, column, facts.len()))
        .collect();
    if tried.is_empty() {
        return Err(Diagnostic::error(
            span,
            "the table of facts has no column but its key",
        ));
    }

    let by_target = targets
        .par_iter()
        .map(|target| try_each(context, &tried, target));
    let by_target: Vec<Vec<Association>> = by_target.collect::<Result<_>>()?;
    let mut found: Vec<Association> = by_target.into_iter().flatten().collect();
    found.sort_by(|a, b| a.finding.ln_p.total_cmp(&b.finding.ln_p));

    Ok(table(&found, result.column("requirement").is_some()))
}

fn try_each<'a>(
    context: &Context,
    facts: &[Fact<'a>],
    target: &'a Target,
) -> Result<Vec<Association<'a>>> {
    let mut found = Vec::new();
    for fact in facts {
        context.checkpoint()?;
        found.extend(fact.finding(&target.hits).map(|finding| Association {
            target,
            fact: fact.name,
            finding,
        }));
    }
    Ok(found)
}

/// Holm's adjustment, of findings that are sorted by their p.
fn adjusted_p(found: &[Association]) -> Vec<f64> {
    let mut greatest: f64 = 0.0;
    let mut adjusted = Vec::new();
    for (rank, association) in found.iter().enumerate() {
        let remaining = (found.len() - rank) as f64;
        greatest = greatest.max(association.finding.ln_p.exp() * remaining);
        adjusted.push(greatest.min(1.0));
    }
    adjusted
}

/// The share of the information in which runs are hits that a fact gives, once it has paid for its search.
fn strength(finding: &Finding) -> f64 {
    let information = ln_binomial(finding.all.runs as u64, finding.all.hits as u64);
    (finding.ln_p.abs() / information).min(1.0)
}

fn table(found: &[Association], has_requirements: bool) -> Table {
    let p = adjusted_p(found);
    let significant: Vec<bool> = p.iter().map(|p| *p <= SIGNIFICANCE).collect();
    let note = note(found.len(), significant.iter().filter(|is| **is).count());

    let findings = found.iter().map(|it| &it.finding);
    let requirements = found
        .iter()
        .map(|it| it.target.requirement.as_deref().unwrap_or_default());
    let shares = findings.clone().map(|it| it.inside.share());
    let other_shares = findings.clone().map(|it| (it.all - it.inside).share());

    let mut table = Table::default()
        .with_all(has_requirements.then(|| ("requirement".into(), Column::texts(requirements))))
        .with(
            "target",
            Column::texts(found.iter().map(|it| &it.target.text)),
        )
        .with("fact", Column::texts(found.iter().map(|it| it.fact)))
        .with(
            "condition",
            Column::texts(findings.clone().map(|it| &it.condition)),
        )
        .with(
            "runs",
            Column::counts(findings.clone().map(|it| it.inside.runs)),
        )
        .with("share", Column::Shares(shares.collect()))
        .with("otherwise", Column::Shares(other_shares.collect()))
        .with("strength", Column::Shares(findings.map(strength).collect()))
        .with(
            "p",
            Column::Numbers(p.into_iter().map(two_digits).collect()),
        )
        .with("significant", Column::Truths(significant));
    table.notes.push(note);
    table
}

/// More digits would suggest a precision that a bound does not have.
fn two_digits(p: f64) -> f64 {
    format!("{p:.1e}").parse().unwrap_or(p)
}

fn note(tried: usize, significant: usize) -> String {
    let comparisons = counted(tried, "comparison");
    match (tried, significant) {
        (0, _) => {
            "There is nothing to compare: the runs all have the same result, or the same facts."
                .into()
        }
        (_, 0) => format!("No fact stands out from chance, in {comparisons}."),
        _ => format!(
            "Beyond chance: {significant} of {comparisons}. A fact may go with a result and not cause it."
        ),
    }
}

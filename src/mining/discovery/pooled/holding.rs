//! Makes a template monotone, by holding each parameter of mixed polarity at some of its values.
//!
//! No value of `c` below is tighter than another, so bisection cannot find it. Each template on the
//! right is monotone in `r`, and they compete like any others of a pool.
//!
//! ```text
//! near(c in [0, 10], r) = G abs(x - c) < r       near(c: 0), near(c: 0.2), ..., near(c: 10)
//! ```

use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::{Batch, Traces};
use crate::engine::job::Runner;
use crate::engine::search::Space;
use crate::logic::{
    Argument, Core, Extent, Grid, Parameter, Range, Template, Term, TermKind, spelled,
};

/// The mixed parameters of a template share about this many combinations of values.
const COMBINATIONS: f64 = 64.0;

/// Each parameter takes at least this many values.
const MIN_VALUES: usize = 3;

/// With more, there would be too many combinations for a pool.
pub const MAX_MIXED: usize = 5;

pub fn mixed_parameters(template: &Template) -> Vec<usize> {
    let polarities = template.polarities();
    let indices = 0..polarities.len();
    indices.filter(|&it| polarities[it].is_none()).collect()
}

/// The monotone templates that stand for one. The ranges that it leaves out come from the traces.
pub fn monotone_variants(
    runner: Runner,
    traces: &Traces,
    template: Template,
) -> Result<Vec<Template>> {
    let mixed = mixed_parameters(&template).len().max(1);
    let count = COMBINATIONS.powf(1.0 / mixed as f64).round() as usize;
    variants(runner, traces, template, count.max(MIN_VALUES))
}

/// Each mixed parameter takes `count` values.
fn variants(
    runner: Runner,
    traces: &Traces,
    template: Template,
    count: usize,
) -> Result<Vec<Template>> {
    let mixed = mixed_parameters(&template);
    if mixed.is_empty() {
        return Ok(vec![template]);
    }

    let mut core = Core::new(
        template.body(),
        vec![Extent::ANY; template.parameters.len()],
    );

    // No data can be read until a parameter inside `duration` or its like has a value.
    let mut indices = mixed.iter().copied();
    if let Some(index) =
        indices.find(|index| core.inputs().iter().any(|input| input.mentions(*index)))
    {
        let mut all = Vec::new();
        for value in spread_values(&written_grid(&template.parameters[index])?, count) {
            all.extend(variants(
                runner,
                traces,
                held(&template, index, value),
                count,
            )?);
        }
        return Ok(all);
    }

    let batch = Batch::of(runner.context, traces, &mut core)?;
    let space = Space::new(runner.context, &template, &mut core, &batch)?;

    // Holding a parameter renumbers those after it, so the last goes first.
    let mut variants = vec![template];
    for &index in mixed.iter().rev() {
        let values = spread_values(&space.axes[index].grid, count);
        variants = variants
            .iter()
            .flat_map(|variant| values.iter().map(|&value| held(variant, index, value)))
            .collect();
    }
    Ok(variants)
}

fn written_grid(parameter: &Parameter) -> Result<Grid> {
    let Some((low, high)) = parameter.range.ends else {
        let name = spelled(&parameter.name);
        let error = Diagnostic::error(
            parameter.span,
            format!("the data cannot tell the range of `{name}`"),
        );
        return Err(error.hint(format!("give it one, as in `{name} in [0, 10]`")));
    };

    let grid = match parameter.range.step {
        Some(step) => Grid::new(low, high, step),
        None => Grid::with_default_step(low, high, Grid::new),
    };
    grid.map_err(|problem| Diagnostic::error(parameter.span, problem))
}

/// The roundest value in each of `count` equal stretches of a grid.
fn spread_values(grid: &Grid, count: usize) -> Vec<f64> {
    let count = count.min(grid.len());
    let mut values = Vec::new();
    for stretch in 0..count {
        let first = stretch * grid.len() / count;
        let last = (stretch + 1) * grid.len() / count - 1;
        values.push(grid.value(grid.roundest(first, last)));
    }
    values
}

/// The template with one parameter at a value.
pub fn held(template: &Template, index: usize, value: f64) -> Template {
    let number = Term::number(value, template.body().span());
    if template.parameters.len() == 1 {
        return pinned(template, &number, value);
    }

    let mut named = template.clone();
    let parameter = spelled(&template.parameters[index].name);
    named
        .bound
        .push(format!("{parameter}: {}", shortest(value)));

    let mut arguments = vec![None; template.parameters.len()];
    arguments[index] = Some(Argument::Term(number));
    named.bind(&arguments)
}

/// A search needs some parameter, so the only one stays, with one value and no effect.
fn pinned(template: &Template, number: &Term, value: f64) -> Template {
    let body = template.body().replace_terms(|term| {
        matches!(term.kind(), TermKind::Parameter(_)).then(|| number.clone())
    });

    let mut pinned = template.with_body(body);
    pinned.parameters[0].range = Range {
        ends: Some((value, value)),
        step: Some(1.0),
        ..Range::default()
    };
    pinned
}

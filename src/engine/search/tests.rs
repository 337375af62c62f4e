//! The worked examples of the searches, and how searches and checks fail.

use std::collections::HashMap;
use std::convert::Infallible;

use super::oracle::Exhausted;
use super::survey::{Facts, Survey};
use super::{Known, Oracle, Probe, Ranking, Space, boundary};
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Span;
use crate::data::batch::Traces;
use crate::data::traces::{Dataset, TraceSlices};
use crate::engine::job::{Engine, Runner};
use crate::engine::monitor::Question;
use crate::logic::{
    Core, Formula, Function, Grid, Interpolation, Order, Parameter, Range, Relation, Signal, Sort,
    Template, Term,
};

/// `x` or `y`.
fn signal(column: usize) -> Term {
    let name = ["x", "y"][column];
    let signal = Signal {
        name: name.into(),
        column_name: name.into(),
        column_number: None,
        boolean: false,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    Term::signal(signal, Span::default())
}

fn number(value: f64) -> Term {
    Term::number(value, Span::default())
}

/// The points that hold, drawn as the modules draw them, and those that it has been asked to tighten.
struct Picture {
    rows: [&'static str; 4],
    asked: Vec<[usize; 2]>,
}

impl Picture {
    fn new(rows: [&'static str; 4]) -> Self {
        let asked = Vec::new();
        Self { rows, asked }
    }
}

impl Oracle for Picture {
    type Error = Infallible;

    fn holds(&mut self, point: &[usize]) -> Result<bool, Infallible> {
        Ok(self.rows[3 - point[1]].as_bytes()[point[0]] == b'#')
    }

    fn tighten(
        &mut self,
        point: &[usize],
        axis: usize,
        _: Known,
    ) -> Result<Option<usize>, Infallible> {
        self.asked.push([point[0], point[1]]);

        let mut lowered = point.to_vec();
        Ok((0..=point[axis]).find(|rank| {
            lowered[axis] = *rank;
            self.holds(&lowered) == Ok(true)
        }))
    }
}

fn parameter(index: usize) -> Term {
    Term::parameter(index, Span::default())
}

/// Its parameters are `a`, `b` and so on, each with a range by 1, or with none.
fn template(ends: &[Option<(f64, f64)>], body: Formula) -> Template {
    let mut parameters = Vec::new();
    for (name, ends) in ('a'..).zip(ends) {
        parameters.push(Parameter {
            name: name.into(),
            sort: Sort::Number,
            declared: None,
            range: Range {
                ends: *ends,
                step: ends.and(Some(1.0)),
                ..Range::default()
            },
            span: Span::default(),
        });
    }
    Template::new("shape", parameters, body)
}

/// Two axes whose values are their ranks, 0 to 3.
fn plane() -> Space {
    let sum = parameter(0).binary(Function::Add, &parameter(1));
    let body = sum.compare(Relation::Greater, &signal(0));
    let grid = Grid::new(0.0, 3.0, 1.0).unwrap();
    Space::on_grids(&template(&[Some((0.0, 3.0)); 2], body), vec![grid; 2])
}

fn project(
    picture: &mut Picture,
    names: [&str; 2],
    weights: &[f64],
    max_steps: usize,
) -> Result<Vec<usize>, Exhausted> {
    let space = plane();
    let order = Order {
        names: names.map(|name| (name.into(), Span::default())).into(),
        weights: weights.into(),
    };

    let mut point = space.weakest();
    let ranking = Ranking::new(&space, &order).unwrap();
    let Ok(outcome) = ranking.project(picture, &space.axes, &mut point, max_steps);
    outcome.map(|()| point)
}

/// Each trace has some values of `x`, and as many of `y`.
fn traces(context: &Context, values: &[[&[f64]; 2]]) -> Traces {
    let times = [0.0, 1.0, 2.0, 3.0];
    let names: Vec<String> = (0..values.len()).map(|each| format!("run{each}")).collect();
    let columns: Vec<_> = values.iter().map(|[x, y]| [("x", *x), ("y", *y)]).collect();

    let mut slices = Vec::new();
    for (name, columns) in names.iter().zip(&columns) {
        slices.push(TraceSlices {
            name,
            label: None,
            times: &times[..columns[0].1.len()],
            columns,
        });
    }

    let dataset = Dataset::from_slices(context, "runs", &slices, None).unwrap();
    Traces::new(dataset, HashMap::new())
}

#[test]
fn the_order_of_a_descent_picks_its_point() {
    let picture = &mut Picture::new([".###", ".###", "..##", "...#"]);
    assert_eq!(project(picture, ["a", "b"], &[], 0), Ok(vec![1, 2]));
    assert_eq!(project(picture, ["b", "a"], &[], 0), Ok(vec![3, 0]));
}

#[test]
fn branch_and_bound_follows_its_worked_example() {
    let picture = &mut Picture::new([".###", "..##", "..##", "...#"]);
    let found = project(picture, ["a", "b"], &[2.0, 3.0], 100);
    assert_eq!(found, Ok(vec![3, 0]));

    // The first two are the descent's.
    assert_eq!(picture.asked[2..6], [[3, 3], [3, 1], [2, 1], [3, 3]]);
}

#[test]
fn the_boundary_follows_its_worked_example() {
    let picture = &mut Picture::new([".###", ".###", "..##", "...."]);
    let Ok(front) = boundary(picture, vec![3, 3], 100);

    assert_eq!(front, Ok(vec![vec![1, 2], vec![2, 1]]));
    assert_eq!(picture.asked, [[3, 3], [1, 3], [3, 1], [2, 1], [3, 0]]);
}

#[test]
fn searches_stop_at_their_limit_of_steps() {
    let picture = &mut Picture::new([".###", "..##", "..##", "...#"]);
    assert_eq!(project(picture, ["a", "b"], &[2.0, 3.0], 3), Err(Exhausted));
    assert_eq!(boundary(picture, vec![3, 3], 2), Ok(Err(Exhausted)));
}

#[test]
fn a_cancelled_search_fails_and_is_not_exhausted() {
    let context = Context::default();
    let space = plane();
    let core = Core::new(space.template.body(), space.extents());
    let questions = Question::of_search(2);
    let program = Engine::Interp.program(&context, &core, &questions, Span::default());
    let program = program.unwrap();

    let mut probe = Probe::new(&context, program.monitor(), &core, &space.axes);
    context.cancel();
    assert_eq!(boundary(&mut probe, space.weakest(), 100), Err(Cancelled));
}

#[test]
fn a_nan_inside_the_grid_is_found_and_named_with_no_script() {
    let context = Context::default();
    let traces = traces(&context, &[[&[5.0, 1.0, 2.0, 7.0], &[1.0, 2.0, 0.0, 1.0]]]);
    let distance = signal(0).binary(Function::Subtract, &parameter(0));
    let ratio = distance.binary(Function::Divide, &signal(1).unary(Function::Abs));
    let body = ratio.compare(Relation::Greater, &number(1.0));

    let runner = Runner::new(&context, Engine::Interp);
    let outcome = runner.search(&traces, &template(&[Some((0.0, 3.0))], body));
    assert_eq!(
        outcome.err().unwrap().message,
        "`(x - a) / abs(y)` is NaN in trace `run0` at time 2, with a = 2"
    );
}

#[test]
fn shares_of_the_traces_find_the_grids_of_the_whole() {
    let context = Context::default();
    let whole = traces(&context, &[[&[0.3], &[-0.5]], [&[7.1], &[3.0]]]);

    // The range of `b` rests on that of `a`, and neither stands alone on its side.
    let doubled = signal(1).binary(Function::Multiply, &number(2.0));
    let raised = parameter(0).binary(Function::Add, &number(1.0));
    let rest = signal(0).binary(Function::Subtract, &parameter(0).unary(Function::Floor));
    let first = doubled.compare(Relation::Greater, &raised);
    let second = rest.compare(Relation::Greater, &parameter(1));
    let template = template(&[None, None], first.and(&second));

    let runner = Runner::new(&context, Engine::Interp);
    let (space, _) = runner.search(&whole, &template).unwrap();
    let expected: Vec<Grid> = space.axes.into_iter().map(|axis| axis.grid).collect();
    assert_eq!([expected[0].low(), expected[0].high()], [-2.0, 5.0]);

    let mut known = Facts::new();
    for _ in 0..10 {
        let mut joined = known.clone();
        for share in [whole.subset([0]), whole.subset([1])] {
            let mut survey = Survey::new(&context, &share, &known);
            if let Some(grids) = survey.grids(0, &template).unwrap() {
                return assert_eq!(grids, expected);
            }

            for (fact, (low, high)) in survey.found {
                let ends = joined.entry(fact).or_insert((low, high));
                *ends = (ends.0.min(low), ends.1.max(high));
            }
        }
        known = joined;
    }
    panic!("the rounds did not end");
}

//! The ways in which `discover` looks through one template.

use std::rc::Rc;
use std::sync::Arc;

use super::Projection;
use crate::base::decimal::shortest;
use crate::base::diagnostic::Span;
use crate::engine::job::{Context, Job};
use crate::engine::search::Space;
use crate::logic::{Expr, Kind, Order, Search, spelled};

/// A template under one order.
pub struct View {
    pub projection: Projection,
    order: Order,
}

/// Each parameter first and, for two parameters, the weights that make their ranges count alike.
fn orders(space: &Space) -> Vec<Order> {
    let name = |axis: &crate::engine::search::Axis| (axis.name.clone(), Span::default());
    let mut orders = vec![Order::default()];
    orders.extend(space.axes[1..].iter().map(|axis| Order {
        names: vec![name(axis)],
        weights: Vec::new(),
    }));
    if space.axes.len() == 2 {
        let weight = |axis: &crate::engine::search::Axis| {
            format!("{:.1e}", (axis.grid.high() - axis.grid.low()).recip())
                .parse()
                .ok()
                .filter(|weight: &f64| weight.is_normal())
        };
        let weights: Option<Vec<f64>> = space.axes.iter().map(weight).collect();
        orders.extend(weights.map(|weights| Order {
            names: space.axes.iter().map(name).collect(),
            weights,
        }));
    }
    orders
}

/// The template under each order, and again with each time held at an end of its range.
///
/// A time is never held in between. That would cut a smooth spread of event times in two, and the
/// halves would look like perfect clusters.
pub fn of(context: Context, space: Space, job: Job) -> Vec<View> {
    let times = (0..space.axes.len())
        .filter(|axis| space.axes.len() > 1 && space.template.kind(*axis) == Kind::Time);
    let held = times
        .flat_map(|axis| {
            [space.axes[axis].grid.low(), space.axes[axis].grid.high()].map(|time| (axis, time))
        })
        .filter_map(|(axis, time)| {
            let (mut template, mut arguments) =
                (space.template.clone(), vec![None; space.axes.len()]);
            template.bound.push(format!(
                "{}: {}",
                spelled(&space.axes[axis].name),
                shortest(time)
            ));
            arguments[axis] = Some(Expr::number(time, template.body.span()));
            context
                .search(&job.batch.traces, &template.bind(&arguments))
                .ok()
        });
    let mut searches: Vec<(Space, Job)> = held.collect();
    searches.push((space, job));
    let under_each_order = |(space, job): (Space, Job)| {
        let job = Arc::new(job);
        orders(&space).into_iter().filter_map(move |order| {
            Some(View {
                projection: Projection::new(space.clone(), job.clone(), &order, Span::default())
                    .ok()?,
                order,
            })
        })
    };
    searches.into_iter().flat_map(under_each_order).collect()
}

impl View {
    fn text(&self) -> String {
        let (call, Order { names, weights }) = (self.projection.space.partial_call(), &self.order);
        let weighted: Vec<String> = names
            .iter()
            .zip(weights)
            .map(|((name, _), weight)| format!("{}: {}", spelled(name), shortest(*weight)))
            .collect();
        match names.first() {
            None => call,
            Some((first, _)) if weights.is_empty() => format!("{call} by lex({})", spelled(first)),
            Some(_) => format!("{call} by weighted({})", weighted.join(", ")),
        }
    }
}

/// The argument of `project` for one view or two, and its text.
pub fn side_by_side<'a>(
    views: impl Iterator<Item = &'a View>,
    span: Span,
) -> (Vec<Search>, String) {
    let views: Vec<&View> = views.collect();
    let name = |view: &View| view.projection.space.template.name.clone();
    let clash = views.len() > 1 && name(views[0]) == name(views[1]);
    let part = |(view, alias): (&&View, &str)| {
        let template = Rc::new(view.projection.space.template.clone());
        let search = Search {
            template,
            order: view.order.clone(),
            alias: clash.then(|| alias.into()),
            span,
        };
        (
            search,
            if clash {
                format!("{} as {alias}", view.text())
            } else {
                view.text()
            },
        )
    };
    let (searches, texts): (Vec<Search>, Vec<String>) =
        views.iter().zip(["first", "second"]).map(part).unzip();
    (
        searches,
        if let [single] = &texts[..] {
            single.clone()
        } else {
            format!("[{}]", texts.join(", "))
        },
    )
}

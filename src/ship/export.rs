//! An exported value, as the routine that computes it and what callers need to know of it.

use std::slice;
use std::sync::Arc;

use super::cells;
use super::sizes::Sizes;
use super::units::Unit;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::engine::export::{Cells, GridSearch, Routine};
use crate::engine::periodic;
use crate::engine::search::{Ranking, Space};
use crate::engine::stream::{Graph, Wanted};
use crate::logic::{
    Core, Extent, Formula, Grid, Name, Order, Parameter, Polarity, Quantifier, Search, Signal,
    Sort, Template, Term, Timescale, spelled,
};
use crate::mining::{Clusters, MAX_STEPS, Points, Shape};

#[derive(Clone)]
pub enum Exportable {
    Formula(Formula),
    /// A template, with the order that it is projected by.
    Search(Search),
    Projection(Arc<Points>),
    Clusters(Arc<Clusters>),
}

impl Exportable {
    /// That of the traces that it was found on.
    fn timescale(&self) -> Option<Timescale> {
        match self {
            Self::Formula(_) | Self::Search(_) => None,
            Self::Projection(points) => points.traces.timescale(),
            Self::Clusters(clusters) => clusters.timescale(),
        }
    }
}

pub struct Export {
    pub name: String,
    pub span: Span,
    pub routine: Routine,
    /// What its times count in, if that is known.
    pub timescale: Option<Timescale>,
    /// The source text of each formula.
    pub texts: Vec<String>,
    pub parameters: Vec<FreeParameter>,
    /// The grids that it projects onto, or that its clusters were found on.
    pub spaces: Vec<Space>,
    pub order: Order,
    /// The known class of each cluster, if it was learned from labels.
    pub classes: Vec<String>,
    /// Why a template has no projection.
    pub unprojected: Option<Diagnostic>,
    /// Why a formula or a template has no stream.
    pub unstreamed: Option<Diagnostic>,
    /// Known if it is built for one rate.
    pub sizes: Option<Sizes>,
    /// What it is instead, if it is built for a fixed period.
    pub periodic: Option<periodic::Monitor>,
}

/// A number that the caller gives.
pub struct FreeParameter {
    pub name: String,
    /// `None` if the formula is not monotone in it.
    pub polarity: Option<Polarity>,
}

/// What an export is called, and what samples it must take.
#[derive(Clone, Copy)]
struct Heading<'a> {
    library: &'a str,
    name: &'a str,
    span: Span,
    cells: Cells,
    unit: Unit,
}

impl Export {
    /// `library` goes before its name in each C symbol.
    pub fn new(
        library: &str,
        name: &str,
        span: Span,
        value: &Exportable,
        cells: Cells,
        unit: Unit,
    ) -> Result<Self> {
        let unit = unit.shared_with(value.timescale(), name, span)?;
        let heading = Heading {
            library,
            name,
            span,
            cells,
            unit,
        };

        let mut export = match value {
            Exportable::Formula(formula) => {
                Self::of_formulas(heading, slice::from_ref(formula), Vec::new())?
            }
            Exportable::Search(search) => {
                let search = unit.bind_search(search)?;
                let space = declared_space(&search.template);
                Self::of_template(heading, &search.template, &search.order, space)?
            }
            Exportable::Projection(points) => Self::of_projection(heading, points)?,
            // Clusters are of whole traces, so they get no stream.
            Exportable::Clusters(clusters) => return Self::of_clusters(heading, clusters),
        };

        // A formula that cannot be streamed is still of use on whole traces.
        let routine = &mut export.routine;
        match Graph::new(
            &routine.formulas[0],
            &routine.signals,
            cells,
            Wanted::Robustness,
        ) {
            Ok(graph) => routine.stream = Some(graph),
            Err(reason) => export.unstreamed = Some(reason.label(span, "exported here")),
        }
        Ok(export)
    }

    fn of_formulas(
        heading: Heading,
        formulas: &[Formula],
        parameters: Vec<FreeParameter>,
    ) -> Result<Self> {
        let signals = sorted_signals(formulas);
        let mut cores = Vec::new();
        for formula in formulas {
            formula.refuse_spatial(
                "but an export or a stream sees one trace, with no places around it",
                "ask a spatial formula in a script, of `traces |> on(graph)`",
            )?;

            // A caller of `monitor` may pass any value, on a grid or not.
            let core = Core::new(
                &heading.unit.bind(formula)?,
                vec![Extent::ANY; parameters.len()],
            );
            cores.push(cells::lowered(core, &signals, heading.cells)?);
        }

        let routine = Routine {
            symbol: format!("{}_{}", heading.library, heading.name),
            signals,
            cells: heading.cells,
            parameters: parameters.len(),
            formulas: cores,
            classifies: false,
            search: None,
            stream: None,
        };

        Ok(Self {
            name: heading.name.into(),
            span: heading.span,
            routine,
            timescale: heading.unit.timescale(),
            texts: formulas
                .iter()
                .map(|formula| text(formula, &parameters))
                .collect(),
            parameters,
            spaces: Vec::new(),
            order: Order::default(),
            classes: Vec::new(),
            unprojected: None,
            unstreamed: None,
            sizes: None,
            periodic: None,
        })
    }

    /// A template that has no `space` is still exported, with no projection.
    fn of_template(
        heading: Heading,
        template: &Template,
        order: &Order,
        space: Result<Space>,
    ) -> Result<Self> {
        check_only_numbers(heading, template)?;

        let parameters = template.parameters.iter().zip(template.polarities());
        let parameters = parameters.map(|(parameter, polarity)| FreeParameter {
            name: parameter.name.clone(),
            polarity,
        });
        let body = slice::from_ref(template.body());
        let mut export = Self::of_formulas(heading, body, parameters.collect())?;

        export.unprojected = space
            .and_then(|space| export.project_onto(space, order))
            .err();
        Ok(export)
    }

    fn of_projection(heading: Heading, points: &Points) -> Result<Self> {
        let [only] = &points.projections[..] else {
            let name = heading.name;
            let message = format!("`{name}` projects several templates, so it cannot be exported");
            return Err(Diagnostic::error(heading.span, message).hint("project each on its own"));
        };
        Self::of_template(
            heading,
            &only.space.template,
            &only.order,
            Ok(only.space.clone()),
        )
    }

    fn of_clusters(heading: Heading, clusters: &Clusters) -> Result<Self> {
        // With no clusters, asking for the first gives the error that says so.
        let mut formulas = Vec::new();
        for cluster in 0..clusters.len().max(1) {
            formulas.push(
                clusters
                    .formula(cluster, Shape::Fitted, heading.span)?
                    .formula,
            );
        }
        let classes = (0..clusters.len()).filter_map(|cluster| clusters.class_name(cluster));

        let mut export = Self::of_formulas(heading, &formulas, Vec::new())?;
        export.routine.classifies = true;
        // The thresholds of a plain formula are no templates of the script.
        let spaces = clusters.spaces.iter();
        export.spaces = spaces
            .filter(|it| !it.template.name.is_empty())
            .cloned()
            .collect();
        export.classes = classes.map(String::from).collect();
        Ok(export)
    }

    fn project_onto(&mut self, space: Space, order: &Order) -> Result<()> {
        let ranking = Ranking::new(&space, order).map_err(|_| too_many_digits(self.span))?;
        let names = ranking
            .sequence
            .iter()
            .map(|axis| (space.axes[*axis].name.clone(), self.span))
            .collect();

        let core = &mut self.routine.formulas[0];
        // The search and the horizon can then count on each parameter being within its grid.
        core.parameters = space.extents();
        let search = GridSearch::new(core, &space.axes, ranking, MAX_STEPS);
        self.routine.search = Some(search.ok_or_else(|| too_many_digits(self.span))?);

        // The ranking also has the parameters that the written order leaves out.
        self.order = Order {
            names,
            weights: order.weights.clone(),
        };
        self.spaces = vec![space];
        Ok(())
    }

    /// A column of words comes once for each word that it is compared with.
    pub fn signals(&self) -> impl Iterator<Item = &Signal> {
        let signals = self.routine.signals.iter();
        signals.filter_map(|term| term.as_signal().map(Arc::as_ref))
    }

    /// The outer `G` or `F` of its stream.
    pub fn quantifier(&self) -> Option<Quantifier> {
        self.routine.stream.as_ref()?.quantifier()
    }

    /// The size of its state, if that is known when it is built.
    pub fn state_bytes(&self) -> Option<usize> {
        match &self.periodic {
            Some(monitor) => Some(monitor.state_bytes as usize),
            None => self.sizes?.state,
        }
    }

    /// Each formula, after what it is called.
    pub fn labelled_formulas(&self) -> impl Iterator<Item = String> {
        let name = &self.name;
        let texts = self.texts.iter().enumerate();
        texts.map(move |(index, formula)| match self.classes.get(index) {
            Some(class) => format!("{name} {index} ({class}): {formula}"),
            None if self.routine.classifies => format!("{name} {index}: {formula}"),
            None => format!("{name}: {formula}"),
        })
    }

    /// The ends of the names of its C functions.
    pub fn functions(&self) -> Vec<&'static str> {
        if self.periodic.is_some() {
            return vec!["init", "step", "finish", "verdict"];
        }

        let mut functions = vec!["workspace_size"];
        if self.routine.classifies {
            functions.push("classify");
        } else {
            functions.extend(["monitor", "pending"]);
        }

        if self.routine.search.is_some() {
            functions.extend(["project", "at_end"]);
        }
        if self.routine.stream.is_some() {
            functions.extend([
                "state_size",
                "init",
                "push",
                "finish",
                "early_size",
                "early",
            ]);
        }
        functions
    }
}

fn too_many_digits(span: Span) -> Diagnostic {
    let limit = GridSearch::MAX_DIGITS;
    Diagnostic::error(
        span,
        format!("its grids or weights have more than {limit} digits"),
    )
}

/// They go by name, so that an edit which reads the same signals leaves the caller's arrays in order.
fn sorted_signals(formulas: &[Formula]) -> Vec<Term> {
    // The formulas of clusters share one array for each signal.
    let mut signals: Vec<Term> = Vec::new();
    for signal in formulas.iter().flat_map(Formula::signals) {
        if !signals.contains(signal) {
            signals.push(signal.clone());
        }
    }

    signals.sort_by_key(|term| {
        term.as_signal()
            .map(|it| (it.name.clone(), it.word.clone()))
    });
    signals
}

fn text(formula: &Formula, parameters: &[FreeParameter]) -> String {
    formula.source(&|name| match name {
        Name::Signal(signal) => spelled(&signal.name),
        Name::Parameter(index) => spelled(&parameters[index].name),
    })
}

fn check_only_numbers(Heading { name, span, .. }: Heading, template: &Template) -> Result<()> {
    let mut parameters = template.parameters.iter();
    let Some(free) = parameters.find(|parameter| parameter.sort != Sort::Number) else {
        return Ok(());
    };

    let message = format!(
        "`{name}` cannot be exported while its `{}` is not given",
        free.name
    );
    let hint = format!(
        "only numbers can be left free: `let shipped = {}({}: ...)`",
        spelled(name),
        spelled(&free.name)
    );
    Err(Diagnostic::error(span, message).hint(hint))
}

/// The grids as they are written, since there is no data to take anything from.
fn declared_space(template: &Template) -> Result<Space> {
    let mut grids = Vec::new();
    for (parameter, polarity) in template.parameters.iter().zip(template.polarities()) {
        if polarity.is_none() {
            let message = format!("it is not monotone in `{}`", parameter.name);
            return Err(Diagnostic::error(parameter.span, message));
        }
        grids.push(declared_grid(parameter)?);
    }
    Ok(Space::on_grids(template, grids))
}

fn declared_grid(parameter: &Parameter) -> Result<Grid> {
    let Some((low, high)) = parameter.range.ends else {
        let message = format!("`{}` has no range", parameter.name);
        let hint = "give it one, or export the result of `project`, which keeps the grids that it took from the data";
        return Err(Diagnostic::error(parameter.span, message).hint(hint));
    };

    let grid = match parameter.range.step {
        Some(step) => Grid::new(low, high, step),
        None => Grid::with_default_step(low, high, Grid::new),
    };
    grid.map_err(|problem| Diagnostic::error(parameter.span, problem))
}

//! What a library holds, as JSON. The keys are written in the order of the fields here, and the
//! fingerprint of a library is a checksum of the text.

use serde::Serialize;

use crate::base::diagnostic::{Diagnostic, Sources};
use crate::engine::export::ABI_VERSION;
use crate::engine::periodic::Monitor;
use crate::engine::search::{Axis, Space};
use crate::engine::stream::{Graph, Wanted};
use crate::ir::Target;
use crate::logic::{self, Core, Interpolation, Polarity, Quantifier, Timescale, one_line};
use crate::ship::export::Export;
use crate::ship::horizon::horizon;
use crate::ship::json::Extended;

#[derive(Serialize)]
struct Manifest<'a> {
    abi_version: i64,
    library: &'a str,
    target: &'a str,
    cpu: &'a str,
    exports: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    kind: Kind,
    functions: Vec<String>,
    signals: Vec<Signal<'a>>,
    parameters: Vec<Parameter<'a>>,
    horizon: Extended,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_gap: Option<Extended>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_unit: Option<Timescale>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rate: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_bytes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    periodic: Option<Periodic>,
    #[serde(flatten)]
    details: Details<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Formula,
    Template,
    Clusters,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details<'a> {
    Clusters {
        clusters: Vec<Cluster<'a>>,
        templates: Vec<Template<'a>>,
    },
    Formula {
        source: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        order: Option<Order<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        stream: Option<Stream>,
        #[serde(skip_serializing_if = "Option::is_none")]
        not_projected: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        not_streamed: Option<String>,
    },
}

#[derive(Serialize)]
struct Signal<'a> {
    name: &'a str,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    word: Option<&'a str>,
}

#[derive(Serialize)]
struct Parameter<'a> {
    name: &'a str,
    polarity: &'static str,
    grid: Option<Grid>,
}

#[derive(Serialize)]
struct Grid {
    low: f64,
    high: f64,
    step: f64,
}

#[derive(Serialize)]
struct Cluster<'a> {
    cluster: usize,
    class: Option<&'a str>,
    source: &'a str,
}

#[derive(Serialize)]
struct Template<'a> {
    name: String,
    parameters: Vec<Parameter<'a>>,
}

#[derive(Serialize)]
struct Order<'a> {
    parameters: Vec<&'a str>,
    weights: &'a [f64],
}

#[derive(Serialize)]
struct Stream {
    outer: Option<&'static str>,
    horizon: Extended,
}

#[derive(Serialize)]
struct Periodic {
    period: f64,
    real: &'static str,
    robustness: bool,
    delay: i64,
}

/// With no target it is that of C.
pub fn write(
    library: &str,
    target: Option<&Target>,
    exports: &[Export],
    sources: &Sources,
) -> String {
    let manifest = Manifest {
        abi_version: ABI_VERSION,
        library,
        target: target.map_or("c99", |target| target.triple),
        cpu: target.map_or(Target::CPUS[0], |target| &target.cpu),
        exports: exports
            .iter()
            .map(|export| Entry::new(export, sources))
            .collect(),
    };
    serde_json::to_string_pretty(&manifest).expect("every key is text") + "\n"
}

/// A diagnostic on one line, with no path, so that it is the same wherever the script lies.
pub fn reason(cause: &Diagnostic, sources: &Sources) -> String {
    let text = cause
        .labels
        .first()
        .map_or("", |(span, _)| sources.text(*span));
    format!("{}, at `{}`", cause.message, one_line(text))
}

impl<'a> Entry<'a> {
    fn new(export: &'a Export, sources: &Sources) -> Self {
        let routine = &export.routine;
        let (kind, details) = if routine.classifies {
            (Kind::Clusters, Details::of_clusters(export))
        } else if export.parameters.is_empty() {
            (Kind::Formula, Details::of_formula(export, sources))
        } else {
            (Kind::Template, Details::of_formula(export, sources))
        };

        // A template with no projection has no grids.
        let space = export.spaces.first();
        let parameters = export.parameters.iter().enumerate().map(|(index, free)| {
            Parameter::new(
                &free.name,
                free.polarity,
                space.map(|space| &space.axes[index]),
            )
        });
        let horizons = routine
            .formulas
            .iter()
            .map(|core| horizon(core, core.formula()));

        Self {
            name: &export.name,
            kind,
            functions: export
                .functions()
                .iter()
                .map(|end| routine.name(end))
                .collect(),
            signals: export.signals().map(Signal::new).collect(),
            parameters: parameters.collect(),
            horizon: Extended(horizons.fold(0.0, f64::max)),
            max_gap: routine.cells.max_gap().map(Extended),
            time_unit: export.timescale,
            rate: export.sizes.map(|sizes| sizes.rate),
            state_bytes: export.state_bytes(),
            periodic: export.periodic.as_ref().map(Periodic::new),
            details,
        }
    }
}

impl<'a> Details<'a> {
    fn of_clusters(export: &'a Export) -> Self {
        let texts = export.texts.iter().enumerate();
        let clusters = texts.map(|(cluster, source)| Cluster {
            cluster,
            class: export.classes.get(cluster).map(String::as_str),
            source,
        });

        Self::Clusters {
            clusters: clusters.collect(),
            templates: export.spaces.iter().map(Template::new).collect(),
        }
    }

    fn of_formula(export: &'a Export, sources: &Sources) -> Self {
        let routine = &export.routine;
        let order = routine.search.is_some().then(|| Order {
            parameters: export
                .order
                .names
                .iter()
                .map(|(name, _)| name.as_str())
                .collect(),
            weights: &export.order.weights,
        });

        Self::Formula {
            source: &export.texts[0],
            order,
            stream: routine
                .stream
                .as_ref()
                .map(|graph| Stream::new(&routine.formulas[0], graph)),
            not_projected: export
                .unprojected
                .as_ref()
                .map(|cause| reason(cause, sources)),
            not_streamed: export
                .unstreamed
                .as_ref()
                .map(|cause| reason(cause, sources)),
        }
    }
}

impl<'a> Signal<'a> {
    fn new(signal: &'a logic::Signal) -> Self {
        let r#type = match (&signal.word, signal.boolean) {
            (Some(_), _) => "text",
            (None, true) => "bool",
            (None, false) if signal.interpolation == Interpolation::Linear => "linear",
            (None, false) => "real",
        };
        Self {
            name: &signal.name,
            r#type,
            word: signal.word.as_deref(),
        }
    }
}

impl<'a> Parameter<'a> {
    fn new(name: &'a str, polarity: Option<Polarity>, axis: Option<&Axis>) -> Self {
        let polarity = match polarity {
            Some(Polarity::Positive) => "+",
            Some(Polarity::Negative) => "-",
            None => "mixed",
        };
        let grid = axis.map(|Axis { grid, .. }| Grid {
            low: grid.low(),
            high: grid.high(),
            step: grid.step(),
        });
        Self {
            name,
            polarity,
            grid,
        }
    }
}

impl<'a> Template<'a> {
    fn new(space: &'a Space) -> Self {
        let axes = space.axes.iter();
        let parameters =
            axes.map(|axis| Parameter::new(&axis.name, Some(axis.polarity), Some(axis)));
        Self {
            name: space.partial_call(),
            parameters: parameters.collect(),
        }
    }
}

impl Periodic {
    fn new(monitor: &Monitor) -> Self {
        Self {
            period: monitor.options.period,
            real: monitor.options.precision.c_type(),
            robustness: monitor.options.wanted == Wanted::Robustness,
            delay: monitor.delay_in_periods(),
        }
    }
}

impl Stream {
    fn new(core: &Core, graph: &Graph) -> Self {
        let outer = graph.quantifier().map(|quantifier| match quantifier {
            Quantifier::ForAll => "G",
            Quantifier::Exists => "F",
        });
        Self {
            outer,
            horizon: Extended(horizon(core, &graph.subject)),
        }
    }
}

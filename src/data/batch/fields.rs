//! The batch of a spatial formula, which reads every place of each field that it is asked about.

use std::collections::HashMap;
use std::sync::Arc;

use super::selection::{Part, Places, Traces, Window};
use super::windows::check_count;
use super::{Batch, Fields, Spot, Storage};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::logic::{Core, Formula, Samples};

/// A field, or a window of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scene {
    field: usize,
    window: Option<Window>,
}

impl Batch {
    pub(super) fn of_places(context: &Context, traces: &Traces, core: &mut Core) -> Result<Self> {
        let places = places_for(traces, core.source())?;
        let count = places.graph.len();

        let mut scenes = Vec::new();
        let mut numbers = HashMap::new();
        let mut spots = Vec::with_capacity(traces.len());
        for part in traces.parts.iter() {
            let index = places.indices[part.source].expect("each trace was put on the graph");
            let scene = Scene {
                field: index / count,
                window: part.window,
            };
            let field = *numbers.entry(scene).or_insert_with(|| {
                scenes.push(scene);
                scenes.len() - 1
            });
            spots.push(Spot {
                field,
                place: index % count,
            });
        }

        let span = core.source().span();
        check_count(context, scenes.len().saturating_mul(count), span)?;
        let parts = scenes.iter().flat_map(|scene| scene.parts(places));
        let all = Self::of_traces(context, &traces.with_parts(parts.collect()), core)?;
        if !all.is_in_memory() {
            let message = "a spatial formula needs all these windows of every place in memory";
            let error = Diagnostic::error(span, message);
            return Err(error.hint("cut fewer windows, or raise `--memory`"));
        }

        let mut asked = vec![Vec::new(); scenes.len()];
        for spot in &spots {
            asked[spot.field].push(spot.place);
        }
        let fields = Fields {
            graph: places.graph.clone(),
            all,
            asked,
        };
        Ok(Self::at_spots(&Arc::new(fields), traces.clone(), spots))
    }

    fn at_spots(fields: &Arc<Fields>, traces: Traces, spots: Vec<Spot>) -> Self {
        Self {
            traces,
            context: fields.all.context.clone(),
            summaries: fields.all.summaries.clone(),
            storage: Storage::Places(fields.clone(), spots),
        }
    }

    /// A batch of some places of one field.
    pub fn of_field(fields: &Arc<Fields>, field: usize, places: &[usize]) -> Self {
        let spots: Vec<Spot> = places.iter().map(|&place| Spot { field, place }).collect();
        let traces = fields
            .all
            .traces
            .subset(spots.iter().map(|it| fields.index(*it)));
        Self::at_spots(fields, traces, spots)
    }

    /// Where a trace lies, if this is the batch of a spatial formula.
    pub fn spot(&self, index: usize) -> Option<(&Arc<Fields>, Spot)> {
        match &self.storage {
            Storage::Places(fields, spots) => Some((fields, spots[index])),
            _ => None,
        }
    }

    /// The traces that the formula reads: its own, and any places around them.
    pub fn all_read(&self) -> &Self {
        match &self.storage {
            Storage::Places(fields, _) => &fields.all,
            _ => self,
        }
    }
}

impl Fields {
    /// The places of a field that the query has a row for.
    pub fn asked(&self, field: usize) -> &[usize] {
        &self.asked[field]
    }

    pub fn view<'a>(&'a self, spot: Spot, samples: &mut Samples<'a>) {
        self.all.view(self.index(spot), samples);
    }

    fn index(&self, spot: Spot) -> usize {
        spot.field * self.graph.len() + spot.place
    }
}

impl Scene {
    fn parts(self, places: &Places) -> impl Iterator<Item = Part> {
        let count = places.graph.len();
        let sources = &places.sources[self.field * count..][..count];
        sources.iter().map(move |&source| Part {
            source,
            window: self.window,
        })
    }
}

fn places_for<'a>(traces: &'a Traces, formula: &Formula) -> Result<&'a Places> {
    if traces.places.is_none() {
        formula.refuse_spatial(
            "but these traces are on no graph",
            "make them places, as in `traces |> on(graph(\"edges.csv\"))`",
        )?;
    }

    // A template's argument can bring in what the checker refuses in an interval.
    for part in formula.spatial_parts() {
        part.terms()
            .into_iter()
            .try_for_each(|bound| bound.check_is_distance())?;
    }
    Ok(traces.places.as_ref().expect("the formula is spatial"))
}

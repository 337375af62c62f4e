//! Repeats a model over a graph, as one large network.
//!
//! Each place gets a copy of the species, the reactions and the events. A molecule hops along an
//! edge at its species' rate of diffusion over the square of the edge's length. On a grid that is
//! the reaction-diffusion master equation:
//!
//! ```text
//! A -> 0 @ k * A            A[a] -> 0 @ k * A[a]          A[a] -> A[b] @ d / 4 * A[a]
//! diffusion A = d           A[b] -> 0 @ k * A[b]          A[b] -> A[a] @ d / 4 * A[b]
//! an edge of length 2
//! ```

use std::sync::Arc;

use super::draw::Draw;
use super::event::{Condition, Event, Trigger};
use super::limits::past_limit;
use super::network::{Diffusion, Model, Places, Species};
use super::reaction::{Amount, Reaction, Update};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::graph::{Edge, Graph, Orientation};
use crate::logic::{CoreFormula, CoreTerm, Function};

/// Of species, of reactions and of events, at all places together.
const MAX_COPIES: usize = 250_000;

/// In their expressions.
const MAX_OPERATORS: usize = 5_000_000;

impl Model {
    /// With `every`, formulas see its runs only at the multiples of that time.
    pub fn spread(
        &self,
        context: &Context,
        graph: &Arc<Graph>,
        every: Option<f64>,
        span: Span,
    ) -> Result<Self> {
        self.check_spreadable(graph, span)?;

        let mut first_slots = Vec::new();
        let mut species = Vec::new();
        for local in &self.species {
            first_slots.push(species.len());
            if local.role.is_shared() {
                species.push(local.clone());
                continue;
            }
            species.extend(graph.names().iter().map(|place| Species {
                name: format!("{}[{place}]", local.name),
                ..local.clone()
            }));
        }

        let places = Places {
            graph: graph.clone(),
            local: Arc::new(self.clone()),
            first_slots,
            focus: None,
            every,
        };
        let mut model = Self {
            name: self.name.clone(),
            parameters: self.parameters.clone(),
            species,
            actions: self.actions.iter().map(|it| places.slot(*it, 0)).collect(),
            ..Self::default()
        };
        for place in 0..graph.len() {
            context.checkpoint()?;
            Copier {
                places: &places,
                place,
            }
            .add_to(&mut model);
        }

        model.places = Some(places);
        Ok(model)
    }

    /// A stand-in for `spread` while a script is checked. It has the parameters and the signals.
    pub fn on_unknown_graph(&self) -> Self {
        let graph = Graph::of_named([("", "", 1.0)], Orientation::Undirected);
        let places = graph.ok().map(|graph| Places {
            graph: Arc::new(graph),
            local: Arc::new(self.local().clone()),
            first_slots: (0..self.species.len()).collect(),
            focus: Some(0),
            every: None,
        });
        Self {
            places,
            ..self.clone()
        }
    }

    fn check_spreadable(&self, graph: &Graph, span: Span) -> Result<()> {
        let name = &self.name;
        if self.places.is_some() {
            return Err(Diagnostic::error(
                span,
                format!("`{name}` is on a graph already"),
            ));
        }
        if self.fast.is_some() {
            let message = "an abstraction cannot be repeated over a graph";
            return Err(Diagnostic::error(span, message).hint("use the full model"));
        }
        if self.control.is_some() {
            let message = "a model under a policy cannot be repeated over a graph";
            return Err(Diagnostic::error(span, message));
        }
        if graph.len() == 0 {
            return Err(Diagnostic::error(span, "this graph has no places"));
        }

        let places = graph.len();
        let hops = self.diffusion.len() * graph.edges().len();
        let sizes = [
            (places * self.species.len(), MAX_COPIES, "species"),
            (
                places * self.reactions.len() + hops,
                MAX_COPIES,
                "reactions and hops",
            ),
            (places * self.events.len(), MAX_COPIES, "events"),
            (places * self.operator_count()?, MAX_OPERATORS, "operators"),
        ];
        match sizes.into_iter().find(|(size, limit, _)| size > limit) {
            Some((.., limit, what)) => Err(past_limit(span, limit, &format!("{what} on a graph"))),
            None => Ok(()),
        }
    }
}

/// Makes the copies of one place.
struct Copier<'a> {
    places: &'a Places,
    place: usize,
}

impl Copier<'_> {
    fn add_to(&self, model: &mut Model) {
        let local = &self.places.local;
        model
            .reactions
            .extend(local.reactions.iter().map(|it| self.reaction(it)));
        model
            .events
            .extend(local.events.iter().map(|it| self.event(it)));
        model
            .draws
            .extend(local.draws.iter().map(|it| self.draw(it)));

        for diffusion in &local.diffusion {
            let edges = self.places.graph.neighbours(self.place);
            model
                .reactions
                .extend(edges.map(|edge| self.hop(diffusion, edge)));
        }
    }

    fn term(&self, local: &CoreTerm) -> CoreTerm {
        self.places.moved(local, self.place)
    }

    fn condition(&self, local: &CoreFormula) -> CoreFormula {
        local.replace_terms(|term| Some(self.term(term)))
    }

    fn name(&self, local: &str) -> String {
        format!("{local} at {}", self.places.graph.names()[self.place])
    }

    fn updates(&self, local: &[Update]) -> Vec<Update> {
        let updates = local.iter().map(|update| Update {
            species: self.places.slot(update.species, self.place),
            count: self.term(&update.count),
        });
        updates.collect()
    }

    fn reaction(&self, local: &Reaction) -> Reaction {
        Reaction {
            name: self.name(&local.name),
            guard: self.condition(&local.guard),
            rate: self.term(&local.rate),
            updates: self.updates(&local.updates),
            span: local.span,
        }
    }

    fn event(&self, local: &Event) -> Event {
        let trigger = match &local.trigger {
            Trigger::At(_) => local.trigger.clone(),
            Trigger::When(condition) => Trigger::When(Condition {
                formula: self.condition(&condition.formula),
                priority: condition.priority.as_ref().map(|it| self.term(it)),
                ..condition.clone()
            }),
        };
        Event {
            name: self.name(&local.name),
            trigger,
            updates: self.updates(&local.updates),
            span: local.span,
        }
    }

    fn draw(&self, local: &Draw) -> Draw {
        Draw {
            slot: self.places.slot(local.slot, self.place),
            arguments: local.arguments.iter().map(|it| self.term(it)).collect(),
            ..*local
        }
    }

    fn hop(&self, diffusion: &Diffusion, edge: Edge) -> Reaction {
        let Diffusion { species, span, .. } = *diffusion;
        let graph = &self.places.graph;
        let [from, to] = [edge.from, edge.to].map(|place| Amount {
            species: self.places.slot(species, place),
            coefficient: 1,
        });

        let square = CoreTerm::number(graph.length(edge.length).powi(2), span);
        let per_molecule = self.term(&diffusion.rate).binary(Function::Divide, &square);
        let rate = per_molecule.binary(Function::Multiply, &CoreTerm::input(from.species, span));

        let species = &self.places.local.species[species].name;
        let [start, end] = [edge.from, edge.to].map(|place| &graph.names()[place]);
        let name = format!("{species}[{start}] -> {species}[{end}]");
        Reaction::of_species(name, &[from], &[to], rate, span)
    }
}

//! What a corrected surface adds to its file. Each process is the guide of the next.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::point::{Fit, NO_PROCESS, Point, places_of, values_of};
use crate::base::context::Context;
use crate::stochastic::surface::correction::{Correction, guides};
use crate::stochastic::surface::kernel::{Family, Kernel};
use crate::stochastic::surface::ranges::{Place, Range};
use crate::stochastic::surface::ranks::Latent;
use crate::stochastic::surface::reduced::Reduced;

#[derive(Serialize, Deserialize)]
pub struct Corrected {
    weight: f64,
    reduced: ReducedModel,
    ranks: Option<Ranks>,
    fit: Fit,
}

#[derive(Serialize, Deserialize)]
struct ReducedModel {
    score: Option<Fit>,
    kernel: Kernel,
    points: Vec<Point>,
}

#[derive(Serialize, Deserialize)]
struct Ranks {
    deviation: f64,
    fit: Fit,
}

impl Corrected {
    pub fn of(correction: &Correction) -> Self {
        Self {
            weight: correction.weight,
            reduced: ReducedModel::of(&correction.reduced),
            ranks: correction.latent.as_ref().map(|latent| Ranks {
                deviation: latent.deviation,
                fit: Fit::of(&latent.process),
            }),
            fit: Fit::of(&correction.process),
        }
    }

    pub fn restored(self, ranges: &[Range], places: &[Place]) -> Result<Correction, String> {
        let deviation = self.ranks.as_ref().map_or(1.0, |it| it.deviation);
        if !(0.0..=1.0).contains(&self.weight) || !(0.01..=100.0).contains(&deviation) {
            return Err("its correction has an impossible weight or deviation".into());
        }

        // The limit on points bounds this work, so it needs no way to be cancelled.
        let context = Context::default();
        let reduced = self.reduced.restored(&context, ranges)?;
        let mut latent = None;
        let mut family = Family::Correction;
        if let Some(Ranks { deviation, fit }) = self.ranks {
            let probits = reduced.probits(&context, places).map_err(|_| NO_PROCESS)?;
            let process = fit.guided(family, places, &probits)?;
            latent = Some(Latent { process, deviation });
            family = Family::Touch;
        }

        let guides = guides(&context, &reduced, latent.as_ref(), places).map_err(|_| NO_PROCESS)?;
        Ok(Correction {
            process: self.fit.guided(family, places, &guides)?,
            reduced: Arc::new(reduced),
            latent,
            weight: self.weight,
        })
    }
}

impl ReducedModel {
    fn of(reduced: &Reduced) -> Self {
        Self {
            score: reduced.score.as_ref().map(Fit::of),
            kernel: reduced.process.kernel.clone(),
            points: Point::of_trials(&reduced.points, &reduced.trials, &reduced.process),
        }
    }

    fn restored(self, context: &Context, ranges: &[Range]) -> Result<Reduced, String> {
        let places = places_of(ranges, &self.points)?;
        let score = self.score.map(|fit| fit.plain(&places)).transpose()?;
        let fit = Fit::of_points(self.kernel, &self.points);
        let process = match &score {
            Some(score) => {
                let scores = score.predict(context, &places).map_err(|_| NO_PROCESS)?;
                fit.guided(Family::Correction, &places, &scores)?
            }
            None => fit.plain(&places)?,
        };

        Ok(Reduced {
            points: values_of(&self.points),
            trials: self
                .points
                .iter()
                .map(Point::trials)
                .collect::<Result<_, _>>()?,
            score,
            process,
        })
    }
}

//! The `.surface` file. It holds the fit as well as the runs, so that opening one fits nothing and
//! its predictions stay the same from release to release.
//!
//! `docs/formats.md` describes it. These types are the format: change them only with its version.

mod corrected;
mod point;

use serde::{Deserialize, Serialize};

use self::corrected::Corrected;
use self::point::{Fit, Point, places_of, values_of};
use super::band::Basis;
use super::fitted::{Averaged, Measured, Surface};
use super::kernel::Kernel;
use super::ranges::{MAX_DIMENSIONS, Range, Scale};
use super::stairs::Stairs;
use crate::base::stored::Format;

const FORMAT: Format = Format {
    name: "stlc-surface",
    version: 3,
    noun: "a saved surface",
};

#[derive(Serialize, Deserialize)]
struct File {
    title: String,
    parameters: Vec<Parameter>,
    /// Version 1 has none.
    #[serde(default)]
    band: Basis,
    kernel: Kernel,
    points: Vec<Point>,
    /// Only a surface of a mean has this, from version 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    mean: Option<Mean>,
    /// Only a corrected surface has this, from version 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    correction: Option<Corrected>,
}

#[derive(Serialize, Deserialize)]
struct Mean {
    of: Averaged,
    offset: f64,
    scale: f64,
}

#[derive(Serialize, Deserialize)]
struct Parameter {
    name: String,
    low: f64,
    high: f64,
    log: bool,
    /// What is added to a value before its log is taken. Version 1 has none.
    #[serde(default)]
    offset: f64,
    step: Option<f64>,
    stairs: Option<Stairs>,
}

impl Parameter {
    fn of(range: &Range) -> Self {
        Self {
            name: range.name.clone(),
            low: range.low,
            high: range.high,
            log: range.scale != Scale::Linear,
            offset: range.scale.offset().unwrap_or(0.0),
            step: range.grid.as_ref().map(|grid| grid.step()),
            stairs: range.stairs,
        }
    }

    fn range(&self) -> Result<Range, String> {
        let scale = match (self.log, self.offset) {
            (false, 0.0) => Scale::Linear,
            (true, 0.0) => Scale::Log,
            (true, 1e-200..=1e200) if self.low >= 0.0 => Scale::ShiftedLog(self.offset),
            _ => {
                return Err(format!(
                    "the offset of `{}` does not suit its scale",
                    self.name
                ));
            }
        };

        if self.stairs.is_some_and(|stairs| !stairs.is_valid()) {
            return Err(format!("the stairs of `{}` have no step", self.name));
        }
        let range = Range::new(&self.name, [self.low, self.high], scale, self.step)?;
        Ok(Range {
            stairs: self.stairs,
            ..range
        })
    }
}

impl Surface {
    pub fn to_json(&self) -> std::io::Result<Vec<u8>> {
        let mut file = File {
            title: self.title.clone(),
            parameters: self.ranges.iter().map(Parameter::of).collect(),
            band: Basis::Process,
            kernel: self.process.kernel.clone(),
            points: Vec::new(),
            mean: None,
            correction: self.correction.as_ref().map(Corrected::of),
        };

        match self.measured {
            Measured::Probability { ref trials, basis } => {
                file.band = basis;
                file.points = Point::of_trials(&self.points, trials, &self.process);
            }
            Measured::Mean {
                of,
                ref moments,
                offset,
                scale,
            } => {
                file.mean = Some(Mean { of, offset, scale });
                file.points = Point::of_moments(&self.points, moments, &self.process);
            }
        }
        Ok(FORMAT.write(&file)?)
    }

    /// Fails with what is wrong with the file.
    pub fn from_json(text: &str) -> Result<Self, String> {
        let file: File = FORMAT.read(text)?.contents;
        file.into_surface()
            .map_err(|fault| format!("it is damaged: {fault}"))
    }
}

impl File {
    fn into_surface(self) -> Result<Surface, String> {
        if !(1..=MAX_DIMENSIONS).contains(&self.parameters.len()) {
            return Err(format!(
                "a surface has from 1 to {MAX_DIMENSIONS} parameters"
            ));
        }
        let ranges = self.parameters.iter().map(Parameter::range);
        let ranges: Vec<Range> = ranges.collect::<Result<_, _>>()?;
        let places = places_of(&ranges, &self.points)?;
        let process = Fit::of_points(self.kernel, &self.points).plain(&places)?;

        let measured = match self.mean {
            None => Measured::Probability {
                trials: self
                    .points
                    .iter()
                    .map(Point::trials)
                    .collect::<Result<_, _>>()?,
                basis: self.band,
            },
            Some(_) if self.correction.is_some() => {
                return Err("only a probability has a correction".into());
            }
            Some(Mean { of, offset, scale }) => Measured::Mean {
                of,
                moments: self
                    .points
                    .iter()
                    .map(Point::moments)
                    .collect::<Result<_, _>>()?,
                offset,
                scale,
            },
        };

        let points = values_of(&self.points);
        let correction = self.correction.map(|it| it.restored(&ranges, &places));
        Ok(Surface {
            title: self.title,
            correction: correction.transpose()?,
            ranges,
            points,
            measured,
            process,
        })
    }
}

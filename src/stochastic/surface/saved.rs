//! The `.surface` file. It holds the fit as well as the runs, so that opening one fits nothing and
//! its predictions stay the same from release to release.
//!
//! `docs/formats.md` describes it. These types are the format: change them only with its version.

use serde::{Deserialize, Serialize};

use super::band::Basis;
use super::kernel::Kernel;
use super::process::{Process, Site};
use super::{
    MOST_DIMENSIONS, MOST_POINTS, MOST_RUNS, Measured, Range, Scale, Stairs, Surface, Tally, ranges,
};
use crate::base::stored::Format;

const FORMAT: Format = Format {
    name: "stlc-surface",
    version: 2,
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

#[derive(Serialize, Deserialize)]
struct Point {
    values: Vec<f64>,
    runs: u64,
    satisfied: u64,
    site_mean: f64,
    site_precision: f64,
}

impl Point {
    fn is_valid(&self, ranges: &[Range]) -> bool {
        let inside = |(range, value): (&Range, &f64)| (range.low..=range.high).contains(value);
        self.values.len() == ranges.len()
            && ranges.iter().zip(&self.values).all(inside)
            && (self.satisfied.max(1)..=MOST_RUNS).contains(&self.runs)
            && self.site_precision > 0.0
    }
}

impl Surface {
    pub fn to_json(&self) -> std::io::Result<Vec<u8>> {
        let Measured::Probability {
            seen: tallies,
            basis,
        } = &self.measured
        else {
            return Err(std::io::Error::other(
                "only a surface of probabilities can be saved",
            ));
        };
        let point = |((values, tally), site): ((&Vec<f64>, &Tally), &Site)| Point {
            values: values.clone(),
            runs: tally.runs,
            satisfied: tally.satisfied,
            site_mean: site.mean,
            site_precision: site.precision,
        };
        Ok(FORMAT.write(&File {
            title: self.title.clone(),
            parameters: self.ranges.iter().map(Parameter::of).collect(),
            band: *basis,
            kernel: self.process.kernel.clone(),
            points: self
                .points
                .iter()
                .zip(tallies)
                .zip(&self.process.sites)
                .map(point)
                .collect(),
        })?)
    }

    pub fn from_json(text: &str) -> Result<Self, String> {
        restore(FORMAT.read(text)?.contents).map_err(|fault| format!("it is damaged: {fault}"))
    }
}

fn restore(
    File {
        title,
        parameters,
        band,
        kernel,
        points,
    }: File,
) -> Result<Surface, String> {
    if !(1..=MOST_DIMENSIONS).contains(&parameters.len()) {
        return Err(format!(
            "a surface has from 1 to {MOST_DIMENSIONS} parameters"
        ));
    } else if !(1..=MOST_POINTS).contains(&points.len()) {
        return Err(format!("a surface has from 1 to {MOST_POINTS} points"));
    } else if !kernel.is_valid(parameters.len()) {
        return Err("its kernel does not suit its parameters".into());
    }
    let ranges: Vec<Range> = parameters
        .iter()
        .map(Parameter::range)
        .collect::<Result<_, _>>()?;
    if let Some(index) = points.iter().position(|point| !point.is_valid(&ranges)) {
        return Err(format!("point {index} has impossible values or counts"));
    }
    let places = Vec::from_iter(points.iter().map(|it| ranges::place(&ranges, &it.values)));
    let sites = points.iter().map(|it| Site {
        mean: it.site_mean,
        precision: it.site_precision,
    });
    let process = Process::new(kernel, &places, sites.collect());
    let process = process.ok_or("its kernel and its sites make no Gaussian process")?;
    let tallies = points
        .iter()
        .map(|it| Tally {
            runs: it.runs,
            satisfied: it.satisfied,
        })
        .collect();
    let points = points.into_iter().map(|point| point.values).collect();
    let measured = Measured::Probability {
        seen: tallies,
        basis: band,
    };
    Ok(Surface {
        title,
        ranges,
        points,
        measured,
        process,
    })
}

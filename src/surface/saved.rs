//! The `.surface` file. It holds the fit as well as the runs, so that opening one fits nothing and
//! its predictions stay the same from release to release.
//!
//! `docs/formats.md` describes it. These types are the format: change them only with its version.

use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use super::process::{Process, Site};
use super::{MOST_DIMENSIONS, MOST_POINTS, MOST_RUNS, Measured, Range, Surface, Tally, ranges};
use crate::stored::Format;

const FORMAT: Format = Format { name: "stlc-surface", version: 1, noun: "a saved surface" };

#[derive(Serialize, Deserialize)]
struct File {
    title: String,
    parameters: Vec<Parameter>,
    kernel: Kernel,
    points: Vec<Point>,
}

#[derive(Serialize, Deserialize)]
struct Parameter {
    name: String,
    low: f64,
    high: f64,
    log: bool,
    step: Option<f64>,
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
        let Measured::Probability(tallies) = &self.measured else {
            return Err(std::io::Error::other("only a surface of probabilities can be saved"));
        };
        let parameter = |Range { name, low, high, log, grid }: &Range| Parameter {
            name: name.clone(),
            low: *low,
            high: *high,
            log: *log,
            step: grid.as_ref().map(|grid| grid.step()),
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
            parameters: self.ranges.iter().map(parameter).collect(),
            kernel: self.process.kernel.clone(),
            points: self.points.iter().zip(tallies).zip(&self.process.sites).map(point).collect(),
        })?)
    }

    pub fn from_json(text: &str) -> Result<Self, String> {
        restore(FORMAT.read(text)?.contents).map_err(|fault| format!("it is damaged: {fault}"))
    }
}

fn restore(File { title, parameters, kernel, points }: File) -> Result<Surface, String> {
    if !(1..=MOST_DIMENSIONS).contains(&parameters.len()) {
        return Err(format!("a surface has from 1 to {MOST_DIMENSIONS} parameters"));
    } else if !(1..=MOST_POINTS).contains(&points.len()) {
        return Err(format!("a surface has from 1 to {MOST_POINTS} points"));
    } else if !kernel.is_valid(parameters.len()) {
        return Err("its kernel does not suit its parameters".into());
    }
    let range = |it: &Parameter| Range::new(&it.name, [it.low, it.high], it.log, it.step);
    let ranges: Vec<Range> = parameters.iter().map(range).collect::<Result<_, _>>()?;
    if let Some(index) = points.iter().position(|point| !point.is_valid(&ranges)) {
        return Err(format!("point {index} has impossible values or counts"));
    }
    let places = Vec::from_iter(points.iter().map(|it| ranges::place(&ranges, &it.values)));
    let sites = points.iter().map(|it| Site { mean: it.site_mean, precision: it.site_precision });
    let process = Process::new(kernel, &places, sites.collect());
    let process = process.ok_or("its kernel and its sites make no Gaussian process")?;
    let tallies =
        points.iter().map(|it| Tally { runs: it.runs, satisfied: it.satisfied }).collect();
    let points = points.into_iter().map(|point| point.values).collect();
    Ok(Surface { title, ..Surface::of_tallies(&ranges, points, tallies, process) })
}

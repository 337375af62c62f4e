//! Units, scales and even times, under the names that programs give their attributes.

use std::collections::HashMap;

use hdf5_pure::AttrValue;

use crate::data::channels::widened;
use crate::data::formats::arrays::{Role, Spacing};
use crate::data::formats::scalar::Scalar;
use crate::logic::TimeUnit;

// Names match whatever their case, spaces and underscores.
const UNIT: [&str; 5] = ["units", "unit", "yunit", "yunits", "unit_string"];
const TIME_UNIT: [&str; 4] = ["xunit", "xunits", "time_unit", "time_units"];
const START: [&str; 8] = [
    "start",
    "t0",
    "start_time",
    "t_start",
    "xstart",
    "x0",
    "xorg",
    "wf_start_offset",
];
const STEP: [&str; 11] = [
    "dt",
    "delta_t",
    "time_step",
    "time_increment",
    "sample_period",
    "sampling_period",
    "sample_interval",
    "sampling_interval",
    "wf_increment",
    "xspacing",
    "xinc",
];
/// These could be anything, unless a start or a unit of time stands beside them.
const VAGUE_STEP: [&str; 4] = ["delta", "step", "increment", "dx"];
/// In hertz.
const RATE: [&str; 8] = [
    "fs",
    "sample_rate",
    "sampling_rate",
    "sample_rate_hz",
    "sampling_rate_hz",
    "sample_frequency",
    "sampling_frequency",
    "rate_hz",
];
const COLUMNS: [&str; 6] = [
    "columns",
    "column_names",
    "channels",
    "channel_names",
    "labels",
    "names",
];

pub struct Attributes(HashMap<String, AttrValue>);

/// From what is stored to what it stands for.
#[derive(Clone, Default)]
pub struct Calibration {
    /// Stored values that mean there is none.
    pub missing: Vec<f64>,
    pub factor: Option<f64>,
    pub offset: Option<f64>,
}

impl Calibration {
    pub fn is_scaled(&self) -> bool {
        self.factor.is_some() || self.offset.is_some()
    }

    pub fn apply(&self, values: &mut [f64]) {
        for mark in &self.missing {
            for value in values.iter_mut().filter(|value| *value == mark) {
                *value = f64::NAN;
            }
        }
        if self.is_scaled() {
            let factor = self.factor.unwrap_or(1.0);
            let offset = self.offset.unwrap_or(0.0);
            for value in values {
                *value = *value * factor + offset;
            }
        }
    }
}

impl Attributes {
    pub fn new(attributes: HashMap<String, AttrValue>) -> Self {
        // Sorting settles which of `Unit` and `unit` is kept.
        let mut sorted = Vec::from_iter(attributes);
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        let pairs = sorted.into_iter();
        Self(pairs.map(|(name, it)| (folded(&name), it)).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(&folded(name))
    }

    fn each(&self, names: &[&str]) -> impl Iterator<Item = &AttrValue> {
        names.iter().filter_map(|name| self.0.get(&folded(name)))
    }

    /// The first of these that is one text.
    pub fn text(&self, names: &[&str]) -> Option<&str> {
        self.each(names).find_map(AttrValue::as_str)
    }

    /// The first of these that is one number.
    pub fn number(&self, names: &[&str]) -> Option<f64> {
        self.each(names)
            .find_map(|value| value.as_f64().or(value.as_i64().map(|it| it as f64)))
    }

    /// As `number`, but a step of 0.001 in single precision stays 0.001.
    fn time(&self, names: &[&str]) -> Option<f64> {
        match self.each(names).next()? {
            AttrValue::F32(time) => Some(widened(*time)),
            AttrValue::F32Array(times) if times.len() == 1 => Some(widened(times[0])),
            _ => self.number(names),
        }
    }

    pub fn unit(&self) -> String {
        self.text(&UNIT).unwrap_or_default().trim().into()
    }

    pub fn column_names(&self, count: usize) -> Option<&[String]> {
        let mut lists = self.each(&COLUMNS).filter_map(AttrValue::as_strings);
        lists.find(|names| names.len() == count)
    }

    pub fn column_units(&self, count: usize) -> Option<&[String]> {
        let mut lists = self.each(&UNIT).filter_map(AttrValue::as_strings);
        lists.find(|units| units.len() == count)
    }

    /// netCDF writes an empty dataset for a dimension that has no values.
    pub fn is_bare_dimension(&self) -> bool {
        let name = self.text(&["NAME"]).unwrap_or_default();
        name.starts_with("This is a netCDF dimension but not a netCDF variable")
    }

    /// After the CF conventions, and HDF5's dimension scales.
    pub fn role(&self) -> Role {
        let is_scale = self.text(&["CLASS"]) == Some("DIMENSION_SCALE");
        let unit = self.unit();
        let first_word = unit.split_whitespace().next().unwrap_or_default();
        let is_time = self.text(&["axis"]) == Some("T")
            || self.text(&["standard_name"]) == Some("time")
            || (is_scale && TimeUnit::from_word(first_word).is_some());
        if is_time { Role::Time } else { Role::Unstated }
    }

    pub fn spacing(&self) -> Option<Spacing> {
        // An axis of metres or hertz is not time.
        let unit = match self.text(&TIME_UNIT).filter(|word| !word.is_empty()) {
            Some(word) => Some(TimeUnit::from_word(word)?),
            None => None,
        };
        let start = self.time(&START);

        let vague = self.time(&VAGUE_STEP);
        let vague = vague.filter(|_| start.is_some() || unit.is_some());
        if let Some(step) = self.time(&STEP).or(vague) {
            return Spacing::new(start.unwrap_or(0.0), step, unit);
        }

        let seconds = unit.map_or(1.0, |unit| unit.seconds().to_f64());
        let step = self.time(&RATE)?.recip();
        Spacing::new(start.unwrap_or(0.0) * seconds, step, Some(TimeUnit::Second))
    }

    /// A bare `scale` or `offset` beside floats is more often a note of what was already applied.
    pub fn calibration(&self, number: Scalar) -> Calibration {
        // netCDF leaves this in a float that was never written.
        const UNWRITTEN: f64 = 9.969_209_968_386_869e36;

        let marks = ["_FillValue", "missing_value"].map(|name| self.number(&[name]));
        let mut missing: Vec<f64> = marks.into_iter().flatten().collect();
        if self.has("_Netcdf4Coordinates") || self.has("_Netcdf4Dimid") {
            missing.push(UNWRITTEN);
        }

        let bare = self.number(&["scale"]).filter(|_| !number.is_float());
        let factor = self.number(&["scale_factor"]).or(bare);
        let bare = self.number(&["offset"]).filter(|_| factor.is_some());
        Calibration {
            missing,
            factor,
            offset: self.number(&["add_offset"]).or(bare),
        }
    }
}

fn folded(name: &str) -> String {
    name.replace(['_', ' ', '-'], "").to_lowercase()
}

//! NI's scales, which turn raw readings into physical values.
//!
//! A channel's properties list its scales. Each names its input, and the last gives the result:
//!
//! ```text
//! NI_Scale[0]     not listed, so it is the DAQmx scaler 0     counts
//! NI_Scale[1]     Polynomial, of scale 0                      volts
//! NI_Scale[2]     Linear, of scale 1                          bar
//! ```

use super::metadata::Properties;
use super::sensors::{self, Conversion, Settings};
use crate::data::error::{DataError, Result, quoted};

/// Real chains have two or three. This bounds one that is circular, or that branches for ever.
const MAX_SCALES: usize = 32;
const COUNT: &str = "NI_Number_Of_Scales";

#[derive(Clone, Copy)]
pub enum Input {
    Raw,
    Scaler(u32),
}

pub enum Scaling {
    Read(Input),
    Convert(Box<Self>, Conversion),
    Combine(Box<[Self; 2]>, fn(f64, f64) -> f64),
}

impl Scaling {
    pub fn is_stated(properties: &Properties) -> bool {
        count(properties) > 0
    }

    /// `None` if the values were scaled before they were written.
    pub fn read(properties: &Properties) -> Result<Option<Self>> {
        if properties.text("NI_Scaling_Status") == Some("scaled") {
            return Ok(None);
        }
        let mut chain = Chain {
            properties,
            visited: 0,
        };
        chain.scale(count(properties) - 1).map(Some)
    }

    pub fn apply(&self, read: &dyn Fn(Input) -> Result<Vec<f64>>) -> Result<Vec<f64>> {
        match self {
            Self::Read(input) => read(*input),
            Self::Convert(input, convert) => {
                let values = input.apply(read)?;
                Ok(values.into_iter().map(convert).collect())
            }
            Self::Combine(operands, combine) => {
                let left = operands[0].apply(read)?;
                let right = operands[1].apply(read)?;
                let pairs = left.into_iter().zip(right);
                Ok(pairs.map(|(left, right)| combine(left, right)).collect())
            }
        }
    }
}

fn count(properties: &Properties) -> u32 {
    if let Some(count) = properties.number(COUNT) {
        return count as u32;
    }
    let numbers = properties.0.keys().filter_map(|name| {
        let number = name
            .strip_prefix("NI_Scale[")?
            .strip_suffix("]_Scale_Type")?;
        number.parse::<u32>().ok()?.checked_add(1)
    });
    numbers.max().unwrap_or(0)
}

struct Chain<'a> {
    properties: &'a Properties,
    visited: usize,
}

impl Chain<'_> {
    fn scale(&mut self, number: u32) -> Result<Scaling> {
        self.visited += 1;
        if self.visited > MAX_SCALES {
            return Err(DataError::unplaced(
                "its scales refer to each other in a circle",
            ));
        }
        let Some(kind) = self
            .properties
            .text(&format!("NI_Scale[{number}]_Scale_Type"))
        else {
            return Ok(Scaling::Read(Input::Scaler(number)));
        };

        let settings = Settings {
            properties: self.properties,
            prefix: format!("NI_Scale[{number}]_{kind}_"),
        };
        let conversion = match kind {
            "AdvancedAPI" => return self.input(&settings, "Input_Source"),
            "Add" => return self.combine(&settings, |left, right| left + right),
            // The operands are the other way round from what their names suggest, as in npTDMS.
            "Subtract" => return self.combine(&settings, |left, right| right - left),
            "Linear" => sensors::linear(&settings),
            "Polynomial" => sensors::polynomial(&settings),
            "Table" => sensors::table(&settings),
            "Reciprocal" => Ok(Box::new(f64::recip) as Conversion),
            "RTD" => sensors::rtd(&settings),
            "Thermistor" => sensors::thermistor(&settings),
            "Thermocouple" => sensors::thermocouple(&settings),
            "Strain" => sensors::strain(&settings),
            _ => {
                let problem = format!("its scale of type {} is not supported", quoted(kind));
                Err(DataError::unplaced(problem).with_hint("save it with its values scaled"))
            }
        }?;
        let input = self.input(&settings, "Input_Source")?;
        Ok(Scaling::Convert(Box::new(input), conversion))
    }

    fn input(&mut self, settings: &Settings, name: &str) -> Result<Scaling> {
        match settings.number(name) {
            Ok(source) if (0.0..u32::MAX.into()).contains(&source) => self.scale(source as u32),
            _ => Ok(Scaling::Read(Input::Raw)),
        }
    }

    fn combine(&mut self, settings: &Settings, combine: fn(f64, f64) -> f64) -> Result<Scaling> {
        let left = self.input(settings, "Left_Operand_Input_Source")?;
        let right = self.input(settings, "Right_Operand_Input_Source")?;
        Ok(Scaling::Combine(Box::new([left, right]), combine))
    }
}

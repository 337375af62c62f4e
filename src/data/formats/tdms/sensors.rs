//! The equation of each kind of scale. The numbers that name kinds of wiring are those of NI-DAQmx.

use super::metadata::Properties;
use super::thermocouples::{Thermocouple, horner};
use crate::data::error::{DataError, Result, quoted};

const CURRENT_EXCITATION: u32 = 10134;
const VOLTAGE_EXCITATION: u32 = 10322;

pub type Conversion = Box<dyn Fn(f64) -> f64>;

/// The properties of one scale.
pub struct Settings<'a> {
    pub properties: &'a Properties,
    pub prefix: String,
}

impl Settings<'_> {
    pub fn number(&self, name: &str) -> Result<f64> {
        let name = format!("{}{name}", self.prefix);
        let number = self.properties.number(&name);
        number.ok_or_else(|| DataError::unplaced(format!("its scale lacks {}", quoted(&name))))
    }

    fn list(&self, name: &str) -> Result<Vec<f64>> {
        let items = (0..).map(|index| self.number(&format!("{name}[{index}]")));
        match self.number(&format!("{name}_Size")) {
            Ok(size) => items.take(size as usize).collect(),
            Err(_) => Ok(items.map_while(Result::ok).collect()),
        }
    }

    fn unsupported(&self, name: &str) -> DataError {
        let name = quoted(&format!("{}{name}", self.prefix));
        DataError::unplaced(format!("its {name} is not supported"))
    }

    /// The resistance of the leads that is measured along with the sensor's.
    fn leads(&self, excitation: u32) -> Result<f64> {
        let lead = self.number("Lead_Wire_Resistance")?;
        Ok(match self.number("Resistance_Configuration")? as u32 {
            2 if excitation == CURRENT_EXCITATION => 2.0 * lead,
            3 => lead,
            _ => 0.0,
        })
    }
}

pub fn linear(settings: &Settings) -> Result<Conversion> {
    let slope = settings.number("Slope")?;
    let intercept = settings.number("Y_Intercept")?;
    Ok(Box::new(move |raw| raw * slope + intercept))
}

pub fn polynomial(settings: &Settings) -> Result<Conversion> {
    let coefficients = settings.list("Coefficients")?;
    Ok(Box::new(move |raw| horner(&coefficients, raw)))
}

/// Straight lines between the points, and level beyond them.
pub fn table(settings: &Settings) -> Result<Conversion> {
    let mut inputs = settings.list("Pre_Scaled_Values")?;
    let mut outputs = settings.list("Scaled_Values")?;
    if inputs.first() > inputs.last() {
        inputs.reverse();
        outputs.reverse();
    }
    if inputs.len() != outputs.len() || inputs.len() < 2 || !inputs.is_sorted_by(|a, b| a < b) {
        return Err(DataError::unplaced("its scale's table is malformed"));
    }

    Ok(Box::new(move |raw| {
        let after = inputs.partition_point(|input| *input <= raw);
        let after = after.clamp(1, inputs.len() - 1);
        let share = (raw - inputs[after - 1]) / (inputs[after] - inputs[after - 1]);
        outputs[after - 1] + share.clamp(0.0, 1.0) * (outputs[after] - outputs[after - 1])
    }))
}

/// Volts to °C, by the Callendar-Van Dusen equation: R / R0 = 1 + AT + BT² + C(T - 100)T³.
pub fn rtd(settings: &Settings) -> Result<Conversion> {
    const NEWTON_STEPS: usize = 6;

    let current = settings.number("Current_Excitation")?;
    let nominal = settings.number("R0_Nominal_Resistance")?;
    let a = settings.number("A")?;
    let b = settings.number("B")?;
    let c = settings.number("C")?;
    let leads = settings.leads(CURRENT_EXCITATION)?;

    Ok(Box::new(move |volts| {
        let excess = (volts / current - leads) / nominal - 1.0;
        let mut celsius = 2.0 * excess / (a + (a * a + 4.0 * b * excess).sqrt());

        // C applies only below freezing, and is so small that the quadratic's root is close.
        if excess < 0.0 {
            for _ in 0..NEWTON_STEPS {
                let error = horner(&[-excess, a, b, -100.0 * c, c], celsius);
                celsius -= error / horner(&[a, 2.0 * b, -300.0 * c, 4.0 * c], celsius);
            }
        }
        celsius
    }))
}

/// Volts to kelvin less an offset, by the Steinhart-Hart equation: 1 / T = A + B ln R + C (ln R)³.
pub fn thermistor(settings: &Settings) -> Result<Conversion> {
    let kind = settings.number("Excitation_Type")? as u32;
    if kind != CURRENT_EXCITATION && kind != VOLTAGE_EXCITATION {
        return Err(settings.unsupported("Excitation_Type"));
    }

    let excitation = settings.number("Excitation_Value")?;
    let reference = settings.number("R1_Reference_Resistance")?;
    let leads = settings.leads(kind)?;
    let offset = settings.number("Temperature_Offset")?;
    let a = settings.number("A")?;
    let b = settings.number("B")?;
    let c = settings.number("C")?;

    Ok(Box::new(move |volts| {
        let ohms = match kind {
            CURRENT_EXCITATION => volts / excitation,
            _ => reference * volts / (excitation - volts),
        };
        horner(&[a, b, 0.0, c], (ohms - leads).ln()).recip() - offset
    }))
}

/// Microvolts to °C, or back, which is how a cold junction is allowed for.
pub fn thermocouple(settings: &Settings) -> Result<Conversion> {
    let code = settings.number("Thermocouple_Type")? as u32;
    let thermocouple =
        Thermocouple::from_code(code).ok_or_else(|| settings.unsupported("Thermocouple_Type"))?;

    Ok(match settings.number("Scaling_Direction") {
        Ok(1.0) => Box::new(|celsius| 1000.0 * thermocouple.millivolts(celsius)),
        _ => Box::new(|microvolts| thermocouple.celsius(microvolts / 1000.0)),
    })
}

/// Volts across a Wheatstone bridge to strain.
///
/// With r for the output over the excitation, each bridge has strain = -4r / (GF (p + qr)).
pub fn strain(settings: &Settings) -> Result<Conversion> {
    let poisson = settings.number("Poisson_Ratio")?;
    let leads =
        1.0 + settings.number("Lead_Wire_Resistance")? / settings.number("Gage_Resistance")?;
    let (p, q) = match settings.number("Configuration")? as u32 {
        // Full bridges I, II and III.
        10183 => (4.0, 0.0),
        10184 => (2.0 * (1.0 + poisson), 0.0),
        10185 => (2.0 * (1.0 + poisson), 2.0 * (1.0 - poisson)),
        // Half bridges I and II, and the quarter bridges. Their leads lie within the bridge.
        10188 => ((1.0 + poisson) / leads, 2.0 * (1.0 - poisson) / leads),
        10189 => (2.0 / leads, 0.0),
        10271 | 10272 => (1.0 / leads, 2.0 / leads),
        _ => return Err(settings.unsupported("Configuration")),
    };

    let unstrained = settings.number("Initial_Bridge_Voltage")?;
    let excitation = settings.number("Voltage_Excitation")?;
    let gain = settings.number("Bridge_Shunt_Calibration_Gain_Adjustment")?;
    let gage_factor = settings.number("Gage_Factor")?;
    Ok(Box::new(move |volts| {
        let ratio = (volts - unstrained) / excitation;
        -4.0 * ratio * gain / (gage_factor * (p + q * ratio))
    }))
}

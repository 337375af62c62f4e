//! The result files of Dymola, OpenModelica and other Modelica solvers.
//!
//! Each variable has a name, a description and a pointer into a block of data. Variables that the
//! model makes equal or opposite share a series. The first series of a block is its time.
//!
//! ```text
//! name      description            dataInfo
//! m         Mass [kg]              1  2       the second series of data_1, the parameters
//! a.f       Cut force [N|kN]       2  3       the third of data_2
//! b.f       Cut force [N|kN]       2 -3       the same, negated
//! on        [:#(type=Boolean)]     2  4
//! ```
//!
//! At an event, the time is written twice: with the values before it, and then with those after.

use super::v4::{Matrices, Matrix};
use crate::data::channels::{self, Catalog, Channel, ChannelKind, Decoder, Times, Values};
use crate::data::error::{DataError, Result, quoted};
use crate::data::formats::arrays::Lane;
use crate::data::options::{LoadRequest, Repeats};
use crate::data::table::time_names::is_plain_name;
use crate::logic::TimeUnit;

pub fn is_result(matrices: &Matrices) -> bool {
    let class = matrices.find("Aclass");
    class.is_some_and(|class| class.text(class.row(0)) == "Atrajectory")
}

/// Which way a file's matrices lie.
#[derive(Clone, Copy, PartialEq)]
enum Orientation {
    /// A row is a name, or an instant.
    Normal,
    Transposed,
}

impl Orientation {
    /// A name, a description, a variable's pointer, or the values at one instant.
    fn record(self, matrix: &Matrix, index: usize) -> Lane {
        match self {
            Self::Normal => matrix.row(index),
            Self::Transposed => matrix.column(index),
        }
    }

    fn series(self, matrix: &Matrix, index: usize) -> Lane {
        match self {
            Self::Normal => matrix.column(index),
            // Only whole instants count.
            Self::Transposed => Lane {
                count: matrix.elements() / matrix.rows.max(1),
                ..matrix.row(index)
            },
        }
    }
}

pub struct Results {
    pub catalog: Catalog,
    pub decoder: Trajectories,
}

pub struct Trajectories {
    orientation: Orientation,
    /// The blocks that serve as clocks, in their order.
    clocks: Vec<Matrix>,
    variables: Vec<Variable>,
    /// Dymola states every type but `Real`. OpenModelica states none.
    has_types: bool,
}

struct Variable {
    block: Matrix,
    lane: Lane,
    is_negated: bool,
    is_real: bool,
}

/// Where a variable's values are. Both count from 1, and a negative series is negated.
struct Pointer {
    block: i64,
    series: i64,
}

impl Results {
    pub fn read(file: &str, matrices: &Matrices) -> Result<Self> {
        let class = required(file, matrices, "Aclass")?;
        let orientation = match class.text(class.row(3)).as_str() {
            "binTrans" if class.rows > 3 => Orientation::Transposed,
            _ => Orientation::Normal,
        };
        let mut results = Self {
            catalog: Catalog {
                time_unit: Some(TimeUnit::Second),
                repeats: Some(Repeats::Last),
                ..Catalog::default()
            },
            decoder: Trajectories {
                orientation,
                clocks: Vec::new(),
                variables: Vec::new(),
                has_types: false,
            },
        };
        if matrices.is_cut_short {
            results.catalog.warnings.push(channels::cut_short(file));
        }

        // Version 1.0 has only `names` and `data`, with a series for each name.
        let is_plain = class.text(class.row(1)) == "1.0";
        let names = required(file, matrices, if is_plain { "names" } else { "name" })?;
        let count = orientation.series(names, 0).count.min(names.elements());
        channels::check_channels(file, count)?;
        for index in 0..count {
            let pointer = if is_plain {
                Pointer {
                    block: i64::from(index > 0),
                    series: index as i64 + 1,
                }
            } else {
                let pointers = required(file, matrices, "dataInfo")?;
                Pointer::read(pointers, orientation.record(pointers, index))
                    .ok_or_else(|| damaged(file, "`dataInfo` is too short"))?
            };
            // Block 0 stands for the time itself.
            if pointer.block == 0 {
                continue;
            }

            let name = names.text(orientation.record(names, index));
            let description = matrices.find("description");
            let description = description.map(|it| it.text(orientation.record(it, index)));
            let block = match is_plain {
                true => required(file, matrices, "data")?,
                false => required(file, matrices, &format!("data_{}", pointer.block))?,
            };
            let annotation = Annotation::of(description.as_deref().unwrap_or_default());
            results.add(file, name, &annotation, block, pointer.series)?;
        }
        Ok(results)
    }

    fn add(
        &mut self,
        file: &str,
        name: String,
        annotation: &Annotation,
        block: &Matrix,
        series: i64,
    ) -> Result<()> {
        let orientation = self.decoder.orientation;
        let index = (series.unsigned_abs() as usize).wrapping_sub(1);
        if index >= orientation.record(block, 0).count {
            let cause = format!("{} points outside its data", quoted(&name));
            return Err(damaged(file, &cause));
        }

        let mut lane = orientation.series(block, index);
        let cells = block.cells(lane).cells(block.number.size());
        let refusal = (cells.len() < lane.count).then(|| {
            let problem = format!("{} was lost when the file was cut short", quoted(&name));
            DataError::new(file, problem)
        });

        // A parameter is written for the start and for the end.
        let is_constant = block.name == "data_1"
            && (1..=2).contains(&lane.count)
            && block
                .numbers(lane)
                .is_sorted_by(|a, b| a.total_cmp(b).is_eq());
        let clock = if is_constant || refusal.is_some() {
            lane.count = 1;
            None
        } else {
            Some(self.clock_of(block))
        };

        let is_real = annotation.type_name.is_none_or(|name| name == "Real");
        self.decoder.has_types |= !is_real;
        self.decoder.variables.push(Variable {
            block: block.clone(),
            lane,
            is_negated: series < 0,
            is_real,
        });
        self.catalog.channels.push(Channel {
            name,
            unit: annotation.unit.into(),
            clock,
            kind: match annotation.type_name {
                Some("Boolean") => ChannelKind::Bool,
                _ => ChannelKind::Real,
            },
            refusal,
            ..Channel::default()
        });
        Ok(())
    }

    fn clock_of(&mut self, block: &Matrix) -> usize {
        let clocks = &mut self.decoder.clocks;
        let known = clocks.iter().position(|clock| clock.name == block.name);
        known.unwrap_or_else(|| {
            let times = self.decoder.orientation.series(block, 0);
            self.catalog.clocks.push(times.count);
            clocks.push(block.clone());
            clocks.len() - 1
        })
    }

    /// A script that was written for the same results as CSV may name their time.
    pub fn check_time(&self, file: &str, request: &LoadRequest) -> Result<()> {
        match &request.options.time[..] {
            [time] if time.name().is_some_and(is_plain_name) => Ok(()),
            _ => channels::refuse_time(file, request),
        }
    }
}

impl Pointer {
    fn read(pointers: &Matrix, lane: Lane) -> Option<Self> {
        let count = lane.count.min(2);
        let [block, series] = pointers.numbers(Lane { count, ..lane })[..] else {
            return None;
        };
        Some(Self {
            block: block as i64,
            series: series as i64,
        })
    }
}

fn required<'a>(file: &str, matrices: &'a Matrices, name: &str) -> Result<&'a Matrix> {
    matrices.find(name).ok_or_else(|| {
        if matrices.is_cut_short {
            DataError::new(file, "the file is cut short before its first samples")
        } else {
            damaged(file, &format!("it has no `{name}`"))
        }
    })
}

fn damaged(file: &str, cause: &str) -> DataError {
    DataError::new(file, format!("this result file is damaged: {cause}"))
}

/// The brackets that end a description: `[unit|unit to show:#(type=Name)]`, or any part of that.
#[derive(Default)]
struct Annotation<'a> {
    unit: &'a str,
    type_name: Option<&'a str>,
}

impl<'a> Annotation<'a> {
    fn of(description: &'a str) -> Self {
        let Some((_, inside)) = description
            .strip_suffix(']')
            .and_then(|it| it.rsplit_once('['))
        else {
            return Self::default();
        };

        let (units, tags) = inside.split_once(":#").unwrap_or((inside, ""));
        let type_name = tags.split_once("type=").map(|(_, rest)| rest);
        Self {
            unit: units.split('|').next().unwrap_or_default().trim(),
            type_name: type_name.and_then(|rest| rest.split([')', ',']).next()),
        }
    }
}

impl Decoder for Trajectories {
    fn times(&self, clock: usize) -> Result<Times> {
        let block = &self.clocks[clock];
        let lane = self.orientation.series(block, 0);
        Ok(block.cells(lane).times(block.number))
    }

    fn values(&self, channel: usize) -> Result<Values> {
        let variable = &self.variables[channel];
        let mut values = variable.block.numbers(variable.lane);
        if variable.is_negated {
            for value in &mut values {
                *value = -*value;
            }
        }
        Ok(Values::Numbers(values))
    }

    /// No file marks a `Real` that is discrete, so its values must show that.
    fn is_continuous(&self, channel: usize) -> bool {
        let Variable { block, lane, .. } = &self.variables[channel];
        if !self.variables[channel].is_real {
            return false;
        }

        let values = block.numbers(*lane);
        let times = block.numbers(self.orientation.series(block, 0));
        let steps = values.windows(2).zip(times.windows(2));
        let changes = steps
            .filter(|(values, times)| values[0] != values[1] && times[0] != times[1])
            .count();

        // If events were not written, a Boolean or an integer changes between steps, but seldom.
        let may_be_integer = !self.has_types && values.iter().all(|value| value.fract() == 0.0);
        changes > if may_be_integer { values.len() / 3 } else { 0 }
    }

    fn bytes(&self) -> usize {
        self.clocks.iter().map(|block| block.bytes.len()).sum()
    }
}

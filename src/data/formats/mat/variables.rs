//! MATLAB's variables as arrays: their names, its objects, and the structs that signals are logged to.
//!
//! Simulink's "structure with time" and dSPACE's recordings keep each signal's name in a field:
//!
//! ```text
//! out.time    out.signals(2).values    out.signals(2).label = 'speed'    gives out.speed
//! rec.X.Data  rec.Y(2).Data            rec.Y(2).Name = 'speed'           gives rec.speed
//! ```

use std::collections::HashMap;

use crate::data::formats::arrays::{Array, Content, Role};

pub const MAX_DEPTH: usize = 24;
/// A cell or struct array with more has a member for each sample, not for each signal.
pub const MAX_MEMBERS: usize = 4096;

/// Where a value lies, as MATLAB would write it.
#[derive(Clone)]
pub struct Place {
    pub group: Vec<String>,
    name: String,
    pub depth: usize,
}

impl Place {
    pub fn variable(name: String) -> Self {
        Self {
            group: Vec::new(),
            name,
            depth: 0,
        }
    }

    pub fn cell(&self, index: usize) -> Self {
        Self {
            group: self.group.clone(),
            name: format!("{}{{{}}}", self.name, index + 1),
            depth: self.depth + 1,
        }
    }

    /// A field of one of `count` structs.
    pub fn field(&self, index: usize, count: usize, name: String) -> Self {
        let mut group = self.group.clone();
        group.push(match count {
            1 => self.name.clone(),
            _ => format!("{}({})", self.name, index + 1),
        });
        Self {
            group,
            name,
            depth: self.depth + 1,
        }
    }

    pub fn array(&self) -> Array {
        Array {
            group: self.group.clone(),
            name: self.name.clone(),
            ..Array::default()
        }
    }
}

#[derive(Default)]
pub struct Variables {
    pub arrays: Vec<Array>,
    /// By the struct that they describe.
    labels: HashMap<Vec<String>, String>,
    units: HashMap<Vec<String>, String>,
}

impl Variables {
    pub fn add_text(&mut self, place: &Place, text: String) {
        let texts = match place.name.to_lowercase().as_str() {
            "label" | "name" => &mut self.labels,
            "unit" | "units" => &mut self.units,
            _ => return,
        };
        // Simulink puts a name that a signal has inherited in angle brackets.
        let text = text.trim().trim_start_matches('<').trim_end_matches('>');
        if !text.is_empty() {
            texts.insert(place.group.clone(), text.into());
        }
    }

    pub fn into_arrays(mut self) -> Vec<Array> {
        for array in &mut self.arrays {
            let holds_samples = ["values", "value", "data"]
                .iter()
                .any(|field| array.name.eq_ignore_ascii_case(field));
            let Some(owner) = array.group.last().filter(|_| holds_samples) else {
                continue;
            };
            if let Some(unit) = self.units.get(&array.group) {
                array.unit = unit.clone();
            }

            let label = self.labels.get(&array.group);
            match (owner.split('(').next(), label) {
                (Some("X"), _) if array.name == "Data" && array.group.len() > 1 => {
                    array.role = Role::Time;
                    lift(array, owner.clone());
                }
                (Some("signals" | "Y"), Some(label)) => lift(array, label.clone()),
                (_, Some(label)) => array.aliases.push(label.clone()),
                _ => {}
            }
        }
        self.arrays
    }
}

/// Moves an array out of its struct, under a new name. It still answers to its path.
fn lift(array: &mut Array, name: String) {
    array.aliases.push(array.path());
    array.group.pop();
    array.name = name;
}

/// MATLAB does not publish how it stores these.
pub fn object(class: &str) -> Content {
    let hint = match class {
        "timeseries" => "save its parts, as in `t = ts.Time; x = ts.Data; save run.mat t x`",
        "table" | "timetable" => "write it to a file with `writetable` or `writetimetable`",
        "datetime" | "duration" => "save it as numbers, with `posixtime` or `seconds`",
        _ if class.starts_with("Simulink.") => {
            "have Simulink log in the format \"Structure with time\", and save that struct"
        }
        _ => "save its numbers as plain arrays",
    };
    let class = class.replace(char::is_control, " ");
    let problem = format!("is a MATLAB `{class}` object, which only MATLAB can read");
    Content::refused(problem, hint)
}

pub fn sparse() -> Content {
    Content::refused("is a sparse matrix", "save it after `full`")
}

pub fn too_many_members() -> Content {
    Content::refused(
        format!("has more than {MAX_MEMBERS} cells or structs"),
        "join them into vectors, as in `x = [log.x]`",
    )
}

//! How to mend each fault, in terms of rows and of the options of `stlc watch`.

use crate::base::decimal::shortest;
use crate::data::traces::DataError;
use crate::engine::export::Status;
use crate::ship::stream::Fault;

pub fn hint(fault: &Fault) -> Option<String> {
    let hint = match fault {
        Fault::Refused(status) => of_status(*status)?,
        Fault::NoValue { .. } => "all of its cells are empty",
        Fault::NoInitialValue => "start the rows where it has one",
        Fault::Missing { .. } => "take the `age` of a signal",
        Fault::Silent { .. } => {
            "give `--max-gap`, the time after which a sample is too old to count; `--max-gap inf` holds it for ever"
        }
        Fault::Epoch { unit, .. } => &format!(
            "give `--time-scale {}` to count in seconds, or `--time-scale 1` to keep {}",
            shortest(unit.scale),
            unit.name
        ),
        // The reader of the rows refuses these first.
        Fault::Width { .. } | Fault::NanTime => return None,
    };
    Some(hint.into())
}

fn of_status(status: Status) -> Option<&'static str> {
    Some(match status {
        Status::TooFast => "raise `--rate`, or shorten the windows",
        Status::BadRate => {
            "`--rate` is one over the shortest time between rows, and `--tick` a power of ten up to 1"
        }
        Status::Overdue => {
            "give `--max-gap`, the time after which a sample is too old to count, or a shorter one"
        }
        Status::TimeRange => "give a coarser `--tick`",
        Status::Undefined => "`if(condition, term, other)` can guard a term",
        _ => return None,
    })
}

/// The same with each option of `load` spelled as a flag: `time_scale: 1` becomes `--time-scale 1`.
pub fn with_flags(error: DataError) -> DataError {
    let hint = error.hint.as_deref().map(respelled);
    DataError { hint, ..error }
}

fn respelled(hint: &str) -> String {
    let parts = hint.split('`').enumerate();
    let parts = parts.map(|(index, part)| match part.split_once(':') {
        // Every other part is between backticks.
        Some((option, value)) if index % 2 == 1 && is_option(option) => {
            format!("--{}{value}", option.replace('_', "-"))
        }
        _ => part.into(),
    });
    parts.collect::<Vec<_>>().join("`")
}

fn is_option(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_lowercase() || c == '_')
}

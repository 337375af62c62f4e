//! How to mend each fault of a stream, in terms of rows and of the options of `stlc watch`.

use crate::base::decimal::shortest;
use crate::engine::export::Status;
use crate::ship::cells::AGE_OF_A_TERM;
use crate::ship::stream::Fault;

pub fn hint(fault: &Fault) -> Option<String> {
    let hint = match fault {
        Fault::Refused(status) => of_status(*status)?,
        Fault::NoValue { .. } => "all of its cells are empty",
        Fault::NoInitialValue => "start the rows where it has one",
        Fault::Missing {
            operator: AGE_OF_A_TERM,
            ..
        } => "take the `age` of a signal",
        Fault::Missing { .. } => {
            "its cell is empty; give `--max-gap`, the time after which a sample is too old to count"
        }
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
        Status::TimeOrder => {
            "verdicts that have been given cannot be taken back; if the rows are only very close, give a finer `--tick`"
        }
        Status::TooFast => "raise `--rate`",
        Status::BadRate => {
            "`--rate` is one over the shortest time between rows, and `--tick` a power of ten up to 1"
        }
        Status::Overdue => {
            "give `--max-gap`, the time after which a sample is too old to count, or a shorter one"
        }
        Status::TimeRange => "give a coarser `--tick`",
        Status::Undefined => "`if(condition, term, other)` can guard a term",
        Status::NoSamples => "each row must end with a line feed",
        _ => return None,
    })
}

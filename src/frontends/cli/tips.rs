//! Tips for the mistakes on a command line that clap reports with none.

use clap::Error;
use clap::error::{ContextKind, ContextValue, ErrorKind};

pub fn with_tip(mut error: Error) -> Error {
    let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand) else {
        return error;
    };

    let tip = match error.kind() {
        _ if word.ends_with(".stlc") => format!("to run a script, use 'stlc run {word}'"),
        ErrorKind::ArgumentConflict => {
            "options go after the command, as in 'stlc run --json FILE'".into()
        }
        _ => return error,
    };
    let tips = ContextValue::StyledStrs(vec![tip.into()]);
    error.insert(ContextKind::Suggested, tips);
    error
}

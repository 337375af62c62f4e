//! `stlc watch`: a script's formulas and requirements, on rows as they come.
//!
//! ```text
//! source -> lines -> rows -> fleet -> track -> run -> watcher -> event -> report
//! ```
//!
//! | File | Its job |
//! |---|---|
//! | `checks` | What is watched, and its code |
//! | `source`, `reader`, `follow` | Lines from standard input, or from a file that grows |
//! | `fleet`, `gauge` | A track for each id, and the memory that they take |
//! | `track` | One id's rows, in order, and what is said of a row while it is held back |
//! | `run` | The samples of one id, until its clock starts again |
//! | `watcher`, `gaps` | What is worth a line, of one formula and of the signals' silences |
//! | `event`, `report`, `output`, `hints` | The lines, the errors and the exit status |
//! | `session` | The loop that joins them |

mod checks;
mod event;
mod fleet;
mod follow;
mod gaps;
mod gauge;
mod hints;
mod options;
mod output;
mod reader;
mod report;
mod run;
mod session;
mod source;
mod track;
mod watcher;

pub use event::Style;
pub use options::WatchOptions;
pub use session::watch;

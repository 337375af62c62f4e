//! What every layer needs.
//!
//! | Files | Their job |
//! |---|---|
//! | `context`, `memory`, `progress` | What a session may use, how far it has come, and stopping it |
//! | `buffer` | Long arrays on huge pages |
//! | `decimal` | Exact numbers, for time and for grids |
//! | `diagnostic` | Errors and warnings, with their places |
//! | `ranks`, `natural` | Medians and other values by rank, and the order of names with numbers in them |
//! | `vector`, `simd` | Arithmetic on short lists of numbers, and on the processor's vectors |
//! | `graph` | Named places, and the edges between them |
//! | `table`, `texts` | The result of a query |
//! | `replace`, `stored` | Writing any file, and what stlc's own files share |

pub mod buffer;
pub mod context;
pub mod decimal;
pub mod diagnostic;
pub mod graph;
pub mod memory;
pub mod natural;
pub mod progress;
pub mod ranks;
pub mod replace;
pub mod simd;
pub mod stored;
pub mod table;
pub mod texts;
pub mod vector;

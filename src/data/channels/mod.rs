//! Logs whose channels keep their own clocks, such as MDF, ULog and MCAP files.
//!
//! A format gives a `Catalog` of its channels and a `Decoder`, which is asked for a channel and its
//! clock when a query first uses them. The log is one trace, from the first sample of any channel
//! to the last. A column has the ticks of its own samples, so it costs nothing for the others:
//!
//! ```text
//! speed    at 10.0 10.1 10.2 10.3 10.4        ticks 0 1 2 3 4
//! gear     at 10.25 10.6                      ticks 2.5 6
//! trace    one dense clock, and both ends     ticks 0 1 2 3 4 6
//! ```
//!
//! | Part | Its job |
//! |---|---|
//! | `catalog` | What a format says of its file, and gives when asked |
//! | `naming` | Channels by their names |
//! | `times` | A clock's times, as the file has them |
//! | `axis` | Those times as ticks from the log's first sample |
//! | `instants` | Records out of order, and several at one time |
//! | `clocks` | The clocks of one log |
//! | `columns` | Its channels as columns |
//! | `recent` | For a format that reads its records again for each channel |

mod axis;
mod catalog;
mod clocks;
mod columns;
mod instants;
mod naming;
mod recent;
#[cfg(test)]
mod tests;
mod times;

pub use catalog::{
    Catalog, Channel, ChannelKind, Decoder, Naming, Order, Values, check_channels, check_size,
    cut_short, damaged, refuse_time,
};
pub use columns::load;
pub use recent::{Cost, Recent};
pub use times::{Times, widened};

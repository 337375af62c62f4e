//! Events, bursts and rates that vary with time, on top of a stepper that knows only reactions.
//!
//! `lowering` rewrites such a model into a plain one with more slots, and `driver` runs a stepper
//! on that. Whatever is not a reaction, the driver does between two calls of the stepper. It is
//! woken in one of two ways: at a tick that it has set as its alarm, or by a reaction whose rate is
//! NaN where its guard holds, which stops every stepper.
//!
//! ```text
//! at 10: D += 5               an alarm at 10                                       `events`
//! when N >= 9: N = 0          stop where `N >= 9` differs from its last truth      `events`
//! if(time < 5, a, b)          if(slot, a, b), and an alarm at 5                    `switches`
//! k * X * exp(-time)          k * X * bound, and updates that may do nothing       `thinning`
//! geometric(b) P              P + floor(log(u) / ...), for a uniform u             `bursts`
//! ```
//!
//! Waits are memoryless, so a run is as exact after a stop as it would be with none. All that the
//! driver remembers is in slots, so a copy of a state is a copy of the run.

mod bursts;
mod driver;
mod events;
mod halt;
mod interval;
mod lowering;
mod switches;
mod thinning;

pub use driver::Dynamics;
pub use halt::Halt;
pub use switches::varies_between_events;

//! The product as its users meet it: scripts and data in, text and JSON out.

mod batches;
mod clustering;
mod command_line;
mod evidence;
mod explaining;
mod files;
mod inferring;
mod language;
mod layers;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod mistakes;
mod model_files;
mod numbers;
#[cfg(unix)]
mod overwriting;
mod project;
mod public;
mod python_inputs;
#[cfg(unix)]
mod repl;
mod search;
mod shipping;
mod stdlib;
mod stochastic;
mod surfaces;
mod watch;

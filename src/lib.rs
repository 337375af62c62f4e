//! Finds logical structure in time series, with Signal Temporal Logic.
//!
//! A [`Session`] checks formulas on traces, fits templates to them, and groups them into clusters
//! that are each named by a formula. It compiles each formula to machine code. This page is a tour.
//! The manual in the repository's `docs/` has the language and the meaning of each operator.
//!
//! # Monitor
//!
//! Make [`Traces`] from slices, build a [`Formula`] from [`Term`]s, and get a [`Verdict`] for each
//! trace. Its robustness says by how much the formula holds or fails.
//!
//! ```
//! use stlc::{Session, Term, Trace};
//!
//! let times = [0.0, 1.0, 2.0, 3.0];
//! let calm = Trace::new("calm", &times).signal("speed", &[20.0, 24.0, 26.0, 25.0]);
//! let rash = Trace::new("rash", &times).signal("speed", &[20.0, 31.0, 38.0, 29.0]);
//!
//! let mut session = Session::new()?;
//! let trips = session.load_slices(&[calm, rash], None)?;
//!
//! let lawful = Term::signal("speed").below(30.0).always(..);
//! assert_eq!(lawful.to_string(), "G speed < 30");
//!
//! let verdicts = session.monitor(&trips, &lawful)?;
//! assert!(verdicts[0].holds);
//! assert_eq!(verdicts[1].robustness, -8.0);
//! # Ok::<(), stlc::Error>(())
//! ```
//!
//! # Project and cluster
//!
//! A [`Template`] is a formula with free numbers. Projecting finds each trace's tightest ones, and
//! clustering groups those [`Points`] and fits a formula to each group. Here the traces come from a
//! file of 64 lane changes, and the template is parsed. [`Template::new`] builds one in code.
//!
//! ```
//! use stlc::{Load, Method, Session};
//!
//! let mut session = Session::new()?;
//! let runs = session.load(&Load::new("examples/data/lanes.csv").id("run"))?;
//!
//! session.run(
//!     "signal x, x_ref: real
//!      signal lane_change: bool
//!      template overshoot(a, tau) = F (rise(lane_change) and F(0, tau] x - x_ref > a)",
//! )?;
//! let overshoot = session.template("overshoot")?;
//!
//! let points = session.project(&runs, &overshoot)?;
//! assert_eq!(points.table().numbers("a")?.len(), 64);
//!
//! let clusters = session.cluster(&points, Method::gmm(Some(3)))?;
//! for cluster in clusters.all() {
//!     println!("{} runs: {}", cluster.members.len(), cluster.formula);
//!
//!     // A cluster's formula is like any other.
//!     let verdicts = session.monitor(&runs, &cluster.formula)?;
//!     assert!(cluster.members.iter().all(|run| verdicts[*run].holds));
//! }
//! # Ok::<(), stlc::Error>(())
//! ```
//!
//! # Stream
//!
//! A [`Stream`] takes one sample at a time, and gives each verdict as soon as it is certain.
//!
//! ```
//! let mut session = stlc::Session::new()?;
//! session.run("signal heat: real")?;
//! let cools = session.formula("G (heat > 90 -> F[0, 2] heat < 80)")?;
//!
//! let mut stream = session.stream(&cools, None)?;
//! for (time, heat) in [(0.0, 70.0), (1.0, 95.0), (2.0, 88.0)] {
//!     stream.push(time, &[heat])?;
//! }
//! assert_eq!(stream.decision(), None);
//!
//! // The time to cool down from t = 1 runs out.
//! stream.push(3.0, &[85.0])?;
//! assert_eq!(stream.decision(), Some(false));
//!
//! let violation = stream.settled().iter().find(|stretch| !stretch.holds);
//! assert_eq!(violation.map(|stretch| stretch.from), Some(1.0));
//! # Ok::<(), stlc::Error>(())
//! ```
//!
//! # Run a script
//!
//! A script reaches every built-in. [`Session::define`] hands it values, and each of its queries
//! gives a [`Table`]. An [`Error`] has a cause and a place.
//!
//! ```
//! use stlc::{Session, Trace};
//!
//! let mut session = Session::new()?;
//! let ramp = Trace::new("ramp", &[0.0, 1.0, 2.0]).signal("level", &[1.0, 2.0, 4.0]);
//! let runs = session.load_slices(&[ramp], None)?;
//! session.define("runs", &runs)?;
//!
//! session.run("signal level: real")?;
//! let tables = session.run("monitor(runs, F level > 3)")?;
//! assert_eq!(tables[0].texts("trace")?, ["ramp"]);
//! assert_eq!(tables[0].numbers("robustness")?, [1.0]);
//!
//! let error = session.run("monitor(runs, F levle > 3)").unwrap_err();
//! assert_eq!(error.place(), Some("<input 4>:1:17"));
//! assert_eq!(error.message(), "`levle` is not defined");
//! assert_eq!(error.hint(), Some("did you mean `level`?"));
//! # Ok::<(), stlc::Error>(())
//! ```
//!
//! # Limit and cancel
//!
//! Each session has its own threads and [`Limits`], and a [`Canceller`] stops it and no other.
//!
//! ```
//! use stlc::{ErrorKind, Limits, Session};
//!
//! let mut session = Session::with_limits(Limits::default().threads(2).memory(1 << 30))?;
//!
//! let canceller = session.canceller();
//! std::thread::spawn(move || canceller.cancel()).join().unwrap();
//! assert_eq!(session.run("1 + 1").unwrap_err().kind(), ErrorKind::Cancelled);
//!
//! session.resume();
//! assert_eq!(session.run("1 + 1")?[0].numbers("value")?, [2.0]);
//! # Ok::<(), stlc::Error>(())
//! ```
#![deny(unsafe_code)]
#![cfg_attr(not(fuzzing), warn(missing_docs))]

mod base;
mod data;
mod engine;
mod frontends;
#[cfg(fuzzing)]
#[path = "../tests/fuzz/targets.rs"]
pub mod fuzz;
mod ir;
mod language;
mod logic;
mod mining;
mod render;
mod ship;
mod stochastic;
#[cfg(any(test, fuzzing))]
mod twins;

pub use frontends::api::{
    Canceller, Cluster, Clusters, EarlyVerdict, Error, ErrorKind, Finding, Formula, Graph,
    Interval, Limits, Load, Method, Outcome, Parameter, Points, Requirement, Result, Session,
    Stream, Stretch, Table, Template, Term, Trace, Traces, Value, Verdict, Violation,
};

/// Makes the code of the manual's page a doctest.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

/// Runs the `stlc` command line on the process's arguments.
pub fn main() -> std::process::ExitCode {
    base::memory::restart_with_one_heap();
    frontends::cli::main(std::env::args_os()).into()
}

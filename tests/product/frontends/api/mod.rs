//! The Rust API, through the crate's public names alone.

mod logic;
mod queries;
mod sessions;
mod testing;

use stlc::{Session, Trace, Traces};

/// A session that knows `x`, `y` and the Boolean `on`.
fn session() -> Session {
    let mut session = Session::new().unwrap();
    session.run("signal x, y: real\nsignal on: bool").unwrap();
    session
}

/// Twelve traces of those signals, also named `runs` for scripts. `x` is higher in the odd ones.
fn runs(session: &mut Session) -> Traces {
    let times: Vec<f64> = (0..10).map(f64::from).collect();
    let on = [0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0];
    let waves: Vec<Vec<f64>> = (0..13).map(|run| wave(run, &times)).collect();

    let traces = waves.windows(2).enumerate().map(|(run, pair)| {
        Trace::new(format!("r{run}"), &times)
            .signal("x", &pair[0])
            .signal("y", &pair[1])
            .signal("on", &on)
            .label(["low", "high"][run % 2])
    });
    let runs = session.load_slices(&Vec::from_iter(traces), None).unwrap();

    session.define("runs", &runs).unwrap();
    runs
}

fn wave(run: usize, times: &[f64]) -> Vec<f64> {
    let height = [1.0, 5.0][run % 2] + run as f64 / 50.0;
    let values = times.iter().map(|time| height * (time + run as f64).sin());
    values.collect()
}

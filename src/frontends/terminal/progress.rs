//! A progress bar that appears only once work has gone on long enough to notice.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::context::Context;
use crate::base::memory::locked;
use crate::base::progress::Snapshot;

const DELAY: Duration = Duration::from_millis(300);
const REFRESH_INTERVAL: Duration = Duration::from_millis(100);

const BAR: &str = "{spinner} {bar:30} {percent:>3}% {elapsed}";
const SPINNER: &str = "{spinner} working {elapsed}";

#[derive(Clone, Copy)]
struct Fraction {
    done: usize,
    total: usize,
}

#[derive(Default)]
struct State {
    /// `None` between statements.
    started: Option<Instant>,
    /// What the statement says of itself, which outranks its passes over the traces.
    reported: Option<Fraction>,
    /// The pass that was going on at the last refresh.
    last_pass: usize,
    bar: Option<ProgressBar>,
}

impl State {
    fn refresh(&mut self, Snapshot { pass, done, total }: Snapshot) {
        let Some(started) = self.started else {
            return;
        };

        // A run of short passes would make a bar jump about, so they get a spinner.
        let is_long_pass = pass == self.last_pass && done < total;
        self.last_pass = pass;

        if started.elapsed() >= DELAY {
            let of_pass = is_long_pass.then_some(Fraction { done, total });
            self.draw(started.elapsed(), self.reported.or(of_pass));
        }
    }

    fn draw(&mut self, elapsed: Duration, fraction: Option<Fraction>) {
        let template = if fraction.is_some() { BAR } else { SPINNER };
        let style = ProgressStyle::with_template(template).expect("both templates are valid");
        let fraction = fraction.unwrap_or(Fraction { done: 0, total: 1 });

        // It counts from the start of the statement, and not from when it appears.
        let bar = self
            .bar
            .get_or_insert_with(|| ProgressBar::new(1).with_elapsed(elapsed));
        bar.set_style(style);
        bar.update(|state| {
            state.set_len(fraction.total as u64);
            state.set_pos(fraction.done as u64);
        });
    }

    fn erase(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

pub struct Indicator(Arc<Mutex<State>>);

impl Indicator {
    /// `None` if standard error is no terminal.
    pub fn on_terminal(context: &Context) -> Option<Self> {
        let is_seen = io::stderr().is_terminal();
        is_seen.then(|| Self::new(context.clone()))
    }

    /// The thread that draws it ends when it is dropped.
    fn new(context: Context) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        // A weak reference lets the thread see that the indicator is gone.
        let watched = Arc::downgrade(&state);

        // Without the thread there is only no bar.
        _ = std::thread::Builder::new().spawn(move || {
            while let Some(state) = watched.upgrade() {
                Self(state).state().refresh(context.progress().snapshot());
                std::thread::sleep(REFRESH_INTERVAL);
            }
        });
        Self(state)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.0)
    }

    /// Takes the bar off the screen, and keeps it off for long enough to print something.
    pub fn hide(&self) {
        let mut state = self.state();
        state.erase();
        state.started = state.started.map(|_| Instant::now());
    }

    pub fn set_busy(&self, busy: bool) {
        let mut state = self.state();
        state.erase();
        *state = State {
            started: busy.then(Instant::now),
            ..State::default()
        };
    }

    pub fn report(&self, done: usize, total: usize) {
        self.state().reported = (done < total).then_some(Fraction { done, total });
    }
}

//! A formula on samples as they come.

use std::fmt;

use super::error::{Error, Result};
use super::formula::Formula;
use super::monitoring::Verdict;
use super::session::Session;
use super::traces::time_unit;
use crate::logic::Signal;
use crate::ship::{self, Known, Sample, Settled, StreamError, StreamOptions, Unit};

/// Checks one formula on samples as they come, in bounded memory and on the caller's thread.
///
/// An error ends a stream, and every later call gives it again.
pub struct Stream {
    inner: ship::Stream,
    signals: Vec<String>,
    pushed: usize,
    settled: Vec<Stretch>,
    early: Vec<EarlyVerdict>,
}

/// A stretch of a [`Stream`]'s time whose verdict no later sample can change.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stretch {
    /// Its start, on the clock of the samples.
    pub from: f64,
    /// Its end.
    pub to: f64,
    /// Whether it leaves out the instant `from`.
    pub from_open: bool,
    /// Whether it leaves out the instant `to`.
    pub to_open: bool,
    /// The verdict, all through it.
    pub holds: bool,
    /// The robustness, all through it. Where that slopes, this is its least, or under an outer `F` its
    /// greatest.
    pub robustness: f64,
}

/// A stretch of a [`Stream`]'s time whose truth is certain, though its robustness may not be final.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EarlyVerdict {
    /// Its start, on the clock of the samples.
    pub from: f64,
    /// Its end.
    pub to: f64,
    /// Whether it leaves out the instant `from`.
    pub from_open: bool,
    /// Whether it leaves out the instant `to`.
    pub to_open: bool,
    /// The verdict, all through it.
    pub holds: bool,
}

impl Session {
    /// Compiles a formula for streaming. `max_gap` is as in [`Session::load_slices`].
    ///
    /// A formula that would need unbounded memory, such as `G F x > 0`, is refused. So is one with a
    /// length such as `200 ms`, which needs [`Session::stream_in`].
    pub fn stream(&mut self, formula: &Formula, max_gap: Option<f64>) -> Result<Stream> {
        let unit = Unit::Unknown("say what they count in, with `Session::stream_in`");
        self.open_stream(formula, max_gap, unit)
    }

    /// The same for times that count in a unit: `ns`, `us`, `ms`, `s`, `min`, `h` or `d`.
    pub fn stream_in(
        &mut self,
        formula: &Formula,
        max_gap: Option<f64>,
        unit: &str,
    ) -> Result<Stream> {
        let unit = Unit::Known(time_unit(unit)?.into());
        self.open_stream(formula, max_gap, unit)
    }

    fn open_stream(
        &mut self,
        formula: &Formula,
        max_gap: Option<f64>,
        unit: Unit,
    ) -> Result<Stream> {
        let formula = formula.claim(self.id)?;
        let options = StreamOptions {
            max_gap,
            ..StreamOptions::default()
        };

        let inner =
            self.query(|runner, _| ship::Stream::new(runner.context, formula, options, unit))?;
        Ok(Stream {
            signals: inner.signals().map(signal_name).collect(),
            inner,
            pushed: 0,
            settled: Vec::new(),
            early: Vec::new(),
        })
    }
}

fn signal_name(signal: &Signal) -> String {
    match &signal.word {
        Some(word) => format!("{} == \"{word}\"", signal.name),
        None => signal.name.clone(),
    }
}

impl Stream {
    /// The signals that [`push`](Self::push) takes a value of, sorted by name. A `text` signal comes
    /// as one Boolean for each word that it is compared with, such as `gear == "D"`.
    pub fn signals(&self) -> &[String] {
        &self.signals
    }

    /// Takes a sample that is later than the last, with a value for each of the
    /// [`signals`](Self::signals). NaN means that a signal has no new value.
    pub fn push(&mut self, time: f64, values: &[f64]) -> Result<()> {
        self.pushed += 1;
        let outcome = self.inner.push(Sample {
            time,
            values,
            number: self.pushed,
            ..Sample::default()
        });

        self.take_settled();
        outcome.map_err(placed)
    }

    /// Ends the stream, and gives what [`Session::monitor`] would say of all its samples.
    pub fn finish(&mut self) -> Result<Verdict> {
        let outcome = self.inner.finish();
        self.take_settled();

        let answer = outcome.map_err(placed)?;
        Ok(Verdict {
            holds: answer.holds,
            robustness: answer.robustness,
            pending: answer.pending,
        })
    }

    /// What the last `push` or `finish` has settled, in order of time.
    ///
    /// It is about what the formula's outer `G` or `F` applies to, so under `G` each stretch that does
    /// not hold is a violation. With no such operator, it is about the formula itself at each time.
    pub fn settled(&self) -> &[Stretch] {
        &self.settled
    }

    /// The stretches whose truth the last `push` or `finish` has shown. Each time comes once, at the
    /// first sample that settles it, so a later sample may show an earlier time. Its robustness follows
    /// in [`settled`](Self::settled).
    ///
    /// ```
    /// let mut session = stlc::Session::new()?;
    /// session.run("signal alarm, open: bool")?;
    /// let stays_shut = session.formula("G (alarm -> G[0, 60] not open)")?;
    ///
    /// let mut stream = session.stream(&stays_shut, None)?;
    /// stream.push(0.0, &[1.0, 0.0])?;
    /// stream.push(2.0, &[0.0, 1.0])?;
    ///
    /// let violation = stream.early()[0];
    /// assert_eq!((violation.from, violation.to, violation.holds), (0.0, 2.0, false));
    /// assert_eq!(stream.decision(), Some(false));
    /// assert!(stream.settled().is_empty());
    /// # Ok::<(), stlc::Error>(())
    /// ```
    pub fn early(&self) -> &[EarlyVerdict] {
        &self.early
    }

    /// Whether the whole formula holds, from the first sample that settles that.
    pub fn decision(&self) -> Option<bool> {
        Some(self.inner.decision()?.holds)
    }

    fn take_settled(&mut self) {
        self.early.clear();
        self.early.extend(self.inner.early().map(early_verdict));

        self.settled.clear();
        self.settled.extend(self.inner.settled().map(stretch));
    }
}

fn stretch(Settled { verdict, .. }: Settled) -> Stretch {
    Stretch {
        from: verdict.from,
        to: verdict.to,
        from_open: verdict.from_open,
        to_open: verdict.to_open,
        holds: verdict.holds,
        robustness: verdict.robustness,
    }
}

fn early_verdict(Known { stretch, .. }: Known) -> EarlyVerdict {
    EarlyVerdict {
        from: stretch.from,
        to: stretch.to,
        from_open: stretch.from_open,
        to_open: stretch.to_open,
        holds: stretch.holds,
    }
}

fn placed(error: StreamError) -> Error {
    match error.sample {
        // The stream has ended before its first sample.
        0 => Error::unplaced(error),
        sample => Error::unplaced(error).at(format_args!("sample {sample}")),
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Stream")
            .field("signals", &self.signals)
            .field("pushed", &self.pushed)
            .finish_non_exhaustive()
    }
}

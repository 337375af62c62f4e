//! A stream in this process, which owns its state and keeps its code alive.
#![allow(unsafe_code)]

use super::functions::{Loaded, outcome};
use crate::engine::export::abi::{CEarly, CStretch, CUpdate, CVerdict, Status};

type StateSize = unsafe extern "C" fn(*const f64, f64, f64) -> usize;
type Init = unsafe extern "C" fn(*mut u64, usize, *const f64, f64, f64) -> i32;
type Push = unsafe extern "C" fn(*mut u64, f64, *const f64, *mut CUpdate) -> i32;
type Finish = unsafe extern "C" fn(*mut u64, *mut CUpdate) -> i32;
type AskEarly = unsafe extern "C" fn(*mut u64, *mut CEarly) -> i32;
type CarryOver = unsafe extern "C" fn(*mut u64, *const u64) -> i32;

/// The verdict and the robustness of a stream's subject over a stretch of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub from: f64,
    pub to: f64,
    pub robustness: f64,
    pub holds: bool,
    /// Whether the stretch leaves out the instant `from`.
    pub from_open: bool,
    pub to_open: bool,
}

/// What a stream knows after a sample, or at its end.
#[derive(Clone, Copy, Debug)]
pub struct Update<'s> {
    /// Of the whole formula, so far.
    pub holds: bool,
    pub robustness: f64,
    /// Whether no later sample can change `holds`.
    pub decided: bool,
    verdicts: &'s [CVerdict],
}

impl<'s> Update<'s> {
    /// Those that have just become certain, in order of time.
    pub fn verdicts(&self) -> impl ExactSizeIterator<Item = Verdict> + use<'s> {
        self.verdicts.iter().map(|verdict| Verdict {
            from: verdict.from,
            to: verdict.to,
            robustness: verdict.robustness,
            holds: verdict.holds != 0,
            from_open: verdict.from_open != 0,
            to_open: verdict.to_open != 0,
        })
    }
}

/// The truth of a stream's subject over a stretch of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub from: f64,
    pub to: f64,
    pub holds: bool,
    /// Whether the stretch leaves out the instant `from`.
    pub from_open: bool,
    pub to_open: bool,
}

/// What the samples so far show, though its robustness may not be final.
#[derive(Clone, Copy, Debug)]
pub struct Early<'s> {
    /// Of the whole formula, so far.
    pub holds: bool,
    /// Whether no later sample can change `holds`.
    pub decided: bool,
    stretches: &'s [CStretch],
}

impl<'s> Early<'s> {
    /// Those that the last sample has shown, in order of time. A later sample may show earlier ones.
    pub fn stretches(&self) -> impl ExactSizeIterator<Item = Stretch> + use<'s> {
        self.stretches.iter().map(|stretch| Stretch {
            from: stretch.from,
            to: stretch.to,
            holds: stretch.holds != 0,
            from_open: stretch.from_open != 0,
            to_open: stretch.to_open != 0,
        })
    }
}

pub struct Stream {
    loaded: Loaded,
    /// Only its capacity is used, so pages that no sample reaches cost nothing.
    state: Vec<u64>,
    bytes: usize,
    push: Push,
    finish: Finish,
    /// `None` if the state has no room for early verdicts.
    early: Option<AskEarly>,
}

/// What a state has room for.
#[derive(Clone, Copy)]
enum Room {
    Verdicts,
    EarlyVerdicts,
}

/// The routine must have a stream, and there must be a value for each of its parameters.
impl Loaded {
    /// The same code for a watch whose streams can wait so many rows for a sample.
    pub fn with_spare_rows(mut self, rows: usize) -> Self {
        self.spare_rows = self.spare_rows.and(Some(rows));
        self
    }

    /// The bytes of a stream's state, or 0 if these arguments will not do.
    pub fn state_size(&self, parameters: &[f64], rate: f64, tick: f64) -> usize {
        self.size(Room::Verdicts, parameters, rate, tick)
    }

    /// The same with room for early verdicts, which a stream of `Wanted::Verdict` does not have.
    pub fn early_size(&self, parameters: &[f64], rate: f64, tick: f64) -> usize {
        self.size(Room::EarlyVerdicts, parameters, rate, tick)
    }

    /// `rate` is the most samples in a unit of time. A `tick` of 0 is chosen to suit it.
    pub fn stream(&self, parameters: &[f64], rate: f64, tick: f64) -> Result<Stream, Status> {
        self.open(Room::Verdicts, parameters, rate, tick)
    }

    /// The same for a caller of `Stream::early`.
    pub fn early_stream(&self, parameters: &[f64], rate: f64, tick: f64) -> Result<Stream, Status> {
        self.open(Room::EarlyVerdicts, parameters, rate, tick)
    }

    /// The array that the functions read.
    fn arguments(&self, parameters: &[f64]) -> Vec<f64> {
        assert_eq!(parameters.len(), self.parameters);
        let spare_rows = self.spare_rows.map(|rows| rows as f64);
        parameters.iter().copied().chain(spare_rows).collect()
    }

    fn size(&self, room: Room, parameters: &[f64], rate: f64, tick: f64) -> usize {
        let arguments = self.arguments(parameters);
        let name = match room {
            Room::Verdicts => "state_size",
            Room::EarlyVerdicts => "early_size",
        };

        // SAFETY: this is the declaration of both, and they read only the arguments.
        unsafe { self.function::<StateSize>(name)(arguments.as_ptr(), rate, tick) }
    }

    fn open(&self, room: Room, parameters: &[f64], rate: f64, tick: f64) -> Result<Stream, Status> {
        let arguments = self.arguments(parameters);
        let bytes = self.size(room, parameters, rate, tick);
        let mut state = Vec::new();

        // A rate that asks for more memory than there is counts as out of range.
        let words = bytes.div_ceil(size_of::<u64>());
        state.try_reserve_exact(words).or(Err(Status::BadRate))?;

        // SAFETY: these are their declarations, and the state has room for its bytes.
        unsafe {
            let init: Init = self.function("init");
            outcome(init(
                state.as_mut_ptr(),
                bytes,
                arguments.as_ptr(),
                rate,
                tick,
            ))?;

            Ok(Stream {
                loaded: self.clone(),
                state,
                bytes,
                push: self.function("push"),
                finish: self.function("finish"),
                early: matches!(room, Room::EarlyVerdicts).then(|| self.function("early")),
            })
        }
    }
}

impl Clone for Stream {
    fn clone(&self) -> Self {
        let words = self.bytes.div_ceil(size_of::<u64>());
        let mut state = Vec::with_capacity(words);

        // SAFETY: both have room for these words, and a state holds no address.
        unsafe {
            self.state
                .as_ptr()
                .copy_to_nonoverlapping(state.as_mut_ptr(), words)
        };
        Self {
            loaded: self.loaded.clone(),
            state,
            ..*self
        }
    }
}

impl Stream {
    /// There must be a value for each signal.
    pub fn push(&mut self, time: f64, values: &[f64]) -> Result<Update<'_>, Status> {
        self.push_jump(time, values, values)
    }

    /// The same for a watch whose linear signals jump to their values from the `approached` ones.
    #[inline]
    pub fn push_jump(
        &mut self,
        time: f64,
        values: &[f64],
        approached: &[f64],
    ) -> Result<Update<'_>, Status> {
        assert_eq!([values.len(), approached.len()], [self.loaded.signals; 2]);
        let push = self.push;
        let both = (self.loaded.takes_jumps).then(|| [values, approached].concat());
        let array = both.as_deref().unwrap_or(values);

        // SAFETY: `init` accepted the state, `loaded` keeps the code, and the values are all there.
        self.call(|state, update| unsafe { push(state, time, array.as_ptr(), update) })
    }

    /// Ends the stream, which settles all that was waiting for later samples.
    pub fn finish(&mut self) -> Result<Update<'_>, Status> {
        let finish = self.finish;

        // SAFETY: `init` accepted the state, and `loaded` keeps the code.
        self.call(|state, update| unsafe { finish(state, update) })
    }

    /// What the last `push` or `finish` has shown. It must be asked after each one that works.
    pub fn early(&mut self) -> Result<Early<'_>, Status> {
        let ask = self.early.ok_or(Status::TooSmall)?;
        let mut early = CEarly {
            stretches: std::ptr::null(),
            count: 0,
            holds: 0,
            decided: 0,
        };

        // SAFETY: `init` accepted the state, and `loaded` keeps the code. The call writes the
        // stretches in the state, which stays as it is while they are borrowed.
        let stretches = unsafe {
            outcome(ask(self.state.as_mut_ptr(), &raw mut early))?;
            std::slice::from_raw_parts(early.stretches, early.count)
        };
        Ok(Early {
            holds: early.holds != 0,
            decided: early.decided != 0,
            stretches,
        })
    }

    /// Moves a watch's stream into a state for a higher rate, or with more spare rows. The parameters
    /// and the tick, which cannot be 0, must be those that it started with.
    pub fn grow(
        &mut self,
        parameters: &[f64],
        rate: f64,
        tick: f64,
        spare_rows: usize,
    ) -> Result<(), Status> {
        let room = self.early.map_or(Room::Verdicts, |_| Room::EarlyVerdicts);
        let loaded = self.loaded.clone().with_spare_rows(spare_rows);
        let mut larger = loaded.open(room, parameters, rate, tick)?;

        // SAFETY: this is its declaration, `init` accepted both states, and it refuses one that is smaller.
        outcome(unsafe {
            loaded.function::<CarryOver>("carry_over")(
                larger.state.as_mut_ptr(),
                self.state.as_ptr(),
            )
        })?;
        *self = larger;
        Ok(())
    }

    fn call(
        &mut self,
        function: impl FnOnce(*mut u64, *mut CUpdate) -> i32,
    ) -> Result<Update<'_>, Status> {
        let mut update = CUpdate {
            verdicts: std::ptr::null(),
            count: 0,
            robustness: 0.0,
            holds: 0,
            decided: 0,
        };
        outcome(function(self.state.as_mut_ptr(), &raw mut update))?;

        // SAFETY: the call has just written these verdicts in the state, which stays as it is while
        // they are borrowed.
        let verdicts = unsafe { std::slice::from_raw_parts(update.verdicts, update.count) };
        Ok(Update {
            holds: update.holds != 0,
            robustness: update.robustness,
            decided: update.decided != 0,
            verdicts,
        })
    }
}

//! What a periodic monitor remembers, and where each part of that lies in its state.

use super::cells::{Distance, Division, Reach, refusal};
use super::circuit::{Circuit, Gate, Search, Source};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::engine::export::Routine;
use crate::engine::stream::{Subject, Wanted};
use crate::ir::c::Precision;
use crate::ir::{Field, Record};
use crate::logic::{Core, CoreTermKind, Direction, Quantifier, Term, TermKind};

/// The bytes and the bits of each integer in a state.
pub const INT: i32 = 4;
pub const BITS: i64 = 32;

/// The offsets of the fields that every state starts with.
pub const PHASE: i32 = 0;
/// The cells so far, up to `FOREVER`.
pub const COUNT: i32 = INT;
/// 1 once the subject has failed at a moment that counts.
pub const HAS_FAILED: i32 = 2 * INT;
pub const STATE: Record = Record {
    name: "state",
    fields: &[
        Field::new("phase", PHASE),
        Field::new("count", COUNT),
        Field::new("has_failed", HAS_FAILED),
    ],
};

const MAX_BYTES: i64 = 1 << 26;

#[derive(Clone, Copy)]
pub struct Options {
    pub period: f64,
    pub precision: Precision,
    pub wanted: Wanted,
}

pub struct Monitor {
    pub options: Options,
    /// That of the outer `G` or `F`, if there is one.
    pub quantifier: Option<Quantifier>,
    pub state_bytes: i64,
    /// The cells that each sample adds.
    pub(super) period: i64,
    /// The body of the outer operator. `F p` is `not G not p`, so under an `F` it is negated.
    pub(super) subject: Gate,
    pub(super) delay: i64,
    /// The cells after time 0 that the answer is about, if there are any.
    pub(super) counted: Option<Reach>,
    /// The signal of each input of the core.
    pub(super) inputs: Vec<usize>,
    pub(super) registers: Vec<Register>,
    pub(super) fields: Fields,
}

/// The offsets of the other fields that a state has once.
pub struct Fields {
    /// The periods for which there has been an alarm.
    pub alarms: Bits,
    pub parameters: i32,
    /// The first sample of each signal, if `initial` is used.
    pub firsts: Option<i32>,
    /// The least robustness so far, if that is wanted.
    pub least: Option<i32>,
}

pub struct Register {
    pub source: Source,
    pub bits: Bits,
    /// An integer for each rail of a search: how far it has come.
    pub cursors: i32,
    pub margins: Option<Ring>,
    pub queue: Option<Queue>,
}

/// A shift register, with one rail after the other.
#[derive(Clone, Copy)]
pub struct Bits {
    pub offset: i32,
    pub words: i64,
    pub rails: i64,
}

/// A float for each age. The field `head` has the index of age 0.
#[derive(Clone, Copy)]
pub struct Ring {
    pub offset: i32,
    pub length: i64,
    pub head: i32,
}

/// The fields of a search's robustness, which `margins` explains.
pub struct Queue {
    pub read: i32,
    pub split: i32,
    /// Each has the best witness, and then the worst of the path if there is one.
    pub back: Vec<i32>,
    /// There are none if no cell ever leaves the window.
    pub front: Vec<Ring>,
}

impl Monitor {
    pub fn new(routine: &Routine, span: Span, options: Options) -> Result<Self> {
        if routine.classifies {
            let hint = "export their formulas, as in `let first = formula(clusters, 0)`";
            return Err(refusal(span, "clusters are of whole traces").hint(hint));
        }

        let core = &routine.formulas[0];
        let Subject { outer, body } = Subject::of(core)?;
        let inputs = signals_of_inputs(core, &routine.signals)?;
        let division = Division::of(core.formula(), options.period)?;

        let mut circuit = Circuit::new(division);
        let quantifier = outer.as_ref().map(|outer| outer.quantifier);
        let subject = match quantifier {
            Some(Quantifier::Exists) => circuit.lower(&body).not(),
            Some(Quantifier::ForAll) | None => circuit.lower(&body),
        };
        let counted = match &outer {
            Some(outer) => division.reach(&outer.interval),
            None => Reach::between(Distance::closed(0), Some(Distance::closed(0))),
        };

        let period = division.cells_per_period();
        let delay = circuit.delay(&subject);
        let mut layout = Layout {
            options,
            period,
            bytes: (HAS_FAILED + INT).into(),
        };
        let fields = layout.fields(routine, delay + period);
        let registers = layout.registers(circuit, &subject);
        if layout.bytes > MAX_BYTES {
            let reason = format!("its state would be over {} MiB", MAX_BYTES >> 20);
            return Err(refusal(span, &reason).hint("lengthen the period, or shorten its windows"));
        }

        Ok(Self {
            options,
            quantifier,
            state_bytes: layout.aligned(),
            period,
            subject,
            delay,
            counted,
            inputs,
            registers,
            fields,
        })
    }

    /// The samples that may have to follow one before its verdict is known.
    pub fn delay_in_periods(&self) -> i64 {
        (self.delay + self.period - 1) / self.period
    }

    pub(super) fn real_bytes(&self) -> i32 {
        self.options.precision.bytes()
    }
}

fn signals_of_inputs(core: &Core, signals: &[Term]) -> Result<Vec<usize>> {
    let places = core.inputs().iter().map(|input| {
        let place = signals.iter().position(|signal| signal == input);
        place
            .filter(|_| !input.is_linear())
            .ok_or_else(|| unfit_input(input))
    });
    places.collect()
}

fn unfit_input(input: &Term) -> Diagnostic {
    let culprits = input.find_terms(|term| term_with_memory(term).is_some());
    if let Some(term) = culprits.first()
        && let Some(name) = term_with_memory(term)
    {
        let hint = "compute it in your program, and pass it as a signal";
        return refusal(term.span(), &format!("it uses `{name}`")).hint(hint);
    }

    refusal(input.span(), "it reads a `linear` signal")
        .hint("declare the signal `real`, to hold each sample until the next")
}

fn term_with_memory(term: &Term) -> Option<&'static str> {
    Some(match term.kind() {
        TermKind::Shift { .. } => "shift",
        TermKind::Deriv(_) => "deriv",
        TermKind::Moving { statistic, .. } => statistic.spelling(),
        TermKind::Age(_) => "age",
        TermKind::Time => "time",
        TermKind::Integral(_) => "integral",
        TermKind::Duration(_) => "duration",
        TermKind::Latch { .. } => "latch",
        _ => return None,
    })
}

struct Layout {
    options: Options,
    period: i64,
    bytes: i64,
}

impl Layout {
    fn ints(&mut self, count: i64) -> i32 {
        let offset = self.bytes;
        self.bytes += count * i64::from(INT);
        offset as i32
    }

    fn aligned(&self) -> i64 {
        let size = i64::from(self.options.precision.bytes());
        (self.bytes + size - 1) & -size
    }

    fn reals(&mut self, count: i64) -> i32 {
        let offset = self.aligned();
        self.bytes = offset + count * i64::from(self.options.precision.bytes());
        offset as i32
    }

    fn bits(&mut self, length: i64, rails: i64) -> Bits {
        let words = (length + BITS - 1) / BITS;
        Bits {
            offset: self.ints(words * rails),
            words,
            rails,
        }
    }

    fn ring(&mut self, length: i64) -> Ring {
        Ring {
            head: self.ints(1),
            offset: self.reals(length),
            length,
        }
    }

    fn has_margins(&self) -> bool {
        self.options.wanted == Wanted::Robustness
    }

    fn fields(&mut self, routine: &Routine, subject_length: i64) -> Fields {
        let formula = routine.formulas[0].formula();
        let initials = formula.find_terms(|term| matches!(term.kind(), CoreTermKind::Initial(_)));
        let has_initial = !initials.is_empty();

        Fields {
            alarms: self.bits(subject_length, 1),
            parameters: self.reals(routine.parameters as i64),
            firsts: has_initial.then(|| self.reals(routine.signals.len() as i64)),
            least: self.has_margins().then(|| self.reals(1)),
        }
    }

    fn registers(&mut self, circuit: Circuit, subject: &Gate) -> Vec<Register> {
        // A register keeps the cells that may have just changed, and all that its readers look at.
        let sources = circuit.sources.iter();
        let mut lengths: Vec<i64> = sources.map(|it| it.delay() + self.period).collect();
        let mut reads = vec![(subject, circuit.delay(subject) + self.period)];
        for source in &circuit.sources {
            if let Source::Search(search) = source {
                let length = self.length_read(search, source.delay());
                reads.extend(search.operands().map(|operand| (operand, length)));
            }
        }
        for (gate, length) in reads {
            for register in gate.registers() {
                lengths[register] = length.max(lengths[register]);
            }
        }

        let pairs = circuit.sources.into_iter().zip(lengths);
        pairs
            .map(|(source, length)| self.register(source, length))
            .collect()
    }

    /// The cells of its operands that a search looks at.
    fn length_read(&self, search: &Search, delay: i64) -> i64 {
        let Reach { near, far } = search.reach;
        let farthest = match search.direction {
            Direction::Future if self.has_margins() => delay,
            Direction::Future => search.operand_delay,
            // A verdict needs only the age of the latest witness, however long its window.
            Direction::Past => {
                let end = far.filter(|_| self.has_margins()).unwrap_or(near);
                delay + end.greatest() + 1
            }
        };
        farthest + self.period
    }

    fn register(&mut self, source: Source, length: i64) -> Register {
        let rails = if source.delay() == 0 { 1 } else { 2 };
        let search = match &source {
            Source::Search(search) => Some(search),
            Source::Atom(_) => None,
        };

        Register {
            bits: self.bits(length, rails),
            cursors: self.ints(search.map_or(0, |_| rails)),
            margins: self.has_margins().then(|| self.ring(length)),
            queue: search
                .filter(|_| self.has_margins())
                .map(|search| self.queue(search, source.delay())),
            source,
        }
    }

    fn queue(&mut self, search: &Search, delay: i64) -> Queue {
        let length = self.length_read(search, delay);
        let is_bounded = search.reach.far.is_some();
        let in_front = search.operands().filter(|_| is_bounded);

        Queue {
            read: self.ints(1),
            split: self.ints(1),
            back: search.operands().map(|_| self.reals(1)).collect(),
            front: in_front.map(|_| self.ring(length)).collect(),
        }
    }
}

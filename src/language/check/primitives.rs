//! The built-ins that make terms, formulas and orders. They need no data.

use std::f64::consts::PI;

use crate::base::diagnostic::Span;
use crate::language::build::Operator;
use crate::language::program::{Builtin, Section};
use crate::language::signature::{Expected, Parameter, Signature};
use crate::logic::{Function, Statistic, Term, TermKind};
use crate::stochastic::model::Distribution;

pub struct Primitive {
    pub signature: Signature,
    pub meaning: Meaning,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Operator(Operator),
    /// A function of two terms that may be given more.
    Variadic(Function),
    MassAction,
    Draw(Distribution),
    Lex,
    Weighted,
}

/// Any built-in.
#[derive(Clone, Copy)]
pub enum Callee {
    Primitive(&'static Primitive),
    Builtin(&'static Builtin),
}

impl Callee {
    pub fn signature(self) -> &'static Signature {
        match self {
            Self::Primitive(primitive) => &primitive.signature,
            Self::Builtin(builtin) => &builtin.signature,
        }
    }
}

pub fn callees(sections: &'static [Section]) -> impl Iterator<Item = Callee> {
    let primitives = PRIMITIVES.iter().map(Callee::Primitive);
    let builtins = sections.iter().flat_map(|section| section.builtins);
    primitives.chain(builtins.map(Callee::Builtin))
}

/// Those with one name.
pub fn forms_of(sections: &'static [Section], name: &str) -> impl Iterator<Item = Callee> {
    callees(sections).filter(move |callee| callee.signature().name == name)
}

const fn primitive(
    name: &'static str,
    required: &'static [Parameter],
    meaning: Meaning,
    doc: &'static str,
) -> Primitive {
    let signature = Signature {
        name,
        required,
        optional: &[],
        doc,
    };
    Primitive { signature, meaning }
}

const fn function(name: &'static str, function: Function, doc: &'static str) -> Primitive {
    operator(name, &[X], Operator::Function(function), doc)
}

const fn operator(
    name: &'static str,
    required: &'static [Parameter],
    operator: Operator,
    doc: &'static str,
) -> Primitive {
    primitive(name, required, Meaning::Operator(operator), doc)
}

const fn moving(statistic: Statistic, doc: &'static str) -> Primitive {
    operator(
        statistic.spelling(),
        &[X, W],
        Operator::Moving(statistic),
        doc,
    )
}

const W: Parameter = Parameter::new("w", Expected::Duration);
const X: Parameter = Parameter::new("x", Expected::Term);
const Y: Parameter = Parameter::new("y", Expected::Term);
const P: Parameter = Parameter::new("p", Expected::Formula);
const MEAN: Parameter = Parameter::new("mean", Expected::Term);
const MORE: Parameter = Parameter::new("...", Expected::Order);

/// The built-in terms that are not called. None is a reserved word, so a signal may take its name.
pub const NAMED_TERMS: [&str; 3] = ["inf", "pi", "time"];

pub fn named_term(name: &str, span: Span) -> Option<Term> {
    match name {
        "inf" => Some(Term::number(f64::INFINITY, span)),
        "pi" => Some(Term::number(PI, span).labelled(name)),
        "time" => Some(Term::new(TermKind::Time, span)),
        _ => None,
    }
}

pub static PRIMITIVES: &[Primitive] = &[
    function("abs", Function::Abs, "The absolute value."),
    primitive(
        "min",
        &[X, Y],
        Meaning::Variadic(Function::Min),
        "The least of two or more terms.",
    ),
    primitive(
        "max",
        &[X, Y],
        Meaning::Variadic(Function::Max),
        "The greatest of two or more terms.",
    ),
    function(
        "floor",
        Function::Floor,
        "The greatest whole number not above `x`.",
    ),
    function(
        "ceil",
        Function::Ceil,
        "The least whole number not below `x`.",
    ),
    function(
        "round",
        Function::Round,
        "The nearest whole number. A half goes away from 0.",
    ),
    function("sign", Function::Sign, "1, 0 or -1."),
    function("sqrt", Function::Sqrt, "The square root."),
    function("exp", Function::Exp, "e to the power `x`."),
    function("log", Function::Log, "The natural logarithm."),
    function("sin", Function::Sin, "The sine, in radians."),
    function("cos", Function::Cos, "The cosine, in radians."),
    function("tan", Function::Tan, "The tangent, in radians."),
    operator(
        "atan2",
        &[Y, X],
        Operator::Function(Function::Atan2),
        "The angle of the point (`x`, `y`), from -pi to pi.",
    ),
    operator(
        "hill",
        &[
            X,
            Parameter::new("k", Expected::Term),
            Parameter::new("n", Expected::Term),
        ],
        Operator::Hill,
        "The Hill function `x^n / (k^n + x^n)`, which is a half where `x` is `k`. \
         It falls if `n` is negative.",
    ),
    operator(
        "if",
        &[
            Parameter::new("condition", Expected::Formula),
            Parameter::new("a", Expected::Term),
            Parameter::new("b", Expected::Term),
        ],
        Operator::If,
        "`a` where the condition holds, else `b`. The condition has no temporal operator.",
    ),
    operator(
        "shift",
        &[X, Parameter::new("d", Expected::Duration)],
        Operator::Shift,
        "`x` at time t + `d`, clamped to the trace's span.",
    ),
    operator(
        "deriv",
        &[X],
        Operator::Deriv,
        "The slope. For a held signal it is that from each sample's predecessor to it, its first \
         value repeated, and it does not outlast a jump in a log of events.",
    ),
    moving(
        Statistic::Mean,
        "The mean of `x` over the last `w` of time.",
    ),
    moving(
        Statistic::Min,
        "The least value of `x` in the last `w` of time.",
    ),
    moving(
        Statistic::Max,
        "The greatest value of `x` in the last `w` of time.",
    ),
    moving(
        Statistic::Rms,
        "The root mean square of `x` over the last `w` of time.",
    ),
    moving(
        Statistic::Std,
        "The standard deviation of `x` over the last `w` of time.",
    ),
    moving(
        Statistic::Lowpass,
        "`x` through a first-order filter with the time constant `w`.",
    ),
    operator(
        "integral",
        &[X],
        Operator::Integral,
        "The area under `x` since the start of the trace or window.",
    ),
    operator(
        "duration",
        &[P],
        Operator::Duration,
        "How long `p` has held without a break, and 0 where it is false.",
    ),
    operator(
        "latch",
        &[P, X],
        Operator::Latch,
        "`x` as it was when `p` last became true. It is unknown before that.",
    ),
    operator(
        "age",
        &[Parameter::new("x", Expected::Signal)],
        Operator::Age,
        "The time since the last sample of `x`.",
    ),
    operator(
        "initial",
        &[X],
        Operator::Initial,
        "The first value of the trace or window.",
    ),
    operator(
        "final",
        &[X],
        Operator::Final,
        "The value at the end of the trace or window.",
    ),
    operator(
        "rise",
        &[P],
        Operator::Rise,
        "`p` holds now and did not just before. Never at time 0.",
    ),
    operator(
        "fall",
        &[P],
        Operator::Fall,
        "`p` held just before and does not now. Never at time 0.",
    ),
    operator(
        "whole",
        &[P],
        Operator::Whole,
        "`p`, where a bounded window that passes the trace's end never counts in its favour.",
    ),
    operator(
        "clipped",
        &[P],
        Operator::Clipped,
        "`p`, where every window just stops at the trace's end, as in RTAMT and Breach.",
    ),
    primitive(
        "mass_action",
        &[Parameter::new("k", Expected::Term)],
        Meaning::MassAction,
        "In the rate of a reaction: `k` times the number of ways to choose its reactants.",
    ),
    primitive(
        "geometric",
        &[MEAN],
        Meaning::Draw(Distribution::Geometric),
        "In a burst or an event of a model: a random count from 0, geometric with this mean.",
    ),
    primitive(
        "poisson",
        &[MEAN],
        Meaning::Draw(Distribution::Poisson),
        "In a burst or an event of a model: a random count, Poisson with this mean.",
    ),
    primitive(
        "binomial",
        &[
            Parameter::new("n", Expected::Term),
            Parameter::new("p", Expected::Term),
        ],
        Meaning::Draw(Distribution::Binomial),
        "In a burst or an event of a model: how many of `n` trials succeed, each with chance `p`.",
    ),
    primitive(
        "lex",
        &[Parameter::new("a", Expected::Order), MORE],
        Meaning::Lex,
        "The order that takes the strongest `a`, then the strongest of the next parameter, \
         and so on.",
    ),
    primitive(
        "weighted",
        &[Parameter::new("a: weight", Expected::Order), MORE],
        Meaning::Weighted,
        "The order that takes the least sum of weight × polarity × value. \
         Ties go to `lex` as written.",
    ),
];

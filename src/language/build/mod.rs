//! Builds terms, formulas, templates, orders and models from their parts, and refuses bad ones.
//!
//! Nothing here reads data, and each rule about a value is written here once. The checker applies an
//! `Operation` to constants and keeps the result. If an operand is measured, the checker applies it to
//! an *outline*, in which that number is `TermKind::Unknown`, and the run applies it to the real thing.
//!
//! ```text
//! let n = count(runs)
//! F[5, 2] x > 0                 refused by the checker
//! F[5, n] x > 0                 refused by the run, in the same words, if n < 5
//! template t(+a) = x > a + n    refused by the checker: the outline shows that `a` is `-`
//! ```

mod convert;
mod declaration;
mod errors;
mod formulas;
mod models;
mod operation;
mod operator;
mod outline;
mod polarity;
mod templates;
mod terms;

pub use convert::{bool_signal, mismatch};
pub use declaration::{
    ActionDeclaration, DrawDeclaration, EventDeclaration, ModelDeclaration, OperandIndex,
    ParameterDeclaration, ReactionDeclaration, SignalDeclaration, SpeciesDeclaration,
    TriggerDeclaration,
};
pub use errors::{Errors, WELL_TYPED, check_size, too_large};
pub use formulas::{Link, SignalKind, named_signal, signal_value};
pub use models::Horizon;
pub use operation::{Operation, define};
pub use operator::Operator;
pub use outline::{depends_on_data, outline_of};
pub use templates::{
    ExpansionBudget, GivenArgument, TemplateCall, check_parameter_count, check_parameter_name,
    plain_search,
};

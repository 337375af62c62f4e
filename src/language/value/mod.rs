//! What an expression stands for, its type, and how it prints.

mod kinds;
mod naming;
mod printed;
mod template;
mod types;

pub use kinds::{Clusterer, Origin, RowCondition, Saved, Spanned, Tabulated, Value};
pub use naming::type_name;
pub use printed::Printed;
pub use template::{describe_parameter, template_signature};
pub use types::Type;

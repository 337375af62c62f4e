//! `builtins!`, which makes a signature and a typed call from one declaration.
//!
//! ```text
//! builtins! {
//!     /// The first traces.
//!     "head"(traces: Traces; count: Count = 5, seed: Seed) -> Traces = head;
//! }
//!
//! fn head(runtime: &mut Runtime, call: head::Call) -> Result<Traces> {
//!     Ok(call.traces.subset(0..call.count))
//! }
//! ```
//!
//! The parameters after `;` are optional, and go by name. Their types are in `parameters.rs`, and those
//! of results in `results.rs`. The comment is the built-in's help. `head::Call` then has these fields:
//!
//! | Field | Holds |
//! |---|---|
//! | `traces`, `count` | the argument, or its default |
//! | `seed` | an `Option`, since it has no default |
//! | `span` | the whole call |
//! | `spans.count` | where the argument is written, or the whole call if it is not |
//! | `given.count` | whether it is written |
//! | `site` | the spans again, for a layer that asks for them by name |

use std::vec;

use super::parameters::ParameterType;
use crate::base::diagnostic::Span;
use crate::language::build::WELL_TYPED;
use crate::language::program::{Argument, Arguments};
use crate::language::signature::Parameter;
use crate::language::value::Value;

macro_rules! builtins {
    ($(
        $(#[doc = $doc:literal])+
        $name:literal (
            $($required:ident: $required_type:ty),*
            $(; $($optional:ident: $optional_type:ty $(= $default:literal)?),+ $(,)?)?
        ) -> $result:ty = $function:ident;
    )*) => {
        use crate::language::builtins::{declare, parameters::ParameterType, results::ResultType};
        use crate::language::{program, signature};

        pub const BUILTINS: &[program::Builtin] = &[$(program::Builtin {
            signature: signature::Signature {
                name: $name,
                required: &[$(declare::parameter::<$required_type>(stringify!($required), &[])),*],
                optional: &[$($(declare::parameter::<$optional_type>(
                    stringify!($optional),
                    &[$(stringify!($default))?],
                )),+)?],
                doc: concat!($($doc, "\n"),+),
            },
            returns: <$result as ResultType>::RETURNS,
            run: |runtime, arguments| {
                let span = arguments.span;
                let result: $result = $function(runtime, $function::Call::new(arguments))?;
                Ok(result.into_value(span))
            },
        }),*];

        $(declare::typed_call! {
            $function:
            $($required: $required_type [required],)*
            $($($optional: $optional_type [$($default)?],)+)?
        })*
    };
}

/// A parameter's brackets are empty if it may be left with no value.
macro_rules! typed_call {
    ($function:ident: $($name:ident: $type:ty [$($always:tt)?],)*) => {
        // Few built-ins need every span.
        #[allow(dead_code)]
        mod $function {
            use super::*;

            pub struct Call {
                pub span: crate::base::diagnostic::Span,
                pub spans: Each<crate::base::diagnostic::Span>,
                pub given: Each<bool>,
                pub site: declare::Site,
                $(pub $name: declare::field!(type $type $(, $always)?),)*
            }

            pub struct Each<T> {
                $(pub $name: T,)*
            }

            impl Call {
                pub fn new(arguments: program::Arguments) -> Self {
                    let site = declare::Site::new(&[$(stringify!($name)),*], &arguments);
                    let mut values = declare::Values::new(arguments);
                    Self {
                        span: site.span,
                        spans: Each { $($name: site.span_of(stringify!($name)),)* },
                        given: Each { $($name: site.is_given(stringify!($name)),)* },
                        $($name: declare::field!(value values, $type $(, $always)?),)*
                        site,
                    }
                }
            }
        }
    };
}

macro_rules! field {
    (type $type:ty) => { Option<<$type as ParameterType>::Value> };
    (type $type:ty, $always:tt) => { <$type as ParameterType>::Value };
    (value $values:ident, $type:ty) => { $values.optional::<$type>() };
    (value $values:ident, $type:ty, $always:tt) => { $values.required::<$type>() };
}

pub(super) use {builtins, field, typed_call};

/// `default` has one item or none.
pub const fn parameter<T: ParameterType>(
    name: &'static str,
    default: &[&'static str],
) -> Parameter {
    // A parameter whose name is a keyword of Rust is declared as `r#name`.
    let name = match name.as_bytes() {
        [b'r', b'#', ..] => name.split_at(2).1,
        _ => name,
    };

    Parameter {
        name,
        expected: T::EXPECTED,
        default: default.first().copied(),
        file: T::FILE,
    }
}

/// Where a call and its arguments are written.
pub struct Site {
    pub span: Span,
    given: Vec<(&'static str, Span)>,
}

impl Site {
    pub fn new(parameters: &[&'static str], arguments: &Arguments) -> Self {
        let pairs = parameters.iter().zip(&arguments.values);
        Self {
            span: arguments.span,
            given: pairs
                .filter_map(|(name, argument)| Some((*name, argument.span?)))
                .collect(),
        }
    }

    pub fn is_given(&self, parameter: &str) -> bool {
        self.given.iter().any(|(name, _)| *name == parameter)
    }

    pub fn span_of(&self, parameter: &str) -> Span {
        let given = self.given.iter().find(|(name, _)| *name == parameter);
        given.map_or(self.span, |(_, span)| *span)
    }
}

/// A call's arguments, which are taken in the order of its parameters.
pub struct Values {
    arguments: vec::IntoIter<Argument<Value>>,
    call: Span,
}

impl Values {
    pub fn new(arguments: Arguments) -> Self {
        Self {
            arguments: arguments.values.into_iter(),
            call: arguments.span,
        }
    }

    pub fn optional<T: ParameterType>(&mut self) -> Option<T::Value> {
        let argument = self.arguments.next()?;
        let span = argument.span.unwrap_or(self.call);
        Some(T::from_value(argument.value?, span).expect(WELL_TYPED))
    }

    pub fn required<T: ParameterType>(&mut self) -> T::Value {
        self.optional::<T>()
            .expect("the checker has filled in each default")
    }
}

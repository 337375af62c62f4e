//! What the times that a caller passes count in, which a length such as `200 ms` needs.

use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Bindable, Search, Timescale};

/// The unit of a caller's times.
#[derive(Clone, Copy)]
pub enum Unit {
    Known(Timescale),
    /// With a hint that says how to give one.
    Unknown(&'static str),
    /// It will be known once rows have come. Until then, lengths are only checked.
    Pending,
}

impl Unit {
    pub fn new(timescale: Option<Timescale>, hint: &'static str) -> Self {
        timescale.map_or(Self::Unknown(hint), Self::Known)
    }

    pub fn timescale(self) -> Option<Timescale> {
        match self {
            Self::Known(timescale) => Some(timescale),
            Self::Unknown(_) | Self::Pending => None,
        }
    }

    pub fn bind<T: Bindable>(self, subject: &T) -> Result<T> {
        match (self, subject.first_length()) {
            (_, None) | (Self::Pending, _) => Ok(subject.clone()),
            (Self::Known(timescale), Some(_)) => subject.in_unit(timescale),
            (Self::Unknown(hint), Some(span)) => {
                let message =
                    "this length has a unit, but the times that it will be given have none";
                Err(Diagnostic::error(span, message).hint(hint))
            }
        }
    }

    pub fn bind_search(self, search: &Search) -> Result<Search> {
        Ok(Search {
            template: Arc::new(self.bind(&*search.template)?),
            ..search.clone()
        })
    }

    /// What was found on traces has their unit as its `own`, which a caller must then share.
    pub fn shared_with(self, own: Option<Timescale>, name: &str, span: Span) -> Result<Self> {
        match (own, self) {
            (Some(own), Self::Known(given)) if own != given => {
                let message =
                    format!("`{name}` comes from traces that count in {own}, not {given}");
                let hint = "give their `load` the same `time_unit:`, which converts them";
                Err(Diagnostic::error(span, message).hint(hint))
            }
            (Some(own), _) => Ok(Self::Known(own)),
            (None, _) => Ok(self),
        }
    }
}

//! Tests of whole methods.

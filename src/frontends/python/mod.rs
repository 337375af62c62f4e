//! `stlc._native`, which the Python package in `stlc/` is built on. Nothing in it is public.
//!
//! Only text that the user wrote in stlc, a script or a template, goes through the language.
//! Frames, options and grids go as typed values to the functions of `data` and `mining`.

mod arrays;
mod behaviours;
mod call;
mod dask;
mod exports;
mod falsification;
mod options;
mod results;
mod worker;

//! The calls on a whole trace, as the property tests make them.
#![allow(unsafe_code)]

use super::functions::{Loaded, outcome};
use crate::engine::export::abi::Status;

type Doubles = *const f64;
type Columns = *const Doubles;
type WithParameters<T> =
    unsafe extern "C" fn(Doubles, Columns, usize, Doubles, *mut u8, usize, *mut i32, *mut T) -> i32;
type Project =
    unsafe extern "C" fn(Doubles, Columns, usize, *mut u8, usize, *mut i32, *mut f64) -> i32;

/// The workspace starts full of this, and so does a margin after it, which no call may touch.
const FILLER: u8 = 0xa5;
const MARGIN: usize = 64;

/// The two results of a call.
#[derive(Debug, PartialEq)]
pub struct Results<T> {
    pub first: i32,
    pub second: T,
}

impl Loaded {
    /// The verdict and the robustness.
    pub fn monitor(
        &self,
        times: &[f64],
        columns: &[&[f64]],
        parameters: &[f64],
    ) -> Result<Results<f64>, Status> {
        // SAFETY: its second result is a double.
        unsafe { self.with_parameters("monitor", times, columns, parameters) }
    }

    /// The verdict, and whether it is pending.
    pub fn pending(
        &self,
        times: &[f64],
        columns: &[&[f64]],
        parameters: &[f64],
    ) -> Result<Results<i32>, Status> {
        // SAFETY: its second result is an `int`.
        unsafe { self.with_parameters("pending", times, columns, parameters) }
    }

    /// The fit and the parameters.
    pub fn project(&self, times: &[f64], columns: &[&[f64]]) -> Result<Results<Vec<f64>>, Status> {
        let columns = self.addresses(times, columns);
        let mut first = -1;
        let mut second = vec![0.0; self.parameters];

        // SAFETY: this is its declaration, and each array has the length that it asks for.
        self.in_workspace(times.len(), |memory, size| unsafe {
            self.function::<Project>("project")(
                times.as_ptr(),
                columns.as_ptr(),
                times.len(),
                memory,
                size,
                &raw mut first,
                second.as_mut_ptr(),
            )
        })?;
        Ok(Results { first, second })
    }

    /// # Safety
    /// `T` must be the type of the function's second result.
    unsafe fn with_parameters<T: Default>(
        &self,
        name: &str,
        times: &[f64],
        columns: &[&[f64]],
        parameters: &[f64],
    ) -> Result<Results<T>, Status> {
        assert_eq!(parameters.len(), self.parameters);
        let columns = self.addresses(times, columns);
        let mut first = -1;
        let mut second = T::default();

        // SAFETY: this is its declaration, and each array has the length that it asks for.
        self.in_workspace(times.len(), |memory, size| unsafe {
            self.function::<WithParameters<T>>(name)(
                times.as_ptr(),
                columns.as_ptr(),
                times.len(),
                parameters.as_ptr(),
                memory,
                size,
                &raw mut first,
                &raw mut second,
            )
        })?;
        Ok(Results { first, second })
    }

    fn addresses(&self, times: &[f64], columns: &[&[f64]]) -> Vec<Doubles> {
        assert_eq!(columns.len(), self.signals);
        assert!(columns.iter().all(|column| column.len() == times.len()));
        columns.iter().map(|column| column.as_ptr()).collect()
    }

    /// Makes a call in the least workspace, and then in twice as much while that is too small.
    fn in_workspace(
        &self,
        samples: usize,
        mut call: impl FnMut(*mut u8, usize) -> i32,
    ) -> Result<(), Status> {
        let least = self.workspace_size(samples);

        for doublings in 0..12 {
            let size = least << doublings;
            let mut memory = vec![FILLER; size + MARGIN];
            let result = outcome(call(memory.as_mut_ptr(), size));

            assert_eq!(memory[size..], [FILLER; MARGIN]);
            if result != Err(Status::TooSmall) {
                return result;
            }
        }
        Err(Status::TooSmall)
    }
}

//! The check that no comparison of an export is NaN on any row.
//!
//! A script knows the range of its data, and an export does not. But interval arithmetic clears most
//! terms for all numbers of ordinary size, so those are looked at only if some number is huge.

use super::abi::Status;
use super::values::each_row;
use super::workspace::{HEADER, MAX_ORDINARY};
use crate::engine::kernels::field;
use crate::ir::{Float, Int};
use crate::logic::{Core, CoreTerm, Extent, Leaf, Term, TermKind};

pub const ORDINARY: Extent = Extent::new(-MAX_ORDINARY, MAX_ORDINARY);

/// Returns from the function if some margin is NaN. `inputs` are the columns of the frame.
pub fn refuse_undefined<'a>(
    base: Int<'a>,
    core: &Core,
    inputs: &[Int<'a>],
    parameters: &[Float<'a>],
) {
    let code = base.code();
    let (risky, safe): (Vec<CoreTerm>, Vec<CoreTerm>) = margins(core).partition(|margin| {
        let extent = margin.extent(&|leaf| ordinary_extent(core, leaf));
        extent.may_be_nan
    });
    scan(base, &risky, inputs, parameters);

    let mut is_any_huge = base.load(HEADER.has_huge_samples).ne(0);
    for parameter in parameters {
        is_any_huge = is_any_huge | code.float(MAX_ORDINARY).lt(parameter.abs());
    }
    code.when(is_any_huge, || scan(base, &safe, inputs, parameters));
}

/// The `left - right` of each comparison.
pub fn margins(core: &Core) -> impl Iterator<Item = CoreTerm> {
    let comparisons = core.comparisons().into_iter();
    comparisons.filter_map(|comparison| comparison.margin())
}

fn ordinary_extent(core: &Core, leaf: Leaf) -> Extent {
    let Leaf::Input(input) = leaf else {
        return ORDINARY;
    };

    input_extent(&core.inputs()[input])
}

fn input_extent(input: &Term) -> Extent {
    match input.kind() {
        TermKind::Approached(term) => input_extent(term),
        TermKind::Signal(_) | TermKind::Gaps(_) | TermKind::Age(_) | TermKind::Time => ORDINARY,
        // Nothing has looked at an input that was computed here.
        _ => Extent {
            may_be_nan: true,
            ..Extent::ANY
        },
    }
}

fn scan<'a>(base: Int<'a>, margins: &[CoreTerm], inputs: &[Int<'a>], parameters: &[Float<'a>]) {
    if margins.is_empty() {
        return;
    }

    let code = base.code();
    let rows = base.load(field!(Frame.rows));
    each_row(inputs, rows, parameters, |_, values| {
        for margin in margins {
            code.return_if(values.of(margin).is_nan(), Status::Undefined);
        }
    });
}

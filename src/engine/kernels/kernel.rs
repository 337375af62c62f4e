//! The kernels that are the same in every plan, and how each takes its arguments.

use super::frame::{FrameRef, SlotRef, field};
use super::{apply, constants, linear, locate, reduce, slide, thinning};
use crate::engine::operators::{Operator, View, in_ticks};
use crate::engine::plan::{Gap, Shape};
use crate::ir::{Int, Sense};
use crate::logic::{Direction, Openness};

/// Each takes the frame and then a few more integers. A float travels as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    // These take a node's slot and those of its inputs, and give 0 if the workspace is too small.
    Apply(Operator),
    Slide(Sense),
    Reduce(Sense),
    /// Under a demand of few pieces.
    ReduceWhere(Sense),
    Gap(Gap),
    /// These two are for inputs of which some slope. A second shape is ignored if there is one input.
    ApplyToLines(Operator, [Shape; 2]),
    ReduceLines(Sense, [Shape; 2]),

    // These do the same with a slot and a value.
    Constant,
    Pulse,

    /// Sets the frame's view from two bounds.
    Aim(Openness, Direction),
    Locate,
    AllRows,
    Records(Sense),
    RecordLines(Sense),
}

impl Kernel {
    /// The number of its arguments, the frame included.
    pub fn arity(self) -> usize {
        match self {
            Self::Apply(operator) | Self::ApplyToLines(operator, _) => 2 + operator.arity(),
            Self::Slide(_) | Self::Constant | Self::Pulse | Self::Aim(..) | Self::Locate => 3,
            Self::Reduce(_) | Self::ReduceWhere(_) | Self::Gap(_) | Self::AllRows => 4,
            Self::ReduceLines(..) | Self::RecordLines(_) => 4,
            Self::Records(_) => 5,
        }
    }

    /// Writes its body, and gives its result.
    pub fn write(self, frame: FrameRef<'_>) -> Int<'_> {
        let code = frame.code;
        let given: Vec<Int> = (1..self.arity()).map(|at| code.parameter(at)).collect();
        let as_slot = match self {
            Self::Aim(..) | Self::Locate | Self::AllRows => SlotRef,
            Self::Records(_) | Self::RecordLines(_) => SlotRef,
            _ => SlotRef::at,
        };
        let slots: Vec<SlotRef> = given.iter().copied().map(as_slot).collect();
        let out = slots[0];

        match self {
            Self::Apply(operator) => apply::on_pieces(frame, operator, out, &slots[1..]),
            Self::Slide(sense) => slide::slide(frame, sense, out, slots[1]),
            Self::Reduce(sense) => {
                out.set_value(reduce::reduce(frame, sense, [slots[1], slots[2]]));
            }
            Self::ReduceWhere(sense) => {
                out.set_value(reduce::reduce_where(frame, sense, [slots[1], slots[2]]));
            }
            Self::Gap(gap) => out.set_value(reduce::gap(frame, gap, [slots[1], slots[2]])),
            Self::ApplyToLines(operator, shapes) => {
                linear::on_pieces(frame, operator, out, &signals(&slots[1..], shapes));
            }
            Self::ReduceLines(sense, shapes) => {
                let inputs = signals(&slots[1..], shapes);
                out.set_value(linear::reduce_pieces(frame, sense, [inputs[0], inputs[1]]));
            }
            Self::Constant => constants::constant(frame, out, given[1].bits_as_float()),
            Self::Pulse => constants::pulse(frame, out, given[1].bits_as_float()),

            Self::Aim(open, direction) => {
                let scale = frame.address.load_float(field!(Frame.ticks_per_unit));
                let bounds = [given[0], given[1]].map(|bits| in_ticks(bits.bits_as_float(), scale));
                frame.set_view(View::of_interval(bounds, open, direction));
            }
            Self::Locate => return locate::locate(frame, given[0], given[1]),
            Self::AllRows => return thinning::all_rows(frame, given[0], given[1], given[2]),
            Self::Records(sense) => {
                let peak = given[3].bits_as_float();
                return thinning::records(frame, sense, given[0], [given[1], given[2]], peak);
            }
            Self::RecordLines(sense) => {
                return linear::records(frame, sense, given[0], given[1].bits_as_float(), given[2]);
            }
        }
        code.int(1)
    }
}

fn signals<'a>(slots: &[SlotRef<'a>], shapes: [Shape; 2]) -> Vec<linear::Signal<'a>> {
    let pairs = slots.iter().copied().zip(shapes);
    pairs
        .map(|(slot, shape)| linear::Signal { slot, shape })
        .collect()
}

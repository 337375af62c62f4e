//! The body of each generated function, and the entry points that call the kernels in order.

use super::builder::Int;
use super::frame::{FrameRef, field};
use super::link::Kernel;
use super::passes::Pass;
use super::plan::{Id, Node, Plan, Reach};
use super::{samples, steps, thinning};
use crate::logic::{Expr, Op};

/// Writes a function and gives its result. A kernel gives 1, or 0 if the workspace is too small.
pub fn write<'a>(frame: FrameRef<'a>, plan: &Plan, kernel: Kernel) -> Int<'a> {
    let parameter = |index: usize| frame.code.parameter(index);
    let inputs = || [parameter(2), parameter(3)];
    match kernel {
        Kernel::Answer(id) => return answer(frame, plan, id),
        Kernel::Locate => return samples::locate(frame, parameter(1), parameter(2)),
        Kernel::Pieces => return thinning::pieces(frame, [1, 2, 3].map(parameter)),
        Kernel::Records(sense) => {
            let peak = parameter(4).bits_as_float();
            return thinning::records(frame, sense, [1, 2, 3].map(parameter), peak);
        }
        Kernel::Reach(open, direction) => {
            steps::reach(frame, open, direction, [parameter(1), parameter(2)])
        }
        Kernel::Constant => steps::constant(frame, parameter(1), parameter(2).bits_as_float()),
        Kernel::Pulse => steps::pulse(frame, parameter(1), parameter(2).bits_as_float()),
        Kernel::Window(sense) => steps::window(frame, sense, parameter(1), parameter(2)),
        Kernel::Slide(sense) => steps::slide(frame, sense, parameter(1), parameter(2)),
        Kernel::Merge(sense) => steps::merge(frame, sense, parameter(1), inputs()),
        Kernel::Until(sense, direction) => {
            steps::until(frame, sense, direction, parameter(1), inputs())
        }
        Kernel::Reduce(sense) => steps::reduce(frame, sense, parameter(1), inputs()),
        Kernel::ReduceWhere(sense) => steps::reduce_where(frame, sense, parameter(1), inputs()),
        Kernel::Gap {
            sense,
            direction,
            widest,
            or_cut,
        } => steps::gap(
            frame,
            (sense, direction, widest),
            or_cut,
            parameter(1),
            inputs(),
        ),
        Kernel::OnSamples(id) => on_samples(frame, plan, id),
    }
    frame.code.int(1)
}

fn on_samples(frame: FrameRef, plan: &Plan, id: Id) {
    let out = frame.slot(id);
    let terms: Vec<&Expr> = plan.nodes[id]
        .operands()
        .into_iter()
        .filter_map(|operand| plan.term(operand))
        .collect();
    match (&plan.nodes[id], terms.as_slice()) {
        (Node::Scan(condition), _) => samples::scan(frame, out, condition),
        (Node::Sample(term, window), _) => {
            samples::sample(frame, out, term, window.as_ref().map(|(sense, _)| *sense))
        }
        (Node::Until(sense, direction, ..), [p, q]) => {
            samples::until(frame, *sense, *direction, out, [p, q])
        }
        (Node::Reduce { sense, demand, .. }, [term]) => {
            samples::reduce(frame, *sense, out, term, frame.slot(*demand))
        }
        _ => {}
    }
}

/// Brings each node up to date and gives the bits of the last one's value.
///
/// A node whose trace and arguments have not changed keeps its result. That hoists whatever does
/// not depend on the parameter being searched, for any search and with no help from it.
fn answer<'a>(frame: FrameRef<'a>, plan: &Plan, answer: Id) -> Int<'a> {
    let code = frame.code;
    for id in plan.schedule(answer) {
        if !Pass::Hoisting.is_on() {
            update(frame, plan, id);
            continue;
        }
        let stamps = plan.arguments[id]
            .iter()
            .map(|argument| frame.argument_stamp(*argument));
        let latest = stamps.fold(frame.address.load(field!(Frame.stamp)), Int::max);
        code.when(frame.slot(id).load(field!(Slot.stamp)).ne(latest), || {
            update(frame, plan, id);
            frame.slot(id).store(field!(Slot.stamp), latest);
        });
    }
    frame.slot(answer).load(field!(Slot.value))
}

fn update(frame: FrameRef, plan: &Plan, id: Id) {
    let (code, node) = (frame.code, &plan.nodes[id]);
    if let Node::Pulse(_, reach) | Node::Window(_, reach, _) | Node::Sample(_, Some((_, reach))) =
        node
    {
        aim(frame, reach);
    }
    let slots: Vec<Int> = std::iter::once(id)
        .chain(node.operands())
        .map(|id| frame.slot(id))
        .collect();
    let reads_terms = node
        .operands()
        .into_iter()
        .any(|operand| plan.term(operand).is_some());
    let fits = match *node {
        Node::Combine(sense, ..) => {
            let value = |slot: usize| slots[slot].load_float(field!(Slot.value));
            return slots[0].store(field!(Slot.value), value(1).best(value(2), sense));
        }
        Node::Constant(sense) => frame.call(
            Kernel::Constant,
            &[slots[0], code.float(sense.top()).bits()],
        ),
        Node::Pulse(sense, _) => {
            frame.call(Kernel::Pulse, &[slots[0], code.float(sense.top()).bits()])
        }
        // No other node reads a sample that was made for this window.
        Node::Window(sense, _, input)
            if matches!(plan.nodes[input], Node::Sample(_, Some(_))) && Pass::Sliding.is_on() =>
        {
            frame.call(Kernel::Slide(sense), &slots)
        }
        Node::Window(sense, ..) => frame.call(Kernel::Window(sense), &slots),
        Node::Merge(sense, ..) => frame.call(Kernel::Merge(sense), &slots),
        Node::Until(sense, direction, ..) if !reads_terms => {
            frame.call(Kernel::Until(sense, direction), &slots)
        }
        Node::Reduce {
            sense,
            input,
            demand,
        } if !reads_terms && plan.boolean[demand] && !plan.boolean[input] => {
            frame.call(Kernel::ReduceWhere(sense), &slots)
        }
        Node::Reduce { sense, .. } if !reads_terms => frame.call(Kernel::Reduce(sense), &slots),
        Node::Gap {
            sense,
            direction,
            widest,
            or_cut,
            ..
        } => frame.call(
            Kernel::Gap {
                sense,
                direction,
                widest,
                or_cut,
            },
            &slots,
        ),
        _ => frame.call(Kernel::OnSamples(id), &[]),
    };
    code.return_if(fits.eq(0), 0);
}

/// Sets the frame's window for the next kernel.
fn aim(frame: FrameRef, reach: &Reach) {
    match reach {
        Reach::Interval {
            low,
            high,
            open,
            direction,
        } => {
            let bits = [low, high].map(|bound| match *bound.op() {
                Op::Parameter(argument, _) => frame.argument(argument).bits(),
                _ => frame.code.float(bound.value(&[])).bits(),
            });
            frame.call(Kernel::Reach(*open, *direction), &bits);
        }
        Reach::Adjacent(direction) => {
            steps::set_window(frame, steps::adjacent(frame.code, *direction));
        }
    }
}

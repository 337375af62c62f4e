//! Finds the row that holds at a position.
//!
//! It first tries the row that even sampling would give. From there it gallops, and then bisects.
//!
//! ```text
//! ticks 0 1 2 3 4 5 6 30, looking for 5
//!
//!     guess     5 / 30 of the way is row 1
//!     gallop    steps of 1 and 2 reach row 4, and a step of 4 goes too far
//!     bisect    a step of 2 goes too far, and a step of 1 reaches row 5
//! ```

use super::frame::FrameRef;
use crate::ir::Int;

/// The row is known to be `from` or later.
pub fn locate<'a>(frame: FrameRef<'a>, from: Int<'a>, position: Int<'a>) -> Int<'a> {
    let code = frame.code;
    let tick = position >> 1;
    let last = frame.count() - 1;
    // From here on some row is too late, so the gallop ends and the span is not zero.
    code.return_if(frame.tick(last).le(tick), last);

    // The small sum keeps rounding from giving the row before, on an even trace.
    let first_tick = frame.tick(code.int(0));
    let share = (tick - first_tick).to_float() / (frame.tick(last) - first_tick).to_float();
    let guess = (share * last.to_float() + 1e-6).to_int();
    let guess = guess.max(from).min(last);

    // A guess that is too late is of no use, since the search only moves forward.
    let low = code.var(frame.tick(guess).le(tick).choose(guess, from));
    let step = code.var(code.int(1));
    code.while_(
        || frame.tick((low.get() + step.get()).min(last)).le(tick),
        || {
            low.set((low.get() + step.get()).min(last));
            step.set(step.get() << 1);
        },
    );

    code.while_(
        || step.get().gt(1),
        || {
            step.set(step.get() >> 1);
            let high = (low.get() + step.get()).min(last);
            low.set(frame.tick(high).le(tick).choose(high, low.get()));
        },
    );
    low.get()
}

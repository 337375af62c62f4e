//! `p U q` and `p since q` with no interval, where the sides slope.
//!
//! As for held signals, one pass from the far end of time carries a value along. In a span where the
//! sides do not cross, the until keeps the value that it has at the far end, until q lifts it or p
//! holds it down. From there it follows that side.
//!
//! ```text
//! walking from the right, with a carry of 2
//!
//!     p        1 ----------- 5
//!     q        0 ----------- 0
//!     p U q    1 --- 2 ----- 2
//! ```

use super::crossing::ticks_to_zero;
use super::segment::{Segment, tick};
use crate::engine::operators::order::Order;
use crate::engine::operators::until::UntilStep;
use crate::ir::{Float, Sense};

/// Writes one span, and gives what the until comes to at the end where the walk leaves it.
pub fn advance<'a>(
    write: &dyn Fn(Segment<'a>),
    sense: Sense,
    order: Order,
    [p, q]: [Segment<'a>; 2],
    carry: Float<'a>,
) -> UntilStep<'a, f64> {
    let code = carry.code();
    let [p_far, p_near] = p.ends(order);
    let [q_far, q_near] = q.ends(order);

    let far = UntilStep::new(sense, [p_far, q_far], carry);
    let near = UntilStep::new(sense, [p_near, q_near], far.through);
    let level = far.value;

    // The positions that are left for the side that it follows.
    let start = code.var(p.start);
    let end = code.var(p.end);

    code.when(near.value.ne(level), || {
        let is_lifted = near.value.beats(level, sense);
        let side_far = is_lifted.choose(q_far, p_far.best(level, sense));

        code.when(side_far.ne(level), || {
            // A side that is met only in the last half of a tick still has that tick to itself.
            let elapsed = ticks_to_zero(side_far - level, near.value - level, p.ticks());
            let elapsed = elapsed.min(p.ticks() - 1);

            code.when(elapsed.gt(0), || match order {
                Order::Forward => {
                    start.set((tick(p.start) + elapsed) * 2);
                    write(Segment::level(p.start, start.get(), level));
                }
                Order::Backward => {
                    end.set((tick(p.end) - elapsed) * 2);
                    write(Segment::level(end.get(), p.end, level));
                }
            });
        });
    });

    let (from, to) = match order {
        Order::Forward => (level, near.value),
        Order::Backward => (near.value, level),
    };
    write(Segment {
        start: start.get(),
        end: end.get(),
        from,
        to,
    });
    near
}

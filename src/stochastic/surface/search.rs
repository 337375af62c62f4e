//! Compass search for the maximum of a function on the unit cube.
//!
//! From the best of some starts, it tries a step each way along each axis. It moves to the best of
//! those, or halves the step if none is better. It needs no gradient, so steps in a range do no harm.
//!
//! ```text
//! -(x - 0.6)², from 0.5 with a step of 1/16
//! 0.5 -> 0.5625 -> 0.625 -> halve -> 0.59375 -> halve -> halve -> 0.6015625 ...
//! ```

use super::ranges::Place;
use crate::base::context::Cancelled;
use crate::base::vector::first_argmax;

const MAX_ROUNDS: usize = 200;
const FIRST_STEP: f64 = 1.0 / 16.0;
const MIN_STEP: f64 = 1e-4;

/// `objective` gives its values at many places at once. There is at least one start.
pub fn argmax(
    starts: Vec<Place>,
    objective: impl Fn(&[Place]) -> Result<Vec<f64>, Cancelled>,
) -> Result<Place, Cancelled> {
    let mut best = starts[first_argmax(&objective(&starts)?)].clone();
    let mut step = FIRST_STEP;

    for _ in 0..MAX_ROUNDS {
        let mut candidates = with_neighbours(&best, step);
        let winner = first_argmax(&objective(&candidates)?);
        let next = candidates.swap_remove(winner);
        if next == best {
            step /= 2.0;
        }

        best = next;
        if step < MIN_STEP {
            break;
        }
    }
    Ok(best)
}

fn with_neighbours(centre: &Place, step: f64) -> Vec<Place> {
    // The centre comes first, so that it wins a tie and a plateau ends the search.
    let mut places = vec![centre.clone()];
    for axis in 0..centre.len() {
        for offset in [-step, step] {
            let mut neighbour = centre.clone();
            neighbour[axis] = (centre[axis] + offset).clamp(0.0, 1.0);
            places.push(neighbour);
        }
    }
    places
}

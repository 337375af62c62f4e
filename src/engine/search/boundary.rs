//! The strongest points that hold: the Pareto front of a validity domain.
//!
//! What lies above a known point of the front needs no search. The rest of the grid is a union of
//! boxes that reach down to the strongest point, each known by its weakest *corner*. A corner that
//! fails takes its whole box with it. From one that holds, a descent finds a new point, which cuts
//! every box that contains it into one box for each axis. So the work follows the size of the
//! front, and not that of the grid.

use super::lex::descend;
use super::{Exhausted, Oracle};

fn within(point: &[usize], corner: &[usize]) -> bool {
    point.iter().zip(corner).all(|(rank, limit)| rank <= limit)
}

/// Gives up once it has tried `steps` corners.
pub fn boundary(
    oracle: &mut impl Oracle,
    weakest: Vec<usize>,
    steps: usize,
) -> Result<Vec<Vec<usize>>, Exhausted> {
    let sequence: Vec<usize> = (0..weakest.len()).collect();
    let (mut front, mut corners) = (Vec::new(), vec![weakest]);
    for _ in 0..steps {
        let Some(mut point) = corners.last().cloned() else {
            front.sort();
            return Ok(front);
        };
        if !descend(oracle, &mut point, &sequence) {
            corners.pop();
            continue;
        }
        let cut: Vec<Vec<usize>> = corners
            .extract_if(.., |corner| within(&point, corner))
            .collect();
        // The descent showed that the last corner's box holds nothing stronger on the first axis.
        let mut fresh: Vec<Vec<usize>> = Vec::new();
        for (index, corner) in cut.iter().enumerate() {
            for axis in sequence
                .iter()
                .copied()
                .filter(|axis| point[*axis] > 0 && (*axis > 0 || index + 1 < cut.len()))
            {
                let mut lowered = corner.clone();
                lowered[axis] = point[axis] - 1;
                if !fresh
                    .iter()
                    .chain(&corners)
                    .any(|other| within(&lowered, other))
                {
                    fresh.retain(|other| !within(other, &lowered));
                    fresh.push(lowered);
                }
            }
        }
        corners.append(&mut fresh);
        front.push(point);
        if corners.len() > steps {
            break;
        }
    }
    Err(Exhausted)
}

//! A tree of sums, in which a weight is changed, or a share of the total found, in a few steps.
//!
//! With two children to a node, where it has four:
//!
//! ```text
//!             8
//!         3       5        6.5 is past 3, which leaves 3.5 of the second child
//!       2   1   0   5      3.5 is past 0, so it lies in the fourth weight
//! ```
//!
//! A change adds its difference to each sum above it, which is half the work of adding those up
//! again. But a rate of 10⁹ that comes and goes leaves its rounding error among rates of 1. So the
//! tree keeps a bound on that error, and is added up anew before the error can matter.

const WIDTH: usize = 4;

/// A change errs by at most 2⁻⁵³ of the total, so this keeps each sum within 2⁻²⁶ of the total even
/// if all errors lean one way.
const MAX_TURNOVER: f64 = (1 << 26) as f64;

#[derive(Clone)]
pub struct SumTree {
    /// The children of each node. Laid end to end, these are the nodes themselves from the root at 1.
    children: Vec<[f64; WIDTH]>,
    depth: u32,
    /// The node of the first weight.
    first_leaf: usize,
    /// The sum of the totals that it has had since it was added up.
    turnover: f64,
}

/// The weight in which a target lies, and how far into it.
pub struct Found {
    pub index: usize,
    pub rest: f64,
}

impl SumTree {
    pub fn new(weights: impl ExactSizeIterator<Item = f64>) -> Self {
        let bits = weights.len().next_power_of_two().ilog2();
        let depth = bits.div_ceil(WIDTH.ilog2()).max(1);
        let first_leaf = WIDTH.pow(depth);
        let mut children = vec![[0.0; WIDTH]; (first_leaf + weights.len()).div_ceil(WIDTH) + 1];

        let leaves = &mut children.as_flattened_mut()[first_leaf..];
        for (leaf, weight) in leaves.iter_mut().zip(weights) {
            *leaf = nan_if_negative(weight);
        }

        let mut tree = Self {
            children,
            depth,
            first_leaf,
            turnover: 0.0,
        };
        tree.add_up();
        tree
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, weight: f64) {
        let nodes = self.children.as_flattened_mut();
        let mut node = self.first_leaf + index;
        let weight = nan_if_negative(weight);
        let change = weight - std::mem::replace(&mut nodes[node], weight);

        for _ in 0..self.depth {
            node /= WIDTH;
            nodes[node] += change;
        }
        self.turnover += nodes[node].abs();
    }

    /// It is not finite if any weight is negative, infinite or NaN.
    #[inline(always)]
    pub fn total(&mut self) -> f64 {
        // A NaN that has come and gone fails this too.
        let is_accurate = self.turnover / MAX_TURNOVER - self.children[0][1] <= 0.0;
        if !is_accurate {
            self.add_up();
        }
        self.children[0][1]
    }

    #[cold]
    fn add_up(&mut self) {
        for level in (0..self.depth).rev() {
            let first = WIDTH.pow(level);
            for node in first..self.children.len().min(2 * first) {
                let [a, b, c, d] = self.children[node];
                self.children.as_flattened_mut()[node] = (a + b) + (c + d);
            }
        }
        self.turnover = self.children[0][1];
    }

    /// The first weight whose running sum is past a target. Rounding can leave none.
    #[inline(always)]
    pub fn find(&self, mut target: f64) -> Option<Found> {
        let mut node = 1;
        for _ in 0..self.depth {
            let [a, b, c, _] = *self.children.get(node)?;
            let starts = [0.0, a, a + b, a + b + c];

            // The child is a coin toss that no processor can predict, so it is counted and not sought.
            let passed = starts[1..].iter().map(|it| usize::from(*it <= target));
            let child = passed.sum::<usize>();
            target -= starts[child];
            node = node * WIDTH + child;
        }

        (*self.children.as_flattened().get(node)? > 0.0).then(|| Found {
            index: node - self.first_leaf,
            rest: target,
        })
    }
}

#[inline(always)]
fn nan_if_negative(weight: f64) -> f64 {
    if weight < 0.0 { f64::NAN } else { weight }
}

//! The descriptions of Vazquez-Chanlatte et al., "Logical Clustering and Learning for Time-Series
//! Data": a cluster's bounding box on the grid, and the formulas that its corners give.

use rayon::prelude::*;

use super::Instance;
use crate::engine::search::{NEVER, Space};

/// The ε-bounding hyperbox of one template, with ε one step of the grid: closed at the weak
/// corner and open one step past the strong one. A box of `NEVER` holds the traces that no point fits.
#[derive(Clone, Debug)]
pub struct Hyperbox {
    space: usize,
    /// The least and greatest rank inside, on each axis.
    pub sides: Vec<(usize, usize)>,
    weakest: Vec<usize>,
}

impl Hyperbox {
    /// The box around some points, which are all `NEVER` or all not.
    pub fn around<'a>(
        index: usize,
        space: &Space,
        points: impl IntoParallelIterator<Item = &'a [usize]>,
    ) -> Self {
        type Sides = Vec<(usize, usize)>;
        fn widened(mut sides: Sides, by: impl Iterator<Item = (usize, usize)>) -> Sides {
            for (side, (least, greatest)) in sides.iter_mut().zip(by) {
                *side = (side.0.min(least), side.1.max(greatest));
            }
            sides
        }
        let empty = || vec![(NEVER, 0); space.axes.len()];
        let sides = (points.into_par_iter())
            .fold(empty, |sides, point| {
                widened(sides, point.iter().map(|rank| (*rank, *rank)))
            })
            .reduce(empty, |a, b| widened(a, b.into_iter()));
        Self {
            space: index,
            sides,
            weakest: space.weakest(),
        }
    }

    pub fn is_never(&self) -> bool {
        self.sides[0].0 == NEVER
    }

    pub fn contains(&self, point: &[usize]) -> bool {
        self.sides
            .iter()
            .zip(point)
            .all(|((least, greatest), rank)| (least..=greatest).contains(&rank))
    }

    /// The box with each side moved to the end of the grid, where that takes in none of `others`
    /// and does not lower the `merit` of its formula. A moved weak side also moves the essential
    /// corners, which can then shut out the box's own traces.
    pub fn opened(&self, others: &[&[usize]], merit: impl Fn(&[Instance]) -> f64) -> Self {
        let (mut open, mut best) = (self.clone(), merit(&self.essential_corners()));
        let outside: Vec<&[usize]> = others
            .iter()
            .copied()
            .filter(|point| !self.contains(point))
            .collect();
        // Strong sides go first, since each of them takes an instance out of the formula.
        let sides = [true, false]
            .into_iter()
            .flat_map(|strong| (0..self.sides.len()).map(move |axis| (strong, axis)));
        for (strong, axis) in sides.filter(|_| !self.is_never()) {
            let (mut wider, (least, greatest)) = (open.clone(), open.sides[axis]);
            wider.sides[axis] = if strong {
                (0, greatest)
            } else {
                (least, self.weakest[axis])
            };
            if !outside.iter().any(|point| wider.contains(point)) {
                let merit = merit(&wider.essential_corners());
                if merit >= best {
                    (open, best) = (wider, merit);
                }
            }
        }
        open
    }

    fn weak_corner(&self) -> Vec<usize> {
        self.sides.iter().map(|(_, greatest)| *greatest).collect()
    }

    /// The weak corner, less some corners. A corner off the grid excludes nothing, and is left out.
    fn excluding(&self, corners: impl Iterator<Item = Option<Vec<usize>>>) -> Vec<Instance> {
        let instance = |point: Vec<usize>, negated: bool| Instance {
            space: self.space,
            point,
            negated,
            is_whole: false,
        };
        if self.is_never() {
            return vec![instance(self.weakest.clone(), true)];
        }
        std::iter::once(instance(self.weak_corner(), false))
            .chain(corners.flatten().map(|corner| instance(corner, true)))
            .collect()
    }

    /// Equation 13: the weak corner holds, and no essential corner does.
    pub fn essential_corners(&self) -> Vec<Instance> {
        self.excluding(self.sides.iter().enumerate().map(|(axis, (least, _))| {
            let mut corner = self.weak_corner();
            corner[axis] = least.checked_sub(1)?;
            Some(corner)
        }))
    }

    /// The L of Figure 4: the weak corner holds, and the strong one does not.
    pub fn l_shape(&self) -> Vec<Instance> {
        self.excluding(std::iter::once(
            self.sides
                .iter()
                .map(|(least, _)| least.checked_sub(1))
                .collect(),
        ))
    }
}

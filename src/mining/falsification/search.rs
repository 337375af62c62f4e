//! Chooses each next point from the margins so far: one descent after another, each on one part of
//! the formula.

use std::collections::HashSet;

use super::descent::{Descent, least_first};
use super::inputs::{Axes, Indices};
use super::moves::{Moves, Place};

/// If so many draws in a row are all old points, then few or none are left.
const MAX_DRAWS: usize = 10_000;

pub struct Search {
    axes: Axes,
    moves: Moves,
    tried: HashSet<Indices>,
    descent: Descent,
    /// What the present descent has seen.
    readings: Vec<Reading>,
    /// The part that it follows, and how many descents have followed each.
    part: usize,
    turns: Vec<usize>,
}

struct Reading {
    place: Place,
    /// One for each part, and infinite where there is none.
    margins: Vec<f64>,
}

impl Search {
    pub fn new(axes: Axes, parts: usize, seed: u64) -> Self {
        Self {
            moves: Moves::new(axes.blocks(), seed),
            tried: HashSet::new(),
            descent: Descent::new(axes.len()),
            readings: Vec::new(),
            part: 0,
            turns: vec![0; parts],
            axes,
        }
    }

    pub fn axes(&self) -> &Axes {
        &self.axes
    }

    /// A point that has not been tried, if one can be found.
    pub fn propose(&mut self) -> Option<Indices> {
        if self.descent.has_stalled() {
            self.descent = Descent::new(self.axes.len());
            self.readings.clear();
        }

        let candidates = self.descent.candidates(&mut self.moves);
        let anywhere = (0..MAX_DRAWS).map(|_| self.moves.uniform());
        let places = candidates.into_iter().chain(anywhere);
        let mut points = places.map(|place| self.axes.indices(&place));
        points.find(|point| !self.tried.contains(point))
    }

    pub fn record(&mut self, point: Indices, margins: Vec<f64>) {
        let place = self.axes.place(&point);
        self.tried.insert(point);
        self.descent.record(place.clone(), margins[self.part]);
        self.readings.push(Reading { place, margins });

        if self.readings.len() == self.descent.scouts() {
            self.choose_part();
        }
    }

    /// Scouts serve every part alike, so the choice can wait for what they show.
    fn choose_part(&mut self) {
        let parts = 0..self.turns.len();
        self.part = least_first(parts, |part| self.remoteness(*part))[0];
        self.turns[self.part] += 1;

        self.descent = Descent::new(self.axes.len());
        for Reading { place, margins } in &self.readings {
            self.descent.record(place.clone(), margins[self.part]);
        }
    }

    /// A part's least margin, in units of how far that margin has moved. Each descent that the part
    /// has had makes it seem further.
    fn remoteness(&self, part: usize) -> f64 {
        let margins = self.readings.iter().map(|reading| reading.margins[part]);
        let finite = least_first(margins.filter(|it| it.is_finite()), |it| *it);

        // The bounds keep any part from taking all the turns, or from never having one.
        let distance = match finite[..] {
            [least, .., greatest] if least < greatest => {
                (least / (greatest - least)).clamp(0.05, 20.0)
            }
            _ => 50.0,
        };
        distance.log(4.0) + self.turns[part] as f64
    }
}

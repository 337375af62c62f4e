//! When a response rises, peaks and settles, given the share of its step that it has covered.

const RISE_STARTS: f64 = 0.1;
const RISE_ENDS: f64 = 0.9;
/// A response has settled once it stays this near to the end of its step.
const BAND: f64 = 0.02;
/// A step this much smaller than its levels is only their rounding.
pub const NEGLIGIBLE: f64 = 1e-12;

/// The share of the step that has been covered, from the start of a trace to its end.
pub struct Progress(pub Vec<Line>);

/// It may be one instant long.
#[derive(Clone, Copy)]
pub struct Line {
    pub start: f64,
    pub end: f64,
    pub from: f64,
    pub to: f64,
}

/// A time outside the band, on one side of it.
struct Excursion {
    start: f64,
    end: f64,
    /// How far from the target it gets, and on which side.
    error: f64,
}

impl Line {
    /// When it has a value that lies between its ends.
    fn time_of(self, value: f64) -> f64 {
        self.start + (self.end - self.start) * (value - self.from) / (self.to - self.from)
    }

    /// Its part that is above the band if `side` is 1, or below it if that is -1.
    fn excursion(self, side: f64) -> Option<Excursion> {
        // A sample that was written as 2% off is in the band, however its share was rounded.
        let [starts_outside, ends_outside] =
            [self.from, self.to].map(|share| side * (share - 1.0) > BAND + NEGLIGIBLE);
        if !starts_outside && !ends_outside {
            return None;
        }

        let crossing = self.time_of(1.0 + side * BAND).clamp(self.start, self.end);
        Some(Excursion {
            start: if starts_outside { self.start } else { crossing },
            end: if ends_outside { self.end } else { crossing },
            error: side * (side * (self.from - 1.0)).max(side * (self.to - 1.0)),
        })
    }
}

impl Progress {
    pub fn rise_time(&self) -> Option<f64> {
        Some(self.first_reaching(RISE_ENDS)? - self.first_reaching(RISE_STARTS)?)
    }

    fn first_reaching(&self, share: f64) -> Option<f64> {
        let least = share - NEGLIGIBLE;
        let line = self.0.iter().find(|line| line.from.max(line.to) >= least)?;
        Some(if line.from >= least {
            line.start
        } else {
            line.time_of(share).min(line.end)
        })
    }

    /// The first time of the greatest share, and that share.
    pub fn peak(&self) -> (f64, f64) {
        let ends = self
            .0
            .iter()
            .flat_map(|line| [(line.start, line.from), (line.end, line.to)]);
        ends.fold((0.0, f64::NEG_INFINITY), |best, next| {
            if next.1 > best.1 { next } else { best }
        })
    }

    pub fn settling_time(&self) -> Option<f64> {
        let end = self.0.last()?;
        if (end.to - 1.0).abs() > BAND + NEGLIGIBLE {
            return None;
        }

        match &self.excursions()[..] {
            [.., earlier, last] if is_passing_through(earlier, last, end.end) => None,
            all => Some(all.last()?.end),
        }
    }

    fn excursions(&self) -> Vec<Excursion> {
        let mut excursions: Vec<Excursion> = Vec::new();
        for line in &self.0 {
            let sides = if line.from < line.to {
                [-1.0, 1.0]
            } else {
                [1.0, -1.0]
            };
            for part in sides.into_iter().filter_map(|side| line.excursion(side)) {
                match excursions.last_mut() {
                    Some(last) if last.end == part.start && last.error * part.error > 0.0 => {
                        last.end = part.end;
                        last.error = last.error.abs().max(part.error.abs()).copysign(part.error);
                    }
                    _ => excursions.push(part),
                }
            }
        }
        excursions
    }
}

/// Whether a trace ends while a wide swing is crossing the band, as it would have left it again. It
/// has been inside for less time than the swing before took to cross.
fn is_passing_through(earlier: &Excursion, last: &Excursion, end: f64) -> bool {
    let swings = earlier.error * last.error < 0.0 && last.error.abs() > 2.0 * BAND;
    swings && end - last.end < last.start - earlier.end
}

//! Fits a process to tallies by expectation propagation, and its kernel by its evidence.

use super::kernel::Kernel;
use super::probit::Tally;
use super::process::{Process, Site, dot};
use super::ranges::Place;

/// The process whose sites match the tallies' moments, and the log of the tallies' evidence.
///
/// All sites move at once, so that a sweep is one factorisation. Neighbours that say the same thing
/// then overshoot together, so the step shrinks whenever a sweep turns back on the last.
pub fn propagate(
    kernel: Kernel,
    places: &[Place],
    tallies: &[Tally],
    mut sites: Vec<Site>,
) -> Option<(Process, f64)> {
    const MOST_SWEEPS: usize = 100;
    let embedded = kernel.embedded(places);
    let covariance = kernel.between(&embedded, &embedded);
    let (mut step, mut last) = (0.8_f64, vec![0.0; sites.len()]);
    for sweep in 1.. {
        let process = Process::with(kernel.clone(), embedded.clone(), &covariance, sites.clone())?;
        let (mut evidence, mut misfit) = (process.evidence, 0.0_f64);
        let (mut wanted, mut moves) = (Vec::new(), Vec::new());
        for (index, (site, tally)) in sites.iter().zip(tallies).enumerate() {
            let cavity = process.cavity(index);
            let (mass, tilted) = tally.tilted(cavity);
            let (gain, gap) = (
                1.0 + site.precision * cavity.variance,
                site.mean - cavity.mean,
            );
            evidence += mass + (gain.ln() + site.precision * gap * gap / gain) / 2.0;
            let moved = (tilted.mean - (site.mean - gap / gain)) / tilted.variance.sqrt();
            let widened = (tilted.variance * gain / cavity.variance).ln() / 2.0;
            misfit = misfit.max(moved.abs()).max(widened.abs());
            let precision =
                (tilted.variance.recip() - cavity.variance.recip()).max(Site::VAGUE.precision);
            let mean = tilted.mean + (tilted.mean - cavity.mean) / (precision * cavity.variance);
            wanted.push(Site { mean, precision });
            moves.push(moved);
        }
        if misfit < 3e-3 || sweep == MOST_SWEEPS {
            return evidence.is_finite().then_some((process, evidence));
        }
        let turned = dot(&moves, &last) < -0.3 * dot(&last, &last);
        step = if turned {
            step * 0.7
        } else {
            (step * 1.1).min(1.0)
        };
        last = moves;
        for (site, wanted) in sites.iter_mut().zip(wanted) {
            let (kept, taken) = ((1.0 - step) * site.precision, step * wanted.precision);
            let mean = (kept * site.mean + taken * wanted.mean) / (kept + taken);
            *site = Site {
                mean,
                precision: kept + taken,
            };
        }
    }
    None
}

/// The process of the most probable kernel, by BFGS from `start`. `condition` gives a kernel's
/// process and evidence, and is handed the best sites so far.
fn tuned(
    places: &[Place],
    start: (Kernel, Vec<Site>),
    condition: impl Fn(Kernel, Vec<Site>) -> Option<(Process, f64)>,
) -> Option<Process> {
    const MOST_STEPS: usize = 40;
    let dimensions = places.first()?.len();
    let assess = |scores: &[f64], sites: &[Site]| {
        let kernel = Some(Kernel::from_scores(dimensions, scores));
        let kernel = kernel.filter(|kernel| kernel.is_valid(dimensions))?;
        let (process, evidence) = condition(kernel, sites.to_vec())?;
        Some((process, evidence - dot(scores, scores) / 2.0))
    };
    let minus = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<f64>>();
    let mut scores = start.0.scores();
    let (mut best, mut height) = assess(&scores, &start.1)?;
    let mut slope = minus(&best.gradient(places), &scores);
    let unit = |i| {
        (0..scores.len())
            .map(|j| if i == j { 0.2 } else { 0.0 })
            .collect()
    };
    let mut inverse: Vec<Vec<f64>> = (0..scores.len()).map(unit).collect();
    for _ in 0..MOST_STEPS {
        let direction: Vec<f64> = inverse.iter().map(|row| dot(row, &slope)).collect();
        if dot(&direction, &slope) < 0.01 {
            break;
        }
        let longest = dot(&direction, &direction).sqrt().recip().min(1.0);
        let found = (0..5).find_map(|tries| {
            let length = longest * 0.3_f64.powi(tries);
            let next: Vec<f64> = scores
                .iter()
                .zip(&direction)
                .map(|(a, b)| a + length * b)
                .collect();
            assess(&next, &best.sites)
                .filter(|found| found.1 > height)
                .map(|found| (next, found))
        });
        let Some((next, found)) = found else { break };
        (best, height) = found;
        let next_slope = minus(&best.gradient(places), &next);
        let (moved, eased) = (minus(&next, &scores), minus(&slope, &next_slope));
        let curvature = dot(&moved, &eased);
        if curvature > 1e-9 {
            let guess: Vec<f64> = inverse.iter().map(|row| dot(row, &eased)).collect();
            let scale = 1.0 + dot(&eased, &guess) / curvature;
            for (i, row) in inverse.iter_mut().enumerate() {
                for (j, cell) in row.iter_mut().enumerate() {
                    let cross = guess[i] * moved[j] + moved[i] * guess[j];
                    *cell += (scale * moved[i] * moved[j] - cross) / curvature;
                }
            }
        }
        (scores, slope) = (next, next_slope);
    }
    Some(best)
}

/// How much of an `earlier` fit, to the first of the same places, is kept.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    Scratch,
    /// The search for a kernel starts from this one's.
    Near(&'a Process),
    /// The kernel stays as it is.
    Fixed(&'a Process),
}

/// The process of the probit of a probability.
pub fn to_tallies(places: &[Place], tallies: &[Tally], start: Start) -> Option<Process> {
    let (kernel, mut sites) = match start {
        Start::Scratch => (Kernel::usual(places.first()?.len()), Vec::new()),
        Start::Near(earlier) | Start::Fixed(earlier) => {
            (earlier.kernel.clone(), earlier.sites.clone())
        }
    };
    sites.resize(places.len(), Site::VAGUE);
    let condition = |kernel, sites| propagate(kernel, places, tallies, sites);
    match start {
        Start::Fixed(_) => Some(condition(kernel, sites)?.0),
        _ => tuned(places, (kernel, sites), condition),
    }
}

/// The process of values that were measured with normal noise.
pub fn to_sites(places: &[Place], sites: Vec<Site>) -> Option<Process> {
    let condition = |kernel, sites| {
        let process = Process::new(kernel, places, sites)?;
        let evidence = process.evidence;
        Some((process, evidence))
    };
    tuned(
        places,
        (Kernel::usual(places.first()?.len()), sites),
        condition,
    )
}

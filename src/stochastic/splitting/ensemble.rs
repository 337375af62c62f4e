//! Some weighted runs that go through time together, and are resampled at many instants on the way.
//!
//! Only runs of the same instant are compared, so the time that is left needs no place in their
//! costs. At the end the monitor checks each whole path, and the weights of those that satisfy the
//! formula add up to an unbiased estimate.

use super::design::{Design, Purpose, Timing};
use super::lead::Evidence;
use super::resampling::{Standing, resample};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Goal, Paths};
use crate::stochastic::simulation::{MAX_NUMBERS, Run, RunId};
use crate::stochastic::tracking::{Outlook, Subject, Tracker};

/// There are at least this many instants of resampling, and more for each factor of e down to the
/// floor, since a run that must climb far must be split soon after each step.
const MIN_STAGES: f64 = 64.0;
const STAGES_PER_LEVEL: f64 = 5.0;

/// Says whether the formula holds on the one run of some paths.
pub type Judge<'a> = &'a (dyn Fn(&Paths) -> Result<bool> + Sync);

pub struct Splitting<'a> {
    pub subject: &'a Subject<'a>,
    pub judge: Judge<'a>,
    pub seed: u64,
    /// Where errors about the runs as a whole point.
    pub span: Span,
}

/// What one ensemble found.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    pub probability: f64,
    pub events: u64,
    /// The least weight of any run. If nothing was split, it is that of the start.
    pub least_weight: f64,
    /// That of the runs that satisfied the formula, times their weights.
    pub evidence: Evidence,
    pub timing: Timing,
}

#[derive(Clone)]
struct Particle {
    run: Run,
    tracker: Tracker,
    standing: Standing,
    /// The rows that its verdict depends on, each as a tick and then its columns. An `f64` holds
    /// any tick exactly.
    rows: Vec<f64>,
    evidence: Evidence,
    /// The last tick at which it had yet to satisfy the formula.
    open_until: i64,
}

struct Ensemble<'a> {
    subject: &'a Subject<'a>,
    design: &'a Design,
    particles: Vec<Particle>,
    outlook: Outlook<'a>,
    /// The rows of one particle in one stage.
    paths: Paths,
    /// It seeds the particles' streams, which are numbered as they are made.
    seed: u64,
    streams: u64,
    trial: Trial,
}

impl Splitting<'_> {
    /// Ensembles with different indices are independent.
    pub(super) fn trial(&self, index: u64, design: &Design) -> Result<Trial> {
        let seed = Stream::new(self.seed, index).0;
        let mut ensemble = Ensemble::start(self.subject, design, seed)?;

        let end = self.subject.setup.clock.end;
        let stages = MIN_STAGES.max(-STAGES_PER_LEVEL * design.allocation.floor.ln());
        let longest = (end as f64 / stages).max(1.0);
        let mut length = longest / 4.0;
        let mut now = 0;
        loop {
            now = end.min(now + length.ceil() as i64);
            let events_each = ensemble.advance(now)?;
            self.check_size(&ensemble)?;
            if now == end {
                return ensemble.finish(self.judge);
            }

            if design.purpose == Purpose::Pilot {
                ensemble.note_evidence(length / longest);
            }

            // Stages shorten while ranks change fast, but gain nothing from being shorter than an
            // event.
            let changed = ensemble.resample(now as f64 / end as f64);
            if changed > 0.3 && events_each > 2.0 {
                length *= 0.7;
            } else if changed < 0.2 || events_each < 1.0 {
                length = longest.min(length * 1.2);
            }
        }
    }

    fn check_size(&self, ensemble: &Ensemble) -> Result<()> {
        let numbers: usize = ensemble.particles.iter().map(|it| it.rows.len()).sum();
        if numbers <= MAX_NUMBERS {
            return Ok(());
        }
        let message =
            format!("these runs are past the limit of {MAX_NUMBERS} times and counts in all");
        Err(Diagnostic::error(self.span, message).hint("shorten the formula's windows"))
    }
}

impl<'a> Ensemble<'a> {
    fn start(subject: &'a Subject<'a>, design: &'a Design, seed: u64) -> Result<Self> {
        let runs = design.allocation.runs;
        let weight = 1.0 / runs as f64;
        let mut paths = subject.paths();
        let mut particles = Vec::with_capacity(runs);
        for index in 0..runs as u64 {
            paths.rows = 0;
            let id = RunId { seed, index };
            let mut particle = Particle {
                run: subject.simulator.start(&subject.setup, id, &mut paths)?,
                tracker: Tracker::new(&subject.formula, &paths, 0.0),
                standing: Standing {
                    cost: 0.0,
                    score: 0.0,
                    weight,
                },
                rows: Vec::new(),
                evidence: Evidence::default(),
                open_until: 0,
            };
            keep_row(&mut particle.rows, &paths, 0);
            particles.push(particle);
        }

        Ok(Self {
            subject,
            design,
            particles,
            outlook: Outlook::new(&subject.formula),
            paths,
            seed,
            streams: runs as u64,
            trial: Trial {
                least_weight: weight,
                ..Trial::default()
            },
        })
    }

    /// Takes every particle on to a tick, and gives their mean number of events.
    fn advance(&mut self, tick: i64) -> Result<f64> {
        let Subject {
            simulator,
            setup,
            formula,
            ..
        } = self.subject;
        let paths = &mut self.paths;

        let mut events = 0;
        let mut features = Vec::new();
        for particle in &mut self.particles {
            let Particle {
                run, tracker, rows, ..
            } = particle;
            let events_before = run.state.events;
            paths.rows = 0;
            simulator.add_row(setup, &run.state, paths);
            simulator.advance(setup, run, paths, Goal::tick(tick))?;
            events += run.state.events - events_before;

            // A verdict on the present state alone turns only on the rows where a condition changes.
            if formula.has_memory() {
                tracker.read(formula, paths, tick, |_| {});
                (0..paths.rows).for_each(|row| keep_row(rows, paths, row));
            } else {
                tracker.read(formula, paths, tick, |row| keep_row(rows, paths, row));
            }

            self.outlook.assess(tracker);
            let cost = self.outlook.cost(tracker);
            if cost > 0.0 {
                particle.open_until = tick;
            }
            particle.stand(cost, self.design, &mut features);
        }

        self.trial.events += events as u64;
        Ok(events as f64 / self.particles.len() as f64)
    }

    fn next_stream(&mut self) -> Stream {
        self.streams += 1;
        Stream::new(self.seed, self.streams)
    }

    fn note_evidence(&mut self, weight: f64) {
        let mut ranked: Vec<&mut Particle> = self.particles.iter_mut().collect();
        ranked.sort_by(|a, b| a.standing.cost.total_cmp(&b.standing.cost));

        let species = &self.design.species;
        let standings: Vec<Standing> = ranked.iter().map(|it| it.standing).collect();
        let features: Vec<f64> = ranked.iter().flat_map(|it| it.features(species)).collect();
        let features: Vec<&[f64]> = features.chunks(1 + species.len()).collect();
        let mut evidence: Vec<&mut Evidence> =
            ranked.into_iter().map(|it| &mut it.evidence).collect();
        Evidence::note(&mut evidence, &standings, &features, weight);
    }

    /// At some share of a run's length. Gives the share of the particles that were lost to merges.
    fn resample(&mut self, share: f64) -> f64 {
        let standings: Vec<Standing> = self.particles.iter().map(|it| it.standing).collect();
        let fates = resample(
            &standings,
            self.design.allocation_at(share),
            &mut self.next_stream(),
        );

        let mut lost = 0;
        let before = std::mem::replace(&mut self.particles, Vec::with_capacity(fates.len()));
        for (mut particle, fate) in before.into_iter().zip(&fates) {
            if fate.copies == 0 {
                lost += 1;
                continue;
            }

            particle.standing.weight = fate.weight;
            self.trial.least_weight = self.trial.least_weight.min(fate.weight);
            for _ in 1..fate.copies {
                let mut copy = particle.clone();
                copy.run.state.stream = self.next_stream();
                self.particles.push(copy);
            }
            self.particles.push(particle);
        }
        lost as f64 / fates.len() as f64
    }

    fn finish(mut self, judge: Judge) -> Result<Trial> {
        let width = 1 + self.paths.columns.len();
        for particle in &self.particles {
            self.paths.rows = 0;
            for row in particle.rows.chunks(width) {
                self.paths.push(row[0] as i64, |column| row[1 + column]);
            }
            if judge(&self.paths)? {
                let weight =
                    particle.standing.weight * particle.tracker.share(&self.subject.formula);
                self.trial.probability += weight;
                self.trial.evidence.add(&particle.evidence, weight);
                let share = particle.open_until as f64 / self.subject.setup.clock.end as f64;
                self.trial.timing.note(share, weight);
            }
        }
        Ok(self.trial)
    }
}

impl Particle {
    /// What a lead reads.
    fn features(&self, species: &[usize]) -> impl Iterator<Item = f64> {
        let counts = species.iter().map(|slot| self.run.state.counts[*slot]);
        std::iter::once(self.standing.cost).chain(counts)
    }

    /// `features` is only room to work in.
    fn stand(&mut self, cost: f64, design: &Design, features: &mut Vec<f64>) {
        self.standing.cost = cost;
        self.standing.score = match &design.lead {
            Some(_) if cost == 0.0 => f64::NEG_INFINITY,
            Some(lead) if cost.is_finite() => {
                features.clear();
                features.extend(self.features(&design.species));
                lead.score(features)
            }
            _ => cost,
        };
    }
}

/// A row takes the place of an earlier one of the same tick.
fn keep_row(rows: &mut Vec<f64>, paths: &Paths, row: usize) {
    let tick = paths.ticks[row] as f64;
    if let Some(last) = rows.len().checked_sub(1 + paths.columns.len())
        && rows[last] == tick
    {
        rows.truncate(last);
    }

    rows.push(tick);
    rows.extend(paths.columns.iter().map(|column| column[row]));
}

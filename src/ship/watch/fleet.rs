//! A track for each id, and what can be told only by comparing them.

use std::collections::HashMap;

use super::gaps::noise;
use super::gauge::Gauge;
use super::options::WatchOptions;
use super::report::Report;
use super::track::Track;
use crate::base::decimal::Decimal;
use crate::base::memory::Memory;
use crate::data::traces::DataError;
use crate::data::traces::stream::{BadRow, Row};

/// Past the limit, one id in so many is ended at once, so that finding them costs little for each.
const EVICTED_SHARE: usize = 10;
/// How often in each `max_gap` the ids are searched for those that have fallen silent.
const SWEEPS: f64 = 4.0;

pub struct Fleet<'a> {
    options: &'a WatchOptions,
    /// In the order of their first rows.
    members: Vec<Member>,
    indices: HashMap<String, usize>,
    /// That of the last row.
    latest: usize,
    pub rows: u64,
    pub gauge: Gauge<'a>,

    /// The members that have had a row since they were last asked to anticipate.
    fresh: Vec<usize>,
    /// Those that have not been reported silent.
    heard: Vec<usize>,
    /// The time of the very first row, and the latest time since then of any id.
    origin: Option<Decimal>,
    now: f64,
    /// The member that has had that time.
    leader: usize,
    next_sweep: f64,
}

struct Member {
    track: Track,
    /// Those of its first good row.
    seams: Vec<usize>,
    /// The number of its last row among all.
    last_row: u64,
    /// The fleet's time when that came.
    heard_at: f64,
    is_fresh: bool,
    is_heard: bool,
}

impl<'a> Fleet<'a> {
    pub fn new(options: &'a WatchOptions, memory: &'a Memory) -> Self {
        Self {
            options,
            members: Vec::new(),
            indices: HashMap::new(),
            latest: 0,
            rows: 0,
            gauge: Gauge::new(memory),
            fresh: Vec::new(),
            heard: Vec::new(),
            origin: None,
            now: 0.0,
            leader: 0,
            next_sweep: 0.0,
        }
    }

    #[inline]
    pub fn take(&mut self, row: Result<Row, BadRow>, report: &mut Report) {
        if self.gauge.overflow.is_some() {
            return;
        }

        match row {
            Ok(row) => self.take_row(&row, report),
            Err(bad) => {
                if let Some(id) = bad.id.filter(|_| self.options.rows.dt.is_some()) {
                    let index = self.index_of(id, report);
                    self.members[index].track.skip_row();
                }
                report.bad_row(bad.line, bad.error);
            }
        }
    }

    #[inline]
    fn take_row(&mut self, row: &Row, report: &mut Report) {
        let index = self.index_of(row.id, report);
        let member = &mut self.members[index];
        if member.seams.is_empty() {
            member.seams.extend(row.seams);
        } else if member.seams != row.seams {
            return report.bad_row(row.line, clash());
        }

        self.gauge.count_row(row.line);
        self.rows += 1;
        member.last_row = self.rows;
        if !std::mem::replace(&mut member.is_fresh, true) {
            self.fresh.push(index);
        }

        let time = member.track.take(row, report);
        if let Some(max_gap) = self.options.finite_gap()
            && !row.id.is_empty()
        {
            self.hear(index, time, max_gap, report);
        }
    }

    #[inline]
    fn index_of(&mut self, id: &str, report: &mut Report) -> usize {
        if (self.members.get(self.latest)).is_none_or(|it| it.track.id() != id) {
            self.latest = match self.indices.get(id) {
                Some(index) => *index,
                None => self.add(id, report),
            };
        }
        self.latest
    }

    fn add(&mut self, id: &str, report: &mut Report) -> usize {
        if self.members.len() >= self.options.max_ids {
            self.evict(report);
        }

        self.gauge.count_id();
        self.indices.insert(id.into(), self.members.len());
        self.members.push(Member {
            track: Track::new(id, self.options.rows.repeats, report.checks.clock),
            seams: Vec::new(),
            last_row: self.rows,
            heard_at: self.now,
            is_fresh: false,
            is_heard: false,
        });
        self.members.len() - 1
    }

    /// Ends the ids that have gone longest without a row.
    fn evict(&mut self, report: &mut Report) {
        report.warn_of_eviction();
        let mut last_rows: Vec<u64> = self.members.iter().map(|it| it.last_row).collect();
        let rank = last_rows.len() / EVICTED_SHARE;
        let threshold = *last_rows.select_nth_unstable(rank).1;

        for mut member in self.members.extract_if(.., |it| it.last_row <= threshold) {
            member.track.finish(report);
        }

        let members = self.members.iter().enumerate();
        let ids = members
            .clone()
            .map(|(index, it)| (it.track.id().into(), index));
        self.indices = ids.collect();
        self.fresh = self.indices_where(|member| member.is_fresh);
        self.heard = self.indices_where(|member| member.is_heard);
    }

    fn indices_where(&self, is_wanted: fn(&Member) -> bool) -> Vec<usize> {
        let indices = 0..self.members.len();
        indices.filter(|it| is_wanted(&self.members[*it])).collect()
    }

    /// An id is silent once the others have moved on by `max_gap` since its last row. That needs their
    /// clocks to keep pace, but not to agree.
    fn hear(&mut self, index: usize, time: Decimal, max_gap: f64, report: &mut Report) {
        let origin = *self.origin.get_or_insert(time);
        if let Some(elapsed) = report.checks.clock.elapsed(origin, time) {
            self.move_clock(index, elapsed.to_f64(), max_gap);
        }

        let member = &mut self.members[index];
        member.heard_at = self.now;
        if !std::mem::replace(&mut member.is_heard, true) {
            self.heard.push(index);
        }

        if self.now >= self.next_sweep {
            self.next_sweep = self.now + max_gap / SWEEPS;
            self.sweep(max_gap, report);
        }
    }

    fn move_clock(&mut self, index: usize, time: f64, max_gap: f64) {
        if time > self.now {
            self.now = time;
            self.leader = index;
        } else if index == self.leader && time < self.now - max_gap {
            // Its clock has slipped or started again, and no other might ever catch up with it.
            self.now = time;
            self.next_sweep = time;
            for index in &self.heard {
                let member = &mut self.members[*index];
                member.heard_at = member.heard_at.min(time);
            }
        }
    }

    fn sweep(&mut self, max_gap: f64, report: &mut Report) {
        let deadline = self.now - max_gap - noise(self.now);
        self.heard.retain(|index| {
            let member = &mut self.members[*index];
            member.is_heard = member.heard_at >= deadline;
            if !member.is_heard {
                member.track.report_silence(max_gap, report);
            }
            member.is_heard
        });
    }

    /// Announces what the rows that are held back will bring.
    pub fn anticipate(&mut self, report: &mut Report) {
        for index in self.fresh.drain(..) {
            let member = &mut self.members[index];
            member.is_fresh = false;
            member.track.anticipate(report);
        }
    }

    pub fn finish(mut self, report: &mut Report) {
        // The answers come together, after what the last rows bring.
        for member in &mut self.members {
            member.track.flush(report);
        }
        for mut member in self.members {
            member.track.finish(report);
        }
    }
}

fn clash() -> DataError {
    DataError::unplaced("this row's ids give the same name as those of another stream")
        .with_hint("ids are joined with `/`, so use another mark within them")
}

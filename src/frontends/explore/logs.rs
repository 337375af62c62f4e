//! Loads the files of an inventory, with the options that have been guessed for them.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::files::{Inventory, Kind, LeftOut};
use super::roles::{Company, guess};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::data::traces::{self, DataError, Dataset, LoadOptions, Repeats, Survey};

/// With more kinds of file than this, they are not one machine's topics.
const MAX_MERGED: usize = 64;

/// The arguments of one `load`.
#[derive(Clone)]
pub struct Source {
    pub files: Vec<String>,
    pub options: LoadOptions,
}

pub struct Logs {
    /// Several are merged.
    pub sources: Vec<Source>,
    pub dataset: Dataset,
    pub left_out: Vec<LeftOut>,
}

struct Loaded {
    source: Source,
    dataset: Dataset,
}

impl Source {
    fn load(&self, context: &Context) -> Result<Dataset, DataError> {
        traces::load_all(context, Path::new(""), &self.files, &self.options)
    }

    /// Loads the files, giving up the guesses that the data refutes.
    fn settle(mut self, context: &Context) -> Result<Loaded, DataError> {
        let mut dataset = self.load(context);
        if dataset.is_err() && self.options.label.take().is_some() {
            dataset = self.load(context);
        }
        if dataset.is_err() {
            // A clock may be coarser than the rows. If that is not it, the first error says more.
            self.options.repeats = Some(Repeats::Spread);
            dataset = self.load(context).or(dataset);
        }

        let mut dataset = dataset?;
        if let Some(unit) = dataset.epoch_unit() {
            self.options.time_scale = Some(unit.scale);
            dataset = self.load(context)?;
        }
        Ok(Loaded {
            source: self,
            dataset,
        })
    }
}

impl Logs {
    /// `given` has the id and the time that the user has named, if any.
    pub fn load(context: &Context, inventory: Inventory, given: &LoadOptions) -> Result<Self> {
        let Inventory {
            kinds,
            mut left_out,
        } = inventory;
        let first = load_kind(context, &kinds[0], given, &mut left_out)?;
        let mut logs = Self {
            sources: vec![first.source],
            dataset: first.dataset,
            left_out,
        };

        for kind in &kinds[1..] {
            let may_merge = kinds.len() <= MAX_MERGED && kind.files.len() == 1;
            match may_merge
                .then(|| logs.partner(context, kind, given))
                .flatten()
            {
                Some(partner) => {
                    let both = [&logs.dataset, &partner.dataset];
                    if let Some(large) = both.iter().find(|it| it.is_on_disk()) {
                        let hint = "explore these files apart, or raise `--memory`";
                        return Err(large.too_large().with_hint(hint).into());
                    }
                    logs.dataset = traces::merge(Arc::new(logs.dataset), partner.dataset.into())?;
                    logs.sources.push(partner.source);
                }
                None => {
                    let files = kind.files.iter();
                    let others = files.map(|file| LeftOut::new(&file.path, "other columns"));
                    logs.left_out.extend(others);
                }
            }
        }
        context.checkpoint()?;
        Ok(logs)
    }

    /// A file of other signals that were logged beside these, on the same clock.
    fn partner(&self, context: &Context, kind: &Kind, given: &LoadOptions) -> Option<Loaded> {
        if self.dataset.len() > 1 {
            return None;
        }
        let other = load_kind(context, kind, given, &mut Vec::new()).ok()?;

        let own = self.dataset.period(0);
        let theirs = other.dataset.period(0);
        let overlap = own.end.min(theirs.end) - own.start.max(theirs.start);
        let whole = own.end.max(theirs.end) - own.start.min(theirs.start);
        // Clocks that start from 0 overlap whenever they ran.
        let is_shared = own.start.min(theirs.start) > whole / 10.0 && overlap > whole / 2.0;
        (other.dataset.len() == 1 && is_shared).then_some(other)
    }

    /// Loads them again, so that a signal is unknown this long after each sample.
    pub fn limit_gaps(&mut self, context: &Context, max_gap: f64) -> Result<()> {
        let mut merged: Option<Dataset> = None;
        for source in &mut self.sources {
            source.options.max_gap = Some(max_gap);
            let dataset = source.load(context)?;
            merged = Some(match merged {
                Some(earlier) => traces::merge(earlier.into(), dataset.into())?,
                None => dataset,
            });
        }

        if let Some(dataset) = merged {
            self.dataset = dataset;
        }
        Ok(())
    }
}

fn load_kind(
    context: &Context,
    kind: &Kind,
    given: &LoadOptions,
    left_out: &mut Vec<LeftOut>,
) -> Result<Loaded> {
    // The largest file shows the most.
    let largest = kind.files.iter().max_by_key(|file| file.bytes);
    let survey = Survey::of(context, &largest.unwrap_or(&kind.files[0]).path)?;
    let company = match kind.files.len() {
        1 => Company::Alone,
        _ => Company::OneOfMany,
    };
    let mut source = Source {
        files: kind.paths(),
        options: guess(context, &survey, given, company)?,
    };
    drop(survey);

    let error = match source.clone().settle(context) {
        Ok(loaded) => return Ok(loaded),
        Err(error) if company == Company::Alone => return Err(error.into()),
        Err(error) => error,
    };

    // One damaged file should not hide what the others show. If most fail, the guess is wrong.
    let damaged = damaged_files(context, &source);
    context.checkpoint()?;
    if 2 * damaged.len() > source.files.len() {
        return Err(error.into());
    }
    source
        .files
        .retain(|path| damaged.iter().all(|it| it.name != *path));
    left_out.extend(damaged);
    Ok(source.settle(context)?)
}

fn damaged_files(context: &Context, source: &Source) -> Vec<LeftOut> {
    let damaged = source.files.par_iter().filter_map(|path| {
        let alone = Source {
            files: vec![path.clone()],
            options: source.options.clone(),
        };
        let error = alone.settle(context).err()?;
        Some(LeftOut::unreadable(path, &error))
    });
    damaged.collect()
}

//! Gives the traces of several files names that tell them apart.

use std::collections::HashSet;

use crate::data::samples::Trace;

/// Takes the traces of each file, and each file's stem.
pub fn name_traces<'a>(files: impl IntoIterator<Item = &'a mut Vec<Trace>>, stems: &[String]) {
    let files = files.into_iter();
    let ids = files.map(|traces| traces.iter_mut().map(|trace| &mut trace.name).collect());
    name_ids(ids.collect(), stems);
}

/// Turns the ids in each file into names.
pub fn name_ids(files: Vec<Vec<&mut String>>, stems: &[String]) {
    // If two files share an id, all traces get their stems in front, so that the names are alike.
    let mut seen = HashSet::new();
    let mut ids = files.iter().flatten();
    let do_names_clash = files.len() > 1 && !ids.all(|id| seen.insert(id));

    for (ids, stem) in files.into_iter().zip(stems) {
        for id in ids {
            if id.is_empty() {
                id.clone_from(stem);
            } else if do_names_clash {
                *id = format!("{stem}/{id}");
            }
        }
    }
}

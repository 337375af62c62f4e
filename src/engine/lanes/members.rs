//! The samples of some traces on one clock, as blocks read them.

/// The columns of one trace after another.
#[derive(Clone, Copy, Default)]
pub struct Members<'m, 'a> {
    pub columns: &'m [&'a [f64]],
    pub inputs: usize,
    pub count: usize,
}

impl<'m, 'a> Members<'m, 'a> {
    /// A trace's columns.
    #[inline(always)]
    pub fn of(self, trace: usize) -> &'m [&'a [f64]] {
        &self.columns[trace * self.inputs..][..self.inputs]
    }

    /// The first so many, or all if there are fewer, and the rest.
    #[inline(always)]
    pub fn split_at(self, count: usize) -> [Self; 2] {
        let count = count.min(self.count);
        let (first, rest) = self.columns.split_at(count * self.inputs);
        [(first, count), (rest, self.count - count)].map(|(columns, count)| Self {
            columns,
            count,
            ..self
        })
    }
}

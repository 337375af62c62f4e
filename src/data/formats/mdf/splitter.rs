//! Splits the pieces of a stream into records, of which one may lie in several pieces.
//!
//! A transposed piece nearly always has a column for each byte of a record. Only the columns that are
//! wanted are then put back.

use std::ops::Range;

use super::stream::transposed_back;

pub struct Splitter {
    /// The bytes of a record.
    size: usize,
    wanted: Range<usize>,
    /// The start of a record that goes on in the next piece.
    begun: Vec<u8>,
}

impl Splitter {
    pub fn new(size: usize, wanted: Range<usize>) -> Self {
        Self {
            size,
            wanted,
            begun: Vec::new(),
        }
    }

    /// Shows `visit` each record that ends in the next piece. Only its wanted bytes are sure to be right.
    pub fn split(&mut self, piece: &[u8], columns: usize, visit: impl FnMut(&[u8])) {
        if columns == 1 {
            self.split_plain(piece, visit);
        } else if columns == self.size && columns <= piece.len() && self.begun.is_empty() {
            self.gather(piece, visit);
        } else {
            self.split_plain(&transposed_back(piece, columns), visit);
        }
    }

    fn split_plain(&mut self, mut bytes: &[u8], mut visit: impl FnMut(&[u8])) {
        if !self.begun.is_empty() {
            let (head, rest) = bytes.split_at(bytes.len().min(self.size - self.begun.len()));
            self.begun.extend_from_slice(head);
            bytes = rest;
        }
        if self.begun.len() == self.size {
            visit(&std::mem::take(&mut self.begun));
        }

        let whole = bytes.chunks_exact(self.size);
        self.begun.extend_from_slice(whole.remainder());
        whole.for_each(visit);
    }

    /// The fast twin of putting a whole piece back, and splitting that.
    fn gather(&mut self, piece: &[u8], mut visit: impl FnMut(&[u8])) {
        let rows = piece.len() / self.size;
        let mut record = vec![0; self.size];
        for row in 0..rows {
            for column in self.wanted.clone() {
                record[column] = piece[column * rows + row];
            }
            visit(&record);
        }
        self.begun.extend_from_slice(&piece[rows * self.size..]);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    #[test]
    fn the_wanted_bytes_are_those_of_the_whole_stream() {
        let mut random = Random::seed_from_u64(1);
        for _ in 0..500 {
            let size = random.random_range(1..8);
            let start = random.random_range(0..size);
            let wanted = start..random.random_range(start..=size);

            let mut splitter = Splitter::new(size, wanted.clone());
            let mut split = Vec::new();
            let mut stream = Vec::new();
            for _ in 0..4 {
                let length = size * random.random_range(0..6) + random.random_range(0..2);
                let piece: Vec<u8> = (0..length).map(|_| random.random()).collect();
                let columns = [1, 3, size, size][random.random_range(0..4)];
                splitter.split(&piece, columns, |it| {
                    split.push(it[wanted.clone()].to_vec())
                });
                stream.extend(transposed_back(&piece, columns));
            }

            let plain = stream.chunks_exact(size).map(|it| &it[wanted.clone()]);
            assert_eq!(split, Vec::from_iter(plain));
        }
    }
}

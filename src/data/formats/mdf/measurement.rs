//! Decodes one signal, or one clock, from the records of its group.

use std::ops::Range;

use encoding_rs::Encoding;

use super::conversion::{Conversion, Physical, Raw};
use super::group::{Group, Master, Number, NumberKind, Records, Signal, Source, Validity};
use super::splitter::Splitter;
use super::stream::{Piece, Stream};
use super::times;
use crate::base::context::Context;
use crate::data::channels::{Decoder, Recent, Times, Values};
use crate::data::error::{DataError, Result, quoted};
use crate::data::files::{Location, Reader};
use crate::data::formats::scalar::little;
use crate::data::table::words::Words;

/// Stands for a value that its table has no word for. An empty word would be no sample.
const OTHER_WORD: &str = "(other)";

pub struct Measurement {
    pub context: Context,
    pub name: String,
    pub location: Location,
    /// One for each clock.
    pub groups: Vec<Group>,
    /// One for each channel.
    pub places: Vec<Place>,
    pub recent: Recent,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub group: usize,
    pub signal: usize,
}

impl Measurement {
    fn reader(&self) -> Result<Reader<'_>> {
        Reader::open(&self.name, &self.location)
    }

    /// What `decode` makes of each record of a group. It may look only at the `wanted` bytes.
    fn map_records<T>(
        &self,
        group: usize,
        wanted: Range<usize>,
        decode: impl FnMut(&[u8]) -> T,
    ) -> Result<Vec<T>> {
        self.map(group, &self.groups[group].records, wanted, decode)
    }

    /// `key` tells these records from all others in the file.
    fn map<T>(
        &self,
        key: usize,
        records: &Records,
        wanted: Range<usize>,
        mut decode: impl FnMut(&[u8]) -> T,
    ) -> Result<Vec<T>> {
        let mut results = Vec::with_capacity(records.count);
        let mut splitter = Splitter::new(records.size, wanted);
        let mut columns = records.stream.pieces.iter().map(Piece::columns);

        self.recent.each_piece(
            &self.context,
            key,
            &records.stream.pieces,
            records.stream.cost(),
            |piece| piece.unpacked(&mut self.reader()?),
            |bytes| {
                let columns = columns.next().unwrap_or(1);
                splitter.split(bytes, columns, |record| results.push(decode(record)));
                Ok(())
            },
        )?;

        results.truncate(records.count);
        Ok(results)
    }

    fn check_fit(&self, group: usize, signal: &Signal) -> Result<()> {
        let group = &self.groups[group];
        let marks = group.invalidation.as_ref().unwrap_or(&group.records);
        let has_mark =
            !matches!(signal.validity, Validity::UnlessBit(bit) if bit / 8 >= marks.size);
        if signal.fits(group.records.size) && has_mark {
            return Ok(());
        }
        let problem = format!(
            "the file is damaged: channel {} does not fit its records",
            quoted(&signal.name)
        );
        Err(DataError::new(&self.name, problem))
    }

    /// The records in which a signal has no value.
    fn invalid(&self, group: usize, signal: &Signal) -> Result<Vec<bool>> {
        let Group {
            records,
            invalidation,
            ..
        } = &self.groups[group];
        let bit = match signal.validity {
            Validity::Always => return Ok(Vec::new()),
            Validity::Never => return Ok(vec![true; records.count]),
            Validity::UnlessBit(bit) => bit,
        };

        let key = if invalidation.is_some() {
            self.groups.len() + group
        } else {
            group
        };
        let marks = invalidation.as_ref().unwrap_or(records);
        let byte = bit / 8;
        self.map(key, marks, byte..byte + 1, |record| {
            record[byte] >> (bit % 8) & 1 == 1
        })
    }

    fn fixed_texts(
        &self,
        group: usize,
        bytes: &Range<usize>,
        encoding: &'static Encoding,
    ) -> Result<Words> {
        let mut words = Words::default();
        self.map_records(group, bytes.clone(), |record| {
            push_text(&mut words, &record[bytes.clone()], encoding)
        })?;
        Ok(words)
    }

    fn variable_texts(
        &self,
        group: usize,
        offset: Option<Number>,
        texts: &Stream,
        encoding: &'static Encoding,
    ) -> Result<Words> {
        let texts = texts.whole(&mut self.reader()?)?;
        let offsets = match offset {
            Some(offset) => {
                self.map_records(group, offset.bytes(), |record| offset.raw(record) as usize)?
            }
            None => Vec::new(),
        };

        let mut words = Words::default();
        let mut next = 0;
        for record in 0..self.groups[group].records.count {
            self.context.checkpoint()?;
            // A text that a cut has taken is no sample.
            let start = offsets.get(record).copied().unwrap_or(next);
            let length = little(&texts, start, 4);
            let text = length.and_then(|length| texts[start + 4..].get(..length as usize));
            push_text(&mut words, text.unwrap_or_default(), encoding);
            next = text.map_or(texts.len(), |text| start + 4 + text.len());
        }
        Ok(words)
    }

    /// A clock's times, from all the records or from the first and the last.
    fn clock(&self, clock: usize, extent: Extent) -> Result<Times> {
        let Group {
            records, master, ..
        } = &self.groups[clock];
        let Master::Own(master) = master else {
            return Ok(Times::Absent {
                count: records.count,
            });
        };
        self.check_fit(clock, master)?;

        let number = match &master.source {
            Source::Number(number) => *number,
            Source::Index => return Ok(times::of_indices(records.count, &master.conversion)),
            Source::Unreadable(error) => return Err(error.clone()),
            _ => {
                return Err(DataError::new(
                    &self.name,
                    "the file is damaged: a group's times are texts",
                ));
            }
        };
        let bits = match extent {
            Extent::All => self.map_records(clock, number.bytes(), |record| number.raw(record))?,
            Extent::Ends => vec![
                self.raw_at(records, number, 0)?,
                self.raw_at(records, number, records.count - 1)?,
            ],
        };
        Ok(times::of_raw(bits, number, &master.conversion))
    }

    fn raw_at(&self, records: &Records, number: Number, record: usize) -> Result<u64> {
        let start = (record * records.size + number.byte) as u64;
        let bytes = records.stream.few(
            &mut self.reader()?,
            start..start + number.bytes().len() as u64,
        )?;
        Ok(Number { byte: 0, ..number }.raw(&bytes))
    }
}

enum Extent {
    All,
    Ends,
}

impl Decoder for Measurement {
    fn times(&self, clock: usize) -> Result<Times> {
        self.clock(clock, Extent::All)
    }

    /// The standard has the times of a group rise.
    fn ends(&self, clock: usize) -> Result<Times> {
        self.clock(clock, Extent::Ends)
    }

    fn values(&self, channel: usize) -> Result<Values> {
        let Place { group, signal } = self.places[channel];
        let signal = &self.groups[group].signals[signal];
        let count = self.groups[group].records.count;
        self.check_fit(group, signal)?;
        let invalid = self.invalid(group, signal)?;

        let words = match &signal.source {
            Source::Number(number) => {
                let numbers = self.map_records(group, number.bytes(), |record| {
                    number.value(number.raw(record))
                })?;
                let raw = if number.kind == NumberKind::Float {
                    Raw::Float
                } else {
                    Raw::Integer
                };
                return Ok(converted_numbers(
                    numbers,
                    raw,
                    &invalid,
                    &signal.conversion,
                ));
            }
            Source::Index => {
                let numbers = (0..count).map(|index| index as f64).collect();
                return Ok(converted_numbers(
                    numbers,
                    Raw::Integer,
                    &invalid,
                    &signal.conversion,
                ));
            }
            Source::Text { bytes, encoding } => self.fixed_texts(group, bytes, encoding)?,
            Source::VariableText {
                offset,
                texts,
                encoding,
            } => self.variable_texts(group, *offset, texts, encoding)?,
            Source::Unreadable(error) => return Err(error.clone()),
        };
        Ok(converted_texts(&words, count, &invalid, &signal.conversion))
    }

    fn bytes(&self) -> usize {
        let streams = self.groups.iter().map(|group| &group.records.stream);
        let held: usize = streams.clone().map(|stream| stream.bytes_held()).sum();
        let longest = streams
            .map(|stream| stream.length as usize)
            .max()
            .unwrap_or(0);
        self.location.bytes_held() + held + longest.min(Recent::MAX_BYTES)
    }
}

fn push_text(words: &mut Words, bytes: &[u8], encoding: &'static Encoding) {
    let (text, ..) = encoding.decode(bytes);
    words.push(text.split('\0').next().unwrap_or_default().trim(), 1);
}

fn converted_numbers(
    mut numbers: Vec<f64>,
    raw: Raw,
    invalid: &[bool],
    conversion: &Conversion,
) -> Values {
    for (number, _) in numbers.iter_mut().zip(invalid).filter(|(_, it)| **it) {
        *number = f64::NAN;
    }
    let words = conversion
        .has_words()
        .then(|| words_of(&numbers, raw, conversion));

    if conversion.scales() {
        for number in &mut numbers {
            *number = conversion.number(*number, raw);
        }
    }
    match words {
        Some(words) => Values::Coded { numbers, words },
        None => Values::Numbers(numbers),
    }
}

fn words_of(numbers: &[f64], raw: Raw, conversion: &Conversion) -> Words {
    let mut words = Words::default();
    for run in numbers.chunk_by(|a, b| a == b) {
        match conversion.apply(run[0], raw) {
            _ if run[0].is_nan() => words.push("", run.len()),
            Physical::Word(word) if !word.is_empty() => words.push(&word, run.len()),
            _ => words.push(OTHER_WORD, run.len()),
        }
    }
    words
}

fn converted_texts(
    texts: &Words,
    count: usize,
    invalid: &[bool],
    conversion: &Conversion,
) -> Values {
    let mut numbers = Vec::new();
    let mut words = Words::default();
    for (record, text) in texts.iter().take(count).enumerate() {
        let is_valid = invalid.get(record) != Some(&true);
        let (number, word) = match conversion.apply_to_text(text) {
            _ if !is_valid => (f64::NAN, "".into()),
            Physical::Number(number) => (number, text.into()),
            Physical::Word(word) => (f64::NAN, word),
        };
        numbers.push(number);
        words.push(&word, 1);
    }

    match conversion {
        Conversion::FromText { .. } if conversion.scales() => Values::Coded { numbers, words },
        _ => Values::Words(words),
    }
}

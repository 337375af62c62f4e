//! One channel's samples, from all segments.

use super::layout::Place;
use super::metadata::{DataType, Timestamp};
use super::scaling::{Input, Scaling};
use super::segments::{Contents, Object, Run};
use crate::base::context::Context;
use crate::data::channels::{Times, Values, check_size};
use crate::data::error::{DataError, Result, quoted};
use crate::data::files::{Location, Reader};
use crate::data::formats::arrays::{Lane, Store, Strided, written_times};
use crate::data::formats::scalar::{ByteOrder, Scalar, text};
use crate::data::table::words::Words;

/// Interleaved samples are read about so much at a time.
const BLOCK_BYTES: u64 = 1 << 18;

pub struct Samples {
    pub context: Context,
    pub name: String,
    pub location: Location,
    pub contents: Contents,
    /// The object that each array is.
    pub channels: Vec<usize>,
}

impl Store for Samples {
    fn values(&self, array: usize, lane: Lane) -> Result<Values> {
        let channel = self.channel(array, lane)?;
        if channel.data_type() == Some(DataType::Text) {
            return channel.words().map(Values::Words);
        }

        let values = match channel.scaling()? {
            Some(scaling) => scaling.apply(&|input| channel.numbers(input)),
            None => channel.numbers(Input::Raw),
        };
        values.map(Values::Numbers)
    }

    fn times(&self, array: usize, lane: Lane) -> Result<Times> {
        let channel = self.channel(array, lane)?;
        match channel.data_type() {
            Some(DataType::Timestamp) => return channel.timestamps(),
            Some(DataType::Number(number)) if channel.scaling()?.is_none() => {
                return channel.plain_times(number);
            }
            _ => {}
        }

        match self.values(array, lane)? {
            Values::Numbers(numbers) | Values::Coded { numbers, .. } => Ok(Times::Floats(numbers)),
            Values::Words(words) => written_times(&words).map_err(|it| it.at(&self.name)),
        }
    }

    fn bytes(&self) -> usize {
        self.location.bytes_held() + size_of_val(&self.contents.runs[..])
    }
}

impl Samples {
    fn channel(&self, array: usize, lane: Lane) -> Result<ChannelReader<'_>> {
        check_size(&self.context, &self.name, lane.count)?;
        Ok(ChannelReader {
            file: self,
            number: self.channels[array],
            count: lane.count,
        })
    }
}

/// Reads the first `count` samples of a channel.
struct ChannelReader<'a> {
    file: &'a Samples,
    number: usize,
    count: usize,
}

impl ChannelReader<'_> {
    fn object(&self) -> &Object {
        &self.file.contents.objects[self.number]
    }

    fn data_type(&self) -> Option<DataType> {
        self.object().index.as_ref().map(|index| index.data_type)
    }

    fn place(&self) -> String {
        let name = quoted(&self.object().path.join("."));
        format!("{}: channel {name}", self.file.name)
    }

    fn error(&self, problem: &str) -> DataError {
        DataError::new(&self.place(), problem)
    }

    /// Its own, or else its group's, or else the file's.
    fn scaling(&self) -> Result<Option<Scaling>> {
        let path = &self.object().path;
        let objects = self.file.contents.objects.iter();
        let mut owners: Vec<&Object> = objects.filter(|it| path.starts_with(&it.path)).collect();
        owners.sort_by_key(|owner| owner.path.len());

        let mut properties = owners.iter().rev().map(|owner| &owner.properties);
        let Some(properties) = properties.find(|it| Scaling::is_stated(it)) else {
            return Ok(None);
        };
        Scaling::read(properties).map_err(|error| error.at(&self.place()))
    }

    fn numbers(&self, input: Input) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.count);
        self.each_block(input, &mut |place, cells| {
            let first = values.len();
            place.data_type.append_numbers(cells, &mut values);
            if let Some(bit) = place.scaler.and_then(|scaler| scaler.bit) {
                for value in &mut values[first..] {
                    *value = (*value as i64 >> bit & 1) as f64;
                }
            }
        })?;
        Ok(values)
    }

    fn timestamps(&self) -> Result<Times> {
        let mut counts = Vec::with_capacity(self.count);
        self.each_block(Input::Raw, &mut |_, cells| {
            cells.map_to(&mut counts, |it| Timestamp::from_bytes(it).nanoseconds());
        })?;

        let counts: Option<Vec<i64>> = counts.into_iter().collect();
        Ok(Times::Integers {
            counts: counts.ok_or_else(|| self.error("a timestamp is out of range"))?,
            exponent: -9,
        })
    }

    fn plain_times(&self, number: Scalar) -> Result<Times> {
        if number == Scalar::Double {
            return self.numbers(Input::Raw).map(Times::Floats);
        }

        // Segments may differ in their byte order.
        let mut bytes = Vec::with_capacity(self.count * number.size());
        self.each_block(Input::Raw, &mut |_, cells| {
            for cell in cells.cells(number.size()) {
                match cells.order {
                    ByteOrder::Little => bytes.extend(cell),
                    ByteOrder::Big => bytes.extend(cell.iter().rev()),
                }
            }
        })?;

        let cells = Strided {
            bytes: &bytes,
            stride: number.size(),
            count: self.count,
            order: ByteOrder::Little,
        };
        Ok(cells.times(number))
    }

    fn each_block(&self, input: Input, visit: &mut dyn FnMut(&Place, Strided)) -> Result<()> {
        let mut reader = Reader::open(&self.file.name, &self.file.location)?;
        self.each_chunk(input, &mut |run, place, start, count| {
            let block_rows = (BLOCK_BYTES / place.row_bytes).max(1);
            for row in (0..count).step_by(block_rows as usize) {
                self.file.context.checkpoint()?;
                let rows = block_rows.min(count - row);
                let offset = start + row * place.row_bytes;
                let buffer = reader.read(offset, rows * place.row_bytes)?;

                let cells = Strided {
                    bytes: &buffer[place.within_row as usize..],
                    stride: place.row_bytes as usize,
                    count: rows as usize,
                    order: run.order,
                };
                visit(place, cells);
            }
            Ok(())
        })
    }

    /// Texts lie end to end, after a table of where each ends.
    fn words(&self) -> Result<Words> {
        let mut words = Words::default();
        let mut reader = Reader::open(&self.file.name, &self.file.location)?;
        self.each_chunk(Input::Raw, &mut |run, place, start, count| {
            let buffer = reader.read(start, place.row_bytes)?;
            let texts = buffer.get(4 * place.count as usize..).unwrap_or_default();

            let mut text_start = 0;
            for index in 0..count as usize {
                let end = run.order.u32_at(&buffer, 4 * index).unwrap_or(u32::MAX) as usize;
                let bytes = texts.get(text_start..end);
                let bytes = bytes.ok_or_else(|| self.error("its texts are damaged"))?;
                words.push(&text(bytes), 1);
                text_start = end;
            }
            Ok(())
        })?;
        Ok(words)
    }

    fn each_chunk(&self, input: Input, visit: &mut VisitChunk) -> Result<()> {
        let mut wanted = self.count as u64;
        for run in &self.file.contents.runs {
            let places = run.layout.places_of(self.number);
            if places.is_empty() {
                continue;
            }

            let place = self.place_of(input, places)?;
            for chunk in 0..run.chunks {
                self.file.context.checkpoint()?;
                let count = place.count.min(wanted);
                if count == 0 {
                    break;
                }
                let start = run.start + chunk * run.layout.chunk_bytes + place.start;
                visit(run, place, start, count)?;
                wanted -= count;
            }
        }
        Ok(())
    }

    fn place_of<'a>(&self, input: Input, places: &'a [Place]) -> Result<&'a Place> {
        match (input, places) {
            (Input::Raw, [place]) => Ok(place),
            (Input::Scaler(_), [place]) if place.scaler.is_none() => Ok(place),
            (Input::Raw, _) => Err(self.error("it has several raw parts, and no scale joins them")),
            (Input::Scaler(id), _) => places
                .iter()
                .find(|place| place.scaler.is_some_and(|scaler| scaler.id == id))
                .ok_or_else(|| self.error("its scale reads raw data that it does not have")),
        }
    }
}

/// Is given where a channel's rows start in the file, and how many of them are wanted.
type VisitChunk<'a> = dyn FnMut(&Run, &Place, u64, u64) -> Result<()> + 'a;

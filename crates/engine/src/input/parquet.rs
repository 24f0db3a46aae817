//! A Parquet file as a frame, with a batch for each row group.

use std::cell::OnceCell;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use shardpath_formats::decoded::{self, DecodedColumn, Printer, Texts, Values};
use shardpath_formats::{ParquetTable, RowGroup};
use shardpath_scalar::number::write_float;
use shardpath_scalar::text;
use shardpath_storage::FileText;
use shardpath_vm::{Mask, Scratch};

use crate::frame::{Batch, Cells, Frame, Keyed, NULL_KEY, NumberType, printed};

const _: () = assert!(NULL_KEY == decoded::NULL_KEY);

pub fn frame(file: FileText) -> io::Result<Frame> {
    let table = Arc::new(ParquetTable::open(file)?);
    let groups = table.row_groups().into_iter().enumerate();
    let batches = groups.map(|(place, group)| Box::new(GroupBatch { table: table.clone(), place, group }) as _);
    Ok(Frame::new(table.names(), batches.collect()).with_types(table.column_types()))
}

struct GroupBatch {
    table: Arc<ParquetTable>,
    place: usize,
    group: RowGroup,
}

impl Batch for GroupBatch {
    fn rows(&self) -> usize {
        self.group.rows
    }

    fn load(&self, column: usize, rows: Range<usize>) -> io::Result<Box<dyn Cells>> {
        fn keyed(values: impl Cells + 'static, count: usize, keys: Option<Vec<u32>>) -> Box<dyn Cells> {
            match keys {
                Some(keys) => Box::new(Keyed::new(keys, values, count)),
                None => Box::new(values),
            }
        }
        let DecodedColumn { values, keys } = self.table.read(self.place, column, rows)?;
        let count = values.count();
        Ok(match values {
            Values::Ints(stored) => keyed(Numbers(stored, Spelling::Int), count, keys),
            Values::Floats(stored) => keyed(Numbers(stored, Spelling::Float), count, keys),
            Values::Printed { stored, places, print } => {
                keyed(Numbers(stored, Spelling::Other(places, print)), count, keys)
            }
            Values::Texts(texts) => keyed(TextCells { texts, is_trimmed: OnceCell::new() }, count, keys),
        })
    }

    fn holds_numbers(&self, column: usize) -> bool {
        self.table.holds_numbers(column)
    }

    /// A page is unpacked whole, and many writers make one for each column of a group. So the usual shard has up to
    /// 131,072 rows, which is such a group, and fewer only if those unpack to more than 64 MiB.
    fn row_weight(&self) -> usize {
        (self.group.unpacked_size / self.group.rows.max(1) / 128).max(4)
    }

    fn stored_size(&self) -> usize {
        self.group.stored_size
    }
}

struct TextCells {
    texts: Texts,
    is_trimmed: OnceCell<bool>,
}

impl Cells for TextCells {
    #[inline(always)]
    fn text<'a>(&'a self, row: usize, _: &'a Scratch) -> &'a str {
        self.texts.get(row)
    }

    #[inline(always)]
    fn text_or_empty<'a>(&'a self, row: usize, _: usize, _: &'a Scratch) -> &'a str {
        self.texts.get(row)
    }

    /// Among the values there is no null, whose branch would be a guess.
    fn is_trimmed(&self) -> bool {
        let is_trimmed = |value: &str| text::strip(value).len() == value.len();
        *self.is_trimmed.get_or_init(|| (0..self.texts.count()).all(|place| is_trimmed(self.texts.get(place))))
    }
}

struct Numbers(Vec<i64>, Spelling);

enum Spelling {
    Int,
    Float,
    /// With its places, if it is a decimal.
    Other(Option<u8>, Printer),
}

impl Cells for Numbers {
    #[inline(always)]
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        let stored = self.0[row];
        match &self.1 {
            Spelling::Int => scratch.keep(itoa::Buffer::new().format(stored)),
            Spelling::Float => scratch.write(|text| write_float(f64::from_bits(stored.cast_unsigned()), text)),
            Spelling::Other(_, print) => printed(scratch, |text| print(stored, text)),
        }
    }

    fn number_type(&self) -> Option<NumberType> {
        match self.1 {
            Spelling::Int => Some(NumberType::Int),
            Spelling::Float => Some(NumberType::Float),
            Spelling::Other(places, _) => places.map(|places| NumberType::Decimal { places }),
        }
    }

    #[inline(always)]
    fn number(&self, row: usize) -> Option<i64> {
        self.0.get(row).copied()
    }

    fn read_numbers(&self, first: usize, lane: &mut [i64]) -> Mask {
        lane.copy_from_slice(&self.0[first..first + lane.len()]);
        Mask::below(lane.len())
    }
}

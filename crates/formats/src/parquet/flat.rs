//! Decodes the usual pages of a column without nesting: plain values, and keys into a dictionary.
//!
//! The library's readers hide the keys, and count a reference for each text. So it only unpacks these pages.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{Encoding, Type as PhysicalType};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::ColumnChunkMetaData;

use super::builder::{ColumnBuilder, Keeping, Setback};
use super::pages::{PageDirectory, PageSource};
use super::runs::Runs;
use super::value::{Meaning, Physical};
use super::{corrupt, undecodable};

/// One row group's part of a column.
pub struct FlatChunk<'c> {
    pub source: &'c Arc<PageSource>,
    pub metadata: &'c ColumnChunkMetaData,
    pub directory: &'c PageDirectory,
    pub meaning: Meaning,
    pub keeping: Keeping,
}

fn cut_short() -> Setback {
    corrupt("a page has too few values").into()
}

impl FlatChunk<'_> {
    pub fn read(&self, rows: Range<usize>) -> Result<ColumnBuilder, Setback> {
        let (pages, mut column, mut levels) = (self.directory.pages_of(&rows), ColumnBuilder::default(), Vec::new());
        // Readers of keys add some padding. No page of the room is touched unless there are keys.
        column.keys.reserve(rows.len() + rows.len().min(2048));
        if let Some(bytes) = self.directory.dictionary.clone().filter(|_| pages.iter().any(|page| page.has_keys)) {
            let page = self.page(bytes)?;
            self.add_plain(page.buffer(), 0, page.num_values() as usize, &mut column)?;
        }
        let entries = column.count();
        for entry in pages {
            let page = self.page(entry.bytes.clone())?;
            let (definitions, data) = self.split(&page)?;
            let wanted = rows.start.saturating_sub(entry.rows.start)..entry.rows.len().min(rows.end - entry.rows.start);
            let earlier = entry.rows.start.saturating_sub(rows.start);
            let present = |places: Range<usize>| definitions.map_or(Some(places.len()), |runs| runs.count_set(places));
            let (passed, count) = present(0..wanted.start).zip(present(wanted.clone())).ok_or_else(cut_short)?;
            match page.encoding() {
                _ if count == 0 => {}
                Encoding::PLAIN => {
                    self.add_plain(data, passed, count, &mut column)?;
                    column.add_rows(earlier, count);
                }
                Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                    let (&width, data) = data.split_first().ok_or_else(cut_short)?;
                    if column.keys.len() < earlier {
                        return Err(Setback::Unusual);
                    }
                    Runs { data, width }.decode(passed..passed + count, &mut column.keys).ok_or_else(cut_short)?;
                    if column.keys[earlier..].iter().fold(0, |any, &key| any | u32::from(key >= entries as u32)) != 0 {
                        return Err(corrupt("a key lies outside its dictionary").into());
                    }
                }
                _ => return Err(Setback::Unusual),
            }
            if let Some(definitions) = definitions.filter(|_| count < wanted.len()) {
                levels.clear();
                definitions.decode(wanted, &mut levels).ok_or_else(cut_short)?;
                column.give_keys(earlier + count);
                column.add_nulls(earlier, &levels);
            }
        }
        Ok(column)
    }

    fn page(&self, bytes: Range<u64>) -> Result<Page, Setback> {
        self.source.pages(self.metadata, bytes)?.get_next_page().map_err(undecodable)?.ok_or_else(cut_short)
    }

    /// A data page's definition levels, unless the column cannot be null, and its values.
    fn split<'p>(&self, page: &'p Page) -> Result<(Option<Runs<'p>>, &'p [u8]), Setback> {
        let is_optional = self.metadata.column_descr().max_def_level() > 0;
        let parts = match page {
            Page::DataPage { buf, .. } if !is_optional => Some((&[][..], &buf[..])),
            Page::DataPage { buf, def_level_encoding: Encoding::RLE, .. } => buf
                .split_first_chunk()
                .and_then(|(size, rest)| rest.split_at_checked(u32::from_le_bytes(*size) as usize)),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                let rest = buf.get(*rep_levels_byte_len as usize..);
                rest.and_then(|rest| rest.split_at_checked(*def_levels_byte_len as usize))
            }
            _ => return Err(Setback::Unusual),
        };
        let (data, values) = parts.ok_or_else(cut_short)?;
        Ok((is_optional.then_some(Runs { data, width: 1 }), values))
    }

    /// Adds `count` values in the plain encoding, after so many `passed` ones.
    fn add_plain(&self, data: &[u8], passed: usize, count: usize, column: &mut ColumnBuilder) -> Result<(), Setback> {
        #[inline(always)]
        fn add<'d, T: 'd>(
            values: impl ExactSizeIterator<Item = T>,
            (passed, count): (usize, usize),
            numbers: &mut Vec<i64>,
            bits: impl Fn(T) -> Option<i64>,
        ) -> Result<(), Setback> {
            (passed + count <= values.len()).then_some(()).ok_or_else(cut_short)?;
            let mut all_fit = true;
            numbers.extend(values.skip(passed).take(count).map(|value| {
                let bits = bits(value);
                all_fit &= bits.is_some();
                bits.unwrap_or(0)
            }));
            all_fit.then_some(()).ok_or(Setback::Unusual)
        }
        let (descriptor, meaning, part, numbers) =
            (self.metadata.column_descr(), self.meaning, (passed, count), &mut column.numbers);
        match (descriptor.physical_type(), self.keeping) {
            (PhysicalType::INT64 | PhysicalType::DOUBLE, _) => {
                add(data.as_chunks().0.iter(), part, numbers, |bytes| Some(i64::from_le_bytes(*bytes)))
            }
            (PhysicalType::INT32, _) => {
                add(data.as_chunks().0.iter(), part, numbers, |bytes| i32::from_le_bytes(*bytes).bits(meaning))
            }
            (PhysicalType::FLOAT, _) => {
                add(data.as_chunks().0.iter(), part, numbers, |bytes| f32::from_le_bytes(*bytes).bits(meaning))
            }
            (PhysicalType::FIXED_LEN_BYTE_ARRAY, Keeping::Wholes) => {
                add(data.chunks_exact(descriptor.type_length() as usize), part, numbers, |bytes| bytes.bits(meaning))
            }
            (PhysicalType::BYTE_ARRAY, _) if matches!(meaning, Meaning::Plain | Meaning::Text) => {
                Ok(column.texts.extend_plain(data, passed, count)?)
            }
            _ => Err(Setback::Unusual),
        }
    }
}

//! One column of a row group, as pages: by a dictionary where values repeat, and else plain.

use std::collections::HashMap;

use bytes::Bytes;
use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::column::page::{CompressedPage, Page, PageWriteSpec, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::hybrid;
use super::values::StoredValue;

const PAGE_ROWS: usize = 1 << 14;

/// A dictionary is given up when it has so many entries, or if it has a fair number and few values have repeated.
const MAX_ENTRIES: usize = 1 << 15;
const FAIR_ENTRIES: usize = 1 << 12;

/// Its buffers serve one column after another.
#[derive(Default)]
pub(super) struct ChunkEncoder {
    /// For each value, its place in the dictionary.
    indexes: Vec<u16>,
    /// The page that is being made.
    page: Vec<u8>,
}

impl ChunkEncoder {
    /// `values` has one for each cell that is `present`.
    pub(super) fn encode<T: StoredValue>(
        &mut self,
        column: ColumnDescPtr,
        present: &[bool],
        values: &[T],
    ) -> Result<(Bytes, ColumnCloseResult)> {
        let (physical, mut sink) = (column.physical_type(), TrackedWrite::new(Vec::new()));
        let dictionary =
            (physical != Physical::BOOLEAN && !values.is_empty()).then(|| self.dictionary(values)).flatten();
        let pages = self.write_pages(physical, present, values, dictionary.as_deref(), &mut sink)?;

        let distinct = dictionary.as_deref().unwrap_or(values).iter();
        let bounds =
            distinct.map(|&value| [value; 2]).reduce(|[least, most], [value, _]| [least.min(value), most.max(value)]);
        let encodings =
            [Encoding::PLAIN, Encoding::RLE].into_iter().chain(dictionary.as_ref().map(|_| Encoding::RLE_DICTIONARY));
        let metadata = ColumnChunkMetaData::builder(column)
            .set_compression(Compression::SNAPPY)
            .set_encodings(encodings.collect())
            .set_num_values(present.len() as i64)
            .set_total_compressed_size(sink.bytes_written() as i64)
            .set_total_uncompressed_size(pages.iter().map(|page| page.uncompressed_size as i64).sum())
            .set_dictionary_page_offset(dictionary.is_some().then_some(0))
            .set_data_page_offset(pages[usize::from(dictionary.is_some())].offset as i64)
            .set_statistics(T::statistics(bounds, (present.len() - values.len()) as u64, physical))
            .build()?;
        let (bytes_written, rows_written) = (sink.bytes_written() as u64, present.len() as u64);
        let closed = ColumnCloseResult {
            bytes_written,
            rows_written,
            metadata,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((sink.into_inner()?.into(), closed))
    }

    /// The distinct values in the order in which they first come, unless they are too many. It fills in the indexes.
    fn dictionary<T: StoredValue>(&mut self, values: &[T]) -> Option<Vec<T>> {
        let (mut entries, mut places) = (Vec::<T>::new(), HashMap::<T, u16, foldhash::fast::RandomState>::default());
        self.indexes.clear();
        for &value in values {
            if let Some(&place) = places.get(&value) {
                self.indexes.push(place);
                continue;
            } else if entries.len() == MAX_ENTRIES
                || entries.len() >= FAIR_ENTRIES && entries.len() * 5 > self.indexes.len() * 4
            {
                return None;
            }
            places.insert(value, entries.len() as u16);
            self.indexes.push(entries.len() as u16);
            entries.push(value);
        }
        Some(entries)
    }

    fn write_pages<T: StoredValue>(
        &mut self,
        physical: Physical,
        present: &[bool],
        values: &[T],
        dictionary: Option<&[T]>,
        sink: &mut TrackedWrite<Vec<u8>>,
    ) -> Result<Vec<PageWriteSpec>> {
        let (mut writer, mut snappy, mut pages) =
            (SerializedPageWriter::new(sink), snap::raw::Encoder::new(), Vec::new());
        let mut write = |bytes: &mut Vec<u8>, page: &dyn Fn(Bytes) -> Page| {
            let packed = snappy.compress_vec(bytes).map_err(|error| ParquetError::External(error.into()))?;
            let written = writer.write_page(CompressedPage::new(page(packed.into()), bytes.len()));
            bytes.clear();
            written
        };
        if let Some(entries) = dictionary {
            T::write_plain(entries, physical, &mut self.page);
            let num_values = entries.len() as u32;
            pages.push(write(&mut self.page, &|buf| Page::DictionaryPage {
                buf,
                num_values,
                encoding: Encoding::PLAIN,
                is_sorted: false,
            })?);
        }
        let mut own = 0..0;
        for present in present.chunks(PAGE_ROWS) {
            own = own.end..own.end + present.iter().filter(|&&is_present| is_present).count();
            // The levels follow their length.
            self.page.extend_from_slice(&[0; 4]);
            hybrid::encode(present, 1, &mut self.page);
            let length = self.page.len() as u32 - 4;
            self.page[..4].copy_from_slice(&length.to_le_bytes());
            match dictionary.map(|entries| (entries.len() - 1).max(1).ilog2() + 1) {
                Some(width) => {
                    self.page.push(width as u8);
                    hybrid::encode(&self.indexes[own.clone()], width, &mut self.page);
                }
                None => T::write_plain(&values[own.clone()], physical, &mut self.page),
            }
            pages.push(write(&mut self.page, &|buf| Page::DataPage {
                buf,
                num_values: present.len() as u32,
                encoding: if dictionary.is_some() { Encoding::RLE_DICTIONARY } else { Encoding::PLAIN },
                def_level_encoding: Encoding::RLE,
                rep_level_encoding: Encoding::RLE,
                statistics: None,
            })?);
        }
        Ok(pages)
    }
}

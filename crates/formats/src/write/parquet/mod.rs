//! Rows as Parquet. Each column of a row group is encoded into a buffer of its own, and the file is spliced from those.
//!
//! The `parquet` crate writes the pages' headers and the footer. Its column writers take each text and each decimal as
//! a counted buffer of its own, which costs more than all the rest of a run, so the values are encoded here.

mod chunk;
mod hybrid;
mod schema;
mod values;

use std::io;

use ::parquet::column::writer::ColumnCloseResult;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::types::SchemaDescriptor;
use bytes::Bytes;
use shardpath_scalar::typed::{ColumnType, Field};

use self::chunk::ChunkEncoder;
use self::schema::schema;
use super::groups::{GroupFormat, RowGroup};

#[derive(Clone, Copy)]
pub(super) struct Parquet;

impl GroupFormat for Parquet {
    const NAME: &str = "Parquet";
    const GROUP_ROWS: usize = 1 << 17;
    const GROUP_SIZE: usize = 32 << 20;

    type File = SerializedFileWriter<Vec<u8>>;
    type Encoded = Vec<(Bytes, ColumnCloseResult)>;

    fn start(self, fields: &[Field], _: &mut Vec<u8>) -> io::Result<Self::File> {
        Ok(SerializedFileWriter::new(Vec::new(), schema(fields)?, WriterProperties::default().into())?)
    }

    fn encode(self, group: &RowGroup) -> io::Result<Self::Encoded> {
        let fields = &group.batches[0].fields;
        let (schema, mut encoder) = (SchemaDescriptor::new(schema(fields)?), ChunkEncoder::default());
        let (mut present, mut texts, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        let chunks = fields.iter().enumerate().map(|(place, field)| {
            let columns = group.batches.iter().map(|batch| &batch.columns[place]);
            if let ColumnType::Text | ColumnType::Json = field.kind {
                values::texts(columns, &mut present, &mut texts);
                encoder.encode(schema.column(place), &present, &texts)
            } else {
                values::numbers(columns, field.kind, &mut present, &mut numbers);
                encoder.encode(schema.column(place), &present, &numbers)
            }
        });
        Ok(chunks.collect::<Result<_, _>>()?)
    }

    fn append(file: &mut Self::File, chunks: Self::Encoded, out: &mut Vec<u8>) -> io::Result<()> {
        let mut group = file.next_row_group()?;
        chunks.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))?;
        group.close()?;
        out.append(file.inner_mut());
        Ok(())
    }

    fn end(file: Self::File, out: &mut Vec<u8>) -> io::Result<()> {
        out.append(&mut file.into_inner()?);
        Ok(())
    }
}

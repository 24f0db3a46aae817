use std::io::{self, Cursor};
use std::sync::Arc;

use shardpath_scalar::typed::{ColumnType, Field, RowBatch, TypedCell};

use super::groups::{GroupFormat, RowGroup};
use super::xlsx::Workbook;
use super::{OutputFormat, TableWriter};
use crate::{SheetOptions, workbook_as_csv};

fn fields() -> Arc<[Field]> {
    [("n", ColumnType::INTEGER), ("t", ColumnType::Text)].map(|(name, kind)| Field { name: name.into(), kind }).into()
}

/// The file of these rows, which are handed in so many at a time, and how much of it came before the end.
fn written(
    format: OutputFormat,
    rows: &[(Option<i64>, String)],
    at_once: usize,
    has_workers: bool,
) -> (Vec<u8>, usize) {
    let (writer, mut file) = (TableWriter::new(format, "it".into(), 0).unwrap(), Vec::new());
    for rows in rows.chunks(at_once) {
        let mut batch = RowBatch::new(fields());
        for (number, text) in rows {
            batch.columns[0].push(number.map_or(TypedCell::Null, |number| TypedCell::Number(number, 0)));
            batch.columns[1].push(TypedCell::Text(text));
        }
        writer.append(vec![batch], &mut file).unwrap();
        if has_workers {
            writer.encode_waiting();
        }
    }
    let early = file.len();
    writer.finish(fields(), &mut file).unwrap();
    (file, early)
}

#[test]
fn rows_leave_by_the_group_and_give_the_same_bytes_however_they_come() {
    for (format, count) in [(OutputFormat::Parquet, 140_000), (OutputFormat::Xlsx, 20_000)] {
        let row = |number: i64| (Some(number).filter(|number| number % 3 > 0), format!("é{}", number % 700));
        let rows = Vec::from_iter((0..count).map(row));
        let (file, early) = written(format, &rows, 1000, true);
        assert!(early > file.len() / 2 && file == written(format, &rows, 77, false).0);
        let options = SheetOptions { sheet: None, skip_rows: 0, skip_footer: 0, unpack_limit: u64::MAX, threads: 1 };
        let text = match format {
            OutputFormat::Xlsx => {
                io::read_to_string(workbook_as_csv(Box::new(Cursor::new(file)), options).unwrap().csv)
            }
            _ => crate::parquet::tests::read(file, 9999),
        };
        let line = |(number, text): &(Option<i64>, String)| {
            format!("{},{text}\n", number.map(|it| it.to_string()).unwrap_or_default())
        };
        assert!(text.unwrap() == String::from_iter(["n,t\n".into()].into_iter().chain(rows.iter().map(line))));
    }
}

#[test]
fn a_sheet_takes_its_last_row_and_no_more() {
    let encode = |first_row| {
        let (mut group, mut batch) = (RowGroup::default(), RowBatch::new(fields()));
        batch.columns.iter_mut().for_each(|column| column.push(TypedCell::Null));
        (group.first_row, group.batches) = (first_row, vec![batch]);
        Workbook.encode(&group).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(encode(1_048_574), Ok(()));
    assert!(encode(1_048_575).unwrap_err().starts_with("a sheet holds 1,048,575 rows"));
}

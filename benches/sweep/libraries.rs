//! Does the work of one row of the sweep with its library alone, on one thread, and prints the seconds.
//!
//! `libraries ROW FILE` runs in a folder that has the row's other files. Cells are split out before the clock starts.

use std::error::Error;
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Instant;

use calamine::{Reader, Xlsx};
use parquet::basic::Compression;
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use sha2::{Digest, Sha256};
use xsd_schema::validation::{CollectingValidationSink, SchemaValidator, ValidationFlags, drive_quick_xml};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let [_, row, path] = &std::env::args().collect::<Vec<_>>()[..] else { return Err("give ROW and FILE".into()) };
    let (file, text) = (File::open(path)?, || fs::read_to_string(path));
    let unpack = |mut decoder: Box<dyn Read>| timed(|| Ok(io::copy(&mut decoder, &mut io::sink())?));
    match row.as_str() {
        "gzip" => unpack(Box::new(flate2::read::GzDecoder::new(file))),
        "zstd" => unpack(Box::new(zstd::Decoder::new(file)?)),
        "bzip2" => unpack(Box::new(bzip2::read::BzDecoder::new(file))),
        "Parquet" => timed(|| read_parquet(file)),
        "xlsx" => timed(|| read_xlsx(file)),
        "parquet" => write_parquet(&text()?),
        "look-around" => search(&column(&text()?, "address"), r"\d+(?= Elm)"),
        "a back reference" => search(&column(&text()?, "SKU"), r"(\d)\1"),
        "files add" | "file_fingerprint" => digest(&[fs::read(path)?]),
        "line_fingerprint" | "store_line_fingerprint" => digest(&text()?.lines().collect::<Vec<_>>()),
        "fingerprint" => digest(&column(&text()?, "ID")),
        "sql_in" => query(&column(&text()?, "zip"), "SELECT 1 FROM zips WHERE zip = ?"),
        "select" => query(&column(&text()?, "zip"), "SELECT n FROM zips WHERE zip = ?"),
        "jsonschema" => timed(|| check_json(&text()?)),
        "xpath" => timed(|| select_xml(&text()?)),
        "xsd" => timed(|| check_xml(&text()?)),
        _ => Err(format!("the row {row:?} has no measure of its library").into()),
    }
}

fn timed<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome {
    let start = Instant::now();
    let _kept = black_box(work()?);
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}

/// Of a table without quotes.
fn column<'t>(table: &'t str, name: &str) -> Vec<&'t str> {
    let mut lines = table.lines().map(|line| line.split(','));
    let place = lines.next().and_then(|mut names| names.position(|found| found == name)).expect("a known column");
    lines.filter_map(|mut cells| cells.nth(place)).collect()
}

fn search(cells: &[&str], pattern: &str) -> Outcome {
    let pattern = fancy_regex::Regex::new(pattern)?;
    timed(|| cells.iter().try_fold(0, |hits, cell| Ok(hits + usize::from(pattern.is_match(cell)?))))
}

fn digest(parts: &[impl AsRef<[u8]>]) -> Outcome {
    timed(|| Ok(parts.iter().fold(0, |mixed, part| mixed ^ Sha256::digest(part)[0])))
}

/// In one transaction, or locking the file would be most of the work.
fn query(keys: &[&str], sql: &str) -> Outcome {
    let mut database = rusqlite::Connection::open("zips.db")?;
    let transaction = database.transaction()?;
    let mut statement = transaction.prepare(sql)?;
    timed(|| keys.iter().try_fold(0, |hits, key| Ok(hits + usize::from(statement.exists([key])?))))
}

fn check_json(text: &str) -> Outcome {
    let schema = serde_json::from_slice(&fs::read("orders.schema.json")?)?;
    jsonschema::validate(&schema, &serde_json::from_str(text)?).map_err(|error| error.to_string().into())
}

fn select_xml(text: &str) -> Outcome<usize> {
    let mut document = uppsala::parse(text)?;
    document.prepare_xpath();
    let evaluator = uppsala::XPathEvaluator::new().with_max_node_visits(usize::MAX);
    Ok(evaluator.select_nodes(&document, document.root(), "orders/order/@ID")?.len())
}

fn check_xml(text: &str) -> Outcome {
    let path = fs::canonicalize("orders.xsd")?;
    let schemas = xsd_schema::SchemaSetBuilder::new().add("", &path.to_string_lossy())?.compile()?.into_schema_set();
    let (validator, mut errors, mut warnings) =
        (SchemaValidator::new(&schemas, ValidationFlags::empty()), Vec::new(), Vec::new());
    let mut run = validator.start_run(CollectingValidationSink { errors: &mut errors, warnings: &mut warnings });
    drive_quick_xml(text.as_bytes(), &mut run, &schemas)?;
    drop(run);
    errors.first().map_or(Ok(()), |error| Err(error.to_string().into()))
}

fn read_xlsx(file: File) -> Outcome {
    let mut workbook = Xlsx::new(io::BufReader::new(file))?;
    let mut cells = workbook.worksheet_cells_reader("Sheet1")?;
    while black_box(cells.next_cell()?).is_some() {}
    Ok(())
}

/// All columns hold text.
fn read_parquet(file: File) -> Outcome {
    let file = SerializedFileReader::new(file)?;
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group)?;
        for column in 0..group.num_columns() {
            let mut column = get_typed_column_reader::<ByteArrayType>(group.get_column_reader(column)?);
            while column.read_records(1024, Some(&mut levels), None, &mut values)?.0 > 0 {
                levels.clear();
                values.clear();
            }
        }
    }
    Ok(())
}

fn write_parquet(table: &str) -> Outcome {
    let ids: Vec<ByteArray> = column(table, "ID").into_iter().map(Into::into).collect();
    let counts: Vec<i64> = column(table, "quantity").iter().map(|cell| cell.parse().unwrap_or(0)).collect();
    let prices: Vec<f64> = column(table, "a price").iter().map(|cell| cell.parse().unwrap_or(0.0)).collect();
    let schema = "message stock { required binary id (UTF8); required int64 n; required double price; }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema)?);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    timed(|| {
        let mut file = SerializedFileWriter::new(File::create("stock.parquet")?, schema, properties.into())?;
        let (mut group, mut place) = (file.next_row_group()?, 0);
        while let Some(mut column) = group.next_column()? {
            match place {
                0 => column.typed::<ByteArrayType>().write_batch(&ids, None, None),
                1 => column.typed::<Int64Type>().write_batch(&counts, None, None),
                _ => column.typed::<DoubleType>().write_batch(&prices, None, None),
            }?;
            column.close()?;
            place += 1;
        }
        group.close()?;
        Ok(file.close()?)
    })
}

//! From a file, a pipe or bytes to UTF-8 text and its dialect.
//!
//! Each step looks at the start of the data and leaves it alone unless it has something to do, so plain text in a
//! regular file can still be read in any order.

mod archives;
mod content;
mod data_set;
mod delimiter;
mod encoding;
mod file;
mod footer;
mod foreign;
mod head;
mod lines;
mod parquet;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod title;
mod unpack;
mod whole;

use std::io::{self, Read};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use content::Container;
pub use content::format_by_name;
pub use data_set::DataFile;
pub use data_set::DataSet;
pub(crate) use footer::Footer;
use head::Head;
pub(crate) use lines::CTRL_Z;
use serde::{Deserialize, Serialize};
use shardpath_formats::Compression;
use shardpath_scalar::typed::ColumnType;
use shardpath_storage::{FileKind, FileWatch, InputError, Location, refusal};
use shardpath_vm::Host;
use text::Text;
use unpack::{Unpacked, unpack};

use crate::frame::Frame;
use crate::input::title::Title;
use crate::lines::KeyTable;
use shardpath_csv::split::{DEFAULT_COLUMN_LIMIT, DEFAULT_RECORD_LIMIT, Stretch};
use shardpath_csv::{Dialect, Source};
use shardpath_storage::FileText;

/// How to read data. What is not given is found out, or has its usual value.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// What separates cells.
    pub delimiter: Option<u8>,
    /// What quotes a cell.
    pub quote: Option<u8>,
    /// The name of the text's encoding.
    pub encoding: Option<String>,
    /// How many lines of text, or rows of a sheet, to drop.
    pub skip_lines: u64,
    /// Whether to drop the lines above the header row too, if they are plainly a title.
    pub drops_title: bool,
    /// How many lines that are not blank, or rows of Parquet or a frame, to drop at the end.
    pub skip_footer: u64,
    /// The sheet of a workbook, or the file of a zip archive, unless the path names one.
    pub sheet: Option<String>,
    /// The format, in place of the one that the extension implies.
    pub format: Option<Format>,
    /// The most bytes that a workbook may unpack to.
    pub unpack_limit: u64,
    /// The most bytes in a record, or in a document that is read whole.
    pub max_record_size: usize,
    /// The most cells in a record of a table.
    pub max_columns: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            delimiter: None,
            quote: None,
            encoding: None,
            skip_lines: 0,
            drops_title: false,
            skip_footer: 0,
            sheet: None,
            format: None,
            unpack_limit: 4 << 30,
            max_record_size: DEFAULT_RECORD_LIMIT,
            max_columns: DEFAULT_COLUMN_LIMIT,
        }
    }
}

impl ReadOptions {
    /// The format of text by this name.
    pub fn format_of(&self, name: &str) -> Format {
        self.format.unwrap_or_else(|| format_by_name(name))
    }
}

/// What a run needs of its input, beyond what its caller has chosen.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ReadNeeds {
    /// Unless it is empty, this takes the place of detection: the delimiter is the first of these that the first
    /// record has, or else the last.
    pub(crate) usual_delimiters: &'static [u8],
    /// Whether text that is not UTF-8 is read on, with U+FFFD, and not refused.
    pub(crate) lossy: bool,
    /// Whether to find the SHA-256 of the data. A stream is spooled for it.
    pub(crate) digest: bool,
    /// The most threads that may decode the data at once.
    pub(crate) threads: usize,
    /// The bytes in a shard, if the data is to be sharded.
    pub(crate) shard_size: Option<usize>,
}

/// What the data is, under any compression.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Delimited text.
    Csv,
    /// One JSON value a line, handed on as it is.
    Jsonl,
    /// One JSON document, handed on as it is.
    Json,
    /// One XML document, handed on as it is.
    Xml,
    /// A workbook (xlsx, xlsb, xls or ods), of which one sheet is handed on as CSV.
    Xlsx,
    /// A Parquet file, which is read like a data frame.
    Parquet,
    /// A data frame.
    Frame,
}

impl Format {
    /// Whether all lines share the columns that a header row names.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Xlsx | Self::Parquet | Self::Frame)
    }
}

/// Where the data comes from. A name serves in messages, and its extension tells JSONL, JSON and XML from CSV.
pub enum Data {
    /// A file or a named pipe. `-` is standard input, `book.xlsx#sheet` a sheet of a workbook, and `all.zip#a.csv` a
    /// file of an archive.
    Path(PathBuf),
    /// The same in any storage. The run's host has no say in it.
    Stored(Location),
    /// Data in memory.
    Bytes {
        /// What to call it.
        name: String,
        /// The contents of a file.
        bytes: Vec<u8>,
    },
    /// Data to be read once.
    Reader {
        /// What to call it.
        name: String,
        /// Gives the contents of a file.
        reader: Box<dyn Read + Send>,
    },
    /// A table that is stored by column.
    Frame {
        /// What to call it.
        name: String,
        /// Its names and rows.
        frame: Frame,
    },
}

impl Data {
    /// What messages and reports call it.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stored(file) => file.full_name(),
            Self::Bytes { name, .. } | Self::Reader { name, .. } | Self::Frame { name, .. } => name.clone(),
        }
    }

    /// Where it lies, if it is named by a path.
    pub fn location(&self) -> Option<Location> {
        match self {
            Self::Path(path) => Some(path.into()),
            Self::Stored(file) => Some(file.clone()),
            Self::Bytes { .. } | Self::Reader { .. } | Self::Frame { .. } => None,
        }
    }

    /// The same for a run on this host. None too if the host refuses it.
    pub(crate) fn location_on(&self, host: &dyn Host) -> Option<Location> {
        if let Self::Path(path) = self { host.locate(path).ok().map(Location::from) } else { self.location() }
    }
}

impl From<Location> for Data {
    fn from(file: Location) -> Self {
        file.local_path().map(Path::to_owned).map_or(Self::Stored(file), Self::Path)
    }
}

/// Data that is ready to be split into records.
pub struct Input {
    /// The data as it was named.
    pub name: String,
    /// What it is.
    pub format: Format,
    /// Its text, from line 0. A stream's errors are worded like an [`InputError`]'s `cause`: complete but for the name.
    pub source: Source,
    /// The dialect of that text; the default one unless the format is CSV.
    pub dialect: Dialect,
    /// Whether the delimiter was inferred from the text, and not given or named by a `sep=` line.
    pub delimiter_detected: bool,
    /// The sheet that was asked for, by the path or by an option.
    pub named_sheet: Option<String>,
    /// The sheet that is read, if it was not asked for and others hold data too.
    pub chosen_sheet: Option<String>,
    /// The type of each column, if the format has types.
    pub column_types: Vec<ColumnType>,
    /// What ends the first record; LF if nothing does or the format is not CSV.
    pub line_end: &'static str,
    /// The lines of text before line 0.
    pub skipped_lines: u64,
    /// What `skip_lines` would have to be to drop the [title](ReadOptions::drops_title), if one was found.
    pub title_lines: u64,
    /// The start of the text, with U+FFFD for invalid bytes. Of a table it is whole records: all up to the first
    /// non-blank one and, within a mebibyte, the next 100. Of JSONL, JSON and XML it is the first 16 KiB.
    pub head: String,
    /// How many blank lines are left out before the head, as they are if there are very many.
    pub lines_above_head: u64,
    /// The length of the text, unless it is a stream.
    pub size: Option<u64>,
    /// The SHA-256 of the data as it was given, if that was asked for.
    pub digest: Option<[u8; 32]>,
    /// Keep this for as long as the source is read, also when taking the input apart.
    pub watch: FileWatch,
    /// The columns of JSONL that is read as a table.
    pub(crate) keys: Option<Arc<KeyTable>>,
    /// As [`ReadNeeds::lossy`].
    pub(crate) lossy: bool,
    /// How many columns there are, if the source is a frame.
    pub(crate) frame_width: usize,
    /// Where line 0 starts in the data as it was given, if the text is those very bytes.
    pub(crate) offset: Option<u64>,
    /// Where the source stands in the text, if it is only a part of it.
    pub(crate) stretch: Option<Stretch>,
    /// If the source is only a part of the text, what gives the text's first records.
    pub(crate) start: Option<Arc<Mutex<Source>>>,
}

/// Opens data, and reads enough of it to know its format and dialect.
pub(crate) fn open(data: Data, host: &dyn Host, options: &ReadOptions, needs: ReadNeeds) -> Result<Input, InputError> {
    let (name, opened) = match data {
        Data::Path(path) => {
            (path.display().to_string(), locate(&path, host).and_then(|file| open_file(&file, options, needs)))
        }
        Data::Stored(file) => (file.full_name(), open_file(&file, options, needs)),
        Data::Bytes { name, bytes } => {
            let opened = prepare(&name, None, Text::memory(bytes), FileWatch::default(), options, needs);
            (name, opened)
        }
        Data::Reader { name, reader } => {
            let opened = prepare(&name, None, Text::stream(reader), FileWatch::default(), options, needs);
            (name, opened)
        }
        Data::Frame { name, frame } => (name, table::open_frame(frame, options, needs)),
    };
    match opened {
        Ok(input) => Ok(Input { name, ..input }),
        Err(cause) => Err(InputError { name, cause }),
    }
}

/// Where the data at a path is. The host must allow its file, whether or not the path also names a sheet.
fn locate(path: &Path, host: &dyn Host) -> io::Result<Location> {
    let located = Location::from(host.locate(path)?);
    let file = located.split_sheet().0;
    host.locate(file.path().strip_prefix(host.folder()).unwrap_or(file.path()))?;
    Ok(located)
}

/// As [`open`], but gives None for compressed data, a workbook or Parquet, of which it reads only the start.
pub(crate) fn open_plain(
    name: &str,
    reader: Box<dyn Read + Send>,
    options: &ReadOptions,
    needs: ReadNeeds,
) -> Result<Option<Input>, InputError> {
    let open = |mut text: Text| {
        let start = text.peek(content::SAMPLE_SIZE)?;
        let is_plain = Compression::of(start).is_none() && matches!(Container::of(start), Container::Other);
        is_plain.then(|| prepare(name, None, text, FileWatch::default(), options, needs)).transpose()
    };
    let opened = open(Text::stream(reader)).map_err(|cause| InputError { name: name.into(), cause })?;
    Ok(opened.map(|input| Input { name: name.into(), ..input }))
}

impl Input {
    /// The same input, of which only `source` is read.
    pub(crate) fn with_source(&self, source: Source, watch: FileWatch, stretch: Option<Stretch>) -> Self {
        Self {
            name: self.name.clone(),
            head: self.head.clone(),
            named_sheet: self.named_sheet.clone(),
            chosen_sheet: self.chosen_sheet.clone(),
            column_types: self.column_types.clone(),
            keys: self.keys.clone(),
            start: self.start.clone(),
            watch,
            source,
            stretch,
            ..*self
        }
    }

    /// Makes a stream readable twice, by spooling it to an unnamed temporary file. A lazy frame is held in memory.
    pub fn spool(&mut self) -> Result<(), InputError> {
        if let Source::Batches(batches) = &mut self.source {
            batches.share().map_err(|cause| InputError { name: self.name.clone(), cause })?;
        }
        if let Source::Stream(stream) = &mut self.source {
            let spooled = file::spool(mem::replace(stream, Box::new(io::empty())));
            let spooled = spooled.and_then(|file| Ok((file.metadata()?.len(), file)));
            let (length, file) = spooled.map_err(|cause| InputError { name: self.name.clone(), cause })?;
            (self.source, self.size) = (Source::File(FileText::new(file.into(), length as usize)), Some(length));
        }
        Ok(())
    }

    /// The whole text, which may have at most `limit` bytes. Afterwards the source gives it again, or else `stand_in`.
    pub(crate) fn read_whole(&mut self, limit: usize, stand_in: Option<&[u8]>) -> Result<String, InputError> {
        let text = whole::read(&mut self.source, limit, stand_in);
        self.check_unchanged()?;
        text.map_err(|cause| InputError { name: self.name.clone(), cause })
    }

    /// Fails if the file has been written since it was opened.
    pub fn check_unchanged(&self) -> Result<(), InputError> {
        self.watch.check_unchanged()
    }
}

/// Whether opening the file again gives its data again. One that leads nowhere is left for [`open`] to refuse.
pub fn can_reread(file: &Location) -> bool {
    !file.is_standard() && file.info().map_or(true, |there| there.kind == FileKind::File)
}

fn open_file(file: &Location, options: &ReadOptions, needs: ReadNeeds) -> io::Result<Input> {
    let (file, mark) = file.split_sheet();
    let name = file.full_name();
    let (text, watch) = file::open(&file, &name, needs.shard_size.unwrap_or(usize::MAX))?;
    let prepared = prepare(&name, mark, text, watch.clone(), options, needs);
    // A file that is still arriving explains any other fault.
    watch.check_unchanged().map_err(|changed| changed.cause)?;
    prepared
}

/// The `mark` is what follows the `#` of a path: a file of an archive, a sheet, or both.
fn prepare(
    name: &str,
    mark: Option<&str>,
    mut text: Text,
    watch: FileWatch,
    options: &ReadOptions,
    needs: ReadNeeds,
) -> io::Result<Input> {
    let encoding = options.encoding.as_deref().map(encoding::by_name).transpose()?;
    let digest = needs.digest.then(|| text.digest()).transpose()?;
    let wanted = mark.or(options.sheet.as_deref());
    let Unpacked { compressed, member, sheet } = unpack(&mut text, wanted, options.unpack_limit, needs.threads)?;
    let name = member.as_deref().unwrap_or(name);
    let options =
        &ReadOptions { sheet: sheet.or(mark.and(options.sheet.as_deref())).map(String::from), ..options.clone() };
    if let Some(reason) = foreign::binary_refusal(text.peek(content::SAMPLE_SIZE)?) {
        return Err(refusal(reason));
    }
    let format = match Container::of(text.peek(content::SAMPLE_SIZE)?) {
        Container::Zip | Container::CompoundFile => Format::Xlsx,
        Container::Parquet => Format::Parquet,
        Container::Other => options.format_of(name),
    };
    if let Some(sheet) = mark.and(sheet).filter(|_| format != Format::Xlsx) {
        return Err(refusal(format!("{name} is not a workbook, so it has no sheet {sheet:?}")));
    }
    let mut chosen_sheet = None;
    if format == Format::Parquet {
        return Ok(Input { digest, watch, ..table::open_parquet(text, compressed, options, needs)? });
    } else if format == Format::Xlsx {
        (text, chosen_sheet) = table::as_csv(text, compressed, options, needs.threads.max(1))?;
    } else {
        encoding::decode(&mut text, encoding)?;
        lines::drop_final_ctrl_z(&mut text)?;
    }

    let Dialect { delimiter: comma, quote } = Dialect::default();
    let (mut skipped_lines, mut head) = match format {
        Format::Csv => {
            let preamble = lines::skip_preamble(&mut text, options.skip_lines)?;
            if let (None, Some(reason)) = (options.format, foreign::markup_refusal(text.peek(content::SAMPLE_SIZE)?)) {
                return Err(refusal(reason));
            }
            let delimiter = options.delimiter.map(Ok).or(preamble.delimiter).transpose()?;
            (preamble.lines, Head::of_records(&mut text, delimiter, options.quote.unwrap_or(quote), options, needs)?)
        }
        Format::Jsonl | Format::Json | Format::Xml => {
            (lines::skip(&mut text, options.skip_lines)?, Head::of_document(&mut text)?)
        }
        Format::Xlsx => (options.skip_lines, Head::of_records(&mut text, Some(comma), quote, options, needs)?),
        Format::Parquet | Format::Frame => unreachable!("a frame has no text"),
    };
    let mut title_lines = 0;
    let title = options.drops_title.then(|| Title::of(&head.text, format, head.dialect, head.delimiter_detected));
    if let Some(title) = title.flatten().filter(|title| title.is_plain) {
        lines::skip(&mut text, head.lines_above + title.text_lines)?;
        skipped_lines += head.lines_above + title.lines;
        title_lines = skipped_lines;
        let delimiter = (!head.delimiter_detected).then_some(head.dialect.delimiter);
        head = Head::of_records(&mut text, delimiter, head.dialect.quote, options, needs)?;
    }
    // The reader of workbooks has dropped theirs.
    if options.skip_footer > 0 && format != Format::Xlsx {
        let Head { dialect, .. } = head;
        Footer::new(options.skip_footer, format, dialect).drop_from(&mut text, options.max_record_size)?;
        Head { text: head.text, lines_above: head.lines_above, .. } = match format.is_table() {
            true => Head::of_records(&mut text, Some(dialect.delimiter), dialect.quote, options, needs)?,
            false => Head::of_document(&mut text)?,
        };
    }
    Ok(Input {
        name: String::new(),
        format,
        size: text.size(),
        offset: text.offset.filter(|_| format != Format::Xlsx),
        stretch: None,
        start: None,
        frame_width: 0,
        lossy: needs.lossy,
        source: text.into_source(),
        dialect: head.dialect,
        delimiter_detected: head.delimiter_detected,
        named_sheet: options.sheet.clone(),
        chosen_sheet,
        column_types: Vec::new(),
        keys: None,
        line_end: head.line_end,
        skipped_lines,
        title_lines,
        head: head.text,
        lines_above_head: head.lines_above,
        digest,
        watch,
    })
}

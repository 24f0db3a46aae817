//! A result's printouts: printouts.txt, or a file for each stream.
//!
//! Those have one line a printout. Where a printout has several lines, or looks like a stream's heading, printouts.json
//! says how long each is.

use std::io::{self, BufReader, Seek, Write};

use serde::Deserialize;
use shardpath_engine::Error;
use shardpath_storage::SpooledFile;

use crate::Location;
use crate::stored::{StoredFile, StoredFolder};

pub const PRINTOUTS: &str = "printouts.txt";
pub const LENGTHS: &str = "printouts.json";
const FORMAT: u32 = 1;
const HEADING: &str = "---- PRINTOUT: ";
const IN_MEMORY: usize = 256 << 10;

/// Printouts of one stream.
#[derive(Default)]
struct PrintStream<W> {
    name: String,
    text: W,
    /// Each with a comma before it.
    lengths: W,
}

/// The printouts of a stretch of lines, by stream in the order of their first.
#[derive(Default)]
pub struct PrintoutBatch {
    streams: Vec<PrintStream<Vec<u8>>>,
    needs_lengths: bool,
}

impl PrintoutBatch {
    pub fn push(&mut self, stream: &str, text: &str) {
        let stream = find_or_add(&mut self.streams, stream, Vec::new);
        stream.text.extend_from_slice(text.as_bytes());
        stream.text.push(b'\n');
        stream.lengths.push(b',');
        stream.lengths.extend_from_slice(itoa::Buffer::new().format(text.len()).as_bytes());
        self.needs_lengths |= memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some() || text.starts_with(HEADING);
    }
}

fn find_or_add<'s, W>(streams: &'s mut Vec<PrintStream<W>>, name: &str, new: impl Fn() -> W) -> &'s mut PrintStream<W> {
    let place = streams.iter().position(|stream| stream.name == name).unwrap_or_else(|| {
        streams.push(PrintStream { name: name.to_owned(), text: new(), lengths: new() });
        streams.len() - 1
    });
    &mut streams[place]
}

/// All printouts of a csvpath, which wait until its streams can be written one after the other.
#[derive(Default)]
pub struct Printouts {
    streams: Vec<PrintStream<SpooledFile>>,
    needs_lengths: bool,
}

impl Printouts {
    /// What does not fit in memory waits in `folder`.
    pub fn add(&mut self, printed: &PrintoutBatch, folder: &Location) -> io::Result<()> {
        self.needs_lengths |= printed.needs_lengths;
        printed.streams.iter().try_for_each(|PrintStream { name, text, lengths }| {
            let stream = find_or_add(&mut self.streams, name, || SpooledFile::near(IN_MEMORY, folder));
            let added = stream.text.write_all(text).and_then(|()| stream.lengths.write_all(lengths));
            added.map_err(|cause| folder.unwritable(cause))
        })
    }

    /// Writes the files through `append`, which takes a file's name and its next bytes.
    pub fn write(self, separate: bool, mut append: impl FnMut(&str, &[u8]) -> io::Result<()>) -> io::Result<()> {
        let (mut end, count) = (0, self.streams.len());
        for (place, PrintStream { name, mut text, mut lengths }) in self.streams.into_iter().enumerate() {
            let (file, start) = if separate {
                (format!("{name}.txt"), 0)
            } else {
                let heading = format!("{HEADING}{name}\n");
                append(PRINTOUTS, heading.as_bytes())?;
                (PRINTOUTS.to_owned(), end + heading.len() as u64)
            };
            end = start + text.stream_position()?;
            drain(&mut text, 0, |bytes| append(&file, bytes))?;
            if self.needs_lengths {
                let opening = if place == 0 { format!("{{\"format\": {FORMAT}, \"streams\": [") } else { ",".into() };
                let [name, file] = [name, file].map(serde_json::Value::from);
                let head =
                    format!("{opening}\n  {{\"name\": {name}, \"file\": {file}, \"start\": {start}, \"lengths\": [");
                append(LENGTHS, head.as_bytes())?;
                drain(&mut lengths, 1, |bytes| append(LENGTHS, bytes))?;
                append(LENGTHS, if place + 1 == count { b"]}\n]}\n" } else { b"]}" })?;
            }
        }
        Ok(())
    }
}

fn drain(spool: &mut SpooledFile, from: u64, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    spool.seek(io::SeekFrom::Start(from))?;
    let mut reader = BufReader::with_capacity(IN_MEMORY, spool);
    while let length @ 1.. = io::BufRead::fill_buf(&mut reader)?.len() {
        take(reader.buffer())?;
        io::BufRead::consume(&mut reader, length);
    }
    Ok(())
}

#[derive(Deserialize)]
struct PrintoutIndex {
    streams: Vec<IndexedStream>,
}

#[derive(Deserialize)]
struct IndexedStream {
    name: String,
    file: String,
    start: usize,
    lengths: Vec<usize>,
}

/// The printouts in a result's folder, by stream.
pub(super) fn read(home: &Location) -> Result<Vec<(String, Vec<String>)>, Error> {
    let text_of = |file: &Location| Ok(String::from_utf8_lossy(&file.read_bytes()?.unwrap_or_default()).into_owned());
    if let Some(PrintoutIndex { streams }) = home.join(LENGTHS).read_json()? {
        let cut = |IndexedStream { name, file, mut start, lengths }| {
            let file = home.within(&file)?;
            let text: String = text_of(&file)?;
            let printouts = lengths.into_iter().map(|length| {
                let printout = text.get(start..)?.get(..length)?.to_owned();
                start += length + 1;
                Some(printout)
            });
            Ok((
                name,
                printouts.collect::<Option<_>>().ok_or_else(|| file.fault(format!("it does not fit {LENGTHS}")))?,
            ))
        };
        return streams.into_iter().map(cut).collect();
    }
    let mut streams: Vec<(String, Vec<String>)> = Vec::new();
    for file in home.entries()? {
        let Some(stream) = file.name().strip_suffix(".txt").filter(|name| !name.starts_with("original")) else {
            continue;
        };
        let text: Result<String, Error> = text_of(&file);
        for (place, line) in text?.lines().enumerate() {
            match (line.strip_prefix(HEADING), streams.last_mut()) {
                (Some(name), _) if file.name() == PRINTOUTS => streams.push((name.to_owned(), Vec::new())),
                (_, Some((_, printouts))) if place > 0 => printouts.push(line.to_owned()),
                _ => streams.push((stream.to_owned(), vec![line.to_owned()])),
            }
        }
    }
    Ok(streams)
}

//! The first records of an input, for what must be settled before its shards run.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::mem;
use std::sync::PoisonError;

use shardpath_csv::split::{ScanOrigin, Shard, record_starts};
use shardpath_csv::{Source, Stored};
use shardpath_vm::Lines;

use super::{Layout, Records, ShownNumbers, first_lines};
use crate::input::{Input, ReadOptions};

/// How many records are shown, besides a header row and blank lines.
pub const FIRST_RECORDS: usize = 1000;
/// Fewer are shown if they do not end within so many bytes, or so many lines.
const MAX_BYTES: usize = 64 << 20;
const MAX_LINES: usize = 1 << 20;
/// Nor is a row of a table shown that is longer than this, as one with a quote that is never closed may be.
const LONGEST_ROW: usize = 4 << 20;
const FIRST_PEEK: usize = 64 << 10;

/// Shows the lines from line 0 to the last of the [`FIRST_RECORDS`], and leaves the input to be read from its start.
///
/// They end before any record that cannot be read. The run reports that one, if it gets so far.
pub(crate) fn first_records<T>(
    input: &mut Input,
    layout: &Layout,
    options: &ReadOptions,
    look: impl FnOnce(&dyn Lines) -> T,
) -> T {
    let text = match &input.start {
        None => first_text(&mut input.source, layout),
        Some(start) => {
            // All stretches of a text share it, so it is fetched once.
            let mut start = start.lock().unwrap_or_else(PoisonError::into_inner);
            let text = first_text(&mut start, layout).into_owned();
            *start = Source::Memory(text.clone());
            text.into()
        }
    };
    show(&text, layout, options, look)
}

/// As [`first_records`], where the numbers of a frame are shown too.
pub(crate) fn first_values<T>(
    input: &mut Input,
    layout: &Layout,
    options: &ReadOptions,
    look: impl FnOnce(&dyn Lines) -> T,
) -> T {
    let Source::Batches(batches) = &mut input.source else { return first_records(input, layout, options, look) };
    let text = first_lines(batches, layout.frame_width, FIRST_RECORDS + 1, MAX_BYTES, ShownNumbers::Printed);
    show(&text, layout, options, look)
}

/// As [`first_records`], for line 0 of a frame alone.
pub(crate) fn header_record<T>(
    input: &Input,
    layout: &Layout,
    options: &ReadOptions,
    look: impl FnOnce(&dyn Lines) -> T,
) -> T {
    show(input.head.as_bytes(), layout, options, look)
}

/// As [`first_records`], for the rest of a text from the `start` of a record below its header row.
pub(crate) fn records_from<T>(
    text: Stored,
    start: usize,
    layout: &Layout,
    options: &ReadOptions,
    look: impl FnOnce(&dyn Lines) -> T,
) -> T {
    show(&first_of(text, start, FIRST_RECORDS, layout), layout, options, look)
}

fn show<T>(text: &[u8], layout: &Layout, options: &ReadOptions, look: impl FnOnce(&dyn Lines) -> T) -> T {
    let mut records = Records::new(layout);
    records.shard = Shard::of_text(
        text,
        layout.dialect,
        layout.seeks_empty_rows,
        layout.lossy,
        [options.max_record_size, options.max_columns],
    );
    records.decode();
    look(&*records.lines())
}

fn first_of<'t>(text: Stored<'t>, start: usize, records: usize, layout: &Layout) -> Cow<'t, [u8]> {
    let start = start.min(text.len());
    match text {
        Stored::File(text) => peek(&mut (Box::new(text.part(start..text.len())) as _), records, layout).into(),
        Stored::Memory(text) => {
            let text = &text[start..text.len().min(start + MAX_BYTES)];
            text[..extent(text, text.len() < MAX_BYTES, records, layout).0].into()
        }
    }
}

fn first_text<'s>(source: &'s mut Source, layout: &Layout) -> Cow<'s, [u8]> {
    let records = FIRST_RECORDS + usize::from(layout.has_header_line());
    match source {
        Source::File(text) => first_of(Stored::File(text), 0, records, layout),
        Source::Memory(text) => first_of(Stored::Memory(text), 0, records, layout),
        Source::Stream(stream) => peek(stream, records, layout).into(),
        Source::Batches(batches) => {
            first_lines(batches, layout.frame_width, records, MAX_BYTES, ShownNumbers::AsZero).into()
        }
    }
}

/// The length of those of the first records that are whole in `start`, and whether no more are wanted.
fn extent(start: &[u8], is_all: bool, mut wanted: usize, layout: &Layout) -> (usize, bool) {
    let (mut length, longest) = (0, if layout.has_header_line() { LONGEST_ROW } else { MAX_BYTES });
    let ends = record_starts(start, ScanOrigin::RecordStart, 0, layout.dialect).chain(is_all.then_some(start.len()));
    for (end, lines) in ends.zip(1..) {
        if end - length > longest {
            return (length, true);
        }
        wanted -= usize::from(layout.dialect.content(&start[length..end]) >= layout.filled());
        length = end;
        if wanted == 0 || lines == MAX_LINES {
            return (length, true);
        }
    }
    (length, is_all || start.len() - length > longest)
}

/// Puts back all that it reads, and the error that it meets.
fn peek(stream: &mut Box<dyn Read + Send>, records: usize, layout: &Layout) -> Vec<u8> {
    let (mut unread, mut read, mut size) = (mem::replace(stream, Box::new(io::empty())), Vec::new(), FIRST_PEEK);
    let length = loop {
        let failure = unread.by_ref().take((size - read.len()) as u64).read_to_end(&mut read).err();
        let has_ended = failure.is_some() || read.len() < size;
        let (length, is_enough) = extent(&read, has_ended && failure.is_none(), records, layout);
        if has_ended {
            unread = Box::new(ReadEnd(failure));
        }
        if is_enough || has_ended || size == MAX_BYTES {
            break length;
        }
        size = MAX_BYTES.min(size * 2);
    };
    let first = read[..length].to_vec();
    *stream = Box::new(Cursor::new(read).chain(unread));
    first
}

/// The end of a stream, with the error that it ended in.
struct ReadEnd(Option<io::Error>);

impl Read for ReadEnd {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

#[cfg(test)]
mod tests {
    use shardpath_vm::Scratch;

    use super::*;
    use crate::frame::Frame;
    use crate::input::{Data, open};

    /// The number of lines shown, the first cell of the last, and what the input gives afterwards.
    fn shown(data: Data) -> (usize, String, io::Result<Vec<u8>>) {
        let options = ReadOptions::default();
        let mut input = open(data, &shardpath_host::LocalHost::of_process(), &options, Default::default()).unwrap();
        let layout = Layout::of(&mut input, false, 10, usize::MAX).unwrap();
        let (count, last) = first_records(&mut input, &layout, &options, |lines| {
            (lines.count(), lines.cell(lines.count() - 1, 0, &Scratch::default()).to_string())
        });
        let rest = match input.source {
            Source::Stream(mut stream) => {
                let mut text = Vec::new();
                stream.read_to_end(&mut text).map(|_| text)
            }
            Source::Memory(text) => Ok(text),
            _ => Ok(Vec::new()),
        };
        (count, last, rest)
    }

    fn records(count: usize, record: impl Fn(usize) -> String) -> Vec<u8> {
        (1..=count).map(record).collect::<String>().into_bytes()
    }

    #[test]
    fn shows_the_same_of_a_stream_and_leaves_all_to_be_read() {
        let filler = "x".repeat(200);
        let csv = [b"id,note\n".to_vec(), records(3000, |id| format!("{id},\"{filler}\n\"\r\n,\n"))].concat();
        let jsonl = records(3000, |id| format!("{{\"id\": {id}, \"note\": \"{filler}\"}}\n{{}}\n"));
        for (name, bytes, count) in [("a.csv", csv, 2000), ("a.jsonl", jsonl, 1999)] {
            let reader = Box::new(Cursor::new(bytes.clone()));
            for data in
                [Data::Bytes { name: name.into(), bytes: bytes.clone() }, Data::Reader { name: name.into(), reader }]
            {
                let (lines, last, rest) = shown(data);
                assert_eq!((lines, last.as_str()), (count, "1000"));
                assert!(rest.unwrap() == bytes);
            }
        }
    }

    #[test]
    fn leaves_a_fault_to_the_run() {
        let text = records(500, |id| format!("{id},{}\n", "x".repeat(100)));
        let reader =
            Box::new(Cursor::new([&text[..], b"501,"].concat()).chain(ReadEnd(Some(io::Error::other("lost")))));
        let (lines, last, rest) = shown(Data::Reader { name: "a.csv".into(), reader });
        assert_eq!((lines, last.as_str(), rest.unwrap_err().to_string().as_str()), (500, "500", "lost"));
        let (lines, last, _) = shown(Data::Bytes { name: "a.csv".into(), bytes: [&text[..], b"\xff\n7\n"].concat() });
        assert_eq!((lines, last.as_str()), (500, "500"));
    }

    #[test]
    fn takes_the_rows_of_a_frame_from_all_its_batches() {
        let ids = |first: usize| Vec::from_iter((first..first + 300).map(|id| id.to_string()));
        let batches = (0..5).map(|batch| Box::new(vec![ids(batch * 300 + 1)]) as _).collect();
        let (lines, last, _) = shown(Data::Frame { name: "a".into(), frame: Frame::new(vec!["id".into()], batches) });
        assert_eq!((lines, last.as_str()), (1001, "1000"));
    }
}

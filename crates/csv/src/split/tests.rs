use std::io::{self, Read, Write};
use std::sync::{Condvar, Mutex};

use proptest::prelude::*;
use shardpath_storage::FileText;

use super::*;
use crate::index::reference::{ExpectedIndex, ReferenceReading, read};
use crate::index::strategies::{awkward_text, seeded};

/// Gives a few bytes at a time, as a pipe may.
struct Trickle(io::Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(1 + self.0.position() as usize % 97);
        self.0.read(&mut buffer[..len])
    }
}

/// Calls a function for each read.
struct Scripted<F>(F);

impl<F: FnMut() -> io::Result<usize>> Read for Scripted<F> {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0()
    }
}

fn in_file(text: &[u8]) -> Source {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&[b"\"before", text, b"after"].concat()).unwrap();
    Source::File(FileText::new(file.into(), 7 + text.len()).part(7..7 + text.len()))
}

fn sources(text: &[u8]) -> [Source; 3] {
    [in_file(text), Source::Memory(text.to_vec()), Source::Stream(Box::new(Trickle(io::Cursor::new(text.to_vec()))))]
}

fn splitter(source: &mut Source, shard_size: usize, record_limit: usize) -> Splitter<'_> {
    Splitter::new(source, Dialect::default(), shard_size, record_limit, 2).unwrap()
}

/// The text of all the shards, and the error that ended them.
fn drain(mut source: Source, shard_size: usize, record_limit: usize) -> (String, Option<String>) {
    let splitter = splitter(&mut source, shard_size, record_limit);
    let (mut shard, mut cursor) = (Shard::default(), SplitCursor::default());
    let (mut text, mut error) = (String::new(), None);
    while splitter.claim(&mut shard) {
        assert_eq!(error, None);
        error = splitter.confirm(&mut shard, &mut cursor).err().map(|error| error.to_string());
        text.push_str(shard.text());
    }
    (text, error)
}

/// Holds every shard to the definition, and returns how many guesses were wrong.
fn check(text: &[u8], mut source: Source, shard_size: usize) -> usize {
    let ReferenceReading { records, layout: ExpectedIndex { empty_rows, .. }, .. } = read(text, Dialect::default());
    let last_filled = (0..records.len()).rfind(|&line| records[line].len > 0 && !empty_rows.contains(&(line as u32)));
    let last_data = records.iter().rposition(|record| record.len > 0);
    let mut splitter = splitter(&mut source, shard_size, DEFAULT_RECORD_LIMIT);
    splitter.seek_empty_rows(true);
    let (mut shard, mut cursor) = (Shard::default(), SplitCursor::default());
    let (mut shards, mut line, mut non_blank, mut byte, mut redone) = (0, 0, 0, 0, 0);
    while splitter.claim(&mut shard) {
        splitter.confirm(&mut shard, &mut cursor).unwrap();
        let held = line..line + shard.index().records();
        let end = records.get(held.end).map_or(text.len(), |record| record.start);
        assert_eq!(shard.number(), shards);
        assert_eq!(shard.text().as_bytes(), &text[byte..end]);
        assert_eq!(ExpectedIndex::from(shard.index()), read(&text[byte..end], Dialect::default()).layout);
        assert_eq!(shard.holds_last_data(), last_data.is_some_and(|last| held.contains(&last)));
        assert_eq!(shard.holds_last_filled(), last_filled.is_some_and(|last| held.contains(&last)));
        assert_eq!(shard.is_final(), held.contains(&(records.len() - 1)));
        if let Some(first) = records.get(line) {
            let text_line = first.line_breaks_before;
            let empty_rows = empty_rows.partition_point(|&row| (row as usize) < line) as u64;
            assert_eq!(
                shard.position(),
                Position { line: line as u64, non_blank, empty_rows, text_line, byte: byte as u64 }
            );
        }
        redone += usize::from(!held.is_empty() && shard.guess.is_none());
        non_blank += records[held.clone()].iter().filter(|record| record.len > 0).count() as u64;
        (shards, line, byte) = (shards + 1, held.end, end);
    }
    assert_eq!((line, cursor.position().non_blank), (records.len(), non_blank));
    assert!(splitter.shard_count().is_none_or(|count| count as u64 == shards));
    redone
}

fn assert_refused(text: &[u8], record_limit: usize, sound: &str, expected: &ReadError) {
    for shard_size in (1..=text.len()).chain([DEFAULT_SHARD_SIZE]) {
        for source in sources(text) {
            assert_eq!(drain(source, shard_size, record_limit), (sound.to_owned(), Some(expected.to_string())));
        }
    }
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn any_shard_size_gives_the_records_of_the_definition(text in awkward_text(80), size in 4..200usize) {
        for shard_size in [1, 2, 3, size, DEFAULT_SHARD_SIZE] {
            for source in sources(text.as_bytes()) {
                check(text.as_bytes(), source, shard_size);
            }
        }
    }

    #[test]
    fn the_first_fault_is_the_same_for_any_shard_size(
        text in awkward_text(60), spoilt in any::<prop::sample::Index>(), limit in 0..40usize,
    ) {
        let mut text = text.into_bytes();
        text.insert(spoilt.index(text.len() + 1), 0xff);
        let expected = drain(Source::Memory(text.clone()), DEFAULT_SHARD_SIZE, limit);
        prop_assert!(expected.1.is_some());
        for shard_size in [1, 2, 7, 50] {
            for source in sources(&text) {
                prop_assert_eq!(&drain(source, shard_size, limit), &expected);
            }
        }
    }
}

#[test]
fn guesses_hold_on_quoted_text() {
    let lines = [
        "7,\"The \"\"pro\"\" plan\",\"It broke, again.\r\nOrder unknown\r\n1,2,3\",open\r\n",
        "\"1\",\"\",\"two\nlines\",\"x\"\n",
        "1,\"ends in a line break\n\",2\n",
        "1,5\" pipe,6\",x\n",
        "a\"\"\"\"\"\"\"\"\"\"\"\"\"\"\n",
    ];
    for line in lines {
        let text = line.repeat(50_000 / line.len());
        assert_eq!(check(text.as_bytes(), in_file(text.as_bytes()), 499), 0, "{line}");
    }
}

#[test]
fn wrong_guesses_are_redone() {
    let lines_in_a_cell = format!("a,b\n1,\"{}\"\n2,3\n", "x,y\n".repeat(12_000));
    let ambiguous_quotes = "\",\n\",\",,\n\"\n".repeat(5_000);
    let one_long_line = format!("a\n{}\nb\n", "x".repeat(50_000));
    for text in [lines_in_a_cell, ambiguous_quotes, one_long_line] {
        let [in_file, _, streamed] = sources(text.as_bytes());
        assert!(check(text.as_bytes(), in_file, 1009) > 0);
        check(text.as_bytes(), streamed, 1009);
    }
}

#[test]
fn invalid_utf8_is_refused_with_the_line_of_the_byte() {
    let text = b"a\r\n\"b\nc\"\r\"d\r\ne\xe9\"\nf\xff\n";
    assert_refused(text, 100, "a\r\n\"b\nc\"\r", &ReadError::InvalidUtf8 { text_line: 5 });
    assert_refused(b"a\n\xc3", 100, "a\n", &ReadError::InvalidUtf8 { text_line: 2 });
}

#[test]
fn a_record_over_the_limit_is_refused_with_its_line() {
    let sound = "12345\r\n\"1\n2\"\r12345\r";
    for rest in ["123456\n7\n", "123456", "\"never\nclosed\nat\nall\n"] {
        let error = ReadError::RecordTooLong { text_line: 5, limit: 5 };
        assert_refused(format!("{sound}{rest}").as_bytes(), 5, sound, &error);
    }
}

#[test]
fn a_limit_beyond_32_bit_offsets_is_refused() {
    let mut source = Source::Memory(Vec::new());
    let refusal = Splitter::new(&mut source, Dialect::default(), 1, MAX_RECORD_LIMIT + 1, 1).err();
    assert!(matches!(refusal, Some(ReadError::LimitTooLarge(_))));
}

#[test]
fn shards_claimed_before_a_fault_confirm_as_empty() {
    let mut source = Source::Memory(b"\xff\na\n".to_vec());
    let splitter = splitter(&mut source, 2, 100);
    let (mut first, mut second, mut cursor) = (Shard::default(), Shard::default(), SplitCursor::default());
    assert!(splitter.claim(&mut first) && splitter.claim(&mut second));
    assert!(splitter.confirm(&mut first, &mut cursor).is_err());
    splitter.confirm(&mut second, &mut cursor).unwrap();
    assert_eq!((second.text(), second.is_final()), ("", false));
}

#[test]
fn a_failing_stream_keeps_its_message_and_its_whole_records() {
    for shard_size in [1, 4, 100] {
        let stream = b"a\nb\nc".chain(Scripted(|| Err(io::Error::other("the gzip data is cut short"))));
        let expected = ("a\nb\n".to_owned(), Some("the gzip data is cut short".to_owned()));
        assert_eq!(drain(Source::Stream(Box::new(stream)), shard_size, 100), expected);
    }
}

#[test]
fn a_panicking_stream_is_not_taken_for_its_end() {
    let stream = b"a\n".chain(Scripted(|| panic!("a fault in a decoder")));
    assert!(drain(Source::Stream(Box::new(stream)), 100, 100).1.is_some());
}

#[test]
fn an_endless_record_is_refused() {
    let error = ReadError::RecordTooLong { text_line: 1, limit: 10_000 };
    assert_eq!(drain(Source::Stream(Box::new(io::repeat(b'a'))), 16, 10_000).1, Some(error.to_string()));
}

#[test]
fn a_blocked_stream_holds_up_neither_close_nor_drop() {
    let (reader, _writer) = io::pipe().unwrap();
    let mut source = Source::Stream(Box::new(reader));
    let splitter = splitter(&mut source, 100, 100);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| splitter.claim(&mut Shard::default()));
        splitter.close();
        assert!(!waiting.join().unwrap());
    });
}

#[test]
fn the_last_data_is_known_before_megabytes_of_blank_lines() {
    let blank_lines = "\r\n".repeat(2_200_000);
    for (after, is_last) in [("", true), ("b", false)] {
        let text = format!("a\n{blank_lines}{after}").into_bytes();
        for mut source in [in_file(&text), Source::Stream(Box::new(io::Cursor::new(text)))] {
            let splitter = splitter(&mut source, 1000, 100);
            let (mut shard, mut cursor) = (Shard::default(), SplitCursor::default());
            for expected in [is_last, false] {
                assert!(splitter.claim(&mut shard));
                splitter.confirm(&mut shard, &mut cursor).unwrap();
                assert_eq!((shard.holds_last_data(), shard.is_final()), (expected, false));
                assert!(shard.text().ends_with("\r\n\r\n"));
            }
        }
    }
}

#[test]
fn parallel_workers_get_every_record_once() {
    let text = "1,\"two\nlines\",é\r\n\n".repeat(500);
    for mut source in sources(text.as_bytes()) {
        let splitter = splitter(&mut source, 50, 100);
        let (turn, turn_passed) = (Mutex::new((0, SplitCursor::default(), String::new())), Condvar::new());
        let work = || {
            let mut shard = Shard::default();
            while splitter.claim(&mut shard) {
                let mut turn = turn_passed.wait_while(turn.lock().unwrap(), |turn| turn.0 != shard.number()).unwrap();
                splitter.confirm(&mut shard, &mut turn.1).unwrap();
                turn.2.push_str(shard.text());
                turn.0 += 1;
                turn_passed.notify_all();
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(work);
            }
        });
        assert_eq!(turn.into_inner().unwrap().2, text);
    }
}

#[test]
fn very_short_lines_get_smaller_shards() {
    for (length, shards) in [(8, 16), (32, 6)] {
        let text = format!("{:1$}\n", 0, length - 1).repeat((3 << 20) / length);
        for mut source in [in_file(text.as_bytes()), Source::Memory(text.clone().into())] {
            assert_eq!(splitter(&mut source, DEFAULT_SHARD_SIZE, 100).shard_count(), Some(shards));
            assert_eq!(drain(source, DEFAULT_SHARD_SIZE, 100), (text.clone(), None));
        }
    }
}

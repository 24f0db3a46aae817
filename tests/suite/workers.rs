//! A worker that fails ends the run with its error, and leaves no other waiting.

use std::io;
use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::time::Duration;

use shardpath::input::Data;
use shardpath::{CompileOptions, Error, Language, Output, Piece, Rules, RunOptions, Step};

const LINES: u64 = 60;

#[derive(Debug, Clone, Copy)]
enum Failure {
    PanicWhilePreparing,
    PanicWhileWriting,
    ErrorWhileWriting,
}

struct FailsAt(u64, Failure);

impl Output for FailsAt {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        piece.findings.iter().find(|finding| finding.line == self.0)?;
        // Unlike `panic!`, this prints nothing and takes no backtrace.
        let panic = || -> ! { std::panic::resume_unwind(Box::new("planned failure")) };
        match self.1 {
            Failure::PanicWhilePreparing => panic(),
            Failure::PanicWhileWriting => Some(Box::new(move || panic())),
            Failure::ErrorWhileWriting => Some(Box::new(|| Err(io::Error::other("planned failure")))),
        }
    }
}

fn error_of(data: Data, threads: usize, output: FailsAt) -> Error {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let source = r#"$[*][ counter() print("seen") ]"#;
        let rules = Rules::compile("rules", source, Language::CsvPath, &CompileOptions::default()).unwrap();
        let options = RunOptions { threads: NonZeroUsize::new(threads), shard_size: 2, ..RunOptions::default() };
        sender.send(shardpath::run(&rules, Some(data), &options, &[&output]))
    });
    receiver.recv_timeout(Duration::from_secs(120)).expect("the run ends").expect_err("the run fails")
}

#[test]
fn an_output_that_fails_ends_the_run() {
    for failure in [Failure::PanicWhilePreparing, Failure::PanicWhileWriting, Failure::ErrorWhileWriting] {
        for (threads, line) in [1, 2, 3, 8].into_iter().flat_map(|threads| [0, 17, LINES - 1].map(|at| (threads, at))) {
            let bytes = b"1\n".repeat(LINES as usize);
            // It is longer than what is read on opening, so it stays a stream.
            let reader = Box::new(io::Cursor::new(bytes.repeat(200)));
            for data in [Data::Bytes { name: "data".into(), bytes }, Data::Reader { name: "data".into(), reader }] {
                let error = error_of(data, threads, FailsAt(line, failure));
                assert!(error.to_string().contains("planned failure"), "{failure:?} on {threads} threads: {error}");
                assert_eq!(matches!(error, Error::Output(_)), matches!(failure, Failure::ErrorWhileWriting));
            }
        }
    }
}

#[test]
fn a_reader_that_panics_is_no_end_of_the_data() {
    struct Panics;
    impl io::Read for Panics {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            std::panic::resume_unwind(Box::new(()))
        }
    }
    let lines = format!("1,{}\n", "x".repeat(100)).repeat(200);
    let reader = Box::new(io::Read::chain(io::Cursor::new(lines), Panics));
    let error =
        error_of(Data::Reader { name: "data".into(), reader }, 3, FailsAt(u64::MAX, Failure::ErrorWhileWriting));
    assert_eq!(error.to_string(), "data: the reader of the input failed");
}

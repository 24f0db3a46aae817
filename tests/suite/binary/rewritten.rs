//! A run on a file that is being rewritten ends, and in good order.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use shardpath::input::Data;
use shardpath::{CompileOptions, Error, Language, Output, OutputEvent, Rules, RunOptions};
use shardpath_compiler::csvpath::registry;

use super::{Ended, Folder};

const RUNS: usize = 200;

/// Two texts of one length under this header, whose characters, cells and quotes never line up.
fn versions(header: &str) -> [Vec<u8>; 2] {
    [("", "naïve é ", 30), ("\"", "日本語😀,\n", 17)].map(|(quote, word, count)| {
        let cell = |number| format!("{quote}{}{number}{quote}", word.repeat(count));
        let line = |number| (vec![cell(number); header.split(',').count()].join(",") + "\n").into_bytes();
        format!("{header}\n").bytes().chain((0..).flat_map(line)).take(270_000).collect()
    })
}

/// Is told of the first lines that are written, and so changes the file while the run is surely under way.
struct Meddler<F>(F);

impl<F: Fn() + Sync> Output for Meddler<F> {
    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Lines { .. } => {
                self.0();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

#[test]
fn every_function_survives_a_file_that_is_being_rewritten() {
    let entries: Vec<_> = registry::entries().collect();
    let mut refused = 0;
    for (run, entry) in entries.iter().cycle().take(RUNS.max(entries.len())).enumerate() {
        let (files, folder) = (entry.example.files(), Folder::with(&entry.example.files()));
        let ((name, data), is_over) = (files[0], AtomicBool::new(false));
        let versions = versions(data.lines().next().unwrap_or("a"));
        folder.write(name, &versions[0]);
        folder.write("rules", format!("$[*][ print(\"$.headers.0\") ]\n---- CSVPATH ----\n{}", entry.example.0));
        let file = File::options().write(true).open(folder.path(name)).unwrap();
        let arguments = format!("validate rules {name} --report report.json --threads 2 --shard-size 16K");
        let mut child = folder.command(&arguments).spawn().unwrap();
        let mut output = child.stdout.take().unwrap();
        // A file that changes while it is opened is refused before any rule runs, so the changes wait for output.
        _ = output.read(&mut [0]);
        let ended: Ended = thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut output, &mut io::sink()));
            scope.spawn(|| {
                for version in versions.iter().rev().cycle().take_while(|_| !is_over.load(Relaxed)) {
                    file.set_len(if run % 5 == 0 { 100_000 } else { version.len() as u64 }).unwrap();
                    file.write_all_at(version, 0).unwrap();
                    thread::sleep(Duration::from_micros(200));
                }
            });
            let ended = child.wait_with_output();
            is_over.store(true, Relaxed);
            ended.unwrap().into()
        });
        assert!(ended.status <= 2 && !ended.err.contains("internal error"), "{}: {ended:?}", entry.names[0]);
        refused += usize::from(ended.err.contains("while it was being read"));
    }
    assert!(refused > RUNS / 2, "only {refused} runs met a change");
}

#[test]
fn a_library_survives_a_file_that_shrinks_without_a_signal_handler() {
    let handler = || {
        // SAFETY: zeroes are a valid `sigaction`, and the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGBUS, std::ptr::null(), &mut action);
            action.sa_sigaction
        }
    };
    let (folder, before) = (Folder::with(&[]), handler());
    folder.write("data.csv", &versions("a,b")[0]);
    let collecting = CompileOptions { collect: true, ..CompileOptions::default() };
    let rules = Rules::compile("rules", "$[*][ upper(#a) ]", Language::CsvPath, &collecting).unwrap();
    let options = RunOptions { shard_size: 4096, ..RunOptions::default() };
    let truncate = Meddler(|| drop(File::create(folder.path("data.csv"))));
    let ran = shardpath::run(&rules, Some(Data::Path(folder.path("data.csv"))), &options, &[&truncate]);
    assert!(matches!(&ran, Err(Error::Input(refusal)) if refusal.to_string().contains("shrank")), "{ran:?}");
    assert_eq!(handler(), before);
}

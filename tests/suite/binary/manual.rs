//! The commands of the README and the manual work, and say what the pages show.
//!
//! Each page runs from top to bottom in a folder of its own, which has `corpora/` and the files of `tests/manual/`.
//!
//! | fenced block | is |
//! | --- | --- |
//! | `sh` | commands, which must reach a verdict. A plain block right after it is what the last one says |
//! | `console` | commands after `$ `, each followed by what it says |
//! | a language and a name, as in `csv orders.csv` | a file for later commands |
//! | any other, such as `text` for a synopsis | not run |

use std::fs;
use std::path::Path;
use std::process::Command;

use fancy_regex::Regex;
use walkdir::WalkDir;

use super::{Ended, Folder};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

enum Step<'p> {
    File { name: &'p str, text: &'p str },
    Command { line: &'p str, says: Option<&'p str> },
}

fn steps(page: &str) -> Vec<Step<'_>> {
    let parts: Vec<&str> = page.split("```").collect();
    let mut steps = Vec::new();
    for at in (1..parts.len()).step_by(2) {
        let (info, text) = parts[at].split_once('\n').expect("a fence has a line to itself");
        match (info, info.split_once(' ')) {
            ("sh", _) => {
                let next = parts.get(at + 2).filter(|_| parts[at + 1].trim().is_empty());
                let (shown, last) = (next.and_then(|block| block.strip_prefix('\n')), text.lines().count() - 1);
                let command = |(place, line)| Step::Command { line, says: shown.filter(|_| place == last) };
                steps.extend(text.lines().enumerate().map(command));
            }
            ("console", _) => {
                let mut starts: Vec<usize> = text.match_indices("$ ").map(|(start, _)| start).collect();
                starts.retain(|&start| start == 0 || text[..start].ends_with('\n'));
                starts.push(text.len());
                let exchanges = starts.windows(2).filter_map(|pair| text[pair[0] + 2..pair[1]].split_once('\n'));
                steps.extend(exchanges.map(|(line, says)| Step::Command { line, says: Some(says) }));
            }
            (_, Some((_, name))) => steps.push(Step::File { name, text }),
            _ => {}
        }
    }
    steps
}

/// The line for the shell, unless it runs another tool or names a server.
fn runnable(line: &str) -> Option<String> {
    let through_cargo = ["cargo run -- ", "cargo run --release -- "].iter().find_map(|start| line.strip_prefix(start));
    let line = through_cargo.map_or(line.to_owned(), |arguments| format!("shardpath {arguments}"));
    let is_ours = ["shardpath ", "cat ", "mkdir "].iter().any(|start| line.starts_with(start));
    (is_ours && !line.replace("file://", "").contains("://")).then_some(line)
}

/// The text without the times of a project's runs.
fn timeless(text: &str) -> String {
    let time = Regex::new(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d(_\d+)?|(?m:^)\d{4}-\d\d-\d\d \d\d:\d\d:\d\d").unwrap();
    time.replace_all(text, "TIME").into_owned()
}

fn with_fixtures() -> Folder {
    let folder = Folder::with(&[]);
    for (from, to) in [("corpora", "corpora"), ("tests/manual", "")] {
        let from = Path::new(ROOT).join(from);
        for file in WalkDir::new(&from).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
            let name = Path::new(to).join(file.path().strip_prefix(&from).unwrap());
            folder.write(name.to_str().unwrap(), fs::read(file.path()).unwrap());
        }
    }
    folder
}

/// Runs a page, and gives for each of its commands what is wrong with it, if anything.
fn outcomes(page: &Path) -> Vec<Result<(), String>> {
    let (text, folder) = (fs::read_to_string(page).unwrap(), with_fixtures());
    let (mut here, mut outcomes) = (folder.path(""), Vec::new());
    for step in steps(&text) {
        match step {
            Step::File { name, text } => folder.write(name, text),
            // An absolute path stands for the reader's own folder.
            Step::Command { line, .. } if line.starts_with("cd /") => {}
            Step::Command { line, .. } if line.starts_with("cd ") => here.push(&line[3..]),
            Step::Command { line, says } => {
                let Some(line) = runnable(line) else { continue };
                let script = format!("exec 2>&1; shardpath() {{ \"$0\" \"$@\"; }}; {line}");
                let mut shell = Command::new("sh");
                shell.args(["-c", &script, env!("CARGO_BIN_EXE_shardpath")]);
                let Ended { status, out, .. } =
                    shell.current_dir(&here).env("HOME", folder.path("")).output().unwrap().into();
                let holds = says.map_or(status <= 1, |says| timeless(&out) == timeless(says));
                outcomes.push(holds.then_some(()).ok_or(format!("{}: {line}\nstatus {status}\n{out}", page.display())));
            }
        }
    }
    outcomes
}

#[test]
fn every_command_works_as_shown() {
    let manual = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        manual.filter(|path| path.extension() == Some("md".as_ref())).chain([Path::new(ROOT).join("README.md")]);
    let outcomes: Vec<_> = pages.flat_map(|page| outcomes(&page)).collect();
    assert!(outcomes.len() > 30, "only {} commands were found", outcomes.len());
    let wrong: Vec<String> = outcomes.into_iter().filter_map(Result::err).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

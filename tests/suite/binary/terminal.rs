//! What only a terminal gets: colour, a progress bar, and no control character of the data, the rules or a file's name.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::process::{Child, Command};
use std::ptr::null_mut;

use super::{Folder, ORDERS};

/// An escape sequence, the same in eight bits, a bell, a backspace and a change of direction.
const COMMANDS: &str = "\x1b[2J\u{9b}2J\x07\x08\u{202e}";

/// Starts a command on a terminal, and gives the screen.
fn start(mut command: Command) -> (Child, File) {
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: the pointers are to locals or null, and on success nothing else owns the two descriptors.
    let [screen, terminal] = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut terminal, null_mut(), null_mut(), null_mut()), 0);
        [screen, terminal].map(|descriptor| File::from_raw_fd(descriptor))
    };
    (command.env("TERM", "xterm").stdout(terminal.try_clone().unwrap()).stderr(terminal).spawn().unwrap(), screen)
}

fn shown(folder: &Folder, arguments: &str) -> String {
    until_the_end(start(folder.command(arguments)))
}

fn until_the_end((mut child, mut screen): (Child, File)) -> String {
    let mut bytes = Vec::new();
    // Linux tells of the end with an error.
    _ = screen.read_to_end(&mut bytes);
    child.wait().unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn control_characters_are_spelled_out() {
    let (data, rules) = (format!("data{COMMANDS}.csv"), format!("rules{COMMANDS}"));
    let folder = Folder::with(&[
        (&data, &format!("name,mark{COMMANDS}\r\nkit{COMMANDS},1\r\n")),
        (&rules, r#"$[1*][ print("$.headers.name") error("bad $.headers.name") int(#name) #mark == 1 ]"#),
        ("all", "$[*][ yes() ]"),
        ("wrong", &format!("$[*][ nosuch(\"{COMMANDS}\") ]")),
        ("schema.csvs", "version 1.2\n@noHeader\nname: is(\"x\")\nmark:"),
        ("ruleset.json", r#"{"rules": []}"#),
    ]);
    for arguments in [
        format!("validate {rules} {data}"),
        format!("validate {rules} {data} --report -"),
        format!("validate {rules} {data} {data} absent{COMMANDS} --show-errors 0 --report out{COMMANDS}"),
        format!("validate {rules} {data} --rejects -"),
        format!("collect all {data}"),
        format!("collect all {data} -o /dev/stdout"),
        format!("collect all {data} -o {data}"),
        format!("collect all {data} {data} -o out"),
        format!("validate all absent{COMMANDS}"),
        format!("validate wrong {data}"),
        format!("check {rules} {data}"),
        format!("check {rules} {data} --format json"),
        format!("explain {rules} {data}"),
        format!("bench {rules} {data} --runs 1"),
        format!("csv-validator {data} schema.csvs"),
        format!("csv-validator {data} wrong"),
        format!("csv-sanity {data} -o -"),
    ] {
        let text = shown(&folder, &arguments);
        assert!(text.contains("2J"), "{arguments:?} shows none of the text: {text:?}");
        let raw = ["\x1b[2J", "\u{9b}", "\x07", "\x08", "\u{202e}"];
        assert!(!raw.iter().any(|raw| text.contains(raw)), "{arguments:?} shows {text:?}");
    }
}

#[test]
fn colour_follows_no_color() {
    let folder = Folder::with(&ORDERS);
    let [plain, coloured] = ["1", ""].map(|no_color| {
        let mut command = folder.command("validate orders.csvpath orders.csv");
        command.env("NO_COLOR", no_color);
        until_the_end(start(command))
    });
    assert_eq!(plain.replace("\r\n", "\n"), folder.run("validate orders.csvpath orders.csv").err);
    assert!(coloured.contains("\x1b[31mINVALID\x1b[0m"), "{coloured:?}");
}

#[test]
fn a_long_run_shows_its_speed_until_it_ends() {
    let folder = Folder::with(&[("r", "$[1*][ yes() ]")]);
    let (mut child, mut screen) = start(folder.command("validate r - --shard-size 1K"));
    let mut data = child.stdin.take().unwrap();
    data.write_all("1\n".repeat(20_000).as_bytes()).unwrap();
    let (mut seen, mut bytes) = (String::new(), [0; 256]);
    while !seen.contains("B/s") {
        let length = screen.read(&mut bytes).unwrap();
        seen += &String::from_utf8_lossy(&bytes[..length]);
    }
    drop(data);
    let rest = until_the_end((child, screen));
    assert!(rest.contains("19999 lines scanned") && rest.ends_with("\x1b[2K"), "{rest:?}");
}

#[test]
fn what_goes_to_a_pipe_is_exact() {
    let line = format!("kit{COMMANDS}x\n");
    let folder = Folder::with(&[("data.csv", &line), ("rules", r#"$[*][ print("$.headers.0") ]"#)]);
    for command in ["collect", "validate"] {
        assert_eq!(folder.run(&format!("{command} rules data.csv")).exits(0).out, line);
    }
}

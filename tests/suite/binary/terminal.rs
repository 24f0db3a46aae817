//! No control character from a cell, a header, the rules or a file's name reaches a terminal.

use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::ptr::null_mut;

use super::Folder;

/// An escape sequence, the same in eight bits, a bell, a backspace and a change of direction.
const COMMANDS: &str = "\x1b[2J\u{9b}2J\x07\x08\u{202e}";

/// All that a command shows on a terminal.
fn shown(folder: &Folder, arguments: &str) -> String {
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: the pointers are to locals or null, and on success nothing else owns the two descriptors.
    let [mut screen, terminal] = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut terminal, null_mut(), null_mut(), null_mut()), 0);
        [screen, terminal].map(|descriptor| File::from_raw_fd(descriptor))
    };
    let mut child = folder.command(arguments).stdout(terminal.try_clone().unwrap()).stderr(terminal).spawn().unwrap();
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
        format!("collect all {data}"),
        format!("collect all {data} -o /dev/stdout"),
        format!("collect all {data} -o {data}"),
        format!("collect all {data} {data}"),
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
fn what_goes_to_a_pipe_is_exact() {
    let line = format!("kit{COMMANDS}x\n");
    let folder = Folder::with(&[("data.csv", &line), ("rules", r#"$[*][ print("$.headers.0") ]"#)]);
    for command in ["collect", "validate"] {
        assert_eq!(folder.run(&format!("{command} rules data.csv")).exits(0).out, line);
    }
}

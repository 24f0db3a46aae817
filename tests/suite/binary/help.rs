//! `--help`, the completions and the man page.

use super::Folder;

#[test]
fn help_ends_with_examples_and_the_exit_status() {
    let help = Folder::with(&[]).run("check --help").exits(0).out;
    insta::assert_snapshot!(&help[help.find("Examples:").unwrap()..]);
}

#[test]
fn completions_know_commands_options_and_their_values() {
    for shell in ["bash", "zsh", "fish"] {
        Folder::with(&[]).run(&format!("completions {shell}")).exits(0).prints(&["infer", "skip-lines", "csv-schema"]);
    }
    Folder::with(&[]).run("completions cmd").exits(2).tells(&["powershell"]);
}

#[test]
fn the_man_page_has_every_command_with_options_and_examples() {
    let folder = Folder::with(&[]);
    let page =
        folder.run("man").exits(0).prints(&[".TH shardpath 1", r"\-\-random", "shardpath functions between"]).out;
    let help = folder.run("--help").out;
    let commands =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let missing = commands.filter(|name| !page.contains(&format!(".SH \"SHARDPATH {}\"", name.to_uppercase())));
    assert_eq!(missing.collect::<Vec<_>>(), ["help"]);
}

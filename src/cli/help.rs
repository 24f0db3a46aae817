//! The examples of each command, the shell completions and the man page. All come from the one definition.

use std::io::{self, Write};

use clap::builder::StyledStr;
use clap::{Args, Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use shardpath::Error;

use super::inspect::show;
use super::{Arguments, ExitStatus};

/// What an example is for, and its command line.
type HelpExample = (&'static str, &'static str);

/// By command, as it is typed.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &[HelpExample])] = &[
    ("shardpath", &[
        ("Write first rules for a file", "shardpath infer orders.csv -o orders.csvpath"),
        ("Check another file against them", "shardpath validate orders.csvpath tonight.csv"),
        ("See a command's options and examples", "shardpath help validate"),
    ]),
    ("shardpath validate", &[
        ("Check a file", "shardpath validate orders.csvpath orders.csv"),
        ("Check a night's files, and write a page to send back", "shardpath validate orders.csvpath incoming/ --html report.html --errors errors.csv"),
        ("Part the good rows from the bad", "shardpath validate orders.csvpath orders.csv --accepted good.csv --rejects bad.csv"),
        ("Compare with last night, and let one row in a thousand be wrong", "shardpath validate orders.csvpath orders.csv --previous monday.csv --tolerate 0.1%"),
        ("Check against a CSV Schema in a CI job", "shardpath validate letters.csvs 'data/*.csv' --quiet --max-errors 100 --junit junit.xml"),
    ]),
    ("shardpath collect", &[
        ("Show the header and the lines that match", "shardpath collect late.csvpath orders.csv --header"),
        ("Part a file in two, compressing one", "shardpath collect late.csvpath orders.csv -o late.csv --unmatched rest.csv.gz"),
        ("Convert the lines that match, with the types of the rules", "shardpath collect late.csvpath orders.csv -o late.parquet"),
        ("Clean a file with a csv-sanity ruleset", "shardpath collect ruleset.json members.csv -o clean.csv"),
    ]),
    ("shardpath sample", &[
        ("Show the header and the first ten lines", "shardpath sample orders.csv.gz -n 10"),
        ("Keep the same thousand random lines every time", "shardpath sample orders.csv -n 1000 --random --seed 7 -o small.csv"),
    ]),
    ("shardpath infer", &[
        ("Write a csvpath to start from", "shardpath infer orders.csv -o orders.csvpath"),
        ("Show a CSV Schema for a sheet of a workbook", "shardpath infer book.xlsx --sheet Orders --language csv-schema"),
    ]),
    ("shardpath check", &[
        ("Find mistakes, and headers that the file lacks", "shardpath check orders.csvpath orders.csv"),
        ("Fail a CI job on any warning", "shardpath check orders.csvpath --deny-warnings --format json"),
    ]),
    ("shardpath test", &[
        ("Test every csvpath in a folder", "shardpath test rules/"),
    ]),
    ("shardpath init", &[
        ("Start a project here", "shardpath init"),
    ]),
    ("shardpath files", &[
        ("Register tonight's file", "shardpath files add acme drop/invoices.csv"),
    ]),
    ("shardpath files add", &[
        ("Register a file, kept by year and month", "shardpath files add acme drop/invoices.csv --template :year/:month/:filename"),
        ("Register every data file in a folder as a version of one name", "shardpath files add acme drop/"),
    ]),
    ("shardpath files list", &[
        ("See what has arrived", "shardpath files list"),
    ]),
    ("shardpath files show", &[
        ("See every version", "shardpath files show acme"),
        ("Ask what arrived today", "shardpath files show '$acme.files.:today' --format json"),
    ]),
    ("shardpath files remove", &[
        ("Delete a name", "shardpath files remove acme"),
    ]),
    ("shardpath paths", &[
        ("Load a group of csvpaths", "shardpath paths add checks checks.csvpaths"),
    ]),
    ("shardpath paths add", &[
        ("Load a folder of rules as one group", "shardpath paths add checks rules/"),
        ("Load a CSV Schema as a group", "shardpath paths add letters letters.csvs"),
        ("Add to a group", "shardpath paths add checks totals.csvpath --append"),
        ("Load the groups that a JSON file lists", "shardpath paths add groups.json"),
    ]),
    ("shardpath paths list", &[
        ("See the groups", "shardpath paths list"),
    ]),
    ("shardpath paths show", &[
        ("Print one csvpath of a group", "shardpath paths show 'checks#totals'"),
    ]),
    ("shardpath paths remove", &[
        ("Delete a group", "shardpath paths remove checks"),
    ]),
    ("shardpath run", &[
        ("Register a file and check it", "shardpath run checks acme --add drop/invoices.csv"),
        ("Check each of today's files, keeping no lines", "shardpath run checks '$acme.files.:today' --fast-forward"),
        ("Run on what another run collected", "shardpath run totals '$checks.results.:last.clean'"),
    ]),
    ("shardpath runs", &[
        ("See the latest run of a group", "shardpath runs show checks"),
    ]),
    ("shardpath runs list", &[
        ("Ask what passed today", "shardpath runs list '$checks.results.:today' --format json"),
    ]),
    ("shardpath runs show", &[
        ("See a group's first run of March", "shardpath runs show '$checks.results.2025-03:first'"),
    ]),
    ("shardpath runs summary", &[
        ("See whether a feed has got worse this week", "shardpath runs summary checks --since 7d"),
    ]),
    ("shardpath runs rebuild", &[
        ("List the runs that were restored from a backup", "shardpath runs rebuild"),
    ]),
    ("shardpath runs prune", &[
        ("Delete runs after 90 days, but keep each group's last three", "shardpath runs prune --older-than 90d --keep 3 --yes"),
    ]),
    ("shardpath resolve", &[
        ("Find the lines that the latest run collected", "shardpath resolve '$checks.results.:last.clean:data'"),
    ]),
    ("shardpath csv-validator", &[
        ("Check a listing and the files that it names", "shardpath csv-validator --path file:///T:=/mnt/scans letters.csv letters.csvs"),
    ]),
    ("shardpath csv-sanity", &[
        ("Clean a file, and list the rejected cells", "shardpath csv-sanity members.csv -r ruleset.json -o clean.csv -e errors.csv"),
    ]),
    ("shardpath explain", &[
        ("See which rules run in parallel", "shardpath explain orders.csvpath orders.csv"),
    ]),
    ("shardpath bench", &[
        ("Compare two versions of the rules", "shardpath bench old.csvpath new.csvpath orders.csv"),
        ("Fail if the rules have become 5% slower", "shardpath bench orders.csvpath orders.csv --baseline good.json --tolerance 5"),
    ]),
    ("shardpath functions", &[
        ("List all functions", "shardpath functions"),
        ("Describe one", "shardpath functions between"),
    ]),
    ("shardpath completions", &[
        ("Install them for bash", "shardpath completions bash > ~/.local/share/bash-completion/completions/shardpath"),
        ("Install them for fish", "shardpath completions fish > ~/.config/fish/completions/shardpath.fish"),
    ]),
    ("shardpath man", &[
        ("Read it", "shardpath man | man -l -"),
        ("Install it", "shardpath man > ~/.local/share/man/man1/shardpath.1"),
    ]),
];

fn examples(path: &str) -> &'static [HelpExample] {
    EXAMPLES.iter().find(|(command, _)| *command == path).map_or(&[], |(_, examples)| examples)
}

/// The definition of the command line, with the examples in its help.
pub(super) fn command() -> Command {
    with_examples(Arguments::command(), "")
}

fn with_examples(command: Command, parent: &str) -> Command {
    let (path, heading) = (path_of(&command, parent), *command.get_styles().get_header());
    let lines = examples(&path).iter().map(|(purpose, line)| format!("\n  # {purpose}\n  {line}\n"));
    let rest = command.get_after_help().map(|rest| format!("\n{rest}")).unwrap_or_default();
    let text = format!("{heading}Examples:{heading:#}{}{rest}", lines.collect::<String>());
    command.after_help(StyledStr::from(text)).mut_subcommands(|subcommand| with_examples(subcommand, &path))
}

fn path_of(command: &Command, parent: &str) -> String {
    format!("{parent} {}", command.get_name()).trim_start().to_owned()
}

/// The command and all below it, each as it is typed.
fn family<'c>(command: &'c Command, parent: &str) -> Vec<(String, &'c Command)> {
    let path = path_of(command, parent);
    let below = command.get_subcommands().filter(|below| !below.is_hide_set()).flat_map(|below| family(below, &path));
    [(path.clone(), command)].into_iter().chain(below).collect()
}

#[derive(Args)]
pub(super) struct Completions {
    /// The shell that is to complete commands and options
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let (mut command, mut script) = (Arguments::command(), Vec::new());
        let name = command.get_name().to_owned();
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        show(script)?;
        Ok(ExitStatus::Valid)
    }
}

/// Writes one page, with a section for each command.
pub(super) fn man() -> Result<ExitStatus, Error> {
    let (mut root, mut page) = (Arguments::command().disable_help_subcommand(true), Vec::new());
    root.build();
    let top = Man::new(root.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    for (path, command) in family(&root, "") {
        write_section(&path, command, &mut page)?;
    }
    show(page)?;
    Ok(ExitStatus::Valid)
}

fn write_section(path: &str, command: &Command, page: &mut impl Write) -> io::Result<()> {
    let (man, mut parts, mut roff) = (Man::new(command.clone()), Vec::new(), Roff::new());
    let usage = command.clone().render_usage().to_string();
    Roff::new().control("SH", ["SYNOPSIS"]).text([bold(usage.trim_start_matches("Usage: "))]).to_writer(&mut parts)?;
    man.render_description_section(&mut parts)?;
    man.render_options_section(&mut parts)?;
    roff.control("SH", ["EXAMPLES"]);
    for (purpose, line) in examples(path) {
        roff.control("TP", []).text([roman(format!("{purpose}:"))]).text([bold(*line)]);
    }
    if let Some(rest) = command.get_after_help() {
        roff.control("PP", []).text([roman(rest.to_string())]);
    }
    roff.to_writer(&mut parts)?;
    // The sections of a page of its own become the subsections of this one.
    let parts = String::from_utf8_lossy(&parts).replace("\n.SH ", "\n.SS ");
    write!(page, ".SH \"{}\"\n{parts}", path.to_uppercase())
}

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;

    use super::*;

    #[test]
    fn every_command_has_examples_of_its_own() {
        let root = Arguments::command();
        let mut commands: Vec<String> = family(&root, "").into_iter().map(|(path, _)| path).collect();
        let listed = EXAMPLES.iter().filter(|(path, examples)| examples.iter().any(|(_, line)| line.contains(path)));
        let mut listed: Vec<&str> = listed.map(|(path, _)| *path).collect();
        commands.sort();
        listed.sort();
        assert_eq!(commands, listed);
    }

    #[test]
    fn every_example_parses() {
        for (_, line) in EXAMPLES.iter().flat_map(|(_, examples)| *examples) {
            let words = shlex::split(line).unwrap().into_iter().skip_while(|word| word != "shardpath");
            let parsed = command().try_get_matches_from(words.take_while(|word| word != "|" && word != ">"));
            let mistake = parsed.err().filter(|error| error.kind() != ErrorKind::DisplayHelp);
            assert!(mistake.is_none(), "{line}: {}", mistake.unwrap());
        }
    }

    #[test]
    fn every_command_and_option_is_described() {
        let root = Arguments::command();
        for (path, command) in family(&root, "") {
            assert!(command.get_about().is_some(), "{path}");
            let mut shown = command.get_arguments().filter(|argument| !argument.is_hide_set());
            assert_eq!(
                shown.find(|argument| argument.get_help().is_none()).map(|argument| argument.get_id()),
                None,
                "{path}"
            );
        }
    }
}

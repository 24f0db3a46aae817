//! `validate` and `collect`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use shardpath::input::Data;
use shardpath::output::{NewFolders, OutputFile};
use shardpath::report::{Collected, Files, JsonReport, Terminal};
use shardpath::{CompileOptions, Error, Output, Rules, Unit, Verdict};

use super::Status;
use super::options::{DataOptions, RuleOptions};

const STANDARD: &str = "-";

#[derive(Args)]
pub(super) struct Validate {
    /// The rules file
    rules: PathBuf,
    /// The data files, or `-` for standard input [default: the file that the rules name]
    data: Vec<PathBuf>,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub(super) struct Collect {
    /// The rules file
    rules: PathBuf,
    /// The data file, or `-` for standard input [default: the file that the rules name]
    data: Option<PathBuf>,
    /// Write the matched lines here; for several csvpaths, a folder that gets ID.csv for each [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the other lines here; for several csvpaths, a folder
    #[arg(long, value_name = "FILE")]
    unmatched: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Common {
    /// Write every result and error to this file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Show at most this many errors of each rule
    #[arg(long, value_name = "N", default_value_t = 10)]
    show_errors: u64,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    data: DataOptions,
}

impl Validate {
    pub(super) fn run(self) -> Result<Status, Error> {
        let rules = self.common.rules.compile(&self.rules, CompileOptions::default())?;
        self.common.run(&rules, &self.rules, &self.data, [None, None])
    }
}

impl Collect {
    pub(super) fn run(self) -> Result<Status, Error> {
        let wanted = CompileOptions { collect: true, unmatched: self.unmatched.is_some(), ..CompileOptions::default() };
        let rules = self.common.rules.compile(&self.rules, wanted)?;
        let output = self.output.as_deref().unwrap_or(Path::new(STANDARD));
        self.common.run(&rules, &self.rules, self.data.as_slice(), [Some(output), self.unmatched.as_deref()])
    }
}

impl Common {
    /// `lines` names where the collected and the unmatched lines go.
    fn run(
        &self,
        rules: &Rules,
        rules_path: &Path,
        data: &[PathBuf],
        lines: [Option<&Path>; 2],
    ) -> Result<Status, Error> {
        let roots =
            rules.units().iter().filter_map(|unit| unit.root.as_deref().filter(|_| data.is_empty()).map(Path::new));
        if data.len() > 1 && rules.writes_tables() {
            return Err(Error::Usage("the rules write a Parquet file, so they take one data file at a time".into()));
        }
        let assets = rules.units().iter().flat_map(|unit| &unit.program.files).map(Path::new);
        let inputs: Vec<&Path> =
            data.iter().map(PathBuf::as_path).chain(roots).chain(assets).chain([rules_path]).collect();
        let report = self.report.as_deref().map(|path| OutputFile::create(path, &inputs)).transpose()?;
        let mut folders = NewFolders::default();
        let line_files = line_files(rules.units(), lines, &inputs, &mut folders)?;
        let files: Vec<&OutputFile> = line_files.iter().flatten().flatten().chain(&report).collect();
        for (place, file) in files.iter().enumerate() {
            files[..place].iter().try_for_each(|earlier| file.check_distinct(earlier))?;
        }
        let to_standard =
            lines.into_iter().chain([self.report.as_deref()]).filter(|path| *path == Some(Path::new(STANDARD)));
        let terminal = match to_standard.count() {
            0 => self.terminal(rules, io::stdout()),
            1 => self.terminal(rules, io::stderr()),
            _ => return Err(Error::Usage("only one output can go to standard output".into())),
        };
        let (collected, report) =
            (Collected::new(line_files), report.map(|file| JsonReport::new(rules, file)).transpose()?);
        let made = Files::new(Path::new(""), &inputs);
        let outputs: Vec<&dyn Output> = [&terminal as &dyn Output, &collected, &made]
            .into_iter()
            .chain(report.as_ref().map(|report| report as _))
            .collect();

        let options = self.data.resolve();
        let mut status = Status::Valid;
        for path in data.iter().map(Some).chain(data.is_empty().then_some(None)) {
            status = status.max(match shardpath::run(rules, path.cloned().map(Data::Path), &options, &outputs) {
                Ok(verdicts) if verdicts.iter().all(Verdict::passed) => Status::Valid,
                Ok(_) => Status::Invalid,
                Err(Error::Input(refusal)) if data.len() > 1 => {
                    outputs.iter().try_for_each(|output| output.refuse(&refusal.name, &refusal.cause.to_string()))?;
                    Status::NoVerdict
                }
                Err(error) => return Err(error),
            });
        }
        let files =
            collected.into_writers().into_iter().flatten().flatten().chain(report.map(JsonReport::finish).transpose()?);
        made.commit(files.collect())?;
        Ok(status)
    }

    fn terminal(&self, rules: &Rules, printouts: impl Write + IsTerminal + Send + 'static) -> Terminal {
        let guards_printouts = printouts.is_terminal();
        Terminal::new(
            rules.units().len(),
            Box::new(printouts),
            guards_printouts,
            Box::new(io::stderr()),
            self.show_errors,
        )
    }
}

/// For each program, the files for its collected and its unmatched lines.
fn line_files(
    units: &[Unit],
    paths: [Option<&Path>; 2],
    inputs: &[&Path],
    folders: &mut NewFolders,
) -> Result<Vec<[Option<OutputFile>; 2]>, Error> {
    let mut create = |path: Option<&Path>, unit: &Unit| -> Result<Option<OutputFile>, Error> {
        let path = path
            .map(|path| if units.len() > 1 { in_folder(path, unit, folders) } else { Ok(path.to_owned()) })
            .transpose()?;
        Ok(path.map(|path| OutputFile::create(&path, inputs)).transpose()?)
    };
    units.iter().map(|unit| Ok([create(paths[0], unit)?, create(paths[1], unit)?])).collect()
}

fn in_folder(folder: &Path, unit: &Unit, folders: &mut NewFolders) -> Result<PathBuf, Error> {
    if folder == Path::new(STANDARD) {
        return Err(Error::Usage(
            "the rules hold several csvpaths, so their lines need a folder: give -o FOLDER".into(),
        ));
    }
    if unit.id.contains(['/', '\\', '\0']) {
        return Err(Error::Usage(format!("the identity {:?} cannot name a file in {}", unit.id, folder.display())));
    }
    folders.create(folder)?;
    Ok(folder.join(format!("{}.csv", unit.id)))
}

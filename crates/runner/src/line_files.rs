//! The files that the lines of a run go to.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use shardpath_compiler::Unit;
use shardpath_engine::input::{DataFile, DataSet, Format, format_by_name};
use shardpath_engine::{Error, LineFormats, Output, OutputEvent, OutputFormat, Verdict, lock, unlock};
use shardpath_report::{
    OutputFile, check_name_for_compression, check_name_for_lines, check_name_for_text, commit_all, extension_among,
    format_for_lines, unpacked,
};
use shardpath_storage::{Claims, FileKind, NewFolders, OutputError, is_standard};

/// Names that tell of delimited text, and so suit the lines of their file.
const DELIMITED: [&str; 6] = ["csv", "tsv", "psv", "tab", "txt", "dat"];

/// Where the lines of a run go. `-` is standard output.
///
/// For [many](DataSet::is_many) inputs each is a folder, with a file for each input. The collected and the unmatched
/// lines of several csvpaths go to a folder too, which gets `ID.csv` for each or, for many inputs, a folder `ID`.
///
/// Lines are in the format that the name of their file or folder says, and else as the input has them.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinePaths<'p> {
    /// The lines that the rules return.
    pub collected: Option<&'p Path>,
    /// The lines that they do not return.
    pub unmatched: Option<&'p Path>,
    /// The lines that were evaluated with no error and no `fail()`.
    pub accepted: Option<&'p Path>,
    /// All other data lines, with their reasons.
    pub rejects: Option<&'p Path>,
    /// The format of all, whatever their names say.
    pub format: Option<OutputFormat>,
}

impl<'p> LinePaths<'p> {
    /// Those that are given.
    pub fn iter(self) -> impl Iterator<Item = &'p Path> {
        [self.collected, self.unmatched, self.accepted, self.rejects].into_iter().flatten()
    }
}

/// Writes lines to files. Those of one among many inputs appear as soon as it has its verdict.
pub(crate) struct LineFiles {
    units: usize,
    is_many: bool,
    formats: LineFormats,
    /// The paths that have no format, each with whether it is one of the quarantine's.
    given: Vec<(PathBuf, bool)>,
    /// For each input that is still to conclude: a pair for each program, and then that of the quarantine.
    inputs: Mutex<VecDeque<Vec<Pair>>>,
}

type Pair = [Option<LineFile>; 2];

struct LineFile {
    path: PathBuf,
    format: Option<OutputFormat>,
    file: Option<Box<OutputFile>>,
}

impl LineFile {
    fn take_file(&mut self) -> Result<Box<OutputFile>, OutputError> {
        self.file.take().map(Ok).unwrap_or_else(|| {
            let file = OutputFile::create_in_named_format(self.path.as_path().into())?;
            self.format.filter(|format| format.is_binary()).map(|_| file.check_takes_binary()).transpose()?;
            Ok(file.into())
        })
    }

    fn open(&mut self) -> io::Result<&mut OutputFile> {
        let file = self.take_file()?;
        Ok(self.file.insert(file))
    }
}

impl LineFiles {
    /// Claims the name of every file, so that none is refused halfway through a run.
    pub(crate) fn new(
        units: &[Unit],
        data: &DataSet,
        paths: LinePaths,
        claims: &mut Claims,
        folders: &mut NewFolders,
    ) -> Result<Self, Error> {
        let is_many = data.is_many();
        let LinePaths { collected, unmatched, accepted, rejects, format } = paths;
        let all = [collected, unmatched, accepted, rejects];
        let formats = all.map(|path| format_for_lines(path?, format));
        let given =
            all.into_iter().zip(formats).zip([false, false, true, true]).filter(|((_, format), _)| format.is_none());
        let given = Vec::from_iter(given.filter_map(|((path, _), quarantines)| Some((path?.to_owned(), quarantines))));
        paths.iter().try_for_each(check_name_for_compression)?;
        // The format of the data is not known yet, and may suit a name that says one of text.
        for (path, _) in &given {
            check_name_for_text(path).or_else(|_| check_name_for_lines(path, Format::Csv))?;
        }
        let mut planner = LineFilePlanner { units, paths, claims, folders, sources: HashMap::new() };
        let mut inputs: VecDeque<Vec<Pair>> = match is_many {
            _ if paths.iter().next().is_none() => VecDeque::new(),
            true => data.files.iter().map(|file| planner.pairs(Some(file))).collect::<Result<_, _>>()?,
            false => [planner.pairs(None)?].into(),
        };
        let at_once = inputs.iter_mut().filter(|_| !is_many);
        at_once.flatten().flatten().flatten().try_for_each(|slot| slot.open().map(drop))?;
        Ok(Self { units: units.len(), is_many, formats: formats.into(), given, inputs: Mutex::new(inputs) })
    }

    /// Fails if a name says another format than the lines of an `input` are written in.
    pub(crate) fn check_names(&self, input: Format) -> Result<(), OutputError> {
        self.given.iter().try_for_each(|(path, quarantines)| {
            let is_copied = input == Format::Xml || input == Format::Jsonl && *quarantines;
            check_name_for_lines(path, if is_copied { input } else { Format::Csv })
        })
    }

    /// The files of a single input, which appear together with the run's reports.
    pub(crate) fn into_files(self) -> io::Result<Vec<OutputFile>> {
        files_of(unlock(self.inputs).pop_front().filter(|_| !self.is_many).unwrap_or_default())
    }

    fn write(&self, pair: usize, lines: [&[u8]; 2]) -> io::Result<()> {
        let mut inputs = lock(&self.inputs);
        let slots = inputs.front_mut().and_then(|pairs| pairs.get_mut(pair)).into_iter().flatten();
        slots
            .zip(lines)
            .try_for_each(|(slot, lines)| slot.as_mut().map_or(Ok(()), |slot| slot.open()?.write_all(lines)))
    }
}

fn files_of(pairs: Vec<Pair>) -> io::Result<Vec<OutputFile>> {
    pairs.into_iter().flatten().flatten().map(|mut slot| Ok(*slot.take_file()?)).collect()
}

impl LineFiles {
    fn conclude(&self, unit: usize, verdict: &Verdict) -> io::Result<()> {
        let mut inputs = lock(&self.inputs);
        let Some(pairs) = inputs.front_mut() else { return Ok(()) };
        if !verdict.ran && verdict.ended_early.is_some() {
            pairs.clear();
        } else if let Some(pair) = pairs.get_mut(unit).filter(|_| !verdict.ran && self.units > 1) {
            *pair = [None, None];
        }
        match inputs.pop_front_if(|_| self.is_many && unit + 1 == self.units) {
            Some(pairs) => Ok(commit_all(files_of(pairs)?)?),
            None => Ok(()),
        }
    }
}

impl Output for LineFiles {
    fn reads_values(&self) -> bool {
        false
    }

    fn line_formats(&self) -> LineFormats {
        self.formats
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Lines { unit, collected, unmatched } => self.write(unit, [collected, unmatched]),
            OutputEvent::Quarantine { accepted, rejected } => self.write(self.units, [accepted, rejected]),
            OutputEvent::Verdict { unit, verdict } => self.conclude(unit, verdict),
            OutputEvent::Refusal { .. } => {
                lock(&self.inputs).pop_front();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

struct LineFilePlanner<'p> {
    units: &'p [Unit],
    paths: LinePaths<'p>,
    claims: &'p mut Claims,
    folders: &'p mut NewFolders,
    /// By path: the input whose lines go there.
    sources: HashMap<PathBuf, String>,
}

impl LineFilePlanner<'_> {
    /// The slots for one of many inputs, or for the only one.
    fn pairs(&mut self, file: Option<&DataFile>) -> Result<Vec<Pair>, Error> {
        if file.is_some_and(|file| file.data.is_err()) {
            return Ok(Vec::new());
        }
        let LinePaths { collected, unmatched, accepted, rejects, .. } = self.paths;
        let mut pairs = Vec::new();
        for unit in self.units {
            let id = (self.units.len() > 1).then_some(&*unit.id);
            let name = file.map(|file| (file, false));
            pairs.push([self.slot(collected, "-o", id, &name)?, self.slot(unmatched, "--unmatched", id, &name)?]);
        }
        let name = file.map(|file| (file, true));
        pairs.push([self.slot(accepted, "--accepted", None, &name)?, self.slot(rejects, "--rejects", None, &name)?]);
        Ok(pairs)
    }

    /// `id` is that of one among several csvpaths, and `input` one among many, with whether its JSONL stays so.
    fn slot(
        &mut self,
        given: Option<&Path>,
        option: &str,
        id: Option<&str>,
        input: &Option<(&DataFile, bool)>,
    ) -> Result<Option<LineFile>, Error> {
        let Some(given) = given else { return Ok(None) };
        let format = format_for_lines(given, self.paths.format);
        let kind = if input.is_some() { FileKind::Folder } else { FileKind::File };
        if let Some(id) = id.filter(|id| !can_name(id, kind)) {
            return Err(Error::Usage(format!("the identity {id:?} cannot name a file in {}", given.display())));
        }
        let (path, several) = match (id, input) {
            (None, None) => (given.to_owned(), None),
            (Some(id), None) => {
                let name = format!("{id}.{}", format.map_or("csv", OutputFormat::extension));
                (given.join(name), Some("the rules hold several csvpaths"))
            }
            (id, &Some((file, keeps_jsonl))) => {
                let name = name_for(&file.relative, keeps_jsonl, format);
                (given.join(id.unwrap_or_default()).join(name), Some("the data is several files"))
            }
        };
        if let Some(several) = several {
            if is_standard(given) {
                return Err(Error::Usage(format!("{several}, so their lines need a folder: give {option} FOLDER")));
            }
            path.parent().map(|folder| self.folders.create(folder)).transpose()?;
        }
        if let Some(own) = input.as_ref().map(|(file, _)| file.name())
            && let Some(other) = self.sources.insert(path.clone(), own.clone()).filter(|other| *other != own)
        {
            return Err(Error::Usage(format!(
                "the lines of both {other} and {own} would go to {}; name a folder above them, or a pattern, as DATA",
                path.display()
            )));
        }
        self.claims.claim(&path)?;
        Ok(Some(LineFile { path, format, file: None }))
    }
}

/// Whether the identity of a csvpath can name a folder, or a file once it has an extension.
pub(crate) fn can_name(id: &str, kind: FileKind) -> bool {
    let climbs = kind == FileKind::Folder && matches!(id, "." | "..");
    !climbs && !id.contains(['/', '\\', '\0'])
}

/// The name for the lines of an input: its own, with an extension added unless it suits them. That of a `format`
/// takes the place of its own.
fn name_for(input: &Path, keeps_jsonl: bool, format: Option<OutputFormat>) -> PathBuf {
    let input = if is_standard(input) { Path::new("stdin") } else { input };
    let unpacked = unpacked(input);
    if let Some(format) = format {
        let is_known = extension_among(&unpacked, &DELIMITED).is_some() || format_for_lines(&unpacked, None).is_some();
        return if is_known {
            unpacked.with_extension(format.extension())
        } else {
            unpacked.with_added_extension(format.extension())
        };
    }
    let lines = if keeps_jsonl { format_by_name(&input.to_string_lossy()) } else { Format::Csv };
    let mut name = input.as_os_str().to_owned();
    match lines {
        Format::Jsonl if check_name_for_lines(input, lines).is_ok() => {}
        Format::Jsonl => name.push(".jsonl"),
        _ if extension_among(&unpacked, &DELIMITED).is_some() => {}
        _ => name.push(".csv"),
    }
    name.into()
}

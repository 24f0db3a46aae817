//! The files that rules make, such as Parquet tables and rendered templates.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use shardpath_engine::{Content, FilePart, Output, OutputEvent, Verdict, lock, unlock};
use shardpath_storage::{Claims, Location, NewFolders, SpooledFile};

use super::spool::IN_MEMORY;
use crate::output_file::{OutputFile, commit_all};

/// Writes the files that programs hand over. None appears before [`commit`](Self::commit), none at all for a run
/// without a verdict, and none in place of an input.
pub struct Files(Mutex<Held>);

struct Held {
    /// By program and path.
    tables: Vec<(usize, String, OpenTable)>,
    /// Whole files wait here, because a run may make more than a process can keep open.
    texts: SpooledFile,
    /// By program and path: where each text lies, while its run has no verdict.
    pending: HashMap<(usize, String), TextRange>,
    /// By path: the texts that stand.
    concluded: HashMap<String, TextRange>,
    maker: Maker,
}

/// An offset and a length.
type TextRange = (u64, u64);

struct OpenTable {
    file: OutputFile,
    is_concluded: bool,
}

struct Maker {
    folder: Location,
    claims: Claims,
    /// The files that texts were made from.
    sources: BTreeSet<String>,
    new_folders: NewFolders,
}

impl Maker {
    /// Where a file goes, whose folder is then there.
    fn place(&mut self, path: &str) -> io::Result<Location> {
        let file = self.folder.locate(path);
        file.ancestors().nth(1).map(|folder| self.new_folders.create(folder)).transpose()?;
        self.claims.check(&file)?;
        Ok(file)
    }
}

impl Files {
    /// Has relative paths start from this folder from now on, and keeps off the `inputs` as they lie there.
    pub fn start_from(&self, folder: &Path, inputs: impl Iterator<Item = PathBuf>) {
        let maker = &mut lock(&self.0).maker;
        maker.folder = folder.into();
        maker.claims.add_inputs(inputs.filter(|_| !folder.as_os_str().is_empty()));
    }

    /// Relative paths start from `folder`, which is the working folder if it is empty.
    pub fn new(folder: impl Into<Location>, inputs: &[&Path]) -> Self {
        let mut claims = Claims::default();
        claims.add_inputs(inputs.iter().copied());
        Self::with_claims(folder, claims)
    }

    /// As [`new`](Self::new), beside the inputs and the other outputs that `claims` has.
    pub fn with_claims(folder: impl Into<Location>, claims: Claims) -> Self {
        Self(Mutex::new(Held {
            tables: Vec::new(),
            texts: SpooledFile::new(IN_MEMORY),
            pending: HashMap::new(),
            concluded: HashMap::new(),
            maker: Maker {
                folder: folder.into(),
                claims,
                sources: BTreeSet::new(),
                new_folders: NewFolders::default(),
            },
        }))
    }

    /// Forgets what a run that ended without a verdict has handed over.
    pub fn reset(&self) {
        let mut held = lock(&self.0);
        held.pending.clear();
        held.tables.retain(|(.., table)| table.is_concluded);
    }

    /// Puts the files under their names, and then the run's `other` outputs, none of which may be one of them.
    pub fn commit(self, others: Vec<OutputFile>) -> io::Result<()> {
        self.reset();
        let Held { tables, mut texts, concluded, mut maker, .. } = unlock(self.0);
        let mut open = others;
        for (_, _, OpenTable { file, .. }) in tables {
            open.iter().try_for_each(|other| file.check_distinct(other))?;
            open.push(file);
        }
        let mut wholes: Vec<(String, TextRange)> = concluded.into_iter().collect();
        wholes.sort_by(|(a, at_a), (b, at_b)| (at_a, a).cmp(&(at_b, b)));
        for (path, (offset, length)) in wholes {
            let mut file = OutputFile::create(maker.place(&path)?, &[])?;
            open.iter().try_for_each(|other| file.check_distinct(other))?;
            texts.seek(SeekFrom::Start(offset))?;
            io::copy(&mut (&mut texts).take(length), &mut file)?;
            file.finish()?.commit()?;
        }
        Ok(commit_all(open)?)
    }
}

impl Files {
    fn write_file(&self, unit: usize, FilePart { path, content }: &FilePart) -> io::Result<()> {
        let Held { tables, texts, pending, maker, .. } = &mut *lock(&self.0);
        match content {
            Content::Whole { text, source } => {
                maker.claims.add_inputs(maker.sources.insert(source.clone()).then_some(Path::new(source)));
                pending.insert((unit, path.clone()), (texts.stream_position()?, text.len() as u64));
                texts.write_all(text.as_bytes())
            }
            Content::Table(bytes) => {
                let is_it = |(owner, name, table): &(usize, String, OpenTable)| {
                    (*owner, name) == (unit, path) && !table.is_concluded
                };
                let place = tables.iter().position(is_it).unwrap_or(tables.len());
                if place == tables.len() {
                    let file = OutputFile::create_in_named_format(maker.place(path)?)?;
                    tables.push((unit, path.clone(), OpenTable { file, is_concluded: false }));
                }
                tables[place].2.file.write_all(bytes)
            }
        }
    }

    fn conclude(&self, unit: usize, verdict: &Verdict) -> io::Result<()> {
        let Held { tables, pending, concluded, .. } = &mut *lock(&self.0);
        let texts = pending.extract_if(|(owner, _), _| *owner == unit).filter(|_| verdict.ran);
        concluded.extend(texts.map(|((_, path), stretch)| (path, stretch)));
        tables.retain_mut(|(owner, _, table)| {
            table.is_concluded |= *owner == unit && verdict.ran;
            table.is_concluded || *owner != unit
        });
        Ok(())
    }
}

impl Output for Files {
    fn reads_values(&self) -> bool {
        false
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::File { unit, part } => self.write_file(unit, part),
            OutputEvent::Verdict { unit, verdict } => self.conclude(unit, verdict),
            OutputEvent::Refusal { .. } => {
                self.reset();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

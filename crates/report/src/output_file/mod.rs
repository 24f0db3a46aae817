//! Output files that appear whole or not at all, and text that is safe to show.

mod compress;
mod names;
mod screen;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use compress::Encoder;
pub use names::{COMPRESSED, check_name_for_copy, extension_among};
pub use names::{check_name_for_lines, check_name_for_text};
use shardpath_storage::{Claims, Draft, Handle, OutputError, is_standard, output_name};

use shardpath_platform as platform;

/// Smaller writes are gathered; larger ones go straight to the file.
const BUFFER_SIZE: usize = 32 << 10;

/// An output being written. Unless it is finished and committed, what stands under its name is untouched.
///
/// A failed write keeps its [`ErrorKind`] and holds an [`OutputError`], so its message is complete.
pub struct OutputFile {
    name: String,
    writer: BufWriter<Encoder>,
    /// None for what is written in place.
    draft: Option<Draft>,
}

impl OutputFile {
    /// Starts writing `path`, which must be none of the `inputs`. `-` is standard output, or among the inputs standard
    /// input. A name that ends in `.gz`, `.zst` or `.bz2` is compressed, and one that says a binary format is refused.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self, OutputError> {
        check_name_for_text(path)?;
        if !inputs.is_empty() {
            let mut claims = Claims::default();
            claims.add_inputs(inputs.iter().copied());
            claims.check(path)?;
        }
        Self::create_in_named_format(path)
    }

    /// As [`create`](Self::create), for a caller that writes the format which the name says.
    pub fn create_in_named_format(path: &Path) -> Result<Self, OutputError> {
        let opened = open(path).and_then(|(file, draft)| Ok((Encoder::for_name(path, file, draft.is_some())?, draft)));
        let (encoder, draft) = opened.map_err(|cause| OutputError::of(path, cause))?;
        Ok(Self { name: output_name(path), writer: BufWriter::with_capacity(BUFFER_SIZE, encoder), draft })
    }

    /// Fails if committing this output and `other` would replace one with the other.
    pub fn check_distinct(&self, other: &Self) -> Result<(), OutputError> {
        match (&self.draft, &other.draft) {
            (Some(ours), Some(theirs)) if ours.target() == theirs.target() => {
                Err(self.error(io::Error::other(format!("it is the same file as the output {}", other.name))))
            }
            _ => Ok(()),
        }
    }

    /// Writes the last bytes. Finish all outputs of a run before committing any.
    pub fn finish(self) -> Result<Finished, OutputError> {
        let Self { name, writer, draft } = self;
        let written = writer.into_inner().map_err(io::IntoInnerError::into_error).and_then(Encoder::finish);
        match written.and_then(|mut file| file.with(|file| platform::check_written(file)).map(|()| file)) {
            Ok(file) => Ok(Finished { name, file, draft }),
            Err(cause) => Err(OutputError { name, cause }),
        }
    }

    fn error(&self, cause: io::Error) -> OutputError {
        OutputError { name: self.name.clone(), cause }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes).map_err(|cause| self.error(cause).into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|cause| self.error(cause).into())
    }
}

/// An output that is complete, but not yet under its name.
#[must_use = "an output that is not committed is discarded"]
pub struct Finished {
    name: String,
    file: Handle,
    draft: Option<Draft>,
}

impl Finished {
    /// Puts the output under its name in one step, without a sync.
    pub fn commit(mut self) -> Result<(), OutputError> {
        let Some(draft) = self.draft else { return Ok(()) };
        self.file.with(|file| draft.commit(file)).map_err(|cause| OutputError { name: self.name, cause })
    }
}

/// Puts outputs under their names, once all are complete.
pub fn commit_all(files: Vec<OutputFile>) -> Result<(), OutputError> {
    let finished: Vec<Finished> = files.into_iter().map(OutputFile::finish).collect::<Result<_, _>>()?;
    finished.into_iter().try_for_each(Finished::commit)
}

fn open(path: &Path) -> io::Result<(Handle, Option<Draft>)> {
    if is_standard(path) {
        return platform::standard_file(io::stdout()).map(in_place);
    }
    let existing = match fs::metadata(path) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = platform::follow_links(path);
    if platform::names_descriptor(&target) || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return platform::open(path, File::options().append(true)).map(in_place);
    }
    let (file, draft) = Draft::create(&target, existing.as_ref())?;
    Ok((draft.handle(file), Some(draft)))
}

fn in_place(file: File) -> (Handle, Option<Draft>) {
    platform::enlarge_pipe(&file);
    (Handle::Open(file), None)
}

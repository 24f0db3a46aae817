//! Output files that appear whole or not at all, and text that is safe to show.

mod compress;
mod names;
mod screen;
#[cfg(test)]
mod tests;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use compress::Encoder;
pub use names::{COMPRESSED, check_name_for_copy, extension_among};
pub use names::{check_name_for_compression, check_name_for_lines, check_name_for_text, format_for_lines, unpacked};
use shardpath_storage::{Claims, Location, OutputError, StagedFile, WriteMode};

/// Smaller writes are gathered; larger ones go straight to the file.
const BUFFER_SIZE: usize = 32 << 10;

/// An output being written. Unless it is finished and committed, what stands under its name is untouched.
///
/// A failed write keeps its [`io::ErrorKind`] and holds an [`OutputError`], so its message is complete.
pub struct OutputFile {
    location: Location,
    writer: BufWriter<Encoder>,
    /// None for what is written in place.
    target: Option<PathBuf>,
}

impl OutputFile {
    /// Starts writing a path or another location, which must be none of the `inputs`. `-` is standard output, or among
    /// the inputs standard input. A name that ends in `.gz`, `.zst` or `.bz2` is compressed, and one that says a binary
    /// format is refused.
    pub fn create(location: impl Into<Location>, inputs: &[&Path]) -> Result<Self, OutputError> {
        let location = location.into();
        check_name_for_text(&location)?;
        if !inputs.is_empty() {
            let mut claims = Claims::default();
            claims.add_inputs(inputs.iter().copied());
            claims.check(&location)?;
        }
        Self::create_in_named_format(location)
    }

    /// As [`create`](Self::create), for a caller that writes the format which the name says.
    pub fn create_in_named_format(location: Location) -> Result<Self, OutputError> {
        let file = location.stage(WriteMode::Output).map_err(|cause| OutputError::of(&location, cause))?;
        let target = file.target().map(Path::to_owned);
        let encoder = Encoder::for_name(&location, file).map_err(|cause| OutputError::of(&location, cause))?;
        Ok(Self { location, writer: BufWriter::with_capacity(BUFFER_SIZE, encoder), target })
    }

    /// Fails if it is a terminal, which cannot show what is no text.
    pub fn check_takes_binary(&self) -> Result<(), OutputError> {
        match self.writer.get_ref() {
            Encoder::Screen(_) => Err(self.error(io::Error::new(
                io::ErrorKind::InvalidInput,
                "a terminal cannot show this format; send it to a file",
            ))),
            _ => Ok(()),
        }
    }

    /// Fails if committing this output and `other` would replace one with the other.
    pub fn check_distinct(&self, other: &Self) -> Result<(), OutputError> {
        match self.target.is_some() && self.target == other.target {
            true => Err(OutputError::collision(&self.location, &other.location.full_name())),
            false => Ok(()),
        }
    }

    /// Writes the last bytes. Finish all outputs of a run before committing any.
    pub fn finish(self) -> Result<Finished, OutputError> {
        let Self { location, writer, .. } = self;
        let written = writer.into_inner().map_err(io::IntoInnerError::into_error).and_then(Encoder::finish);
        match written.and_then(|mut file| file.finish().map(|()| file)) {
            Ok(file) => Ok(Finished { location, file }),
            Err(cause) => Err(OutputError::of(location, cause)),
        }
    }

    fn error(&self, cause: io::Error) -> OutputError {
        OutputError::of(&self.location, cause)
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
    location: Location,
    file: Box<dyn StagedFile>,
}

impl Finished {
    /// Puts the output under its name in one step, without a sync.
    pub fn commit(self) -> Result<(), OutputError> {
        self.file.commit().map_err(|cause| OutputError::of(self.location, cause))
    }
}

/// Puts outputs under their names, once all are complete.
pub fn commit_all(files: Vec<OutputFile>) -> Result<(), OutputError> {
    let finished: Vec<Finished> = files.into_iter().map(OutputFile::finish).collect::<Result<_, _>>()?;
    finished.into_iter().try_for_each(Finished::commit)
}

//! Compressing an output as its name asks, or guarding the terminal that it goes to.

use std::io::{self, Write};

use shardpath_formats::{Compression, Compressor};
use shardpath_storage::{Location, StagedFile};

use super::screen::Screen;

/// A file, and what is done to bytes on the way to it.
pub enum Encoder {
    Plain(Box<dyn StagedFile>),
    Screen(Screen<Box<dyn StagedFile>>),
    Compressed(Box<Compressor<Box<dyn StagedFile>>>),
}

impl Encoder {
    /// Chooses by the extension of `output`.
    pub fn for_name(output: &Location, file: Box<dyn StagedFile>) -> io::Result<Self> {
        Ok(match Compression::of_extension(output.path().extension().unwrap_or_default()) {
            _ if file.is_terminal() => Self::Screen(Screen::new(file)),
            Some(compression) => Self::Compressed(compression.encoder(file)?.into()),
            None => Self::Plain(file),
        })
    }

    /// Ends the compressed stream.
    pub fn finish(self) -> io::Result<Box<dyn StagedFile>> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Screen(screen) => screen.finish(),
            Self::Compressed(compressor) => compressor.finish(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(file) => file,
            Self::Screen(screen) => screen,
            Self::Compressed(compressor) => compressor.writer(),
        }
    }
}

impl Write for Encoder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

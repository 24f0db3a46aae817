//! Compressing an output as its name asks, or guarding the terminal that it goes to.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use shardpath_formats::{Compression, Compressor};
use shardpath_storage::{Handle, Pages};

use super::screen::Screen;

/// A file, and what is done to bytes on the way to it.
pub enum Encoder {
    Plain(Handle),
    Pages(Pages),
    Screen(Screen<File>),
    Compressed(Box<Compressor<Handle>>),
}

impl Encoder {
    /// Chooses by the extension of `path`. A file that `is_new` is a regular one, which nothing else writes to.
    pub fn for_name(path: &Path, file: Handle, is_new: bool) -> io::Result<Self> {
        let extension = path.extension().unwrap_or_default();
        let file = match file {
            Handle::Open(file) if file.is_terminal() => return Ok(Self::Screen(Screen::new(file))),
            file => file,
        };
        Ok(match Compression::of_extension(extension) {
            Some(compression) => Self::Compressed(compression.encoder(file)?.into()),
            None if is_new => Self::Pages(Pages::new(file)),
            None => Self::Plain(file),
        })
    }

    /// Ends the compressed stream.
    pub fn finish(self) -> io::Result<Handle> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Pages(pages) => pages.finish(),
            Self::Screen(screen) => screen.finish().map(Handle::Open),
            Self::Compressed(compressor) => compressor.finish(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(file) => file,
            Self::Pages(pages) => pages,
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

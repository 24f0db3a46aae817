//! Compressing an output as its name asks, or guarding the terminal that it goes to.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use bzip2::write::BzEncoder;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::pages::Pages;
use super::screen::Screen;
use super::temporary::Handle;

/// A file, and what is done to bytes on the way to it.
pub enum Encoder {
    Plain(Handle),
    Pages(Pages),
    Screen(Screen<File>),
    Gzip(Box<GzEncoder<Handle>>),
    Zstd(zstd::Encoder<'static, Handle>),
    Bzip2(BzEncoder<Handle>),
}

impl Encoder {
    /// Chooses by the extension of `path`. A file that `is_new` is a regular one, which nothing else writes to.
    pub fn for_name(path: &Path, file: Handle, is_new: bool) -> io::Result<Self> {
        let extension = path.extension().unwrap_or_default();
        let file = match file {
            Handle::Open(file) if file.is_terminal() => return Ok(Self::Screen(Screen::new(file))),
            file => file,
        };
        Ok(if extension.eq_ignore_ascii_case("gz") {
            Self::Gzip(Box::new(GzEncoder::new(file, Compression::default())))
        } else if extension.eq_ignore_ascii_case("zst") {
            let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            encoder.include_checksum(true)?;
            Self::Zstd(encoder)
        } else if extension.eq_ignore_ascii_case("bz2") {
            Self::Bzip2(BzEncoder::new(file, bzip2::Compression::default()))
        } else if is_new {
            Self::Pages(Pages::new(file))
        } else {
            Self::Plain(file)
        })
    }

    /// Ends the compressed stream.
    pub fn finish(self) -> io::Result<Handle> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Pages(pages) => pages.finish(),
            Self::Screen(screen) => screen.finish().map(Handle::Open),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
            Self::Bzip2(encoder) => encoder.finish(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(file) => file,
            Self::Pages(pages) => pages,
            Self::Screen(screen) => screen,
            Self::Gzip(encoder) => encoder,
            Self::Zstd(encoder) => encoder,
            Self::Bzip2(encoder) => encoder,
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

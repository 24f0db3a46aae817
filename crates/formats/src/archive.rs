//! A zip archive: a package such as a workbook, or files that were packed to be sent.

use std::fmt::Display;
use std::io::{self, BufReader, ErrorKind, Read};

use sirocco::Format;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use crate::compression::{BUFFER_SIZE, BoxedReader, Unpacked};
use crate::shared::SharedData;
use crate::{Compression, Seekable, refusal};

/// A part by which a document is known that is no workbook, and what that is called.
const DOCUMENTS: [(&str, &str); 3] = [
    ("Index/Document.iwa", "a Numbers or Pages document"),
    ("word/document.xml", "a Word document"),
    ("ppt/presentation.xml", "a PowerPoint presentation"),
];

/// The part that an Office package has, and the one that an OpenDocument package has.
pub const OFFICE_PART: &str = "[Content_Types].xml";
const OPEN_DOCUMENT_PART: &str = "META-INF/manifest.xml";

/// A zip archive whose directory has been read.
pub struct Archive {
    zip: ZipArchive<BufReader<SharedData>>,
    data: SharedData,
    /// Of each entry, with `/` between folders.
    names: Vec<String>,
}

impl Archive {
    /// Refuses a document that is known to be no workbook.
    pub fn open(data: Box<dyn Seekable>) -> io::Result<Self> {
        Self::of(SharedData::new(data)?)
    }

    pub(crate) fn of(data: SharedData) -> io::Result<Self> {
        let zip = ZipArchive::new(BufReader::new(data.clone())).map_err(unreadable)?;
        if zip.has_duplicate_names() {
            return Err(refusal("the zip archive holds two files of one name; unpack it first".into()));
        }
        let names = zip.file_names().map(|name| Ok(name.map_err(unreadable)?.replace('\\', "/")));
        let archive = Self { names: names.collect::<io::Result<_>>()?, zip, data };
        match DOCUMENTS.iter().find(|(part, _)| archive.find(part).is_some()) {
            Some((_, kind)) => Err(refusal(format!("this binary file is {kind}; export its table as CSV or .xlsx"))),
            None => Ok(archive),
        }
    }

    /// Whether its entries are the parts of one document.
    pub fn is_package(&self) -> bool {
        [OFFICE_PART, OPEN_DOCUMENT_PART].iter().any(|part| self.find(part).is_some())
    }

    /// The names of its files, in the order in which they were packed.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).filter(|name| !name.ends_with('/'))
    }

    /// The entry of this name or, failing that, of this name in another letter case.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|own| own == name);
        exact.or_else(|| self.names.iter().position(|own| own.eq_ignore_ascii_case(name)))
    }

    /// What an entry unpacks to. It is held to that when it is read.
    #[cfg(feature = "tables")]
    pub(crate) fn size_of(&self, entry: usize) -> u64 {
        self.zip.by_index_data(entry).map_or(0, |entry| entry.size())
    }

    /// What all entries unpack to.
    #[cfg(feature = "tables")]
    pub(crate) fn size(&self) -> u64 {
        (0..self.names.len()).map(|entry| self.size_of(entry)).fold(0, u64::saturating_add)
    }

    /// Reads every entry, for a reader that compares no checksums.
    #[cfg(feature = "tables")]
    pub(crate) fn verify(&mut self) -> io::Result<()> {
        (0..self.names.len()).try_for_each(|entry| io::copy(&mut self.read_entry(entry)?, &mut io::sink()).map(drop))
    }

    /// Unpacks a file as it is read. Its checksum is compared at its end.
    pub fn read(&mut self, name: &str) -> io::Result<Box<dyn Read + Send>> {
        self.read_entry(self.find(name).ok_or_else(|| refusal(format!("the zip archive has no file {name:?}")))?)
    }

    fn read_entry(&mut self, entry: usize) -> io::Result<BoxedReader> {
        let name = self.names[entry].clone();
        let file = self.zip.by_index_raw(entry).map_err(unreadable)?;
        if file.encrypted() {
            return Err(refusal(format!("{name:?} in the zip archive is protected by a password; unpack it first")));
        }
        let start = file.data_start().ok_or_else(|| corrupt("a file has no start"))?;
        let packed = self.data.at(start).take(file.compressed_size());
        let buffered = |packed| BufReader::with_capacity(BUFFER_SIZE, packed);
        let unpacked: BoxedReader = match file.compression() {
            CompressionMethod::STORE => Box::new(packed),
            CompressionMethod::DEFLATE => Box::new(sirocco::inflate::Reader::new(Format::Deflate, buffered(packed))),
            // Windows packs large files so.
            CompressionMethod::DEFLATE64 => Box::new(deflate64::Deflate64Decoder::with_buffer(buffered(packed))),
            CompressionMethod::BZIP2 => Compression::Bzip2.bare_decoder(Box::new(packed), 1)?,
            CompressionMethod::ZSTD => Compression::Zstd.bare_decoder(Box::new(packed), 1)?,
            CompressionMethod::XZ => Compression::Xz.bare_decoder(Box::new(packed), 1)?,
            other => {
                let method = method_name(other);
                return Err(refusal(format!("{name:?} in the zip archive is packed with {method}; unpack it first")));
            }
        };
        let hasher = crc32fast::Hasher::new();
        let decoder = Box::new(Checked { unpacked, name, bytes_left: file.size(), checksum: file.crc32(), hasher });
        Ok(Box::new(Unpacked { format: "zip", decoder }))
    }
}

fn method_name(method: CompressionMethod) -> &'static str {
    match method {
        CompressionMethod::LZMA => "LZMA",
        CompressionMethod::PPMD => "PPMd",
        _ => "a rare method",
    }
}

/// An entry that is held to its size and its checksum.
struct Checked {
    unpacked: BoxedReader,
    name: String,
    bytes_left: u64,
    checksum: u32,
    hasher: crc32fast::Hasher,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.unpacked.read(buffer)?;
        self.hasher.update(&buffer[..length]);
        let fault = |what: &str| io::Error::other(format!("the {what} of {:?} is wrong", self.name));
        self.bytes_left = self.bytes_left.checked_sub(length as u64).ok_or_else(|| fault("size"))?;
        match length == 0 && !buffer.is_empty() {
            true if self.bytes_left > 0 => Err(ErrorKind::UnexpectedEof.into()),
            true if self.hasher.clone().finalize() != self.checksum => Err(fault("checksum")),
            _ => Ok(length),
        }
    }
}

fn unreadable(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) if error.raw_os_error().is_some() || error.kind() == ErrorKind::ResourceBusy => error,
        other => corrupt(other),
    }
}

fn corrupt(cause: impl Display) -> io::Error {
    refusal(format!(
        "this binary file is a zip archive, or a workbook such as xlsx, that is cut short or corrupt: {cause}"
    ))
}

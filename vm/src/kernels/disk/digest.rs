//! The digest of a file, read as a stream.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::Digest;

/// Few enough reads, of a size that stays in the cache until it is hashed.
const READ_SIZE: usize = 128 << 10;

/// A kind of digest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Algorithm {
    Md5,
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

impl Algorithm {
    /// In lower-case hex.
    pub(super) fn digest(self, path: &Path) -> io::Result<String> {
        let file = BufReader::with_capacity(READ_SIZE, File::open(path)?);
        match self {
            Self::Md5 => digest::<md5::Md5>(file),
            Self::Sha1 => digest::<sha1::Sha1>(file),
            Self::Sha256 => digest::<sha2::Sha256>(file),
            Self::Sha384 => digest::<sha2::Sha384>(file),
            Self::Sha512 => digest::<sha2::Sha512>(file),
        }
    }
}

fn digest<D: Digest>(mut file: BufReader<File>) -> io::Result<String> {
    let mut hasher = D::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        file.consume(file.buffer().len());
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

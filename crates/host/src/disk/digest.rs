//! The digest of a file, read as a stream.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::Digest;
use shardpath_vm::host::Algorithm;

/// Few enough reads, of a size that stays in the cache until it is hashed.
const READ_SIZE: usize = 128 << 10;

/// In lower-case hex.
pub(super) fn of_file(path: &Path, algorithm: Algorithm) -> io::Result<String> {
    let file = BufReader::with_capacity(READ_SIZE, File::open(path)?);
    match algorithm {
        Algorithm::Md5 => digest::<md5::Md5>(file),
        Algorithm::Sha1 => digest::<sha1::Sha1>(file),
        Algorithm::Sha256 => digest::<sha2::Sha256>(file),
        Algorithm::Sha384 => digest::<sha2::Sha384>(file),
        Algorithm::Sha512 => digest::<sha2::Sha512>(file),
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

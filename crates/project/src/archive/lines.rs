//! Reads collected lines back.

use std::fmt;
use std::io::{self, BufRead, BufReader};

use shardpath_csv::Dialect;
use shardpath_csv::index::records;
use shardpath_engine::Error;
use shardpath_storage::{ByteStream, unless_missing};

use crate::Location;
use crate::stored::StoredFile;

const BATCH_SIZE: usize = 64 << 10;

/// The cells of each line of a result's file, read a little at a time. A file that is not there has no lines.
pub struct ResultLines {
    file: Location,
    reader: Option<BufReader<ByteStream>>,
    batch: std::vec::IntoIter<Vec<String>>,
}

impl ResultLines {
    pub(super) fn open(file: Location) -> Result<Self, Error> {
        let reader = unless_missing(file.read(0)).map_err(|cause| file.unreadable(cause))?;
        Ok(Self { file, reader: reader.map(BufReader::new), batch: Vec::new().into_iter() })
    }
}

impl fmt::Debug for ResultLines {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Lines").field("file", &self.file).finish_non_exhaustive()
    }
}

impl Iterator for ResultLines {
    type Item = Result<Vec<String>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.batch.len() == 0 {
            let mut reader = self.reader.take()?;
            match whole_records(&mut reader) {
                Ok(text) => self.batch = records(&text, Dialect::default()).collect::<Vec<_>>().into_iter(),
                Err(cause) => return Some(Err(self.file.unreadable(cause))),
            }
            self.reader = Some(reader);
        }
        self.batch.next().map(Ok)
    }
}

/// In an archive every quote is in a quoted cell, so a record ends wherever their number is even.
fn whole_records(reader: &mut impl BufRead) -> io::Result<String> {
    let (mut text, mut quotes) = (String::new(), 0);
    while text.len() < BATCH_SIZE || quotes % 2 == 1 {
        let start = text.len();
        if reader.read_line(&mut text)? == 0 {
            break;
        }
        quotes += memchr::memchr_iter(b'"', &text.as_bytes()[start..]).count();
    }
    Ok(text)
}

//! One source of data that many readers, on several threads, read at their own positions.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::Seekable;

/// Only page headers are read without knowing their length.
const HEADER_BUFFER_SIZE: usize = 1 << 10;

#[derive(Clone)]
pub struct SharedData {
    data: Arc<Mutex<Box<dyn Seekable>>>,
    length: u64,
    position: u64,
}

impl SharedData {
    pub fn new(mut data: Box<dyn Seekable>) -> io::Result<Self> {
        let length = data.seek(SeekFrom::End(0))?;
        Ok(Self { data: Arc::new(Mutex::new(data)), length, position: 0 })
    }

    fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }
}

impl Read for SharedData {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut data = self.data.lock().unwrap_or_else(PoisonError::into_inner);
        data.seek(SeekFrom::Start(self.position))?;
        let length = data.read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for SharedData {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Length for SharedData {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for SharedData {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(HEADER_BUFFER_SIZE, self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if length as u64 > self.length.saturating_sub(start) {
            return Err(ParquetError::EOF(format!("{length} bytes at offset {start} lie past the end")));
        }
        let mut bytes = vec![0; length];
        self.at(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

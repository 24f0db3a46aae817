//! One source of data that many readers, on several threads, read at their own positions.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use crate::Seekable;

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

    pub fn at(&self, position: u64) -> Self {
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

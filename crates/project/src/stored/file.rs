//! Reading and replacing one file, with errors that name it as it is recorded.

use std::fmt;
use std::io::{self, ErrorKind, Read};

use serde::Serialize;
use serde::de::DeserializeOwned;
use shardpath_engine::{Error, decode};
use shardpath_storage::{ByteStream, InputError, OutputError, Precondition, StagedFile, WriteMode, unless_missing};

use super::StoredFolder;
use crate::Location;
use crate::manifest::tolerantly;

/// What a project does with a [`Location`] that is a file.
pub(crate) trait StoredFile {
    fn location(&self) -> &Location;

    /// The error for what is wrong with its content.
    fn fault(&self, reason: impl fmt::Display) -> Error {
        Error::refusal(self.location().as_str(), reason.to_string())
    }

    fn unreadable(&self, cause: io::Error) -> Error {
        let is_missing = cause.kind() == ErrorKind::NotFound;
        let cause = if is_missing { io::Error::new(cause.kind(), "there is no such file") } else { cause };
        InputError { name: self.location().to_string(), cause }.into()
    }

    fn unwritable(&self, cause: io::Error) -> io::Error {
        OutputError { name: self.location().to_string(), cause }.into()
    }

    fn reader(&self) -> Result<ByteStream, Error> {
        self.location().read(0).map_err(|cause| self.unreadable(cause))
    }

    /// None if there is no such file.
    fn read_bytes(&self) -> Result<Option<Vec<u8>>, Error> {
        unless_missing(whole(self.location())).map_err(|cause| self.unreadable(cause))
    }

    fn read_text(&self) -> Result<String, Error> {
        decode(&whole(self.location()).map_err(|cause| self.unreadable(cause))?, self.location().as_str())
    }

    /// None if there is no such file.
    fn read_json<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        let Some(bytes) = self.read_bytes()? else { return Ok(None) };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        serde_json::from_str(&text)
            .map_err(|error| self.fault(format!("it is not the JSON that belongs here: {error}")))
    }

    fn expect_json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.read_json()?.ok_or_else(|| self.unreadable(ErrorKind::NotFound.into()))
    }

    /// As [`read_json`](Self::read_json), where a field of another type counts as absent.
    fn read_manifest<T: DeserializeOwned + Default>(&self) -> Result<Option<T>, Error> {
        self.read_json().or_else(|_| Ok(self.read_json()?.map(tolerantly)))
    }

    fn expect_manifest<T: DeserializeOwned + Default>(&self) -> Result<T, Error> {
        self.read_manifest()?.ok_or_else(|| self.unreadable(ErrorKind::NotFound.into()))
    }

    /// What holds until it is written. Ask before reading it.
    fn unchanged(&self) -> Result<Precondition, Error> {
        self.location().as_it_stands().map_err(|cause| self.unreadable(cause))
    }

    /// A file that is to take this one's place.
    fn draft(&self) -> Result<Box<dyn StagedFile>, Error> {
        Ok(self.location().stage(WriteMode::Replace).map_err(|cause| self.unwritable(cause))?)
    }

    /// Puts a draft here for good. None if the precondition does not hold.
    fn commit(&self, mut draft: Box<dyn StagedFile>, precondition: &Precondition) -> Result<Option<()>, Error> {
        let synced = self.location().adopt(&mut *draft).and_then(|()| draft.sync());
        let committed = synced.and_then(|()| draft.commit_if(precondition));
        committed.map_err(|cause| self.unwritable(cause))?.then(|| self.location().parent().sync_names()).transpose()
    }

    /// Replaces it in one step. None if the precondition does not hold.
    fn write_if(&self, bytes: &[u8], precondition: &Precondition) -> Result<Option<()>, Error> {
        let mut draft = self.draft()?;
        draft.write_all(bytes).map_err(|cause| self.unwritable(cause))?;
        self.commit(draft, precondition)
    }

    fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        self.write_if(bytes, &Precondition::None).map(drop)
    }

    /// Writes it, unless it is there.
    fn write_once(&self, bytes: &[u8]) -> Result<(), Error> {
        if self.location().exists() { Ok(()) } else { self.write_if(bytes, &Precondition::Absent).map(drop) }
    }

    /// Writes in one step but without a sync, for a file that nothing relies on yet.
    fn put_json(&self, value: &impl Serialize) -> Result<(), Error> {
        let mut draft = self.draft()?;
        Ok(draft.write_all(&pretty(value)).and_then(|()| draft.commit()).map_err(|cause| self.unwritable(cause))?)
    }
}

impl StoredFile for Location {
    fn location(&self) -> &Location {
        self
    }
}

fn whole(file: &Location) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read(0)?.read_to_end(&mut bytes).map(|_| bytes)
}

pub(crate) fn pretty(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec_pretty(value).expect("keys are text")
}

//! Keeps the outputs of a run off its inputs, and off one another.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use crate::{FileIdentity, Location, OutputError};

/// The files that a run reads, and those that it is to write.
#[derive(Debug, Default)]
pub struct Claims {
    /// Inputs are only looked up once an output turns out to exist.
    unseen: Vec<Location>,
    inputs: HashMap<FileIdentity, Location>,
    /// By place: the name that it was claimed by.
    outputs: HashMap<PathBuf, String>,
}

impl Claims {
    /// Keeps outputs off these files.
    pub fn add_inputs(&mut self, inputs: impl IntoIterator<Item = impl Into<Location>>) {
        self.unseen.extend(inputs.into_iter().map(Into::into));
    }

    /// Fails if writing `output` would write over an input, or over an output that is claimed.
    pub fn check(&mut self, output: impl Into<Location>) -> Result<(), OutputError> {
        self.free_place(&output.into()).map(drop)
    }

    /// As [`check`](Self::check), and keeps other outputs off it. Its folder must exist.
    pub fn claim(&mut self, output: impl Into<Location>) -> Result<(), OutputError> {
        let output = output.into();
        let place = self.free_place(&output)?;
        self.outputs.extend(place.map(|place| (place, output.full_name())));
        Ok(())
    }

    fn free_place(&mut self, output: &Location) -> Result<Option<PathBuf>, OutputError> {
        let refusal = |reason| OutputError::of(output, io::Error::other(reason));
        if let Some(input) = output.storage().output_identity(output.path()).and_then(|identity| self.input(&identity))
        {
            return Err(refusal(format!("it is the same file as the input {}", input.full_name())));
        }
        let place = output.output_place();
        match place.as_ref().and_then(|place| self.outputs.get(place)) {
            Some(_) if output.is_standard() => Err(refusal("only one output can go to standard output".into())),
            Some(other) => Err(OutputError::collision(output, other)),
            None => Ok(place),
        }
    }

    fn input(&mut self, identity: &FileIdentity) -> Option<&Location> {
        self.inputs.extend(self.unseen.drain(..).rev().filter_map(|input| Some((input.identity()?, input))));
        self.inputs.get(identity)
    }
}

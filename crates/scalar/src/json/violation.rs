//! What a JSON Schema finds wrong with a value.

/// One way in which a JSON value does not fit a schema.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    /// Its kind, for programs.
    pub code: &'static str,
    /// What is wrong in short, whatever the value.
    pub gist: &'static str,
    /// The JSON Pointer of the part that is wrong.
    pub pointer: String,
    /// The property of the whole value that it is about, if it is about one.
    pub property: Option<String>,
    /// What is wrong with that part.
    pub message: String,
}

impl Violation {
    /// The message, with the place unless that is the whole value.
    pub fn located(&self) -> String {
        if self.pointer.is_empty() { self.message.clone() } else { format!("at {}, {}", self.pointer, self.message) }
    }
}

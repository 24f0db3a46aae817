//! Stacks of values.

use crate::Value;

/// Values in order.
#[derive(Debug, Clone, Default)]
pub struct List {
    items: Vec<Value<'static>>,
}

impl List {
    /// The values, from the first pushed.
    pub fn items(&self) -> &[Value<'static>] {
        &self.items
    }

    /// Adds a value at the end.
    pub fn push(&mut self, value: Value<'static>) {
        self.items.push(value);
    }

    /// The place of the first equal value.
    pub fn position(&self, wanted: &Value) -> Option<usize> {
        self.items.iter().position(|item| item == wanted)
    }
}

impl<T: Into<Value<'static>>> FromIterator<T> for List {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: items.into_iter().map(Into::into).collect() }
    }
}

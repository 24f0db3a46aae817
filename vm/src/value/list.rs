//! Stacks of values.

use super::digest::Digests;
use crate::Value;

/// Values in order.
#[derive(Debug, Clone, Default)]
pub struct List {
    items: Vec<Value<'static>>,
    /// They outlast pushes, and no other change.
    pub(crate) digests: Digests,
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

    /// Takes the last value off.
    pub fn pop(&mut self) -> Option<Value<'static>> {
        self.digests.forget();
        self.items.pop()
    }

    /// The place of the first equal value.
    pub fn position(&self, wanted: &Value) -> Option<usize> {
        self.items.iter().position(|item| item == wanted)
    }
}

impl<T: Into<Value<'static>>> FromIterator<T> for List {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: items.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

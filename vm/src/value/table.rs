//! Tables of values by key.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::digest::DigestCache;
use super::nesting::PrintedSize;
use crate::Value;
use crate::keys::{Key, KeyMap};
use crate::totals::Unrounded;

/// Keys and their values, in the order of insertion. Equal values, such as `1` and `1.0`, are one key.
#[derive(Debug, Clone, Default)]
pub struct Table {
    pub(crate) entries: KeyMap<Value<'static>>,
    /// The keys that are not text, as they were first given.
    other_keys: BTreeMap<usize, Value<'static>>,
    /// They outlast only the changes that running statistics make.
    pub(crate) digests: DigestCache,
    /// By the places of the keys, as far as any total has more digits than its float.
    pub(crate) unrounded: Vec<Unrounded>,
    pub(super) extent: OnceLock<PrintedSize>,
}

impl Table {
    /// The number of keys.
    pub fn len(&self) -> usize {
        self.entries.values().len()
    }

    /// Whether there is no key.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether every key is text.
    pub fn has_only_text_keys(&self) -> bool {
        self.other_keys.is_empty()
    }

    /// The value of a key.
    pub fn get(&self, key: &Value) -> Option<&Value<'static>> {
        self.entries.get(Key::new(key))
    }

    /// Sets the value of a key.
    pub fn insert(&mut self, key: &Value, value: Value<'static>) {
        *self.opened().entry(Key::new(key)) = value;
    }

    /// Readies the table for changes through [`entry`](Self::entry).
    pub(crate) fn opened(&mut self) -> &mut Self {
        self.extent.take();
        self
    }

    /// The value of a key, which starts as None.
    #[inline(always)]
    pub(crate) fn entry(&mut self, key: Key) -> &mut Value<'static> {
        let place = self.place(key);
        &mut self.entries.values_mut()[place]
    }

    /// The place of a key's value, which starts as None.
    #[inline(always)]
    pub(crate) fn place(&mut self, key: Key) -> usize {
        let (place, is_new) = self.entries.place(key);
        if is_new && key.handle.is_none() && key.value.as_text().is_none() {
            self.other_keys.insert(place, key.value.to_static());
        }
        place
    }

    /// Adds the key at a place of `others`, which is known to be new here. One that is not text is given as well.
    #[inline(always)]
    pub(crate) fn append<O>(
        &mut self,
        others: &KeyMap<O>,
        place: usize,
        key: Option<Value<'static>>,
        value: Value<'static>,
    ) {
        if let Some(key) = key {
            self.other_keys.insert(self.len(), key);
        }
        self.entries.append(others, place, value);
    }

    /// The keys and values, in the order of insertion.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Value<'_>, &Value<'static>)> {
        self.entries.values().iter().enumerate().map(|(place, value)| {
            (self.entries.text(place).map_or_else(|| self.other_keys[&place].clone(), Value::from), value)
        })
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(&key) == Some(value))
    }
}

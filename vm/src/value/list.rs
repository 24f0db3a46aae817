//! Stacks of values.

use std::sync::{Arc, OnceLock};

use super::digest::DigestCache;
use super::nesting::PrintedSize;
use crate::Value;
use crate::keys::{Key, KeyMap};

/// Up to this many items, a search is quicker than an index.
const SEARCHED: usize = 16;

/// Values in order.
#[derive(Debug, Clone, Default)]
pub struct List {
    items: Vec<Value<'static>>,
    /// Built by the first search of a long stack, and kept up from then on.
    index: OnceLock<Box<FirstPlaces>>,
    pub(super) extent: OnceLock<PrintedSize>,
    /// They outlast pushes, and no other change.
    pub(crate) digests: DigestCache,
}

/// The first place of each value that is no collection, or None once it has been popped.
#[derive(Debug, Clone, Default)]
struct FirstPlaces(KeyMap<Option<usize>>);

impl FirstPlaces {
    fn first_place(&mut self, value: &Value) -> Option<&mut Option<usize>> {
        let (entry, _) = (!value.is_collection()).then(|| self.0.place(Key::new(value)))?;
        Some(&mut self.0.values_mut()[entry])
    }

    fn add(&mut self, value: &Value, place: usize) {
        if let Some(first) = self.first_place(value) {
            first.get_or_insert(place);
        }
    }
}

impl List {
    /// The values, from the first pushed.
    pub fn items(&self) -> &[Value<'static>] {
        &self.items
    }

    /// The stack for one owner to change.
    #[inline]
    pub(crate) fn unshare(list: &mut Arc<Self>) -> &mut Self {
        if Arc::strong_count(list) > 1 {
            *list = Arc::new(Self::copy_of(list));
        }
        Arc::make_mut(list)
    }

    /// Where a variable takes a growing stack on every line, the version that it has let go becomes the next copy.
    #[cold]
    fn copy_of(list: &Arc<Self>) -> Self {
        #[derive(Default)]
        struct Earlier(Option<Arc<List>>);

        let mut copy =
            list.digests.with(|Earlier(earlier)| earlier.take()).and_then(Arc::into_inner).unwrap_or_default();
        list.items[copy.items.len()..].iter().for_each(|item| copy.push(item.clone()));
        copy.digests.with(|Earlier(earlier)| *earlier = Some(list.clone()));
        copy
    }

    /// Adds a value at the end.
    pub fn push(&mut self, value: Value<'static>) {
        if let Some(index) = self.index.get_mut() {
            index.add(&value, self.items.len());
        }
        self.extent.take();
        shardpath_memory::ask_to_grow(&self.items, 1);
        self.items.push(value);
    }

    /// Takes the last value off.
    pub fn pop(&mut self) -> Option<Value<'static>> {
        let value = self.items.pop()?;
        self.digests.forget();
        self.extent.take();
        if let Some(index) = self.index.get_mut() {
            if let Some(first) = index.first_place(&value) {
                first.take_if(|first| *first == self.items.len());
            }
            // Popped values keep their entries, which must not pile up.
            if index.0.values().len() > 2 * self.items.len() + SEARCHED {
                self.index.take();
            }
        }
        Some(value)
    }

    /// Puts the values at these places, each of which is named once, into this order.
    pub(crate) fn rearrange(&mut self, places: impl Iterator<Item = usize>) {
        self.index.take();
        self.digests.forget();
        shardpath_memory::ask_if_large(size_of_val(&self.items[..]));
        self.items = places.map(|place| std::mem::take(&mut self.items[place])).collect();
    }

    /// The place of the first equal value.
    pub fn position(&self, wanted: &Value) -> Option<usize> {
        if self.items.len() <= SEARCHED || wanted.is_collection() {
            return self.items.iter().position(|item| item == wanted);
        }
        let index = self.index.get_or_init(|| {
            let mut index = Box::<FirstPlaces>::default();
            self.items.iter().enumerate().for_each(|(place, item)| index.add(item, place));
            index
        });
        // NaN is a key like any other, but equals nothing.
        index.0.get(Key::new(wanted))?.filter(|&place| self.items[place] == *wanted)
    }
}

impl<T: Into<Value<'static>>> FromIterator<T> for List {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: items.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_a_growing_stack_take_turns_and_stay_as_they_were() {
        let (mut list, mut buffers) = (Arc::new(List::default()), Vec::new());
        for step in 0..1000_usize {
            let held = list.clone();
            let own = List::unshare(&mut list);
            if step == 700 {
                own.pop();
                own.push((step - 1).into());
            }
            own.push(step.into());
            buffers.push(own.items.as_ptr());
            assert_eq!(held.items, List::from_iter(0..step).items);
        }
        assert!(buffers[990..].iter().zip(&buffers[992..]).all(|(earlier, later)| earlier == later));
    }

    #[test]
    fn the_index_agrees_with_a_search_through_pushes_and_pops() {
        let value = |n: usize| match n % 5 {
            0 => Value::from(n % 61),
            1 => Value::Float((n % 61) as f64),
            2 => (n % 61).to_string().into(),
            3 => List::from_iter([n % 3]).into(),
            _ => [Value::None, Value::Bool(true), Value::Float(f64::NAN)][n % 3].clone(),
        };
        let mut list = List::default();
        for step in 0..2000 {
            match (step / 250 % 2 == 0) == (step % 7 == 0) {
                true => _ = list.pop(),
                false => list.push(value(step * 13)),
            }
            for wanted in [value(step), value(step * 13)] {
                assert_eq!(list.position(&wanted), list.items.iter().position(|item| *item == wanted));
            }
        }
    }
}

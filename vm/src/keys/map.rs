//! A map from values to anything, in the order of insertion.

use shardpath_scalar::{number, window};

use super::set::KeySet;
use super::{Ahead, KeyHandle, hash};
use crate::{BATCH_ROWS, Mask, Value};

/// Any table has room for the places of so many ids.
const FEW_IDS: usize = 1 << 12;
/// No UTF-8 has this byte.
const NOT_TEXT: u8 = 0xFF;

/// A value used as a key. As a kernel's parameter, it comes with a handle.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Key<'k> {
    pub(crate) value: &'k Value<'k>,
    /// Only a key that is text has one.
    pub(crate) handle: Option<KeyHandle>,
    /// The text again, if it is in a lane. Until a lookup needs it, neither it nor `value` is touched.
    pub(crate) in_lane: Option<&'k &'k str>,
}

impl<'k> Key<'k> {
    #[inline(always)]
    pub(crate) fn new(value: &'k Value<'k>) -> Self {
        Self { value, handle: None, in_lane: None }
    }

    #[inline(always)]
    pub(crate) fn with_bytes<R>(self, visit: impl FnOnce(u32, &[u8]) -> R) -> R {
        let spelt;
        let bytes = match self.value {
            Value::Text(text) => text.as_bytes(),
            other => {
                spelt = spell(other);
                &spelt
            }
        };
        visit(self.handle.map_or_else(|| hash(bytes), KeyHandle::hash), bytes)
    }
}

/// The bytes of a key that is not text. They are not UTF-8, and equal values have the same.
fn spell(value: &Value) -> smallvec::SmallVec<[u8; 16]> {
    let (kind, bytes): (u8, &[u8]) = match *value {
        Value::Bool(truth) => return spell(&Value::Int(truth.into())),
        Value::Float(float) if float.fract() == 0.0 => return spell(&number::truncate(float).into()),
        Value::Int(whole) => (0, &whole.to_le_bytes()),
        Value::Float(float) => (1, &float.to_le_bytes()),
        Value::DateTime(moment) => (2 + u8::from(moment.offset.is_some()), &moment.instant().to_le_bytes()),
        Value::None => (4, &[]),
        _ => (5, &value.to_string().into_bytes()),
    };
    [NOT_TEXT, kind].into_iter().chain(bytes.iter().copied()).collect()
}

#[derive(Debug, Clone, Default)]
pub(crate) struct KeyMap<V> {
    pub(super) keys: KeySet,
    values: Vec<V>,
    /// For each handle id that has been seen, the key's place plus one.
    places: Vec<u32>,
    /// How many inserts have found their key.
    repeats: usize,
}

impl<V: Default> KeyMap<V> {
    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn values(&self) -> &[V] {
        &self.values
    }

    #[inline(always)]
    pub(crate) fn values_mut(&mut self) -> &mut [V] {
        &mut self.values
    }

    /// The key at a place, as it is hashed.
    #[inline(always)]
    pub(crate) fn bytes(&self, place: usize) -> &[u8] {
        self.keys.key(place)
    }

    /// The key at a place, if it is text.
    #[inline]
    pub(crate) fn text(&self, place: usize) -> Option<&str> {
        let key = self.keys.key(place);
        // SAFETY: a key is the bytes of a text, or else is spelt with this mark first.
        (key.first() != Some(&NOT_TEXT)).then(|| unsafe { str::from_utf8_unchecked(key) })
    }

    #[inline]
    pub(crate) fn get(&self, key: Key) -> Option<&V> {
        key.with_bytes(|hash, bytes| self.keys.find(hash, bytes)).map(|place| &self.values[place])
    }

    /// The key's place among the values, and whether it has just been added.
    #[inline(always)]
    pub(crate) fn place(&mut self, key: Key) -> (usize, bool) {
        let text = || key.in_lane.copied().or_else(|| key.value.as_text()).unwrap_or_default();
        match key.handle {
            None => self.place_unprepared(key.value),
            Some(handle) => match self.places.get(handle.id()) {
                Some(&place @ 1..) => (place as usize - 1, false),
                _ => self.place_and_remember(handle, text()),
            },
        }
    }

    /// The place of a text that has this handle.
    #[inline(always)]
    pub(crate) fn place_of_text(&mut self, handle: KeyHandle, text: &str) -> usize {
        match handle.id() {
            0 => self.insert(handle.hash(), text.as_bytes()).0,
            _ => self.place_and_remember(handle, text).0,
        }
    }

    /// Lends `update` the values of the rows whose handles lead to one. Gives the other rows, and those that it refuses.
    #[inline(always)]
    pub(crate) fn update_known(
        &mut self,
        rows: &Mask,
        handles: &[i64; BATCH_ROWS],
        update: impl Fn(usize, &mut V) -> bool,
    ) -> Mask {
        let (places, values, mut left) = (&self.places[..], &mut self.values[..], Mask::NONE);
        rows.each(
            #[inline(always)]
            |row| {
                let place = places.get(KeyHandle(handles[row % BATCH_ROWS]).id()).map_or(0, |&place| place as usize);
                if !values.get_mut(place.wrapping_sub(1)).is_some_and(|value| update(row, value)) {
                    std::hint::cold_path();
                    left.set(row, true);
                }
            },
        );
        left
    }

    /// Gets ready for [`append`](Self::append) to add so many keys.
    pub(crate) fn prepare_to_append(&mut self, keys: usize) {
        self.keys.prepare_to_append(keys);
        shardpath_memory::ask_to_grow(&self.values, keys);
        self.values.reserve_exact(keys);
    }

    /// Frees what finds keys, until that is next asked for.
    pub(crate) fn drop_index(&mut self) {
        self.keys.drop_index();
    }

    /// Adds the key at a place of another map, which is known to be new here.
    #[inline(always)]
    pub(crate) fn append<O>(&mut self, other: &KeyMap<O>, place: usize, value: V) {
        self.keys.append(&other.keys, place);
        self.values.push(value);
    }

    /// Updates the values of the handles' keys in turn, and writes what `update` gives for each, which is told its
    /// place among them. It stops where that is None or a handle does not lead to a value, and gives how many are done.
    #[inline(never)]
    pub(crate) fn update_by_ids<T>(
        &mut self,
        handles: &[i64],
        results: &mut [T],
        update: impl Fn(usize, &mut V) -> Option<T>,
    ) -> usize {
        let (places, values) = (&self.places[..], &mut self.values[..]);
        for (at, (&handle, result)) in handles.iter().zip(results).enumerate() {
            let value =
                places.get(KeyHandle(handle).id()).and_then(|&place| values.get_mut((place as usize).wrapping_sub(1)));
            let Some(new) = value.and_then(|value| update(at, value)) else { return at };
            *result = new;
        }
        handles.len()
    }

    #[inline(never)]
    fn place_unprepared(&mut self, key: &Value) -> (usize, bool) {
        Key::new(key).with_bytes(|hash, bytes| self.insert(hash, bytes))
    }

    #[cold]
    #[inline(never)]
    fn place_and_remember(&mut self, handle: KeyHandle, text: &str) -> (usize, bool) {
        let (id, (place, is_new)) = (handle.id(), self.insert(handle.hash(), text.as_bytes()));
        // A small table among many must not have room for every id of the run.
        if id > 0 && id <= FEW_IDS + 8 * self.keys.len() {
            if id >= self.places.len() {
                self.places.resize((id + 1).next_multiple_of(16), 0);
            }
            self.places[id] = place as u32 + 1;
        }
        (place, is_new)
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, hash: u32, key: &[u8]) -> (usize, bool) {
        let (place, is_new) = self.keys.insert(hash, key);
        if is_new {
            if self.values.len() == self.values.capacity() {
                self.grow();
            }
            self.values.push(V::default());
        } else {
            self.repeats += 1;
        }
        (place, is_new)
    }

    /// In step with the keys, which grow in fewer steps than a list does.
    #[cold]
    fn grow(&mut self) {
        let more = self.keys.capacity() - self.len();
        shardpath_memory::ask_to_grow(&self.values, more);
        self.values.reserve_exact(more);
    }

    /// Brings the first key of this hash into the cache, with its value.
    #[inline(always)]
    pub(super) fn prefetch_entry(&self, hash: u32) {
        if let Some(place) = self.keys.prefetch_key(hash) {
            self.values.get(place..).filter(|_| size_of::<V>() > 0).inspect(|value| window::prefetch_to_write(value));
        }
    }

    /// Gets ready for so many lookups, and gives whether they are to [look ahead](Self::look_ahead).
    pub(crate) fn expect(&self, lookups: usize) -> bool {
        if self.keys.is_cached() && self.values.len() < lookups {
            // The last shard's worker has them. Taking them all at once overlaps the transfers between the cores.
            self.values.chunks(64_usize.div_ceil(size_of::<V>().max(1))).for_each(window::prefetch_to_write);
        }
        !self.keys.is_cached()
    }

    /// Each step of a lookup needs the memory of the one before, so each is fetched for a nearer key.
    #[inline(always)]
    pub(crate) fn look_ahead(&self, ahead: &Ahead) {
        let [near, middle, far] = [1, 2, 4].map(|quarters| ahead[ahead.len() * quarters / 4 - 1]);
        let place = |handle: KeyHandle| self.places.get(handle.id()).and_then(|place| place.checked_sub(1));
        if self.places.len() > FEW_IDS * 2 {
            window::prefetch(self.places.as_ptr().wrapping_add(far.id()));
            match place(middle) {
                Some(place) => window::prefetch(self.values.as_ptr().wrapping_add(place as usize)),
                None => self.keys.prefetch_bucket(middle.hash()),
            }
            if near.id() != 0 {
                return;
            }
        } else {
            self.keys.prefetch_bucket(far.hash());
            self.keys.prefetch_overflow(middle.hash());
        }
        // Where keys are nearly all new, this would find nothing.
        if self.repeats > self.keys.len() / 8 {
            self.prefetch_entry(near.hash());
        }
    }
}

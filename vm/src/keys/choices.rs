//! A fixed set of texts.

use super::hash;
use super::set::{KeySet, NO_KEY, pack};

const SLOTS: usize = 256;
/// With more, few multipliers would give each a slot of its own.
const MAX_SHORT: usize = 40;

/// Some texts, prepared for telling whether another is among them.
#[derive(Debug, Default)]
pub struct Choices {
    all: KeySet,
    short: Option<Box<Slots>>,
}

/// The short texts, each in the one slot where it can be. Finding one takes no branch.
#[derive(Debug)]
struct Slots {
    multipliers: [u64; 2],
    keys: [[u64; 2]; SLOTS],
}

impl Slots {
    fn new(keys: &[[u64; 2]], multipliers: [u64; 2]) -> Option<Box<Self>> {
        let mut slots = Box::new(Self { multipliers, keys: [NO_KEY; SLOTS] });
        keys.iter().all(|&key| std::mem::replace(&mut slots.keys[slots.of(key)], key) == NO_KEY).then_some(slots)
    }

    #[inline(always)]
    fn of(&self, [low, high]: [u64; 2]) -> usize {
        let mixed = low.wrapping_mul(self.multipliers[0]).wrapping_add(high.wrapping_mul(self.multipliers[1]));
        (mixed >> (u64::BITS - SLOTS.ilog2())) as usize
    }
}

impl Choices {
    #[inline(always)]
    pub(crate) fn has(&self, text: &str) -> bool {
        match (&self.short, pack(text.as_bytes())) {
            (Some(slots), Some(key)) => {
                let [low, high] = slots.keys[slots.of(key)];
                (low ^ key[0]) | (high ^ key[1]) == 0
            }
            _ => self.is_among_all(text.as_bytes()),
        }
    }

    #[inline(never)]
    fn is_among_all(&self, text: &[u8]) -> bool {
        self.all.find(hash(text), text).is_some()
    }
}

impl<'t> FromIterator<&'t str> for Choices {
    fn from_iter<I: IntoIterator<Item = &'t str>>(texts: I) -> Self {
        let mut all = KeySet::default();
        texts.into_iter().map(str::as_bytes).for_each(|text| _ = all.insert(hash(text), text));
        let short: Vec<[u64; 2]> = (0..all.len()).filter_map(|number| pack(all.key(number))).collect();
        let (mut random, tries) = (fastrand::Rng::with_seed(0), if short.len() <= MAX_SHORT { 200 } else { 0 });
        Self { all, short: (0..tries).find_map(|_| Slots::new(&short, [(); 2].map(|()| random.u64(..) | 1))) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn has_its_own_texts_and_no_others_whatever_their_number_and_length() {
        let texts: Vec<String> = (0..300).map(|n| "\0".repeat(n % 20) + &"ab".repeat(n / 20)).collect();
        for count in [0, 1, 7, MAX_SHORT, 200] {
            let choices: Choices = texts[..count].iter().chain(&texts[..count]).map(String::as_str).collect();
            assert_eq!(choices.short.is_some(), count <= MAX_SHORT);
            assert!(texts.iter().enumerate().all(|(place, text)| choices.has(text) == (place < count)));
        }
    }
}

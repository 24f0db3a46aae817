//! Keys of up to eight digits, as one bit each. Millions of them then fit a core's cache, and all of them 14 MB.

use shardpath_scalar::window::words_with_length;

const MOST_DIGITS: usize = 8;
const EACH_BYTE: u64 = u64::MAX / 0xFF;

/// The place of a key among all texts of digits, shorter ones first. So `007` is not `7`.
#[inline(always)]
pub(super) fn rank(key: &[u8]) -> Option<u32> {
    let [bytes, _] = words_with_length(key).filter(|_| (1..=MOST_DIGITS).contains(&key.len()))?;
    let padding = 8 * (MOST_DIGITS - key.len());
    let digits = (bytes ^ (EACH_BYTE * u64::from(b'0'))) << padding;
    if (digits.wrapping_add(EACH_BYTE * (0x80 - 10)) | digits) & (EACH_BYTE * 0x80) != 0 {
        return None;
    }
    // Digits count from one to ten, and neighbours are joined until one number is left.
    let ones = digits + (EACH_BYTE << padding);
    let twos = (ones * 10 + (ones >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some(fours as u32 * 10_000 + (fours >> 32) as u32)
}

/// A set of [ranks](rank).
#[derive(Debug, Default)]
pub(super) struct Numerals(Vec<u64>);

impl Numerals {
    pub(super) fn insert_all(&mut self, ranks: &[u32]) {
        let needed = ranks.iter().max().map_or(0, |&highest| highest as usize / 64 + 1);
        if let Some(more) = needed.checked_sub(self.0.len()) {
            shardpath_memory::ask_to_grow(&self.0, more);
            self.0.resize(needed, 0);
        }
        ranks.iter().for_each(|&rank| self.0[rank as usize / 64] |= 1 << (rank % 64));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub(super) fn contains(&self, rank: u32) -> bool {
        self.0.get(rank as usize / 64).is_some_and(|word| word >> (rank % 64) & 1 == 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_digits_have_a_rank_and_each_text_its_own() {
        let mut random = fastrand::Rng::with_seed(7);
        let drawn = (0..100_000).map(|_| {
            let byte =
                |random: &mut fastrand::Rng| if random.u8(..8) == 0 { random.u8(..) } else { random.u8(b'0'..=b'9') };
            Vec::from_iter((0..random.usize(..11)).map(|_| byte(&mut random)))
        });
        for key in drawn.chain([b"99999999".into(), b"00000000".into()]) {
            let has_rank = (1..=MOST_DIGITS).contains(&key.len()) && key.iter().all(u8::is_ascii_digit);
            let expected = has_rank.then(|| key.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0') + 1));
            assert_eq!(rank(&key), expected, "{key:?}");
        }
    }
}

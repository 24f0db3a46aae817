//! Where in a file errors fall, in constant memory.

/// The most stretches. A file has more than half as many, unless it has fewer lines.
const MAX_STRETCHES: u64 = 100;

/// How many lines in each stretch of a file were noted. Stretches double in length as the file goes on, so the result
/// does not depend on how the lines were shared out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct LineHistogram {
    /// A stretch has two to this power of lines.
    scale: u32,
    /// The stretches that are not empty, ascending, each with its count.
    counts: Vec<(u64, u64)>,
}

impl LineHistogram {
    /// Lines must come in order.
    #[inline]
    pub(super) fn add(&mut self, line: u64, count: u64) {
        self.reach(line);
        match self.counts.last_mut() {
            Some((stretch, total)) if *stretch == line >> self.scale => *total += count,
            _ => self.counts.push((line >> self.scale, count)),
        }
    }

    pub(super) fn append(&mut self, later: &Self) {
        self.reach(later.counts.last().map_or(0, |(stretch, _)| stretch << later.scale));
        later.counts.iter().for_each(|&(stretch, count)| self.add(stretch << later.scale, count));
    }

    /// Makes the stretches long enough to cover this line.
    #[inline]
    pub(super) fn reach(&mut self, line: u64) {
        while line >> self.scale >= MAX_STRETCHES {
            self.scale += 1;
            self.counts.iter_mut().for_each(|(stretch, _)| *stretch /= 2);
            self.counts.dedup_by(|later, earlier| {
                earlier.1 += if later.0 == earlier.0 { later.1 } else { 0 };
                later.0 == earlier.0
            });
        }
    }

    /// How many lines a stretch has.
    pub(super) fn length(&self) -> u64 {
        1 << self.scale
    }

    /// The number of each stretch that is not empty, and its count.
    pub(super) fn counts(&self) -> &[(u64, u64)] {
        &self.counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_add_up_to_the_whole() {
        let lines: Vec<u64> = (0..300).map(|line| line * line / 7).collect();
        let spread = |lines: &[u64]| {
            let mut spread = LineHistogram::default();
            lines.iter().for_each(|&line| spread.add(line, 1));
            spread
        };
        let whole = spread(&lines);
        assert_eq!((whole.length(), whole.counts()[0]), (128, (0, 30)));
        for size in [1, 7, 299] {
            let mut joined = LineHistogram::default();
            lines.chunks(size).for_each(|piece| joined.append(&spread(piece)));
            assert_eq!(joined, whole);
        }
    }
}

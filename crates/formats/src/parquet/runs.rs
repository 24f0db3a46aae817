//! Parquet's hybrid of repeated and bit-packed numbers, in which levels and the keys of dictionaries are stored.

use std::ops::Range;

use super::thrift::Thrift;

/// How many numbers are packed together.
const GROUP: usize = 8;
/// The widest group, and a word to spare.
const WINDOW: usize = u32::BITS as usize + size_of::<u64>();

/// Numbers of `width` bits.
#[derive(Clone, Copy)]
pub struct Runs<'d> {
    pub data: &'d [u8],
    pub width: u8,
}

enum Run<'d> {
    Repeated(u32),
    /// The data from its first group on.
    Packed(&'d [u8]),
}

impl<'d> Runs<'d> {
    /// Shows the runs that hold these places, each with its own share of them. None if the data ends before.
    fn each(self, places: Range<usize>, mut show: impl FnMut(Run<'d>, Range<usize>)) -> Option<()> {
        let (mut data, width, mut start) = (self.data, Some(usize::from(self.width)).filter(|&bits| bits <= 32)?, 0);
        while start < places.end {
            let mut reader = Thrift(data);
            let header = usize::try_from(reader.varint()?).ok()?;
            let (run, count, size) = if header % 2 == 1 {
                // The last group may lack the bytes of its padding.
                let size = (header / 2).checked_mul(width)?.min(reader.0.len());
                let count = (size * 8).checked_div(width).unwrap_or((header / 2).saturating_mul(GROUP));
                (Run::Packed(reader.0), count, size)
            } else {
                let bytes = reader.0.get(..width.div_ceil(8))?;
                (
                    Run::Repeated(bytes.iter().rfold(0, |high, &byte| high << 8 | u32::from(byte))),
                    header / 2,
                    bytes.len(),
                )
            };
            let share = places.start.saturating_sub(start)..count.min(places.end - start);
            if !share.is_empty() {
                show(run, share);
            }
            (data, start) = (&reader.0[size..], start.saturating_add(count));
        }
        Some(())
    }

    /// Appends the numbers at these places.
    pub fn decode(self, places: Range<usize>, out: &mut Vec<u32>) -> Option<()> {
        self.each(places, |run, share| match run {
            Run::Repeated(number) => out.resize(out.len() + share.len(), number),
            Run::Packed(data) => {
                let (start, groups) = (out.len(), share.start / GROUP..share.end.div_ceil(GROUP));
                out.resize(start + groups.len() * GROUP, 0);
                unpack(&data[groups.start * usize::from(self.width)..], self.width, out[start..].as_chunks_mut().0);
                out.drain(start..start + share.start % GROUP);
                out.truncate(start + share.len());
            }
        })
    }

    /// How many of the numbers at these places are not zero. They must have one bit each.
    pub fn count_set(self, places: Range<usize>) -> Option<usize> {
        let mut count = 0;
        self.each(places, |run, share| match run {
            Run::Repeated(number) => count += if number == 0 { 0 } else { share.len() },
            Run::Packed(data) => {
                let before =
                    |bit: usize| data.get(bit / 8).map_or(0, |byte| (byte & ((1 << (bit % 8)) - 1)).count_ones());
                let whole: u32 = data[share.start / 8..share.end / 8].iter().map(|byte| byte.count_ones()).sum();
                count += (whole + before(share.end) - before(share.start)) as usize;
            }
        })?;
        Some(count)
    }
}

fn unpack(data: &[u8], width: u8, groups: &mut [[u32; GROUP]]) {
    macro_rules! by_width {
        ($($width:literal)*) => {
            match width {
                $($width => unpack_groups(data, $width, groups),)*
                other => unpack_groups(data, other.into(), groups),
            }
        };
    }
    // With a constant width, all offsets and shifts are constants too.
    by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17)
}

#[inline(always)]
fn unpack_groups(data: &[u8], width: usize, groups: &mut [[u32; GROUP]]) {
    for (place, group) in groups.iter_mut().enumerate() {
        let (rest, padded);
        rest = &data[place * width..];
        let window: &[u8; WINDOW] = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded = pad(rest);
                &padded
            }
        };
        for (at, number) in group.iter_mut().enumerate() {
            let word = u64::from_le_bytes(*window[at * width / 8..].first_chunk().expect("the window has room"));
            *number = (word >> (at * width % 8) & ((1 << width) - 1)) as u32;
        }
    }
}

#[cold]
fn pad(rest: &[u8]) -> [u8; WINDOW] {
    std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_stretch_of_any_width_is_read() {
        for width in 0..=32usize {
            let number = |place: usize| ((place as u64 * 0x9E37_79B9) & ((1 << width) - 1)) as u32;
            let bit = |at: usize| (number(at / width) >> (at % width) & 1) as u8;
            let packed = (0..3 * width).map(|byte| (0..8).map(|at| bit(byte * 8 + at) << at).sum::<u8>());
            let repeated = number(7).to_le_bytes().into_iter().take(width.div_ceil(8));
            let data = Vec::from_iter([5 << 1].into_iter().chain(repeated).chain([3 << 1 | 1]).chain(packed));
            let all = Vec::from_iter([number(7); 5].into_iter().chain((0..24).map(number)));
            let runs = Runs { data: &data, width: width as u8 };
            for places in (0..=29).flat_map(|start| (start..=29).map(move |end| start..end)) {
                let mut read = vec![9];
                runs.decode(places.clone(), &mut read).unwrap();
                assert_eq!(read[1..], all[places.clone()], "{width} {places:?}");
                assert!(width != 1 || runs.count_set(places) == Some(read[1..].iter().sum::<u32>() as usize));
            }
            assert_eq!(runs.decode(0..30, &mut Vec::new()), None);
        }
    }
}

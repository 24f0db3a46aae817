//! Parquet's hybrid of runs and packed bits, for levels and for the indexes of a dictionary.

/// The most values that a header of one byte can pack.
const BLOCK: usize = 63 * 8;

/// Appends values of so many bits, which are from 1 to 16.
pub(super) fn encode<T: Copy + Eq + Into<u16>>(mut values: &[T], width: u32, out: &mut Vec<u8>) {
    while let Some(&first) = values.first() {
        let run = values.iter().position(|&value| value != first).unwrap_or(values.len());
        let taken = if run >= BLOCK { run } else { values.len().min(BLOCK) };
        if run == taken {
            push_varint(run << 1, out);
            out.extend_from_slice(&first.into().to_le_bytes()[..width.div_ceil(8) as usize]);
        } else {
            push_varint(taken.div_ceil(8) << 1 | 1, out);
            pack(&values[..taken], width, out);
        }
        values = &values[taken..];
    }
}

/// Appends the values' bits from the lowest on, in whole groups of eight values.
pub(super) fn pack<T: Copy + Into<u16>>(values: &[T], width: u32, out: &mut Vec<u8>) {
    let mut push = |group: &[T]| {
        let bits = group.iter().rfold(0u128, |bits, &value| bits << (width % 32) | u128::from(value.into()));
        let end = out.len() + width as usize;
        out.extend_from_slice(&bits.to_le_bytes());
        out.truncate(end);
    };
    let (groups, rest) = values.as_chunks::<8>();
    groups.iter().for_each(|group| push(group));
    if !rest.is_empty() {
        push(rest);
    }
}

fn push_varint(mut number: usize, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

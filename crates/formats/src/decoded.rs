//! Some rows of one column of a typed table, once they are decoded.

/// The key of a row that is null.
pub const NULL_KEY: u32 = u32::MAX;

/// Some neighbouring rows of a column.
pub struct DecodedColumn {
    /// What the rows hold.
    pub values: Values,
    /// For each row the place of its value, or [`NULL_KEY`]. Without them, each row has the value at its own place.
    pub keys: Option<Vec<u32>>,
}

/// Appends the text of a stored number.
pub type Printer = Box<dyn Fn(i64, &mut Vec<u8>)>;

/// Values of one type.
pub enum Values {
    /// Whole numbers.
    Ints(Vec<i64>),
    /// The bits of floats.
    Floats(Vec<i64>),
    /// What else is stored as a whole number, such as a decimal or a time.
    Printed {
        /// As they are stored.
        stored: Vec<i64>,
        /// If they are decimals, how many digits follow the point.
        places: Option<u8>,
        /// What gives their text.
        print: Printer,
    },
    /// Anything else, as its text.
    Texts(Texts),
}

impl Values {
    /// How many there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Ints(stored) | Self::Floats(stored) | Self::Printed { stored, .. } => stored.len(),
            Self::Texts(texts) => texts.count(),
        }
    }
}

/// Texts as Parquet's plain encoding has them, so that a page is taken over whole: each follows four other bytes.
pub struct Texts {
    bytes: Vec<u8>,
    /// 0, and then where each ends. They rise by at least [`GAP`](Self::GAP), and each text is UTF-8.
    ends: Vec<u32>,
}

impl Default for Texts {
    fn default() -> Self {
        Self { bytes: Vec::new(), ends: vec![0] }
    }
}

/// Why texts were not added.
#[derive(Debug, PartialEq, Eq)]
pub enum TextFault {
    /// The data ends before they do.
    CutShort,
    /// One is not UTF-8.
    NotText,
    /// Together they would have more than 4 GiB.
    TooLong,
}

impl Texts {
    const GAP: usize = size_of::<u32>();

    /// How many there are.
    pub fn count(&self) -> usize {
        self.ends.len() - 1
    }

    /// One of them, or past the last an empty one. Where nulls are scattered, a branch on that would be a guess.
    #[inline(always)]
    pub fn get(&self, place: usize) -> &str {
        let count = self.count();
        // SAFETY: `ends` has one more item than that, and see there for the rest.
        unsafe {
            let [before, end] =
                [place, place.saturating_add(1)].map(|at| *self.ends.get_unchecked(at.min(count)) as usize);
            str::from_utf8_unchecked(self.bytes.get_unchecked(end.min(before + Self::GAP)..end))
        }
    }

    /// Adds one.
    pub fn push(&mut self, text: &[u8]) -> Result<(), TextFault> {
        let end = u32::try_from(self.bytes.len() + Self::GAP + text.len()).or(Err(TextFault::TooLong))?;
        if !text.is_ascii() {
            simdutf8::basic::from_utf8(text).or(Err(TextFault::NotText))?;
        }
        shardpath_memory::ask_to_grow(&self.bytes, Self::GAP + text.len());
        self.bytes.extend_from_slice(&[0; Self::GAP]);
        self.bytes.extend_from_slice(text);
        self.ends.push(end);
        Ok(())
    }

    /// Adds `count` texts in the plain encoding, after so many `passed` ones.
    pub fn extend_plain(&mut self, mut plain: &[u8], passed: usize, count: usize) -> Result<(), TextFault> {
        let length_at = |plain: &[u8], at: usize| Some(u32::from_le_bytes(*plain.get(at..)?.first_chunk()?) as usize);
        for _ in 0..passed {
            plain =
                length_at(plain, 0).and_then(|length| plain.get(Self::GAP + length..)).ok_or(TextFault::CutShort)?;
        }
        let (start, mut end, mut length_bits) = (self.bytes.len(), 0, 0);
        u32::try_from(start + plain.len()).or(Err(TextFault::TooLong))?;
        (count <= plain.len() / Self::GAP).then_some(()).ok_or(TextFault::CutShort)?;
        let known = self.ends.len();
        self.ends.extend((0..count).map(|_| {
            // A length that cannot be read leads past the end, and stays there.
            let length = length_at(plain, end).unwrap_or(0);
            (end, length_bits) = (end + Self::GAP + length, length_bits | length);
            (start + end) as u32
        }));
        let is_text = |bytes: &[u8]| simdutf8::basic::from_utf8(bytes).is_ok();
        let each_is_text = |ends: &[u32]| {
            ends.windows(2).all(|ends| is_text(&plain[ends[0] as usize - start + Self::GAP..ends[1] as usize - start]))
        };
        let fault = match plain.get(..end) {
            None => TextFault::CutShort,
            // Short lengths are ASCII, and so part one text from the next.
            Some(all) if if length_bits < 0x80 { is_text(all) } else { each_is_text(&self.ends[known - 1..]) } => {
                shardpath_memory::ask_to_grow(&self.bytes, all.len());
                self.bytes.extend_from_slice(all);
                return Ok(());
            }
            Some(_) => TextFault::NotText,
        };
        self.ends.truncate(known);
        Err(fault)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(texts: &[&[u8]]) -> Vec<u8> {
        texts.iter().flat_map(|text| (text.len() as u32).to_le_bytes().into_iter().chain(text.to_vec())).collect()
    }

    #[test]
    fn a_length_never_completes_the_character_before_it() {
        let mut texts = Texts::default();
        assert_eq!(texts.extend_plain(&plain(&[b"a\xC3", &[b'b'; 0xA9]]), 0, 2), Err(TextFault::NotText));
        assert_eq!(texts.extend_plain(&plain(&[b"ab", b"cd"])[..11], 0, 2), Err(TextFault::CutShort));
        assert_eq!(texts.extend_plain(&plain(&[b"\xFF", "é".as_bytes(), &[b'b'; 200], b""]), 1, 3), Ok(()));
        assert_eq!([0, 1, 2].map(|place| texts.get(place).len()), [2, 200, 0]);
    }
}

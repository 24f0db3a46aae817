//! Going on past bytes that are not UTF-8.

use super::Index;
use crate::source::Dialect;

impl Index {
    /// Gives the text that was indexed with U+FFFD for what is not UTF-8, and becomes the index of that. The records
    /// stay the same. None if the text would grow too long.
    pub fn mend(&mut self, text: &[u8], dialect: Dialect) -> Option<String> {
        let mended =
            Some(String::from_utf8_lossy(text).into_owned()).filter(|mended| mended.len() <= Self::MAX_TEXT)?;
        let is_broken = |&record: &u32| str::from_utf8(&text[self.record_span(text, record as usize)]).is_err();
        let broken = (0..self.records() as u32).filter(is_broken).collect();
        self.build(mended.as_bytes(), dialect);
        self.mended_records = broken;
        Some(mended)
    }

    /// The records that [`mend`](Self::mend) has changed, in order.
    pub fn mended_records(&self) -> &[u32] {
        &self.mended_records
    }
}

//! Going on past bytes that are not UTF-8.

use super::Index;
use crate::Dialect;

impl Index {
    /// Gives the text that was indexed with U+FFFD for what is not UTF-8, and becomes the index of that. The records
    /// stay the same. None if the text would grow too long.
    pub fn build_lossy(&mut self, text: &[u8], dialect: Dialect) -> Option<String> {
        let lossy_text =
            Some(String::from_utf8_lossy(text).into_owned()).filter(|lossy_text| lossy_text.len() <= Self::MAX_TEXT)?;
        let is_broken = |&record: &u32| str::from_utf8(&text[self.record_span(text, record as usize)]).is_err();
        let broken = (0..self.records() as u32).filter(is_broken).collect();
        self.build(lossy_text.as_bytes(), dialect);
        self.invalid_utf8_records = broken;
        Some(lossy_text)
    }

    /// The records that [`build_lossy`](Self::build_lossy) has changed, in order.
    pub fn invalid_utf8_records(&self) -> &[u32] {
        &self.invalid_utf8_records
    }
}

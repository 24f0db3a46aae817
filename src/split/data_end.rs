//! Finds where a text's data ends and only blank lines follow.

use crate::source::Dialect;

impl Dialect {
    /// A length of `text` that ends within its last line with data, or 0 if it has none.
    pub(crate) fn data_len(self, text: &[u8]) -> usize {
        DataEnd::new(self).within(text)
    }
}

/// Looks at a text piece by piece.
///
/// A delimited line has data if it has any character. A line of JSON has none if it holds just white space and up to
/// two brackets or braces: it is then `[]`, `{}` or no JSON at all.
pub(super) struct DataEnd {
    is_json: bool,
    /// How many brackets and braces the current line has had, or more if it has data.
    brackets: usize,
}

const BRACKETS_OF_A_BLANK: usize = 2;

impl DataEnd {
    pub fn new(dialect: Dialect) -> Self {
        Self { is_json: dialect == Dialect::JSON_LINES, brackets: 0 }
    }

    /// The length of the next piece up to its last byte that shows a line to have data.
    pub fn within(&mut self, piece: &[u8]) -> usize {
        let filler: &[u8] = if self.is_json { b"\n\r \t[]{}" } else { b"\n\r" };
        let sure = piece.iter().rposition(|byte| !filler.contains(byte)).map_or(0, |last| last + 1);
        let mut end = sure;
        if sure > 0 {
            self.brackets = BRACKETS_OF_A_BLANK;
        }
        for (at, byte) in piece.iter().enumerate().skip(sure).take_while(|_| self.is_json) {
            match byte {
                b'\n' | b'\r' => self.brackets = 0,
                b' ' | b'\t' => {}
                _ if self.brackets < BRACKETS_OF_A_BLANK => self.brackets += 1,
                _ => end = at + 1,
            }
        }
        end
    }
}

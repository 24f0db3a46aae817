//! Tells whether some records hold anything, mostly from their first byte.

use crate::Dialect;

/// What a record holds, or the fullest of several.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordContent {
    /// No character. A line of JSON may have white space and up to two brackets or braces: it is then `[]`, `{}` or
    /// no JSON at all.
    #[default]
    Blank,
    /// Cells that are all empty or white space, such as `,,` or `""," "`.
    EmptyRow,
    /// Anything else, and a quote that is never closed.
    Data,
}

impl Dialect {
    /// What the fullest of some whole records holds.
    pub fn content(self, records: &[u8]) -> RecordContent {
        Probe::new(self, RecordContent::Data).finish(records)
    }

    /// The length of the whole records at the start of `text` that hold less than `least`.
    pub fn length_before(self, least: RecordContent, text: &[u8]) -> usize {
        let (mut probe, mut length) = (Probe::new(self, least), 0);
        for (at, &byte) in text.iter().enumerate() {
            if probe.read(&[byte]) {
                break;
            } else if matches!(byte, b'\n' | b'\r') && probe.state == ProbeState::CellStart {
                length = at + 1;
            }
        }
        length
    }
}

/// Reads a text from the start of a record on, piece by piece, until it has found enough.
pub struct Probe {
    dialect: Dialect,
    enough: RecordContent,
    found: RecordContent,
    state: ProbeState,
    /// The bits so far of a character that may be white space, and how many of its bytes are still to come.
    character: (u32, u8),
    /// How many brackets and braces the current line of JSON has had.
    brackets: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum ProbeState {
    CellStart,
    Unquoted,
    Quoted,
    AfterClosingQuote,
}

impl Probe {
    /// Looks at text until it has found `enough`.
    pub fn new(dialect: Dialect, enough: RecordContent) -> Self {
        Self {
            dialect,
            enough,
            found: RecordContent::Blank,
            state: ProbeState::CellStart,
            character: (0, 0),
            brackets: 0,
        }
    }

    /// Gives whether it has found enough.
    pub fn read(&mut self, piece: &[u8]) -> bool {
        let is_json = self.dialect == Dialect::JSON_LINES;
        for &byte in piece {
            if self.found >= self.enough {
                break;
            }
            self.found = self.found.max(if is_json { self.json_byte(byte) } else { self.delimited_byte(byte) });
        }
        self.found >= self.enough
    }

    /// Reads the text's last piece, and gives what it has found, but no more than is enough.
    pub fn finish(mut self, piece: &[u8]) -> RecordContent {
        let is_enough = self.read(piece) || self.state == ProbeState::Quoted || self.character.1 > 0;
        if is_enough { self.enough } else { self.found }
    }

    fn json_byte(&mut self, byte: u8) -> RecordContent {
        match byte {
            b'\n' | b'\r' => self.brackets = 0,
            b' ' | b'\t' => {}
            b'[' | b']' | b'{' | b'}' if self.brackets < 2 => self.brackets += 1,
            _ => return RecordContent::Data,
        }
        RecordContent::Blank
    }

    fn delimited_byte(&mut self, byte: u8) -> RecordContent {
        let Dialect { delimiter, quote } = self.dialect;
        let ends_line = matches!(byte, b'\n' | b'\r') && self.state != ProbeState::Quoted;
        let (state, is_text) = match self.state {
            state if self.character.1 > 0 => (state, true),
            ProbeState::Quoted if byte == quote => (ProbeState::AfterClosingQuote, false),
            ProbeState::Quoted => (ProbeState::Quoted, true),
            _ if ends_line || byte == delimiter => (ProbeState::CellStart, false),
            ProbeState::CellStart if byte == quote => (ProbeState::Quoted, false),
            ProbeState::AfterClosingQuote if byte == quote => (ProbeState::Quoted, true),
            _ => (ProbeState::Unquoted, true),
        };
        self.state = state;
        match is_text && !self.may_be_space(byte) {
            true => RecordContent::Data,
            false if ends_line => RecordContent::Blank,
            false => RecordContent::EmptyRow,
        }
    }

    /// Takes the next byte of a cell. White space is what trimming a cell removes.
    fn may_be_space(&mut self, byte: u8) -> bool {
        self.character = match (self.character, byte) {
            ((_, 0), _) if byte.is_ascii() => return matches!(byte, b'\t'..=b'\r' | 0x1c..=b' '),
            ((_, 0), 0xc2) => (0x02, 1),
            ((_, 0), 0xe1..=0xe3) => (u32::from(byte & 0x0f), 2),
            ((bits, left @ 1..), 0x80..=0xbf) => (bits << 6 | u32::from(byte & 0x3f), left - 1),
            _ => return false,
        };
        self.character.1 > 0 || char::from_u32(self.character.0).is_some_and(char::is_whitespace)
    }
}

#[cfg(test)]
mod tests {
    use shardpath_scalar::text::strip;

    use super::*;

    #[test]
    fn a_row_is_empty_if_its_cells_are() {
        let content = |text: &str| Dialect::default().content(text.as_bytes());
        assert_eq!(["", "\n\r\n"].map(content), [RecordContent::Blank; 2]);
        assert_eq!(
            [",,", "\n \t\n", "\"\",\" \"", "\"\n\",\u{a0}", "\"\" "].map(content),
            [RecordContent::EmptyRow; 5]
        );
        assert_eq!([",,\n0", "\",\"", "\"\"\"\"", " \"\"", ",\" ", ";"].map(content), [RecordContent::Data; 6]);
        assert_eq!([&b"\xc2"[..], b"\xc2,\xa0"].map(|text| Dialect::default().content(text)), [RecordContent::Data; 2]);
    }

    #[test]
    fn white_space_is_what_trimming_removes() {
        for character in '\0'..='\u{ffff}' {
            let is_empty = Dialect::default().content(format!("\"{character}\"").as_bytes()) == RecordContent::EmptyRow;
            assert_eq!(is_empty, strip(&character.to_string()).is_empty(), "{character:?}");
        }
    }
}

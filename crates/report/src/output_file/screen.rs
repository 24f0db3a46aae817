//! An output that turns out to be a terminal.

use std::io::{self, Write};

use shardpath_scalar::text::printable;

/// Passes text on with its control characters spelled out. A CRLF is shown as a line end.
pub struct Screen<W> {
    terminal: W,
    /// What may be the start of a character or of a CRLF.
    held: Vec<u8>,
}

impl<W: Write> Screen<W> {
    pub fn new(terminal: W) -> Self {
        Self { terminal, held: Vec::new() }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.show(self.held.len()).map(|()| self.terminal)
    }

    fn show(&mut self, length: usize) -> io::Result<()> {
        let text = String::from_utf8_lossy(self.held.drain(..length).as_slice()).replace("\r\n", "\n");
        self.terminal.write_all(printable(&text).as_bytes())
    }
}

impl<W: Write> Write for Screen<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let earlier = self.held.len();
        self.held.extend_from_slice(bytes);
        if let Some(last) = bytes.iter().rposition(|&byte| byte.is_ascii() && byte != b'\r') {
            self.show(earlier + last + 1)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.terminal.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_the_text_is_cut_does_not_matter() {
        let text = "é\u{9b}\r\n\x1b[2J\r".as_bytes();
        for size in 1..=text.len() {
            let mut screen = Screen::new(Vec::new());
            text.chunks(size).for_each(|chunk| screen.write_all(chunk).unwrap());
            assert_eq!(screen.finish().unwrap(), "é\\u{9b}\n\\u{1b}[2J\\r".as_bytes());
        }
    }
}

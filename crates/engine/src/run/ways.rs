//! Which programs read their data in the same way, and so can share a pass.

use shardpath_compiler::{FileSettings, Reading, Unit};
use shardpath_scalar::text::encoding_named;

use crate::Error;
use crate::input::ReadOptions;

impl ReadOptions {
    /// These options, but for what the rules say themselves.
    pub(super) fn under(&self, reading: &Reading) -> Self {
        let FileSettings { encoding, sheet, skip_lines, skip_footer } = reading.file.clone();
        Self {
            delimiter: reading.delimiter.or(self.delimiter),
            quote: reading.quote.or(self.quote),
            encoding: encoding.or_else(|| self.encoding.clone()),
            sheet: sheet.or_else(|| self.sheet.clone()),
            skip_lines: skip_lines.unwrap_or(self.skip_lines),
            skip_footer: skip_footer.unwrap_or(self.skip_footer),
            ..self.clone()
        }
    }

    /// The first setting in which two programs differ when they run with these options.
    pub(super) fn difference(&self, one: &Unit, other: &Unit) -> Option<&'static str> {
        let dialect =
            |Unit { reading, .. }: &Unit| (reading.delimiter.or(self.delimiter), reading.quote.or(self.quote));
        self.difference_in_text(one, other).or((dialect(one) != dialect(other)).then_some("delimiters or quotes"))
    }

    fn difference_in_text(&self, one: &Unit, other: &Unit) -> Option<&'static str> {
        if one.reading.file == other.reading.file {
            return None;
        }
        let (one, other) = (self.under(&one.reading), self.under(&other.reading));
        let encoding = |options: &Self| encoding_named(options.encoding.as_deref().unwrap_or("utf-8"));
        let sheet = |options: &Self| options.sheet.as_deref().map(str::to_lowercase);
        let differences = [
            (encoding(&one) != encoding(&other), "encodings (use-encoding)"),
            (sheet(&one) != sheet(&other), "sheets (use-sheet)"),
            (one.skip_lines != other.skip_lines, "title lines (use-skip-lines)"),
            (one.skip_footer != other.skip_footer, "footers (use-skip-footer)"),
        ];
        differences.into_iter().find_map(|(differs, setting)| differs.then_some(setting))
    }

    /// Refuses programs that must see the same lines, but ask for different ones.
    pub(super) fn check_same_lines(&self, units: &[Unit]) -> Result<(), Error> {
        let mut running = units.iter().filter(|unit| unit.runs);
        let Some(first) = running.next() else { return Ok(()) };
        let need = match first {
            Unit { quarantines: true, .. } => "to accept and reject lines, all must read one file in the same way",
            Unit { breadth_first: true, .. } => "a breadth-first run hands each line to all, so run the group serially",
            _ => return Ok(()),
        };
        running.try_for_each(|other| match self.difference_in_text(first, other) {
            Some(setting) => Err(Error::Usage(format!(
                "the csvpaths {} and {} have different {setting}; {need}",
                first.id, other.id
            ))),
            None => Ok(()),
        })
    }
}

//! Tells a footer from the last rows of data.
//!
//! Only the end shows which rows are the last. So those that look like a footer wait, each with a profile of its own.

use shardpath_engine::looks_like_totals;

use super::profile::{ColumnProfile, ExampleCell, TableProfile};
use super::types::Type;

/// The most lines of a footer.
pub(super) const MAX_LINES: usize = 5;

/// What a note counts, and what other notes start with.
const COUNTED: [&str; 9] = ["row", "rows", "record", "records", "lines", "entries", "total", "zeilen", "lignes"];
const OPENINGS: [&str; 7] = ["end of file", "end of report", "generated ", "exported ", "printed ", "source:", "note:"];

/// A row that may belong to a footer.
#[derive(Clone)]
pub(super) struct Suspect {
    pub(super) row: ExampleCell,
    /// Its cells that are not blank, with their indexes.
    pub(super) cells: Vec<(usize, String)>,
    /// What it adds to the table if it is data.
    pub(super) profile: TableProfile,
}

/// Whether a row with these cells is a label with numbers, or words alone on their line.
pub(super) fn is_suspect(cells: &[(usize, String)]) -> bool {
    match cells {
        [] => false,
        [(_, note)] => note.contains(char::is_alphabetic),
        cells => looks_like_totals(cells.iter().map(|(_, cell)| cell.as_str())),
    }
}

/// The last lines of a table.
#[derive(Default)]
pub(super) struct InferredFooter {
    /// Those that are surely no data.
    pub(super) lines: Vec<ExampleCell>,
    /// The line above them, if it looks like a total but may be data.
    pub(super) doubtful: Option<ExampleCell>,
}

/// Gives the table without its footer. `body` lacks all the suspects.
pub(super) fn split(
    mut body: TableProfile,
    mut suspects: Vec<Suspect>,
    types: &[Type],
) -> (TableProfile, InferredFooter) {
    suspects.sort_by_key(|suspect| suspect.row.place);
    let places = (1..=body.rows + suspects.len() as u64).rev();
    let at_end = suspects.iter().rev().zip(places).take_while(|(suspect, place)| suspect.row.place == *place);
    let mut last = suspects.split_off(suspects.len() - at_end.take(MAX_LINES).count());
    body = suspects.into_iter().map(|suspect| suspect.profile).fold(body, TableProfile::merge);

    let sure = last.iter().rev().take_while(|suspect| suspect.is_no_data(&body, types)).count();
    let lines = last.split_off(last.len() - sure).into_iter().map(|suspect| suspect.row).collect();
    let doubtful = last.last().filter(|suspect| suspect.cells.len() > 1).map(|suspect| suspect.row.clone());
    (
        last.into_iter().map(|suspect| suspect.profile).fold(body, TableProfile::merge),
        InferredFooter { lines, doubtful },
    )
}

impl Suspect {
    /// A firm may be called Total, and a record may be cut off after its first cell, so it takes more than looks.
    fn is_no_data(&self, above: &TableProfile, types: &[Type]) -> bool {
        let (first, numbers) = (&self.cells[0], &self.cells[1..]);
        let column = |index: usize| above.columns.get(index);
        let is_misplaced = column(first.0).and_then(|column| column.kind(types)).is_some_and(|kind| kind.is_quantity());
        let text = first.1.to_lowercase();
        if numbers.is_empty() {
            let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            let counts = words().any(|word| COUNTED.contains(&word)) && text.contains(|c: char| c.is_ascii_digit());
            let is_prose = words().filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic)).count() > 1;
            let opens =
                OPENINGS.iter().any(|opening| text.trim_start_matches(['#', '*', '-', ' ']).starts_with(opening));
            let lacks_a_cell =
                (0..).zip(&above.columns).any(|(index, column)| index != first.0 && column.is_required());
            return lacks_a_cell && (counts || opens || is_prose && is_misplaced);
        }
        let is_sum = |(index, total): &(usize, String)| {
            column(*index).and_then(ColumnProfile::numbers).is_some_and(|numbers| numbers.add_up_to(total))
        };
        let counts = ["count", "rows", "trailer"].iter().any(|label| text.contains(label))
            && numbers.iter().any(|(_, count)| count.parse() == Ok(above.rows));
        is_misplaced || counts || numbers.iter().any(is_sum)
    }
}

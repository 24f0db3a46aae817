//! What the cells of each column have in common. Workers profile their own shards, which merge in any order.

use std::fmt;

use shardpath_engine::ShardRecords;
use shardpath_scalar::notation::DecimalMark;
use shardpath_scalar::{text, window};
use shardpath_vm::{BATCH_ROWS, Headers, Lines, Scratch};

use super::RuleWriter;
use super::dates::Orders;
use super::footer::{self, Suspect};
use super::missing::Words;
use super::numbers::Numbers;
use super::types::{Family, Type};

/// The most values of a set, and the most bytes of each.
const MAX_VALUES: usize = 12;
const LONGEST_VALUE: usize = 40;
/// A set is believed if its values come this often on average, and the column has so many cells.
const LEAST_REPEATS: u64 = 2;
const LEAST_CELLS: u64 = 5;
/// A column is nearly of a type if no more than one cell in so many is not.
const NEARLY: u64 = 5;

/// A cell or a row that is worth naming. Examples sort in the order of the file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ExampleCell {
    /// Among the data rows, from 1.
    pub(super) place: u64,
    line: u64,
    pub(super) text: String,
}

impl fmt::Display for ExampleCell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?} on line {}", self.text, self.line)
    }
}

#[derive(Clone, Copy)]
struct SampleRow {
    place: u64,
    line: usize,
    width: usize,
}

/// Where the cells of one column in one shard come from.
pub(super) struct RowSource<'s> {
    stretch: &'s ShardRecords<'s>,
    lines: &'s dyn Lines,
    may_hold_numbers: bool,
    rows: &'s [SampleRow],
    index: usize,
}

impl RowSource<'_> {
    /// Whether the file holds the cell as a number, which has no notation.
    #[inline]
    pub(super) fn holds_number(&self, line: usize) -> bool {
        self.may_hold_numbers && self.lines.holds_number(line, self.index)
    }

    /// Keeps the cell as the `first` of its kind, unless there is one.
    #[inline]
    pub(super) fn note(&self, first: &mut Option<ExampleCell>, text: &str, line: usize) {
        first.get_or_insert_with(|| {
            self.rows[self.rows.partition_point(|row| row.line < line)].example(text, self.stretch)
        });
    }
}

impl SampleRow {
    #[cold]
    fn example(self, text: &str, stretch: &ShardRecords) -> ExampleCell {
        ExampleCell {
            place: self.place,
            line: stretch.text_line(self.line),
            text: text::prefix(text, LONGEST_VALUE).into(),
        }
    }
}

#[derive(Clone)]
pub(super) struct TableProfile {
    pub(super) columns: Vec<ColumnProfile>,
    /// The data rows, empty ones included.
    pub(super) rows: u64,
    /// The rows whose cells are all blank, unless the language passes over them.
    pub(super) empty_rows: u64,
    pub(super) has_blank_lines: bool,
    /// The first line with fewer cells than the header, and the first with more.
    pub(super) short: Option<u64>,
    pub(super) long: Option<u64>,
    /// How many columns every line has.
    pub(super) least_width: usize,
}

#[derive(Clone)]
pub(super) struct ColumnProfile {
    /// The cell of the header row.
    pub(super) name: String,
    filled: u64,
    has_blanks: bool,
    /// Whether JSONL has a value here that is no text.
    pub(super) has_other_values: bool,
    /// Whether a cell says `None` or `nan`.
    pub(super) has_none_words: bool,
    /// The usual words for missing among its cells, and how many cells are such.
    pub(super) words: Words,
    word_cells: u64,
    /// The places of the types that all cells fit, ascending. Those of numbers and dates let the words pass.
    fitting: Vec<u8>,
    /// For as long as all cells but the words are numbers, and for as long as they look like dates.
    numbers: Option<Numbers>,
    orders: Option<Orders>,
    /// The different cells, unless they are many or long.
    values: Option<Vec<String>>,
    /// The type that most of the first rows have, how many cells do not fit it, and the first of those.
    likely: Option<u8>,
    misfits: u64,
    first_misfit: Option<ExampleCell>,
    /// What is settled once all is read: the mark of its numbers, and what to tell the user.
    pub(super) mark: DecimalMark,
    pub(super) doubts: Vec<String>,
}

/// What one worker has read.
#[derive(Clone)]
pub(super) struct PartialProfile {
    pub(super) table: TableProfile,
    /// The last rows that look like a footer, which the table lacks.
    pub(super) suspects: Vec<Suspect>,
}

impl PartialProfile {
    /// Reads a shard, but for at most `held` rows at its end.
    pub(super) fn read(
        &mut self,
        stretch: &ShardRecords,
        unread: &TableProfile,
        held: usize,
        target: &impl RuleWriter,
    ) {
        let (lines, scratch) = (stretch.lines(), Scratch::default());
        let rows = stretch.rows().filter(|&(place, _)| place > 0);
        let rows: Vec<SampleRow> =
            rows.map(|(place, line)| SampleRow { place, line, width: lines.width(line) }).collect();
        let suspect = |row: &SampleRow| {
            let cell = |index| Some((index, target.content(lines.text(row.line, index, &scratch)?)?.to_owned()));
            let cells: Vec<(usize, String)> = (0..row.width).filter_map(cell).collect();
            footer::is_suspect(&cells).then(|| {
                let mut profile = unread.clone();
                profile.read(&[*row], stretch, target);
                Suspect { row: row.example(&stretch.record(row.line), stretch), cells, profile }
            })
        };
        let last: Vec<Suspect> = rows.iter().rev().take(held).map_while(suspect).collect();
        self.table.read(&rows[..rows.len() - last.len()], stretch, target);
        self.suspects.extend(last.into_iter().rev());
        for earlier in self.suspects.drain(..self.suspects.len().saturating_sub(held)) {
            self.table = earlier.profile.merge(self.table.clone());
        }
    }
}

impl TableProfile {
    /// A table of which nothing is read. Its first rows only say which types are likely.
    pub(super) fn new(header: Vec<String>, first_rows: &[Vec<String>], target: &impl RuleWriter) -> Self {
        let column = |(index, name)| {
            let cells = first_rows.iter().filter_map(|row| target.content(row.get(index).map_or("", String::as_str)));
            ColumnProfile::new(
                name,
                &cells.filter(|cell| target.word(cell).is_none()).collect::<Vec<_>>(),
                target.types(),
            )
        };
        Self {
            least_width: header.len(),
            columns: header.into_iter().enumerate().map(column).collect(),
            rows: 0,
            empty_rows: 0,
            has_blank_lines: false,
            short: None,
            long: None,
        }
    }

    fn read(&mut self, rows: &[SampleRow], stretch: &ShardRecords, target: &impl RuleWriter) {
        let (lines, scratch) = (stretch.lines(), Scratch::default());
        let text = |row: &SampleRow, index| (index < row.width).then(|| lines.text(row.line, index, &scratch))?;
        for row in rows {
            if row.width != self.columns.len() {
                let first = if row.width < self.columns.len() { &mut self.short } else { &mut self.long };
                first.get_or_insert_with(|| stretch.text_line(row.line));
                self.least_width = self.least_width.min(row.width);
            }
            let is_blank = |index| text(row, index).is_none_or(|cell| cell.trim_ascii().is_empty());
            self.empty_rows += u64::from((0..row.width).all(is_blank));
        }
        self.rows += rows.len() as u64;
        self.has_blank_lines |= !lines.blanks().is_empty();
        let (mut cells, may_hold_numbers) = (Vec::with_capacity(BATCH_ROWS.min(rows.len())), lines.may_hold_numbers());
        for rows in rows.chunks(BATCH_ROWS) {
            for (index, column) in self.columns.iter_mut().enumerate() {
                cells.clear();
                cells.extend(rows.iter().filter_map(|row| Some((target.content(text(row, index)?)?, row.line))));
                let is_text = |&(_, line): &(&str, usize)| lines.cell(line, index, &scratch).as_text().is_some();
                column.has_other_values |= stretch.is_keyed && !cells.iter().all(is_text);
                column.has_blanks |= cells.len() < rows.len();
                column.read(&cells, &RowSource { stretch, lines: &*lines, may_hold_numbers, rows, index }, target);
            }
        }
    }

    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            columns: self.columns.into_iter().zip(other.columns).map(|(ours, theirs)| ours.merge(theirs)).collect(),
            rows: self.rows + other.rows,
            empty_rows: self.empty_rows + other.empty_rows,
            has_blank_lines: self.has_blank_lines || other.has_blank_lines,
            short: earliest(self.short, other.short),
            long: earliest(self.long, other.long),
            least_width: self.least_width.min(other.least_width),
        }
    }
}

impl ColumnProfile {
    fn new(name: String, first_cells: &[&str], types: &[Type]) -> Self {
        let all = 0..u8::try_from(types.len()).expect("a language has few types");
        let allowed = first_cells.len() / NEARLY as usize;
        let misfits = |place: u8| {
            first_cells.iter().filter(|cell| !types[usize::from(place)].fits(cell)).take(allowed + 1).count()
        };
        let likely = all.clone().map(|place| (misfits(place), place)).min().filter(|&(misfits, _)| misfits <= allowed);
        let knows_notations = types.iter().any(|kind| kind.family == Family::Numbers);
        Self {
            name,
            filled: 0,
            has_blanks: false,
            has_other_values: false,
            has_none_words: false,
            words: Words::default(),
            word_cells: 0,
            fitting: all.collect(),
            numbers: knows_notations.then(Numbers::default),
            orders: knows_notations.then(Orders::default),
            values: Some(Vec::new()),
            likely: likely.filter(|_| allowed > 0).map(|(_, place)| place),
            misfits: 0,
            first_misfit: None,
            mark: DecimalMark::default(),
            doubts: Vec::new(),
        }
    }

    /// Takes in cells that are not blank, with their lines.
    fn read(&mut self, cells: &[(&str, usize)], source: &RowSource, target: &impl RuleWriter) {
        self.filled += cells.len() as u64;
        self.add_values(cells.iter().map(|cell| cell.0));
        let words = cells.iter().filter_map(|cell| target.word(cell.0)).fold(Words::default(), Words::and);
        let others: Option<Vec<_>> =
            (!words.is_empty()).then(|| cells.iter().copied().filter(|cell| target.word(cell.0).is_none()).collect());
        let quantities = others.as_deref().unwrap_or(cells);
        self.words = self.words.and(words);
        self.word_cells += (cells.len() - quantities.len()) as u64;
        self.numbers.take_if(|numbers| !numbers.read(quantities, source));
        self.orders.take_if(|orders| !orders.read(quantities, source));

        let (types, mut last_kept) = (target.types(), None);
        let cells_of = |kind: &Type| if kind.is_quantity() { quantities } else { cells };
        self.fitting.retain(|&place| {
            let kind = &types[usize::from(place)];
            let fits = match kind.family {
                Family::Numbers => self.numbers.is_some(),
                _ => kind.widens && last_kept == Some(place - 1) || cells_of(kind).iter().all(|cell| kind.fits(cell.0)),
            };
            last_kept = fits.then_some(place);
            fits
        });
        self.has_none_words |= !words.is_empty() && cells.iter().any(|cell| text::is_none_like(cell.0));
        if let Some(likely) = self.likely.filter(|likely| !self.fitting.contains(likely)) {
            let likely = &types[usize::from(likely)];
            for &(text, line) in cells_of(likely).iter().filter(|cell| !likely.fits(cell.0)) {
                self.misfits += 1;
                source.note(&mut self.first_misfit, text, line);
            }
        }
    }

    fn add_values<'c>(&mut self, cells: impl Iterator<Item = &'c str>) {
        let Some(values) = &mut self.values else { return };
        for cell in cells {
            if values.iter().any(|value| window::same(value.as_bytes(), cell.as_bytes())) {
                continue;
            }
            if values.len() == MAX_VALUES || cell.len() > LONGEST_VALUE {
                self.values = None;
                return;
            }
            values.push(cell.to_owned());
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.fitting.retain(|place| other.fitting.contains(place));
        match &other.values {
            Some(values) => self.add_values(values.iter().map(String::as_str)),
            None => self.values = None,
        }
        Self {
            filled: self.filled + other.filled,
            has_blanks: self.has_blanks || other.has_blanks,
            has_other_values: self.has_other_values || other.has_other_values,
            words: self.words.and(other.words),
            word_cells: self.word_cells + other.word_cells,
            numbers: self.numbers.zip(other.numbers).map(|(ours, theirs)| ours.merge(theirs)),
            orders: self.orders.zip(other.orders).map(|(ours, theirs)| ours.merge(theirs)),
            has_none_words: self.has_none_words || other.has_none_words,
            misfits: self.misfits + other.misfits,
            first_misfit: earliest(self.first_misfit, other.first_misfit),
            ..self
        }
    }

    pub(super) fn is_required(&self) -> bool {
        self.filled > 0 && !self.has_blanks
    }

    pub(super) fn is_unused(&self) -> bool {
        self.filled == 0 && text::strip(&self.name).is_empty()
    }

    /// Has it read as under `use-missing` with these words.
    pub(super) fn count_as_blank(&mut self, words: Words) {
        self.has_blanks |= !self.words.among(words).is_empty();
        self.has_none_words = false;
        if let Some(values) = &mut self.values {
            values.retain(|value| Words::of(value).is_none_or(|word| word.among(words).is_empty()));
        }
    }

    /// Notes what to tell the user. `message` is given its name.
    pub(super) fn doubt(&mut self, message: impl FnOnce(&str) -> String) {
        self.doubts.push(message(&self.title()));
    }

    /// Takes its type away, for this reason.
    pub(super) fn make_text(&mut self, reason: impl FnOnce(&str) -> String) {
        (self.fitting, self.numbers, self.values, self.likely) = (Vec::new(), None, None, None);
        self.doubt(reason);
    }

    pub(super) fn keep_format(&mut self, format: &str, types: &[Type]) {
        self.fitting.retain(|&place| types[usize::from(place)].format.as_deref() == Some(format));
    }

    /// What messages call it.
    pub(super) fn title(&self) -> String {
        format!("{:?}", Headers::clean(&self.name))
    }

    /// What its cells show, if they are numbers.
    pub(super) fn numbers(&self) -> Option<&Numbers> {
        self.numbers.as_ref().filter(|_| self.filled > self.word_cells)
    }

    /// Two cells in different orders, if all look like dates.
    pub(super) fn clashing_dates(&self) -> Option<[ExampleCell; 2]> {
        Some(self.orders.as_ref()?.clash()?.map(ExampleCell::clone))
    }

    /// The types that all its cells fit, if it has any but words for missing.
    fn kinds<'t>(&self, types: &'t [Type]) -> impl Iterator<Item = &'t Type> {
        self.fitting.iter().filter(|_| self.filled > self.word_cells).map(|&place| &types[usize::from(place)])
    }

    /// Its type, unless it is plain text.
    pub(super) fn kind<'t>(&self, types: &'t [Type]) -> Option<&'t Type> {
        self.kinds(types).next()
    }

    /// The values of plain text, sorted, if they look like all that there are.
    pub(super) fn choices(&self, types: &[Type]) -> Option<Vec<&str>> {
        let mut values: Vec<&str> = self.values.as_ref()?.iter().map(String::as_str).collect();
        values.sort_unstable();
        let is_believed = self.filled >= LEAST_CELLS.max(LEAST_REPEATS * values.len() as u64);
        (is_believed && !values.is_empty() && self.kind(types).is_none()).then_some(values)
    }

    /// The format of its dates, and the same with day and month swapped, if the cells do not tell which is right.
    pub(super) fn rival_formats<'t>(&self, types: &'t [Type]) -> Option<[&'t str; 2]> {
        let taken = self.kind(types)?.format.as_deref()?;
        let swapped = taken.replace("%d", "%_").replace("%m", "%d").replace("%_", "%m");
        let mut formats = self.kinds(types).filter_map(|kind| kind.format.as_deref());
        formats.find(|&format| format == swapped && format != taken).map(|other| [taken, other])
    }

    /// For plain text that nearly has a type: that type, the number of misfits, and the first.
    pub(super) fn near_miss<'t>(&self, types: &'t [Type]) -> Option<(&'t Type, u64, &ExampleCell)> {
        let likely = self
            .likely
            .filter(|_| self.fitting.is_empty() && self.misfits * NEARLY <= self.filled - self.word_cells)?;
        Some((&types[usize::from(likely)], self.misfits, self.first_misfit.as_ref()?))
    }
}

pub(super) fn earliest<T: Ord>(ours: Option<T>, theirs: Option<T>) -> Option<T> {
    ours.into_iter().chain(theirs).min()
}

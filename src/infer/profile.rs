//! What the cells of each column have in common. Workers profile their own shards, which merge in any order.

use shardpath_scalar::{text, window};
use shardpath_vm::{BATCH_ROWS, Lines, Scratch};

use super::Target;
use super::types::Type;
use crate::run::Stretch;

/// The most values of a set, and the most bytes of each.
const MOST_VALUES: usize = 12;
const LONGEST_VALUE: usize = 40;
/// A set is believed if its values come this often on average, and the column has so many cells.
const LEAST_REPEATS: u64 = 2;
const LEAST_CELLS: u64 = 5;
/// A column is nearly of a type if no more than one cell in so many is not.
const NEARLY: u64 = 5;

#[derive(Clone)]
pub(super) struct Table {
    pub(super) columns: Vec<Column>,
    /// The data rows, empty ones included.
    pub(super) rows: u64,
    /// The rows whose cells are all blank, as a spreadsheet leaves them. No column counts them.
    pub(super) empty_rows: u64,
    /// The first line with fewer cells than the header, and the first with more.
    pub(super) short: Option<u64>,
    pub(super) long: Option<u64>,
    /// The first of the short lines that is not empty.
    pub(super) cut_short: Option<u64>,
}

#[derive(Clone)]
pub(super) struct Column {
    /// The cell of the header row.
    pub(super) name: String,
    filled: u64,
    pub(super) has_blanks: bool,
    /// Whether some line is too short to have the column.
    pub(super) has_gaps: bool,
    /// Whether a cell says `None` or `nan`.
    pub(super) has_none_words: bool,
    /// The places of the types that all cells fit, ascending.
    fitting: Vec<u8>,
    /// The different cells, unless they are many or long.
    values: Option<Vec<String>>,
    /// The type that most of the first rows have, how many cells do not fit it, and the first of those with its line.
    likely: Option<u8>,
    misfits: u64,
    first_misfit: Option<(u64, String)>,
}

impl Table {
    /// A table of which nothing is read. Its first rows only say which types are likely.
    pub(super) fn new(header: Vec<String>, first_rows: &[Vec<String>], target: &impl Target) -> Self {
        let column = |(index, name)| {
            let cells = first_rows.iter().filter_map(|row| target.content(row.get(index).map_or("", String::as_str)));
            Column::new(name, &cells.collect::<Vec<_>>(), target.types())
        };
        Self {
            columns: header.into_iter().enumerate().map(column).collect(),
            rows: 0,
            empty_rows: 0,
            short: None,
            long: None,
            cut_short: None,
        }
    }

    pub(super) fn read(&mut self, stretch: &Stretch, target: &impl Target) {
        let (lines, scratch) = (stretch.lines(), Scratch::default());
        let cell = |line, index| target.content(lines.text(line, index, &scratch)?);
        let rows = self.measure_rows(stretch, &*lines, |line, index| cell(line, index).is_none());
        let mut cells = Vec::with_capacity(BATCH_ROWS);
        for batch in rows.chunks(BATCH_ROWS) {
            for (index, column) in self.columns.iter_mut().enumerate() {
                let present = || batch.iter().filter(|&&(_, width)| index < width).map(|&(line, _)| line);
                cells.clear();
                cells.extend(present().filter_map(|line| cell(line, index)));
                column.has_blanks |= cells.len() < batch.len();
                column.has_gaps |= cells.len() < batch.len() && present().count() < batch.len();
                if let Some(misfit) = column.read(&cells, target.types()).filter(|_| column.first_misfit.is_none()) {
                    let line = present().filter(|&line| cell(line, index).is_some()).nth(misfit);
                    let value = text::prefix(cells[misfit], LONGEST_VALUE);
                    column.first_misfit = line.map(|line| (stretch.text_line(line), value.to_owned()));
                }
            }
        }
    }

    /// Gives the line and the width of each data row that is not empty.
    fn measure_rows(
        &mut self,
        stretch: &Stretch,
        lines: &dyn Lines,
        is_blank: impl Fn(usize, usize) -> bool,
    ) -> Vec<(usize, usize)> {
        let mut rows = Vec::with_capacity(lines.count());
        for (_, line) in stretch.rows().filter(|&(place, _)| place > 0) {
            let width = lines.width(line);
            if width != self.columns.len() {
                let first = if width < self.columns.len() { &mut self.short } else { &mut self.long };
                first.get_or_insert_with(|| stretch.text_line(line));
            }
            self.rows += 1;
            if (0..width).all(|index| is_blank(line, index)) {
                self.empty_rows += 1;
                continue;
            }
            if width < self.columns.len() {
                self.cut_short.get_or_insert_with(|| stretch.text_line(line));
            }
            rows.push((line, width));
        }
        rows
    }

    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            columns: self.columns.into_iter().zip(other.columns).map(|(ours, theirs)| ours.merge(theirs)).collect(),
            rows: self.rows + other.rows,
            empty_rows: self.empty_rows + other.empty_rows,
            short: earliest(self.short, other.short),
            long: earliest(self.long, other.long),
            cut_short: earliest(self.cut_short, other.cut_short),
        }
    }
}

impl Column {
    fn new(name: String, first_cells: &[&str], types: &[Type]) -> Self {
        let all = 0..u8::try_from(types.len()).expect("a language has few types");
        let allowed = first_cells.len() / NEARLY as usize;
        let misfits = |place: u8| {
            first_cells.iter().filter(|cell| !types[usize::from(place)].fits(cell)).take(allowed + 1).count()
        };
        let likely = all.clone().map(|place| (misfits(place), place)).min().filter(|&(misfits, _)| misfits <= allowed);
        Self {
            name,
            filled: 0,
            has_blanks: false,
            has_gaps: false,
            has_none_words: false,
            fitting: all.collect(),
            values: Some(Vec::new()),
            likely: likely.filter(|_| allowed > 0).map(|(_, place)| place),
            misfits: 0,
            first_misfit: None,
        }
    }

    /// Takes in cells that are not blank, and gives the place of the first that is not of the likely type.
    fn read(&mut self, cells: &[&str], types: &[Type]) -> Option<usize> {
        self.filled += cells.len() as u64;
        self.add_values(cells.iter().copied());
        let mut last_kept = None;
        self.fitting.retain(|&place| {
            let kind = &types[usize::from(place)];
            let fits = kind.widens && last_kept == Some(place - 1) || cells.iter().all(|cell| kind.fits(cell));
            last_kept = fits.then_some(place);
            fits
        });
        self.has_none_words |= self.fitting.is_empty() && cells.iter().any(|cell| text::is_none_like(cell));
        let likely = &types[usize::from(self.likely.filter(|likely| !self.fitting.contains(likely))?)];
        let mut misfits = (0..cells.len()).filter(|&place| !likely.fits(cells[place]));
        let first = misfits.next()?;
        self.misfits += 1 + misfits.count() as u64;
        Some(first)
    }

    fn add_values<'c>(&mut self, cells: impl Iterator<Item = &'c str>) {
        let Some(values) = &mut self.values else { return };
        for cell in cells {
            if values.iter().any(|value| window::same(value.as_bytes(), cell.as_bytes())) {
                continue;
            }
            if values.len() == MOST_VALUES || cell.len() > LONGEST_VALUE {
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
            has_gaps: self.has_gaps || other.has_gaps,
            has_none_words: self.has_none_words || other.has_none_words,
            misfits: self.misfits + other.misfits,
            first_misfit: earliest(self.first_misfit, other.first_misfit),
            ..self
        }
    }

    pub(super) fn is_required(&self) -> bool {
        self.filled > 0 && !self.has_blanks
    }

    /// The types that all its cells fit, if it has any cells.
    fn kinds<'t>(&self, types: &'t [Type]) -> impl Iterator<Item = &'t Type> {
        self.fitting.iter().filter(|_| self.filled > 0).map(|&place| &types[usize::from(place)])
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
        (is_believed && self.kind(types).is_none()).then_some(values)
    }

    /// The format of its dates, and the same with day and month swapped, if the cells do not tell which is right.
    pub(super) fn rival_formats<'t>(&self, types: &'t [Type]) -> Option<[&'t str; 2]> {
        let taken = self.kind(types)?.format.as_deref()?;
        let swapped = taken.replace("%d", "%_").replace("%m", "%d").replace("%_", "%m");
        let mut formats = self.kinds(types).filter_map(|kind| kind.format.as_deref());
        formats.find(|&format| format == swapped && format != taken).map(|other| [taken, other])
    }

    /// For plain text that nearly has a type: that type, the number of misfits, and the first with its line.
    pub(super) fn near_miss<'t>(&self, types: &'t [Type]) -> Option<(&'t Type, u64, &(u64, String))> {
        let likely = self.likely.filter(|_| self.fitting.is_empty() && self.misfits * NEARLY <= self.filled)?;
        Some((&types[usize::from(likely)], self.misfits, self.first_misfit.as_ref()?))
    }
}

fn earliest<T: Ord>(ours: Option<T>, theirs: Option<T>) -> Option<T> {
    ours.into_iter().chain(theirs).min()
}

//! Settles the notation of each column from what is stated and from the first records.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use shardpath_scalar::date::{self, Date};
use shardpath_scalar::notation::{Clue, Conventions, DateOrder, DecimalMark};
use shardpath_scalar::number::{self, Amount};
use shardpath_scalar::text;

use super::*;
use crate::{BATCH_ROWS, CellIndex, Headers, Lines, Mask, Rows, Scratch};

/// What a program says about how cells are written.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Statements {
    /// What holds for all columns.
    pub conventions: Conventions,
    /// The orders of the formats that it gives for columns, by their names or indexes.
    pub formats: Vec<(String, DateOrder)>,
}

/// What a file suggests for the two-way cells in lines that are collected from it, which may lack the cells that told.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Heritage {
    /// The likelier mark, if the file has a sign of decimal commas.
    mark: Option<DecimalMark>,
    order: Option<DateOrder>,
    /// Whether a person has stated them, so that following them leaves no doubt.
    is_stated: bool,
}

impl Heritage {
    /// What statements about one file suggest for another, in which the cells do not tell.
    pub fn stated(conventions: &Conventions) -> Self {
        Self { mark: conventions.decimal_mark, order: conventions.date_order, is_stated: true }
    }

    /// That of lines into which rules may have written numbers of their own, which have a point.
    #[must_use]
    pub fn after_edits(self) -> Self {
        Self { mark: self.mark.and(Some(DecimalMark::Point)), ..self }
    }
}

/// The text of a file beyond the shard that is being run.
pub trait LaterRecords {
    /// Where the record after one of the shard's lines starts.
    fn start_after(&self, line: usize) -> usize;

    /// Shows as many records from such a start as settle a notation.
    fn show(&self, start: usize, look: &mut dyn FnMut(&dyn Lines));
}

/// The lines below a header row that the rules have set.
#[derive(Debug)]
pub(crate) struct HeaderSection {
    pub(crate) header_line: u64,
    start: usize,
    /// Most sections have no cell that needs them.
    notations: OnceLock<Notations>,
}

impl HeaderSection {
    pub(crate) fn new(header_line: u64, start: usize) -> Self {
        Self { header_line, start, notations: OnceLock::new() }
    }

    pub(crate) fn settled(&self) -> Option<&Notations> {
        self.notations.get()
    }

    pub(crate) fn settle(&self, first: &Notations, headers: &Headers, records: &dyn LaterRecords) -> &Notations {
        self.notations.get_or_init(|| {
            let mut own =
                Notations { section: self.header_line + 1, ..Notations::stated(first.statements.clone(), first.today) };
            records.show(self.start, &mut |lines| own.look_at(lines, 0, headers));
            own
        })
    }
}

/// The notation of each column of a file, or of a section of one.
#[derive(Debug, Default)]
pub struct Notations {
    pub(crate) statements: Statements,
    pub(super) today: Date,
    /// 0, or the line after a header row that the rules have set.
    section: u64,
    /// The line of the file's own header row.
    pub(crate) header_line: Option<u64>,
    pub(super) names: Vec<String>,
    /// The place among the `names` of each, where each line names its own cells.
    keys: HashMap<String, usize>,
    columns: Vec<Notation>,
    /// That of a column which the first records lack, and that of computed text.
    further: Notation,
    pub(crate) computed: Notation,
    /// Before they are settled, what the lines have from the file that they are from. Then, what they pass on.
    pub heritage: Heritage,
}

/// What the first cells of a column show.
#[derive(Clone, Copy)]
struct Evidence<T> {
    /// That of its first unmistakable cell.
    own: Option<T>,
    /// Whether it speaks for other columns too.
    counts: bool,
    /// Whether it counts, and has cells in another reading too.
    is_mixed: bool,
}

impl<T: Copy + PartialEq> Evidence<T> {
    /// `clue` gives None for a cell that is neither of the kind nor missing. `quick_clue` need not tell.
    fn of(cells: &[&str], quick_clue: impl Fn(&str) -> Clue<T>, clue: impl Fn(&str) -> Option<Clue<T>>) -> Self {
        let unmistakable = |clue| if let Clue::Unmistakable(reading) = clue { Some(reading) } else { None };
        let own = cells.iter().find_map(|cell| unmistakable(quick_clue(cell)));
        let mut is_mixed = false;
        let mut fits =
            |cell: &&str| clue(cell).inspect(|&clue| is_mixed |= unmistakable(clue).or(own) != own).is_some();
        let counts = own.is_some() && cells.iter().all(&mut fits);
        Self { own, counts, is_mixed }
    }

    /// The reading on which all columns that count agree, and whether any of them has the `sought` one.
    fn of_file(columns: impl Iterator<Item = Self> + Clone, sought: T) -> (Option<T>, bool) {
        let mut counting = columns.filter(|column| column.counts);
        let first = counting.clone().next().and_then(|column| column.own);
        let agree = counting.clone().all(|column| column.own == first && !column.is_mixed);
        (first.filter(|_| agree), counting.any(|column| column.own == Some(sought) || column.is_mixed))
    }
}

impl Notations {
    /// Those of a file of which nothing more is known. Years of two digits are taken to be near `today`.
    pub fn stated(statements: Statements, today: Date) -> Self {
        Self { statements, today, ..Self::default() }
    }

    /// Settles them from a file's first lines. Unless each line names its own cells, they start with the `headers`.
    pub fn settle(&mut self, lines: &dyn Lines, headers: &Headers) {
        let scratch = Scratch::default();
        let is_filled = |line| (0..lines.width(line)).any(|index| !lines.cell(line, index, &scratch).is_blank());
        let header_line = (0..lines.count()).find(|&line| is_filled(line)).filter(|_| !lines.has_own_headers());
        self.header_line = header_line.map(|line| line as u64);
        self.look_at(lines, header_line.map_or(0, |line| line + 1), headers);
    }

    /// What the program says about how cells are written.
    pub fn statements(&self) -> &Statements {
        &self.statements
    }

    /// The day that a year of two digits is nearest to.
    pub(crate) fn today(&self) -> Date {
        self.today
    }

    /// That of the column at an index of the input.
    pub(crate) fn of_index(&self, index: usize) -> Notation {
        self.columns.get(index).unwrap_or(&self.further).placed(index, self.section)
    }

    /// That of a key, where each line names its own cells.
    pub(crate) fn of_key(&self, key: &str) -> Notation {
        const LATE_KEYS: usize = 1 << (COLUMN_BITS - 1);
        let late = || LATE_KEYS + BuildHasherDefault::<DefaultHasher>::default().hash_one(key) as usize % LATE_KEYS;
        self.of_index(self.keys.get(key).copied().unwrap_or_else(late))
    }

    fn look_at(&mut self, lines: &dyn Lines, first: usize, headers: &Headers) {
        let scratch = Scratch::default();
        let mut evidence = Vec::new();
        if lines.has_own_headers() {
            evidence.extend(self.cells_by_key(lines, &scratch).iter().map(|cells| self.evidence(cells, 0)));
        } else {
            self.names = headers.of_input().map(str::to_owned).collect();
            let (mut cells, mut column) = (Vec::new(), Column::default());
            for index in 0..(0..lines.count()).map(|line| lines.width(line)).max().unwrap_or(0) {
                let header_cells = telling_cells(lines, first, index, &scratch, &mut column, &mut cells);
                evidence.push(self.evidence(&cells, header_cells));
            }
        }
        let place_of = |name: &String| match lines.has_own_headers() {
            true => self.keys.get(name).copied(),
            false => name.parse().ok().or_else(|| headers.find_in_input(name)),
        };
        let mut formats = vec![None; evidence.len()];
        for (place, order) in self.statements.formats.iter().filter_map(|(name, order)| Some((place_of(name)?, *order)))
        {
            if let Some((format, (_, dates))) = formats.get_mut(place).zip(evidence.get_mut(place)) {
                *format = Some(order);
                *dates = Evidence { own: Some(order), counts: order != DateOrder::YearFirst, is_mixed: false };
            }
        }
        let (mark, has_commas) = Evidence::of_file(evidence.iter().map(|column| column.0), DecimalMark::Comma);
        let (order, has_days_first) = Evidence::of_file(evidence.iter().map(|column| column.1), DateOrder::DayFirst);
        let has_sign_of_commas = has_commas || lines.input_encoding().delimiter == b';' || self.heritage.mark.is_some();
        let (mark, order) = (mark.or(self.heritage.mark), order.or(self.heritage.order));
        let is_mark_sure = self.heritage.is_stated && mark.is_some() && mark == self.heritage.mark;
        let is_order_sure = self.heritage.is_stated && order.is_some() && order == self.heritage.order;

        let Conventions { decimal_mark: stated_mark, date_order: stated_order, .. } = self.statements.conventions;
        let likelier_mark = has_sign_of_commas.then(|| mark.unwrap_or_default());
        self.heritage = Heritage {
            mark: stated_mark.map_or(likelier_mark, |mark| (mark == DecimalMark::Comma).then_some(mark)),
            order: stated_order.or(order),
            is_stated: false,
        };
        let notation = |own_mark: Option<DecimalMark>, own_order: Option<DateOrder>, format: Option<DateOrder>| {
            let (stated_order, settled_order) = (format.or(stated_order), format.or(stated_order).or(own_order));
            Notation::LITERAL
                .with(COMMA, stated_mark.or(own_mark).or(mark) == Some(DecimalMark::Comma))
                .with(if stated_mark.is_some() { MARK_STATED } else { MARK_WATCHED }, true)
                .with(MARK_DOUBTED, stated_mark.or(own_mark).is_none() && has_sign_of_commas && !is_mark_sure)
                .with_order(settled_order.or(order))
                .with(if stated_order.is_some() { ORDER_STATED } else { ORDER_WATCHED }, true)
                .with(ORDER_DOUBTED, settled_order.is_none() && order != Some(DateOrder::MonthFirst) && !is_order_sure)
        };
        let columns =
            evidence.iter().zip(formats).map(|((numbers, dates), format)| notation(numbers.own, dates.own, format));
        (self.columns, self.further) = (columns.collect(), notation(None, None, None));
        self.computed = Notation(COMPUTED)
            .with(MARK_DOUBTED, stated_mark.map_or(has_commas, |mark| mark == DecimalMark::Comma))
            .with_order(stated_order)
            .with(ORDER_DOUBTED, stated_order.is_none() && has_days_first);
    }

    /// The first so many cells are those of the header row, which in a file without one is data.
    fn evidence(&self, cells: &[&str], header_cells: usize) -> (Evidence<DecimalMark>, Evidence<DateOrder>) {
        let is_missing = |cell: &str| match &self.statements.conventions.missing {
            Some(words) => text::is_among(cell, words),
            None => text::is_none_like(cell),
        };
        let number = |cell: &str| Amount::read(cell, DecimalMark::Point).filter(|_| !is_missing(cell));
        let date = |cell: &str| date::guess_in(cell, None, self.today).ok().filter(|_| !is_missing(cell));
        let is_data = |cell: &&str| number(cell).is_some() || date(cell).is_some();
        let cells = &cells[cells[..header_cells].iter().filter(|cell| !is_data(cell)).count()..];
        let or_missing = |cell: &str| is_missing(cell).then_some(());

        let quick_mark = |cell: &str| if is_missing(cell) { Clue::Plain } else { number::mark_clue(cell) };
        let mut numbers =
            Evidence::of(cells, quick_mark, |cell| match number::quick_scaled(cell, DecimalMark::Point) {
                Some(scaled) if matches!(scaled.places, 1 | 2) && !is_missing(cell) => {
                    Some(Clue::Unmistakable(DecimalMark::Point))
                }
                _ => number(cell).map(|amount| amount.clue).or_else(|| or_missing(cell).map(|()| Clue::Plain)),
            });
        let has_fraction =
            |cell: &&str| numbers.own.and_then(|mark| Amount::read(cell, mark)).is_some_and(|it| it.has_mark());
        numbers.counts = numbers.counts && cells.iter().any(has_fraction);

        let order = |cell: &str| date(cell).map(|date| date.clue).or_else(|| or_missing(cell).map(|()| Clue::Plain));
        let quick_order = |cell: &str| match date::day_and_month(cell) {
            Some(([a, b], _)) if a.max(b) > 12 && number(cell).is_none() => order(cell).unwrap_or(Clue::Plain),
            _ => Clue::Plain,
        };
        (numbers, Evidence::of(cells, quick_order, order))
    }

    /// The texts under each key, which it adds to the names.
    fn cells_by_key<'a>(&mut self, lines: &'a dyn Lines, scratch: &'a Scratch) -> Vec<Vec<&'a str>> {
        let mut cells = Vec::<Vec<&str>>::new();
        for line in 0..lines.count() {
            let names = lines.keys(line).map_or(&[][..], Headers::names);
            for index in (0..lines.width(line)).filter(|&index| !lines.holds_number(line, index)) {
                let value = lines.cell(line, index, scratch);
                let Some(text) = value.as_text().map(text::strip).filter(|text| !text.is_empty()) else { continue };
                let key = names.get(index).cloned().unwrap_or_else(|| index.to_string());
                let place = *self.keys.entry(key).or_insert_with_key(|key| {
                    self.names.push(key.clone());
                    cells.push(Vec::new());
                    cells.len() - 1
                });
                cells[place].push(scratch.keep(text));
            }
        }
        cells
    }
}

/// Puts into `cells` those of a column that may tell something: its texts, but for blanks and plain digits.
/// Gives how many of them stand above the line `first`.
fn telling_cells<'a>(
    lines: &'a dyn Lines,
    first: usize,
    index: usize,
    scratch: &'a Scratch,
    column: &mut Column<'a>,
    cells: &mut Vec<&'a str>,
) -> usize {
    let mut above = 0;
    cells.clear();
    for start in (0..lines.count()).step_by(BATCH_ROWS) {
        let rows = Mask::below(lines.count() - start);
        column.reset();
        lines.read(start, Rows::Many(&rows), CellIndex::FromStart(index), true, scratch, column);
        (rows & !column.odd).each(|row| {
            let cell = column.texts.get(row).copied().unwrap_or_default();
            if !(cell.is_empty()
                || number::is_digits(cell)
                || lines.holds_number(start + row, index) && number::plain_float(cell).is_some())
            {
                above += usize::from(start + row < first);
                cells.push(cell);
            }
        });
    }
    above
}

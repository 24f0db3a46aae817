//! Reads a line through the edits made to it so far. The input itself never changes.

use std::sync::Arc;

use shardpath_scalar::text;

use crate::lift::{Arg, Binding, Operands, Ret};
use crate::{CellIndex, Cells, Column, Context, Effect, Fault, Mask, Role, Rows, Slot, Value};

/// One `replace` or `insert`, for all rows.
#[derive(Clone, Copy)]
pub(super) struct EditOperands<'c, 'a> {
    /// The rows that it applies to.
    pub(super) rows: &'c Mask,
    pub(super) inserts: bool,
    /// The index of the cell. A line has it if the edit replaces, and at least reaches it if the edit inserts.
    pub(super) at: &'c Column<'a>,
    pub(super) value: &'c Column<'a>,
}

/// The slots of the four fields of each of many edits. Lists that begin alike share their slots.
#[derive(Debug)]
pub struct EditList {
    /// Those of this list and of the longer ones.
    pub slots: Arc<[Slot]>,
    /// How many of them are its own.
    pub length: usize,
}

/// The lines of a batch with their edits, which are operands: their number and then the four fields of each, or else a
/// constant [`EditList`].
#[derive(Clone, Copy)]
pub(crate) struct EditedLines<'c, 'a> {
    operands: Operands<'c, 'a>,
    pub(super) context: &'c Context<'a>,
}

/// Where a cell's value is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CellSource {
    Input(usize),
    Edit(usize),
}

impl<'c, 'a> EditedLines<'c, 'a> {
    #[inline]
    pub(crate) fn take(operands: &mut Operands<'c, 'a>, context: &'c Context<'a>) -> Self {
        let first = operands.next();
        let operands = match first.constant() {
            Some(EditList { slots, length }) => operands.of(&slots[..*length]),
            None => operands.take(first.index(0).unwrap_or(0) * 4),
        };
        Self { operands, context }
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.operands.len() / 4
    }

    #[inline]
    pub(super) fn get(&self, number: usize) -> EditOperands<'c, 'a> {
        let [rows, inserts, at, value] = std::array::from_fn(|field| self.operands.get(number * 4 + field));
        EditOperands { rows: &rows.truths, inserts: inserts.truths.has(0), at, value }
    }

    #[inline]
    pub(super) fn iter(self) -> impl DoubleEndedIterator<Item = EditOperands<'c, 'a>> + ExactSizeIterator {
        (0..self.count()).map(move |number| self.get(number))
    }

    #[inline]
    pub(crate) fn line(self, row: usize) -> EditedLine<'c, 'a> {
        EditedLine { edits: self, row }
    }

    /// The width of all these rows, if they are known to have one.
    pub(crate) fn common_width(self, rows: &Mask) -> Option<usize> {
        let input = self.context.lines.common_width(self.context.first, rows)?;
        self.iter().filter(|edit| edit.inserts).try_fold(input, |width, edit| match *edit.rows & *rows {
            edited if edited.is_empty() => Some(width),
            edited => (edited == *rows).then_some(width + 1),
        })
    }

    /// Those of the rows that have the same edits at the same places as the `model`.
    pub(crate) fn edited_like(self, model: usize, rows: &Mask) -> Mask {
        self.iter().fold(*rows, |alike, edit| match edit.rows.has(model) {
            false => alike & !*edit.rows,
            true if edit.at.is_uniform() => alike & *edit.rows,
            true => (alike & *edit.rows).filter(|row| edit.at.index(row) == edit.at.index(model)),
        })
    }

    /// The values that an edit puts into its cell.
    pub(crate) fn value(self, number: usize) -> &'c Column<'a> {
        self.get(number).value
    }

    /// Whether an edit may have changed or moved the cell at a place.
    #[inline]
    fn touch(self, rows: Rows, place: CellIndex) -> bool {
        self.iter().any(|edit| match (rows, place, edit.at.is_uniform().then(|| edit.at.index(0)).flatten()) {
            (Rows::One(row), ..) => edit.rows.has(row),
            (_, CellIndex::FromStart(index), Some(at)) if at > index || at < index && !edit.inserts => false,
            (Rows::Many(rows), ..) => !(*edit.rows & *rows).is_empty(),
        })
    }

    /// The index in the input of the cell at a place, if it is known to be the same for all these rows.
    pub(crate) fn common_input_index(self, rows: &Mask, place: CellIndex) -> Option<usize> {
        match place {
            _ if self.touch(Rows::Many(rows), place) => None,
            CellIndex::FromStart(index) => Some(index),
            CellIndex::FromEnd(_) => place.index(self.common_width(rows)?),
        }
    }

    /// The input's column at a place, if that is stored as one and no edit touches these rows of it.
    pub(crate) fn stored_cells(self, rows: &Mask, place: CellIndex) -> Option<&'a dyn Cells> {
        let lines = Some(self.context.lines).filter(|lines| lines.is_by_column())?;
        lines.cells(self.common_input_index(rows, place)?)
    }

    /// Writes one cell of each row into `out`.
    pub(crate) fn read(self, rows: Rows, place: CellIndex, trim: bool, out: &mut Column<'a>) {
        let Context { lines, first, scratch, .. } = *self.context;
        if !self.touch(rows, place) {
            return lines.read(first, rows, place, trim, scratch, out);
        }
        rows.each(|row| {
            let line = self.line(row);
            let cell = place.index(line.width()).map_or(Value::None, |index| line.cell(index));
            if trim { cell.store(out, row) } else { out.set(row, cell) }
        });
    }
}

/// One line as the rules have edited it so far. As a kernel's parameter, it must come before any optional argument.
#[derive(Clone, Copy)]
pub(crate) struct EditedLine<'r, 'a> {
    edits: EditedLines<'r, 'a>,
    row: usize,
}

impl<'a> EditedLine<'_, 'a> {
    /// How many cells the input has.
    #[inline]
    pub(super) fn input_width(self) -> usize {
        self.edits.context.lines.width(self.edits.context.first + self.row)
    }

    /// How many cells it has.
    #[inline]
    pub(crate) fn width(self) -> usize {
        self.input_width() + self.edits.iter().filter(|edit| edit.inserts && edit.rows.has(self.row)).count()
    }

    /// Follows a cell that the line has back through the edits.
    #[inline]
    pub(crate) fn origin(self, mut index: usize) -> CellSource {
        for (number, edit) in self.edits.iter().enumerate().rev().filter(|(_, edit)| edit.rows.has(self.row)) {
            match edit.at.index(self.row) {
                Some(at) if at == index => return CellSource::Edit(number),
                Some(at) if at < index && edit.inserts => index -= 1,
                _ => {}
            }
        }
        CellSource::Input(index)
    }

    /// For each cell, what has put it into the line, and where its value is now.
    pub(crate) fn histories(self) -> Vec<[CellSource; 2]> {
        let mut cells = Vec::from_iter((0..self.input_width()).map(|index| [CellSource::Input(index); 2]));
        for (number, edit) in self.edits.iter().enumerate().filter(|(_, edit)| edit.rows.has(self.row)) {
            let at = edit.at.index(self.row).map_or(cells.len(), |at| at.min(cells.len()));
            match cells.get_mut(at) {
                _ if edit.inserts => cells.insert(at, [CellSource::Edit(number); 2]),
                Some([_, now]) => *now = CellSource::Edit(number),
                None => {}
            }
        }
        cells
    }

    /// For each cell, its index in the input, unless it was inserted.
    pub(super) fn sources(self) -> Vec<Option<usize>> {
        let index = |[first, _]: [CellSource; 2]| if let CellSource::Input(index) = first { Some(index) } else { None };
        self.histories().into_iter().map(index).collect()
    }

    /// A cell that the line has, untrimmed.
    #[inline]
    pub(crate) fn cell(self, index: usize) -> Value<'a> {
        let Context { lines, first, scratch, .. } = *self.edits.context;
        match self.origin(index) {
            CellSource::Input(index) => lines.cell(first + self.row, index, scratch),
            CellSource::Edit(number) => self.edits.get(number).value.get(self.row),
        }
    }

    /// Whether a cell that the line has is one of the stated words for missing.
    #[inline]
    pub(crate) fn is_word_for_missing(self, index: usize) -> bool {
        let context = self.edits.context;
        context
            .missing_words()
            .is_some_and(|words| text::is_among(text::strip(context.text_of(&self.cell(index))), words))
    }

    /// All cells, untrimmed, with empty text in place of each stated word for missing.
    #[inline]
    pub(crate) fn values(self) -> impl Iterator<Item = Value<'a>> {
        self.cells()
            .enumerate()
            .map(move |(index, cell)| if self.is_word_for_missing(index) { "".into() } else { cell })
    }

    /// All cells, untrimmed.
    #[inline]
    pub(crate) fn cells(self) -> impl ExactSizeIterator<Item = Value<'a>> + Clone {
        self.cells_as(Value::from, |cell| cell)
    }

    /// The same, as the text that they print as, which spares making a value of each.
    #[inline]
    pub(crate) fn texts(self) -> impl Iterator<Item = &'a str> {
        self.cells_as(|text| text, move |cell| self.edits.context.text_of(&cell))
    }

    #[inline(always)]
    fn cells_as<T>(
        self,
        of_text: impl Fn(&'a str) -> T + Clone,
        of_other: impl Fn(Value<'a>) -> T + Clone,
    ) -> impl ExactSizeIterator<Item = T> + Clone {
        let Context { lines, first, scratch, .. } = *self.edits.context;
        let is_as_read = self.edits.iter().all(|edit| !edit.rows.has(self.row));
        (0..self.width()).map(
            #[inline(always)]
            move |index| match is_as_read.then(|| lines.text(first + self.row, index, scratch)) {
                Some(Some(text)) => of_text(text),
                _ => of_other(self.cell(index)),
            },
        )
    }
}

impl<'r, 'c: 'r, 'a: 'c> Arg<'r, 'c, 'a> for EditedLine<'r, 'a> {
    type View = EditedLines<'c, 'a>;
    const ROLE: Role = Role::Line;
    const EFFECT: Effect = Effect::Line;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        EditedLines::take(&mut binding.call.operands, binding.call.context)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, _: bool) -> Result<Self, Fault> {
        Ok(view.line(row))
    }
}

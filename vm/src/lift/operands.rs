//! The columns on top of the stack, as a kernel sees them.

use crate::{Column, Slot};

/// The operands that have not been taken yet, from the first.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'c, 'a> {
    /// The slots below and above that of the result, which is lent out.
    below: &'c [Box<Column<'a>>],
    above: &'c [Box<Column<'a>>],
    slots: &'c [Slot],
    taken: usize,
}

impl<'c, 'a> Operands<'c, 'a> {
    #[inline(always)]
    pub(crate) fn all(columns: &'c [Box<Column<'a>>], slots: &'c [Slot]) -> Self {
        Self { below: columns, above: &[], slots, taken: 0 }
    }

    /// The operands, and the column of the result, which is none of them.
    #[inline(always)]
    pub(crate) fn around(
        columns: &'c mut [Box<Column<'a>>],
        result: Slot,
        slots: &'c [Slot],
    ) -> (Self, &'c mut Column<'a>) {
        let (below, rest) = columns.split_at_mut(result.0.into());
        let (out, above) = rest.split_first_mut().expect("compiled code names only its own slots");
        (Self { below, above, slots, taken: 0 }, out)
    }

    /// The columns in other slots.
    #[inline(always)]
    pub(crate) fn of(self, slots: &'c [Slot]) -> Self {
        Self { slots, ..self }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// The place among all operands of the next one.
    #[inline(always)]
    pub(crate) fn place(&self) -> usize {
        self.taken
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> &'c Column<'a> {
        let slot = usize::from(self.slots[index].0);
        self.below.get(slot).unwrap_or_else(|| &self.above[slot - self.below.len() - 1])
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> &'c Column<'a> {
        self.take(1).get(0)
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, count: usize) -> Self {
        let (slots, rest) = self.slots.split_at(count);
        let first = Self { slots, ..*self };
        (self.slots, self.taken) = (rest, self.taken + count);
        first
    }

    #[inline(always)]
    pub(crate) fn iter(self) -> impl DoubleEndedIterator<Item = &'c Column<'a>> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| self.get(index))
    }
}

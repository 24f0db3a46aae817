//! The words that files have in place of a number or a date.

/// Each stands for itself in any letter case.
const WORDS: [&str; 16] =
    ["NA", "N/A", "#N/A", "n.a.", "k.A.", "NULL", "None", "nil", "NaN", "NaT", r"\N", "-", "--", "–", "—", "?"];
const LONGEST: usize = 4;

/// Some of the words, a bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Words(u16);

impl Words {
    /// The one that a cell is, if any.
    #[inline]
    pub(super) fn of(cell: &str) -> Option<Self> {
        if cell.len() > LONGEST || cell.ends_with(|last: char| last.is_ascii_digit()) {
            return None;
        }
        WORDS.iter().position(|word| word.eq_ignore_ascii_case(cell)).map(|place| Self(1 << place))
    }

    /// The same, if the cell has it in its usual letter case.
    #[inline]
    pub(super) fn as_spelt(cell: &str) -> Option<Self> {
        Self::of(cell).filter(|word| WORDS[word.0.trailing_zeros() as usize] == cell)
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn among(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn spelt(self) -> Vec<String> {
        (0..).zip(WORDS).filter(|(place, _)| self.0 >> place & 1 == 1).map(|(_, word)| word.to_owned()).collect()
    }
}

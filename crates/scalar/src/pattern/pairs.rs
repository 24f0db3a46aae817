//! A [`Dfa`](super::dfa::Dfa)'s steps for two bytes at once. Each step waits for the one before, so that halves
//! the time of a short text.

/// Larger ones would cost more to build and to keep in the cache than they save.
const MAX_ENTRIES: usize = 16 << 10;

#[derive(Debug)]
pub(super) struct Pairs {
    /// What a byte adds to the place of a row, as the first of a pair and as the second.
    offsets: [[u16; 256]; 2],
    /// A row of states for each pair of kinds of byte.
    next: Vec<u8>,
}

impl Pairs {
    /// `rows` has the next state of each state, for each byte. None if the bytes are of too many kinds.
    pub fn new(rows: &[u8]) -> Option<Box<Self>> {
        let (states, mut kinds, mut offsets) = (rows.len() / 256, Vec::new(), [[0; 256]; 2]);
        for (offset, row) in offsets[1].iter_mut().zip(rows.chunks(states)) {
            let kind = kinds.iter().position(|&kind| kind == row).unwrap_or(kinds.len());
            if kind == kinds.len() {
                kinds.push(row);
            }
            *offset = (kinds.len().pow(2) * states <= MAX_ENTRIES).then_some((kind * states) as u16)?;
        }
        offsets[0] = offsets[1].map(|offset| offset * kinds.len() as u16);
        let pairs = kinds.iter().flat_map(|first| kinds.iter().map(move |second| (first, second)));
        let next = pairs.flat_map(|(first, second)| first.iter().map(|&state| second[usize::from(state)])).collect();
        Some(Box::new(Self { offsets, next }))
    }

    /// # Safety
    /// `state` must be one of the table's.
    #[inline(always)]
    pub unsafe fn step(&self, state: u8, [first, second]: [u8; 2]) -> u8 {
        let row = usize::from(self.offsets[0][usize::from(first)]) + usize::from(self.offsets[1][usize::from(second)]);
        // SAFETY: there is a row for each pair of kinds, with an entry for each state.
        unsafe { *self.next.as_ptr().add(row).add(state.into()) }
    }
}

//! Python's quoting rules as arithmetic on the bit masks of a 64-byte block. Bit 0 is the first byte.

/// What one block passes to the next.
#[derive(Debug, Clone, Copy)]
pub(super) struct Quoting {
    /// All ones inside quotes, else zero.
    inside: u64,
    /// 1 after a closing quote.
    after_closing: u64,
}

/// How the quotes of one block divide it.
pub(super) struct Quoted {
    /// From each opening quote up to, but without, its closing quote.
    pub inside: u64,
    /// The bytes that directly follow a closing quote. The first half of a doubled quote counts as closing.
    pub after_closing: u64,
}

impl Quoting {
    pub const OUTSIDE: Self = Self { inside: 0, after_closing: 0 };

    pub fn is_inside(self) -> bool {
        self.inside != 0
    }

    /// `cell_starts` are the bytes that start a cell if they are outside quotes.
    ///
    /// Parity is right until a quote opens where none may. That one is plain text, which flips all that follows it.
    /// Each round drops a quote, so a block takes at most 64.
    #[inline(always)]
    pub fn advance(&mut self, mut quotes: u64, cell_starts: u64) -> Quoted {
        let mut inside = prefix_xor(quotes) ^ self.inside;
        loop {
            let closing = quotes & !inside;
            let after_closing = closing << 1 | self.after_closing;
            let misplaced = quotes & inside & !(cell_starts | after_closing);
            if misplaced == 0 {
                *self = Self { inside: (inside.cast_signed() >> 63).cast_unsigned(), after_closing: closing >> 63 };
                return Quoted { inside, after_closing };
            }
            std::hint::cold_path();
            let first = misplaced & misplaced.wrapping_neg();
            quotes ^= first;
            inside ^= first.wrapping_neg();
        }
    }
}

/// Each bit becomes the parity of the bits up to and including it.
#[inline(always)]
fn prefix_xor(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}

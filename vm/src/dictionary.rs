//! Runs a pure kernel once on the entries of a small dictionary, and gathers each batch's results by their keys.

use std::collections::HashMap;
use std::rc::Rc;

use foldhash::fast::FixedState;
use shardpath_scalar::window::BLOCK;
use smallvec::SmallVec;

use crate::cells::Dictionary;
use crate::column::{CellsRead, Lane};
use crate::lift::{KernelCall, Operands};
use crate::{BATCH_ROWS, Column, Context, Kernel, Mask, NULL_KEY, Rows, Slot, Target, Value};

/// The entries are the rows of one column, and this one stands for null.
const NULL_ENTRY: usize = NULL_KEY as usize % BATCH_ROWS;

/// What is known of a column beside its values: each is the entry of its row's key.
#[derive(Debug, Clone)]
pub(crate) struct Encoded<'a> {
    dictionary: Dictionary<'a>,
    keys: &'a [u32; BATCH_ROWS],
    entries: Entries<'a>,
}

#[derive(Debug, Clone)]
enum Entries<'a> {
    /// The dictionary's own.
    Cells {
        trim: bool,
    },
    Computed(Rc<Computed<'a>>),
}

/// A kernel's result for each entry.
#[derive(Debug)]
struct Computed<'a> {
    column: Column<'a>,
    /// A byte is gathered faster than a bit.
    truths: [bool; BATCH_ROWS],
}

impl<'a> Encoded<'a> {
    /// That of the cells from the row `first` on, unless the entries are too many for a column or seldom repeat.
    pub(crate) fn of(dictionary: Dictionary<'a>, first: usize, trim: bool) -> Option<Self> {
        let rows = dictionary.keys.len() - BATCH_ROWS;
        let keys = dictionary.keys.get(first..)?.first_chunk()?;
        (dictionary.size <= NULL_ENTRY.min(rows / 2)).then_some(Self {
            dictionary,
            keys,
            entries: Entries::Cells { trim },
        })
    }

    /// The rows of a column of entries that keys may name.
    fn used(&self) -> Mask {
        let mut used = Mask::below(self.dictionary.size);
        used.set(NULL_ENTRY, self.dictionary.has_nulls);
        used
    }

    #[inline(always)]
    fn entry(&self, row: usize) -> usize {
        self.keys[row % BATCH_ROWS] as usize % BATCH_ROWS
    }

    /// Those of the `rows` whose entries are in a set.
    fn gather_mask(&self, entries: &Mask, rows: &Mask) -> Mask {
        match *entries & self.used() {
            some if some.is_empty() => Mask::NONE,
            some if some == self.used() => *rows,
            _ => rows.filter(|row| entries.has(self.entry(row))),
        }
    }

    fn gather_lane<T: Copy>(&self, entries: &[T], rows: &Mask, lane: &mut [T]) {
        let entries: &[T; BATCH_ROWS] = entries.first_chunk().expect("the lane has all rows");
        let blocks = lane.as_chunks_mut::<BLOCK>().0.iter_mut().zip(self.keys.as_chunks::<BLOCK>().0);
        for ((block, keys), _) in blocks.zip(rows.0).filter(|&(_, bits)| bits != 0) {
            block.iter_mut().zip(keys).for_each(|(item, &key)| *item = entries[key as usize % BATCH_ROWS]);
        }
    }

    /// Gives each of the rows what its entry has.
    fn gather(&self, Computed { column: from, truths }: &Computed<'a>, rows: &Mask, out: &mut Column<'a>) {
        let mut left = self.gather_mask(&from.odd, rows);
        match from.lane {
            Lane::Bool => out.set_truths(Rows::Many(rows), &(*rows & !left).filter(|row| truths[self.entry(row)])),
            _ if from.is_uniform() || from.lane_length() < BATCH_ROWS || !out.open_like(from) => left = *rows,
            Lane::Int | Lane::Decimal => self.gather_lane(&from.ints, rows, &mut out.ints),
            Lane::Text => self.gather_lane(&from.texts, rows, &mut out.texts),
            _ => self.gather_lane(&from.floats, rows, &mut out.floats),
        }
        left.each(|row| match from.odd.has(self.entry(row)) {
            true => out.set_odd(row, from.get(self.entry(row))),
            false => out.set(row, from.get(self.entry(row))),
        });
        self.gather_mask(&from.faulted, rows)
            .each(|row| from.faults_of(self.entry(row)).for_each(|fault| out.add_fault(row, fault.clone())));
        out.is_stripped = from.is_stripped;
        out.read = from.read.map(|read| CellsRead {
            done: self.gather_mask(&read.done, rows),
            two_way: self.gather_mask(&read.two_way, rows),
            ..read
        });
    }
}

/// What an operand is on the entries.
enum Input<'a> {
    Constant(Value<'a>),
    Entries(Entries<'a>),
}

impl<'a> Input<'a> {
    /// None if the operand differs between `rows` that have one key.
    fn of(operand: &Column<'a>, encoded: &Encoded<'a>, rows: &Mask) -> Option<Self> {
        if let Some(own) = operand.encoded.as_ref().filter(|own| std::ptr::eq(own.keys, encoded.keys)) {
            return Some(Self::Entries(own.entries.clone()));
        } else if !operand.faulted.is_empty() {
            return None;
        }
        let (truths, is_mask) =
            (operand.truths & *rows, operand.lane == Lane::Bool && (operand.odd & *rows).is_empty());
        let same_truth = (is_mask && (truths.is_empty() || truths == *rows)).then(|| (truths == *rows).into());
        operand.uniform_value().or(same_truth).map(Self::Constant)
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Constant(a), Self::Constant(b)) => a.is_identical(b),
            (Self::Entries(Entries::Cells { trim: a }), Self::Entries(Entries::Cells { trim: b })) => a == b,
            (Self::Entries(Entries::Computed(a)), Self::Entries(Entries::Computed(b))) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    fn column(&self, encoded: &Encoded<'a>, context: &Context<'a>) -> Box<Column<'a>> {
        let mut column = Box::<Column>::default();
        match self {
            Self::Constant(value) => column.fill(Rows::Many(&Mask::ALL), value.clone()),
            Self::Entries(Entries::Computed(computed)) => (*column).clone_from(&computed.column),
            Self::Entries(Entries::Cells { trim }) => {
                column.read_cells(encoded.dictionary.entries, 0, &encoded.used(), *trim, context.scratch)
            }
        }
        column
    }
}

type Inputs<'a> = SmallVec<[Input<'a>; 10]>;

/// What kernels have made of the dictionaries of one shard, by the addresses of the kernel and of the keys.
#[derive(Default)]
pub(crate) struct DictionaryResults<'a>(HashMap<[usize; 2], Vec<(Inputs<'a>, Rc<Computed<'a>>)>, FixedState>);

impl<'a> DictionaryResults<'a> {
    /// Gives the rows the results of a pure kernel. None if its operands do not follow from one dictionary's keys.
    pub(crate) fn run(
        &mut self,
        kernel: &Kernel,
        rows: &Mask,
        operands: Operands<'_, 'a>,
        context: &Context<'a>,
        out: &mut Column<'a>,
    ) -> Option<()> {
        /// So many entries are worth computing for each row of the batch that first asks.
        const ENTRIES_A_ROW: usize = 16;
        let encoded = operands.iter().find_map(|operand| operand.encoded.as_ref())?;
        let inputs: Inputs = operands.iter().map(|operand| Input::of(operand, encoded, rows)).collect::<Option<_>>()?;
        let known =
            self.0.entry([std::ptr::from_ref(kernel).addr(), encoded.dictionary.keys.as_ptr().addr()]).or_default();
        let is_same = |others: &Inputs<'a>| {
            others.len() == inputs.len() && others.iter().zip(&inputs).all(|(other, input)| other.is(input))
        };
        let computed = match known.iter().find(|(others, _)| is_same(others)) {
            Some((_, computed)) => computed.clone(),
            None if encoded.dictionary.size > rows.count() * ENTRIES_A_ROW => return None,
            None => {
                let computed = Rc::new(compute(kernel, &inputs, encoded, context));
                known.push_mut((inputs, computed)).1.clone()
            }
        };
        encoded.gather(&computed, rows, out);
        out.encoded = Some(Encoded { entries: Entries::Computed(computed), ..*encoded });
        Some(())
    }
}

fn compute<'a>(kernel: &Kernel, inputs: &[Input<'a>], encoded: &Encoded<'a>, context: &Context<'a>) -> Computed<'a> {
    let columns = Vec::from_iter(inputs.iter().map(|input| input.column(encoded, context)));
    let slots = Vec::from_iter((0..inputs.len()).map(|slot| Slot(slot as u16)));
    let (operands, mut column) = (Operands::all(&columns, &slots), Column::default());
    let rows = Rows::Many(&encoded.used());
    (kernel.run)(KernelCall { rows, operands, target: Target::None, state: None, context }, &mut column);
    Computed { truths: std::array::from_fn(|entry| column.truths.has(entry)), column }
}

//! Runs a pure kernel once on the entries of a dictionary, and gathers each batch's results by their keys.

use std::collections::HashMap;
use std::rc::Rc;

use foldhash::fast::FixedState;
use shardpath_scalar::window::{self, BLOCK};
use smallvec::SmallVec;

use crate::cells::Dictionary;
use crate::column::{CellsRead, Lane};
use crate::lift::{KernelCall, Operands};
use crate::{BATCH_ROWS, Column, Context, Kernel, Mask, Rows, Scratch, Slot, Target, Value};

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

/// A kernel's result for each entry, the last of which stands for null if any key is.
#[derive(Debug)]
struct Computed<'a> {
    /// A batch of entries each.
    columns: Vec<Column<'a>>,
    /// The lanes of those, end to end. An entry that lies in another lane than the first column's counts as odd.
    ints: Vec<i64>,
    floats: Vec<f64>,
    texts: Vec<&'a str>,
    truths: EntrySet,
    odd: EntrySet,
    faulted: EntrySet,
    /// Those of [`CellsRead`].
    done: EntrySet,
    two_way: EntrySet,
}

#[derive(Debug)]
enum EntrySet {
    None,
    All,
    /// A bit for each of up to 32 entries.
    Few(u32),
    /// A byte is gathered faster than a bit.
    Some(Vec<bool>),
}

impl<'a> Encoded<'a> {
    /// That of the cells from the row `first` on, unless their entries seldom repeat.
    pub(crate) fn of(dictionary: Dictionary<'a>, first: usize, trim: bool) -> Option<Self> {
        const FEWEST_REPEATS: usize = 3;
        let (rows, keys) = (dictionary.keys.len() - BATCH_ROWS, dictionary.keys.get(first..)?.first_chunk()?);
        (dictionary.size * FEWEST_REPEATS <= rows).then_some(Self {
            dictionary,
            keys,
            entries: Entries::Cells { trim },
        })
    }

    /// The keys, if two rows have the same text just where they have the same key.
    pub(crate) fn distinct_keys(&self, scratch: &Scratch) -> Option<&'a [u32; BATCH_ROWS]> {
        (matches!(self.entries, Entries::Cells { .. }) && self.dictionary.has_distinct_entries(scratch))
            .then_some(self.keys)
    }

    /// How many entries keys may name.
    fn count(&self) -> usize {
        self.dictionary.size + usize::from(self.dictionary.has_nulls)
    }

    /// For each batch of entries, the rows that it fills.
    fn batches(&self) -> impl Iterator<Item = Mask> {
        (0..self.count()).step_by(BATCH_ROWS).map(|first| Mask::below(self.count() - first))
    }

    /// What picks a row's item from a list with one for each entry. The null key, and the padding, pick the last.
    #[inline(always)]
    fn picker<T: Copy>(&self, items: &[T]) -> impl Fn(usize) -> T {
        let (keys, last) = (self.keys, items.len().checked_sub(1).expect("a dictionary has an entry or a null"));
        #[inline(always)]
        move |row| items[(keys[row % BATCH_ROWS] as usize).min(last)]
    }

    /// Those of the `rows` whose entries are in a set.
    fn gather_mask(&self, entries: &EntrySet, rows: &Mask) -> Mask {
        match entries {
            EntrySet::None => Mask::NONE,
            EntrySet::All => *rows,
            &EntrySet::Few(members) => {
                let (blocks, last) = (self.keys.as_chunks().0, self.count() as u32 - 1);
                *rows & Mask(std::array::from_fn(|word| window::bits_at(members, &blocks[word], last)))
            }
            EntrySet::Some(members) => rows.filter(self.picker(members)),
        }
    }

    fn gather_lane<T: Copy>(&self, items: &[T], rows: &Mask, lane: &mut [T]) {
        let pick = self.picker(items);
        for (word, block) in
            lane.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate().filter(|(word, _)| rows.0[*word] != 0)
        {
            (0..BLOCK).for_each(|at| block[at] = pick(word * BLOCK + at));
        }
    }

    /// Gives each of the rows what its entry has.
    fn gather(&self, computed: &Computed<'a>, rows: &Mask, out: &mut Column<'a>) {
        let (model, odd) = (&computed.columns[0], self.gather_mask(&computed.odd, rows));
        out.open_like(model);
        match out.lane {
            _ if odd == *rows => {}
            Lane::Bool => out.truths = self.gather_mask(&computed.truths, &(*rows & !odd)),
            Lane::Int | Lane::Decimal => self.gather_lane(&computed.ints, rows, &mut out.ints),
            Lane::Text => self.gather_lane(&computed.texts, rows, &mut out.texts),
            _ => self.gather_lane(&computed.floats, rows, &mut out.floats),
        }
        let entry_of = |row: usize| {
            let entry = (self.keys[row] as usize).min(self.dictionary.size);
            (&computed.columns[entry / BATCH_ROWS], entry % BATCH_ROWS)
        };
        odd.each(|row| match entry_of(row) {
            (column, entry) if column.odd.has(entry) => out.set_odd(row, column.get(entry)),
            (column, entry) => out.set(row, column.get(entry)),
        });
        self.gather_mask(&computed.faulted, rows).each(|row| {
            let (column, entry) = entry_of(row);
            column.faults_of(entry).for_each(|fault| out.add_fault(row, fault.clone()));
        });
        out.is_stripped = computed.columns.iter().all(|column| column.is_stripped);
        out.read = model.read.map(|read| CellsRead {
            done: self.gather_mask(&computed.done, rows),
            two_way: self.gather_mask(&computed.two_way, rows),
            ..read
        });
    }
}

impl<'a> Computed<'a> {
    fn new(kernel: &Kernel, inputs: &[Input<'a>], encoded: &Encoded<'a>, context: &Context<'a>) -> Self {
        let slots = Vec::from_iter((0..inputs.len()).map(|slot| Slot(slot as u16)));
        let run = |(batch, rows): (usize, Mask)| {
            let operands = Vec::from_iter(inputs.iter().map(|input| input.column(encoded, batch, &rows, context)));
            let (rows, operands, mut out) = (Rows::Many(&rows), Operands::all(&operands, &slots), Column::default());
            (kernel.run)(KernelCall { rows, operands, target: Target::None, state: None, context }, &mut out);
            out
        };
        let columns = Vec::from_iter(encoded.batches().enumerate().map(run));
        let (model, count) = (&columns[0], encoded.count());
        let is_like_model = |column: &Column| {
            let is_whole = column.lane == Lane::Bool || column.lane_length() == BATCH_ROWS && !column.is_uniform();
            is_whole && column.lane == model.lane && (column.lane != Lane::Decimal || column.places == model.places)
        };
        let set = |members: &dyn Fn(&Column) -> Mask| {
            let masks =
                Vec::from_iter(columns.iter().zip(encoded.batches()).map(|(column, all)| members(column) & all));
            match masks.iter().map(Mask::count).sum::<usize>() {
                0 => EntrySet::None,
                all if all == count => EntrySet::All,
                _ if count <= u32::BITS as usize => EntrySet::Few(masks[0].0[0] as u32),
                _ => {
                    EntrySet::Some((0..count).map(|entry| masks[entry / BATCH_ROWS].has(entry % BATCH_ROWS)).collect())
                }
            }
        };
        let read = |column: &Column| {
            column
                .read
                .filter(|read| model.read.is_some_and(|first| first.is_dates == read.is_dates))
                .unwrap_or_default()
        };
        Self {
            ints: joined(&columns, count, |column| &column.ints),
            floats: joined(&columns, count, |column| &column.floats),
            texts: joined(&columns, count, |column| column.texts().unwrap_or_default()),
            truths: set(&|column| column.truths),
            odd: set(&|column| if is_like_model(column) { column.odd } else { Mask::ALL }),
            faulted: set(&|column| column.faulted),
            done: set(&|column| read(column).done),
            two_way: set(&|column| read(column).two_way),
            columns,
        }
    }
}

/// So many items of one lane of the columns, end to end. There are none if no column has that lane.
fn joined<'c, 'a, T: Copy + Default + 'c>(
    columns: &'c [Column<'a>],
    count: usize,
    lane: impl Fn(&'c Column<'a>) -> &'c [T],
) -> Vec<T> {
    let mut items = Vec::new();
    for (place, lane) in columns.iter().map(lane).enumerate().filter(|(_, lane)| !lane.is_empty()) {
        items.resize(place * BATCH_ROWS, T::default());
        items.extend_from_slice(lane);
    }
    items.resize(if items.is_empty() { 0 } else { count }, T::default());
    items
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
            Some(Self::Entries(own.entries.clone()))
        } else if operand.is_uniform() {
            (operand.fault_count() == 0).then(|| Self::Constant(operand.get(0)))
        } else if operand.lane == Lane::Bool && ((operand.odd | operand.faulted) & *rows).is_empty() {
            let truths = operand.truths & *rows;
            (truths.is_empty() || truths == *rows).then(|| Self::Constant((truths == *rows).into()))
        } else {
            None
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Constant(a), Self::Constant(b)) => a.is_identical(b),
            (Self::Entries(Entries::Cells { trim: a }), Self::Entries(Entries::Cells { trim: b })) => a == b,
            (Self::Entries(Entries::Computed(a)), Self::Entries(Entries::Computed(b))) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Its values on the `rows` of one batch of entries.
    fn column(&self, encoded: &Encoded<'a>, batch: usize, rows: &Mask, context: &Context<'a>) -> Box<Column<'a>> {
        let mut column = Box::<Column>::default();
        match self {
            Self::Constant(value) => column.fill(Rows::Many(rows), value.clone()),
            Self::Entries(Entries::Computed(computed)) => (*column).clone_from(&computed.columns[batch]),
            Self::Entries(Entries::Cells { trim }) => {
                column.read_cells(encoded.dictionary.entries, batch * BATCH_ROWS, rows, *trim, context.scratch)
            }
        }
        column
    }
}

/// One kernel on the same inputs, in all batches that have asked for it.
struct Request<'a> {
    inputs: Vec<Input<'a>>,
    computed: Option<Rc<Computed<'a>>>,
    /// How many rows have asked.
    rows: usize,
}

/// What kernels have made of the dictionaries of one shard, by the addresses of the kernel and of the keys.
#[derive(Default)]
pub(crate) struct DictionaryResults<'a>(HashMap<[usize; 2], Vec<Request<'a>>, FixedState>);

impl<'a> DictionaryResults<'a> {
    /// Gives the rows the results of a pure kernel. None if its operands do not follow from one dictionary's keys, or
    /// too few rows have asked to make all entries worth computing.
    #[inline]
    pub(crate) fn run(
        &mut self,
        kernel: &Kernel,
        rows: &Mask,
        operands: Operands<'_, 'a>,
        context: &Context<'a>,
        out: &mut Column<'a>,
    ) -> Option<()> {
        const ENTRIES_A_ROW: usize = 16;
        let encoded = operands.iter().find_map(|operand| operand.encoded.as_ref())?;
        let mut inputs = SmallVec::<[Input; 10]>::new();
        for operand in operands.iter() {
            inputs.push(Input::of(operand, encoded, rows)?);
        }
        let key = [std::ptr::from_ref(kernel).addr(), encoded.dictionary.keys.as_ptr().addr()];
        let requests = self.0.entry(key).or_default();
        let is_same = |Request { inputs: others, .. }: &Request<'a>| {
            others.len() == inputs.len() && others.iter().zip(&inputs).all(|(other, input)| other.is(input))
        };
        let request = match requests.iter().position(is_same) {
            Some(place) => &mut requests[place],
            None => requests.push_mut(Request { inputs: inputs.into_vec(), computed: None, rows: 0 }),
        };
        request.rows += rows.count();
        (request.rows * ENTRIES_A_ROW >= encoded.count()).then_some(())?;
        let computed =
            request.computed.get_or_insert_with(|| Computed::new(kernel, &request.inputs, encoded, context).into());
        encoded.gather(computed, rows, out);
        out.encoded = Some(Encoded { entries: Entries::Computed(computed.clone()), ..*encoded });
        Some(())
    }
}

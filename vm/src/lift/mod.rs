//! Turns a plain function of one row into a kernel over columns.
//!
//! The function's signature says everything: its parameter types ([`Arg`]) give the conversions, the type
//! errors and the effects, and its return type ([`Ret`]) gives the column. See [`kernel!`].

mod arg;
mod numbers;
mod operands;
mod ret;
mod stateful;

use shardpath_scalar::window::BLOCK;

use crate::column::{Lane, Spot};
use crate::mask::{WORDS, each_bit};
use crate::{BATCH_ROWS, Column, Context, Fault, Mask, Merge, Reads, Rows, State, Target};

pub(crate) use arg::{Arg, AsPrinted, HasQualifier, Object, Optional, Rest, Scalar, Supplied};
pub(crate) use numbers::{Addend, AsDate, AsNumber, ConvertedArg, Exact, KeptNotation, Noted, Unwatched};
pub(crate) use operands::Operands;
pub(crate) use ret::{Flagged, LaneItem, NoText, Ret, Verbatim};
pub(crate) use stateful::{VariableView, by_ids};

/// What a kernel touches besides its operands. The planner reads nothing else about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing, so it may be folded, shared, moved or dropped.
    Pure,
    /// Its own line. It is as free as a pure kernel, but for folding.
    Line,
    /// It adds to its variable, which is one of the [`Aggregates`](crate::Aggregates). That needs no turn.
    Aggregates,
    /// It reads its variable or, with no [`Target`], all of them.
    Reads,
    /// It writes its variable or, with no [`Target`], any of them.
    Writes,
}

/// Where the operands of a parameter come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The call's next argument.
    Argument,
    /// The call's next argument, if there is one.
    Optional,
    /// All further arguments.
    Rest,
    /// Whether the call has the qualifier that the parameter is named after.
    Qualifier,
    /// The fact about the run that the parameter is named after, such as `line_number`.
    Supplied,
    /// The notation of the text in the call's variable.
    KeptNotation,
    /// The line with its edits: their number, then four operands for each.
    Line,
    /// The call's [`Target`]. It has no operand.
    Variable,
    /// The interpreter. It has no operand.
    Context,
}

/// Work on an argument that can be done ahead of the call: folded, shared, or moved out of the ordered turn.
#[derive(Debug, Clone, Copy)]
pub enum Prepare {
    /// There is none.
    Nothing,
    /// This kernel's result takes the argument's place. It leaves alone what it cannot convert.
    Replace(&'static Kernel),
    /// This kernel's result is a second operand.
    Beside(&'static Kernel),
    /// This kernel's result takes the argument's place. It is also given the id of the call's variable.
    ForVariable(&'static Kernel),
}

/// A kernel's parameter.
#[derive(Debug, Clone, Copy)]
pub struct Param {
    /// Its name in the source.
    pub name: &'static str,
    /// Where its operands come from.
    pub role: Role,
    /// What can be done ahead.
    pub prepare: Prepare,
    /// What its text may be read as. If anything, its notation is its last operand.
    pub reads: Option<Reads>,
}

/// Code that computes a column.
#[derive(Debug)]
pub struct Kernel {
    /// Its name in listings.
    pub name: &'static str,
    /// What it touches.
    pub effect: Effect,
    /// Whether it can fail on a row.
    pub fallible: bool,
    /// Whether it is known to give nothing but `True`, `False` or None.
    pub gives_truths: bool,
    /// Whether it may give text whose notation matters, or a collection that holds some.
    pub gives_text: bool,
    /// How its writes over ranges of a file combine, if they do so exactly.
    pub merge: Option<Merge>,
    /// Its parameters. A kernel that is written by hand over whole columns takes its operands as they are.
    pub params: fn() -> Vec<Param>,
    pub(crate) run: for<'c, 'a> fn(KernelCall<'c, 'a>, &mut Column<'a>),
}

impl Kernel {
    /// A kernel that is written by hand over whole columns, and cannot fail.
    pub(crate) const fn by_hand(
        name: &'static str,
        effect: Effect,
        run: for<'c, 'a> fn(KernelCall<'c, 'a>, &mut Column<'a>),
    ) -> Self {
        Self {
            name,
            effect,
            fallible: false,
            gives_truths: false,
            gives_text: true,
            merge: None,
            params: Vec::new,
            run,
        }
    }

    /// The same kernel, which gives no text.
    pub(crate) const fn without_text(self) -> Self {
        Self { gives_text: false, ..self }
    }

    /// The same kernel, which gives nothing but truths.
    pub(crate) const fn giving_truths(self) -> Self {
        Self { gives_truths: true, gives_text: false, ..self }
    }

    /// The same kernel, as a conversion that takes the operands of one that is lifted.
    pub(crate) const fn converting_like(self, lifted: &Self) -> Self {
        Self { gives_text: false, params: lifted.params, ..self }
    }

    /// The same kernel, whose writes combine in this way.
    pub(crate) const fn merging(self, merge: Merge) -> Self {
        Self { merge: Some(merge), ..self }
    }
}

/// One run of a kernel.
pub(crate) struct KernelCall<'c, 'a> {
    pub(crate) rows: Rows<'c>,
    pub(crate) operands: Operands<'c, 'a>,
    pub(crate) target: Target,
    pub(crate) state: Option<&'c mut State>,
    pub(crate) context: &'c Context<'a>,
}

/// A call whose parameters are taking their operands.
pub(crate) struct Binding<'c, 'a> {
    pub(crate) call: KernelCall<'c, 'a>,
    /// The operand that names the variable.
    name: Option<&'c Column<'a>>,
    /// The handles of the call's key, for its table to look ahead.
    handles: Option<&'c [i64; BATCH_ROWS]>,
    /// The rows on which some operand is not in the lane that its parameter wants.
    pub(crate) odd: &'c mut Mask,
    /// The lane of the first comparand's ranks, which tells numbers from dates.
    pub(crate) ranks: Option<Lane>,
    spots: std::slice::IterMut<'c, Spot<'a>>,
}

/// What a call lends to code that is not inlined. Kept apart from the parameters, it lets those stay in registers.
#[derive(Default)]
pub(crate) struct CallStorage<'a> {
    odd: Mask,
    spots: [Spot<'a>; 10],
}

impl<'c, 'a> Binding<'c, 'a> {
    #[inline(always)]
    pub(crate) fn new(mut call: KernelCall<'c, 'a>, CallStorage { odd, spots }: &'c mut CallStorage<'a>) -> Self {
        let name = (call.target == Target::Computed).then(|| call.operands.next());
        Self { call, name, handles: None, odd, ranks: None, spots: spots.iter_mut() }
    }

    #[inline(always)]
    pub(crate) fn add_odd(&mut self, rows: &Mask) {
        match self.call.rows {
            Rows::One(row) => self.odd.0[row / 64 % WORDS] |= rows.0[row / 64 % WORDS],
            Rows::Many(_) => *self.odd = *self.odd | *rows,
        }
    }
}

/// The loop of every lifted kernel. `body(row, quick)` is inlined for each of three kinds of block: a full one whose
/// rows are all in their lanes, which the compiler can unroll and vectorise; such a block with gaps; and any other.
#[inline(always)]
pub(crate) fn drive<'a, R: Ret<'a>>(
    rows: Rows,
    odd: &Mask,
    out: &mut Column<'a>,
    mut body: impl FnMut(usize, bool) -> Result<R, Fault>,
) {
    let single;
    let (start, words) = match rows {
        Rows::One(row) => {
            single = [1 << (row % 64)];
            (row / 64, &single[..])
        }
        Rows::Many(mask) => (0, &mask.0[..]),
    };
    // Only this kernel writes the column, so its lane is open or already this one.
    out.open(R::Item::LANE, if let Rows::One(row) = rows { row + 1 } else { BATCH_ROWS });
    // Out of the column, the lane's address stays in a register.
    let mut lane = R::Item::lane(out).map(std::mem::take);
    for (word, &bits) in (start..).zip(words).filter(|(_, bits)| **bits != 0) {
        let (word, mut truths) = (word % WORDS, 0);
        let mut block = lane.as_mut().map(|lane| &mut lane.as_chunks_mut::<BLOCK>().0[word]);
        macro_rules! each_row {
            ($quick:literal) => {
                each_bit(
                    word,
                    bits,
                    #[inline(always)]
                    |row| {
                        let mut own = R::Item::default();
                        let item = block.as_mut().map_or(&mut own, |block| &mut block[row % BLOCK]);
                        body(row, $quick).store_in_lane(out, row, item);
                        truths |= u64::from(own.is_true()) << (row % BLOCK);
                    },
                )
            };
        }
        if odd.0[word] & bits != 0 {
            // Where registers run short, it is this loop that must do without.
            std::hint::cold_path();
            each_row!(false);
        } else if bits == u64::MAX && matches!(R::Item::LANE, Lane::Bool | Lane::Int | Lane::Float) {
            // Other results cost so much more than their loop that they need no third.
            let mut own = [R::Item::default(); BLOCK];
            let items = block.unwrap_or(&mut own);
            #[expect(clippy::needless_range_loop, reason = "one counter then serves all lanes")]
            for at in 0..BLOCK {
                body(word * BLOCK + at, true).store_in_lane(out, word * BLOCK + at, &mut items[at]);
            }
            truths = R::Item::truths(&own);
        } else {
            each_row!(true);
        }
        out.truths.0[word] |= truths;
    }
    if let Some((place, lane)) = R::Item::lane(out).zip(lane) {
        *place = lane;
    }
}

/// Declares kernels. Each `fn name(..)` stays a plain function, and gains a module with its `name::KERNEL`.
///
/// The lifetime `'a`, that of the shard, needs no declaration. A parameter for state must come last.
/// `#[merge(..)]`, after the doc comment, gives the [`Merge`] of what the kernel writes. `#[fast_path(..)]` names a
/// function that does the usual rows of a batch by hand, and gives those that are left.
macro_rules! kernel {
    ($(
        $(#[doc = $doc:literal])*
        $(#[merge($merge:expr)])?
        $(#[fast_path($fast_path:expr)])?
        $visibility:vis fn $name:ident($($parameter:ident: $type:ty),* $(,)?) -> $result:ty $body:block
    )*) => {$(
        $(#[doc = $doc])*
        #[inline(always)]
        #[allow(clippy::extra_unused_lifetimes, clippy::needless_lifetimes, clippy::too_many_arguments)]
        pub(crate) fn $name<'a>($($parameter: $type),*) -> $result $body

        $(#[doc = $doc])*
        #[allow(unused_imports, unused_mut, unused_variables, clippy::extra_unused_lifetimes)]
        $visibility mod $name {
            use super::*;
            use $crate::lift::{Arg, Binding, KernelCall, Ret};

            /// The kernel.
            pub static KERNEL: $crate::Kernel = declare();

            pub(super) const fn declare<'a>() -> $crate::Kernel {
                let mut effect = $crate::Effect::Pure;
                $(if <$type as Arg>::EFFECT as u8 > effect as u8 {
                    effect = <$type as Arg>::EFFECT;
                })*
                let fallible = <$result as Ret>::FALLIBLE $(|| <$type as Arg>::FALLIBLE)*;
                let gives_truths = matches!(<<$result as Ret>::Item as $crate::lift::LaneItem>::LANE, $crate::column::Lane::Bool);
                let gives_text = <$result as Ret>::GIVES_TEXT;
                $crate::Kernel { name: stringify!($name), effect, fallible, gives_truths, gives_text, merge: None, params, run }
                    $(.merging($merge))?
            }

            fn params<'a>() -> Vec<$crate::Param> {
                vec![$($crate::Param {
                    name: stringify!($parameter),
                    role: <$type as Arg>::ROLE,
                    prepare: <$type as Arg>::prepare(),
                    reads: <$type as Arg>::READS,
                }),*]
            }

            fn run<'a>(call: KernelCall<'_, 'a>, out: &mut $crate::Column<'a>) {
                $(let mut call = call;
                let left;
                let call = match call.rows {
                    $crate::Rows::Many(rows) => {
                        left = $fast_path(rows, &mut call, out);
                        if left.is_empty() {
                            return;
                        }
                        KernelCall { rows: $crate::Rows::Many(&left), ..call }
                    }
                    $crate::Rows::One(_) => call,
                };)?
                let (rows, mut room) = (call.rows, $crate::lift::CallStorage::default());
                let mut binding = Binding::new(call, &mut room);
                $(let mut $parameter = <$type as Arg>::bind(&mut binding);)*
                $crate::lift::drive(rows, binding.odd, out, #[inline(always)] |row, quick| {
                    Ok(super::$name($(<$type as Arg>::read(&mut $parameter, row, quick)?),*))
                });
            }
        }
    )*};
}

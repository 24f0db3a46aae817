//! Where a value stands among others, as far as that can be known ahead of a comparison.

use bytemuck::{cast_slice, cast_slice_mut};
use shardpath_scalar::date::common_form;
use shardpath_scalar::window::BLOCK;

use crate::column::{Blocks, Lane};
use crate::kernels::convert::{as_floats, finish, quick_float, read_dates};
use crate::lift::{Arg, AsNumber, Binding, KernelCall, Noted};
use crate::notation::Reads;
use crate::{BATCH_ROWS, Column, Context, Effect, Fault, Kernel, Mask, Notation, Prepare, Rows, Value};

/// A float that the value is exactly, and the lane of that.
///
/// Numbers are ranked in the lane of floats. Dates are ranked by their instants, whose bits fill that of integers.
type Rank = Option<(Lane, f64)>;

/// The rank of an instant, unless it is far off and within a second.
#[inline(always)]
fn rank_of(instant: i64) -> Option<i64> {
    (instant as f64 as i64 == instant).then_some((instant as f64).to_bits().cast_signed())
}

kernel! {
    fn rank_numbers(cell: AsNumber<&Value<'a>>) -> Option<f64> {
        quick_float(cell.0, cell.1)
    }

    fn rank_moments(cell: Noted<&Value<'a>, { Reads::EITHER }>, context: &Context<'a>) -> Option<i64> {
        #[inline(never)]
        fn in_any_form(value: Value, notation: Notation, context: &Context) -> Option<i64> {
            let moment = value.read_datetime(notation, context.today()).ok()?.ok()?;
            value.read_number(notation).is_none().then(|| moment.instant())
        }
        let Noted(value, notation) = cell;
        let common = |text: &str| common_form(text.as_bytes(), notation.quick_order()?, |date| date.moment.instant());
        rank_of(value.as_text().and_then(common).or_else(|| in_any_form(value.clone(), notation, context))?)
    }
}

/// Ranks a column as numbers or as dates, whichever its first filled row is. The other rows are compared the long way.
static RANK: Kernel = Kernel::by_hand("rank", Effect::Pure, rank).converting_like(&rank_moments::KERNEL);

fn rank<'a>(call: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let (from, notations) = (call.operands.get(0), call.operands.get(1));
    let starts_with_date = || {
        const SAMPLES: usize = 16;
        let rows = call.rows.to_mask();
        let row = rows.iter().take(SAMPLES).find(|&row| !from.get(row).is_blank()).unwrap_or(call.rows.first());
        let (first, notation) = (from.get(row), Notation::at(notations, row));
        quick_float(&first, notation).is_none() && rank_moments(Noted(&first, notation), call.context).is_some()
    };
    // In a cycle, an earlier row may have chosen.
    let is_dates =
        if out.lane == Lane::Open { from.numbers().is_none() && starts_with_date() } else { out.lane == Lane::Int };
    match (is_dates, call.rows, Notation::of_all(notations).and_then(Notation::quick_order)) {
        (false, ..) => (RANK_AS_NUMBERS.run)(call, out),
        (true, Rows::Many(rows), _) if matches!(from.lane, Lane::Date | Lane::DateTime) => {
            out.open(Lane::Int, BATCH_ROWS);
            out.ints.copy_from_slice(cast_slice(&from.floats));
            (rank_moments::KERNEL.run)(KernelCall { rows: Rows::Many(&(*rows & from.odd)), ..call }, out);
        }
        (true, Rows::Many(rows), Some(order)) => {
            out.open(Lane::Int, BATCH_ROWS);
            let read = read_dates(from, rows, order, cast_slice_mut(&mut out.ints));
            finish(read, &rank_moments::KERNEL, call, out);
        }
        (true, ..) => (rank_moments::KERNEL.run)(call, out),
    }
}

static RANK_AS_NUMBERS: Kernel =
    Kernel::by_hand("rank_as_numbers", Effect::Pure, |call, out| as_floats(&rank_numbers::KERNEL, call, out))
        .converting_like(&rank_numbers::KERNEL);

/// The rank that a value would have in this lane.
pub(super) fn rank_alone(value: &Value, notation: Notation, lane: Lane, context: &Context) -> Option<f64> {
    match lane {
        Lane::Int => rank_moments(Noted(value, notation), context).map(|bits| f64::from_bits(bits.cast_unsigned())),
        _ => quick_float(value, notation),
    }
}

/// A column of ranks.
#[derive(Clone, Copy)]
pub(super) struct Ranks<'c> {
    pub(super) lane: Lane,
    /// The rows without a rank.
    pub(super) odd: Mask,
    blocks: Blocks<'c, f64>,
}

impl<'c> Ranks<'c> {
    pub(super) fn of(column: &'c Column) -> Self {
        let (lane, blocks) = (column.lane, lane_of(column));
        Self {
            lane,
            odd: blocks.map_or(Mask::ALL, |_| column.odd),
            blocks: blocks.unwrap_or(Blocks::repeating(&[0.0; BLOCK])),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, row: usize) -> f64 {
        *self.blocks.get(row)
    }
}

#[inline(always)]
fn lane_of<'c>(ranks: &'c Column) -> Option<Blocks<'c, f64>> {
    match ranks.lane {
        Lane::Float => ranks.blocks(&ranks.floats),
        Lane::Int => ranks.blocks(cast_slice(&ranks.ints)),
        _ => None,
    }
}

/// An argument that is to be compared with another. Only if it is `DATED` can its text stand for a date.
#[derive(Clone, Copy)]
pub(crate) struct Comparand<'r, 'a, const DATED: bool = true> {
    rank: Rank,
    column: &'r Column<'a>,
    notations: &'r Column<'a>,
    row: usize,
}

/// Each has its ranks and its notations beside it.
pub(super) const OPERANDS_EACH: usize = 3;

impl<'a, const DATED: bool> Comparand<'_, 'a, DATED> {
    /// Its value, and the notation of that.
    #[inline(always)]
    pub(super) fn noted(self) -> (Value<'a>, Notation) {
        (self.column.get(self.row), Notation::at(self.notations, self.row))
    }

    /// Its rank and the other's, if they are of one kind.
    #[inline(always)]
    pub(super) fn ranks(self, other: Self) -> Option<(f64, f64)> {
        let ((own_lane, own), (other_lane, other)) = (self.rank?, other.rank?);
        (own_lane == other_lane).then_some((own, other))
    }
}

/// The values, their ranks and their notations.
pub(crate) struct Ranked<'c, 'a> {
    column: &'c Column<'a>,
    ranks: &'c Column<'a>,
    notations: &'c Column<'a>,
    lane: Option<Blocks<'c, f64>>,
}

impl<'r, 'c: 'r, 'a: 'c, const DATED: bool> Arg<'r, 'c, 'a> for Comparand<'r, 'a, DATED> {
    type View = Ranked<'c, 'a>;
    const FALLIBLE: bool = false;
    const READS: Option<Reads> = Some(Reads(if DATED { Reads::EITHER } else { Reads::NUMBER }));

    fn prepare() -> Prepare {
        Prepare::Beside(if DATED { &RANK } else { &RANK_AS_NUMBERS })
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        let [column, ranks, notations] = [(); OPERANDS_EACH].map(|()| binding.call.operands.next());
        let lane = lane_of(ranks);
        let is_like_the_first = *binding.ranks.get_or_insert(ranks.lane) == ranks.lane;
        binding.add_odd(if lane.is_some() && is_like_the_first { &ranks.odd } else { &Mask::ALL });
        Ranked { column, ranks, notations, lane }
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        let rank = match quick {
            // All are then of one kind, whichever that is.
            true => Some((Lane::Float, *view.lane.expect("no row is quick without a lane").get(row))),
            false => view.lane.filter(|_| !view.ranks.odd.has(row)).map(|lane| (view.ranks.lane, *lane.get(row))),
        };
        Ok(Self { rank, column: view.column, notations: view.notations, row })
    }
}

//! Parameters that read text as a number or a date, and so need its notation.

use shardpath_scalar::number::{Decimal, Scaled};

use super::{Arg, Binding, Prepare, Role};
use crate::column::{Lane, Spot};
use crate::kernels::convert::READ_DECIMALS;
use crate::notation::Reads;
use crate::{Column, Context, Fault, Notation, Value};

/// An argument, and the notation of its text. `READS` says what the kernel may [read](Reads) it as.
#[derive(Clone, Copy)]
pub(crate) struct Noted<T, const READS: u8>(pub(crate) T, pub(crate) Notation);

pub(crate) type AsNumber<T> = Noted<T, { Reads::NUMBER }>;
pub(crate) type AsDate<T> = Noted<T, { Reads::DATE }>;
/// One whose cells are watched elsewhere, or need not be.
pub(crate) type Unwatched<T> = Noted<T, { Reads::UNWATCHED }>;

/// A column of notations.
#[derive(Clone, Copy)]
pub(crate) struct NotationOperand<'c, 'a> {
    column: &'c Column<'a>,
    only: Option<Notation>,
}

impl<'c, 'a> NotationOperand<'c, 'a> {
    #[inline(always)]
    pub(crate) fn bind(binding: &mut Binding<'c, 'a>) -> Self {
        let column = binding.call.operands.next();
        Self { column, only: Notation::of_all(column) }
    }

    #[inline(always)]
    pub(crate) fn get(self, row: usize) -> Notation {
        #[inline(never)]
        fn of_row(column: &Column, row: usize) -> Notation {
            Notation::at(column, row)
        }
        self.only.unwrap_or_else(|| of_row(self.column, row))
    }
}

impl<'r, 'c, 'a: 'c, T: Arg<'r, 'c, 'a>, const READS: u8> Arg<'r, 'c, 'a> for Noted<T, READS> {
    type View = (&'c Column<'a>, T::View, NotationOperand<'c, 'a>);
    const FALLIBLE: bool = T::FALLIBLE;
    const READS: Option<Reads> = Some(Reads(READS));

    fn prepare() -> Prepare {
        T::prepare()
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        (binding.call.operands.get(0), T::bind(binding), NotationOperand::bind(binding))
    }

    #[inline(always)]
    fn read((values, view, notations): &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        // A total may have taken a cell's place in a variable, and it prints with a point.
        let is_float = !quick && matches!(values.lend(row, &mut Spot::default()), Value::Float(_));
        Ok(Self(T::read(view, row, quick)?, if is_float { notations.get(row).of_number() } else { notations.get(row) }))
    }
}

/// The notation of any text that the call's variable holds.
pub(crate) struct KeptNotation(pub(crate) Notation);

impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for KeptNotation {
    type View = NotationOperand<'c, 'a>;
    const ROLE: Role = Role::KeptNotation;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        NotationOperand::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, _: bool) -> Result<Self, Fault> {
        Ok(Self(view.get(row)))
    }
}

/// A converted argument, with a way back to the value that it was.
pub(crate) struct ConvertedArg<'r, 'a, T> {
    pub(crate) number: T,
    given: &'r Column<'a>,
    row: usize,
}

impl<'a, T> ConvertedArg<'_, 'a, T> {
    #[inline(always)]
    pub(crate) fn given(&self) -> Value<'a> {
        self.given.get(self.row)
    }

    /// Whether it was empty text, which converts to 0.
    #[inline(always)]
    pub(crate) fn was_empty(&self) -> bool {
        matches!(self.given(), text @ Value::Text(_) if text.is_blank())
    }
}

impl<'r, 'c: 'r, 'a: 'c, T: Arg<'r, 'c, 'a>> Arg<'r, 'c, 'a> for ConvertedArg<'r, 'a, T> {
    type View = (&'c Column<'a>, T::View);
    const FALLIBLE: bool = T::FALLIBLE;

    fn prepare() -> Prepare {
        let Prepare::Replace(conversion) = T::prepare() else { unreachable!("its type has a conversion") };
        Prepare::Beside(conversion)
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        (binding.call.operands.next(), T::bind(binding))
    }

    #[inline(always)]
    fn read((given, view): &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        Ok(Self { number: T::read(view, row, quick)?, given, row })
    }
}

/// An operand of decimal arithmetic. Empty text is 0. So is a NaN that counts as missing if it is `LENIENT`, and all
/// that is none-like if it is `OPTIONAL` too.
pub(crate) struct Exact<const LENIENT: bool = false, const OPTIONAL: bool = false>(pub(crate) Decimal);

pub(crate) type Addend = Exact<true, true>;

impl<'r, 'c, 'a: 'c, const LENIENT: bool, const OPTIONAL: bool> Arg<'r, 'c, 'a> for Exact<LENIENT, OPTIONAL> {
    type View = (&'c Column<'a>, usize, &'c Context<'a>);

    fn prepare() -> Prepare {
        Prepare::Replace(&READ_DECIMALS)
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        let place = binding.call.operands.place();
        let column = binding.call.operands.next();
        binding.add_odd(&column.odd);
        (column, place, binding.call.context)
    }

    #[inline(always)]
    fn read(&mut (column, place, context): &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        if column.lane == Lane::Decimal && (quick || !column.odd.has(row)) {
            return Ok(Self(Scaled { units: column.ints[row], places: column.places }.into()));
        }
        Self::of(column.lend(row, &mut Spot::default()), context).map_err(|fault| fault.of_operand(place))
    }
}

impl<const LENIENT: bool, const OPTIONAL: bool> Exact<LENIENT, OPTIONAL> {
    /// A value that [`READ_DECIMALS`] has prepared.
    #[inline(always)]
    pub(crate) fn of(value: &Value, context: &Context) -> Result<Self, Fault> {
        #[inline(never)]
        fn of_value(value: &Value, is_lenient: bool, is_optional: bool, context: &Context) -> Result<Decimal, Fault> {
            let decimal = value.read_decimal(Notation::LITERAL);
            match is_lenient && (is_optional || decimal.is_some()) && context.is_missing(value) {
                true => Ok(Decimal::default()),
                // One NaN would stay in a total for good.
                false => (decimal
                    .filter(|read| !is_lenient || is_optional || !read.as_ref().is_ok_and(Decimal::is_nan)))
                .unwrap_or_else(|| Err(Fault::misfit(value, "a number"))),
            }
        }
        match value {
            Value::Float(float) if !float.is_nan() => Ok(Self((*float).into())),
            other => of_value(other, LENIENT, OPTIONAL, context).map(Self),
        }
    }
}

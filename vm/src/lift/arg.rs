//! The types of a kernel's parameters. Conversions and their errors live here, once for all functions.

use std::any::Any;

use shardpath_scalar::number::Integer;
use shardpath_scalar::window::BLOCK;

use super::{Binding, Operands};
use crate::column::{Blocks, Lane, Spot};
use crate::kernels::convert::{READ_FLOATS, READ_INTS};
use crate::kernels::keys::{KEY_HANDLES, NUMBER_KEYS};
use crate::keys::{Key, KeyHandle, KeyNumber};
use crate::{Column, Context, Effect, Fault, Mask, Prepare, Reads, Role, Value};

/// A type that a kernel can take. `'r` is one row's call, `'c` the whole call, and `'a` the shard.
pub(crate) trait Arg<'r, 'c, 'a>: Sized {
    /// The operands, once they are bound.
    type View;
    const ROLE: Role = Role::Argument;
    const EFFECT: Effect = Effect::Pure;
    const FALLIBLE: bool = true;
    const READS: Option<Reads> = None;

    fn prepare() -> Prepare {
        Prepare::Nothing
    }

    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View;

    /// Reads a row. It is `quick` only if `bind` did not call the row odd.
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault>;
}

/// One operand.
pub(crate) struct Operand<'c, 'a, T> {
    column: &'c Column<'a>,
    place: usize,
    context: &'c Context<'a>,
    lane: Blocks<'c, T>,
    quick_spot: Spot<'a>,
    spot: &'c mut Spot<'a>,
}

impl<'c, 'a, T: Scalar<'a>> Operand<'c, 'a, T> {
    /// Takes the next operand.
    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self {
        let place = binding.call.operands.place();
        let column = binding.call.operands.next();
        let is_unprinted = column.lane == Lane::Stored && column.prints_by_row(&binding.call.rows.to_mask());
        let lane = if is_unprinted { None } else { T::lane(column).and_then(|lane| column.blocks(lane)) };
        binding.add_odd(if lane.is_some() { &column.odd } else { &Mask::ALL });
        let lane = lane.unwrap_or(Blocks::repeating(T::no_lane()));
        let spot = binding.spots.next().expect("a kernel has at most ten parameters");
        Self { column, place, context: binding.call.context, lane, quick_spot: Spot::default(), spot }
    }

    #[inline(always)]
    fn in_lane(&self, row: usize) -> T {
        *self.lane.get(row)
    }

    #[inline(always)]
    pub(crate) fn value(&mut self, row: usize, quick: bool) -> &Value<'a> {
        if quick {
            self.quick_spot = Spot::new(self.in_lane(row).into());
            &self.quick_spot
        } else {
            self.column.lend(row, self.spot)
        }
    }
}

/// A parameter that a single value converts to.
pub(crate) trait Scalar<'a>: Copy + Into<Value<'a>> {
    /// What an error says that a misfit is not.
    const WANTED: &'static str;

    fn prepare() -> Prepare {
        Prepare::Nothing
    }

    fn lane<'c>(column: &'c Column<'a>) -> Option<&'c [Self]>;

    /// A block that stands in for a lane that a column lacks.
    fn no_lane<'c>() -> &'c [Self; BLOCK];

    fn convert(value: &Value<'a>, context: &Context<'a>) -> Option<Self>;
}

impl<'a> Scalar<'a> for &'a str {
    const WANTED: &'static str = "text";

    fn no_lane<'c>() -> &'c [Self; BLOCK] {
        &[""; BLOCK]
    }

    #[inline(always)]
    fn lane<'c>(column: &'c Column<'a>) -> Option<&'c [Self]> {
        column.texts()
    }

    #[inline]
    fn convert(value: &Value<'a>, context: &Context<'a>) -> Option<Self> {
        value.as_text().map(|_| context.text_of(value))
    }
}

impl<'a> Scalar<'a> for f64 {
    const WANTED: &'static str = "a number";

    fn no_lane<'c>() -> &'c [Self; BLOCK] {
        &[0.0; BLOCK]
    }

    fn prepare() -> Prepare {
        Prepare::Replace(&READ_FLOATS)
    }

    #[inline(always)]
    fn lane<'c>(column: &'c Column<'a>) -> Option<&'c [Self]> {
        (column.lane == Lane::Float).then_some(&column.floats)
    }

    #[inline]
    fn convert(value: &Value<'a>, _: &Context<'a>) -> Option<Self> {
        if let Value::Float(number) = value { Some(*number) } else { value.to_float() }
    }
}

impl<'a> Scalar<'a> for i64 {
    const WANTED: &'static str = "a whole number of at most 18 digits";

    fn no_lane<'c>() -> &'c [Self; BLOCK] {
        &[0; BLOCK]
    }

    fn prepare() -> Prepare {
        Prepare::Replace(&READ_INTS)
    }

    #[inline(always)]
    fn lane<'c>(column: &'c Column<'a>) -> Option<&'c [Self]> {
        (column.lane == Lane::Int).then_some(&column.ints)
    }

    #[inline]
    fn convert(value: &Value<'a>, _: &Context<'a>) -> Option<Self> {
        if let Value::Int(number) = value {
            return Some(*number);
        }
        match value.to_integer()? {
            Integer::Small(number) => Some(number),
            Integer::Big(_) => None,
        }
    }
}

macro_rules! scalar_args {
    ($($type:ty),*) => {$(
        impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for $type {
            type View = Operand<'c, 'a, $type>;

            fn prepare() -> Prepare {
                <$type as Scalar>::prepare()
            }

            #[inline(always)]
            fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
                Operand::bind(binding)
            }

            #[inline(always)]
            fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
                if quick {
                    return Ok(view.in_lane(row));
                }
                let value = view.column.lend(row, view.spot);
                <$type>::convert(value, view.context)
                    .ok_or_else(|| Fault::misfit(value, <$type>::WANTED).of_operand(view.place))
            }
        }

        /// None is no error.
        impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for Option<$type> {
            /// The operand, and whether it is None on every row.
            type View = (Operand<'c, 'a, $type>, bool);

            fn prepare() -> Prepare {
                <$type as Scalar>::prepare()
            }

            #[inline(always)]
            fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
                let column = binding.call.operands.get(0);
                if column.is_uniform() && column.lend(0, &mut Spot::default()).is_none() {
                    let odd = *binding.odd;
                    let operand = Operand::bind(binding);
                    *binding.odd = odd;
                    return (operand, true);
                }
                (Operand::bind(binding), false)
            }

            #[inline(always)]
            fn read((view, is_none): &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
                if *is_none || !quick && view.value(row, false).is_none() {
                    return Ok(None);
                }
                <$type as Arg>::read(view, row, quick).map(Some)
            }
        }
    )*};
}

scalar_args!(&'a str, f64, i64);

/// Any value but None as the text that it prints as.
pub(crate) struct AsPrinted<'a>(pub(crate) Option<&'a str>);

impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for AsPrinted<'a> {
    type View = Operand<'c, 'a, &'a str>;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        Operand::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        if quick {
            return Ok(Self(Some(view.in_lane(row))));
        }
        let value = view.column.lend(row, view.spot);
        Ok(Self((!value.is_none()).then(|| view.context.text_of(value))))
    }
}

/// Whether the value is `True`: a vote, or a mask.
impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for bool {
    type View = &'c Mask;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        &binding.call.operands.next().truths
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, _: bool) -> Result<Self, Fault> {
        Ok(view.has(row))
    }
}

/// Any value, as it is. The quick path is for text, so that the body is compiled for it.
impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for &'r Value<'a> {
    type View = Operand<'c, 'a, &'a str>;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        Operand::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        Ok(view.value(row, quick))
    }
}

impl<'r, 'c, 'a: 'c + 'r> Arg<'r, 'c, 'a> for Key<'r> {
    type View = (Operand<'c, 'a, &'a str>, Operand<'c, 'a, i64>);
    const FALLIBLE: bool = false;

    fn prepare() -> Prepare {
        Prepare::Beside(&KEY_HANDLES)
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        let view: Self::View = (Operand::bind(binding), Operand::bind(binding));
        binding.handles = view.1.lane.whole();
        view
    }

    #[inline(always)]
    fn read((key, handle): &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        if quick {
            let (handle, in_lane) = (Some(KeyHandle(handle.in_lane(row))), Some(key.lane.get(row)));
            return Ok(Key { value: key.value(row, true), handle, in_lane });
        }
        let value = key.value(row, false);
        let handle = if let Value::Int(handle) = handle.value(row, false) { Some(KeyHandle(*handle)) } else { None };
        Ok(Key { value, handle: handle.filter(|_| value.as_text().is_some()), in_lane: None })
    }
}

impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for KeyNumber {
    type View = Operand<'c, 'a, i64>;
    const FALLIBLE: bool = false;

    fn prepare() -> Prepare {
        Prepare::ForVariable(&NUMBER_KEYS)
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        Operand::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        i64::read(view, row, quick).map(Self)
    }
}

/// Something that one kernel prepares for another, such as a compiled pattern. It is taken by reference.
pub(crate) trait Object: Any + Send + Sync {
    /// How an argument becomes one, unless its caller sees to that.
    const PREPARE: Prepare = Prepare::Nothing;
}

impl<'r, 'c: 'r, 'a: 'c, T: Object> Arg<'r, 'c, 'a> for &'r T {
    type View = (&'c Column<'a>, Option<&'c T>);
    // The kernel that prepares the object reports why it could not.
    const FALLIBLE: bool = false;

    fn prepare() -> Prepare {
        T::PREPARE
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        let column = binding.call.operands.next();
        (column, column.is_uniform().then(|| column.object(0)).flatten())
    }

    #[inline(always)]
    fn read((column, only): &'r mut Self::View, row: usize, _: bool) -> Result<Self, Fault> {
        only.or_else(|| column.object(row)).ok_or_else(|| Fault::new("type", "an argument could not be prepared"))
    }
}

impl<'r, 'c: 'r, 'a: 'c> Arg<'r, 'c, 'a> for &'r Context<'a> {
    type View = &'c Context<'a>;
    const ROLE: Role = Role::Context;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        binding.call.context
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, _: usize, _: bool) -> Result<Self, Fault> {
        Ok(view)
    }
}

/// An argument that may be left out.
pub(crate) struct Optional<T>(pub(crate) Option<T>);

impl<'r, 'c, 'a, T: Arg<'r, 'c, 'a>> Arg<'r, 'c, 'a> for Optional<T> {
    type View = Option<T::View>;
    const ROLE: Role = Role::Optional;
    const FALLIBLE: bool = T::FALLIBLE;

    fn prepare() -> Prepare {
        T::prepare()
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        (binding.call.operands.len() > 0).then(|| T::bind(binding))
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        Ok(Self(match view {
            Some(view) => Some(T::read(view, row, quick)?),
            None => None,
        }))
    }
}

/// A fact about the run, chosen by the parameter's name. It must come before any optional argument.
pub(crate) struct Supplied<T>(pub(crate) T);

impl<'r, 'c, 'a, T: Arg<'r, 'c, 'a>> Arg<'r, 'c, 'a> for Supplied<T> {
    type View = T::View;
    const ROLE: Role = Role::Supplied;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        T::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        T::read(view, row, quick).map(Self)
    }
}

/// Whether the call has the qualifier that the parameter is named after. It must come before any optional argument.
#[derive(Clone, Copy)]
pub(crate) struct HasQualifier(pub(crate) bool);

impl<'r, 'c, 'a> Arg<'r, 'c, 'a> for HasQualifier {
    type View = Self;
    const ROLE: Role = Role::Qualifier;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self {
        Self(binding.call.operands.next().truths.has(0))
    }

    #[inline(always)]
    fn read(view: &'r mut Self, _: usize, _: bool) -> Result<Self, Fault> {
        Ok(*view)
    }
}

/// All further arguments.
#[derive(Clone, Copy)]
pub(crate) struct Rest<'r, 'a> {
    operands: Operands<'r, 'a>,
    row: usize,
}

impl<'a> Rest<'_, 'a> {
    #[inline(always)]
    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = Value<'a>> + Clone {
        self.operands.iter().map(move |column| column.get(self.row))
    }

    /// The places of the values that are `True`.
    #[inline(always)]
    pub(crate) fn truths(self) -> impl Iterator<Item = usize> {
        (0..self.operands.len()).filter(move |&place| self.operands.get(place).truths.has(self.row))
    }

    /// Calls `visit` with each value, without copying any.
    #[inline(always)]
    pub(crate) fn each(self, mut visit: impl FnMut(&Value<'a>)) {
        self.operands.iter().for_each(|column| visit(column.lend(self.row, &mut Spot::default())));
    }

    /// Calls `visit` with each value and its place among the operands, without copying any.
    #[inline(always)]
    pub(crate) fn try_each<E>(self, mut visit: impl FnMut(&Value<'a>, usize) -> Result<(), E>) -> Result<(), E> {
        for (place, column) in (self.operands.place()..).zip(self.operands.iter()) {
            visit(column.lend(self.row, &mut Spot::default()), place)?;
        }
        Ok(())
    }
}

impl<'r, 'c: 'r, 'a: 'c> Arg<'r, 'c, 'a> for Rest<'r, 'a> {
    type View = Operands<'c, 'a>;
    const ROLE: Role = Role::Rest;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        binding.call.operands.take(binding.call.operands.len())
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, _: bool) -> Result<Self, Fault> {
        Ok(Self { operands: *view, row })
    }
}

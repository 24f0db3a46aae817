//! The types that a kernel can return.

use std::borrow::Cow;

use shardpath_scalar::date::{Date, DateTime};
use shardpath_scalar::number::Integer;
use shardpath_scalar::text;
use shardpath_scalar::window::{self, BLOCK};

use crate::column::Lane;
use crate::{Column, Fault, List, Table, Value};

/// A result for one row.
pub(crate) trait Ret<'a>: Sized {
    /// What its lane holds.
    type Item: LaneItem<'a>;
    const FALLIBLE: bool = false;
    const GIVES_TEXT: bool = matches!(Self::Item::LANE, Lane::Open | Lane::Text);

    fn store(self, out: &mut Column<'a>, row: usize);

    /// Stores into a column whose lane has been taken out of it. `item` is the row's place in that.
    #[inline(always)]
    fn store_in_lane(self, out: &mut Column<'a>, row: usize, _item: &mut Self::Item) {
        self.store(out, row);
    }
}

/// What a lane holds for a row. That is `()` for a result whose type does not tell its lane.
pub(crate) trait LaneItem<'a>: Copy + Default {
    const LANE: Lane;

    /// Truths have none, since they are kept as bits.
    #[inline(always)]
    fn lane<'c>(_: &'c mut Column<'a>) -> Option<&'c mut Vec<Self>> {
        None
    }

    #[inline(always)]
    fn is_true(self) -> bool {
        false
    }

    #[inline(always)]
    fn truths(_: &[Self; BLOCK]) -> u64 {
        0
    }
}

impl LaneItem<'_> for () {
    const LANE: Lane = Lane::Open;
}

impl LaneItem<'_> for bool {
    const LANE: Lane = Lane::Bool;

    #[inline(always)]
    fn is_true(self) -> bool {
        self
    }

    #[inline(always)]
    fn truths(block: &[Self; BLOCK]) -> u64 {
        window::bits(block)
    }
}

macro_rules! lane_items {
    ($($type:ty: $lane:ident, $field:ident;)*) => {$(
        impl<'a> LaneItem<'a> for $type {
            const LANE: Lane = Lane::$lane;

            #[inline(always)]
            fn lane<'c>(column: &'c mut Column<'a>) -> Option<&'c mut Vec<Self>> {
                Some(&mut column.$field)
            }
        }
    )*};
}

lane_items! {
    i64: Int, ints;
    f64: Float, floats;
    &'a str: Text, texts;
}

/// Text that is not to be trimmed, as that of every other result is.
pub(crate) struct Verbatim<T>(pub(crate) T);

/// A value that is no text which could be read as a number or a date. Its lane is whichever its column has.
pub(crate) struct NoText<T>(pub(crate) T);

/// A value that stands although the row has a fault.
pub(crate) struct Flagged<T>(pub(crate) T, pub(crate) Option<Fault>);

macro_rules! lane_rets {
    ($($type:ty => $item:ty, |$value:pat_param| $plain:expr;)*) => {$(
        impl<'a> Ret<'a> for $type {
            type Item = $item;

            #[inline(always)]
            fn store(self, out: &mut Column<'a>, row: usize) {
                let $value = self;
                out.set(row, $plain.into());
            }

            #[inline(always)]
            fn store_in_lane(self, _: &mut Column<'a>, _: usize, item: &mut $item) {
                let $value = self;
                *item = $plain;
            }
        }
    )*};
}

lane_rets! {
    bool => bool, |truth| truth;
    i64 => i64, |number| number;
    usize => i64, |count| count as i64;
    f64 => f64, |number| number;
    &'a str => &'a str, |cell| text::strip(cell);
    Verbatim<&'a str> => &'a str, |Verbatim(cell)| cell;
}

macro_rules! boxed_rets {
    ($($type:ty),*) => {$(
        impl<'a> Ret<'a> for $type {
            type Item = ();

            #[inline(always)]
            fn store(self, out: &mut Column<'a>, row: usize) {
                out.set(row, self.into());
            }
        }
    )*};
}

boxed_rets!(Date, DateTime, Integer, List, Table);

impl<'a> Ret<'a> for () {
    type Item = ();

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        out.odd.set(row, true);
    }
}

impl<'a> Ret<'a> for Value<'a> {
    type Item = ();

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        match self {
            Value::Text(Cow::Borrowed(cell)) => cell.store(out, row),
            Value::Text(cell) if text::strip(&cell).len() < cell.len() => {
                out.set(row, text::strip(&cell).to_owned().into());
            }
            other => out.set(row, other),
        }
    }
}

impl<'a> Ret<'a> for Verbatim<Value<'a>> {
    type Item = ();

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        out.set(row, self.0);
    }
}

impl<'a, T: Into<Value<'a>>> Ret<'a> for NoText<T> {
    type Item = ();
    const GIVES_TEXT: bool = false;

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        out.set(row, self.0.into());
    }
}

impl<'a, T: Ret<'a>> Ret<'a> for Option<T> {
    type Item = T::Item;
    const FALLIBLE: bool = T::FALLIBLE;
    const GIVES_TEXT: bool = T::GIVES_TEXT;

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        match self {
            Some(value) => value.store(out, row),
            None => ().store(out, row),
        }
    }

    #[inline(always)]
    fn store_in_lane(self, out: &mut Column<'a>, row: usize, item: &mut T::Item) {
        match self {
            Some(value) => value.store_in_lane(out, row, item),
            None => ().store(out, row),
        }
    }
}

/// A fault leaves the value None.
impl<'a, T: Ret<'a>> Ret<'a> for Result<T, Fault> {
    type Item = T::Item;
    const FALLIBLE: bool = true;
    const GIVES_TEXT: bool = T::GIVES_TEXT;

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        match self {
            Ok(value) => value.store(out, row),
            Err(fault) => Flagged((), Some(fault)).store(out, row),
        }
    }

    #[inline(always)]
    fn store_in_lane(self, out: &mut Column<'a>, row: usize, item: &mut T::Item) {
        match self {
            Ok(value) => value.store_in_lane(out, row, item),
            Err(fault) => Flagged((), Some(fault)).store(out, row),
        }
    }
}

impl<'a, T: Ret<'a>> Ret<'a> for Flagged<T> {
    type Item = T::Item;
    const FALLIBLE: bool = true;
    const GIVES_TEXT: bool = T::GIVES_TEXT;

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        self.0.store(out, row);
        if let Some(fault) = self.1 {
            out.add_fault(row, fault);
        }
    }

    #[inline(always)]
    fn store_in_lane(self, out: &mut Column<'a>, row: usize, item: &mut T::Item) {
        self.0.store_in_lane(out, row, item);
        if let Some(fault) = self.1 {
            out.add_fault(row, fault);
        }
    }
}

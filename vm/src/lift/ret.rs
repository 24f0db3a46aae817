//! The types that a kernel can return.

use std::borrow::Cow;

use shardpath_scalar::date::{Date, DateTime};
use shardpath_scalar::number::Integer;
use shardpath_scalar::text;

use crate::column::Lane;
use crate::{Column, Fault, List, Table, Value};

/// A result for one row.
pub(crate) trait Ret<'a>: Sized {
    const LANE: Lane = Lane::Open;
    const FALLIBLE: bool = false;

    fn store(self, out: &mut Column<'a>, row: usize);

    /// Stores into a column whose lane is known to be `LANE`. Truths gather in a register, 64 at a time.
    #[inline(always)]
    fn store_in_lane(self, out: &mut Column<'a>, row: usize, _truths: &mut u64) {
        self.store(out, row);
    }
}

/// Text that is not to be trimmed, as that of every other result is.
pub(crate) struct Verbatim<T>(pub(crate) T);

/// A value that stands although the row has a fault.
pub(crate) struct Flagged<T>(pub(crate) T, pub(crate) Option<Fault>);

macro_rules! lane_rets {
    ($($type:ty: $lane:ident, |$value:pat_param| $plain:expr, |$item:ident, $out:ident, $row:ident, $truths:ident| $store:expr;)*) => {$(
        impl<'a> Ret<'a> for $type {
            const LANE: Lane = Lane::$lane;

            #[inline(always)]
            fn store(self, out: &mut Column<'a>, row: usize) {
                let $value = self;
                out.set(row, $plain.into());
            }

            #[inline(always)]
            fn store_in_lane(self, $out: &mut Column<'a>, $row: usize, $truths: &mut u64) {
                let $value = self;
                #[allow(clippy::redundant_locals, reason = "most types are stored as they are")]
                let $item = $plain;
                $store;
            }
        }
    )*};
}

lane_rets! {
    bool: Bool, |truth| truth, |truth, _out, row, truths| *truths |= u64::from(truth) << (row % 64);
    i64: Int, |number| number, |number, out, row, _truths| out.ints[row] = number;
    usize: Int, |count| count as i64, |count, out, row, _truths| out.ints[row] = count;
    f64: Float, |number| number, |number, out, row, _truths| out.floats[row] = number;
    &'a str: Text, |cell| text::strip(cell), |cell, out, row, _truths| out.texts[row] = cell;
    Verbatim<&'a str>: Text, |Verbatim(cell)| cell, |cell, out, row, _truths| out.texts[row] = cell;
}

macro_rules! boxed_rets {
    ($($type:ty),*) => {$(
        impl<'a> Ret<'a> for $type {
            #[inline(always)]
            fn store(self, out: &mut Column<'a>, row: usize) {
                out.set(row, self.into());
            }
        }
    )*};
}

boxed_rets!(Date, DateTime, Integer, List, Table);

impl<'a> Ret<'a> for () {
    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        out.odd.set(row, true);
    }
}

impl<'a> Ret<'a> for Value<'a> {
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
    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        out.set(row, self.0);
    }
}

impl<'a, T: Ret<'a>> Ret<'a> for Option<T> {
    const LANE: Lane = T::LANE;
    const FALLIBLE: bool = T::FALLIBLE;

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        match self {
            Some(value) => value.store(out, row),
            None => ().store(out, row),
        }
    }

    #[inline(always)]
    fn store_in_lane(self, out: &mut Column<'a>, row: usize, truths: &mut u64) {
        match self {
            Some(value) => value.store_in_lane(out, row, truths),
            None => ().store(out, row),
        }
    }
}

/// A fault leaves the value None.
impl<'a, T: Ret<'a>> Ret<'a> for Result<T, Fault> {
    const LANE: Lane = T::LANE;
    const FALLIBLE: bool = true;

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        match self {
            Ok(value) => value.store(out, row),
            Err(fault) => Flagged((), Some(fault)).store(out, row),
        }
    }

    #[inline(always)]
    fn store_in_lane(self, out: &mut Column<'a>, row: usize, truths: &mut u64) {
        match self {
            Ok(value) => value.store_in_lane(out, row, truths),
            Err(fault) => Flagged((), Some(fault)).store(out, row),
        }
    }
}

impl<'a, T: Ret<'a>> Ret<'a> for Flagged<T> {
    const LANE: Lane = T::LANE;
    const FALLIBLE: bool = true;

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        self.0.store(out, row);
        if let Some(fault) = self.1 {
            out.add_fault(row, fault);
        }
    }

    #[inline(always)]
    fn store_in_lane(self, out: &mut Column<'a>, row: usize, truths: &mut u64) {
        self.0.store_in_lane(out, row, truths);
        if let Some(fault) = self.1 {
            out.add_fault(row, fault);
        }
    }
}

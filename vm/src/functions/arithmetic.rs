//! Arithmetic, and conversion to numbers.

use shardpath_scalar::number::{self, Integer};

use super::{Example, Kinds, Vote};
use crate::kernels::convert::{Mostly, MostlyInt};
use crate::lift::{Arg, Binding, Optional};
use crate::{Fault, Prepare, Value};

functions! {
    /// The sum of the arguments, as a float. An empty or missing value counts as 0.
    #[function(
        folds = Some(&add_further::KERNEL),
        example = Example("$[1*][ @n = add(#a, #b, 1) ]", "a,b\n2,0.5", "2,0.5\n@n = 3.5"),
    )]
    fn add(a: Addend, b: Addend) -> f64 {
        a.0 + b.0
    }

    /// The first argument less the others, as a float. A single argument changes its sign.
    #[function(
        names = &["subtract", "minus"],
        folds = Some(&subtract::KERNEL),
        example = Example("$[1*][ @n = subtract(#a, 1) @m = minus(#a) ]", "a\n3", "3\n@n = 2.0\n@m = -3.0"),
    )]
    fn subtract(a: f64, b: Optional<f64>) -> f64 {
        b.0.map_or(-a, |b| a - b)
    }

    /// The product of the arguments, as a float.
    #[function(
        folds = Some(&multiply::KERNEL),
        example = Example("$[1*][ @n = multiply(#a, 3) ]", "a\n2", "2\n@n = 6.0"),
    )]
    fn multiply(a: f64, b: f64) -> f64 {
        a * b
    }

    /// The first argument divided by the others. Dividing by zero gives `nan`.
    #[function(
        folds = Some(&divide::KERNEL),
        example = Example("$[1*][ @n = divide(#a, 4) ]", "a\n3", "3\n@n = 0.75"),
    )]
    fn divide(a: f64, b: f64) -> f64 {
        if b == 0.0 { f64::NAN } else { a / b }
    }

    /// The remainder of `a` divided by `b`, with the sign of `b`. It is computed in decimal, so 1.15 is a multiple of
    /// 0.05. Dividing by zero is an error.
    #[function(
        names = &["mod"],
        breaks_off = true,
        example = Example("$[1*][ mod(#price, 0.05) == 0 ]", "price\n1.15\n1.17", "1.15"),
    )]
    fn modulo(a: f64, b: f64) -> Result<f64, Fault> {
        number::modulo(a, b).ok_or_else(|| Fault::new("range", "a division by zero has no remainder").of_operand(1))
    }

    /// The value rounded to so many decimal places, or to 2, with ties to even. Negative places round to tens,
    /// hundreds and so on. A missing value is 0.
    #[function(
        accepts = &[Kinds::VALUE, Kinds::LITERAL],
        example = Example("$[1*][ @n = round(#a, 1) ]", "a\n3.14", "3.14\n@n = 3.1"),
    )]
    fn round(value: Option<f64>, places: Optional<i64>) -> f64 {
        number::round(value.unwrap_or(0.0), places.0.unwrap_or(2))
    }

    /// Whether the value's whole part is odd. An empty or missing value is not.
    #[function(
        accepts = &[Kinds::ANY.but(Kinds::LITERAL)],
        vote = Vote::Value,
        example = Example("$[1*][ odd(#n) ]", "n\n2\n3", "3"),
    )]
    fn odd(value: Whole<'_, 'a>) -> Result<bool, Fault> {
        if let Value::Int(whole) = value.0 { Ok(whole & 1 == 1) } else { odd_slowly(value.0) }
    }

    /// Whether the value's whole part is even. An empty or missing value is.
    #[function(
        accepts = &[Kinds::ANY.but(Kinds::LITERAL)],
        vote = Vote::Value,
        example = Example("$[1*][ even(#n) ]", "n\n2\n3", "2"),
    )]
    fn even(value: Whole<'_, 'a>) -> Result<bool, Fault> {
        odd(value).map(|odd| !odd)
    }

    /// The value as a whole number, cut towards zero. Empty text is 0, and a missing value stays missing.
    #[function(example = Example("$[1*][ @n = int(#price) ]", "price\n$3.99", "$3.99\n@n = 3"))]
    fn int(value: Whole<'_, 'a>) -> Result<MostlyInt<'a>, Fault> {
        if let Value::Int(whole) = *value.0 { Ok(Mostly::Usual(whole)) } else { int_slowly(value.0.clone()) }
    }

    /// The value as a float. Empty text is 0, and a missing value stays missing.
    #[function(example = Example("$[1*][ @n = float(#price) ]", "price\n\"1.234,5\"", "\"1.234,5\"\n@n = 1234.5"))]
    fn float(value: Option<f64>) -> Option<f64> {
        value
    }
}

kernel! {
    /// A sum that has become NaN stays so.
    fn add_further(sum: f64, next: Addend) -> f64 {
        sum + next.0
    }
}

#[cold]
#[inline(never)]
fn int_slowly(value: Value<'_>) -> Result<MostlyInt<'_>, Fault> {
    Ok(Value::from(whole_part(&value)?).into())
}

#[cold]
#[inline(never)]
fn odd_slowly(value: &Value) -> Result<bool, Fault> {
    Ok(whole_part(value)?.is_some_and(|whole| match whole {
        Integer::Small(whole) => whole & 1 == 1,
        Integer::Big(whole) => whole.bit(0),
    }))
}

fn whole_part(value: &Value) -> Result<Option<Integer>, Fault> {
    match value.to_integer() {
        None if !value.is_none() => Err(Fault::misfit(value, "a whole number").of_operand(0)),
        whole => Ok(whole),
    }
}

/// A value that has been made a whole number, if it fits one of 64 bits.
pub(crate) struct Whole<'r, 'a>(&'r Value<'a>);

impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for Whole<'r, 'a> {
    type View = <i64 as Arg<'r, 'c, 'a>>::View;
    const FALLIBLE: bool = false;

    fn prepare() -> Prepare {
        <i64 as Arg>::prepare()
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        i64::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        Ok(Self(view.value(row, quick)))
    }
}

/// A number, or 0 for a none-like value. Unless it is `OPTIONAL`, that value must still convert, as `nan` does.
#[derive(Clone, Copy)]
pub(crate) struct Addend<const OPTIONAL: bool = true>(pub(super) f64);

impl<'r, 'c: 'r, 'a: 'c, const OPTIONAL: bool> Arg<'r, 'c, 'a> for Addend<OPTIONAL> {
    type View = <f64 as Arg<'r, 'c, 'a>>::View;

    fn prepare() -> Prepare {
        <f64 as Arg>::prepare()
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        f64::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        if quick {
            return f64::read(view, row, quick).map(|number| Self(if number.is_nan() { 0.0 } else { number }));
        }
        let is_nothing = view.value(row, false).is_none_like();
        if is_nothing && OPTIONAL {
            return Ok(Self(0.0));
        }
        f64::read(view, row, quick).map(|number| Self(if is_nothing { 0.0 } else { number }))
    }
}

//! Arithmetic, and conversion to numbers.

use super::Example;
use crate::kernels::convert::{Mostly, quick_int};
use crate::lift::{Arg, Binding};
use crate::{Fault, Prepare, Value};

functions! {
    /// The sum of the arguments, as a float. An empty or missing value counts as 0.
    #[function(folds = true, example = Example("$[1*][ @n = add(#a, #b, 1) ]", "a,b\n2,0.5", "2,0.5\n@n = 3.5"))]
    fn add(a: Addend, b: Addend) -> f64 {
        a.0 + b.0
    }

    /// The product of the arguments, as a float.
    #[function(folds = true, example = Example("$[1*][ @n = multiply(#a, 3) ]", "a\n2", "2\n@n = 6.0"))]
    fn multiply(a: f64, b: f64) -> f64 {
        a * b
    }

    /// The first argument divided by the others. Dividing by zero gives `nan`.
    #[function(folds = true, example = Example("$[1*][ @n = divide(#a, 4) ]", "a\n3", "3\n@n = 0.75"))]
    fn divide(a: f64, b: f64) -> f64 {
        if b == 0.0 { f64::NAN } else { a / b }
    }

    /// The value as a whole number, cut towards zero. Empty text is 0, and a missing value stays missing.
    #[function(example = Example("$[1*][ @n = int(#price) ]", "price\n$3.99", "$3.99\n@n = 3"))]
    fn int(value: &Value<'a>) -> Result<Mostly<'a, i64>, Fault> {
        quick_int(value).map_or_else(|| int_slowly(value.clone()), |whole| Ok(Mostly::Usual(whole)))
    }

    /// The value as a float. Empty text is 0, and a missing value stays missing.
    #[function(example = Example("$[1*][ @n = float(#price) ]", "price\n\"1.234,5\"", "\"1.234,5\"\n@n = 1234.5"))]
    fn float(value: Option<f64>) -> Option<f64> {
        value
    }
}

#[cold]
#[inline(never)]
fn int_slowly(value: Value<'_>) -> Result<Mostly<'_, i64>, Fault> {
    match value.to_integer() {
        None if !value.is_none() => Err(Fault::misfit(&value, "a whole number").of_operand(0)),
        whole => Ok(Mostly::Other(whole.into())),
    }
}

/// A number, or 0 for a none-like value.
#[derive(Clone, Copy)]
pub(crate) struct Addend(f64);

impl<'r, 'c: 'r, 'a: 'c> Arg<'r, 'c, 'a> for Addend {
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
        if !quick && view.value(row, false).is_none_like() {
            return Ok(Self(0.0));
        }
        f64::read(view, row, quick).map(|number| Self(if number.is_nan() { 0.0 } else { number }))
    }
}

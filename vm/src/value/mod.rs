//! The dynamic value, which typed columns fall back on.

mod convert;
mod digest;
mod json;
mod list;
mod nesting;
mod table;
mod text;

use std::any::Any;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::FromPrimitive;
use shardpath_scalar::date::{Date, DateTime};
use shardpath_scalar::number::Integer;

pub use list::List;
pub use table::Table;

/// Any value. Equality is Python's: `1`, `1.0` and `True` are equal, and text equals only text.
#[derive(Debug, Default)]
pub enum Value<'a> {
    /// No value.
    #[default]
    None,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A whole number outside `i64`.
    Big(Arc<BigInt>),
    /// A binary floating-point number.
    Float(f64),
    /// Text, borrowed from the input or the shard's arena until a variable keeps it.
    Text(Cow<'a, str>),
    /// A day.
    Date(Date),
    /// A day and a time.
    DateTime(DateTime),
    /// A stack.
    List(Arc<List>),
    /// Keys and their values, in the order of insertion.
    Table(Arc<Table>),
    /// Something that only kernels understand, such as a compiled pattern. Rules never see one.
    Object(Arc<dyn Any + Send + Sync>),
}

impl<'a> Value<'a> {
    /// Wraps something that only kernels understand.
    pub fn object(object: impl Any + Send + Sync) -> Self {
        Self::Object(Arc::new(object))
    }

    /// The object, if it is a `T`.
    pub fn as_object<T: Any>(&self) -> Option<&T> {
        match self {
            Self::Object(object) => object.downcast_ref(),
            _ => None,
        }
    }

    /// The text, if it is text.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it is [`Value::None`].
    #[inline]
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    /// The stack, to change it. None becomes an empty one.
    #[inline]
    pub(crate) fn open_stack(&mut self) -> Result<&mut List, crate::Fault> {
        if self.is_none() {
            *self = List::default().into();
        }
        match self {
            Self::List(list) => Ok(List::unshare(list)),
            other => Err(crate::Fault::misfit(other, "a stack")),
        }
    }

    /// A copy that outlives the shard.
    pub fn to_static(&self) -> Value<'static> {
        match self {
            Self::None => Value::None,
            Self::Bool(truth) => Value::Bool(*truth),
            Self::Int(number) => Value::Int(*number),
            Self::Big(number) => Value::Big(number.clone()),
            Self::Float(number) => Value::Float(*number),
            Self::Text(text) => Value::Text(Cow::Owned(text.as_ref().to_owned())),
            Self::Date(date) => Value::Date(*date),
            Self::DateTime(moment) => Value::DateTime(*moment),
            Self::List(list) => Value::List(list.clone()),
            Self::Table(table) => Value::Table(table.clone()),
            Self::Object(object) => Value::Object(object.clone()),
        }
    }

    /// Whether one can stand in for the other, which `1` and `1.0` cannot. Collections must be the same one.
    pub fn is_identical(&self, other: &Value) -> bool {
        match (self, other) {
            (Self::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::DateTime(a), Value::DateTime(b)) => (a.civil, a.offset) == (b.civil, b.offset),
            (Self::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            (Self::Table(a), Value::Table(b)) => Arc::ptr_eq(a, b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && self == other,
        }
    }

    /// The exact order of two numbers. There is none if either is NaN or no number.
    #[inline]
    pub fn compare_numbers(&self, other: &Value) -> Option<Ordering> {
        const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
        match (self, other) {
            (Self::Int(a), Value::Int(b)) => Some(a.cmp(b)),
            (Self::Float(a), Value::Float(b)) => a.partial_cmp(b),
            (Self::Int(a), Value::Float(b)) if a.unsigned_abs() <= EXACT => (*a as f64).partial_cmp(b),
            (Self::Float(a), Value::Int(b)) if b.unsigned_abs() <= EXACT => a.partial_cmp(&(*b as f64)),
            _ => self.compare_wide_numbers(other),
        }
    }

    fn compare_wide_numbers(&self, other: &Value) -> Option<Ordering> {
        let whole = |value: &Value| match value {
            Value::Bool(truth) => Some(BigInt::from(u8::from(*truth))),
            Value::Int(number) => Some(BigInt::from(*number)),
            Value::Big(number) => Some(BigInt::clone(number)),
            _ => None,
        };
        match (self, other) {
            (_, Value::Float(float)) => {
                let whole = whole(self)?;
                let Some(cut) = BigInt::from_f64(float.trunc()) else { return 0.0.partial_cmp(float) };
                Some(whole.cmp(&cut).then(0.0.partial_cmp(&float.fract())?))
            }
            (Self::Float(_), _) => other.compare_wide_numbers(self).map(Ordering::reverse),
            _ => Some(whole(self)?.cmp(&whole(other)?)),
        }
    }
}

impl Clone for Value<'_> {
    #[inline(always)]
    fn clone(&self) -> Self {
        match self {
            Self::Text(Cow::Borrowed(text)) => Self::Text(Cow::Borrowed(text)),
            other => other.to_static(),
        }
    }
}

impl<'b> PartialEq<Value<'b>> for Value<'_> {
    #[inline]
    fn eq(&self, other: &Value<'b>) -> bool {
        match (self, other) {
            (Self::Text(a), Value::Text(b)) => crate::keys::same(a.as_bytes(), b.as_bytes()),
            (Self::None, Value::None) => true,
            (Self::Text(_) | Self::None, _) | (_, Value::Text(_) | Value::None) => false,
            (Self::Bool(a), Value::Bool(b)) => a == b,
            (Self::Date(a), Value::Date(b)) => a == b,
            (Self::DateTime(a), Value::DateTime(b)) => {
                a.offset.is_some() == b.offset.is_some() && a.instant() == b.instant()
            }
            (Self::List(a), Value::List(b)) => a.items() == b.items(),
            (Self::Table(a), Value::Table(b)) => a == b,
            (Self::Object(a), Value::Object(b)) => Arc::ptr_eq(a, b),
            _ => self.compare_numbers(other) == Some(Ordering::Equal),
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $make:expr,)*) => {$(
        impl<'a> From<$from> for Value<'a> {
            #[inline]
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

value_from! {
    bool => Value::Bool,
    i64 => Value::Int,
    usize => |count| Value::Int(count as i64),
    f64 => Value::Float,
    &'a str => |text| Value::Text(Cow::Borrowed(text)),
    String => |text| Value::Text(Cow::Owned(text)),
    Date => Value::Date,
    DateTime => Value::DateTime,
    List => |list| Value::List(Arc::new(list)),
    Table => |table| Value::Table(Arc::new(table)),
    Integer => |number| match number {
        Integer::Small(number) => Value::Int(number),
        Integer::Big(number) => Value::Big(Arc::new(number)),
    },
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::None, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_compare_exactly_across_kinds() {
        let above = Value::Int((1 << 53) + 1);
        assert_eq!(above.compare_numbers(&Value::Float((1u64 << 53) as f64)), Some(Ordering::Greater));
        assert_eq!(Value::Float(f64::INFINITY).compare_numbers(&above), Some(Ordering::Greater));
        assert_eq!(Value::Float(f64::NAN).compare_numbers(&above), None);
        assert_eq!(Value::Bool(true), Value::Float(1.0));
        assert_ne!(Value::from("1"), Value::Int(1));
        assert!(!Value::Int(1).is_identical(&Value::Float(1.0)));
    }
}

//! Bounds on collections within collections. They share their parts, so a stack that is pushed onto itself doubles
//! in print at no cost in memory.

use crate::{Fault, Value};

const DEEPEST: usize = 128;
const MAX_NESTED: usize = 1_000_000;
/// Text of this length weighs as much as one more value.
const TEXT_PER_VALUE: usize = 64;

/// How large a value is when it is written out. Collections remember theirs until they change.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct PrintedSize {
    depth: usize,
    values: usize,
    /// Those of the values that are in inner collections.
    nested: usize,
}

impl PrintedSize {
    fn of(value: &Value) -> Self {
        match value {
            Value::List(list) => *list.extent.get_or_init(|| Self::around(list.items())),
            Value::Table(table) => *table.extent.get_or_init(|| Self::around(table.entries.values())),
            other => Self { values: 1 + other.as_text().map_or(0, str::len) / TEXT_PER_VALUE, ..Self::default() },
        }
    }

    fn around(items: &[Value]) -> Self {
        items.iter().map(Self::of).fold(Self { depth: 1, values: 1, nested: 0 }, |all, item| Self {
            depth: all.depth.max(item.depth + 1),
            values: all.values.saturating_add(item.values),
            nested: all.nested.saturating_add(if item.depth > 0 { item.values } else { 0 }),
        })
    }
}

impl Value<'_> {
    /// Whether it is a stack or a table.
    #[inline]
    pub(crate) fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Table(_))
    }

    /// A copy to put into a stack or a table.
    #[inline]
    pub(crate) fn to_item(&self) -> Result<Value<'static>, Fault> {
        if self.is_collection() {
            self.check_nesting()?;
        }
        Ok(self.to_static())
    }

    fn check_nesting(&self) -> Result<(), Fault> {
        let refuse = |limit, what| {
            Err(Fault::new("limit", format_args!("a value in a stack or a table may have at most {limit} {what}")))
        };
        match PrintedSize::of(self) {
            PrintedSize { depth, .. } if depth > DEEPEST => refuse(DEEPEST, "levels of stacks and tables"),
            PrintedSize { nested, .. } if nested > MAX_NESTED => {
                refuse(MAX_NESTED, "values in inner stacks and tables")
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{List, Value};

    #[test]
    fn a_stack_stops_doubling() {
        let mut stack = List::default();
        for _ in 0..100 {
            Value::from(stack.clone()).to_item().into_iter().for_each(|copy| stack.push(copy));
        }
        assert_eq!(stack.items().len(), 20);
    }
}

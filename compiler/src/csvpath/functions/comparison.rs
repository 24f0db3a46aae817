//! Comparing values of any kind.

use shardpath_vm::kernels::comparison;

use crate::csvpath::registry::{ComparisonKind, Example, Vote};

functions! {
    #![family = "Comparison"]

    /// Whether `a` is above `b`: as numbers if both are, else as dates if both are, else as text.
    ///
    /// A blank is neither above nor below a number, a date or a blank. A number or a date against other text is an
    /// error, unless the line is filtered out. Against `string(x)`, or a literal that is no number and no date,
    /// everything is text, but times of day, and months with years, compare in time order.
    #[function(
        vote = Vote::Value,
        compares = Some(ComparisonKind::Order),
        example = Example("$[1*][ gt(#qty, 9) ]", "qty\n9\n10", "10"),
    )]
    fn gt | fn above | fn after = comparison::gt;

    /// Whether `a` is above `b` or level with it. Values compare as for `gt`.
    #[function(
        vote = Vote::Value,
        compares = Some(ComparisonKind::Order),
        example = Example("$[1*][ gte(#qty, 9) ]", "qty\n8\n9", "9"),
    )]
    fn gte | fn ge = comparison::gte;

    /// Whether `a` is below `b`. Values compare as for `gt`.
    #[function(
        vote = Vote::Value,
        compares = Some(ComparisonKind::Order),
        example = Example(r#"$[1*][ lt(#due, "2024-03-01") ]"#, "due\n2/28/2024\n12/1/2024", "2/28/2024"),
    )]
    fn lt | fn below | fn before = comparison::lt;

    /// Whether `a` is below `b` or level with it. Values compare as for `gt`.
    #[function(
        vote = Vote::Value,
        compares = Some(ComparisonKind::Order),
        example = Example("$[1*][ lte(#price, 5) ]", "price\n$5\n5.01", "$5"),
    )]
    fn lte | fn le = comparison::lte;

    /// Whether the values are equal: as numbers if both are, and else as text. So the cells `7.0` and `7,00 €` equal
    /// 7, which under `==` they do not.
    #[function(
        vote = Vote::Value,
        compares = Some(ComparisonKind::Equality),
        example = Example("$[1*][ eq(#qty, 7) ]", "qty\n7.0\n70", "7.0"),
    )]
    fn eq | fn equal | fn equals = comparison::eq;

    /// The opposite of `eq`.
    #[function(
        vote = Vote::Value,
        compares = Some(ComparisonKind::Equality),
        example = Example("$[1*][ neq(#qty, 7) ]", "qty\n7.0\n70", "70"),
    )]
    fn neq | fn not_equal_to = comparison::neq;

    /// Whether the value lies strictly between the bounds, which may come in either order. Values compare as
    /// for `gt`.
    #[function(
        vote = Vote::Value,
        compares = Some(ComparisonKind::Order),
        example = Example("$[1*][ between(#n, 5, 10) ]", "n\n5\n7\n10", "7"),
    )]
    fn between | fn inside = comparison::between;

    /// As `between`, but the bounds are included.
    #[function(
        vote = Vote::Value,
        compares = Some(ComparisonKind::Order),
        example = Example("$[1*][ from_to(#n, 5, 10) ]", "n\n5\n10\n11", "5\n10"),
    )]
    fn from_to | fn range = comparison::from_to;

    /// Whether the value lies strictly outside the bounds. Values compare as for `gt`.
    #[function(
        vote = Vote::Value,
        compares = Some(ComparisonKind::Order),
        example = Example("$[1*][ beyond(#n, 5, 10) ]", "n\n4\n5\n11", "4\n11"),
    )]
    fn beyond | fn outside | fn before_after = comparison::beyond;
}

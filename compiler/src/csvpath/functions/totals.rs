//! Running totals and extremes.

use shardpath_vm::kernels::totals;

use crate::csvpath::registry::{Example, Gives, Kinds, Naming};

functions! {
    #![family = "Statistics"]

    /// Adds `amount` to the variable `sum`, or to the one that the name qualifier names, and gives the total so far.
    /// Empty text and `nan` add nothing. The total is exact at any size, and is rounded once, to the float that is shown.
    #[function(
        gives = Gives::Float,
        variable = Naming::LabelOr("sum"),
        example = Example("$[1*][ sum.total(#qty) ]", "qty\n2\n3", "2\n3\n@total = 5.0"),
    )]
    fn sum = totals::sum;

    /// Adds `amount` to the total for `key` in the table `subtotal`, or in the one that the name qualifier names,
    /// and gives that total so far. It adds as `sum` does.
    #[function(
        gives = Gives::Float,
        accepts = &[Kinds::COMPUTED],
        variable = Naming::LabelOr("subtotal"),
        example = Example(
            "$[1*][ subtotal.sold(#item, #qty) no() ]",
            "item,qty\nnut,2\ncam,1\nnut,3",
            "@sold = {'nut': 5.0, 'cam': 1.0}",
        ),
    )]
    fn subtotal = totals::subtotal;

    /// The least number so far, which is kept in the variable `min` or in the one that the name qualifier names.
    /// Empty text and `nan` are passed over.
    #[function(
        gives = Gives::Float,
        variable = Naming::LabelOr("min"),
        example = Example("$[1*][ min.cheapest(#price) no() ]", "price\n10\n9\n11", "@cheapest = 9.0"),
    )]
    fn min = totals::min;

    /// The greatest number so far, which is kept in the variable `max` or in the one that the name qualifier names.
    /// Empty text and `nan` are passed over.
    #[function(
        gives = Gives::Float,
        variable = Naming::LabelOr("max"),
        example = Example("$[1*][ max(length(#name)) no() ]", "name\nbolt\nnut", "@max = 4"),
    )]
    fn max = totals::max;
}

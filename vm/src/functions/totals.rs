//! Running totals. Floats are added in line order, so the result never depends on shards or threads.

use super::{Example, Kinds, Naming};
use crate::keys::Key;
use crate::state::Variable;
use crate::{Fault, Table, Value};

functions! {
    /// Adds `amount` to the variable `sum`, or to the one that the name qualifier names, and gives the total so far.
    #[function(
        variable = Naming::LabelOr("sum"),
        example = Example("$[1*][ sum.total(#qty) ]", "qty\n2\n3", "2\n3\n@total = 5.0"),
    )]
    fn sum(amount: f64, total: &mut Variable) -> Result<f64, Fault> {
        add_to(total.0.get_or_insert_default(), amount)
    }

    /// Adds `amount` to the total for `key` in the table `subtotal`, or in the one that the name qualifier names,
    /// and gives that total so far.
    #[function(
        accepts = &[Kinds::COMPUTED],
        variable = Naming::LabelOr("subtotal"),
        example = Example(
            "$[1*][ subtotal.sold(#item, #qty) no() ]",
            "item,qty\nnut,2\ncam,1\nnut,3",
            "@sold = {'nut': 5.0, 'cam': 1.0}",
        ),
    )]
    fn subtotal(key: Key<'_>, amount: f64, totals: &mut Table) -> Result<f64, Fault> {
        add_to(totals.entry(key), amount)
    }
}

#[inline(always)]
fn add_to(total: &mut Value<'static>, amount: f64) -> Result<f64, Fault> {
    #[cold]
    fn start(total: &mut Value<'static>, amount: f64) -> Result<f64, Fault> {
        let so_far = if total.is_none() { Some(0.0) } else { total.to_float() };
        let sum = so_far.ok_or_else(|| Fault::misfit(total, "a number to add to"))? + amount;
        *total = sum.into();
        Ok(sum)
    }
    let Value::Float(total) = total else { return start(total, amount) };
    *total += amount;
    Ok(*total)
}

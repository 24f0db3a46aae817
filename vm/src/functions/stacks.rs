//! Stacks in variables.

use crate::List;
use crate::lift::Rest;

kernel! {
    /// Pushes values. With `distinct` those that the stack has are left out, and with `skip_none` the none-like.
    pub fn push(distinct: bool, skip_none: bool, values: Rest<'_, 'a>, stack: &mut List) -> () {
        values.each(|value| {
            if !(skip_none && value.is_none_like() || distinct && stack.position(value).is_some()) {
                stack.push(value.to_static());
            }
        });
    }
}

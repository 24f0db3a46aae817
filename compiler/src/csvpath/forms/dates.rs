//! Moving dates.

use shardpath_scalar::date::Unit;
use shardpath_vm::Value;
use shardpath_vm::functions::{Example, Kinds, dates};

use crate::csvpath::registry::Takes;
use crate::ir::Id;

forms! {
    /// The date moved by so many seconds, minutes, hours, days, months or years. It stops at the end of a shorter
    /// month. A time without an offset is taken as UTC, and an empty or missing value gives None.
    #[form(
        takes = &[
            Takes::one("date", Kinds::COMPUTED),
            Takes::one("amount", Kinds::VALUE),
            Takes::one("unit", Kinds::LITERAL),
        ],
        example = Example(r#"$[1*][ day(roll(#due, 1, "month")) == 29 ]"#, "due\n2024-01-31\n2023-01-31", "2024-01-31"),
    )]
    fn roll(cx, call) {
        let Some(unit) = call.args[2].literal_text().and_then(Unit::parse) else {
            let message = r#"the unit must be "second", "minute", "hour", "day", "month" or "year", or its plural"#;
            cx.refuse("arguments", message, &call.args[2].span);
            return cx.abstain(Id::NONE);
        };
        let mut args = cx.values(&call.args[..2], call.rows);
        args.push(cx.ir.constant(Value::object(unit)));
        let rolled = cx.run(&dates::roll::KERNEL, call.rows, &args);
        cx.break_off(rolled, call.rows);
        cx.abstain(rolled)
    }
}

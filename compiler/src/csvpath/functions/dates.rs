//! The parts of dates, their formats, moving them, and the clock.

use shardpath_scalar::date::TimeUnit;
use shardpath_vm::Value;
use shardpath_vm::kernels::dates;

use crate::csvpath::registry::{Example, Gives, Kinds, Takes};
use crate::ir::Id;

functions! {
    #![family = "Dates"]

    /// The year of a date, as text. An empty or missing value has none.
    #[function(example = Example("$[1*][ @y = year(#due) ]", "due\n2024-03-09", "2024-03-09\n@y = '2024'"))]
    fn year = dates::year;

    /// The month of a date, as text of two digits. An empty or missing value has none.
    #[function(example = Example(r#"$[1*][ month(#due) == "03" ]"#, "due\n2024-03-09\n2024-04-09", "2024-03-09"))]
    fn month = dates::month;

    /// The day of the month of a date, as text of two digits. An empty or missing value has none.
    #[function(example = Example("$[1*][ @d = day(#due) ]", "due\n2024-03-09", "2024-03-09\n@d = '09'"))]
    fn day = dates::day;

    /// A date written by `strftime` codes, of which there must be at least one. An empty or missing value gives None.
    #[function(example = Example(
        r#"$[1*][ @iso = format_date(#due, "%Y-%m-%d") ]"#,
        "due\n9 Mar 2024",
        "9 Mar 2024\n@iso = '2024-03-09'",
    ))]
    fn format_date = dates::format_date;

    /// The time at which the run started, in UTC, as text. `format` is as for `format_date`.
    #[function(example = Example("$[1*][ before(#due, now()) ]", "due\n1999-01-01\n2999-01-01", "1999-01-01"))]
    fn now = dates::now;

    /// The year of `now()`, as text.
    #[function(example = Example("$[1*][ lte(#built, thisyear()) ]", "built\n1999\n2999", "1999"))]
    fn thisyear = dates::thisyear;

    /// The month of `now()`, as text of two digits.
    #[function(example = Example("$[1*][ thismonth() == month(now()) ]", "a\nx", "x"))]
    fn thismonth = dates::thismonth;

    /// The day of the month of `now()`, as text of two digits.
    #[function(example = Example("$[1*][ today() == day(now()) ]", "a\nx", "x"))]
    fn today = dates::today;

    /// The date moved by so many seconds, minutes, hours, days, months or years. It stops at the end of a shorter
    /// month. A time without an offset is taken as UTC, and an empty or missing value gives None.
    #[function(
        gives = Gives::Instant,
        takes = &[
            Takes::one("date", Kinds::COMPUTED),
            Takes::one("amount", Kinds::VALUE),
            Takes::one("unit", Kinds::LITERAL),
        ],
        example = Example(r#"$[1*][ day(roll(#due, 1, "month")) == 29 ]"#, "due\n2024-01-31\n2023-01-31", "2024-01-31"),
    )]
    fn roll(cx, call) {
        let Some(unit) = call.args[2].literal_text().and_then(TimeUnit::parse) else {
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

//! The types. Each votes on one value, alone or as a column of a schema.

use shardpath_vm::kernels::duplicates::is_repeat;
use shardpath_vm::kernels::types::dates::{date_reading, is_date, read_date};
use shardpath_vm::kernels::types::numbers::{is_decimal, is_integer};
use shardpath_vm::kernels::types::texts::{is_boolean, is_email, is_nothing, is_string, is_url, is_uuid, new_uuid};
use shardpath_vm::kernels::types::{self, is_new_value};
use shardpath_vm::kernels::values::is_present;
use shardpath_vm::{Kernel, Notation, Target};

use super::schemas::enclosing_schema;
use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Gives, Kinds, Takes, Vote};
use crate::csvpath::syntax::{Expr, ExprKind, Qualifier};
use crate::ir::Id;

const VALUE: Takes = Takes::one("value", Kinds::COMPUTED);
/// Of functions, only `none()` is a bound.
const LENGTH: Kinds = Kinds::LITERAL.or(Kinds::FUNCTION);
const BOUND: Kinds = LENGTH.or(Kinds::VARIABLE);
const NUMBER: &[Takes] = &[VALUE, Takes::optional("max", BOUND), Takes::optional("min", BOUND)];
const DATE: &[Takes] = &[Takes::one("value", Kinds::VALUE), Takes::optional("format", Kinds::VALUE)];

functions! {
    #![family = "Types and schemas"]

    /// The first of these that the text is: `decimal` (with a point or a decimal comma), `integer`, `boolean`,
    /// `datetime` (not at midnight), `date`, `none`, `url`, `email` or else `string`.
    #[function(
        accepts = &[Kinds::COMPUTED],
        vote = Vote::Always(true),
        example = Example(r#"$[1*][ datatype(#a) == "decimal" ]"#, "a\n5\n5.5\nfive", "5.5"),
    )]
    fn datatype = types::datatype;

    /// Whether the text has from `min` to `max` characters, where `none()` is no maximum. It gives the text if so.
    ///
    /// Like every type, it takes `notnone`, which makes an empty value an error, and `distinct`, which makes a
    /// repeated one an error unless it is empty.
    #[function(
        takes = &[VALUE, Takes::optional("max", LENGTH), Takes::optional("min", Kinds::LITERAL)],
        own_notnone = true,
        example = Example("$[1*][ string(#code, 3, 2) ]", "code\nA\nAB\nABCD", "AB"),
    )]
    fn string(cx, call) {
        let text = cx.value(&call.args[0], call.rows);
        let bounds = bounds(cx, call, &call.args[1..]);
        let [most, least] = [(bounds[0], i64::MAX), (bounds[1], 0)]
            .map(|(bound, widest)| if bound == Id::NONE { cx.ir.constant(widest) } else { bound });
        let operands = [text, call.has(Qualifier::NotNone).into(), in_schema(cx).into(), most, least];
        let Evaluation { value: fits, vote, .. } = check(cx, call, &is_string::KERNEL, &operands);
        Evaluation::new(cx.ir.select(call.rows, fits, text, Id::NONE), vote)
    }

    /// Whether the value is a whole number from `min` to `max`, where `none()` is no bound. Anything else but a blank
    /// is an error. `5.0` and `$1,200` pass, but no exponent; with `strict`, a decimal point or comma does not.
    #[function(
        gives = Gives::Truth,
        takes = NUMBER,
        own_notnone = true,
        example = Example("$[1*][ integer(#qty, 99, 1) ]", "qty\n5\n5.5\n100", "5\n! line 2\n! line 3"),
    )]
    fn integer(cx, call) {
        number(cx, call, &is_integer::KERNEL)
    }

    /// Whether the value is a finite number from `min` to `max`, where `none()` is no bound. Anything else but a blank
    /// is an error. With `strict`, it must have a decimal point or comma.
    #[function(
        gives = Gives::Truth,
        takes = NUMBER,
        own_notnone = true,
        example = Example("$[1*][ decimal(#price, none(), 0) ]", "price\n$1.50\n-2", "$1.50\n! line 2"),
    )]
    fn decimal(cx, call) {
        number(cx, call, &is_decimal::KERNEL)
    }

    /// Whether the value is `true` or `false` in any letter case or, unless `strict`, 1 or 0. Anything else but a
    /// blank is an error. A string names a header.
    #[function(
        gives = Gives::Truth,
        takes = &[Takes::one("value", Kinds::VALUE)],
        own_notnone = true,
        example = Example("$[1*][ boolean(#paid) ]", "paid\nFALSE\n1\nyes", "FALSE\n1\n! line 3"),
    )]
    fn boolean(cx, call) {
        let value = value_or_cell(cx, &call.args[0], call.rows);
        let operands = [value, call.has(Qualifier::NotNone).into(), call.has(Qualifier::Strict).into()];
        check(cx, call, &is_boolean::KERNEL, &operands)
    }

    /// The value as a date, read by a `strptime` format or else in the order of its column. It needs a day, a month and
    /// a year. A blank gives None and votes yes. Anything else is an error.
    #[function(
        gives = Gives::Parsed,
        takes = DATE,
        own_notnone = true,
        example = Example(r#"$[1*][ date(#due, "%d/%m/%Y") ]"#, "due\n29/02/2024\n29/02/2023", "29/02/2024\n! line 2"),
    )]
    fn date(cx, call) {
        moment(cx, call, false)
    }

    /// As `date`, but it keeps the time of day, which is midnight unless the value has one.
    #[function(
        gives = Gives::Parsed,
        takes = DATE,
        own_notnone = true,
        example = Example(
            r#"$[1*][ datetime(#at) == "2024-03-09 19:05:00" ]"#,
            "at\n9 Mar 2024 7:05 PM\n9 Mar 2024",
            "9 Mar 2024 7:05 PM",
        ),
    )]
    fn datetime(cx, call) {
        moment(cx, call, true)
    }

    /// Whether the value is blank or an email address. Nothing is looked up on a network.
    #[function(
        gives = Gives::Truth,
        takes = &[VALUE],
        own_notnone = true,
        example = Example("$[1*][ email(#to) ]", "to\nkit@example.com\nkit@example", "kit@example.com"),
    )]
    fn email(cx, call) {
        address(cx, call, &is_email::KERNEL)
    }

    /// Whether the value is empty or a URL with a scheme and a host. Nothing is looked up on a network.
    #[function(
        gives = Gives::Truth,
        takes = &[VALUE],
        own_notnone = true,
        example = Example("$[1*][ url(#site) ]", "site\nhttps://example.com\nexample.com", "https://example.com"),
    )]
    fn url(cx, call) {
        address(cx, call, &is_url::KERNEL)
    }

    /// Whether the value is blank or a UUID. Without an argument, it gives a random UUID, which a seed makes repeatable.
    #[function(
        takes = &[Takes::optional("value", Kinds::COMPUTED)],
        own_notnone = true,
        example = Example("$[1*][ uuid(uuid()) not(uuid(#id)) ]", "id\n3f2b8c1e-9d4a-4e6f-8a1b-0c2d3e4f5a6b\n3f2b", "3f2b"),
    )]
    fn uuid(cx, call) {
        if !call.args.is_empty() {
            return address(cx, call, &is_uuid::KERNEL);
        }
        let operands = [cx.ir.constant(call.expr.span.start), cx.line_number(call.rows)];
        Evaluation::new(cx.ir.call(&new_uuid::KERNEL, call.rows, &operands), Id::YES)
    }

    /// Gives None. It votes yes if the value is missing, empty, `none` or `nan`, or if there is no argument.
    /// A string names a header, under which anything else is an error. In `line()` it stands for an empty column.
    #[function(
        gives = Gives::Nothing,
        takes = &[Takes::optional("value", Kinds::VALUE)],
        example = Example("$[1*][ none(#note) ]", "id,note\n1,None\n2,late", "1,None"),
    )]
    fn none(cx, call) {
        let value = match call.args.first() {
            Some(arg) => value_or_cell(cx, arg, call.rows),
            None => cx.cell_in_place(call.expr, call.rows),
        };
        if in_schema(cx) || call.args.iter().any(|arg| arg.literal_text().is_some()) {
            return Evaluation::new(Id::NONE, cx.run(&is_nothing::KERNEL, call.rows, &[value]));
        }
        let present = cx.ir.call(&is_present::KERNEL, call.rows, &[value]);
        Evaluation::new(Id::NONE, cx.ir.not(present))
    }
}

fn in_schema(cx: &Lowering) -> bool {
    enclosing_schema(cx).is_some()
}

/// The argument's value or, if it is a string, the cell under the header of that name.
pub(super) fn value_or_cell<'s>(cx: &mut Lowering<'s>, arg: &'s Expr, rows: Id) -> Id {
    match arg.literal_text() {
        Some(header) => cx.cell_named_by(arg, header, rows),
        None => cx.value(arg, rows),
    }
}

/// The maximum and the minimum. Either may be None.
fn bounds<'s>(cx: &mut Lowering<'s>, call: Call<'s>, bounds: &'s [Expr]) -> [Id; 2] {
    [0, 1].map(|place| match bounds.get(place) {
        None => Id::NONE,
        Some(bound) => {
            if matches!(bound.kind, ExprKind::Call(..)) && bound.call_of(&["none"]).is_none() {
                let message = format!("the only function that `{}` takes as a bound is `none()`", call.name.text);
                cx.refuse("arguments", message, &bound.span);
            }
            cx.value(bound, call.rows)
        }
    })
}

fn number<'s>(cx: &mut Lowering<'s>, call: Call<'s>, kernel: &'static Kernel) -> Evaluation {
    let value = cx.value(&call.args[0], call.rows);
    let [most, least] = bounds(cx, call, &call.args[1..]);
    let [notnone, strict] = [Qualifier::NotNone, Qualifier::Strict].map(|qualifier| call.has(qualifier).into());
    check(cx, call, kernel, &[value, notnone, strict, most, least, most, least])
}

fn address<'s>(cx: &mut Lowering<'s>, call: Call<'s>, kernel: &'static Kernel) -> Evaluation {
    let operands = [cx.value(&call.args[0], call.rows), call.has(Qualifier::NotNone).into(), in_schema(cx).into()];
    check(cx, call, kernel, &operands)
}

fn moment<'s>(cx: &mut Lowering<'s>, call: Call<'s>, with_time: bool) -> Evaluation {
    let values = cx.values(call.args, call.rows);
    let reading = cx.run(&date_reading::KERNEL, call.rows, &values[1..]);
    let rows = cx.without_faults(reading, call.rows);
    let operands = [values[0], reading, call.has(Qualifier::NotNone).into(), with_time.into()];
    // A format leaves nothing to a notation.
    let notation = (values.len() > 1).then_some(Notation::LITERAL);
    let moment = cx.with_notation(notation, |cx| cx.ir.call(&read_date::KERNEL, rows, &operands));
    cx.ir.name_after(moment, values[0]);
    // Where only the vote is likely to be used, nothing else needs the value, and the planner drops it.
    let only_votes = !call.has(Qualifier::Distinct)
        && cx.parent().is_none_or(|parent| {
            parent.call_of(&["line", "and", "or", "not"]).is_some_and(|(name, _)| !name.has(Qualifier::Distinct))
        });
    let checked = if only_votes {
        cx.with_notation(notation, |cx| cx.ir.call(&is_date::KERNEL, rows, &operands[..3]))
    } else {
        moment
    };
    cx.report_faults(checked, rows);
    let fits = cx.without_faults(checked, rows);
    let repeats = repeats(cx, call, moment, fits);
    Evaluation::new(cx.ir.select(call.rows, rows, moment, Id::NONE), cx.ir.and_not(fits, repeats))
}

/// Runs a type's kernel, whose first operand is the value, and then `distinct`.
fn check(cx: &mut Lowering, call: Call, kernel: &'static Kernel, operands: &[Id]) -> Evaluation {
    let fits = cx.run(kernel, call.rows, operands);
    let sound = cx.without_faults(fits, call.rows);
    let repeats = repeats(cx, call, operands[0], sound);
    Evaluation::new(fits, cx.ir.and_not(fits, repeats))
}

/// Those of the rows on which a call with `distinct` has a value that it had before. Each has an error.
/// A blank is no value.
pub(super) fn repeats(cx: &mut Lowering, call: Call, value: Id, rows: Id) -> Id {
    if !call.has(Qualifier::Distinct) {
        return Id::NO;
    }
    let present = cx.ir.call(&is_present::KERNEL, rows, &[value]);
    let (rows, seen) = (cx.ir.and(rows, present), Target::Fixed(cx.private(call.expr, "distinct")));
    let is_repeat = cx.run_on(&is_repeat::KERNEL, seen, rows, &[value]);
    let repeats = cx.ir.and(rows, is_repeat);
    cx.run(&is_new_value::KERNEL, repeats, &[value, repeats]);
    repeats
}

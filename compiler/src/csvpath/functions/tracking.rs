//! Remembering something of each key, or of the line before.

use shardpath_vm::Target;
use shardpath_vm::kernels::stacks::{push_under, text_key};
use shardpath_vm::kernels::tracking::{add_under, cell_to_remember, first_sighting, trimmed, typed};
use shardpath_vm::kernels::values::{is_some, join, text_of};
use shardpath_vm::kernels::variables::{LOAD, STORE, store_key};

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::ir::Id;

const TRACKED: &[Takes] =
    &[Takes::one("key", Kinds::VALUE), Takes::one("value", Kinds::VALUE), Takes::optional("way", Kinds::LITERAL)];

functions! {
    #![family = "Counting"]

    /// Votes yes on the first line that has these cells. The table `first`, or the one that the name qualifier names,
    /// keeps that line's number under the joined cells, and the call gives it on later lines.
    #[function(
        takes = &[Takes::one("header", Kinds::HEADER), Takes::any("more", Kinds::HEADER)],
        example = Example("$[1*][ first(#a) ]", "a\nx\nx\ny", "x\ny\n@first = {'x': 1, 'y': 3}"),
    )]
    fn first(cx, call) {
        let (cells, number) = (cx.values(call.args, call.rows), cx.line_number(call.rows));
        let key = cx.ir.call(if cells.len() == 1 { &text_of::KERNEL } else { &join::KERNEL }, call.rows, &cells);
        let table = Target::Fixed(cx.tables.named(call.label_or("first")));
        let earlier = cx.run_on(&first_sighting::KERNEL, table, call.rows, &[key, number]);
        let was_seen = cx.ir.call(&is_some::KERNEL, call.rows, &[earlier]);
        Evaluation::new(earlier, cx.ir.not(was_seen))
    }

    /// The cell that the header had the last time that this call ran, or None if that was none-like.
    /// A name qualifier names the variable that keeps it. It is an error if the line lacks the cell.
    #[function(
        takes = &[Takes::one("header", Kinds::HEADER.or(Kinds::LITERAL))],
        example = Example("$[1*][ #a == line_before(#a) ]", "a,b\nx,1\nx,2\ny,3", "x,2"),
    )]
    fn line_before(cx, call) {
        let cell = match call.args[0].literal_text() {
            Some(header) => cx.cell(header, call.rows),
            None => cx.value(&call.args[0], call.rows),
        };
        let (cell, variable) = (cx.run(&cell_to_remember::KERNEL, call.rows, &[cell]), cx.labelled(call));
        let rows = cx.sound(call.rows, cell);
        let before = cx.run_on(&LOAD, variable, rows, &[Id::NONE]);
        cx.run_on(&STORE, variable, rows, &[cell]);
        let before = cx.ir.select(call.rows, rows, before, Id::NONE);
        cx.abstain(before)
    }

    /// Whether the file's previous line, scanned or not, is blank or has only blank cells.
    #[function(example = Example("$[1*][ after_blank() ]", "a\nx\n\ny\nz", "y"))]
    fn after_blank(cx, call) {
        let follows_blank = cx.follows_blank(call.rows);
        cx.verdict(call.rows, follows_blank)
    }

    /// Keeps each key's latest value in the table `track`, or the one that the name qualifier names.
    /// With `"collect"` it keeps a stack of all its values.
    #[function(
        takes = TRACKED,
        acts_on_vote = true,
        example = Example("$[1*][ track(#k, #v) no() ]", "k,v\na,1\na,2", "@track = {'a': '2'}"),
    )]
    fn track(cx, call) {
        let value = cx.value(&call.args[1], call.rows);
        let value = cx.ir.call(&trimmed::KERNEL, call.rows, &[value]);
        keep(cx, call, value, &["collect"])
    }

    /// As `track`, but text becomes a bool, a float or a date where it reads as one. With `"add"` it keeps totals.
    #[function(
        takes = TRACKED,
        acts_on_vote = true,
        example = Example(r#"$[1*][ track_any.sums(#k, #v, "add") no() ]"#, "k,v\na,1\na,2", "@sums = {'a': 3.0}"),
    )]
    fn track_any(cx, call) {
        let value = cx.value(&call.args[1], call.rows);
        let value = cx.run(&typed::KERNEL, call.rows, &[value]);
        let call = Call { rows: cx.sound(call.rows, value), ..call };
        keep(cx, call, value, &["collect", "add"])
    }
}

/// Keeps the value under the call's key, in the one of the `ways` that the call asks for.
fn keep<'s>(cx: &mut Lowering<'s>, call: Call<'s>, value: Id, ways: &[&str]) -> Evaluation {
    let key = cx.value(&call.args[0], call.rows);
    cx.run(&text_key::KERNEL, call.rows, &[key]);
    let key = cx.ir.call(&text_of::KERNEL, call.rows, &[key]);
    let key = cx.ir.call(&trimmed::KERNEL, call.rows, &[key]);
    let table = Target::Fixed(cx.tables.named(call.label_or(&call.name.text)));
    match call.args.get(2).map(|way| way.literal_text().filter(|way| ways.contains(way))) {
        None => _ = cx.run_on(&store_key::KERNEL, table, call.rows, &[key, value]),
        Some(Some("add")) => _ = cx.run_on(&add_under::KERNEL, table, call.rows, &[key, value]),
        Some(Some(_)) => _ = cx.run_on(&push_under::KERNEL, table, call.rows, &[key, Id::NO, Id::NO, value]),
        Some(None) => {
            let message = format!("`way` of `{}` must be \"{}\"", call.name.text, ways.join("\" or \""));
            cx.refuse("arguments", message, &call.args[2].span);
        }
    }
    cx.abstain(Id::NONE)
}

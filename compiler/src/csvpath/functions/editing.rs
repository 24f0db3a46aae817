//! Changing the line and its headers.

use shardpath_vm::Target;
use shardpath_vm::kernels::cells::{has_cell, need_header};
use shardpath_vm::kernels::counting::count_up;
use shardpath_vm::kernels::editing::{
    chosen_columns, headers_from_line, is_header_line, other_columns, place_in_line, with_first_renamed, with_header,
    with_inserted, with_renamed,
};
use shardpath_vm::kernels::notation::BEGIN_SECTION;
use shardpath_vm::kernels::stacks::push;
use shardpath_vm::kernels::values::{list_of, same_value};

use super::headers::{check_repeats, forget_findings};
use crate::csvpath::lower::{Call, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::csvpath::syntax::{Expr, ExprKind};
use crate::ir::Id;

const HEADER: Kinds = Kinds::HEADER.or(Kinds::LITERAL);
const COLUMNS: &[Takes] = &[Takes::one("header", HEADER).on_demand(), Takes::any("more", HEADER).on_demand()];

functions! {
    #![family = "Headers and lines"]

    /// Puts the value into the cell under a header, which is given as `#name`, as `"name"` or by its index.
    /// A line that lacks the cell stays as it is.
    #[function(
        takes = &[Takes::one("header", HEADER).on_demand(), Takes::one("value", Kinds::VALUE)],
        acts_on_vote = true,
        example = Example("$[1*][ replace(#city, upper(#city)) ]", "id,city\n1,Reno", "1,RENO"),
    )]
    fn replace(cx, call) {
        let (headers, header) = (cx.line_headers(), header_of(cx, &call.args[0], call.rows));
        let (index, width) = (cx.run(&need_header::KERNEL, call.rows, &[headers, header]), cx.width(call.rows));
        let (is_there, value) = (cx.ir.call(&has_cell::KERNEL, call.rows, &[index, width]), cx.value(&call.args[1], call.rows));
        let rows = cx.ir.and(call.rows, is_there);
        cx.replace_cell(call, rows, header, index, value);
        cx.abstain(Id::NONE)
    }

    /// Adds the value to the end of the line, and `name` to the headers if they lack it.
    /// If `write_name` is true, the line on which the header is added gets the name in place of the value.
    #[function(
        takes = &[
            Takes::one("name", Kinds::LITERAL),
            Takes::one("value", Kinds::VALUE),
            Takes::optional("write_name", Kinds::LITERAL.or(Kinds::FUNCTION)),
        ],
        acts_on_vote = true,
        example = Example(r#"$[*][ append("n", line_number(), yes()) ]"#, "a\nx", "a,n\nx,1"),
    )]
    fn append(cx, call) {
        let (values, old, width) = (cx.values(call.args, call.rows), cx.headers(), cx.width(call.rows));
        let site = cx.ir.constant(call.expr.span.start);
        let new = cx.run(&with_header::KERNEL, call.rows, &[old, site, values[0]]);
        let added = changed(cx, call.rows, old, new);
        let gets_name = cx.ir.and(added, values.get(2).copied().unwrap_or(Id::NO));
        let value = cx.ir.select(call.rows, gets_name, values[0], values[1]);
        cx.set_headers(call.rows, new);
        cx.add_later_header(&with_header::KERNEL, call.rows, &[site, values[0]]);
        cx.insert_cell(call, call.rows, width, value);
        cx.abstain(Id::NONE)
    }

    /// Inserts the value into the line at an index. The first time, `name` joins the headers there, and takes the
    /// place of the value if the line is the header row.
    #[function(
        takes = &[
            Takes::one("index", Kinds::LITERAL),
            Takes::one("name", Kinds::LITERAL),
            Takes::one("value", Kinds::COMPUTED),
        ],
        acts_on_vote = true,
        example = Example(r#"$[*][ insert(0, "n", line_number()) ]"#, "a\nx", "n,a\n1,x"),
    )]
    fn insert(cx, call) {
        let [index, name, value] = [0, 1, 2].map(|place| cx.value(&call.args[place], call.rows));
        let (old, site, width) = (cx.headers(), cx.insert_site(call), cx.width(call.rows));
        let new = cx.run(&with_inserted::KERNEL, call.rows, &[old, site, index, name]);
        let rows = cx.sound(call.rows, new);
        let added = changed(cx, rows, old, new);
        let is_header_line = cx.run(&is_header_line::KERNEL, added, &[old]);
        let gets_name = cx.ir.and(added, is_header_line);
        let value = cx.ir.select(rows, gets_name, name, value);
        let place = cx.ir.call(&place_in_line::KERNEL, call.rows, &[index, width]);
        cx.set_headers(rows, new);
        cx.add_later_header(&with_inserted::KERNEL, rows, &[site, index, name]);
        cx.insert_cell(call, rows, place, value);
        cx.note_insertion(call);
        cx.abstain(Id::NONE)
    }

    /// From now on, only these columns are written, in this order. The others can still be read.
    /// An unknown header is an error on each line that is returned. A key that a line of JSONL lacks is an empty cell.
    #[function(takes = COLUMNS, acts_on_vote = true, example = Example("$[1*][ collect(#c, #a) ]", "a,b,c\n1,2,3", "3,1"))]
    fn collect(cx, call) {
        let operands = columns(cx, call);
        let indexes = cx.run(&chosen_columns::KERNEL, call.rows, &operands);
        cx.keep_columns(call.rows, indexes);
        cx.abstain(Id::NONE)
    }

    /// From now on, all columns but these are written. They can still be read.
    #[function(takes = COLUMNS, acts_on_vote = true, example = Example("$[1*][ remove(#b) ]", "a,b,c\n1,2,3", "1,3"))]
    fn remove(cx, call) {
        let operands = columns(cx, call);
        let others = cx.run(&other_columns::KERNEL, call.rows, &operands);
        cx.keep_columns(call.rows, others);
        cx.abstain(Id::NONE)
    }

    /// Asks a project to keep a copy of the registered file with the collected lines. Without a project it does nothing.
    #[function(acts_on_vote = true, example = Example("$[1*][ collect_original() ]", "a\nx", "x"))]
    fn collect_original(cx, _call) {
        cx.abstain(Id::NONE)
    }

    /// With two arguments, gives one header a new name. With more, or with a variable that holds a stack, gives the
    /// first headers these names. Lines stay as they are.
    #[function(
        takes = &[Takes::one("header", HEADER.or(Kinds::VARIABLE)).on_demand(), Takes::any("names", Kinds::LITERAL)],
        acts_on_vote = true,
        example = Example(r#"$[1*][ rename(#a, "id") #id == 2 ]"#, "a\n1\n2", "2"),
    )]
    fn rename(cx, call) {
        let (old, site, rows) = (cx.headers(), cx.ir.constant(call.expr.span.start), call.rows);
        let new = match (&call.args[0].kind, &call.args[1..]) {
            (ExprKind::Header(_) | ExprKind::Term(_), [name]) => {
                let (header, name) = (header_of(cx, &call.args[0], rows), cx.value(name, rows));
                cx.run(&with_renamed::KERNEL, rows, &[old, site, header, name])
            }
            (ExprKind::Term(_), _) => {
                let names = cx.values(call.args, rows);
                let names = cx.ir.call(&list_of::KERNEL, rows, &names);
                cx.run(&with_first_renamed::KERNEL, rows, &[old, site, names])
            }
            (ExprKind::Variable(_), []) => {
                let names = cx.value(&call.args[0], rows);
                cx.run(&with_first_renamed::KERNEL, rows, &[old, site, names])
            }
            _ => {
                let message = "`rename` takes a header and its new name, or several names, or a variable with a stack";
                cx.refuse("arguments", message, &call.expr.span);
                old
            }
        };
        let rows = cx.sound(rows, new);
        cx.set_headers(rows, new);
        cx.abstain(Id::NONE)
    }

    /// Makes this line's cells the headers, from here on. With the name qualifier `N` it counts in `N_count`, and
    /// pushes the line's number onto `N_lines`.
    #[function(
        takes = &[Takes::follow_up(Kinds::FUNCTION)],
        acts_on_vote = true,
        example = Example("$[1*][ firstscan.nocontrib() -> reset_headers(skip()) #qty == 2 ]", "Stock\nitem,qty\ncam,2", "cam,2"),
    )]
    fn reset_headers(cx, call) {
        let headers = cx.headers();
        let headers = cx.run(&headers_from_line::KERNEL, call.rows, &[headers]);
        let headers = cx.ir.call(&BEGIN_SECTION, call.rows, &[headers]);
        cx.set_headers(call.rows, headers);
        cx.line.flow.resets = cx.ir.or(cx.line.flow.resets, call.rows);
        check_repeats(cx, call);
        forget_findings(cx, call);
        if let Some(label) = call.name.label() {
            let [count, lines] = ["count", "lines"].map(|part| Target::Fixed(cx.tables.named(&format!("{label}_{part}"))));
            let (one, number) = (cx.ir.constant(1i64), cx.line_number(call.rows));
            cx.run_on(&count_up::KERNEL, count, call.rows, &[one]);
            cx.run_on(&push::KERNEL, lines, call.rows, &[Id::NO, Id::NO, number]);
        }
        cx.abstain(Id::NONE).acted_on(call.rows)
    }
}

/// Those of the rows on which the new headers are not the old ones.
fn changed(cx: &mut Lowering, rows: Id, old: Id, new: Id) -> Id {
    let same = cx.ir.call(&same_value::KERNEL, rows, &[old, new]);
    cx.ir.and_not(rows, same)
}

/// The headers, and then the name or the index that each argument gives.
fn columns<'s>(cx: &mut Lowering<'s>, call: Call<'s>) -> Vec<Id> {
    let is_header = |arg: &Expr| matches!(arg.kind, ExprKind::Header(_));
    if let Some(other) = call.args.iter().find(|arg| is_header(arg) != is_header(&call.args[0])) {
        cx.refuse("arguments", format!("`{}` takes either headers or literals, not both", call.name.text), &other.span);
    }
    std::iter::once(cx.headers()).chain(call.args.iter().map(|arg| header_of(cx, arg, call.rows))).collect()
}

/// The name or the index that an argument gives.
fn header_of<'s>(cx: &mut Lowering<'s>, arg: &'s Expr, rows: Id) -> Id {
    match &arg.kind {
        ExprKind::Header(name) => cx.ir.text(&name.text),
        _ => cx.value(arg, rows),
    }
}

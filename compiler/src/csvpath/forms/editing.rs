//! Changing the line and its headers.

use shardpath_vm::functions::editing::{headers_from_line, with_header};
use shardpath_vm::functions::{Example, Kinds};
use shardpath_vm::kernels::cells::{CELL, has_cell, need_header};
use shardpath_vm::kernels::values::{is_some, list_of};

use crate::csvpath::lower::{Answer, Lowering};
use crate::csvpath::registry::Takes;
use crate::csvpath::syntax::{Expr, ExprKind};
use crate::ir::Id;

const HEADER: Kinds = Kinds::HEADER.or(Kinds::LITERAL);

forms! {
    /// The line's last cell.
    #[form(example = Example(r#"$[1*][ end() == "z" ]"#, "a,b\nx,y\nx,y,z", "x,y,z"))]
    fn end(cx, call) {
        let last = cx.ir.constant(-1i64);
        let cell = cx.cell_at(&CELL, last, call.rows);
        Answer::new(cell, cx.ir.call(&is_some::KERNEL, call.rows, &[cell]))
    }

    /// Puts the value into the cell under a header, which is given as `#name`, as `"name"` or by its index.
    /// A line that lacks the cell stays as it is.
    #[form(
        takes = &[Takes::one("header", HEADER).on_demand(), Takes::one("value", Kinds::VALUE)],
        acts_on_vote = true,
        example = Example("$[1*][ replace(#city, upper(#city)) ]", "id,city\n1,Reno", "1,RENO"),
    )]
    fn replace(cx, call) {
        let (index, width) = (index_of(cx, &call.args[0], call.rows), cx.width(call.rows));
        let (is_there, value) = (cx.ir.call(&has_cell::KERNEL, call.rows, &[index, width]), cx.value(&call.args[1], call.rows));
        let rows = cx.ir.and(call.rows, is_there);
        cx.replace_cell(rows, index, value);
        cx.abstain(Id::NONE)
    }

    /// Adds the value to the end of the line, and `name` to the headers if they lack it.
    #[form(
        takes = &[Takes::one("name", Kinds::LITERAL), Takes::one("value", Kinds::VALUE)],
        acts_on_vote = true,
        example = Example(r#"$[1*][ append("twice", multiply(#n, 2)) ]"#, "n\n4", "4,8.0"),
    )]
    fn append(cx, call) {
        let (values, headers, width) = (cx.values(call.args, call.rows), cx.headers(), cx.width(call.rows));
        let headers = cx.run(&with_header::KERNEL, call.rows, &[headers, values[0]]);
        cx.set_headers(call.rows, headers);
        cx.insert_cell(call.rows, width, values[1]);
        cx.abstain(Id::NONE)
    }

    /// From now on, only these columns are written, in this order. The others can still be read.
    #[form(
        takes = &[Takes::one("header", HEADER).on_demand(), Takes::any("more", HEADER).on_demand()],
        acts_on_vote = true,
        example = Example("$[1*][ collect(#c, #a) ]", "a,b,c\n1,2,3", "3,1"),
    )]
    fn collect(cx, call) {
        let indexes: Vec<Id> = call.args.iter().map(|arg| index_of(cx, arg, call.rows)).collect();
        let indexes = cx.ir.call(&list_of::KERNEL, call.rows, &indexes);
        cx.keep_columns(call.rows, indexes);
        cx.abstain(Id::NONE)
    }

    /// Makes this line's cells the headers, from here on.
    #[form(
        takes = &[Takes::follow_up(Kinds::FUNCTION)],
        acts_on_vote = true,
        example = Example("$[1*][ firstscan.nocontrib() -> reset_headers(skip()) #qty == 2 ]", "Stock\nitem,qty\ncam,2", "cam,2"),
    )]
    fn reset_headers(cx, call) {
        let headers = cx.headers();
        let headers = cx.run(&headers_from_line::KERNEL, call.rows, &[headers]);
        cx.set_headers(call.rows, headers);
        cx.abstain(Id::NONE).acted_on(call.rows)
    }
}

/// The index of the header that an argument stands for. It is an error if there is none.
fn index_of<'s>(cx: &mut Lowering<'s>, arg: &'s Expr, rows: Id) -> Id {
    let header = match &arg.kind {
        ExprKind::Header(name) => match name.index() {
            Some(index) => cx.ir.constant(index),
            None => cx.ir.text(&name.text),
        },
        _ => cx.value(arg, rows),
    };
    let headers = cx.headers();
    cx.run(&need_header::KERNEL, rows, &[headers, header])
}

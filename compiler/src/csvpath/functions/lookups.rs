//! Looking into other files, and into the earlier delivery of the data.

use shardpath_vm::kernels::lookups::{FOUND_CELL, HAS_KEY, HEADER_NAMES, ROW_COUNT};
use shardpath_vm::kernels::values::is_some;
use shardpath_vm::{Kernel, Lookup, LookupFile, Value};

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::csvpath::syntax::Expr;
use crate::ir::Id;

functions! {
    #![family = "Other files"]

    /// Looks into another file, which is read once, before the first line. Its path starts from the rules file.
    ///
    /// With a file and a column, it stands in `in()` for the cells of that column. With `wanted` and `key`, it gives
    /// the cell under `wanted` in the first row that has `key` in `column`, or None, and votes yes if there is one.
    /// Further pairs of a column and a key must fit that row too.
    ///
    /// Keys are compared as trimmed text, and a blank is never found. A missing file or column is no verdict.
    #[function(
        takes = &[
            Takes::one("file", Kinds::VALUE).on_demand(),
            Takes::one("column", Kinds::VALUE),
            Takes::optional("wanted", Kinds::VALUE),
            Takes::optional("key", Kinds::VALUE),
            Takes::any("more", Kinds::VALUE),
        ],
        example = Example(
            r#"$[1*][ in(#sku, lookup("prices.csv", "sku")) @price = lookup("prices.csv", "sku", "price", #sku) ]"#,
            "==> orders.csv <==\nsku\nrod\ncam\n==> prices.csv <==\nsku,price\nnut,0.20\ncam,4.50",
            "cam\n@price = '4.50'",
        ),
    )]
    fn lookup(cx, call) {
        match call.args {
            [file, column, wanted, key, more @ ..] if more.len().is_multiple_of(2) => {
                let pairs = more.as_chunks().0.iter().map(|[column, key]| (column, key));
                let (columns, keys): (Vec<&Expr>, Vec<&Expr>) = [(column, key)].into_iter().chain(pairs).unzip();
                let Some(lookup) = declare(cx, file, &columns, Some(wanted), call.rows) else {
                    return Evaluation::new(cx.ir.unbound(), Id::NO);
                };
                let operands = Vec::from_iter([lookup].into_iter().chain(keys.into_iter().map(|key| cx.value(key, call.rows))));
                let cell = cx.ir.call(&FOUND_CELL, call.rows, &operands);
                return Evaluation::new(cell, cx.ir.call(&is_some::KERNEL, call.rows, &[cell]));
            }
            [_, _] if cx.parent().is_some_and(|parent| is_choice_of(parent, call.expr)) => {}
            [_, _] => {
                let message = r#"a whole column stands only in `in`, as in `in(#id, lookup("customers.csv", "id"))`"#;
                cx.refuse("arguments", message, &call.expr.span);
            }
            _ => {
                let message = r#"each column needs its key, as in `lookup("prices.csv", "sku", "price", #sku)`"#;
                cx.refuse("arguments", message, &call.expr.span);
            }
        }
        cx.abstain(Id::NONE)
    }

    /// The earlier delivery of the data, as the file of a `lookup`. `--previous` names it, and a project finds it by
    /// itself. It is read as the data is. Without one, the lookup finds nothing.
    #[function(example = Example(r#"$[1*][ not(in(#id, lookup(previous(), "id"))) ]"#, "id\n7", "7"))]
    fn previous(cx, call) {
        cx.refuse("arguments", "`previous()` stands only as the first argument of `lookup`", &call.expr.span);
        cx.abstain(Id::NONE)
    }

    /// How many data rows the earlier delivery has, or None if there is none. It votes yes if there is one.
    #[function(example = Example("$[1*][ not(previous_rows()) ]", "id\n7", "7"))]
    fn previous_rows(cx, call) {
        of_previous(cx, call, &ROW_COUNT)
    }

    /// The headers of the earlier delivery as a stack, or None if there is none. It votes yes if there is one.
    #[function(example = Example("$[1*][ not(previous_headers()) ]", "id\n7", "7"))]
    fn previous_headers(cx, call) {
        of_previous(cx, call, &HEADER_NAMES)
    }
}

/// Whether the value is in a column of another file, if that is what `choice` stands for.
pub(super) fn is_in_column<'s>(cx: &mut Lowering<'s>, value: Id, choice: &'s Expr, rows: Id) -> Option<Id> {
    let (_, [file, column]) = choice.call_of(&["lookup"])? else { return None };
    let lookup = declare(cx, file, &[column], None, rows);
    Some(lookup.map_or(Id::NO, |lookup| cx.ir.call(&HAS_KEY, rows, &[lookup, value])))
}

fn is_choice_of(parent: &Expr, expr: &Expr) -> bool {
    parent.call_of(&["in"]).is_some_and(|(_, args)| !std::ptr::eq(&args[0], expr))
}

fn of_previous(cx: &mut Lowering, call: Call, fact: &'static Kernel) -> Evaluation {
    let lookup = cx.tables.lookup(Lookup { file: LookupFile::Previous, keys: Vec::new(), value: None, reads: None });
    let lookup = cx.ir.constant(lookup);
    let fact = cx.ir.call(fact, call.rows, &[lookup]);
    Evaluation::new(fact, cx.ir.call(&is_some::KERNEL, call.rows, &[fact]))
}

/// Lists a lookup in the program, and gives its place. None if a name is not known.
fn declare<'s>(
    cx: &mut Lowering<'s>,
    file: &'s Expr,
    keys: &[&'s Expr],
    value: Option<&'s Expr>,
    rows: Id,
) -> Option<Id> {
    let file = match file.call_of(&["previous"]) {
        Some(_) => LookupFile::Previous,
        None => LookupFile::Named(name(cx, file, rows)?),
    };
    let keys = keys.iter().map(|key| name(cx, key, rows)).collect::<Option<_>>()?;
    let value = match value {
        Some(value) => Some(name(cx, value, rows)?),
        None => None,
    };
    let lookup = cx.tables.lookup(Lookup { file, keys, value, reads: None });
    Some(cx.ir.constant(lookup))
}

/// The name of a file or a column. One that comes from the environment is known only once a run starts.
fn name<'s>(cx: &mut Lowering<'s>, arg: &'s Expr, rows: Id) -> Option<String> {
    let value = cx.value(arg, rows);
    let problem = match cx.ir.known(value).cloned() {
        Some(name @ (Value::Text(_) | Value::Int(0..))) if !name.is_blank() => return Some(name.to_string()),
        _ if cx.ir.needs_bindings || rows == Id::NO => return None,
        Some(_) => "this gives no name of a file or a column",
        None => "the file is read before the first line, so this must be a name in quotes, or come from `env`",
    };
    cx.refuse("arguments", problem, &arg.span);
    None
}

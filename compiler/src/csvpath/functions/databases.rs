//! Look-ups in SQL databases.

use shardpath_vm::kernels::databases::{
    DATABASES, SELECT_ROWS, SQL_IN, clause_values, clause_variables, database_file, open_database, read_clause,
    select_once, statement_number,
};
use shardpath_vm::kernels::values::{list_of, same_value};
use shardpath_vm::{Target, Value};

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::csvpath::syntax::Expr;
use crate::ir::Id;

const NAME: Kinds = Kinds::VALUE.but(Kinds::REFERENCE);
const SETTING: Kinds = Kinds::LITERAL.or(Kinds::VARIABLE);

functions! {
    #![family = "Databases and files"]

    /// Whether a column of a database holds the value, as the database compares. The URL is `sqlite:///FILE` or
    /// `postgresql://USER@HOST/NAME`. If `cache` is a variable that is true, the column is read once, and values are
    /// compared by type too.
    #[function(
        takes = &[
            Takes::one("value", NAME),
            Takes::one("table", NAME),
            Takes::one("column", NAME),
            Takes::one("url", SETTING),
            Takes::optional("cache", SETTING),
        ],
        example = Example(
            r#"$[1*][ sql_in(#part, "parts", "code", "sqlite:///parts.db") ]"#,
            "==> order.csv <==\npart\nA1\nZ9\n==> parts.db <==\n\
             CREATE TABLE parts (code TEXT);\nINSERT INTO parts VALUES ('A1'), ('B2');",
            "A1",
        ),
    )]
    fn sql_in(cx, call) {
        let values = cx.values(call.args, call.rows);
        let (session, rows) = session(cx, call);
        let (cache, is_literal) = (*values.get(4).unwrap_or(&Id::NO), are_literal(&call.args[1..3]));
        let found = cx.run_outside(&SQL_IN, Target::None, rows, &[values[0], session, values[1], values[2], cache, is_literal]);
        Evaluation::new(cx.ir.select(call.rows, rows, found, Id::NONE), cx.ir.and(rows, found))
    }

    /// A stack of a column's values in the rows that `where` selects, or in all if that is empty. It votes yes if there
    /// are any. In `where`, `@name` is bound to that variable's value, and a stack serves as the list after `in`.
    /// With a name qualifier it runs once, and fills the variable of that name. The URL is as for `sql_in`.
    #[function(
        takes = &[
            Takes::one("column", NAME),
            Takes::one("table", NAME),
            Takes::one("where", NAME),
            Takes::one("url", SETTING),
        ],
        example = Example(
            r#"$[1*][ @least = int(#bin) @codes = select("code", "parts", "bin >= @least", "sqlite:///parts.db") ]"#,
            "==> bins.csv <==\nbin\n15\n==> parts.db <==\n\
             CREATE TABLE parts (code TEXT, bin INTEGER);\nINSERT INTO parts VALUES ('A1', 10), ('B2', 20);",
            "15\n@least = 15\n@codes = ['B2']",
        ),
    )]
    fn select(cx, call) {
        let values = cx.values(call.args, call.rows);
        let (session, rows) = session(cx, call);
        let clause = cx.run(&read_clause::KERNEL, rows, &[values[2]]);
        let rows = cx.without_faults(clause, rows);
        let (bound, is_literal) = (bound_values(cx, clause, rows), are_literal(&call.args[..3]));
        let statement = cx.ir.call(&statement_number::KERNEL, rows, &[session, values[0], values[1], clause]);
        let operands = [session, values[0], values[1], clause, bound, is_literal, statement];
        let found = match call.name.label() {
            None => cx.run_outside(&SELECT_ROWS, Target::None, rows, &operands),
            Some(label) => fill_once(cx, call, label, rows, &operands),
        };
        let (rows, nothing) = (cx.without_faults(found, rows), cx.ir.call(&list_of::KERNEL, rows, &[]));
        let is_empty = cx.ir.call(&same_value::KERNEL, rows, &[found, nothing]);
        Evaluation::new(cx.ir.select(call.rows, rows, found, Id::NONE), cx.ir.and_not(rows, is_empty))
    }
}

fn are_literal(args: &[Expr]) -> Id {
    args.iter().all(|arg| arg.literal_text().is_some()).into()
}

/// The session with the call's database, and the rows that have one. A literal URL is judged now.
fn session<'s>(cx: &mut Lowering<'s>, call: Call<'s>) -> (Id, Id) {
    let url = cx.value(&call.args[3], call.rows);
    match cx.ir.try_fold(&database_file::KERNEL, &[url]).filter(|_| call.args[3].literal_text().is_some()) {
        Some(Ok(file)) => cx.reads_file(file),
        Some(Err(fault)) => cx.refuse("database", fault.message(), &call.args[3].span),
        None => {}
    }
    let databases = cx.ir.call(&DATABASES, Id::YES, &[]);
    let session = cx.run_outside(&open_database::KERNEL, Target::None, call.rows, &[databases, url]);
    (session, cx.without_faults(session, call.rows))
}

/// A stack of the values of the clause's variables. Only a computed clause needs to see them all.
fn bound_values(cx: &mut Lowering, clause: Id, rows: Id) -> Id {
    let names = cx.ir.call(&clause_variables::KERNEL, rows, &[clause]);
    let Some(Value::List(names)) = cx.ir.known(names).cloned() else {
        return cx.run(&clause_values::KERNEL, rows, &[clause]);
    };
    let load = |name: &Value| cx.ir.load(cx.tables.named(&name.to_string()), rows, Id::NONE);
    let values: Vec<Id> = names.items().iter().map(load).collect();
    cx.ir.call(&list_of::KERNEL, rows, &values)
}

fn fill_once(cx: &mut Lowering, call: Call, label: &str, rows: Id, operands: &[Id]) -> Id {
    let (result, filled) = (cx.private(call.expr, "result"), cx.private(call.expr, "filled"));
    let found = cx.run_outside(&select_once::KERNEL, Target::Fixed(result), rows, operands);
    let rows = cx.without_faults(found, rows);
    let before = cx.ir.load(filled, rows, Id::NO);
    cx.ir.store(filled, rows, Id::YES);
    let first = cx.ir.and_not(rows, before);
    cx.ir.store(cx.tables.named(label), first, found);
    found
}

//! Functions that make files. They hand the contents to the run, which writes them.

use shardpath_scalar::typed::ColumnType;
use shardpath_vm::kernels::arithmetic::{float, int};
use shardpath_vm::kernels::files::{
    ColumnKinds, confined_path, load_template, render_template, table_row, template_mentions,
};
use shardpath_vm::kernels::types::layout::SchemaPart;
use shardpath_vm::{Target, Value};

use super::schemas::{COLUMNS, TYPES, content, fits_schema, part, type_of};
use crate::TableSpec;
use crate::csvpath::lower::{Call, Lowering, RUNTIME_KEYS};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::csvpath::syntax::{CsvPath, Expr, Name};
use crate::ir::Id;

functions! {
    #![family = "Databases and files"]

    /// Renders a Jinja template into a file. The template sees `local.variables`, `local.headers`, `local.metadata`
    /// and `local.csvpath`. Of several renderings into one file the last stands, so it mostly follows `last() ->`.
    /// In a project, `runs` name groups, of whose latest runs it sees `GROUP.variables` and `GROUP.metadata`.
    #[function(
        takes = &[Takes::one("template", Kinds::VALUE), Takes::one("file", Kinds::VALUE), Takes::any("runs", Kinds::VALUE)],
        acts_on_vote = true,
        example = Example(
            r#"$[1*][ sum.total(#qty) last.nocontrib() -> jinja("note.j2", "note.txt") ]"#,
            "==> order.csv <==\nqty\n2\n3\n==> note.j2 <==\n{{ local.variables.total | int }} {{ plural('box') }}",
            "2\n3\n@total = 5.0\n==> note.txt <==\n5 boxes",
        ),
    )]
    fn jinja(cx, call) {
        let Some(runs) = cx.results_by_group(&call.args[2..], call.rows) else { return cx.abstain(Id::NONE) };
        let (source, rows) = path(cx, &call.args[0], call.rows);
        let (target, rows) = path(cx, &call.args[1], rows);
        cx.reads_file(source);
        let template = cx.run_outside(&load_template::KERNEL, Target::None, rows, &[source]);
        let rows = cx.without_faults(template, rows);
        let mut metadata = shardpath_vm::Table::default();
        cx.path.metadata.iter().for_each(|(key, text)| metadata.insert(&key.as_str().into(), text.clone().into()));
        let identity = cx.ir.text(cx.path.identity.as_deref().unwrap_or("0"));
        let mut operands = vec![template, target, runs, identity, cx.ir.constant(metadata), cx.headers()];
        for key in RUNTIME_KEYS.split_whitespace() {
            // The number of lines costs a pass of its own.
            let name = cx.ir.text(key);
            if key != "total_lines" || cx.ir.call(&template_mentions::KERNEL, rows, &[template, name]) != Id::NO {
                operands.extend([name, cx.runtime(key, rows).unwrap_or(Id::NONE)]);
            }
        }
        let file = cx.run(&render_template::KERNEL, rows, &operands);
        let rows = cx.without_faults(file, rows);
        cx.hand_over_file(rows, file);
        cx.abstain(Id::NONE)
    }

    /// A `line()` that also writes the typed columns of the matched lines to `parquet/NAME.parquet`, where NAME is its
    /// name qualifier. A column is named by its type's name qualifier, or else by its header. If no line matches, the
    /// table has no rows.
    #[function(
        takes = COLUMNS,
        own_notnone = true,
        example = Example(
            "$[1*][ parquet.stock(string.part(#sku), decimal(#price), wildcard()) ]",
            "sku,price,note\nA1,$1.50,new\nB2,free,old",
            "A1,$1.50,new\n! line 2\n==> parquet/stock.parquet <==\npart,price\nA1,1.5",
        ),
    )]
    fn parquet(cx, call) {
        let fits = fits_schema(cx, call);
        let TableSpec { path, columns: names, kinds } = table(call.name, call.args);
        let mut cells = vec![cx.ir.constant(Value::object(ColumnKinds(kinds)))];
        for (place, column) in typed(call.args).enumerate() {
            if names[..place].contains(&names[place]) {
                let message =
                    format!("an earlier column is named `{}` too; give this type a name qualifier", names[place]);
                cx.refuse("arguments", message, &column.span);
            }
            let Some(cell) = content(cx, column, call.rows) else { continue };
            // A number is read in the notation of its column.
            let value = match kind(column) {
                ColumnType::INTEGER => cx.ir.call(&int::KERNEL, fits, &[cell]),
                ColumnType::FLOAT => cx.ir.call(&float::KERNEL, fits, &[cell]),
                _ => cell,
            };
            cx.ir.name_after(value, cell);
            cells.push(value);
        }
        check_table(cx, call, &names);
        let row = cx.run(&table_row::KERNEL, fits, &cells);
        let fits = cx.without_faults(row, fits);
        cx.hand_over_row(path, names, fits, row);
        cx.verdict(call.rows, fits)
    }
}

/// A path, and the rows on which it may be used.
fn path<'s>(cx: &mut Lowering<'s>, arg: &'s Expr, rows: Id) -> (Id, Id) {
    let path = cx.value(arg, rows);
    if arg.literal_text().is_some() {
        return (path, rows);
    }
    let confined = cx.run(&confined_path::KERNEL, rows, &[path]);
    (confined, cx.without_faults(confined, rows))
}

/// The tables that a csvpath writes.
pub(crate) fn tables(path: &CsvPath) -> Vec<TableSpec> {
    path.expressions().filter_map(|expr| expr.call_of(&["parquet"])).map(|(name, args)| table(name, args)).collect()
}

fn table(name: &Name, args: &[Expr]) -> TableSpec {
    TableSpec {
        path: format!("parquet/{}.parquet", name.label().unwrap_or_default()),
        columns: typed(args).map(column_name).collect(),
        kinds: typed(args).map(kind).collect(),
    }
}

/// The parts of a schema that give a column.
fn typed(args: &[Expr]) -> impl Iterator<Item = &Expr> {
    args.iter().filter(|column| column.call_of(TYPES).is_some_and(|(_, args)| !args.is_empty()))
}

fn check_table(cx: &mut Lowering, call: Call, columns: &[String]) {
    let label = call.label_or("");
    let mut tables = cx.path.expressions().filter_map(|expr| expr.call_of(&["parquet"]));
    let first_of_its_name = tables.find(|(name, _)| name.label() == Some(label));
    let mistake = match first_of_its_name {
        None => Some("`parquet` needs a name for its file, as in `parquet.orders(...)`"),
        Some((name, _)) if !std::ptr::eq(name, call.name) => Some("an earlier `parquet` has this name too"),
        Some(_) => columns.is_empty().then_some("`parquet` needs at least one type, such as `string(#name)`"),
    };
    if let Some(mistake) = mistake {
        cx.refuse("arguments", mistake, &call.name.span);
    }
}

fn column_name(column: &Expr) -> String {
    match (column.name().and_then(|name| name.label()), part(column)) {
        (Some(label), _) => label.to_owned(),
        (None, Ok(SchemaPart::Named(header))) => header,
        (None, _) => String::new(),
    }
}

/// As in the Python library, a decimal is a float.
fn kind(column: &Expr) -> ColumnType {
    type_of(column).map_or(ColumnType::Text, |kind| if kind == ColumnType::DECIMAL { ColumnType::FLOAT } else { kind })
}

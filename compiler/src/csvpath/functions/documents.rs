//! JSON and XML, in cells and as whole files.

use shardpath_vm::kernels::documents::{
    check_json, check_xml, compile_jsonpath, compile_xpath, is_selected, select_json, select_xml, single_hit,
    take_document,
};
use shardpath_vm::kernels::instances::{HAS_RECORDS, RECORD, check_record};
use shardpath_vm::{Kernel, Target};

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::ir::Id;

const SELECTS: &[Takes] = &[Takes::one("source", Kinds::VALUE), Takes::optional("path", Kinds::VALUE)];
const VALIDATES: &[Takes] = &[Takes::one("file", Kinds::VALUE.but(Kinds::HEADER))];

functions! {
    #![family = "JSON and XML"]

    /// Selects from JSON5 text, or from a nested value of JSONL. It gives the value of one hit, a stack for none or
    /// several, and None for a blank source, and it votes yes if anything is selected. With the path alone it reads
    /// the record of JSONL, and else the whole data file, which it can do on one line only.
    #[function(
        takes = SELECTS,
        example = Example(r#"$[1*][ @w = jsonpath(#size, "$.w") ]"#, "size\n{w: 3}", "{w: 3}\n@w = 3"),
    )]
    fn jsonpath(cx, call) {
        select(cx, call, &compile_jsonpath::KERNEL, &select_json::KERNEL)
    }

    /// Evaluates XPath 1.0 at the root element of XML text. A node gives its trimmed text. A truth, a number or a
    /// string votes yes if it is true, not NaN or not empty. All else is as for `jsonpath`.
    #[function(
        takes = SELECTS,
        example = Example(
            r#"$[0][ @codes = xpath("part/@code") no() ]"#,
            "==> stock.xml <==\n<stock><part code='A1'/><part code='B2'/></stock>",
            "@codes = ['A1', 'B2']",
        ),
    )]
    fn xpath(cx, call) {
        select(cx, call, &compile_xpath::KERNEL, &select_xml::KERNEL)
    }

    /// Checks each record of JSONL against the JSON Schema in `file`. Any other data file is checked whole, which ends
    /// the run. A violation is an error. The draft is that of `$schema`, or else 2020-12, and `format` is not checked.
    #[function(
        takes = VALIDATES,
        example = Example(
            r#"$[*][ jsonschema("order.schema.json") ]"#,
            "==> order.json <==\n{\"qty\": 2}\n==> order.schema.json <==\n{\"required\": [\"id\"]}",
            "! line 0",
        ),
    )]
    fn jsonschema(cx, call) {
        let schema = cx.value(&call.args[0], call.rows);
        let (records, record) = records(cx, call.rows);
        let each = cx.run_outside(&check_record::KERNEL, Target::None, records, &[record, schema]);
        let others = cx.ir.and_not(call.rows, records);
        let whole = validate(cx, Call { rows: others, ..call }, schema, &check_json::KERNEL);
        let fits = cx.ir.select(call.rows, records, each, whole);
        cx.verdict(call.rows, fits)
    }

    /// Checks the whole data file against the XSD 1.0 schema in `file`, and ends the run. A violation is an error.
    #[function(
        takes = VALIDATES,
        example = Example(
            r#"$[*][ xsd("qty.xsd") ]"#,
            "==> qty.xml <==\n<qty>2</qty>\n==> qty.xsd <==\n\
             <schema xmlns='http://www.w3.org/2001/XMLSchema'><element name='qty' type='integer'/></schema>",
            "<qty>2</qty>",
        ),
    )]
    fn xsd(cx, call) {
        let schema = cx.value(&call.args[0], call.rows);
        let fits = validate(cx, call, schema, &check_xml::KERNEL);
        cx.verdict(call.rows, fits)
    }
}

fn select<'s>(cx: &mut Lowering<'s>, call: Call<'s>, compile: &'static Kernel, select: &'static Kernel) -> Evaluation {
    let (source, path) = match call.args {
        [source, path] => (cx.value(source, call.rows), path),
        _ => {
            let (records, record) = records(cx, call.rows);
            let others = cx.ir.and_not(call.rows, records);
            let whole = document(cx, Call { rows: others, ..call });
            (cx.ir.select(call.rows, records, record, whole), &call.args[0])
        }
    };
    let text = cx.value(path, call.rows);
    let path = cx.prepare(compile, call.rows, &[text], &path.span);
    let unusable = cx.ir.faults(path);
    let rows = cx.ir.and_not(call.rows, unusable);
    let selection = cx.run(select, rows, &[source, path]);
    let selection = cx.ir.select(call.rows, rows, selection, Id::NONE);
    let value = cx.ir.call(&single_hit::KERNEL, call.rows, &[selection]);
    Evaluation::new(value, cx.ir.call(&is_selected::KERNEL, call.rows, &[selection]))
}

/// Checks the whole data file, and ends the run.
fn validate<'s>(cx: &mut Lowering<'s>, call: Call<'s>, schema: Id, check: &'static Kernel) -> Id {
    let document = document(cx, call);
    let fits = cx.run_outside(check, Target::None, call.rows, &[document, schema]);
    let rows = cx.running(call.rows);
    cx.stop(rows);
    fits
}

/// Those of the rows that are records of JSONL, and their text.
fn records(cx: &mut Lowering, rows: Id) -> (Id, Id) {
    let has_records = cx.ir.call(&HAS_RECORDS, Id::YES, &[]);
    let records = cx.ir.and(rows, has_records);
    (records, cx.ir.call(&RECORD, records, &[]))
}

/// The whole data file. To ask for it on a second line is an error that ends the run.
fn document(cx: &mut Lowering, call: Call) -> Id {
    let (taken, rows) = (Target::Fixed(cx.private(call.expr, "document")), cx.running(call.rows));
    let document = cx.run_on(&take_document::KERNEL, taken, rows, &[]);
    let repeated = cx.ir.faults(document);
    let repeated = cx.ir.and(rows, repeated);
    cx.stop(repeated);
    document
}

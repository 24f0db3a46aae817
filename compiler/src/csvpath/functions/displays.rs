//! Printing the line, the headers, the variables and the run.

use shardpath_vm::kernels::printing::{field_grid, header_grid, line_text, row_grid, variable_grid};

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::ir::Id;

/// What `run_table()` shows of `$.csvpath`.
const RUN_FACTS: &[&str] = &[
    "identity",
    "delimiter",
    "quotechar",
    "headers",
    "line_number",
    "count_lines",
    "count_scans",
    "count_matches",
    "errors_count",
    "valid",
    "stopped",
];

/// What the example of `run_table()` prints.
const RUN_TABLES: &str = r#"> Metadata
> ┌───────┬─────────┐
> │ Key   │ Value   │
> ├───────┼─────────┤
> └───────┴─────────┘
> Runtime data
> ┌───────────────┬─────────┐
> │ Key           │ Value   │
> ├───────────────┼─────────┤
> │ identity      │         │
> ├───────────────┼─────────┤
> │ delimiter     │ ,       │
> ├───────────────┼─────────┤
> │ quotechar     │ "       │
> ├───────────────┼─────────┤
> │ headers       │ ['a']   │
> ├───────────────┼─────────┤
> │ line_number   │ 1       │
> ├───────────────┼─────────┤
> │ count_lines   │ 2       │
> ├───────────────┼─────────┤
> │ count_scans   │ 1       │
> ├───────────────┼─────────┤
> │ count_matches │ 0       │
> ├───────────────┼─────────┤
> │ errors_count  │ 0       │
> ├───────────────┼─────────┤
> │ valid         │ True    │
> ├───────────────┼─────────┤
> │ stopped       │ False   │
> └───────────────┴─────────┘"#;

functions! {
    #![family = "Output and validity"]

    /// Prints the line's cells as they are, with commas or `delimiter` between them, leaving out those that `collect`
    /// or `remove` drop. `quoting` is `"quotes"` or `"single"` to put each between double or single quotes.
    #[function(
        takes = &[
            Takes::optional("stream", Kinds::LITERAL),
            Takes::optional("delimiter", Kinds::LITERAL),
            Takes::optional("quoting", Kinds::LITERAL),
        ],
        acts_on_vote = true,
        example = Example(r#"$[1][ print_line("default", " | ") ]"#, "a,b\n1,2", "1,2\n> 1 | 2"),
    )]
    fn print_line(cx, call) {
        let mut args = vec![cx.kept_columns(call.rows)];
        args.extend(cx.values(call.args, call.rows).into_iter().skip(1));
        let text = cx.run(&line_text::KERNEL, call.rows, &args);
        let stream = call.args.first().and_then(|stream| stream.literal_text()).filter(|name| !name.is_empty());
        show(cx, call, stream.unwrap_or("default"), text)
    }

    /// How many printouts there have been, in all streams.
    #[function(example = Example(r#"$[1*][ print("$.headers.a") stop(print_queue() == 1) ]"#, "a\nx\ny", "x\n> x"))]
    fn print_queue(cx, call) {
        let count = cx.count("printouts", call.rows);
        cx.abstain(count)
    }

    /// Prints a table of the headers and their indexes.
    #[function(
        acts_on_vote = true,
        example = Example(
            "$[0][ header_table() no() ]",
            "id",
            "> ┌──────┬─────────┐\n> │   #N │ #Name   │\n> ├──────┼─────────┤\n> │    0 │ id      │\n> └──────┴─────────┘",
        ),
    )]
    fn header_table(cx, call) {
        let headers = cx.headers();
        let text = cx.run(&header_grid::KERNEL, call.rows, &[headers]);
        show(cx, call, "default", text)
    }

    /// Prints a table of the line: all cells, or the one at `from`, or those from there to `to`, which is included.
    #[function(
        takes = &[Takes::optional("from", Kinds::LITERAL), Takes::optional("to", Kinds::LITERAL)],
        acts_on_vote = true,
        example = Example("$[1][ row_table(1) no() ]", "a,b\nx,y", "> ┌─────┐\n> │ b   │\n> ├─────┤\n> │ y   │\n> └─────┘"),
    )]
    fn row_table(cx, call) {
        let args = [vec![cx.line_headers()], cx.values(call.args, call.rows)].concat();
        let text = cx.run(&row_grid::KERNEL, call.rows, &args);
        show(cx, call, "default", text)
    }

    /// Prints a table of the variables of these names, or of all. A single stack or table gets a row for each entry.
    #[function(
        takes = &[Takes::any("names", Kinds::VALUE)],
        acts_on_vote = true,
        example = Example("$[1][ @v = #a var_table() no() ]", "a\nx", "> ┌─────┐\n> │ v   │\n> ├─────┤\n> │ x   │\n> └─────┘\n@v = 'x'"),
    )]
    fn var_table(cx, call) {
        let names = cx.values(call.args, call.rows);
        let text = cx.run(&variable_grid::KERNEL, call.rows, &names);
        show(cx, call, "default", text)
    }

    /// Prints a table of the metadata and one of the run's counts and settings, each under a title.
    #[function(
        acts_on_vote = true,
        example = Example("$[1][ run_table() no() ]", "a\nx", RUN_TABLES),
    )]
    fn run_table(cx, call) {
        let mut metadata = vec![cx.recorded_metadata(call.rows)];
        metadata.extend(cx.path.metadata.iter().flat_map(|(key, value)| [key, value]).map(|text| cx.ir.text(text)));
        let mut facts = vec![Id::NONE];
        for name in RUN_FACTS {
            facts.extend([cx.ir.text(name), cx.runtime(name, call.rows).unwrap_or(Id::NONE)]);
        }
        for (title, fields) in [("Metadata", metadata), ("Runtime data", facts)] {
            for text in [cx.ir.text(title), cx.ir.call(&field_grid::KERNEL, call.rows, &fields)] {
                cx.print(call.rows, "default", text);
            }
        }
        cx.abstain(Id::NONE)
    }
}

/// Prints the text wherever it could be made.
fn show(cx: &mut Lowering, call: Call, stream: &str, text: Id) -> Evaluation {
    let rows = cx.sound(call.rows, text);
    cx.print(rows, stream, text);
    cx.abstain(Id::NONE)
}

//! Asking about the run and its environment, and looking into the evaluation of a line.

use shardpath_vm::kernels::run::{self, check_level};
use shardpath_vm::kernels::text::need_text;
use shardpath_vm::kernels::values::{join, list_of, same_value};

use crate::csvpath::lower::{Call, Evaluation, Lowering, RUNTIME_KEYS};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::ir::Id;

functions! {
    #![family = "The run"]

    /// The environment variable of this name, or None.
    #[function(
        accepts = &[Kinds::ANY],
        example = Example(r#"$[1*][ @limit = env("NO_SUCH_LIMIT") ]"#, "a\n1", "1\n@limit = None"),
    )]
    fn env = run::env;

    /// The field of the outer comments, or the fingerprint, that has this key, or None.
    #[function(
        takes = &[Takes::optional("key", Kinds::ANY)],
        example = Example(r#"~ limit: 8 ~ $[1*][ gt(#a, metadata("limit")) ]"#, "a\n7\n9", "9"),
    )]
    fn metadata(cx, call) {
        let keys = cx.path.metadata.iter().map(|(key, _)| key.as_str());
        let written = look_up(cx, call, keys, |cx, key| Some(cx.ir.constant(cx.path.field(key)?.to_owned())));
        let Some(key) = cx.values(call.args, call.rows).pop() else { return written };
        let field = cx.recorded_field(key, written.value, call.rows);
        cx.abstain(field)
    }

    /// What `print` shows for `$.csvpath.key`, or None if there is no such key.
    #[function(
        takes = &[Takes::optional("key", Kinds::ANY)],
        example = Example(r#"$[1*][ @file = runtime("file_name") ]"#, "a\n1", "1\n@file = 'data.csv'"),
    )]
    fn runtime(cx, call) {
        look_up(cx, call, RUNTIME_KEYS.split(' '), |cx, key| cx.runtime(key, call.rows))
    }

    /// Puts the components of another csvpath here, without its scan and its modes. `"ID"` is one of the same file.
    /// In a project, `"GROUP"` is the first of a group, and `"GROUP#ID"` or `$GROUP.csvpaths.ID` any. The call must be
    /// a component of its own.
    #[function(
        takes = &[Takes::one("csvpath", Kinds::LITERAL.or(Kinds::REFERENCE)).on_demand()],
        example = Example(
            "$[1*][ import(\"stocked\") ]\n---- CSVPATH ----\n~ id: stocked run-mode: no-run ~ $[*][ gt(#qty, 0) ]",
            "item,qty\nnut,0\ncam,2",
            "cam,2",
        ),
    )]
    fn import(cx, call) {
        if cx.parent().is_some() || cx.path.components[cx.line.flow.component].condition.is_some() {
            cx.refuse("import", "`import` must be a component of its own: it cannot depend on a line", &call.expr.span);
        }
        cx.abstain(Id::NONE)
    }

    /// The votes of the csvpath's components, as a stack. Those that have not voted are None, and the one that asks
    /// is neutral.
    #[function(example = Example("$[1][ no() @votes = vote_stack() yes() ]", "a\n1", "@votes = [False, True, None]"))]
    fn vote_stack(cx, call) {
        let mut votes = cx.line.flow.votes.clone();
        votes[cx.line.flow.component] = (Id::YES, cx.neutral());
        let votes = votes.into_iter().map(|(voted, vote)| {
            let vote = cx.ir.truth(call.rows, vote);
            cx.ir.select(call.rows, voted, vote, Id::NONE)
        });
        let votes: Vec<Id> = votes.collect();
        let stack = cx.ir.call(&list_of::KERNEL, call.rows, &votes);
        cx.abstain(stack)
    }

    /// Whether each `->` of the csvpath has fired on this line, as a stack.
    #[function(
        example = Example("$[1][ #a -> yes() #b -> yes() @fired = do_when_stack() ]", "a,b\n1,", "@fired = [True, False]"),
    )]
    fn do_when_stack | fn when_do_stack(cx, call) {
        let arrows = cx.path.components.iter().zip(&cx.line.flow.fired).filter(|(rule, _)| rule.condition.is_some());
        let fired: Vec<Id> = arrows.map(|(_, &fired)| cx.ir.truth(call.rows, fired)).collect();
        let stack = cx.ir.call(&list_of::KERNEL, call.rows, &fired);
        cx.abstain(stack)
    }

    /// Prints the line's number and the calls that lead here. With an argument other than `"print"` it is meant for a
    /// log, and prints nothing.
    #[function(
        takes = &[Takes::optional("to", Kinds::VALUE)],
        acts_on_vote = true,
        example = Example("$[1][ not(no(), brief_stack_trace()) ]", "a\nx", "x\n> line 1: not[0].brief_stack_trace[1]"),
    )]
    fn brief_stack_trace(cx, call) {
        let print = cx.ir.text("print");
        let to = cx.values(call.args, call.rows).pop().unwrap_or(print);
        let prints = cx.ir.call(&same_value::KERNEL, call.rows, &[to, print]);
        let rows = cx.ir.and(call.rows, prints);
        let parts = [cx.ir.text("line "), cx.line_number(rows), cx.ir.text(&format!(": {}", cx.chain()))];
        let trace = cx.ir.call(&join::KERNEL, rows, &parts);
        cx.print(rows, "default", trace);
        cx.abstain(Id::NONE)
    }

    /// Writes to the log of the Python library. shardpath keeps no log, so it only checks the arguments and lets the
    /// csvpath run unchanged. `print` with a stream's name is the way to keep notes apart.
    #[function(
        takes = &[Takes::one("text", Kinds::LITERAL), Takes::optional("level", Kinds::LITERAL)],
        acts_on_vote = true,
        example = Example(r#"$[1*][ log("checking", "info") #a ]"#, "a,b\nx,1\n,2", "x,1"),
    )]
    fn log(cx, call) {
        for value in cx.values(call.args, call.rows) {
            cx.run(&need_text::KERNEL, call.rows, &[value]);
        }
        cx.abstain(Id::NONE)
    }

    /// Sets the level of the Python library's log. As with `log`, only the argument is checked: it must be `debug`,
    /// `info`, `warn` or `error`.
    #[function(
        takes = &[Takes::optional("level", Kinds::VALUE)],
        acts_on_vote = true,
        example = Example("$[1*][ debug(#level) ]", "level\ninfo\nloud", "info\n! line 2"),
    )]
    fn debug(cx, call) {
        for level in cx.values(call.args, call.rows) {
            cx.run(&check_level::KERNEL, call.rows, &[level]);
        }
        cx.abstain(Id::NONE)
    }
}

/// The fact that the argument names. A computed name chooses among all `keys`.
fn look_up<'s, 'k>(
    cx: &mut Lowering<'s>,
    call: Call<'s>,
    keys: impl Iterator<Item = &'k str>,
    fact: impl Fn(&mut Lowering<'s>, &str) -> Option<Id>,
) -> Evaluation {
    let Some(wanted) = cx.values(call.args, call.rows).pop() else { return cx.abstain(Id::NONE) };
    let wanted = cx.run(&need_text::KERNEL, call.rows, &[wanted]);
    let found = match cx.ir.known(wanted).map(ToString::to_string) {
        Some(key) => fact(cx, &key).unwrap_or(Id::NONE),
        None => keys.fold(Id::NONE, |otherwise, key| {
            let (value, key) = (fact(cx, key).unwrap_or(Id::NONE), cx.ir.text(key));
            let is_wanted = cx.ir.call(&same_value::KERNEL, call.rows, &[wanted, key]);
            cx.ir.select(call.rows, is_wanted, value, otherwise)
        }),
    };
    cx.abstain(found)
}

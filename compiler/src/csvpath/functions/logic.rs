//! Constants, tests for a value, and combining votes.

use shardpath_vm::kernels::logic;
use shardpath_vm::kernels::membership::{choices, is_choice, is_within};

use crate::csvpath::lower::Evaluation;
use crate::csvpath::registry::{Example, Gives, Kinds, Takes, Vote};
use crate::csvpath::syntax::{Expr, ExprKind};
use crate::ir::Id;

functions! {
    #![family = "Logic"]

    /// Always true.
    #[function(vote = Vote::Value, example = Example("$[1*][ yes() ]", "a\n1\n2", "1\n2"))]
    fn yes | fn true = logic::yes;

    /// Always false.
    #[function(
        vote = Vote::Value,
        example = Example("$[1*][ @done = no() ]", "a\n1", "1\n@done = False"),
    )]
    fn no | fn false = logic::no;

    /// Whether there is a value: the opposite of `empty`.
    #[function(
        accepts = &[Kinds::COMPUTED],
        vote = Vote::Value,
        example = Example("$[1*][ exists(#sku) ]", "id,sku\n1,A\n2,\n3,None", "1,A"),
    )]
    fn exists = logic::exists;

    /// The opposite of the argument's vote. Where that is yes, `then` runs.
    #[function(
        gives = Gives::Truth,
        takes = &[Takes::one("test", Kinds::ANY.but(Kinds::LITERAL)), Takes::follow_up(Kinds::FUNCTION)],
        example = Example("$[1*][ not(#sku) ]", "id,sku\n1,A\n2,", "2,"),
    )]
    fn not(cx, call) {
        let vote = cx.vote(&call.args[0], call.rows);
        let opposite = cx.ir.not(vote);
        cx.verdict(call.rows, opposite).acted_on(opposite)
    }

    /// Whether all arguments vote yes. All their values are computed, but side effects and errors stop at the first
    /// no, so an earlier argument can guard a later one.
    #[function(
        gives = Gives::Truth,
        takes = &[
            Takes::one("a", Kinds::ANY).on_demand(),
            Takes::one("b", Kinds::ANY).on_demand(),
            Takes::any("more", Kinds::ANY).on_demand(),
        ],
        example = Example("$[1*][ and(#a, gt(#b, 1)) ]", "a,b\nx,1\nx,2\n,2", "x,2"),
    )]
    fn and(cx, call) {
        let held = call.args.iter().map(|arg| cx.holding_errors(|cx| cx.value(arg, call.rows)).1).collect::<Vec<_>>();
        let (mut all, mut failed) = (call.rows, Id::NO);
        for (arg, errors) in call.args.iter().zip(held) {
            for mut error in errors {
                error.rows = cx.ir.and(error.rows, all);
                failed = cx.ir.or(failed, error.rows);
                cx.signal(error);
            }
            let vote = cx.vote(arg, all);
            all = cx.ir.and(all, vote);
        }
        cx.note_failure(failed);
        let Evaluation { value, vote, .. } = cx.verdict(call.rows, all);
        Evaluation::new(cx.ir.select(call.rows, failed, Id::NONE, value), vote)
    }

    /// Whether any argument votes yes. The errors of its arguments count only where none does.
    #[function(
        gives = Gives::Truth,
        takes = &[
            Takes::one("a", Kinds::ANY).on_demand(),
            Takes::one("b", Kinds::ANY).on_demand(),
            Takes::any("more", Kinds::ANY).on_demand(),
        ],
        example = Example(r#"$[1*][ or(gt(int(#a), 5), #a == "n/a") ]"#, "a\n3\n7\nn/a", "7\nn/a"),
    )]
    fn or(cx, call) {
        let (none, errors) = cx.holding_errors(|cx| {
            cx.values(call.args, call.rows);
            call.args.iter().fold(call.rows, |so_far, arg| {
                let vote = cx.vote(arg, so_far);
                cx.ir.and_not(so_far, vote)
            })
        });
        let none = cx.running(none);
        for mut error in errors {
            error.rows = cx.ir.and(error.rows, none);
            cx.signal(error);
        }
        let any = cx.ir.not(none);
        cx.verdict(call.rows, any)
    }

    /// Whether the value is one of the others. Literals are split at `|`, and stacks, tables and a `lookup` are looked into.
    #[function(
        gives = Gives::Truth,
        takes = &[Takes::one("value", Kinds::VALUE), Takes::one("choice", Kinds::VALUE), Takes::any("more", Kinds::VALUE)],
        example = Example(r#"$[1*][ in(#size, "S|M|L") ]"#, "size\nM\nXL", "M"),
    )]
    fn in(cx, call) {
        let value = cx.value(&call.args[0], call.rows);
        let (literals, others): (Vec<&Expr>, _) =
            call.args[1..].iter().partition(|arg| matches!(arg.kind, ExprKind::Term(_)));
        let mut found = Id::NO;
        if !literals.is_empty() {
            let literals: Vec<Id> = literals.into_iter().map(|arg| cx.value(arg, call.rows)).collect();
            let choices = cx.ir.call(&choices::KERNEL, call.rows, &literals);
            found = cx.ir.call(&is_choice::KERNEL, call.rows, &[value, choices]);
        }
        for other in others {
            let is_within = super::lookups::is_in_column(cx, value, other, call.rows).unwrap_or_else(|| {
                let other = cx.value(other, call.rows);
                cx.ir.call(&is_within::KERNEL, call.rows, &[value, other])
            });
            found = cx.ir.or(found, is_within);
        }
        cx.verdict(call.rows, found)
    }
}

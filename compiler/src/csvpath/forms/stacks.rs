//! Stacks and tables in variables.

use shardpath_vm::functions::stacks;
use shardpath_vm::functions::{Example, Kinds};

use crate::csvpath::registry::Takes;
use crate::csvpath::syntax::Qualifier;
use crate::ir::Id;

forms! {
    /// Pushes values onto the stack of this name, which is created if need be.
    /// `distinct` leaves out those that it has, and `skipnone` those that are none-like.
    #[form(
        names = &["push", "push_distinct"],
        takes = &[Takes::one("name", Kinds::VALUE), Takes::any("values", Kinds::VALUE)],
        acts_on_vote = true,
        example = Example(r#"$[1*][ push("ids", #id) no() ]"#, "id\n7\n9", "@ids = ['7', '9']"),
    )]
    fn push(cx, call) {
        let values = cx.values(call.args, call.rows);
        let (stack, mut args) = cx.named_by(values[0]);
        let distinct = call.has(Qualifier::Distinct) || call.is("push_distinct");
        args.extend([distinct.into(), Id::from(call.has(Qualifier::SkipNone))]);
        args.extend(&values[1..]);
        cx.run_on(&stacks::push::KERNEL, stack, call.rows, &args);
        cx.abstain(Id::NONE)
    }
}

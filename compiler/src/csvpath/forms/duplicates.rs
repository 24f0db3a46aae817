//! Lines and values that came before.

use shardpath_vm::Target;
use shardpath_vm::functions::duplicates::{is_repeat, key_of_line, key_of_values};
use shardpath_vm::functions::{Example, Kinds};

use crate::csvpath::lower::{Answer, Call, Lowering};
use crate::csvpath::registry::Takes;
use crate::ir::Id;

forms! {
    /// Whether an earlier line had the same cells under these headers or, without any, the same cells throughout.
    #[form(
        takes = &[Takes::any("headers", Kinds::HEADER)],
        example = Example("$[1*][ has_dups(#id) ]", "id,v\n1,a\n2,b\n1,c", "1,c"),
    )]
    fn has_dups(cx, call) {
        let key = key(cx, call);
        let seen = Target::Fixed(cx.hidden(&format!("duplicates {}", call.label_or(&call.name.text))));
        let repeats = cx.run_on(&is_repeat::KERNEL, seen, call.rows, &[key]);
        Answer::new(repeats, repeats)
    }
}

fn key<'s>(cx: &mut Lowering<'s>, call: Call<'s>) -> Id {
    match cx.values(call.args, call.rows)[..] {
        [] => cx.run(&key_of_line::KERNEL, call.rows, &[]),
        [only] => only,
        ref several => cx.run(&key_of_values::KERNEL, call.rows, several),
    }
}

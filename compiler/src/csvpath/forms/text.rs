//! Comparing words by their sound.

use shardpath_vm::functions::stacks::look_up;
use shardpath_vm::functions::{Example, Kinds, text};

use crate::csvpath::registry::Takes;

forms! {
    /// The primary Double Metaphone code of the text, which words that sound alike share.
    /// With `spellings`, a table of another run that has codes as its keys, it is the value under that code, or None.
    #[form(
        takes = &[Takes::one("text", Kinds::VALUE), Takes::optional("spellings", Kinds::REFERENCE)],
        example = Example(r#"$[1*][ metaphone(#name) == metaphone("Smith") ]"#, "name\nSmyth\nJones", "Smyth"),
    )]
    fn metaphone(cx, call) {
        let values = cx.values(call.args, call.rows);
        let code = cx.run(&text::metaphone::KERNEL, call.rows, &values[..1]);
        let value = values.get(1).map_or(code, |&spellings| cx.run(&look_up::KERNEL, call.rows, &[spellings, code]));
        cx.abstain(value)
    }
}

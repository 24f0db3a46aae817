//! Comparing words by their sound.

use shardpath_vm::functions::{Example, Kinds, text};

use crate::csvpath::registry::Takes;

forms! {
    /// The primary Double Metaphone code of the text, which words that sound alike share.
    /// `spellings` refers to a table of another run, and so needs a project.
    #[form(
        takes = &[Takes::one("text", Kinds::VALUE), Takes::optional("spellings", Kinds::REFERENCE).on_demand()],
        example = Example(r#"$[1*][ metaphone(#name) == metaphone("Smith") ]"#, "name\nSmyth\nJones", "Smyth"),
    )]
    fn metaphone(cx, call) {
        if let Some(spellings) = call.args.get(1) {
            cx.refuse("reference", "`metaphone` with spellings from another run needs a project", &spellings.span);
        }
        let word = cx.value(&call.args[0], call.rows);
        let code = cx.run(&text::metaphone::KERNEL, call.rows, &[word]);
        cx.abstain(code)
    }
}

//! Digests of cells, of lines and of the file.

use shardpath_vm::Target;
use shardpath_vm::kernels::fingerprints::{
    FILE_DIGEST, digest_of_line, digest_of_values, feed_digest, finish_digest, line_as_stack, record_digest,
};
use shardpath_vm::kernels::values::is_some;

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::ir::Id;

const BY_LINE: &str = "by_line_fingerprint";
const OF_LINES: Example = Example(
    r#"$[1*][ line_fingerprint() store_line_fingerprint() print("$.metadata.by_line_fingerprint") ]"#,
    "a\n1",
    "1\n> 31ddcada1d7c1fc1613304acb1fa93dd118bc955ad0081db064236cddab6fb64",
);

functions! {
    #![family = "Duplicates"]

    /// The SHA-256 of these cells or, without any, of all the line's cells, joined without a separator.
    #[function(
        takes = &[Takes::any("headers", Kinds::HEADER)],
        example = Example(
            "$[1][ @id = fingerprint(#a) ]",
            "a\nx",
            "x\n@id = '2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881'",
        ),
    )]
    fn fingerprint(cx, call) {
        let cells = cx.values(call.args, call.rows);
        let kernel = if cells.is_empty() { &digest_of_line::KERNEL } else { &digest_of_values::KERNEL };
        let digest = cx.run(kernel, call.rows, &cells);
        cx.abstain(digest)
    }

    /// Adds the line, written as a stack of its cells, to a running SHA-256. A name qualifier tells several apart.
    #[function(acts_on_vote = true, example = OF_LINES)]
    fn line_fingerprint(cx, call) {
        let (text, running) = (cx.run(&line_as_stack::KERNEL, call.rows, &[]), running_digest(cx, call));
        cx.run_on(&feed_digest::KERNEL, running, call.rows, &[text]);
        cx.abstain(Id::NONE)
    }

    /// Ends the digest of `line_fingerprint`, and puts it into the metadata as `by_line_fingerprint`, or under the
    /// name qualifier that both calls have.
    #[function(acts_on_vote = true, example = OF_LINES)]
    fn store_line_fingerprint(cx, call) {
        let running = running_digest(cx, call);
        let digest = cx.run_on(&finish_digest::KERNEL, running, call.rows, &[]);
        let was_running = cx.ir.call(&is_some::KERNEL, call.rows, &[digest]);
        let rows = cx.ir.and(call.rows, was_running);
        record(cx, rows, call.label_or(BY_LINE), digest)
    }

    /// Puts the SHA-256 of the file's bytes into the metadata, as `file_fingerprint` or under the name qualifier.
    /// This costs a pass over the file before the run.
    #[function(
        acts_on_vote = true,
        example = Example(
            r#"$[0][ file_fingerprint() print("$.metadata.file_fingerprint") ]"#,
            "x",
            "x\n> 2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881",
        ),
    )]
    fn file_fingerprint(cx, call) {
        let digest = cx.ir.call(&FILE_DIGEST, call.rows, &[]);
        record(cx, call.rows, call.label_or("file_fingerprint"), digest)
    }
}

fn running_digest(cx: &mut Lowering, call: Call) -> Target {
    Target::Fixed(cx.hidden(&format!("digest {}", call.label_or(BY_LINE))))
}

fn record(cx: &mut Lowering, rows: Id, field: &str, digest: Id) -> Evaluation {
    let (metadata, field) = (Target::Fixed(cx.tables.metadata()), cx.ir.text(field));
    cx.run_on(&record_digest::KERNEL, metadata, rows, &[field, digest]);
    cx.abstain(Id::NONE)
}

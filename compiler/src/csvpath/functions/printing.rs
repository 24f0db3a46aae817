//! Printouts, errors and the file's validity.

use shardpath_vm::{Mark, SiteKind};

use crate::csvpath::lower::{Call, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::csvpath::syntax::{TemplatePiece, parse_template};
use crate::ir::{Id, Op};

functions! {
    #![family = "Output and validity"]

    /// Prints the text, with references such as `$.headers.name` filled in. A second string names the stream, and a
    /// call in its place runs afterwards. `once` prints only the first time, and `onchange` only a new text.
    #[function(
        takes = &[Takes::one("text", Kinds::LITERAL), Takes::follow_up(Kinds::CONDITION.or(Kinds::LITERAL))],
        acts_on_vote = true,
        example = Example(r#"$[1*][ print("$.headers.item on line $.csvpath.line_number") ]"#, "item\ncam", "cam\n> cam on line 1"),
    )]
    fn print(cx, call) {
        let stream = call.args.get(1).and_then(|stream| stream.literal_text()).filter(|name| !name.is_empty());
        let (text, rows) = message(cx, call);
        cx.print(rows, stream.unwrap_or("default"), text);
        cx.abstain(Id::NONE).acted_on(rows)
    }

    /// Reports an error, worded as for `print` and named by the name qualifier. It obeys every word of the
    /// validation mode but `raise`.
    #[function(
        takes = &[Takes::one("text", Kinds::LITERAL), Takes::follow_up(Kinds::CONDITION)],
        acts_on_vote = true,
        example = Example(r#"$[1*][ not.nocontrib(#sku) -> error.sku("No SKU") ]"#, "id,sku\n1,A\n2,", "1,A\n! line 2"),
    )]
    fn error(cx, call) {
        let (text, rows) = message(cx, call);
        cx.rule_error(SiteKind::Error, rows, text, gist(call), None);
        cx.abstain(Id::NONE).acted_on(rows)
    }

    /// Reports a warning, worded and named as for `error`. The file stays valid, and the line may still match.
    #[function(
        takes = &[Takes::one("text", Kinds::LITERAL), Takes::follow_up(Kinds::CONDITION)],
        acts_on_vote = true,
        example = Example(r#"$[1*][ gt.nocontrib(#qty, 99) -> warn.bulk("Many") ]"#, "qty\n7\n120", "7\n120\n! line 2"),
    )]
    fn warn(cx, call) {
        let (text, rows) = message(cx, call);
        cx.warn(rows, text, gist(call));
        cx.abstain(Id::NONE).acted_on(rows)
    }

    /// Makes the file invalid. The run goes on, and the line may still match.
    /// `fail_all` does so for every csvpath of a group.
    #[function(
        acts_on_vote = true,
        example = Example("$[1*][ #a.nocontrib == 2 -> fail() valid() ]", "a\n1\n2\n3", "1"),
    )]
    fn fail | fn fail_all(cx, call) {
        if call.is("fail_all") {
            cx.ir.add(Op::Mark(Mark::FailedAll), call.rows, &[]);
            cx.fail_others(call.rows);
        }
        cx.reject(call.rows);
        cx.abstain(Id::NONE)
    }

    /// Whether the file is invalid by now.
    #[function(example = Example("$[1*][ #a.nocontrib == 2 -> fail() failed() ]", "a\n1\n2\n3", "2\n3"))]
    fn failed(cx, call) {
        let failed = cx.failed(call.rows);
        cx.verdict(call.rows, failed)
    }

    /// Whether the file is still valid.
    #[function(example = Example("$[1*][ int(#a) valid() ]", "a\n1\nx\n3", "1\n! line 2"))]
    fn valid(cx, call) {
        let failed = cx.failed(call.rows);
        let valid = cx.ir.not(failed);
        cx.verdict(call.rows, valid)
    }
}

/// What all messages of the call have in common: its text, with a gap for each reference.
fn gist(call: Call) -> String {
    let pieces = parse_template(call.args[0].literal_text().unwrap_or_default()).into_iter();
    let text: String =
        pieces.map(|piece| if let TemplatePiece::Text(text) = piece { text } else { "…".into() }).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text, and the rows on which it is due.
fn message(cx: &mut Lowering, call: Call) -> (Id, Id) {
    let Some(template) = call.args[0].literal_text() else {
        cx.refuse("arguments", format!("the text of `{}` must be a string", call.name.text), &call.args[0].span);
        return (Id::NONE, Id::NO);
    };
    let rows = cx.if_once(call, call.rows);
    let (text, rows) = cx.template(template, rows);
    (text, cx.if_changed(call, rows, text))
}

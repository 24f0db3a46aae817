//! From rules to the IR: a chain of transformers for each column of a header.

use shardpath_scalar::typed::ColumnType;
use shardpath_vm::kernels::complaints::{EXTRA_CELLS, is_first};
use shardpath_vm::kernels::conditions::IS_PRESENT;
use shardpath_vm::kernels::position::{HAS_INVALID_UTF8, LINE_COUNT, NOT_BLANK};
use shardpath_vm::table::{ColumnRef, ColumnStep, Declaration, EditValue};
use shardpath_vm::{Site, SiteKind};

use super::ruleset::{Action, CleaningRule};
use super::{ParsedRuleset, RECORD_NUMBER};
use crate::diagnostic::Diagnostic;
use crate::ir::{Id, Op};
use crate::specialize::{MessagePart, ProgramDraft};
use crate::{HeaderRow, Reading, Unit};

pub(super) fn lower(
    ParsedRuleset { rules, options }: &ParsedRuleset,
    header: &HeaderRow,
    reading: Reading,
) -> Result<Unit, Vec<Diagnostic>> {
    let (mut draft, names) = (ProgramDraft::from_line(header.first_data_line(), options), &header.cells);
    let invalid_utf8 = draft.ir.call(&HAS_INVALID_UTF8, Id::YES, &[]);
    draft.complain(
        SiteKind::Fault,
        "encoding",
        invalid_utf8,
        None,
        &[MessagePart::Text("the record is not valid UTF-8")],
    );
    let kept = draft.ir.and_not(draft.data, invalid_utf8);

    let whole = draft.having(names.len().saturating_sub(1));
    let (short, found) =
        (draft.ir.and_not(kept, whole), format!("found {} header fields but record had only ", names.len()));
    let parts = [MessagePart::Text(&found), MessagePart::Value(draft.width())];
    draft.complain(SiteKind::Fault, "missing-field", short, None, &parts);

    let mut cells = vec![draft.ir.call(&LINE_COUNT, kept, &[])];
    cells.extend(names.iter().enumerate().map(|(index, name)| clean(&mut draft, rules, index, name, kept)));

    let value = EditValue::Computed(Declaration::standard(ColumnType::INTEGER), None);
    draft.columns.push(ColumnStep::Add { site: 0, name: RECORD_NUMBER.into(), index: Some(0), value });

    draft.ir.span = 0..0;
    let (long, width) = (draft.having(names.len()), draft.ir.constant(names.len()));
    let long = draft.ir.and(kept, long);
    let extras = draft.ir.call(&EXTRA_CELLS, long, &[width]);
    draft.log(Site::new(SiteKind::Fault, "extra-field".into()), long, extras);

    if options.collect {
        let not_blank = draft.ir.call(&NOT_BLANK, Id::YES, &[]);
        let top = match header.line {
            Some(_) => draft.ir.and_not(not_blank, draft.data),
            // Keys have no line of their own, so the titles go before the first record.
            None => {
                let count = draft.ir.call(&LINE_COUNT, not_blank, &[]);
                draft.holding(&is_first::KERNEL, not_blank, &[count])
            }
        };
        let titles = std::iter::once(RECORD_NUMBER).chain(names.iter().map(String::as_str));
        let titles: Vec<Id> = titles.map(|title| draft.ir.text(title)).collect();
        draft.ir.add(Op::Compose, top, &titles);
        draft.ir.add(Op::Compose, kept, &cells);
    }
    let mut spans: Vec<_> = rules.iter().map(|rule| rule.span.clone()).collect();
    spans.sort_by_key(|span| span.start);
    draft.finish(kept, spans, reading, options)
}

/// The column as its rules leave it.
fn clean(draft: &mut ProgramDraft, rules: &[CleaningRule], index: usize, name: &str, kept: Id) -> Id {
    draft.ir.span = 0..0;
    let (mut value, present) = (draft.cell(index), draft.having(index));
    let mut going = draft.ir.and(kept, present);
    let (mut is_blanked, mut is_rewritten) = (false, false);
    for rule in rules.iter().filter(|rule| rule.fields.as_ref().is_none_or(|fields| fields.contains(name))) {
        draft.ir.span = rule.span.clone();
        let constants = rule.constants.iter().map(|constant| draft.ir.constant(constant.clone()));
        let operands: Vec<Id> = std::iter::once(value).chain(constants).collect();
        let result = draft.ir.call(rule.kernel, going, &operands);
        let (next, passing, reason) = match &rule.action {
            Action::Rewrite => (result, going, None),
            Action::RewriteOrReject(reason) => (result, draft.holding(&IS_PRESENT, going, &[result]), Some(reason)),
            Action::Demand(true, reason) => (value, draft.ir.and(going, result), Some(reason)),
            Action::Demand(false, reason) => (value, draft.ir.and_not(going, result), Some(reason)),
            Action::Blank => (value, draft.ir.and_not(going, result), None),
        };
        if let Some(reason) = reason {
            let rejected = draft.ir.and_not(going, passing);
            draft.complain(SiteKind::Fault, "rejected", rejected, Some((name, value)), &[MessagePart::Gist(reason)]);
        }
        is_blanked |= next != value || passing != going;
        is_rewritten |= next != value;
        (value, going) = (next, passing);
    }
    if is_rewritten {
        let (column, value) = (ColumnRef::Index(index as i64), EditValue::Computed(Declaration::TEXT, None));
        draft.columns.push(ColumnStep::Replace { site: 0, column, value, always: true });
    }
    if is_blanked { draft.ir.select(kept, going, value, Id::NONE) } else { value }
}

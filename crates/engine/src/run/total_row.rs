//! A last line of totals, which rules that add up would count a second time.

use shardpath_compiler::Unit;
use shardpath_scalar::notation::DecimalMark;
use shardpath_scalar::number::Amount;
use shardpath_scalar::text::strip;
use shardpath_vm::kernels::position::IS_LAST;
use shardpath_vm::kernels::statistics::{mean_so_far, median_so_far, running_mean, running_median};
use shardpath_vm::kernels::totals::{max, subtotal, sum};
use shardpath_vm::{Kernel, Lines, Scratch};

use crate::Kind;
use crate::lines::Flaw;

/// What a line of sums or counts starts with.
const LABELS: [&str; 11] =
    ["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale", "count", "rows", "trailer"];

/// Whether the filled cells of a row are a label such as `Total`, and then nothing but numbers.
pub fn looks_like_totals<'c>(mut cells: impl Iterator<Item = &'c str>) -> bool {
    let is_label = |cell: &str| LABELS.contains(&&*cell.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase());
    let is_number = |cell: &str| Amount::read(cell, DecimalMark::Point).is_some();
    cells.next().is_some_and(is_label) && cells.next().is_some_and(is_number) && cells.all(is_number)
}

/// A warning about the file's last `line` that is filled, which has this `number`, if it may mislead any of the rules.
pub(super) fn warning<'u>(
    lines: &dyn Lines,
    line: usize,
    number: u64,
    mut rules: impl Iterator<Item = &'u Unit>,
) -> Option<Flaw> {
    let scratch = Scratch::default();
    let cells = || (0..lines.width(line)).filter_map(|index| lines.text(line, index, &scratch)).map(strip);
    let filled = || cells().filter(|cell| !cell.is_empty());
    let label = filled().next().filter(|_| looks_like_totals(filled()))?;
    rules.any(|unit| adds_up_unaware(unit, number, label)).then(|| Flaw {
        line,
        kind: Kind::Warning,
        code: "total-row",
        text: format!(
            "the last line, {label:?}, looks like a row of totals, and the rules add it up like any other; \
             to drop it, give --skip-footer 1"
        )
        .into(),
    })
}

/// Whether the rules add up numbers on this line, and neither single out the last line nor name the label.
fn adds_up_unaware(Unit { program, .. }: &Unit, line: u64, label: &str) -> bool {
    let calls = |any: &[&Kernel]| {
        program.plans().flat_map(|plan| &plan.kernels).any(|&kernel| any.iter().any(|&one| std::ptr::eq(one, kernel)))
    };
    let constants = || program.plans().flat_map(|plan| &plan.constants);
    let averages = [&mean_so_far::KERNEL, &median_so_far::KERNEL, &running_mean::KERNEL, &running_median::KERNEL];
    (calls(&[&sum::KERNEL, &subtotal::KERNEL, &max::KERNEL]) || calls(&averages))
        && program.scan.highest(Some(line)) == Some(line)
        && !calls(&[&IS_LAST])
        && !constants().any(|constant| constant.as_text().is_some_and(|text| text.eq_ignore_ascii_case(label)))
}

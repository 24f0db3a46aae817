//! The columns that a program reads.

use std::collections::{BTreeSet, HashSet};
use std::fmt::{self, Formatter};
use std::ptr;

use shardpath_compiler::Unit;
use shardpath_engine::Verdict;
use shardpath_vm::kernels::cells::{CELL, PADDED_CELL, RAW_CELL, find_header, need_header};
use shardpath_vm::{Headers, Instruction, Kernel, Phase, Role, Value};

/// `data` has the headers of the data, if there is any.
pub(super) fn write(unit: &Unit, data: Option<&Verdict>, out: &mut Formatter) -> fmt::Result {
    let mut names: Vec<&str> = unit.reading.named_headers.iter().map(String::as_str).collect();
    let (mut indexes, mut line_readers) = (BTreeSet::new(), BTreeSet::new());
    for (kernel, last_operand) in calls(unit) {
        let is_one_of = |kernels: &[&Kernel]| kernels.iter().any(|&other| ptr::eq(other, kernel));
        let finds = is_one_of(&[&find_header::KERNEL, &need_header::KERNEL]);
        match last_operand {
            Some(&Value::Int(index)) if finds || is_one_of(&[&CELL, &PADDED_CELL, &RAW_CELL]) => {
                _ = indexes.insert(index)
            }
            Some(name) if finds => names.extend(name.as_text()),
            _ if (kernel.params)().iter().any(|param| param.role == Role::Line) => _ = line_readers.insert(kernel.name),
            _ => {}
        }
    }
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(*name));

    let headers = data.map(|data| Headers::new(data.headers.clone()));
    let by_name = names.into_iter().map(|name| match headers.as_ref().map(|headers| headers.find(name)) {
        Some(Some(index)) => format!("{name}: index {index}"),
        Some(None) => format!("{name}: not in the data"),
        None => name.to_owned(),
    });
    let by_index = indexes.into_iter().map(|index| match usize::try_from(index) {
        Ok(index) => match data.and_then(|data| data.headers.get(index)) {
            Some(name) => format!("index {index}: {name}"),
            None => format!("index {index}"),
        },
        Err(_) if index == -1 => "the last cell".to_owned(),
        Err(_) => format!("cell {} from the end", index.unsigned_abs()),
    });
    let any = line_readers.into_iter().map(|kernel| format!("any cell, for {kernel}"));
    let columns: Vec<String> = by_name.chain(by_index).chain(any).collect();
    let of_data = data.map(|data| format!(", of the {} in {}", data.headers.len(), data.file)).unwrap_or_default();
    writeln!(out, "\nColumns read{of_data}")?;
    writeln!(out, "  {}", if columns.is_empty() { "none".to_owned() } else { columns.join("\n  ") })
}

/// Every call of a kernel, with its last operand if that is a constant.
fn calls(unit: &Unit) -> impl Iterator<Item = (&'static Kernel, Option<&Value<'static>>)> {
    let phases = unit.program.plans().flat_map(|plan| Phase::ALL.map(|phase| (plan, plan.code(phase))));
    phases.flat_map(|(plan, code)| {
        code.windows(2).filter_map(move |pair| {
            let Instruction::Call { kernel, .. } = pair[1] else { return None };
            let last =
                if let Instruction::Push(slot) = pair[0] { plan.constants.get(usize::from(slot.0)) } else { None };
            Some((plan.kernels[usize::from(kernel)], last))
        })
    })
}

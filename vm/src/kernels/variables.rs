//! Reading and writing variables, and carrying values from one line to the next.

use shardpath_scalar::text::strip;

use super::values::key_spelt;
use crate::column::Spot;
use crate::keys::Key;
use crate::lift::{KernelCall, Rest, Verbatim};
use crate::state::Variable;
use crate::{Column, Context, Effect, Fault, Kernel, Mask, Merge, Rows, Table, Target, Value};

kernel! {
    fn load_row(default: &Value<'a>, context: &Context<'a>, variable: &Variable) -> Verbatim<Value<'a>> {
        Verbatim(variable.0.as_ref().map_or_else(|| default.clone(), |value| context.borrow(value)))
    }

    fn store_row(value: &Value<'a>, variable: &mut Variable) -> () {
        variable.set(value);
    }

    /// As [`LOAD`], but a long text gives only its last character.
    pub fn load_ending(default: &Value<'a>, context: &Context<'a>, variable: &Variable) -> Verbatim<Value<'a>> {
        match variable.value().as_text().and_then(ending) {
            Some(ending) => Verbatim(context.scratch.keep(ending).into()),
            None => load_row(default, context, variable),
        }
    }

    /// As [`STORE`], but a text takes the place of what [`load_ending`](load_ending::KERNEL) gave.
    pub fn store_ending(value: &Value<'a>, variable: &mut Variable) -> () {
        match (&mut variable.0, value) {
            (Some(Value::Text(old)), Value::Text(new)) if ending(old).is_some() => {
                old.to_mut().pop();
                old.to_mut().push_str(new);
            }
            _ => variable.set(value),
        }
    }

    /// Sets the variable unless it has a value.
    pub fn start(value: &Value<'a>, variable: &mut Variable) -> () {
        variable.or_start(|| value.to_static());
    }

    /// The first value that it was given other than None.
    pub fn first_seen(value: &Value<'a>, context: &Context<'a>, variable: &mut Variable) -> Verbatim<Value<'a>> {
        Verbatim(context.borrow(variable.or_start(|| value.to_static())))
    }

    /// The value of a key. An unset variable becomes a table of that key, with None.
    pub fn load_key(key: &Value<'a>, context: &Context<'a>, variable: &mut Variable) -> Verbatim<Value<'a>> {
        let start = || {
            let mut table = Table::default();
            table.insert(key, Value::None);
            table.into()
        };
        let Value::Table(table) = variable.or_start(start) else { return Verbatim(Value::None) };
        let truth = key.as_text().filter(|key| matches!(*key, "True" | "False")).map(|key| Value::Bool(key == "True"));
        let found = table.get(key).filter(|value| !value.is_none()).or_else(|| table.get(&truth?));
        Verbatim(found.map_or(Value::None, |value| context.borrow(value)))
    }

    /// The value of the key that prints as `name`, or None if there is no such key, or no table.
    pub fn value_under(table: &Value<'a>, name: &'a str, context: &Context<'a>) -> Verbatim<Value<'a>> {
        let Value::Table(table) = table else { return Verbatim(Value::None) };
        let found = table.get(&name.into()).or_else(|| table.get(&key_spelt(name, context.today())?));
        Verbatim(found.map_or(Value::None, |value| context.borrow(value)))
    }

    /// Sets the value of a key.
    #[merge(Merge::ByKey(&Merge::Latest))]
    pub fn store_key(key: Key<'_>, value: &Value<'a>, table: &mut Table) -> Result<(), Fault> {
        match value {
            Value::Text(text) => match table.entry(key) {
                Value::Text(old) => text.as_ref().clone_into(old.to_mut()),
                old => *old = value.to_static(),
            },
            other => *table.entry(key) = other.to_item()?,
        }
        Ok(())
    }

    /// Whether the variable is a number above zero, which is then lowered by one.
    pub fn count_down(variable: &mut Variable) -> bool {
        let Some(Value::Int(left @ 1..)) = &mut variable.0 else { return false };
        *left -= 1;
        true
    }

    /// `count` plus the number of true masks.
    pub fn add_truths(count: &Value<'a>, masks: Rest<'_, 'a>) -> i64 {
        count_of(count) + masks.truths().count() as i64
    }
}

/// The last character of a long text, unless trimming would change the text.
fn ending(text: &str) -> Option<&str> {
    const LONG: usize = 16;
    (text.len() >= LONG && strip(text).len() == text.len()).then(|| &text[text.floor_char_boundary(text.len() - 1)..])
}

fn count_of(value: &Value) -> i64 {
    if let Value::Int(count) = value { *count } else { 0 }
}

/// `default`: the variable, or the constant `default` if it is unset.
pub static LOAD: Kernel = Kernel::by_hand("load", Effect::Reads, |call, out| match (call.rows, call.target) {
    // Nothing writes the variable during the batch, or the planner would have made a cycle.
    (Rows::Many(_), Target::Fixed(_)) => {
        (load_row::KERNEL.run)(KernelCall { rows: Rows::One(0), ..call }, out);
        out.spread();
    }
    (Rows::One(row), Target::Fixed(id)) => {
        let variable = &call.state.expect("it is the turn").variables[usize::from(id.0)];
        out.set(row, load_row(call.operands.get(0).lend(row, &mut Spot::default()), call.context, variable).0);
    }
    _ => (load_row::KERNEL.run)(call, out),
});

/// `value`: sets the variable.
pub static STORE: Kernel = Kernel::by_hand("store", Effect::Writes, |call, out| match (call.rows, call.target) {
    (rows, Target::Fixed(id)) => {
        let variable = &mut call.state.expect("it is the turn").variables[usize::from(id.0)];
        store_row(call.operands.get(0).lend(rows.last(), &mut Spot::default()), variable);
    }
    _ => (store_row::KERNEL.run)(call, out),
})
.merging(Merge::Latest);

/// `masks…`: adds the number of true rows to the variable.
pub static COUNT: Kernel = Kernel::by_hand("count", Effect::Writes, |call, _| {
    let (Some(state), Target::Fixed(id)) = (call.state, call.target) else { unreachable!("a count has a variable") };
    let true_rows = call.operands.iter().map(|mask| match call.rows {
        Rows::One(row) => usize::from(mask.truths.has(row)),
        Rows::Many(rows) => (mask.truths & *rows).count(),
    });
    let variable = &mut state.variables[usize::from(id.0)];
    variable.0 = Some(Value::Int(count_of(variable.value()) + true_rows.sum::<usize>() as i64));
})
.merging(Merge::Sum);

/// `entry masks…`: for each row of a whole batch, `entry` plus the number of true rows before it.
pub static COUNT_BEFORE: Kernel = Kernel::by_hand("count_before", Effect::Line, |mut call, out| {
    let mut count = count_of(&call.operands.next().get(0));
    let masks: Vec<&Mask> = call.operands.iter().map(|mask| &mask.truths).collect();
    call.rows.each(|row| {
        out.set(row, count.into());
        count += masks.iter().filter(|mask| mask.has(row)).count() as i64;
    });
});

/// `entry mask value`: for each row of a whole batch, the value on the mask's latest row before it, or else `entry`.
pub static SHIFT: Kernel = Kernel::by_hand("shift", Effect::Line, shift);

fn shift<'a>(KernelCall { rows, mut operands, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let Rows::Many(all) = rows else { unreachable!("in a cycle, the variable itself carries the value") };
    let (entry, written, values) = (operands.next().get(0), operands.next().truths & *all, operands.next());
    if values.is_always(&entry, &written) {
        return out.fill(rows, entry);
    }
    let end = all.last().map_or(0, |last| last + 1);
    out.open_like(values);
    let (mut carried, mut next) = (entry, 0);
    written.each_run(|run| {
        (next..=run.start).for_each(|row| out.set(row, carried.clone()));
        out.copy_run(run.start + 1, values, run.start..run.end - 1);
        (carried, next) = (values.get(run.end - 1), run.end);
    });
    (next..end).for_each(|row| out.set(row, carried.clone()));
}

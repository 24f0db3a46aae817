//! Parameters that lend a kernel its variable.

use super::{Arg, Binding, KernelCall, LaneItem, Scalar};
use crate::keys::{KeyMap, Upcoming};
use crate::state::Variable;
use crate::{BATCH_ROWS, Column, Context, Effect, Fault, Mask, Role, Rows, State, Table, Target, Value};

/// A form in which a kernel can take its variable, as `&mut Self`.
pub(crate) trait VariableView {
    /// Whether rules can put something else into the variable.
    const FALLIBLE: bool = true;

    /// Looks into the variable, and starts it if it is unset.
    fn open(variable: &mut Variable) -> Result<&mut Self, Fault>;

    /// Whether opening would neither fail nor start it.
    fn is_ready(variable: &Variable) -> bool;

    /// The table that the call's key is looked up in.
    #[inline(always)]
    fn keys(&self) -> Option<&KeyMap<impl Default>> {
        None::<&KeyMap<()>>
    }
}

/// The call's variable, or the way to each row's.
pub(crate) enum Lent<'c, 'a> {
    Fixed(&'c mut Variable),
    Computed(&'c mut State, &'c Column<'a>, &'c Context<'a>),
}

impl<'c, 'a> Lent<'c, 'a> {
    #[inline(always)]
    pub(crate) fn bind(binding: &mut Binding<'c, 'a>) -> Self {
        let state = lend_state(binding);
        match (binding.call.target, binding.name) {
            (Target::Fixed(id), _) => Self::Fixed(&mut state.variables[usize::from(id.0)]),
            (_, name) => Self::Computed(state, name.expect("the call has a variable"), binding.call.context),
        }
    }

    #[inline(always)]
    pub(crate) fn variable(&mut self, row: usize) -> &mut Variable {
        match self {
            Self::Fixed(variable) => variable,
            Self::Computed(state, name, context) => named(state, name, context, row),
        }
    }
}

#[inline(never)]
fn named<'s, 'a>(state: &'s mut State, name: &Column<'a>, context: &Context<'a>, row: usize) -> &'s mut Variable {
    state.named(context.text_of(&name.get(row)))
}

#[inline(always)]
fn lend_state<'c>(binding: &mut Binding<'c, '_>) -> &'c mut State {
    binding.call.state.take().expect("a kernel takes the state once, in the ordered turn")
}

/// A variable that was opened for the whole call, or is left to each row that gets as far as needing it.
pub(crate) struct Opening<'c, 'a, T> {
    opened: Option<&'c mut T>,
    lent: Option<Lent<'c, 'a>>,
    /// Only for a large table.
    upcoming: Option<Box<Upcoming>>,
}

// Where tables are small, the loop is short and needs its registers.
#[cold]
#[inline(never)]
fn look_ahead(opened: &impl VariableView, upcoming: &mut Upcoming) {
    if let Some((keys, ahead)) = opened.keys().zip(upcoming.step()) {
        keys.look_ahead(ahead);
    }
}

#[inline(never)]
fn open<T: VariableView>(variable: &mut Variable) -> Result<&mut T, Fault> {
    T::open(variable)
}

impl<'r, 'c: 'r, 'a: 'c, T: VariableView + 'c> Arg<'r, 'c, 'a> for &'r mut T {
    type View = Opening<'c, 'a, T>;
    const ROLE: Role = Role::Variable;
    const EFFECT: Effect = Effect::Writes;
    const FALLIBLE: bool = T::FALLIBLE;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        match Lent::bind(binding) {
            Lent::Fixed(variable) if T::is_ready(variable) => {
                let opened = T::open(variable).expect("it is ready");
                let upcoming = match (opened.keys(), binding.handles, binding.call.rows) {
                    (Some(keys), Some(handles), Rows::Many(rows)) if keys.expect(rows.count()) => {
                        Some(Upcoming::new(handles, rows, |ahead| keys.look_ahead(ahead)).into())
                    }
                    _ => None,
                };
                Opening { opened: Some(opened), lent: None, upcoming }
            }
            lent => {
                binding.add_odd(&Mask::ALL);
                Opening { opened: None, lent: Some(lent), upcoming: None }
            }
        }
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        match (&mut view.opened, &mut view.lent) {
            (Some(opened), _) => {
                if let Some(upcoming) = &mut view.upcoming {
                    look_ahead(*opened, upcoming);
                }
                Ok(opened)
            }
            (_, Some(lent)) if !quick => open(lent.variable(row)),
            _ => unreachable!("no row is quick unless the variable is open"),
        }
    }
}

impl<'r, 'c: 'r, 'a: 'c> Arg<'r, 'c, 'a> for &'r Variable {
    type View = Lent<'c, 'a>;
    const ROLE: Role = Role::Variable;
    const EFFECT: Effect = Effect::Reads;
    const FALLIBLE: bool = false;

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        Lent::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, _: bool) -> Result<Self, Fault> {
        Ok(view.variable(row))
    }
}

/// Does the first rows of a call whose first argument is a key of a small table, in a loop that calls nothing, and gives
/// the rest. It stops at one of the `odd` rows, at a key without an id, and where `update`, given the row, gives None.
#[inline(always)]
pub(crate) fn by_ids<'a, T: LaneItem<'a>>(
    rows: &Mask,
    odd: &Mask,
    call: &mut KernelCall<'_, 'a>,
    out: &mut Column<'a>,
    update: impl Fn(usize, &mut Value<'static>) -> Option<T> + Copy,
) -> Mask {
    let mut first_left = || {
        let Target::Fixed(id) = call.target else { return None };
        let variable = Some(&mut call.state.as_mut()?.variables[usize::from(id.0)])
            .filter(|variable| Table::is_ready(variable))?;
        let entries = Some(&mut Table::open(variable).ok()?.entries).filter(|entries| !entries.expect(rows.count()))?;
        let column = call.operands.get(1);
        let handles = column.blocks(<i64 as Scalar>::lane(column)?)?.whole()?;
        let results = out.open(T::LANE, BATCH_ROWS).then(|| T::lane(out))??;
        let mut end = (*rows & (*odd | column.odd)).first().unwrap_or(BATCH_ROWS);
        (*rows & Mask::below(end)).each_run(|run| {
            if run.start < end {
                let start = run.start;
                let update = move |at, value: &mut _| update(start + at, value);
                let done = entries.update_by_ids(&handles[run.clone()], &mut results[run.clone()], update);
                end = if done < run.len() { run.start + done } else { end };
            }
        });
        Some(end)
    };
    *rows & !Mask::below(first_left().unwrap_or(0))
}

/// All variables, to read.
impl<'r, 'c: 'r, 'a> Arg<'r, 'c, 'a> for &'r State {
    type View = &'c State;
    const ROLE: Role = Role::Context;
    const EFFECT: Effect = Effect::Reads;
    const FALLIBLE: bool = false;

    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        lend_state(binding)
    }

    fn read(view: &'r mut Self::View, _: usize, _: bool) -> Result<Self, Fault> {
        Ok(view)
    }
}

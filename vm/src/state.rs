//! What a program remembers from line to line.

use std::any::Any;
use std::sync::Arc;

use crate::keys::{Key, KeyMap};
use crate::lift::VariableView;
use crate::members::own_headers;
use crate::totals::Unrounded;
use crate::{Fault, Guess, Headers, List, Program, ProgramMember, Table, Value};

/// A variable that the program names in its text, or one of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u16);

/// A variable, which is unset at first. That differs from being set to None.
#[derive(Debug, Default)]
pub(crate) struct Variable(pub(crate) Option<Value<'static>>, pub(crate) Unrounded);

/// The variables of one run of one program. It is lent to each shard in turn.
#[derive(Debug)]
pub struct State {
    pub(crate) variables: Vec<Variable>,
    /// The index in `variables` of each name. Those that the program keeps for itself have none.
    names: KeyMap<usize>,
    /// If the program has members: the one that `names` belong to, and the names of the others.
    member: usize,
    others: Vec<KeyMap<usize>>,
    pub(crate) guess: Guess,
}

impl State {
    /// The state before the first line of a file that has these headers.
    pub fn new(program: &Program, headers: impl Into<Arc<Headers>>) -> Self {
        let names_of = |indexes: &mut dyn Iterator<Item = usize>| {
            let mut names = KeyMap::default();
            for (index, name) in indexes.filter_map(|index| Some((index, program.variables[index].as_deref()?))) {
                let (place, _) = names.place(Key::new(&name.into()));
                names.values_mut()[place] = index;
            }
            names
        };
        let each = program.members.iter().map(|member| names_of(&mut member.variables.iter().map(|id| id.0.into())));
        let mut others: Vec<KeyMap<usize>> = each.collect();
        let names = others.first_mut().map_or_else(|| names_of(&mut (0..program.variables.len())), std::mem::take);
        let variables = program.variables.iter().map(|_| Variable::default()).collect();
        Self { variables, names, member: 0, others, guess: Guess::new(headers.into()) }
    }

    /// What the next shard may assume.
    pub fn guess(&self) -> &Guess {
        &self.guess
    }

    /// The named variables that are set: first those in the program's text, then those with computed names.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &Value<'static>)> {
        self.names
            .values()
            .iter()
            .enumerate()
            .filter_map(|(place, &index)| Some((self.names.text(place)?, self.variables[index].0.as_ref()?)))
    }

    /// The value of a named variable, if it is set.
    pub fn variable(&self, name: &str) -> Option<&Value<'static>> {
        self.variables[*self.names.get(Key::new(&name.into()))?].0.as_ref()
    }

    /// A named variable, to set or unset it. The program need not know the name.
    pub fn variable_mut(&mut self, name: &str) -> &mut Option<Value<'static>> {
        &mut self.named(name).0
    }

    /// Sets one key of the table that a named variable holds or starts.
    pub fn set_tracked(&mut self, name: &str, key: &Value, value: &Value) -> Result<(), Fault> {
        let value = value.to_item()?;
        Table::open(self.named(name)).map(|table| table.insert(key, value))
    }

    /// A second state for the same run, before any line. Later on, kernels keep memory that cannot be copied.
    pub fn fork(&self) -> Self {
        let variables =
            self.variables.iter().map(|variable| Variable(variable.0.clone(), variable.1.clone())).collect();
        Self {
            variables,
            names: self.names.clone(),
            member: self.member,
            others: self.others.clone(),
            guess: self.guess.clone(),
        }
    }

    /// The fields that the run has added to the program's metadata.
    pub fn metadata(&self, program: &Program) -> Vec<(String, String)> {
        let fields = program.members.get(self.member).map_or(program.metadata, |member| member.metadata);
        match fields.map(|id| self.variables[usize::from(id.0)].value()) {
            Some(Value::Table(fields)) => {
                fields.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The indexes of the cells that the rules have chosen to write, or None for all.
    pub fn kept_columns(&self, program: &Program) -> &Value<'static> {
        program.kept_columns.map_or(&Value::None, |id| self.variables[usize::from(id.0)].value())
    }

    /// The state of each member of the program, or this one if it has none.
    pub fn into_members(mut self, program: &Program) -> Vec<Self> {
        if program.members.is_empty() {
            return vec![self];
        }
        let own = |(member, ProgramMember { metadata, ends, .. }): (usize, &ProgramMember)| {
            self.enter(member);
            let names = std::mem::take(&mut self.names);
            let mut variables: Vec<Variable> = self.variables.iter().map(|_| Variable::default()).collect();
            for index in names.values().iter().copied().chain(metadata.map(|id| id.0.into())) {
                variables[index] = std::mem::take(&mut self.variables[index]);
            }
            let reached = ends.iter().filter(|(_, id)| self.variables[usize::from(id.0)].0.is_some());
            let mut guess = self.guess.clone();
            guess.headers = own_headers(&self.guess.headers, member).clone();
            guess.end = guess.end.max(reached.map(|&(end, _)| end).max());
            Self { variables, names, member, others: Vec::new(), guess }
        };
        program.members.iter().enumerate().map(own).collect()
    }

    /// Makes names those of this member.
    pub(crate) fn enter(&mut self, member: usize) {
        std::mem::swap(&mut self.names, &mut self.others[self.member]);
        self.member = member;
        std::mem::swap(&mut self.names, &mut self.others[member]);
    }

    /// The variable of a computed name.
    pub(crate) fn named(&mut self, name: &str) -> &mut Variable {
        let (place, is_new) = self.names.place(Key::new(&name.into()));
        if is_new {
            self.names.values_mut()[place] = self.variables.len();
            self.variables.push(Variable::default());
        }
        &mut self.variables[self.names.values()[place]]
    }
}

impl Variable {
    /// The value, which is None if the variable is unset.
    #[inline]
    pub(crate) fn value(&self) -> &Value<'static> {
        self.0.as_ref().unwrap_or(&Value::None)
    }

    /// Sets the variable. Text reuses the buffer of the text before it.
    #[inline]
    pub(crate) fn set(&mut self, value: &Value) {
        match (&mut self.0, value) {
            (Some(Value::Text(old)), Value::Text(new)) => new.as_ref().clone_into(old.to_mut()),
            (Some(Value::Float(old)), Value::Float(new)) => *old = *new,
            (old, _) => *old = Some(value.to_static()),
        }
    }

    /// The value, which `start` gives if it is unset or None.
    #[inline]
    pub(crate) fn or_start(&mut self, start: impl FnOnce() -> Value<'static>) -> &mut Value<'static> {
        let value = self.0.get_or_insert_default();
        if value.is_none() {
            *value = start();
        }
        value
    }

    /// The table that it holds or starts, for a kernel that keeps the table's digests true.
    pub(crate) fn table(&mut self) -> Result<&mut Table, Fault> {
        match self.or_start(|| Table::default().into()) {
            Value::Table(table) => Ok(Arc::make_mut(table).opened()),
            other => Err(Fault::misfit(other, "a table, so it has no keys")),
        }
    }
}

/// A kernel's own memory, in a variable that rules cannot name.
pub(crate) trait Private: Any + Send + Sync + Default {}

impl<T: Private> VariableView for T {
    const FALLIBLE: bool = false;

    fn open(variable: &mut Variable) -> Result<&mut Self, Fault> {
        match variable.or_start(|| Value::object(T::default())) {
            Value::Object(object) => Arc::get_mut(object).and_then(|object| object.downcast_mut()),
            _ => None,
        }
        .ok_or_else(|| Fault::new("state", "two functions of different kinds share one name"))
    }

    fn is_ready(variable: &Variable) -> bool {
        matches!(variable.value(), Value::Object(object) if object.is::<T>() && Arc::strong_count(object) == 1)
    }
}

impl VariableView for Variable {
    const FALLIBLE: bool = false;

    #[inline]
    fn open(variable: &mut Variable) -> Result<&mut Self, Fault> {
        Ok(variable)
    }

    #[inline]
    fn is_ready(_: &Variable) -> bool {
        true
    }

    #[inline(always)]
    fn keys(&self) -> Option<&KeyMap<impl Default>> {
        if let Value::Table(table) = self.value() { Some(&table.entries) } else { None }
    }
}

impl VariableView for Table {
    fn open(variable: &mut Variable) -> Result<&mut Self, Fault> {
        let table = variable.table()?;
        table.digests.forget();
        Ok(table)
    }

    #[inline]
    fn is_ready(variable: &Variable) -> bool {
        matches!(variable.value(), Value::Table(_))
    }

    #[inline(always)]
    fn keys(&self) -> Option<&KeyMap<impl Default>> {
        Some(&self.entries)
    }
}

impl VariableView for List {
    fn open(variable: &mut Variable) -> Result<&mut Self, Fault> {
        variable.0.get_or_insert_default().open_stack()
    }

    #[inline]
    fn is_ready(variable: &Variable) -> bool {
        matches!(variable.value(), Value::List(_))
    }
}

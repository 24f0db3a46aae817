//! Every function of the language, whether the VM declares it or the compiler does.

use std::collections::HashMap;
use std::sync::LazyLock;

use shardpath_vm::Role;
use shardpath_vm::functions::{self, Example, Function, Kinds, Naming};

use super::forms::{self, Form};

/// A function of the language.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    /// The title of its family.
    pub family: &'static str,
    /// Its name and its aliases.
    pub names: &'static [&'static str],
    /// What it does, in Markdown.
    pub doc: &'static str,
    /// A use of it.
    pub example: Example,
    pub(crate) body: Body,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Body {
    Kernel(&'static Function),
    Form(&'static Form),
}

/// What a function takes in one place.
#[derive(Debug, Clone, Copy)]
pub struct Takes {
    /// Its name in the signature.
    pub name: &'static str,
    /// What may be written.
    pub kinds: Kinds,
    /// How often.
    pub count: Count,
    pub(crate) timing: Timing,
}

/// How many arguments fill a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Count {
    /// Exactly one.
    One,
    /// One or none.
    Optional,
    /// Any number.
    Any,
}

/// When an argument is evaluated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    /// For its value, before the function runs.
    Before,
    /// When and if the function asks for it.
    OnDemand,
    /// For its vote, after the function has acted and only where it has.
    FollowUp,
}

impl Takes {
    pub(crate) const fn one(name: &'static str, kinds: Kinds) -> Self {
        Self { name, kinds, count: Count::One, timing: Timing::Before }
    }

    pub(crate) const fn optional(name: &'static str, kinds: Kinds) -> Self {
        Self { count: Count::Optional, ..Self::one(name, kinds) }
    }

    pub(crate) const fn any(name: &'static str, kinds: Kinds) -> Self {
        Self { count: Count::Any, ..Self::one(name, kinds) }
    }

    pub(crate) const fn follow_up(kinds: Kinds) -> Self {
        Self { timing: Timing::FollowUp, ..Self::optional("then", kinds) }
    }

    pub(crate) const fn on_demand(self) -> Self {
        Self { timing: Timing::OnDemand, ..self }
    }
}

impl Entry {
    /// Its places, in order.
    pub fn takes(&self) -> Vec<Takes> {
        let function = match self.body {
            Body::Form(form) => return form.takes.to_vec(),
            Body::Kernel(function) => function,
        };
        let name = matches!(function.variable, Naming::Argument).then_some(("name", Count::One));
        let params = (function.kernel.params)().into_iter().filter_map(|param| match param.role {
            Role::Argument => Some((param.name, Count::One)),
            Role::Optional => Some((param.name, Count::Optional)),
            Role::Rest => Some((param.name, Count::Any)),
            _ => None,
        });
        let places = name.into_iter().chain(params).chain(function.gathers.map(|_| ("more", Count::Any)));
        let kinds = |place: usize| function.accepts[place.min(function.accepts.len() - 1)];
        places.enumerate().map(|(place, (name, count))| Takes { count, ..Takes::one(name, kinds(place)) }).collect()
    }

    /// How it is called, such as `round(value, [places])`.
    pub fn signature(&self, name: &str) -> String {
        let places = self.takes().into_iter().map(|takes| match takes.count {
            Count::One => takes.name.to_owned(),
            Count::Optional => format!("[{}]", takes.name),
            Count::Any => format!("{}...", takes.name),
        });
        format!("{name}({})", places.collect::<Vec<_>>().join(", "))
    }

    pub(crate) fn acts_on_vote(&self) -> bool {
        match self.body {
            Body::Kernel(function) => function.acts_on_vote,
            Body::Form(form) => form.acts_on_vote,
        }
    }
}

/// All functions.
pub fn entries() -> impl Iterator<Item = Entry> {
    let kernels = functions::FAMILIES.iter().flat_map(|&(family, functions)| {
        functions.iter().map(move |function @ &Function { names, doc, example, .. }| Entry {
            family,
            names,
            doc,
            example,
            body: Body::Kernel(function),
        })
    });
    let forms = forms::FAMILIES.iter().flat_map(|&(family, forms)| {
        forms.iter().map(move |form @ &Form { names, doc, example, .. }| Entry {
            family,
            names,
            doc,
            example,
            body: Body::Form(form),
        })
    });
    kernels.chain(forms)
}

/// The function of this name.
pub fn find(name: &str) -> Option<Entry> {
    static BY_NAME: LazyLock<HashMap<&str, Entry>> =
        LazyLock::new(|| entries().flat_map(|entry| entry.names.iter().map(move |&name| (name, entry))).collect());
    BY_NAME.get(name).copied()
}

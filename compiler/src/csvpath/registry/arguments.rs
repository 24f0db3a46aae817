//! What a function takes.

/// What a function takes in one place.
#[derive(Debug, Clone, Copy)]
pub struct Takes {
    /// Its name in the signature.
    pub name: &'static str,
    /// What may be written.
    pub kinds: Kinds,
    /// How often.
    pub count: Arity,
    pub(crate) timing: Timing,
}

/// How many arguments fill a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arity {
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
        Self { name, kinds, count: Arity::One, timing: Timing::Before }
    }

    pub(crate) const fn optional(name: &'static str, kinds: Kinds) -> Self {
        Self { count: Arity::Optional, ..Self::one(name, kinds) }
    }

    pub(crate) const fn any(name: &'static str, kinds: Kinds) -> Self {
        Self { count: Arity::Any, ..Self::one(name, kinds) }
    }

    pub(crate) const fn follow_up(kinds: Kinds) -> Self {
        Self { timing: Timing::FollowUp, ..Self::optional("then", kinds) }
    }

    pub(crate) const fn on_demand(self) -> Self {
        Self { timing: Timing::OnDemand, ..self }
    }
}

/// What may be written as an argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    /// A string, a number or a regular expression.
    pub const LITERAL: Self = Self(1);
    /// `#name`
    pub const HEADER: Self = Self(2);
    /// `@name`
    pub const VARIABLE: Self = Self(4);
    /// A call.
    pub const FUNCTION: Self = Self(8);
    /// `$group.variables.name`
    pub const REFERENCE: Self = Self(16);
    /// `a == b`
    pub const EQUALITY: Self = Self(32);
    /// A header, a variable, a call or a reference.
    pub const COMPUTED: Self = Self::HEADER.or(Self::VARIABLE).or(Self::FUNCTION).or(Self::REFERENCE);
    /// Anything but an equality.
    pub const VALUE: Self = Self::COMPUTED.or(Self::LITERAL);
    /// A call or an equality.
    pub const CONDITION: Self = Self::FUNCTION.or(Self::EQUALITY);
    /// Anything.
    pub const ANY: Self = Self::VALUE.or(Self::EQUALITY);

    /// The kinds of both.
    #[must_use]
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// These kinds without the others.
    #[must_use]
    pub const fn but(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether all of `other` is among these.
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

//! Walking a csvpath's syntax tree.

use super::syntax::{Component, CsvPath, Expr, ExprKind, Name, Span, Term};

impl Expr {
    /// The expressions directly within it, in order.
    pub(crate) fn children(&self) -> impl DoubleEndedIterator<Item = &Expr> {
        let (list, pair): (&[Expr], [Option<&Expr>; 2]) = match &self.kind {
            ExprKind::Call(_, args) => (args, [None, None]),
            ExprKind::Equality(left, right) => (&[], [Some(left), Some(right)]),
            ExprKind::Assignment(_, right) => (&[], [None, Some(right)]),
            _ => (&[], [None, None]),
        };
        list.iter().chain(pair.into_iter().flatten())
    }

    /// It and all within it, in the order of the text.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.children().rev())))
    }

    /// The name of its header, variable or function.
    pub(crate) fn name(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Header(name) | ExprKind::Variable(name) => Some(name),
            ExprKind::Call(name, _) | ExprKind::Assignment(name, _) => Some(name),
            _ => None,
        }
    }

    /// Its name and arguments, if it calls a function by one of these names.
    pub(crate) fn call_of(&self, names: &[&str]) -> Option<(&Name, &[Expr])> {
        match &self.kind {
            ExprKind::Call(name, args) if names.contains(&name.text.as_str()) => Some((name, args)),
            _ => None,
        }
    }

    /// Its text, if it is a string or a regular expression.
    pub(crate) fn literal_text(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Term(Term::Text(text) | Term::Regex(text)) => Some(text),
            _ => None,
        }
    }
}

impl Component {
    /// Its condition, if it has one, and its action.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &Expr> {
        self.condition.iter().chain([&self.action])
    }

    /// Whether a mistake of syntax touches this stretch of it.
    pub(crate) fn doubts(&self, span: &Span) -> bool {
        self.damage.as_ref().is_some_and(|damage| damage.start <= span.end && span.start <= damage.end)
    }
}

impl CsvPath {
    /// Its identity, or else its position.
    pub(crate) fn id(&self, position: usize) -> String {
        self.identity.clone().unwrap_or_else(|| position.to_string())
    }

    /// The value of a field of the outer comments.
    pub(crate) fn field(&self, key: &str) -> Option<&str> {
        self.metadata.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// The text of the scan, in its brackets.
    pub(crate) fn scan_part<'s>(&self, source: &'s str) -> &'s str {
        let scan = &source[self.scan_span.clone()];
        &scan[scan.rfind('[').unwrap_or(0)..]
    }

    /// Every expression, in the order of the text.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.components.iter().flat_map(Component::roots).flat_map(Expr::descendants)
    }

    /// Whether the expression is a whole condition or action, and so is asked for nothing but its vote.
    pub(crate) fn is_root(&self, expr: &Expr) -> bool {
        self.components.iter().flat_map(Component::roots).any(|root| std::ptr::eq(root, expr))
    }

    /// Whether it calls a function by one of these names.
    pub(crate) fn calls(&self, names: &[&str]) -> bool {
        self.expressions().any(|expr| expr.call_of(names).is_some())
    }
}

impl Name {
    /// The index that a header's name is, if it is all digits.
    pub(crate) fn index(&self) -> Option<i64> {
        header_index(&self.text)
    }
}

/// The index that a header's name is, if it is all digits.
pub(crate) fn header_index(name: &str) -> Option<i64> {
    (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())).then(|| name.parse().unwrap_or(i64::MAX))
}

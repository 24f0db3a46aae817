//! What a csvpath makes of the columns of a table that is written: their types, their names and their order.

use std::collections::HashMap;

use shardpath_scalar::typed::{ColumnType, Tick};
use shardpath_vm::table::{ColumnRef, ColumnRules, ColumnStep, Declaration, EditValue, Spelling};

use super::functions::{SCHEMAS, type_of};
use super::lower::contributes_nothing;
use super::registry::{self, Gives, Implementation};
use super::syntax::{CsvPath, Expr, ExprKind, Name, Qualifier, Term};

/// How many variables a value is followed through.
const MAX_HOPS: usize = 3;
/// A variable that more calls set is text.
const MAX_SETTERS: usize = 16;

/// Each of the `paths` hands its lines to the next.
pub(super) fn column_rules(paths: &[&CsvPath]) -> ColumnRules {
    let mut rules = ColumnRules::default();
    for path in paths {
        let mut walk = Walk { setters: setters(path), rules: &mut rules };
        // Whether every line that is returned has been through the components so far.
        let mut is_certain = true;
        for component in &path.components {
            let is_required = is_certain && (!path.modes.or || path.components.len() == 1);
            let test = component.condition.as_ref().unwrap_or(&component.action);
            if is_required {
                walk.declare(test, component.condition.is_none());
            }
            let acts =
                component.condition.as_ref().is_none_or(|condition| is_required && !contributes_nothing(condition));
            component.condition.iter().for_each(|condition| walk.edit(condition, false));
            walk.edit(&component.action, is_certain && acts);
            is_certain &= component.roots().flat_map(Expr::descendants).all(|expr| expr.call_of(&["take"]).is_none());
        }
        rules.returns_failures = path.modes.no_matches;
    }
    rules
}

/// A variable, and the key in it.
type VariableName<'p> = (&'p str, Option<&'p str>);

fn variable_name(name: &Name) -> VariableName<'_> {
    (&name.text, name.label())
}

/// The values that each variable is given.
fn setters(path: &CsvPath) -> HashMap<VariableName<'_>, Vec<&Expr>> {
    let mut setters = HashMap::<_, Vec<_>>::new();
    for expr in path.expressions() {
        if let ExprKind::Assignment(name, value) = &expr.kind {
            setters.entry(variable_name(name)).or_default().push(&**value);
        } else if let Some((name, _)) = expr.call_of(&["counter", "sum", "min", "max"]) {
            setters.entry((name.label().unwrap_or(&name.text), None)).or_default().push(expr);
        }
    }
    setters
}

struct Walk<'p> {
    setters: HashMap<VariableName<'p>, Vec<&'p Expr>>,
    rules: &'p mut ColumnRules,
}

impl Walk<'_> {
    /// Notes the types in a test that every line is put to. A type that is not met is an error, whatever is made of
    /// its vote, unless an `and()` guards it or an `or()` offers something else.
    fn declare(&mut self, test: &Expr, must_hold: bool) {
        let ExprKind::Call(name, args) = &test.kind else { return };
        let is_blank_test = |arg: &&Expr| {
            let negated = || arg.call_of(&["not"]).is_some_and(|(_, args)| matches!(args[0].kind, ExprKind::Header(_)));
            arg.call_of(&["empty", "none"]).is_some() || negated()
        };
        match name.text.as_str() {
            "not" => self.declare(&args[0], false),
            "and" => {
                args.iter().take(if must_hold { usize::MAX } else { 1 }).for_each(|arg| self.declare(arg, must_hold))
            }
            "or" if let [only] = Vec::from_iter(args.iter().filter(|arg| !is_blank_test(arg)))[..] => {
                self.declare(only, false)
            }
            schema if SCHEMAS.contains(&schema) => {
                let mut seen = HashMap::<String, usize>::new();
                for (column, header) in args.iter().filter_map(|column| Some((column, subject(column)?))) {
                    let namesakes = seen.entry(header.to_lowercase()).or_default();
                    let place = match named(header) {
                        ColumnRef::Index(_) => ColumnRef::Digits(header.to_owned()),
                        _ => ColumnRef::Name(header.to_owned(), std::mem::replace(namesakes, *namesakes + 1)),
                    };
                    self.rules
                        .steps
                        .extend(declaration(column).map(|declaration| ColumnStep::Declare(place, declaration)));
                }
            }
            _ => {
                let declared = subject(test).map(named).zip(declaration(test));
                self.rules.steps.extend(declared.map(|(column, declaration)| ColumnStep::Declare(column, declaration)));
            }
        }
    }

    /// Notes the edits in an expression. That which it is itself may happen `always`.
    fn edit(&mut self, root: &Expr, always: bool) {
        for expr in root.descendants() {
            let ExprKind::Call(name, args) = &expr.kind else { continue };
            let (site, value) = (expr.span.start, |place: usize| self.value(&args[place], MAX_HOPS));
            let always = always && std::ptr::eq(expr, root) && !name.has(Qualifier::NotNone);
            let rename = |column, name: &Expr| Some(ColumnStep::Rename { site, column, name: literal(name)? });
            let steps: Vec<Option<ColumnStep>> = match (name.text.as_str(), &args[..]) {
                ("replace", [header, _]) => {
                    vec![column(header).map(|column| ColumnStep::Replace { site, column, value: value(1), always })]
                }
                ("append", [name, ..]) => {
                    vec![literal(name).map(|name| ColumnStep::Add { site, name, index: None, value: value(1) })]
                }
                ("insert", [index, name, _]) => {
                    let index = literal(index).and_then(|index| index.parse().ok());
                    vec![literal(name).map(|name| ColumnStep::Add { site, name, index, value: value(2) })]
                }
                ("rename", [_]) => {
                    self.rules.computes_names = true;
                    continue;
                }
                ("rename", [header, name]) => vec![column(header).and_then(|column| rename(column, name))],
                ("rename", names) => {
                    (0..).zip(names).map(|(index, name)| rename(ColumnRef::Index(index), name)).collect()
                }
                (call @ ("collect" | "remove"), headers) => {
                    let columns = headers.iter().filter_map(column).collect();
                    vec![Some(ColumnStep::Choose { columns, drops: call == "remove", always })]
                }
                ("reset_headers", _) => {
                    self.rules.resets_headers = true;
                    continue;
                }
                _ => continue,
            };
            self.rules.steps.extend(steps.into_iter().flatten());
        }
    }

    fn value(&self, expr: &Expr, hops: usize) -> EditValue {
        match &expr.kind {
            ExprKind::Header(name) => EditValue::Cell(named(&name.text)),
            ExprKind::Term(Term::Text(text)) if text.is_empty() => EditValue::Blank,
            ExprKind::Term(Term::Int(_)) => computed(ColumnType::INTEGER),
            ExprKind::Term(Term::Float(_)) => computed(ColumnType::FLOAT),
            ExprKind::Equality(..) => computed(ColumnType::Boolean),
            ExprKind::Variable(name) => {
                let setters = self.setters.get(&variable_name(name)).filter(|all| hops > 0 && all.len() <= MAX_SETTERS);
                let values = setters.into_iter().flatten().map(|value| self.value(value, hops - 1));
                values.reduce(either).unwrap_or(computed(ColumnType::Text))
            }
            ExprKind::Call(name, args) => match registry::find(&name.text).map(|it| (it.gives, it.implementation)) {
                Some((Gives::Nothing, _)) => EditValue::Blank,
                Some((Gives::Argument, _)) => self.value(&args[0], hops),
                Some((Gives::Parsed, _)) => {
                    EditValue::Computed(declaration(expr).unwrap_or(Declaration::TEXT), subject(expr).map(named))
                }
                Some((Gives::Integer, _)) => computed(ColumnType::INTEGER),
                Some((Gives::Float, _)) => computed(ColumnType::FLOAT),
                Some((Gives::Truth, _)) => computed(ColumnType::Boolean),
                Some((Gives::Instant, _)) => computed(ColumnType::Timestamp { tick: Tick::Microsecond, utc: true }),
                Some((_, Implementation::Kernel(kernel))) if kernel.gives_truths => computed(ColumnType::Boolean),
                _ => computed(ColumnType::Text),
            },
            _ => computed(ColumnType::Text),
        }
    }
}

fn computed(kind: ColumnType) -> EditValue {
    EditValue::Computed(Declaration { kind, spelling: Spelling::Everyday }, None)
}

/// What stands for a value that is one of two.
fn either(a: EditValue, b: EditValue) -> EditValue {
    match (&a, &b) {
        (EditValue::Blank, _) => b,
        (_, EditValue::Blank) => a,
        (EditValue::Computed(one, _), EditValue::Computed(other, _)) if one.kind == other.kind => a,
        (EditValue::Computed(one, _), EditValue::Computed(other, _))
            if one.kind.is_numeric() && other.kind.is_numeric() =>
        {
            computed(ColumnType::FLOAT)
        }
        _ => computed(ColumnType::Text),
    }
}

/// What a call says of its value, if it is a type. With a format that is computed, only the rules can read a cell.
fn declaration(call: &Expr) -> Option<Declaration> {
    let spelling = match call.call_of(&["date", "datetime"]).and_then(|(_, args)| args.get(1)) {
        Some(format) => Spelling::Format(format.literal_text()?.to_owned()),
        None => Spelling::Everyday,
    };
    Some(Declaration { kind: type_of(call)?, spelling })
}

/// The header whose cell a call takes first.
fn subject(call: &Expr) -> Option<&str> {
    let first = call.children().next()?;
    match &first.kind {
        ExprKind::Header(name) => Some(&name.text),
        _ => first.literal_text().filter(|_| call.call_of(&["boolean", "none"]).is_some()),
    }
}

fn named(header: &str) -> ColumnRef {
    header.parse().map_or_else(|_| ColumnRef::Name(header.to_owned(), 0), ColumnRef::Index)
}

/// The column that a header or a literal names.
fn column(arg: &Expr) -> Option<ColumnRef> {
    if let ExprKind::Header(name) = &arg.kind { Some(named(&name.text)) } else { literal(arg).as_deref().map(named) }
}

fn literal(arg: &Expr) -> Option<String> {
    match &arg.kind {
        ExprKind::Term(Term::Text(text) | Term::Regex(text)) => Some(text.clone()),
        ExprKind::Term(Term::Int(whole)) => Some(whole.to_string()),
        ExprKind::Term(Term::Float(float)) => Some(shardpath_vm::Value::Float(*float).to_string()),
        _ => None,
    }
}

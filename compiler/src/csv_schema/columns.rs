//! The types that a schema gives the columns of a table that is written.

use shardpath_scalar::typed::{ColumnType, Tick};
use shardpath_vm::table::{ColumnRef, ColumnStep, Declaration, Spelling};

use super::syntax::{ColumnCheck, DateForm, Expr, ExprKind, Schema};

/// `places` has for each column of the schema the index of its cell.
pub(super) fn steps(schema: &Schema, places: &[usize]) -> Vec<ColumnStep> {
    let binding = schema.columns.iter().zip(places).filter(|(column, _)| !column.match_is_false && !column.warning);
    let declared = binding.filter_map(|(column, &place)| Some((place, of_all(&column.rule)?)));
    declared.map(|(place, declaration)| ColumnStep::Declare(ColumnRef::Index(place as i64), declaration)).collect()
}

/// The type of a cell that passes all of these.
fn of_all(checks: &[Expr]) -> Option<Declaration> {
    checks.iter().filter_map(of_check).min_by_key(|declaration| declaration.kind != ColumnType::INTEGER)
}

fn of_check(expr: &Expr) -> Option<Declaration> {
    let kind = match &expr.kind {
        ExprKind::And(checks) | ExprKind::Group(checks) => return of_all(checks),
        ExprKind::Or(choices) => {
            let is_empty = |choice: &&Expr| matches!(&choice.kind, ExprKind::Check(None, check) if matches!(**check, ColumnCheck::Empty));
            let types = choices.iter().filter(|choice| !is_empty(choice)).map(of_check);
            return types.reduce(|a, b| a.filter(|a| Some(a) == b.as_ref()))?;
        }
        ExprKind::Check(None, check) => match **check {
            ColumnCheck::PositiveInteger => ColumnType::INTEGER,
            ColumnCheck::Range(..) => ColumnType::DECIMAL,
            ColumnCheck::Moment(DateForm::XDate, _) => ColumnType::Date,
            ColumnCheck::Moment(DateForm::XTime, _) => ColumnType::TIME,
            ColumnCheck::Moment(DateForm::XDateTime, _) => ColumnType::TIMESTAMP,
            ColumnCheck::Moment(DateForm::XDateTimeTz, _) => {
                ColumnType::Timestamp { tick: Tick::Microsecond, utc: true }
            }
            ColumnCheck::Moment(DateForm::UkDate, _) => {
                return Some(Declaration { kind: ColumnType::Date, spelling: Spelling::Format("%d/%m/%Y".into()) });
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(Declaration::standard(kind))
}

//! Why the ranges of a file cannot run apart, in words.

use shardpath_compiler::Unit;
use shardpath_vm::{Obstacle, ObstacleKind, VariableId};

use crate::places::Places;

/// Why the program cannot be split, and where.
pub fn describe_obstacle(Obstacle { cause, origin }: &Obstacle, unit: &Unit, places: &Places) -> String {
    let kept = |variable: VariableId| {
        unit.program.variables[usize::from(variable.0)]
            .as_ref()
            .map_or("what a function remembers".into(), |name| format!("@{name}"))
    };
    let cause = match *cause {
        ObstacleKind::Reads(variable) => format!("a line uses {} as the lines before it left it", kept(variable)),
        ObstacleKind::DoesNotMerge(variable) => format!("{} cannot be merged exactly from parts", kept(variable)),
        ObstacleKind::AnyVariable => "a rule may touch any variable".into(),
        ObstacleKind::WholeFile => "a rule reads the whole file at once".into(),
        ObstacleKind::WritesFile => "a rule writes a file".into(),
    };
    match places.excerpt(origin) {
        excerpt if excerpt.is_empty() => cause,
        excerpt => format!("{cause} (line {}: {excerpt})", places.line(origin)),
    }
}

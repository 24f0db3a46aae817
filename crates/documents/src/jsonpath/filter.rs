//! The conditions of `[?(...)]`.

use std::cmp::Ordering;

use shardpath_scalar::number::{self, Integer};
use shardpath_scalar::pattern::Pattern;

use super::Segments;
use crate::Error;
use shardpath_scalar::json::Json;

/// It holds for an item if the path selects something from it that passes the test.
#[derive(Debug)]
pub(super) struct Condition {
    pub path: Segments,
    pub test: Test,
}

#[derive(Debug)]
pub(super) enum Test {
    Exists,
    Matches(Box<Pattern>),
    Differs(Json<'static>),
    Compares(fn(Ordering) -> bool, Json<'static>),
}

impl Test {
    pub fn holds(&self, value: &Json) -> Result<bool, Error> {
        let (Self::Differs(literal) | Self::Compares(_, literal)) = self else {
            return match (self, value) {
                (Self::Matches(pattern), Json::Text(text)) => {
                    pattern.is_match(text).map_err(|limit| Error::new("limit", limit))
                }
                _ => Ok(matches!(self, Self::Exists)),
            };
        };
        let order = match (value, literal) {
            // Beside a whole number, text must spell one.
            (Json::Text(text), Json::Int(_)) => match number::plain_int(text) {
                Some(whole) => compare(&Json::Int(whole), literal),
                None => return Ok(false),
            },
            _ => compare(value, literal),
        };
        Ok(match self {
            Self::Compares(wanted, _) => order.is_some_and(wanted),
            _ => order != Some(Ordering::Equal),
        })
    }
}

/// Values of different kinds have no order.
fn compare(a: &Json, b: &Json) -> Option<Ordering> {
    match (a, b) {
        (Json::Text(a), Json::Text(b)) => Some(a.cmp(b)),
        (Json::Null, Json::Null) => Some(Ordering::Equal),
        (Json::Int(Integer::Small(a)), Json::Int(Integer::Small(b))) => Some(a.cmp(b)),
        (Json::Int(Integer::Big(a)), Json::Int(Integer::Big(b))) => Some(a.cmp(b)),
        _ => a.to_float()?.partial_cmp(&b.to_float()?),
    }
}

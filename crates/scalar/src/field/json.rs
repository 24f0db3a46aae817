//! Cells that hold JSON, and points on the earth.

use std::fmt::Write;

use super::NumberSpelling;
use crate::json::{self, Json};
use crate::number::Integer;

/// What the JSON in a cell must be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JsonKind {
    /// Any object.
    Object,
    /// Any array.
    Array,
    /// `[lon, lat]`
    PointArray,
    /// `{"lon": …, "lat": …}`
    PointObject,
    /// A geometry, a feature or a collection of GeoJSON.
    GeoJson,
    /// A topology of TopoJSON.
    TopoJson,
}

impl JsonKind {
    pub(super) fn read(self, cell: &str, nesting_limit: usize) -> Option<Json<'_>> {
        json::parse(cell, nesting_limit).ok().filter(|value| match self {
            Self::Object => is_object(value),
            Self::Array => matches!(value, Json::List(_)),
            Self::PointArray | Self::PointObject => self.write_point(value, &mut String::new()).is_some(),
            Self::GeoJson => match type_of(value) {
                Some("Feature") => is_feature(value),
                Some("FeatureCollection") => are_all(member(value, "features"), 0, is_feature),
                _ => is_geometry(value),
            },
            Self::TopoJson => {
                type_of(value) == Some("Topology")
                    && member(value, "objects").is_some_and(|all| is_object(all) && all.children().all(is_object))
                    && are_all(member(value, "arcs"), 0, |arc| are_all(Some(arc), 2, is_position))
            }
        })
    }

    pub(super) fn write_value(self, cell: &str, nesting_limit: usize, out: &mut String) -> Option<()> {
        let value = self.read(cell, nesting_limit)?;
        match self {
            Self::PointArray | Self::PointObject => self.write_point(&value, out),
            _ => write_canonical(&value, out),
        }
    }

    fn write_point(self, value: &Json, out: &mut String) -> Option<()> {
        let [lon, lat] = match (self, value) {
            (Self::PointArray, Json::List(items)) if items.len() == 2 => [&items[0], &items[1]],
            (Self::PointObject, Json::Map(members)) if members.len() == 2 => {
                [member(value, "lon")?, member(value, "lat")?]
            }
            _ => return None,
        };
        // Version 1 of Table Schema has them in quotes.
        let spelt = |part: &Json| if let Json::Text(text) = part { Some(text.to_string()) } else { digits(part) };
        write_point(&spelt(lon)?, &spelt(lat)?, out)
    }
}

pub(super) fn write_point(lon: &str, lat: &str, out: &mut String) -> Option<()> {
    [(lon, 180.0), (lat, 90.0)].into_iter().try_for_each(|(degrees, most)| {
        let start = out.len();
        NumberSpelling::default().write_value(degrees, false, out)?;
        (out[start..].parse::<f64>().ok()?.abs() <= most).then(|| out.push(','))
    })
}

fn digits(number: &Json) -> Option<String> {
    match number {
        Json::Int(Integer::Small(whole)) => Some(whole.to_string()),
        Json::Int(Integer::Big(whole)) => Some(whole.to_string()),
        Json::Float(float) => Some(format!("{float:e}")),
        _ => None,
    }
}

/// Values that are equal get one text, whatever the order of their keys and the spelling of their numbers.
fn write_canonical(value: &Json, out: &mut String) -> Option<()> {
    match value {
        Json::Null => out.push_str("null"),
        Json::Bool(truth) => out.push_str(if *truth { "true" } else { "false" }),
        Json::Int(_) | Json::Float(_) => NumberSpelling::default().write_value(&digits(value)?, false, out)?,
        Json::Text(text) => write_json_string(text, out),
        Json::List(items) => {
            out.push('[');
            items.iter().try_for_each(|item| write_canonical(item, out))?;
            out.push(']');
        }
        Json::Map(members) => {
            let mut members = Vec::from_iter(members);
            members.sort_by_key(|&(key, _)| key);
            out.push('{');
            for (key, value) in members {
                write_json_string(key, out);
                write_canonical(value, out)?;
            }
            out.push('}');
        }
    }
    out.push(',');
    Some(())
}

/// Appends a text as a string of JSON.
pub fn write_json_string(text: &str, out: &mut String) {
    out.push('"');
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        out.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            byte @ (b'"' | b'\\') => out.extend(['\\', byte.into()]),
            control => _ = write!(out, "\\u{control:04x}"),
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.push('"');
}

fn member<'j, 't>(value: &'j Json<'t>, name: &str) -> Option<&'j Json<'t>> {
    let Json::Map(members) = value else { return None };
    members.iter().find_map(|(key, value)| (key == name).then_some(value))
}

fn type_of<'j>(value: &'j Json) -> Option<&'j str> {
    if let Json::Text(name) = member(value, "type")? { Some(name) } else { None }
}

fn is_object(value: &Json) -> bool {
    matches!(value, Json::Map(_))
}

/// Whether it is an array of at least so many items, which all pass.
fn are_all(value: Option<&Json>, least: usize, passes: impl Fn(&Json) -> bool) -> bool {
    matches!(value, Some(Json::List(items)) if items.len() >= least && items.iter().all(passes))
}

fn is_position(value: &Json) -> bool {
    are_all(Some(value), 2, |part| matches!(part, Json::Int(_) | Json::Float(_)))
}

fn is_feature(value: &Json) -> bool {
    let is_null_or =
        |name, passes: fn(&Json) -> bool| member(value, name).is_some_and(|it| *it == Json::Null || passes(it));
    type_of(value) == Some("Feature") && is_null_or("geometry", is_geometry) && is_null_or("properties", is_object)
}

fn is_geometry(value: &Json) -> bool {
    let is_line = |line: &Json| are_all(Some(line), 2, is_position);
    let is_polygon = |rings: &Json| are_all(Some(rings), 0, |ring| are_all(Some(ring), 4, is_position));
    let coordinates = member(value, "coordinates");
    match type_of(value) {
        Some("Point") => coordinates.is_some_and(is_position),
        Some("MultiPoint") => are_all(coordinates, 0, is_position),
        Some("LineString") => coordinates.is_some_and(is_line),
        Some("MultiLineString") => are_all(coordinates, 0, is_line),
        Some("Polygon") => coordinates.is_some_and(is_polygon),
        Some("MultiPolygon") => are_all(coordinates, 0, is_polygon),
        Some("GeometryCollection") => are_all(member(value, "geometries"), 0, is_geometry),
        _ => false,
    }
}

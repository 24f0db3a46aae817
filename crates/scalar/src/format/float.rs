//! The digits of a float in each notation.

use std::iter::repeat_n;

use super::Spec;
use crate::number::{rounded_units, write_exponent, write_float};
use crate::text::write_arguments;

const DEFAULT_PRECISION: usize = 6;

impl Spec {
    /// Appends a number that has no sign, in lower case and without groups or padding.
    pub(super) fn write_magnitude(&self, number: f64, out: &mut String) {
        let start = out.len();
        let number = if self.kind == Some('%') { number * 100.0 } else { number };
        let precision = self.precision.unwrap_or(DEFAULT_PRECISION);
        match self.kind {
            _ if !number.is_finite() => write_float(number, out),
            None if self.precision.is_none() => write_float(number, out),
            Some('f' | 'F' | '%') => write_fixed(number, precision, out),
            Some('e' | 'E') => write_exponent(write_mantissa(number, precision, out), out),
            _ => self.write_general(number, precision.max(1), out),
        }
        if self.alternate && number.is_finite() && !out[start..].contains('.') {
            out.insert(out[start..].find('e').map_or(out.len(), |at| start + at), '.');
        }
        if self.kind == Some('%') {
            out.push('%');
        }
    }

    /// Appends `significant` digits, with an exponent only if the number is very small or they do not reach its point.
    fn write_general(&self, number: f64, significant: usize, out: &mut String) {
        let start = out.len();
        let exponent = write_mantissa(number, significant - 1, out);
        // Without a type, fixed notation always shows a digit after the point.
        let least_places = i32::from(self.kind.is_none());
        let places = significant as i32 - 1 - exponent;
        let is_fixed = exponent >= -4 && places >= least_places;
        if is_fixed {
            out.truncate(start);
            write_fixed(number, places as usize, out);
        }
        if !self.alternate && out[start..].contains('.') {
            out.truncate(out.trim_end_matches('0').trim_end_matches('.').len());
            if is_fixed && least_places > 0 && !out[start..].contains('.') {
                out.push_str(".0");
            }
        }
        if !is_fixed {
            write_exponent(exponent, out);
        }
    }
}

fn write_fixed(number: f64, places: usize, out: &mut String) {
    let Some(units) = rounded_units(number, places as i64) else {
        return write_arguments(format_args!("{number:.places$}"), out);
    };
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(units as i64);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    out.push_str(if whole.is_empty() { "0" } else { whole });
    if places > 0 {
        out.push('.');
        out.extend(repeat_n('0', places - fraction.len()));
        out.push_str(fraction);
    }
}

/// Appends the digits of scientific notation, and returns the exponent that goes with them.
fn write_mantissa(number: f64, places: usize, out: &mut String) -> i32 {
    write_arguments(format_args!("{number:.places$e}"), out);
    let (before, exponent) = out.rsplit_once('e').expect("an exponent was just written");
    let exponent = exponent.parse().expect("an exponent is a small number");
    out.truncate(before.len());
    exponent
}

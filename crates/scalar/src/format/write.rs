//! Writing values to a spec: signs, groups of digits and padding.

use std::fmt::{Binary, Display, LowerHex, Octal};
use std::iter::repeat_n;

use num_bigint::Sign;
use num_traits::ToPrimitive;

use super::FormatError;
use super::spec::{Align, Spec};
use crate::number::Integer;
use crate::text::{char_count, prefix, write_arguments};

impl Spec {
    /// Appends Python's `format(text, spec)`.
    ///
    /// # Errors
    /// If the spec is one for numbers. Nothing is appended then.
    pub fn write_text(&self, text: &str, out: &mut String) -> Result<(), FormatError> {
        let after_sign = (self.align == Some(Align::AfterSign)).then_some('=');
        let kind = self.kind.filter(|&kind| kind != 's');
        refuse("text", [kind, self.sign, self.zero_option(), self.alternate_option(), self.separator, after_sign])?;
        let text = self.precision.map_or(text, |chars| prefix(text, chars));
        self.pad(self.align.unwrap_or(Align::Left), char_count(text), out, |out| out.push_str(text));
        Ok(())
    }

    /// Appends Python's `format(number, spec)` for an `int`.
    ///
    /// # Errors
    /// If the spec does not suit whole numbers, or this one is out of its range. Nothing is appended then.
    pub fn write_int(&self, number: &Integer, out: &mut String) -> Result<(), FormatError> {
        if let Some(kind @ ('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%')) = self.kind {
            let float = match number {
                Integer::Small(small) => Some(*small as f64),
                Integer::Big(big) => big.to_f64().filter(|float| float.is_finite()),
            };
            return self.write_float(float.ok_or(FormatError::OutOfRange(kind))?, out);
        }
        let kind = self.kind.filter(|&kind| kind == 's');
        refuse("a whole number", [kind, self.precision.map(|_| '.'), self.zero_option()])?;
        match number {
            _ if self.kind == Some('c') => return self.write_character(number, out),
            Integer::Small(small) => self.write_whole(*small < 0, small.unsigned_abs(), out),
            Integer::Big(big) => self.write_whole(big.sign() == Sign::Minus, big.magnitude(), out),
        }
        Ok(())
    }

    /// Appends Python's `format(number, spec)` for a `float`.
    ///
    /// # Errors
    /// If the spec is one for text or whole numbers. Nothing is appended then.
    pub fn write_float(&self, number: f64, out: &mut String) -> Result<(), FormatError> {
        refuse("a float", [self.kind.filter(|kind| matches!(kind, 's' | 'b' | 'c' | 'd' | 'o' | 'x' | 'X'))])?;
        let start = out.len();
        self.write_magnitude(number.abs(), out);
        let body = &out[start..];
        let digits = body.bytes().take_while(u8::is_ascii_digit).count();
        let loses_sign = self.unsigned_zero && digits > 0 && !body.contains(|digit| matches!(digit, '1'..='9'));
        let negative = number.is_sign_negative() && !number.is_nan() && !loses_sign;
        self.lay_out(Magnitude { start, digits, negative, base_prefix: "" }, out);
        Ok(())
    }

    fn write_whole(&self, negative: bool, magnitude: impl Display + Binary + Octal + LowerHex, out: &mut String) {
        let start = out.len();
        let (base_prefix, digits) = match self.kind {
            Some('b') => ("0b", format_args!("{magnitude:b}")),
            Some('o') => ("0o", format_args!("{magnitude:o}")),
            Some('x') => ("0x", format_args!("{magnitude:x}")),
            Some('X') => ("0X", format_args!("{magnitude:x}")),
            _ => ("", format_args!("{magnitude}")),
        };
        write_arguments(digits, out);
        let base_prefix = if self.alternate { base_prefix } else { "" };
        self.lay_out(Magnitude { start, digits: out.len() - start, negative, base_prefix }, out);
    }

    fn write_character(&self, number: &Integer, out: &mut String) -> Result<(), FormatError> {
        refuse("a character", [self.sign, self.alternate_option()])?;
        let character = match number {
            Integer::Small(code) => u32::try_from(*code).ok().and_then(char::from_u32),
            Integer::Big(_) => None,
        };
        let character = character.ok_or(FormatError::OutOfRange('c'))?;
        self.pad(self.align.unwrap_or(Align::Right), 1, out, |out| out.push(character));
        Ok(())
    }

    /// Replaces the draft by the finished number. The end of `out` serves as scratch space, which saves an allocation.
    fn lay_out(&self, draft: Magnitude, out: &mut String) {
        let Magnitude { start, digits, negative, base_prefix } = draft;
        if matches!(self.kind, Some('X' | 'E' | 'F' | 'G')) {
            out[start..].make_ascii_uppercase();
        }
        let end = out.len();
        let sign = if negative { Some('-') } else { self.sign.filter(|&sign| sign != '-') };
        let others = usize::from(sign.is_some()) + base_prefix.len() + (end - start - digits);
        let align = self.align.unwrap_or(if self.zero_padded { Align::AfterSign } else { Align::Right });

        // Zeros after the sign are grouped like the digits, and a separator never comes first.
        let group = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        let separator = self.separator.filter(|_| digits > 0);
        let mut places = digits;
        if separator.is_some() && align == Align::AfterSign && self.fill() == '0' {
            let room = self.width.saturating_sub(others + 1);
            places = places.max(room + 1 - room / (group + 1));
        }
        let length = others + places + separator.map_or(0, |_| (places - 1) / group);

        let write_sign = |out: &mut String| {
            out.extend(sign);
            out.push_str(base_prefix);
        };
        if align == Align::AfterSign {
            write_sign(out);
        }
        self.pad(align, length, out, |out| {
            if align != Align::AfterSign {
                write_sign(out);
            }
            let Some(separator) = separator else { return out.extend_from_within(start..end) };
            for place in (0..places).rev() {
                out.push(if place < digits { out.as_bytes()[start + digits - 1 - place].into() } else { '0' });
                if place > 0 && place % group == 0 {
                    out.push(separator);
                }
            }
            out.extend_from_within(start + digits..end);
        });
        out.drain(start..end);
    }

    /// Fills up to the width around the `length` characters of a value.
    fn pad(&self, align: Align, length: usize, out: &mut String, write: impl FnOnce(&mut String)) {
        let padding = self.width.saturating_sub(length);
        let before = match align {
            Align::Left => 0,
            Align::Centre => padding / 2,
            Align::Right | Align::AfterSign => padding,
        };
        out.extend(repeat_n(self.fill(), before));
        write(out);
        out.extend(repeat_n(self.fill(), padding - before));
    }

    fn fill(&self) -> char {
        self.fill.unwrap_or(if self.zero_padded { '0' } else { ' ' })
    }

    fn zero_option(&self) -> Option<char> {
        self.unsigned_zero.then_some('z')
    }

    fn alternate_option(&self) -> Option<char> {
        self.alternate.then_some('#')
    }
}

/// A number's magnitude, in ASCII, from `start` to the end of the output.
struct Magnitude {
    start: usize,
    /// The number of digits before the point, the exponent or the end.
    digits: usize,
    negative: bool,
    base_prefix: &'static str,
}

/// Fails on the first of the options that is present.
fn refuse<const N: usize>(value: &'static str, options: [Option<char>; N]) -> Result<(), FormatError> {
    options.into_iter().flatten().next().map_or(Ok(()), |option| Err(FormatError::Unsuited { option, value }))
}

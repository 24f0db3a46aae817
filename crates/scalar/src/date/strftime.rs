//! Writing a date by a format, as Python does through the GNU C library's `strftime`.

use std::iter::repeat_n;

use super::names::{MONTHS, SHORT, WEEKDAYS};
use super::{DateFormatError, DateTime, leading_digits, value_of, write_digits, write_offset};

const MAX_WIDTH: usize = 1024;

/// A compiled `strftime` format. An unknown directive is written as it stands.
#[derive(Clone, Debug)]
pub struct Strftime {
    items: Vec<WriteItem>,
}

#[derive(Clone, Debug)]
enum WriteItem {
    Literal(String),
    Number { value: fn(DateTime) -> i64, digits: usize, padding: char, width: usize, fill: char },
    Text { text: TextDirective, case: Option<Case>, width: usize, fill: char },
}

#[derive(Clone, Debug)]
enum TextDirective {
    Name(fn(DateTime) -> &'static str),
    Compound(Strftime),
    Fixed(String),
    Microsecond,
    Offset,
}

#[derive(Clone, Copy, Debug)]
enum Case {
    Upper,
    Lower,
}

impl Strftime {
    /// Refuses only a field width above 1024.
    pub fn new(format: &str) -> Result<Strftime, DateFormatError> {
        let mut items = Vec::new();
        let mut rest = format;
        while !rest.is_empty() {
            let literal = rest.find('%').unwrap_or(rest.len());
            let (item, length) =
                if literal > 0 { (WriteItem::Literal(rest[..literal].into()), literal) } else { directive(rest)? };
            items.push(item);
            rest = &rest[length..];
        }
        Ok(Strftime { items })
    }

    /// Appends `time` in this format.
    pub fn write(&self, time: DateTime, out: &mut String) {
        for item in &self.items {
            match item {
                WriteItem::Literal(text) => out.push_str(text),
                &WriteItem::Number { value, digits, padding, width, fill } => {
                    let mut buffer = itoa::Buffer::new();
                    let number = buffer.format(value(time));
                    out.extend(repeat_n(fill, width.saturating_sub(digits.max(number.len()))));
                    out.extend(repeat_n(padding, digits.saturating_sub(number.len())));
                    out.push_str(number);
                }
                WriteItem::Text { text, case, width, fill } => {
                    let start = out.len();
                    text.write(time, out);
                    match case {
                        Some(Case::Upper) => out[start..].make_ascii_uppercase(),
                        Some(Case::Lower) => out[start..].make_ascii_lowercase(),
                        None => {}
                    }
                    (out[start..].chars().count()..*width).for_each(|_| out.insert(start, *fill));
                }
            }
        }
    }
}

impl TextDirective {
    fn write(&self, time: DateTime, out: &mut String) {
        match self {
            TextDirective::Name(name) => out.push_str(name(time)),
            TextDirective::Compound(format) => format.write(time, out),
            TextDirective::Fixed(text) => out.push_str(text),
            TextDirective::Microsecond => write_digits::<6>(time.microsecond(), out),
            TextDirective::Offset => time.offset.into_iter().for_each(|offset| write_offset(offset, "", out)),
        }
    }
}

/// Compiles the `%[flags][width][E|O]letter` that `format` begins with, and gives its length.
fn directive(format: &str) -> Result<(WriteItem, usize), DateFormatError> {
    let after_flags = format[1..].trim_start_matches(['_', '-', '0', '^', '#']);
    let flags = &format[1..format.len() - after_flags.len()];
    let (width, after_width) = after_flags.split_at(leading_digits(after_flags.as_bytes()));
    let width = value_of(width.as_bytes()) as usize;
    if width > MAX_WIDTH {
        return Err(DateFormatError(format!("a field of a date format is at most {MAX_WIDTH} wide")));
    }
    let mut chars = after_width.strip_prefix(['E', 'O']).unwrap_or(after_width).chars();
    let letter = chars.next().filter(|&letter| match after_width.as_bytes()[0] {
        b'E' => "cCxXyYnpPrRstTuzZ%".contains(letter),
        b'O' => !"aAcDFxXY".contains(letter),
        _ => true,
    });
    let source = &format[..format.len() - chars.as_str().len()];
    let pad_flag = flags.chars().rfind(|flag| "_-0".contains(*flag));
    let fill = if pad_flag == Some('0') { '0' } else { ' ' };

    if let Some((value, digits, usual_padding)) = letter.and_then(number) {
        let (digits, padding) = match pad_flag {
            Some('-') => (0, ' '),
            Some(_) => (digits.max(width), fill),
            None => (digits.max(width), usual_padding),
        };
        return Ok((WriteItem::Number { value, digits, padding, width, fill }, source.len()));
    }
    let text = match source {
        // Python fills these in itself, and only when they are written plainly.
        "%f" => TextDirective::Microsecond,
        "%z" => TextDirective::Offset,
        "%Z" => TextDirective::Name(|time| if time.offset == Some(0) { "UTC" } else { "" }),
        _ => letter.and_then(text).unwrap_or_else(|| TextDirective::Fixed(source.into())),
    };
    let case = match (letter, flags.contains('#')) {
        (Some('P'), _) | (Some('p'), true) => Some(Case::Lower),
        (Some('a' | 'A' | 'b' | 'B' | 'h'), true) => Some(Case::Upper),
        _ => flags.contains('^').then_some(Case::Upper),
    };
    Ok((WriteItem::Text { text, case, width: if letter == Some('z') { 0 } else { width }, fill }, source.len()))
}

/// A numeric directive's value, usual number of digits and usual padding.
type NumericDirective = (fn(DateTime) -> i64, usize, char);

fn number(letter: char) -> Option<NumericDirective> {
    fn week(time: DateTime, days_into_week: i8) -> i64 {
        (i64::from(time.civil.day_of_year()) + 6 - i64::from(days_into_week)) / 7
    }
    let value: fn(DateTime) -> i64 = match letter {
        'Y' => |time| time.civil.year().into(),
        'y' => |time| (time.civil.year() % 100).into(),
        'C' => |time| (time.civil.year() / 100).into(),
        'G' => |time| time.civil.iso_week_date().year().into(),
        'g' => |time| (time.civil.iso_week_date().year() % 100).into(),
        'V' => |time| time.civil.iso_week_date().week().into(),
        'U' => |time| week(time, time.civil.weekday().to_sunday_zero_offset()),
        'W' => |time| week(time, time.civil.weekday().to_monday_zero_offset()),
        'm' => |time| time.civil.month().into(),
        'd' | 'e' => |time| time.civil.day().into(),
        'j' => |time| time.civil.day_of_year().into(),
        'u' => |time| time.civil.weekday().to_monday_one_offset().into(),
        'w' => |time| time.civil.weekday().to_sunday_zero_offset().into(),
        'H' | 'k' => |time| time.civil.hour().into(),
        'I' | 'l' => |time| ((time.civil.hour() + 11) % 12 + 1).into(),
        'M' => |time| time.civil.minute().into(),
        'S' => |time| time.civil.second().into(),
        's' => |time| time.instant().div_euclid(1_000_000),
        _ => return None,
    };
    let digits = match letter {
        'Y' | 'C' | 'G' | 'u' | 'w' | 's' => 1,
        'j' => 3,
        _ => 2,
    };
    Some((value, digits, if "ekls".contains(letter) { ' ' } else { '0' }))
}

fn text(letter: char) -> Option<TextDirective> {
    fn month(time: DateTime) -> &'static str {
        MONTHS[time.civil.month() as usize - 1]
    }
    fn weekday(time: DateTime) -> &'static str {
        WEEKDAYS[time.civil.weekday().to_monday_zero_offset() as usize]
    }
    let compound = |format| Strftime::new(format).ok().map(TextDirective::Compound);
    Some(match letter {
        'B' => TextDirective::Name(month),
        'b' | 'h' => TextDirective::Name(|time| &month(time)[..SHORT]),
        'A' => TextDirective::Name(weekday),
        'a' => TextDirective::Name(|time| &weekday(time)[..SHORT]),
        'p' | 'P' => TextDirective::Name(|time| if time.civil.hour() < 12 { "AM" } else { "PM" }),
        'c' => compound("%a %b %e %H:%M:%S %Y")?,
        'D' | 'x' => compound("%m/%d/%y")?,
        'F' => compound("%Y-%m-%d")?,
        'T' | 'X' => compound("%H:%M:%S")?,
        'R' => compound("%H:%M")?,
        'r' => compound("%I:%M:%S %p")?,
        'n' => TextDirective::Fixed("\n".into()),
        't' => TextDirective::Fixed("\t".into()),
        '%' => TextDirective::Fixed("%".into()),
        'z' | 'Z' => TextDirective::Fixed(String::new()),
        _ => return None,
    })
}

//! What a cell's number format shows of its value.

use calamine::Style;

/// How much of a time of day, or of a duration, is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    Seconds,
    Milliseconds,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shown {
    Number,
    /// A code, whose digits fill these zeros from the right. Hyphens may stand between them.
    Digits(String),
    Date,
    Time(Clock),
    DateAndTime(Clock),
    /// Hours that may be more than a day's.
    Elapsed(Clock),
}

impl Shown {
    pub fn by_style(style: &Style) -> Self {
        let Some(format) = &style.number_format else { return Self::Number };
        // The East Asian and Thai built-in formats come without a code, unless the workbook gives them one.
        match format.format_id.filter(|_| format.format_code == "General") {
            Some(32 | 33 | 75 | 76 | 78) => Self::Time(Clock::Seconds),
            Some(27..=36 | 50..=58 | 71..=74 | 81) => Self::Date,
            Some(77) => Self::DateAndTime(Clock::Seconds),
            Some(79) => Self::Elapsed(Clock::Seconds),
            Some(80) => Self::Time(Clock::Milliseconds),
            _ => Self::by_code(&format.format_code),
        }
    }

    fn by_code(code: &str) -> Self {
        let Section { symbols, shape, is_elapsed } = Section::first_of(&code.to_ascii_lowercase());
        let symbols = symbols.replace("general", "0").replace("am/pm", "h").replace("a/p", "h");
        let clock =
            if symbols.contains("s.0") || symbols.contains("s,0") { Clock::Milliseconds } else { Clock::Seconds };
        let has_digits = clock == Clock::Seconds && symbols.contains(['0', '#', '?', '@']);
        let has_time = symbols.contains(['h', 's']);
        // Beside hours or seconds, `m` and `mm` are minutes. `e`, `g` and `b` are the years of other calendars.
        let has_date = symbols.contains(['y', 'd', 'e', 'g', 'b'])
            || symbols.contains("aaa")
            || symbols.contains(if has_time { "mmm" } else { "m" });
        match (has_date, has_time) {
            _ if is_elapsed => Self::Elapsed(clock),
            _ if shape.split('-').all(|zeros| !zeros.is_empty() && zeros.bytes().all(|zero| zero == b'0')) => {
                Self::Digits(shape)
            }
            _ if has_digits => Self::Number,
            (true, true) => Self::DateAndTime(clock),
            (true, false) => Self::Date,
            (false, true) => Self::Time(clock),
            (false, false) => Self::Number,
        }
    }
}

/// The part of a format's code that is for positive numbers, without its colours, locales and spacing.
#[derive(Default)]
struct Section {
    /// The characters that are not marked as literal text.
    symbols: String,
    /// Those and the literal text.
    shape: String,
    is_elapsed: bool,
}

impl Section {
    fn first_of(code: &str) -> Self {
        let (mut section, mut letters) = (Self::default(), code.chars());
        while let Some(letter) = letters.next() {
            match letter {
                ';' => break,
                '_' | '*' => _ = letters.next(),
                '\\' => section.shape.extend(letters.next()),
                '"' => section.shape.extend(letters.by_ref().take_while(|&letter| letter != '"')),
                '[' => {
                    let inside: String = letters.by_ref().take_while(|&letter| letter != ']').collect();
                    if matches!(inside.as_str(), "h" | "hh" | "m" | "mm" | "s" | "ss") {
                        section.is_elapsed = true;
                        section.symbols += &inside;
                    }
                }
                _ => {
                    section.symbols.push(letter);
                    section.shape.push(letter);
                }
            }
        }
        section
    }
}

#[cfg(test)]
mod tests {
    use super::Clock::{Milliseconds, Seconds};
    use super::*;

    #[test]
    fn a_code_is_told_by_its_symbols() {
        for (code, shown) in [
            ("DD.MM.YYYY", Shown::Date),
            ("mmmm", Shown::Date),
            ("mm", Shown::Date),
            ("[$-F800]dddd", Shown::Date),
            (r#"[$-411]ggge"年""#, Shown::Date),
            (r#"yyyy "hours" \s_h;hh"#, Shown::Date),
            ("[Red]h:mm AM/PM", Shown::Time(Seconds)),
            ("mm:ss.0", Shown::Time(Milliseconds)),
            ("mmm h:mm", Shown::DateAndTime(Seconds)),
            ("yyyy-mm-dd hh:mm:ss.000", Shown::DateAndTime(Milliseconds)),
            ("[h]:mm", Shown::Elapsed(Seconds)),
            ("[ss].00", Shown::Elapsed(Milliseconds)),
            ("[$-409]00000;@", Shown::Digits("00000".into())),
            (r"00000\-0000", Shown::Digits("00000-0000".into())),
            (r#"0.0 "days""#, Shown::Number),
            ("#,##0.00 USD", Shown::Number),
            ("0.00E+00", Shown::Number),
            ("00%", Shown::Number),
            ("General", Shown::Number),
            ("@", Shown::Number),
            ("", Shown::Number),
        ] {
            assert_eq!(Shown::by_code(code), shown, "{code}");
        }
    }
}

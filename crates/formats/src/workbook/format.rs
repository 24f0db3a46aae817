//! What a cell's number format shows of its value.

use std::collections::HashMap;

/// How much of a time of day, or of a duration, is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Seconds,
    Milliseconds,
}

impl Precision {
    /// The least that shows all of so many milliseconds.
    pub fn of(millis: i64) -> Self {
        if millis % 1000 == 0 { Self::Seconds } else { Self::Milliseconds }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Appearance {
    Number,
    /// A code, whose digits fill these zeros from the right. Hyphens may stand between them.
    Digits(String),
    Date,
    Time(Precision),
    DateAndTime(Precision),
    /// Hours that may be more than a day's.
    Elapsed(Precision),
}

impl Appearance {
    /// What styles with these `ids` of formats show, in a workbook that has these `codes` of its own.
    pub fn of_styles(ids: &[u32], codes: &HashMap<u32, String>) -> Vec<Self> {
        ids.iter().map(|id| codes.get(id).map_or_else(|| Self::built_in(*id), |code| Self::by_code(code))).collect()
    }

    /// The ids are those of ECMA-376, with the East Asian and Thai ones.
    fn built_in(id: u32) -> Self {
        match id {
            1 => Self::Digits("0".into()),
            18..=21 | 32 | 33 | 45 | 75 | 76 | 78 => Self::Time(Precision::Seconds),
            14..=17 | 27..=36 | 50..=58 | 71..=74 | 81 => Self::Date,
            22 | 77 => Self::DateAndTime(Precision::Seconds),
            46 | 79 => Self::Elapsed(Precision::Seconds),
            47 | 80 => Self::Time(Precision::Milliseconds),
            _ => Self::Number,
        }
    }

    pub fn is_number(&self) -> bool {
        *self == Self::Number
    }

    pub fn by_code(code: &str) -> Self {
        let CodeSection { symbols, shape, is_elapsed } = CodeSection::first_of(&code.to_ascii_lowercase());
        let symbols = symbols.replace("general", "0").replace("am/pm", "h").replace("a/p", "h");
        let clock = if symbols.contains("s.0") || symbols.contains("s,0") {
            Precision::Milliseconds
        } else {
            Precision::Seconds
        };
        let has_digits = clock == Precision::Seconds && symbols.contains(['0', '#', '?', '@']);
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
struct CodeSection {
    /// The characters that are not marked as literal text.
    symbols: String,
    /// Those and the literal text.
    shape: String,
    is_elapsed: bool,
}

impl CodeSection {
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
    use super::Precision::{Milliseconds, Seconds};
    use super::*;

    #[test]
    fn a_code_is_told_by_its_symbols() {
        for (code, shown) in [
            ("DD.MM.YYYY", Appearance::Date),
            ("mmmm", Appearance::Date),
            ("mm", Appearance::Date),
            ("[$-F800]dddd", Appearance::Date),
            (r#"[$-411]ggge"年""#, Appearance::Date),
            (r#"yyyy "hours" \s_h;hh"#, Appearance::Date),
            ("[Red]h:mm AM/PM", Appearance::Time(Seconds)),
            ("mm:ss.0", Appearance::Time(Milliseconds)),
            ("mmm h:mm", Appearance::DateAndTime(Seconds)),
            ("yyyy-mm-dd hh:mm:ss.000", Appearance::DateAndTime(Milliseconds)),
            ("[h]:mm", Appearance::Elapsed(Seconds)),
            ("[ss].00", Appearance::Elapsed(Milliseconds)),
            ("[$-409]00000;@", Appearance::Digits("00000".into())),
            (r"00000\-0000", Appearance::Digits("00000-0000".into())),
            (r#"0.0 "days""#, Appearance::Number),
            ("#,##0.00 USD", Appearance::Number),
            ("0.00E+00", Appearance::Number),
            ("00%", Appearance::Number),
            ("General", Appearance::Number),
            ("@", Appearance::Number),
            ("", Appearance::Number),
        ] {
            assert_eq!(Appearance::by_code(code), shown, "{code}");
        }
    }
}

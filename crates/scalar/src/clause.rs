//! A `where` clause in which `@name` stands for a bound value.

/// SQL that selects rows.
#[derive(Debug, Clone, Default, Hash)]
pub struct Clause {
    /// Each variable, with the SQL before it.
    pub variables: Vec<(String, String)>,
    /// The SQL after the last.
    pub end: String,
}

impl Clause {
    /// Finds the variables outside quotes and comments. A leading `where` is dropped, and empty text selects all rows.
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        let first_word = text.find(|c| !is_name_part(c)).unwrap_or(text.len());
        let mut rest = if text[..first_word].eq_ignore_ascii_case("where") { &text[first_word..] } else { text };
        let mut clause = Self::default();
        while let Some(first) = rest.chars().next() {
            let through =
                |open: usize, close: &str| rest[open..].find(close).map_or(rest.len(), |at| open + at + close.len());
            let length = match rest.as_bytes() {
                [b'\'' | b'"', ..] => through(1, &rest[..1]),
                [b'-', b'-', ..] => through(2, "\n"),
                [b'/', b'*', ..] => through(2, "*/"),
                [b'@', b'@', ..] => 2,
                [b'@', ..] => rest[1..].find(|c| !is_name_part(c)).map_or(rest.len(), |at| at + 1),
                _ => first.len_utf8(),
            };
            let token;
            (token, rest) = rest.split_at(length);
            match token.strip_prefix('@').filter(|name| name.starts_with(is_name_part)) {
                Some(name) => clause.variables.push((std::mem::take(&mut clause.end), name.to_owned())),
                None => clause.end.push_str(token),
            }
        }
        clause
    }

    /// SQL that has no variables, whatever it looks like.
    pub fn plain(sql: String) -> Self {
        Self { variables: Vec::new(), end: sql }
    }

    /// The names of its variables, in order, each as often as it occurs.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|(_, name)| name.as_str())
    }
}

/// Whether the character may stand in a variable's name or in a word of SQL.
pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

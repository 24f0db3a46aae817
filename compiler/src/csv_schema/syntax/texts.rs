//! The arguments that give text or name files.

use super::parser::{Parsed, Parser};
use super::{File, SchemaVersion, TextArgument, TextKind};

impl Parser<'_> {
    pub(super) fn text(&mut self) -> Parsed<TextArgument> {
        let start = self.start();
        let kind = match self.cursor.peek() {
            Some('"') => TextKind::Literal(self.string()?.0.to_owned()),
            Some('$') => TextKind::Column(self.column_ref()?.index),
            _ => self.text_function()?,
        };
        Ok(TextArgument { span: self.span_from(start), kind })
    }

    fn text_function(&mut self) -> Parsed<TextKind> {
        let (since, arguments): (_, fn(&mut Self) -> Parsed<TextKind>) = match self.next_word() {
            "concat" => (SchemaVersion::V1_1, |parser| Ok(TextKind::Concat(parser.list(Self::text)?))),
            "noExt" => (SchemaVersion::V1_1, |parser| Ok(TextKind::NoExt(Box::new(parser.text()?)))),
            "uriDecode" => (SchemaVersion::V1_2, |parser| {
                Ok(TextKind::UriDecode(Box::new(parser.text()?), parser.after_comma(Self::text)?.map(Box::new)))
            }),
            word => {
                let bad = self.expected("text in double quotes, or a column as in `$name`");
                return Err(bad.suggest(word, ["concat", "noExt", "uriDecode"]).into());
            }
        };
        let (name, span) = self.token(char::is_alphanumeric);
        self.needs(since, &format!("`{name}`"), span);
        self.nested(|parser| parser.parenthesised(arguments))
    }

    pub(super) fn file(&mut self) -> Parsed<File> {
        let start = self.start();
        if self.next_word() != "file" {
            return Err(self.expected("`file(name)` or `file(base, name)`").into());
        }
        self.eat("file");
        let (base, name) = self.parenthesised(|parser| {
            let first = parser.text()?;
            Ok(match parser.after_comma(Self::text)? {
                Some(name) => (Some(first), name),
                None => (None, first),
            })
        })?;
        Ok(File { span: self.span_from(start), base, name })
    }
}

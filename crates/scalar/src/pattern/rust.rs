//! Rust's own syntax, with bare POSIX class names.

use regex_syntax::ast::{self, Ast, ClassAsciiKind};
use regex_syntax::hir::{self, Hir, HirKind, Look};

use super::class::{self, STATE_SIZE};
use super::tree::repeated_size;
use super::{PatternError, PatternOptions};

pub(super) fn parse(source: &str, options: PatternOptions) -> Result<Hir, PatternError> {
    let error = |message: String, span: &ast::Span| PatternError { message, offset: Some(span.start.offset) };
    let mut ast = ast::parse::Parser::new().parse(source).map_err(|it| error(it.kind().to_string(), it.span()))?;
    read_bare_posix_names(&mut ast, source);
    let mut translator = hir::translate::TranslatorBuilder::new().case_insensitive(options.ignore_case).build();
    let hir = translator.translate(source, &ast).map_err(|it| error(it.kind().to_string(), it.span()))?;
    options.limits.admit(size(&hir), hir.properties().explicit_captures_len())?;
    Ok(if options.whole { Hir::concat(vec![Hir::look(Look::Start), hir, Hir::look(Look::End)]) } else { hir })
}

/// Turns `[:alpha:]`, which Rust reads as five characters, into `[[:alpha:]]`.
fn read_bare_posix_names(ast: &mut Ast, source: &str) {
    let all = |asts: &mut [Ast]| asts.iter_mut().for_each(|ast| read_bare_posix_names(ast, source));
    match ast {
        Ast::Concat(concat) => all(&mut concat.asts),
        Ast::Alternation(alternation) => all(&mut alternation.asts),
        Ast::Group(group) => read_bare_posix_names(&mut group.ast, source),
        Ast::Repetition(repetition) => read_bare_posix_names(&mut repetition.ast, source),
        Ast::ClassBracketed(class) => {
            let span = class.span;
            let text = &source[span.start.offset..span.end.offset];
            if let Some(name) = text.strip_prefix("[:").and_then(|rest| rest.strip_suffix(":]"))
                && let Some(kind) = ClassAsciiKind::from_name(name.strip_prefix('^').unwrap_or(name))
            {
                let named = ast::ClassAscii { span, kind, negated: name.starts_with('^') };
                class.kind = ast::ClassSet::Item(ast::ClassSetItem::Ascii(named));
            }
        }
        _ => {}
    }
}

/// An estimate of the bytes that `hir` compiles to.
fn size(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len() * STATE_SIZE,
        HirKind::Class(hir::Class::Unicode(class)) => class::size(class),
        HirKind::Repetition(repeat) => repeated_size(size(&repeat.sub), repeat.min, repeat.max),
        kind => kind.subs().iter().map(size).fold(STATE_SIZE, usize::saturating_add),
    }
}

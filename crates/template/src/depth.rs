//! Keeps templates, and the values that they build, shallow. The engine compiles, prints, compares and frees both by
//! recursion, and limits only brackets and calls.

use minijinja::machinery::{Token, tokenize};
use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, State, Value};

use crate::Lazy;

/// The most operators in one tag, and the most `elif`s in a template. Each is a level of the syntax tree.
const MAX_CHAIN: usize = 500;
/// How deep a value that is assigned may nest.
const MAX_DEPTH: usize = 100;

/// The filter that each assigned value passes. It takes whether the value goes into a namespace.
pub(crate) const FILTER: &str = "_assigned";

/// The source, with the [`FILTER`] in each `set`. What is too deep gives its line and the reason.
pub(crate) fn guarded(source: &str) -> Result<String, (usize, String)> {
    let (mut guarded, mut copied) = (String::new(), 0);
    let (mut tag, mut branches) = (Vec::new(), 0);
    // The engine tells of a token that it cannot read.
    for (token, span) in tokenize(source, false, Default::default()).map_while(Result::ok) {
        match token {
            Token::BlockStart | Token::VariableStart => tag.clear(),
            Token::BlockEnd | Token::VariableEnd => {
                branches += usize::from(matches!(tag[..], [(Token::Ident("elif"), _), ..]));
                if branches.max(tag.iter().filter(|(token, _)| is_operator(token)).count()) > MAX_CHAIN {
                    let line = source[..span.start_offset as usize].split('\n').count();
                    return Err((line, format!("it chains more than {MAX_CHAIN} operators or `elif`s")));
                }
                if let (Token::BlockEnd, Some((start, end, in_namespace))) = (token, assigned(&tag)) {
                    guarded += &format!("{}({})|{FILTER}({in_namespace})", &source[copied..start], &source[start..end]);
                    copied = end;
                }
            }
            token => tag.push((token, span.end_offset as usize)),
        }
    }
    Ok(guarded + &source[copied..])
}

fn is_operator(token: &Token) -> bool {
    use Token::*;
    match token {
        Ident(word) => ["and", "or", "not", "if", "is", "in"].contains(word),
        Plus | Minus | Mul | Div | FloorDiv | Pow | Mod | Tilde | Pipe | Dot | ParenOpen | BracketOpen | BraceOpen => {
            true
        }
        _ => matches!(token, Eq | Ne | Gt | Gte | Lt | Lte),
    }
}

/// Where the value of a `set` starts and ends, and whether it goes into a namespace. Each token comes with its end.
fn assigned(tag: &[(Token, usize)]) -> Option<(usize, usize, bool)> {
    let [(Token::Ident("set"), _), .., (_, end)] = tag else { return None };
    let (target, value) = tag.split_at(tag.iter().position(|(token, _)| matches!(token, Token::Assign | Token::Pipe))?);
    let [(Token::Assign, start), _, ..] = value else { return None };
    Some((*start, *end, target.iter().any(|(token, _)| matches!(token, Token::Dot))))
}

/// The [`FILTER`].
pub(crate) fn shallow(state: &State, value: Value, in_namespace: bool) -> Result<Value, Error> {
    // What is set may be doubled next.
    shardpath_memory::ask_if_large(value.as_str().map_or(0, str::len) * 2);
    // A lazy sequence hides the one that it is made from.
    let value = if value.kind() == ValueKind::Iterable { value.try_iter()?.collect() } else { value };
    check(state, &value, in_namespace, MAX_DEPTH).map(|()| value)
}

fn check(state: &State, value: &Value, in_namespace: bool, room: usize) -> Result<(), Error> {
    let refuse = |reason: String| Err(Error::new(ErrorKind::InvalidOperation, reason));
    let Some(object) = value.as_object().filter(|object| !object.is::<Lazy>()) else { return Ok(()) };
    if room == 0 {
        return refuse(format!("a value nests more than {MAX_DEPTH} deep"));
    } else if in_namespace && object.type_name().ends_with("::Namespace") {
        // It could come to hold itself, or grow deeper unseen.
        return refuse("a namespace cannot be put into a namespace".into());
    }
    state.consume_fuel(1)?;
    let inner = |part: Value| check(state, &part, in_namespace, room - 1);
    match value.kind() {
        ValueKind::Map => {
            object.try_iter_pairs().into_iter().flatten().flat_map(<[Value; 2]>::from).try_for_each(inner)
        }
        _ => object.try_iter().into_iter().flatten().try_for_each(inner),
    }
}

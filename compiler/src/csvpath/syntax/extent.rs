//! Where a component that does not parse ends, going by its parentheses and its layout.

use super::lexer::{Token, TokenKind};

pub(super) struct ComponentExtent {
    /// How many tokens it has, which is at least one.
    pub len: usize,
    /// Whether a `(` in it is never closed.
    pub is_unclosed: bool,
    /// Whether a `)` in it closes nothing.
    pub is_overclosed: bool,
}

/// A token that may start the next component.
struct NextStart {
    at: usize,
    depth: usize,
    /// Whether yet another component follows it, so that it is not an argument before a comma.
    is_followed: bool,
}

impl ComponentExtent {
    /// `tokens` run from the component's first through the end of the match part.
    pub fn of(tokens: &[Token]) -> Self {
        let (mut depth, mut is_overclosed) = (0usize, false);
        let mut next: Option<NextStart> = None;
        for (at, token) in tokens.iter().enumerate() {
            if at > 0 && may_start_component(tokens, at) {
                match &mut next {
                    None => next = Some(NextStart { at, depth, is_followed: false }),
                    Some(NextStart { depth: 0, .. }) if depth == 0 => break,
                    Some(next) => next.is_followed |= next.depth == depth,
                }
            }
            match token.kind {
                TokenKind::Open => depth += 1,
                TokenKind::Comma => drop(next.take_if(|next| next.depth == depth && !next.is_followed)),
                TokenKind::Close => {
                    next.take_if(|next| next.depth == depth);
                    is_overclosed |= depth == 0;
                    depth = depth.saturating_sub(1);
                }
                _ => {}
            }
        }
        let (len, depth) = next.map_or((tokens.len() - 1, depth), |next| (next.at, next.depth));
        Self { len, is_unclosed: depth > 0, is_overclosed }
    }

    pub fn is_balanced(&self) -> bool {
        !self.is_unclosed && !self.is_overclosed
    }
}

fn may_start_component(tokens: &[Token], at: usize) -> bool {
    let (before, token) = (&tokens[at - 1], &tokens[at]);
    let begins = match token.kind {
        TokenKind::Header(_) | TokenKind::Variable(_) | TokenKind::Reference(_) | TokenKind::Comment => true,
        TokenKind::Word(_) => token.indent.is_some() || matches!(tokens[at + 1].kind, TokenKind::Open),
        _ => false,
    };
    let is_apart = match before.kind {
        // These want more, which is indented if it has a line of its own.
        TokenKind::Open | TokenKind::Comma | TokenKind::Arrow | TokenKind::Equals | TokenKind::Assign => {
            token.indent.is_some() && token.indent <= tokens[0].indent
        }
        TokenKind::Bad(_) => token.indent.is_some(),
        _ => true,
    };
    begins && is_apart
}

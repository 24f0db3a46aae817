//! The components between the brackets of the match part, and how reading goes on after one that does not parse.
//!
//! A mistake is reported where the grammar notices it. The layout then tells where its component ends, and the rest
//! of that line gives components but no more mistakes. If quotes, tildes or slashes do not pair up, the text is read
//! anew from the end of the line that lacks one. That is a guess, so no more mistakes are reported at all.

use super::component::{self, Attempt, Failure};
use super::extent::ComponentExtent;
use super::lexer::{self, Token, TokenKind};
use super::{Component, Span, mistake};
use crate::cursor::SourceCursor;
use crate::diagnostic::{Diagnostic, MAX_MISTAKES};

/// Each failure may cost a pass over the rest of the text, whether it is reported or not.
const MAX_FAILURES: usize = 5 * MAX_MISTAKES;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Reads from just after the `[` through its `]`, or through all the text if that is not found.
///
/// Without the place of the `bracket`, the start is a guess.
pub(super) fn parse(
    cursor: &mut SourceCursor,
    bracket: Option<Span>,
    nesting_limit: usize,
    mistakes: &mut Vec<Diagnostic>,
) -> Vec<Component> {
    let mut part = MatchPart {
        file: cursor.clone(),
        tokens: lexer::tokens(cursor),
        at: 0,
        components: Vec::new(),
        mistakes,
        is_guessing: bracket.is_none(),
        may_hide_bracket: false,
        doubted: 0,
        silenced: 0,
        overruns: Vec::new(),
        nesting_limit,
    };
    part.read();
    let last = &part.tokens[part.at];
    let is_closed = matches!(last.kind, TokenKind::Bracket);
    *cursor = if is_closed && !part.is_guessing { cursor.to(last.span.end) } else { cursor.to_end() };
    if let (TokenKind::End, Some(bracket), false) = (&last.kind, bracket, part.may_hide_bracket) {
        part.report(mistake("the `[` of the match part is never closed", bracket).help("end the rules with `]`"));
    }
    part.components
}

struct MatchPart<'a, 's> {
    file: SourceCursor<'s>,
    /// The last is the `]`, or the end of the text.
    tokens: Vec<Token>,
    at: usize,
    components: Vec<Component>,
    mistakes: &'a mut Vec<Diagnostic>,
    /// Whether further mistakes may be echoes of one that is reported.
    is_guessing: bool,
    /// Whether the text may end within a component that is reported.
    may_hide_bracket: bool,
    /// The end of the last line whose quotes did not pair up.
    doubted: usize,
    /// The end of the line in which the last broken component ends.
    silenced: usize,
    /// For each unclosed call that ran on into later components: where that was noticed, and the call's own mistake.
    overruns: Vec<(usize, Diagnostic)>,
    nesting_limit: usize,
}

impl MatchPart<'_, '_> {
    fn read(&mut self) {
        let mut failures = 0;
        while self.at + 1 < self.tokens.len() && failures < MAX_FAILURES && self.mistakes.len() < MAX_MISTAKES {
            if matches!(self.tokens[self.at].kind, TokenKind::Comment) {
                self.at += 1;
                continue;
            }
            let mut attempt = self.attempt(self.tokens.len());
            match attempt.failure.take() {
                None => self.accept(attempt),
                Some(failure) => {
                    failures += 1;
                    self.may_hide_bracket = true;
                    self.recover(attempt, failure);
                }
            }
        }
    }

    /// Parses the next component, without the tokens from `end` on.
    fn attempt(&self, end: usize) -> Attempt {
        component::parse(&self.tokens[self.at..end], &self.file, self.nesting_limit)
    }

    fn accept(&mut self, Attempt { mut component, len, slips, .. }: Attempt) {
        let start = component.span.start;
        // After a bare word it may be the second half of a name.
        let follows_word =
            start < self.silenced && matches!(self.tokens[..self.at], [.., Token { kind: TokenKind::Word(_), .. }]);
        if !slips.is_empty() || start < self.doubted || follows_word {
            component.damage = Some(component.span.clone());
        }
        self.may_hide_bracket &= start < self.silenced || !self.overruns.is_empty();
        self.report_component(slips);
        self.at += len;
        self.components.push(component);
    }

    fn recover(&mut self, mut attempt: Attempt, Failure { mistake, token }: Failure) {
        let (noticed, place) = (self.at + token, mistake.span.start);
        let (extent, is_derailed) = (ComponentExtent::of(&self.tokens[self.at..]), self.is_derailed());
        // Parentheses that do not pair up may close the wrong calls, anywhere in it.
        let is_sound_before = extent.is_balanced() && attempt.slips.is_empty();
        attempt.slips.retain(|slip| extent.is_balanced() && !is_derailed || slip.span.start == place);
        self.report_component(attempt.slips.into_iter().chain([mistake.clone()]));
        if is_derailed {
            // One missing quote can turn the strings of several lines inside out.
            let earlier = |&later: &usize| self.runaway_near(later).filter(|&earlier| earlier < later);
            if let Some(culprit) = std::iter::successors(self.runaway_near(noticed), earlier).last() {
                return self.cut_short(culprit, mistake);
            }
            // Each word of a comment or a string that has lost its opening would be a mistake.
            self.is_guessing |= extent.is_unclosed || matches!(self.tokens[noticed].kind, TokenKind::Word(_));
        }
        match (&self.tokens[self.at].kind, self.components.last_mut()) {
            (TokenKind::Comma, _) if !extent.is_overclosed => {
                self.at += 1;
                return;
            }
            // It was closed too early.
            (TokenKind::Comma | TokenKind::Close, Some(before)) => before.damage = Some(before.span.clone()),
            _ => {}
        }
        let Attempt { mut component, failure: own, .. } = self.attempt(self.at + extent.len);
        self.overruns
            .extend(own.filter(|_| extent.is_unclosed && attempt.len > extent.len).map(|own| (place, own.mistake)));
        self.at += extent.len;
        let (start, end) = (component.span.start, self.tokens[self.at - 1].span.end);
        let damage = if is_sound_before && start >= self.doubted { place.min(end) } else { start }..end;
        (component.span, component.damage) = (start..end, Some(damage));
        self.components.push(component);
        self.silenced = self.line_end(end);
    }

    /// Reports the mistakes of the next component, unless it follows a broken one on its line.
    fn report_component(&mut self, mistakes: impl IntoIterator<Item = Diagnostic>) {
        if self.tokens[self.at].span.start >= self.silenced {
            mistakes.into_iter().for_each(|mistake| self.report(mistake));
        }
    }

    fn report(&mut self, mistake: Diagnostic) {
        if !self.is_guessing {
            // What an unclosed call ran into may be a mistake of its own, and is reported already.
            let overrun = self.overruns.iter().rfind(|(place, _)| *place == mistake.span.start);
            self.mistakes.push(overrun.map_or(mistake, |(_, own)| own.clone()));
        }
    }

    /// Whether the tokens end in something unclosed, or in a `]` that does not end the csvpath.
    fn is_derailed(&self) -> bool {
        let [.., before, last] = &self.tokens[..] else { return false };
        before.is_unclosed || self.file.to(last.span.end).rest().trim_start().starts_with(|next| next != '~')
    }

    /// The first token on this one's line that may have lost its partner: one that leaves its line or never ends.
    fn runaway_near(&self, noticed: usize) -> Option<usize> {
        let place = self.tokens[noticed].span.start;
        let line = self.file.text(0..place).rfind(LINE_ENDS).unwrap_or(0)..self.line_end(place);
        let first =
            self.tokens.partition_point(|token| token.span.end <= line.start || token.span.start < self.doubted);
        let runs_away = |token: &Token| {
            token.is_unclosed
                || matches!(token.kind, TokenKind::Bracket)
                || self.file.text(token.span.clone()).contains(LINE_ENDS)
        };
        let mut on_line = self.tokens[first..].iter().take_while(|token| token.span.start < line.end);
        Some(first + on_line.position(runs_away)?)
    }

    /// Ends the `culprit` with its line, and goes back to the start of its component.
    fn cut_short(&mut self, culprit: usize, mistake: Diagnostic) {
        let start = self.tokens[culprit].span.start;
        let kept = self.components.partition_point(|component| component.span.end <= start);
        let resume = self.components.drain(kept..).next().map_or(start, |first| first.span.start.min(start));
        self.at = self.at.min(self.tokens.partition_point(|token| token.span.start < resume));
        self.is_guessing = true;

        self.doubted = self.line_end(start);
        self.tokens.truncate(culprit + 1);
        let is_comment = self.file.to(start).peek() == Some('~');
        let token = &mut self.tokens[culprit];
        token.kind = if is_comment { TokenKind::Comment } else { TokenKind::Bad(Box::new(mistake)) };
        (token.span.end, token.is_unclosed) = (self.doubted, false);
        self.tokens.extend(lexer::tokens(&mut self.file.to(self.doubted)));
    }

    fn line_end(&self, byte: usize) -> usize {
        byte + self.file.to(byte).take_while(|c| !LINE_ENDS.contains(&c)).len()
    }
}

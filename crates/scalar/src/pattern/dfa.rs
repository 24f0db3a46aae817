//! A small dense automaton that decides most matches in one load per byte.
//!
//! With large classes such as `\w` and `\d` it knows ASCII only, which keeps it small and quick to build. At any other
//! byte it then gives up, and the general engine takes over.

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::prefilter::Prefilter;
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind, Span};
use regex_syntax::hir::{Hir, Look};

use super::pairs::Pairs;
use super::rewrite::{for_ascii, ranges_beyond_ascii};
use super::tree::Quirks;
use crate::window;

// The first three states are never left.
const MISMATCH: u8 = 0;
const MATCH: u8 = 1;
const UNKNOWN: u8 = 2;
const START: u8 = 3;

/// Up to this length, walking to the end is cheaper than looking for a shortcut.
const SHORT_TEXT: usize = 4 * window::WIDTH;
/// With more ranges beyond ASCII, a table for all bytes is unlikely to be small.
const FEW_RANGES: usize = 16;
/// Past this length, the general engine's search for inner literals is worth its overhead.
const LONG_TEXT: usize = 96;
/// Bounds the time that is lost on a pattern which turns out not to fit in 256 states.
const BUILD_LIMIT: usize = 64 << 10;

#[derive(Debug)]
pub(super) struct Dfa {
    /// Indexed by `byte * states + state`, so that only an addition waits for the previous step.
    next: Box<[u8]>,
    /// The verdict if the text ends in each state.
    at_end: Box<[Option<bool>]>,
    pairs: Option<Box<Pairs>>,
    anchored: bool,
    /// Finds the places where a match can begin.
    prefilter: Option<Prefilter>,
}

impl Dfa {
    /// `None` if the pattern needs too many states.
    pub fn new(hir: &Hir, quirks: Quirks) -> Option<Dfa> {
        let is_simple = !hir.properties().look_set().contains_word_unicode()
            && !quirks.has(Quirks::LINE_BREAK.and(Quirks::DISPUTED_WORD))
            && ranges_beyond_ascii(hir) <= FEW_RANGES;
        let for_all_bytes = is_simple.then(|| Self::knowing(0xF4, hir, hir, quirks)).flatten();
        for_all_bytes.filter(|dfa| dfa.pairs.is_some()).or_else(|| Self::knowing(0x7F, &for_ascii(hir), hir, quirks))
    }

    /// The table for the bytes up to `last_byte`, on which `narrowed` does as `hir` does.
    fn knowing(last_byte: u8, narrowed: &Hir, hir: &Hir, quirks: Quirks) -> Option<Dfa> {
        let anchored = hir.properties().look_set_prefix().contains(Look::Start);
        let dfa = determinize(narrowed, anchored)?;
        let config = start::Config::new().anchored(if anchored { Anchored::Yes } else { Anchored::No });
        let mut live = vec![dfa.start_state(&config).ok()?];
        let mut rows = vec![[MISMATCH; 255], [MATCH; 255], [UNKNOWN; 255]];
        while let Some(&from) = live.get(rows.len() - usize::from(START)) {
            let mut row = [UNKNOWN; 255];
            for byte in (0..=last_byte).filter(|&byte| !quirks.suspect(byte)) {
                row[usize::from(byte)] = number(&dfa, dfa.next_state(from, byte), &mut live)?;
            }
            rows.push(row);
        }

        let mut next: Vec<u8> = (0..255).flat_map(|byte| rows.iter().map(move |row| row[byte])).collect();
        // The filler after a short text changes nothing.
        next.extend((0..rows.len()).map(|state| state as u8));
        let mut at_end = vec![Some(false), Some(true), None];
        at_end.extend(live.iter().map(|&state| Some(dfa.is_match_state(dfa.next_eoi_state(state)))));
        if quirks.has(Quirks::EMPTY) {
            at_end[usize::from(START)] = None;
        }

        // After a jump the walk begins afresh, so nothing may depend on the bytes before.
        let can_jump = hir.properties().look_set().remove(Look::End).remove(Look::EndLF).is_empty();
        let prefilter = can_jump.then(|| Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, hir)).flatten();
        Some(Dfa {
            pairs: Pairs::new(&next),
            next: next.into(),
            at_end: at_end.into(),
            anchored,
            prefilter: prefilter.filter(Prefilter::is_fast),
        })
    }

    /// Whether the pattern matches, if the table can tell.
    #[inline(always)]
    pub fn decide(&self, text: &[u8]) -> Option<bool> {
        let Some(pairs) = self.pairs.as_deref().filter(|_| text.len() <= SHORT_TEXT) else {
            return self.decide_by_byte(text);
        };
        // SAFETY: each state is `START`, or comes from a step.
        let round = |state, &[a, b, c, d]: &[u8; 4]| unsafe { pairs.step(pairs.step(state, [a, b]), [c, d]) };
        let state = if text.len() <= window::WIDTH {
            // In two or more rounds of four, texts of nearly one length take one path.
            window::head_and_filler(text).as_chunks().0.iter().take(text.len().div_ceil(4).max(2)).fold(START, round)
        } else {
            // No branch waits for a state, so the walks of neighbouring texts overlap.
            let through = |state, part| window::head_and_filler(part).as_chunks().0.iter().fold(state, round);
            text.chunks(window::WIDTH).fold(START, through)
        };
        self.at_end[usize::from(state)]
    }

    #[inline]
    fn step(&self, state: u8, byte: u8) -> u8 {
        let row = usize::from(byte) * self.at_end.len();
        // SAFETY: `next` has a row of `at_end.len()` entries for each of the 256 bytes. `state` is `START` or an
        // entry of `next`, and so is below that length.
        unsafe { *self.next.as_ptr().add(row).add(state.into()) }
    }

    #[inline]
    fn walk(&self, state: u8, text: &[u8]) -> u8 {
        text.iter().fold(state, |state, &byte| self.step(state, byte))
    }

    fn decide_by_byte(&self, text: &[u8]) -> Option<bool> {
        let mut state = START;
        if let Some(prefilter) = self.prefilter.as_ref().filter(|_| text.len() > SHORT_TEXT) {
            let mut at = 0;
            while at < text.len() && state >= START {
                if state == START {
                    let Some(candidate) = prefilter.find(text, Span::from(at..text.len())) else { return Some(false) };
                    at = candidate.start;
                }
                state = self.step(state, text[at]);
                at += 1;
            }
        } else if self.anchored || text.len() <= LONG_TEXT {
            let mut chunks = text.chunks(window::WIDTH);
            while let Some(chunk) = chunks.next().filter(|_| state >= START) {
                state = self.walk(state, chunk);
            }
        } else {
            return None;
        }
        self.at_end[usize::from(state)]
    }
}

fn determinize(hir: &Hir, anchored: bool) -> Option<dense::DFA<Vec<u32>>> {
    let config = thompson::Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(BUILD_LIMIT));
    let nfa = thompson::Compiler::new().configure(config).build_from_hir(hir).ok()?;
    let config = dense::Config::new()
        .start_kind(if anchored { StartKind::Anchored } else { StartKind::Unanchored })
        .accelerate(false)
        .dfa_size_limit(Some(BUILD_LIMIT))
        .determinize_size_limit(Some(BUILD_LIMIT));
    dense::Builder::new().configure(config).build_from_nfa(&nfa).ok()
}

/// The table's number for a state of `dfa`; `live` lists those that have one, from `START` on.
fn number(dfa: &dense::DFA<Vec<u32>>, state: StateID, live: &mut Vec<StateID>) -> Option<u8> {
    if dfa.is_dead_state(state) {
        return Some(MISMATCH);
    }
    if dfa.is_match_state(state) {
        return Some(MATCH);
    }
    let index = live.iter().rposition(|&known| known == state).unwrap_or_else(|| {
        live.push(state);
        live.len() - 1
    });
    u8::try_from(index + usize::from(START)).ok()
}

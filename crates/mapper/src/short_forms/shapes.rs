//! The shapes in which writers define a short form.
//!
//! ```text
//! pulse pressure (PP)      pulse pressure ("PP"; n = 20)      pulse pressure (hereafter PP)
//! PP (pulse pressure)      (pulse pressure, PP)               pulse pressure, or PP,
//! PP: pulse pressure       PP = pulse pressure                PP, pulse pressure;
//! ```

use std::ops::Range;

use sensemill_core::Result;
use sensemill_vocabulary::spelling::Gap;

use crate::token::{Phrase, Token};

/// "5-HT(2A)" has three words, and "chl a/b LHC" four.
const MOST_WORDS: usize = 5;
const MOST_CHARACTERS: usize = 18;

/// How far to look for the end of a bracket, or for the far end of a long form.
const REACH: usize = 24;

/// Words that announce a short form.
#[rustfmt::skip]
const CUES: [&str; 18] = [
    "abbreviated", "aka", "also", "as", "called", "denoted", "designated", "henceforth", "hereafter",
    "hereinafter", "ie", "known", "named", "or", "referred", "termed", "the", "to",
];

/// A short form, and the words beside it that may hold its long form.
pub(super) struct Place<'a> {
    pub(super) short: Phrase<'a>,
    pub(super) beside: Phrase<'a>,
    pub(super) shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// The short form is in brackets, and the long form ends the words before them.
    InBrackets,
    /// The same with no blank before the bracket, as in "poly(ADP)" and "Cu(II)" too.
    Attached,
    /// The long form ends the words before a comma. Lists look the same.
    AfterComma,
    /// The long form is all of the words in brackets or after a colon.
    Explained,
    /// The long form is all of the words after a comma.
    BeforeComma,
}

/// Calls `defines` with each place, until it gives true for a bracket.
pub(super) fn for_each<'a>(
    sentence: Phrase<'a>,
    mut defines: impl FnMut(Place<'a>) -> Result<bool>,
) -> Result<()> {
    for (index, token) in sentence.tokens.iter().enumerate() {
        if index > 0 && token.gap != Gap::Blank && opens_bracket(sentence.gap_before(index)) {
            try_bracket(sentence, index, &mut defines)?;
        }
        if token.known.is_short_form && !sentence.is_in_capitals {
            try_without_bracket(sentence, index, &mut defines)?;
        }
    }
    Ok(())
}

/// Whether a defined letter such as "P" stands for its long form here, and is not that of "P < 0.05" or "T cell".
pub(super) fn letter_stands_alone(letter: Phrase<'_>) -> bool {
    let after = letter.after(0).trim_start_matches([' ', '-']);
    !after.starts_with(['<', '>', '=', '≤', '≥'])
        && !["cell", "lymphocyte", "value", "less", "test"].iter().any(|word| after.starts_with(word))
}

fn opens_bracket(gap: &str) -> bool {
    gap.trim_end_matches(['"', '\'', '“', '‘', ' ']).ends_with(['(', '['])
}

fn parts_items(gap: &str) -> bool {
    gap.contains([';', '=']) || gap.contains([',', ':']) && gap.contains(char::is_whitespace)
}

fn try_bracket<'a>(
    sentence: Phrase<'a>,
    open: usize,
    defines: &mut impl FnMut(Place<'a>) -> Result<bool>,
) -> Result<()> {
    let before = sentence.slice(open.saturating_sub(REACH)..open);
    let mut start = open;
    let mut depth = 1;
    for index in open..sentence.len().min(open + REACH) {
        let is_last = index + 1 == sentence.len();
        let gap = if is_last { sentence.after(index) } else { sentence.gap_before(index + 1) };
        for mark in gap.bytes().take(8) {
            depth += i32::from(depth > 0 && b"([".contains(&mark)) - i32::from(b")]".contains(&mark));
        }
        if depth > 1 || depth == 1 && (is_last || !parts_items(gap)) {
            continue;
        }
        let item = sentence.slice(start..index + 1);
        // The "OR" of "(OR = 2.1)" is a measure's name.
        if let Some(short) = short_form_in(item).filter(|_| depth <= 0 || !gap.contains('=')) {
            let shape = match sentence.gap_before(open) {
                "(" => Shape::Attached,
                _ if start == open || depth <= 0 => Shape::InBrackets,
                _ => Shape::AfterComma,
            };
            let within = || Place { short, beside: sentence.slice(open..start), shape };
            if start > open && defines(within())? || defines(Place { short, beside: before, shape })? {
                return Ok(());
            }
        }
        // "BTEX (benzene, toluene, ethylbenzene and xylene)" takes every item.
        if (start == open || depth <= 0) && try_explanation(before, sentence.slice(open..index + 1), defines)?
        {
            return Ok(());
        }
        if depth <= 0 {
            break;
        }
        start = index + 1;
    }
    Ok(())
}

/// Whether the words before a bracket end in a short form for those `inside`.
fn try_explanation<'a>(
    before: Phrase<'a>,
    inside: Phrase<'a>,
    defines: &mut impl FnMut(Place<'a>) -> Result<bool>,
) -> Result<bool> {
    for words in 1..=before.len().min(MOST_WORDS) {
        let short = before.slice(before.len() - words..before.len());
        let is_whole = words == before.len() || !matches!(short.tokens[0].gap, Gap::Hyphen | Gap::Mark);
        let place = Place { short, beside: inside, shape: Shape::Explained };
        if (is_whole || words == 1) && could_be_short(short) && defines(place)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn try_without_bracket<'a>(
    sentence: Phrase<'a>,
    at: usize,
    defines: &mut impl FnMut(Place<'a>) -> Result<bool>,
) -> Result<()> {
    let is_joined = |&index: &usize| {
        sentence.tokens[index].gap == Gap::Hyphen && !sentence.gap_before(index).contains(['(', '['])
    };
    let end = at + 1 + (at + 1..sentence.len()).take(MOST_WORDS - 1).take_while(is_joined).count();
    let ends_item = sentence.tokens.get(end).is_none_or(|next| next.gap.separator() == ',');
    let short = sentence.slice(at..end);
    if !ends_item || !could_be_short(short) {
        return Ok(());
    }
    let cues = (1..at).rev().take_while(|&index| CUES.contains(&sentence.word(index))).count();
    let start = at - cues;
    let is_announced = start > 0 && (sentence.tokens[start].gap.separator() == ',' || cues > 0);
    let beside = sentence.slice(start.saturating_sub(REACH)..start);
    if is_announced && defines(Place { short, beside, shape: Shape::AfterComma })? || end == sentence.len() {
        return Ok(());
    }
    let shape = match sentence.gap_before(end).trim() {
        ":" | "=" | "-" | "–" | "—" | "" => Shape::Explained,
        "," => Shape::BeforeComma,
        _ => return Ok(()),
    };
    let item = item_from(sentence, end);
    // In a list with an entry on each line, the line's end is all that parts them.
    let line_end = item.clone().skip(1).find(|&index| sentence.gap_before(index).contains('\n'));
    for end in line_end.into_iter().chain([item.end]) {
        if defines(Place { short, beside: sentence.slice(item.start..end), shape })? {
            break;
        }
    }
    Ok(())
}

/// The words from `start` up to a comma or the like.
fn item_from(sentence: Phrase<'_>, start: usize) -> Range<usize> {
    let rest = sentence.tokens[start + 1..].iter().take(REACH);
    start..start + 1 + rest.take_while(|token| token.gap.separator() != ',').count()
}

/// "ACS" from "ACS" or "also known as ACS".
fn short_form_in(item: Phrase<'_>) -> Option<Phrase<'_>> {
    let cues = (0..item.len() - 1).take_while(|&index| CUES.contains(&item.word(index))).count();
    let short = item.slice(cues..item.len());
    could_be_short(short).then_some(short)
}

fn could_be_short(short: Phrase<'_>) -> bool {
    let written = short.written();
    let is_letter =
        written.len() == 1 && written.starts_with(char::is_uppercase) && !matches!(written, "A" | "I");
    let is_grammar =
        |token: &Token| token.known.is_function_word && !token.known.is_short_form && !token.known.is_slight;
    short.len() <= MOST_WORDS
        && written.chars().count() <= MOST_CHARACTERS
        && written.split_whitespace().count() <= 3
        && written.contains(char::is_alphabetic)
        && short.tokens[1..].iter().all(|token| token.gap.separator() == ' ')
        && !(written.contains(' ') && short.tokens.iter().any(is_grammar))
        && (short.len() > 1 || short.tokens[0].known.can_name(false) || is_letter)
}

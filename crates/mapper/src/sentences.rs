//! Where sentences end.

use std::ops::Range;

use crate::token::{Phrase, Token};

/// Text with no full stops is cut here, since work on a sentence may grow with the square of its length.
const MOST_WORDS: usize = 500;

/// Words whose point ends no sentence, unless a word such as "The" follows.
const ABBREVIATIONS: [&str; 37] = [
    "al", "approx", "ca", "cf", "co", "corp", "cv", "dept", "dr", "drs", "eg", "eq", "fig", "figs", "ie",
    "inc", "incl", "jr", "ltd", "mr", "mrs", "ms", "no", "nos", "prof", "ref", "refs", "resp", "sp", "spp",
    "ssp", "st", "subsp", "var", "viz", "vol", "vs",
];

/// Replaces `sentences` with ranges that cover `tokens`.
pub(crate) fn split(text: &str, tokens: &[Token], mut breaks: &[usize], sentences: &mut Vec<Range<usize>>) {
    let all = Phrase::part(text, tokens);
    let mut start = 0;
    sentences.clear();
    for (index, token) in tokens.iter().enumerate() {
        let passed = breaks.iter().take_while(|&&at| at <= token.start as usize).count();
        breaks = &breaks[passed..];
        if index > 0
            && !token.is_tied
            && (passed > 0 || index - start >= MOST_WORDS || starts_sentence(all, index))
        {
            sentences.push(start..index);
            start = index;
        }
    }
    if !tokens.is_empty() {
        sentences.push(start..tokens.len());
    }
}

#[inline]
fn starts_sentence(all: Phrase<'_>, index: usize) -> bool {
    let gap = all.gap_before(index);
    if matches!(gap, " " | ", " | "-") {
        return false;
    }
    if gap.matches('\n').count() > 1 || gap.contains(['。', '\u{2029}']) {
        return true;
    }
    let Some(stop) = gap.rfind(['.', '?', '!']) else { return false };
    let before = all.word(index - 1);
    let next = all.word(index);
    let is_capitalised = next.starts_with(char::is_uppercase);
    if gap[stop..].contains([',', ';', ':']) {
        return false;
    }
    if !gap[stop..].contains(char::is_whitespace) {
        // "in the chicken.The aim" lacks its blank; "ClinicalTrials.gov" and "p.Arg12Cys" lack none.
        let is_plain = |word: &str| word.len() > 1 && word.chars().skip(1).all(char::is_lowercase);
        return is_capitalised && is_plain(next) && before.len() > 2;
    }
    // The letter in "for 24 h." or "5 mg/d." is a unit.
    let follows_amount = index > 1
        && (all.gap_before(index - 1) == "/" || all.word(index - 2).ends_with(|c: char| c.is_ascii_digit()));
    let is_initial = before.len() == 1 && before.starts_with(char::is_alphabetic) && !follows_amount;
    let is_abbreviation = !all.tokens[index - 1].known.is_short_form
        && ABBREVIATIONS.iter().any(|known| known.eq_ignore_ascii_case(before));
    if gap.starts_with('.') && (is_initial || is_abbreviation) {
        let known = all.tokens[index].known;
        return is_capitalised
            && known.is_function_word
            && !known.is_short_form
            && !all.after(index).starts_with('.');
    }
    // A word in lower case follows "Staph." or "conc.", but "p53" and "mRNA" may start a sentence.
    !next.chars().all(char::is_lowercase) || before.len() > 3 && before.starts_with(char::is_lowercase)
}

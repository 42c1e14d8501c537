//! Puts a test set's mentions into the document that MetaMap made of the same text.
//!
//! The two texts differ in white space, in what they leave out and in their encoding, so offsets are no use.
//! A mention is found by its words and those around it.

use std::ops::Range;

use sensemill_core::{Document, words};

use crate::gold::GoldSet;

/// So many words around a mention must agree, unless one of the texts is shorter.
const ENOUGH: usize = 4;

/// An instance that MetaMap's document holds.
pub(crate) struct Target {
    pub instance: usize,
    /// How many words around it agree.
    pub fit: usize,
    words: Range<usize>,
}

/// Finds instances of one text.
pub(crate) fn locate(mapped: &Document, gold: &GoldSet, instances: &[usize]) -> Vec<Target> {
    let text = &gold.texts[gold.instances[instances[0]].text].text;
    let ours: Vec<_> = words(text).collect();
    let theirs: Vec<_> = words(mapped.text()).collect();
    let agree = |(a, b): &(&Range<usize>, &Range<usize>)| {
        text[(*a).clone()].eq_ignore_ascii_case(&mapped.text()[(*b).clone()])
    };
    let target = |&instance: &usize| {
        let place = &gold.instances[instance].mention.place;
        let first = ours.partition_point(|word| word.end <= place.start);
        let length = ours[first..].iter().take_while(|word| word.start < place.end).count();
        let fit_at = |at: usize| {
            let after =
                ours[first..].iter().zip(&theirs[at..]).take_while(agree).count().checked_sub(length)?;
            Some((
                after + ours[..first].iter().rev().zip(theirs[..at].iter().rev()).take_while(agree).count(),
                at,
            ))
        };
        let (fit, at) = (0..theirs.len()).filter(|_| length > 0).filter_map(fit_at).max()?;
        let bytes = theirs[at].start..theirs[at + length - 1].end;
        // A short form that MetaMap expanded has several words in its place.
        let is_inside =
            |word: &&sensemill_core::Word| word.place().start < bytes.end && bytes.start < word.place().end;
        let start = mapped.words().iter().position(|word| is_inside(&word))?;
        let words = start..start + mapped.words()[start..].iter().take_while(is_inside).count();
        (fit >= ENOUGH.min(ours.len().min(theirs.len()) - length)).then_some(Target { instance, fit, words })
    };
    instances.iter().filter_map(target).collect()
}

/// A copy in which each target is a span, numbered by its instance, in place of the spans that touched it.
pub(crate) fn with_targets(mapped: &Document, gold: &GoldSet, targets: &[Target]) -> Document {
    let mut document = Document::default();
    document.id = mapped.id.clone();
    document.pmid = mapped.pmid;
    document.has_given_mentions = true;
    document.push_text(mapped.text());
    mapped.short_forms().for_each(|form| document.push_short_form(form.short, form.long));
    let mut is_taken = vec![false; mapped.words().len()];
    targets.iter().for_each(|target| is_taken[target.words.clone()].fill(true));
    for sentence in mapped.sentences() {
        for word in &mapped.words()[sentence.words.clone()] {
            document.push_implied_word(mapped.spelling(word), word.joint, word.place());
        }
        for span in &mapped.spans()[sentence.spans.clone()] {
            if !mapped.words_of(span).iter().any(|&word| is_taken[word as usize]) {
                document.push_span(mapped.words_of(span).iter().copied(), span.is_unambiguous);
                mapped.senses(span).for_each(|sense| {
                    document.push_sense(sense.cui, sense.name, sense.types.iter().copied())
                });
            }
        }
        for Target { instance, words, .. } in
            targets.iter().filter(|target| sentence.words.contains(&target.words.start))
        {
            let words = words.start as u32..words.end.min(sentence.words.end) as u32;
            document.push_span(words, false).mention = Some(*instance as u32);
            for candidate in &gold.instances[*instance].mention.candidates {
                document.push_sense(&candidate.cui, &candidate.name, candidate.types.iter().copied());
            }
        }
        document.end_sentence();
    }
    document
}

//! Finding a phrase's words in its utterance.
//!
//! The two can differ: MetaMap drops "(RF)" where it defines a short form, and puts the long form in
//! place of "RF" later on, while text and positions stay as written.

use std::ops::Range;

use sensemill_core::{Document, Joint, words};

use super::readings::Position;
use crate::ahead::Ahead;

/// How many words of the text a dropped short form may have.
const MAX_DROPPED_WORDS: usize = 6;
/// How far a search goes in an utterance that has no phrases, which keeps a huge one linear.
const MAX_SEARCHED_WORDS: usize = 1000;

/// A place in one utterance, moving forward.
#[derive(Debug, Default)]
pub(super) struct Aligner {
    utterance: Range<usize>,
    /// MetaMap's position of the utterance, if its positions can be taken as bytes.
    origin: Option<u64>,
    /// The part of the phrase that no word has matched yet.
    rest: Range<usize>,
    follows_hyphen: bool,
    is_ascii: bool,
}

impl Aligner {
    pub(super) fn new(at: usize, text: &str, origin: Option<u64>) -> Self {
        let utterance = at..at + text.len();
        Self { rest: utterance.clone(), utterance, origin, follows_hyphen: false, is_ascii: text.is_ascii() }
    }

    /// The bytes of the document's text at a position.
    #[inline]
    fn place(&self, document: &Document, position: &Position) -> Option<Range<usize>> {
        let byte = |offset: u64| {
            let offset = usize::try_from(offset.checked_sub(self.origin?)?)
                .ok()
                .filter(|&at| at <= self.utterance.len())?;
            match self.is_ascii {
                true => Some(offset),
                false if offset > 16 * MAX_SEARCHED_WORDS => None,
                false => {
                    let starts = document.text()[self.utterance.clone()].char_indices().map(|(at, _)| at);
                    starts.chain([self.utterance.len()]).nth(offset)
                }
            }
        };
        Some(self.utterance.start + byte(position.start)?..self.utterance.start + byte(position.end)?)
    }

    #[inline]
    pub(super) fn enter_phrase(&mut self, document: &Document, position: Option<Position>) {
        // Outside ASCII, versions of MetaMap differ in what they count, so the words alone lead the way.
        let place = position.filter(|_| self.is_ascii).and_then(|position| self.place(document, &position));
        self.rest = place.unwrap_or(self.rest.start..self.utterance.end);
    }

    /// Adds the piece as a word, unless it is punctuation. Gives whether it was a word.
    #[inline]
    pub(super) fn push_piece(&mut self, document: &mut Document, piece: &[u8]) -> bool {
        if let [mark] = piece
            && mark.is_ascii_punctuation()
        {
            self.follows_hyphen = *mark == b'-';
            return false;
        }
        let ahead = Ahead::of(&document.text().as_bytes()[self.rest.start..]);
        let letters = ahead.ascii_alphanumeric();
        let gap = letters.trailing_zeros();
        let end = gap + letters.unbounded_shr(gap).trailing_ones();
        let start = self.rest.start + gap as usize;
        let is_plain = ahead.non_ascii().trailing_zeros() > end;
        let end = self.rest.start + end as usize;
        let is_word = if is_plain && end <= self.rest.end && document.text().as_bytes()[start..end] == *piece
        {
            self.rest.start = end;
            document.push_word(start..self.rest.start);
            true
        } else {
            self.search(document, &sensemill_disk::bytes::text(piece))
        };
        self.follows_hyphen = false;
        is_word
    }

    #[cold]
    fn search(&mut self, document: &mut Document, piece: &str) -> bool {
        let Some(word) = words(piece).reduce(|all, next| all.start..next.end) else { return false };
        let word = &piece[word];
        let at = self.rest.start;
        let mut end = self.rest.end.min(at + 64 * MAX_DROPPED_WORDS + word.len());
        while !document.text().is_char_boundary(end) {
            end -= 1;
        }
        let near = &document.text()[at..end];
        let is_word_at = |start: usize| {
            near.get(start..start + word.len()).is_some_and(|text| text.eq_ignore_ascii_case(word))
        };
        let ends_a_word = |end: usize| words(near).any(|other| other.end == end);
        let starts = words(near).take(1 + MAX_DROPPED_WORDS).map(|other| other.start);
        let found = { starts }.find(|&start| is_word_at(start) && ends_a_word(start + word.len()));
        match found {
            Some(start) => {
                self.rest.start = at + start + word.len();
                document.push_word(at + start..self.rest.start);
            }
            None => {
                let short_form = words(near).next().unwrap_or(0..0);
                let joint = if self.follows_hyphen { Joint::Hyphen } else { Joint::Blank };
                document.push_implied_word(word, joint, at + short_form.start..at + short_form.end);
            }
        }
        true
    }

    /// Whether `word` starts where the first of an ev's places does.
    #[inline]
    pub(super) fn starts_at(&self, document: &Document, word: Option<u32>, places: &[Position]) -> bool {
        let first =
            places.iter().min_by_key(|place| place.start).and_then(|first| self.place(document, first));
        first
            .zip(word)
            .is_some_and(|(first, word)| document.words()[word as usize].place().start == first.start)
    }

    /// Gives an utterance that has no phrases the words of its text.
    pub(super) fn take_words_from_text(&self, document: &mut Document) {
        if document.open_sentence().words.is_empty() {
            document.push_words(self.utterance.clone());
        }
    }

    /// Finds the words of a span that has no phrase: by its places, or else as the UMLS string it matched.
    pub(super) fn find_span(
        &mut self,
        document: &mut Document,
        places: &[Position],
        matched: &str,
        out: &mut Vec<u32>,
    ) {
        let sentence = document.open_sentence().words;
        let from = |at: usize| {
            let skipped = document.words()[sentence.clone()].partition_point(|word| word.place().end <= at);
            (sentence.start + skipped..sentence.end).take(MAX_SEARCHED_WORDS)
        };
        let word = |index: usize| &document.words()[index];
        for place in places.iter().filter_map(|place| self.place(document, place)) {
            out.extend(
                from(place.start)
                    .take_while(|&index| word(index).place().start < place.end)
                    .map(|index| index as u32),
            );
        }
        if out.is_empty() {
            for wanted in words(matched) {
                let is_wanted = |&index: &usize| {
                    document.spelling(word(index)).eq_ignore_ascii_case(&matched[wanted.clone()])
                };
                out.extend(from(self.rest.start).find(is_wanted).map(|index| index as u32));
            }
        }
        out.sort_unstable();
        out.dedup();
        match out.first() {
            Some(&first) => self.rest.start = word(first as usize).place().start,
            None => {
                out.push(sentence.end as u32);
                let name = words(matched).reduce(|all, next| all.start..next.end).unwrap_or(0..0);
                document.push_implied_word(
                    &matched[name],
                    Joint::Blank,
                    self.utterance.end..self.utterance.end,
                );
            }
        }
    }
}

//! From a document's text to its sentences, words and spans.

use std::ops::Range;

use sensemill_core::{Document, Error, Joint, Result};
use sensemill_vocabulary::Vocabulary;
use sensemill_vocabulary::spelling::{Gap, Sign, without_invisible};

use crate::dictionary::{Dictionary, Match};
use crate::mention::{self, Mention};
use crate::sentences;
use crate::short_forms::Definitions;
use crate::token::{self, Phrase, Token};

/// A span of the sentence at hand.
#[derive(Debug)]
struct Found {
    start: usize,
    found: Match,
    is_defined: bool,
}

/// Fills documents from their text. Give each thread its own, and keep it: it remembers the words it met.
#[derive(Debug)]
pub struct Mapper {
    /// Set this for a method that reads only words. A document whose mentions all bring their candidates is
    /// then one sentence with no other span.
    pub skips_context: bool,
    dictionary: Dictionary,
    definitions: Definitions,
    /// A copy of the document's, which cannot be read while the document is filled.
    text: String,
    tokens: Vec<Token>,
    sentences: Vec<Range<usize>>,
    found: Vec<Found>,
}

impl Mapper {
    /// Changes whenever the same text and vocabulary may give another document.
    pub const VERSION: u32 = 2;

    /// What a mapper uses at most to remember words. More would hardly make it faster.
    pub const USEFUL_MEMORY: usize = 32 << 20;

    /// A mapper with no vocabulary finds sentences and words, and no spans but the given mentions.
    pub fn new(vocabulary: Option<&Vocabulary>) -> Self {
        Self::within(vocabulary, Self::USEFUL_MEMORY)
    }

    /// A mapper that remembers words in this much memory. The amount changes only its speed.
    pub fn within(vocabulary: Option<&Vocabulary>, memory: usize) -> Self {
        Self {
            skips_context: false,
            dictionary: Dictionary::new(vocabulary, memory.min(Self::USEFUL_MEMORY)),
            definitions: Definitions::default(),
            text: String::new(),
            tokens: Vec::new(),
            sentences: Vec::new(),
            found: Vec::new(),
        }
    }

    /// The vocabulary that it was made with.
    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        self.dictionary.vocabulary.as_ref()
    }

    /// Adds sentences, words, spans and short forms to a document that so far has only text.
    ///
    /// A sentence starts at each of the ascending bytes in `breaks`, such as that after a title. Each
    /// mention becomes a span whose [`mention`](sensemill_core::Span::mention) is its index, and the mapper's
    /// own spans keep clear of it. A mention with no candidates takes the dictionary's, and is left out if
    /// there are none. [`Document::has_given_mentions`] is set if there are any mentions.
    pub fn map(&mut self, document: &mut Document, breaks: &[usize], mentions: &[Mention]) -> Result<()> {
        if document.text().len() > Document::MAX_TEXT {
            return Err(Error::refused("a document's text is longer than 64 MiB"));
        }
        document.text().clone_into(&mut self.text);
        document.has_given_mentions |= !mentions.is_empty();
        self.dictionary.trim();
        document.numbering = self.dictionary.numbering;
        self.definitions.clear();
        self.found.clear();
        let given = mention::cut_words(&self.text, mentions, &mut self.tokens)?;
        let is_complete = !mentions.is_empty() && mentions.iter().all(|one| !one.candidates.is_empty());
        if self.skips_context && is_complete {
            self.push_words(document, 0..self.tokens.len(), false);
            for (words, index) in given {
                self.push_mention(document, words, index, &mentions[index])?;
            }
            document.end_sentence();
            return Ok(());
        }
        for token in &mut self.tokens {
            token.known = self.dictionary.word(&self.text, token.place())?;
        }
        token::read_gaps(&self.text, &mut self.tokens);
        self.dictionary.read_pairs(&mut self.tokens)?;
        sentences::split(&self.text, &self.tokens, breaks, &mut self.sentences);

        for sentence in &self.sentences {
            let phrase = Phrase::sentence(&self.text, &self.tokens[sentence.clone()]);
            self.definitions.find(phrase, &mut self.dictionary, document)?;
        }
        let mut given = &given[..];
        for number in 0..self.sentences.len() {
            let sentence = self.sentences[number].clone();
            self.find_matches(sentence.clone())?;
            self.push_words(document, sentence.clone(), true);
            while let Some((words, index)) = given.first().filter(|(words, _)| words.start < sentence.end) {
                self.push_mention(document, words.clone(), *index, &mentions[*index])?;
                given = &given[1..];
            }
            for Found { start, found, is_defined } in self.found.drain(..) {
                let words = start as u32..(start + found.words) as u32;
                let span = document.push_span(words, self.dictionary.store.is_one(found.senses));
                span.is_defined_short_form = is_defined;
                span.number = found.senses.number().filter(|_| !is_defined);
                self.dictionary.store.push_to(found.senses, document);
            }
            document.end_sentence();
        }
        Ok(())
    }

    /// The words have numbers only if they have been looked up.
    fn push_words(&self, document: &mut Document, sentence: Range<usize>, has_numbers: bool) {
        let mut previous = None;
        for token in &self.tokens[sentence] {
            let place = token.place();
            let end = previous.replace(place.end);
            let joint = end.map(|end| Joint::between(&self.text, end, place.start)).unwrap_or_default();
            if token.margins == [0, 0] && !token.known.has_invisible {
                document.push_numbered_word(place, joint, token.known.number().filter(|_| has_numbers));
            } else {
                document.push_implied_word(
                    &without_invisible(&self.text[place]),
                    joint,
                    token.with_margins(),
                );
            }
        }
    }

    fn push_mention(
        &mut self,
        document: &mut Document,
        words: Range<usize>,
        index: usize,
        mention: &Mention,
    ) -> Result<()> {
        let numbers = words.start as u32..words.end as u32;
        let phrase = Phrase::part(&self.text, &self.tokens[words]);
        let defined = self.definitions.whole(phrase);
        if let Some(first) = mention.candidates.first() {
            let span = document.push_span(numbers, mention.candidates.iter().all(|other| other == first));
            span.mention = Some(index as u32);
            span.is_defined_short_form = defined.is_some();
            return mention.push_senses(self.dictionary.vocabulary.as_ref(), document);
        }
        let senses = defined.map_or_else(|| self.dictionary.whole(phrase), Ok)?;
        if !senses.is_empty() {
            let span = document.push_span(numbers, self.dictionary.store.is_one(senses));
            span.mention = Some(index as u32);
            span.is_defined_short_form = defined.is_some();
            self.dictionary.store.push_to(senses, document);
        }
        Ok(())
    }

    /// Takes the longest name at each word from left to right, clear of the given mentions.
    fn find_matches(&mut self, sentence: Range<usize>) -> Result<()> {
        let whole = Phrase::sentence(&self.text, &self.tokens[sentence.clone()]);
        let mut start = sentence.start;
        for tokens in whole.tokens.split(|token| token.is_given) {
            let mut rest = Phrase { tokens, ..whole };
            while !rest.tokens.is_empty() {
                let named = self.dictionary.longest(rest)?;
                let defined = self.definitions.starting(rest).filter(|defined| defined.words >= named.words);
                let mut found = defined.unwrap_or(named);
                if found.words > 1 && is_article(rest, start == sentence.start) {
                    found = Match { words: 1, ..Match::default() };
                } else if !found.senses.is_empty() {
                    self.dictionary.store.prefetch(found.senses);
                    self.found.push(Found { start, found, is_defined: defined.is_some() });
                }
                start += found.words;
                rest.tokens = &rest.tokens[found.words..];
            }
            start += 1;
        }
        for Found { start, found, .. } in &self.found {
            widen(&self.text, &mut self.tokens[*start..start + found.words], found.takes_signs);
        }
        Ok(())
    }
}

/// Whether a phrase of several words starts with an "A" that has its capital only from its place.
fn is_article(phrase: Phrase<'_>, starts_sentence: bool) -> bool {
    phrase.word(0) == "A"
        && phrase.tokens[1].gap == Gap::Blank
        && (starts_sentence || phrase.is_in_capitals || phrase.tokens[0].gap != Gap::Blank)
}

/// Makes a span take in the signs of its name, and its edges.
#[inline]
fn widen(text: &str, tokens: &mut [Token], takes_signs: [bool; 2]) {
    let last = tokens.len() - 1;
    if tokens[1..].iter().any(|token| token.gap != Gap::Blank) {
        let [before, after] = Phrase::part(text, tokens).edges();
        tokens[0].margins[0] = before as u16;
        tokens[last].margins[1] = after as u16;
    }
    if takes_signs[0] {
        tokens[0].margins[0] = Sign::before(text, tokens[0].start as usize).1 as u16;
    }
    if takes_signs[1] {
        let sign = Sign::after(text, tokens[last].end as usize).1;
        tokens[last].margins[1] = tokens[last].margins[1].max(sign.try_into().unwrap_or(0));
    }
}

//! Sentences, words and longest dictionary match, for text that MetaMap has not seen.
//!
//! ```no_run
//! use sensemill_core::Document;
//! use sensemill_mapper::Mapper;
//! use sensemill_vocabulary::Vocabulary;
//!
//! let vocabulary = Vocabulary::open("umls.vocabulary".as_ref())?;
//! let mut document = Document::default();
//! document.push_text("She caught a cold.");
//! Mapper::new(Some(&vocabulary)).map(&mut document, &[], &[])?;
//! assert_eq!(&document.text()[document.place(&document.spans()[0])], "cold");
//! # Ok::<(), sensemill_core::Error>(())
//! ```

mod dictionary;
mod mention;
mod readings;
mod senses;
mod sentences;
mod short_forms;
mod token;

use std::ops::Range;

use sensemill_core::{Document, Error, Joint, Result};
use sensemill_vocabulary::Vocabulary;

use dictionary::Dictionary;
pub use mention::{Candidate, Mention, byte_positions};
use short_forms::Definitions;
use token::{Phrase, Token};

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
}

impl Mapper {
    /// Changes whenever the same text and vocabulary may give another document.
    pub const VERSION: u32 = 1;

    /// What a mapper uses at most to remember words. More would hardly make it faster.
    pub const USEFUL_MEMORY: usize = 16 << 20;

    /// A mapper with no vocabulary finds sentences and words, and no spans but the given mentions.
    pub fn new(vocabulary: Option<&Vocabulary>) -> Self {
        Self::within(vocabulary, Self::USEFUL_MEMORY)
    }

    /// A mapper that remembers words in this much memory. The amount changes only its speed.
    pub fn within(vocabulary: Option<&Vocabulary>, memory: usize) -> Self {
        let (dictionary, definitions) = (Dictionary::new(vocabulary, memory), Definitions::default());
        let (text, tokens, sentences) = Default::default();
        Self { skips_context: false, dictionary, definitions, text, tokens, sentences }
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
        let given = mention::cut_words(&self.text, mentions, &mut self.tokens)?;
        let is_complete = !mentions.is_empty() && mentions.iter().all(|one| !one.candidates.is_empty());
        if self.skips_context && is_complete {
            self.push_words(document, 0..self.tokens.len());
            for (words, index) in given {
                self.push_mention(document, words, index, &mentions[index])?;
            }
            document.end_sentence();
            return Ok(());
        }
        for token in &mut self.tokens {
            token.known = self.dictionary.word(&self.text[token.place()])?;
        }
        sentences::split(&self.text, &self.tokens, breaks, &mut self.sentences);

        self.definitions.clear();
        for sentence in &self.sentences {
            let phrase = Phrase::sentence(&self.text, &self.tokens[sentence.clone()]);
            self.definitions.find(phrase, &mut self.dictionary, document)?;
        }
        let mut given = &given[..];
        for number in 0..self.sentences.len() {
            let sentence = self.sentences[number].clone();
            self.push_words(document, sentence.clone());
            while let Some((words, index)) = given.first().filter(|(words, _)| words.start < sentence.end) {
                self.push_mention(document, words.clone(), *index, &mentions[*index])?;
                given = &given[1..];
            }
            self.push_matches(document, sentence)?;
            document.end_sentence();
        }
        Ok(())
    }

    fn push_words(&self, document: &mut Document, sentence: Range<usize>) {
        let mut previous = None;
        for token in &self.tokens[sentence] {
            let place = token.place();
            let end = previous.replace(place.end);
            if token.margins == [0, 0] {
                document.push_word(place);
            } else {
                let joint = end.map(|end| Joint::between(&self.text, end, place.start)).unwrap_or_default();
                document.push_implied_word(&self.text[place], joint, token.with_margins());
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
        if mention.candidates.is_empty() {
            let senses = self.dictionary.whole(Phrase::part(&self.text, &self.tokens[words]))?;
            if !senses.is_empty() {
                document.push_span(numbers, senses.len() == 1).mention = Some(index as u32);
                self.dictionary.store.push_to(senses, document);
            }
            return Ok(());
        }
        let is_unambiguous = mention.candidates.iter().all(|other| *other == mention.candidates[0]);
        document.push_span(numbers, is_unambiguous).mention = Some(index as u32);
        mention.push_senses(self.dictionary.vocabulary.as_ref(), document)
    }

    fn push_matches(&mut self, document: &mut Document, sentence: Range<usize>) -> Result<()> {
        let whole = Phrase::sentence(&self.text, &self.tokens[sentence.clone()]);
        let mut at = sentence.start;
        for tokens in whole.tokens.split(|token| token.is_given) {
            let mut rest = Phrase { tokens, ..whole };
            while !rest.tokens.is_empty() {
                let named = self.dictionary.longest(rest)?;
                let defined = self.definitions.starting(rest).filter(|defined| defined.0 >= named.0);
                let (length, senses) = defined.unwrap_or(named);
                if !senses.is_empty() {
                    document.push_span(at as u32..(at + length) as u32, senses.len() == 1);
                    self.dictionary.store.push_to(senses, document);
                }
                at += length;
                rest.tokens = &rest.tokens[length..];
            }
            at += 1;
        }
        Ok(())
    }
}

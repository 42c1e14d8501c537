//! Text that has been rewritten so that it no longer gives an answer away.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashSet;

use crate::evidence::text::{Text, TextTerm};
use crate::evidence::votes::Vote;
use crate::profile::passage::{Token, term_key};

/// Some sentences, with the places of one term in them.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    tokens: Vec<Token>,
    terms: Vec<Arc<OtherTerm>>,
    pub mentions: Vec<Range<usize>>,
}

#[derive(Debug)]
struct OtherTerm {
    key: u64,
    words: Range<usize>,
    word_keys: Box<[u64]>,
    votes: Box<[Vote]>,
}

fn starts_with(tokens: &[Token], phrase: &[Token]) -> bool {
    let is_same = |(one, other): (&Token, &Token)| one.key == other.key && one.is_short == other.is_short;
    !phrase.is_empty() && tokens.len() >= phrase.len() && tokens.iter().zip(phrase).all(is_same)
}

impl Excerpt {
    /// A text with `term` in place of each of the `hidden` phrases. Phrases in a row, as in "blood pressure (BP)",
    /// become one mention.
    pub fn new(text: &Text, hidden: &[&[Token]], term: &[Token]) -> Self {
        Self::hiding_from(0, text, hidden, term)
    }

    /// Like [`new`](Self::new) for one phrase, whose first use stays.
    pub fn all_but_first(text: &Text, hidden: &[Token], term: &[Token]) -> Self {
        let first_end = text.term(term_key(hidden)).map_or(0, |first| first.words.end);
        Self::hiding_from(first_end, text, &[hidden], term)
    }

    fn hiding_from(start: usize, text: &Text, hidden: &[&[Token]], term: &[Token]) -> Self {
        let (kept, mut rest) = text.passage.tokens().split_at(start);
        let mut excerpt = Self { tokens: kept.into(), ..Self::default() };
        while let [first, after @ ..] = rest {
            let Some(phrase) = hidden.iter().find(|phrase| starts_with(rest, phrase)) else {
                excerpt.tokens.push(*first);
                rest = after;
                continue;
            };
            let start = excerpt.tokens.len();
            let follows = |last: &Range<usize>| {
                last.end == start && excerpt.tokens[last.start].sentence == first.sentence
            };
            if !excerpt.mentions.last().is_some_and(follows) {
                excerpt.tokens.extend(term.iter().map(|&token| Token { sentence: first.sentence, ..token }));
                excerpt.mentions.push(start..excerpt.tokens.len());
            }
            rest = &rest[phrase.len()..];
        }
        let hidden: Vec<u64> = hidden.iter().map(|phrase| term_key(phrase)).collect();
        let copy = |term: &TextTerm| OtherTerm {
            key: term.key,
            words: term.words.clone(),
            word_keys: text.passage.tokens()[term.words.clone()].iter().map(|token| token.key).collect(),
            votes: text.votes(term.key).0.into(),
        };
        let shown = text.terms().iter().filter(|term| !hidden.contains(&term.key));
        excerpt.terms = shown.map(copy).map(Arc::new).collect();
        excerpt.forget_lost_terms();
        excerpt
    }

    /// The sentence of one mention, which is its only mention.
    pub fn sentence(&self, mention: usize) -> Self {
        let mention = &self.mentions[mention];
        let sentence = self.tokens[mention.start].sentence;
        let start = self.tokens.partition_point(|token| token.sentence < sentence);
        let end = self.tokens.partition_point(|token| token.sentence <= sentence);
        let tokens = self.tokens[start..end].to_vec();
        let has_all = |keys: &[u64]| keys.iter().all(|&key| tokens.iter().any(|token| token.key == key));
        let terms = self.terms.iter().filter(|term| has_all(&term.word_keys)).cloned().collect();
        Self {
            tokens,
            terms,
            mentions: std::iter::once(mention.start - start..mention.end - start).collect(),
        }
    }

    /// The same, with this word as each of its mentions, which are of one word.
    pub fn with_mentions(&self, word: Token) -> Self {
        let mut excerpt = self.clone();
        for mention in &self.mentions {
            excerpt.tokens[mention.start] = Token { sentence: self.tokens[mention.start].sentence, ..word };
        }
        excerpt
    }

    /// How many words it has.
    pub fn words(&self) -> usize {
        self.tokens.len()
    }

    /// This and then another.
    pub fn followed_by(mut self, other: &Self) -> Self {
        let start = self.tokens.len();
        let sentences = self.tokens.last().map_or(0, |last| last.sentence + 1);
        self.tokens.extend(
            other.tokens.iter().map(|&token| Token { sentence: sentences + token.sentence, ..token }),
        );
        self.mentions.extend(other.mentions.iter().map(|words| start + words.start..start + words.end));
        self.terms.extend_from_slice(&other.terms);
        self
    }

    pub fn fill(&self, text: &mut Text) {
        text.clear();
        self.tokens.iter().for_each(|&token| text.passage.push(token, token.sentence));
        self.terms.iter().for_each(|term| text.push_term(term.key, term.words.clone(), &term.votes));
    }

    fn forget_lost_terms(&mut self) {
        let left: HashSet<u64> = self.tokens.iter().map(|token| token.key).collect();
        self.terms.retain(|term| term.word_keys.iter().all(|key| left.contains(key)));
    }
}

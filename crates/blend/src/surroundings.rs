//! The text around a term, as vectors to compare candidates with.

use std::ops::Range;

use hashbrown::HashMap;
use sensemill_core::Document;
use sensemill_profile::{Context, Entry, Passage, Profiles, Sums, UNIT, WordId, is_short_form};

use crate::names;

/// A longer document is read in stretches of at most this many words, since its subject changes.
const STRETCH: usize = 1200;
/// A term is judged by this many of its mentions at most.
const MENTIONS: usize = 32;
/// How many words before and after a mention a longer name may take in.
const PHRASE_REACH: usize = 2;

/// A vector that stored vectors are compared with.
#[derive(Debug, Default)]
pub struct Query {
    pub sums: Sums,
    square: f64,
}

impl Query {
    fn set(&mut self, fill: impl FnOnce(&mut Sums)) {
        self.sums.clear();
        fill(&mut self.sums);
        self.square = self.sums.square();
    }

    /// The cosine with a stored vector.
    #[inline]
    pub fn cosine(&self, vector: &[Entry]) -> f32 {
        cosine(self.sums.dot(vector), self.square)
    }
}

#[inline]
fn cosine(dot: u64, square: f64) -> f32 {
    if square > 0.0 { dot as f32 / (square as f32).sqrt() / UNIT } else { 0.0 }
}

/// A stretch of a document, and one term in it.
#[derive(Debug, Default)]
pub struct Surroundings {
    stretch: Range<usize>,
    words: Query,
    topics: Query,
    /// For each type's code, the mean evidence of the words.
    types: Vec<f32>,
    /// The first place of each lemma in the stretch, and for each place the next one of its lemma.
    firsts: HashMap<u64, usize>,
    nexts: Vec<Option<usize>>,

    /// The term's own words, which would favour whichever sense the corpus takes them for.
    own_words: Vec<WordId>,
    other_words_square: f64,
    other_topics_square: f64,
    /// The topics of the term's own words.
    pub own_topics: Query,
    /// The neighbours of all the term's mentions.
    pub neighbours: Query,
    /// The contexts of those mentions.
    pub contexts: Vec<Context>,
    /// The [key](names::key) and the words of each run that takes in a mention and a little more.
    pub phrases: Vec<(u64, Range<usize>)>,
    counts: Sums,
    vector: Vec<Entry>,
}

impl Surroundings {
    /// Forgets the document.
    pub fn clear(&mut self) {
        self.stretch = 0..0;
    }

    /// Moves to the stretch that holds a word, and says whether that is another one.
    pub fn move_to(&mut self, word: usize, passage: &Passage, profiles: &Profiles) -> bool {
        if self.stretch.contains(&word) {
            return false;
        }
        let all = passage.tokens().len();
        let length = all.div_ceil(all.div_ceil(STRETCH));
        self.stretch = word / length * length..all.min((word / length + 1) * length);
        let tokens = &passage.tokens()[self.stretch.clone()];

        tokens.iter().filter(|token| token.is_content).for_each(|token| self.counts.add(token.id, 1));
        profiles.lexicon.take_bag(&mut self.counts, STRETCH, &mut self.vector);
        self.words.set(|sums| sums.add_vector(&self.vector, 1));
        self.topics.set(|sums| profiles.topics.project(&self.vector, sums));
        profiles.type_cues.mean_of(&self.vector, &mut self.types);

        self.firsts.clear();
        self.nexts.resize(tokens.len(), None);
        for (at, token) in tokens.iter().enumerate().rev() {
            self.nexts[at] = self.firsts.insert(token.key, at);
        }
        true
    }

    /// Turns to the term that has these words, the last of which is in the stretch.
    pub fn focus(&mut self, term: &[u32], document: &Document, passage: &Passage, profiles: &Profiles) {
        let tokens = passage.tokens();
        self.own_words.clear();
        self.own_words.extend(term.iter().map(|&word| tokens[word as usize].id));
        self.own_words.sort_unstable();
        self.own_words.dedup();
        let own_weights = self.own_words.iter().map(|&word| (word, self.words.sums.get(word)));
        self.other_words_square =
            self.words.square - own_weights.clone().map(|(_, weight)| f64::from(weight).powi(2)).sum::<f64>();
        self.own_topics.set(|sums| {
            for (topics, times) in own_weights.map(|(word, weight)| profiles.topics.of_word(word, weight)) {
                sums.add_vector(topics, times);
            }
        });
        let shared = self
            .own_topics
            .sums
            .iter()
            .map(|(topic, sum)| f64::from(sum) * f64::from(self.topics.sums.get(topic)));
        self.other_topics_square = self.topics.square - 2.0 * shared.sum::<f64>() + self.own_topics.square;

        self.find_mentions(term, document, passage);
        for &word in self.contexts.iter().flat_map(Context::neighbours) {
            self.counts.add(word, u32::from(!self.own_words.contains(&word)));
        }
        profiles.lexicon.take_neighbours(&mut self.counts, 4 * MENTIONS, &mut self.vector);
        self.neighbours.set(|sums| sums.add_vector(&self.vector, 1));
    }

    fn find_mentions(&mut self, term: &[u32], document: &Document, passage: &Passage) {
        let tokens = passage.tokens();
        let (first, last) = (term[0] as usize, term[term.len() - 1] as usize);
        // "AS" is not "as".
        let shape = |word: usize| is_short_form(document.spelling(&document.words()[word]));
        let repeats = |end: usize| {
            let keys = |start: usize| tokens[start..][..last - first].iter().map(|token| token.key);
            end == last
                || end
                    .checked_sub(last - first)
                    .is_some_and(|start| keys(start).eq(keys(first)) && shape(end) == shape(last))
        };
        let places = std::iter::successors(self.firsts.get(&tokens[last].key).copied(), |&at| self.nexts[at]);
        self.contexts.clear();
        self.phrases.clear();
        for end in places.map(|at| self.stretch.start + at).filter(|&end| repeats(end)).take(MENTIONS) {
            let start = end - (last - first);
            self.contexts.push(passage.context(start, end));
            for from in start.saturating_sub(PHRASE_REACH)..=start {
                let runs = (end + 1..=tokens.len().min(end + 1 + PHRASE_REACH)).map(|to| from..to);
                let longer =
                    runs.filter(|run| run.len() > end + 1 - start && passage.is_one_sentence(run.clone()));
                self.phrases.extend(longer.map(|run| (names::key(&tokens[run.clone()]), run)));
            }
        }
    }

    /// The words of the document that are being read.
    pub fn stretch(&self) -> Range<usize> {
        self.stretch.clone()
    }

    /// How much the stretch's words, on average, speak for the type with this code.
    pub fn type_evidence(&self, type_code: usize) -> f32 {
        self.types.get(type_code).copied().unwrap_or(0.0)
    }

    /// Each word's part of the likeness between a vector and the stretch, leaving out the term.
    pub fn shared_words(&self, vector: &[Entry]) -> impl Iterator<Item = (WordId, u64)> {
        self.words.sums.products(vector).filter(|(word, _)| !self.own_words.contains(word))
    }

    /// The cosine between a vector of words and the stretch, leaving out the term.
    #[inline]
    pub fn word_cosine(&self, vector: &[Entry]) -> f32 {
        cosine(self.shared_words(vector).map(|(_, product)| product).sum(), self.other_words_square)
    }

    /// The cosine between a vector of topics and the stretch, leaving out the term.
    #[inline]
    pub fn topic_cosine(&self, vector: &[Entry]) -> f32 {
        cosine(
            self.topics.sums.dot(vector).saturating_sub(self.own_topics.sums.dot(vector)),
            self.other_topics_square,
        )
    }

    /// Each word of the stretch, but the term's, with its weight.
    pub fn other_words(&self) -> impl Iterator<Item = (WordId, u32)> {
        self.words.sums.iter().filter(|(word, _)| !self.own_words.contains(word))
    }
}

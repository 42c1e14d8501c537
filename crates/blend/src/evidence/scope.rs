//! Part of a text as vectors to compare candidates with: a sentence, or a stretch of the document.

use std::ops::Range;

use super::description::{Description, Gloss, Organism};
use crate::profile::lexicon::WordId;
use crate::profile::passage::{Token, count_content};
use crate::profile::sparse::{DenseVector, Entry, Sums, id_of, weight_of};
use crate::profile::stored::Profiles;
use crate::profile::topics::TopicSums;
use crate::signal::{Evidence, Signal};

/// Keeps the crumbs of a gloss that is little but the term from being magnified.
const SLIGHT_REST: f32 = 0.05;
/// What being in one document adds to the cosine between a sentence and the rest.
const SAME_DOCUMENT: f32 = 0.25;
/// What that sum comes to, times the rest's share, for two unrelated sentences and for a sentence of an abstract.
const APART: f32 = 0.18;
const COHESIVE: f32 = 0.48;

/// Cuts `whole` into equal pieces of at most `most` words, and gives the one that holds `word`.
pub fn piece_of(whole: Range<usize>, word: usize, most: usize) -> Range<usize> {
    let length = whole.len().div_ceil(whole.len().div_ceil(most));
    let start = word - (word - whole.start) % length;
    start..whole.end.min(start + length)
}

/// Some consecutive words, and one term among them.
#[derive(Debug)]
pub struct Scope {
    range: Range<usize>,
    /// Its words and topics, without the term's own, which would favour whichever sense the corpus takes them
    /// for.
    pub words: DenseVector,
    pub topics: TopicSums,
    /// How long the tf-idf vector was.
    length: f32,
    own_words: Vec<Entry>,
    own_topics: TopicSums,
    /// The cosine between the term's topics and the others.
    own_likeness: f32,
    /// For each type's code, the mean evidence of the words.
    types: Vec<f32>,
    /// Each species that was asked about, with how many of the words name it.
    species: Vec<(u64, usize)>,
}

impl Scope {
    pub fn new(profiles: &Profiles) -> Self {
        Self {
            range: 0..0,
            words: DenseVector::new(profiles.lexicon.size()),
            topics: TopicSums::default(),
            length: 0.0,
            own_words: Vec::new(),
            own_topics: TopicSums::default(),
            own_likeness: 0.0,
            types: Vec::new(),
            species: Vec::new(),
        }
    }

    /// The places of its words in the text.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Forgets the text.
    pub fn clear(&mut self) {
        self.range = 0..0;
    }

    /// Moves to these of a text's tokens.
    pub fn read(&mut self, range: Range<usize>, tokens: &[Token], counts: &mut Sums, profiles: &Profiles) {
        self.unfocus(profiles);
        count_content(&tokens[range.clone()], counts);
        self.length = self.words.set(|words| profiles.lexicon.take_bag(counts, range.len(), words));
        profiles.type_cues.prefetch_windows(self.words.entries());
        self.topics.set(self.words.entries(), &profiles.topics);
        profiles.type_cues.mean_of(self.words.entries(), &mut self.types);
        self.species.clear();
        self.range = range;
    }

    /// Turns to the term that has these tokens.
    pub fn focus(&mut self, term: &[Token], profiles: &Profiles) {
        self.unfocus(profiles);
        for token in term {
            let word = self.words.remove(token.id);
            self.topics.move_word(&word, &profiles.topics, &mut self.own_topics);
            self.own_words.push(word);
        }
        let shared = self.own_words.iter().map(|word| profiles.topics.of_word(word));
        let shared: f32 = shared.map(|(topics, times)| times as f32 * self.topics.dot(topics)).sum();
        self.own_likeness = shared / self.topics.length() / self.own_topics.length();
    }

    fn unfocus(&mut self, profiles: &Profiles) {
        for word in self.own_words.drain(..) {
            self.words.restore(&word);
            self.own_topics.move_word(&word, &profiles.topics, &mut self.topics);
        }
    }

    /// Compares the words other than the term's with a candidate. Roots are taken of the topics' cosines, since
    /// the step from no likeness to some says the most.
    pub fn weigh(&self, candidate: &Description<'_>, evidence: &mut Evidence) {
        let Description { profile, gloss, .. } = candidate;
        evidence[Signal::Words] = self.words.cosine(&profile.words);
        evidence[Signal::Topics] = candidate.trust() * self.topics.cosine(&profile.topics).sqrt();
        evidence[Signal::GlossWords] = (1.0 - candidate.trust()).sqrt() * self.words.cosine(&gloss.words);
        evidence[Signal::GlossTopics] = self.gloss_cosine(gloss).sqrt();
        evidence[Signal::UnseenTopics] = (1.0 - candidate.trust()) * evidence[Signal::GlossTopics];
        evidence[Signal::Types] = candidate.best_type(|code| self.types.get(code).copied().unwrap_or(0.0));
    }

    /// The cosine with a gloss's topics, once the term is taken out of the gloss. All senses share the term,
    /// and it fills a short definition.
    fn gloss_cosine(&self, gloss: &Gloss) -> f32 {
        let whole = self.topics.cosine(&gloss.topics);
        let shared: u32 =
            self.own_words.iter().map(|word| weight_of(word) * gloss.weight_of(id_of(word))).sum();
        if shared == 0 {
            return whole / (1.0 + SLIGHT_REST).sqrt();
        }
        let square: u32 = self.own_words.iter().map(|word| weight_of(word).pow(2)).sum();
        let share = shared as f32 / square as f32 * self.own_topics.length() / gloss.topic_length;
        let own = self.own_topics.cosine(&gloss.topics);
        let rest_square = (1.0 - 2.0 * share * own + share * share).max(0.0) + SLIGHT_REST;
        (whole - share * self.own_likeness).max(0.0) / rest_square.sqrt()
    }

    /// From 0 to 1, how far this part of `whole` has the topics of the rest of it, and how much rest there is.
    pub fn cohesion_with(&self, whole: &Self) -> f32 {
        if self.length >= whole.length {
            return 0.0;
        }
        let share = self.length / whole.length;
        let own = self.topics.length() * share;
        let all = whole.topics.length();
        let product = self.topics.dot_sums(&whole.topics) * share;
        let rest_square = (all * all - 2.0 * product + own * own).max(0.0) + SLIGHT_REST * all * all;
        let cosine = (product - own * own) / own.max(1.0) / rest_square.sqrt();
        let cohesion = ((cosine.max(0.0) + SAME_DOCUMENT) * (1.0 - share) - APART) / (COHESIVE - APART);
        // A sentence with few words of its own cannot show that it is apart.
        let words = self.words.entries().iter().filter(|word| self.has(id_of(word))).count() as f32;
        cohesion.clamp(1.0 / (1.0 + words * words.sqrt()), 1.0)
    }

    /// How many of its words name an organism.
    pub fn mentions_of(&mut self, organism: &Organism, tokens: &[Token]) -> usize {
        if let Some(&(_, count)) = self.species.iter().find(|(key, _)| *key == organism.key) {
            return count;
        }
        let names_it = |token: &&Token| organism.words.contains(&token.key);
        let count = tokens[self.range.clone()].iter().filter(names_it).count();
        self.species.push((organism.key, count));
        count
    }

    /// Whether it has this word outside the term.
    #[inline]
    pub fn has(&self, word: WordId) -> bool {
        self.words.get(word) > 0
    }
}

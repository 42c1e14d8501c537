//! The text around a term, as vectors to compare candidates with.

use std::ops::Range;

use crate::profile::{Context, Entry, Passage, Profiles, Spread, Sums, TopicSums, WordId, id_of, weight_of};
use hashbrown::HashMap;

use crate::description::Description;
use crate::names;

/// A longer document is read in stretches of at most this many words, since its subject changes.
const STRETCH: usize = 1200;
/// A term is judged by this many of its mentions at most.
const MENTIONS: usize = 32;
/// How many words before and after a mention a longer name may take in.
const PHRASE_REACH: usize = 2;
/// Keeps the crumbs of a description that is little but the term from being magnified.
const SLIGHT_REST: f32 = 0.05;

/// A stretch of a document, and one term in it.
#[derive(Debug, Default)]
pub struct Surroundings {
    stretch: Range<usize>,
    /// The stretch's words and topics, without the term's own, which would favour whichever sense the
    /// corpus takes them for.
    pub words: Spread,
    pub topics: TopicSums,
    own_words: Vec<Entry>,
    own_topics: TopicSums,
    /// The cosine between the term's topics and the others.
    own_likeness: f32,
    /// For each type's code, the mean evidence of the words.
    types: Vec<f32>,
    /// The first place of each lemma in the stretch, and for each place the next one of its lemma.
    firsts: HashMap<u64, u16>,
    nexts: Vec<Option<u16>>,
    /// The neighbours of all the term's mentions.
    pub neighbours: Spread,
    /// The contexts of those mentions.
    pub contexts: Vec<Context>,
    /// The [key](names::key) and the words of each run that takes in a mention and a little more.
    pub phrases: Vec<(u64, Range<usize>)>,
    counts: Sums,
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

        self.unfocus(profiles);
        self.words.set(|words| profiles.lexicon.bag(tokens, &mut self.counts, STRETCH, words));
        self.topics.set(self.words.entries(), &profiles.topics);
        profiles.type_cues.mean_of(self.words.entries(), &mut self.types);

        self.firsts.clear();
        self.nexts.resize(tokens.len(), None);
        for (at, token) in tokens.iter().enumerate().rev() {
            self.nexts[at] = self.firsts.insert(token.key, at as u16);
        }
        true
    }

    /// Turns to the term that has these words, the last of which is in the stretch.
    pub fn focus(&mut self, term: &[u32], passage: &Passage, profiles: &Profiles) {
        self.unfocus(profiles);
        for &word in term {
            let word = self.words.remove(passage.tokens()[word as usize].id);
            self.topics.move_word(&word, &profiles.topics, &mut self.own_topics);
            self.own_words.push(word);
        }
        let shared = self.own_words.iter().map(|word| profiles.topics.of_word(word));
        let shared: f32 = shared.map(|(topics, times)| times as f32 * self.topics.dot(topics)).sum();
        self.own_likeness = shared / self.topics.length() / self.own_topics.length();
        self.find_mentions(term, passage);
        for &word in self.contexts.iter().flat_map(Context::neighbours) {
            self.counts.add(word, self.own_words.iter().all(|own| id_of(own) != word).into());
        }
        self.neighbours.set(|words| profiles.lexicon.take_neighbours(&mut self.counts, 4 * MENTIONS, words));
    }

    fn unfocus(&mut self, profiles: &Profiles) {
        for word in self.own_words.drain(..) {
            self.words.restore(&word);
            self.own_topics.move_word(&word, &profiles.topics, &mut self.topics);
        }
    }

    fn find_mentions(&mut self, term: &[u32], passage: &Passage) {
        let tokens = passage.tokens();
        let (first, last) = (term[0] as usize, term[term.len() - 1] as usize);
        // "AS" is not "as".
        let shape = |word: usize| tokens[word].is_short;
        let repeats = |end: usize| {
            let keys = |start: usize| tokens[start..][..last - first].iter().map(|token| token.key);
            end == last
                || end
                    .checked_sub(last - first)
                    .is_some_and(|start| keys(start).eq(keys(first)) && shape(end) == shape(last))
        };
        let places = std::iter::successors(self.firsts.get(&tokens[last].key).copied(), |&at| {
            self.nexts[usize::from(at)]
        });
        self.contexts.clear();
        self.phrases.clear();
        for end in
            places.map(|at| self.stretch.start + usize::from(at)).filter(|&end| repeats(end)).take(MENTIONS)
        {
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

    /// The cosine of a description's topics with the term's, with the stretch's, and with the stretch's once
    /// the term is taken out of the description. All senses share the term, and it fills a short definition.
    pub fn topic_cosines(&self, description: &Description<'_>) -> [f32; 3] {
        let (own, whole) =
            (self.own_topics.cosine(&description.topics), self.topics.cosine(&description.topics));
        let (mut shared, mut square) = (0, 0);
        for word in &self.own_words {
            shared += weight_of(word) * description.weight_of(id_of(word));
            square += weight_of(word).pow(2);
        }
        let share =
            shared as f32 / square.max(1) as f32 * self.own_topics.length() / description.topic_length;
        let rest_square = (1.0 - 2.0 * share * own + share * share).max(0.0) + SLIGHT_REST;
        [own, whole, (whole - share * self.own_likeness).max(0.0) / rest_square.sqrt()]
    }

    /// Whether the stretch has this word outside the term.
    #[inline]
    pub fn has(&self, word: WordId) -> bool {
        self.words.get(word) > 0
    }
}

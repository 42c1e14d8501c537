//! The words around some mentions of one term: all those in a stretch of the document, or just one.

use std::ops::Range;

use hashbrown::HashMap;

use super::description::Description;
use crate::profile::passage::{Context, Passage, Token, name_key};
use crate::profile::sparse::{DenseVector, Sums};
use crate::profile::stored::Profiles;
use crate::profile::type_cues::Cue;
use crate::signal::{Evidence, Signal};

/// A term is judged by this many of its mentions at most.
const MENTIONS: usize = 32;
/// How many words before and after a mention a longer name may take in.
const PHRASE_REACH: usize = 2;

/// Finds the mentions of a term in a stretch, whether or not the mapper gave them spans.
#[derive(Debug, Default)]
pub struct Concordance {
    start: usize,
    /// The first place of each lemma, and for each place the next one of its lemma.
    firsts: HashMap<u64, usize>,
    nexts: Vec<Option<usize>>,
}

impl Concordance {
    pub fn read(&mut self, stretch: Range<usize>, tokens: &[Token]) {
        self.start = stretch.start;
        self.firsts.clear();
        self.nexts.resize(stretch.len(), None);
        for at in stretch.rev() {
            self.nexts[at - self.start] = self.firsts.insert(tokens[at].key, at);
        }
    }

    /// The first places of the term that has these words.
    pub fn mentions(&self, term: Range<usize>, tokens: &[Token]) -> impl Iterator<Item = Range<usize>> {
        let term = &tokens[term];
        let first = self.firsts.get(&term[term.len() - 1].key).copied();
        let ends = std::iter::successors(first, |&at| self.nexts[at - self.start]);
        let places = ends.filter_map(move |last| Some((last + 1).checked_sub(term.len())?..last + 1));
        // "AS" is not "as".
        let spelling = |token: &Token| (token.key, token.is_short);
        places
            .filter(move |place| tokens[place.clone()].iter().map(spelling).eq(term.iter().map(spelling)))
            .take(MENTIONS)
    }
}

/// The runs of words that take in a mention and a little more, each with its [`name_key`].
pub fn longer_phrases(mention: Range<usize>, passage: &Passage) -> impl Iterator<Item = (u64, Range<usize>)> {
    let tokens = passage.tokens();
    let ends = mention.end..=tokens.len().min(mention.end + PHRASE_REACH);
    let starts = mention.start.saturating_sub(PHRASE_REACH)..=mention.start;
    let runs = starts.flat_map(move |start| ends.clone().map(move |end| start..end));
    runs.filter(move |run| *run != mention && tokens[run.start].sentence == tokens[run.end - 1].sentence)
        .map(|run| (name_key(&tokens[run.clone()]), run))
}

/// The words around some mentions.
#[derive(Debug)]
pub struct Surroundings {
    pub contexts: Vec<Context>,
    pub neighbours: DenseVector,
}

impl Surroundings {
    pub fn new(profiles: &Profiles) -> Self {
        Self { contexts: Vec::new(), neighbours: DenseVector::new(profiles.lexicon.size()) }
    }

    pub fn read(
        &mut self,
        mentions: &[Range<usize>],
        passage: &Passage,
        counts: &mut Sums,
        profiles: &Profiles,
    ) {
        self.contexts.clear();
        for mention in mentions {
            let context = passage.context(mention.clone());
            let is_other = |word| passage.tokens()[mention.clone()].iter().all(|own| own.id != word);
            counts.add_all(context.neighbours().iter().map(|&word| (word, is_other(word).into())));
            self.contexts.push(context);
        }
        self.neighbours.set(|words| profiles.lexicon.take_neighbours(counts, 4 * MENTIONS, words));
    }

    pub fn weigh(&self, candidate: &Description<'_>, profiles: &Profiles, evidence: &mut Evidence) {
        let cues = &profiles.type_cues;
        let adjacent = |code| {
            let pairs = self.contexts.iter().map(|context| context.adjacent);
            pairs
                .map(|[before, after]| {
                    cues.get(Cue::Before, before, code) + cues.get(Cue::After, after, code)
                })
                .sum()
        };
        evidence[Signal::Neighbours] = self.neighbours.cosine(&candidate.profile.neighbours);
        evidence[Signal::Adjacent] = candidate.best_type(adjacent) / self.contexts.len().max(1) as f32;
    }
}

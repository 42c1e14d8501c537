//! From the contexts of unambiguous mentions to [`TypeCues`].

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use hashbrown::HashMap;

use super::mention::Mention;
use crate::profile::lexicon::{Lexicon, WordId};
use crate::profile::sparse::Sums;
use crate::profile::type_cues::{STEPS, TypeCues};

/// The cells of the window table: 12,000 words for the Semantic Network's types. Other tables are smaller.
const CELLS: usize = 1_640_000;
/// What one mention counts for, before its concept's weight.
const ONE: f32 = 16.0;
/// Words that start with the same letters, this many, share a stem.
const STEM: usize = 6;
const STEMMED_WORDS: usize = 1 << 16;
/// Each type is given this many average concepts, so that a rare one is not judged by one of its own.
const AVERAGE_CONCEPTS: f32 = 5.0;

/// Weighted counts with a row for each common word and a column for each type, which all threads add to.
struct Grid {
    cells: Vec<AtomicU32>,
    types: usize,
}

impl Grid {
    fn new(words: usize, types: usize) -> Self {
        Self { cells: (0..words * types).map(|_| AtomicU32::new(0)).collect(), types }
    }

    #[inline]
    fn add(&self, word: WordId, type_code: usize, amount: u32) {
        if let Some(cell) = self.cells.get(word as usize * self.types + type_code)
            && word != Lexicon::UNKNOWN
        {
            let _ = cell.try_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(amount)));
        }
    }

    fn words(&self) -> usize {
        self.cells.len() / self.types
    }

    fn into_counts(self) -> Vec<u32> {
        self.cells.into_iter().map(AtomicU32::into_inner).collect()
    }
}

/// What is added both to a count and to what chance would give, in mentions.
#[derive(Clone, Copy)]
struct Smoothing {
    /// Divided among the types by their shares.
    shared: f32,
    /// For each type, which keeps a rare one from being blamed for lacking a word.
    each: f32,
}

const WINDOW_SMOOTHING: Smoothing = Smoothing { shared: 30.0, each: 0.1 };
const ADJACENT_SMOOTHING: Smoothing = Smoothing { shared: 15.0, each: 0.1 };
const STEM_SMOOTHING: Smoothing = Smoothing { shared: 3.0, each: 0.0 };

/// The log of each cell over what chance would put there.
fn ratios(cells: &[u32], types: usize, smoothing: Smoothing) -> Vec<i8> {
    let mut totals = vec![0u64; types];
    for row in cells.chunks(types) {
        totals.iter_mut().zip(row).for_each(|(total, &cell)| *total += u64::from(cell));
    }
    let all = totals.iter().sum::<u64>().max(1) as f32;
    let shares: Vec<f32> = totals.iter().map(|&total| total as f32 / all).collect();
    let mut ratios = Vec::with_capacity(cells.len());
    for row in cells.chunks(types) {
        let in_row = row.iter().map(|&cell| u64::from(cell)).sum::<u64>() as f32;
        let ratio = |(&cell, &share): (&u32, &f32)| {
            let added = (smoothing.shared * share + smoothing.each) * ONE;
            (cell as f32 + added) / (in_row * share + added)
        };
        ratios.extend(row.iter().zip(&shares).map(ratio).map(steps));
    }
    ratios
}

fn steps(ratio: f32) -> i8 {
    // Most cells are too near 1 to be worth a logarithm.
    if (0.97..1.03).contains(&ratio) { 0 } else { libm::roundf(libm::logf(ratio) * STEPS) as i8 }
}

/// Everything that is counted about types.
pub struct TypeCounts {
    window: Grid,
    before: Grid,
    after: Grid,
    /// In the row of the commonest word of each stem, the terms that end in any word of it.
    stems: Grid,
    /// For each word that `stem_of` has, the commonest word of its stem.
    stem_of: Vec<WordId>,
    mentions: Vec<AtomicU64>,
    concepts: Vec<AtomicU64>,
}

impl TypeCounts {
    pub fn new(lexicon: &Lexicon, types: usize) -> Self {
        let grid = |part: usize| Grid::new((CELLS / part / types).min(lexicon.size()), types);
        let mut stems = HashMap::new();
        let stem_of = (0..lexicon.size().min(STEMMED_WORDS) as WordId).map(|word| {
            let lemma = lexicon.lemma(word).as_bytes();
            *stems.entry(&lemma[..lemma.len().min(STEM)]).or_insert(word)
        });
        Self {
            window: grid(1),
            before: grid(4),
            after: grid(4),
            stems: grid(2),
            stem_of: stem_of.collect(),
            mentions: (0..types).map(|_| AtomicU64::new(0)).collect(),
            concepts: (0..types).map(|_| AtomicU64::new(0)).collect(),
        }
    }

    pub fn into_cues(self) -> TypeCues {
        let types = self.mentions.len();
        let table = |grid: Grid, smoothing| ratios(&grid.into_counts(), types, smoothing);
        let words = self.stems.words();
        let mut stems = table(self.stems, STEM_SMOOTHING);
        for (word, &stem) in self.stem_of.iter().enumerate().take(words) {
            stems.copy_within(stem as usize * types..(stem as usize + 1) * types, word * types);
        }
        let tables = [
            table(self.window, WINDOW_SMOOTHING),
            table(self.before, ADJACENT_SMOOTHING),
            table(self.after, ADJACENT_SMOOTHING),
            stems,
        ];
        let [mentions, concepts] = [self.mentions, self.concepts]
            .map(|sums| sums.into_iter().map(|sum| sum.into_inner() as f32).collect::<Vec<_>>());
        let average = (mentions.iter().sum::<f32>() + 1.0) / (concepts.iter().sum::<f32>() + 1.0);
        let familiarity = mentions.iter().zip(concepts).map(|(mentions, concepts)| {
            steps((mentions / average + AVERAGE_CONCEPTS) / (concepts + AVERAGE_CONCEPTS))
        });
        TypeCues { tables, familiarity: familiarity.collect() }
    }
}

/// The contexts of one concept, kept until its weight is known.
pub struct ConceptContexts {
    types: Vec<usize>,
    mentions: u32,
    window: Sums,
    before: Sums,
    after: Sums,
    last: Sums,
}

impl ConceptContexts {
    pub fn new(counts: &TypeCounts) -> Self {
        Self {
            types: Vec::new(),
            mentions: 0,
            window: Sums::new(counts.window.words()),
            before: Sums::new(counts.before.words()),
            after: Sums::new(counts.after.words()),
            last: Sums::new(counts.stem_of.len()),
        }
    }

    pub fn add_types(&mut self, codes: impl Iterator<Item = usize>) {
        for code in codes {
            if !self.types.contains(&code) {
                self.types.push(code);
            }
        }
    }

    #[inline]
    pub fn add(&mut self, mention: &Mention) {
        if mention.is_resolved {
            return;
        }
        self.mentions += 1;
        self.window.add_all(mention.context.window.iter().map(|&word| (word, 1)));
        self.before.add(mention.context.adjacent[0], 1);
        self.after.add(mention.context.adjacent[1], 1);
        self.last.add(mention.last_word, 1);
    }

    /// Adds the contexts to `counts`. A concept weighs as the root of its mentions, so that a type is not
    /// just its few commonest words.
    pub fn finish(&mut self, thinning: f32, counts: &TypeCounts) {
        let mentions = std::mem::take(&mut self.mentions) as f32;
        let weight = ONE * (thinning / mentions.max(1.0)).sqrt();
        let weighted = |count: u32| (count as f32 * weight + 0.5) as u32;
        for code in self.types.drain(..) {
            for (words, grid) in
                [(&self.window, &counts.window), (&self.before, &counts.before), (&self.after, &counts.after)]
            {
                words.iter().for_each(|(word, count)| grid.add(word, code, weighted(count)));
            }
            for (word, count) in self.last.iter() {
                counts.stems.add(counts.stem_of[word as usize], code, weighted(count));
            }
            counts.mentions[code].fetch_add((mentions * thinning) as u64, Relaxed);
            counts.concepts[code].fetch_add(1, Relaxed);
        }
        let Self { window, before, after, last, .. } = self;
        [window, before, after, last].into_iter().for_each(Sums::clear);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::profile::passage::Context;
    use crate::profile::sparse::entry;
    use crate::profile::type_cues::Cue;

    const TYPES: usize = 3;
    const LEMMAS: [&str; 4] = ["acute", "oral", "severe", "the"];
    const FIRST_WORD: usize = Lexicon::EDGE as usize + 1;

    #[test]
    fn a_cue_is_the_smoothed_log_of_a_count_over_chance() {
        let mut random = fastrand::Rng::with_seed(3);
        let lexicon = Lexicon::new(LEMMAS.iter().map(|&lemma| (lemma, 1)), 10);
        let counts = TypeCounts::new(&lexicon, TYPES);
        let mut contexts = ConceptContexts::new(&counts);
        let mut plain = [[0.0f32; TYPES]; LEMMAS.len()];
        for _ in 0..300 {
            let code = random.usize(..TYPES);
            let mentions = [1, 4, 16][random.usize(..3)];
            contexts.add_types([code].into_iter());
            for _ in 0..mentions {
                let word = if random.bool() { code } else { random.usize(..LEMMAS.len()) };
                let mut context = Context::default();
                context.window[random.usize(..6)] = (FIRST_WORD + word) as WordId;
                contexts.add(&Mention { is_resolved: false, last_word: Lexicon::UNKNOWN, context });
                contexts.add(&Mention { is_resolved: true, last_word: Lexicon::UNKNOWN, context });
                plain[word][code] += 1.0 / (mentions as f32).sqrt();
            }
            contexts.finish(1.0, &counts);
        }

        let cues = counts.into_cues();
        let all: f32 = plain.as_flattened().iter().sum();
        let expected = |word: usize, code: usize| {
            let share = plain.iter().map(|row| row[code]).sum::<f32>() / all;
            let added = WINDOW_SMOOTHING.shared * share + WINDOW_SMOOTHING.each;
            ((plain[word][code] + added) / (plain[word].iter().sum::<f32>() * share + added)).ln()
        };
        let mut means = Vec::new();
        cues.mean_of(&[entry(FIRST_WORD as u32, 30), entry(FIRST_WORD as u32 + 1, 10)], &mut means);
        let rounding = 0.51 / STEPS;
        assert_eq!(means.len(), TYPES);
        for (code, mean) in means.into_iter().enumerate() {
            assert!(expected(code, code) > 0.5);
            for word in 0..LEMMAS.len() {
                let cue = cues.get(Cue::Window, (FIRST_WORD + word) as WordId, code);
                assert!((cue - expected(word, code)).abs() < rounding, "{cue}");
            }
            assert!((mean - 0.75 * expected(0, code) - 0.25 * expected(1, code)).abs() < rounding);
        }
    }
}

//! From the contexts of unambiguous mentions to [`TypeCues`].

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use hashbrown::HashMap;

use super::mention::{Certainty, Mentions};
use crate::profile::type_cues::STEPS;
use crate::profile::{Lexicon, TypeCues, WordId};

/// The cells of the window table: 12,000 words for the Semantic Network's types. Other tables are smaller.
const CELLS: usize = 1_640_000;
/// What one mention counts for, before its concept's weight.
const ONE: f32 = 16.0;
/// Words that start with the same letters, this many, share a stem.
const STEM: usize = 6;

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
        if let Some(cell) = self.cells.get(usize::from(word) * self.types + type_code)
            && word != Lexicon::UNKNOWN
        {
            let _ = cell.fetch_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(amount)));
        }
    }

    /// The log of each cell over what chance would put there. To both are added the type's share of `spread`
    /// mentions, and `each` mentions, which keeps a rare type from being blamed for lacking a word.
    fn into_ratios(self, spread: f32, each: f32) -> Vec<i8> {
        let cells: Vec<u32> = self.cells.into_iter().map(AtomicU32::into_inner).collect();
        let mut totals = vec![1u64; self.types];
        for row in cells.chunks(self.types) {
            totals.iter_mut().zip(row).for_each(|(total, &cell)| *total += u64::from(cell));
        }
        let all = totals.iter().sum::<u64>() as f32;
        let mut ratios = Vec::with_capacity(cells.len());
        for row in cells.chunks(self.types) {
            let in_row = row.iter().map(|&cell| u64::from(cell)).sum::<u64>() as f32;
            let ratio = |(&cell, &total): (&u32, &u64)| {
                let share = total as f32 / all;
                let added = (spread * share + each) * ONE;
                (cell as f32 + added) / (in_row * share + added)
            };
            ratios.extend(row.iter().zip(&totals).map(ratio).map(steps));
        }
        ratios
    }
}

fn steps(ratio: f32) -> i8 {
    // Most cells are too near 1 to be worth a logarithm.
    if (0.97..1.03).contains(&ratio) { 0 } else { libm::roundf(libm::logf(ratio) * STEPS) as i8 }
}

/// Everything that is counted about types.
pub struct TypeCounts {
    window: Grid,
    adjacent: [Grid; 2],
    stems: Grid,
    /// For each word that has a row in `stems`, the commonest word of its stem.
    stem_of: Vec<WordId>,
    /// For each type, its mentions and its concepts.
    totals: Vec<[AtomicU64; 2]>,
}

impl TypeCounts {
    pub fn new(lexicon: &Lexicon, types: usize) -> Self {
        let grid = |part: usize| Grid::new((CELLS / part / types).min(lexicon.size()), types);
        let mut stems = HashMap::new();
        let stem_of = (0..lexicon.size() as WordId).map(|word| {
            let lemma = lexicon.lemma(word).as_bytes();
            *stems.entry(&lemma[..lemma.len().min(STEM)]).or_insert(word)
        });
        let (stem_of, totals) = (stem_of.collect(), (0..types).map(|_| Default::default()).collect());
        Self { window: grid(1), adjacent: [grid(4), grid(4)], stems: grid(2), stem_of, totals }
    }

    pub fn into_cues(self) -> TypeCues {
        let types = self.totals.len();
        let window = self.window.into_ratios(30.0, 0.1);
        let [before, after] = self.adjacent.map(|grid| grid.into_ratios(15.0, 0.1));
        let mut stems = self.stems.into_ratios(3.0, 0.0);
        let words = stems.len() / types;
        for (word, &first) in self.stem_of.iter().enumerate().take(words) {
            stems.copy_within(usize::from(first) * types..(usize::from(first) + 1) * types, word * types);
        }

        let totals: Vec<_> =
            self.totals.into_iter().map(|pair| pair.map(|sum| sum.into_inner() as f32)).collect();
        let [mentions, concepts] =
            totals.iter().fold([1.0; 2], |all, one| [all[0] + one[0], all[1] + one[1]]);
        // Each type is given a few average concepts, so that a rare one is not judged by one of its own.
        let (average, added) = (mentions / concepts, 5.0);
        let familiarity = totals
            .iter()
            .map(|[mentions, concepts]| steps((mentions / average + added) / (concepts + added)));
        TypeCues { tables: [window, before, after, stems], familiarity: familiarity.collect() }
    }
}

/// The contexts of one concept, kept until its weight is known.
#[derive(Default)]
pub struct ConceptContexts {
    types: Vec<usize>,
    mentions: u32,
    /// The window, the word before, the word after, and the mention's own last word.
    words: [crate::profile::Sums; 4],
}

impl ConceptContexts {
    pub fn add(&mut self, mentions: &Mentions<'_>) {
        for code in mentions.type_codes() {
            if !self.types.contains(&code) {
                self.types.push(code);
            }
        }
        let [window, before, after, last] = &mut self.words;
        for mention in mentions.iter().filter(|mention| mention.certainty != Certainty::Resolved) {
            self.mentions += 1;
            mention.context.window.iter().for_each(|&word| window.add(word, 1));
            before.add(mention.context.adjacent[0], 1);
            after.add(mention.context.adjacent[1], 1);
            last.add(mention.last_word, 1);
        }
    }

    /// Adds the contexts to `counts`. A concept weighs as the root of its mentions, so that a type is not
    /// just its few commonest words.
    pub fn finish(&mut self, thinning: f32, counts: &TypeCounts) {
        let mentions = std::mem::take(&mut self.mentions) as f32;
        let weight = ONE * (thinning / mentions.max(1.0)).sqrt();
        let weighted = |count: u32| (count as f32 * weight + 0.5) as u32;
        let [window, before, after, last] = &self.words;
        for code in self.types.drain(..) {
            for (words, grid) in
                [(window, &counts.window), (before, &counts.adjacent[0]), (after, &counts.adjacent[1])]
            {
                words.iter().for_each(|(word, count)| grid.add(word, code, weighted(count)));
            }
            for (word, count) in last.iter() {
                counts.stems.add(counts.stem_of[usize::from(word)], code, weighted(count));
            }
            counts.totals[code][0].fetch_add((mentions * thinning) as u64, Relaxed);
            counts.totals[code][1].fetch_add(1, Relaxed);
        }
        self.words.iter_mut().for_each(crate::profile::Sums::clear);
    }
}

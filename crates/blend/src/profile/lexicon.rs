//! The corpus's commonest words, numbered from the commonest.

use sensemill_core::stable_hash;

use super::sparse::{Entry, ID_LIMIT, Sums};

/// What a word counts for in a text that has it once, twice and so on: 1 plus the logarithm.
const REPETITIONS: [f32; 12] = [1.0, 1.69, 2.1, 2.39, 2.61, 2.79, 2.95, 3.08, 3.2, 3.3, 3.4, 3.48];

/// A word's number in the [`Lexicon`].
pub type WordId = u32;

/// Numbers words, and weighs them by their inverse document frequency.
#[derive(Debug, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Lexicon {
    /// The lemmas end to end, and where each number's ends.
    lemmas: String,
    ends: Vec<u32>,
    idfs: Vec<f32>,
    /// An open-addressed table of numbers, by the hash of their lemma. At least half of it is free.
    slots: Vec<WordId>,
}

impl Lexicon {
    /// Stands for every word that has no number.
    pub const UNKNOWN: WordId = 0;
    /// Stands for the start or end of a sentence.
    pub const EDGE: WordId = 1;
    const FIRST: usize = 2;
    /// The most words that it can hold.
    pub const LIMIT: usize = ID_LIMIT - Self::FIRST;

    /// Numbers these lemmas in order. Each comes with how many of the `citations` hold it.
    pub fn new<'w>(words: impl ExactSizeIterator<Item = (&'w str, u32)>, citations: u32) -> Self {
        let mut lexicon = Self {
            lemmas: String::new(),
            ends: vec![0; Self::FIRST],
            idfs: vec![0.0; Self::FIRST],
            slots: vec![Self::UNKNOWN; 2 * words.len() + 1],
        };
        for (lemma, holders) in words {
            let mut slots = lexicon.probe(stable_hash(lemma.as_bytes()));
            if let Some(free) = slots.find(|&slot| lexicon.slots[slot] == Self::UNKNOWN) {
                lexicon.slots[free] = lexicon.ends.len() as WordId;
            }
            lexicon.lemmas.push_str(lemma);
            lexicon.ends.push(lexicon.lemmas.len() as u32);
            lexicon.idfs.push(libm::logf((citations as f32 + 1.0) / (holders as f32 + 0.5)));
        }
        lexicon
    }

    /// Whether a stored lexicon is one that [`new`](Self::new) could have made.
    pub fn is_sound(&self) -> bool {
        (Self::FIRST..=ID_LIMIT).contains(&self.size())
            && self.slots.iter().all(|&id| (id as usize) < self.size())
            && self.idfs.iter().all(|idf| idf.is_finite())
    }

    /// Every number is below this.
    pub fn size(&self) -> usize {
        self.idfs.len()
    }

    /// The number of a lemma whose [`stable_hash`] is `key`.
    #[inline]
    pub fn id(&self, lemma: &str, key: u64) -> WordId {
        let mut ids = self.probe(key).map(|slot| self.slots[slot]);
        ids.find(|&id| id == Self::UNKNOWN || self.lemma(id) == lemma).unwrap_or(Self::UNKNOWN)
    }

    #[inline]
    fn probe(&self, key: u64) -> impl Iterator<Item = usize> + use<> {
        let home = ((u128::from(key) * self.slots.len() as u128) >> 64) as usize;
        (home..self.slots.len()).chain(0..home)
    }

    /// The lemma with this number, or nothing.
    #[inline]
    pub fn lemma(&self, id: WordId) -> &str {
        match self.ends.get((id as usize).saturating_sub(1)..=id as usize) {
            Some(&[start, end]) => self.lemmas.get(start as usize..end as usize).unwrap_or_default(),
            _ => "",
        }
    }

    /// A word's inverse document frequency.
    #[inline]
    pub fn idf(&self, id: WordId) -> f32 {
        self.idfs.get(id as usize).copied().unwrap_or(0.0)
    }

    /// Turns counts of words into their tf-idf vector, or its best `limit`, and gives the length that it had.
    pub fn take_bag(&self, counts: &mut Sums, limit: usize, out: &mut Vec<Entry>) -> f32 {
        let repetition = |count: u32| REPETITIONS[(count as usize).min(REPETITIONS.len()) - 1];
        counts.take_best(limit, |id, count| repetition(count) * self.idf(id), out)
    }

    /// Turns counts of neighbours into a vector. Common words keep more weight than in a bag, because
    /// "patient" says little of a document and much of the word before it.
    pub fn take_neighbours(&self, counts: &mut Sums, limit: usize, out: &mut Vec<Entry>) {
        counts.take_best(limit, |id, count| (count as f32 * self.idf(id)).sqrt(), out);
    }
}

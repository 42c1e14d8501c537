//! Each word's topics, and their sums over a text.

use sensemill_core::prefetch_all;

use super::sparse::{Entry, UNIT, keep_best, parts};

/// There are at most two to this power topics.
pub const TOPIC_BITS: u32 = 10;
pub const TOPICS: usize = 1 << TOPIC_BITS;

/// For each word, the clusters of citations that use it more than others do.
#[derive(Debug, Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Topics {
    /// Where each word's entries end.
    pub ends: Vec<u32>,
    pub entries: Vec<Entry>,
    /// How much each word says about the topic: little for "result", much for "keratinocyte".
    pub strengths: Vec<u8>,
}

impl Topics {
    /// The topics of a word of a vector, and their multiple.
    #[inline]
    pub fn of_word(&self, word: &Entry) -> (&[Entry], u32) {
        let (word, weight) = parts(word);
        let word = word as usize;
        let end_of = |word: usize| self.ends.get(word).map_or(0, |&end| end as usize);
        let entries = self.entries.get(end_of(word.wrapping_sub(1))..end_of(word)).unwrap_or_default();
        (entries, weight * u32::from(self.strengths.get(word).copied().unwrap_or(0)))
    }
}

/// The topics of a vector of words.
#[derive(Debug)]
pub struct TopicSums {
    sums: Box<[u32; TOPICS]>,
    /// The sum of their squares, which a vector of length [`UNIT`] keeps far within 64 bits.
    square: u64,
    ranked: Vec<u64>,
}

impl Default for TopicSums {
    fn default() -> Self {
        Self { sums: Box::new([0; TOPICS]), square: 0, ranked: Vec::new() }
    }
}

impl TopicSums {
    /// Takes the topics of these words.
    pub fn set(&mut self, words: &[Entry], topics: &Topics) {
        words.iter().for_each(|word| prefetch_all(topics.of_word(word).0));
        self.sums.fill(0);
        for (entries, times) in words.iter().map(|word| topics.of_word(word)) {
            for (topic, weight) in entries.iter().map(parts) {
                self.sums[topic as usize % TOPICS] += weight * times;
            }
        }
        self.square = self.sums.iter().map(|&sum| u64::from(sum).pow(2)).sum();
    }

    /// Moves the topics of one of its words to another sum.
    pub fn move_word(&mut self, word: &Entry, topics: &Topics, to: &mut Self) {
        let (entries, times) = topics.of_word(word);
        for (topic, weight) in entries.iter().map(parts) {
            self.change(topic, |sum| sum - weight * times);
            to.change(topic, |sum| sum + weight * times);
        }
    }

    #[inline]
    fn change(&mut self, topic: u32, change: impl Fn(u32) -> u32) {
        let sum = &mut self.sums[topic as usize % TOPICS];
        let old = *sum;
        *sum = change(old);
        self.square = self.square - u64::from(old).pow(2) + u64::from(*sum).pow(2);
    }

    /// The inner product with a stored vector.
    #[inline]
    pub fn dot(&self, vector: &[Entry]) -> f32 {
        let product = |(topic, weight)| u64::from(self.sums[topic as usize % TOPICS]) * u64::from(weight);
        vector.iter().map(parts).map(product).sum::<u64>() as f32
    }

    /// The inner product with other sums.
    pub fn dot_sums(&self, other: &Self) -> f32 {
        let pairs = self.sums.iter().zip(other.sums.iter());
        pairs.map(|(&one, &other)| u64::from(one) * u64::from(other)).sum::<u64>() as f32
    }

    /// The cosine with a stored vector.
    #[inline]
    pub fn cosine(&self, vector: &[Entry]) -> f32 {
        self.dot(vector) / self.length() / UNIT
    }

    /// Its length as a vector.
    #[inline]
    pub fn length(&self) -> f32 {
        (self.square.max(1) as f32).sqrt()
    }

    /// Leaves the `limit` strongest topics in `out`, as a vector of length [`UNIT`].
    pub fn best(&mut self, limit: usize, out: &mut Vec<Entry>) {
        // Choosing is much quicker among few, and at least `limit` reach the least of as many groups' peaks.
        let peaks =
            self.sums.chunks(TOPICS / limit).take(limit).map(|group| group.iter().fold(0, |a, &b| b.max(a)));
        let floor = peaks.min().unwrap_or(0).max(1);
        let mut strong = [0; TOPICS];
        let mut count = 0;
        for (topic, &sum) in self.sums.iter().enumerate() {
            strong[count % TOPICS] = topic as u32;
            count += usize::from(sum >= floor);
        }
        let strong = strong[..count].iter().map(|&topic| (topic, self.sums[topic as usize]));
        keep_best(strong.map(|(topic, sum)| (topic, sum as f32)), limit, &mut self.ranked, out);
    }
}

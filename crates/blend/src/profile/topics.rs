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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::profile::sparse::{entry, id_of};

    const WORDS: u32 = 40;

    fn plain_sums(words: &[Entry], table: &[Vec<(u32, u8)>], strengths: &[u8]) -> Vec<f64> {
        let mut sums = vec![0.0; TOPICS];
        for (word, weight) in words.iter().map(parts) {
            for &(topic, share) in &table[word as usize] {
                sums[topic as usize] +=
                    f64::from(weight * u32::from(share) * u32::from(strengths[word as usize]));
            }
        }
        sums
    }

    fn assert_close(value: f32, one: &[f64], other: &[f64]) {
        let plain: f64 = one.iter().zip(other).map(|(a, b)| a * b).sum();
        assert!((f64::from(value) - plain).abs() <= 1e-5 * plain + 1.0, "{value} is not {plain}");
    }

    #[test]
    fn sums_match_a_plain_computation_as_words_move_between_them() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut topics = Topics::default();
        let mut table = Vec::new();
        for _ in 0..WORDS {
            let row: Vec<_> =
                (0..random.usize(..9)).map(|_| (random.u32(..64) * 16, random.u8(1..))).collect();
            topics.entries.extend(row.iter().map(|&(topic, share)| entry(topic, share)));
            topics.ends.push(topics.entries.len() as u32);
            topics.strengths.push(random.u8(1..40));
            table.push(row);
        }
        for _ in 0..100 {
            let words: Vec<_> = (0..20).map(|_| entry(random.u32(..WORDS), random.u8(1..80))).collect();
            let (moved, kept) = words.split_at(random.usize(..5));
            let mut rest = TopicSums::default();
            let mut own = TopicSums::default();
            rest.set(&words, &topics);
            moved.iter().for_each(|word| rest.move_word(word, &topics, &mut own));

            let [plain_rest, plain_own] =
                [kept, moved].map(|part| plain_sums(part, &table, &topics.strengths));
            assert_close(rest.length().powi(2), &plain_rest, &plain_rest);
            assert_close(own.length().powi(2), &plain_own, &plain_own);
            assert_close(rest.dot_sums(&own), &plain_rest, &plain_own);

            let mut best = Vec::new();
            rest.best(8, &mut best);
            let mut ranked = Vec::from_iter(0..TOPICS);
            ranked.sort_by(|&a, &b| plain_rest[b].total_cmp(&plain_rest[a]));
            assert_eq!(best.len(), 8);
            assert!(best.iter().all(|topic| ranked[..8].contains(&(id_of(topic) as usize))));
            let mut plain_best = vec![0.0; TOPICS];
            best.iter().map(parts).for_each(|(topic, weight)| plain_best[topic as usize] = weight.into());
            assert_close(rest.dot(&best), &plain_rest, &plain_best);
        }
    }
}

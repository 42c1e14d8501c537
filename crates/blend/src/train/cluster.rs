//! Topics: spherical k-means over the sample's bags, with each word tied to its best few clusters only.

use rayon::prelude::*;
use sensemill_core::{Result, prefetch_all};
use sensemill_disk::interrupt;

use super::bags::{BagPlace, Bags};
use crate::profile::lexicon::WordId;
use crate::profile::sparse::{Sums, damp, length, parts, push_unit};
use crate::profile::topics::{TOPIC_BITS, TOPICS, Topics};

const CITATIONS_A_TOPIC: usize = 32;
/// Each round sees other citations, since a citation's rare words would hold it in its first cluster.
const ROUNDS: usize = 3;
const CITATIONS_A_ROUND: usize = 24_000;
const TOPICS_A_WORD_IN_ROUNDS: usize = 16;
const TOPICS_A_WORD: usize = 32;
/// Rarer words than these have no topics. They are in too few sampled citations to place.
const WORDS: usize = 1 << 16;
/// A word in this many citations has half the say that it would have with endless evidence.
const HALF_TRUST: f32 = 5.0;

pub fn find_topics(bags: &Bags, words: usize) -> Result<Topics> {
    let count = (bags.sample.len() / CITATIONS_A_TOPIC).max(bags.sample.len().min(64)).min(TOPICS);
    let finder = Finder { bags, words: words.min(WORDS) };
    let mut clusters: Vec<_> = bags.sample[..count].iter().map(|&seed| vec![seed]).collect();
    let round = bags.sample.len().div_ceil(ROUNDS).clamp(1, CITATIONS_A_ROUND);
    for citations in bags.sample.rchunks(round).take(ROUNDS).chain([&bags.sample[..]]) {
        let moved = finder.assign(citations, &finder.centres(&clusters)?, count)?;
        // A cluster that drew no citation keeps its old ones.
        clusters.iter_mut().zip(moved).filter(|(_, new)| !new.is_empty()).for_each(|(old, new)| *old = new);
    }
    finder.word_topics(&clusters)
}

struct Finder<'a> {
    bags: &'a Bags,
    words: usize,
}

impl Finder<'_> {
    /// Puts each citation in the cluster with the nearest centre.
    fn assign(
        &self,
        citations: &[BagPlace],
        centres: &BestTopics,
        count: usize,
    ) -> Result<Vec<Vec<BagPlace>>> {
        let nearest = |closeness: &mut Vec<u32>, &citation: &BagPlace| {
            interrupt::check()?;
            let words = self.bags.get(citation)?.words.iter().map(parts);
            words.clone().for_each(|(word, _)| prefetch_all(centres.row(word)));
            closeness.fill(0);
            for (word, weight) in words {
                for (topic, value) in centres.of(word) {
                    closeness[topic as usize] += (value * 65_536.0) as u32 * weight;
                }
            }
            let best = closeness.iter().fold(0, |best, &value| value.max(best));
            Ok(closeness.iter().position(|&value| value == best).unwrap_or(0))
        };
        let topics: Vec<usize> =
            citations.par_iter().map_init(|| vec![0; count], nearest).collect::<Result<_>>()?;
        let mut clusters = vec![Vec::new(); count];
        topics.into_iter().zip(citations).for_each(|(topic, &citation)| clusters[topic].push(citation));
        Ok(clusters)
    }

    fn centres(&self, clusters: &[Vec<BagPlace>]) -> Result<BestTopics> {
        self.rank(
            clusters,
            TOPICS_A_WORD_IN_ROUNDS,
            |weight| weight,
            |sums| {
                let mut values: Vec<_> = sums.iter().map(|(word, sum)| (word, damp(sum))).collect();
                let length = length(values.iter().copied());
                values.iter_mut().for_each(|(_, value)| *value /= length);
                values
            },
        )
    }

    /// Weighs a word in a topic by how far its citations there exceed chance.
    fn word_topics(&self, clusters: &[Vec<BagPlace>]) -> Result<Topics> {
        let mut holders = vec![0u32; self.words];
        for &citation in clusters.iter().flatten() {
            for (word, _) in self.bags.get(citation)?.words.iter().map(parts) {
                if let Some(count) = holders.get_mut(word as usize) {
                    *count += 1;
                }
            }
        }
        let all = holders.iter().map(|&count| u64::from(count)).sum::<u64>() as f32;
        let best = self.rank(
            clusters,
            TOPICS_A_WORD,
            |_| 1,
            |sums| {
                let share = sums.iter().map(|(_, count)| u64::from(count)).sum::<u64>() as f32 / all;
                let excess = |(word, count): (WordId, u32)| {
                    let holders = holders[word as usize] as f32;
                    (word, (count as f32 - holders * share) / share.sqrt() / (holders + HALF_TRUST))
                };
                sums.iter().map(excess).collect()
            },
        )?;

        let mut topics = Topics::default();
        for word in 0..self.words {
            let length = push_unit(best.of(word as WordId), &mut topics.entries);
            topics.ends.push(topics.entries.len() as u32);
            // The root keeps one very specific word from drowning the rest.
            topics.strengths.push((16.0 * length.sqrt() + 0.5) as u8);
        }
        Ok(topics)
    }

    /// Adds up `amount` of each word's weights in each cluster, and keeps each word's highest `values`.
    fn rank(
        &self,
        clusters: &[Vec<BagPlace>],
        width: usize,
        amount: impl Fn(u32) -> u32 + Sync,
        values: impl Fn(&Sums) -> Vec<(WordId, f32)> + Sync,
    ) -> Result<BestTopics> {
        let best = std::sync::Mutex::new(BestTopics { width, rows: vec![0; self.words * width] });
        // Each piece of work needs sums of its own, which are slow to set up.
        let piece = clusters.len().div_ceil(2 * rayon::current_num_threads());
        let clusters = clusters.par_iter().enumerate().with_min_len(piece);
        clusters.try_for_each_init(
            || Sums::new(self.words),
            |sums, (topic, citations)| {
                for &citation in citations {
                    let words = self.bags.get(citation)?.words.iter().map(parts);
                    sums.add_all(words.map(|(word, weight)| (word, amount(weight))));
                }
                let values = values(sums);
                sums.clear();
                let mut best = best.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                values
                    .into_iter()
                    .filter(|(_, value)| *value > 0.0)
                    .for_each(|(word, value)| best.offer(word, topic, value));
                interrupt::check()
            },
        )?;
        Ok(best.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner))
    }
}

/// Each word's highest values, descending, with the topic in place of the float's last bits. No two cells
/// of a row are equal, so the order in which they are offered cannot matter.
struct BestTopics {
    width: usize,
    rows: Vec<u32>,
}

impl BestTopics {
    const TOPIC: u32 = (1 << TOPIC_BITS) - 1;

    #[inline]
    fn offer(&mut self, word: WordId, topic: usize, value: f32) {
        let row = &mut self.rows[word as usize * self.width..][..self.width];
        let cell = value.to_bits() & !Self::TOPIC | topic as u32;
        if cell > row[self.width - 1] {
            let at = row.iter().filter(|&&held| held > cell).count();
            row.copy_within(at..self.width - 1, at + 1);
            row[at] = cell;
        }
    }

    #[inline]
    fn row(&self, word: WordId) -> &[u32] {
        let start = word as usize * self.width;
        self.rows.get(start..start + self.width).unwrap_or_default()
    }

    #[inline]
    fn of(&self, word: WordId) -> impl Iterator<Item = (u32, f32)> + Clone {
        let row = self.row(word).iter().take_while(|&&cell| cell != 0);
        row.map(|&cell| (cell & Self::TOPIC, f32::from_bits(cell & !Self::TOPIC)))
    }
}

#[cfg(test)]
mod tests {
    use sensemill_disk::Workspace;

    use super::*;
    use crate::profile::sparse::entry;
    use crate::profile::topics::TopicSums;
    use crate::train::bags::BagWriter;

    #[test]
    fn each_word_keeps_the_topics_that_a_plain_sort_would() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut best = BestTopics { width: 5, rows: vec![0; 5 * 20] };
        for word in 0..20 {
            let mut offers: Vec<_> = (0..word).map(|topic| (topic * 50, random.u32(1..30) as f32)).collect();
            random.shuffle(&mut offers);
            offers.iter().for_each(|&(topic, value)| best.offer(word, topic as usize, value));
            offers.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
            offers.truncate(5);
            assert_eq!(Vec::from_iter(best.of(word)), offers);
        }
    }

    #[test]
    fn words_share_topics_only_with_those_of_their_own_subject() -> Result<()> {
        const SUBJECTS: u32 = 4;
        const WORDS_A_SUBJECT: u32 = 12;
        let mut random = fastrand::Rng::with_seed(5);
        let folder = tempfile::tempdir().unwrap();
        let mut writer = BagWriter::new(0, &Workspace::new(folder.path(), 1 << 24))?;
        for _ in 0..2000 {
            let first = random.u32(..SUBJECTS) * WORDS_A_SUBJECT;
            let words = random.choose_multiple(first..first + WORDS_A_SUBJECT, 8);
            writer.push(&Vec::from_iter(words.iter().map(|&word| entry(word, 90))), Some(random.u64(..)))?;
        }
        let words = SUBJECTS * WORDS_A_SUBJECT;
        let topics = find_topics(&Bags::new(vec![writer])?, words as usize)?;
        let mut sums = TopicSums::default();
        for word in 0..words {
            sums.set(&[entry(word, 255)], &topics);
            for other in 0..words {
                let cosine = sums.cosine(topics.of_word(&entry(other, 255)).0);
                let is_same_subject = word / WORDS_A_SUBJECT == other / WORDS_A_SUBJECT;
                assert!(
                    if is_same_subject { cosine > 0.3 } else { cosine == 0.0 },
                    "{word} {other} {cosine}"
                );
            }
        }
        Ok(())
    }
}

//! Sparse vectors over words or topics: summed in integers, and stored as their strongest entries.

use sensemill_disk::bytes::{put_bytes, take_bytes};

/// The length of a stored vector.
pub const UNIT: f32 = 255.0;

/// A word or topic, and then a byte of weight. It has no alignment, so a stored vector is read in place.
pub type Entry = [u8; 4];

/// Every id of an [`Entry`] is below this.
pub const ID_LIMIT: usize = 1 << 24;

#[inline]
pub fn entry(id: u32, weight: u8) -> Entry {
    (id | u32::from(weight) << 24).to_le_bytes()
}

/// An entry's word or topic.
#[inline]
pub fn id_of(entry: &Entry) -> u32 {
    u32::from_le_bytes(*entry) % ID_LIMIT as u32
}

/// An entry's weight.
#[inline]
pub fn weight_of(entry: &Entry) -> u32 {
    entry[3].into()
}

/// An entry's id and weight.
#[inline]
pub fn parts(entry: &Entry) -> (u32, u32) {
    (id_of(entry), weight_of(entry))
}

pub fn put_vector(out: &mut Vec<u8>, vector: &[Entry]) {
    put_bytes(out, vector.as_flattened());
}

#[inline]
pub fn take_vector<'a>(input: &mut &'a [u8]) -> Option<&'a [Entry]> {
    take_bytes(input).map(|bytes| bytes.as_chunks().0)
}

/// The length of a vector of positive values. Squares are added as integers, so their order cannot matter.
pub fn length(values: impl Iterator<Item = (u32, f32)> + Clone) -> f32 {
    let largest = f32::from_bits(values.clone().fold(0, |largest, (_, value)| value.to_bits().max(largest)));
    let step = (1 << 20) as f32 / largest;
    let square: u64 = values.map(|(_, value)| u64::from((value * step) as u32).pow(2)).sum();
    (square as f32).sqrt() / step
}

/// A sum to the power 3/4, which keeps the words of a concept's own name from drowning the rest.
#[inline]
pub fn damp(sum: u32) -> f32 {
    let root = (sum as f32).sqrt();
    root * root.sqrt()
}

/// The inner product of two vectors that are sorted by id.
pub fn sorted_dot(one: &[Entry], other: &[Entry]) -> u32 {
    let in_other = |id| other.binary_search_by_key(&id, id_of).map_or(0, |at| weight_of(&other[at]));
    one.iter().map(parts).map(|(id, weight)| weight * in_other(id)).sum()
}

/// Appends ids with positive values as a vector of length [`UNIT`], and gives the length they had.
pub fn push_unit(values: impl Iterator<Item = (u32, f32)> + Clone, out: &mut Vec<Entry>) -> f32 {
    let length = length(values.clone());
    let scale = UNIT / length;
    out.extend(values.map(|(id, value)| entry(id, ((value * scale + 0.5) as u8).max(1))));
    length
}

/// A vector that is being added up. The sums are integers, so the order of additions cannot matter.
#[derive(Debug)]
pub struct Sums {
    sums: Vec<u32>,
    /// The ids that have a sum are the first `used`.
    ids: Vec<u32>,
    used: usize,
    ranked: Vec<u64>,
}

impl Sums {
    /// Sums for the ids below `size`. Any other id is ignored.
    pub fn new(size: usize) -> Self {
        Self { sums: vec![0; size], ids: Vec::new(), used: 0, ranked: Vec::new() }
    }

    /// Adds to one id's sum.
    #[inline]
    pub fn add(&mut self, id: u32, amount: u32) {
        self.add_all(std::iter::once((id, amount)));
    }

    /// Adds a multiple of a stored vector.
    #[inline]
    pub fn add_vector(&mut self, vector: &[Entry], times: u32) {
        self.add_all(vector.iter().map(parts).map(|(id, weight)| (id, weight * times)));
    }

    /// Adds each amount to the sum of its id.
    #[inline]
    pub fn add_all(&mut self, amounts: impl ExactSizeIterator<Item = (u32, u32)>) {
        if self.ids.len() < self.used + amounts.len() {
            self.ids.resize(self.used + amounts.len(), 0);
        }
        let mut used = self.used;
        for (id, amount) in amounts {
            let Some(sum) = self.sums.get_mut(id as usize) else { continue };
            // Whether an id is new is too hard to predict for a branch.
            self.ids[used] = id;
            used += usize::from((*sum == 0) & (amount != 0));
            *sum = sum.saturating_add(amount);
        }
        self.used = used;
    }

    /// The ids that have a sum, in the order of their first addition.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        self.ids[..self.used].iter().map(|&id| (id, self.sums[id as usize]))
    }

    /// Sets every sum to zero.
    pub fn clear(&mut self) {
        self.ids[..std::mem::take(&mut self.used)].iter().for_each(|&id| self.sums[id as usize] = 0);
    }

    /// Clears the sums, and leaves in `out` the `limit` ids of highest `value`, as a vector of length
    /// [`UNIT`]. Gives the length that it had. Nothing depends on the order of additions but that of `out`.
    pub fn take_best(&mut self, limit: usize, value: impl Fn(u32, u32) -> f32, out: &mut Vec<Entry>) -> f32 {
        let Self { sums, ids, used, ranked } = self;
        let ids = ids[..std::mem::take(used)].iter();
        let values = ids.map(|&id| (id, value(id, std::mem::take(&mut sums[id as usize]))));
        keep_best(values, limit, ranked, out)
    }
}

/// Leaves in `out` the `limit` ids of highest positive value, in no fixed order, and gives their length.
#[inline]
pub fn keep_best(
    values: impl Iterator<Item = (u32, f32)>,
    limit: usize,
    ranked: &mut Vec<u64>,
    out: &mut Vec<Entry>,
) -> f32 {
    ranked.clear();
    out.clear();
    // Positive floats order as their bits do, and the id breaks ties.
    let rank = |(id, value): (u32, f32)| u64::from(!value.to_bits()) << 32 | u64::from(id);
    ranked.extend(values.filter(|&(_, value)| value > 0.0).map(rank));
    if ranked.is_empty() {
        return 0.0;
    }
    if ranked.len() > limit {
        ranked.select_nth_unstable(limit);
        ranked.truncate(limit);
    }
    push_unit(ranked.iter().map(|&key| (key as u32, f32::from_bits(!((key >> 32) as u32)))), out)
}

/// A vector of words in which any word's weight can be looked up.
#[derive(Debug)]
pub struct DenseVector {
    weights: Vec<u8>,
    entries: Vec<Entry>,
    square: u32,
}

impl DenseVector {
    /// An empty vector for the ids below `size`.
    pub fn new(size: usize) -> Self {
        Self { weights: vec![0; size], entries: Vec::new(), square: 0 }
    }

    /// Takes the vector that `fill` leaves, and gives what it returns.
    pub fn set<T>(&mut self, fill: impl FnOnce(&mut Vec<Entry>) -> T) -> T {
        self.entries.iter().for_each(|entry| self.weights[id_of(entry) as usize] = 0);
        let result = fill(&mut self.entries);
        self.square = 0;
        for (id, weight) in self.entries.iter().map(parts) {
            self.weights[id as usize] = weight as u8;
            self.square += weight * weight;
        }
        result
    }

    /// The vector as it was [set](Self::set).
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// One word's weight.
    #[inline]
    pub fn get(&self, id: u32) -> u32 {
        self.weights.get(id as usize).copied().unwrap_or(0).into()
    }

    /// Takes a word out, and gives the entry that puts it [back](Self::restore).
    pub fn remove(&mut self, id: u32) -> Entry {
        self.square -= self.get(id).pow(2);
        entry(id, std::mem::take(&mut self.weights[id as usize]))
    }

    /// Undoes [`remove`](Self::remove).
    pub fn restore(&mut self, removed: &Entry) {
        let (id, weight) = parts(removed);
        self.weights[id as usize] += weight as u8;
        self.square += weight * weight;
    }

    /// Each word's part of the inner product with a stored vector.
    #[inline]
    pub fn products(&self, vector: &[Entry]) -> impl Iterator<Item = (u32, u32)> {
        vector.iter().map(parts).map(|(id, weight)| (id, self.get(id) * weight))
    }

    /// The cosine with a stored vector.
    #[inline]
    pub fn cosine(&self, vector: &[Entry]) -> f32 {
        let dot = self.products(vector).fold(0u32, |sum, (_, product)| sum.wrapping_add(product));
        dot as f32 / (self.square.max(1) as f32).sqrt() / UNIT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_entries_match_a_plain_sort_in_any_order_of_addition() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sums = Sums::new(80_000);
        for _ in 0..200 {
            let mut added: Vec<_> =
                (0..random.usize(..300)).map(|_| (random.u32(..80) * 1000, random.u32(..4))).collect();
            let mut plain: Vec<(u32, u32)> = (0..80).map(|id| (id * 1000, 0)).collect();
            added.iter().for_each(|&(id, amount)| plain[id as usize / 1000].1 += amount);
            plain.retain(|&(_, sum)| sum > 0);
            plain.sort_by_key(|&(id, sum)| (std::cmp::Reverse(sum), id));
            plain.truncate(16);
            let length = plain.iter().map(|&(_, sum)| (sum * sum) as f32).sum::<f32>().sqrt();

            random.shuffle(&mut added);
            added.iter().for_each(|&(id, amount)| sums.add(id, amount));
            let mut best = Vec::new();
            sums.take_best(16, |_, sum| sum as f32, &mut best);
            assert_eq!(best.len(), plain.len());
            best.sort_unstable_by_key(id_of);
            plain.sort_unstable();
            for ((id, weight), (plain_id, sum)) in best.iter().map(parts).zip(plain) {
                assert_eq!(id, plain_id);
                assert!((weight as f32 - UNIT * sum as f32 / length).abs() <= 0.51);
            }
        }
    }
}

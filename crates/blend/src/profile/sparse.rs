//! Sparse vectors over words or topics: summed in integers, and stored as their strongest entries.

use sensemill_disk::bytes::{put_bytes, take_bytes};

/// The length of a stored vector.
pub const UNIT: f32 = 255.0;

/// A word or topic with its weight, in three bytes, so that a stored vector is read in place.
pub type Entry = [u8; 3];

#[inline]
pub(crate) fn entry(id: u16, weight: u8) -> Entry {
    let [low, high] = id.to_le_bytes();
    [low, high, weight]
}

#[inline]
pub(crate) fn parts(&[low, high, weight]: &Entry) -> (u16, u32) {
    (u16::from_le_bytes([low, high]), weight.into())
}

/// An entry's word or topic.
pub fn id_of(entry: &Entry) -> u16 {
    parts(entry).0
}

/// An entry's weight.
pub fn weight_of(entry: &Entry) -> u32 {
    parts(entry).1
}

pub(crate) fn put_vector(out: &mut Vec<u8>, vector: &[Entry]) {
    put_bytes(out, vector.as_flattened());
}

#[inline]
pub(crate) fn take_vector<'a>(input: &mut &'a [u8]) -> Option<&'a [Entry]> {
    take_bytes(input).map(|bytes| bytes.as_chunks().0)
}

/// The length of a vector of positive values. Squares are added as integers, so their order cannot matter.
pub(crate) fn length(values: impl Iterator<Item = (u16, f32)> + Clone) -> f32 {
    let largest = f32::from_bits(values.clone().fold(0, |largest, (_, value)| value.to_bits().max(largest)));
    let step = (1 << 20) as f32 / largest;
    let square: u64 = values.map(|(_, value)| u64::from((value * step) as u32).pow(2)).sum();
    (square as f32).sqrt() / step
}

/// Appends ids with positive values as a vector of length [`UNIT`], and gives the length they had.
pub(crate) fn push_unit(values: impl Iterator<Item = (u16, f32)> + Clone, out: &mut Vec<Entry>) -> f32 {
    let length = length(values.clone());
    let scale = UNIT / length;
    out.extend(values.map(|(id, value)| entry(id, ((value * scale + 0.5) as u8).max(1))));
    length
}

/// Every `u16` has a slot, so indexing needs no check.
const SLOTS: usize = 1 << 16;

/// A vector that is being added up. The sums are integers, so the order of additions cannot matter.
#[derive(Debug)]
pub struct Sums {
    sums: Box<[u32; SLOTS]>,
    ids: Box<[u16; SLOTS]>,
    used: usize,
    ranked: Vec<u64>,
}

fn zeroes<T: Clone + Default + std::fmt::Debug>() -> Box<[T; SLOTS]> {
    vec![T::default(); SLOTS].try_into().expect("the length is SLOTS")
}

impl Default for Sums {
    fn default() -> Self {
        Self { sums: zeroes(), ids: zeroes(), used: 0, ranked: Vec::new() }
    }
}

impl Sums {
    /// Adds to one id's sum.
    #[inline]
    pub fn add(&mut self, id: u16, amount: u32) {
        // Whether an id is new is too hard to predict for a branch.
        let sum = &mut self.sums[usize::from(id)];
        self.ids[self.used % SLOTS] = id;
        self.used += usize::from((*sum == 0) & (amount != 0));
        *sum = sum.saturating_add(amount);
    }

    /// Adds a multiple of a stored vector.
    #[inline]
    pub fn add_vector(&mut self, vector: &[Entry], times: u32) {
        vector.iter().map(parts).for_each(|(id, weight)| self.add(id, weight * times));
    }

    /// The ids that have a sum, in the order of their first addition.
    pub fn iter(&self) -> impl Iterator<Item = (u16, u32)> + Clone {
        self.ids[..self.used].iter().map(|&id| (id, self.sums[usize::from(id)]))
    }

    /// Sets every sum to zero.
    pub fn clear(&mut self) {
        self.ids[..std::mem::take(&mut self.used)].iter().for_each(|&id| self.sums[usize::from(id)] = 0);
    }

    /// Clears the sums, and leaves in `out` the `limit` ids of highest `value`, as a vector of length
    /// [`UNIT`]. Which they are and what they weigh does not depend on the order of additions.
    pub fn take_best(&mut self, limit: usize, value: impl Fn(u16, u32) -> f32, out: &mut Vec<Entry>) {
        let Self { sums, ids, used, ranked } = self;
        let ids = ids[..std::mem::take(used)].iter();
        let values = ids.map(|&id| (id, value(id, std::mem::take(&mut sums[usize::from(id)]))));
        keep_best(values, limit, ranked, out);
    }
}

/// Leaves in `out` the `limit` ids of highest positive value, in no fixed order.
#[inline]
pub(crate) fn keep_best(
    values: impl Iterator<Item = (u16, f32)>,
    limit: usize,
    ranked: &mut Vec<u64>,
    out: &mut Vec<Entry>,
) {
    ranked.clear();
    // Positive floats order as their bits do, and the id breaks ties.
    let rank = |(id, value): (u16, f32)| u64::from(!value.to_bits()) << 16 | u64::from(id);
    ranked.extend(values.filter(|&(_, value)| value > 0.0).map(rank));
    if ranked.len() > limit {
        ranked.select_nth_unstable(limit);
        ranked.truncate(limit);
    }
    out.clear();
    push_unit(ranked.iter().map(|&key| (key as u16, f32::from_bits(!((key >> 16) as u32)))), out);
}

/// A vector of words spread out, so that any word's weight can be looked up.
#[derive(Debug)]
pub struct Spread {
    weights: Box<[u8; SLOTS]>,
    entries: Vec<Entry>,
    square: u32,
}

impl Default for Spread {
    fn default() -> Self {
        Self { weights: zeroes(), entries: Vec::new(), square: 0 }
    }
}

impl Spread {
    /// Takes the vector that `fill` leaves.
    pub fn set(&mut self, fill: impl FnOnce(&mut Vec<Entry>)) {
        self.entries.iter().for_each(|entry| self.weights[usize::from(parts(entry).0)] = 0);
        fill(&mut self.entries);
        self.square = 0;
        for (id, weight) in self.entries.iter().map(parts) {
            self.weights[usize::from(id)] = weight as u8;
            self.square += weight * weight;
        }
    }

    /// The vector as it was [set](Self::set).
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// One word's weight.
    #[inline]
    pub fn get(&self, id: u16) -> u32 {
        self.weights[usize::from(id)].into()
    }

    /// Takes a word out, and gives the entry that puts it [back](Self::restore).
    pub fn remove(&mut self, id: u16) -> Entry {
        self.square -= self.get(id).pow(2);
        entry(id, std::mem::take(&mut self.weights[usize::from(id)]))
    }

    /// Undoes [`remove`](Self::remove).
    pub fn restore(&mut self, removed: &Entry) {
        let (id, weight) = parts(removed);
        self.weights[usize::from(id)] += weight as u8;
        self.square += weight * weight;
    }

    /// Each word's part of the inner product with a stored vector.
    #[inline]
    pub fn products(&self, vector: &[Entry]) -> impl Iterator<Item = (u16, u32)> {
        vector.iter().map(parts).map(|(id, weight)| (id, self.get(id) * weight))
    }

    /// The cosine with a stored vector.
    #[inline]
    pub fn cosine(&self, vector: &[Entry]) -> f32 {
        let dot: u32 = self.products(vector).map(|(_, product)| product).sum();
        dot as f32 / (self.square.max(1) as f32).sqrt() / UNIT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_entries_match_a_plain_sort_in_any_order_of_addition() {
        let (mut random, mut sums) = (fastrand::Rng::with_seed(1), Sums::default());
        for _ in 0..200 {
            let mut added: Vec<_> =
                (0..random.usize(..300)).map(|_| (random.u16(..80), random.u32(..4))).collect();
            let mut plain: Vec<(u16, u32)> = (0..80).map(|id| (id, 0)).collect();
            added.iter().for_each(|&(id, amount)| plain[usize::from(id)].1 += amount);
            plain.retain(|&(_, sum)| sum > 0);
            plain.sort_by_key(|&(id, sum)| (std::cmp::Reverse(sum), id));
            plain.truncate(16);
            let length = plain.iter().map(|&(_, sum)| (sum * sum) as f32).sum::<f32>().sqrt();

            random.shuffle(&mut added);
            added.iter().for_each(|&(id, amount)| sums.add(id, amount));
            let mut best = Vec::new();
            sums.take_best(16, |_, sum| sum as f32, &mut best);
            assert_eq!(best.len(), plain.len());
            best.sort_unstable();
            plain.sort_unstable();
            for ((id, weight), (plain_id, sum)) in best.iter().map(parts).zip(plain) {
                assert_eq!(id, plain_id);
                assert!((weight as f32 - UNIT * sum as f32 / length).abs() <= 0.51);
            }
        }
    }
}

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

pub(crate) fn put_vector(out: &mut Vec<u8>, vector: &[Entry]) {
    put_bytes(out, vector.as_flattened());
}

#[inline]
pub(crate) fn take_vector<'a>(input: &mut &'a [u8]) -> Option<&'a [Entry]> {
    take_bytes(input).map(|bytes| bytes.as_chunks().0)
}

/// Appends ids with positive values as a vector of length [`UNIT`], and gives the length they had.
pub(crate) fn push_unit(values: impl Iterator<Item = (u16, f32)> + Clone, out: &mut Vec<Entry>) -> f32 {
    let length = values.clone().map(|(_, value)| value * value).sum::<f32>().sqrt();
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

    /// One id's sum.
    #[inline]
    pub fn get(&self, id: u16) -> u32 {
        self.sums[usize::from(id)]
    }

    /// The ids that have a sum, in the order of their first addition.
    pub fn iter(&self) -> impl Iterator<Item = (u16, u32)> + Clone {
        self.ids[..self.used].iter().map(|&id| (id, self.get(id)))
    }

    /// The sum of the squares.
    pub fn square(&self) -> f64 {
        self.iter().map(|(_, sum)| u128::from(u64::from(sum).pow(2))).sum::<u128>() as f64
    }

    /// The inner product with a stored vector.
    #[inline]
    pub fn dot(&self, vector: &[Entry]) -> u64 {
        self.products(vector).map(|(_, product)| product).sum()
    }

    /// Each id's part of [`dot`](Self::dot).
    #[inline]
    pub fn products(&self, vector: &[Entry]) -> impl Iterator<Item = (u16, u64)> {
        vector.iter().map(parts).map(|(id, weight)| (id, u64::from(self.get(id)) * u64::from(weight)))
    }

    /// Sets every sum to zero.
    pub fn clear(&mut self) {
        self.ids[..std::mem::take(&mut self.used)].iter().for_each(|&id| self.sums[usize::from(id)] = 0);
    }

    /// Clears the sums, and leaves in `out` the `limit` ids of highest `value`, as a vector of length
    /// [`UNIT`], strongest first.
    pub fn take_best(&mut self, limit: usize, value: impl Fn(u16, u32) -> f32, out: &mut Vec<Entry>) {
        let Self { sums, ids, used, ranked } = self;
        ranked.clear();
        // Positive floats order as their bits do, and the id breaks ties.
        ranked.extend(ids[..std::mem::take(used)].iter().filter_map(|&id| {
            let value = value(id, std::mem::take(&mut sums[usize::from(id)]));
            (value > 0.0).then(|| u64::from(!value.to_bits()) << 16 | u64::from(id))
        }));
        if ranked.len() > limit {
            ranked.select_nth_unstable(limit);
            ranked.truncate(limit);
        }
        ranked.sort_unstable();
        out.clear();
        push_unit(ranked.iter().map(|&key| (key as u16, f32::from_bits(!((key >> 16) as u32)))), out);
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
            for ((id, weight), (plain_id, sum)) in best.iter().map(parts).zip(plain) {
                assert_eq!(id, plain_id);
                assert!((weight as f32 - UNIT * sum as f32 / length).abs() <= 0.51);
            }
        }
    }
}

//! Numbers for spellings, so that each stage hashes and compares a spelling once, and not at every use.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// One series of numbers. A mapper starts another whenever it forgets its words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Numbering(u32);

impl Numbering {
    /// A series that no other in this process shares.
    pub fn unique() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }

    #[inline]
    pub(crate) fn qualify(self, number: NonZeroU32) -> Number {
        Number { numbering: self.0, number: number.get() }
    }
}

/// Stands for a word's spelling, or for a span's spellings and senses, in any document of this process.
///
/// Equal numbers mean the same thing. One thing may have several numbers, so no result may depend on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Number {
    numbering: u32,
    number: u32,
}

/// Remembers a value for each recent [`Number`].
///
/// A number has one slot, which it takes from any other. Frequent words come early and so have low numbers, which
/// keeps their slots together in the processor's cache.
#[derive(Clone, Debug)]
pub struct Memo<T> {
    /// None, or a power of two.
    slots: Vec<(Number, T)>,
    most_slots: usize,
    misses: usize,
}

impl<T: Copy + Default> Memo<T> {
    const FEWEST_SLOTS: usize = 256;
    const USEFUL_SLOTS: usize = 1 << 18;

    /// A memo that grows with use, up to `memory` bytes.
    pub fn within(memory: usize) -> Self {
        let slots = (memory / size_of::<(Number, T)>()).clamp(Self::FEWEST_SLOTS, Self::USEFUL_SLOTS);
        Self { slots: Vec::new(), most_slots: 1 << slots.ilog2(), misses: 0 }
    }

    /// The value remembered for a number, or else what `compute` gives.
    #[inline]
    pub fn get_or(&mut self, number: Option<Number>, compute: impl FnOnce() -> T) -> T {
        let Some(number) = number else { return compute() };
        self.get(number).unwrap_or_else(|| self.insert(number, compute()))
    }

    /// The value remembered for a number.
    #[inline]
    pub fn get(&self, number: Number) -> Option<T> {
        self.slots.get(self.slot(number)).filter(|(held, _)| *held == number).map(|&(_, value)| value)
    }

    /// Readies the slots of these numbers.
    #[inline]
    pub fn prefetch(&self, numbers: impl Iterator<Item = Number>) {
        numbers.filter_map(|number| self.slots.get(self.slot(number))).for_each(crate::prefetch);
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        self.slots.fill(Default::default());
    }

    #[inline]
    fn slot(&self, Number { numbering, number }: Number) -> usize {
        // Each series starts elsewhere, since several mappers may feed one memo.
        number.wrapping_add(numbering.wrapping_mul(0x9E37_79B1)) as usize & self.slots.len().wrapping_sub(1)
    }

    /// Remembers a value, and gives it back.
    pub fn insert(&mut self, number: Number, value: T) -> T {
        self.misses += 1;
        if self.misses > self.slots.len() / 4 && self.slots.len() < self.most_slots {
            // The second half starts as a copy of the first, so each number is still found in its slot.
            self.slots.reserve_exact(self.slots.len());
            self.slots.extend_from_within(..);
            self.slots.resize(self.slots.len().max(Self::FEWEST_SLOTS), Default::default());
        }
        let slot = self.slot(number);
        self.slots[slot] = (number, value);
        value
    }
}

#[test]
fn a_memo_never_gives_the_value_of_another_number() {
    let numberings = [Numbering::unique(), Numbering::unique()];
    let mut memo = Memo::within(30_000);
    let mut computed = 0;
    for step in 0..100_000u32 {
        let series = step / 1000 % 2;
        let number = 1 + step.wrapping_mul(2_654_435_761) % if step % 8 == 0 { 9000 } else { 200 };
        let value = memo.get_or(
            NonZeroU32::new(number).map(|number| numberings[series as usize].qualify(number)),
            || {
                computed += 1;
                (series, number)
            },
        );
        assert_eq!(value, (series, number));
    }
    assert!(computed < 50_000, "{computed}");
}

//! Numbering byte strings in the order they first come.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use sensemill_core::{prefetch, prefetch_all, stable_hash};

/// Where a name lies in the arena. It sits in the table itself to save a cache miss on each lookup.
#[derive(Clone, Copy, Debug)]
struct Slot {
    start: u32,
    length: u32,
    number: u32,
}

impl Slot {
    #[inline]
    fn name<'a>(&self, arena: &'a [u8]) -> &'a [u8] {
        &arena[self.start as usize..][..self.length as usize]
    }
}

/// A dictionary that knows its size.
#[derive(Debug, Default)]
pub struct Names {
    table: HashTable<Slot>,
    arena: Vec<u8>,
}

impl Names {
    /// Readies the names with these [`stable_hash`]es: first all of their slots, and then all of their bytes.
    #[inline]
    pub fn prefetch(&self, hashes: impl Iterator<Item = u64> + Clone) {
        let slots = hashes.filter_map(|hash| self.table.iter_hash(hash).next());
        slots.clone().for_each(prefetch);
        slots.for_each(|slot| prefetch_all(slot.name(&self.arena)));
    }

    /// The number of `name`, which has this [`stable_hash`], and whether it is new.
    #[inline]
    pub fn number(&mut self, hash: u64, name: &[u8]) -> (u32, bool) {
        let arena = &mut self.arena;
        let next = self.table.len() as u32;
        match self.table.entry(hash, |slot| slot.name(arena) == name, |slot| stable_hash(slot.name(arena))) {
            Entry::Occupied(slot) => (slot.get().number, false),
            Entry::Vacant(slot) => {
                slot.insert(Slot { start: arena.len() as u32, length: name.len() as u32, number: next });
                arena.extend_from_slice(name);
                (next, true)
            }
        }
    }

    /// Each name with its number, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], u32)> {
        self.table.iter().map(|slot| (slot.name(&self.arena), slot.number))
    }

    /// The names end to end, in the order of their numbers.
    pub fn joined(&self) -> &[u8] {
        &self.arena
    }

    /// The bytes in use. Up to twice as many may be reserved.
    pub fn memory(&self) -> usize {
        self.arena.len() + self.table.len() * 2 * size_of::<Slot>()
    }

    /// Forgets every name.
    pub fn clear(&mut self) {
        self.table.clear();
        self.arena.clear();
    }
}

//! Numbering byte strings in the order they first come.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use sensemill_core::stable_hash;

/// Where a name lies in the arena. It sits in the table itself to save a cache miss on each lookup.
#[derive(Clone, Copy, Debug)]
struct Slot {
    start: u32,
    length: u32,
    number: u32,
}

/// A dictionary that knows its size.
#[derive(Debug, Default)]
pub struct Names {
    table: HashTable<Slot>,
    arena: Vec<u8>,
}

impl Names {
    /// The number of `name`, and whether it is new.
    #[inline]
    pub fn number(&mut self, name: &[u8]) -> (u32, bool) {
        let arena = &mut self.arena;
        let next = self.table.len() as u32;
        let held = |slot: &Slot| &arena[slot.start as usize..][..slot.length as usize];
        match self.table.entry(stable_hash(name), |slot| held(slot) == name, |slot| stable_hash(held(slot))) {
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
        self.table
            .iter()
            .map(|slot| (&self.arena[slot.start as usize..][..slot.length as usize], slot.number))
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

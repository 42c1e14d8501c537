//! Writing machine output back with the losing mappings taken out.

use std::ops::Range;

/// Where each mapping of a chunk stands, and which senses it holds.
#[derive(Debug, Default)]
pub struct Mappings {
    phrases: Vec<Phrase>,
    maps: Vec<Map>,
    /// A span's [`mention`](sensemill_core::Span::mention) number and the index of one of its senses.
    evs: Vec<(u32, u32)>,
}

#[derive(Debug)]
struct Phrase {
    document: usize,
    line: u64,
    maps: Range<usize>,
    first_ev: usize,
}

#[derive(Debug)]
struct Map {
    text: Range<usize>,
    evs: Range<usize>,
}

impl Mappings {
    pub(crate) fn clear(&mut self) {
        self.phrases.clear();
        self.maps.clear();
        self.evs.clear();
    }

    /// A line that is read a second time, under the other quoting, replaces its first reading.
    pub(crate) fn start_phrase(&mut self, document: usize, line: u64) {
        self.phrases.pop_if(|last| last.line == line);
        self.phrases.push(Phrase {
            document,
            line,
            maps: self.maps.len()..self.maps.len(),
            first_ev: self.evs.len(),
        });
    }

    pub(crate) fn push_ev(&mut self, mention: u32, sense: u32) {
        self.evs.push((mention, sense));
    }

    pub(crate) fn end_map(&mut self, text: Range<usize>) {
        let Some(phrase) = self.phrases.last_mut() else { return };
        let first_ev = std::mem::replace(&mut phrase.first_ev, self.evs.len());
        self.maps.push(Map { text, evs: first_ev..self.evs.len() });
        phrase.maps.end += 1;
    }

    pub(crate) fn forget_from(&mut self, document: usize) {
        self.phrases.truncate(self.phrases.partition_point(|phrase| phrase.document < document));
    }

    /// Appends `chunk` to `out`, less each mapping that holds more losing senses than another of its phrase.
    ///
    /// `has_lost` is given a document's index in the batch, a span's mention number and a sense's index.
    pub fn rewrite(&self, chunk: &[u8], has_lost: impl Fn(usize, u32, u32) -> bool, out: &mut Vec<u8>) {
        let mut copied = 0;
        for phrase in &self.phrases {
            let maps @ [first, .., last] = &self.maps[phrase.maps.clone()] else { continue };
            let losses = |map: &Map| {
                self.evs[map.evs.clone()]
                    .iter()
                    .filter(|&&(span, sense)| has_lost(phrase.document, span, sense))
                    .count()
            };
            let fewest = maps.iter().map(losses).min();
            out.extend(&chunk[copied..first.text.start]);
            for map in maps.iter().filter(|map| Some(losses(map)) == fewest) {
                out.extend(&chunk[map.text.clone()]);
                out.push(b',');
            }
            out.pop();
            copied = last.text.end;
        }
        out.extend(&chunk[copied..]);
    }
}

//! Writing machine output back with the losing mappings taken out.

use std::collections::HashSet;
use std::ops::Range;

/// Where each mapping of a chunk stands, and which senses it holds.
#[derive(Debug, Default)]
pub struct Mappings {
    phrases: Vec<Phrase>,
    maps: Vec<Map>,
    evs: Vec<Ev>,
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

#[derive(Debug)]
struct Ev {
    /// Its span's [`mention`](sensemill_core::Span::mention) number.
    mention: u32,
    /// Its index among the span's senses.
    sense: u32,
    text: Range<usize>,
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

    pub(crate) fn push_ev(&mut self, mention: u32, sense: u32, text: Range<usize>) {
        self.evs.push(Ev { mention, sense, text });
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
            let maps = &self.maps[phrase.maps.clone()];
            let (Some(first), Some(last)) = (maps.first(), maps.last()) else { continue };
            let has_lost = |ev: &Ev| has_lost(phrase.document, ev.mention, ev.sense);
            let losses = |map: &Map| self.evs[map.evs.clone()].iter().filter(|ev| has_lost(ev)).count();
            let fewest = maps.iter().map(losses).min();
            out.extend(&chunk[copied..first.text.start]);
            for map in maps.iter().filter(|map| Some(losses(map)) == fewest) {
                if fewest == Some(0) {
                    out.extend(&chunk[map.text.clone()]);
                } else {
                    self.write_without_losers(map, chunk, has_lost, out);
                }
                out.push(b',');
            }
            out.pop();
            copied = last.text.end;
        }
        out.extend(&chunk[copied..]);
    }

    /// `metamap --conj` merges a phrase's mappings into one, in which a loser stands beside its rival.
    fn write_without_losers(
        &self,
        map: &Map,
        chunk: &[u8],
        has_lost: impl Fn(&Ev) -> bool,
        out: &mut Vec<u8>,
    ) {
        let evs = &self.evs[map.evs.clone()];
        let (Some(first), Some(last)) = (evs.first(), evs.last()) else { return };
        let won: HashSet<_> = evs.iter().filter(|ev| !has_lost(ev)).map(|ev| ev.mention).collect();
        out.extend(&chunk[map.text.start..first.text.start]);
        for ev in evs.iter().filter(|ev| !has_lost(ev) || !won.contains(&ev.mention)) {
            out.extend(&chunk[ev.text.clone()]);
            out.push(b',');
        }
        out.pop();
        out.extend(&chunk[last.text.end..map.text.end]);
    }
}

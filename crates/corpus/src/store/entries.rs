//! Numbering the entries of a segment's dictionary. An entry is a word with the spans that start on it.

use std::ops::Range;

use sensemill_core::{Document, Memo, Number, Sentence, Span, stable_hash};
use sensemill_disk::Names;
use sensemill_disk::bytes::{put_bytes, put_number, put_type};

/// Entries are looked up together, so that their cache misses overlap, once they take this many bytes.
const BATCH_BYTES: usize = 16 << 10;

#[derive(Debug)]
pub(super) struct Entries {
    dictionary: Names,
    hashes: Vec<u64>,
    /// The entry of each recent word or span.
    recent: Memo<u32>,
    /// The entry of each word of the document that was read last.
    of_words: Vec<u32>,
    batch: Vec<Pending>,
    batch_bytes: Vec<u8>,
}

/// A word whose entry has yet to be looked up.
#[derive(Debug)]
struct Pending {
    word: usize,
    number: Option<Number>,
    hash: u64,
    bytes: Range<usize>,
}

impl Entries {
    pub(super) fn new(memo_memory: usize) -> Self {
        Self {
            dictionary: Names::default(),
            hashes: Vec::new(),
            recent: Memo::within(memo_memory),
            of_words: Vec::new(),
            batch: Vec::new(),
            batch_bytes: Vec::new(),
        }
    }

    /// Finds the entry of each of a document's words, and numbers the new ones in reading order.
    pub(super) fn read(&mut self, document: &Document) {
        self.recent.prefetch(document.word_numbers().chain(document.span_numbers()));
        self.of_words.resize(document.words().len(), 0);
        for sentence in document.sentences() {
            self.read_sentence(document, sentence);
        }
        self.look_up_batch();
    }

    /// The entry of a word of the document that was read last.
    #[inline]
    pub(super) fn of_word(&self, word: usize) -> u32 {
        self.of_words[word]
    }

    /// The hash of an entry's content.
    #[inline]
    pub(super) fn hash(&self, entry: u32) -> u64 {
        self.hashes[entry as usize]
    }

    /// The entries end to end, in the order of their numbers.
    pub(super) fn joined(&self) -> &[u8] {
        self.dictionary.joined()
    }

    pub(super) fn memory(&self) -> usize {
        self.dictionary.memory() + size_of_val(&self.hashes[..])
    }

    pub(super) fn clear(&mut self) {
        self.dictionary.clear();
        self.hashes.clear();
        self.recent.clear();
    }

    fn read_sentence(&mut self, document: &Document, sentence: &Sentence) {
        let mut spans = &document.spans()[sentence.spans.clone()];
        for at in sentence.words.clone() {
            let word = &document.words()[at];
            let starts_here = |span: &&Span| document.words_of(span)[0] as usize == at;
            let own;
            (own, spans) = spans.split_at(spans.iter().take_while(starts_here).count());
            let number = match own {
                [] => document.number_of(word),
                [span] => document.number_of_span(span),
                _ => None,
            };
            if let Some(entry) = number.and_then(|number| self.recent.get(number)) {
                self.of_words[at] = entry;
                continue;
            }
            let out = &mut self.batch_bytes;
            let start = out.len();
            put_bytes(out, document.spelling(word).as_bytes());
            put_number(out, own.len() as u64);
            own.iter().for_each(|span| put_span(out, document, span));
            let hash = stable_hash(&out[start..]);
            self.batch.push(Pending { word: at, number, hash, bytes: start..out.len() });
            if out.len() >= BATCH_BYTES {
                self.look_up_batch();
            }
        }
    }

    fn look_up_batch(&mut self) {
        self.dictionary.prefetch(self.batch.iter().map(|pending| pending.hash));
        for Pending { word, number, hash, bytes } in self.batch.drain(..) {
            let (entry, is_new) = self.dictionary.number(hash, &self.batch_bytes[bytes]);
            if is_new {
                self.hashes.push(hash);
            }
            if let Some(number) = number {
                self.recent.insert(number, entry);
            }
            self.of_words[word] = entry;
        }
        self.batch_bytes.clear();
    }
}

#[inline]
fn put_span(out: &mut Vec<u8>, document: &Document, span: &Span) {
    let words = document.words_of(span);
    put_number(out, (words.len() as u64) << 1 | u64::from(span.is_unambiguous));
    words.array_windows().for_each(|[word, next]| put_number(out, (next - word - 1).into()));
    put_number(out, document.senses(span).len() as u64);
    for sense in document.senses(span) {
        put_bytes(out, sense.cui.as_bytes());
        put_bytes(out, sense.name.as_bytes());
        put_number(out, sense.types.len() as u64);
        sense.types.iter().for_each(|&semantic_type| put_type(out, semantic_type));
    }
}

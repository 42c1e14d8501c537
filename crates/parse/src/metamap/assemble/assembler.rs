//! From utterances, phrases and mappings to a document.

use sensemill_core::{Document, Identity, Restrictions, stable_hash};

use super::align::Aligner;
use super::readings::{Fault, Position, Readings};

/// The options of a MetaMap run that change what its output means.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    /// `-y`: MetaMap has already dropped the senses that it did not believe.
    pub(crate) disambiguates: bool,
    counts_every_word: bool,
    pub(crate) restrictions: Restrictions,
    /// The hashes of the input file's path and of its name.
    infile: [u64; 2],
}

impl Options {
    /// Notes an option by its long name.
    pub(crate) fn note(&mut self, name: &str, value: &str) {
        match name {
            "word_sense_disambiguation" => self.disambiguates = true,
            "term_processing" | "conj" => self.counts_every_word = true,
            "infile" => {
                let file_name = value.rsplit(['/', '\\']).next().unwrap_or_default();
                self.infile = [value, file_name].map(|text| stable_hash(text.as_bytes()));
            }
            _ => self.restrictions.note(name),
        }
    }
}

/// Builds documents from MetaMap's structures. Its borrowed strings live as long as the chunk.
#[derive(Default)]
pub(crate) struct Assembler<'a> {
    /// The options of the citation being read.
    pub(crate) options: Options,
    /// The mappings of the phrase being read.
    pub(crate) readings: Readings<'a>,
    aligner: Aligner,
    phrase: Option<Phrase>,
    /// The words of the phrase's content units.
    content_words: Vec<u32>,
    span_words: Vec<u32>,
}

#[derive(Default)]
struct Phrase {
    first_word: u32,
    is_in_content_unit: bool,
    has_left_prepositions: bool,
    is_composite: bool,
}

impl Assembler<'_> {
    /// Names the document, given its first utterance's section. Only a MEDLINE record has a title or abstract.
    pub(crate) fn identify(&self, document: &mut Document, id: &str, section: &str) {
        let Options { infile, .. } = self.options;
        // MetaMap cuts free text at empty lines, and gives every piece a placeholder or the file's name.
        let is_placeholder = matches!(id, "00000000" | "USER");
        document.identify(if matches!(section, "ti" | "ab") && !is_placeholder {
            Identity::of_citation(id)
        } else if is_placeholder || infile.contains(&stable_hash(id.as_bytes())) {
            Identity::PartOfFile { id, text: infile[0] }
        } else {
            Identity::Named(id)
        });
    }

    /// Starts a sentence. Close it with [`end_utterance`](Self::end_utterance).
    pub(crate) fn start_utterance(&mut self, document: &mut Document, text: &str, start: Option<u64>) {
        if !document.text().is_empty() {
            document.push_text(" ");
        }
        start.into_iter().for_each(|start| document.set_origin(start));
        self.aligner = Aligner::new(document.text().len(), text, start);
        self.phrase = None;
        document.push_text(text);
    }

    /// Starts a phrase. Its units follow, and then its mappings in [`readings`](Self::readings).
    #[inline]
    pub(crate) fn start_phrase(&mut self, document: &Document, position: Option<Position>) {
        self.aligner.enter_phrase(document, position);
        self.phrase = Some(Phrase { first_word: document.words().len() as u32, ..Phrase::default() });
        self.content_words.clear();
    }

    /// Starts a syntax unit of the phrase, such as `head` or `prep`.
    #[inline]
    pub(crate) fn start_unit(&mut self, kind: &[u8]) {
        let Some(phrase) = &mut self.phrase else { return };
        phrase.is_composite |= kind == b"prep" && phrase.has_left_prepositions;
        phrase.has_left_prepositions |= kind != b"prep";
        phrase.is_in_content_unit =
            !matches!(kind, b"prep" | b"det" | b"conj" | b"aux" | b"modal" | b"pron" | b"compl" | b"punc");
    }

    /// Adds a piece of the unit's `inputmatch`: a word or a punctuation mark.
    #[inline]
    pub(crate) fn push_piece(&mut self, document: &mut Document, piece: &[u8]) {
        let index = document.words().len() as u32;
        if self.aligner.push_piece(document, piece)
            && self.phrase.as_ref().is_some_and(|p| p.is_in_content_unit)
        {
            self.content_words.push(index);
        }
    }

    /// Turns the readings into spans. Without a started phrase, they are found in the utterance's text.
    pub(crate) fn end_phrase(&mut self, document: &mut Document) -> Result<(), Fault> {
        let phrase = self.phrase.take();
        if phrase.is_none() {
            self.aligner.take_words_from_text(document);
        }
        document.phrases += 1;
        for span in self.readings.spans() {
            self.span_words.clear();
            match &phrase {
                Some(phrase) => {
                    let all = phrase.first_word..document.words().len() as u32;
                    let every = |position: u16| all.clone().nth(usize::from(position) - 1);
                    let content = |position: u16| self.content_words.get(usize::from(position) - 1).copied();
                    // No field says which words a match map counts, so the ev's position checks the guess.
                    let first = span.positions[0];
                    let last = span.positions[span.positions.len() - 1];
                    let is_at = |word: Option<u32>| self.aligner.starts_at(document, word, span.places);
                    let counts_every_word = match (every(first), content(first)) {
                        _ if content(last).is_none() => true,
                        (a, b) if a != b && is_at(a) != is_at(b) => is_at(a),
                        _ => phrase.is_composite || self.options.counts_every_word,
                    };
                    for &position in span.positions {
                        let word = if counts_every_word { every(position) } else { content(position) };
                        self.span_words.push(word.ok_or("a match map points past the words of its phrase")?);
                    }
                }
                None => {
                    let matched = sensemill_disk::bytes::text(span.matched);
                    self.aligner.find_span(document, span.places, &matched, &mut self.span_words);
                }
            }
            let number = document.spans().len() as u32;
            document.push_span(self.span_words.iter().copied(), span.is_unambiguous).mention = Some(number);
            for (cui, name, types) in span.senses() {
                document.push_sense(cui, name, types.iter().copied());
            }
        }
        Ok(())
    }

    /// Closes the sentence.
    pub(crate) fn end_utterance(&mut self, document: &mut Document) {
        self.aligner.take_words_from_text(document);
        document.end_sentence();
    }
}

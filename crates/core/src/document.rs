//! The document type that every reader produces and every later stage consumes.

use std::num::NonZeroU32;
use std::ops::Range;

use crate::candidates::Candidates;
use crate::memo::{Number, Numbering};
use crate::ranges::{narrow, wide};
use crate::{
    CandidatesId, Identity, Joint, Offsets, Owner, Pmid, SemanticType, Sense, SharedSenses, Word, stable_hash,
};

/// A citation or any other text, with its words and the spans that were mapped to concepts.
///
/// Everything lives in a few flat buffers, so a [cleared](Self::clear) document is filled again without
/// allocating. Fill it a sentence at a time: text, words, then each span followed by its senses.
///
/// ```
/// use sensemill_core::{Document, SemanticType};
///
/// let mut document = Document::default();
/// document.push_text("She caught a cold.");
/// document.push_words(0..document.text().len());
/// document.push_span([3], false);
/// document.push_sense("C0009443", "Common Cold", [SemanticType::new("dsyn")?]);
/// document.push_sense("C0009264", "Cold Temperature", [SemanticType::new("npop")?]);
/// document.end_sentence();
/// assert_eq!(&document.text()[document.place(&document.spans()[0])], "cold");
/// # Ok::<(), sensemill_core::TooManyTypes>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// What the input calls it.
    pub id: String,
    /// Set when the input says that it is this citation. See [`Identity`].
    pub pmid: Option<Pmid>,
    /// PubMed's version of the citation, less one: 0 for all but a few.
    pub revision: u32,
    /// The id as a number, if it is one. A list of exclusions goes by this as well as by the PMID.
    pub number: Option<Pmid>,
    /// The whole document that it is, or is part of.
    pub owner: Owner,
    /// How many phrases the mapper cut it into, if it has such a notion.
    pub phrases: u32,
    /// Whether the input chose the spans to disambiguate. Those have a [`Span::mention`].
    pub has_given_mentions: bool,
    /// The byte at which the title, the abstract and any other part starts. MetaMap's output has none.
    pub passages: Vec<usize>,
    /// The series that the numbers of its words and spans belong to.
    pub numbering: Numbering,
    text: String,
    origins: Vec<(u32, u64)>,
    strings: String,
    words: Vec<Word>,
    sentences: Vec<Sentence>,
    spans: Vec<Span>,
    span_words: Vec<u32>,
    candidates: Candidates,
    short_forms: Vec<[Range<u32>; 2]>,
    indexing: Vec<Range<u32>>,
}

/// A sentence, which MetaMap calls an utterance.
#[derive(Clone, Debug, Default)]
pub struct Sentence {
    /// Its part of [`Document::words`].
    pub words: Range<usize>,
    /// Its part of [`Document::spans`].
    pub spans: Range<usize>,
}

/// Words of one sentence that were mapped, with every candidate sense. Spans may overlap and have gaps.
#[derive(Clone, Debug)]
pub struct Span {
    words: Range<u32>,
    candidates: CandidatesId,
    /// Whether every reading of the text gives exactly these words the same concept.
    pub is_unambiguous: bool,
    /// The reader's own number for it, such as its place among the mentions that the input gave.
    pub mention: Option<u32>,
    /// Whether the mapper found it to be a short form that its document defines.
    pub is_defined_short_form: bool,
    /// Its number in the document's [`numbering`](Document::numbering), if it has one.
    pub number: Option<NonZeroU32>,
}

impl Span {
    /// Names its list of candidates, which other spans of the document may have too.
    #[inline]
    pub fn candidates_id(&self) -> CandidatesId {
        self.candidates
    }
}

/// A short form that the document defines, as in "acute coronary syndrome (ACS)".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShortForm<'a> {
    /// "ACS".
    pub short: &'a str,
    /// "acute coronary syndrome".
    pub long: &'a str,
}

/// Reading.
impl Document {
    /// Readers refuse longer text, which keeps every offset within 32 bits.
    pub const MAX_TEXT: usize = 64 << 20;

    /// The most concepts that one citation is indexed with.
    pub const MAX_INDEXING: usize = 500;

    /// The text as written.
    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Turns byte positions in [`text`](Self::text) into the offsets that users see.
    pub fn offsets(&self) -> Offsets<'_> {
        Offsets::new(&self.text, &self.origins)
    }

    /// Every word, in order.
    #[inline]
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// A word as written.
    #[inline]
    pub fn spelling(&self, word: &Word) -> &str {
        if word.spelling.is_empty() { &self.text[word.place()] } else { &self.strings[wide(&word.spelling)] }
    }

    /// What stands for a word's spelling, if the mapper numbered it.
    #[inline]
    pub fn number_of(&self, word: &Word) -> Option<Number> {
        word.number.map(|number| self.numbering.qualify(number))
    }

    /// The numbers of those words that have one.
    #[inline]
    pub fn word_numbers(&self) -> impl Iterator<Item = Number> {
        self.words.iter().filter_map(|word| self.number_of(word))
    }

    /// The numbers of those spans that have one.
    #[inline]
    pub fn span_numbers(&self) -> impl Iterator<Item = Number> {
        self.spans.iter().filter_map(|span| self.number_of_span(span))
    }

    /// What stands for a span's spellings and senses, if the mapper numbered it.
    #[inline]
    pub fn number_of_span(&self, span: &Span) -> Option<Number> {
        span.number.map(|number| self.numbering.qualify(number))
    }

    /// Every sentence, in order.
    #[inline]
    pub fn sentences(&self) -> &[Sentence] {
        &self.sentences
    }

    /// Every span, ordered by first word and then longest first.
    #[inline]
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The indexes of the spans to disambiguate: the given mentions, or else the ambiguous spans.
    pub fn questions(&self) -> impl Iterator<Item = usize> {
        let is_question = |span: &Span| match self.has_given_mentions {
            true => span.mention.is_some(),
            false => !span.is_unambiguous,
        };
        (0..self.spans.len()).filter(move |&index| is_question(&self.spans[index]))
    }

    /// The indexes of a span's words: at least one, ascending.
    #[inline]
    pub fn words_of(&self, span: &Span) -> &[u32] {
        &self.span_words[wide(&span.words)]
    }

    /// The bytes of the text from a span's first word to its last.
    pub fn place(&self, span: &Span) -> Range<usize> {
        let places = self.words_of(span).iter().map(|&word| self.words[word as usize].place());
        places.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end)).unwrap_or_default()
    }

    /// A span's candidates, in the input's order.
    #[inline]
    pub fn senses(&self, span: &Span) -> impl ExactSizeIterator<Item = Sense<'_>> + Clone + use<'_> {
        self.candidates.get(span.candidates)
    }

    /// The types that a span trains: those of its one sense if it is unambiguous, and otherwise none.
    #[inline]
    pub fn certain_types(&self, span: &Span) -> &[SemanticType] {
        if span.is_unambiguous { self.candidates.first_types(span.candidates) } else { &[] }
    }

    /// The concepts that a public source assigns to the whole citation, by ids such as `MESH:D003139`.
    pub fn indexing(&self) -> impl ExactSizeIterator<Item = &str> {
        self.indexing.iter().map(|id| &self.strings[wide(id)])
    }

    /// The short forms that the document defines.
    pub fn short_forms(&self) -> impl ExactSizeIterator<Item = ShortForm<'_>> {
        let string = |range| &self.strings[wide(range)];
        self.short_forms
            .iter()
            .map(move |[short, long]| ShortForm { short: string(short), long: string(long) })
    }
}

/// Filling.
impl Document {
    /// Empties the document and keeps its buffers.
    pub fn clear(&mut self) {
        self.pmid = None;
        self.revision = 0;
        self.number = None;
        self.owner = Owner::Itself;
        self.phrases = 0;
        self.has_given_mentions = false;
        self.indexing.clear();
        self.id.clear();
        self.passages.clear();
        self.text.clear();
        self.origins.clear();
        self.strings.clear();
        self.words.clear();
        self.sentences.clear();
        self.spans.clear();
        self.span_words.clear();
        self.candidates.clear();
        self.short_forms.clear();
    }

    /// Names an empty document.
    pub fn identify(&mut self, identity: Identity<'_>) {
        let id = match identity {
            Identity::Citation { id, pmid, revision } => {
                self.pmid = Some(pmid);
                self.revision = revision;
                id
            }
            Identity::Named(id) => {
                self.owner = Owner::Id(stable_hash(id.as_bytes()));
                id
            }
            Identity::PartOfFile { id, text } => {
                self.owner = Owner::File(text);
                id
            }
            Identity::Unnamed(place) => return self.id.push_str(place),
        };
        self.id.push_str(id);
        self.number = Pmid::parse_as_written(id);
    }

    /// Applies the user's word that the ids of its input are PMIDs.
    pub fn take_id_for_pmid(&mut self) {
        if self.pmid.is_none() && self.number.is_some() {
            self.pmid = self.number;
            self.owner = Owner::Itself;
        }
    }

    /// Appends to the text.
    #[inline]
    pub fn push_text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Says that the text appended next stands at `offset` in a source that holds more than the text.
    pub fn set_origin(&mut self, offset: u64) {
        self.origins.push((self.text.len() as u32, offset));
    }

    /// Adds the word at these bytes of the text.
    #[inline]
    pub fn push_word(&mut self, place: Range<usize>) {
        let previous = self.words[self.open_sentence().words.start..].last();
        let joint =
            previous.map_or(Joint::Blank, |word| Joint::between(&self.text, word.place().end, place.start));
        self.words.push(Word { place: narrow(place), spelling: 0..0, number: None, joint });
    }

    /// Adds a word with its number in the document's [`numbering`](Self::numbering).
    #[inline]
    pub fn push_numbered_word(&mut self, place: Range<usize>, joint: Joint, number: Option<NonZeroU32>) {
        self.words.push(Word { place: narrow(place), spelling: 0..0, number, joint });
    }

    /// Adds every word in these bytes of the text.
    pub fn push_words(&mut self, place: Range<usize>) {
        let mut previous = self.words[self.open_sentence().words.start..].last().map(|word| word.place().end);
        for word in crate::words(&self.text[place.clone()]) {
            let word = place.start + word.start..place.start + word.end;
            let joint = previous.replace(word.end).map(|end| Joint::between(&self.text, end, word.start));
            self.words.push(Word {
                place: narrow(word),
                spelling: 0..0,
                number: None,
                joint: joint.unwrap_or_default(),
            });
        }
    }

    /// Adds a word that is not in the text, such as part of the long form of the short form at `place`.
    pub fn push_implied_word(&mut self, spelling: &str, joint: Joint, place: Range<usize>) {
        let spelling = self.push_string(spelling);
        self.words.push(Word { place: narrow(place), spelling, number: None, joint });
    }

    /// Starts a span over these words of the open sentence: at least one, ascending.
    #[inline]
    pub fn push_span(&mut self, words: impl IntoIterator<Item = u32>, is_unambiguous: bool) -> &mut Span {
        self.close_candidates();
        let start = self.span_words.len();
        self.span_words.extend(words);
        debug_assert!(self.span_words[start..].is_sorted_by(|a, b| a < b) && start < self.span_words.len());
        let words = narrow(start..self.span_words.len());
        self.spans.push(Span {
            words,
            candidates: self.candidates.open_list(),
            is_unambiguous,
            mention: None,
            is_defined_short_form: false,
            number: None,
        });
        self.spans.last_mut().expect("a span was just pushed")
    }

    /// Adds a candidate to the span that was started last.
    #[inline]
    pub fn push_sense(&mut self, cui: &str, name: &str, types: impl IntoIterator<Item = SemanticType>) {
        self.candidates.push(cui, name, types);
        let span = self.spans.last_mut().expect("a span is started before its senses");
        span.candidates = self.candidates.open_list();
    }

    /// Gives the span that was started last all of its candidates at once.
    #[inline]
    pub fn share_senses(&mut self, senses: &SharedSenses) {
        let span = self.spans.last_mut().expect("a span is started before its senses");
        span.candidates = self.candidates.share(senses);
    }

    #[inline]
    fn close_candidates(&mut self) {
        if let Some(earlier) = self.candidates.close()
            && let Some(span) = self.spans.last_mut()
        {
            span.candidates = earlier;
        }
    }

    /// Adds a concept to its [`indexing`](Self::indexing).
    pub fn push_indexing(&mut self, id: &str) {
        let id = self.push_string(id);
        self.indexing.push(id);
    }

    /// Records a definition of a short form.
    pub fn push_short_form(&mut self, short: &str, long: &str) {
        let pair = [self.push_string(short), self.push_string(long)];
        self.short_forms.push(pair);
    }

    /// The words and spans added since the last sentence ended.
    #[inline]
    pub fn open_sentence(&self) -> Sentence {
        let (words, spans) = self.sentences.last().map_or((0, 0), |last| (last.words.end, last.spans.end));
        Sentence { words: words..self.words.len(), spans: spans..self.spans.len() }
    }

    /// Closes the open sentence and puts its spans in order.
    pub fn end_sentence(&mut self) {
        self.close_candidates();
        let sentence = self.open_sentence();
        let span_words = &self.span_words;
        self.spans[sentence.spans.clone()]
            .sort_by_key(|span| (span_words[span.words.start as usize], std::cmp::Reverse(span.words.len())));
        self.sentences.push(sentence);
    }

    #[inline]
    fn push_string(&mut self, string: &str) -> Range<u32> {
        let start = self.strings.len();
        self.strings.push_str(string);
        narrow(start..self.strings.len())
    }
}

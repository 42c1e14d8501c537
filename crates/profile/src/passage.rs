//! A document as lexicon words. Training and disambiguation both see text through it.

use std::ops::Range;

use sensemill_core::{Document, Normaliser, WordKind, stable_hash};

use crate::{Lexicon, WordId};

/// Whether a word is written like an abbreviation: short, and with at least two capitals.
pub fn is_short_form(spelling: &str) -> bool {
    spelling.len() <= 10 && spelling.bytes().filter(u8::is_ascii_uppercase).count() >= 2
}

/// One word of a text.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// The hash of its lemma, which tells apart even words that the lexicon lacks.
    pub key: u64,
    /// Its number in the lexicon.
    pub id: WordId,
    /// False for stop words, numbers and single letters.
    pub is_content: bool,
    sentence: u32,
}

/// Leaves a word's lemma in `lemma`, and says whether it is a content word.
#[inline]
pub(crate) fn read_word(spelling: &str, normaliser: &Normaliser, lemma: &mut String) -> bool {
    lemma.clear();
    if spelling.bytes().all(|byte| byte.is_ascii_digit()) {
        lemma.push('0');
        return false;
    }
    normaliser.push_lemma(spelling, lemma) == WordKind::Content && spelling.len() > 1
}

/// The words around a span, within its sentence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    /// The word just before and the word just after, of any kind.
    pub adjacent: [WordId; 2],
    /// Three content words on each side, nearest first and left before right.
    pub window: [WordId; 6],
}

impl Context {
    /// The two nearest content words on each side.
    pub fn neighbours(&self) -> &[WordId] {
        &self.window[..4]
    }
}

/// The tokens of a text. It can be filled again without allocating.
#[derive(Debug, Default)]
pub struct Passage {
    tokens: Vec<Token>,
    lemma: String,
}

impl Passage {
    /// The key of words that are [hidden](Self::hide).
    pub const HIDDEN: u64 = 0;

    /// Takes one token for each of the document's words.
    pub fn read(&mut self, document: &Document, lexicon: &Lexicon, normaliser: &Normaliser) {
        self.tokens.clear();
        for (number, sentence) in document.sentences().iter().enumerate() {
            for word in &document.words()[sentence.words.clone()] {
                self.push(document.spelling(word), number as u32, lexicon, normaliser);
            }
        }
    }

    /// Takes the words of a name or a definition.
    pub fn read_text(&mut self, text: &str, lexicon: &Lexicon, normaliser: &Normaliser) -> &[Token] {
        self.tokens.clear();
        sensemill_core::words(text).for_each(|word| self.push(&text[word], 0, lexicon, normaliser));
        &self.tokens
    }

    #[inline]
    fn push(&mut self, spelling: &str, sentence: u32, lexicon: &Lexicon, normaliser: &Normaliser) {
        let is_content = read_word(spelling, normaliser, &mut self.lemma);
        let key = stable_hash(self.lemma.as_bytes());
        self.tokens.push(Token { key, id: lexicon.id(key), is_content, sentence });
    }

    /// Every token, in order.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// Makes these words count for nothing, as if the text had never held them.
    pub fn hide(&mut self, words: &[u32]) {
        for &word in words {
            let token = &mut self.tokens[word as usize];
            (token.key, token.id, token.is_content) = (Self::HIDDEN, Lexicon::UNKNOWN, false);
        }
    }

    /// Whether these words are all in one sentence.
    pub fn is_one_sentence(&self, words: Range<usize>) -> bool {
        self.tokens[words.start].sentence == self.tokens[words.end - 1].sentence
    }

    /// The content words, with [`Lexicon::EDGE`] after each sentence.
    pub fn content(&self) -> impl Iterator<Item = WordId> {
        self.tokens.chunk_by(|a, b| a.sentence == b.sentence).flat_map(|sentence| {
            sentence.iter().filter(|token| token.is_content).map(|token| token.id).chain([Lexicon::EDGE])
        })
    }

    /// The same for any spelling, inflection or order of these words.
    pub fn key_of(&self, words: &[u32]) -> u64 {
        words.iter().fold(0, |sum, &word| sum.wrapping_add(self.tokens[word as usize].key))
    }

    /// The context of the words from `first` to `last`.
    #[inline]
    pub fn context(&self, first: usize, last: usize) -> Context {
        let mut context = Context { adjacent: [Lexicon::EDGE; 2], window: [Lexicon::UNKNOWN; 6] };
        let sentence = self.tokens[first].sentence;
        context.fill(0, sentence, self.tokens[..first].iter().rev());
        context.fill(1, sentence, self.tokens[last + 1..].iter());
        context
    }
}

impl Context {
    /// A table of numbers has no content words, and must not be searched to its end for every span.
    const REACH: usize = 24;

    #[inline]
    fn fill<'a>(&mut self, side: usize, sentence: u32, outwards: impl Iterator<Item = &'a Token>) {
        let mut outwards =
            outwards.take(Self::REACH).take_while(|token| token.sentence == sentence).peekable();
        if let Some(token) = outwards.peek() {
            self.adjacent[side] = token.id;
        }
        let slots = self.window[side..].iter_mut().step_by(2);
        slots.zip(outwards.filter(|token| token.is_content)).for_each(|(slot, token)| *slot = token.id);
    }
}

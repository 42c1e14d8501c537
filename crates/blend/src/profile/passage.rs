//! A document as lexicon words. Training and disambiguation both see text through it.

use std::ops::Range;

use hashbrown::HashMap;
use sensemill_core::{Document, Normaliser, WordKind, stable_hash};

use crate::profile::{Lexicon, WordId};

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
    /// Whether it is [written like an abbreviation](is_short_form).
    pub is_short: bool,
    sentence: u32,
}

impl Token {
    /// Reads a word, and leaves its lemma in `lemma`.
    pub(crate) fn new(
        spelling: &str,
        lexicon: &Lexicon,
        normaliser: &Normaliser,
        lemma: &mut String,
    ) -> Self {
        lemma.clear();
        let is_content = if spelling.bytes().all(|byte| byte.is_ascii_digit()) {
            lemma.push('0');
            false
        } else {
            normaliser.push_lemma(spelling, lemma) == WordKind::Content && spelling.len() > 1
        };
        let key = stable_hash(lemma.as_bytes());
        Self { key, id: lexicon.id(key), is_content, is_short: is_short_form(spelling), sentence: 0 }
    }
}

/// Turns text into tokens, and remembers the spellings that it met.
#[derive(Debug)]
pub struct WordReader<'a> {
    lexicon: &'a Lexicon,
    normaliser: &'a Normaliser,
    known: HashMap<u64, Token>,
    lemma: String,
}

impl<'a> WordReader<'a> {
    /// As many as fill a table of 65,536 slots.
    const REMEMBERED: usize = 57_000;

    /// A reader that has met nothing yet.
    pub fn new(lexicon: &'a Lexicon, normaliser: &'a Normaliser) -> Self {
        Self { lexicon, normaliser, known: HashMap::new(), lemma: String::new() }
    }

    /// Gives the passage one token for each of the document's words.
    pub fn read(&mut self, document: &Document, passage: &mut Passage) {
        passage.clear();
        for (sentence, number) in document.sentences().iter().zip(0..) {
            for word in &document.words()[sentence.words.clone()] {
                passage.push(self.token(document.spelling(word)), number);
            }
        }
    }

    /// The words of a name or a definition.
    pub fn tokens(&mut self, text: &str) -> impl Iterator<Item = Token> {
        sensemill_core::words(text).map(|word| self.token(&text[word]))
    }

    #[inline]
    fn token(&mut self, spelling: &str) -> Token {
        let key = stable_hash(spelling.as_bytes());
        self.known.get(&key).copied().unwrap_or_else(|| self.learn(key, spelling))
    }

    #[cold]
    fn learn(&mut self, key: u64, spelling: &str) -> Token {
        if self.known.len() == Self::REMEMBERED {
            self.known.clear();
        }
        let token = Token::new(spelling, self.lexicon, self.normaliser, &mut self.lemma);
        self.known.insert(key, token);
        token
    }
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
}

impl Passage {
    /// The key of words that are [hidden](Self::hide).
    pub const HIDDEN: u64 = 0;

    pub(crate) fn clear(&mut self) {
        self.tokens.clear();
    }

    #[inline]
    pub(crate) fn push(&mut self, token: Token, sentence: u32) {
        self.tokens.push(Token { sentence, ..token });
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

    /// The same for any spelling, inflection or order of these words.
    pub fn key_of(&self, words: &[u32]) -> u64 {
        words.iter().fold(0, |sum, &word| sum.wrapping_add(self.tokens[word as usize].key))
    }

    /// [`Context::adjacent`] alone.
    #[inline]
    pub fn adjacent(&self, first: usize, last: usize) -> [WordId; 2] {
        [first.wrapping_sub(1), last + 1].map(|at| {
            let token = self.tokens.get(at).filter(|token| token.sentence == self.tokens[first].sentence);
            token.map_or(Lexicon::EDGE, |token| token.id)
        })
    }

    /// The context of the words from `first` to `last`.
    #[inline]
    pub fn context(&self, first: usize, last: usize) -> Context {
        let mut context = Context { adjacent: self.adjacent(first, last), window: [Lexicon::UNKNOWN; 6] };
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
        let outwards = outwards.take(Self::REACH).take_while(|token| token.sentence == sentence);
        let slots = self.window[side..].iter_mut().step_by(2);
        slots.zip(outwards.filter(|token| token.is_content)).for_each(|(slot, token)| *slot = token.id);
    }
}

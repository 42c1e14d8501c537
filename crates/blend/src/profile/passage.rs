//! A document as lexicon words. Training and disambiguation both see text through it.

use std::ops::Range;

use hashbrown::HashMap;
use sensemill_core::{Normaliser, WordKind, stable_hash};
use sensemill_vocabulary::spelling::is_short_form;

use super::lexicon::{Lexicon, WordId};
use super::sparse::Sums;

/// The lemma that stands for every number in the lexicon.
pub const NUMBER: &str = "0";

/// One word of a text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    /// The hash of its lemma, which tells apart even words that the lexicon lacks.
    pub key: u64,
    /// Its number in the lexicon.
    pub id: WordId,
    /// The number of its sentence, once it is in a [`Passage`].
    pub sentence: u32,
    /// False for stop words, numbers and single letters.
    pub is_content: bool,
    /// Whether it is written like a short form.
    pub is_short: bool,
    /// Whether it has a digit.
    pub has_digit: bool,
    /// Whether it has nothing else.
    pub is_number: bool,
}

impl Token {
    /// Reads a word, and leaves its lemma in `lemma`.
    pub fn new(spelling: &str, lexicon: &Lexicon, normaliser: &Normaliser, lemma: &mut String) -> Self {
        lemma.clear();
        let digits = spelling.bytes().filter(u8::is_ascii_digit).count();
        let is_number = digits == spelling.len();
        let is_content = normaliser.push_lemma(spelling, lemma) == WordKind::Content;
        let key = stable_hash(lemma.as_bytes());
        // All numbers are one word of the lexicon, and still tell "type 1" from "type 2".
        let id = if is_number {
            lexicon.id(NUMBER, stable_hash(NUMBER.as_bytes()))
        } else {
            lexicon.id(lemma, key)
        };
        Self {
            key,
            id,
            sentence: 0,
            is_content: is_content && !is_number && spelling.len() > 1,
            is_short: is_short_form(spelling),
            has_digit: digits > 0,
            is_number,
        }
    }
}

/// Identifies a term: the same for any inflection of its words, but "AS" is not "as".
#[inline]
pub fn term_key(tokens: &[Token]) -> u64 {
    let mix =
        |key: u64, token: &Token| key.rotate_left(23).wrapping_mul(3) ^ token.key ^ u64::from(token.is_short);
    tokens.iter().fold(0, mix)
}

/// The same for any inflection or order of these words, so "Milk, Human" has the key of "human milk".
#[inline]
pub fn name_key(tokens: &[Token]) -> u64 {
    tokens.iter().fold(0, |sum, token| sum.wrapping_add(token.key))
}

/// Whether a term is a short form, such as "RA" or "IL-6".
#[inline]
pub fn is_short_term(tokens: &[Token]) -> bool {
    tokens.len() <= 2
        && tokens.first().is_some_and(|first| first.is_short)
        && tokens[1..].iter().all(|next| !next.is_content)
}

/// Counts the content words among these tokens.
#[inline]
pub fn count_content(tokens: &[Token], counts: &mut Sums) {
    counts.add_all(tokens.iter().map(|token| (token.id, token.is_content.into())));
}

/// Turns words into tokens, and remembers the spellings that it met.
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

    /// The words of a name or a definition.
    pub fn tokens(&mut self, text: &str) -> impl Iterator<Item = Token> {
        sensemill_core::words(text).map(|word| self.token(&text[word]))
    }

    /// One word.
    #[inline]
    pub fn token(&mut self, spelling: &str) -> Token {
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
    /// A table of numbers has no content words, and must not be searched to its end for every span.
    const REACH: usize = 24;

    /// The two nearest content words on each side.
    pub fn neighbours(&self) -> &[WordId] {
        &self.window[..4]
    }

    #[inline]
    fn fill<'a>(&mut self, side: usize, sentence: u32, outwards: impl Iterator<Item = &'a Token>) {
        let outwards = outwards.take(Self::REACH).take_while(|token| token.sentence == sentence);
        let slots = self.window[side..].iter_mut().step_by(2);
        slots.zip(outwards.filter(|token| token.is_content)).for_each(|(slot, token)| *slot = token.id);
    }
}

/// The tokens of a text. It can be filled again without allocating.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    tokens: Vec<Token>,
}

impl Passage {
    pub fn clear(&mut self) {
        self.tokens.clear();
    }

    /// Adds a token. The numbers of sentences must ascend.
    #[inline]
    pub fn push(&mut self, token: Token, sentence: u32) {
        self.tokens.push(Token { sentence, ..token });
    }

    /// Every token, in order.
    #[inline]
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// The words of the sentence that holds this one.
    pub fn sentence_of(&self, word: usize) -> Range<usize> {
        let sentence = self.tokens[word].sentence;
        let start = self.tokens.partition_point(|token| token.sentence < sentence);
        start..self.tokens.partition_point(|token| token.sentence <= sentence)
    }

    /// The context of these words.
    #[inline]
    pub fn context(&self, words: Range<usize>) -> Context {
        let sentence = self.tokens[words.start].sentence;
        let adjacent = [words.start.wrapping_sub(1), words.end].map(|at| {
            let token = self.tokens.get(at).filter(|token| token.sentence == sentence);
            token.map_or(Lexicon::EDGE, |token| token.id)
        });
        let mut context = Context { adjacent, window: [Lexicon::UNKNOWN; 6] };
        context.fill(0, sentence, self.tokens[..words.start].iter().rev());
        context.fill(1, sentence, self.tokens[words.end..].iter());
        context
    }
}

/// The words that make the term of a span from word `first` to word `last`. No name is longer.
#[inline]
pub fn term_words(first: usize, last: usize) -> Range<usize> {
    const LONGEST: usize = 32;
    first.max((last + 1).saturating_sub(LONGEST))..last + 1
}

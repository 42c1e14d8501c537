//! What the normaliser made of recent words, by their numbers.

use sensemill_core::{Document, Memo, Normaliser, Number, WordKind};

/// How to get a lemma from its word: keep the start of the word in lower case, and add an ending.
#[derive(Clone, Copy, Debug, Default)]
struct Recipe {
    /// 0 where there is no such way.
    kept: u8,
    ending: [u8; 2],
    is_stop_word: bool,
}

impl Recipe {
    fn new(word: &str, lemma: &str, kind: WordKind) -> Option<Self> {
        let kept = word.bytes().zip(lemma.bytes()).take_while(|(a, b)| a.to_ascii_lowercase() == *b).count();
        let added = lemma.get(kept..).filter(|added| added.is_ascii() && !added.contains('\0'))?;
        let mut ending = [0; 2];
        ending.get_mut(..added.len())?.copy_from_slice(added.as_bytes());
        Some(Self { kept: kept.try_into().ok()?, ending, is_stop_word: kind == WordKind::Stop })
    }
}

/// Spares a [`Normaliser`] the words that it has seen. Use it with one normaliser only.
#[derive(Clone, Debug)]
pub struct Lemmas(Memo<Recipe>);

impl Lemmas {
    /// Remembers words in up to this many bytes.
    pub fn within(memory: usize) -> Self {
        Self(Memo::within(memory))
    }

    /// Readies what it has of a document's words.
    #[inline]
    pub(crate) fn prefetch(&self, document: &Document) {
        self.0.prefetch(document.word_numbers());
    }

    /// Does what [`Normaliser::push_lemma`] does.
    #[inline]
    pub(crate) fn push(
        &mut self,
        number: Number,
        word: &str,
        normaliser: &Normaliser,
        out: &mut String,
    ) -> WordKind {
        let start = out.len();
        let recipe = self.0.get_or(Some(number), || {
            let kind = normaliser.push_lemma(word, out);
            let recipe = Recipe::new(word, &out[start..], kind);
            out.truncate(start);
            recipe.unwrap_or_default()
        });
        if recipe.kept == 0 {
            return normaliser.push_lemma(word, out);
        }
        out.push_str(&word[..recipe.kept.into()]);
        out[start..].make_ascii_lowercase();
        out.extend(recipe.ending.into_iter().take_while(|&letter| letter != 0).map(char::from));
        if recipe.is_stop_word { WordKind::Stop } else { WordKind::Content }
    }
}

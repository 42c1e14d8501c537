//! The words and definitions that one thread has met, each looked up once.

use std::sync::Arc;

use compact_str::CompactString;
use hashbrown::{HashMap, HashSet};
use sensemill_core::{Result, Sense, WordKind, words};
use sensemill_similarity::Similarity;

use super::sources::Sources;

/// Past this many words or definitions it starts again, which bounds its memory.
const MOST_ENTRIES: usize = 200_000;

/// A place in [`WordCache::words`].
pub(super) type WordId = usize;
/// The same for all spellings and inflections of a word.
pub(super) type LemmaId = u32;

pub(super) struct Word<W> {
    pub spelling: Box<str>,
    pub lemma: LemmaId,
    /// `None` if the measure does not know it.
    pub known: Option<W>,
}

/// What stands for a sense: its definitions merged, each lemma once.
pub(super) struct Referent {
    /// With their idf.
    pub words: Vec<(WordId, f64)>,
    pub is_from_names: bool,
}

pub(super) struct WordCache<'a, S: Similarity> {
    similarity: &'a S,
    sources: &'a Sources,
    pub words: Vec<Word<S::Word>>,
    /// `None` for stop words and numbers.
    by_spelling: HashMap<CompactString, Option<WordId>>,
    lemmas: HashMap<String, LemmaId>,
    /// By CUI and name, since the input may name a sense that the vocabulary lacks.
    referents: HashMap<String, Arc<Referent>>,
    key: String,
}

impl<'a, S: Similarity> WordCache<'a, S> {
    pub fn new(similarity: &'a S, sources: &'a Sources) -> Self {
        Self {
            similarity,
            sources,
            words: Vec::new(),
            by_spelling: HashMap::new(),
            lemmas: HashMap::new(),
            referents: HashMap::new(),
            key: String::new(),
        }
    }

    /// Earlier ids may mean nothing afterwards.
    pub fn trim(&mut self) {
        if self.by_spelling.len().max(self.referents.len()) > MOST_ENTRIES {
            *self = Self::new(self.similarity, self.sources);
        }
    }

    /// `None` for a stop word or a number.
    #[inline]
    pub fn word(&mut self, spelling: &str) -> Result<Option<WordId>> {
        self.by_spelling.get(spelling).copied().map_or_else(|| self.add(spelling), Ok)
    }

    #[cold]
    fn add(&mut self, spelling: &str) -> Result<Option<WordId>> {
        let mut lemma = String::new();
        let kind = self.sources.normaliser().push_lemma(spelling, &mut lemma);
        let id =
            (kind == WordKind::Content && spelling.contains(char::is_alphabetic)).then_some(self.words.len());
        if id.is_some() {
            let known = match self.similarity.word(spelling)? {
                None if lemma != spelling => self.similarity.word(&lemma)?,
                known => known,
            };
            let next = self.lemmas.len() as LemmaId;
            self.words.push(Word {
                spelling: spelling.into(),
                lemma: *self.lemmas.entry(lemma).or_insert(next),
                known,
            });
        }
        self.by_spelling.insert(spelling.into(), id);
        Ok(id)
    }

    pub fn referent(&mut self, sense: Sense) -> Result<Arc<Referent>> {
        self.key.clear();
        self.key.extend([sense.cui, "\0", sense.name]);
        if let Some(referent) = self.referents.get(&self.key) {
            return Ok(referent.clone());
        }
        let Sources { vocabulary, idf, .. } = self.sources;
        let concept =
            vocabulary.as_ref().map(|vocabulary| vocabulary.concept(sense.cui)).transpose()?.flatten();
        let mut texts: Vec<_> = concept.iter().flat_map(|concept| concept.definitions()).collect();
        let is_from_names = texts.is_empty();
        if is_from_names {
            texts.extend(concept.iter().flat_map(|concept| concept.names()).chain([sense.name]));
        }
        let mut referent = Referent { words: Vec::new(), is_from_names };
        let mut seen = HashSet::new();
        for spelling in texts.into_iter().flat_map(|text| words(text).map(|word| &text[word])) {
            if let Some(word) = self.word(spelling)?.filter(|&word| seen.insert(self.words[word].lemma)) {
                referent.words.push((word, idf.of(&self.sources.normaliser().lemma(spelling))?));
            }
        }
        Ok(self.referents.entry(self.key.clone()).or_insert(referent.into()).clone())
    }
}

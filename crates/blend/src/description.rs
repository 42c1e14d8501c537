//! What is known about a candidate before any document is read.

use std::sync::Arc;

use crate::profile::{Entry, Profile, Sums, Token, TopicSums, WordId, WordReader, id_of, weight_of};
use hashbrown::HashMap;
use sensemill_core::{Result, Sense, stable_hash};
use sensemill_vocabulary::{Concept, Relation, Vocabulary};

use crate::scorer::sense_key;
use crate::{Blend, names};

/// Limits on what is read of one concept, which in the UMLS may have thousands of names and relatives.
const NAMES: usize = 200;
const DEFINITIONS: usize = 8;
const RELATIVES: usize = 20;

const WORDS: usize = 96;
const TOPICS: usize = 64;
/// A profile from this many citations is trusted by half.
const HALF_TRUST: f32 = 5.0;
/// How far a definition makes up for a missing profile.
const DEFINITION_WORTH: f32 = 0.8;
const CACHE_BYTES: usize = 12 << 20;

/// A candidate's profile from the model, and its description from the vocabulary or else its name.
#[derive(Debug)]
pub struct Description<'a> {
    /// The hash of the CUI under which the model and the vocabulary know it.
    pub key: u64,
    pub profile: Profile<'a>,
    /// From 0 to 1, how far the profile is trusted.
    pub trust: f32,
    /// From 0 to 1, how well the profile and the definitions together describe it.
    pub described: f32,
    /// The words of its names, definitions and relatives, as one vector of fixed length, so that a long
    /// definition gives no lead. They are sorted.
    pub words: Box<[Entry]>,
    pub topics: Box<[Entry]>,
    /// How long the sum of those words' topics was.
    pub topic_length: f32,
    /// The [keys](names::key) of its names, sorted, each with whether it is a short form.
    names: Box<[(u64, bool)]>,
    /// The words of those names, sorted.
    pub name_words: Box<[WordId]>,
    /// See [`Signal::Unlisted`](crate::Signal::Unlisted).
    pub is_unlisted: bool,
    pub concept: Option<Concept<'a>>,
}

impl Description<'_> {
    /// A word's weight in [`words`](Self::words).
    #[inline]
    pub fn weight_of(&self, word: WordId) -> u32 {
        self.words.binary_search_by_key(&word, id_of).map_or(0, |at| weight_of(&self.words[at]))
    }

    /// Whether it has a name with this [key](names::key), as a short form or otherwise.
    #[inline]
    pub fn is_called(&self, key: u64, is_short: bool) -> bool {
        self.names.binary_search(&(key, is_short)).is_ok()
    }
}

/// Describes candidates, and remembers the recent ones.
#[derive(Debug)]
pub struct Describer<'a> {
    blend: &'a Blend,
    vocabulary: Option<&'a Vocabulary>,
    known: HashMap<u64, Arc<Description<'a>>>,
    known_bytes: usize,
    pub reader: WordReader<'a>,
    tokens: Vec<Token>,
    part: Sums,
    whole: Sums,
    topics: TopicSums,
    vector: Vec<Entry>,
}

impl<'a> Describer<'a> {
    pub fn new(blend: &'a Blend, vocabulary: Option<&'a Vocabulary>) -> Self {
        let (known, tokens, part, whole, topics, vector) = Default::default();
        let reader = WordReader::new(&blend.profiles.lexicon, &blend.normaliser);
        Self { blend, vocabulary, known, known_bytes: 0, reader, tokens, part, whole, topics, vector }
    }

    /// Describes a sense of the term that is written so. The term matters only if the CUI is unknown.
    pub fn describe(&mut self, sense: Sense<'_>, term: &str) -> Result<Arc<Description<'a>>> {
        let (key, with_term) = (sense_key(sense), || sense_key(sense) ^ stable_hash(term.as_bytes()));
        if let Some(description) = self.known.get(&key).or_else(|| self.known.get(&with_term())) {
            return Ok(description.clone());
        }
        if self.known_bytes > CACHE_BYTES {
            self.known.clear();
            self.known_bytes = 0;
        }
        let (profile, concept) = (self.blend.profiles.concept(sense.cui)?, self.concept(sense.cui)?);
        let (key, description) = match (profile, concept, self.vocabulary) {
            (None, None, Some(vocabulary)) => (with_term(), self.compose_stranger(sense, term, vocabulary)?),
            _ => (key, self.compose(sense, None, profile, concept)?),
        };
        let Description { words, topics, names, name_words, .. } = &description;
        let lists = [
            size_of_val(&**words),
            size_of_val(&**topics),
            size_of_val(&**names),
            size_of_val(&**name_words),
        ];
        self.known_bytes += size_of::<Description>() + lists.iter().sum::<usize>();
        Ok(self.known.entry(key).or_insert(Arc::new(description)).clone())
    }

    /// CUIs are retired and merged from one release of the UMLS to the next, and other linkers have their
    /// own. Such a sense is taken for the one concept of its type that has its name, or else the term.
    fn compose_stranger(
        &mut self,
        sense: Sense<'_>,
        term: &str,
        vocabulary: &'a Vocabulary,
    ) -> Result<Description<'a>> {
        let shares_a_type = |concept: &Concept<'_>| concept.types().any(|one| sense.types.contains(&one));
        let mut namesakes = names::concepts_called(sense.name, vocabulary)?;
        namesakes.retain(|concept| sense.types.is_empty() || shares_a_type(concept));
        let listed = names::concepts_called(term, vocabulary)?;
        let of_its_type: Vec<_> = listed.iter().copied().filter(shares_a_type).collect();
        let concept = match (&namesakes[..], &of_its_type[..]) {
            (&[concept], _) | (_, &[concept]) => Some(concept),
            _ => None,
        };
        // The term's only listed sense was learnt from all of the term's uses, whatever they meant.
        let is_learnt_well = |concept: &Concept<'_>| !matches!(listed[..], [only] if only.cui == concept.cui);
        let profile = concept.filter(is_learnt_well).map(|concept| self.blend.profiles.concept(concept.cui));
        let description = self.compose(sense, Some(term), profile.transpose()?.flatten(), concept)?;
        Ok(Description { is_unlisted: of_its_type.is_empty(), ..description })
    }

    fn compose(
        &mut self,
        sense: Sense<'_>,
        another_name: Option<&str>,
        profile: Option<Profile<'a>>,
        concept: Option<Concept<'a>>,
    ) -> Result<Description<'a>> {
        let mut keys = Vec::new();
        self.tokens.clear();
        for name in names_of(sense, concept).chain(another_name) {
            let start = self.tokens.len();
            self.tokens.extend(self.reader.tokens(name));
            let is_short = matches!(self.tokens[start..], [only] if only.is_short);
            keys.push((names::key(&self.tokens[start..]), is_short));
            self.tokens.truncate(self.tokens.len() - usize::from(is_short));
        }
        let name_words = self.tokens.iter().filter(|token| token.is_content).map(|token| token.id).collect();
        self.add_part(10);
        if let Some(concept) = concept {
            for definition in concept.definitions().take(DEFINITIONS) {
                self.tokens.extend(self.reader.tokens(definition));
            }
            self.add_part(10);
            self.add_relatives(concept, [Relation::Parent, Relation::Broader])?;
            self.add_relatives(concept, [Relation::Child, Relation::Narrower])?;
        }
        self.whole.take_best(WORDS, |_, sum| sum as f32, &mut self.vector);
        self.vector.sort_unstable_by_key(id_of);
        let words: Box<[Entry]> = self.vector[..].into();
        self.topics.set(&words, &self.blend.profiles.topics);
        self.topics.best(TOPICS, &mut self.vector);

        let profile = profile.unwrap_or_default();
        let trust = profile.citations as f32 / (profile.citations as f32 + HALF_TRUST);
        let is_defined = concept.is_some_and(|concept| concept.definitions().next().is_some());
        Ok(Description {
            key: stable_hash(concept.map_or(sense.cui, |concept| concept.cui).as_bytes()),
            profile,
            trust,
            described: trust + if is_defined { (1.0 - trust) * DEFINITION_WORTH } else { 0.0 },
            words,
            topics: self.vector[..].into(),
            topic_length: self.topics.length(),
            names: distinct(keys),
            name_words: distinct(name_words),
            is_unlisted: false,
            concept,
        })
    }

    fn concept(&self, cui: &str) -> Result<Option<Concept<'a>>> {
        self.vocabulary.map_or(Ok(None), |vocabulary| vocabulary.concept(cui))
    }

    fn add_relatives(&mut self, concept: Concept<'a>, kinds: [Relation; 2]) -> Result<()> {
        for (_, cui) in concept.related().filter(|(kind, _)| kinds.contains(kind)).take(RELATIVES) {
            if let Some(relative) = self.concept(cui)? {
                self.tokens.extend(self.reader.tokens(relative.name));
            }
        }
        self.add_part(3);
        Ok(())
    }

    /// Adds the words read since the last part, with this weight however many they are.
    fn add_part(&mut self, weight: u32) {
        self.blend.profiles.lexicon.bag(&self.tokens, &mut self.part, WORDS, &mut self.vector);
        self.whole.add_vector(&self.vector, weight);
        self.tokens.clear();
    }
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Box<[T]> {
    items.sort_unstable();
    items.dedup();
    items.into()
}

/// The name that the input gave, and those in the vocabulary.
pub fn names_of<'n>(sense: Sense<'n>, concept: Option<Concept<'n>>) -> impl Iterator<Item = &'n str> {
    let others =
        concept.into_iter().flat_map(|concept| concept.names()).filter(move |name| *name != sense.name);
    [sense.name].into_iter().chain(others).take(NAMES)
}

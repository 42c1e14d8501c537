//! What is known about a candidate before any document is read.

use std::sync::Arc;

use hashbrown::HashMap;
use sensemill_core::{Result, Sense, stable_hash};
use sensemill_profile::{Entry, Passage, Profile, Sums, is_short_form};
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
    /// definition gives no lead.
    pub words: Box<[Entry]>,
    pub topics: Box<[Entry]>,
    /// The [keys](names::key) of its names, sorted, each with whether it is a short form.
    names: Box<[(u64, bool)]>,
    pub concept: Option<Concept<'a>>,
}

impl Description<'_> {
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
    passage: Passage,
    part: Sums,
    whole: Sums,
    vector: Vec<Entry>,
}

impl<'a> Describer<'a> {
    pub fn new(blend: &'a Blend, vocabulary: Option<&'a Vocabulary>) -> Self {
        let (known, passage, part, whole, vector) = Default::default();
        Self { blend, vocabulary, known, known_bytes: 0, passage, part, whole, vector }
    }

    pub fn describe(&mut self, sense: Sense<'_>) -> Result<Arc<Description<'a>>> {
        let key = sense_key(sense);
        if let Some(description) = self.known.get(&key) {
            return Ok(description.clone());
        }
        if self.known_bytes > CACHE_BYTES {
            self.known.clear();
            self.known_bytes = 0;
        }
        let description = Arc::new(self.compose(sense)?);
        let Description { words, topics, names, .. } = &*description;
        self.known_bytes +=
            size_of::<Description>() + size_of_val(&**words) + size_of_val(&**topics) + size_of_val(&**names);
        self.known.insert(key, description.clone());
        Ok(description)
    }

    fn compose(&mut self, sense: Sense<'_>) -> Result<Description<'a>> {
        let profiles = &self.blend.profiles;
        let (mut profile, mut concept) = (profiles.concept(sense.cui)?, self.concept(sense.cui)?);
        if let (None, None, Some(vocabulary)) = (profile, concept, self.vocabulary) {
            concept = namesake(sense, vocabulary)?;
            profile = concept.map(|concept| profiles.concept(concept.cui)).transpose()?.flatten();
        }
        let profile = profile.unwrap_or_default();

        let mut keys = Vec::new();
        for name in names_of(sense, concept) {
            let tokens = self.passage.read_text(name, &profiles.lexicon, &self.blend.normaliser);
            let is_short = tokens.len() == 1 && is_short_form(name);
            keys.push((names::key(tokens), is_short));
            tokens
                .iter()
                .filter(|token| token.is_content && !is_short)
                .for_each(|token| self.part.add(token.id, 1));
        }
        keys.sort_unstable();
        keys.dedup();
        self.add_part(10);
        if let Some(concept) = concept {
            concept.definitions().take(DEFINITIONS).for_each(|definition| self.count_words(definition));
            self.add_part(10);
            self.add_relatives(concept, [Relation::Parent, Relation::Broader])?;
            self.add_relatives(concept, [Relation::Child, Relation::Narrower])?;
        }
        self.whole.take_best(WORDS, |_, sum| sum as f32, &mut self.vector);
        let words: Box<[Entry]> = self.vector[..].into();
        profiles.topics.project(&words, &mut self.whole);
        self.whole.take_best(TOPICS, |_, sum| sum as f32, &mut self.vector);

        let trust = profile.citations as f32 / (profile.citations as f32 + HALF_TRUST);
        let is_defined = concept.is_some_and(|concept| concept.definitions().next().is_some());
        Ok(Description {
            key: stable_hash(concept.map_or(sense.cui, |concept| concept.cui).as_bytes()),
            profile,
            trust,
            described: trust + if is_defined { (1.0 - trust) * DEFINITION_WORTH } else { 0.0 },
            words,
            topics: self.vector[..].into(),
            names: keys.into(),
            concept,
        })
    }

    fn concept(&self, cui: &str) -> Result<Option<Concept<'a>>> {
        self.vocabulary.map_or(Ok(None), |vocabulary| vocabulary.concept(cui))
    }

    fn add_relatives(&mut self, concept: Concept<'a>, kinds: [Relation; 2]) -> Result<()> {
        for (_, cui) in concept.related().filter(|(kind, _)| kinds.contains(kind)).take(RELATIVES) {
            if let Some(relative) = self.concept(cui)? {
                self.count_words(relative.name);
            }
        }
        self.add_part(3);
        Ok(())
    }

    fn count_words(&mut self, text: &str) {
        let tokens = self.passage.read_text(text, &self.blend.profiles.lexicon, &self.blend.normaliser);
        tokens.iter().filter(|token| token.is_content).for_each(|token| self.part.add(token.id, 1));
    }

    /// Adds the words counted since the last part, with this weight however many they are.
    fn add_part(&mut self, weight: u32) {
        self.blend.profiles.lexicon.take_bag(&mut self.part, WORDS, &mut self.vector);
        self.whole.add_vector(&self.vector, weight);
    }
}

/// The name that the input gave, and those in the vocabulary.
pub fn names_of<'n>(sense: Sense<'n>, concept: Option<Concept<'n>>) -> impl Iterator<Item = &'n str> {
    let others =
        concept.into_iter().flat_map(|concept| concept.names()).filter(move |name| *name != sense.name);
    [sense.name].into_iter().chain(others).take(NAMES)
}

/// The one concept that has a sense's name and one of its types. CUIs are retired and merged from one
/// release of the UMLS to the next, and names mostly stay.
fn namesake<'v>(sense: Sense<'_>, vocabulary: &'v Vocabulary) -> Result<Option<Concept<'v>>> {
    let mut found: Option<Concept<'v>> = None;
    for concept in names::concepts_called(sense.name, vocabulary)? {
        let shares_a_type = sense.types.is_empty() || concept.types().any(|one| sense.types.contains(&one));
        if shares_a_type && found.replace(concept).is_some() {
            return Ok(None);
        }
    }
    Ok(found)
}

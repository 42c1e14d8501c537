//! What is known about a candidate before any document is read.

use std::sync::Arc;

use hashbrown::HashMap;
use sensemill_core::{Result, Sense, prefetch, prefetch_all, stable_hash};
use sensemill_vocabulary::{Concept, Relation, Species, Vocabulary};

use super::names;
use crate::knowledge::Knowledge;
use crate::profile::lexicon::WordId;
use crate::profile::passage::{Token, WordReader, count_content, is_short_term, name_key};
use crate::profile::record::Profile;
use crate::profile::sparse::{Entry, Sums, id_of, weight_of};
use crate::profile::topics::TopicSums;

/// Limits on what is read of one concept, which in the UMLS may have thousands of names and relatives.
const NAMES: usize = 200;
const DEFINITIONS: usize = 8;
const RELATIVES: usize = 20;
const PARENTS: usize = 4;

/// What each part of a description weighs, however many words it has.
const NAMES_WEIGHT: u32 = 10;
const DEFINITIONS_WEIGHT: u32 = 10;
const RELATIVES_WEIGHT: u32 = 3;

const WORDS: usize = 96;
const TOPICS: usize = 64;
/// A profile from this many citations is trusted by half.
const HALF_TRUST: f32 = 5.0;

/// The words of a concept's names, definitions and relatives.
#[derive(Clone, Debug, Default)]
pub struct Gloss {
    /// One vector of fixed length, so that a long definition gives no lead. It is sorted.
    pub words: Box<[Entry]>,
    pub topics: Box<[Entry]>,
    /// How long the sum of those words' topics was.
    pub topic_length: f32,
    pub has_definition: bool,
}

impl Gloss {
    /// A word's weight.
    #[inline]
    pub fn weight_of(&self, word: WordId) -> u32 {
        self.words.binary_search_by_key(&word, id_of).map_or(0, |at| weight_of(&self.words[at]))
    }
}

/// The organism that a gene belongs to.
#[derive(Clone, Debug)]
pub struct Organism {
    /// The hash of its id.
    pub key: u64,
    /// The keys of the tokens that name it.
    pub words: Box<[u64]>,
    /// The inverse document frequency of the commonest of them.
    pub idf: f32,
}

/// A candidate's profile from the model, and its description from the vocabulary or else its name.
#[derive(Clone, Debug)]
pub struct Description<'a> {
    /// The CUI under which the model and the vocabulary know it, and its hash.
    pub cui: Box<str>,
    pub key: u64,
    /// The name that the input gave it.
    pub name: Box<str>,
    /// The codes of its types.
    pub types: Box<[usize]>,
    pub profile: Profile<'a>,
    pub gloss: Gloss,
    /// The [keys](name_key) of its names, sorted, each with whether it is a short form.
    pub names: Box<[(u64, bool)]>,
    /// A [bit](name_bit) for each of those keys, which rules out most others with no search.
    pub name_bits: u128,
    /// The words of those names, sorted.
    pub name_words: Box<[WordId]>,
    /// The hashes of its first parents' CUIs.
    pub parents: Box<[u64]>,
    pub organism: Option<Arc<Organism>>,
    /// Whether the vocabulary knows neither the concept nor any sense of the term that has its type.
    pub is_unlisted: bool,
    pub concept: Option<Concept<'a>>,
}

impl Description<'_> {
    /// From 0 to 1, how far the profile is trusted.
    #[inline]
    pub fn trust(&self) -> f32 {
        self.profile.citations as f32 / (self.profile.citations as f32 + HALF_TRUST)
    }

    /// Whether it has a name with this [key](name_key), as a short form or otherwise.
    #[inline]
    pub fn is_called(&self, key: u64, is_short: bool) -> bool {
        self.name_bits & name_bit(key) != 0 && self.names.binary_search(&(key, is_short)).is_ok()
    }

    /// The name that the input gave, and those in the vocabulary.
    pub fn written_names(&self) -> impl Iterator<Item = &str> {
        names_of(&self.name, self.concept)
    }

    /// A sense scores as its best type. One with no type that the model knows is neither helped nor hurt.
    #[inline]
    pub fn best_type(&self, score: impl Fn(usize) -> f32) -> f32 {
        self.types.iter().copied().map(score).reduce(f32::max).unwrap_or(0.0)
    }

    /// Readies its fields, wherever the compiler has put them.
    #[inline]
    pub fn prefetch_fields(&self) {
        prefetch(&self.profile.words);
        prefetch(&self.profile.neighbours);
        prefetch(&self.gloss);
        prefetch(&self.types);
        prefetch(&self.parents);
        prefetch(&self.name_bits);
        prefetch(&self.key);
    }

    /// Readies all that a document is compared with.
    #[inline]
    pub fn prefetch_vectors(&self) {
        let Profile { words, topics, neighbours, .. } = &self.profile;
        prefetch_all(&self.parents);
        prefetch_all(&self.types);
        [&words[..], topics, &self.gloss.words, &self.gloss.topics, neighbours]
            .into_iter()
            .for_each(prefetch_all);
    }

    pub fn bytes(&self) -> usize {
        let Profile { words, topics, neighbours, .. } = &self.profile;
        let is_owned = matches!(words, std::borrow::Cow::Owned(_));
        let profile = if is_owned { words.len() + topics.len() + neighbours.len() } else { 0 };
        let entries = profile + self.gloss.words.len() + self.gloss.topics.len() + self.name_words.len();
        2 * size_of::<Self>() + entries * size_of::<Entry>() + size_of_val(&*self.names) + self.name.len()
    }
}

/// Describes candidates, and remembers them until it is told to forget.
#[derive(Debug)]
pub struct Describer<'a> {
    knowledge: Knowledge<'a>,
    known: HashMap<u64, Arc<Description<'a>>>,
    organisms: HashMap<&'a str, Arc<Organism>>,
    /// About how much it remembers.
    pub bytes: usize,
    pub reader: WordReader<'a>,
    tokens: Vec<Token>,
    part: Sums,
    whole: Sums,
    topics: TopicSums,
    vector: Vec<Entry>,
}

impl<'a> Describer<'a> {
    pub fn new(knowledge: Knowledge<'a>) -> Self {
        let lexicon = &knowledge.profiles().lexicon;
        Self {
            knowledge,
            known: HashMap::new(),
            organisms: HashMap::new(),
            bytes: 0,
            reader: WordReader::new(lexicon, &knowledge.learnt.normaliser),
            tokens: Vec::new(),
            part: Sums::new(lexicon.size()),
            whole: Sums::new(lexicon.size()),
            topics: TopicSums::default(),
            vector: Vec::new(),
        }
    }

    pub fn forget(&mut self) {
        self.known.clear();
        self.bytes = 0;
    }

    /// Describes a sense of the term that is written so. The term matters only if the CUI is unknown.
    pub fn describe(&mut self, sense: Sense<'_>, term: &str) -> Result<Arc<Description<'a>>> {
        let key = sense_key(sense);
        let key_with_term = key ^ stable_hash(term.as_bytes());
        if let Some(description) = self.known.get(&key).or_else(|| self.known.get(&key_with_term)) {
            return Ok(description.clone());
        }
        let profiles = self.knowledge.profiles();
        let concept = self.knowledge.concept(sense.cui)?;
        let profile = match (profiles.concept(sense.cui)?, concept) {
            (None, Some(concept)) if concept.cui != sense.cui => profiles.concept(concept.cui)?,
            (profile, _) => profile,
        };
        let (key, description) = match (profile, concept, self.knowledge.vocabulary) {
            (None, None, Some(vocabulary)) => (key_with_term, self.compose_unknown(sense, term, vocabulary)?),
            (profile, ..) => (key, self.compose(sense, None, profile, concept)?),
        };
        self.bytes += description.bytes();
        Ok(self.known.entry(key).or_insert(Arc::new(description)).clone())
    }

    /// Describes a concept of the vocabulary.
    pub fn describe_concept(&mut self, concept: Concept<'_>) -> Result<Arc<Description<'a>>> {
        let types: Vec<_> = concept.types().collect();
        self.describe(Sense { cui: concept.cui, name: concept.name, types: &types }, "")
    }

    /// CUIs are retired and merged from one release of the UMLS to the next, and other linkers have their
    /// own. Such a sense is taken for the one concept of its type that has its name, or else the term.
    fn compose_unknown(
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
        let profiles = self.knowledge.profiles();
        let profile = concept.filter(is_learnt_well).map(|concept| profiles.concept(concept.cui));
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
        for name in names_of(sense.name, concept).chain(another_name) {
            let start = self.tokens.len();
            self.tokens.extend(self.reader.tokens(name));
            let is_short = is_short_term(&self.tokens[start..]);
            keys.push((name_key(&self.tokens[start..]), is_short));
            if is_short {
                self.tokens.truncate(start);
            }
        }
        let name_words = self.tokens.iter().filter(|token| token.is_content).map(|token| token.id).collect();
        let cui = concept.map_or(sense.cui, |concept| concept.cui);
        Ok(Description {
            cui: cui.into(),
            key: stable_hash(cui.as_bytes()),
            name: sense.name.into(),
            types: self.knowledge.learnt.codes(sense.types),
            profile: profile.unwrap_or_default(),
            gloss: self.gloss(concept)?,
            name_bits: keys.iter().fold(0, |bits, &(key, _)| bits | name_bit(key)),
            names: distinct(keys),
            name_words: distinct(name_words),
            parents: concept.into_iter().flat_map(parent_keys).collect(),
            organism: concept.and_then(|concept| concept.species()).map(|id| self.organism(id)),
            is_unlisted: false,
            concept,
        })
    }

    /// Starts from the words of the names, which are in `tokens`.
    fn gloss(&mut self, concept: Option<Concept<'a>>) -> Result<Gloss> {
        self.add_part(NAMES_WEIGHT);
        if let Some(concept) = concept {
            for definition in concept.definitions().take(DEFINITIONS) {
                self.tokens.extend(self.reader.tokens(definition));
            }
            self.add_part(DEFINITIONS_WEIGHT);
            self.add_relatives(concept, [Relation::Parent, Relation::Broader])?;
            self.add_relatives(concept, [Relation::Child, Relation::Narrower])?;
        }
        self.whole.take_best(WORDS, |_, sum| sum as f32, &mut self.vector);
        self.vector.sort_unstable_by_key(id_of);
        let words: Box<[Entry]> = self.vector[..].into();
        self.topics.set(&words, &self.knowledge.profiles().topics);
        self.topics.best(TOPICS, &mut self.vector);
        Ok(Gloss {
            words,
            topics: self.vector[..].into(),
            topic_length: self.topics.length(),
            has_definition: concept.is_some_and(|concept| concept.definitions().next().is_some()),
        })
    }

    fn add_relatives(&mut self, concept: Concept<'a>, kinds: [Relation; 2]) -> Result<()> {
        for (_, cui) in concept.related().filter(|(kind, _)| kinds.contains(kind)).take(RELATIVES) {
            if let Some(relative) = self.knowledge.concept(cui)? {
                self.tokens.extend(self.reader.tokens(relative.name));
            }
        }
        self.add_part(RELATIVES_WEIGHT);
        Ok(())
    }

    /// Adds the words read since the last part.
    fn add_part(&mut self, weight: u32) {
        count_content(&self.tokens, &mut self.part);
        self.knowledge.profiles().lexicon.take_bag(&mut self.part, WORDS, &mut self.vector);
        self.whole.add_vector(&self.vector, weight);
        self.tokens.clear();
    }

    fn organism(&mut self, id: &'a str) -> Arc<Organism> {
        let lexicon = &self.knowledge.profiles().lexicon;
        let make = || {
            let words = Species::find(id).map_or(&[][..], |species| species.words);
            let tokens: Vec<_> = words.iter().map(|word| self.reader.token(word)).collect();
            let rarest = lexicon.idf(lexicon.size() as WordId - 1);
            let idfs = tokens.iter().map(|token| lexicon.idf(token.id)).filter(|&idf| idf > 0.0);
            Arc::new(Organism {
                key: stable_hash(id.as_bytes()),
                words: distinct(tokens.iter().map(|token| token.key).collect()),
                idf: idfs.fold(rarest, f32::min),
            })
        };
        self.organisms.entry(id).or_insert_with(make).clone()
    }
}

/// The hashes of the CUIs of a concept's first parents.
pub fn parent_keys(concept: Concept<'_>) -> impl Iterator<Item = u64> {
    concept.parents().take(PARENTS).map(|parent| stable_hash(parent.as_bytes()))
}

/// Tells apart senses that differ in anything.
pub fn sense_key(sense: Sense<'_>) -> u64 {
    let text = stable_hash(sense.cui.as_bytes()) ^ stable_hash(sense.name.as_bytes()).rotate_left(1);
    sense.types.iter().fold(text, |key, one| key.rotate_left(10) ^ one.index() as u64)
}

#[inline]
fn name_bit(key: u64) -> u128 {
    1 << (key % u64::from(u128::BITS))
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Box<[T]> {
    items.sort_unstable();
    items.dedup();
    items.into()
}

fn names_of<'n>(given: &'n str, concept: Option<Concept<'n>>) -> impl Iterator<Item = &'n str> {
    let others = concept.into_iter().flat_map(|concept| concept.names()).filter(move |name| *name != given);
    [given].into_iter().chain(others).take(NAMES)
}

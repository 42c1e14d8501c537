//! Where rivals come from: the senses that held-out citations mention.

use std::sync::Arc;

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};
use sensemill_core::{Document, Result, Span};
use sensemill_corpus::Corpus;

use super::excerpt::Excerpt;
use super::maker::{Maker, PSEUDO_WORD};
use crate::evidence::description::Description;
use crate::evidence::names::concepts_called;
use crate::knowledge::Knowledge;
use crate::profile::passage::term_key;

/// The pool is drawn from one in this many of the held-out citations.
const SHARE: u64 = 2;
const MOST_CANDIDATES: usize = 8;
/// A longer sentence is a list.
const LONGEST_SENTENCE: usize = 200;

/// A sense, with a sentence that uses it.
pub struct Use<'a> {
    pub sense: Arc<Description<'a>>,
    pub sentence: Excerpt,
}

/// What is known of a sense that is ambiguous under every name.
#[derive(Clone)]
pub struct Class {
    pub types: Box<[usize]>,
    pub has_definition: bool,
}

#[derive(Default)]
struct Finds<'a> {
    uses: Vec<Use<'a>>,
    rival_types: Vec<(u64, Vec<usize>)>,
    words: Vec<(u64, Class)>,
    longer: Vec<(u64, Arc<Description<'a>>)>,
}

#[derive(Default)]
pub struct Pool<'a> {
    pub uses: Vec<Use<'a>>,
    /// For each type, the other types of each distinct ambiguous term that has it.
    rival_types: HashMap<usize, Vec<Vec<usize>>>,
    /// For each type, the distinct unambiguous words that have it.
    words: HashMap<usize, Vec<Class>>,
    /// For a word that is a name, the concepts of two-word names that have it.
    pub longer: HashMap<u64, Vec<Arc<Description<'a>>>>,
}

/// Whether a span is as specific as the long form of a short form.
pub fn is_specific(document: &Document, span: &Span) -> bool {
    document.words_of(span).len() > 1 || document.place(span).len() >= 10
}

impl<'a> Pool<'a> {
    pub fn collect(corpus: &Corpus, limit: u64, knowledge: Knowledge<'a>, memory: usize) -> Result<Self> {
        let start = || Ok((Maker::new(knowledge, memory), Vec::new()));
        let workers = corpus.scan(
            |hash| hash < limit / SHARE,
            start,
            |(maker, finds), citation| {
                let hash = citation.hash;
                finds.push((hash, find(maker, citation.document()?, hash)?));
                Ok(())
            },
        )?;
        let mut finds: Vec<_> = workers.into_iter().flat_map(|(_, finds)| finds).collect();
        finds.sort_unstable_by_key(|(hash, _)| *hash);
        let mut pool = Self::default();
        let mut seen = HashSet::new();
        for (_, Finds { uses, rival_types, words, longer }) in finds {
            pool.uses.extend(uses);
            for (_, types) in rival_types.into_iter().filter(|(term, _)| seen.insert(*term)) {
                for &one in &types {
                    let others = types.iter().copied().filter(|&other| other != one).collect();
                    pool.rival_types.entry(one).or_default().push(others);
                }
            }
            for (_, class) in words.into_iter().filter(|(term, _)| seen.insert(*term)) {
                pool.words.entry(class.types[0]).or_default().push(class);
            }
            longer.into_iter().for_each(|(word, sense)| pool.longer.entry(word).or_default().push(sense));
        }
        Ok(pool)
    }

    /// Takes a real ambiguous term that has this type, and gives a random word of each of its other types.
    pub fn rival_classes(&self, own_type: usize, random: &mut Rng) -> Vec<&Class> {
        let types = self.rival_types.get(&own_type).and_then(|terms| random.choice(terms));
        types.into_iter().flatten().filter_map(|other| random.choice(self.words.get(other)?)).collect()
    }
}

/// The concept of a word of a two-word name, with that word's place.
pub fn part_of_name<'a>(
    maker: &mut Maker<'a>,
    document: &Document,
    span: &Span,
    random: &mut Rng,
) -> Result<Option<(usize, Arc<Description<'a>>)>> {
    let (&[first, last], Some(vocabulary)) = (document.words_of(span), maker.knowledge.vocabulary) else {
        return Ok(None);
    };
    let word = if random.bool() { first } else { last } as usize;
    if !maker.source.passage.tokens()[word].is_content {
        return Ok(None);
    }
    match concepts_called(document.spelling(&document.words()[word]), vocabulary)?[..] {
        [part] if document.senses(span).all(|whole| whole.cui != part.cui) => {
            Ok(Some((word, maker.reader.describer.describe_concept(part)?)))
        }
        _ => Ok(None),
    }
}

fn find<'a>(maker: &mut Maker<'a>, document: &Document, hash: u64) -> Result<Finds<'a>> {
    let mut random = Rng::with_seed(!hash);
    let mut spans = maker.read(document)?;
    random.shuffle(&mut spans);
    let certain: Vec<_> = spans.iter().copied().filter(|span| maker.is_certain(document, span)).collect();
    let mut finds = Finds::default();
    if let Some(span) = certain.iter().find(|span| is_specific(document, span)) {
        let excerpt = Excerpt::new(&maker.source, &[maker.tokens(document, span)], &[PSEUDO_WORD]);
        let sentence = excerpt.sentence(random.usize(..excerpt.mentions.len()));
        if sentence.words() <= LONGEST_SENTENCE {
            finds.uses.extend(maker.describe(document, span)?.pop().map(|sense| Use { sense, sentence }));
        }
    }
    if let Some(span) = certain.iter().find(|span| document.words_of(span).len() == 2)
        && let Some((word, _)) = part_of_name(maker, document, span, &mut random)?
    {
        let word = term_key(&maker.source.passage.tokens()[word..=word]);
        finds.longer.extend(maker.describe(document, span)?.pop().map(|sense| (word, sense)));
    }
    let learnt = maker.knowledge.learnt;
    for span in spans.into_iter().filter(|span| document.words_of(span).len() == 1) {
        let term = term_key(maker.tokens(document, span));
        let mut senses = document.senses(span);
        if (2..=MOST_CANDIDATES).contains(&senses.len()) {
            let mut types: Vec<_> =
                senses.filter_map(|sense| learnt.codes(sense.types).first().copied()).collect();
            types.sort_unstable();
            types.dedup();
            finds.rival_types.extend((types.len() > 1).then_some((term, types)));
        } else if let Some(sense) = senses.next().filter(|_| maker.is_certain(document, span)) {
            let concept = maker.knowledge.concept(sense.cui)?;
            let has_definition = concept.is_some_and(|concept| concept.definitions().next().is_some());
            let class = Class { types: learnt.codes(sense.types), has_definition };
            finds.words.extend((!class.types.is_empty()).then_some((term, class)));
        }
    }
    Ok(finds)
}

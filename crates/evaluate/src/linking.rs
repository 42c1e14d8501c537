//! Scores the whole way from raw text to concepts, on exact spans.

use std::ops::Range;
use std::path::PathBuf;

use hashbrown::HashMap;
use sensemill_core::{Document, Error, Result, SemanticType};
use sensemill_disambiguate::{Asking, Disambiguator, Session};
use sensemill_mapper::{Mapper, Mention};
use sensemill_vocabulary::Vocabulary;
use serde::Serialize;

use crate::gold::{Annotated, AnnotatedSet, types_of};
use crate::ids::names_concept;
use crate::workers::share_out;

const MOST_ERRORS: usize = 1000;

/// Predictions against annotations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Matches {
    /// How many spans are annotated.
    pub annotations: usize,
    /// How many were given a concept.
    pub predictions: usize,
    /// How many predictions match an annotation.
    pub right: usize,
    /// Right ÷ predictions.
    pub precision: f64,
    /// Right ÷ annotations.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
}

/// How a prediction and the annotations disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LinkErrorKind {
    /// A prediction where no annotation has that span.
    Spurious,
    /// A prediction with an annotation's span and another concept.
    WrongConcept,
    /// An annotation whose span the mapper found, and for which nothing was chosen.
    NoChoice,
    /// An annotation whose span the mapper did not find.
    Missed,
}

/// The same error in several places.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct LinkError {
    /// What went wrong.
    pub kind: LinkErrorKind,
    /// The mention.
    pub text: String,
    /// The concept that was predicted, or else the one that was annotated.
    pub cui: String,
    /// Its name, if the vocabulary has it.
    pub name: String,
    /// How often.
    pub count: usize,
}

/// One method's figures from raw text.
#[derive(Clone, Debug, Serialize)]
pub struct Linking {
    /// The test set.
    pub gold: PathBuf,
    /// The method that chose among the mapper's candidates.
    pub method: String,
    /// How many documents were read.
    pub documents: usize,
    /// The annotation types that were scored.
    pub annotation_types: Vec<SemanticType>,
    /// The span and the concept must both match.
    #[serde(flatten)]
    pub concepts: Matches,
    /// Only the span must.
    pub spans: Matches,
    /// The commonest first.
    pub errors: Vec<LinkError>,
}

/// A span that the mapper found.
struct Found {
    place: Range<usize>,
    choice: Option<(String, Vec<SemanticType>)>,
}

impl Linking {
    /// Scores the annotations that have one of these `types`, or all. Uses the current thread pool.
    pub fn run(set: &AnnotatedSet, method: &Disambiguator, types: &[String]) -> Result<Self> {
        let needed = || Error::refused("finding mentions in text needs --vocabulary");
        let vocabulary = method.options().vocabulary.as_ref().ok_or_else(needed)?;
        let chosen = choose_types(set, types)?;
        let is_scored =
            |annotation: &Mention| types.is_empty() || types_of(annotation).any(|one| chosen.contains(&one));
        let found = find_all(set, method, vocabulary)?;
        let unscored = unscored_types(set, &found, &is_scored);

        let mut errors = HashMap::<_, usize>::new();
        let mut annotations = 0;
        let mut predictions = 0;
        let mut right_spans = 0;
        let mut right = 0;
        for (document, found) in set.documents.iter().zip(&found) {
            let mut note = |kind, place: &Range<usize>, cui| {
                *errors.entry((kind, &document.text.text[place.clone()], cui)).or_default() += 1;
            };
            let scored = document.annotations.iter().filter(|annotation| is_scored(annotation));
            let mut unmatched: HashMap<_, _> = scored.map(|one| (&one.place, &one.candidates)).collect();
            annotations += unmatched.len();
            for Found { place, choice } in found {
                match (choice, unmatched.remove(place)) {
                    (Some((cui, _)), Some(concepts)) => {
                        predictions += 1;
                        right_spans += 1;
                        let mut is_right = false;
                        for concept in concepts {
                            is_right |= names_concept(&concept.cui, cui, Some(vocabulary))?;
                        }
                        match is_right {
                            true => right += 1,
                            false => note(LinkErrorKind::WrongConcept, place, cui),
                        }
                    }
                    (Some((_, types)), None)
                        if !types.is_empty() && types.iter().all(|one| unscored.contains(one)) => {}
                    (Some((cui, _)), None) => {
                        predictions += 1;
                        note(LinkErrorKind::Spurious, place, cui);
                    }
                    (None, Some(concepts)) => note(LinkErrorKind::NoChoice, place, &concepts[0].cui),
                    (None, None) => {}
                }
            }
            for (place, concepts) in unmatched {
                note(LinkErrorKind::Missed, place, &concepts[0].cui);
            }
        }
        Ok(Self {
            gold: set.path.clone(),
            method: method.method().to_string(),
            documents: set.documents.len(),
            annotation_types: chosen,
            concepts: Matches::new(annotations, predictions, right),
            spans: Matches::new(annotations, predictions, right_spans),
            errors: commonest(errors, vocabulary)?,
        })
    }
}

impl Matches {
    fn new(annotations: usize, predictions: usize, right: usize) -> Self {
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        Self {
            annotations,
            predictions,
            right,
            precision: share(right, predictions),
            recall: share(right, annotations),
            f1: share(2 * right, annotations + predictions),
        }
    }
}

fn choose_types(set: &AnnotatedSet, names: &[String]) -> Result<Vec<SemanticType>> {
    let present = set.types();
    if names.is_empty() {
        return Ok(present);
    }
    let find = |name: &String| {
        let is_named = |one: &SemanticType| {
            SemanticType::find(name) == Some(*one) || one.abbreviation().eq_ignore_ascii_case(name)
        };
        present.iter().copied().find(is_named).ok_or_else(|| {
            let present = present.iter().map(|one| one.name()).collect::<Vec<_>>().join(", ");
            let cause = format!("no annotation with a concept has the type {name}; the set has {present}");
            Error::input(&set.path, cause)
        })
    };
    names.iter().map(find).collect()
}

/// What `disambiguate --all` makes of each text.
fn find_all(set: &AnnotatedSet, method: &Disambiguator, vocabulary: &Vocabulary) -> Result<Vec<Vec<Found>>> {
    let numbered: Vec<_> = set.documents.iter().enumerate().collect();
    let mut found = share_out(&numbered, || {
        let mut mapper = Mapper::new(Some(vocabulary));
        let mut session = method.session();
        session.ask(Asking { all: true, ..method.options().asking() });
        move |&(number, document): &(usize, &Annotated), all: &mut Vec<_>| {
            all.push((number, find(document, &mut mapper, &mut session)?));
            Ok(())
        }
    })?;
    found.sort_unstable_by_key(|(number, _)| *number);
    Ok(found.into_iter().map(|(_, found)| found).collect())
}

fn find(annotated: &Annotated, mapper: &mut Mapper, session: &mut Session<'_>) -> Result<Vec<Found>> {
    let mut document = Document::default();
    document.push_text(&annotated.text.text);
    mapper.map(&mut document, &annotated.text.breaks, &[])?;
    let mut found = Vec::new();
    session.for_each_answer(&document, |answer| {
        let place = document.place(&document.spans()[answer.span]);
        let choice = answer.chosen().map(|chosen| (chosen.cui.into(), chosen.types.to_vec()));
        found.push(Found { place, choice });
        Ok(())
    })?;
    Ok(found)
}

/// The vocabulary's types that stand mostly on annotations which are not scored. When only diseases are scored, a
/// chemical is no false positive.
fn unscored_types(
    set: &AnnotatedSet,
    found: &[Vec<Found>],
    is_scored: &impl Fn(&Mention) -> bool,
) -> Vec<SemanticType> {
    let mut lead_of_unscored = HashMap::<_, i64>::new();
    for (document, found) in set.documents.iter().zip(found) {
        let by_place: HashMap<_, _> = document.annotations.iter().map(|one| (&one.place, one)).collect();
        for Found { place, choice } in found {
            if let Some(((_, types), annotation)) = choice.as_ref().zip(by_place.get(place)) {
                for &semantic_type in types {
                    *lead_of_unscored.entry(semantic_type).or_default() +=
                        if is_scored(annotation) { -1 } else { 1 };
                }
            }
        }
    }
    lead_of_unscored
        .into_iter()
        .filter(|&(_, lead)| lead > 0)
        .map(|(semantic_type, _)| semantic_type)
        .collect()
}

fn commonest(
    errors: HashMap<(LinkErrorKind, &str, &String), usize>,
    vocabulary: &Vocabulary,
) -> Result<Vec<LinkError>> {
    let mut errors = Vec::from_iter(errors);
    errors.sort_unstable_by_key(|&(error, count)| (std::cmp::Reverse(count), error));
    let describe = |((kind, text, cui), count): ((_, &str, &String), _)| {
        let name = vocabulary.concept(cui)?.map_or("", |concept| concept.name);
        Ok(LinkError { kind, text: text.into(), cui: cui.clone(), name: name.into(), count })
    };
    errors.into_iter().take(MOST_ERRORS).map(describe).collect()
}

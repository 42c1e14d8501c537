//! Questions about a term and its real candidates, which the citation itself answers.

use std::sync::Arc;

use sensemill_core::{Result, ShortForm, Span, stable_hash};
use sensemill_vocabulary::Species;

use crate::evidence::description::Description;
use crate::evidence::names::{concepts_called, likeness};
use crate::evidence::reader::words_of;
use crate::profile::passage::{Token, term_key};
use crate::pseudo::case::Recipe;
use crate::pseudo::citation::{Citation, MOST_CANDIDATES};
use crate::pseudo::excerpt::Excerpt;
use crate::pseudo::maker::Question;

/// A name that spells a long form this well is that long form, and one that spells it this badly is not.
const SAME_NAME: f32 = 0.6;
const OTHER_NAME: f32 = 0.2;
/// A long form that is no name may still be a synonym that the vocabulary lacks, so such a gap counts for less.
const GAP_WEIGHT: f32 = 0.5;
/// The share of definitions that are also asked with their long form in view.
const WITH_LONG_FORM: f32 = 0.25;
/// These cases are scarce, and no others speak of species.
const SPECIES_WEIGHT: f32 = 3.0;
/// Enough for any abstract.
const MOST_SPANS: usize = 1000;

/// A short form that the citation defines, with the long form taken out. If the long form is none of the short
/// form's senses, this is a real gap in the vocabulary.
pub fn defined_short_form(citation: &mut Citation<'_, '_>, form: ShortForm<'_>) -> Result<()> {
    let maker = &mut *citation.maker;
    let Some(vocabulary) = maker.knowledge.vocabulary else { return Ok(()) };
    let concepts = concepts_called(form.short, vocabulary)?;
    if !(1..=MOST_CANDIDATES).contains(&concepts.len()) {
        return Ok(());
    }
    let describer = &mut maker.reader.describer;
    let short: Vec<Token> = describer.reader.tokens(form.short).collect();
    let long: Vec<Token> = describer.reader.tokens(form.long).collect();
    let senses = concepts.into_iter().map(|concept| describer.describe_concept(concept));
    let senses = senses.collect::<Result<Vec<_>>>()?;
    let likeness_of =
        |sense: &Arc<Description<'_>>| match maker.source.votes(term_key(&long)).for_concept(sense.key) > 0.0
        {
            true => 1.0,
            false => likeness(form.long, sense.written_names(), &maker.knowledge.learnt.normaliser),
        };
    let likenesses: Vec<f32> = senses.iter().map(likeness_of).collect();
    let best = likenesses.iter().copied().fold(0.0, f32::max);
    let excerpt = Excerpt::new(&maker.source, &[&long, &short], &short);
    if short.is_empty() || excerpt.mentions.is_empty() || (OTHER_NAME..SAME_NAME).contains(&best) {
        return Ok(());
    }
    // A sense that is neither clearly right nor clearly wrong, such as another species' gene, is left out.
    let clear = senses
        .into_iter()
        .zip(likenesses)
        .filter(|(_, likeness)| *likeness == best || *likeness < OTHER_NAME);
    let question = Question {
        recipe: Recipe::DefinedShortForm,
        written: form.short,
        tokens: short,
        long_form: None,
        candidates: clear.map(|(sense, likeness)| (sense, likeness >= SAME_NAME)).collect(),
        meaning: term_key(&long),
        is_for_mixture: false,
        weight: if best < SAME_NAME { GAP_WEIGHT } else { 1.0 },
    };
    citation.ask(&excerpt, &question)?;
    if question.candidates.len() > 1 {
        // Made-up rivals are easier to tell apart, so real ones must show how far one sentence can be trusted.
        let mention = citation.random.usize(..excerpt.mentions.len());
        citation.ask_about(
            &excerpt.sentence(mention),
            0,
            &Question { is_for_mixture: true, ..question.clone() },
        )?;
    }
    if citation.chance(WITH_LONG_FORM) {
        citation.ask(&excerpt, &Question { long_form: Some(form.long), ..question })?;
    }
    Ok(())
}

/// An ambiguous term, one of whose senses the citation also calls by an unambiguous name, which is taken out.
pub fn resolved_term(citation: &mut Citation<'_, '_>) -> Result<()> {
    let document = citation.document;
    let keys = |span: &Span| document.senses(span).map(|sense| stable_hash(sense.cui.as_bytes()));
    let named: Vec<_> =
        citation.certain.iter().filter_map(|&span| Some((keys(span).next()?, span))).collect();
    for span in citation.spans.clone() {
        if !(2..=MOST_CANDIDATES).contains(&document.senses(span).len()) {
            continue;
        }
        let mut found = keys(span).filter_map(|key| named.iter().find(|(concept, _)| *concept == key));
        let (Some(&(answer, name)), None) = (found.next(), found.next()) else { continue };
        // A sense with no other name could never be the answer here.
        let senses =
            citation.maker.describe(document, span)?.into_iter().filter(|sense| sense.names.len() > 1);
        let candidates: Vec<_> = senses.map(|sense| (sense.clone(), sense.key == answer)).collect();
        if candidates.len() > 1 && candidates.iter().any(|(_, is_right)| *is_right) {
            let question = citation.question(Recipe::ResolvedTerm, span, candidates);
            let hidden = [citation.maker.tokens(document, name), &question.tokens];
            let excerpt = Excerpt::new(&citation.maker.source, &hidden, &question.tokens);
            return citation.ask(&excerpt, &question);
        }
    }
    Ok(())
}

/// A gene's name that follows the name of a species, as in "mouse Pax6". The question is about any of the
/// name's mentions.
pub fn named_species(citation: &mut Citation<'_, '_>) -> Result<()> {
    let document = citation.document;
    for span in document.spans().iter().take(MOST_SPANS) {
        let words = words_of(document, span);
        let Some(before) = words.start.checked_sub(1) else { continue };
        let is_fit = (2..=MOST_CANDIDATES).contains(&document.senses(span).len())
            && Species::named_by(document.spelling(&document.words()[before])).is_some()
            && citation.maker.trust(document, span) > 0.5;
        if !is_fit {
            continue;
        }
        let word = citation.maker.source.passage.tokens()[before].key;
        let is_its =
            |sense: &Description<'_>| sense.organism.as_ref().is_some_and(|one| one.words.contains(&word));
        let senses = citation.maker.describe(document, span)?.into_iter();
        let candidates: Vec<_> = senses.map(|sense| (sense.clone(), is_its(&sense))).collect();
        if candidates.iter().any(|(_, is_right)| *is_right) {
            let question = citation.question(Recipe::NamedSpecies, span, candidates);
            return citation.ask_in_place(&Question { weight: SPECIES_WEIGHT, ..question });
        }
    }
    Ok(())
}

/// Any term, which means one of its candidates as often as the corpus trusts it to.
pub fn as_it_stands(citation: &mut Citation<'_, '_>) -> Result<()> {
    let document = citation.document;
    let is_small = |span: &&Span| (1..=MOST_CANDIDATES).contains(&document.senses(span).len());
    let Some(span) = citation.spans.iter().copied().find(is_small) else { return Ok(()) };
    let is_real = citation.chance(citation.maker.trust(document, span));
    let candidates = citation.maker.describe(document, span)?.into_iter().map(|sense| (sense, is_real));
    let question = citation.question(Recipe::AsItStands, span, candidates.collect());
    citation.ask_in_place(&question)
}

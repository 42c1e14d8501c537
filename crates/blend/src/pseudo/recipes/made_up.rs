//! Questions about an unambiguous name, which is given rivals.

use std::sync::Arc;

use sensemill_core::{Result, Sense, Span, stable_hash};

use crate::evidence::description::{Description, Gloss};
use crate::profile::passage::{Token, term_key};
use crate::profile::record::Profile;
use crate::profile::sparse::sorted_dot;
use crate::profile::type_cues::is_held_out_of_cues;
use crate::pseudo::case::Recipe;
use crate::pseudo::citation::Citation;
use crate::pseudo::excerpt::Excerpt;
use crate::pseudo::maker::{PSEUDO_WORD, Question};
use crate::pseudo::pool::{Class, Use, is_specific, part_of_name};
use crate::signal::Signal;

/// A near rival is the likest of this many.
const NEAR_DRAWS: usize = 12;
/// The share of far pseudo-words that are short forms.
const SHORT: f32 = 0.7;
/// The share of senses that lose their profile, as those that are ambiguous under every name have none.
const UNSEEN: f32 = 0.17;
/// The shares of far pseudo-words that are also asked in a text with two senses: beside one sentence of a rival,
/// and as a stray sentence in a rival's citation.
const PAIRED: f32 = 0.5;
const STRAY: f32 = 0.04;
/// The share of twins that have a profile.
const DESCRIBED_TWINS: f32 = 0.15;
/// The senses of a real word are much closer than random words are. So in this share of the twins, the context
/// speaks for a random one of them.
const BLURRED_TWINS: f32 = 0.55;
/// The share of cut names that are asked even though the text no longer has the whole name.
const CUT_THROUGHOUT: f32 = 0.2;

/// A made-up word with senses of unrelated citations, as a short form has.
pub fn far_pseudo_word(citation: &mut Citation<'_, '_>) -> Result<()> {
    let word = Token { is_short: citation.chance(SHORT), ..PSEUDO_WORD };
    let rivals = citation.random.usize(1..=3);
    let Some((excerpt, mut question, rival)) = pseudo_word(citation, word, rivals, 1)? else { return Ok(()) };
    citation.ask(&excerpt, &question)?;
    question.is_for_mixture = true;
    let other = rival.sentence.with_mentions(word);
    if citation.chance(PAIRED) {
        let own = excerpt.sentence(citation.random.usize(..excerpt.mentions.len()));
        citation.ask_about(&own.followed_by(&other), 0, &question)?;
    }
    if citation.chance(STRAY) {
        question.candidates.iter_mut().for_each(|(sense, is_right)| *is_right = sense.key == rival.sense.key);
        question.meaning = rival.sense.key;
        let stray = excerpt.mentions.len();
        citation.ask_about(&excerpt.followed_by(&other), stray, &question)?;
    }
    Ok(())
}

/// A made-up word with senses of one subject.
pub fn near_pseudo_word(citation: &mut Citation<'_, '_>) -> Result<()> {
    let rivals = citation.random.usize(1..=2);
    match pseudo_word(citation, PSEUDO_WORD, rivals, NEAR_DRAWS)? {
        Some((excerpt, question, _)) => citation.ask(&excerpt, &question),
        None => Ok(()),
    }
}

/// Puts `word` in place of a name, and gives it rivals that are each the likest in subject of some `draws`.
/// Gives the first rival too.
fn pseudo_word<'c, 'a>(
    citation: &mut Citation<'c, 'a>,
    word: Token,
    rivals: usize,
    draws: usize,
) -> Result<Option<(Excerpt, Question<'c, 'a>, &'c Use<'a>)>> {
    let document = citation.document;
    let Some(span) = citation.certain.iter().copied().find(|span| is_specific(document, span)) else {
        return Ok(None);
    };
    let Some(answer) = citation.maker.describe(document, span)?.pop() else { return Ok(None) };
    let mut senses = vec![answer.clone()];
    let mut first = None;
    for _ in 0..rivals {
        let drawn = (0..draws).filter_map(|_| citation.random.choice(&citation.pool.uses));
        let new = drawn.filter(|rival| senses.iter().all(|sense| sense.key != rival.sense.key));
        let likest = new.max_by_key(|rival| sorted_dot(&rival.sense.profile.topics, &answer.profile.topics));
        senses.extend(likest.map(|rival| rival.sense.clone()));
        first = first.or(likest);
    }
    let candidates = senses.into_iter().map(|sense| {
        let is_right = sense.key == answer.key;
        if citation.chance(UNSEEN) {
            return (Arc::new(Description { profile: Profile::default(), ..(*sense).clone() }), is_right);
        }
        (sense, is_right)
    });
    let candidates = candidates.collect();
    let question = Question {
        written: "",
        tokens: vec![word],
        ..citation.question(Recipe::PseudoWord, span, candidates)
    };
    let excerpt = Excerpt::new(&citation.maker.source, &[citation.maker.tokens(document, span)], &[word]);
    Ok(first.map(|first| (excerpt, question, first)))
}

/// An everyday word, against copies of its concept that have the types of a real ambiguous word's senses.
pub fn twins(citation: &mut Citation<'_, '_>) -> Result<()> {
    let document = citation.document;
    let is_unseen = |sense: Sense<'_>| is_held_out_of_cues(stable_hash(sense.cui.as_bytes()));
    let is_fit = |span: &&Span| {
        matches!(citation.maker.tokens(document, span), [word] if !word.is_short)
            && document.senses(span).any(is_unseen)
    };
    let Some(span) = citation.certain.iter().copied().find(is_fit) else { return Ok(()) };
    let Some(answer) = citation.maker.describe(document, span)?.pop() else { return Ok(()) };
    let Some(&own_type) = answer.types.first().filter(|_| answer.organism.is_none()) else { return Ok(()) };
    let own = Class { types: answer.types.clone(), has_definition: answer.gloss.has_definition };
    let rivals = citation.pool.rival_classes(own_type, &mut citation.random);
    if rivals.is_empty() {
        return Ok(());
    }
    let mut candidates = Vec::new();
    for class in [&own].into_iter().chain(rivals) {
        let profile =
            if citation.chance(DESCRIBED_TWINS) { answer.profile.clone() } else { Profile::default() };
        let gloss = Gloss {
            words: profile.words[..].into(),
            topics: profile.topics[..].into(),
            topic_length: f32::MAX,
            has_definition: class.has_definition,
        };
        let twin = Description { types: class.types.clone(), profile, gloss, ..(*answer).clone() };
        candidates.push((Arc::new(twin), candidates.is_empty()));
    }
    let question = citation.question(Recipe::Twins, span, candidates);
    citation.ask_in_place(&question)?;
    let favoured =
        if citation.chance(BLURRED_TWINS) { citation.random.usize(..question.candidates.len()) } else { 0 };
    if let Some(case) = citation.cases.last_mut().filter(|case| case.recipe == Recipe::Twins) {
        case.seen.regime.bareness = 1.0;
        for evidence in [&mut case.seen.document, &mut case.seen.sentence] {
            for signal in [Signal::Stem, Signal::Types, Signal::Adjacent] {
                let own = evidence[0][signal];
                evidence[0][signal] = std::mem::replace(&mut evidence[favoured][signal], own);
            }
        }
    }
    Ok(())
}

/// A name of two words is cut to one, which is also a name: "malaria vaccine" against "malaria".
pub fn cut_name(citation: &mut Citation<'_, '_>) -> Result<()> {
    let document = citation.document;
    let Some(&span) = citation.certain.iter().find(|span| document.words_of(span).len() == 2) else {
        return Ok(());
    };
    let Some((word, part)) = part_of_name(citation.maker, document, span, &mut citation.random)? else {
        return Ok(());
    };
    let Some(whole) = citation.maker.describe(document, span)?.pop() else { return Ok(()) };
    let mut question = citation.question(Recipe::PartOfName, span, vec![(whole, true), (part, false)]);
    let name = std::mem::replace(&mut question.tokens, vec![citation.maker.source.passage.tokens()[word]]);
    question.written = document.spelling(&document.words()[word]);
    let mut excerpt = Excerpt::all_but_first(&citation.maker.source, &name, &question.tokens);
    if excerpt.mentions.is_empty() && citation.chance(CUT_THROUGHOUT) {
        excerpt = Excerpt::new(&citation.maker.source, &[&name], &question.tokens);
    }
    citation.ask(&excerpt, &question)
}

/// The other side of that: a word alone, against the concept of a longer name.
pub fn whole_name(citation: &mut Citation<'_, '_>) -> Result<()> {
    let document = citation.document;
    let longer = |span: &Span| citation.pool.longer.get(&term_key(citation.maker.tokens(document, span)));
    let Some((span, wholes)) = citation.certain.iter().find_map(|&span| Some((span, longer(span)?))) else {
        return Ok(());
    };
    let Some(whole) = citation.random.choice(wholes).cloned() else { return Ok(()) };
    let Some(part) = citation.maker.describe(document, span)?.pop() else { return Ok(()) };
    if part.key == whole.key {
        return Ok(());
    }
    let question = citation.question(Recipe::PartOfName, span, vec![(part, true), (whole, false)]);
    citation.ask_in_place(&question)
}

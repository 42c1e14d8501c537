//! Saying why the best sense beat the runner-up, in words that a reader can check against the text.

use crate::profile::{Cue, Entry, Spread, TopicSums, WordId, id_of};
use sensemill_core::{Document, Result, Sense, Span};

use crate::description::Description;
use crate::scorer::ends;
use crate::{Scorer, Signal};

/// A reason that moves the log-odds by less is left out.
const FAINT: f32 = 0.005;
const WORDS_SHOWN: usize = 4;

/// One thing that spoke for a sense.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// What it is, in words.
    pub words: String,
    /// The index of the sense that it favours.
    pub favours: usize,
    /// Its part of the log-odds between the two best senses.
    pub weight: f32,
}

/// Signals that a reader would think of as one.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    LongForm,
    Capitals,
    Named,
    Unqualified,
    Words,
    Neighbours,
    Definition,
    Subject,
    Types,
    Usage,
}

impl Kind {
    fn of(signal: Signal) -> Self {
        match signal {
            Signal::LongForm => Self::LongForm,
            Signal::WrongCase => Self::Capitals,
            Signal::Named => Self::Named,
            Signal::Unqualified => Self::Unqualified,
            Signal::ProfileWords => Self::Words,
            Signal::Neighbours => Self::Neighbours,
            Signal::DefinitionWords | Signal::DefinitionNearby => Self::Definition,
            Signal::ProfileTopics
            | Signal::WholeTopics
            | Signal::DefinitionTopics
            | Signal::UnseenTopics
            | Signal::Unseen => Self::Subject,
            Signal::Windows | Signal::DocumentTypes | Signal::Adjacent => Self::Types,
            Signal::Unlisted | Signal::Stem | Signal::Familiarity | Signal::UsualTopics | Signal::Uses => {
                Self::Usage
            }
        }
    }
}

impl Scorer<'_> {
    /// Splits the log-odds of a span's best sense against the next into reasons, strongest first.
    pub fn explain(&mut self, document: &Document, span: &Span) -> Result<Vec<Reason>> {
        let (weights, evidence) = (self.weights(document, span), self.evidence(document, span)?);
        let mut ranked: Vec<_> = (0..evidence.len()).collect();
        ranked.sort_by(|&a, &b| evidence[b].score(weights).total_cmp(&evidence[a].score(weights)));
        let [best, next, ..] = ranked[..] else { return Ok(Vec::new()) };
        let mut leads: Vec<(Kind, f32)> = Vec::new();
        for signal in Signal::ALL {
            let lead = evidence[best].part(signal, weights) - evidence[next].part(signal, weights);
            match leads.iter_mut().find(|(kind, _)| *kind == Kind::of(signal)) {
                Some((_, sum)) => *sum += lead,
                None => leads.push((Kind::of(signal), lead)),
            }
        }
        leads.retain(|(_, lead)| lead.abs() >= FAINT);
        leads.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));

        self.focus(document, span, document.senses(span))?;
        let senses: Vec<_> = document.senses(span).collect();
        let reason = |(kind, lead): (Kind, f32)| {
            let pair = if lead > 0.0 { [best, next] } else { [next, best] };
            let (senses, described) = (pair.map(|at| senses[at]), pair.map(|at| &*self.candidates[at]));
            let contest = Contest { scorer: self, document, span, senses, described };
            Reason { words: contest.say(kind), favours: pair[0], weight: lead.abs() }
        };
        Ok(leads.into_iter().map(reason).collect())
    }
}

/// The sense that a reason favours, and the one that it speaks against.
struct Contest<'c> {
    scorer: &'c Scorer<'c>,
    document: &'c Document,
    span: &'c Span,
    senses: [Sense<'c>; 2],
    described: [&'c Description<'c>; 2],
}

impl<'c> Contest<'c> {
    fn say(&self, kind: Kind) -> String {
        let (Scorer { surroundings: around, mentions, .. }, term) = (self.scorer, self.written(self.span));
        match kind {
            Kind::LongForm => {
                format!(
                    "the text defines {term} as \"{}\"",
                    mentions.long_form(self.document, term).unwrap_or_default()
                )
            }
            Kind::Capitals => format!("the other sense is not written \"{term}\", but in other capitals"),
            Kind::Named => format!("the text also says \"{}\"", self.other_name().unwrap_or_default()),
            Kind::Unqualified => {
                format!("the text has no word that would make \"{term}\" mean {}", self.senses[1].name)
            }
            Kind::Words => self.list(
                "words that go with this sense in the literature",
                self.leads(&around.words, |sense| sense.profile.words),
            ),
            Kind::Neighbours => self.list(
                "words that are found next to this sense",
                self.leads(&around.neighbours, |sense| sense.profile.neighbours),
            ),
            Kind::Definition => self.list(
                "words from this sense's names, definition or relatives",
                self.leads(&around.words, |sense| &sense.words),
            ),
            Kind::Subject => self.list("the subject of the text", self.subject_leads()),
            Kind::Types => {
                let types: Vec<_> = self.senses[0].types.iter().map(|one| one.name()).collect();
                match types.is_empty() {
                    true => "the wording does not suit the other sense's semantic type".into(),
                    false => self.list(
                        &format!("wording that suits the type {}", types.join(" or ")),
                        self.type_leads(),
                    ),
                }
            }
            Kind::Usage => format!("what \"{term}\" usually means in the literature"),
        }
    }

    fn written(&self, span: &Span) -> &'c str {
        &self.document.text()[self.document.place(span)]
    }

    fn other_name(&self) -> Option<&'c str> {
        let (Scorer { mentions, surroundings, passage, keys, .. }, sense) = (self.scorer, self.described[0]);
        let term = passage.key_of(self.document.words_of(self.span));
        if let Some(other) = mentions.other_names(sense.key, term, keys).next() {
            return Some(self.written(&self.document.spans()[other.span]));
        }
        let (_, run) = surroundings.phrases.iter().find(|(key, _)| sense.is_called(*key, false))?;
        let words = &self.document.words()[run.clone()];
        self.document.text().get(words.first()?.place().start..words.last()?.place().end)
    }

    /// How much more each word that the text shares with the favoured sense gives it than the other.
    fn leads(
        &self,
        text: &Spread,
        vector: impl Fn(&'c Description<'c>) -> &'c [Entry],
    ) -> Vec<(WordId, f32)> {
        let [ours, theirs] = self.described.map(|sense| text.products(vector(sense)).collect::<Vec<_>>());
        let rival = |word| theirs.iter().find(|(other, _)| *other == word).map_or(0, |(_, part)| *part);
        ours.into_iter().map(|(word, part)| (word, part.saturating_sub(rival(word)) as f32)).collect()
    }

    fn subject_leads(&self) -> Vec<(WordId, f32)> {
        let (around, mut topics) = (&self.scorer.surroundings, TopicSums::default());
        let lead = |word: &Entry| {
            topics.set(&[*word], &self.scorer.blend.profiles.topics);
            let [ours, theirs] =
                self.described.map(|Description { profile, topics: described, trust, .. }| {
                    trust * topics.dot(profile.topics) + (1.0 - trust) * topics.dot(described)
                });
            (id_of(word), ours - theirs)
        };
        around.words.entries().iter().filter(|word| around.has(id_of(word))).map(lead).collect()
    }

    fn type_leads(&self) -> Vec<(WordId, f32)> {
        let (blend, (first, last)) = (self.scorer.blend, ends(self.document, self.span));
        let lead = |cue: Cue, word: WordId| {
            let [ours, theirs] =
                self.senses.map(|sense| blend.best_type(sense, |code| blend.cue(cue, word, code)));
            (word, ours - theirs)
        };
        let [before, after] = self.scorer.passage.adjacent(first, last);
        let windows = self.scorer.surroundings.contexts.iter().flat_map(|context| context.window);
        windows
            .map(|word| lead(Cue::Window, word))
            .chain([lead(Cue::Before, before), lead(Cue::After, after)])
            .collect()
    }

    /// The heading, and the words with the greatest leads as the text first spells them.
    fn list(&self, heading: &str, mut leads: Vec<(WordId, f32)>) -> String {
        leads
            .retain(|&(word, lead)| lead > 0.0 && !self.scorer.blend.profiles.lexicon.lemma(word).is_empty());
        leads.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let (stretch, mut shown) = (self.scorer.surroundings.stretch(), Vec::new());
        let spelling = |word: WordId| {
            let at = stretch.clone().find(|&at| self.scorer.passage.tokens()[at].id == word)?;
            Some(self.document.spelling(&self.document.words()[at]))
        };
        for spelling in leads.into_iter().filter_map(|(word, _)| spelling(word)) {
            if !shown.contains(&spelling) {
                shown.push(spelling);
            }
            if shown.len() == WORDS_SHOWN {
                break;
            }
        }
        if shown.is_empty() { heading.into() } else { format!("{heading}: {}", shown.join(", ")) }
    }
}

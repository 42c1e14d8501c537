//! Saying why the best outcome beat the runner-up, in words that a reader can check against the text.

use sensemill_core::{Document, Result, Span};
use sensemill_vocabulary::Species;

use crate::evidence::description::Description;
use crate::evidence::scope::Scope;
use crate::evidence::term::Term;
use crate::lessons::features::Kind;
use crate::lessons::layer::{Layer, Source};
use crate::lessons::lesson::NONE;
use crate::profile::lexicon::WordId;
use crate::profile::sparse::{DenseVector, Entry, id_of};
use crate::profile::topics::TopicSums;
use crate::profile::type_cues::Cue;
use crate::scorer::{Reading, Scorer};
use crate::shares::{Share, Topic, of_choice, of_fit};

/// A reason that moves the log-odds by less is left out.
const FAINT: f32 = 0.005;
const WORDS_SHOWN: usize = 4;

/// One thing that spoke for an outcome.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// What it is, in words.
    pub words: String,
    /// The index of the sense that it favours. One past the last stands for "none of these".
    pub favours: usize,
    /// Its part of the log-odds between the two outcomes.
    pub weight: f32,
}

impl Reading<'_, '_> {
    /// Splits the log-odds of a span's best sense against the next into reasons, strongest first. If it has no
    /// other, or "none of these" is the likeliest outcome, they are the log-odds against that.
    pub fn explain(&mut self, span: &Span) -> Result<Vec<Reason>> {
        let term = self.score_untaught(span)?;
        let mut stages = vec![self.scorer.outcomes.clone()];
        self.apply_lessons(span, &term, |_, outcomes| stages.push(outcomes.into()))?;
        let scorer = &*self.scorer;
        let none = term.candidates.len();
        let mut ranked: Vec<_> = (0..none).collect();
        ranked.sort_by(|&a, &b| scorer.outcomes[b].total_cmp(&scorer.outcomes[a]));
        let (best, next, mut shares) = match ranked[..] {
            [] => return Ok(Vec::new()),
            [best, next, ..] if scorer.outcomes[best] >= scorer.outcomes[none] => {
                (best, next, of_choice(&scorer.seen, &scorer.scores, best, next))
            }
            [best, ..] => (best, none, of_fit(&scorer.scores, best)),
        };
        for (layer, [before, after]) in stages.array_windows().enumerate() {
            let lead = (after[best] - after[next]) - (before[best] - before[next]);
            shares.push(Share { topic: Topic::Layer(layer), lead, is_local: false });
        }
        shares.retain(|share| share.lead.abs() >= FAINT);
        shares.sort_by(|a, b| b.lead.abs().total_cmp(&a.lead.abs()));
        let reason = |share: Share| {
            let (favoured, other) = if share.lead > 0.0 { (best, next) } else { (next, best) };
            let contest = Contest {
                document: self.document,
                scorer,
                term: &term,
                written: &self.document.text()[self.document.place(span)],
                favoured: term.candidates.get(favoured).map(|sense| &**sense),
                other: term.candidates.get(other).map(|sense| &**sense),
                is_local: share.is_local,
            };
            Ok(Reason { words: contest.say(share.topic)?, favours: favoured, weight: share.lead.abs() })
        };
        shares.into_iter().map(reason).collect()
    }
}

/// The outcome that a reason favours, and the one that it speaks against. "None of these" has no description.
struct Contest<'c> {
    document: &'c Document,
    scorer: &'c Scorer<'c>,
    term: &'c Term<'c>,
    written: &'c str,
    favoured: Option<&'c Description<'c>>,
    other: Option<&'c Description<'c>>,
    /// Whether the reason lies more in the sentence than in the document.
    is_local: bool,
}

impl<'c> Contest<'c> {
    fn say(&self, topic: Topic) -> Result<String> {
        let Scorer { reader, gatherer, blend, .. } = self.scorer;
        let term = self.written;
        let around = if self.is_local { &gatherer.around_one } else { &gatherer.around_all };
        let words = &self.scope().words;
        Ok(match (topic, self.favoured) {
            (Topic::Layer(layer), _) => self.say_taught(&blend.layers[layer])?,
            (Topic::LongForm, _) => {
                format!(
                    "the text defines {term} as \"{}\"",
                    reader.long_form(self.document, term).unwrap_or_default()
                )
            }
            (Topic::Capitals, None) => format!("no sense is written \"{term}\", but in other capitals"),
            (Topic::Usage, None) => format!("in the literature, \"{term}\" often means something else"),
            (Topic::Species, None) => "the text does not name the species".into(),
            (_, None) => "the text must show that a sense fits".into(),
            (Topic::Capitals, _) => {
                format!("the other sense is not written \"{term}\", but in other capitals")
            }
            (Topic::KindOfName, _) => {
                format!("\"{term}\" is a better name of this sense: its symbol, or an exact synonym")
            }
            (Topic::Named, Some(sense)) => {
                format!("the text also says \"{}\"", self.other_name(sense).unwrap_or_default())
            }
            (Topic::Kin, _) => "the text names a parent, sibling or child of this sense".into(),
            (Topic::Unqualified, _) => {
                format!(
                    "the text has no word that would make \"{term}\" mean {}",
                    self.other.map_or("", |other| &other.name)
                )
            }
            (Topic::Species, Some(sense)) => {
                let species = sense.concept.and_then(|concept| concept.species()).unwrap_or("none");
                format!(
                    "the species that the text is likely about: {}",
                    Species::find(species).map_or(species, |known| known.name)
                )
            }
            (Topic::Words, _) => self.list(
                "words that go with this sense in the literature",
                self.leads(words, |sense| &sense.profile.words),
            ),
            (Topic::Neighbours, _) => self.list(
                "words that are found next to this sense",
                self.leads(&around.neighbours, |sense| &sense.profile.neighbours),
            ),
            (Topic::Gloss, _) => self.list(
                "words from this sense's names, definition or relatives",
                self.leads(words, |sense| &sense.gloss.words),
            ),
            (Topic::Subject, _) => self.list(
                if self.is_local { "the subject of the sentence" } else { "the subject of the text" },
                self.subject_leads(),
            ),
            (Topic::Types, Some(sense)) => {
                let types = sense.types.iter().filter_map(|&code| blend.learnt.type_codes.decode(code));
                match types.map(|one| one.name()).collect::<Vec<_>>().join(" or ").as_str() {
                    "" => "the wording does not suit the other sense's semantic type".into(),
                    types => self.list(&format!("wording that suits the type {types}"), self.type_leads()),
                }
            }
            (Topic::Usage | Topic::Threshold, _) => {
                format!("what \"{term}\" usually means in the literature")
            }
        })
    }

    fn scope(&self) -> &'c Scope {
        if self.is_local { &self.scorer.gatherer.sentence } else { &self.scorer.gatherer.stretch }
    }

    fn say_taught(&self, layer: &Layer) -> Result<String> {
        let Some(lesson) = layer.lesson(self.term.key)? else {
            return Ok("labels of other terms with such senses".into());
        };
        let features = &self.scorer.features;
        let [ours, theirs] =
            [self.favoured, self.other].map(|sense| lesson.sense(sense.map_or(NONE, |sense| &sense.cui)));
        if ours.is_some_and(|ours| ours.places.contains(&features.place.to_be_bytes())) {
            return Ok("a label of this very sentence".into());
        }
        let lead = |&(feature, value): &(u32, f32)| {
            let [ours, theirs] =
                [ours, theirs].map(|sense| sense.map_or(0.0, |sense| sense.coefficients.get(feature)));
            Some((Kind::word_of(feature)?, value * (ours - theirs)))
        };
        let examples = lesson.examples();
        let plural = if examples == 1 { "" } else { "s" };
        let heading = match layer.source {
            Source::Indexing => {
                format!("the indexing of {examples} citation{plural} with \"{}\"", self.written)
            }
            Source::Labels => format!("{examples} label{plural} of \"{}\"", self.written),
        };
        Ok(self.list(&heading, features.all.iter().filter_map(lead).collect()))
    }

    fn other_name(&self, sense: &Description<'_>) -> Option<&'c str> {
        let term =
            self.scorer.text.other_names(sense.key, self.term.key).next().map(|other| other.words.clone());
        let mut phrases = self.scorer.gatherer.phrases.iter();
        let run = term
            .or_else(|| phrases.find(|(key, _)| sense.is_called(*key, false)).map(|(_, run)| run.clone()))?;
        let words = &self.document.words()[run];
        self.document.text().get(words.first()?.place().start..words.last()?.place().end)
    }

    /// How much more `value` gives the favoured sense than the other.
    fn lead(&self, value: impl Fn(&'c Description<'c>) -> f32) -> f32 {
        self.favoured.map_or(0.0, &value) - self.other.map_or(0.0, &value)
    }

    fn leads(
        &self,
        text: &DenseVector,
        vector: impl Fn(&'c Description<'c>) -> &'c [Entry],
    ) -> Vec<(WordId, f32)> {
        let part = |sense, word| {
            text.products(vector(sense)).find(|(id, _)| *id == word).map_or(0.0, |(_, part)| part as f32)
        };
        let shared = self
            .favoured
            .into_iter()
            .flat_map(|sense| text.products(vector(sense)))
            .filter(|(_, part)| *part > 0);
        shared.map(|(word, _)| (word, self.lead(|sense| part(sense, word)))).collect()
    }

    fn subject_leads(&self) -> Vec<(WordId, f32)> {
        let scope = self.scope();
        let mut topics = TopicSums::default();
        let lead = |word: &Entry| {
            topics.set(&[*word], &self.scorer.blend.learnt.profiles.topics);
            let likeness = |sense: &Description<'_>| {
                sense.trust() * topics.dot(&sense.profile.topics)
                    + (1.0 - sense.trust()) * topics.dot(&sense.gloss.topics)
            };
            (id_of(word), self.lead(likeness))
        };
        scope.words.entries().iter().filter(|word| scope.has(id_of(word))).map(lead).collect()
    }

    fn type_leads(&self) -> Vec<(WordId, f32)> {
        let cues = &self.scorer.blend.learnt.profiles.type_cues;
        let lead = |cue, word| (word, self.lead(|sense| sense.best_type(|code| cues.get(cue, word, code))));
        let scope = self.scope();
        let words = scope.words.entries().iter().map(id_of).filter(|&word| scope.has(word));
        let adjacent = self.scorer.gatherer.around_one.contexts.iter().map(|context| context.adjacent);
        let adjacent =
            adjacent.flat_map(|[before, after]| [lead(Cue::Before, before), lead(Cue::After, after)]);
        words.map(|word| lead(Cue::Window, word)).chain(adjacent).collect()
    }

    /// The heading, and the words with the greatest leads as the text first spells them.
    fn list(&self, heading: &str, mut leads: Vec<(WordId, f32)>) -> String {
        let lexicon = &self.scorer.blend.learnt.profiles.lexicon;
        leads.retain(|&(word, lead)| lead > 0.0 && !lexicon.lemma(word).is_empty());
        leads.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let document = self.document;
        let spelling = |word: WordId| {
            let at = self.scope().range().find(|&at| self.scorer.text.passage.tokens()[at].id == word)?;
            Some(document.spelling(&document.words()[at]))
        };
        let mut shown = Vec::new();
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

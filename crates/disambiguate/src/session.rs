//! Putting documents and text to a method. Every interface gets its answers here.

use std::ops::Range;

use sensemill_core::{Document, Result};
use sensemill_extract::Terms;
use sensemill_mapper::{Mapper, Mention};
use sensemill_model::{Method, exported_name};

use crate::answer::Answer;
use crate::decision::{Decision, Scorer};
use crate::options::{Asking, Options};
use crate::other_ids::OtherIds;

/// One thread's use of a [`Disambiguator`](crate::Disambiguator). It remembers the words and concepts that it
/// met, which changes its speed and never its answers.
pub struct Session<'a> {
    judge: Judge<'a>,
    method: Method,
    /// Made on first use, since documents from a reader need none.
    mapper: Option<Mapper>,
    document: Document,
}

/// The part of a session that can work while its document is borrowed.
struct Judge<'a> {
    scorer: Box<dyn Scorer + 'a>,
    options: &'a Options,
    asking: Asking,
    other_ids: Option<OtherIds<'a>>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(scorer: Box<dyn Scorer + 'a>, method: Method, options: &'a Options) -> Self {
        Self {
            judge: Judge {
                scorer,
                options,
                asking: options.asking(),
                other_ids: options.vocabulary.as_ref().map(OtherIds::new),
            },
            method,
            mapper: None,
            document: Document::default(),
        }
    }

    /// Finds the vocabulary's names in `text`, and answers for each ambiguous one in reading order.
    pub fn text(&mut self, text: &str) -> Result<Vec<Answer<'_>>> {
        self.judge.options.check_mentions(self.method, None)?;
        self.read(text, &[])?;
        self.judge.answer(&self.document)
    }

    /// One answer for each of the mentions, in their order.
    ///
    /// A mention without candidates takes the vocabulary's. If that has none, neither does the answer.
    pub fn mentions<'s>(&'s mut self, text: &'s str, mentions: &[Mention]) -> Result<Vec<Answer<'s>>> {
        if mentions.is_empty() {
            return Ok(Vec::new());
        }
        self.judge.options.check_mentions(self.method, Some(mentions))?;
        self.read(text, mentions)?;
        // Offsets are counted on from the last, so mentions are taken in the order of the text.
        let mut order = Vec::from_iter(0..mentions.len());
        order.sort_by_key(|&number| mentions[number].place.start);
        let mut answers = vec![Answer::default(); mentions.len()];
        let mut offsets = self.document.offsets();
        for number in order {
            let place = mentions[number].place.clone();
            let Range { start, end } = offsets.of(place.clone());
            answers[number] = Answer { start, end, text: &text[place], ..Answer::default() };
        }
        let document = &self.document;
        self.judge.for_each_answer(document, |answer| {
            if let Some(number) = document.spans()[answer.span].mention {
                answers[number as usize] = answer;
            }
            Ok(())
        })?;
        Ok(answers)
    }

    /// An answer to each of the document's [questions](Document::questions), in reading order. With
    /// [`Options::all`], every span is one unless the input gave mentions.
    pub fn answer<'d>(&mut self, document: &'d Document) -> Result<Vec<Answer<'d>>>
    where
        'a: 'd,
    {
        self.judge.answer(document)
    }

    /// Like [`answer`](Self::answer), but hands each answer on as it is made and keeps none.
    pub fn for_each_answer<'d>(
        &mut self,
        document: &'d Document,
        each: impl FnMut(Answer<'d>) -> Result<()>,
    ) -> Result<()>
    where
        'a: 'd,
    {
        self.judge.for_each_answer(document, each)
    }

    /// Changes what later answers hold. A session starts with what its [`Options`] say.
    pub fn ask(&mut self, asking: Asking) {
        self.judge.asking = asking;
    }

    /// A decision for each of the spans with these indexes.
    pub fn decide(&mut self, document: &Document, spans: &[usize]) -> Result<Vec<Decision>> {
        self.judge.decide(document, spans)
    }

    /// Finds the words and spans of a document that so far has only text and passages. With `None` for the
    /// mentions, those are the vocabulary's names.
    pub fn map(&mut self, document: &mut Document, mentions: Option<&[Mention]>) -> Result<()> {
        let mapper = self.mapper.get_or_insert_with(|| Mapper::new(self.judge.options.vocabulary.as_ref()));
        document.has_given_mentions = mentions.is_some();
        mapper.map(document, &document.passages.clone(), mentions.unwrap_or_default())
    }

    fn read(&mut self, text: &str, mentions: &[Mention]) -> Result<()> {
        let mut document = std::mem::take(&mut self.document);
        document.clear();
        document.push_text(text);
        self.map(&mut document, (!mentions.is_empty()).then_some(mentions))?;
        self.document = document;
        Ok(())
    }
}

impl<'a> Judge<'a> {
    fn decide(&mut self, document: &Document, spans: &[usize]) -> Result<Vec<Decision>> {
        let mut decisions = Vec::with_capacity(spans.len());
        if !spans.is_empty() {
            self.scorer.decide(document, spans, self.asking.explain, &mut |decision| {
                decisions.push(decision);
                Ok(())
            })?;
        }
        Ok(decisions)
    }

    fn answer<'d>(&mut self, document: &'d Document) -> Result<Vec<Answer<'d>>>
    where
        'a: 'd,
    {
        let mut answers = Vec::new();
        self.for_each_answer(document, |answer| {
            answers.push(answer);
            Ok(())
        })?;
        Ok(answers)
    }

    fn for_each_answer<'d>(
        &mut self,
        document: &'d Document,
        mut each: impl FnMut(Answer<'d>) -> Result<()>,
    ) -> Result<()>
    where
        'a: 'd,
    {
        let asking = self.asking;
        let spans: Vec<_> = match asking.all && !document.has_given_mentions {
            true => (0..document.spans().len()).collect(),
            false => document.questions().collect(),
        };
        if spans.is_empty() {
            return Ok(());
        }
        let features_from = self.options.model.as_deref().filter(|_| asking.show_features).map(|model| {
            let mut terms = Terms::default();
            terms.read(document, model.normaliser());
            (terms, model.summary().settings.extraction)
        });
        let mut offsets = document.offsets();
        let mut answered = 0;
        self.scorer.decide(document, &spans, asking.explain, &mut |decision| {
            let mut answer = Answer::new(document, spans[answered], decision, &mut offsets, asking);
            answered += 1;
            if let Some((other_ids, cui)) = self.other_ids.as_mut().zip(answer.choice) {
                answer.other_ids = other_ids.of(cui)?;
            }
            if let Some((terms, extraction)) = &features_from {
                let names = answer.features.insert(Vec::new());
                terms.features(answer.span, *extraction, |feature| {
                    names.push(exported_name(&terms.name(feature)).into_owned());
                });
            }
            each(answer)
        })
    }
}

//! Spans that the input gives: another linker's mentions, or a test set's.

use std::ops::Range;

use hashbrown::HashSet;
use sensemill_core::{Document, Error, Result, SemanticType};
use sensemill_vocabulary::Vocabulary;

use crate::token::{Token, for_each_word};

/// A span and its candidates, chosen by someone else. Mentions may overlap and come in any order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mention {
    /// Its bytes in the text. See [`byte_positions`].
    pub place: Range<usize>,
    /// What it may mean.
    pub candidates: Vec<Candidate>,
}

/// A concept that a mention may mean. The vocabulary supplies a name or types that are left empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Candidate {
    /// Its identifier.
    pub cui: String,
    /// Its preferred name.
    pub name: String,
    /// Its semantic types.
    pub types: Vec<SemanticType>,
}

impl Candidate {
    /// A candidate to look up in the vocabulary.
    pub fn new(cui: impl Into<String>) -> Self {
        Self { cui: cui.into(), ..Self::default() }
    }
}

/// Gives a function from offsets in code points to bytes of `text`, with `None` past its end.
pub fn byte_positions(text: &str) -> impl Fn(Range<usize>) -> Option<Range<usize>> + use<> {
    let length = text.len();
    let starts: Option<Vec<u32>> = (!text.is_ascii())
        .then(|| text.char_indices().map(|(at, _)| at as u32).chain([length as u32]).collect());
    move |offsets| {
        let position = |offset: usize| match &starts {
            Some(starts) => starts.get(offset).map(|&at| at as usize),
            None => (offset <= length).then_some(offset),
        };
        Some(position(offsets.start)?..position(offsets.end)?)
    }
}

impl Mention {
    /// A longer one is a mistake, and many of them would take time that grows with the square of the text.
    pub const MAX_BYTES: usize = 4096;

    /// Why it cannot be a mention in `text`, if it cannot.
    pub fn fault(&self, text: &str) -> Option<&'static str> {
        match text.get(self.place.clone()) {
            None => Some("is not within the text"),
            Some(written) if written.trim().is_empty() => Some("is empty"),
            Some(written) if written.len() > Self::MAX_BYTES => Some("is longer than 4,096 bytes"),
            Some(_) => None,
        }
    }

    pub(crate) fn push_senses(&self, vocabulary: Option<&Vocabulary>, document: &mut Document) -> Result<()> {
        let mut seen = HashSet::new();
        for Candidate { cui, name, types } in
            self.candidates.iter().filter(|candidate| seen.insert(*candidate))
        {
            let concept = vocabulary.map(|vocabulary| vocabulary.concept(cui)).transpose()?.flatten();
            let name = concept.filter(|_| name.is_empty()).map_or(&name[..], |concept| concept.name);
            match concept.filter(|_| types.is_empty()) {
                Some(concept) => document.push_sense(cui, name, concept.types()),
                None => document.push_sense(cui, name, types.iter().copied()),
            }
        }
        Ok(())
    }
}

/// Replaces `tokens` with the words of the text, cut so that each mention is made of whole words. Gives the
/// words and index of each mention, in the order of the text.
pub(crate) fn cut_words(
    text: &str,
    mentions: &[Mention],
    tokens: &mut Vec<Token>,
) -> Result<Vec<(Range<usize>, usize)>> {
    tokens.clear();
    if mentions.is_empty() {
        for_each_word(text, |word| tokens.push(Token::new(word)));
        return Ok(Vec::new());
    }
    if let Some((number, fault)) = (1..).zip(mentions).find_map(|(number, m)| Some((number, m.fault(text)?)))
    {
        return Err(Error::refused(format_args!("mention {number} {fault}")));
    }
    // Each mention lists its words, so a short record could otherwise ask for gigabytes.
    if mentions.iter().map(|mention| mention.place.len()).sum::<usize>() > Document::MAX_TEXT {
        return Err(Error::refused(format_args!(
            "a record's {} mentions cover over 64 MiB in all",
            mentions.len()
        )));
    }
    let mut edges: Vec<_> =
        mentions.iter().flat_map(|mention| [mention.place.start, mention.place.end]).collect();
    edges.sort_unstable();
    edges.dedup();
    let cut = |place: Range<usize>, tokens: &mut Vec<Token>| {
        let inner = edges[edges.partition_point(|&edge| edge <= place.start)..]
            .iter()
            .take_while(|&&edge| edge < place.end);
        let mut start = place.start;
        for &end in inner.chain([&place.end]) {
            tokens.push(Token::new(std::mem::replace(&mut start, end)..end));
        }
    };
    for_each_word(text, |word| cut(word, tokens));

    // A mention such as "%" holds no word, and so becomes one.
    let mut signs = Vec::new();
    for mention in mentions.iter().filter(|mention| within(tokens, &mention.place).is_empty()) {
        cut(mention.place.clone(), &mut signs);
    }
    tokens.append(&mut signs);
    tokens.sort_by_key(|token| token.start);
    tokens.dedup_by_key(|token| token.start);

    let mut given = Vec::new();
    for (index, Mention { place, .. }) in mentions.iter().enumerate() {
        let words = within(tokens, place);
        for at in words.clone() {
            tokens[at].is_given = true;
            tokens[at].is_tied |= at > words.start;
        }
        let first = &mut tokens[words.start];
        first.margins[0] = first.margins[0].max((first.start as usize - place.start) as u16);
        let last = &mut tokens[words.end - 1];
        last.margins[1] = last.margins[1].max((place.end - last.end as usize) as u16);
        given.push((words, index));
    }
    given.sort_by_key(|(words, _)| words.start);
    Ok(given)
}

fn within(tokens: &[Token], place: &Range<usize>) -> Range<usize> {
    let first_at = |at: usize| tokens.partition_point(|token| (token.start as usize) < at);
    first_at(place.start)..first_at(place.end)
}

//! Tells nouns, verbs, adjectives and adverbs apart, well enough to compare their rates between texts.
//!
//! A word's class comes from a list of function words, else from its commonest use in WordNet, else from
//! its ending. The word before it then settles the usual doubts between noun and verb.

use hashbrown::HashMap;
use sensemill_similarity::PartOfSpeech::{self, Adjective, Adverb, Noun, Verb};
use sensemill_similarity::WordNet;

/// What a word says about the next one, or its own class where a list fixes that.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    BeforeNoun,
    BeforeVerb,
    Function,
    Open(PartOfSpeech),
}

const LISTS: [(Role, &str); 7] = [
    (
        Role::BeforeNoun,
        "a an the its their his her our your my each every any some no another of in for with by on at from
         between during into without among through against under within via per across upon towards toward",
    ),
    (Role::BeforeVerb, "to can could may might must shall should will would we they it he she you not who which"),
    (
        Role::Function,
        "and or but nor either neither both all this that these those be am is are was were been being has have
         had having do does did as than if whether while whereas although though because since after before
         until unless when where how why what whom whose there them us him i itself themselves over about above
         below around along beyond despite throughout versus vs like up out off one two three four five six
         seven eight nine ten hundred thousand million",
    ),
    (
        Role::Open(Adverb),
        "also however thus therefore moreover furthermore here then very well often only still even almost yet
         now again together rather already so",
    ),
    (
        Role::Open(Adjective),
        "such other more most less many several few same high higher highest low lower new large larger small
         long early first different specific human present total greater important similar common severe acute
         major due good better mean non anti",
    ),
    (Role::Open(Noun), "patient patients study animal animals trial trials individuals protein methods"),
    (Role::Open(Verb), "found shown made seen show shows suggest suggests include includes"),
];

const ENDINGS: [(PartOfSpeech, &str); 3] = [
    (Adverb, "ly"),
    (Verb, "ed ing ize ify"),
    (Adjective, "al ic ive ous ary ory able ible lar ful less ient cant"),
];

/// A rule-based tagger.
#[derive(Debug)]
pub struct Tagger<'a> {
    wordnet: Option<&'a WordNet>,
    listed: HashMap<&'static str, Role>,
}

impl<'a> Tagger<'a> {
    /// With no WordNet, every word that is not listed is told by its ending.
    pub fn new(wordnet: Option<&'a WordNet>) -> Self {
        let entries =
            |&(role, words): &(Role, &'static str)| words.split_whitespace().map(move |word| (word, role));
        Self { wordnet, listed: LISTS.iter().flat_map(entries).collect() }
    }

    /// The class of each word of a text. Function words and numbers have none.
    pub fn tag<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Vec<Option<PartOfSpeech>> {
        let mut previous = Role::Function;
        let tag = |word: &str| {
            previous = self.role(word, previous);
            if let Role::Open(part) = previous { Some(part) } else { None }
        };
        words.into_iter().map(tag).collect()
    }

    fn role(&self, word: &str, previous: Role) -> Role {
        if !word.contains(char::is_alphabetic) {
            return Role::Function;
        }
        let lower = word.to_lowercase();
        if let Some(&role) = self.listed.get(&*lower) {
            return role;
        }
        let is_symbol = word.len() <= 2 || word.len() <= 5 && word.chars().skip(1).any(char::is_uppercase);
        if is_symbol {
            return Role::Open(Noun);
        }
        let usage =
            PartOfSpeech::ALL.map(|part| self.wordnet.map_or(0, |wordnet| wordnet.usage(&lower, part)));
        let can_be = |part: PartOfSpeech| usage[part as usize] > 0;
        let commonest = PartOfSpeech::ALL.into_iter().rev().max_by_key(|&part| usage[part as usize]);
        let part = commonest.filter(|&part| can_be(part)).unwrap_or_else(|| by_ending(&lower));
        let is_participle = lower.ends_with("ed") || lower.ends_with("ing");
        Role::Open(match (previous, part) {
            (Role::BeforeNoun | Role::Open(Adjective), Verb | Adjective) if lower.ends_with("ed") => {
                Adjective
            }
            (_, Adjective) if is_participle && can_be(Verb) => Verb,
            (Role::BeforeVerb, Noun) if usage[Verb as usize] * 4 >= usage[Noun as usize] && can_be(Verb) => {
                Verb
            }
            (Role::BeforeNoun | Role::Open(Adjective), Verb) if can_be(Noun) => Noun,
            (Role::Open(Noun | Verb) | Role::Function, Verb) if can_be(Noun) && !is_participle => Noun,
            _ => part,
        })
    }
}

fn by_ending(word: &str) -> PartOfSpeech {
    let ends_with = |ending: &str| word.len() > ending.len() + 2 && word.ends_with(ending);
    ENDINGS.iter().find(|(_, endings)| endings.split(' ').any(ends_with)).map_or(Noun, |(part, _)| *part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endings_and_lists_tag_a_plain_sentence() {
        let tags =
            Tagger::new(None).tag("The renal lesions were rapidly treated with 5 ACE inhibitors".split(' '));
        let noun = Some(Noun);
        let none = None;
        assert_eq!(
            tags,
            [none, Some(Adjective), noun, none, Some(Adverb), Some(Verb), none, none, noun, noun]
        );
    }
}

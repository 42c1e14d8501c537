//! WordNet's rules for taking off an inflection.

use super::part_of_speech::PartOfSpeech;

/// What the lemma of a regular word might be. Most guesses are not words.
pub(super) fn bases(word: &str, part: PartOfSpeech) -> Vec<String> {
    let rules = match part {
        PartOfSpeech::Noun => "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
        PartOfSpeech::Verb => "s> ies>y es>e es> ed>e ed> ing>e ing>",
        PartOfSpeech::Adjective => "er> est> er>e est>e",
        PartOfSpeech::Adverb => "",
    };
    let rules = rules.split(' ').filter_map(|rule| rule.split_once('>'));
    rules.filter_map(|(ending, base)| Some([word.strip_suffix(ending)?, base].concat())).collect()
}

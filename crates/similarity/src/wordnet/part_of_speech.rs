//! Word classes.

/// The classes of word that WordNet holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum PartOfSpeech {
    Noun,
    Verb,
    Adjective,
    Adverb,
}

impl PartOfSpeech {
    /// All four, in WordNet's order.
    pub const ALL: [Self; 4] = [Self::Noun, Self::Verb, Self::Adjective, Self::Adverb];

    pub(super) fn file_suffix(self) -> &'static str {
        ["noun", "verb", "adj", "adv"][self as usize]
    }

    /// Only nouns and verbs have a hierarchy.
    pub(super) fn with_hierarchy(letter: &str) -> Option<Self> {
        match letter {
            "n" => Some(Self::Noun),
            "v" => Some(Self::Verb),
            _ => None,
        }
    }
}

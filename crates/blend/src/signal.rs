//! The signals, and how much each weighs.

use std::ops::{Index, IndexMut};

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident = $words:tt $short_forms:tt,)*) => {
        /// One kind of evidence for a candidate.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Signal {
            $($(#[$doc])* $name,)*
        }

        const COUNT: usize = [$(Signal::$name),*].len();

        impl Signal {
            /// Every signal.
            pub const ALL: [Self; COUNT] = [$(Self::$name),*];
        }

        /// `scripts/blend/weights.py` fits these on practice cases.
        impl Weights {
            pub(crate) const FOR_WORDS: Self = Self([$($words),*]);
            /// What a build starts from, to fit its own corpus.
            pub(crate) const FOR_SHORT_FORMS: Self = Self([$($short_forms),*]);
        }
    };
}

// Each has the weights for a word, and those for a short form.
signals! {
    /// How well a name spells the long form that the document gives for the term.
    LongForm = [1000, 1000] [1000, 1000],
    /// Whether the term is a name of the concept only in other capitals, as "fish" is of "FISH".
    WrongCase = [-200, -100] [-200, -100],
    /// How often the document calls the concept by another of its names.
    Named = [130, 50] [250, 150],
    /// Whether the term is none of its names, and the document lacks the words that set those names apart:
    /// "malaria" hardly means Malaria Vaccines in a text with no "vaccine".
    Unqualified = [-70, 0] [-70, 0],
    /// The document's words against those of the concept's citations.
    ProfileWords = [1152, 220] [741, 1110],
    /// The document's topics against those of the concept's citations.
    ProfileTopics = [438, 153] [545, 358],
    /// The term's neighbours against the concept's neighbours.
    Neighbours = [600, 120] [1395, 572],
    /// The document's words against the concept's names, definitions and relatives.
    DefinitionWords = [600, 240] [600, 600],
    /// The document's topics against the topics of that description.
    WholeTopics = [0, 167] [108, 465],
    /// The same, with the term taken out of the description.
    DefinitionTopics = [250, 20] [0, 0],
    /// The same again, as far as the concept lacks a profile.
    UnseenTopics = [830, 7] [1003, 74],
    /// The term's neighbours against that description.
    DefinitionNearby = [200, 80] [200, 200],
    /// How far the concept lacks a profile, which makes up for the profile's signals.
    Unseen = [60, 74] [0, 175],
    /// The concept's types against the windows of all the term's mentions in the document.
    Windows = [16, 14] [14, 23],
    /// Its types against all the document's words.
    DocumentTypes = [0, 58] [0, 55],
    /// Its types against the words just before and after this mention.
    Adjacent = [60, 34] [57, 54],
    /// Its types against those of other terms that end in a word of the same stem.
    Stem = [1, 20] [0, 20],
    /// How often concepts of its types are mentioned.
    Familiarity = [0, 25] [0, 20],
    /// The topics in which the corpus has the term, against the description's.
    UsualTopics = [74, 176] [0, 171],
    /// How often the term meant this concept in citations that settle it.
    Uses = [10, 10] [10, 10],
    /// Whether the vocabulary knows neither the concept nor any sense of the term that has its type.
    Unlisted = [0, -60] [0, -60],
}

impl Signal {
    /// Whether a build fits its weight. Practice cases hide the concept's name, and follow the corpus's
    /// own frequencies, so they say nothing fair about the others.
    pub(crate) fn is_fitted(self) -> bool {
        use Signal::*;
        !matches!(
            self,
            LongForm | WrongCase | Named | Unqualified | DefinitionWords | DefinitionNearby | Uses | Unlisted
        )
    }
}

/// For each signal, in hundredths, its weight when every candidate is well described, and its weight when
/// one is not described at all.
#[derive(Clone, Copy, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Weights(pub(crate) [[i16; 2]; COUNT]);

/// Every signal's value for one candidate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    values: [f32; COUNT],
    /// From 0 to 1, how well the least known of the span's candidates is described by a profile or a
    /// definition. Topics can only be compared between senses that have them; for the others, what the term
    /// usually means counts for more.
    pub described: f32,
}

impl Evidence {
    /// A signal's value times its weight.
    #[inline]
    pub fn part(&self, signal: Signal, weights: &Weights) -> f32 {
        let [described, bare] = weights.0[signal as usize].map(f32::from);
        self[signal] * (bare + (described - bare) * self.described) * 0.01
    }

    /// The sum of the parts: the candidate's log-odds.
    #[inline]
    pub fn score(&self, weights: &Weights) -> f32 {
        Signal::ALL.map(|signal| self.part(signal, weights)).iter().sum()
    }
}

impl Index<Signal> for Evidence {
    type Output = f32;

    #[inline]
    fn index(&self, signal: Signal) -> &f32 {
        &self.values[signal as usize]
    }
}

impl IndexMut<Signal> for Evidence {
    #[inline]
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.values[signal as usize]
    }
}

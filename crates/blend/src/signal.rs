//! The signals, and how much each weighs.

use std::ops::{Index, IndexMut};

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident = $weights:expr,)*) => {
        /// One kind of evidence for a candidate.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Signal {
            $($(#[$doc])* $name,)*
        }

        impl Signal {
            /// Every signal.
            pub const ALL: [Self; WEIGHTS.len()] = [$(Self::$name),*];
        }

        /// Each signal's weight when every candidate is well described, and when one is not described at
        /// all. `scripts/blend/weights.py` fits them on practice cases.
        const WEIGHTS: [[f32; 2]; [$(Signal::$name),*].len()] = [$($weights),*];
    };
}

signals! {
    /// How well a name spells the long form that the document gives for the term.
    LongForm = [10.0, 10.0],
    /// Whether the term is a name of the concept only in other capitals, as "fish" is of "FISH".
    WrongCase = [-2.0, -1.0],
    /// How often the document calls the concept by another of its names.
    Named = [1.15, 0.7],
    /// The document's words against those of the concept's citations.
    ProfileWords = [8.5, 4.0],
    /// The document's topics against those of the concept's citations.
    ProfileTopics = [5.7, 2.6],
    /// The term's neighbours against the concept's neighbours.
    Neighbours = [5.5, 2.5],
    /// The document's words against the concept's names, definitions and relatives.
    DefinitionWords = [6.8, 9.0],
    /// The document's topics against the topics of that description.
    DefinitionTopics = [2.35, 2.25],
    /// The same again, as far as the concept lacks a profile.
    UnseenTopics = [6.7, 0.75],
    /// The term's neighbours against that description.
    DefinitionNearby = [4.0, 0.3],
    /// How far the concept lacks a profile, which makes up for the profile's signals.
    Unseen = [1.25, 0.9],
    /// The concept's types against the windows of all the term's mentions in the document.
    Windows = [0.2, 0.2],
    /// Its types against all the document's words.
    DocumentTypes = [0.0, 1.45],
    /// Its types against this mention's window.
    Window = [0.01, 0.08],
    /// Its types against the words just before and after this mention.
    Adjacent = [0.24, 0.35],
    /// Its types against the windows in which the corpus has the term.
    Usage = [0.0, 0.4],
    /// Its types against those of other terms that end in a word of the same stem.
    Stem = [0.0, 0.11],
    /// How often concepts of its types are mentioned.
    Familiarity = [0.08, 0.16],
    /// The topics in which the corpus has the term, against the description's.
    UsualTopics = [0.0, 1.45],
    /// How often the term meant this concept in citations that settle it.
    Uses = [0.1, 0.0],
}

impl Signal {
    /// Whether a build fits its weight. Practice cases hide the concept's name, and follow the corpus's
    /// own frequencies, so they say nothing fair about the others.
    pub(crate) fn is_fitted(self) -> bool {
        !matches!(self, Self::LongForm | Self::WrongCase | Self::Named | Self::Uses)
    }
}

/// Every signal's value for one candidate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    values: [f32; WEIGHTS.len()],
    /// From 0 to 1, how well the least known of the span's candidates is described by a profile or a
    /// definition. Topics can only be compared between senses that have them; for the others, what the term
    /// usually means counts for more.
    pub described: f32,
}

impl Evidence {
    /// A signal's value times its weight.
    #[inline]
    pub fn part(&self, signal: Signal, scales: &Scales) -> f32 {
        let [described, bare] = WEIGHTS[signal as usize];
        self[signal] * (bare + (described - bare) * self.described) * scales.get(signal)
    }

    /// The sum of the parts: the candidate's log-odds.
    #[inline]
    pub fn score(&self, scales: &Scales) -> f32 {
        Signal::ALL.iter().map(|&signal| self.part(signal, scales)).sum()
    }
}

/// What a build multiplies each signal's weight by, in hundredths, to fit its own corpus.
#[derive(Clone, Copy, Debug, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Scales(pub(crate) [u16; WEIGHTS.len()]);

impl Scales {
    /// Leaves every weight as it is.
    pub const NONE: Self = Self([100; WEIGHTS.len()]);

    /// One signal's multiplier.
    #[inline]
    pub fn get(&self, signal: Signal) -> f32 {
        f32::from(self.0[signal as usize]) * 0.01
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

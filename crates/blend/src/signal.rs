//! The signals: every kind of evidence for a candidate.

use std::ops::{Index, IndexMut};

/// Which way a signal may count. A weight of the other sign could only fit an accident of the examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    For,
    Against,
    Either,
}

/// Whether a signal has one weight, or one for each [`Regime`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Always,
    ByRegime,
}

macro_rules! signals {
    ($($(#[$doc:meta])* $signal:ident = $name:literal, $direction:ident, $sharing:ident;)*) => {
        /// One kind of evidence for a candidate.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Signal {
            $($(#[$doc])* $signal,)*
        }

        impl Signal {
            pub const COUNT: usize = [$($name),*].len();

            /// What models and the docs call it.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// Identifies it in stored lessons.
            pub fn key(self) -> u64 {
                sensemill_core::stable_hash(self.name().as_bytes())
            }

            pub fn direction(self) -> Direction {
                [$(Direction::$direction),*][self as usize]
            }

            pub fn sharing(self) -> Sharing {
                [$(Sharing::$sharing),*][self as usize]
            }
        }
    };
}

signals! {
    /// The term is a name of the concept only in other capitals, as "fish" is of "FISH".
    WrongCase = "wrong-case", Against, Always;
    /// The term is one of its symbols in other capitals, as "Il6" is of "IL6".
    SymbolCase = "symbol-case", Against, Always;
    /// The term is its official symbol.
    Official = "official-symbol", For, Always;
    /// The term is only a loose synonym.
    Loose = "loose-synonym", Against, Always;
    /// The probability that the term seldom means it.
    Doubt = "doubt", Against, Always;
    /// The log of how often the corpus bears it out as the term's sense, against the average candidate.
    Share = "share", For, Always;
    /// Its types against those of the terms that end in a word of the same stem.
    Stem = "stem", For, ByRegime;
    /// How often concepts of its types are mentioned.
    Familiarity = "familiarity", For, ByRegime;
    /// How far it lacks a profile, which makes up for the profile's signals.
    Unseen = "unseen", Either, ByRegime;
    /// It has no definition. In some vocabularies that marks a rare concept, and in others an everyday one.
    Undefined = "undefined", Either, ByRegime;

    /// How well one of its names spells the long form that the document gives for the term.
    LongForm = "long-form", For, Always;
    /// How many of the document's other terms can mean it.
    Named = "named", For, Always;
    /// How many mean a parent, a sibling or a child of it.
    Kin = "kin", For, Always;
    /// The term is none of its names, and the document lacks the words that set those names apart: "malaria"
    /// hardly means Malaria Vaccines in a text with no "vaccine".
    Unqualified = "unqualified", Against, Always;
    /// The log of how often the document names its species, plus the share of the corpus that does.
    Species = "species", For, Always;
    /// How far the document's other genes are of its species.
    SpeciesAgreed = "species-agreed", For, Always;

    /// The context's words against those of its citations.
    Words = "words", For, ByRegime;
    /// The context's topics against those of its citations.
    Topics = "topics", For, ByRegime;
    /// The context's words against its names, definitions and relatives, as far as it lacks a profile.
    GlossWords = "gloss-words", For, ByRegime;
    /// The context's topics against the topics of those.
    GlossTopics = "gloss-topics", For, ByRegime;
    /// The same, as far as it lacks a profile.
    UnseenTopics = "unseen-topics", For, ByRegime;
    /// Its types against the context's words.
    Types = "types", For, ByRegime;
    /// The term's neighbours in the context against its own.
    Neighbours = "neighbours", For, ByRegime;
    /// Its types against the words just before and after the term.
    Adjacent = "adjacent", For, ByRegime;

    /// Always 1.
    Bias = "bias", Either, ByRegime;
    /// How far the mention's sentence is of a piece with the rest of the document.
    Cohesion = "cohesion", Either, ByRegime;
    /// The document defines the term.
    Defined = "defined", Against, Always;
    /// The log-odds that the corpus defines the short form as none of the candidates.
    DefinedOtherwise = "defined-otherwise", Against, Always;
}

impl Signal {
    /// Those that choose among candidates.
    pub const OF_CHOICE: &[Self] = {
        use Signal::*;
        &[
            WrongCase,
            SymbolCase,
            Official,
            Loose,
            Doubt,
            Share,
            Stem,
            Familiarity,
            Unseen,
            Undefined,
            LongForm,
            Named,
            Kin,
            Unqualified,
            Species,
            SpeciesAgreed,
            Words,
            Topics,
            GlossWords,
            GlossTopics,
            UnseenTopics,
            Types,
            Neighbours,
            Adjacent,
        ]
    };

    /// Those of them that differ between the sentence and the document.
    pub const OF_CONTEXT: &[Self] = {
        use Signal::*;
        &[Words, Topics, GlossWords, GlossTopics, UnseenTopics, Types, Neighbours, Adjacent]
    };

    /// Those that say whether any candidate is right. The others only compare one with another.
    pub const OF_FIT: &[Self] = {
        use Signal::*;
        &[
            WrongCase,
            SymbolCase,
            Official,
            Doubt,
            Unseen,
            LongForm,
            Named,
            Species,
            Words,
            Topics,
            GlossTopics,
            UnseenTopics,
            Neighbours,
            Bias,
            Cohesion,
            Defined,
            DefinedOtherwise,
        ]
    };
}

/// Every signal's value for one candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence([f32; Signal::COUNT]);

impl Evidence {
    #[inline]
    pub fn dot(&self, weights: &Self) -> f32 {
        self.0.iter().zip(&weights.0).map(|(value, weight)| value * weight).sum()
    }

    #[inline]
    pub fn add(&mut self, other: &Self, times: f32) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, value)| *sum += times * value);
    }
}

impl Index<Signal> for Evidence {
    type Output = f32;

    #[inline]
    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Evidence {
    #[inline]
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

/// What kind of question a mention poses, which decides how much each signal weighs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Regime {
    /// Whether the term is a short form or a symbol.
    pub is_short: bool,
    /// From 0 to 1, how far the least known candidate lacks a profile and a definition. Subjects can only be
    /// compared between senses that have them; for the others, what the term usually means counts for more.
    pub bareness: f32,
}

impl Regime {
    /// The pure regimes, which have weights of their own.
    pub const NAMES: [&str; 4] = ["word", "bare-word", "short-form", "bare-short-form"];

    /// From 0 to 1, how far one candidate lacks both a profile and a definition.
    #[inline]
    pub fn bareness_of(evidence: &Evidence) -> f32 {
        /// How far a definition makes up for a missing profile.
        const DEFINITION_WORTH: f32 = 0.8;
        evidence[Signal::Unseen] * (1.0 - DEFINITION_WORTH * (1.0 - evidence[Signal::Undefined]))
    }

    /// The two pure regimes that this one is a mixture of, each with its share.
    #[inline]
    pub fn mixture(self) -> [(usize, f32); 2] {
        let described = 2 * usize::from(self.is_short);
        [(described, 1.0 - self.bareness), (described + 1, self.bareness)]
    }
}

/// All that is observed of one mention.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    pub regime: Regime,
    /// From 0 to 1, how far its sentence is of a piece with the rest of the document.
    pub cohesion: f32,
    /// For each candidate, the signals with the document as their context, and with the mention's sentence.
    pub document: Vec<Evidence>,
    pub sentence: Vec<Evidence>,
}

//! The measures of Resnik, Lin, and Jiang and Conrath.
//!
//! Each measure rises with the content of a common ancestor and falls with the content of the two synsets.
//! So under any one ancestor, only a word's least informative synset matters, and only the context's least
//! informative word. Finding a word's nearest then takes one look-up for each of its ancestors, however long
//! the context is.

use hashbrown::HashMap;
use sensemill_core::Result;

use super::content::InformationContent;
use super::database::{Synset, WordNet};
use crate::similarity::{Nearest, Similarity};

/// A similarity of synsets that is built on information content (IC).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The IC of the most informative common ancestor.
    Resnik,
    /// Twice that, over the sum of the two synsets' IC.
    Lin,
    /// One over the distance: the sum of the two synsets' IC, less twice the ancestor's.
    JiangConrath,
}

impl Measure {
    fn of(self, ancestor: f64, a: f64, b: f64) -> f64 {
        match self {
            Self::Resnik => ancestor,
            Self::Lin if a + b == 0.0 => 1.0,
            Self::Lin => 2.0 * ancestor / (a + b),
            Self::JiangConrath => match a + b - 2.0 * ancestor {
                0.0 => InformationContent::INFINITE,
                distance => 1.0 / distance,
            },
        }
    }
}

/// A node above a word, with the lowest content among the word's synsets under it.
#[derive(Clone, Copy, Debug)]
pub struct Ancestor {
    node: Synset,
    content: f64,
    below: f64,
}

/// For each ancestor of a context, the words under it.
#[derive(Debug, Default)]
pub struct Descendants {
    /// The first of each ancestor's links, which is the one of lowest content.
    first: HashMap<Synset, usize>,
    links: Vec<Link>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    word: usize,
    below: f64,
    next: Option<usize>,
}

/// One [`Measure`] on WordNet. Two words score as their best pair of nouns or of verbs.
#[derive(Debug)]
pub struct Taxonomy {
    wordnet: WordNet,
    content: InformationContent,
    highest_content: f64,
    measure: Measure,
}

impl Taxonomy {
    /// `content` must have been opened with `wordnet`.
    pub fn new(wordnet: WordNet, content: InformationContent, measure: Measure) -> Self {
        Self { highest_content: content.highest_finite(), wordnet, content, measure }
    }

    /// The WordNet that it was made with.
    pub fn wordnet(&self) -> &WordNet {
        &self.wordnet
    }

    /// The measure as published, and as NLTK gives it, before it is brought into 0 to 1.
    pub fn unscaled(&self, a: Synset, b: Synset) -> f64 {
        let others = self.ancestors(&[b]);
        let score = |mine: &Ancestor| {
            let other = others.iter().find(|other| other.node == mine.node)?;
            Some(self.measure.of(mine.content, mine.below, other.below))
        };
        self.ancestors(&[a]).iter().filter_map(score).fold(0.0, f64::max)
    }

    fn scale(&self, unscaled: f64) -> f32 {
        let scaled = match self.measure {
            Measure::Resnik => unscaled / self.highest_content,
            Measure::Lin => unscaled,
            Measure::JiangConrath => unscaled / (1.0 + unscaled),
        };
        scaled.min(1.0) as f32
    }

    fn ancestors(&self, synsets: &[Synset]) -> Vec<Ancestor> {
        let mut ancestors = Vec::new();
        for &synset in synsets {
            let below = self.content.of(synset);
            // A synset with no content, which is the root of the nouns, is like nothing but itself.
            if below == 0.0 {
                ancestors.push(Ancestor { node: synset, content: 0.0, below });
                continue;
            }
            let above = self.wordnet.ancestors(synset).into_iter();
            let above = above.map(|node| Ancestor { node, content: self.content.of(node), below });
            ancestors.extend(above.filter(|ancestor| ancestor.content > 0.0));
            // Verbs have hundreds of roots, so each part of speech gets one more above them all.
            let top = Synset(u32::MAX - self.wordnet.synsets[synset.0 as usize].0 as u32);
            ancestors.push(Ancestor { node: top, content: 0.0, below });
        }
        ancestors.sort_unstable_by(|a, b| a.node.cmp(&b.node).then(a.below.total_cmp(&b.below)));
        ancestors.dedup_by_key(|ancestor| ancestor.node);
        ancestors
    }
}

impl Similarity for Taxonomy {
    type Word = Box<[Ancestor]>;
    type Context = Descendants;

    fn word(&self, spelling: &str) -> Result<Option<Self::Word>> {
        let ancestors = self.ancestors(&self.wordnet.synsets_of(spelling));
        Ok((!ancestors.is_empty()).then(|| ancestors.into()))
    }

    fn index(&self, words: &[&Self::Word], Descendants { first, links }: &mut Descendants) {
        first.clear();
        links.clear();
        for (word, ancestors) in words.iter().enumerate() {
            for &Ancestor { node, below, .. } in ancestors.iter() {
                let new = links.len();
                links.push(Link { word, below, next: None });
                let head = first.entry(node).or_insert(new);
                if below < links[*head].below {
                    links[new].next = Some(std::mem::replace(head, new));
                } else if *head != new {
                    links[new].next = links[*head].next.replace(new);
                }
            }
        }
    }

    fn nearest(
        &self,
        words: &[&Self::Word],
        context: &Descendants,
        hidden: &[usize],
    ) -> Vec<Option<Nearest>> {
        let nearest = |ancestors: &&Self::Word| {
            let scores = ancestors.iter().filter_map(|mine| {
                let other = context.lowest_under(mine.node, hidden)?;
                Some((self.measure.of(mine.content, mine.below, other.below), other.word))
            });
            let (score, index) = scores.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
            Some(Nearest { index, similarity: self.scale(score) }).filter(|nearest| nearest.similarity > 0.0)
        };
        words.iter().map(nearest).collect()
    }
}

impl Descendants {
    fn lowest_under(&self, node: Synset, hidden: &[usize]) -> Option<Link> {
        let first = self.links[*self.first.get(&node)?];
        if !hidden.contains(&first.word) {
            return Some(first);
        }
        let links = std::iter::successors(Some(first), |link| Some(self.links[link.next?]));
        links.filter(|link| !hidden.contains(&link.word)).min_by(|a, b| a.below.total_cmp(&b.below))
    }
}

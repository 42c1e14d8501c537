//! An answer, and the credit that it earns.

/// What a method made of one instance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The places of the best candidates: one, several if they tie, or none if the method abstains.
    pub best: Vec<usize>,
    /// Whether "none of these" beat them.
    pub is_none: bool,
    /// The probability of what was chosen.
    pub confidence: f64,
}

impl Outcome {
    /// An answer with at least this probability counts as confident.
    pub const CONFIDENT: f64 = 0.9;

    /// What was chosen, with `None` for "none of these".
    pub fn chosen(&self) -> impl Iterator<Item = Option<usize>> + Clone {
        let candidates = self.best.iter().filter(|_| !self.is_none).map(|&candidate| Some(candidate));
        candidates.chain(self.is_none.then_some(None))
    }

    /// 1/k for a k-way tie that holds the right answer, and otherwise 0.
    pub fn credit(&self, sense: Option<usize>) -> f64 {
        match sense {
            None => f64::from(self.is_none),
            Some(_) if self.is_none => 0.0,
            Some(sense) => self.forced_credit(sense),
        }
    }

    /// The credit that the best candidates would earn, whatever "none of these" got.
    pub fn forced_credit(&self, sense: usize) -> f64 {
        if self.best.contains(&sense) { 1.0 / self.best.len() as f64 } else { 0.0 }
    }

    /// Whether something was chosen, and the right answer is not among it.
    pub fn is_wrong(&self, sense: Option<usize>) -> bool {
        !self.best.is_empty() && self.credit(sense) == 0.0
    }
}

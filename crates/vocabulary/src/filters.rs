//! What to leave out of a vocabulary.

/// Which names to keep. All but [`never`](Self::never) choose among the rows of RRF files.
#[derive(Clone, Debug, PartialEq)]
pub struct Filters {
    /// UMLS's codes, such as `ENG`. Preferred names come from the first that a concept has. None means all.
    pub languages: Vec<String>,
    /// The sources (SAB) to keep. None means all.
    pub sources: Vec<String>,
    /// Sources to leave out.
    pub excluded_sources: Vec<String>,
    /// Whether to keep the rows that UMLS marks as obsolete or suppressible.
    pub suppressed: bool,
    /// Whether to keep only the names in NLM's MetaMap NLP View.
    pub nlp_view: bool,
    /// Names that their concepts keep, and that text never matches.
    pub never: Vec<String>,
}

impl Default for Filters {
    fn default() -> Self {
        Self {
            languages: vec!["ENG".into()],
            sources: Vec::new(),
            excluded_sources: Vec::new(),
            suppressed: false,
            nlp_view: false,
            never: Vec::new(),
        }
    }
}

impl Filters {
    pub(crate) fn needs_rrf(&self) -> bool {
        *self != Self { never: self.never.clone(), ..Self::default() }
    }
}

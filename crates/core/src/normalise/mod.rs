//! From a word as written to the form that is counted: lower case, with inflection reduced.

mod lists;
mod rules;

use hashbrown::HashMap;

/// Whether a word may be a term on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    /// It may.
    Content,
    /// It is on PubMed's stop list, and counts only inside a longer term.
    Stop,
}

/// What the suffix rules cannot know about a word.
#[derive(Clone, Debug)]
struct Entry {
    /// Absent where it is the word itself.
    lemma: Option<Box<str>>,
    kind: WordKind,
}

/// Lower-cases words, reduces their inflections and tells stop words.
///
/// ```
/// let normaliser = sensemill_core::Normaliser::default();
/// assert_eq!(normaliser.lemma("Caused"), "cause");
/// assert_eq!(normaliser.lemma("metastases"), "metastasis");
/// assert_eq!(normaliser.lemma("AIDS"), "aids");
/// ```
#[derive(Clone, Debug)]
pub struct Normaliser {
    entries: HashMap<Box<str>, Entry>,
    lexicon: Vec<(String, String)>,
}

/// A word in capitals of up to this many letters is a short form, and has no inflection.
const LONGEST_SHORT_FORM: usize = 5;

impl Default for Normaliser {
    fn default() -> Self {
        Self::with_lexicon(Vec::new())
    }
}

impl Normaliser {
    /// Changes whenever the rules or lists do, since models and vocabularies hold their output.
    pub const VERSION: u32 = 1;

    /// A normaliser that prefers these lower-case (form, lemma) pairs to its own rules.
    pub fn with_lexicon(lexicon: Vec<(String, String)>) -> Self {
        let mut entries = HashMap::new();
        for (form, lemma) in lists::irregular().chain(lexicon.iter().map(|(form, lemma)| (&**form, &**lemma)))
        {
            entries.insert(
                form.into(),
                Entry { lemma: (lemma != form).then(|| lemma.into()), kind: WordKind::Content },
            );
        }
        for word in lists::STOP_WORDS.split_ascii_whitespace() {
            entries
                .entry(word.into())
                .or_insert_with(|| {
                    let mut lemma = word.to_owned();
                    rules::reduce(&mut lemma, 0);
                    Entry { lemma: (lemma != word).then(|| lemma.into()), kind: WordKind::Stop }
                })
                .kind = WordKind::Stop;
        }
        Self { entries, lexicon }
    }

    /// The pairs that it was made with.
    pub fn lexicon(&self) -> &[(String, String)] {
        &self.lexicon
    }

    /// Appends the counted form of one word to `out`.
    #[inline]
    pub fn push_lemma(&self, word: &str, out: &mut String) -> WordKind {
        let start = out.len();
        let mut is_short_form = false;
        if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            out.push_str(word);
        } else {
            is_short_form = word.len() <= LONGEST_SHORT_FORM && !word.bytes().any(|b| b.is_ascii_lowercase());
            if word.is_ascii() {
                out.push_str(word);
                out[start..].make_ascii_lowercase();
            } else {
                out.push_str(&word.to_lowercase());
            }
        }
        match self.entries.get(&out[start..]) {
            Some(entry) => {
                if let Some(lemma) = entry.lemma.as_ref().filter(|_| !is_short_form) {
                    out.truncate(start);
                    out.push_str(lemma);
                }
                entry.kind
            }
            None => {
                if !is_short_form {
                    rules::reduce(out, start);
                }
                WordKind::Content
            }
        }
    }

    /// The counted form of one word.
    pub fn lemma(&self, word: &str) -> String {
        let mut lemma = String::new();
        self.push_lemma(word, &mut lemma);
        lemma
    }
}

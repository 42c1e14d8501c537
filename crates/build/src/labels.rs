//! The labels that a build learns from.

use sensemill_blend::Label;
use sensemill_core::Document;

use crate::digest::{Key, key_of};

/// Documents, each with the answers for some of its spans.
pub type Labels = Vec<(Document, Vec<Label>)>;

/// Stands for all that is learnt from them, so that a file which is only touched or saved anew costs no build.
pub(crate) fn labels_key(labels: &Labels) -> Key {
    let document_key = |(document, labels): &(Document, Vec<Label>)| {
        let span = |span| (document.words_of(span), document.senses(span).collect::<Vec<_>>());
        let spans: Vec<_> = document.spans().iter().map(span).collect();
        let sentences: Vec<_> = document.sentences().iter().map(|sentence| sentence.words.end).collect();
        let answers: Vec<_> = labels.iter().map(|label| (label.span, label.sense)).collect();
        key_of(&(&document.id, document.text(), sentences, spans, answers))
    };
    key_of(&labels.iter().map(document_key).collect::<Vec<_>>())
}

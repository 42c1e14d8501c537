//! BioC, as XML or JSON: documents of passages, with or without another linker's annotations.

pub(crate) mod json;
mod record;
pub(crate) mod xml;

/// Whether the start of a file shows an annotation.
pub(crate) fn is_annotated(head: &[u8]) -> bool {
    ["<location ", "\"locations\""].iter().any(|sign| memchr::memmem::find(head, sign.as_bytes()).is_some())
}

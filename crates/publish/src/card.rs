//! What may leave the machine: the guard on private text, and the card as it is published.

use std::path::Path;

use sensemill_core::{Error, IoContext, Result};
use sensemill_model::{Card, Model, Summary};

/// A term in fewer documents than this may name a person. Five is a usual floor for cells of health statistics.
const MIN_DOCUMENTS: u64 = 5;

/// Refuses a model that may hold the rare words of private text.
pub(crate) fn guard_privacy(path: &Path, model: &Summary, is_public: bool) -> Result<()> {
    let private = model.citations_without_pmid;
    if is_public || private == 0 || model.settings.min_documents >= MIN_DOCUMENTS {
        return Ok(());
    }
    Err(Error::input(
        path,
        format_args!(
            "not published: {private} of its training documents had no PMID, and a rare word in private text can \
             name a person. Prune rare terms by building with --min-documents {MIN_DOCUMENTS} or more, or declare \
             the text public with --public (`public = true` under [publish])"
        ),
    ))
}

/// The card beside the model, or failing that one from the model alone, without the places of its inputs.
pub(crate) fn for_store(path: &Path, model: &Model, sha256: String, is_public: bool) -> Result<Card> {
    let modified = path.metadata().and_then(|file| file.modified()).cannot("read", path)?;
    let built = humantime::format_rfc3339_seconds(modified.max(std::time::UNIX_EPOCH)).to_string();
    let own = Card::new(model.summary(), sha256, model.file().bytes().len() as u64, built);
    let mut card = if Card::path_for(path).exists() { Card::beside(path)? } else { own.clone() };
    if card.sha256 != own.sha256 {
        return Err(Error::input(
            &Card::path_for(path),
            "it describes another model: build again, or remove it",
        ));
    }
    // A folder's name can hold a user name or a token, and a private note's file name a patient's.
    let is_private = !is_public && model.summary().citations_without_pmid > 0;
    for (number, input) in (1..).zip(&mut card.inputs) {
        let name = Path::new(&input.path).file_name().filter(|_| !is_private);
        input.path = name.map_or_else(|| format!("input {number}"), |name| name.display().to_string());
    }
    Ok(Card { licensed_content: own.licensed_content, declared_public: is_public, ..card })
}

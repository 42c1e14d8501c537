//! Reading the candidates of a dictionary's entries.

use std::collections::HashMap;

use sensemill_core::{Document, SemanticType, Sense, SharedSenses};
use sensemill_disk::bytes::{take_number, take_size, take_str, take_type};

/// Decodes the lists of candidates in a dictionary, and each long one only once.
#[derive(Debug, Default)]
pub(super) struct Lists {
    types: Vec<SemanticType>,
    /// Each long list and its length in bytes, by the address at which it starts.
    pub(super) shared: HashMap<usize, (SharedSenses, usize)>,
}

impl Lists {
    /// Gives the next list to the span that was started last.
    #[inline]
    pub(super) fn take(&mut self, entry: &mut &[u8], document: &mut Document) -> Option<()> {
        let count = take_size(entry)?;
        if count >= SharedSenses::WORTH_SHARING {
            return self.take_long(count, entry, document);
        }
        for _ in 0..count {
            let (cui, name) = take_sense(entry, &mut self.types)?;
            document.push_sense(cui, name, self.types.iter().copied());
        }
        Some(())
    }

    fn take_long(&mut self, count: usize, entry: &mut &[u8], document: &mut Document) -> Option<()> {
        let address = entry.as_ptr().addr();
        if !self.shared.contains_key(&address) {
            let mut rest = *entry;
            let read = |_| Some((take_sense(&mut rest, &mut self.types)?, self.types.clone()));
            let senses = (0..count).map(read).collect::<Option<Vec<_>>>()?;
            let senses = senses.iter().map(|((cui, name), types)| Sense { cui, name, types }).collect();
            self.shared.insert(address, (senses, entry.len() - rest.len()));
        }
        let (senses, length) = &self.shared[&address];
        document.share_senses(senses);
        entry.split_off(..*length).map(drop)
    }
}

/// Gives a sense's CUI and name, and leaves its types in `types`.
#[inline]
fn take_sense<'a>(entry: &mut &'a [u8], types: &mut Vec<SemanticType>) -> Option<(&'a str, &'a str)> {
    let cui = take_str(entry)?;
    let name = take_str(entry)?;
    types.clear();
    for _ in 0..take_number(entry)? {
        types.push(take_type(entry)?);
    }
    Some((cui, name))
}

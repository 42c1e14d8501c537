//! The SPECIALIST Lexicon's table of inflections, LRAGR: `EUI|form|category|agreement|citation form|base form|`.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use sensemill_core::{Error, Normaliser, Result, stable_hash};

/// A normaliser that follows the file. It keeps only the forms for which the rules give no lemma that the
/// file lists, and then the shortest listed one, so the order of the rows does not matter.
pub(crate) fn read(path: &Path) -> Result<Normaliser> {
    let rules = Normaliser::default();
    let mut overrides = BTreeMap::<String, String>::new();
    let mut agreed = HashSet::new();
    let mut rows = 0;
    sensemill_disk::input::for_each_line(path, |number, line| {
        let line = line.to_lowercase();
        let (form, lemma) = match line.split('|').map(str::trim).collect::<Vec<_>>()[..] {
            [eui, form, _, _, lemma, ..] if eui != "eui" => (form, lemma),
            ref fields if rows == 0 || fields.concat().is_empty() => return Ok(()),
            _ => return Err(Error::at_line(path, number, "an LRAGR row is EUI|STR|SCA|AGR|CIT|BAS|")),
        };
        rows += 1;
        let is_one_word = |text: &str| sensemill_core::words(text).eq(std::iter::once(0..text.len()));
        if !is_one_word(form) || !is_one_word(lemma) {
            return Ok(());
        }
        if rules.lemma(form) == lemma {
            agreed.insert(stable_hash(form.as_bytes()));
        } else if overrides.get(form).is_none_or(|held| (lemma.len(), lemma) < (held.len(), held)) {
            overrides.insert(form.into(), lemma.into());
        }
        Ok(())
    })?;
    if rows == 0 {
        return Err(Error::input(path, "not an LRAGR file: no row is EUI|STR|SCA|AGR|CIT|BAS|"));
    }
    overrides.retain(|form, _| !agreed.contains(&stable_hash(form.as_bytes())));
    Ok(Normaliser::with_lexicon(overrides.into_iter().collect()))
}

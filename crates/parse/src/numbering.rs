//! The order of NLM's numbered files, such as `pubmed25n1275.xml.gz`.

use std::path::Path;

use sensemill_core::{Error, Result};

/// The year and the number in a file's name.
pub(crate) fn numbering(path: &Path) -> Option<(u8, u32)> {
    let name = path.file_name()?.to_str()?;
    let name = name.strip_prefix("pubmed").or_else(|| name.strip_prefix("medline"))?;
    let (year, number) = name.split_once(".xml")?.0.split_once('n')?;
    year.parse().ok().zip(number.parse().ok())
}

/// Whether it is one of the notes or statistics that NLM names after a numbered file.
pub(crate) fn is_side_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((numbered, rest)) = name.split_once('_') else { return false };
    numbering(format!("{numbered}.xml").as_ref()).is_some() && !rest.contains(".xml")
}

/// Puts NLM's files in the order in which they apply, leaving other files where they are.
///
/// A gap in one year's numbers is refused, since the missing file may delete or revise citations. So is a
/// new baseline after an earlier year's files, since it lists no deletions.
pub fn order_pubmed_files<T: Clone>(shards: &mut [T], path_of: impl Fn(&T) -> &Path) -> Result<()> {
    let mut numbered: Vec<_> =
        shards.iter().filter_map(|shard| Some((numbering(path_of(shard))?, shard.clone()))).collect();
    numbered.sort_by_key(|(numbering, _)| *numbering);
    for [((earlier_year, earlier), before), ((year, number), shard)] in numbered.array_windows() {
        if year > earlier_year && *number == 1 {
            let cause = format!(
                "this starts a new baseline, which replaces {} and every other file of earlier years: once it \
                 is whole, remove those and build with --allow-missing",
                path_of(before).display()
            );
            return Err(Error::input(path_of(shard), cause));
        } else if year == earlier_year && number - earlier > 1 {
            let name = |number| format!("{year:02}n{number:04}");
            let missing = match number - earlier {
                2 => format!("file {} is", name(earlier + 1)),
                _ => format!("files {} to {} are", name(earlier + 1), name(number - 1)),
            };
            let cause = format!(
                "there is a gap after {}: {missing} missing, and the model would keep citations that NLM has \
                 since deleted or revised",
                path_of(before).display()
            );
            return Err(Error::input(path_of(shard), cause));
        }
    }
    let places = shards.iter_mut().filter(|shard| numbering(path_of(shard)).is_some());
    places.zip(numbered).for_each(|(place, (_, shard))| *place = shard);
    Ok(())
}

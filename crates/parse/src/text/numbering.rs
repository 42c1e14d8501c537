//! The order of NLM's numbered files, such as `pubmed25n1275.xml.gz`.

use std::path::{Path, PathBuf};

use sensemill_core::{Error, Result};

/// The year and the number in a file's name.
fn numbering(path: &Path) -> Option<(u8, u32)> {
    let name = path.file_name()?.to_str()?;
    let name = name.strip_prefix("pubmed").or_else(|| name.strip_prefix("medline"))?;
    let (year, number) = name.split_once(".xml")?.0.split_once('n')?;
    year.parse().ok().zip(number.parse().ok())
}

/// Puts NLM's files in the order in which they apply, leaving other files where they are.
///
/// A gap in one year's numbers is refused, since the missing file may delete or revise citations. The result
/// is a warning if a year's baseline comes with files of an earlier year, which it replaces.
pub fn order_pubmed_files(shards: &mut [PathBuf]) -> Result<Option<String>> {
    let mut numbered: Vec<_> =
        shards.iter().filter_map(|path| Some((numbering(path)?, path.clone()))).collect();
    numbered.sort_by_key(|(numbering, _)| *numbering);
    let mut warning = None;
    for pair in numbered.windows(2) {
        let (((earlier_year, earlier), before), ((year, number), path)) = (&pair[0], &pair[1]);
        if year == earlier_year && number - earlier > 1 {
            let missing = match number - earlier {
                2 => format!("file {year:02}n{:04} is", earlier + 1),
                _ => format!("files {year:02}n{:04} to {year:02}n{:04} are", earlier + 1, number - 1),
            };
            let cause = format!(
                "there is a gap after {}: {missing} missing, and the model would keep citations that NLM has \
                 since deleted or revised",
                before.display()
            );
            return Err(Error::input(path, cause));
        }
        if year != earlier_year && *number == 1 {
            warning = Some(format!(
                "{} starts a new baseline, which lists no deletions: once it is whole, remove earlier years' files",
                path.display()
            ));
        }
    }
    for (shard, (_, path)) in shards.iter_mut().filter(|path| numbering(path).is_some()).zip(numbered) {
        *shard = path;
    }
    Ok(warning)
}

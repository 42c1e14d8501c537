//! Lists of PMIDs to leave out.

use std::path::{Path, PathBuf};

use roaring::RoaringBitmap;
use sensemill_core::{Error, Pmid, Result};

/// The PMIDs of all the files.
///
/// A file holds PMIDs apart by line breaks, blanks, commas or semicolons, or is a table with a column
/// headed PMID. `#` starts a comment, and lines of words before the first PMID are a title.
pub(crate) fn read(paths: &[PathBuf]) -> Result<RoaringBitmap> {
    let mut pmids = RoaringBitmap::new();
    for path in paths {
        pmids |= read_one(path)?;
    }
    Ok(pmids)
}

fn read_one(path: &Path) -> Result<RoaringBitmap> {
    let (mut pmids, mut column, mut titles) = (RoaringBitmap::new(), None, 0);
    sensemill_disk::input::for_each_line(path, |number, line| {
        let line = line.split('#').next().unwrap_or_default().to_ascii_lowercase();
        let fields = || line.split([',', ';', '\t', '|']).map(|field| field.trim().trim_matches('"').trim());
        let words = fields().enumerate().filter(|(at, _)| column.is_none_or(|column| column == *at));
        let words = words.flat_map(|(_, field)| {
            field.trim_start_matches("pmid").trim_start_matches([':', '-']).split_whitespace()
        });
        let words: Vec<_> = words.collect();
        if pmids.is_empty()
            && !words.first().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        {
            let heading = fields().position(|field| matches!(field, "pmid" | "pmids" | "pubmed id"));
            titles += u32::from(heading.is_none() && !words.is_empty());
            column = heading.filter(|_| fields().count() > 1).or(column);
            return Ok(());
        }
        if words.len() > 1
            && words[0].len() <= 3
            && words[1..].iter().all(|word| word.len() == 3)
            && !line.contains(' ')
        {
            return Err(Error::at_line(
                path,
                number,
                format_args!("`{line}` may be one PMID or several: give one a line"),
            ));
        }
        for word in words {
            let pmid = Pmid::parse(word)
                .ok_or_else(|| Error::at_line(path, number, format_args!("`{word}` is not a PMID")))?;
            pmids.insert(pmid.get());
        }
        Ok(())
    })?;
    if pmids.is_empty() && titles > 0 {
        Err(Error::input(path, "the file holds text but no PMID"))
    } else {
        Ok(pmids)
    }
}

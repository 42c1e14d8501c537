//! Lists of PMIDs to leave out.

use std::path::PathBuf;

use roaring::RoaringBitmap;
use sensemill_core::{Error, Pmid, Result};

const SEPARATORS: [u8; 4] = *b"\t;|,";

/// The PMIDs of all the files.
///
/// A file holds PMIDs apart by line breaks, blanks, commas or semicolons, or is a table with a column
/// headed PMID. `#` starts a comment, and lines of words before the first PMID or heading are a title.
pub(crate) fn read(paths: &[PathBuf]) -> Result<RoaringBitmap> {
    let mut pmids = RoaringBitmap::new();
    for path in paths {
        let mut list = List::default();
        sensemill_disk::input::for_each_line(path, |number, line| {
            let added = line.to_ascii_lowercase().split('\r').try_for_each(|line| list.add_line(line));
            added.map_err(|cause| Error::at_line(path, number, cause))
        })?;
        // A failed export leaves an empty list, and the test set would then be trained on.
        if list.pmids.is_empty() {
            return Err(Error::input(path, "the list of exclusions holds no PMID"));
        }
        pmids |= list.pmids;
    }
    Ok(pmids)
}

#[derive(Default)]
struct List {
    pmids: RoaringBitmap,
    /// A table's separator, and the place of its PMIDs.
    column: Option<(u8, usize)>,
}

impl List {
    fn add_line(&mut self, line: &str) -> Result<(), String> {
        // Nearly every line of a long list is a number alone.
        if let Some(pmid) = Pmid::parse(line).filter(|_| self.column.is_none()) {
            self.pmids.insert(pmid.get());
            return Ok(());
        }
        if line.trim().is_empty() || line.starts_with('#') {
            return Ok(());
        }
        if let Some((separator, column)) = self.column {
            let cells = cells(line, separator);
            return self.add(cells.get(column).ok_or("the row has no cell under the heading PMID")?);
        }
        if self.pmids.is_empty() && !words(line).next().is_some_and(|word| word.starts_with(char::is_numeric))
        {
            self.column = find_heading(line);
            return Ok(());
        }
        self.add(line)
    }

    fn add(&mut self, text: &str) -> Result<(), String> {
        let words: Vec<_> = words(text).collect();
        if let [first, groups @ ..] = &words[..]
            && first.len() <= 3
            && !groups.is_empty()
            && groups.iter().all(|group| group.len() == 3)
        {
            return Err(format!("`{text}` may be one PMID or several: give one a line, in digits alone"));
        }
        for word in words {
            let pmid = Pmid::parse_as_written(word);
            self.pmids.insert(pmid.ok_or_else(|| format!("`{word}` is not a PMID"))?.get());
        }
        Ok(())
    }
}

fn find_heading(line: &str) -> Option<(u8, usize)> {
    let separator = SEPARATORS.into_iter().find(|&separator| line.contains(char::from(separator)))?;
    let is_heading = |cell: &String| matches!(cell.trim(), "pmid" | "pmids" | "pubmed id" | "pubmed_id");
    Some((separator, cells(line, separator).iter().position(is_heading)?))
}

fn cells(line: &str, separator: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().delimiter(separator).from_reader(line.as_bytes());
    reader.headers().into_iter().flatten().map(String::from).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let text = text.split('#').next().unwrap_or_default();
    let words = text.split(|c: char| c.is_whitespace() || ",;|\"".contains(c));
    let words = words.map(|word| word.trim_start_matches("pmid").trim_start_matches([':', '-']));
    words.filter(|word| !word.is_empty())
}

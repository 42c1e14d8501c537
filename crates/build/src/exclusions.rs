//! Lists of PMIDs to leave out.

use std::borrow::Cow;
use std::path::PathBuf;

use roaring::RoaringBitmap;
use sensemill_core::{Error, Pmid, Result};
use sensemill_disk::delimited::{Header, rows, starts_comment};

const HEADINGS: [&str; 3] = ["pmid", "pmids", "pubmedid"];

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
        if line.trim().is_empty() || starts_comment(line.as_bytes()) {
            return Ok(());
        }
        if let Some((separator, column)) = self.column {
            return self
                .add(&cell(line, separator, column).ok_or("the row has no cell under the heading PMID")?);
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
    let header = Header::find(line.as_bytes(), |header| {
        header.headings.len() > 1 && header.column(&HEADINGS).is_some()
    })?;
    Some((header.separator, header.column(&HEADINGS)?))
}

fn cell(line: &str, separator: u8, column: usize) -> Option<Cow<'_, str>> {
    // Making a CSV reader takes far longer than reading a row.
    if !line.contains('"') {
        return line.split(char::from(separator)).nth(column).map(Cow::from);
    }
    Some(rows(separator, line.as_bytes()).records().next()?.ok()?.get(column)?.to_owned().into())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let comment = text.match_indices('#').find(|(at, _)| starts_comment(&text.as_bytes()[*at..]));
    let text = comment.map_or(text, |(at, _)| &text[..at]);
    let words = text.split(|c: char| c.is_whitespace() || ",;|\"".contains(c));
    let words = words.map(|word| word.trim_start_matches("pmid").trim_start_matches([':', '-']));
    words.filter(|word| !word.is_empty())
}

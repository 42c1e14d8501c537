//! Reading UMLS's Rich Release Format.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result, SemanticType};
use sensemill_disk::bytes::text;
use sensemill_disk::{Workspace, input, interrupt};

use super::facts::{Fact, FactWriter, Facts, List};
use super::{Filters, MAX_ROW};
use crate::Relation;

pub(super) fn read(folder: &Path, filters: &Filters, space: &Workspace) -> Result<Facts> {
    // A release keeps its files in META.
    let folder = &Some(folder.join("META")).filter(|meta| meta.is_dir()).unwrap_or_else(|| folder.into());
    let [names, types, definitions, relations] =
        ["MRCONSO", "MRSTY", "MRDEF", "MRREL"].map(|name| find(folder, name));
    let (names, types, definitions, relations) = (names?, types?, definitions?, relations?);
    for (parts, name) in [(&names, "MRCONSO.RRF"), (&types, "MRSTY.RRF")] {
        if parts.is_empty() {
            return Err(Error::input(folder, format_args!("the folder has no {name}, plain or compressed")));
        }
    }
    let reader =
        || Ok::<_, Error>(Reader { filters, out: FactWriter::new(space)?, sources: Labels::default() });
    let (about_names, about_relations) = rayon::join(
        || {
            let mut reader = reader()?;
            let foreign = reader.names(&names)?;
            reader.types(&types)?;
            reader.definitions(&definitions, &foreign)?;
            reader.finish()
        },
        || {
            let mut reader = reader()?;
            reader.relations(&relations)?;
            reader.finish()
        },
    );
    let (mut facts, mut more) = (about_names?, about_relations?);
    facts.runs.append(&mut more.runs);
    facts.sources.append(&mut more.sources);
    Ok(facts)
}

/// The file of this name, or else its parts in order: NLM cuts large files into `.aa.gz`, `.ab.gz` and so on.
fn find(folder: &Path, name: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.read_dir().cannot("read", folder)? {
        let entry = entry.cannot("read", folder)?;
        let file = entry.file_name().to_string_lossy().to_ascii_uppercase();
        let plain = file.trim_end_matches(".GZ").trim_end_matches(".ZST");
        match plain.strip_prefix(name).and_then(|rest| rest.strip_prefix(".RRF")).map(str::as_bytes) {
            Some([]) => found.push((None, entry.path())),
            Some(&[b'.', b'A', part @ b'A'..=b'Z']) => found.push((Some(part - b'A'), entry.path())),
            _ => {}
        }
    }
    found.sort();
    found.dedup_by_key(|(part, _)| *part);
    if let Some((None, _)) = found.first() {
        found.truncate(1);
    } else if let Some((_, (_, path))) = (0..).zip(&found).find(|(number, (part, _))| *part != Some(*number))
    {
        return Err(Error::input(path, "the part before this one is missing"));
    }
    Ok(found.into_iter().map(|(_, path)| path).collect())
}

/// Calls `each` with the fields of every row. Its error is the cause of a fault in that row.
fn for_each_row<const N: usize>(
    parts: &[PathBuf],
    mut each: impl FnMut([&[u8]; N], &dyn Fn(&str) -> Error) -> Result<()>,
) -> Result<()> {
    let Some(path) = parts.first() else { return Ok(()) };
    let mut joined: Box<dyn Read> = Box::new(io::empty());
    for part in parts {
        joined = Box::new(joined.chain(input::decode(input::open_raw(part)?).cannot("read", part)?));
    }
    let (mut reader, mut line) = (BufReader::with_capacity(64 << 10, joined), Vec::new());
    for number in 1.. {
        let fault = |cause: &str| Error::at_line(path, number, cause);
        interrupt::check()?;
        line.clear();
        match reader.by_ref().take(MAX_ROW).read_until(b'\n', &mut line).cannot("read", path)? as u64 {
            0 => break,
            MAX_ROW => return Err(fault("the row is longer than 1 MiB")),
            _ => {}
        }
        let row = text(line.trim_ascii());
        let (row, mut fields, mut count, mut start) = (row.as_bytes(), [&[][..]; N], 0, 0);
        for end in memchr::memchr_iter(b'|', row).chain((!row.ends_with(b"|")).then_some(row.len())) {
            if let Some(field) = fields.get_mut(count) {
                *field = &row[start..end];
            }
            (count, start) = (count + 1, end + 1);
        }
        // Tools that drop the final bar make the last field, which is mostly empty, look absent.
        if (N - 1..=N).contains(&count) && !fields[0].is_empty() {
            each(fields, &fault)?;
        } else if !row.is_empty() {
            return Err(fault(&format!(
                "expected a CUI and {N} fields in all, each ended by |, and found {count}"
            )));
        }
    }
    Ok(())
}

/// The distinct values of a column that has few.
#[derive(Default)]
struct Labels(BTreeSet<Vec<u8>>);

impl Labels {
    fn add(&mut self, label: &[u8]) {
        if !self.0.contains(label) {
            self.0.insert(label.into());
        }
    }

    /// Refuses a filter that names a value which the file does not have: a slip of the pen, most likely.
    fn require<'a>(
        &self,
        wanted: impl IntoIterator<Item = &'a String>,
        noun: &str,
        path: &Path,
    ) -> Result<()> {
        let is_absent =
            |label: &&String| !self.0.iter().any(|held| held.eq_ignore_ascii_case(label.as_bytes()));
        let Some(absent) = wanted.into_iter().find(is_absent).filter(|_| !self.0.is_empty()) else {
            return Ok(());
        };
        let held = self.0.iter().map(|label| text(label)).collect::<Vec<_>>().join(", ");
        Err(Error::input(path, format_args!("no row has the {noun} {absent}; the file has {held}")))
    }
}

fn position(labels: &[String], label: &[u8]) -> Option<usize> {
    labels.iter().position(|held| held.as_bytes().eq_ignore_ascii_case(label))
}

struct Reader<'a> {
    filters: &'a Filters,
    out: FactWriter<'a>,
    sources: Labels,
}

impl Reader<'_> {
    /// Whether a row passes the filters, and if so notes its source.
    fn keeps(&mut self, source: &[u8], suppress: &[u8]) -> bool {
        let Filters { sources, excluded_sources, suppressed, .. } = self.filters;
        let is_kept = (*suppressed || !matches!(suppress, b"O" | b"E" | b"Y"))
            && (sources.is_empty() || position(sources, source).is_some())
            && position(excluded_sources, source).is_none();
        if is_kept && !source.is_empty() {
            self.sources.add(source);
        }
        is_kept
    }

    /// Gives the sources that have no name in a wanted language.
    fn names(&mut self, parts: &[PathBuf]) -> Result<Labels> {
        let Filters { languages: wanted, sources: kept, excluded_sources, .. } = self.filters;
        let [mut languages, mut sources, mut native] = [(); 3].map(|()| Labels::default());
        for_each_row::<18>(parts, |row, _| {
            let [cui, language, status, _, form, _, is_preferred, .., source, _, _, name, _, suppress, _] =
                row;
            languages.add(language);
            sources.add(source);
            let any = wanted.is_empty().then_some(usize::from(language != b"ENG"));
            let Some(language) = position(wanted, language).or(any) else { return Ok(()) };
            native.add(source);
            if name.is_empty() || !self.keeps(source, suppress) {
                return Ok(());
            }
            let flaws = [status != b"P", form != b"PF", is_preferred != b"Y"];
            let rank = flaws.into_iter().fold(language as u64, |rank, flaw| rank << 1 | u64::from(flaw));
            self.out.push(cui, Fact { list: List::Names, item: name, rank })
        })?;
        languages.require(wanted, "language", &parts[0])?;
        sources.require(kept.iter().chain(excluded_sources), "source", &parts[0])?;
        Ok(Labels(&sources.0 - &native.0))
    }

    fn types(&mut self, parts: &[PathBuf]) -> Result<()> {
        // Finding a type by its identifier is slow, and there are few.
        let mut known = std::collections::BTreeMap::<Vec<u8>, &str>::new();
        for_each_row::<6>(parts, |[cui, tui, ..], fault| {
            if tui.is_empty() {
                return Err(fault("the row has no semantic type"));
            }
            if !known.contains_key(tui) {
                let semantic_type =
                    SemanticType::new(&text(tui)).map_err(|cause| fault(&cause.to_string()))?;
                known.insert(tui.into(), semantic_type.abbreviation());
            }
            self.out.push(cui, Fact::new(List::Types, known[tui].as_bytes()))
        })
    }

    /// MRDEF has no column for the language, so a definition has that of its source's names.
    fn definitions(&mut self, parts: &[PathBuf], foreign: &Labels) -> Result<()> {
        for_each_row::<8>(parts, |[cui, .., source, definition, suppress, _], _| {
            match !definition.is_empty() && !foreign.0.contains(source) && self.keeps(source, suppress) {
                true => self.out.push(cui, Fact::new(List::Definitions, definition)),
                false => Ok(()),
            }
        })
    }

    fn relations(&mut self, parts: &[PathBuf]) -> Result<()> {
        let mut item = Vec::new();
        for_each_row::<16>(parts, |[cui, _, _, rel, other, .., source, _, _, _, suppress, _], _| {
            let kind = Relation::from_rel(rel).filter(|_| cui != other && self.keeps(source, suppress));
            let Some(kind) = kind else { return Ok(()) };
            item.clear();
            item.push(kind as u8);
            item.extend_from_slice(other);
            self.out.push(cui, Fact::new(List::Relations, &item))
        })
    }

    fn finish(self) -> Result<Facts> {
        let sources = self.sources.0.iter().map(|source| text(source).into()).collect();
        Ok(Facts { runs: self.out.finish()?, sources })
    }
}

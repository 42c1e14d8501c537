//! Reading UMLS's Rich Release Format.

use std::collections::BTreeSet;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::bytes::text;
use sensemill_disk::{Run, Workspace, input};

use super::rows::{for_each_line, type_name};
use crate::concept::{NameKind, Relation};
use crate::facts::{Fact, FactWriter, Link, List};
use crate::filters::Filters;
use crate::ids::MESH;

/// The bit of the content view flag (CVF).
const METAMAP_NLP_VIEW: u64 = 256;

/// Runs of facts, and the sources (SAB) that gave them.
type Facts = (Vec<Run>, BTreeSet<String>);

pub(super) fn read(folder: &Path, filters: &Filters, space: &Workspace) -> Result<Facts> {
    // A release keeps its files in META.
    let meta = folder.join("META");
    let folder = if meta.is_dir() { &meta } else { folder };
    let names = find(folder, "MRCONSO")?;
    let types = find(folder, "MRSTY")?;
    let definitions = find(folder, "MRDEF")?;
    let relations = find(folder, "MRREL")?;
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
    let (mut runs, mut sources) = about_names?;
    let (more_runs, more_sources) = about_relations?;
    runs.extend(more_runs);
    sources.extend(more_sources);
    Ok((runs, sources))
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
    for_each_line(path, &mut BufReader::with_capacity(64 << 10, joined), |number, row| {
        let fault = |cause: &str| Error::at_line(path, number, cause);
        let row = row.as_bytes();
        let mut fields = [&[][..]; N];
        let mut count = 0;
        let mut start = 0;
        for end in memchr::memchr_iter(b'|', row).chain((!row.ends_with(b"|")).then_some(row.len())) {
            if let Some(field) = fields.get_mut(count) {
                *field = &row[start..end];
            }
            count += 1;
            start = end + 1;
        }
        // Tools that drop the final bar make the last field, which is mostly empty, look absent.
        if (N - 1..=N).contains(&count) && !fields[0].is_empty() {
            each(fields, &fault)
        } else if row.is_empty() {
            Ok(())
        } else {
            Err(fault(&format!("expected a CUI and {N} fields in all, each ended by |, and found {count}")))
        }
    })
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

fn is_suppressed(suppress: &[u8]) -> bool {
    matches!(suppress, b"O" | b"E" | b"Y")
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
        let is_kept = (*suppressed || !is_suppressed(suppress))
            && (sources.is_empty() || position(sources, source).is_some())
            && position(excluded_sources, source).is_none();
        if is_kept && !source.is_empty() {
            self.sources.add(source);
        }
        is_kept
    }

    /// Gives the sources that have no name in a wanted language.
    fn names(&mut self, parts: &[PathBuf]) -> Result<Labels> {
        let Filters { languages: wanted, sources: kept, excluded_sources, nlp_view, .. } = self.filters;
        let mut languages = Labels::default();
        let mut sources = Labels::default();
        let mut native = Labels::default();
        for_each_row::<18>(parts, |row, _| {
            let [cui, language, status, _, form, _, is_preferred, ..] = row;
            let [.., source, term_type, code, name, _, suppress, views] = row;
            languages.add(language);
            sources.add(source);
            self.codes(cui, source, term_type, code)?;
            let any = wanted.is_empty().then_some(usize::from(language != b"ENG"));
            let Some(language) = position(wanted, language).or(any) else { return Ok(()) };
            native.add(source);
            let is_in_view = || text(views).parse::<u64>().is_ok_and(|views| views & METAMAP_NLP_VIEW != 0);
            if name.is_empty() || *nlp_view && !is_in_view() || !self.keeps(source, suppress) {
                return Ok(());
            }
            let flaws = [status != b"P", form != b"PF", is_preferred != b"Y"];
            let rank = flaws.into_iter().fold(language as u64, |rank, flaw| rank << 1 | u64::from(flaw));
            let kind = match (source, term_type) {
                _ if is_suppressed(suppress) => NameKind::Loose,
                (b"HGNC", b"ACR") => NameKind::Symbol,
                (_, b"MH" | b"NM" | b"PN") => NameKind::Preferred,
                _ => NameKind::Exact,
            };
            self.out.push(cui, Fact::name(name, kind, rank))
        })?;
        languages.require(wanted, "language", &parts[0])?;
        sources.require(kept.iter().chain(excluded_sources), "source", &parts[0])?;
        if !self.out.has_names() {
            let cause = match nlp_view {
                true => "no name is in the MetaMap NLP View: MetamorphoSys must fill the CVF column",
                false => "it holds no name of a concept",
            };
            return Err(Error::input(&parts[0], cause));
        }
        Ok(Labels(&sources.0 - &native.0))
    }

    /// Ties a concept to the id that its source gave it. A source that is filtered out gives its ids all the
    /// same, since citations are indexed with them.
    fn codes(&mut self, cui: &[u8], source: &[u8], term_type: &[u8], code: &[u8]) -> Result<()> {
        let (prefix, link) = match (source, term_type) {
            _ if code.is_empty() || code == b"NOCODE" => return Ok(()),
            (b"MSH", b"MH" | b"NM") => (MESH, Link::Same),
            // An entry term may be a concept of its own, narrower than its heading.
            (b"MSH", _) => (MESH, Link::Loose),
            (b"HGNC" | b"HPO" | b"GO", b"PT") => ("", Link::Same),
            _ => return Ok(()),
        };
        self.out.push(cui, Fact::link(&[prefix.as_bytes(), code].concat(), link))
    }

    fn types(&mut self, parts: &[PathBuf]) -> Result<()> {
        // Finding a type by its identifier is slow, and there are few.
        let mut known = std::collections::BTreeMap::<Vec<u8>, &str>::new();
        for_each_row::<6>(parts, |[cui, tui, ..], fault| {
            if tui.is_empty() {
                return Err(fault("the row has no semantic type"));
            }
            if !known.contains_key(tui) {
                known.insert(tui.into(), type_name(&text(tui)).map_err(|cause| fault(&cause))?);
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
        for_each_row::<16>(parts, |[cui, _, _, rel, other, .., source, _, _, _, suppress, _], _| {
            let kind = Relation::from_rel(rel).filter(|_| cui != other && self.keeps(source, suppress));
            kind.map_or(Ok(()), |kind| self.out.relation(cui, kind, other))
        })
    }

    fn finish(self) -> Result<Facts> {
        let sources = self.sources.0.iter().map(|source| text(source).into()).collect();
        Ok((self.out.finish()?, sources))
    }
}

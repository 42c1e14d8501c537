//! PubTator: a title line, an abstract line, and a line for each annotation.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use sensemill_core::{Identity, Result, SemanticType};
use sensemill_mapper::{Candidate, Mention, byte_positions};
use sensemill_vocabulary::ids::{MESH, NCBI_GENE, NCBI_TAXON, is_mesh, is_number};

use super::mapping::{EXPANSION, Mappers, Passages, keep};
use crate::lines::{LineNumbers, last_record, records, report_lines_above};
use crate::{Batch, Chunk, Reader};

/// One document.
#[derive(Debug)]
pub struct Record<'a> {
    /// Mostly a PMID.
    pub id: &'a str,
    /// The title, a blank and the abstract.
    pub passages: Passages,
    /// In the order of the text. Lines for one span give it rival candidates, and a line that names several
    /// concepts at once, as `672;675` does, gives a mention for each.
    pub mentions: Vec<Mention>,
}

/// A line among those of a record, from 0, and what is wrong with it.
type Fault = (u64, String);

/// The id, letter and text of `id|t|text` or `id|a|text`.
fn passage(line: &[u8]) -> Option<(&[u8], u8, &[u8])> {
    let bar = line.iter().position(|byte| b"|\t\n".contains(byte))?;
    match &line[bar..] {
        [b'|', letter @ (b't' | b'a'), b'|', text @ ..] if bar > 0 => Some((&line[..bar], *letter, text)),
        _ => None,
    }
}

/// Whether a line is the first of a record.
pub fn starts_record(line: &[u8]) -> bool {
    matches!(passage(line), Some((_, b't', _)))
}

/// Relations have a word where annotations have their start.
pub(crate) fn is_annotation(line: &[u8]) -> bool {
    let start = line.split(|&byte| byte == b'\t').nth(1);
    passage(line).is_none() && start.is_some_and(|start| start.first().is_some_and(u8::is_ascii_digit))
}

impl<'a> Record<'a> {
    /// Reads the lines from one title to the next, and fails with the first that is wrong.
    pub fn parse(lines: &'a str) -> Result<Self, Fault> {
        let (record, strays) = Self::parse_with_strays(lines)?;
        strays.into_iter().next().map_or(Ok(record), Err)
    }

    /// The record, and the annotations that do not fit its text.
    fn parse_with_strays(lines: &'a str) -> Result<(Self, Vec<Fault>), Fault> {
        let faults =
            |read: &Result<(Self, Vec<Fault>), Fault>| read.as_ref().map_or(usize::MAX, |read| read.1.len());
        let as_written = Self::read(lines.lines());
        if faults(&as_written) == 0 {
            return as_written;
        }
        // Only the offsets can tell whether blanks after the title are the corpus's or an editor's.
        let trimmed = Self::read(lines.lines().map(str::trim_end));
        if faults(&trimmed) < faults(&as_written) { trimmed } else { as_written }
    }

    fn read(lines: impl Iterator<Item = &'a str>) -> Result<(Self, Vec<Fault>), Fault> {
        let mut id = "";
        let mut passages = Passages::default();
        let mut annotations = Vec::new();
        for (number, line) in (0..).zip(lines).filter(|(_, line)| !line.trim().is_empty()) {
            let owner = line.split(['|', '\t']).next().unwrap_or_default().trim();
            if passages.starts.is_empty() {
                id = owner;
            }
            match passage(line.as_bytes()) {
                _ if owner != id => {
                    return Err((number, format!("the line does not start with the id {id:.40}")));
                }
                Some((_, _, text)) => passages.start().push_str(&line[line.len() - text.len()..]),
                None if is_annotation(line.as_bytes()) => annotations.push((number, line)),
                None if line.contains('\t') => {}
                None => return Err((number, "an annotation's fields must be parted by tabs".into())),
            }
        }
        let positions = byte_positions(&passages.text);
        let mut mentions = BTreeMap::<_, Mention>::new();
        let mut strays = Vec::new();
        for &(number, line) in &annotations {
            match read_annotation(line, &passages.text, &positions) {
                Ok(read) => {
                    for (rank, mut mention) in read.into_iter().enumerate() {
                        let known = mentions.entry((mention.place.start, mention.place.end, rank));
                        known.and_modify(|known| add_candidates(known, &mut mention)).or_insert(mention);
                    }
                }
                Err(cause) => strays.push((number, cause)),
            }
        }
        // When most of them miss, it is the text that is wrong.
        if strays.len() > 1 && 2 * strays.len() > annotations.len() {
            return Err(strays.swap_remove(0));
        }
        Ok((Self { id, passages, mentions: mentions.into_values().collect() }, strays))
    }
}

/// Lines for one span give it rival concepts, or more types for one concept.
fn add_candidates(known: &mut Mention, more: &mut Mention) {
    for candidate in more.candidates.drain(..) {
        match known.candidates.last_mut().filter(|last| last.cui == candidate.cui) {
            Some(last) => last.types.extend(candidate.types),
            None => known.candidates.push(candidate),
        }
    }
}

/// `id TAB start TAB end TAB text TAB types TAB concepts`.
fn read_annotation(
    line: &str,
    text: &str,
    positions: impl Fn(Range<usize>) -> Option<Range<usize>>,
) -> Result<Vec<Mention>, String> {
    let mut fields = line.split('\t').map(str::trim).skip(1);
    let [start, end, written, types, concepts] = std::array::from_fn(|_| fields.next().unwrap_or_default());
    let fault = |cause: &str| format!("the annotation at {start:.20}..{end:.20} {cause}");
    let place = start.parse().ok().zip(end.parse().ok()).and_then(|(start, end)| positions(start..end));
    let mention =
        Mention { place: place.ok_or_else(|| fault("is not within the text"))?, candidates: vec![] };
    if let Some(cause) = mention.fault(text) {
        return Err(fault(cause));
    }
    let found = &text[mention.place.clone()];
    if !reads_alike(found, written) {
        return Err(fault(&format!("is {written:.60} but the text there is {found:.60}")));
    }
    at_once(mention.place, types, concepts)
}

/// Corpora respell quotation marks and Greek letters in one place and not the other.
pub(super) fn reads_alike(one: &str, other: &str) -> bool {
    one.bytes().filter(u8::is_ascii_alphanumeric).eq(other.bytes().filter(u8::is_ascii_alphanumeric))
}

/// The mentions that an annotation's two fields make, here or in BioC: one for each concept that it means at once.
pub(super) fn at_once(place: Range<usize>, kind: &str, concepts: &str) -> Result<Vec<Mention>, String> {
    let types = SemanticType::find(kind).map_or_else(
        || kind.split(',').map(str::trim).filter(|name| !name.is_empty()).map(SemanticType::new).collect(),
        |whole| Ok(vec![whole]),
    );
    let types: Vec<_> = types.map_err(|cause| cause.to_string())?;
    let candidate = |cui| Candidate { types: types.clone(), ..Candidate::new(cui) };
    let mention = |rivals: Vec<String>| Mention {
        place: place.clone(),
        candidates: rivals.into_iter().map(candidate).collect(),
    };
    let groups = concept_groups(kind, concepts);
    Ok(if groups.is_empty() { vec![mention(Vec::new())] } else { groups.into_iter().map(mention).collect() })
}

/// The concepts that an annotation of this kind means at once, each as a list of rivals.
fn concept_groups(kind: &str, concepts: &str) -> Vec<Vec<String>> {
    // A variant's id has bars and semicolons of its own.
    let is_variant =
        ["Mutation", "SNP", "Variant", "AcidChange", "Allele"].iter().any(|part| kind.contains(part))
            || concepts.starts_with("tmVar:");
    let parts_concepts = |c| match c {
        ';' | ',' => !is_variant,
        // The corpora of chemicals and diseases write "ovarian and breast cancer" with a bar.
        '|' => kind == "Chemical" || kind.contains("Disease") && !kind.contains(' '),
        _ => false,
    };
    let rivals = |group: &str| -> Vec<_> {
        let ids = group.split(|c| c == '|' && !is_variant).map(str::trim);
        ids.filter(|id| !["", "-", "-1"].contains(id)).map(|id| full_id(kind, id)).collect()
    };
    concepts.split(parts_concepts).map(rivals).filter(|rivals| !rivals.is_empty()).collect()
}

/// PubTator leaves out the source of an id where the kind implies it, and gene 10090 is not species 10090.
fn full_id(kind: &str, id: &str) -> String {
    // GNormPlus adds a gene's species, as in `22059(Tax:10090)`, and marks an inferred species with a star.
    let number = id.trim_start_matches('*').split('(').next().unwrap_or_default();
    match kind {
        "Gene" | "GeneOrGeneProduct" | "FamilyName" if is_number(number) => format!("{NCBI_GENE}{number}"),
        "Species" | "OrganismTaxon" | "Strain" | "Genus" if is_number(number) => {
            format!("{NCBI_TAXON}{number}")
        }
        _ if is_mesh(id) && (kind.contains("Chemical") || kind.contains("Disease")) => format!("{MESH}{id}"),
        _ => id.trim_prefix("UMLS:").into(),
    }
}

pub(crate) struct PubTatorReader(pub(crate) Arc<Mappers>);

impl Reader for PubTatorReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        last_record(bytes, starts_record)
    }

    fn expansion(&self) -> usize {
        EXPANSION
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let mut numbers = LineNumbers::new(chunk);
        report_lines_above(chunk, starts_record, batch);
        self.0.with(|mapper| {
            for place in records(chunk.bytes(), starts_record) {
                match Record::parse_with_strays(&sensemill_disk::bytes::text(&chunk.bytes()[place.clone()])) {
                    Ok((Record { id, passages, mentions }, strays)) => {
                        let is_annotated = !mentions.is_empty() || !strays.is_empty();
                        keep(
                            batch,
                            mapper,
                            Identity::Named(id),
                            &passages,
                            is_annotated.then_some(&mentions),
                        )?;
                        for (line, cause) in strays {
                            batch.reject_line(numbers.at(place.start) + line, cause);
                        }
                    }
                    Err((line, cause)) => batch.reject(numbers.at(place.start) + line, place.len(), cause),
                }
            }
            Ok(())
        })
    }
}

//! The coverage paper's clinical trials: a list of labels, a file for each trial and one for each sense.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::folder_of;
use sensemill_disk::input::for_each_line;
use sensemill_mapper::{Candidate, Mention};
use sensemill_vocabulary::Vocabulary;

use super::collector::{Answer, Collector, Labelled};
use super::files::{files_under, name_of};
use super::instance::Text;
use super::left_out::Place;

/// `trial TAB term TAB SenseN`, under a header.
pub(super) const LIST: &str = "benchmark_myT_WSD.txt";

/// For each term, its CUIs by sense number.
type Senses = BTreeMap<String, BTreeMap<u32, String>>;

/// Gives the set's definitions as a vocabulary.
pub(super) fn read(list: &Path, set: &mut Collector) -> Result<Vocabulary> {
    let files = files_under(folder_of(list))?;
    let (senses, definitions) = read_definitions(folder_of(list), &files)?;
    let trial_of = |file| Some((name_of(file).strip_suffix(".txt")?.rsplit('_').next()?, file));
    let trials: BTreeMap<_, _> = files.iter().map(PathBuf::as_path).filter_map(trial_of).collect();
    for_each_line(list, |number, line| {
        let place = Place(list, number);
        let fields: Vec<_> = line.split(['\t', ',', ';', ' ']).filter(|field| !field.is_empty()).collect();
        let (id, term, label) = match fields[..] {
            [] => return Ok(()),
            [first, ..] if first.eq_ignore_ascii_case("ID_study") => return Ok(()),
            [id, term, label] => (id, canonical(term), sense_number(label)),
            _ => ("", String::new(), None),
        };
        let sense =
            senses.get(&term).zip(label).and_then(|(senses, label)| Some((senses, senses.get(&label)?)));
        match (trials.get(id), sense) {
            _ if label.is_none() => {
                set.ledger.fault(place, "expected a trial, a term and a label such as Sense2")
            }
            (None, _) => set.ledger.fault(place, "the trial has no file"),
            (_, None) => set.ledger.fault(place, "the sense has no definition file"),
            (Some(file), Some((senses, cui))) => {
                // No use of the term is marked, so the term heads its trial and is the mention.
                let heading = if term == "BCC" { "basal cell carcinoma BCC" } else { &term };
                let candidates = senses.values().map(Candidate::new).collect();
                let mention = Mention { place: 0..heading.len(), candidates };
                let text = Text {
                    id: id.into(),
                    text: format!("{heading}\n\n{}", read_text(file)?),
                    breaks: Vec::new(),
                };
                set.add(place, text, [Labelled { term, mention, answer: Answer::Concept(cui.clone()) }])?;
            }
        }
        Ok(())
    })?;
    Ok(definitions)
}

/// The set spells two of its terms in two ways.
fn canonical(term: &str) -> String {
    match term.to_uppercase().as_str() {
        "BBC" => "BCC".into(),
        "ALBUMIN" | "ALBUMINE" => "albumin".into(),
        other => other.into(),
    }
}

/// From `Sense6`, `Sense6_C0948089.txt` or `Sense_1C0201838.txt`.
fn sense_number(name: &str) -> Option<u32> {
    let name = name.to_lowercase();
    name.strip_prefix("sense")?
        .trim_start_matches('_')
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

fn read_definitions(root: &Path, files: &[PathBuf]) -> Result<(Senses, Vocabulary)> {
    let table = tempfile::NamedTempFile::new().cannot("write in", &std::env::temp_dir())?;
    let mut senses = Senses::new();
    let mut rows = csv::Writer::from_writer(table.as_file());
    let mut write = |row: [&str; 4]| rows.write_record(row).map_err(Into::into).cannot("write", table.path());
    write(["cui", "name", "type", "definition"])?;
    for file in files {
        let name = name_of(file).trim_end_matches(".txt");
        let Some((number, cui)) = sense_number(name).zip(name.rfind('C').map(|at| &name[at..])) else {
            continue;
        };
        let term = canonical(name_of(folder_of(file)));
        write([cui, &format!("{term} {number}"), "", &read_text(file)?])?;
        senses.entry(term).or_default().insert(number, cui.into());
    }
    if senses.is_empty() {
        return Err(Error::input(root, "the clinical-trial set needs its Definitions folder"));
    }
    rows.flush().cannot("write", table.path())?;
    Ok((senses, Vocabulary::open(table.path())?))
}

fn read_text(file: &Path) -> Result<String> {
    let mut text = String::new();
    for_each_line(file, |_, line| {
        text.extend([line, "\n"]);
        Ok(())
    })?;
    Ok(text)
}

//! NLM WSD: for each term a `_set` file of records, and a `.choices` file of senses with their types.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use sensemill_core::{Error, Result, SemanticType};
use sensemill_disk::folder_of;
use sensemill_disk::input::for_each_line;
use sensemill_mapper::{Candidate, Mention};

use super::collector::{Answer, Collector, Labelled, label_index};
use super::files::name_of;
use super::instance::Text;
use super::left_out::Place;
use super::options::GoldOptions;

/// Fan and Friedman drop these, because their senses share a type.
const DROPPED: [&str; 4] = ["cold", "man", "sex", "weight"];

/// Senses by the index of their label. Labels may have gaps.
type Choices = BTreeMap<usize, Candidate>;

/// The term whose records are in this file, `<term>/<term>_set`.
pub(super) fn term_of(file: &Path) -> Option<&str> {
    name_of(file).strip_suffix("_set").filter(|term| term.eq_ignore_ascii_case(name_of(folder_of(file))))
}

pub(super) fn read(root: &Path, files: &[PathBuf], options: GoldOptions, set: &mut Collector) -> Result<()> {
    // A full download also has these files in other layouts, under other folders.
    let is_basic = |file: &&PathBuf| name_of(folder_of(folder_of(file))) == "Basic_Reviewed_Results";
    let has_basic = files.iter().any(|file| is_basic(&file));
    let mut sets = BTreeMap::new();
    for file in files.iter().filter(|file| !has_basic || is_basic(file)) {
        sets.extend(term_of(file).map(|term| (term, file)));
    }
    if !files.iter().any(|file| name_of(file).ends_with(".choices")) {
        return Err(Error::input(root, "NLM WSD needs its <term>.choices files, anywhere under this folder"));
    }
    for (term, file) in sets {
        let choices = best_choices(term, files, set)?;
        for (line, record) in records(file)? {
            let place = Place(file, line);
            let label = header(&record[0]).map(|(_, label)| label);
            if label.is_some_and(is_none) && !options.keep_none {
                set.ledger.by_rule(place, "the label is None; see --keep-none");
            } else if !options.all_terms && DROPPED.contains(&term) {
                set.ledger.by_rule(place, "Fan and Friedman drop cold, man, sex and weight; see --all-terms");
            } else {
                match parse_record(term, &record, &choices) {
                    Ok((text, labelled)) => set.add(place, text, [labelled])?,
                    Err(fault) => set.ledger.fault(place, fault),
                }
            }
        }
    }
    Ok(())
}

/// Of several copies, the one that gives most CUIs, and then the last by name, which is the latest year.
fn best_choices(term: &str, files: &[PathBuf], set: &mut Collector) -> Result<Choices> {
    let name = format!("{term}.choices");
    let mut copies = Vec::new();
    for file in files.iter().filter(|file| name_of(file).eq_ignore_ascii_case(&name)) {
        let mut choices = Choices::new();
        for_each_line(file, |number, line| {
            match parse_choice(term, line) {
                Some((index, mut candidate)) => {
                    // Senses that nothing else tells apart must still tie, and not merge.
                    if choices.iter().any(|(&other, same)| other != index && *same == candidate) {
                        candidate.name += &format!(" {}", index + 1);
                    }
                    choices.insert(index, candidate);
                }
                None if line.trim().is_empty() || line.trim().to_lowercase().starts_with("none") => {}
                None => set.ledger.fault(Place(file, number), "expected a sense: Mn|name|types|CUI"),
            }
            Ok(())
        })?;
        copies.push(choices);
    }
    let with_cui = |choices: &Choices| choices.values().filter(|sense| !sense.cui.starts_with(term)).count();
    Ok(copies.into_iter().max_by_key(|choices| (choices.len(), with_cui(choices))).unwrap_or_default())
}

/// `Mn|name <k> (preferred name)|abbr, Type name[; abbr, Type name]|CUI`. With no CUI, it is `term.Mn`.
fn parse_choice(term: &str, line: &str) -> Option<(usize, Candidate)> {
    let mut fields = line.split('|').map(str::trim);
    let index = label_index(fields.next()?)?;
    let name = fields.next()?;
    let abbreviations = fields.next()?.split(';').filter_map(|one| Some(one.split(',').next()?.trim()));
    let types = abbreviations.filter(|one| !one.is_empty()).filter_map(|one| SemanticType::new(one).ok());
    let cui = fields.next().filter(|cui| cui.contains(|c: char| c.is_ascii_digit()));
    let cui = cui.map_or_else(|| format!("{term}.M{}", index + 1), String::from);
    Some((index, Candidate { cui, name: preferred_name(name), types: types.collect() }))
}

fn preferred_name(field: &str) -> String {
    let after_number = field.split_once('>').map_or(field, |(_, rest)| rest).trim();
    let name = match after_number.split_once('(') {
        Some((_, bracketed)) if after_number.ends_with(')') => &bracketed[..bracketed.len() - 1],
        _ => field,
    };
    name.split('<').next().unwrap_or_default().trim().into()
}

/// The lines of each record, after the number of its first. A record starts at its header, so a missing or
/// extra empty line costs nothing.
fn records(file: &Path) -> Result<Vec<(u64, Vec<String>)>> {
    let mut records: Vec<(u64, Vec<String>)> = Vec::new();
    let mut follows_gap = true;
    for_each_line(file, |number, line| {
        if !line.trim().is_empty() {
            let ends_record =
                |lines: &[String]| follows_gap && lines.len() > 3 && is_offsets(&lines[lines.len() - 1]);
            match records.last_mut() {
                Some((_, lines)) if header(line).is_none() && !ends_record(lines) => lines.push(line.into()),
                _ => records.push((number, vec![line.into()])),
            }
        }
        follows_gap = line.trim().is_empty();
        Ok(())
    })?;
    Ok(records)
}

/// `n|PMID.ti-or-ab.sentence|label`
fn header(line: &str) -> Option<(&str, &str)> {
    let mut fields = line.split('|').map(str::trim);
    fields.next()?.parse::<u32>().ok()?;
    fields.next().filter(|utterance| utterance.contains('.')).zip(fields.next())
}

/// `term|form|phraseStart|phraseEnd|start|end|phrase|`, with `end` inclusive.
fn offsets(line: &str) -> Option<(&str, Range<usize>)> {
    let mut fields = line.split('|').map(str::trim);
    let form = fields.nth(1)?;
    let start = fields.nth(2)?.parse().ok()?;
    Some((form, start..fields.next()?.parse::<usize>().ok()?.checked_add(1)?))
}

fn is_none(label: &str) -> bool {
    label.eq_ignore_ascii_case("none")
}

fn is_offsets(line: &str) -> bool {
    offsets(line).is_some()
}

fn parse_record(term: &str, lines: &[String], choices: &Choices) -> Result<(Text, Labelled), &'static str> {
    let (utterance, label) = header(&lines[0]).ok_or("expected a header: n|PMID.ti-or-ab.sentence|label")?;
    let [_, sentence, target, citation @ ..] = lines else { return Err("the record is cut short") };
    let (form, given) =
        offsets(target).ok_or("expected term|form|phraseStart|phraseEnd|start|end|phrase|")?;
    let target = locate(sentence, form, given).ok_or("the target is not in its sentence")?;
    let answer = match label_index(label).and_then(|label| choices.keys().position(|&index| index == label)) {
        Some(index) => Answer::Index(index),
        None if is_none(label) && !choices.is_empty() => Answer::NoneOfThese,
        None => return Err("the label is not in the term's .choices file"),
    };

    let field = |tag: &str| {
        let value = |line: &'_ String| {
            Some(line.strip_prefix(tag)?.trim_start().strip_prefix('-')?.trim().to_owned())
        };
        citation.iter().find_map(value).unwrap_or_default()
    };
    let title = field("TI");
    let mut text = format!("{title} {}", field("AB"));
    // The citation's own offsets count its tags, so the sentence is found by its text instead.
    let from = if utterance.contains(".ab") { title.len() } else { 0 };
    let margin = (sentence.len() - sentence.trim_start().len()).min(target.start);
    let sentence = &sentence[margin..sentence.trim_end().len().max(target.end)];
    let found = text[from..].find(sentence).map(|at| from + at).or_else(|| text.find(sentence));
    let start = found.unwrap_or_else(|| {
        text.extend([" ", sentence]);
        text.len() - sentence.len()
    });
    let mut breaks = vec![title.len(), start, start + sentence.len()];
    breaks.sort_unstable();

    let place = start + target.start - margin..start + target.end - margin;
    let mention = Mention { place, candidates: choices.values().cloned().collect() };
    let id = utterance.split('.').next().unwrap_or_default().into();
    Ok((Text { id, text, breaks }, Labelled { term: term.into(), mention, answer }))
}

/// The given place if the form stands there, else the form's nearest use, else the given place anyway.
fn locate(sentence: &str, form: &str, given: Range<usize>) -> Option<Range<usize>> {
    let lower = sentence.to_ascii_lowercase();
    let form = form.to_ascii_lowercase();
    let written = lower.get(given.clone()).filter(|written| !written.trim().is_empty());
    let is_whole = |written: &&str| {
        let is_in_word = |at: usize| lower.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
        !is_in_word(given.start.wrapping_sub(1)) && !is_in_word(given.end) && written.trim() == *written
    };
    // The text may inflect the form, or put its words in another order.
    let stem = form.split(' ').map(|word| word.get(..3).unwrap_or(word));
    let is_form = |written: &&str| {
        *written == form || is_whole(written) && stem.clone().any(|stem| written.contains(stem))
    };
    if written.filter(is_form).is_some() || form.is_empty() {
        return written.and(Some(given));
    }
    let nearest = lower.match_indices(&form).map(|(at, _)| at).min_by_key(|at| at.abs_diff(given.start));
    nearest.map(|at| at..at + form.len()).or(written.and(Some(given)))
}

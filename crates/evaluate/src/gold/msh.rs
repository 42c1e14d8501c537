//! MSH WSD: a list of terms with their CUIs, and an ARFF file of abstracts for each.

use std::path::Path;

use sensemill_core::Result;
use sensemill_disk::folder_of;
use sensemill_disk::input::for_each_line;
use sensemill_mapper::{Candidate, Mention};

use super::collector::{Answer, Collector, Labelled, label_index};
use super::instance::Text;
use super::left_out::Place;

/// `term TAB CUI TAB CUI…`, where the n-th CUI is label `Mn`.
pub(super) const LIST: &str = "benchmark_mesh.txt";

pub(super) fn read(list: &Path, set: &mut Collector) -> Result<()> {
    for_each_line(list, |number, line| {
        let mut fields = line.split('\t').map(str::trim).filter(|field| !field.is_empty());
        let Some(term) = fields.next() else { return Ok(()) };
        let candidates: Vec<_> = fields.map(Candidate::new).collect();
        let file = folder_of(list).join(format!("{term}_pmids_tagged.arff"));
        if candidates.is_empty() {
            set.ledger.fault(Place(list, number), "expected a term and its CUIs, with tabs between them");
        } else if !file.is_file() {
            set.ledger.fault(Place(list, number), "the term has no <term>_pmids_tagged.arff file");
        } else {
            read_term(&file, term, &candidates, set)?;
        }
        Ok(())
    })
}

fn read_term(file: &Path, term: &str, candidates: &[Candidate], set: &mut Collector) -> Result<()> {
    for_each_line(file, |number, line| {
        let place = Place(file, number);
        let line = line.trim();
        if line.is_empty() || line.starts_with(['@', '%']) {
            return Ok(());
        }
        let Some((id, marked, label)) = split_record(line) else {
            set.ledger.fault(place, "expected PMID,\"text\",Mn");
            return Ok(());
        };
        let Some([before, target, after]) = split_at_marks(marked) else {
            set.ledger.fault(place, "the text has no <e>target</e>");
            return Ok(());
        };
        let start = before.len() + target.len() - target.trim_start().len();
        let mention = Mention { place: start..start + target.trim().len(), candidates: candidates.to_vec() };
        let text = before + &target + &after;
        let text = Text { id: id.into(), breaks: title_end(&text).into_iter().collect(), text };
        set.add(place, text, [Labelled { term: term.into(), mention, answer: Answer::Index(label) }])
    })
}

/// An ARFF reader would take a backslash for an escape, and here it is literal.
fn split_record(line: &str) -> Option<(&str, &str, usize)> {
    let (id, rest) = line.split_once(',')?;
    let (quoted, label) = rest.rsplit_once(',')?;
    Some((id.trim(), quoted.trim().strip_circumfix('"', '"')?, label_index(label)?))
}

fn split_at_marks(marked: &str) -> Option<[String; 3]> {
    let (before, rest) = marked.split_once("<e>")?;
    let (target, after) = rest.split_once("</e>")?;
    let replacements = [("<e>", ""), ("</e>", ""), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    let plain =
        |part: &str| replacements.iter().fold(part.to_owned(), |part, (from, to)| part.replace(from, to));
    Some([before, target, after].map(plain))
}

/// Title and abstract are joined with no blank: the first stop that touches a capital, unless it stands
/// between initials as in "U.S.".
fn title_end(text: &str) -> Option<usize> {
    let is_seam = |bytes: &[u8]| {
        let is_initial = !bytes[0].is_ascii_alphanumeric() && bytes[1].is_ascii_alphabetic();
        let starts_word = bytes[4].is_ascii_alphanumeric();
        b".?!".contains(&bytes[2]) && bytes[3].is_ascii_uppercase() && (!is_initial || starts_word)
    };
    text.as_bytes().windows(5).position(is_seam).map(|at| at + 3)
}

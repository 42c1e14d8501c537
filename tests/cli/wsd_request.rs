//! MetaMap sends its sentence with the short forms expanded, and the citation as it was written.

use sensemill_parse::wsd::RequestReader;

const CITATION: &str = "A heart attack (HA) hurts. IL-2 (interleukin 2) rose.\nCold  after\nHA. Severe HA (SHA) kills. \
                        SHA and IL-2. Cold after heart attack (HA).";
const SHORT_FORMS: [[&str; 2]; 3] = [["HA", "heart attack"], ["IL-2", "interleukin 2"], ["SHA", "Severe HA"]];

#[test]
fn an_expanded_sentence_is_found_and_so_counts_once() {
    let forms =
        SHORT_FORMS.map(|[short, long]| format!(r#"<aa_data aa="{short}" expansion="{long}"/>"#)).concat();
    let all_words: Vec<_> = sensemill_core::words(CITATION).map(|word| &CITATION[word]).collect();
    for sentence in [
        "A heart attack hurts.",
        "interleukin 2 rose.",
        "Cold after heart attack.",
        "Severe heart attack kills.",
        "Severe heart attack and interleukin 2.",
        "SHA and IL-2.",
    ] {
        let request = format!(
            r#"<machine_output><citation>{CITATION}</citation><aas>{forms}</aas>
               <utterance ui="1.tx.1" pos="1" sentence="{sentence}"/></machine_output>"#
        );
        let mut reader = RequestReader::default();
        let document = reader.read(request.as_bytes()).unwrap().document;
        let words: Vec<_> = document.words().iter().map(|word| document.spelling(word)).collect();
        assert_eq!(words, all_words, "{sentence}");
    }
}

#[test]
fn of_a_medline_record_only_the_text_is_read() {
    let citation = "PMID- 1\nTI  - Pus drained.\nAD  - A hospital\n      ward\nAB  - One\n      discharge";
    let request = format!(
        r#"<machine_output><citation>{citation}</citation><utterance ui="1.ab.1" pos="1" sentence="One discharge"/>
           </machine_output>"#
    );
    let mut reader = RequestReader::default();
    let document = reader.read(request.as_bytes()).unwrap().document;
    let words: Vec<_> = document.words().iter().map(|word| document.spelling(word)).collect();
    assert_eq!(words, ["Pus", "drained", "One", "discharge"]);
}

//! MetaMap's XML and JSON.

use crate::{MAPPING, check_chunking, read, refusal};

const XML: [&str; 3] = ["<?xml version=\"1.0\"?>\n<MMOs>\n", "\n", "\n</MMOs>\n"];
const JSON: [&str; 3] = ["metamap --JSONn\n{\"AllDocuments\":[Established connection\n", ",\n", "\n]}\n"];

/// CUI, type, and the first and last word in the match map.
type Ev = (&'static str, &'static str, u32, u32);

const MAPPINGS: [&[Ev]; 2] =
    [&[("C1", "qlco", 1, 1), ("C2", "dsyn", 2, 2)], &[("C1", "qlco", 1, 1), ("C3", "npop", 2, 2)]];
const UNITS: [(&str, &str); 3] = [("det", "A"), ("mod", "bad"), ("head", "cold")];

fn join<T>(items: &[T], separator: &str, write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join(separator)
}

fn mmo(id: usize) -> String {
    let units = join(&UNITS, ",", |(kind, word)| format!("{kind}([inputmatch(['{word}']),tokens([x])])"));
    let ev =
        |(cui, of, from, to): &Ev| format!("ev(-9,'{cui}',m,n,[w],[{of}],[[[{from},{to}],[1,1],0]],no,no)");
    let mappings = join(&MAPPINGS, ",", |evs| format!("map(-9,[{}])", join(evs, ",", ev)));
    format!(
        "utterance('{id}.ti.1',\"A bad cold <&\",20/13,[]).\nphrase(p,[{units}],20/10,[]).\nmappings([{mappings}]).\n'EOU'.\n"
    )
}

fn xml(id: usize) -> String {
    let units = join(&UNITS, "", |(kind, word)| {
        format!("<SyntaxUnit><SyntaxType>{kind}</SyntaxType><InputMatch>{word}</InputMatch></SyntaxUnit>")
    });
    let ev = |(cui, of, from, to): &Ev| {
        format!(
            "<Candidate><CandidateCUI>{cui}</CandidateCUI><SemTypes><SemType>{of}</SemType></SemTypes><MatchMaps>\
             <MatchMap><TextMatchStart>{from}</TextMatchStart><TextMatchEnd>{to}</TextMatchEnd></MatchMap>\
             </MatchMaps></Candidate>"
        )
    };
    let mappings = join(&MAPPINGS, "", |evs| {
        format!("<Mapping><Candidates>{}</Candidates></Mapping>", join(evs, "", ev))
    });
    format!(
        "<MMO><Negations><Negation><StartPos>1</StartPos></Negation></Negations><Utterances><Utterance>\
         <PMID>{id}</PMID><UttSection>ti</UttSection><UttText>A bad cold &lt;&amp;</UttText><UttStartPos>20</UttStartPos><Phrases><Phrase>\
         <SyntaxUnits>{units}</SyntaxUnits><Candidates>{}</Candidates><Mappings>{mappings}</Mappings></Phrase>\
         </Phrases></Utterance></Utterances></MMO>",
        ev(&("C9", "food", 1, 2))
    )
}

fn json(id: usize) -> String {
    let units =
        join(&UNITS, ",", |(kind, word)| format!(r#"{{"SyntaxType":"{kind}","InputMatch":"{word}"}}"#));
    let ev = |(cui, of, from, to): &Ev| {
        let map = format!(r#"{{"TextMatchStart":"{from}","TextMatchEnd":{to}}}"#);
        format!(r#"{{"CandidateCUI":"{cui}","SemTypes":["{of}"],"MatchMaps":[{map}]}}"#)
    };
    let mappings = join(&MAPPINGS, ",", |evs| format!(r#"{{"MappingCandidates":[{}]}}"#, join(evs, ",", ev)));
    let phrase =
        format!(r#"{{"PhraseText":"\"Document\":","SyntaxUnits":[{units}],"Mappings":[{mappings}]}}"#);
    let utterance = format!(
        r#"{{"PMID":"{id}","UttSection":"ti","UttText":"A bad cold <&","UttStartPos":"20","Phrases":[{phrase}]}}"#
    );
    format!(r#"{{"Document" : {{"Utterances":[{utterance}]}}}}"#)
}

pub fn samples() -> [String; 2] {
    let file = |[head, between, tail]: [&str; 3], write: fn(usize) -> String| {
        [head, &write(1), between, &write(2), tail].concat()
    };
    [file(XML, xml), file(JSON, json)]
}

#[test]
fn a_citation_is_the_same_document_as_mmo_xml_or_json() {
    let expected = [1, 2].map(|id| format!("{id}v1: A bad cold 22..25=C1[qlco] 26..30=C2[dsyn]/C3[npop]"));
    assert_eq!(read(&(mmo(1) + &mmo(2))), expected);
    for sample in samples() {
        assert_eq!(read(&sample), expected);
        assert_eq!(read(&sample.repeat(2)), [&expected[..], &expected].concat());
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    for (sample, head) in samples().iter().zip([XML[0], JSON[0]]) {
        for end in head.len()..sample.trim_end().len() {
            assert!(
                refusal(&sample[..end], &MAPPING).contains("the file is truncated"),
                "{}",
                &sample[..end]
            );
        }
    }
}

#[test]
fn a_damaged_citation_costs_only_itself() {
    let [xml, json] = samples();
    for damaged in
        [xml.replacen(">2<", ">9<", 2), xml.replacen("</PMID>", "", 1), json.replacen("[{", "[[", 1)]
    {
        let lines = read(&damaged);
        assert!(
            lines.len() == 2 && lines[0].starts_with("2v1") && lines[1].starts_with("line 3: "),
            "{lines:?}"
        );
    }
}

#[test]
fn large_files_give_every_citation() {
    check_chunking(1600, XML, xml);
    check_chunking(1600, JSON, json);
}

//! What real files hold that a format's plain description leaves out.

use sensemill_core::Document;
use sensemill_parse::{Batch, Chunk, ReadOptions, Source};

use crate::{MAPPING, read, refusal};

fn batch_of(input: &str, options: &ReadOptions, mut batch: Batch) -> (Chunk, Batch) {
    let mut chunk = Chunk::default();
    Source::new("in".as_ref(), input.as_bytes(), options).unwrap().next_chunk(&mut chunk).unwrap();
    chunk.parse(&mut batch).unwrap();
    (chunk, batch)
}

fn ev(cui: &str) -> String {
    format!("ev(-800,'{cui}',m,n,[w],[dsyn],[[[1,1],[1,1],0]],no,no)")
}

fn mmo(options: &str, id: &str, maps: &str) -> String {
    let phrase = "phrase(cold,[head([inputmatch([cold]),tokens([cold])])],0/4,[]).";
    format!(
        "args('metamap',[{options}]).\nutterance('{id}',\"cold\",0/4,[]).\n{phrase}\nmappings([{maps}]).\n'EOU'.\n"
    )
}

#[test]
fn only_the_best_mappings_count() {
    let map = |score: u32, cui: &str| format!("map(-{score},[{}])", ev(cui));
    for maps in
        [[map(1000, "A"), map(1000, "B"), map(99, "C")], [map(700, "C"), map(888, "A"), map(888, "B")]]
    {
        assert_eq!(read(&mmo("", "1.ti.1", &maps.join(","))), ["1v1: cold 0..4=A[dsyn]/B[dsyn]"]);
    }
    for maps in [map(9, "A").replace("-9", "banana"), map(9, "A").replace("-800", "banana")] {
        assert_eq!(read(&mmo("", "1.ti.1", &maps)), ["line 4: a term is malformed or cut short"]);
    }
}

#[test]
fn a_loser_leaves_a_merged_mapping() {
    let merged = |cuis: &[&str]| {
        mmo(
            "conj-[]",
            "1.ti.1",
            &format!("map(-9,[{}])", cuis.iter().map(|cui| ev(cui)).collect::<Vec<_>>().join(",")),
        )
    };
    let mut noting = Batch::default();
    noting.mappings = Some(Default::default());
    let (chunk, batch) = batch_of(&merged(&["A", "B", "C"]), &MAPPING, noting);
    for (winner, cui) in (0..).zip(["A", "B", "C"]) {
        let mut out = Vec::new();
        batch.mappings.as_ref().unwrap().rewrite(chunk.bytes(), |_, _, sense| sense != winner, &mut out);
        assert_eq!(String::from_utf8(out).unwrap(), merged(&[cui]));
    }
}

#[test]
fn free_text_named_after_its_file_has_no_pmid() {
    let record = mmo("infile-'notes/1001'", "1001.tx.1", "");
    assert_eq!(read(&record.repeat(3)), ["1001: cold"; 3]);
}

#[test]
fn metamaps_json_may_hold_raw_tabs_and_line_feeds() {
    let [_, json] = crate::metamap::samples();
    assert_eq!(read(&json.replace("A bad cold", "A\tbad\ncold")), read(&json));
}

#[test]
fn pubtator_ids_name_their_source_and_may_name_several_concepts_at_once() {
    let rows = [
        ("0\t1\ta\tGene\t10090", "0..1=NCBIGene:10090[Gene]"),
        ("0\t1\ta\tSpecies\t10090", "0..1=NCBITaxon:10090[Species]"),
        ("0\t1\ta\tGene\t672;675(Tax:9606)", "0..1=NCBIGene:672[Gene] 0..1=NCBIGene:675[Gene]"),
        ("0\t1\ta\tDisease\tD001943|D010051", "0..1=MESH:D001943[Disease] 0..1=MESH:D010051[Disease]"),
        ("0\t1\ta\tDNAAcidChange\ttmVar:c|SUB|A||G;Group:0", "0..1=tmVar:c|SUB|A||G;Group:0[DNAAcidChange]"),
    ];
    for (annotation, spans) in rows {
        assert_eq!(read(&format!("1|t|a\n1\t{annotation}\n")), [format!("1: a {spans}")]);
    }
}

#[test]
fn a_stray_annotation_costs_only_itself() {
    let input = "5|t|On flu\n5|a|\n5\t7\t18\tNO ABSTRACT\tChemical\t\n5\t3\t6\tflu\tT047\tC1\n";
    assert_eq!(
        read(input),
        ["5: On flu 3..6=C1[dsyn]", "line 3: the annotation at 7..18 is not within the text"]
    );
    let (_, batch) = batch_of(input, &MAPPING, Batch::default());
    assert!(batch.records().rejects.check("in".as_ref(), 1, 0.0).is_ok());
}

fn article(title: &str, rest: &str) -> String {
    let citation = format!("<PMID>2</PMID><Article><ArticleTitle>{title}</ArticleTitle></Article>{rest}");
    format!("<PubmedArticle><MedlineCitation>{citation}</MedlineCitation></PubmedArticle>")
}

#[test]
fn a_lone_article_is_read_and_a_citation_mark_hides_no_word() {
    let title = "A heart attack<sup>3–5,12</sup> at 10<sup>6</sup> m<sup>2</sup> of CO<sub>2</sub> with <sup>18</sup>F";
    assert_eq!(
        read(&article(title, "")),
        ["2v1: A heart attack at 106 m2 of CO2 with 18F 2..14=attack[dsyn] 34..37=gas[inch]"]
    );
}

#[test]
fn a_bibliography_is_not_prose() {
    assert!(refusal("TY  - JOUR\nAB  - She caught a cold.\nER  - \n", &MAPPING).contains("this is RIS"));
}

#[test]
fn headings_and_substances_are_kept() {
    let indexing = |input: &str| {
        let mut source = Source::new("in".as_ref(), input.as_bytes(), &MAPPING).unwrap();
        let mut chunk = Chunk::default();
        let mut batch = Batch::default();
        source.next_chunk(&mut chunk).and_then(|_| chunk.parse(&mut batch)).unwrap();
        batch.documents().iter().flat_map(Document::indexing).map(String::from).collect::<Vec<_>>()
    };
    let lists = "<ChemicalList><NameOfSubstance UI=\"C000001\">X</NameOfSubstance><NameOfSubstance UI=\"D003139\">Y</NameOfSubstance>\
                 </ChemicalList><DescriptorName MajorTopicYN=\"N\" UI=\"D003139\">Y</DescriptorName>\
                 <QualifierName UI=\"Q000188\">therapy</QualifierName><DescriptorName>Heart Attack</DescriptorName>";
    assert_eq!(indexing(&article("A cold.", lists)), ["MESH:D003139", "attack", "MESH:C000001"]);
    let medline = "PMID- 2\nTI  - A cold.\nRN  - 124-38-9 (CO2)\nMH  - *Heart\n      Attack/therapy\nMH  - Cold\nMH  - Other\n";
    assert_eq!(indexing(medline), ["attack", "gas"]);
}

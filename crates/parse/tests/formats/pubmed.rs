//! PubMed XML.

use std::path::PathBuf;

use sensemill_parse::order_pubmed_files;

use crate::{MAPPING, check_chunking, read, refusal};

pub const SAMPLE: &str = r#"<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed_250101.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation Status="MEDLINE"><PMID Version="2">7</PMID>
 <Article><Journal><Title>Lancet</Title></Journal><ArticleTitle>A <i>cold</i> &amp; CO<sub>2</sub></ArticleTitle>
  <Abstract><AbstractText Label="AIM">Caf&#xE9; <![CDATA[<MedlineCitation> heart]]></AbstractText><AbstractText/>
   <AbstractText>attack <mml:math><mml:mi>x</mml:mi><mml:annotation>\mathit x</mml:annotation></mml:math></AbstractText>
   <CopyrightInformation>Elsevier</CopyrightInformation></Abstract></Article>
 <CommentsCorrectionsList><CommentsCorrections><PMID Version="1">99</PMID></CommentsCorrections></CommentsCorrectionsList>
 <OtherAbstract Language="fre"><AbstractText>Rhume</AbstractText></OtherAbstract>
</MedlineCitation><PubmedData><ReferenceList/></PubmedData></PubmedArticle>
<!-- <MedlineCitation><PMID>98</PMID></MedlineCitation> -->
<PubmedArticle><MedlineCitation><PMID>8</PMID><Article><ArticleTitle/></Article></MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID Version="1">9</PMID><Book><BookTitle>Genes</BookTitle></Book>
 <Abstract><AbstractText>A book.</AbstractText></Abstract></BookDocument></PubmedBookArticle>
<DeleteCitation><PMID Version="1">5</PMID><PMID Version="3">6</PMID></DeleteCitation>
</PubmedArticleSet>
"#;

#[test]
fn titles_abstracts_versions_and_deletions_are_read() {
    let first = "7v2: A cold CO2 | Café MedlineCitation heart | attack x 2..6=illness[dsyn]/weather[npop] 9..12=gas[inch]";
    let expected = [first, "8v1: ", "9v1: Genes | A book", "delete 5v1", "delete 6v3"];
    assert_eq!(read(SAMPLE), expected);
    assert_eq!(read(&format!("\u{FEFF}\r\n{}", SAMPLE.replace('\n', "\r\n"))), expected);
    assert!(read("<PubmedArticleSet/>").is_empty());
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let root = SAMPLE.find("<PubmedArticle>").unwrap();
    for end in root..SAMPLE.trim_end().len() {
        assert!(refusal(&SAMPLE[..end], &MAPPING).contains("the file is truncated"), "{end}");
    }
}

#[test]
fn a_damaged_citation_is_left_out_but_a_damaged_deletion_fails_the_file() {
    for (from, to, cause) in [
        ("</i>", "</b>", "expected `</i>`"),
        (">7<", ">seven<", "\"seven\" is not a PMID"),
        ("</MedlineCitation><PubmedData>", "", "lacks its start or end tag"),
    ] {
        let lines = read(&SAMPLE.replace(from, to));
        assert!(
            lines.len() == 5 && lines[4].starts_with("line 4: ") && lines[4].contains(cause),
            "{lines:?}"
        );
    }
    assert_eq!(refusal(&SAMPLE.replace(">5<", ">five<"), &MAPPING), "in:16: \"five\" is not a PMID");
}

#[test]
fn entities_that_a_file_declares_are_never_expanded() {
    let declared = r#"[<!ENTITY a "cold cold"><!ENTITY b "&a;&a;">]>"#;
    let input = SAMPLE.replace(".dtd\">", &format!(".dtd\" {declared}")).replace("&amp;", "&b;");
    assert_eq!(read(&input).last().unwrap(), "line 4: the entity &b; is not one of XML's own");
}

#[test]
fn a_large_file_of_the_older_layout_gives_every_citation() {
    check_chunking(700, ["<MedlineCitationSet>", "\n", "</MedlineCitationSet>"], |n| {
        let title = format!("<ArticleTitle>{}</ArticleTitle>", "A cold. ".repeat(n % 9));
        format!(
            "<MedlineCitation><PMID>{n}</PMID><Article>{title}</Article>{}</MedlineCitation>",
            "<a/>".repeat(n + 50)
        )
    });
}

#[test]
fn numbered_files_are_put_in_order_and_a_gap_is_refused() {
    let order = |names: &str| {
        let mut paths: Vec<PathBuf> = names.split(' ').map(|name| format!("{name}.xml.gz").into()).collect();
        order_pubmed_files(&mut paths, |path| path).map_err(|error| error.to_string())?;
        let names: Vec<_> =
            paths.iter().map(|path| path.display().to_string().replace(".xml.gz", "")).collect();
        Ok::<_, String>(names.join(" "))
    };
    assert_eq!(
        order("a/pubmed25n0003 mine b/pubmed25n0002").unwrap(),
        "b/pubmed25n0002 mine a/pubmed25n0003"
    );
    assert_eq!(order("pubmed21n1298 medline16n0902").unwrap(), "medline16n0902 pubmed21n1298");
    assert!(order("pubmed26n0001 pubmed25n1500").unwrap_err().contains("starts a new baseline"));
    assert!(order("pubmed25n0001 pubmed25n0003").unwrap_err().contains("file 25n0002 is missing"));
}

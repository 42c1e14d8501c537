//! Text in, spans out.

use std::sync::LazyLock;

use sensemill_core::{Document, SemanticType};
use sensemill_mapper::{Candidate, Mapper, Mention, byte_positions};
use sensemill_vocabulary::Vocabulary;

const NAMES: &[(&str, &[&str])] = &[
    ("cold-illness", &["Common Cold", "cold"]),
    ("cold-weather", &["Cold <2>"]),
    ("copd", &["COLD", "chronic obstructive lung disease"]),
    ("aids", &["AIDS"]),
    ("aid", &["aids"]),
    ("ultrasound", &["US", "ultrasonography"]),
    ("usa", &["US"]),
    ("acs", &["ACS", "acute coronary syndrome"]),
    ("society", &["ACS"]),
    ("alopecia", &["Alopecia Areata"]),
    ("areata", &["areata"]),
    ("heart", &["heart"]),
    ("infarct", &["HEART ATTACK"]),
    ("cat", &["cat"]),
    ("nitric-oxide", &["NO"]),
    ("junk", &["no", "or", "A", "2", "0.5", "In", "of the", "He", "T"]),
    ("calcium", &["Ca"]),
    ("vitamin-a", &["Vitamin A"]),
    ("tgf", &["TGF-beta", "transforming growth factor beta"]),
    ("sjogren", &["Sjogren's Syndrome"]),
    ("belly", &["Pain, Abdominal"]),
    ("nurse", &["Nurses"]),
    ("nursing", &["Nursing"]),
    ("trial", &["RCT"]),
    ("long", &["one fish two fish red fish"]),
];

fn vocabulary_of(rows: impl Iterator<Item = (String, String)>) -> Vocabulary {
    let rows: String = rows.map(|(cui, name)| format!("{cui}\t{name}\tdsyn\n")).collect();
    let table = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&table, rows).unwrap();
    Vocabulary::open(table.path()).unwrap()
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    vocabulary_of(
        NAMES.iter().flat_map(|&(cui, names)| names.iter().map(move |&name| (cui.into(), name.into()))),
    )
});

fn mapped(mapper: &mut Mapper, text: &str, mentions: &[Mention]) -> Document {
    let mut document = Document::default();
    document.push_text(text);
    mapper.map(&mut document, &[], mentions).unwrap();
    document
}

fn describe(document: &Document) -> String {
    let spans = document.spans().iter().map(|span| {
        let cuis: Vec<_> = document.senses(span).map(|sense| sense.cui).collect();
        assert_eq!(span.is_unambiguous, cuis.len() == 1);
        format!("{}={}", &document.text()[document.place(span)], cuis.join("/"))
    });
    spans.collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(describe(&mapped(&mut Mapper::new(Some(&VOCABULARY)), text, &[])), expected);
}

#[test]
fn the_longest_name_wins_whatever_its_case_and_inflection() {
    check("Colds and common colds.", "Colds=cold-illness/cold-weather; common colds=cold-illness");
    check("Two heart-attacks, one heart. Attack!", "heart-attacks=infarct; heart=heart");
    check("The heart, attack or not.", "heart=heart");
    check("One fish two fish red fish, one fish two fish.", "One fish two fish red fish=long");
    check("A nurse likes nursing.", "nurse=nurse; nursing=nursing");
    check("TGF-β in Sjögren’s syndrome", "TGF-β=tgf; Sjögren’s syndrome=sjogren");
}

#[test]
fn short_forms_keep_their_case() {
    check("AIDS aids us in the US, Aids too.", "AIDS=aids; aids=aid; US=ultrasound/usa; Aids=aid");
    check("A CAT scan of the HEART for COLD in two RCTs, not an rct", "HEART=heart; COLD=copd; RCTs=trial");
    check("Ca, CA or ca; vitamin A gives the vitamin a name", "Ca=calcium; vitamin A=vitamin-a");
    check("NO CAT HAS HEART ATTACKS OR AIDS.", "CAT=cat; HEART ATTACKS=infarct; AIDS=aid/aids");
}

#[test]
fn stop_words_letters_and_numbers_name_nothing() {
    check("In 2 of the A or T cells, no 0.5. He made NO.", "NO=nitric-oxide");
}

#[test]
fn an_inverted_name_matches_either_way_but_not_across_a_list() {
    check(
        "Abdominal pain; pain, abdominal; pain, abdominal cramps",
        "Abdominal pain=belly; pain, abdominal=belly",
    );
}

#[test]
fn a_defined_short_form_has_that_meaning_throughout_its_document() {
    check("ACS. An acute coronary syndrome (ACS).", "ACS=acs; acute coronary syndrome=acs; ACS=acs");
    check("ACS (acute coronary syndrome)", "ACS=acs; acute coronary syndrome=acs");
    check("In alopecia areata (AA; n = 3), AAs", "alopecia areata=alopecia; AA=alopecia; AAs=alopecia");
    check("By ultrasonography (US). US", "ultrasonography=ultrasound; US=ultrasound; US=ultrasound");
    check("The abdominal compartment state (ACS). ACS", "");
    check("Some patients (ACS)", "ACS=acs/society");

    let mut mapper = Mapper::new(Some(&VOCABULARY));
    let first =
        mapped(&mut mapper, "Transforming growth factor-β (TGF-β) in acute coronary syndrome (ACS)", &[]);
    let pairs: Vec<_> = first.short_forms().map(|form| (form.short, form.long)).collect();
    assert_eq!(pairs, [("TGF-β", "Transforming growth factor-β"), ("ACS", "acute coronary syndrome")]);
    assert_eq!(describe(&mapped(&mut mapper, "ACS", &[])), "ACS=acs/society");
}

#[test]
fn sentences_end_where_a_reader_would_stop() {
    let sentences = [
        "Dr. Smith et al. saw E. coli (e.g. K12) in 0.5 ml, i.e. in Fig. 2 of the U.S. Army",
        "It lacks vitamin D",
        "The end",
        "p53 rose",
        "mRNA fell in the chicken",
        "The aim\nwas lost",
        "Heading",
        "all in lower case",
        "and more",
    ];
    let stops = [". ", ". ", "? ", ".\" ", ".", "\r\n\r\n", "\n\n", ". ", "."];
    let text: String = sentences.iter().zip(stops).flat_map(|(&sentence, stop)| [sentence, stop]).collect();
    let document = mapped(&mut Mapper::new(None), &text, &[]);
    let found = document.sentences().iter().map(|sentence| {
        let words = &document.words()[sentence.words.clone()];
        &text[words[0].place().start..words[words.len() - 1].place().end]
    });
    assert_eq!(found.collect::<Vec<_>>(), sentences);
}

#[test]
fn given_mentions_win_and_keep_their_offsets() {
    let text = "é common cold. Heart, CD8+ and 5% uncold cat";
    let mention = |offsets, cuis: &[&str]| Mention {
        place: byte_positions(text)(offsets).unwrap(),
        candidates: cuis.iter().map(|&cui| Candidate::new(cui)).collect(),
    };
    let mut mentions = vec![
        mention(22..26, &["x"]),
        mention(9..20, &["cat", "y", "cat"]),
        mention(32..33, &["z"]),
        mention(36..40, &[]),
    ];
    mentions[0].candidates[0].types.push(SemanticType::new("cell").unwrap());
    let document = mapped(&mut Mapper::new(Some(&VOCABULARY)), text, &mentions);
    assert_eq!(
        describe(&document),
        "cold. Heart=cat/y; CD8+=x; %=z; cold=cold-illness/cold-weather; cat=cat"
    );
    let numbers: Vec<_> = document.spans().iter().map(|span| span.mention).collect();
    assert_eq!(numbers, [Some(1), Some(0), Some(2), Some(3), None]);
    let types = |span: usize| format!("{:?}", document.senses(&document.spans()[span]).next().unwrap().types);
    assert_eq!([types(0), types(1)], ["[dsyn]", "[cell]"]);
}

#[test]
fn random_text_gives_the_matches_of_a_plain_search() {
    const WORDS: [&str; 5] = ["alfa", "bravo", "delta", "echo", "golf"];
    let mut random = fastrand::Rng::with_seed(4);
    let mut phrase = |most| (0..random.usize(1..most)).map(|_| WORDS[random.usize(..5)]).collect::<Vec<_>>();
    let names: std::collections::BTreeSet<_> =
        (0..300).map(|_| phrase(7)).filter(|name| name.len() != 2).collect();
    let vocabulary = vocabulary_of(names.iter().map(|name| (name.join("_"), name.join(" "))));
    let mut mapper = Mapper::within(Some(&vocabulary), 4000);
    for _ in 0..300 {
        let words = phrase(40);
        let mut rest = &words[..];
        let mut expected = Vec::new();
        while !rest.is_empty() {
            let name = names.iter().filter(|name| rest.starts_with(name)).max_by_key(|name| name.len());
            expected.extend(name.map(|name| format!("{}={}", name.join(" "), name.join("_"))));
            rest = &rest[name.map_or(1, Vec::len)..];
        }
        assert_eq!(describe(&mapped(&mut mapper, &words.join(" "), &[])), expected.join("; "));
    }
}

#[test]
fn any_text_and_mentions_give_spans_within_their_sentences() {
    let pieces: Vec<_> =
        "a|US|é|β|'s| (|)| |. |-|cold|\n|中|\u{301}|%|İ|ACS|²|(|[|]|, |: |+|(-)-|\u{AD}|ß|A|\
                          II|CS|TGF|beta|2|.|or |sodium|heart|—|\"|\u{2212}|="
            .split('|')
            .collect();
    let mut random = fastrand::Rng::with_seed(5);
    let mut mapper = Mapper::new(Some(&VOCABULARY));
    for _ in 0..100_000 {
        let text: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let places = (0..random.usize(..5))
            .filter_map(|_| byte_positions(&text)(random.usize(..12)..random.usize(..12)));
        let mentions = places.map(|place| Mention { place, candidates: vec![Candidate::new("x")] });
        let mentions: Vec<_> = mentions.filter(|mention| mention.fault(&text).is_none()).collect();
        let document = mapped(&mut mapper, &text, &mentions);
        assert_eq!(document.spans().iter().filter(|span| span.mention.is_some()).count(), mentions.len());
        for sentence in document.sentences() {
            for span in &document.spans()[sentence.spans.clone()] {
                assert!(
                    document.words_of(span).iter().all(|&word| sentence.words.contains(&(word as usize)))
                );
                if let ([mention], Some(_)) = (&mentions[..], span.mention) {
                    assert_eq!(document.place(span), mention.place, "{text:?}");
                }
            }
        }
    }
}

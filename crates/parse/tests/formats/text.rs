//! JSON Lines, PubTator, MEDLINE text and plain text.

use sensemill_parse::ReadOptions;

use crate::{MAPPING, check_chunking, read, read_with, refusal};

const COLD: &str = "illness[dsyn]/weather[npop]";

pub const MENTIONS: &str = r#"{"id":"m","text":"😀 cold heart attack","mentions":[{"start":7,"end":12,"candidates":[{"cui":"H","types":["T023"]},{"cui":"L","name":"Love","types":["Feeling"]}]}]}
{"id":"n","text":"No mention.","mentions":[]}
"#;

pub const PUBTATOR: &str = "12|t|Café cold\n12|a|and a heart attack\n\
    12\t5\t9\tcold\tT047,T184\tUMLS:C1\n12\t5\t9\tcold\tT070\tC2\n12\t16\t21\theart\tOrgan\tMESH:D1|MESH:D2\n\
    12\tCID\tD1\tD2\n\n13|t|Nothing\n13|a|\n";

pub const MEDLINE: &str = "\nPMID- 21\nOWN - NLM\nTI  - A heart \n      attack\nAB  - Then a\n      TNF- cold.\n\
    AD  - Cold Spring\n      Harbor\n\nPMID- 22\nBTI - Genes\n";

#[test]
fn a_json_line_is_a_citation_or_a_text() {
    let input = "{\"pmid\":5,\"title\":\"A heart\",\"abstract\":\"attack \\u00e9 cold\"}\r\n\r\n\
                 {\"id\":\"5\",\"text\":\"CO2\",\"year\":2020}\n{\"PMID\":\"6\",\"Title\":\"One\",\"Abstract\":null}\n\
                 {\"text\":\"Two\"}";
    let first = format!("5v1: A heart | attack é cold 17..21={COLD}");
    assert_eq!(read(input), [&first, "5: CO2 0..3=gas[inch]", "6v1: One", "5: Two"]);
}

#[test]
fn given_mentions_win_and_need_no_vocabulary_if_they_have_types() {
    let given = "7..12=H[bpoc]/L[Feeling]";
    assert_eq!(read(MENTIONS)[0], format!("m: cold heart attack 2..6={COLD} {given}"));
    let alone = read_with("in", MENTIONS.as_bytes(), &ReadOptions::default()).unwrap();
    assert_eq!(alone, [&format!("m: cold heart attack {given}"), "n: No mention"]);
}

#[test]
fn a_bad_json_line_is_named_and_a_cut_one_fails_the_file() {
    let lines = read(&format!("{}{{\"text\":7}}\n{{\"body\":\"x\"}}\n", MENTIONS.replace(":12", ":99")));
    assert_eq!(lines[..2], ["n: No mention", "line 1: the mention at 7..99 is not within the text"]);
    assert!(
        lines[2].starts_with("line 3: invalid type") && lines[3].starts_with("line 4: the object has no")
    );
    assert!(refusal(&MENTIONS[..MENTIONS.len() - 9], &MAPPING).starts_with("in:2: the file is truncated"));
}

#[test]
fn pubtator_lines_for_one_span_are_its_candidates() {
    let first = "12: Café cold | and a heart attack 5..9=C1[dsyn, sosy]/C2[npop] 16..21=MESH:D1[Organ]/MESH:D2[Organ]";
    assert_eq!(read(PUBTATOR), [first, "13: Nothing"]);
    let windows = PUBTATOR.replace('\n', "  \r\n");
    assert_eq!(read_with("in", windows.as_bytes(), &ReadOptions::default()).unwrap(), read(PUBTATOR));
    let shifted = read(&PUBTATOR.replace("16\t21", "15\t20"));
    assert_eq!(shifted[2], "line 5: the annotation at 15..20 is heart but the text there is  hear");
}

#[test]
fn medline_fields_are_unwrapped() {
    let first = format!("21v1: A heart attack | Then a TNF cold 2..14=attack[dsyn] 27..31={COLD}");
    assert_eq!(read(MEDLINE), [&first, "22v1: Genes"]);
    assert_eq!(read(&MEDLINE.replace('\n', "\r\n")), read(MEDLINE));
    assert!(
        read(&MEDLINE.replace("PMID- 22\nBTI", "TI "))[0].starts_with("line 2: the citation has two titles")
    );
}

#[test]
fn a_text_file_is_one_document_unless_it_is_a_corpus() {
    assert_eq!(read("Né\n\na cold\n"), [format!("in: Né | a cold 6..10={COLD}")]);
    for (unit, lines_each) in [("A heart attack.\n", 1), ("A heart\nattack.\n\n", 3)] {
        let expected =
            (0..70_000).map(|n| format!("in:{}: A heart attack 2..14=attack[dsyn]", 1 + n * lines_each));
        assert!(read(&unit.repeat(70_000)).into_iter().eq(expected));
    }
}

#[test]
fn large_files_give_every_record() {
    let text = |n| "A cold. ".repeat(n);
    check_chunking(600, ["", "\n", ""], |n| format!(r#"{{"pmid":{n},"title":"{}"}}"#, text(n)));
    check_chunking(600, ["", "\n", ""], |n| format!("{n}|t|{}\n{n}\t2\t6\tcold\tT047\tC{n}\n", text(n)));
    check_chunking(600, ["", "\n", ""], |n| format!("PMID- {n}\nTI  - {}\n", text(n)));
}

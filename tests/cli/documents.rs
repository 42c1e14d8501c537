//! BioC, MetaMapLite's JSON and tables of documents as input, and input that arrives record by record.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, data};
use crate::test_sets::trained;

const DISAMBIGUATE: &str = "disambiguate --model model --vocabulary concepts.csv";
const TITLE: &str = "A β-test, \"quoted\".";
const BODY: &str = "Purulent discharge drained.";

/// Each answer as `document start..end text`.
fn places(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let place = |of: &Value| {
        format!("{} {}..{} {}", of["document"], of["start"], of["end"], of["text"]).replace('"', "")
    };
    sandbox.json_lines(&format!("{DISAMBIGUATE} {arguments}")).iter().map(place).collect()
}

/// Enough for many chunks.
fn expected(start: usize) -> Vec<String> {
    (1..=2000).map(|id| format!("n{id} {start}..{} discharge", start + 9)).collect()
}

fn bioc_json(id: usize) -> Value {
    let passages = [json!({"offset": 0, "infons": {}, "text": TITLE}), json!({"offset": 30, "text": BODY})];
    json!({"passages": passages, "id": format!("n{id}"), "infons": {"note": "} \"passages\": {\\"}})
}

#[test]
fn bioc_keeps_its_own_offsets_in_every_wrapping() {
    let sandbox = trained();
    let documents: Vec<_> = (1..=2000).map(bioc_json).collect();
    let collection = json!({"source": "", "infons": {}, "documents": documents});
    let xml = |id| {
        format!(
            "<document><id>n{id}</id><passage><offset>0</offset><text>{TITLE}</text></passage><passage>\
             <offset>30</offset><sentence><offset>30</offset><text>{BODY}</text></sentence></passage></document>\r\n"
        )
    };
    let files = [
        format!("{collection:#}"),
        json!([collection]).to_string(),
        documents.iter().map(|document| format!("{document}\n")).collect(),
        format!("<?xml version='1.0'?><collection>{}</collection>", (1..=2000).map(xml).collect::<String>()),
    ];
    for file in files {
        sandbox.write("bioc", &file);
        assert_eq!(places(&sandbox, "bioc"), expected(39));
        sandbox.write("bioc", &file.as_bytes()[..file.rfind("drained").unwrap()]);
        assert_contains(&sandbox.fails(&format!("{DISAMBIGUATE} bioc")), "truncated");
    }
}

#[test]
fn bioc_annotations_may_count_characters_or_bytes() {
    let sandbox = trained();
    let annotation =
        |offset| json!({"text": "discharge", "infons": {}, "locations": [{"offset": offset, "length": 9}]});
    for offset in [3, 5] {
        let passage =
            json!({"offset": 0, "text": "ββ discharge, discharge", "annotations": [annotation(offset)]});
        sandbox.write("bioc", json!({"id": 7, "passages": [passage]}).to_string());
        assert_eq!(places(&sandbox, "bioc"), ["7 3..12 discharge"]);
    }
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let sandbox = trained();
    let title = TITLE.replace('"', "\"\"");
    for (above, separator, end) in
        [("", ",", "\n"), ("\u{FEFF}My notes\r\n\r\n", ";", "\r\n"), ("", "\t", "\r")]
    {
        let row = |id| format!("n{id}{separator}\"{title}\n{BODY}\"{end}{end}");
        let rows: String = (1..=2000).map(row).collect();
        sandbox.write("notes.csv", format!("{above}Note ID{separator} TEXT{end}{rows}"));
        assert_eq!(places(&sandbox, "notes.csv"), expected(29));
    }
    sandbox.write("notes.csv", "id,text\n1,Fine.\n2,\"Never closed.\n3,Lost.\n");
    let error = sandbox.fails(&format!("{DISAMBIGUATE} notes.csv"));
    assert_contains(&error, "notes.csv:3: left out a damaged citation: a quotation mark opens");
    sandbox.write("notes.csv", "id,weight\n1,70\n");
    assert_contains(&sandbox.fails(&format!("{DISAMBIGUATE} notes.csv")), "a column called text");
}

#[test]
fn metamaplite_is_read_with_its_text_and_that_text_only_once() {
    let sandbox = trained();
    let ev = |cui, of| json!({"conceptinfo": {"cui": cui, "preferredname": cui, "semantictypes": [of]}});
    let entity = json!({"matchedtext": "discharge", "start": 14, "length": 9, "evlist": [ev("A", "bdsu"), ev("B", "hlca")]});
    sandbox.write("notes/a.json", json!([entity]).to_string());
    assert_contains(&sandbox.fails(&format!("{DISAMBIGUATE} notes/a.json")), "needs its text beside it");
    sandbox.write("notes/a.txt", BODY);
    assert_eq!(places(&sandbox, "notes"), ["a.txt 9..18 discharge"]);
    assert_eq!(sandbox.json_lines("disambiguate --model model notes")[0]["choice"], "A");

    let Some(real) = data("metamaplite") else { return };
    sandbox.link("real", &real);
    let text: Vec<_> = std::fs::read_to_string(real.join("fever.txt")).unwrap().chars().collect();
    let answers = sandbox.json_lines("disambiguate --model model real");
    assert_eq!(answers.len(), 202);
    for answer in answers {
        let [start, end] = ["start", "end"].map(|field| answer[field].as_u64().unwrap() as usize);
        assert_eq!(answer["text"], String::from_iter(&text[start..end]));
    }
}

#[test]
fn an_open_pipe_gets_each_answer_before_it_sends_more() {
    let sandbox = trained();
    let json_line = |id| format!("{}\n", json!({"id": format!("n{id}"), "text": BODY}));
    let pubtator = |id| format!("n{id}|t|A title.\nn{id}|a|{BODY}\n\n");
    for record in [&json_line as &dyn Fn(usize) -> String, &pubtator] {
        let mut child = sandbox.command(&format!("{DISAMBIGUATE} -")).stdin(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        let mut sent = 0;
        for count in [1, 1, 3000, 1] {
            input.write_all((sent..sent + count).map(record).collect::<String>().as_bytes()).unwrap();
            for id in sent..sent + count {
                assert_contains(&lines.recv_timeout(Duration::from_secs(60)).unwrap(), &format!("\"n{id}\""));
            }
            sent += count;
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

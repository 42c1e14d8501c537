//! The Rust API gives the command's answers, and the command's help gives examples that parse.

use sensemill_disambiguate::{
    Answer, Disambiguator, GivenCandidate, Mention, Model, Options, SessionPool, Vocabulary,
};
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains};
use crate::test_sets::trained;

const TEXTS: [&str; 3] = [
    "Purulent discharge drained from the wound.",
    "Señora Núñez’s discharge was planned. Nurses saw an early discharge.",
    "Nothing here is ambiguous.",
];

/// As the command prints them, but for the document's id.
fn printed(answers: &[Answer<'_>]) -> Vec<Value> {
    let line =
        |answer: &Answer<'_>| serde_json::to_string(&Answer { document: "text", ..answer.clone() }).unwrap();
    answers.iter().map(|answer| serde_json::from_str(&line(answer)).unwrap()).collect()
}

fn command(sandbox: &Sandbox, method: &str, record: Value) -> Vec<Value> {
    sandbox.write("ask.jsonl", record.to_string());
    sandbox.json_lines(&format!(
        "disambiguate ask.jsonl --model model --vocabulary concepts.csv --explain --method {method}"
    ))
}

#[test]
fn text_and_mentions_get_the_answers_of_the_command() {
    let sandbox = trained();
    for method in ["baseline", "types", "blend"] {
        let pool = SessionPool::new(
            Disambiguator::new(Options {
                model: Some(Model::open(&sandbox.path("model")).unwrap().into()),
                vocabulary: Some(Vocabulary::open(&sandbox.path("concepts.csv")).unwrap()),
                method: Some(method.parse().unwrap()),
                explain: true,
                ..Options::default()
            })
            .unwrap(),
        );
        for (text, count) in TEXTS.into_iter().zip([1, 2, 0]) {
            let answers = pool.lease().with(|session| printed(&session.text(text).unwrap()));
            assert_eq!(
                (answers.len(), answers),
                (count, command(&sandbox, method, json!({"id": "text", "text": text})))
            );
        }
        let cuis = ["C0030685", "C0012621"];
        let mention = Mention { place: 9..18, candidates: cuis.map(GivenCandidate::new).into() };
        let record = json!({"id": "text", "text": TEXTS[0], "mentions": [{"start": 9, "end": 18, "candidates": cuis}]});
        let answers = pool.lease().with(|session| printed(&session.mentions(TEXTS[0], &[mention]).unwrap()));
        assert_eq!(answers, command(&sandbox, method, record));
    }
}

#[test]
fn each_mention_has_an_answer_in_its_own_place() {
    let sandbox = trained();
    let disambiguator =
        Disambiguator::open(sandbox.path("model"), Some(&sandbox.path("concepts.csv"))).unwrap();
    let mentions = [27..31, 9..18].map(|place| Mention { place, ..Mention::default() });
    let mut session = disambiguator.session();
    let answers = session.mentions(TEXTS[0], &mentions).unwrap();
    let found: Vec<_> =
        answers.iter().map(|answer| (answer.text, answer.candidates.len(), answer.choice)).collect();
    assert_eq!(found, [("from", 0, None), ("discharge", 2, Some("C0012621"))]);

    let alone = Disambiguator::open(sandbox.path("model"), None).unwrap();
    assert_contains(&alone.session().text(TEXTS[0]).unwrap_err().to_string(), "needs a vocabulary");
    assert_contains(&alone.session().mentions(TEXTS[0], &mentions).unwrap_err().to_string(), "no candidates");
}

#[test]
fn every_command_has_examples_of_flags_that_exist_and_is_completed() {
    let sandbox = Sandbox::new();
    let help = sandbox.ok("--help");
    let completions = sandbox.ok("completions bash");
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().lines();
    let commands: Vec<_> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.contains(&"serve"));
    for command in commands.into_iter().filter(|command| !["", "help"].contains(command)) {
        let help = sandbox.ok(&format!("{command} --help"));
        let (usage, examples) =
            help.split_once("Example").unwrap_or_else(|| panic!("{command} has no example"));
        let own: Vec<_> =
            examples.lines().filter_map(|line| line.split(&format!("sensemill {command}")).nth(1)).collect();
        assert!(!own.is_empty(), "{command} has no example of its own");
        for flag in own.iter().flat_map(|line| line.split(' ')).filter(|word| word.starts_with("--")) {
            assert_contains(usage, flag);
            assert_contains(&completions, flag);
        }
    }
}

//! Answers that are far larger than their input.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn answers_stream_in_order_and_in_little_memory() {
    let sandbox = Sandbox::new();
    let rivals: String = (0..2000).map(|number| format!("X{number},cold,dsyn\n")).collect();
    sandbox.write("concepts.csv", format!("concept,name,type\nP,pus,bdsu\n{rivals}"));
    let note = |id, times| format!("{}\n", json!({"id": id, "text": "Pus and a cold. ".repeat(times)}));
    sandbox.write("notes.jsonl", [note("a", 1), note("b", 1500), note("c", 1)].concat());
    sandbox.ok("index concepts.csv --out concepts.smv");
    sandbox.ok("build notes.jsonl --vocabulary concepts.smv --method types --out model");
    // The answers take 250 MB.
    let command = "$SENSEMILL disambiguate notes.jsonl --vocabulary concepts.smv --model model --threads 2";
    let output =
        sandbox.shell(&format!("ulimit -d 100000; {command} | cut -c14 | uniq -c | tr -s ' \\n' ' '"));
    assert_eq!(String::from_utf8_lossy(&output.stdout), " 1 a 1500 b 1 c ", "{output:?}");
}

//! Inputs that once broke `--memory`, built under `prlimit`.

use std::fmt::Write as _;
use std::io::Write as _;

use crate::corpus::shard;
use crate::safety::with_examples;
use crate::support::{Sandbox, assert_contains};

/// The report of a build that may allocate no more than its budget.
#[track_caller]
fn build_within(sandbox: &Sandbox, mebibytes: usize, flags: &str) -> serde_json::Value {
    let bytes = mebibytes << 20;
    let output = sandbox
        .shell(&format!("prlimit --core=0 --data={bytes} $SENSEMILL build {flags} --memory {bytes} --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_term_with_two_thousand_candidates() {
    let sandbox = Sandbox::new();
    let rows: String = (0..2000).map(|n| format!("X{n},fever thing{n},dsyn\nX{n},cold,\n")).collect();
    sandbox.write("concepts.csv", format!("concept,name,type\n{rows}"));
    sandbox.write("long.txt", "A cold with fever thing7. ".repeat(7000));
    sandbox.write("short.jsonl", "{\"text\":\"A cold.\"}\n".repeat(3000));
    let report = build_within(&sandbox, 128, "long.txt short.jsonl --vocabulary concepts.csv");
    assert_eq!(report["model"]["spans"], 17_000);
}

/// Set `SENSEMILL_NOTES=50000` for the full size.
#[test]
fn a_file_for_each_note() {
    let sandbox = with_examples();
    let notes = std::env::var("SENSEMILL_NOTES").map_or(5000, |notes| notes.parse().unwrap());
    (0..notes).for_each(|n| sandbox.write(&format!("notes/{n}.txt"), format!("Bed {n} had yellow pus.")));
    for step in ["parsed", "reused"] {
        assert_eq!(
            build_within(&sandbox, 64, "notes --vocabulary examples/concepts.csv")["shards"][step],
            notes
        );
    }
}

#[test]
fn twenty_million_exclusions() {
    let sandbox = Sandbox::new();
    sandbox.write("in", shard(1, 1..=40));
    let mut list = String::new();
    (31..20_000_031).for_each(|pmid| writeln!(list, "{pmid}").unwrap());
    sandbox.write("list", list);
    assert_eq!(build_within(&sandbox, 64, "in --exclude list --method types")["losses"]["excluded"], 10);
}

#[test]
fn a_long_zstd_window_is_budgeted_or_refused() {
    let sandbox = Sandbox::new();
    for number in 1..=3 {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(26).unwrap();
        encoder.write_all(shard(number.into(), 100 * number..100 * number + 50).as_bytes()).unwrap();
        sandbox.write(&format!("in/{number}.zst"), encoder.finish().unwrap());
    }
    assert_contains(&sandbox.fails("build in --memory 64MiB"), "a zstd window of 64.0 MiB");
    assert_eq!(build_within(&sandbox, 128, "in --threads 3")["model"]["citations"], 150);
}

//! Ordinary slips lose, overwrite and leak nothing.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use serde_json::{Value, json};

use crate::corpus::{Citation, Era, shard};
use crate::support::{Sandbox, assert_contains, gzip, repository};

const VOCABULARY: &str = "--vocabulary examples/concepts.csv";

const PRUNED_METHODS: [&str; 2] = ["types", "blend"];

pub fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link("examples", &repository("examples"));
    sandbox
}

/// MetaMap's output for free text that names someone.
fn note(id: &str, name: &str) -> String {
    Citation::of(id, &format!("{name}|drained=topp")).mmo(Era::Y2015).replace(".ti.", ".tx.")
}

fn stderr(sandbox: &Sandbox, arguments: &str) -> String {
    let output = sandbox.run(arguments);
    let text = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

fn holds(sandbox: &Sandbox, folder: &str, word: &str) -> bool {
    let has_word = |name: &String| String::from_utf8_lossy(&sandbox.read(name)).to_lowercase().contains(word);
    sandbox.files(folder).iter().any(has_word)
}

fn json_file(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&sandbox.read(name)).unwrap()
}

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    fs::metadata(sandbox.path(name)).unwrap().mode() & 0o777
}

#[test]
fn a_notes_number_is_no_pmid_unless_the_user_says_so() {
    let sandbox = with_examples();
    sandbox.write("public", shard(1, 1..=10));
    sandbox.write("zorblat.mmo", note("4471023", "Ann") + &note("4471023", "Bob") + &note("7", "Cy"));
    sandbox.write("notes.pubtator", "8|t|Yellow pus.\n8|a|\n");
    let build = format!("build public zorblat.mmo notes.pubtator {VOCABULARY} --method types");
    let report = sandbox.json(&build);
    assert_eq!(
        json!([report["model"]["citations"], report["model"]["citations_without_pmid"]]),
        json!([14, 4])
    );
    assert_contains(&sandbox.fails("publish model.smm --to store"), "had no PMID");
    sandbox.ok(&format!("{build} --min-documents 5"));
    sandbox.ok("publish model.smm --to store");
    assert!(!holds(&sandbox, "store", "zorblat"));

    assert_eq!(sandbox.json(&format!("{build} --pmids"))["losses"]["revised"], 3);
    let sources = "['public', 'zorblat.mmo', { path = 'notes.pubtator', pmids = true }]";
    sandbox.write("data-manifest.toml", format!("sources = {sources}"));
    assert_eq!(sandbox.json(&format!("build {VOCABULARY} --method types"))["losses"]["revised"], 1);
}

#[test]
fn the_pieces_of_one_note_are_one_document() {
    let sandbox = with_examples();
    let record =
        |id: &str, name: &str| format!("{}\n", json!({"id": id, "text": format!("{name} had yellow pus.")}));
    let line = |number| {
        format!(
            "{} yellow pus drained from the wound.\n\n",
            if number % 900 == 0 { "Chartname" } else { "Some" }
        )
    };
    sandbox.write("in/chart.txt", (0..8000).map(line).collect::<String>());
    sandbox.write("in/paragraphs.mmo", note("00000000", "Mmoname").repeat(6));
    for number in 0..5 {
        sandbox.write(
            &format!("in/{number}.jsonl"),
            record("note-17", "Idname") + &record(&format!("n{number}"), "Commonid"),
        );
        sandbox.write(&format!("in/{number}.mmo"), note("00000000", "Commonfile"));
    }
    for method in PRUNED_METHODS {
        sandbox.ok(&format!("build in {VOCABULARY} --min-documents 5 --method {method}"));
        sandbox.ok(&format!("publish model.smm --to {method}"));
        let found = ["chartname", "mmoname", "idname", "commonid", "commonfile"]
            .map(|word| holds(&sandbox, method, word));
        assert_eq!(found, [false, false, false, true, true], "{method}");
    }
}

#[test]
fn pruning_keeps_the_words_that_enough_ids_hold() {
    let sandbox = with_examples();
    let mut random = fastrand::Rng::with_seed(11);
    let mut holders = vec![std::collections::BTreeSet::new(); 60];
    for file in 0..4 {
        let mut record = |_| {
            let id = random.usize(..12).pow(2) / 20;
            let word = random.usize(..holders.len());
            holders[word].insert(id);
            format!("{}\n", json!({"id": format!("n{id}"), "text": format!("pus q{word}x")}))
        };
        sandbox.write(&format!("in/{file}.jsonl"), (0..70).map(&mut record).collect::<String>());
    }
    sandbox
        .ok(&format!("build in {VOCABULARY} --min-documents 4 --method types --out out/model --work work"));
    let kept: Vec<_> = (0..holders.len()).map(|word| holds(&sandbox, "out", &format!("q{word}x"))).collect();
    assert_eq!(kept, holders.iter().map(|ids| ids.len() >= 4).collect::<Vec<_>>());
    assert!(kept.contains(&true) && kept.contains(&false));
}

#[test]
fn a_rare_type_or_concept_of_the_users_own_is_pruned() {
    let sandbox = with_examples();
    let record = |id: usize, of: &str| {
        let mention =
            json!({"start": 0, "end": 3, "candidates": [{"cui": format!("id-{of}"), "types": [of]}]});
        format!("{}\n", json!({"id": format!("n{id}"), "text": "She had yellow pus.", "mentions": [mention]}))
    };
    let common: String = (0..6).map(|id| record(id, "Wardname")).collect();
    sandbox.write("notes.jsonl", common + &record(9, "Patient:Zorblat").repeat(7));
    sandbox.ok(&format!("build notes.jsonl {VOCABULARY} --min-documents 5"));
    sandbox.ok("publish model.smm --to out/store");
    sandbox.ok("export model.smm --format tsv --out out/tables");
    assert!(holds(&sandbox, "out/tables", "wardname") && !holds(&sandbox, "out", "zorblat"));
}

#[test]
fn an_exclusion_goes_by_any_id_that_is_a_number() {
    let sandbox = with_examples();
    let ids = [
        r#""id":"101""#,
        r#""id":102"#,
        r#""pmid":103.0"#,
        r#""pmid":"PMID:104""#,
        r#""id":"105","pmid":9"#,
        r#""id":"x""#,
        r#""year":1"#,
    ];
    sandbox.write("in/a.jsonl", ids.map(|id| format!("{{{id},\"text\":\"Yellow pus.\"}}\n")).concat());
    sandbox.write("in/b.mmo", note("106", "Ann"));
    sandbox.write("in/107", "Yellow pus.");
    // The last record has no id, and 7 is only its line.
    sandbox.write("list", "7\n101\nPMID:102\n103.0\n104\n105\n106\n107\n999\n998\n");
    let report = sandbox.json(&format!("build in {VOCABULARY} --method types --exclude list"));
    assert_eq!(json!([report["model"]["citations"], report["losses"]["excluded"]]), json!([2, 7]));
    assert_eq!(json_file(&sandbox, "model.smm.card.json")["excluded_pmids"], 7);
    for empty in ["", "# none yet\n", "PMID,Year\n"] {
        sandbox.write("list", empty);
        assert_contains(&sandbox.fails(&format!("build in {VOCABULARY} --exclude list")), "holds no PMID");
    }
}

#[test]
fn nothing_without_text_replaces_a_citation() {
    let sandbox = with_examples();
    sandbox.write("public", shard(1, 1..=10));
    let build = |input: &str| format!("build public {input} {VOCABULARY} --method types");
    sandbox.write("other.jsonl", r#"{"pmid":"3","content":"Yellow pus."}"#);
    assert_contains(&sandbox.fails(&build("other.jsonl")), r#"its fields are {"content", "pmid"}"#);
    let long = format!("{}PMID- 3\nTI  - A title\n", "Yellow pus drained.\n".repeat(5));
    for text in
        ["Yellow pus.\nPMID- 3\n", "See\nPMID-3\nEarly discharge planned.\n", "PMID- 3\nPMID- 4\n", &long]
    {
        sandbox.write("note.txt", text);
        let report = sandbox.json(&build("note.txt"));
        assert_eq!(
            json!([report["losses"]["revised"], report["model"]["citations_without_pmid"]]),
            json!([0, 1]),
            "{text}"
        );
    }
}

#[test]
fn files_of_one_name_get_different_ids() {
    let sandbox = with_examples();
    for name in ["notes/a/note.txt", "notes/b/note.txt", "notes/b/other.txt"] {
        sandbox.write(name, "Purulent discharge drained.");
    }
    sandbox.ok("build examples/shards --method types");
    let answers = sandbox.json_lines(&format!("disambiguate --model model.smm {VOCABULARY} notes"));
    let ids: Vec<_> = answers.iter().map(|answer| &answer["document"]).collect();
    assert_eq!(ids, ["notes/a/note.txt", "notes/b/note.txt", "other.txt"]);
}

#[test]
fn an_experiment_beside_a_manifest_neither_publishes_nor_cleans() {
    let sandbox = Sandbox::new();
    sandbox.write("in/1", shard(1, 1..=50));
    sandbox.write("toy", shard(2, 1..=3));
    sandbox.write("private", note("note-a", "Zorblat"));
    sandbox.write("listed", "1\n2\n");
    sandbox.write("more", "3\n");
    let publish = "[publish]\nto = 'store'\nkeep = 1\npublic = true";
    sandbox.write(
        "data-manifest.toml",
        format!("sources = ['in']\nmethod = 'types'\nwork = 'work'\nexclude = ['listed']\n{publish}"),
    );
    assert_eq!(sandbox.json("build --window 3 --threads 1 --exclude listed")["published"]["version"], 1);
    let store = sandbox.files("store");
    let results = [sandbox.files("work/citations"), sandbox.files("work/counts")].concat();

    assert_eq!(sandbox.json("build --exclude more")["losses"]["excluded"], 3);
    for flags in ["--manifest data-manifest.toml toy --out scratch.smm", "--window 1", "--out other.smm"] {
        assert_contains(&stderr(&sandbox, &format!("build {flags}")), "not published");
    }
    sandbox.ok("build toy --method types --work work --out stray.smm");
    let beside = "build --manifest data-manifest.toml --publish";
    assert_contains(&sandbox.fails(&format!("{beside} toy")), "it has 1 citations and version 1 has 48");
    assert_contains(&sandbox.fails(&format!("{beside} in private")), "had no PMID");
    assert_eq!(sandbox.files("store"), store);
    assert!(results.iter().all(|result| sandbox.path(result).exists()));

    assert_eq!(sandbox.json(&format!("{beside} --window 1"))["published"]["version"], 2);
    assert_eq!(sandbox.json("build")["shards"]["reused"], 1);
    assert_eq!([sandbox.files("work/citations"), sandbox.files("work/counts")].concat(), results);
}

#[test]
fn no_output_replaces_an_input_or_a_file_of_another_kind() {
    let sandbox = with_examples();
    sandbox.write("in/1", shard(1, 1..=10));
    sandbox.write("in/2", shard(2, 11..=20));
    sandbox.write("concepts.csv", sandbox.read("examples/concepts.csv"));
    sandbox.write("list", "5\n");
    sandbox.write("mine.card.json", "{\"mine\": 1}");
    sandbox.write("folder/report.json", "{\"mine\": 1}");
    sandbox.write("gold", "1|t|A cold.\n1\t2\t6\tcold\tT047\tC1\n\n2|t|A cold.\n2\t2\t6\tcold\tT070\tC2\n");
    sandbox.ok("build in --method types");
    let version = sandbox.json("publish model.smm --to store")["path"].as_str().unwrap().to_owned();
    let stored = format!("store/{version}/model.smm");
    for (command, victim) in [
        ("build in --out in/2", "in/2"),
        ("build --out in/1 in/2", "in/1"),
        ("build in/1 --out in/../in/1", "in/1"),
        ("build in --vocabulary concepts.csv --out concepts.csv", "concepts.csv"),
        ("build in --exclude list --out list", "list"),
        ("build in --out mine", "mine.card.json"),
        ("build in --work folder", "folder/report.json"),
        ("index concepts.csv --out concepts.csv", "concepts.csv"),
        ("index concepts.csv --out model.smm", "model.smm"),
        ("evaluate --gold gold --write-pmids gold", "gold"),
        ("pull store --out list", "list"),
        ("pull store --out store/latest.json", "store/latest.json"),
        (&format!("pull store --out {stored}"), &stored),
    ] {
        let before = sandbox.read(victim);
        assert_contains(&sandbox.fails(command), "the output");
        assert!(sandbox.read(victim) == before, "{command}");
    }
}

#[test]
fn a_replaced_file_keeps_its_mode_and_private_work_is_closed() {
    let sandbox = Sandbox::new();
    sandbox.write("in/1", shard(1, 1..=10));
    let build = |flags: &str| {
        assert!(
            sandbox.shell(&format!("umask 022; $SENSEMILL build in --method types {flags}")).status.success()
        )
    };
    build("");
    assert_eq!(mode(&sandbox, "model.smm.work"), 0o755);
    fs::set_permissions(sandbox.path("model.smm"), fs::Permissions::from_mode(0o440)).unwrap();
    sandbox.write("in/2", note("a", "Ann"));
    build("");
    assert_eq!([mode(&sandbox, "model.smm"), mode(&sandbox, "model.smm.work")], [0o440, 0o700]);

    // A folder that holds other things stays as it is.
    sandbox.write("scratch/theirs", "");
    let before = mode(&sandbox, "scratch");
    build("--work scratch");
    let modes = ["scratch", "scratch/citations", "scratch/report.json"].map(|name| mode(&sandbox, name));
    assert_eq!(modes, [before, 0o700, 0o600]);
}

/// The commands under this heading of the manual.
fn recipe(page: &str, heading: &str) -> String {
    let page = fs::read_to_string(repository(page)).unwrap();
    page.split_once(heading).unwrap().1.split("```").nth(1).unwrap().trim_start_matches("sh").into()
}

#[test]
fn the_recipe_for_batches_loses_no_shard() {
    let recipe = recipe("docs/operations.md", "## A corpus larger than the disk");
    for source in ["baseline/", "baseline/*.gz"] {
        for sums_come_first in [false, true] {
            let sandbox = Sandbox::new();
            (1..=3).for_each(|n| {
                sandbox.write(&format!("remote/text.out_{n}.gz"), gzip(shard(n.into(), 10 * n..10 * n + 13)))
            });
            let expected = sandbox.fresh_model("remote --method types");
            sandbox.write("data-manifest.toml", format!("sources = ['{source}']\nmethod = 'types'"));
            sandbox.write(
                "bin/fetch-the-next-batch",
                "#!/bin/sh\nfile=$(ls remote/*.gz | tail -1) && [ -n \"$file\" ] && mv $file* baseline",
            );
            let early = if sums_come_first { "mv remote/*.md5 baseline" } else { "" };
            let output = sandbox.shell(&format!(
                "chmod +x bin/*; ln -s $SENSEMILL bin/sensemill; PATH=$PWD/bin:$PATH; mkdir baseline
                 (cd remote; for file in *.gz; do md5sum $file > $file.md5; done); {early}
                 {recipe}"
            ));
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            assert!(
                sandbox.read("model.smm") == expected
                    && !sandbox.files("baseline").iter().any(|name| name.ends_with(".gz"))
            );
        }
    }
}

#[test]
fn a_batch_that_is_not_safe_to_delete_is_never_lost_silently() {
    let sandbox = Sandbox::new();
    sandbox.write("in/1", shard(1, 1..=10));
    sandbox.write("in/all.md5", format!("{}  1\n", "0".repeat(32)));
    assert_contains(&stderr(&sandbox, "count in --available"), "has no checksum");
    sandbox.remove("in/1");
    sandbox.write("in/2", &gzip(shard(2, 11..=20))[..99]);
    assert_contains(&sandbox.fails("count in --available"), "truncated");
    sandbox.write("in/2", shard(2, 11..=20));
    assert_contains(&sandbox.fails("build in --method types"), "in/1: it was counted in a batch and deleted");
    sandbox.ok("build in --method types --allow-missing");
}

#[test]
fn a_hole_is_measured_in_bytes() {
    let sandbox = with_examples();
    sandbox.ok("build examples/shards --method types");
    let each = |record: fn(u32) -> String| (1..400).map(record).collect::<String>();
    let article = |n| {
        format!(
            "<MedlineCitation><PMID>{n}</PMID><ArticleTitle>Pus.</ArticleTitle><Pad>{:900}</Pad></MedlineCitation>\n",
            ""
        )
    };
    for text in [
        shard(1, 1..400),
        each(|n| format!("{{\"pmid\":{n},\"title\":\"Yellow pus.\"}}\n")),
        each(|n| format!("PMID- {n}\nTI  - Yellow pus.\nAD  - Somewhere\n\n")),
        format!("<MedlineCitationSet>{}</MedlineCitationSet>", each(article)),
    ] {
        let mut bytes = text.into_bytes();
        let quarter = bytes.len() / 4;
        bytes[quarter..3 * quarter].fill(0);
        sandbox.write("holed.in", bytes);
        for command in ["build --out other", "inspect", "disambiguate --model model.smm"] {
            assert_contains(&sandbox.fails(&format!("{command} holed.in {VOCABULARY}")), "bytes are damaged");
        }
        sandbox.ok(&format!("inspect holed.in {VOCABULARY} --max-damaged 0.6"));
    }
}

#[test]
fn a_shard_that_has_gone_or_shrunk_is_reported() {
    let sandbox = Sandbox::new();
    (0..12).for_each(|n| sandbox.write(&format!("in/{n}.mmo"), shard(n.into(), 10 * n + 1..10 * n + 9)));
    sandbox.ok("build in --method types");
    sandbox.remove("in/3.mmo");
    sandbox.write("in/4.mmo", shard(4, 41..43));
    let said = stderr(&sandbox, "build in --method types");
    assert_contains(&said, "in/3.mmo has gone");
    assert_contains(&said, "in/4.mmo has shrunk from 8 citations to 2");
    let report = json_file(&sandbox, "model.smm.work/report.json");
    assert_eq!(json!([report["gone"], report["shrunk"][0]["now"]]), json!([[sandbox.path("in/3.mmo")], 2]));
}

#[test]
fn a_folders_files_are_read_or_listed() {
    let sandbox = with_examples();
    let read = ["a.txt", "b.md", "licensed_nurse_visit.txt", "Readmeasurements.txt"];
    let skipped = [
        "README.txt",
        "LICENSE-MIT",
        "c.html",
        "d.json",
        "pubmed/CHANGES",
        "pubmed/pubmed25n0001_notes.txt",
        "ward.log",
    ];
    read.iter().chain(&skipped).for_each(|name| sandbox.write(&format!("in/{name}"), "Yellow pus drained."));
    let citation = "<MedlineCitation><PMID>1</PMID><ArticleTitle>Pus.</ArticleTitle></MedlineCitation>";
    sandbox.write("in/pubmed/pubmed25n0001.xml", format!("<PubmedArticleSet>{citation}</PubmedArticleSet>"));
    let report = sandbox.json(&format!("build in {VOCABULARY} --method types"));
    assert_eq!(report["model"]["citations"], 1 + read.len());
    let said = stderr(&sandbox, &format!("inspect in {VOCABULARY}"));
    for name in skipped {
        assert_contains(&report["skipped"].to_string(), name);
        assert_contains(&said, &format!("skipped in/{name}: "));
    }
    let named = sandbox.files("in/pubmed").join(" ");
    assert_eq!(
        sandbox.json(&format!("build {named} {VOCABULARY} --method types --out named"))["model"]["citations"],
        1
    );
    sandbox.write("data-manifest.toml", "sources = ['in/pubmed/*']");
    assert_eq!(
        sandbox.json(&format!("build {VOCABULARY} --method types --out other"))["model"]["citations"],
        1
    );
}

#[test]
fn text_that_is_not_utf8_is_refused_until_its_encoding_is_named() {
    let sandbox = with_examples();
    sandbox.write("utf8/note.txt", "Yellow pus.\nA “discharge” drained.");
    sandbox.write("old/note.txt", b"Yellow pus.\nA \x93discharge\x94 drained.");
    let build = format!("{VOCABULARY} --method types");
    assert_contains(
        &sandbox.fails(&format!("build old {build}")),
        "note.txt:2: byte 0x93 in column 3 is not UTF-8",
    );
    sandbox.write("data-manifest.toml", "sources = [{ path = 'old', encoding = 'cp1252' }]");
    assert!(sandbox.fresh_model(&build) == sandbox.fresh_model(&format!("utf8 {build}")));
    sandbox.ok("build examples/shards --method types");
    let answers =
        |input: &str| sandbox.json_lines(&format!("disambiguate --model model.smm {VOCABULARY} {input}"));
    assert!(answers("utf8").len() == 1 && answers("old --encoding windows-1252") == answers("utf8"));
}

#[test]
fn a_restricted_metamap_is_named_in_the_report_and_the_card() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in",
        shard(1, 1..9).replace("machine_output-[]", "machine_output-[],restrict_to_sts-[dsyn,topp]"),
    );
    let options = json!(["-J (restrict_to_sts)"]);
    assert_eq!(sandbox.json("build in --method types")["restricted"][0]["options"], options);
    assert_eq!(json_file(&sandbox, "model.smm.card.json")["inputs"][0]["restricted_by"], options);
}

#[test]
fn a_url_is_not_taken_for_a_path() {
    let sandbox = Sandbox::new();
    sandbox.write("data-manifest.toml", "sources = ['s3://bucket/baseline/*.gz']");
    for command in ["build", "status", "build s3://bucket/a.gz", "inspect s3://bucket/a.gz"] {
        assert_contains(&sandbox.fails(command), "s3:// inputs are not supported");
    }
}

#[test]
fn a_bad_link_in_a_folder_is_named_with_its_cause_unless_it_is_hidden() {
    let sandbox = with_examples();
    sandbox.write("in/a.txt", "Yellow pus drained.");
    let inspect = format!("inspect in {VOCABULARY}");
    sandbox.shell("ln -s nowhere in/.#a.txt");
    assert_eq!(sandbox.json(&inspect)["citations"], 1);
    sandbox.shell("ln -s nowhere in/b.txt");
    assert_contains(&sandbox.fails(&inspect), "cannot read in/b.txt: No such file");
    sandbox.shell("rm in/b.txt; ln -s ../in in/again");
    assert_contains(&sandbox.fails(&inspect), "in/again: it links to a folder that holds it");
}

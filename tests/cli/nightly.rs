//! The same command, night after night: only what changed is done again, and the model is a fresh build's.

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::corpus::shard;
use crate::support::{Sandbox, assert_contains, gzip};

/// Twelve shards, numbered from 95, each of which revises a few citations of the one before.
pub fn nightly() -> Sandbox {
    let sandbox = Sandbox::new();
    (95..107).for_each(|n| {
        sandbox.write(&format!("in/text.out_{n}.gz"), gzip(shard(n.into(), 10 * n..10 * n + 13)))
    });
    sandbox.write("data-manifest.toml", "sources = ['in/text.out_*.gz']\nout = 'model.smm'\nwork = 'work'\n");
    sandbox
}

/// Builds, checks the model against a fresh one, and gives how many shards were parsed and recounted.
#[track_caller]
fn night(sandbox: &Sandbox, flags: &str) -> (u64, u64) {
    let report = sandbox.json(&format!("build {flags}"));
    assert!(sandbox.read("model.smm") == sandbox.fresh_model(flags));
    (report["shards"]["parsed"].as_u64().unwrap(), report["shards"]["recounted"].as_u64().unwrap())
}

fn states(sandbox: &Sandbox, flags: &str) -> Value {
    let status = sandbox.json(&format!("status {flags}"));
    json!([status["done"], status["pending"], status["stale"], status["failed"]])
}

#[test]
fn only_what_changed_is_done_again() {
    let sandbox = nightly();
    assert_eq!(night(&sandbox, ""), (12, 0));
    let files = sandbox.files("work").len();
    sandbox.write("in/text.out_107.gz", gzip(shard(1, (950..1070).step_by(7))));
    assert_eq!(night(&sandbox, ""), (1, 0));
    sandbox.write("in/text.out_99.gz", gzip(shard(2, 990..999)));
    assert_eq!(night(&sandbox, ""), (1, 0));
    sandbox.remove("in/text.out_100.gz");
    assert_eq!(night(&sandbox, ""), (0, 0));
    sandbox
        .write("test-set.csv", "\u{feff}Our test set\r\n\r\nYear;PMID\r\n1001;\"951\"\r\n1002;PMID: 962\r\n");
    assert_eq!(night(&sandbox, "--exclude test-set.csv"), (0, 0));
    assert_eq!(sandbox.json("build --exclude test-set.csv")["losses"]["excluded"], 2);
    assert_eq!(night(&sandbox, "--window sentence"), (0, 12));
    std::fs::rename(sandbox.path("in"), sandbox.path("moved")).unwrap();
    assert_eq!(night(&sandbox, "moved --manifest data-manifest.toml --window sentence"), (0, 0));
    sandbox.write("data-manifest.toml", "sources = ['moved']\nwork = 'work'\nwindow = 'sentence'\n");
    assert_eq!(night(&sandbox, ""), (0, 0));
    assert_eq!(sandbox.files("work").iter().filter(|name| !name.contains("experiment")).count(), files);
}

#[test]
fn a_night_with_nothing_new_reads_no_shard_and_leaves_the_model_untouched() {
    let sandbox = nightly();
    sandbox.ok("build");
    let inode = || std::fs::metadata(sandbox.path("model.smm")).unwrap().ino();
    let before = inode();
    let model = sandbox.read("model.smm");
    sandbox.write("in/text.out_95.gz", sandbox.read("in/text.out_95.gz"));
    let report = sandbox.json("build");
    assert_eq!(
        (&report["outcome"], &report["shards"]["reused"], inode()),
        (&json!("unchanged"), &json!(12), before)
    );
    sandbox.write("model.smm", &model[..100]);
    assert_eq!(sandbox.json("build")["outcome"], "built");
    assert!(sandbox.read("model.smm") == model);
}

#[test]
fn names_sort_naturally_and_the_last_occurrence_counts() {
    let sandbox = Sandbox::new();
    sandbox.write("in/text.out_99", shard(1, 1..9));
    sandbox.write("in/text.out_100", shard(2, 1..9));
    assert!(sandbox.fresh_model("in") == sandbox.fresh_model("in/text.out_100"));
    assert!(sandbox.fresh_model("in/text.out_100 in/text.out_99") == sandbox.fresh_model("in/text.out_99"));
}

#[test]
fn a_manifest_is_relative_to_itself_and_flags_override_it() {
    let sandbox = nightly();
    sandbox.write(
        "etc/nightly.toml",
        "\u{feff}sources = ['../in/*.gz']\r\nwindow = 'sentence'\r\nmin-count = 2\r\n",
    );
    let settings = &sandbox.json("build --manifest etc/nightly.toml --window 5")["model"]["settings"];
    assert_eq!((&settings["window"], &settings["min_count"]), (&json!(5), &json!(2)));
    assert!(sandbox.path("etc/model.smm").exists());
}

#[test]
fn mistakes_in_a_manifest_are_errors_before_any_model() {
    let sandbox = nightly();
    let wrong_sum =
        format!("sources = [{{ path = 'in/text.out_95.gz', checksum = 'sha256:{}' }}]", "0".repeat(64));
    for (manifest, message) in [
        ("sources = ['in']\nwidnow = 3", "data-manifest.toml:2: unknown field `widnow`"),
        ("sources = [{ path = 'in', chekcsum = '' }]", "unknown field `chekcsum`"),
        ("sources = ['in', 'in/*.zst']", "in/*.zst: no file matches"),
        ("sources = ['in', 'gone.gz']", "gone.gz"),
        (&wrong_sum, "wrong checksum"),
    ] {
        sandbox.write("data-manifest.toml", manifest);
        assert_contains(&sandbox.fails("build"), message);
        assert!(!sandbox.path("model.smm").exists());
    }
}

#[test]
fn an_exclusion_list_is_read_as_it_was_saved_or_refused() {
    let sandbox = nightly();
    let lists = [
        "1001 1002",
        "# ours\nPMID: 951, PMID: 1001 # both\n",
        "title,PMID\r\"Cold, 1001\",951.0\rno id,\rPus,962\r",
        "PMID\tYear\n\t1001\n951\t1002\n962\t1003\n",
    ];
    for list in lists {
        sandbox.write("list", list);
        assert_eq!(sandbox.json("build --method types --exclude list")["losses"]["excluded"], 2, "{list}");
    }
    for (list, cause) in [
        ("951\nnine\n", "list:2: `nine` is not a PMID"),
        ("PMID,Year\n#N/A,1001\n951,1002\n", "list:2: `#n/a` is not a PMID"),
        ("PMID,Year\nn/a,1001\n", "list:2: `n/a` is not a PMID"),
        ("PMID,Year\n\"1,001\",2020\n", "list:2: `1,001` may be one PMID or several"),
    ] {
        sandbox.write("list", list);
        assert_contains(&sandbox.fails("build --exclude list"), cause);
    }
}

#[test]
fn shards_with_checksums_can_be_counted_in_batches_and_deleted() {
    let sandbox = nightly();
    let expected = sandbox.fresh_model("");
    let nlm_sums = r#"cd in; for f in *.gz; do echo "MD5($f)= $(md5sum < $f | cut -c-32)" > $f.md5; done; mkdir ../later; mv *_10?.gz ../later"#;
    assert!(sandbox.shell(nlm_sums).status.success());
    assert_contains(&sandbox.fails("build"), "text.out_100.gz: the file is absent");
    sandbox.shell("rm in/*.gz; mv later/* in");
    sandbox.ok("count --available");
    sandbox.shell("rm in/*.gz");
    for seed in [1, 2] {
        sandbox.write("stray", shard(seed, 1..5));
        sandbox.ok("build stray --work work");
    }
    sandbox.ok("build");
    assert!(sandbox.read("model.smm") == expected);
    sandbox.remove("in/text.out_106.gz.md5");
    sandbox.ok("build");
    assert_eq!(sandbox.files("work/citations").len(), 11);
    sandbox.write("in/text.out_95.gz", gzip(shard(7, 1..5)));
    assert_contains(&sandbox.fails("build"), "wrong checksum");
}

#[test]
fn a_half_mounted_disk_is_refused_and_costs_no_work() {
    let sandbox = nightly();
    sandbox.ok("build");
    let model = sandbox.read("model.smm");
    let files = sandbox.files("work");
    sandbox.shell("mkdir away; mv in/*_9[56].gz away");
    assert_contains(&sandbox.fails("build"), "2 of the last build's 12 shards have vanished");
    assert!(sandbox.read("model.smm") == model && sandbox.files("work") == files);
    assert_eq!(night(&sandbox, "--allow-missing"), (0, 0));
}

#[test]
fn cleaning_spares_what_sensemill_did_not_write() {
    let sandbox = nightly();
    let strangers =
        ["work/notes.txt", "work/counts/mine.smn", "work/shards/list.json", "work/citations/.hidden"];
    strangers.iter().for_each(|name| sandbox.write(name, "mine"));
    sandbox.ok("build");
    sandbox.ok("build --window 1");
    strangers.iter().for_each(|name| assert_eq!(sandbox.read(name), b"mine"));
}

#[test]
fn status_and_dry_run_say_what_is_left() {
    let sandbox = nightly();
    let plan = sandbox.json("build --dry-run");
    assert!(
        plan["to_parse"] == 12
            && plan["seconds"].as_f64() > Some(0.0)
            && plan["disk_bytes"].as_u64() > Some(0)
    );
    assert!(states(&sandbox, "") == json!([0, 12, 0, 0]) && !sandbox.path("work").exists());
    let good = sandbox.read("in/text.out_97.gz");
    sandbox.write("in/text.out_97.gz", &good[..200]);
    sandbox.fails("build");
    assert_eq!(
        serde_json::from_slice::<Value>(&sandbox.read("work/report.json")).unwrap()["shards"]["failed"],
        1
    );
    assert_contains(&sandbox.ok("status"), "truncated");
    assert_eq!(states(&sandbox, "--window 5"), json!([0, 0, 11, 1]));
    sandbox.write("in/text.out_97.gz", good);
    sandbox.write("in/text.out_98.gz", gzip(shard(1, 1..9)));
    assert_eq!(states(&sandbox, ""), json!([10, 1, 1, 0]));
    assert_eq!(night(&sandbox, ""), (2, 0));
    assert_contains(&sandbox.ok("build --dry-run"), "leave the model as it is");
}

#[test]
fn tasks_share_a_frozen_list_and_merge_names_what_is_missing() {
    let sandbox = nightly();
    let expected = sandbox.fresh_model("");
    sandbox.ok("count --task 0 --of 3");
    sandbox.write("in/text.out_01.gz", gzip(shard(1, 1..9)));
    sandbox.ok("count --task 2 --of 3");
    let refusal = sandbox.fails("merge");
    assert!(
        ["4 of 12", "_96.gz", "_99.gz", "_102.gz", "_105.gz"].iter().all(|part| refusal.contains(part)),
        "{refusal}"
    );
    sandbox.ok("count --task 1 --of 3");
    sandbox.shell("mv in away");
    sandbox.ok("merge");
    assert!(sandbox.read("model.smm") == expected);

    // The next night a shard has changed, and its old result must not stand in for it.
    sandbox.shell("mv away in");
    sandbox.write("in/text.out_95.gz", gzip(shard(9, 1..30)));
    sandbox.ok("count --task 2 --of 2");
    assert_contains(&sandbox.fails("merge"), "_95.gz (the file has changed)");
    sandbox.ok("count --task 1 --of 2");
    sandbox.ok("merge");
    assert!(sandbox.read("model.smm") == sandbox.fresh_model(""));
}

#[test]
fn diff_shows_settings_totals_shifts_and_flips() {
    use crate::corpus::{Citation, Era};
    let sandbox = Sandbox::new();
    let text =
        |sentence: &str, times: usize| Citation::of("00000000", sentence).mmo(Era::Y2015).repeat(times);
    sandbox.write("old", text("icy|flu=dsyn", 9) + &text("calm|wind=npop", 9));
    sandbox.write("new", text("bad|flu=dsyn", 9) + &text("icy|wind=npop", 30) + &text("calm|wind=npop", 9));
    sandbox.write("ask", text("icy|cold=dsyn/npop", 1));
    sandbox.ok("build old --out old.smm --method types");
    sandbox.ok("build new --out new.smm --method types --window 5");
    let diff = sandbox.json("diff old.smm new.smm ask");
    assert_eq!(diff["settings"], json!([{"name": "settings.window", "old": 3, "new": 5}]));
    assert_eq!(diff["totals"][0], json!({"name": "citations", "old": 18, "new": 48}));
    assert!(
        diff["shifts"]
            .as_array()
            .unwrap()
            .iter()
            .any(|shift| shift["feature"] == "icy" && shift["new"] == 30)
    );
    assert_eq!(
        (&diff["decisions"]["flipped"], &diff["decisions"]["flips"][0]["text"]),
        (&json!(1), &json!("cold"))
    );
    assert_eq!(sandbox.ok("diff old.smm old.smm"), "the models are identical\n");
}

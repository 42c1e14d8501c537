//! Whatever stops a build, running it again gives the same model.

use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::corpus::shard;
use crate::nightly::nightly;
use crate::support::{Sandbox, assert_contains, gzip};

fn wait_for(what: &str, condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "never saw {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn drafts(sandbox: &Sandbox) -> usize {
    sandbox.files(".").iter().filter(|name| name.ends_with("-draft")).count()
}

/// A build that is surely in the middle of a shard, since it waits for the rest of its standard input.
fn stalled_build(sandbox: &Sandbox) -> std::process::Child {
    let mut build = sandbox.command("build - --work work").stdin(Stdio::piped()).spawn().unwrap();
    build.stdin.as_mut().unwrap().write_all(shard(1, 1..900).as_bytes()).unwrap();
    wait_for("both drafts", || drafts(sandbox) == 2);
    build
}

/// Set `SENSEMILL_KILLS` for more runs.
#[test]
fn builds_killed_at_random_moments_resume_to_the_same_bytes() {
    let sandbox = nightly();
    let started = Instant::now();
    let expected = sandbox.fresh_model("");
    let whole_build = started.elapsed();
    let runs = std::env::var("SENSEMILL_KILLS").map_or(20, |runs| runs.parse().unwrap());
    let mut killed = 0;
    for seed in 0..runs {
        let mut random = fastrand::Rng::with_seed(seed);
        sandbox.shell("rm -rf work model.smm*");
        for _ in 0..random.usize(1..3) {
            let mut build = sandbox.command("build").spawn().unwrap();
            std::thread::sleep(whole_build.mul_f64(random.f64().powi(2)));
            build.kill().unwrap();
            killed += u64::from(!build.wait().unwrap().success());
            assert!(
                !sandbox.path("model.smm").exists() || sandbox.read("model.smm") == expected,
                "seed {seed}"
            );
        }
        sandbox.ok("build");
        assert!(sandbox.read("model.smm") == expected && drafts(&sandbox) == 0, "seed {seed}");
    }
    println!("{killed} builds were killed in {runs} runs");
    assert!(killed > 0);
}

#[test]
fn damaged_work_files_are_made_again() {
    let sandbox = nightly();
    let expected = sandbox.fresh_model("--window 2");
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        sandbox.ok(if seed % 2 == 0 { "build --window 2" } else { "build" });
        for name in sandbox.files("work").iter().filter(|name| *name != "work/lock") {
            let mut bytes = sandbox.read(name);
            let at = random.usize(..bytes.len().max(1));
            match random.u8(..6) {
                0 => bytes.truncate(at),
                1 | 2 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
                _ => continue,
            }
            sandbox.write(name, bytes);
        }
        sandbox.remove("model.smm");
        sandbox.ok("build --window 2");
        assert!(sandbox.read("model.smm") == expected, "seed {seed}");
    }
}

#[test]
fn a_second_build_is_refused_and_a_dead_one_leaves_no_lock() {
    let sandbox = nightly();
    let mut first = stalled_build(&sandbox);
    assert_contains(&sandbox.fails("build"), "another sensemill is using this work folder");
    first.kill().unwrap();
    first.wait().unwrap();
    sandbox.ok("build");
    assert_eq!(drafts(&sandbox), 0);
}

#[test]
fn a_signal_stops_the_build_cleanly() {
    for signal in ["INT", "TERM"] {
        let sandbox = nightly();
        let mut build = stalled_build(&sandbox);
        sandbox.shell(&format!("kill -{signal} {}", build.id()));
        let mut input = build.stdin.take().unwrap();
        while input.write_all(shard(2, 1..50).as_bytes()).is_ok() {}
        let output = build.wait_with_output().unwrap();
        assert_contains(&String::from_utf8_lossy(&output.stderr), "interrupted");
        assert_eq!((output.status.code(), drafts(&sandbox)), (Some(1), 0));
        assert_contains(&String::from_utf8_lossy(&sandbox.read("work/report.json")), "interrupted");
    }
}

#[test]
fn a_shard_that_changes_while_it_is_read_is_read_again() {
    let sandbox = Sandbox::new();
    let later = gzip(shard(2, 1..50));
    sandbox.write("in/shard", gzip(shard(1, 1..900)).repeat(60));
    std::fs::create_dir(sandbox.path("work")).unwrap();
    let build = sandbox.command("build in --work work --threads 1").spawn().unwrap();
    wait_for("a draft", || drafts(&sandbox) > 0);
    let shard = std::fs::File::options().append(true).open(sandbox.path("in/shard"));
    shard.unwrap().write_all(&later).unwrap();
    assert!(build.wait_with_output().unwrap().status.success());
    assert!(sandbox.read("model.smm") == sandbox.fresh_model("in"));
}

//! The model holds exactly what a plain count of the surviving citations gives, in the same bytes every time.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use sensemill_core::Pmid;
use sensemill_model::Model;

use crate::corpus::{self, Citation, ERAS, Era};
use crate::support::{Sandbox, assert_contains, gzip};

type Pairs = BTreeMap<(String, String), u64>;

fn pairs_in(model: &Model) -> Pairs {
    let mut pairs = Pairs::new();
    let each = |name: &str, counts: sensemill_model::Counts<'_>| {
        pairs.extend(counts.iter().map(|(of, count)| ((name.into(), of.abbreviation().into()), count)));
        Ok(())
    };
    model.for_each_feature(each).unwrap();
    pairs
}

fn plain_count(citations: &[&Citation], window: usize, with_types: bool) -> Pairs {
    let types = |item: &corpus::Item| match &item.senses[..] {
        [(_, types)] => types.split(',').map(String::from).collect(),
        _ => Vec::new(),
    };
    let mut pairs = Pairs::new();
    for sentence in citations.iter().flat_map(|citation| &citation.sentences) {
        let terms: Vec<_> = sentence.iter().filter(|item| item.text != "the").collect();
        for (i, centre) in terms.iter().enumerate() {
            for (_, neighbour) in terms.iter().enumerate().filter(|&(j, _)| j != i && j.abs_diff(i) <= window)
            {
                let type_features =
                    types(neighbour).into_iter().filter(|_| with_types).map(|name| format!("@{name}"));
                for feature in type_features.chain([neighbour.text.clone()]) {
                    types(centre)
                        .into_iter()
                        .for_each(|trained| *pairs.entry((feature.clone(), trained)).or_default() += 1);
                }
            }
        }
    }
    pairs
}

fn features_of(sandbox: &Sandbox, sentence: &str, semantic_type: &str, flags: &str) -> Vec<String> {
    sandbox.write("one.mmo", Citation::of("1", sentence).mmo(Era::Y2005));
    sandbox.ok(&format!("build one.mmo {flags}"));
    let pairs = pairs_in(&Model::open(&sandbox.path("model.smm")).unwrap());
    pairs.into_keys().filter(|(_, trained)| trained == semantic_type).map(|(feature, _)| feature).collect()
}

#[test]
fn the_papers_figure_1() {
    let sandbox = Sandbox::new();
    let sentence = "obstructive=T169|stroke=T047|caused|by|heparin therapy=T061";
    assert_eq!(
        features_of(&sandbox, sentence, "dsyn", ""),
        ["@ftcn", "@topp", "cause", "heparin therapy", "obstructive"]
    );
    assert_eq!(
        features_of(&sandbox, sentence, "dsyn", "--window 1 --features terms"),
        ["cause", "obstructive"]
    );
}

#[test]
fn hyphens_stay_and_a_lexicon_overrides_the_rules() {
    let sandbox = Sandbox::new();
    let sentence = "Insulin-dependent|diabetes=dsyn|Octopodes|cells";
    assert_eq!(features_of(&sandbox, sentence, "dsyn", ""), ["cell", "insulin-dependent", "octopode"]);
    sandbox.write("LRAGR", "\u{feff}E1|octopodes|noun|count(thr_plur)|octopus|octopus|\r\n\r\nE2|cells|noun|count(thr_plur)|cell|cell|\r\n");
    assert_eq!(
        features_of(&sandbox, sentence, "dsyn", "--lexicon LRAGR"),
        ["cell", "insulin-dependent", "octopus"]
    );
    sandbox.remove("LRAGR");
    assert_eq!(Model::open(&sandbox.path("model.smm")).unwrap().normaliser().lemma("octopodes"), "octopus");
}

#[test]
fn counts_equal_a_plain_models() {
    for seed in 0..25 {
        let sandbox = Sandbox::new();
        let mut random = Rng::with_seed(seed);
        let id = |random: &mut Rng| {
            if random.u8(..8) == 0 { "00000000".into() } else { random.u32(1..90).to_string() }
        };
        let citations: Vec<_> = (0..120).map(|_| id(&mut random)).collect();
        let citations: Vec<_> = citations.iter().map(|id| Citation::random(&mut random, id, 300)).collect();
        for (number, shard) in citations.chunks(random.usize(5..121)).enumerate() {
            sandbox
                .write(&format!("in/text.out_{}", number + 95), corpus::mmo(shard, ERAS[random.usize(..5)]));
        }
        let window = [1, 3, 5, 99][random.usize(..4)];
        let with_types = random.bool();
        let min_count = [1, 1, 7][random.usize(..3)];
        let size = if window == 99 { "sentence".into() } else { window.to_string() };
        let features = ["terms", "terms+types"];
        sandbox.write("excluded", "7\n8\n9\n");
        let flags = format!(
            "--window {size} --features {} --min-count {min_count}",
            features[usize::from(with_types)]
        );
        sandbox.ok(&format!("build in --method types --exclude excluded {flags}"));

        let survives = |&(at, citation): &(usize, &Citation)| {
            let is_last = citations[at + 1..].iter().all(|later| later.id != citation.id);
            citation.id == "00000000" || is_last && !["7", "8", "9"].contains(&&*citation.id)
        };
        let survivors: Vec<_> =
            citations.iter().enumerate().filter(survives).map(|(_, citation)| citation).collect();
        let (mut expected, mut totals) =
            (plain_count(&survivors, window, with_types), BTreeMap::<String, u64>::new());
        expected
            .iter()
            .for_each(|((feature, _), count)| *totals.entry(feature.clone()).or_default() += count);
        expected.retain(|(feature, _), _| totals[feature] >= min_count);

        let model = Model::open(&sandbox.path("model.smm")).unwrap();
        assert!(pairs_in(&model) == expected, "seed {seed}");
        assert_eq!(model.summary().totals.citations, survivors.len() as u64);
        let holds = |citation: &&&Citation, term: &str| {
            citation.sentences.iter().flatten().any(|item| item.text == term)
        };
        for (term, _) in expected.keys().filter(|(feature, _)| !feature.starts_with('@')).step_by(20) {
            let documents = survivors.iter().filter(|citation| holds(citation, term)).count();
            assert_eq!(model.feature(term).unwrap().unwrap().documents(), documents as u64, "{term}");
        }
        let pmids: BTreeSet<_> = survivors.iter().filter_map(|citation| Pmid::parse(&citation.id)).collect();
        (1..100)
            .filter_map(Pmid::new)
            .for_each(|pmid| assert_eq!(model.was_trained_on(pmid).unwrap(), pmids.contains(&pmid)));
    }
}

#[test]
fn bytes_depend_on_neither_threads_nor_memory_nor_shards() {
    let sandbox = Sandbox::new();
    let mut random = Rng::with_seed(1);
    let citations: Vec<_> =
        (1..=12_000).map(|number| Citation::random(&mut random, number * 97, 1 << 40)).collect();
    sandbox.write("whole.gz", gzip(corpus::mmo(&citations, Era::Y2012)));
    for (number, shard) in citations.rchunks(40).enumerate() {
        sandbox.write(
            &format!("many/{number}.zst"),
            zstd::encode_all(corpus::mmo(shard, Era::Y2005).as_bytes(), 1).unwrap(),
        );
    }
    let expected = sandbox.fresh_model("whole.gz --threads 1 --memory 4GiB");
    assert!(sandbox.fresh_model("many --threads 8 --memory 4GiB") == expected);
    for input in ["whole.gz", "many"] {
        let line = format!(
            "ulimit -n 64 && $SENSEMILL build {input} --out {input}.smm --threads 8 --memory 64MiB --json"
        );
        let report: serde_json::Value = serde_json::from_slice(&sandbox.shell(&line).stdout).unwrap();
        assert!(
            report["bytes_spilt"].as_u64().unwrap() > 0 && sandbox.read(&format!("{input}.smm")) == expected,
            "{input}"
        );
    }
}

#[test]
fn rare_features_can_be_pruned_by_documents() {
    let sandbox = Sandbox::new();
    let citations = [
        Citation::of("1", "Smith|has=|pain=sosy|fever=sosy|Smith"),
        Citation::of("2", "fever=sosy|pain=sosy"),
    ];
    sandbox.write("notes.mmo", corpus::mmo(&citations, Era::Y2015));
    sandbox.ok("build notes.mmo --min-documents 2");
    let model = Model::open(&sandbox.path("model.smm")).unwrap();
    assert!(model.feature("fever").unwrap().is_some());
    assert!(!String::from_utf8_lossy(model.file().bytes()).to_lowercase().contains("smith"));
}

#[test]
fn a_budget_too_small_is_refused_with_the_number_that_works() {
    let sandbox = Sandbox::new();
    sandbox.write("in.mmo", corpus::shard(1, 1..9));
    let message = sandbox.fails("build in.mmo --memory 1MiB");
    assert_contains(&message, "too small");
    sandbox.ok(&format!("build in.mmo --memory {}", message.split_whitespace().last().unwrap()));
}

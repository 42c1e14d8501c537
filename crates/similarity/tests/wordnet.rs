//! The ancestor index agrees with trying every pair of synsets, on random hierarchies.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use sensemill_similarity::{InformationContent, Measure, Similarity, Taxonomy, WordNet};

const SYNSETS: usize = 40;
const WORDS: usize = 30;

/// Each synset's count, and everything at or above it. Synset 0 is the only root.
struct Plain {
    counts: Vec<f64>,
    ancestors: Vec<Vec<usize>>,
    words: Vec<Vec<usize>>,
}

fn write_wordnet(folder: &Path, rng: &mut fastrand::Rng) -> Plain {
    let mut data = String::from("  1 licence\n");
    let mut index = String::new();
    let mut content = String::from("wnver::x\n");
    let mut plain = Plain { counts: vec![0.0; SYNSETS], ancestors: Vec::new(), words: Vec::new() };
    for synset in 0..SYNSETS {
        let parents: Vec<_> = (0..synset.min(rng.usize(1..3))).map(|_| rng.usize(..synset)).collect();
        let pointers: String = parents.iter().map(|parent| format!("@ {parent:08} n 0000 ")).collect();
        writeln!(data, "{synset:08} 03 n 01 word 0 {:03} {pointers}| gloss", parents.len()).unwrap();
        let mut above: Vec<_> =
            parents.iter().flat_map(|&parent| plain.ancestors[parent].clone()).chain([synset]).collect();
        above.sort();
        above.dedup();
        let count = f64::from(rng.u8(1..50));
        above.iter().for_each(|&ancestor| plain.counts[ancestor] += count);
        plain.ancestors.push(above);
    }
    for (synset, count) in plain.counts.iter().enumerate() {
        writeln!(content, "{synset}n {count}{}", if synset == 0 { " ROOT" } else { "" }).unwrap();
    }
    for word in 0..WORDS {
        let synsets: Vec<_> = (0..rng.usize(1..4)).map(|_| rng.usize(1..SYNSETS)).collect();
        let offsets: String = synsets.iter().map(|synset| format!("{synset:08} ")).collect();
        writeln!(index, "w{word} n {0} 1 @ {0} 0 {offsets}", synsets.len()).unwrap();
        plain.words.push(synsets);
    }
    for part in ["noun", "verb", "adj", "adv"] {
        fs::write(folder.join(format!("index.{part}")), if part == "noun" { &index } else { "" }).unwrap();
        fs::write(folder.join(format!("{part}.exc")), "").unwrap();
    }
    fs::write(folder.join("data.noun"), data).unwrap();
    fs::write(folder.join("data.verb"), "00000001 29 v 01 be 0 000 | gloss\n").unwrap();
    fs::write(folder.join("ic"), content + "1v 5 ROOT\n").unwrap();
    plain
}

impl Plain {
    fn between(&self, measure: Measure, a: usize, b: usize) -> f64 {
        let content = |synset: usize| -(self.counts[synset] / self.counts[0]).ln();
        let synsets = |a: usize, b: usize| {
            let common = self.ancestors[a].iter().filter(|above| self.ancestors[b].contains(above));
            let shared = common.map(|&above| content(above)).fold(0.0, f64::max);
            match measure {
                Measure::Resnik => shared / (0..SYNSETS).map(content).fold(0.0, f64::max),
                Measure::Lin => 2.0 * shared / (content(a) + content(b)),
                Measure::JiangConrath => 1.0 / (1.0 + content(a) + content(b) - 2.0 * shared),
            }
        };
        self.words[a]
            .iter()
            .flat_map(|&a| self.words[b].iter().map(move |&b| synsets(a, b)))
            .fold(0.0, f64::max)
    }
}

#[test]
fn nearest_equals_the_best_pair_of_synsets() {
    let folder = tempfile::tempdir().unwrap();
    let mut rng = fastrand::Rng::with_seed(4);
    for measure in [Measure::Resnik, Measure::Lin, Measure::JiangConrath].repeat(5) {
        let plain = write_wordnet(folder.path(), &mut rng);
        let wordnet = WordNet::open(folder.path()).unwrap();
        let content = InformationContent::open(&folder.path().join("ic"), &wordnet).unwrap();
        let taxonomy = Taxonomy::new(wordnet, content, measure);
        let words: Vec<_> =
            (0..WORDS).map(|word| taxonomy.word(&format!("W{word}s")).unwrap().unwrap()).collect();
        let words = words.iter().collect::<Vec<_>>();
        let mut context = Default::default();
        taxonomy.index(&words[..12], &mut context);
        let hidden: Vec<_> = (0..12).filter(|_| rng.u8(..3) == 0).collect();
        for (word, found) in taxonomy.nearest(&words, &context, &hidden).into_iter().enumerate() {
            let visible = (0..12).filter(|other| !hidden.contains(other));
            let best = visible.map(|other| plain.between(measure, word, other)).fold(0.0, f64::max);
            assert!((found.map_or(0.0, |found| f64::from(found.similarity)) - best).abs() < 1e-6);
            assert!(
                (found.map_or(0.0, |found| plain.between(measure, word, found.index)) - best).abs() < 1e-6
            );
        }
        assert!(taxonomy.word("unknown").unwrap().is_none());
    }
}

#[test]
fn counts_for_another_wordnet_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    write_wordnet(folder.path(), &mut fastrand::Rng::with_seed(5));
    fs::write(folder.path().join("ic"), "wnver::x\n0n 9 ROOT\n2v 5 ROOT\n").unwrap();
    let error = InformationContent::open(&folder.path().join("ic"), &WordNet::open(folder.path()).unwrap());
    assert!(error.unwrap_err().to_string().contains("ic:3: this WordNet has no verb at offset 2"));
}

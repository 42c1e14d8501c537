//! Every layout gives the same vectors, and the kernel agrees with a plain loop.

use std::fs;
use std::path::{Path, PathBuf};

use sensemill_similarity::{Cosine, Similarity, Vectors};

type Rows = Vec<(String, Vec<f32>)>;

fn random_rows(rng: &mut fastrand::Rng, words: usize, dimensions: usize) -> Rows {
    (0..words).map(|n| (format!("w{n}é"), (0..dimensions).map(|_| rng.f32() - 0.4).collect())).collect()
}

fn decimal(rows: &Rows, ending: &str) -> String {
    let line = |(word, vector): &(String, Vec<f32>)| {
        format!("{word} {}{ending}", vector.iter().map(f32::to_string).collect::<Vec<_>>().join(" "))
    };
    rows.iter().map(line).collect()
}

fn binary(rows: &Rows, ending: &[u8]) -> Vec<u8> {
    let mut bytes = format!("{} {}\n", rows.len(), rows[0].1.len()).into_bytes();
    for (word, vector) in rows {
        bytes.extend(word.bytes().chain(*b" ").chain(vector.iter().flat_map(|value| value.to_le_bytes())));
        bytes.extend(ending);
    }
    bytes
}

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

#[test]
fn every_layout_gives_the_same_vectors() {
    let folder = tempfile::tempdir().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for (words, dimensions) in [(1, 2), (64, 3), (200, 50)] {
        let rows = random_rows(&mut rng, words, dimensions);
        let layouts = [
            binary(&rows, b"\n"),
            binary(&rows, b""),
            decimal(&rows, "\n").into(),
            format!("{words} {dimensions}\n{}", decimal(&rows, " \n")).into(),
            format!("\u{FEFF}{words} {dimensions}\r\n\r\n{}", decimal(&rows, "\r\n\r\n")).into(),
        ];
        for (number, bytes) in layouts.iter().enumerate() {
            let vectors = Vectors::open(&write(folder.path(), &format!("{words}-{number}"), bytes)).unwrap();
            assert!(rows.iter().all(|(word, vector)| vectors.get(word).unwrap().as_ref() == Some(vector)));
            assert_eq!(vectors.get("absent").unwrap(), None);
        }
    }
}

#[test]
fn the_copy_is_reused_until_the_source_changes() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "v", "a 1 2\n");
    let copy = folder.path().join("v.mapped");
    let written = || Vectors::open(&path).map(|_| fs::metadata(&copy).unwrap().modified().unwrap()).unwrap();
    assert_eq!(written(), written());
    write(folder.path(), "v", "a 3 4\n. . . 5 6\na 7 8\n");
    assert_eq!(Vectors::open(&path).unwrap().get("a").unwrap(), Some(vec![3.0, 4.0]));
    fs::remove_file(&path).unwrap();
    assert_eq!(Vectors::open(&copy).unwrap().get(". . .").unwrap(), Some(vec![5.0, 6.0]));
}

#[test]
fn a_bad_file_names_its_fault_and_leaves_no_copy() {
    let folder = tempfile::tempdir().unwrap();
    let whole = binary(&random_rows(&mut fastrand::Rng::with_seed(2), 3, 20), b"\n");
    for (bytes, cause) in [
        (&b""[..], "holds no vectors"),
        (b"a 1 2\nb 1\n", "v:2: expected a word and 2 finite numbers"),
        (b"2 2\na 1 2\nb 1 NaN\n", "v:3: expected a word and 2 finite numbers"),
        (b"3 2\na 1 2\n", "promises 3 words, and it holds 1"),
        (b"3 99999999999\n", "1 to 8192 dimensions"),
        (&whole[..whole.len() - 9], "cut short in vector 3"),
    ] {
        let error = Vectors::open(&write(folder.path(), "v", bytes)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn nearest_equals_a_plain_search() {
    let folder = tempfile::tempdir().unwrap();
    let mut rng = fastrand::Rng::with_seed(3);
    let rows = random_rows(&mut rng, 80, 7);
    let path = write(folder.path(), "v", decimal(&rows, "\n"));
    for is_centred in [false, true] {
        let mean = |at: usize| rows.iter().map(|row| row.1[at]).sum::<f32>() / 80.0 * f32::from(is_centred);
        let dot = |a: usize, b: usize| {
            (0..7).map(|at| (rows[a].1[at] - mean(at)) * (rows[b].1[at] - mean(at))).sum::<f32>()
        };
        let plain = |a, b| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
        let cosine = Cosine::new(Vectors::open(&path).unwrap(), is_centred);
        let words: Vec<_> =
            rows.iter().map(|row| cosine.word(&row.0.to_uppercase()).unwrap().unwrap()).collect();
        let words: Vec<_> = words.iter().collect();
        for size in 0..40 {
            let mut context = Vec::new();
            cosine.index(&words[..size], &mut context);
            let hidden: Vec<_> = (0..size).filter(|_| rng.u8(..5) == 0).collect();
            for (word, found) in cosine.nearest(&words[..size + 5], &context, &hidden).into_iter().enumerate()
            {
                let visible = (0..size).filter(|other| !hidden.contains(other));
                let best = visible.map(|other| plain(word, other)).fold(0.0, f32::max);
                assert!((found.map_or(0.0, |found| found.similarity) - best).abs() < 1e-4);
                assert!((found.map_or(0.0, |found| plain(word, found.index)) - best).abs() < 1e-4);
            }
        }
    }
}

//! Following PubMed: a baseline, its updates, and the next year's baseline.

use std::collections::BTreeMap;

use crate::support::{Sandbox, assert_contains, gzip, repository};

const BUILD: &str = "build pubmed --vocabulary concepts.csv --out model";

/// PMID and version.
type Key = (u32, u32);

fn file<'a>(citations: impl IntoIterator<Item = (&'a Key, &'a String)>, deleted: &[Key]) -> Vec<u8> {
    let pmid = |(pmid, version): &Key| format!("<PMID Version=\"{version}\">{pmid}</PMID>");
    let article = |(key, title)| {
        let article = format!("{}<Article><ArticleTitle>{title}</ArticleTitle></Article>", pmid(key));
        format!("<PubmedArticle><MedlineCitation>{article}</MedlineCitation></PubmedArticle>\n")
    };
    let (articles, deleted): (String, String) =
        (citations.into_iter().map(article).collect(), deleted.iter().map(pmid).collect());
    gzip(format!(
        "<PubmedArticleSet>\n{articles}<DeleteCitation>{deleted}</DeleteCitation></PubmedArticleSet>"
    ))
}

fn citations(random: &mut fastrand::Rng, count: usize) -> BTreeMap<Key, String> {
    const WORDS: [&str; 8] = ["pus", "wound", "nurses", "early", "discharge", "ward", "slowly", "green"];
    let citation = |_| {
        let title: Vec<_> = (0..6).map(|_| WORDS[random.usize(..8)]).collect();
        ((random.u32(1..60), 1 + random.u32(..5) / 4), title.join(" "))
    };
    (0..count).map(citation).collect()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link("concepts.csv", &repository("examples/concepts.csv"));
    sandbox
}

/// The model of the highest version of each citation, built in one go.
fn fresh_model(sandbox: &Sandbox, live: &BTreeMap<Key, String>) -> Vec<u8> {
    let is_current = |((pmid, version), _): &(&Key, &String)| !live.contains_key(&(*pmid, version + 1));
    sandbox.write("survivors.xml.gz", file(live.iter().filter(is_current), &[]));
    sandbox.fresh_model("survivors.xml.gz --vocabulary concepts.csv")
}

#[test]
fn each_update_gives_the_bytes_of_a_fresh_build_from_the_survivors() {
    let sandbox = sandbox();
    let mut random = fastrand::Rng::with_seed(2);
    let mut live = BTreeMap::new();
    for number in 1..=6 {
        let added = citations(&mut random, 25);
        let deleted: Vec<_> = citations(&mut random, if number > 1 { 12 } else { 0 }).into_keys().collect();
        let folder = if number == 1 { "baseline" } else { "updatefiles" };
        sandbox.write(&format!("pubmed/{folder}/pubmed25n{number:04}.xml.gz"), file(&added, &deleted));
        live.extend(added);
        live.retain(|key, _| !deleted.contains(key));
        assert_eq!(sandbox.json(BUILD)["shards"]["parsed"], 1);
        assert!(sandbox.read("model") == fresh_model(&sandbox, &live), "after file {number}");
    }
    let reversed = sandbox.fresh_model("pubmed/updatefiles pubmed/baseline --vocabulary concepts.csv");
    assert!(reversed == sandbox.read("model"));
}

#[test]
fn a_gap_is_refused_and_a_partial_download_is_not_read() {
    let sandbox = sandbox();
    let mut random = fastrand::Rng::with_seed(3);
    let [first, second, third] = [(); 3].map(|()| file(&citations(&mut random, 20), &[]));
    sandbox.write("pubmed/pubmed25n0001.xml.gz", first);
    sandbox.write("pubmed/pubmed25n0002.xml.gz.part", &second[..100]);
    sandbox.write("pubmed/pubmed25n0001_stats.html", "<html></html>");
    sandbox.ok(BUILD);
    let model = sandbox.read("model");

    sandbox.write("pubmed/pubmed25n0003.xml.gz", third);
    assert_contains(&sandbox.fails(BUILD), "file 25n0002 is missing");
    sandbox.write("pubmed/pubmed25n0002.xml.gz", &second[..100]);
    assert_contains(&sandbox.fails(BUILD), "pubmed25n0002.xml.gz: the file is truncated");
    assert!(sandbox.read("model") == model);
    sandbox.write("pubmed/pubmed25n0002.xml.gz", second);
    sandbox.ok(BUILD);
}

#[test]
fn a_new_baseline_replaces_the_old_year() {
    let sandbox = sandbox();
    let mut random = fastrand::Rng::with_seed(4);
    let old = ["pubmed/pubmed25n0001.xml.gz", "pubmed/pubmed25n0002.xml.gz"];
    old.iter().for_each(|name| sandbox.write(name, file(&citations(&mut random, 30), &[])));
    sandbox.ok(BUILD);

    let new = citations(&mut random, 30);
    sandbox.write("pubmed/pubmed26n0001.xml.gz", file(&new, &[]));
    assert_contains(&sandbox.fails(BUILD), "starts a new baseline");
    old.iter().for_each(|name| sandbox.remove(name));
    assert_contains(&sandbox.fails(BUILD), "--allow-missing");
    assert_eq!(sandbox.json(&format!("{BUILD} --allow-missing"))["shards"]["parsed"], 0);
    assert!(sandbox.read("model") == fresh_model(&sandbox, &new));
}

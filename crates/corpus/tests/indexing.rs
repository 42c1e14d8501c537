//! Joining indexing by PMID, against a plain map.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use sensemill_core::{Deletion, Document, Identity, Pmid, Records, Rejects, Result};
use sensemill_corpus::{CitationsWriter, Corpus, find_survivors};
use sensemill_disk::Workspace;

fn record(identity: Identity<'_>, ids: &[String]) -> Document {
    let mut document = Document::default();
    document.identify(identity);
    ids.iter().for_each(|id| document.push_indexing(id));
    // A word of its own fills the dictionary, so that a shard has many segments.
    document.push_text(&format!("w{}", document.id));
    document.push_words(0..document.text().len());
    document.end_sentence();
    document
}

fn store(path: &Path, documents: &[Document], deletions: &[Deletion]) -> Result<PathBuf> {
    let mut writer = CitationsWriter::create(path, 30_000)?;
    let rejects = &Rejects::default();
    writer.add(Records {
        documents,
        deletions,
        rejects,
        wsd_line: None,
        lacks_options: false,
        restrictions: Default::default(),
    })?;
    writer.finish()?.0.commit_unsynced().map(|()| path.into())
}

#[test]
fn each_survivor_gets_its_own_headings_the_latest_revisions_and_every_row() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    let mut draw = |count: usize, source: &str| -> Vec<(u32, Vec<String>)> {
        let one = |_| {
            (
                random.u32(1..3000),
                (0..random.usize(..4)).map(|_| format!("{source}:{}", random.u8(..))).collect(),
            )
        };
        (0..count).map(one).collect()
    };
    let [texts, pubmed, rows] = [draw(2500, "OWN"), draw(4000, "MESH"), draw(3000, "NCBIGene")];
    let citations = |all: &[(u32, Vec<String>)]| -> Vec<_> {
        all.iter().map(|(pmid, ids)| record(Identity::of_citation(&pmid.to_string()), ids)).collect()
    };
    let deletion = |pmid| Deletion { pmid: Pmid::new(pmid).unwrap(), revision: 0, after: pubmed.len() };
    let deletions: Vec<_> = (1..3000).step_by(7).map(deletion).collect();
    let table: Vec<_> =
        rows.iter().map(|(pmid, ids)| record(Identity::Named(&pmid.to_string()), ids)).collect();
    // Its id is a number, and no PMID.
    let note = record(Identity::Named("1234"), &[]);

    let mut expected = BTreeMap::new();
    let headings: BTreeMap<_, _> = pubmed.iter().filter(|(pmid, _)| pmid % 7 != 1).cloned().collect();
    for (pmid, own) in texts.iter().filter(|(pmid, _)| pmid % 10 != 0) {
        let listed = rows.iter().filter(|row| row.0 == *pmid).flat_map(|row| &row.1);
        let ids: BTreeSet<_> =
            own.iter().chain(headings.get(pmid).into_iter().flatten()).chain(listed).cloned().collect();
        expected.insert(Pmid::new(*pmid), ids);
    }
    expected.insert(None, BTreeSet::new());

    let at = |name| folder.path().join(name);
    let space = Workspace::new(folder.path(), 64 << 10);
    let mut corpus =
        Corpus::open([store(&at("texts"), &citations(&texts), &[])?, store(&at("note"), &[note], &[])?])?;
    find_survivors(&corpus, &(0..3000).step_by(10).collect(), &*space.temporary()?, &space)?;
    let sources = [store(&at("pubmed"), &citations(&pubmed), &deletions)?, store(&at("table"), &table, &[])?];
    corpus.join_indexing(&Corpus::open(sources)?, &space)?;
    let found = corpus.scan(
        |_| true,
        || Ok(Vec::new()),
        |found, citation| {
            let ids: BTreeSet<_> = citation.indexing().map(String::from).collect();
            found.push((citation.document()?.pmid, ids));
            Ok(())
        },
    )?;
    assert!(space.spilt() > 0);
    assert_eq!(found.into_iter().flatten().collect::<BTreeMap<_, _>>(), expected);
    Ok(())
}

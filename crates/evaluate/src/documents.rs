//! From a test set's texts to documents: by MetaMap's output for them where there is some, else by the mapper.

use std::path::PathBuf;

use hashbrown::HashMap;
use sensemill_core::{Document, Pmid, Result};
use sensemill_mapper::Mapper;
use sensemill_parse::{Batch, Chunk, ReadOptions, Source};
use sensemill_vocabulary::Vocabulary;

use crate::gold::GoldSet;
use crate::graft;
use crate::workers::share_out;

/// How a test set's texts get their words and spans.
#[derive(Clone, Copy, Debug)]
pub struct Documents<'a> {
    /// The test set.
    pub gold: &'a GoldSet,
    /// What the mapper maps with.
    pub vocabulary: Option<&'a Vocabulary>,
    /// Files of MetaMap's output for the texts.
    pub metamap: &'a [PathBuf],
}

/// What was made of one instance.
#[derive(Debug)]
pub struct Visited<T> {
    /// Its place in the test set.
    pub instance: usize,
    /// Whether MetaMap's output held it.
    pub is_from_metamap: bool,
    /// The visitor's result.
    pub value: T,
}

impl Documents<'_> {
    /// Shows the document and span of each of these instances, which must be ascending, to a visitor. Each of
    /// the pool's threads has its own, from `start`. A visitor gives one value for each span.
    pub fn visit<T: Send, V>(&self, wanted: &[usize], start: impl Fn() -> V + Sync) -> Result<Vec<Visited<T>>>
    where
        V: FnMut(&Document, &[usize]) -> Result<Vec<T>>,
    {
        let mut visited = self.visit_metamap(wanted, &start)?;
        let is_done = |instance: &usize| visited.binary_search_by_key(instance, |done| done.instance).is_ok();
        let rest: Vec<_> = wanted.iter().copied().filter(|instance| !is_done(instance)).collect();
        visited.extend(self.visit_mapped(&rest, &start)?);
        visited.sort_by_key(|visited| visited.instance);
        Ok(visited)
    }

    fn visit_mapped<T: Send, V>(
        &self,
        wanted: &[usize],
        start: &(impl Fn() -> V + Sync),
    ) -> Result<Vec<Visited<T>>>
    where
        V: FnMut(&Document, &[usize]) -> Result<Vec<T>>,
    {
        let GoldSet { texts, instances, .. } = self.gold;
        let mut text_of: Vec<_> = wanted.iter().map(|&instance| instances[instance].text).collect();
        text_of.dedup();
        share_out(&text_of, || {
            let mut mapper = Mapper::new(self.vocabulary);
            let mut document = Document::default();
            let mut visitor = start();
            move |&at: &usize, visited: &mut Vec<_>| {
                // All the text's mentions are given, wanted or not, since they shape each other's features.
                let [first, end] =
                    [at, at + 1].map(|text| instances.partition_point(|instance| instance.text < text));
                let mentions: Vec<_> =
                    instances[first..end].iter().map(|instance| instance.mention.clone()).collect();
                document.clear();
                document.id.push_str(&texts[at].id);
                document.pmid = Pmid::parse(&texts[at].id);
                document.push_text(&texts[at].text);
                mapper.map(&mut document, &texts[at].breaks, &mentions)?;
                let asked = questions(&document, |mention| first + mention, wanted);
                let values = visitor(&document, &asked.1)?.into_iter().zip(asked.0);
                visited.extend(values.map(|(value, instance)| Visited {
                    instance,
                    is_from_metamap: false,
                    value,
                }));
                Ok(())
            }
        })
    }

    /// A PMID may come many times, each with another part of its text, so the best fit of each instance wins.
    fn visit_metamap<T: Send, V>(
        &self,
        wanted: &[usize],
        start: &(impl Fn() -> V + Sync),
    ) -> Result<Vec<Visited<T>>>
    where
        V: FnMut(&Document, &[usize]) -> Result<Vec<T>>,
    {
        let mut by_id = HashMap::<_, Vec<_>>::new();
        for (at, instance) in self.gold.instances.iter().enumerate().filter(|_| !self.metamap.is_empty()) {
            by_id.entry(&*self.gold.texts[instance.text].id).or_default().push(at);
        }
        let by_id = &by_id;
        let mut found = share_out(self.metamap, || {
            let mut chunk = Chunk::default();
            let mut batch = Batch::default();
            let mut visitor = start();
            move |path: &PathBuf, found: &mut Vec<_>| {
                let mut source = Source::open(path, &ReadOptions::default())?;
                while source.next_chunk(&mut chunk)? {
                    chunk.parse(&mut batch)?;
                    for mapped in batch.documents() {
                        let Some(instances) = by_id.get(&*mapped.id) else { continue };
                        for same_text in instances
                            .chunk_by(|&a, &b| self.gold.instances[a].text == self.gold.instances[b].text)
                        {
                            let targets = graft::locate(mapped, self.gold, same_text);
                            let document = graft::with_targets(mapped, self.gold, &targets);
                            let (asked, spans) = questions(&document, |mention| mention, wanted);
                            for (value, instance) in visitor(&document, &spans)?.into_iter().zip(asked) {
                                let fit = targets
                                    .iter()
                                    .find(|target| target.instance == instance)
                                    .map(|target| target.fit);
                                found.push((
                                    (fit, path.clone()),
                                    Visited { instance, is_from_metamap: true, value },
                                ));
                            }
                        }
                    }
                }
                Ok(())
            }
        })?;
        found.sort_by(|a, b| a.1.instance.cmp(&b.1.instance).then(b.0.cmp(&a.0)));
        found.dedup_by_key(|found| found.1.instance);
        Ok(found.into_iter().map(|found| found.1).collect())
    }
}

/// The wanted instances that a document holds, and their spans.
fn questions(
    document: &Document,
    instance_of: impl Fn(usize) -> usize,
    wanted: &[usize],
) -> (Vec<usize>, Vec<usize>) {
    let pair = |span: usize| Some((instance_of(document.spans()[span].mention? as usize), span));
    document
        .questions()
        .filter_map(pair)
        .filter(|(instance, _)| wanted.binary_search(instance).is_ok())
        .unzip()
}

//! Semantic types for an ontology's terms, from its top classes or its namespaces.
//!
//! A top class is one that holds at most half of the terms, under a parent that holds more: "Abnormality of the
//! eye", and not "Phenotypic abnormality". A term counts under its first parent only.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use sensemill_core::{Error, Result, stable_hash};
use sensemill_disk::bytes::{put_bytes, take_str};
use sensemill_disk::{OpenRuns, Run, Runs, Sorter, Workspace};

use super::rows::type_name;
use crate::facts::{FactWriter, List};

/// Namespaces that say more than a top class would.
const NAMESPACES: [(&str, &str); 3] =
    [("biological_process", "biof"), ("molecular_function", "moft"), ("cellular_component", "celc")];

/// The Semantic Network's type for a term of a well-known ontology that is under no top class.
#[rustfmt::skip]
const PREFIXES: [(&str, &str); 9] = [
    ("DOID", "dsyn"), ("MONDO", "dsyn"), ("HP", "fndg"), ("MP", "fndg"), ("CHEBI", "chem"), ("UBERON", "anst"),
    ("CL", "cell"), ("NCBITaxon", "orgm"), ("PR", "aapp"),
];

/// A top class has at least this many terms, and this share of them, which leaves at most 50 to an ontology.
const FEWEST_TERMS: u32 = 10;
const LEAST_SHARE: f64 = 0.02;

/// Deeper ancestors are those of a cycle.
const MAX_DEPTH: usize = 128;

/// Its hash, its parent's hash, its parent's number and its size.
const BYTES_A_TERM: usize = 24;

/// What a term's type depends on.
pub(super) struct Class<'a> {
    pub(super) id: &'a str,
    pub(super) name: &'a str,
    pub(super) namespace: &'a str,
    pub(super) parent: &'a str,
}

impl<'a> Class<'a> {
    fn read(mut record: &'a [u8]) -> Option<Self> {
        let mut next = || take_str(&mut record);
        Some(Self { id: next()?, name: next()?, namespace: next()?, parent: next()? })
    }

    fn type_name(&self, top_class: Option<&'a str>) -> &'a str {
        let look_up =
            |table: &[(&str, &'static str)], key| table.iter().find(|row| row.0 == key).map(|row| row.1);
        let prefix = self.id.split(':').next().unwrap_or_default();
        let known = look_up(&NAMESPACES, self.namespace).or(top_class).or(look_up(&PREFIXES, prefix));
        known.unwrap_or(match self.namespace {
            "" if self.id.contains(':') => prefix,
            namespace => namespace,
        })
    }
}

pub(super) struct HierarchyWriter<'a> {
    sorter: Sorter<'a>,
    record: Vec<u8>,
    path: PathBuf,
    terms: usize,
}

impl<'a> HierarchyWriter<'a> {
    pub(super) fn new(path: &Path, space: &'a Workspace) -> Result<Self> {
        let sorter = Sorter::new(space, space.memory_a_thread() / 4)?;
        Ok(Self { sorter, record: Vec::new(), path: path.into(), terms: 0 })
    }

    pub(super) fn push(&mut self, class: Class<'_>) -> Result<()> {
        self.record.clear();
        for field in [class.id, class.name, class.namespace, class.parent] {
            put_bytes(&mut self.record, field.as_bytes());
        }
        self.terms += 1;
        self.sorter.push(stable_hash(class.id.as_bytes()), &self.record)
    }

    pub(super) fn finish(self) -> Result<Hierarchy> {
        Ok(Hierarchy { runs: self.sorter.finish()?, path: self.path, terms: self.terms })
    }
}

/// An ontology's terms on disk, in the order of the hashes of their ids.
pub(super) struct Hierarchy {
    runs: Vec<Run>,
    path: PathBuf,
    terms: usize,
}

impl Hierarchy {
    /// Gives runs of facts.
    pub(super) fn derive_types(self, space: &Workspace) -> Result<Vec<Run>> {
        if self.terms * BYTES_A_TERM > space.memory() / 2 {
            return Err(Error::input(&self.path, "its hierarchy does not fit in --memory: double it"));
        }
        let classes = Runs(self.runs).open(space)?;
        let tree = Tree::read(&classes, self.terms)?;
        let mut top_names = HashMap::new();
        for_each_class(&classes, |number, class| {
            if tree.top_class(number) == Some(number) && !class.name.is_empty() {
                top_names.insert(number, class.name.to_owned());
            }
            Ok(())
        })?;
        let mut out = FactWriter::new(space)?;
        for_each_class(&classes, |number, class| {
            let top_class = tree.top_class(number).and_then(|top| top_names.get(&top));
            match class.type_name(top_class.map(String::as_str)) {
                "" => Ok(()),
                name => out.add(
                    class.id,
                    List::Types,
                    type_name(name).map_err(|cause| Error::input(&self.path, cause))?,
                ),
            }
        })?;
        out.finish()
    }
}

/// A term that the file has twice is given twice, under one number.
fn for_each_class(classes: &OpenRuns, mut each: impl FnMut(usize, Class<'_>) -> Result<()>) -> Result<()> {
    let mut merge = classes.merge(0..=u64::MAX)?;
    let mut previous = None;
    let mut count = 0;
    while let Some((hash, record)) = merge.next_record()? {
        count += usize::from(previous.replace(hash) != Some(hash));
        Class::read(record).map_or(Ok(()), |class| each(count - 1, class))?;
    }
    Ok(())
}

/// Each term's parent, and how many terms it has at or below it.
struct Tree {
    parents: Vec<u32>,
    sizes: Vec<u32>,
}

impl Tree {
    const NO_PARENT: u32 = u32::MAX;

    fn read(classes: &OpenRuns, terms: usize) -> Result<Self> {
        let mut hashes = Vec::<[u64; 2]>::with_capacity(terms);
        for_each_class(classes, |number, class| {
            let pair = [class.id, class.parent].map(|id| stable_hash(id.as_bytes()));
            match hashes.get_mut(number) {
                Some(held) => *held = pair.min(*held),
                None => hashes.push(pair),
            }
            Ok(())
        })?;
        let number_of = |wanted| hashes.binary_search_by_key(&wanted, |&[id, _]| id);
        let parents =
            hashes.iter().map(|&[_, parent]| number_of(parent).map_or(Self::NO_PARENT, |at| at as u32));
        let mut tree = Self { parents: parents.collect(), sizes: Vec::new() };
        let mut sizes = vec![0; hashes.len()];
        for ancestor in (0..hashes.len()).flat_map(|number| tree.lineage(number)) {
            sizes[ancestor] += 1;
        }
        tree.sizes = sizes;
        Ok(tree)
    }

    /// A term and its ancestors, upwards.
    fn lineage(&self, number: usize) -> impl Iterator<Item = usize> {
        let parent =
            |&child: &usize| (self.parents[child] != Self::NO_PARENT).then(|| self.parents[child] as usize);
        std::iter::successors(Some(number), parent).take(MAX_DEPTH)
    }

    fn top_class(&self, number: usize) -> Option<usize> {
        let terms = self.sizes.len();
        let top = self.lineage(number).take_while(|&class| self.sizes[class] as usize <= terms / 2).last()?;
        (self.sizes[top] >= FEWEST_TERMS && f64::from(self.sizes[top]) >= LEAST_SHARE * terms as f64)
            .then_some(top)
    }
}

//! Citations with holes in them.
//!
//! A hole is always filled with as many bytes as it had, so positions, match maps and totals stay true.

use std::collections::HashMap;
use std::io::Read;
use std::ops::Range;
use std::path::PathBuf;

use memchr::memmem;
use sensemill_core::{Tally, Totals};
use sensemill_parse::{Batch, Chunk, ReadOptions, Source};

/// Shorter words have too few spellings for a vocabulary of millions.
const SHORTEST_WORD: usize = 7;
const SYNTAX: [&[u8]; 9] = [
    b"utterance",
    b"candidates",
    b"mappings",
    b"lexmatch",
    b"inputmatch",
    b"features",
    b"integer",
    b"percentage",
    b"pastpart",
];
pub const PMID_DIGITS: usize = 8;

#[derive(Default)]
pub struct Template {
    pub bytes: Vec<u8>,
    pub pmids: Vec<usize>,
    pub words: Vec<Word>,
    pub totals: Totals,
}

/// A word to replace, everywhere in its citation.
#[derive(Default)]
pub struct Word {
    pub length: usize,
    pub places: Vec<usize>,
    pub senses: Vec<Sense>,
}

/// A concept that the word alone maps to.
pub struct Sense {
    /// Numbers its list of types, so that a made-up concept always has the same ones.
    pub class: u64,
    /// Where the seven digits of its CUI stand.
    pub places: Vec<usize>,
}

/// The citations of `files`, each with holes for its PMID and for its `novel` rarest long words.
pub fn load(files: &[PathBuf], novel: usize) -> anyhow::Result<Vec<Template>> {
    let mut templates = Vec::new();
    for path in files {
        let mut bytes = Vec::new();
        sensemill_disk::input::open(path)?.read_to_end(&mut bytes)?;
        split(&bytes, &mut templates);
    }
    let mut frequencies = HashMap::<Vec<u8>, u32>::new();
    templates
        .iter()
        .flat_map(Template::long_words)
        .for_each(|word| *frequencies.entry(word).or_default() += 1);
    let mut classes = HashMap::new();
    for template in &mut templates {
        let mut words = template.long_words();
        words.sort_by_key(|word| frequencies[word]);
        template.find_holes(&words[..novel.min(words.len())], &mut classes);
        template.count()?;
    }
    Ok(templates)
}

fn split(bytes: &[u8], templates: &mut Vec<Template>) {
    let mut id = &b""[..];
    let mut has_header = false;
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let utterance = line
            .strip_prefix(b"utterance('")
            .map(|rest| rest.split_at(memchr::memchr(b'.', rest).unwrap_or(0)));
        let is_new_id = utterance.is_some_and(|(next, _)| std::mem::replace(&mut id, next) != next);
        has_header |= line.starts_with(b"args(");
        if line.starts_with(b"args(") || is_new_id && !has_header {
            templates.push(Template::default());
        }
        let Some(template) = templates.last_mut() else { continue };
        match utterance {
            Some((_, rest)) => {
                template.pmids.push(template.bytes.len() + b"utterance('".len());
                template.bytes.extend([b"utterance('", &[b'1'; PMID_DIGITS][..], rest].concat());
            }
            None => template.bytes.extend(line),
        }
    }
}

fn long_tokens(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let runs = bytes.chunk_by(move |a, b| is_part(a) == is_part(b));
    let places = runs.scan(0, |at, run| Some(std::mem::replace(at, *at + run.len())..*at));
    places.filter(|place| {
        place.len() >= SHORTEST_WORD && bytes[place.clone()].iter().all(u8::is_ascii_alphabetic)
    })
}

impl Template {
    /// The distinct long words of its sentences, in lower case.
    fn long_words(&self) -> Vec<Vec<u8>> {
        let lines = self.pmids.iter().filter_map(|&at| self.bytes[at..].split(|&byte| byte == b'\n').next());
        let mut words: Vec<_> =
            lines.flat_map(|line| long_tokens(line).map(|place| line[place].to_ascii_lowercase())).collect();
        words.retain(|word| !SYNTAX.contains(&&word[..]));
        words.sort();
        words.dedup();
        words
    }

    fn find_holes(&mut self, chosen: &[Vec<u8>], classes: &mut HashMap<Vec<u8>, u64>) {
        let bytes = &self.bytes;
        self.words = chosen.iter().map(|word| Word { length: word.len(), ..Word::default() }).collect();
        for place in long_tokens(bytes) {
            let Some(index) = chosen.iter().position(|word| word.eq_ignore_ascii_case(&bytes[place.clone()]))
            else {
                continue;
            };
            let word = &mut self.words[index];
            word.places.push(place.start);
            // `'C0000000',word,` or `'C0000000','Word',` starts an ev that matched the word alone.
            let quote = usize::from(bytes[place.start - 1] == b'\'');
            let cui = place.start.saturating_sub(quote + 9);
            let follows_cui =
                bytes[..cui].ends_with(b",'C") && bytes[cui..][..7].iter().all(u8::is_ascii_digit);
            if follows_cui && bytes[place.end + quote] == b',' {
                let types = memmem::find(&bytes[cui..], b"],[").map_or(&[][..], |at| &bytes[cui + at + 3..]);
                let types = types.split(|&byte| byte == b']').next().unwrap_or_default();
                let next = classes.len() as u64;
                match word.senses.iter_mut().find(|sense| bytes[sense.places[0]..][..7] == bytes[cui..][..7])
                {
                    Some(sense) => sense.places.push(cui),
                    None => word.senses.push(Sense {
                        class: *classes.entry(types.into()).or_insert(next),
                        places: vec![cui],
                    }),
                }
            }
        }
    }

    fn count(&mut self) -> anyhow::Result<()> {
        let mut chunk = Chunk::default();
        let mut batch = Batch::default();
        let mut tally = Tally::default();
        let mut source = Source::new("a template".as_ref(), &self.bytes[..], &ReadOptions::default())?;
        while source.next_chunk(&mut chunk)? {
            chunk.parse(&mut batch)?;
            batch.documents().iter().for_each(|document| tally.add(document));
        }
        drop(source);
        self.totals = tally.totals();
        Ok(())
    }
}

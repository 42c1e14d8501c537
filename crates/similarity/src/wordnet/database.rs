//! WordNet's `dict` folder: which synsets a word has, and what lies above each.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::input::for_each_line;

use super::morphology;
use super::part_of_speech::PartOfSpeech;

/// A set of synonymous nouns or verbs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Synset(pub(super) u32);

#[derive(Debug, Default)]
struct Lemma {
    /// Empty for adjectives and adverbs.
    synsets: Box<[Synset]>,
    senses: u32,
    /// How often it is tagged in SemCor.
    uses: u32,
}

#[derive(Debug, Default)]
struct Lexicon {
    lemmas: HashMap<Box<str>, Lemma>,
    exceptions: HashMap<Box<str>, Vec<String>>,
}

/// The single words of WordNet, and its noun and verb hierarchies.
#[derive(Debug, Default)]
pub struct WordNet {
    lexicons: [Lexicon; 4],
    by_offset: HashMap<(PartOfSpeech, u32), Synset>,
    /// Each synset's part of speech, and its hypernyms and instance hypernyms.
    pub(super) synsets: Vec<(PartOfSpeech, Vec<Synset>)>,
}

impl WordNet {
    /// Reads the folder that holds `data.noun`, or else the first such folder in it, such as `dict`.
    pub fn open(folder: &Path) -> Result<Self> {
        let is_wordnet = |folder: &PathBuf| folder.join("data.noun").is_file();
        let inner = folder.read_dir().cannot("read", folder)?.flatten().map(|entry| entry.path());
        let folder = Some(folder.to_owned())
            .filter(is_wordnet)
            .or_else(|| inner.filter(is_wordnet).min())
            .ok_or_else(|| Error::input(folder, "not a WordNet folder: it has no data.noun"))?;
        let mut wordnet = Self::default();
        for part in [PartOfSpeech::Noun, PartOfSpeech::Verb] {
            wordnet.read_hierarchy(&folder.join(format!("data.{}", part.file_suffix())), part)?;
        }
        for part in PartOfSpeech::ALL {
            let suffix = part.file_suffix();
            for_each_record(&folder.join(format!("index.{suffix}")), |line| wordnet.read_lemma(line, part))?;
            for_each_record(&folder.join(format!("{suffix}.exc")), |line| {
                let mut words = line.split_ascii_whitespace();
                let form = words.next()?.into();
                let lemmas = words.map(String::from).collect();
                wordnet.lexicons[part as usize].exceptions.insert(form, lemmas);
                Some(())
            })?;
        }
        let uses = folder.join("cntlist.rev");
        if uses.is_file() {
            for_each_record(&uses, |line| wordnet.read_uses(line))?;
        }
        Ok(wordnet)
    }

    /// The noun or verb synset at this offset of its data file.
    pub fn synset(&self, part: PartOfSpeech, offset: u32) -> Option<Synset> {
        self.by_offset.get(&(part, offset)).copied()
    }

    /// The noun and verb synsets of a word in any case or inflection.
    pub fn synsets_of(&self, word: &str) -> Vec<Synset> {
        let word = word.to_lowercase();
        let lemmas = [PartOfSpeech::Noun, PartOfSpeech::Verb].map(|part| self.lemmas(&word, part));
        lemmas.iter().flatten().flat_map(|lemma| lemma.synsets.iter().copied()).collect()
    }

    /// How much a lower-case word is used as a part of speech: its senses plus its count in SemCor.
    pub fn usage(&self, word: &str, part: PartOfSpeech) -> u32 {
        self.lemmas(word, part).iter().map(|lemma| lemma.senses.saturating_add(lemma.uses)).max().unwrap_or(0)
    }

    fn lemmas(&self, word: &str, part: PartOfSpeech) -> Vec<&Lemma> {
        let Lexicon { lemmas, exceptions } = &self.lexicons[part as usize];
        let bases = exceptions.get(word).cloned().unwrap_or_else(|| morphology::bases(word, part));
        std::iter::once(word)
            .chain(bases.iter().map(String::as_str))
            .filter_map(|form| lemmas.get(form))
            .collect()
    }

    /// A synset and everything above it, each once.
    pub(super) fn ancestors(&self, synset: Synset) -> Vec<Synset> {
        let mut found = vec![synset];
        let mut next = 0;
        while let Some(&Synset(current)) = found.get(next) {
            for parent in &self.synsets[current as usize].1 {
                if !found.contains(parent) {
                    found.push(*parent);
                }
            }
            next += 1;
        }
        found
    }

    /// `offset file type words (word id)… pointers (symbol offset type ends)… | gloss`
    fn read_hierarchy(&mut self, path: &Path, part: PartOfSpeech) -> Result<()> {
        let mut links = Vec::new();
        for_each_record(path, |line| {
            let mut fields = line.split(' ');
            let synset = Synset(self.synsets.len() as u32);
            self.by_offset.insert((part, fields.next()?.parse().ok()?), synset);
            self.synsets.push((part, Vec::new()));
            let words = u8::from_str_radix(fields.nth(2)?, 16).ok()?;
            for _ in 0..fields.nth(2 * usize::from(words))?.parse::<u16>().ok()? {
                let symbol = fields.next()?;
                let offset = fields.next()?;
                let _ = fields.nth(1)?;
                if matches!(symbol, "@" | "@i") {
                    links.push((synset, offset.parse().ok()?));
                }
            }
            Some(())
        })?;
        for (Synset(child), offset) in links {
            let missing = || Error::input(path, format_args!("it links to offset {offset}, which it lacks"));
            let parent = self.synset(part, offset).ok_or_else(missing)?;
            self.synsets[child as usize].1.push(parent);
        }
        Ok(())
    }

    /// `lemma type senses pointers symbol… senses tagged offset…`
    fn read_lemma(&mut self, line: &str, part: PartOfSpeech) -> Option<()> {
        let mut fields = line.split_ascii_whitespace();
        let word = fields.next()?;
        let letter = fields.next()?;
        let senses = fields.next()?.parse::<u32>().ok()?;
        if word.contains('_') {
            return Some(());
        }
        let offsets = fields.rev().take(PartOfSpeech::with_hierarchy(letter).map_or(0, |_| senses as usize));
        let synsets = offsets.map(|offset| self.synset(part, offset.parse().ok()?)).collect::<Option<_>>()?;
        self.lexicons[part as usize].lemmas.insert(word.into(), Lemma { synsets, senses, uses: 0 });
        Some(())
    }

    /// `lemma%type:… sense count`, where type 5 is a satellite adjective.
    fn read_uses(&mut self, line: &str) -> Option<()> {
        let (word, rest) = line.split_once('%')?;
        let lexicon = [0, 1, 2, 3, 2].get(rest.get(..1)?.parse::<usize>().ok()?.checked_sub(1)?)?;
        let count = rest.split_ascii_whitespace().next_back()?.parse().ok()?;
        if let Some(lemma) = self.lexicons[*lexicon].lemmas.get_mut(word) {
            lemma.uses = lemma.uses.saturating_add(count);
        }
        Some(())
    }
}

/// The licence at the top of each file is indented.
fn for_each_record(path: &Path, mut each: impl FnMut(&str) -> Option<()>) -> Result<()> {
    for_each_line(path, |number, line| match line.is_empty() || line.starts_with(' ') {
        true => Ok(()),
        false => each(line).ok_or_else(|| Error::at_line(path, number, "not a valid WordNet record")),
    })
}

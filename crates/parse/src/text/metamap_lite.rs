//! MetaMapLite's JSON, which lists a text's entities and leaves the text in the file beside it.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use sensemill_core::{Document, Error, Identity, IoContext, Result, SemanticType};
use sensemill_disk::input;
use sensemill_mapper::{Candidate, Mention};
use serde::Deserialize;

use super::mapping::{EXPANSION, Mappers, Passages, keep};
use crate::{Batch, Chunk, ReadOptions, Reader};

/// How far, in bytes, an entity is looked for from where the last one's shift would put it.
const REACH: usize = 256;

#[derive(Deserialize)]
struct Entity {
    matchedtext: String,
    start: u32,
    evlist: Vec<Ev>,
}

#[derive(Deserialize)]
struct Ev {
    conceptinfo: Concept,
}

#[derive(Deserialize)]
struct Concept {
    cui: String,
    #[serde(default)]
    preferredname: String,
    #[serde(default)]
    semantictypes: Vec<String>,
}

pub(crate) fn recognises(head: &[u8], path: &Path) -> bool {
    match head.trim_ascii() {
        b"[]" => text_beside(path).is_some(),
        head => head.starts_with(b"[") && memmem::find(head, b"\"evlist\"").is_some(),
    }
}

/// MetaMapLite writes `note.json` for `note.txt`.
pub fn text_beside(json: &Path) -> Option<PathBuf> {
    let name = json.file_name()?.to_str()?.trim_end_matches(".gz").trim_end_matches(".zst");
    let stem = name.strip_suffix(".json")?;
    let names = [".txt", ".txt.gz", ".txt.zst", ".text", ""].map(|ending| format!("{stem}{ending}"));
    names.iter().map(|name| json.with_file_name(name)).find(|path| path.is_file())
}

pub(crate) struct MetaMapLiteReader {
    mappers: Arc<Mappers>,
    text_path: PathBuf,
    id: String,
    text: String,
}

impl MetaMapLiteReader {
    pub(crate) fn new(json: &Path, options: &ReadOptions) -> Result<Self> {
        let lacking =
            "MetaMapLite's JSON needs its text beside it, in a file of the same name that ends in .txt";
        let text_path = text_beside(json).ok_or_else(|| Error::input(json, lacking))?;
        let content = options.decoding.apply(input::open_raw(&text_path)?).cannot("read", &text_path)?;
        let mut bytes = Vec::new();
        content.take(Document::MAX_TEXT as u64 + 1).read_to_end(&mut bytes).cannot("read", &text_path)?;
        if bytes.len() > Document::MAX_TEXT {
            return Err(Error::input(&text_path, "the text is longer than 64 MiB"));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let byte = error.utf8_error().valid_up_to();
            Error::input(
                &text_path,
                format_args!("byte {byte} is not UTF-8: name the encoding with --encoding"),
            )
        })?;
        // The JSON files' names tell whether two inputs share a name.
        let name = text_path.file_name().unwrap_or_default();
        let id = Path::new(&options.name_of(json)).with_file_name(name).display().to_string();
        Ok(Self { mappers: options.mappers.clone(), text_path, id, text })
    }
}

impl Reader for MetaMapLiteReader {
    fn cut(&self, _: &[u8]) -> Option<usize> {
        None
    }

    fn expansion(&self) -> usize {
        EXPANSION / 6
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let mut entities: Vec<Entity> = serde_json::from_str(&sensemill_disk::bytes::text(chunk.bytes()))
            .map_err(|error| Error::at_line(chunk.path(), error.line() as u64, error))?;
        entities.sort_by_key(|entity| entity.start);
        let mut mentions = BTreeMap::<_, Mention>::new();
        let mut shift = 0;
        let mut lost = Vec::new();
        for entity in &entities {
            let expected = (entity.start as usize).saturating_add_signed(shift);
            let Some(place) = locate(&self.text, &entity.matchedtext, expected) else {
                lost.push(entity);
                continue;
            };
            shift = place.start as isize - entity.start as isize;
            let mention =
                mentions.entry((place.start, place.end)).or_insert(Mention { place, candidates: Vec::new() });
            for Ev { conceptinfo: concept } in &entity.evlist {
                let types = concept.semantictypes.iter().map(|name| SemanticType::new(name));
                let types =
                    types.collect::<Result<_, _>>().map_err(|cause| Error::input(chunk.path(), cause))?;
                let name = concept.preferredname.clone();
                mention.candidates.push(Candidate { cui: concept.cui.clone(), name, types });
            }
        }
        // An entity that holds a character which was respelt is lost. More than a few mean another text.
        if lost.len() > entities.len().div_ceil(20) {
            let cause = format!(
                "{} of its {} entities are not in {}, the first being {:.60} at {}: that is not the text that \
                 MetaMapLite read",
                lost.len(),
                entities.len(),
                self.text_path.display(),
                lost[0].matchedtext,
                lost[0].start
            );
            return Err(Error::input(chunk.path(), cause));
        }
        let mentions: Vec<_> = mentions.into_values().collect();
        let identity = Identity::PartOfFile { id: &self.id, text: 0 };
        self.mappers.with(|mapper| {
            keep(batch, mapper, identity, &Passages::of([&*self.text]), Some(&mentions)).map(drop)
        })
    }
}

/// The use of `words` that is nearest to `expected`, and a whole word if there is one. MetaMapLite counts in
/// UTF-16, and real output drifts further at each character that was escaped on its way in.
fn locate(text: &str, words: &str, expected: usize) -> Option<Range<usize>> {
    if words.trim().is_empty() || words.len() > Mention::MAX_BYTES {
        return None;
    }
    let from = expected.saturating_sub(REACH).min(text.len());
    let near = &text.as_bytes()[from..text.len().min(expected + REACH + words.len())];
    let is_inside_word = |place: &Range<usize>| {
        text[..place.start].ends_with(char::is_alphanumeric)
            || text[place.end..].starts_with(char::is_alphanumeric)
    };
    let places = memmem::find_iter(near, words).map(|at| from + at..from + at + words.len());
    places.min_by_key(|place| (is_inside_word(place), place.start.abs_diff(expected)))
}

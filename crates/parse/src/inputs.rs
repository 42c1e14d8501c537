//! From the paths that users give to the files that are read.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use sensemill_core::{Error, Result};
use sensemill_disk::files_below;

use crate::numbering::{is_side_file, numbering};
use crate::text::metamap_lite::text_beside;
use crate::{Format, Source};

/// The endings of files that lie beside shards, and what such a file is.
const NEVER_SHARDS: [(&[&str], &str); 5] = [
    (&["crdownload", "part", "partial", "tmp"], "it is an unfinished download"),
    (&["sha256"], "it is a checksum"),
    (&["html"], "HTML is not read"),
    (&["log"], "it is a log"),
    (&["toml"], "it holds settings"),
];
/// The endings of what sensemill writes.
const OWN_FILES: [&str; 4] = [".smm", ".smv", ".card.json", ".work"];
const SIDE_FILE: &str = "it lies beside NLM's numbered files, and holds no citations";
/// How many skipped files are named in messages.
const NAMED: usize = 20;

/// Orders paths as people do: `text.out_99` before `text.out_100`.
pub fn natural_order(a: &Path, b: &Path) -> Ordering {
    fn runs(path: &Path) -> impl Iterator<Item = (usize, &[u8])> {
        let bytes = path.as_os_str().as_encoded_bytes();
        bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(|run| {
            let digits = &run[run.iter().take_while(|&&byte| byte == b'0').count()..];
            if run[0].is_ascii_digit() { (digits.len(), digits) } else { (usize::MAX, run) }
        })
    }
    runs(a).cmp(runs(b)).then_with(|| a.cmp(b))
}

/// A file that is not read.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Skipped {
    /// The file.
    pub path: PathBuf,
    /// Why not.
    pub reason: String,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "skipped {}: {}", self.path.display(), self.reason)
    }
}

impl Skipped {
    /// Those of `files` that hold no citations, and lie beside one of NLM's numbered files that is among them.
    ///
    /// NLM puts notes, statistics and lists there, under names that change.
    pub fn side_files<'a>(files: impl Iterator<Item = &'a Path> + Clone) -> Vec<Self> {
        let folders: HashSet<_> =
            files.clone().filter(|path| numbering(path).is_some()).map(Path::parent).collect();
        let is_side = |path: &&Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if !folders.contains(&path.parent()) || !path.is_file() {
                return false;
            }
            // A damaged shard must be an error.
            let is_named_as_shard =
                [".xml", ".json", ".mmo", ".pubtator", ".csv", ".tsv"].iter().any(|part| name.contains(part));
            name.ends_with(".md5")
                || !is_named_as_shard && matches!(Source::format_of(path), Ok(Format::Text(_)) | Err(_))
        };
        files.filter(is_side).map(|path| Self { path: path.into(), reason: SIDE_FILE.into() }).collect()
    }

    /// A line for each of the first few, and one for the rest.
    pub fn messages(all: &[Self]) -> impl Iterator<Item = String> {
        let rest = (all.len() > NAMED).then(|| format!("skipped {} more files", all.len() - NAMED));
        all.iter().take(NAMED).map(Self::to_string).chain(rest)
    }
}

/// The files that an input stands for.
#[derive(Debug, Default)]
pub struct Listing {
    /// Those to read, in natural order.
    pub files: Vec<PathBuf>,
    /// Those that were passed over. Hidden files, `.md5` files and sensemill's own go without saying.
    pub skipped: Vec<Skipped>,
}

impl Listing {
    /// A file, or the files below a folder.
    pub fn of(input: &Path) -> Result<Self> {
        Self::of_with(input, |_| false)
    }

    /// Like [`of`](Self::of). A file that has gone is listed too, if the `.md5` file that it left `stands_in`.
    pub fn of_with(input: &Path, stands_in: impl Fn(&Path) -> bool) -> Result<Self> {
        refuse_url(input)?;
        if !input.is_dir() {
            return Ok(Self::of_matches(vec![input.into()]));
        }
        let mut found = Vec::new();
        let is_input = |name: &str| !OWN_FILES.iter().any(|ending| name.ends_with(ending));
        for path in files_below(input, usize::MAX, is_input)? {
            if path.extension() == Some("md5".as_ref()) {
                let shard = path.with_extension("");
                if !shard.exists() && stands_in(&path) {
                    found.push(shard);
                }
            } else {
                found.push(path);
            }
        }
        let listing = Self::sift(found, why_not_a_shard).without_side_files().without_texts_of_json();
        if listing.files.is_empty() {
            let skipped: String =
                Skipped::messages(&listing.skipped).map(|line| format!("\n  {line}")).collect();
            return Err(Error::input(input, format_args!("the folder holds no input files{skipped}")));
        }
        Ok(listing)
    }

    /// Files that the user or a glob chose, which are read whatever their endings.
    pub fn of_matches(files: Vec<PathBuf>) -> Self {
        Self::sift(files, |path| is_side_file(path).then(|| SIDE_FILE.into()))
            .without_side_files()
            .without_texts_of_json()
    }

    fn sift(mut files: Vec<PathBuf>, why_not: impl Fn(&Path) -> Option<String>) -> Self {
        files.sort_by(|a, b| natural_order(a, b));
        files.dedup();
        let mut listing = Self { files, skipped: Vec::new() };
        listing.skip(why_not);
        listing
    }

    fn skip(&mut self, why_not: impl Fn(&Path) -> Option<String>) {
        self.files.retain(|path| {
            let Some(reason) = why_not(path) else { return true };
            self.skipped.push(Skipped { path: path.clone(), reason });
            false
        });
    }

    /// MetaMapLite's JSON is read with its text, which is then no document of its own.
    fn without_texts_of_json(mut self) -> Self {
        // A lone input may be a pipe, which must not be read twice.
        let with_text = self
            .files
            .iter()
            .filter_map(|json| Some((json, text_beside(json)?)))
            .filter(|(json, _)| json.is_file());
        let of_lite =
            with_text.filter(|(json, _)| matches!(Source::format_of(json), Ok(Format::MetaMapLite)));
        let texts: HashSet<_> = of_lite.map(|(_, text)| text).collect();
        self.files.retain(|path| !texts.contains(path));
        self
    }

    fn without_side_files(mut self) -> Self {
        let sides = Skipped::side_files(self.files.iter().map(PathBuf::as_path));
        let paths: HashSet<_> = sides.iter().map(|side| &side.path).collect();
        self.files.retain(|path| !paths.contains(path));
        self.skipped.extend(sides);
        self
    }
}

/// Refuses an input such as `s3://bucket/key`, which would otherwise be taken for a path.
pub fn refuse_url(input: &Path) -> Result<()> {
    let scheme = input.to_str().and_then(|input| input.split_once("://")).map(|(scheme, _)| scheme);
    match scheme
        .filter(|scheme| !scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    {
        // The rest may hold a key.
        Some(scheme) => Err(Error::refused(format_args!(
            "{scheme}:// inputs are not supported: copy the files to a folder, or pipe one to standard input (-)"
        ))),
        None => Ok(()),
    }
}

/// Any other file of a folder is a shard, so that a damaged one is an error and never a silent gap.
fn why_not_a_shard(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let first_word = name.split(|c: char| !c.is_alphabetic()).next();
    // `LICENSE-MIT` is a licence, and `license_renewal.txt` may be a note.
    let is_licence = matches!(first_word, Some("license" | "licence"))
        && (name.split('.').next() == first_word || path.file_name()?.as_encoded_bytes().starts_with(b"LI"));
    if first_word == Some("readme") || is_licence {
        return Some("it describes the folder".into());
    } else if is_side_file(path) {
        return Some(SIDE_FILE.into());
    } else if ending == "json"
        && let Err(Error::Input { cause, .. }) = Source::format_of(path)
    {
        return Some(cause);
    }
    NEVER_SHARDS.iter().find(|(endings, _)| endings.contains(&ending)).map(|(_, reason)| (*reason).into())
}

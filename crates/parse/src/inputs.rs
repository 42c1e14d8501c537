//! From the paths that users give to the files that are read.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use sensemill_core::{Error, Result};
use walkdir::{DirEntry, WalkDir};

use crate::text::metamap_lite::text_beside;
use crate::{Format, Source};

/// Files with these endings lie beside shards, or are shards still being downloaded.
const NEVER_SHARDS: [&str; 13] = [
    "crdownload",
    "html",
    "log",
    "md",
    "md5",
    "part",
    "partial",
    "sha256",
    "smm",
    "smv",
    "tmp",
    "toml",
    "work",
];

/// Orders paths as people do: `text.out_99` before `text.out_100`.
pub fn natural_order(a: &Path, b: &Path) -> Ordering {
    let unpadded = |path: &Path| {
        let path = path.to_string_lossy();
        let runs = path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let run_key = |run: &[u8]| {
            let digits = &run[run.iter().take_while(|&&byte| byte == b'0').count()..];
            if run[0].is_ascii_digit() { (digits.len(), digits.to_vec()) } else { (usize::MAX, run.to_vec()) }
        };
        runs.map(run_key).collect::<Vec<_>>()
    };
    unpadded(a).cmp(&unpadded(b)).then_with(|| a.cmp(b))
}

/// The shards that `input` stands for: itself, or the files below a folder in natural order.
///
/// In a folder, hidden files, checksums, notes, partial downloads and JSON of no supported format are
/// passed over. Any other file is a shard, so that a damaged one is an error and never a silent gap.
pub fn shards_in(input: &Path) -> Result<Vec<PathBuf>> {
    if !input.is_dir() {
        return Ok(vec![input.into()]);
    }
    let mut shards = Vec::new();
    for entry in WalkDir::new(input).follow_links(true).min_depth(1).into_iter().filter_entry(may_be_shard) {
        let entry = entry.map_err(|error| Error::input(input, error))?;
        let is_other_json =
            || entry.path().extension() == Some("json".as_ref()) && Source::format_of(entry.path()).is_none();
        if entry.file_type().is_file() && !is_other_json() {
            shards.push(entry.into_path());
        }
    }
    if shards.is_empty() {
        return Err(Error::input(input, "the folder holds no input files"));
    }
    // MetaMapLite's JSON is read with its text, which is then no document of its own.
    let is_lite = |json: &&PathBuf| Source::format_of(json) == Some(Format::MetaMapLite);
    let with_text = shards.iter().filter(|path| text_beside(path).is_some());
    let texts: HashSet<_> = with_text.filter(is_lite).filter_map(|json| text_beside(json)).collect();
    shards.retain(|path| !texts.contains(path));
    shards.sort_by(|a, b| natural_order(a, b));
    Ok(shards)
}

fn may_be_shard(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let is_note = [".", "readme", "license", "licence"].iter().any(|start| name.starts_with(start));
    !is_note && !name.rsplit_once('.').is_some_and(|(_, ending)| NEVER_SHARDS.contains(&ending))
}

//! A seeded corpus of PubMed XML of any size, from real citations that have an abstract and MeSH headings.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::ops::Range;
use std::path::PathBuf;

use memchr::memmem;
use rayon::prelude::*;
use sensemill_disk::input;

use crate::generate::{FIRST_PMID, RANK_BITS, respell};

/// Shorter words are mostly function words, which a larger corpus has no more of.
const SHORTEST_NOVEL_WORD: usize = 7;

#[derive(clap::Args)]
pub struct Pubmed {
    /// NLM's files, whose citations serve as templates
    #[arg(required = true)]
    templates: Vec<PathBuf>,
    /// The folder to write zstd shards to
    #[arg(long)]
    out: PathBuf,
    #[arg(long)]
    shards: u64,
    /// Citations in each shard
    #[arg(long)]
    citations: u64,
    /// Words of each abstract to replace with new ones, drawn by Zipf's law
    #[arg(long, default_value_t = 8)]
    novel: usize,
}

/// A citation, and the places in it that change.
struct Template<'a> {
    bytes: &'a [u8],
    pmid: Range<usize>,
    words: Vec<Range<usize>>,
}

/// The content of the first element that starts so.
fn content_of(bytes: &[u8], start_tag: &str, end_tag: &str) -> Option<Range<usize>> {
    let tag = memmem::find(bytes, start_tag.as_bytes())?;
    let start = tag + memchr::memchr(b'>', &bytes[tag..])? + 1;
    Some(start..start + memmem::find(&bytes[start..], end_tag.as_bytes())?)
}

impl<'a> Template<'a> {
    fn new(bytes: &'a [u8]) -> Option<Self> {
        memmem::find(bytes, b"<MeshHeadingList>")?;
        let summary = content_of(bytes, "<Abstract>", "</Abstract>")?;
        let mut start = summary.start;
        let mut words = Vec::new();
        for word in bytes[summary].split(|&byte| byte == b' ') {
            if word.len() >= SHORTEST_NOVEL_WORD && word.iter().all(u8::is_ascii_lowercase) {
                words.push(start..start + word.len());
            }
            start += word.len() + 1;
        }
        Some(Self { bytes, pmid: content_of(bytes, "<PMID", "</PMID>")?, words })
    }
}

impl Pubmed {
    pub fn run(self) -> anyhow::Result<()> {
        let mut xml = Vec::new();
        for path in &self.templates {
            input::open(path)?.read_to_end(&mut xml)?;
        }
        let articles = memmem::find_iter(&xml, "<PubmedArticle>")
            .filter_map(|start| Some(&xml[start..][content_of(&xml[start..], "<", "</PubmedArticle>")?]));
        let templates: Vec<_> = articles.filter_map(Template::new).collect();
        anyhow::ensure!(!templates.is_empty(), "no citation has both an abstract and MeSH headings");
        std::fs::create_dir_all(&self.out)?;
        (0..self.shards).into_par_iter().try_for_each(|shard| self.write(shard, &templates))?;
        println!(
            "{}",
            serde_json::json!({ "templates": templates.len(), "citations": self.shards * self.citations })
        );
        Ok(())
    }

    fn write(&self, shard: u64, templates: &[Template<'_>]) -> anyhow::Result<()> {
        let file = File::create(self.out.join(format!("pubmed99n{:04}.xml.zst", shard + 1)))?;
        let mut out = zstd::Encoder::new(BufWriter::new(file), 1)?;
        let mut random = fastrand::Rng::with_seed(shard);
        let mut citation = Vec::new();
        writeln!(out, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<PubmedArticleSet>")?;
        for number in 0..self.citations {
            let Template { bytes, pmid, words } = &templates[random.usize(..templates.len())];
            bytes[..].clone_into(&mut citation);
            for word in random.choose_multiple(words, self.novel) {
                respell(&mut citation[word.clone()], (RANK_BITS * random.f64()).exp2() as u64);
            }
            citation.splice(pmid.clone(), (FIRST_PMID + shard * self.citations + number).to_string().bytes());
            for part in [b"<PubmedArticle>", &citation[..], b"</PubmedArticle>\n"] {
                out.write_all(part)?;
            }
        }
        writeln!(out, "</PubmedArticleSet>")?;
        Ok(out.finish()?.flush()?)
    }
}

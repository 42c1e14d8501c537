//! The mapper alone, beside the limit for any mapper: a scan that only finds the names' bytes.

use std::path::PathBuf;

use aho_corasick::{AhoCorasick, MatchKind};
use rustix::time::{ClockId, clock_gettime};
use sensemill_core::Document;
use sensemill_mapper::Mapper;
use sensemill_vocabulary::Vocabulary;

#[derive(clap::Args)]
pub struct Mapping {
    /// A text on each line
    texts: PathBuf,
    #[arg(long)]
    vocabulary: PathBuf,
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

impl Mapping {
    /// Prints the texts a second of each. Neither time includes compiling the names.
    pub fn run(self) -> anyhow::Result<()> {
        let texts = std::fs::read_to_string(&self.texts)?;
        let count = texts.lines().count() as f64;
        let vocabulary = Vocabulary::open(&self.vocabulary)?;

        let start = cpu_seconds();
        let mut mapper = Mapper::new(Some(&vocabulary));
        let mut document = Document::default();
        let mut spans = 0;
        for text in texts.lines() {
            document.clear();
            document.push_text(text);
            mapper.map(&mut document, &[], &[])?;
            spans += document.spans().len();
        }
        let mapped = count / (cpu_seconds() - start);

        let mut names = Vec::new();
        vocabulary.for_each_concept(|concept| {
            // The mapper takes no single letter either, and those would match nearly everywhere.
            names.extend(concept.names().filter(|name| name.len() > 1).map(str::to_lowercase));
            Ok(())
        })?;
        let scanner = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&names)?;
        let texts = texts.to_lowercase();
        let start = cpu_seconds();
        let matches: usize = texts.lines().map(|text| scanner.find_iter(text).count()).sum();
        let scanned = count / (cpu_seconds() - start);

        let figures = serde_json::json!({
            "mapper": mapped.round(), "spans": spans, "aho_corasick": scanned.round(), "matches": matches,
        });
        println!("{figures}");
        Ok(())
    }
}

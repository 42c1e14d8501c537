//! What a build would do, and what it would cost.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use sensemill_core::{IoContext, Result};
use sensemill_count::{Counting, Extracted};
use sensemill_disk::Stamp;
use sensemill_parse::{Chunk, Source, Stage};
use serde::Serialize;

use crate::checksum::Hashing;
use crate::counting::ShardWriter;
use crate::sources::Shard;
use crate::survey::{Need, Survey};
use crate::{Build, ShardStatus};

const TRIAL: Duration = Duration::from_millis(300);
/// About what counting a stored abstract again takes.
const RECOUNT_SECONDS_A_CITATION: f64 = 30e-6;
/// Until a build has been timed, the later stages are taken to add this share to counting.
const FIRST_MERGE_SHARE: f64 = 0.25;

/// The answer to `build --dry-run`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Estimate {
    /// Every shard's standing.
    pub shards: Vec<ShardStatus>,
    /// How many would be read.
    pub to_parse: usize,
    /// Their size as stored.
    pub bytes_to_read: u64,
    /// How many would be counted again from stored citations.
    pub to_recount: usize,
    /// Whether the model would be written.
    pub writes_model: bool,
    /// About how long it would take.
    pub seconds: f64,
    /// About how much more disk it would need.
    pub disk_bytes: u64,
}

impl Build {
    /// Says what [`run`](Self::run) would do, timing a short trial on one shard. It changes nothing.
    pub fn estimate(&self) -> Result<Estimate> {
        self.check_output()?;
        let (shards, _) = self.shards()?;
        let survey = Survey::new(self);
        let needs = self.pool.install(|| survey.needs(&shards));
        let mut estimate = Estimate::default();
        let mut finished = Vec::new();
        let mut rates = None;
        let mut cpu_seconds = 0.0;
        for (shard, need) in shards.iter().zip(needs) {
            estimate.shards.push(survey.status(shard, &need));
            match need {
                Ok(Need::Nothing(done, _)) => finished.push(done),
                Ok(Need::Recount(done, _)) => {
                    estimate.to_recount += 1;
                    cpu_seconds += done.citations as f64 * RECOUNT_SECONDS_A_CITATION;
                    estimate.disk_bytes += std::fs::metadata(self.files_for(done.key).citations)
                        .map_or(0, |file| file.len() / 2);
                }
                Ok(Need::Parse(_)) => {
                    let bytes = Stamp::of(&shard.path).ok().flatten().map_or(0, |stamp| stamp.bytes);
                    // A shard that fails its trial will fail the build, which is the place to say why.
                    rates = rates.or_else(|| (bytes > 0).then(|| self.trial(shard).ok())?);
                    estimate.to_parse += 1;
                    estimate.bytes_to_read += bytes;
                }
                Err(_) => {}
            }
        }
        self.check_departures(&shards, &finished)?;
        estimate.writes_model =
            finished.len() < shards.len() || self.current_build(&shards, &finished)?.is_none();
        let (seconds_a_byte, disk_a_byte) = rates.unwrap_or_default();
        estimate.seconds =
            (cpu_seconds + seconds_a_byte * estimate.bytes_to_read as f64) / self.budget.threads as f64;
        estimate.disk_bytes += (disk_a_byte * estimate.bytes_to_read as f64) as u64;
        if estimate.writes_model {
            estimate.seconds +=
                self.last_build().map_or(FIRST_MERGE_SHARE * estimate.seconds, |last| last.seconds);
            // The model is written once in any order and once in its own.
            estimate.disk_bytes +=
                2 * std::fs::metadata(&self.out).map_or(estimate.disk_bytes / 8, |model| model.len());
        }
        Ok(estimate)
    }

    /// Counts the start of a shard into a temporary folder. Gives seconds and bytes written, for each byte read.
    fn trial(&self, shard: &Shard) -> Result<(f64, f64)> {
        let folder = tempfile::tempdir().cannot("write in", &std::env::temp_dir())?;
        let shares = self.budget.for_reading(1, sensemill_disk::input::zstd_window(&shard.path))?;
        let read = AtomicU64::new(0);
        let started = Instant::now();
        let mut writer = ShardWriter::create(
            self,
            &folder.path().join("citations"),
            &folder.path().join("counts"),
            shares,
        )?;
        let mut source = Source::new(
            &shard.path,
            Hashing::open(&shard.path, None, &read)?,
            &self.read_options_for(shard, shares.max_window),
        )?;
        let mut chunk = Chunk::default();
        let mut product = Extracted::default();
        while started.elapsed() < TRIAL && source.next_chunk(&mut chunk)? {
            let stage = Counting(&self.normaliser);
            stage.process(&chunk, &mut stage.scratch(), &mut product)?;
            writer.add(&product)?;
        }
        let written: u64 =
            writer.finish()?.0.iter().filter_map(|draft| Some(draft.file().metadata().ok()?.len())).sum();
        let read = read.load(Relaxed).max(1) as f64;
        Ok((started.elapsed().as_secs_f64() / read, written as f64 / read))
    }
}

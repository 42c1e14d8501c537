//! Checksums that users list, and hashing a shard as it is read.

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sensemill_core::{Error, IoContext, Result, hex};
use serde::{Deserialize, Serialize};
use sha2::Digest as _;

use crate::digest::Digest;

/// `md5:…`, `sha256:…` or `blake3:…`, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Checksum(String);

impl TryFrom<String> for Checksum {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.trim().to_ascii_lowercase();
        let (algorithm, digits) =
            text.split_once(':').unwrap_or((if text.len() == 32 { "md5" } else { "sha256" }, &text));
        match (algorithm, digits.len()) {
            ("md5", 32) | ("sha256" | "blake3", 64)
                if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                Ok(Self(format!("{algorithm}:{digits}")))
            }
            _ => Err("a checksum is `md5:` and 32 hexadecimal digits, or `sha256:` or `blake3:` and 64"),
        }
    }
}

impl Checksum {
    /// The checksum in the `.md5` file beside a shard, in NLM's layout or `md5sum`'s.
    pub(crate) fn beside(shard: &Path) -> Result<Option<Self>> {
        let path = shard.with_added_extension("md5");
        if !path.exists() {
            return Ok(None);
        }
        let mut found = None;
        sensemill_disk::input::for_each_line(&path, |_, line| {
            if found.is_none() {
                found = Self::in_line(line);
            }
            Ok(())
        })?;
        found.map(Some).ok_or_else(|| Error::input(&path, "the file holds no MD5 sum"))
    }

    fn in_line(line: &str) -> Option<Self> {
        // The file's name, in round brackets or after the sum, may look like a sum itself.
        let line = line.rsplit_once(')').filter(|(_, sum)| sum.contains('=')).map_or(line, |(_, sum)| sum);
        line.split(|c: char| !c.is_ascii_alphanumeric())
            .find_map(|word| Self::try_from(format!("md5:{word}")).ok())
    }

    /// Whether an `.md5` file is that of the one file that it is named after, and not a list such as `all.md5`.
    pub(crate) fn is_of_one_file(path: &Path) -> bool {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut is_of_others = false;
        // One that cannot be read is reported when its sum is needed.
        let _ = sensemill_disk::input::for_each_line(path, |_, line| {
            let names_a_file = line.split_whitespace().any(|word| word != "-" && word.len() != 32);
            is_of_others |= Self::in_line(line).is_some() && names_a_file && !line.contains(&*name);
            Ok(())
        });
        !is_of_others
    }
}

enum Listed {
    Md5(md5::Md5),
    Sha256(sha2::Sha256),
    None,
}

/// Passes a shard's stored bytes on, and hashes them on the way.
pub(crate) struct Hashing<'a> {
    path: &'a Path,
    raw: Box<dyn Read + Send>,
    expected: Option<&'a Checksum>,
    blake3: blake3::Hasher,
    listed: Listed,
    progress: &'a AtomicU64,
}

impl<'a> Hashing<'a> {
    /// Opens a shard. Each byte read is added to `progress`.
    pub(crate) fn open(
        path: &'a Path,
        expected: Option<&'a Checksum>,
        progress: &'a AtomicU64,
    ) -> Result<Self> {
        let listed = match expected.and_then(|checksum| checksum.0.split(':').next()) {
            Some("md5") => Listed::Md5(md5::Md5::new()),
            Some("sha256") => Listed::Sha256(sha2::Sha256::new()),
            _ => Listed::None,
        };
        let raw = sensemill_disk::input::open_raw(path)?;
        Ok(Self { path, raw, expected, blake3: blake3::Hasher::new(), listed, progress })
    }

    /// Reads to the end, checks the listed checksum, and gives the BLAKE3 hash and the size.
    pub(crate) fn finish(mut self) -> Result<(Digest<32>, u64)> {
        let mut buffer = vec![0; 64 << 10];
        while self.read(&mut buffer).cannot("read", self.path)? > 0 {
            sensemill_disk::interrupt::check()?;
        }
        let blake3 = Digest(*self.blake3.finalize().as_bytes());
        let found = match self.listed {
            Listed::Md5(hasher) => format!("md5:{}", hex(&hasher.finalize())),
            Listed::Sha256(hasher) => format!("sha256:{}", hex(&hasher.finalize())),
            Listed::None => format!("blake3:{blake3}"),
        };
        match self.expected {
            Some(Checksum(expected)) if *expected != found => Err(Error::input(
                self.path,
                format_args!("wrong checksum: expected {expected}, found {found}"),
            )),
            _ => Ok((blake3, self.blake3.count())),
        }
    }
}

impl Read for Hashing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.raw.read(buffer)?;
        self.blake3.update(&buffer[..length]);
        match &mut self.listed {
            Listed::Md5(hasher) => hasher.update(&buffer[..length]),
            Listed::Sha256(hasher) => hasher.update(&buffer[..length]),
            Listed::None => {}
        }
        self.progress.fetch_add(length as u64, Relaxed);
        Ok(length)
    }
}

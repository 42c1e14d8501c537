//! The yardstick: what merely reading the input costs.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use zlib_rs::{InflateFlush, Status};

/// A 32 KiB window, plus 16 for a gzip header and checksum.
const GZIP: u8 = 15 + 16;

#[derive(clap::Args)]
pub struct Inflate {
    files: Vec<PathBuf>,
}

impl Inflate {
    pub fn run(self) -> anyhow::Result<()> {
        let mut out = vec![0; 256 << 10];
        let mut total = 0;
        for path in self.files {
            let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
            let mut inflater = zlib_rs::Inflate::new(true, GZIP);
            loop {
                let before = inflater.total_in();
                let status = inflater.decompress(file.fill_buf()?, &mut out, InflateFlush::NoFlush);
                file.consume((inflater.total_in() - before) as usize);
                match status {
                    Ok(Status::Ok) => {}
                    Ok(Status::StreamEnd) => break total += inflater.total_out(),
                    other => anyhow::bail!("not whole gzip: {other:?}"),
                }
            }
        }
        println!("{total}");
        Ok(())
    }
}

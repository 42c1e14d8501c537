//! `sensemill serve`.

mod supply;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use bytesize::ByteSize;
use sensemill_core::{Document, Result};
use sensemill_disambiguate::{Disambiguator, Method, Options};
use sensemill_serve::{Limits, Server};

use crate::reading::Reading;
use crate::scoring::Scoring;
use crate::{output, signals};
use supply::Supply;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill serve --model medline.smm --vocabulary umls.smv
  sensemill serve --from s3://models/medline --poll 1min
  metamap -y notes.txt                           # on the same machine, with wsdserverctl stopped")]
pub struct Serve {
    /// Serve this store's latest model, and follow it
    #[arg(long, value_name = "STORE", conflicts_with = "model")]
    from: Option<PathBuf>,
    /// How often to look for a new --model or a new latest version
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = interval)]
    poll: Duration,
    /// The address to listen on; the protocol has no authentication
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 takes any that is free
    #[arg(long, default_value_t = 5554)]
    port: u16,
    /// Turn further clients away
    #[arg(long, value_name = "N", default_value = "256")]
    max_connections: NonZeroUsize,
    /// Choose nothing for a longer request
    #[arg(long, value_name = "SIZE", default_value = "16MiB", value_parser = request_size)]
    max_request: usize,
    /// baseline, types, coverage or blend [default: the one that the model was built for]
    #[arg(long)]
    method: Option<Method>,
    /// A compiled vocabulary, a folder of UMLS RRF files or a concept table, for the senses' definitions
    #[arg(long, value_name = "V")]
    vocabulary: Option<PathBuf>,
    #[command(flatten)]
    scoring: Scoring,
}

impl Serve {
    pub fn run(mut self) -> anyhow::Result<()> {
        signals::exit_quietly()?;
        let mut supply = Supply::new(self.scoring.model.take(), self.from.as_deref())?;
        let reading = Reading { vocabulary: self.vocabulary, threads: None };
        let vocabulary = reading.options()?.vocabulary().cloned();
        let options = Options { method: self.method, vocabulary, ..self.scoring.options()? };
        let first = supply.next()?;
        let name = first.as_ref().map_or("with no model".into(), |(name, _)| name.clone());
        let first = set_up(Options { model: first.map(|(_, model)| model.into()), ..options.clone() })?;

        let limits = Limits { request_bytes: self.max_request, connections: self.max_connections.get() };
        let server = Server::bind((&self.host, self.port), first, limits, |line| output::message(line))
            .with_context(|| format!("cannot listen on {}:{}", self.host, self.port))?;
        let address = server.address()?;
        if !address.ip().is_loopback() {
            output::message(
                "warning: anyone who reaches this address is served, and text travels unencrypted",
            );
        }
        output::message(format_args!("serving {name} on {address}"));
        std::thread::scope(|scope| {
            scope.spawn(|| follow(supply, self.poll, &options, &server));
            server.run();
        });
        Ok(())
    }
}

fn set_up(options: Options) -> Result<Disambiguator> {
    options.vocabulary_mismatch().inspect(|warning| output::message(format_args!("warning: {warning}")));
    Disambiguator::new(options)
}

/// Takes up each new model. A bad one, or a store that is out of reach, leaves the last good one in service.
fn follow(mut supply: Supply, poll: Duration, options: &Options, server: &Server) {
    let mut last_failure = None;
    loop {
        std::thread::sleep(poll);
        let taken_up = supply.next().and_then(|next| {
            let Some((name, model)) = next else { return Ok(()) };
            server.swap(set_up(Options { model: Some(model.into()), ..options.clone() })?);
            output::message(format_args!("now serving {name}"));
            Ok(())
        });
        let failure = taken_up.err().map(|error| error.to_string());
        if let Some(failure) = failure.as_ref().filter(|_| failure != last_failure) {
            output::message(format_args!("warning: keeping the model in service: {failure}"));
        }
        last_failure = failure;
    }
}

/// A bare number is seconds.
fn interval(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let interval = seconds.or(humantime::parse_duration(text).ok());
    interval.filter(|interval| !interval.is_zero()).ok_or("expected a time such as 500ms, 10s or 5min")
}

fn request_size(text: &str) -> Result<usize, &'static str> {
    let size = text.parse().ok().map(|ByteSize(bytes)| bytes as usize);
    size.filter(|size| (1..=Document::MAX_TEXT).contains(size)).ok_or("expected a size of up to 64MiB")
}

//! `sensemill serve`.

mod supply;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use bytesize::ByteSize;
use sensemill_core::{Document, Result};
use sensemill_disambiguate::{Disambiguator, Method, Options};
use sensemill_serve::{Limits, ModelName, Service, http, listen, metamap};

use crate::reading::Reading;
use crate::scoring::Scoring;
use crate::{output, signals};
use supply::{Supplied, Supply};

const METAMAP_PORT: u16 = 5554;
const HTTP_PORT: u16 = 8554;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill serve --http --model medline.smm --vocabulary umls.smv
  curl localhost:8554/v1/disambiguate -d '{\"text\": \"She caught a cold.\"}'
  sensemill serve --from s3://models/medline --poll 1min
  metamap -y notes.txt                           # on the same machine, with wsdserverctl stopped")]
pub struct Serve {
    /// Answer JSON over HTTP, with a page to try it on, in place of MetaMap's protocol
    #[arg(long)]
    http: bool,
    /// Serve this store's latest model, and follow it
    #[arg(long, value_name = "STORE", conflicts_with = "model")]
    from: Option<PathBuf>,
    /// How often to look for a new --model or a new latest version
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = interval)]
    poll: Duration,
    /// The address to listen on; there is no authentication
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 takes any that is free [default: 5554, or 8554 with --http]
    #[arg(long)]
    port: Option<u16>,
    /// A name that requests to a loopback address may give as their Host, such as a proxy's; may be repeated
    #[arg(long, value_name = "NAME", requires = "http")]
    allow_host: Vec<String>,
    /// The most requests to work on at once [default: one for each core, and at least 2]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Turn further clients away
    #[arg(long, value_name = "N", default_value = "256")]
    max_connections: NonZeroUsize,
    /// Refuse a longer request
    #[arg(long, value_name = "SIZE", default_value = "16MiB", value_parser = request_size)]
    max_request: usize,
    /// baseline, types, coverage or blend [default: the one that the model was built for]
    #[arg(long)]
    method: Option<Method>,
    /// The vocabulary, to find terms and describe senses [default: the one that came with the model]
    #[arg(long, value_name = "V")]
    vocabulary: Option<PathBuf>,
    #[command(flatten)]
    scoring: Scoring,
}

impl Serve {
    pub fn run(mut self) -> anyhow::Result<()> {
        signals::exit_quietly()?;
        let mut supply =
            Supply::new(self.scoring.model.take(), self.from.as_deref(), self.vocabulary.is_none())?;
        let reading = Reading { vocabulary: self.vocabulary, threads: None };
        let vocabulary = reading.options()?.vocabulary().cloned();
        let options = Options { method: self.method, vocabulary, ..self.scoring.options()? };
        let first = supply.next()?;
        let description = first.as_ref().map_or("with no model".into(), |first| first.description.clone());
        let (name, first) = match first {
            Some(first) => set_up(first, &options)?,
            None => (ModelName::default(), Disambiguator::new(options.clone())?),
        };
        if self.http && first.options().vocabulary.is_none() {
            output::message(
                "warning: with no --vocabulary, only records that bring their own mentions are answered",
            );
        }
        let cores = std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2));
        let limits = Limits {
            request_bytes: self.max_request,
            connections: self.max_connections.get(),
            workers: self.threads.map_or(cores, NonZeroUsize::get),
        };
        let service = Service::start(name, first, limits, |line| output::message(line));

        let port = self.port.unwrap_or(if self.http { HTTP_PORT } else { METAMAP_PORT });
        let listener =
            listen(&self.host, port).with_context(|| format!("cannot listen on {}:{port}", self.host))?;
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() {
            output::message(
                "warning: anyone who reaches this address is served, and text travels unencrypted",
            );
        }
        output::message(format_args!(
            "serving {description} on {}{address}",
            if self.http { "http://" } else { "" }
        ));
        let followed = service.clone();
        std::thread::spawn(move || follow(supply, self.poll, &options, &followed));
        if self.http {
            self.allow_host.push(self.host);
            http::run(listener, &service, self.allow_host)?;
        } else {
            metamap::run(&listener, &service);
        }
        Ok(())
    }
}

fn set_up(supplied: Supplied, options: &Options) -> Result<(ModelName, Disambiguator)> {
    let vocabulary = options.vocabulary.clone().or(supplied.vocabulary);
    let options = Options { model: Some(supplied.model.into()), vocabulary, ..options.clone() };
    options.vocabulary_mismatch().inspect(|warning| output::message(format_args!("warning: {warning}")));
    Ok((supplied.name, Disambiguator::new(options)?))
}

/// Takes up each new model. A bad one, or a store that is out of reach, leaves the last good one in service.
fn follow(mut supply: Supply, poll: Duration, options: &Options, service: &Service) {
    let mut last_failure = None;
    loop {
        std::thread::sleep(poll);
        let taken_up = supply.next().and_then(|next| {
            let Some(next) = next else { return Ok(()) };
            let description = next.description.clone();
            let (name, disambiguator) = set_up(next, options)?;
            service.swap(name, disambiguator);
            output::message(format_args!("now serving {description}"));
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

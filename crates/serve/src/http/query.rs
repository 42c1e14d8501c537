//! The flags of `disambiguate`, as the parameters of a request.

use sensemill_annotations::Format;
use sensemill_disambiguate::{Asking, Method, Options};

use super::refusal::JSON;

/// What a request asks for.
#[derive(Clone, Copy)]
pub(super) struct Query {
    pub(super) asking: Asking,
    pub(super) method: Option<Method>,
    pub(super) format: Format,
}

impl Query {
    /// What `query` leaves out is as the server's `options` have it.
    pub(super) fn parse(query: &str, options: &Options) -> Result<Self, String> {
        let mut asking = options.asking();
        let mut method = None;
        let mut format = Format::Json;
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            let value = value.to_ascii_lowercase();
            let expected = |what: &str| format!("the parameter {name} takes {what}");
            let flag = || match &*value {
                "" | "true" | "1" => Ok(true),
                "false" | "0" => Ok(false),
                _ => Err(expected("true or false")),
            };
            match &*name.replace('-', "_") {
                "all" => asking.all = flag()?,
                "explain" => asking.explain = flag()?,
                "show_features" => asking.show_features = flag()?,
                "min_confidence" => {
                    let probability = value.parse().ok().filter(|number| (0.0..=1.0).contains(number));
                    asking.min_confidence = probability.ok_or_else(|| expected("a number from 0 to 1"))?;
                }
                "method" => {
                    method = Some(value.parse().map_err(|_| expected("baseline, types, coverage or blend"))?)
                }
                "format" => {
                    format = format_named(&value)
                        .ok_or_else(|| expected("json, jsonl, csv, pubtator, bioc or bioc-json"))?
                }
                _ => {
                    let known = "all, explain, show_features, min_confidence, method and format";
                    return Err(format!("there is no parameter {name:.40}, only {known}"));
                }
            }
        }
        asking.all |= !matches!(format, Format::Json | Format::JsonLines);
        Ok(Self { asking, method, format })
    }

    pub(super) fn media_type(self) -> &'static str {
        match self.format {
            Format::Json | Format::BiocJson => JSON,
            Format::JsonLines => "application/jsonl",
            Format::Csv => "text/csv; charset=utf-8",
            Format::PubTator => "text/plain; charset=utf-8",
            Format::BiocXml => "application/xml",
        }
    }
}

fn format_named(name: &str) -> Option<Format> {
    Some(match name {
        "json" => Format::Json,
        "jsonl" => Format::JsonLines,
        "csv" => Format::Csv,
        "pubtator" => Format::PubTator,
        "bioc" | "bioc-xml" => Format::BiocXml,
        "bioc-json" => Format::BiocJson,
        _ => return None,
    })
}

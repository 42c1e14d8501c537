//! End-to-end tests: each runs the binary in a folder of its own.

mod blend;
mod corpus;
mod counts;
mod coverage;
mod disambiguate;
mod documents;
mod evaluate;
mod faults;
mod frozen;
mod index;
mod labels;
mod lemmas;
mod library;
mod linking;
mod mmo;
mod nightly;
mod none;
mod publish;
mod pubmed;
mod serve;
mod streaming;
mod support;
mod test_sets;
mod text;
mod wsd_request;

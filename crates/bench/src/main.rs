//! Yardsticks and a corpus generator for the benchmarks in `scripts/bench`.

mod counting;
mod generate;
mod inflate;
mod mapping;
mod mmo;
mod pubmed;
mod template;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Inflate gzip files with zlib-rs and do nothing else
    Inflate(inflate::Inflate),
    /// Write any text, such as a PubMed file, in the layout of MetaMap's machine output
    Mmo(mmo::Mmo),
    /// Stretch some MMO into a corpus of any size, with a vocabulary that keeps growing
    Generate(generate::Generate),
    /// The same for PubMed XML with MeSH headings
    Pubmed(pubmed::Pubmed),
    /// Time the mapper alone, and a bare scan for the same names
    Map(mapping::Mapping),
    /// Time counting and merging alone, and write the same pairs for a peer
    Count(counting::Count),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Inflate(command) => command.run(),
        Command::Mmo(command) => command.run(),
        Command::Generate(command) => command.run(),
        Command::Pubmed(command) => command.run(),
        Command::Map(command) => command.run(),
        Command::Count(command) => command.run(),
    }
}

//! The tables of what `show` prints.

use sensemill_blend::Blend;
use sensemill_core::Result;
use sensemill_vocabulary::Vocabulary;

use crate::table::{Cell, Column, Kind, Table};

pub(crate) const TERMS: &[Column] = &[
    ("term", Kind::Text),
    ("citations", Kind::Count),
    ("defined_otherwise", Kind::Count),
    ("labelled_none", Kind::Count),
    ("cui", Kind::Text),
    ("name", Kind::Text),
    ("share", Kind::Share),
    ("unambiguous", Kind::Count),
    ("corroborated", Kind::Count),
    ("indexed", Kind::Count),
    ("labels", Kind::Count),
    ("doubt", Kind::Share),
    ("words", Kind::Text),
];
pub(crate) const PROFILES: &[Column] = &[
    ("cui", Kind::Text),
    ("name", Kind::Text),
    ("citations", Kind::Count),
    ("words", Kind::Text),
    ("neighbours", Kind::Text),
    ("names", Kind::Text),
];

pub(crate) fn write_terms(
    blend: &Blend,
    vocabulary: Option<&Vocabulary>,
    table: &mut dyn Table,
) -> Result<()> {
    blend.for_each_term(vocabulary, |term| {
        term.senses.iter().try_for_each(|sense| {
            table.push(&[
                Cell::Text(&term.term),
                Cell::Count(term.citations),
                Cell::Count(term.defined_otherwise),
                Cell::Count(term.labelled_none),
                Cell::Text(&sense.cui),
                Cell::Text(&sense.name),
                Cell::Share(sense.share),
                Cell::Count(sense.unambiguous),
                Cell::Count(sense.corroborated),
                Cell::Count(sense.indexed),
                Cell::Count(sense.labels),
                Cell::Share(sense.doubt),
                Cell::Text(&sense.words.join(" ")),
            ])
        })
    })
}

pub(crate) fn write_profiles(
    blend: &Blend,
    vocabulary: Option<&Vocabulary>,
    table: &mut dyn Table,
) -> Result<()> {
    blend.for_each_concept(vocabulary, |concept| {
        table.push(&[
            Cell::Text(&concept.cui),
            Cell::Text(&concept.name),
            Cell::Count(concept.citations),
            Cell::Text(&concept.words.join(" ")),
            Cell::Text(&concept.neighbours.join(" ")),
            Cell::Text(&concept.names.join(" | ")),
        ])
    })
}

//! Text in a form that is the same before and after MetaMap has expanded its short forms.
//!
//! MetaMap sends "heart attack" for both "heart attack (HA)" and a later "HA", and changes white space. So only
//! letters and digits count here, each short form stands for its long form, and a definition counts once.

use std::collections::HashMap;
use std::ops::Range;

use memchr::memmem;
use sensemill_core::words;

use crate::metamap::tree::ShortForm;

/// More short forms that start with one word, or longer forms, are no real citation's.
const MOST_ALIKE: usize = 16;
const LONGEST_FORM: usize = 512;
/// Short forms are left as they are once expanding has made the text this many times as long.
const MOST_GROWTH: usize = 4;

/// A citation's short forms by their first word, longest first, each with its long form's letters.
#[derive(Default)]
pub(super) struct ShortForms<'a>(HashMap<&'a str, Vec<(&'a str, Vec<u8>)>>);

impl<'a> ShortForms<'a> {
    pub(super) fn new(forms: &'a [ShortForm]) -> Self {
        // A long form may hold another short form.
        Self::default().with(forms).with(forms)
    }

    fn with(&self, forms: &'a [ShortForm]) -> Self {
        let mut table = Self::default();
        for form in forms.iter().filter(|form| form.short.len().max(form.long.len()) <= LONGEST_FORM) {
            let Some(first) = words(&form.short).next() else { continue };
            let alike = table.0.entry(&form.short[first.clone()]).or_default();
            if alike.len() < MOST_ALIKE {
                alike.push((form.short[first.start..].trim_end(), Expanded::new(&form.long, self).letters));
                alike.sort_by_key(|(short, _)| std::cmp::Reverse(short.len()));
            }
        }
        table
    }

    /// The length of the short form that starts with this word of `text`, and its long form.
    fn at(&self, text: &str, word: Range<usize>) -> Option<(usize, &[u8])> {
        let rest = &text[word.start..];
        let is_here = |short: &str| {
            rest.strip_prefix(short).is_some_and(|after| !after.starts_with(char::is_alphanumeric))
        };
        let (short, long) = self.0.get(&text[word])?.iter().find(|(short, _)| is_here(short))?;
        Some((short.len(), long))
    }
}

fn letters(text: &str) -> impl Iterator<Item = u8> {
    words(text).flat_map(|word| text[word].bytes()).map(|byte| byte.to_ascii_lowercase())
}

/// A word or a short form: where its letters start, and the bytes of the text that gave them.
struct Piece {
    first_letter: u32,
    source: Range<u32>,
}

/// The letters of a text, and where each came from.
pub(super) struct Expanded {
    pub(super) letters: Vec<u8>,
    pieces: Vec<Piece>,
}

impl Expanded {
    pub(super) fn new(text: &str, forms: &ShortForms<'_>) -> Self {
        let mut expanded = Self { letters: Vec::new(), pieces: Vec::new() };
        let mut end = 0;
        for word in words(text) {
            if word.start < end {
                continue;
            }
            let first_letter = expanded.letters.len() as u32;
            let has_room = expanded.letters.len() < MOST_GROWTH * (text.len() + LONGEST_FORM);
            let form = forms.at(text, word.clone()).filter(|_| has_room);
            end = form.map_or(word.end, |(length, _)| word.start + length);
            match (form, expanded.pieces.last_mut()) {
                (None, _) => expanded.letters.extend(letters(&text[word.clone()])),
                (Some((_, long)), Some(last))
                    if is_defined(text, word.start) && expanded.letters.ends_with(long) =>
                {
                    last.source.end = end as u32;
                    continue;
                }
                (Some((_, long)), _) if precedes_definition(&text[end..], long) => {}
                (Some((_, long)), _) => expanded.letters.extend(long),
            }
            expanded.pieces.push(Piece { first_letter, source: word.start as u32..end as u32 });
        }
        expanded
    }

    /// The bytes of the text, from byte `from` on, at each use of these letters.
    pub(super) fn find<'s>(&'s self, wanted: &'s [u8], from: usize) -> impl Iterator<Item = Range<usize>> {
        let pieces =
            &self.pieces[self.pieces.partition_point(|piece| (piece.source.start as usize) < from)..];
        let skipped = pieces.first().map_or(self.letters.len(), |piece| piece.first_letter as usize);
        let piece_at = |letter: usize| pieces.partition_point(|piece| (piece.first_letter as usize) < letter);
        memmem::find_iter(&self.letters[skipped..], wanted).filter_map(move |at| {
            let start = skipped + at;
            let first = pieces.get(piece_at(start)).filter(|piece| piece.first_letter as usize == start)?;
            let last = pieces[..piece_at(start + wanted.len())].last()?;
            Some(first.source.start as usize..last.source.end as usize)
        })
    }
}

/// "heart attack (HA)".
fn is_defined(text: &str, short_form: usize) -> bool {
    text[..short_form].trim_end_matches(' ').ends_with(['(', '['])
}

/// "HA (heart attack)".
fn precedes_definition(after: &str, long: &[u8]) -> bool {
    let after = &after[..after.floor_char_boundary(2 * LONGEST_FORM)];
    let bracketed = after.trim_start().strip_prefix(['(', '[']);
    bracketed.is_some_and(|bracketed| letters(bracketed).take(long.len()).eq(long.iter().copied()))
}

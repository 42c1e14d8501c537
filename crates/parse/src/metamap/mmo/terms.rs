//! The terms of machine output. Their shape is decided by each term's own arity, never by a year.

use std::borrow::Cow;

use super::prolog::Cursor;
use crate::metamap::assemble::{Fault, Options, Position};

/// The kind of term that a line starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Args,
    ShortForms,
    Negations,
    Utterance,
    Phrase,
    Candidates,
    Mappings,
}

impl Term {
    /// The term, and what follows its opening. Anything else is a stray line.
    #[inline]
    pub(super) fn of(line: &[u8]) -> Option<(Self, &[u8])> {
        let (term, opening): (_, &[u8]) = match line {
            [b'p', ..] => (Self::Phrase, b"phrase("),
            [b'c', ..] => (Self::Candidates, b"candidates("),
            [b'm', ..] => (Self::Mappings, b"mappings("),
            [b'u', ..] => (Self::Utterance, b"utterance("),
            [b'a', b'r', ..] => (Self::Args, b"args("),
            [b'a', ..] => (Self::ShortForms, b"aas("),
            [b'n', ..] => (Self::Negations, b"neg_list("),
            _ => return None,
        };
        Some((term, line.strip_prefix(opening)?))
    }
}

/// Whether a line starts with `'EOU'.`, and the rest of it. Files joined by hand go on in the same line.
#[inline]
pub(super) fn strip_ending(line: &[u8]) -> (bool, &[u8]) {
    fn unindented(line: &[u8]) -> &[u8] {
        &line[line.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\x0C')).count()..]
    }
    let line = unindented(line);
    line.strip_prefix(b"'EOU'.").map_or((false, line), |rest| (true, unindented(rest)))
}

/// `PMID.section.number`.
#[derive(Clone, Debug, Default)]
pub(super) struct UtteranceId<'a>(Cow<'a, str>);

impl<'a> UtteranceId<'a> {
    pub(super) fn read(cursor: &mut Cursor<'a>) -> Result<Self, Fault> {
        let id = Self(cursor.atom_text()?);
        cursor.expect(b",")?;
        id.0.rsplitn(3, '.').nth(2).ok_or("an utterance's id is not of the form PMID.section.number")?;
        Ok(id)
    }

    /// Its parts. The first may hold dots.
    fn parts(&self) -> [&str; 3] {
        let mut parts = self.0.rsplitn(3, '.');
        let [number, section, citation] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        [citation, section, number]
    }

    pub(super) fn citation(&self) -> &str {
        self.parts()[0]
    }

    pub(super) fn section(&self) -> &str {
        self.parts()[1]
    }

    /// Whether no utterance of the same citation can come before it.
    pub(super) fn is_opening(&self) -> bool {
        matches!(self.parts(), [_, "ti" | "tx", "1"])
    }

    /// Whether it starts a citation even without a header. Free text has the same id again and again.
    pub(super) fn starts_citation_after(&self, previous: &Self) -> bool {
        let [citation, section, number] = self.parts();
        let [last_citation, last_section, _] = previous.parts();
        citation != last_citation || number == "1" && (section == last_section || section == "ti")
    }
}

/// `args(Command, [name-value, …])`.
pub(super) fn read_args(cursor: &mut Cursor<'_>) -> Result<Options, Fault> {
    let mut options = Options::default();
    cursor.skip_term()?;
    cursor.expect(b",")?;
    cursor.list(|option| {
        let name =
            option.rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
        let text = option.rest;
        option.skip_term()?;
        let (name, value) = text[..text.len() - option.rest.len()].split_at(name);
        let value = sensemill_disk::bytes::text(value);
        options.note(
            &sensemill_disk::bytes::text(name),
            value.trim_start_matches(['-', ' ']).trim_matches('\''),
        );
        Ok(())
    })?;
    cursor.end().map(|()| options)
}

/// `aas([Short*Long*…, …])`, with strings up to 2014 and atoms after.
pub(super) fn read_short_forms<'a>(cursor: &mut Cursor<'a>) -> Result<Vec<[Cow<'a, str>; 2]>, Fault> {
    fn form<'a>(cursor: &mut Cursor<'a>) -> Result<Cow<'a, str>, Fault> {
        let form = match cursor.rest.first() {
            Some(b'"' | b'[') => cursor.string()?,
            Some(b'\'') => cursor.atom_text()?,
            _ => return Ok(sensemill_disk::bytes::text(cursor.until(b'*')?.trim_ascii())),
        };
        cursor.until(b'*').map(|_| form)
    }
    let mut forms = Vec::new();
    cursor.list(|item| {
        forms.push([form(item)?, form(item)?]);
        item.skip_term()
    })?;
    cursor.end().map(|()| forms)
}

/// The `,Start/Length,[ReplPos]` that utterances and phrases have from 2008, and the term's end.
#[inline(always)]
pub(super) fn read_position_and_end(cursor: &mut Cursor<'_>) -> Result<Option<Position>, Fault> {
    let position = cursor.eat(b",").then(|| cursor.position()).transpose()?;
    if !cursor.eat(b",[]") && cursor.eat(b",[") {
        cursor.until(b']')?;
    }
    cursor.end().map(|()| position)
}

/// What follows the id in `utterance(Id, "Text", …)`.
pub(super) fn read_utterance<'a>(cursor: &mut Cursor<'a>) -> Result<(Cow<'a, str>, Option<u64>), Fault> {
    let mut text = cursor.string()?;
    let position = read_position_and_end(cursor)?;
    // Only the length tells a doubled backslash from two, and a control character from "^I".
    let length = position.as_ref().map_or(usize::MAX, |position| (position.end - position.start) as usize);
    for (written, meant) in
        [("\\\\", "\\"), ("^I", "\t"), ("^J", " "), ("^K", " "), ("^L", " "), ("^M", " "), ("^_", " ")]
    {
        if text.len() > length && text.chars().count() > length {
            text = text.replace(written, meant).into();
        }
    }
    Ok((text, position.map(|position| position.start)))
}

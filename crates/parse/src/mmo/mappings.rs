//! The `mappings` term.

use super::prolog::{Cursor, into_text as text};
use crate::metamap::{Candidate, Ev, Fault, Readings};

/// Reads `mappings` terms.
#[derive(Debug, Default)]
pub(super) struct MappingsReader<'a> {
    /// The evs of this phrase so far. Tied mappings repeat them, and comparing is cheaper than parsing.
    seen: Vec<(&'a [u8], Candidate)>,
}

impl<'a> MappingsReader<'a> {
    const REMEMBERED: usize = 64;

    /// `mappings([map(Score, [ev(…), …]), …])`. Tells `observe` of each ev, and of each map's text after its evs.
    #[inline]
    pub(super) fn read(
        &mut self,
        mut cursor: Cursor<'a>,
        readings: &mut Readings<'a>,
        mut observe: impl FnMut(&Readings<'a>, Part<'a>),
    ) -> Result<(), Fault> {
        readings.clear();
        self.seen.clear();
        cursor.list(|map| {
            let text = map.rest;
            map.expect(b"map(")?;
            map.until(b',')?;
            readings.start_mapping();
            map.list(|ev| {
                let candidate = self.recall_or_read(ev, readings)?;
                readings.choose(candidate);
                observe(readings, Part::Ev(candidate));
                Ok(())
            })?;
            map.expect(b")")?;
            observe(readings, Part::Map(&text[..text.len() - map.rest.len()]));
            Ok(())
        })?;
        cursor.end()
    }

    #[inline(always)]
    fn recall_or_read(
        &mut self,
        cursor: &mut Cursor<'a>,
        readings: &mut Readings<'a>,
    ) -> Result<Candidate, Fault> {
        // Bytes 4 to 20 hold the score and the CUI.
        let (text, mark) = (cursor.rest, |ev: &'a [u8]| ev.get(4..)?.first_chunk::<16>());
        if let Some(&(_, known)) =
            self.seen.iter().find(|(seen, _)| mark(seen) == mark(text) && cursor.eat(seen))
        {
            return Ok(known);
        }
        let candidate = read_ev(cursor, readings)?;
        if self.seen.len() < Self::REMEMBERED {
            self.seen.push((&text[..text.len() - cursor.rest.len()], candidate));
        }
        Ok(candidate)
    }
}

/// A piece of a `mappings` term.
pub(super) enum Part<'a> {
    Ev(Candidate),
    Map(&'a [u8]),
}

/// ev/8 to ev/13.
fn read_ev<'a>(cursor: &mut Cursor<'a>, readings: &mut Readings<'a>) -> Result<Candidate, Fault> {
    cursor.expect(b"ev(")?;
    cursor.eat(b"-");
    cursor.number()?;
    cursor.expect(b",")?;
    let first = cursor.atom()?;
    cursor.expect(b",")?;
    let second = cursor.atom()?;
    cursor.expect(b",")?;
    let ev = if cursor.rest.starts_with(b"[") {
        Ev { cui: "".into(), matched: first, name: text(second) }
    } else {
        let name = cursor.atom_text()?;
        cursor.expect(b",")?;
        Ev { cui: text(first), matched: second, name }
    };
    cursor.list(|word| word.atom().map(drop))?;
    cursor.expect(b",")?;
    cursor.list(|semantic_type| readings.push_type(&semantic_type.atom()?))?;
    cursor.expect(b",")?;
    cursor.list(|entry| {
        entry.expect(b"[[")?;
        let from = entry.number()?;
        entry.expect(b",")?;
        readings.push_match(from, entry.number()?)?;
        entry.expect(b"],[")?;
        entry.until(b']')?;
        entry.until(b']').map(drop)
    })?;
    for _is_head_then_is_overmatch in 0..2 {
        if !cursor.eat(b",no") {
            cursor.expect(b",yes")?;
        }
    }
    if cursor.eat(b",[") {
        cursor.until(b']')?;
        if cursor.eat(b",") {
            cursor.list(|place| place.position().map(|place| readings.push_place(place)))?;
        }
        while cursor.eat(b",") {
            cursor.number()?;
        }
    }
    cursor.expect(b")")?;
    readings.end_ev(ev)
}

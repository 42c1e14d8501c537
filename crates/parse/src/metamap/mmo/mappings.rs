//! The `mappings` term.

use std::cmp::Ordering;

use super::prolog::{Cursor, Text};
use crate::ahead::Shape;
use crate::metamap::assemble::{Candidate, Ev, Fault, Readings};

// The forms that nearly every field has. Any other takes a slower way to the same result.
const EV_SCORE: Shape<8> = Shape::new(b"ev(-###,");
const CUI: Shape<10> = Shape::new(b"'C#######'");
const ONE_TYPE: Shape<8> = Shape::new(b",[????],");
const MATCH: Shape<15> = Shape::new(b"[[#,#],[#,#],#]");

/// Reads `mappings` terms.
#[derive(Debug)]
pub(super) struct MappingsReader<'a> {
    text: Text<'a>,
    /// The evs of this phrase so far. Tied mappings repeat them, and comparing is cheaper than parsing.
    seen: Vec<(&'a [u8], Candidate)>,
}

impl<'a> MappingsReader<'a> {
    const REMEMBERED: usize = 64;

    pub(super) fn new(chunk: &'a [u8]) -> Self {
        Self { text: Text::of(chunk), seen: Vec::new() }
    }

    /// `mappings([map(Score, [ev(…), …]), …])`. Tells `observe` of each ev, and of each map's text after its evs.
    #[inline(always)]
    pub(super) fn read(
        &mut self,
        cursor: &mut Cursor<'a>,
        readings: &mut Readings<'a>,
        mut observe: impl FnMut(&Readings<'a>, Part<'a>),
    ) -> Result<(), Fault> {
        readings.clear();
        self.seen.clear();
        let mut best = None;
        cursor.list(
            #[inline(always)]
            |map| {
                let text = map.rest;
                map.expect(b"map(")?;
                let score = read_score(map)?;
                match score.cmp(best.get_or_insert(score)) {
                    Ordering::Equal => {}
                    // `metamap -b` prints worse mappings too.
                    Ordering::Less => return map.aside(Cursor::skip_term).and_then(|()| map.expect(b")")),
                    Ordering::Greater => {
                        best = Some(score);
                        readings.clear();
                        self.seen.clear();
                        observe(readings, Part::BetterScore);
                    }
                }
                readings.start_mapping();
                map.list(
                    #[inline(always)]
                    |ev| {
                        let text = ev.rest;
                        let candidate = self.recall_or_read(ev, readings)?;
                        readings.choose(candidate);
                        observe(readings, Part::Ev(candidate, &text[..text.len() - ev.rest.len()]));
                        Ok(())
                    },
                )?;
                map.expect(b")")?;
                observe(readings, Part::Map(&text[..text.len() - map.rest.len()]));
                Ok(())
            },
        )?;
        cursor.end()
    }

    #[inline(always)]
    fn recall_or_read(
        &mut self,
        cursor: &mut Cursor<'a>,
        readings: &mut Readings<'a>,
    ) -> Result<Candidate, Fault> {
        // Bytes 4 to 20 hold the score and the CUI.
        let text = cursor.rest;
        let mark = |ev: &'a [u8]| ev.get(4..)?.first_chunk::<16>();
        if let Some(&(_, known)) =
            self.seen.iter().find(|(seen, _)| mark(seen) == mark(text) && cursor.eat(seen))
        {
            return Ok(known);
        }
        let candidate = read_ev(cursor, self.text, readings)?;
        if self.seen.len() < Self::REMEMBERED {
            self.seen.push((&text[..text.len() - cursor.rest.len()], candidate));
        }
        Ok(candidate)
    }
}

/// A piece of a `mappings` term.
pub(super) enum Part<'a> {
    Ev(Candidate, &'a [u8]),
    Map(&'a [u8]),
    /// The maps so far do not count.
    BetterScore,
}

/// A score, which MetaMap negates, and the comma after it.
#[inline(always)]
fn read_score(cursor: &mut Cursor<'_>) -> Result<u64, Fault> {
    cursor.eat(b"-");
    let score = cursor.number()?;
    cursor.expect(b",").map(|()| score)
}

/// ev/8 to ev/13.
#[inline(always)]
fn read_ev<'a>(
    cursor: &mut Cursor<'a>,
    text: Text<'a>,
    readings: &mut Readings<'a>,
) -> Result<Candidate, Fault> {
    if cursor.shaped(EV_SCORE).is_none() && !cursor.eat(b"ev(-1000,") {
        cursor.expect(b"ev(")?;
        read_score(cursor)?;
    }
    let first = match cursor.shaped(CUI) {
        Some([_, cui @ .., _]) => cui.into(),
        None => cursor.aside(Cursor::atom)?,
    };
    cursor.expect(b",")?;
    let second = cursor.atom()?;
    cursor.expect(b",")?;
    let ev = if cursor.rest.starts_with(b"[") {
        Ev { cui: "".into(), matched: first, name: text.get(second) }
    } else {
        let name = text.get(cursor.atom()?);
        cursor.expect(b",")?;
        Ev { cui: text.get(first), matched: second, name }
    };
    cursor.skip_atoms()?;
    match cursor.shaped(ONE_TYPE) {
        Some([_, _, semantic_type @ .., _, _]) => readings.push_type(semantic_type)?,
        None => cursor.aside(|cursor| read_types(cursor, readings))?,
    }
    cursor.list(
        #[inline(always)]
        |entry| match entry.shaped(MATCH) {
            Some(&[_, _, from, _, to, ..]) => readings.push_match((from - b'0').into(), (to - b'0').into()),
            None => entry.aside(|entry| read_match(entry, readings)),
        },
    )?;
    for _is_head_then_is_overmatch in 0..2 {
        if !cursor.eat(b",no") {
            cursor.expect(b",yes")?;
        }
    }
    if cursor.eat(b",[") {
        cursor.until(b']')?;
        if cursor.eat(b",") {
            cursor.list(
                #[inline(always)]
                |place| place.position().map(|place| readings.push_place(place)),
            )?;
        }
        while cursor.eat(b",") {
            cursor.number()?;
        }
    }
    cursor.expect(b")")?;
    readings.end_ev(ev)
}

#[inline(never)]
fn read_types(cursor: &mut Cursor<'_>, readings: &mut Readings<'_>) -> Result<(), Fault> {
    cursor.expect(b",")?;
    cursor.list(|semantic_type| readings.push_type(&semantic_type.atom()?))?;
    cursor.expect(b",")
}

/// `[[From,To],[From,To],Variation]`: the words of the phrase, then those of the concept's string.
#[inline(never)]
fn read_match(cursor: &mut Cursor<'_>, readings: &mut Readings<'_>) -> Result<(), Fault> {
    cursor.expect(b"[[")?;
    let from = cursor.number()?;
    cursor.expect(b",")?;
    readings.push_match(from, cursor.number()?)?;
    cursor.expect(b"],[")?;
    cursor.until(b']')?;
    cursor.until(b']').map(drop)
}

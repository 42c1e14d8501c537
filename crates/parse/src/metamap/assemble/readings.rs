//! The tied mappings of one phrase, boiled down to its spans and their candidates.

use std::borrow::Cow;
use std::ops::Range;

use sensemill_core::SemanticType;

/// Why a citation is damaged.
pub(crate) type Fault = &'static str;

/// A `Start/Length` pair: characters from the start of MetaMap's input record.
pub(crate) type Position = Range<u64>;

/// Real phrases have at most a few hundred of either.
const MAX_CANDIDATES: usize = 4096;
const MAX_WORDS: u64 = 4096;

/// The strings of an ev. Its types, match map and places are pushed to the [`Readings`] before it.
#[derive(Debug)]
pub(crate) struct Ev<'a> {
    /// Empty in the oldest output, where the preferred name has to do.
    pub(crate) cui: Cow<'a, str>,
    pub(crate) matched: Cow<'a, [u8]>,
    pub(crate) name: Cow<'a, str>,
}

/// One sense of one span of the phrase.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate(usize);

#[derive(Debug)]
struct Sense<'a> {
    span: usize,
    /// Its place among the senses of its span.
    rank: u32,
    cui: Cow<'a, str>,
    name: Cow<'a, str>,
    types: Range<usize>,
    mappings: u32,
    last_mapping: u32,
}

#[derive(Debug)]
struct Words<'a> {
    /// The last four positions, which nearly always are all of them.
    mark: u64,
    positions: Range<usize>,
    places: Range<usize>,
    matched: Cow<'a, [u8]>,
    first_sense: usize,
    senses: u32,
}

/// Collects the evs of a phrase's mappings.
#[derive(Debug, Default)]
pub(crate) struct Readings<'a> {
    mappings: u32,
    spans: Vec<Words<'a>>,
    senses: Vec<Sense<'a>>,
    types: Vec<SemanticType>,
    positions: Vec<u16>,
    places: Vec<Position>,
}

/// A span of the phrase.
pub(super) struct Span<'r, 'a> {
    /// Its words' numbers in the match map: from 1, ascending, at least one.
    pub(super) positions: &'r [u16],
    pub(super) places: &'r [Position],
    pub(super) matched: &'r [u8],
    pub(super) is_unambiguous: bool,
    number: usize,
    readings: &'r Readings<'a>,
}

impl<'a> Readings<'a> {
    /// Forgets the last phrase.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.mappings = 0;
        self.spans.clear();
        self.senses.clear();
        self.types.clear();
        self.positions.clear();
        self.places.clear();
    }

    #[inline]
    pub(crate) fn start_mapping(&mut self) {
        self.mappings += 1;
    }

    #[inline(always)]
    pub(crate) fn push_type(&mut self, name: &[u8]) -> Result<(), Fault> {
        let other = || SemanticType::new(&sensemill_disk::bytes::text(name)).ok();
        let semantic_type = SemanticType::from_abbreviation(name).or_else(other);
        self.types.push(semantic_type.ok_or("there are too many semantic types, or too long a one")?);
        Ok(())
    }

    /// Adds the phrase side of one entry of the match map.
    #[inline(always)]
    pub(crate) fn push_match(&mut self, from: u64, to: u64) -> Result<(), Fault> {
        let so_far = (self.positions.len() - self.open_positions()) as u64;
        if from == 0 || from > to || to > MAX_WORDS || so_far > MAX_WORDS {
            return Err("a match map has an impossible range");
        }
        (from as u16..to as u16 + 1).for_each(|position| self.positions.push(position));
        Ok(())
    }

    #[inline]
    pub(crate) fn push_place(&mut self, place: Position) {
        self.places.push(place);
    }

    #[inline]
    fn open_positions(&self) -> usize {
        self.spans.last().map_or(0, |span| span.positions.end)
    }

    /// Completes an ev. Each mapping that holds it, this one too, must [`choose`](Self::choose) the result.
    #[inline(always)]
    pub(crate) fn end_ev(&mut self, Ev { cui, matched, name }: Ev<'a>) -> Result<Candidate, Fault> {
        let start = self.open_positions();
        let places = self.spans.last().map_or(0, |span| span.places.end);
        if !self.positions[start..].is_sorted_by(|a, b| a < b) {
            let mut positions = self.positions.split_off(start);
            positions.sort_unstable();
            positions.dedup();
            self.positions.append(&mut positions);
        }
        let positions = &self.positions[start..];
        let types = self.senses.last().map_or(0, |sense| sense.types.end);
        if positions.is_empty() || types == self.types.len() {
            return Err("an ev has no match map or no semantic type");
        }
        let cui = if cui.is_empty() { name.clone() } else { cui };
        let mark = positions.iter().fold(0, |mark, &position| mark << 16 | u64::from(position));
        let is_same = |span: &Words<'_>| {
            span.mark == mark && (positions.len() < 4 || self.positions[span.positions.clone()] == *positions)
        };
        let span = match self.spans.iter().rposition(is_same) {
            Some(span) => {
                self.positions.truncate(start);
                self.places.truncate(places);
                if let Some(known) =
                    self.senses.iter().position(|sense| sense.span == span && sense.cui == cui)
                {
                    self.types.truncate(types);
                    return Ok(Candidate(known));
                }
                span
            }
            None => {
                let positions = start..self.positions.len();
                let places = places..self.places.len();
                self.spans.push(Words {
                    mark,
                    positions,
                    places,
                    matched,
                    first_sense: self.senses.len(),
                    senses: 0,
                });
                self.spans.len() - 1
            }
        };
        if self.senses.len() == MAX_CANDIDATES {
            return Err("a phrase has more than 4,096 candidates");
        }
        let rank = self.spans[span].senses;
        let types = types..self.types.len();
        self.spans[span].senses += 1;
        self.senses.push(Sense { span, rank, cui, name, types, mappings: 0, last_mapping: 0 });
        Ok(Candidate(self.senses.len() - 1))
    }

    /// Notes that the current mapping holds `candidate`.
    #[inline]
    pub(crate) fn choose(&mut self, candidate: Candidate) {
        let sense = &mut self.senses[candidate.0];
        sense.mappings +=
            u32::from(std::mem::replace(&mut sense.last_mapping, self.mappings) != self.mappings);
    }

    /// The place of a candidate's span among the phrase's spans, and its own among the span's senses.
    pub(crate) fn locate(&self, candidate: Candidate) -> (u32, u32) {
        (self.senses[candidate.0].span as u32, self.senses[candidate.0].rank)
    }

    #[inline]
    pub(super) fn spans(&self) -> impl Iterator<Item = Span<'_, 'a>> {
        self.spans.iter().enumerate().map(|(number, span)| Span {
            positions: &self.positions[span.positions.clone()],
            places: &self.places[span.places.clone()],
            matched: &span.matched,
            is_unambiguous: span.senses == 1 && self.senses[span.first_sense].mappings == self.mappings,
            number,
            readings: self,
        })
    }
}

impl Span<'_, '_> {
    /// The CUI, name and types of each sense.
    #[inline]
    pub(super) fn senses(&self) -> impl Iterator<Item = (&str, &str, &[SemanticType])> {
        let Readings { spans, senses, types, .. } = self.readings;
        let span = &spans[self.number];
        let own = senses[span.first_sense..].iter().filter(|sense| sense.span == self.number);
        own.take(span.senses as usize).map(|sense| (&*sense.cui, &*sense.name, &types[sense.types.clone()]))
    }
}

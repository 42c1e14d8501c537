//! The `phrase` term.

use std::borrow::Cow;

use sensemill_core::Document;

use super::prolog::Cursor;
use super::terms::read_position_and_end;
use crate::metamap::assemble::{Assembler, Fault, Position};

/// A phrase's units, read in full before any of it reaches the document.
#[derive(Debug, Default)]
pub(super) struct Units<'a> {
    /// Each unit's kind, and where its pieces end.
    kinds: Vec<(&'a [u8], usize)>,
    pieces: Vec<Cow<'a, [u8]>>,
    position: Option<Position>,
}

impl<'a> Units<'a> {
    /// `phrase(Text, [kind([feature(…), …]), …], …)`.
    #[inline(always)]
    pub(super) fn read(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Fault> {
        self.kinds.clear();
        self.pieces.clear();
        cursor.atom()?;
        cursor.expect(b",")?;
        cursor.list(
            #[inline(always)]
            |unit| self.read_unit(unit),
        )?;
        self.position = read_position_and_end(cursor)?;
        Ok(())
    }

    #[inline(always)]
    fn read_unit(&mut self, unit: &mut Cursor<'a>) -> Result<(), Fault> {
        let kind = unit.until(b'(')?;
        let start = self.pieces.len();
        unit.list(
            #[inline(always)]
            |feature| {
                if feature.eat(b"lexmatch(") {
                    feature.skip_atoms()?;
                } else if feature.eat(b"inputmatch(") {
                    self.pieces.truncate(start);
                    feature.list(
                        #[inline(always)]
                        |piece| piece.atom().map(|piece| self.pieces.push(piece)),
                    )?;
                } else if feature.eat(b"tag(") {
                    return feature.until(b')').map(drop);
                } else if feature.eat(b"tokens(") {
                    self.read_tokens(feature, start)?;
                } else {
                    return feature.aside(Cursor::skip_term);
                }
                feature.expect(b")")
            },
        )?;
        self.kinds.push((kind, self.pieces.len()));
        unit.expect(b")")
    }

    /// Match maps count tokens, so the tokens replace the pieces from `start` if those hold other words.
    #[inline(always)]
    fn read_tokens(&mut self, cursor: &mut Cursor<'a>, start: usize) -> Result<(), Fault> {
        let is_word =
            |piece: &[u8]| piece.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        let mut again = *cursor;
        let mut tokens = 0;
        cursor.list(
            #[inline(always)]
            |token| token.atom().map(|_| tokens += 1),
        )?;
        let words = match &self.pieces[start..] {
            [piece] => usize::from(is_word(piece)),
            pieces => pieces.iter().filter(|piece| is_word(piece)).count(),
        };
        if words != tokens {
            self.pieces.truncate(start);
            again.list(|token| token.atom().map(|token| self.pieces.push(token)))?;
        }
        Ok(())
    }

    pub(super) fn assemble(&self, assembler: &mut Assembler<'_>, document: &mut Document) {
        assembler.start_phrase(document, self.position.clone());
        let mut start = 0;
        for &(kind, end) in &self.kinds {
            assembler.start_unit(kind);
            self.pieces[start..end].iter().for_each(|piece| assembler.push_piece(document, piece));
            start = end;
        }
    }
}

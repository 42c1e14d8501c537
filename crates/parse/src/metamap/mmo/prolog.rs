//! The little of Prolog's syntax that machine output uses, read in place.

use std::borrow::Cow;

use crate::ahead::{Ahead, Shape};
use crate::metamap::assemble::{Fault, Position};

/// What a backslash does in a quoted atom. Both writers may double an apostrophe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quoting {
    /// SICStus Prolog, from 2010: it starts an escape.
    Escaped,
    /// Quintus Prolog, before: it is a backslash.
    Raw,
}

const MALFORMED: Fault = "a term is malformed or cut short";

/// A place in a line. It sees the rest of the chunk, so that no line is searched for its end before it is
/// read, but only [`end`](Self::end) and [`take_line`](Self::take_line) move past a line feed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor<'a> {
    pub(super) rest: &'a [u8],
    pub(super) quoting: Quoting,
}

impl<'a> Cursor<'a> {
    /// Moves past `literal` if it is next.
    #[inline(always)]
    pub(super) fn eat(&mut self, literal: &[u8]) -> bool {
        self.rest.strip_prefix(literal).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, literal: &[u8]) -> Result<(), Fault> {
        if self.eat(literal) { Ok(()) } else { Err(MALFORMED) }
    }

    /// Expects the `).` that ends the line.
    #[inline(always)]
    pub(super) fn end(&mut self) -> Result<(), Fault> {
        self.expect(b").")?;
        if self.eat(b"\n") || self.take_line().trim_ascii().is_empty() { Ok(()) } else { Err(MALFORMED) }
    }

    /// Moves past the line feed, and gives what came before it.
    #[inline(always)]
    pub(super) fn take_line(&mut self) -> &'a [u8] {
        let line = self.take(memchr::memchr(b'\n', self.rest).unwrap_or(self.rest.len()));
        self.eat(b"\n");
        line
    }

    /// How far off the first of `needles` is, if it is in this line.
    #[inline(always)]
    fn find<const N: usize>(&self, needles: [u8; N]) -> Result<usize, Fault> {
        let mut at = 0;
        loop {
            let ahead = Ahead::of(&self.rest[at..]);
            let hits = ahead.any_of(needles) | ahead.any_of(*b"\n");
            if hits != 0 {
                at += hits.trailing_zeros() as usize;
                return self.rest.get(at).filter(|&&byte| byte != b'\n').map(|_| at).ok_or(MALFORMED);
            }
            at += Ahead::WIDTH;
        }
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// Takes the bytes before `delimiter`, and moves past it. For fields that cannot quote one.
    #[inline(always)]
    pub(super) fn until(&mut self, delimiter: u8) -> Result<&'a [u8], Fault> {
        let length = self.find([delimiter])?;
        Ok(&self.take(length + 1)[..length])
    }

    /// Calls `item` for each item of a list.
    #[inline(always)]
    pub(super) fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        self.expect(b"[")?;
        if self.eat(b"]") {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b",") {
                return self.expect(b"]");
            }
        }
    }

    #[inline(always)]
    pub(super) fn number(&mut self) -> Result<u64, Fault> {
        let mut number = 0;
        let mut digits = 0;
        while let Some(digit @ b'0'..=b'9') = self.rest.get(digits).filter(|_| digits < 15) {
            number = number * 10 + u64::from(digit - b'0');
            digits += 1;
        }
        self.take(digits);
        if digits > 0 { Ok(number) } else { Err(MALFORMED) }
    }

    /// `Start/Length`.
    #[inline(always)]
    pub(super) fn position(&mut self) -> Result<Position, Fault> {
        let start = self.number()?;
        self.expect(b"/")?;
        Ok(start..start + self.number()?)
    }

    /// Takes the next bytes if they have this shape.
    ///
    /// Each search must wait for the one before it. A test for a fixed shape lets the processor run ahead.
    #[inline(always)]
    pub(super) fn shaped<const N: usize>(&mut self, shape: Shape<N>) -> Option<&'a [u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk()?;
        shape.starts(self.rest).then(|| {
            self.rest = rest;
            taken
        })
    }

    /// Moves past a list of atoms.
    #[inline(always)]
    pub(super) fn skip_atoms(&mut self) -> Result<(), Fault> {
        let length = self.find(*b"]'")?;
        if self.rest[0] == b'[' && self.rest[length..].starts_with(b"]") && self.rest[length - 1] != b'[' {
            self.take(length + 1);
            return Ok(());
        }
        self.aside(|cursor| cursor.list(|item| item.atom().map(drop)))
    }

    /// Reads something rare through a copy, so that the cursor itself can stay in registers.
    #[inline(always)]
    pub(super) fn aside<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = *self;
        let value = read(&mut copy);
        self.rest = copy.rest;
        value
    }

    /// An atom or a number that is a whole argument or list item.
    #[inline(always)]
    pub(super) fn atom(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        if !self.eat(b"'") {
            let length = if self.rest.starts_with(b"[]") { 2 } else { self.find(*b",])")? };
            return if length > 0 { Ok(self.take(length).into()) } else { Err(MALFORMED) };
        }
        let length = self.find(*b"'\\")?;
        match self.rest[length..] {
            [b'\\', ..] | [_, b'\'', ..] => self.unescape_atom().map(Cow::Owned),
            _ => Ok(self.take(length + 1)[..length].into()),
        }
    }

    #[inline(always)]
    pub(super) fn atom_text(&mut self) -> Result<Cow<'a, str>, Fault> {
        self.atom().map(into_text)
    }

    #[cold]
    fn unescape_atom(&mut self) -> Result<Vec<u8>, Fault> {
        let mut atom = Vec::new();
        loop {
            match *self.rest.split_off_first().ok_or(MALFORMED)? {
                b'\'' if !self.eat(b"'") => return Ok(atom),
                b'\n' => return Err(MALFORMED),
                b'\\' if self.quoting == Quoting::Escaped => self.unescape(&mut atom),
                byte => atom.push(byte),
            }
        }
    }

    /// Reads what follows a backslash. Where that is no escape, the backslash stands for itself.
    fn unescape(&mut self, atom: &mut Vec<u8>) {
        let (radix, code) = self.rest.strip_prefix(b"x").map_or((8, self.rest), |code| (16, code));
        let digits = code.iter().take(8).take_while(|byte| byte.is_ascii_hexdigit()).count();
        let number =
            str::from_utf8(&code[..digits]).ok().and_then(|digits| u32::from_str_radix(digits, radix).ok());
        if let Some((character, rest)) =
            number.and_then(char::from_u32).zip(code[digits..].strip_prefix(b"\\"))
        {
            self.rest = rest;
            return atom.extend(character.encode_utf8(&mut [0; 4]).bytes());
        }
        let named =
            self.rest.first().and_then(|letter| br#"'"\`abtnvfr"#.iter().position(|known| known == letter));
        self.take(named.map_or(0, |_| 1));
        atom.push(named.map_or(b'\\', |at| b"'\"\\`\x07\x08\t\n\x0B\x0C\r"[at]));
    }

    /// Text in MetaMap's own notation: a double-quoted string, or a list of character codes.
    pub(super) fn string(&mut self) -> Result<Cow<'a, str>, Fault> {
        if !self.eat(b"\"") {
            let mut text = String::new();
            self.list(|codes| {
                let code = u32::try_from(codes.number()?).ok();
                text.push(code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER));
                Ok(())
            })?;
            return Ok(text.into());
        }
        let mut text = Cow::Borrowed(self.until(b'"')?);
        while self.eat(b"\"") {
            text.to_mut().push(b'"');
            text.to_mut().extend(self.until(b'"')?);
        }
        Ok(into_text(text))
    }

    /// Moves past any argument or list item. Nesting is counted and not recursed into, so it has no limit.
    pub(super) fn skip_term(&mut self) -> Result<(), Fault> {
        let mut depth = 0usize;
        loop {
            self.take(self.find(*b",[]()'\"")?);
            match self.rest[0] {
                b',' | b']' | b')' if depth == 0 => return Ok(()),
                b'\'' => drop(self.atom()?),
                b'"' => drop(self.string()?),
                mark => {
                    depth = depth + usize::from(matches!(mark, b'[' | b'('))
                        - usize::from(matches!(mark, b']' | b')'));
                    self.take(1);
                }
            }
        }
    }
}

/// A chunk that has been checked for UTF-8 in one go, which costs less than checking each of its names.
#[derive(Clone, Copy, Debug)]
pub(super) struct Text<'a>(&'a str);

impl<'a> Text<'a> {
    pub(super) fn of(chunk: &'a [u8]) -> Self {
        Self(simdutf8::basic::from_utf8(chunk).unwrap_or_default())
    }

    #[inline(always)]
    pub(super) fn get(self, atom: Cow<'a, [u8]>) -> Cow<'a, str> {
        let start = atom.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr());
        self.0.get(start..start.wrapping_add(atom.len())).map_or_else(|| into_text(atom), Cow::Borrowed)
    }
}

fn into_text(bytes: Cow<'_, [u8]>) -> Cow<'_, str> {
    match bytes {
        Cow::Borrowed(bytes) => sensemill_disk::bytes::text(bytes),
        Cow::Owned(bytes) => String::from_utf8_lossy_owned(bytes).into(),
    }
}

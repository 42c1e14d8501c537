//! The variable-length encodings used inside blocks. A reader takes from the front of its slice, and
//! gives `None` where the slice does not hold what was asked for.

use sensemill_core::SemanticType;

use std::borrow::Cow;

/// Appends an unsigned LEB128 number.
#[inline]
pub fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Appends a signed number, zigzag-encoded.
#[inline]
pub fn put_signed(out: &mut Vec<u8>, number: i64) {
    put_number(out, ((number << 1) ^ (number >> 63)) as u64);
}

/// Appends a length and that many bytes.
#[inline]
pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Reads what [`put_number`] wrote.
#[inline]
pub fn take_number(input: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *input.split_off_first()?;
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// Reads a number that counts or indexes something in memory.
#[inline]
pub fn take_size(input: &mut &[u8]) -> Option<usize> {
    take_number(input)?.try_into().ok()
}

/// Reads what [`put_signed`] wrote.
#[inline]
pub fn take_signed(input: &mut &[u8]) -> Option<i64> {
    take_number(input).map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
}

/// Reads what [`put_bytes`] wrote.
#[inline]
pub fn take_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_size(input)?;
    input.split_off(..length)
}

/// Reads a string that [`put_bytes`] wrote.
#[inline]
pub fn take_str<'a>(input: &mut &'a [u8]) -> Option<&'a str> {
    str::from_utf8(take_bytes(input)?).ok()
}

/// Bytes as text, with U+FFFD for invalid UTF-8. Valid text takes `from_utf8`'s much faster path.
#[inline]
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// Writes a type of the Semantic Network by its index, and any other by name.
#[inline]
pub fn put_type(out: &mut Vec<u8>, semantic_type: SemanticType) {
    put_number(out, semantic_type.index().min(SemanticType::IN_NETWORK) as u64);
    if semantic_type.index() >= SemanticType::IN_NETWORK {
        put_bytes(out, semantic_type.abbreviation().as_bytes());
    }
}

/// Reads what [`put_type`] wrote.
#[inline]
pub fn take_type(input: &mut &[u8]) -> Option<SemanticType> {
    match take_size(input)? {
        index @ ..SemanticType::IN_NETWORK => SemanticType::from_index(index),
        _ => SemanticType::new(take_str(input)?).ok(),
    }
}

//! Testing the next few bytes all at once.
//!
//! MetaMap's fields are a few bytes long and never the same length twice. A loop over one ends in a
//! mispredicted branch, and a call to `memchr` costs more than the search, so these compile to vector
//! instructions in place.

use wide::u8x16;

/// The first [`WIDTH`](Self::WIDTH) bytes of a slice, with line feeds in place of any that it lacks.
/// Each test gives a bit for each byte, the first one lowest.
#[derive(Clone, Copy)]
pub(crate) struct Ahead([u8x16; 2]);

impl Ahead {
    pub(crate) const WIDTH: usize = 32;

    #[inline(always)]
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let mut padded;
        let bytes = if bytes.len() >= Self::WIDTH {
            bytes
        } else {
            padded = [b'\n'; Self::WIDTH];
            padded[..bytes.len()].copy_from_slice(bytes);
            &padded
        };
        let (halves, _) = bytes.as_chunks();
        Self([u8x16::from_array(halves[0]), u8x16::from_array(halves[1])])
    }

    #[inline(always)]
    pub(crate) fn any_of<const N: usize>(self, needles: [u8; N]) -> u32 {
        self.test(|half| {
            needles.iter().fold(u8x16::splat(0), |hits, &byte| hits | half.simd_eq(u8x16::splat(byte)))
        })
    }

    #[inline(always)]
    pub(crate) fn ascii_alphanumeric(self) -> u32 {
        self.test(|half| within(half, b'0', b'9') | within(half | u8x16::splat(0x20), b'a', b'z'))
    }

    #[inline(always)]
    pub(crate) fn non_ascii(self) -> u32 {
        self.test(|half| half)
    }

    #[inline(always)]
    fn test(self, high_bits: impl Fn(u8x16) -> u8x16) -> u32 {
        high_bits(self.0[0]).to_bitmask() | high_bits(self.0[1]).to_bitmask() << 16
    }
}

#[inline(always)]
fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    bytes.max(u8x16::splat(low)).min(u8x16::splat(high)).simd_eq(bytes)
}

/// A pattern of up to 16 bytes, in which `#` is any digit and `?` any lower-case letter.
pub(crate) struct Shape<const N: usize> {
    low: [u8; 16],
    high: [u8; 16],
}

impl<const N: usize> Shape<N> {
    pub(crate) const fn new(pattern: &[u8; N]) -> Self {
        let mut low = [0; 16];
        let mut high = [u8::MAX; 16];
        let mut at = 0;
        while at < N {
            (low[at], high[at]) = match pattern[at] {
                b'#' => (b'0', b'9'),
                b'?' => (b'a', b'z'),
                byte => (byte, byte),
            };
            at += 1;
        }
        Self { low, high }
    }

    /// Whether `bytes` start with it. Near their end it may miss.
    #[inline(always)]
    pub(crate) fn starts(&self, bytes: &[u8]) -> bool {
        let fits = |bytes: u8x16| bytes.max(self.low.into()).min(self.high.into()).simd_eq(bytes).all();
        bytes.first_chunk().is_some_and(|&bytes| fits(u8x16::from_array(bytes)))
    }
}

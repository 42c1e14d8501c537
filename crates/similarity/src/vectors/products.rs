//! Dot products of 16-bit vectors, for a few words against many. Being whole numbers, they are the same on
//! every processor.

/// Context words that are compared at once, one in each lane of the vector registers.
pub(super) const LANES: usize = 16;
/// Words that share each load of the context.
pub(super) const ROWS: usize = 4;

/// Two neighbouring dimensions of a vector, the first in the low half.
pub(super) type Pair = i32;
pub(super) type Lanes = [i32; LANES];

pub(super) fn pair(first: i16, second: i16) -> Pair {
    i32::from(second) << 16 | i32::from(first as u16)
}

/// For one word, the highest product in each lane and the first group that gave it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Highest {
    pub products: Lanes,
    pub groups: Lanes,
}

/// `context` holds each pair of dimensions for each group of words. `masks` are 0 for the words to pass over.
pub(super) fn highest(rows: [&[Pair]; ROWS], context: &[Lanes], masks: &[Lanes]) -> [Highest; ROWS] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2, which is all that the function asks.
        #[expect(unsafe_code)]
        return unsafe { highest_with_avx2(rows, context, masks) };
    }
    highest_by(rows, context, masks, |group| plain_products(rows, group))
}

#[inline(always)]
fn highest_by(
    rows: [&[Pair]; ROWS],
    context: &[Lanes],
    masks: &[Lanes],
    products: impl Fn(&[Lanes]) -> [Lanes; ROWS],
) -> [Highest; ROWS] {
    let mut highest = [Highest::default(); ROWS];
    for (number, (group, mask)) in (0..).zip(context.chunks_exact(rows[0].len()).zip(masks)) {
        for (best, products) in highest.iter_mut().zip(products(group)) {
            for lane in 0..LANES {
                let product = products[lane] & mask[lane];
                best.groups[lane] = best.groups[lane].max(number * i32::from(product > best.products[lane]));
                best.products[lane] = best.products[lane].max(product);
            }
        }
    }
    highest
}

fn plain_products(rows: [&[Pair]; ROWS], group: &[Lanes]) -> [Lanes; ROWS] {
    let product = |a: Pair, b: Pair| i32::from(a as i16) * i32::from(b as i16) + (a >> 16) * (b >> 16);
    rows.map(|row| {
        let add = |sums: Lanes, (lanes, &pair): (&Lanes, &Pair)| {
            std::array::from_fn(|lane| sums[lane] + product(lanes[lane], pair))
        };
        group.iter().zip(row).fold([0; LANES], add)
    })
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn highest_with_avx2(rows: [&[Pair]; ROWS], context: &[Lanes], masks: &[Lanes]) -> [Highest; ROWS] {
    use std::arch::x86_64::{__m256i, _mm256_add_epi32, _mm256_madd_epi16, _mm256_set1_epi32};

    let [a, b, c, d] = rows;
    highest_by(rows, context, masks, |group| {
        let mut sums = [[_mm256_set1_epi32(0); 2]; ROWS];
        for ((((&lanes, &a), &b), &c), &d) in group.iter().zip(a).zip(b).zip(c).zip(d) {
            let halves: [__m256i; 2] = bytemuck::cast(lanes);
            let pairs = [a, b, c, d];
            for row in 0..ROWS {
                for half in 0..2 {
                    let products = _mm256_madd_epi16(halves[half], _mm256_set1_epi32(pairs[row]));
                    sums[row][half] = _mm256_add_epi32(sums[row][half], products);
                }
            }
        }
        bytemuck::cast(sums)
    })
}

#[test]
fn vector_instructions_agree_with_the_plain_loop() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = || std::array::from_fn(|_| pair(rng.i16(-5000..5000), rng.i16(-5000..5000)));
    let (words, context): ([Lanes; ROWS], [Lanes; 3 * LANES]) =
        (std::array::from_fn(|_| random()), std::array::from_fn(|_| random()));
    let rows = words.each_ref().map(|word| &word[..]);
    let masks = [[-1; LANES], [0; LANES], [-1; LANES]];
    let plain = highest_by(rows, &context, &masks, |group| plain_products(rows, group));
    assert_eq!(highest(rows, &context, &masks), plain);
}

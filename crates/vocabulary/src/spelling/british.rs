//! British spellings, turned into American ones.
//!
//! Names and text are respelt alike, so a rule that also catches another word does no harm unless the result
//! is a third word.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// Below this, "toe", "four" and "rise" would become other words.
const SHORTEST: usize = 5;

/// Replaced anywhere in a word.
#[rustfmt::skip]
const STEMS: [(&str, &str); 38] = [
    ("aec", "ec"), ("aed", "ed"), ("aem", "em"), ("aen", "en"), ("aes", "es"), ("aet", "et"), ("aev", "ev"),
    ("oedem", "edem"), ("oesoph", "esoph"), ("oestr", "estr"), ("foet", "fet"), ("rrhoe", "rrhe"),
    ("pnoe", "pne"), ("coel", "cel"), ("amoeb", "ameb"), ("homoeo", "homeo"), ("manoeuv", "maneuv"),
    ("tumour", "tumor"), ("colour", "color"), ("viour", "vior"), ("bour", "bor"), ("odour", "odor"),
    ("humour", "humor"), ("vapour", "vapor"), ("vour", "vor"), ("igour", "igor"),
    ("sulph", "sulf"), ("leuco", "leuko"), ("leucaem", "leukem"), ("isation", "ization"),
    ("aluminium", "aluminum"), ("mould", "mold"), ("ageing", "aging"), ("programme", "program"),
    ("defence", "defense"), ("licence", "license"), ("offence", "offense"), ("plough", "plow"),
];

/// Replaced at the end of a word that has lost its inflection.
const ENDINGS: [(&str, &str); 8] = [
    ("ise", "ize"),
    ("iser", "izer"),
    ("yse", "yze"),
    ("yser", "yzer"),
    ("tre", "ter"),
    ("bre", "ber"),
    ("euvre", "euver"),
    ("logue", "log"),
];

static STEM_FINDER: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::new(STEMS.map(|(british, _)| british)).expect("a few short patterns"));

/// The American spelling of a lemma, if it has another.
pub(super) fn respell(lemma: &str) -> Option<String> {
    if lemma.len() < SHORTEST {
        return (lemma == "grey").then(|| "gray".into());
    }
    let ending = ENDINGS.iter().find(|(british, _)| lemma.ends_with(british));
    if ending.is_none() && !STEM_FINDER.is_match(lemma) {
        return None;
    }
    let mut american = STEM_FINDER.replace_all(lemma, &STEMS.map(|(_, american)| american));
    if let Some((british, ending)) = ending
        && let Some(stem) = american.strip_suffix(british)
    {
        american = [stem, ending].concat();
    }
    Some(american)
}

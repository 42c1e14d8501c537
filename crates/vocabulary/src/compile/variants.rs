//! Other ways of writing a name that few sources list: "hypertensive", "breast cancer", "valproate".
//!
//! A variant counts only where no name has its key.

/// The ending of a noun and that of its adjective. The first that fits holds.
const ADJECTIVES: [(&str, &str); 12] = [
    ("tension", "tensive"),
    ("ulsion", "ulsive"),
    ("toxicity", "toxic"),
    ("embolism", "embolic"),
    ("rrhage", "rrhagic"),
    ("kinesia", "kinetic"),
    ("lepsy", "leptic"),
    ("pathy", "pathic"),
    ("trophy", "trophic"),
    ("osis", "otic"),
    ("itis", "itic"),
    ("ia", "ic"),
];

/// A shorter noun is too easily something else, such as a country.
const SHORTEST_NOUN: usize = 6;

/// Words that stand for each other before the head of a name.
const MODIFIERS: [[&str; 2]; 9] = [
    ["brain", "cerebral"],
    ["eye", "ocular"],
    ["heart", "cardiac"],
    ["kidney", "renal"],
    ["liver", "hepatic"],
    ["lung", "pulmonary"],
    ["prostate", "prostatic"],
    ["skin", "cutaneous"],
    ["stomach", "gastric"],
];

/// The head of a name, and what else writers call it.
const HEADS: [(&str, &[&str]); 4] = [
    ("neoplasm", &["cancer", "tumor", "carcinoma"]),
    ("disease", &["disorder"]),
    ("disorder", &["disease"]),
    ("hemorrhage", &["bleeding"]),
];

/// A drug that is listed as such a salt is mostly called by its first word.
const SALTS: [&str; 7] =
    ["besylate", "fumarate", "hydrobromide", "hydrochloride", "maleate", "mesylate", "tartrate"];

/// The variants of a name in its natural order.
pub(super) fn of(name: &str) -> Vec<String> {
    let mut variants = Vec::new();
    if let Some(("non" | "Non", rest)) = name.split_once('-') {
        variants.push(format!("non{}", rest.to_lowercase()));
    }
    let Some((start, head)) = name.rsplit_once(' ') else {
        variants.extend(adjective(name));
        return variants;
    };
    if name.contains(',') {
        return variants;
    }
    let singular = head.trim_suffix('s');
    let is_head = |word: &str| word.eq_ignore_ascii_case(singular);
    if let Some((_, others)) = HEADS.iter().find(|(usual, _)| is_head(usual)) {
        variants.extend(others.iter().map(|other| format!("{start} {other}")));
    } else if let Some(stem) = start.strip_suffix("ic").filter(|_| is_head("acid")) {
        variants.push(format!("{stem}ate"));
    } else if SALTS.into_iter().any(is_head) && !start.ends_with("ium") && !start.ends_with("yl") {
        variants.push(start.into());
    }

    let (first, rest) = name.split_once(' ').unwrap_or_default();
    if let Some(at) = MODIFIERS.as_flattened().iter().position(|word| word.eq_ignore_ascii_case(first)) {
        let other = MODIFIERS[at / 2][1 - at % 2];
        let with_other_heads: Vec<_> = variants
            .iter()
            .filter_map(|variant| variant.split_once(' '))
            .map(|(_, rest)| format!("{other} {rest}"))
            .collect();
        variants.push(format!("{other} {rest}"));
        variants.extend(with_other_heads);
    }
    variants
}

fn adjective(noun: &str) -> Option<String> {
    let is_word = noun.len() >= SHORTEST_NOUN && noun.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let (ending, other) = ADJECTIVES.iter().find(|(ending, _)| is_word && noun.ends_with(ending))?;
    Some([&noun[..noun.len() - ending.len()], other].concat())
}

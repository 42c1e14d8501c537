//! Semantic types from places in MeSH's tree, which is all that MeSH's own files say of a record's kind.

use sensemill_core::Result;

use crate::facts::{FactWriter, List};

/// Branches and the nearest type of the Semantic Network. The last that fits a tree number holds.
#[rustfmt::skip]
const BRANCHES: &[(&str, &str)] = &[
    ("A", "bpoc"), ("A01", "blor"), ("A10", "tisu"), ("A11", "cell"), ("A11.284", "celc"), ("A12", "bdsu"),
    ("A16", "emst"), ("A18", "anst"), ("A19", "anst"), ("A20", "anst"), ("A21", "anst"),
    ("B", "orgm"), ("B01", "euka"), ("B01.050", "anim"), ("B01.300", "fngs"), ("B01.650", "plnt"),
    ("B01.875", "plnt"), ("B02", "arch"), ("B03", "bact"), ("B04", "virs"),
    ("C", "dsyn"), ("C04", "neop"), ("C16.131", "cgab"), ("C23", "patf"), ("C23.300", "anab"),
    ("C23.888", "sosy"), ("C25", "inpo"), ("C26", "inpo"),
    ("D", "chem"), ("D01", "inch"), ("D01.268", "elii"), ("D02", "orch"), ("D03", "orch"), ("D04", "orch"),
    ("D06", "horm"), ("D08", "enzy"), ("D09", "orch"), ("D10", "orch"), ("D12", "aapp"), ("D13", "nnon"),
    ("D23", "bacs"), ("D25", "bodm"), ("D26", "phsu"), ("D27", "chvf"), ("D27.505", "phsu"),
    ("E", "topp"), ("E01", "diap"), ("E05", "resa"), ("E07", "medd"),
    ("F", "menp"), ("F01", "bhvr"), ("F03", "mobd"), ("F04", "ocac"),
    ("G", "phsf"), ("G01", "npop"), ("G02", "npop"), ("G03", "moft"), ("G04", "celf"), ("G05", "genf"),
    ("G16", "npop"), ("G17", "qnco"),
    ("H", "ocdi"), ("H02", "bmod"), ("I", "socb"), ("I02", "edac"), ("I03", "dora"), ("J", "mnob"),
    ("J02", "food"), ("K", "idcn"), ("L", "inpr"), ("M", "popg"), ("M01.060", "aggp"), ("M01.526", "prog"),
    ("N", "hlca"), ("N02.278", "hcro"), ("N03.540", "orgt"), ("V", "inpr"), ("Z", "geoa"),
];

/// Gives a concept the type of each of its places, or `otherwise` if it has none.
pub(super) fn add<'a>(
    id: &str,
    tree_numbers: impl Iterator<Item = &'a str>,
    otherwise: &str,
    out: &mut FactWriter<'_>,
) -> Result<()> {
    let type_of = |number: &str| BRANCHES.iter().rfind(|(branch, _)| number.starts_with(branch));
    let mut types = tree_numbers.filter_map(type_of).map(|&(_, name)| name).peekable();
    if types.peek().is_none() {
        return out.add(id, List::Types, otherwise);
    }
    types.try_for_each(|name| out.add(id, List::Types, name))
}

//! The organisms whose genes are most written about, and the words for each.

/// An organism.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Species {
    /// Its id in NCBI's taxonomy, as gene_info has it: `NCBITaxon:9606`.
    pub id: &'static str,
    /// Its common name.
    pub name: &'static str,
    /// The words, in lower case and with their plurals, that show a text to be about it.
    pub words: &'static [&'static str],
}

const fn species(id: &'static str, name: &'static str, words: &'static [&'static str]) -> Species {
    Species { id, name, words }
}

impl Species {
    /// Those that sensemill has words for, human first.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        species("NCBITaxon:9606", "human", &[
            "human", "humans", "sapiens", "patient", "patients", "man", "men", "woman", "women", "child",
            "children", "infants", "boy", "boys", "girl", "girls", "people", "volunteers", "participants",
        ]),
        species("NCBITaxon:10090", "mouse", &["mouse", "mice", "murine", "musculus"]),
        species("NCBITaxon:10116", "rat", &["rat", "rats", "rattus", "wistar", "dawley"]),
        species("NCBITaxon:7955", "zebrafish", &["zebrafish", "danio", "rerio"]),
        species("NCBITaxon:7227", "fruit fly", &["drosophila", "melanogaster", "fly", "flies"]),
        species("NCBITaxon:6239", "C. elegans", &["elegans", "caenorhabditis", "worm", "worms", "nematode"]),
        species("NCBITaxon:559292", "budding yeast", &["yeast", "saccharomyces", "cerevisiae"]),
        species("NCBITaxon:4896", "fission yeast", &["pombe", "schizosaccharomyces"]),
        species("NCBITaxon:3702", "Arabidopsis", &["arabidopsis", "thaliana"]),
        species("NCBITaxon:511145", "E. coli", &["coli", "escherichia"]),
        species("NCBITaxon:8355", "African clawed frog", &["xenopus", "laevis", "frog", "frogs"]),
        species("NCBITaxon:8364", "western clawed frog", &["silurana"]),
        species("NCBITaxon:9031", "chicken", &["chicken", "chickens", "chick", "chicks", "gallus"]),
        species("NCBITaxon:9913", "cattle", &["cattle", "bovine", "cow", "cows", "calves", "taurus"]),
        species("NCBITaxon:9823", "pig", &["pig", "pigs", "porcine", "swine", "piglets", "scrofa"]),
        species("NCBITaxon:9615", "dog", &["dog", "dogs", "canine"]),
        species("NCBITaxon:9685", "cat", &["cats", "feline"]),
        species("NCBITaxon:9986", "rabbit", &["rabbit", "rabbits"]),
        species("NCBITaxon:9940", "sheep", &["sheep", "ovine", "ewes", "lambs"]),
        species("NCBITaxon:9796", "horse", &["horse", "horses", "equine"]),
        species("NCBITaxon:9544", "rhesus macaque", &["rhesus", "macaque", "macaques", "mulatta"]),
        species("NCBITaxon:9598", "chimpanzee", &["chimpanzee", "chimpanzees"]),
        species("NCBITaxon:4577", "maize", &["maize", "zea"]),
        species("NCBITaxon:39947", "rice", &["rice", "oryza"]),
    ];

    /// The organism with this id.
    pub fn find(id: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|species| species.id == id)
    }

    /// The organism that a word names, in any case. It compares the word with every one listed.
    pub fn named_by(word: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|species| species.words.iter().any(|known| known.eq_ignore_ascii_case(word)))
    }
}

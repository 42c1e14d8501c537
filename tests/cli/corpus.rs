//! Small corpora whose truth is known, written as machine output of any era.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Era {
    /// ev/8, with no CUI.
    Mmtx,
    /// ev/9, with no header or positions.
    Y2005,
    /// ev/11.
    Y2009,
    /// ev/12.
    Y2012,
    /// ev/13.
    Y2015,
}

pub const ERAS: [Era; 5] = [Era::Mmtx, Era::Y2005, Era::Y2009, Era::Y2012, Era::Y2015];

/// Words with their senses, each a CUI and comma-separated types. No senses means unmapped.
#[derive(Clone, Debug)]
pub struct Item {
    pub text: String,
    pub senses: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Citation {
    pub id: String,
    pub sentences: Vec<Vec<Item>>,
}

impl Item {
    /// From `words=type,type/type`, where a slash parts rival senses.
    fn parse(item: &str) -> Self {
        let (text, senses) = item.split_once('=').unwrap_or((item, ""));
        let cui = |rival: usize| {
            format!("C{:07}", sensemill_core::stable_hash(format!("{text}{rival}").as_bytes()) % 10_000_000)
        };
        Self {
            text: text.into(),
            senses: senses
                .split_terminator('/')
                .enumerate()
                .map(|(n, types)| (cui(n), types.into()))
                .collect(),
        }
    }
}

impl Citation {
    /// One sentence, as items between bars: `obstructive=ftcn|stroke=dsyn|by|cold=dsyn/npop`.
    pub fn of(id: &str, sentence: &str) -> Self {
        Self { id: id.into(), sentences: vec![sentence.split('|').map(Item::parse).collect()] }
    }

    /// Its words have no inflection, and its only stop word is "the".
    pub fn random(random: &mut Rng, id: impl ToString, vocabulary: u64) -> Self {
        let types = ["dsyn", "ftcn", "topp", "orch,phsu", "strd", "euka", "zzzz", "aapp,yyyy,enzy"];
        let item = |random: &mut Rng| {
            let word = (vocabulary as f64).powf(random.f64()) as u64;
            let mut own = Rng::with_seed(word);
            let senses: Vec<_> =
                (0..[0, 1, 1, 1, 2, 3][own.usize(..6)]).map(|_| types[own.usize(..types.len())]).collect();
            match own.u8(..10) {
                0 => Item::parse("the"),
                1 if !senses.is_empty() => Item::parse(&format!("w{word} x{word}={}", senses.join("/"))),
                _ => Item::parse(&format!("w{word}={}", senses.join("/"))),
            }
        };
        let sentence = |random: &mut Rng| (0..random.usize(1..14)).map(|_| item(random)).collect();
        Self { id: id.to_string(), sentences: (0..random.usize(1..5)).map(|_| sentence(random)).collect() }
    }

    pub fn mmo(&self, era: Era) -> String {
        let header = "args('metamap -q',[machine_output-[]]).\naas([]).\nneg_list([]).\n";
        let mut out = String::from(if era > Era::Y2005 { header } else { "" });
        let mut offset = 140;
        // Only a MEDLINE record has a title.
        let section = if sensemill_core::Pmid::parse(&self.id).is_some() { "ti" } else { "tx" };
        let place = |start: usize, text: &str| {
            if era > Era::Y2005 { format!(",{start}/{},[]", text.len()) } else { String::new() }
        };
        for (number, sentence) in self.sentences.iter().enumerate() {
            let text = joined(sentence);
            writeln!(
                out,
                "utterance('{}.{section}.{}',\"{text}\"{}).",
                self.id,
                number + 1,
                place(offset, &text)
            )
            .unwrap();
            for phrase in sentence.chunks(3) {
                let (text, (units, maps)) = (joined(phrase), units_and_maps(phrase, offset, era));
                writeln!(
                    out,
                    "phrase('{text}',[{units}]{}).\ncandidates([]).\nmappings([{maps}]).",
                    place(offset, &text)
                )
                .unwrap();
                offset += text.len() + 1;
            }
            out.push_str("'EOU'.\n");
        }
        out
    }
}

fn joined(items: &[Item]) -> String {
    items.iter().map(|item| &*item.text).collect::<Vec<_>>().join(" ")
}

fn units_and_maps(phrase: &[Item], mut offset: usize, era: Era) -> (String, String) {
    let mut units = Vec::new();
    let mut maps = vec![Vec::<String>::new()];
    let mut position = 1;
    for Item { text, senses } in phrase {
        let tokens: Vec<_> =
            text.split([' ', '-']).map(|word| format!("'{}'", word.to_lowercase())).collect();
        let pieces = text.replace(' ', "','").replace('-', "',-,'");
        let words = tokens.join(",");
        let (kind, counted) = if text == "the" { ("det", 0) } else { ("mod", tokens.len()) };
        units.push(format!(
            "{kind}([lexmatch(['{text}']),inputmatch(['{pieces}']),tag(noun),tokens([{words}])])"
        ));
        let ev = |(cui, types): &(String, String)| {
            let id = if era == Era::Mmtx { String::new() } else { format!("'{cui}',") };
            let tail = format!(
                ",['MTH'],[{offset}/{}]{}",
                text.len(),
                ",0".repeat((era as usize).saturating_sub(2))
            );
            let tail = if era > Era::Y2005 { &tail } else { "" };
            let last = position + counted - 1;
            format!(
                "ev(-900,{id}'{text}','{cui}',[{words}],[{types}],[[[{position},{last}],[1,{counted}],0]],no,no{tail})"
            )
        };
        if !senses.is_empty() {
            maps = maps
                .iter()
                .flat_map(|map| senses.iter().map(|sense| [&map[..], &[ev(sense)]].concat()))
                .collect();
        }
        (position, offset) = (position + counted, offset + text.len() + 1);
    }
    let maps: Vec<_> = maps
        .iter()
        .filter(|map| !map.is_empty())
        .map(|map| format!("map(-900,[{}])", map.join(",")))
        .collect();
    (units.join(","), maps.join(","))
}

/// Random citations with these PMIDs.
pub fn citations(seed: u64, pmids: impl IntoIterator<Item = u32>) -> Vec<Citation> {
    let mut random = Rng::with_seed(seed);
    pmids.into_iter().map(|pmid| Citation::random(&mut random, pmid, 500)).collect()
}

pub fn mmo(citations: &[Citation], era: Era) -> String {
    citations.iter().map(|citation| citation.mmo(era)).collect()
}

/// A shard of random citations with these PMIDs.
pub fn shard(seed: u64, pmids: impl IntoIterator<Item = u32>) -> String {
    mmo(&citations(seed, pmids), Era::Y2012)
}

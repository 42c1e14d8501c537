//! RRF folders and tables in, concepts out.

use std::fs;
use std::io::Write;
use std::path::Path;

use sensemill_core::Result;
use sensemill_disk::Workspace;
use sensemill_vocabulary::{Filters, KeyHash, Relation, Vocabulary, index};
use tempfile::TempDir;

const NAMES: &str = "\
C1|ENG|S|L1|PF|S1|Y|A1||||MSH|ET|D1|Cold|0|N||
C1|ENG|P|L2|PF|S2|Y|A2||||MSH|MH|D1|The \"Common\" Cold|0|N||
C1|FRE|P|L3|PF|S3|Y|A3||||MSHFRE|MH|D1|Rhume|3|N||
C1|ENG|S|L4|PF|S4|Y|A4||||NCI|SY|D1|Coryza|0|O||
C2|ENG|P|L1|PF|S1|Y|A5||||NCI|PT|D2|colds|0|N||
C3|FRE|P|L5|PF|S5|Y|A6||||MSHFRE|MH|D3|Froid|3|N||
";
const TYPES: &str = "C1|T047|B2|Disease or Syndrome|AT1||\nC2|T070|B2|Natural|AT2||\nC2|T184|A2|Sign|AT3||\n";
const DEFINITIONS: &str = "C1|A2|AT4||MSH|A viral infection.|N||\nC1|A3|AT5||MSHFRE|Une infection.|N||\n";
const RELATIONS: &str = "\
C1||CUI|PAR|C2||CUI||R1||MSH|MSH|||N||
C1||CUI|PAR|C2||CUI||R2||NCI|NCI|||N||
C1||CUI|SY|C1||CUI||R3||MSH|MSH|||N||
C2||CUI|CHD|C1||CUI||R4||MSH|MSH|||N||
C2||CUI|RO|C3||CUI||R5||MSH|MSH|||N||
";

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
    folder
}

fn release() -> TempDir {
    folder_of(&[
        ("MRCONSO.RRF", NAMES),
        ("MRSTY.RRF", TYPES),
        ("MRDEF.RRF", DEFINITIONS),
        ("MRREL.RRF", RELATIONS),
    ])
}

fn compiled(folder: &Path, filters: Filters) -> Result<Vocabulary> {
    index(&[folder], &folder.join("out"), &filters, &Workspace::new(folder, 1 << 30))?;
    Vocabulary::open(&folder.join("out"))
}

fn table(content: &str) -> Result<Vocabulary> {
    Vocabulary::open(&folder_of(&[("table", content)]).path().join("table"))
}

fn describe(vocabulary: &Vocabulary, cui: &str) -> String {
    let concept = vocabulary.concept(cui).unwrap().unwrap();
    let (names, definitions): (Vec<_>, Vec<_>) = (concept.names().collect(), concept.definitions().collect());
    format!(
        "{} {:?} {} {}",
        concept.name,
        concept.types().collect::<Vec<_>>(),
        names.join("/"),
        definitions.join("/")
    )
}

#[test]
fn english_unsuppressed_rows_are_kept_by_default() -> Result<()> {
    let folder = release();
    let vocabulary = compiled(folder.path(), Filters::default())?;
    assert_eq!(vocabulary.summary(), Vocabulary::open(folder.path())?.summary());
    assert_eq!(vocabulary.summary().sources, ["MSH", "NCI"]);
    assert_eq!(
        describe(&vocabulary, "C1"),
        r#"The "Common" Cold [dsyn] Cold/The "Common" Cold A viral infection."#
    );
    assert!(vocabulary.concept("C3")?.is_none());
    assert_eq!(vocabulary.concept("C1")?.unwrap().related().collect::<Vec<_>>(), [(Relation::Parent, "C2")]);
    assert_eq!(vocabulary.concept("C2")?.unwrap().children().collect::<Vec<_>>(), ["C1"]);
    let mut ambiguous = Vec::new();
    vocabulary.for_each_ambiguous_name(|name, cuis| {
        ambiguous.push(format!("{name} {cuis:?}"));
        Ok(())
    })?;
    assert_eq!(ambiguous, [r#"cold ["C1", "C2"]"#]);
    Ok(())
}

#[test]
fn filters_choose_languages_sources_and_suppressed_rows() -> Result<()> {
    let folder = release();
    let usual = Filters::default;
    let french = compiled(folder.path(), Filters { languages: vec!["fre".into()], ..usual() })?;
    assert_eq!(describe(&french, "C1"), "Rhume [dsyn] Rhume Une infection.");
    let nci = compiled(folder.path(), Filters { sources: vec!["NCI".into()], suppressed: true, ..usual() })?;
    assert_eq!(describe(&nci, "C1"), "Coryza [dsyn] Coryza ");
    assert_ne!(french.hash(), nci.hash());
    let open = compiled(folder.path(), Filters { excluded_sources: vec!["NCI".into()], ..usual() })?;
    assert_eq!(open.summary().sources, ["MSH"]);
    let error = compiled(folder.path(), Filters { sources: vec!["MESH".into()], ..usual() }).unwrap_err();
    assert!(error.to_string().ends_with("no row has the source MESH; the file has MSH, MSHFRE, NCI"));
    Ok(())
}

#[test]
fn a_file_may_come_in_compressed_parts() -> Result<()> {
    let folder = release();
    let whole = Vocabulary::open(folder.path())?;
    fs::remove_file(folder.path().join("MRCONSO.RRF")).unwrap();
    for (name, part) in [("MRCONSO.RRF.aa.gz", &NAMES[..70]), ("MRCONSO.RRF.ab.gz", &NAMES[70..])] {
        let file = fs::File::create(folder.path().join(name)).unwrap();
        flate2::write::GzEncoder::new(file, Default::default()).write_all(part.as_bytes()).unwrap();
    }
    assert_eq!(Vocabulary::open(folder.path())?.hash(), whole.hash());
    fs::remove_file(folder.path().join("MRCONSO.RRF.aa.gz")).unwrap();
    assert!(
        Vocabulary::open(folder.path()).unwrap_err().to_string().contains("part before this one is missing")
    );
    Ok(())
}

#[test]
fn a_bad_row_is_named_and_leaves_no_file() {
    let folder = folder_of(&[("MRCONSO.RRF", &NAMES[..80]), ("MRSTY.RRF", TYPES)]);
    let error = compiled(folder.path(), Filters::default()).unwrap_err().to_string();
    assert!(error.contains("MRCONSO.RRF:2: expected a CUI and 18 fields"), "{error}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn the_bytes_depend_on_neither_row_order_nor_threads_nor_memory() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut rows: Vec<_> = (0..120_000)
        .map(|_| [(); 3].map(|()| random.u32(..20_000)))
        .map(|[cui, a, b]| format!("C{cui}|ENG|P|L|PF|S|Y|A||||MSH|MH|D|w{} w{a} w{b}|0|N||\n", a % 9))
        .collect();
    let mut compile = |threads: usize, memory| {
        random.shuffle(&mut rows);
        let folder = folder_of(&[("MRCONSO.RRF", &rows.concat()), ("MRSTY.RRF", TYPES)]);
        let space = Workspace::new(folder.path(), memory);
        let out = folder.path().join("out");
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| index(&[folder.path()], &out, &Filters::default(), &space)).unwrap();
        (fs::read(out).unwrap(), space.spilt())
    };
    let tight = compile(1, 8 << 20);
    let roomy = compile(3, 1 << 30);
    assert!(tight.0 == roomy.0 && tight.1 > 0 && roomy.1 == 0);
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() -> Result<()> {
    let clean = table(
        "concept,name,type,definition\nA,Cold,aapp;Gadget,\"Wet, and\nred\"\nA,Chill,,\nB,Flu,dsyn,\n",
    )?;
    assert_eq!(describe(&clean, "A"), "Cold [Gadget, aapp] Chill/Cold Wet, and\nred");
    for saved in [
        "\u{FEFF}My terms\r\n\r\nName;Semantic Type;CUI;Notes;Def\r\nCold;T116|Gadget;A;x;\"Wet, and\r\nred\"\r\n;;;;\r\n\
         Chill ;;A\r\nFlu;T047;B",
        "A\tCold\tAmino Acid, Peptide, or Protein\t\"Wet, and\nred\"\nA\tChill\tGadget\nB\tFlu\tDSYN\n",
    ] {
        assert_eq!(table(saved)?.hash(), clean.hash());
    }
    Ok(())
}

#[test]
fn a_table_that_could_be_misread_is_refused() {
    for (rows, message) in [
        ("A,Pain, abdominal,sosy,Hurts\n", "table:2: more fields than the header"),
        ("A,Cold,dsyn,\"Wet\nB,Flu,dsyn,\n", "table:2: a quotation mark is never closed"),
        (
            &format!("A,Cold,dsyn,\"Wet{}", "\nB,Flu,dsyn,".repeat(100_000)),
            "table:2: the row is longer than 1 MiB",
        ),
        ("A,Cold,dsyn,\n,Flu,dsyn,\n", "table:3: the row has no concept"),
        ("", "holds no name"),
    ] {
        let error = table(&format!("concept,name,type,definition\n{rows}")).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(table("Some text.\n").unwrap_err().to_string().contains("not a vocabulary"));
}

#[test]
fn a_changed_byte_gives_an_error_and_never_another_answer() -> Result<()> {
    let folder = release();
    compiled(folder.path(), Filters::default())?;
    let path = folder.path().join("changed");
    let bytes = fs::read(folder.path().join("out")).unwrap();
    for at in 0..bytes.len() {
        fs::write(&path, [&bytes[..at], &[bytes[at] ^ 1], &bytes[at + 1..]].concat()).unwrap();
        let read = Vocabulary::open(&path).and_then(|vocabulary| {
            vocabulary.for_each_concept(|_| Ok(()))?;
            vocabulary.concept("MESH:D1")?;
            vocabulary.prospect(KeyHash::of("cold"))?;
            vocabulary.for_each_ambiguous_name(|_, _| Ok(()))
        });
        assert!(read.is_err(), "byte {at}");
    }
    Ok(())
}

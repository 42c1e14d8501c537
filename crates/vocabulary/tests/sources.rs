//! Each publisher's format in, concepts out, and several sources as one.

use std::fs;

use sensemill_core::Result;
use sensemill_disk::Workspace;
use sensemill_vocabulary::{Filters, NameKind, Species, Vocabulary, index};

const GENE_INFO: &str = "\
#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tchromosome\tmap_location\tdescription\ttype_of_gene\t\
Symbol_from_nomenclature_authority\tFull_name_from_nomenclature_authority\tNomenclature_status\t\
Other_designations\tModification_date\tFeature_type
9606\t7157\tTP53\t-\tLFS1|P53\tHGNC:HGNC:11998|Ensembl:ENSG01\t17\t-\ttumor protein p53\tprotein-coding\tTP53\t\
tumor protein p53\tO\tantigen \"NY\"\t20260101\t-
10090\t22059\tTrp53\t-\tp53\tMGI:MGI:98834\t11\t-\tuncharacterized protein\tprotein-coding\t-\t-\t-\t-\t20260101\t-
4\t9\tabc\t-\t-\t-\t1\t-\t-\tunknown\t-\t-\t-\t-\t20260101\t-
9606\t192343\tNEWENTRY\t-\t-\t-\t-\t-\tRecord to support submission\tother\t-\t-\t-\t-\t20260101\t-
";

const HGNC: &str = "\
hgnc_id\tsymbol\tname\tstatus\talias_symbol\tprev_name\tentrez_id
HGNC:11998\tTP53\ttumor protein p53\tApproved\t\"p53|BCC7\"\tLi-Fraumeni gene\t7157
HGNC:1\tOLD~withdrawn\tentry withdrawn\tEntry Withdrawn\t\t\t
";

const DESCRIPTORS: &str = r#"<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset.dtd">
<DescriptorRecordSet LanguageCode = "eng">
<DescriptorRecord DescriptorClass = "1">
 <DescriptorUI>D001249</DescriptorUI><DescriptorName><String>Asthma</String></DescriptorName>
 <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo><DescriptorUI>D018927</DescriptorUI>
  <DescriptorName><String>Anti-Asthmatic Agents</String></DescriptorName>
 </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList>
 <TreeNumberList><TreeNumber>C08.127.108</TreeNumber></TreeNumberList>
 <ConceptList>
  <Concept PreferredConceptYN="Y"><ScopeNote>Wheezing &amp; cough.
   </ScopeNote><TermList><Term><String>Asthma</String></Term><Term><String>Bronchial Asthma</String></Term></TermList></Concept>
  <Concept PreferredConceptYN="N"><ScopeNote>Narrower.</ScopeNote><TermList><Term><String>Night Asthma</String></Term></TermList></Concept>
 </ConceptList>
</DescriptorRecord>
<DescriptorRecord DescriptorClass = "1">
 <DescriptorUI>D001982</DescriptorUI><DescriptorName><String>Bronchial Diseases</String></DescriptorName>
 <TreeNumberList><TreeNumber>C08.127</TreeNumber><TreeNumber>C23.888.1</TreeNumber></TreeNumberList>
</DescriptorRecord>
</DescriptorRecordSet>
"#;

const SUPPLEMENT: &str = r#"<SupplementalRecordSet><SupplementalRecord SCRClass = "3">
 <SupplementalRecordUI>C000001</SupplementalRecordUI><SupplementalRecordName><String>Rare Wheeze</String></SupplementalRecordName>
 <Note>a note</Note><HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D001249</DescriptorUI>
 <DescriptorName><String>Asthma</String></DescriptorName></DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
</SupplementalRecord></SupplementalRecordSet>"#;

const DISEASES: &str = r#"format-version: 1.2
ontology: doid

[Term]
id: DOID:1
name: asthma {source="x"} ! a comment
alt_id: DOID:9
def: "A \"bronchial\" disease\, of sorts." [url:http\://example.org]
synonym: "wheezing illness" EXACT []
synonym: "RAD" RELATED abbreviation []
synonym: "CC(=O)O" RELATED SMILES []
xref: MESH:D001249
xref: MESH:D001982
xref: UMLS_CUI:C0004096
is_a: DOID:2 ! airway disease

[Term]
id: DOID:2
name: airway disease
xref: MESH:D001249

[Term]
id: DOID:3
name: old asthma
is_obsolete: true

[Typedef]
id: part_of
name: part of
"#;

const PHENOTYPES: &str = "\
[Term]\nid: HP:1\nname: Asthma\nxref: UMLS:C0004096\n
[Term]\nid: HP:2\nname: Cough\nxref: UMLS:C0004096\n";

fn compile_with(sources: &[&str], filters: &Filters) -> Result<(Vocabulary, Vec<u8>)> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> =
        (0..sources.len()).map(|number| folder.path().join(format!("source{number}"))).collect();
    for (path, content) in paths.iter().zip(sources) {
        if content.contains("|ENG|") {
            fs::create_dir(path).unwrap();
            fs::write(path.join("MRCONSO.RRF"), content).unwrap();
            fs::write(path.join("MRSTY.RRF"), "").unwrap();
        } else {
            fs::write(path, content).unwrap();
        }
    }
    let out = folder.path().join("out");
    index(&paths, &out, filters, &Workspace::new(folder.path(), 1 << 30))?;
    Ok((Vocabulary::open(&out)?, fs::read(out).unwrap()))
}

fn compile(sources: &[&str]) -> Vocabulary {
    compile_with(sources, &Filters::default()).unwrap().0
}

/// Id, name, types | names | definitions | parents | other ids.
fn describe(vocabulary: &Vocabulary, id: &str) -> String {
    let concept = vocabulary.concept(id).unwrap().unwrap();
    let list = |items: &mut dyn Iterator<Item = &str>| items.collect::<Vec<_>>().join(", ");
    let names: Vec<_> = concept.names_with_kinds().map(|(name, kind)| format!("{name} {kind:?}")).collect();
    format!(
        "{} {} {:?} | {} | {} | {} | {}",
        concept.cui,
        concept.name,
        concept.types().collect::<Vec<_>>(),
        names.join(", "),
        list(&mut concept.definitions()),
        list(&mut concept.parents()),
        list(&mut concept.other_ids())
    )
}

fn main_id(vocabulary: &Vocabulary, id: &str) -> String {
    vocabulary.concept(id).unwrap().unwrap().cui.into()
}

#[test]
fn a_gene_keeps_its_species_and_the_kinds_of_its_names() -> Result<()> {
    let genes = compile(&[GENE_INFO]);
    assert_eq!(genes.summary().concepts, 3);
    assert_eq!(
        describe(&genes, "HGNC:11998"),
        "NCBIGene:7157 TP53 [human gene] | LFS1 Alias, P53 Alias, TP53 Symbol, antigen \"NY\" Loose, \
         tumor protein p53 Preferred |  |  | Ensembl:ENSG01, HGNC:11998"
    );
    assert_eq!(
        describe(&genes, "MGI:98834"),
        "NCBIGene:22059 Trp53 [mouse gene] | Trp53 Symbol, p53 Alias |  |  | MGI:98834"
    );
    assert_eq!(describe(&genes, "NCBIGene:9"), "NCBIGene:9 abc [gngm] | abc Symbol |  |  | ");
    let species = genes.concept("NCBIGene:22059")?.unwrap().species();
    assert_eq!(species, Species::named_by("Mice").map(|species| species.id));
    assert_eq!(genes.name_kind("Tp-53", "NCBIGene:7157")?, Some(NameKind::Symbol));
    assert_eq!(genes.name_kind("Tp-53", "NCBIGene:22059")?, None);
    assert_eq!(compile(&[GENE_INFO.split_once('\n').unwrap().1]).hash(), genes.hash());
    Ok(())
}

#[test]
fn hgnc_and_gene_info_give_one_gene() {
    let custom = "HGNC ID\tApproved symbol\tApproved name\tAlias symbols\tPrevious name\tNCBI Gene ID\n\
                  HGNC:11998\tTP53\ttumor protein p53\tp53, BCC7\t\"Li-Fraumeni gene\"\t7157\n";
    assert_eq!(compile(&[custom]).details_hash(), compile(&[HGNC]).details_hash());
    let both = compile(&[HGNC, GENE_INFO]);
    assert_eq!(both.summary().concepts, 3);
    let gene = describe(&both, "HGNC:11998");
    assert!(
        gene.starts_with("NCBIGene:7157 TP53 [human gene] | BCC7 Alias, LFS1 Alias, Li-Fraumeni gene Loose"),
        "{gene}"
    );
}

#[test]
fn mesh_gives_types_and_parents_by_its_tree() {
    let mesh = compile(&[DESCRIPTORS, SUPPLEMENT]);
    assert_eq!(mesh.summary().concepts, 3);
    assert_eq!(
        describe(&mesh, "MESH:D001249"),
        "MESH:D001249 Asthma [dsyn] | Asthma Preferred, Bronchial Asthma Exact, Night Asthma Loose | \
         Wheezing & cough. | MESH:D001982 | "
    );
    assert!(describe(&mesh, "MESH:D001982").contains("[dsyn, sosy]"));
    assert_eq!(
        describe(&mesh, "MESH:C000001"),
        "MESH:C000001 Rare Wheeze [dsyn] | Rare Wheeze Preferred | a note | MESH:D001249 | "
    );
}

#[test]
fn obo_is_read_with_its_escapes_and_without_what_is_obsolete() {
    let diseases = compile(&[DISEASES]);
    assert_eq!((diseases.summary().concepts, &diseases.summary().sources[..]), (2, &["OBO doid".into()][..]));
    assert_eq!(
        describe(&diseases, "DOID:9"),
        "DOID:1 asthma [dsyn] | RAD Loose, asthma Preferred, wheezing illness Exact | \
         A \"bronchial\" disease, of sorts. | DOID:2 | DOID:9"
    );
    assert_eq!(compile(&[&DISEASES.replace('\n', "\r\n")]).hash(), diseases.hash());
}

#[test]
fn an_ontology_has_its_top_classes_as_types() {
    let term = |id: &str, parent: &str| format!("[Term]\nid: X:{id}\nname: {id}\nis_a: X:{parent}\n");
    let mut terms = "default-namespace: things\n".to_owned() + &term("root", "none") + &term("all", "root");
    for class in ["eye", "ear", "nose"] {
        terms += &term(class, "all");
        terms.extend((0..12).map(|number| term(&format!("{class}{number}"), class)));
    }
    terms += &(term("egg", "hen") + &term("hen", "egg"));
    let ontology = compile(&[&terms]);
    for (id, types) in [("X:ear7", "[ear]"), ("X:eye", "[eye]"), ("X:all", "[things]"), ("X:hen", "[things]")]
    {
        assert!(describe(&ontology, id).contains(types), "{id}");
    }
}

#[test]
fn tables_of_ctd_medcat_and_scispacy_are_read() {
    let licence = "# The Comparative Toxicogenomics Database, by id, and name\n#\n".repeat(14);
    let diseases = licence
        + "# Fields:\n# DiseaseName,DiseaseID,AltDiseaseIDs,Definition,ParentIDs,TreeNumbers,ParentTreeNumbers,Synonyms\n#\n\
           Lung Neoplasms,MESH:D008175,DO:DOID:1324,\"Tumors, of the lung.\",MESH:D008171|MESH:D012142,C04.588|C08.381,,\
           Lung Cancer|Pulmonary Neoplasm\n";
    let chemicals = "# ChemicalName\tChemicalID\tCasRN\tMESHSynonyms\tCTDCuratedSynonyms\n\"5\" acid\tC534883\t\tone\ttwo\n";
    let genes =
        "# GeneSymbol\tGeneName\tGeneID\tAltGeneIDs\tSynonyms\nA2M\talpha-2-macroglobulin\t2\t232345\tA2MD\n";
    let medcat = "cui,name,ontologies,name_status,type_ids,description\nK1,flu|grippe,,A,T047|T184,Bad.\nK1,influenza,,P,,\n";
    let scispacy = r#"{"concept_id": "D005334", "canonical_name": "Fever", "aliases": ["Pyrexia"], "types": ["T184"], "definition": null}"#;
    let all = compile(&[&diseases, chemicals, genes, medcat, scispacy]);
    assert_eq!(all.summary().concepts, 5);
    for expected in [
        "MESH:D008175 Lung Neoplasms [dsyn, neop] | Lung Cancer Exact, Lung Neoplasms Preferred, Pulmonary Neoplasm Exact | \
         Tumors, of the lung. | MESH:D008171, MESH:D012142 | ",
        "MESH:C534883 \"5\" acid [chem] | \"5\" acid Preferred, one Exact, two Exact |  |  | ",
        "NCBIGene:2 A2M [gngm] | A2M Symbol, A2MD Alias, alpha-2-macroglobulin Preferred |  |  | ",
        "K1 influenza [dsyn, sosy] | flu Exact, grippe Exact, influenza Preferred | Bad. |  | ",
        "MESH:D005334 Fever [sosy] | Fever Preferred, Pyrexia Exact |  |  | ",
    ] {
        assert_eq!(describe(&all, expected.split(' ').next().unwrap()), expected);
    }
}

#[test]
fn a_table_needs_no_types_and_may_have_parents() -> Result<()> {
    let table = compile(&["concept,name,parent\nmesh:D003139,Cold,B;C\nB,Illness,\n"]);
    assert_eq!(
        describe(&table, "MESH:D003139"),
        "mesh:D003139 Cold [] | Cold Preferred |  | B, C | MESH:D003139"
    );
    assert_eq!(table.concept("B")?.unwrap().children().collect::<Vec<_>>(), ["mesh:D003139"]);
    Ok(())
}

#[test]
fn sources_make_one_concept_whatever_their_order() -> Result<()> {
    let mut sources = [DESCRIPTORS, DISEASES, PHENOTYPES, SUPPLEMENT, HGNC, GENE_INFO];
    let (all, bytes) = compile_with(&sources, &Filters::default())?;
    assert_eq!(all.readings("asthma")?.iter().filter(|reading| reading.cui != "MESH:D001249").count(), 0);
    let asthma = describe(&all, "HP:1");
    assert!(asthma.starts_with("MESH:D001249 Asthma [dsyn, fndg]"), "{asthma}");
    assert!(asthma.ends_with("| DOID:2, MESH:D001982 | DOID:1, DOID:9, HP:1"), "{asthma}");
    assert_eq!(all.concept("DOID:2")?.unwrap().children().collect::<Vec<_>>(), ["MESH:D001249"]);
    // These point at the same ids, under other names.
    for id in ["DOID:2", "HP:2", "MESH:D001982"] {
        assert_eq!(main_id(&all, id), id);
    }
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..4 {
        random.shuffle(&mut sources);
        assert!(compile_with(&sources, &Filters::default())?.1 == bytes);
    }
    Ok(())
}

#[test]
fn loose_cross_references_do_not_chain() {
    let a = "[Term]\nid: A:1\nname: cold\nsynonym: \"chill\" EXACT []\nxref: B:1\n";
    let b = "[Term]\nid: B:1\nname: chill\nsynonym: \"shiver\" EXACT []\nxref: C:1\n";
    let c = "[Term]\nid: C:1\nname: shiver\n";
    let all = compile(&[a, b, c]);
    assert_eq!(["B:1", "C:1"].map(|id| main_id(&all, id)), ["A:1", "C:1"]);

    // A declaration needs no name in common, unless it is made of two concepts of one source.
    let declares = |ids: &[&str]| {
        let links: String =
            ids.iter().map(|id| format!("xref: {id} {{source=\"MONDO:equivalentTo\"}}\n")).collect();
        compile(&[&format!("[Term]\nid: MONDO:1\nname: wheeze\n{links}"), DESCRIPTORS]).summary().concepts
    };
    assert_eq!(declares(&["MESH:D001249"]), 2);
    assert_eq!(declares(&["MESH:D001249", "MESH:D001982"]), 3);
}

#[test]
fn umls_is_tied_to_mesh_and_has_a_view_for_nlp() -> Result<()> {
    let umls = "C0004096|ENG|P|L|PF|S|Y|A||||MSH|MH|D001249|Asthma|0|N|2304|\n\
                C0004096|ENG|S|L|PF|S|Y|A||||MSH|PM|D001249|Asthmas|0|N||\n\
                C0000002|ENG|P|L|PF|S|Y|A||||MSH|PEP|D001249|Night Asthma|0|N|4096|\n\
                C0000003|ENG|P|L|PF|S|Y|A||||NCI|PT|C1|Wheeze|0|N|256|\n";
    let alone = compile(&[umls]);
    assert_eq!(main_id(&alone, "MESH:D001249"), "C0004096");
    let mesh_ids = |id| alone.concept(id).unwrap().unwrap().mesh_ids().collect::<Vec<_>>();
    assert_eq!(
        ["C0004096", "C0000002", "C0000003"].map(mesh_ids),
        [&["MESH:D001249"][..], &["MESH:D001249"], &[]]
    );
    let joined = compile(&[DESCRIPTORS, umls, PHENOTYPES]);
    assert_eq!(
        ["MESH:D001249", "HP:1", "C0000002"].map(|id| main_id(&joined, id)),
        ["C0004096", "C0004096", "C0000002"]
    );

    let view = Filters { nlp_view: true, ..Filters::default() };
    let summary = compile_with(&[umls], &view)?.0.summary().clone();
    assert_eq!((summary.concepts, summary.names), (2, 2));
    let error = compile_with(&[&umls.replace("2304", "").replace("256", "")], &view).unwrap_err();
    assert!(error.to_string().contains("CVF"), "{error}");
    Ok(())
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (source, message) in [
        ("concept,type\nA,dsyn\n", "source0: not a vocabulary: the table has no column for the name"),
        ("name;definition\nCold;Wet\n", "no column for the concept"),
        (&DESCRIPTORS[..DESCRIPTORS.find(" <TreeNumberList>").unwrap()], "source0:9: the file is cut short"),
        (&DESCRIPTORS.replace("&amp;", "&nbsp;"), "source0:11: "),
        (&GENE_INFO[..GENE_INFO.len() - 40], "source0:5: expected a tax_id"),
        ("[Term]\nid: A:1\nname: a\ndef: \"open []\n", "source0:4: a quotation mark is never closed"),
        ("[Term]\nid: A:1\nname: a\n[Term]\nname: b\n", "source0:4: the term has no id"),
        ("{\"concept_id\": \"A\", \"aliases\": [\"a\"]}\n{\"concept_id\"", "source0:2: "),
        ("# ChemicalName\tChemicalID\tDiseaseName\tDiseaseID\nx\tD1\ty\tD2\n", "not a vocabulary"),
    ] {
        let error = compile_with(&[source], &Filters::default()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_mangled_source_compiles_or_is_refused_by_name() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..300 {
        let source = random.choice([GENE_INFO, HGNC, DESCRIPTORS, SUPPLEMENT, DISEASES]).unwrap();
        let mut characters: Vec<_> = source.chars().collect();
        for _ in 0..random.usize(1..6) {
            let start = random.usize(..characters.len());
            let end = characters.len().min(start + random.usize(..8));
            characters
                .splice(start..end, random.choice("\t\n\"\\:|<>&[{!βİ\u{AD}".chars().collect::<Vec<_>>()));
        }
        if let Err(error) = compile_with(&[&String::from_iter(characters), PHENOTYPES], &Filters::default()) {
            assert!(error.to_string().contains("source0"), "{error}");
        }
    }
}

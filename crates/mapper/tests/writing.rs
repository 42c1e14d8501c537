//! Ordinary biomedical writing: short forms, spellings, signs and boundaries.

use sensemill_core::Document;
use sensemill_mapper::{Mapper, Mention};
use sensemill_vocabulary::Vocabulary;

/// Each name is a concept of its own.
fn mapped(names: &[&str], text: &str, mentions: &[Mention]) -> Document {
    let rows: String = names.iter().map(|name| format!("{name}\t{name}\tchem\n")).collect();
    let table = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&table, rows).unwrap();
    let mut document = Document::default();
    document.push_text(text);
    Mapper::new(Some(&Vocabulary::open(table.path()).unwrap())).map(&mut document, &[], mentions).unwrap();
    document
}

fn describe(document: &Document) -> String {
    let spans = document.spans().iter().map(|span| {
        let written = &document.text()[document.place(span)];
        let senses = document.senses(span).map(|sense| sense.cui).collect::<Vec<_>>().join("/");
        let mark = if span.is_defined_short_form { ":=" } else { "=" };
        if written == senses { senses } else { format!("{written}{mark}{senses}") }
    });
    spans.collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn check(names: &[&str], text: &str, expected: &str) {
    assert_eq!(describe(&mapped(names, text, &[])), expected, "{text}");
}

#[test]
fn a_short_form_is_defined_in_any_usual_shape() {
    for definition in [
        "a heart rate (HR)-based score",
        "heart rate(HR)",
        "heart rate [HR]",
        "heart rate (“HR”)",
        "heart rate (HR; n = 4)",
        "heart rate (n = 4; HR)",
        "heart rate (hereafter referred to as HR)",
        "one sign (heart rate, HR)",
        "heart rate, or HR, as a sign",
        "HR (heart rate)",
        "a sign (HR, heart rate)",
        "Key: HR: heart rate",
        "HR = heart rate; BP = blood pressure",
        "BP, blood pressure; HR, heart rate",
        "HR - heart rate\nBP - blood pressure",
    ] {
        let spans = describe(&mapped(&["heart rate", "HR"], &format!("{definition}. Both HRs fell."), &[]));
        assert!(
            spans.contains("HR:=heart rate") && spans.ends_with("HRs:=heart rate"),
            "{definition}: {spans}"
        );
    }
}

#[test]
fn a_short_form_has_many_looks() {
    for (long, short, later) in [
        ("prostaglandin E2", "PG E2", "PGE2"),
        ("wild type", "wt", "wt"),
        ("intravenous", "i.v.", "i.v."),
        ("3,4-diaminopyridine", "DAP", "DAP"),
        ("tidal volume", "V(T)", "V(T)"),
        ("thyroxine", "T4", "T-4"),
        ("type 2 diabetes mellitus", "DM2", "DM2"),
        ("Helicobacter pylori", "H. pylori", "H. pylori"),
    ] {
        let text = format!("We saw {long} ({short}) and then {later} again");
        check(&[long, short], &text, &format!("{long}; {short}:={long}; {later}:={long}"));
    }
}

#[test]
fn brackets_and_lists_that_define_nothing_leave_the_senses_alone() {
    check(&["hepatitis virus", "HIV"], "It may be hepatitis virus, HIV, or both", "hepatitis virus; HIV");
    check(&["cytokines", "IL-6"], "Two cytokines (IL-6)", "cytokines; IL-6");
    check(&["protein", "p53"], "One protein (p53)", "protein; p53");
    check(&["progesterone"], "Less progesterone (P) (P < 0.05)", "progesterone; P:=progesterone");
}

#[test]
fn a_long_form_that_is_no_concept_takes_the_wrong_senses_away() {
    check(&["HR"], "The hazard ratio (HR). HR", "");
    let text = "The hazard ratio (HR). HR";
    let given = Mention { place: text.len() - 2..text.len(), candidates: Vec::new() };
    assert_eq!(describe(&mapped(&["HR"], text, &[given])), "");
}

#[test]
fn names_are_joined_or_split_at_digits_and_greek_letters() {
    let names = ["IL-2", "CD40", "interferon gamma", "NF-kappa B", "TGF-beta 1", "SARS-CoV-2", "vitamin B12"];
    check(&names, "IL2, Il-2, CD-40, CD 40", "IL2=IL-2; Il-2=IL-2; CD-40=CD40; CD 40=CD40");
    check(
        &names,
        "interferon-γ, NFκB, NFkappaB",
        "interferon-γ=interferon gamma; NFκB=NF-kappa B; NFkappaB=NF-kappa B",
    );
    check(
        &names,
        "TGFß1, SARS-Cov2, vitamin B(12)",
        "TGFß1=TGF-beta 1; SARS-Cov2=SARS-CoV-2; vitamin B(12)=vitamin B12",
    );
    check(&["AT1", "Day1", "P0", "IL-2"], "at 1 h on day 1, P<0.05, IL 2.5", "");
}

#[test]
fn british_spellings_and_roman_numerals_match_either_way() {
    let names =
        ["anemia", "oesophagus", "sulfate", "immunization", "fiber", "factor VIII", "type 1 collagen"];
    check(&names, "anaemia, esophagus, sulphates", "anaemia=anemia; esophagus=oesophagus; sulphates=sulfate");
    check(&names, "immunisation, fibres", "immunisation=immunization; fibres=fiber");
    check(&names, "factor 8, type I collagen", "factor 8=factor VIII; type I collagen=type 1 collagen");
    check(&["IV injection", "X chromosome"], "4 injections in 10 chromosomes", "");
}

#[test]
fn invisible_characters_are_not_seen() {
    let document = mapped(&["asthma", "chest\u{AD} pain"], "asth\u{AD}ma, chest \u{200B}pa\u{200B}in", &[]);
    assert_eq!(document.spans().len(), 2);
    assert_eq!(document.spelling(&document.words()[0]), "asthma");
}

#[test]
fn a_sign_belongs_to_its_name() {
    let names = ["CD8+ cell", "CD8- cell", "NAD", "NAD+", "(+)-menthol", "(-)-menthol", "Ca2+", "TNF"];
    check(&names, "CD8- cell, CD8(+) cell, CD8+ cell", "CD8- cell; CD8(+) cell=CD8+ cell; CD8+ cell");
    check(&names, "NAD+ and NAD, (-)-menthol, Ca(2+)", "NAD+; NAD; (-)-menthol; Ca(2+)=Ca2+");
    check(&names, "TNF- and TNF-induced", "TNF; TNF");
    check(&["CD8+ cell"], "a CD8- cell", "");
}

#[test]
fn a_match_stops_at_a_boundary() {
    let names = ["back pain", "vitamin D", "vitamin D deficiency", "E coli", "type 2"];
    for text in ["back - pain", "back—pain", "* back\n* pain", "back\tpain", "Blood type\n2. Weight"] {
        check(&names, text, "");
    }
    check(&names, "Give vitamin D. Deficiency is rare in E. coli", "vitamin D; E. coli=E coli");
    check(&names, "back\npain", "back\npain=back pain");
}

#[test]
fn ordinary_words_are_not_captured() {
    let names = ["A Fibers", "On-line", "Lead", "In Vitro"];
    check(&names, "A fiber and a fiber on lines led there, leading us", "");
    check(
        &names,
        "Lead in vitro, on-line, in A fibers",
        "Lead; in vitro=In Vitro; on-line=On-line; A fibers=A Fibers",
    );
}

#[test]
fn a_variant_counts_only_where_no_name_has_its_words() {
    let names = ["Anemia", "Neoplasms, Kidney", "Folic Acid", "Sertraline Hydrochloride", "Non-Smoker"];
    check(&names, "anaemic, renal cancer", "anaemic=Anemia; renal cancer=Neoplasms, Kidney");
    check(
        &names,
        "folate, sertraline, nonsmokers",
        "folate=Folic Acid; sertraline=Sertraline Hydrochloride; nonsmokers=Non-Smoker",
    );
    check(&["Kidney Neoplasms", "kidney cancer"], "kidney cancer", "kidney cancer");
}

#[test]
fn a_salt_that_the_vocabulary_lacks_is_its_drug() {
    let names = ["morphine", "valproate", "sodium", "sulfate", "magnesium"];
    check(
        &names,
        "morphine sulphate (MS), sodium valproate",
        "morphine sulphate=morphine; MS:=morphine; sodium valproate=valproate",
    );
    check(&names, "magnesium sulfate", "magnesium; sulfate");
}

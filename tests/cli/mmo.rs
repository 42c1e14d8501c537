//! Reading MetaMap's machine output.

use serde_json::{Value, json};

use crate::corpus::{self, Citation, ERAS, Era};
use crate::support::{Sandbox, assert_contains, data, gzip, repository};

/// The text, offsets and candidates' names of each ambiguous span.
fn spans(mmo: impl AsRef<[u8]>) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.link("shards", &repository("examples/shards"));
    sandbox.write("in.mmo", mmo);
    sandbox.ok("build shards --method types");
    let names = |line: &Value| {
        line["candidates"].as_array().unwrap().iter().map(|sense| sense["name"].clone()).collect::<Value>()
    };
    let lines = sandbox.json_lines("disambiguate --model model.smm in.mmo");
    lines.iter().map(|line| json!([line["text"], line["start"], line["end"], names(line)])).collect()
}

/// Two rival mappings of the same words, whose evs end in `tail`.
fn rivals(names: [&str; 2], match_map: &str, tail: &str) -> String {
    let map = |number: usize| {
        format!("map(-9,[ev(-9,'C{number}',x,{},[x],[dsyn],[{match_map}],yes,no{tail})])", names[number])
    };
    format!("mappings([{},{}]).\n'EOU'.\n", map(0), map(1))
}

fn units(units: &str) -> String {
    let unit = |unit: &str| {
        unit.split_once(':').map(|(kind, word)| format!("{kind}([inputmatch([{word}]),tokens([{word}])])"))
    };
    units.split(' ').filter_map(unit).collect::<Vec<_>>().join(",")
}

#[test]
fn real_files_give_the_independent_readers_totals() {
    let Some(folder) = data("metamap") else { return };
    let sandbox = Sandbox::new();
    sandbox.link("real", &folder);
    let expected: serde_json::Map<_, _> =
        serde_json::from_slice(&sandbox.read("real/expected.json")).unwrap();
    assert_eq!(expected.len(), 7);
    expected.iter().for_each(|(name, totals)| {
        assert_eq!(&sandbox.json(&format!("inspect real/{name}")), totals, "{name}")
    });
}

#[test]
fn every_era_gives_the_same_model() {
    let sandbox = Sandbox::new();
    let citations = corpus::citations(1, 1..40);
    let models = ERAS.map(|era| {
        sandbox.write("in.mmo", corpus::mmo(&citations, era));
        sandbox.fresh_model("in.mmo")
    });
    assert!(models.iter().all(|model| *model == models[0]));
}

#[test]
fn files_as_people_save_them_give_the_same_model() {
    let sandbox = Sandbox::new();
    let clean = corpus::shard(2, 1..400);
    sandbox.write("clean", &clean);
    let expected = sandbox.fresh_model("clean");
    let banner =
        "metamap -q\n\nBerkeley DB databases (USAbase) are open.\nControl options:\n  machine_output\n";
    let (head, tail) = clean.split_at(clean.len() / 2);
    let variants = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        format!("{banner}{}'EOT'.\n<<< EOT >>>", clean.replace("'EOU'.\n", "'EOU'.\n\n")).into_bytes(),
        clean.replace("'EOU'.\n", "'EOU'.").into_bytes(),
        clean
            .lines()
            .filter(|line| !line.starts_with(['a', 'c', 'n']))
            .collect::<Vec<_>>()
            .join("\n")
            .into_bytes(),
        clean
            .lines()
            .filter(|line| !line.starts_with(['p', 'c']))
            .collect::<Vec<_>>()
            .join("\n")
            .into_bytes(),
        [gzip(head), gzip(tail)].concat(),
        zstd::encode_all(clean.as_bytes(), 1).unwrap(),
    ];
    for (number, variant) in variants.iter().enumerate() {
        sandbox.write("variant", variant);
        assert!(sandbox.fresh_model("variant") == expected, "variant {number}");
    }
    assert!(sandbox.shell("cat variant | $SENSEMILL build - --out piped").status.success());
    assert!(sandbox.read("piped") == expected);
}

#[test]
fn match_maps_count_content_words_unless_the_phrase_is_composite() {
    let phrase = |text: &str, kinds: &str, word: u8| {
        let start = format!("utterance('1.ti.1',\"{text}\").\nphrase(x,[{}]).\n", units(kinds));
        spans(start + &rivals(["a", "b"], &format!("[[{word},{word}],[1,1],0]"), ""))[0][0].clone()
    };
    assert_eq!(phrase("on the slow action", "prep:on det:the mod:slow head:action", 2), "action");
    assert_eq!(phrase("the action of cold", "det:the head:action prep:of mod:cold", 2), "action");
}

#[test]
fn positions_overrule_the_guess_of_which_words_count() {
    let start = format!(
        "utterance('1.ti.1',\"the cold night\",10/14,[]).\nphrase(x,[{}],10/14,[]).\n",
        units("det:the mod:cold head:night")
    );
    let found = spans(start + &rivals(["a", "b"], "[[2,2],[1,1],0]", ",['MTH'],[14/4]"));
    assert_eq!(found, [json!(["cold", 14, 18, ["a", "b"]])]);
}

#[test]
fn both_quoting_schemes_and_stray_bytes_are_read() {
    let with_names = |names: [&str; 2], place: &str| {
        let start = format!(
            "utterance('1.ti.1',\"say \"\"x\"\"\"{place}).\nphrase(x,[{}]{place}).\n",
            units("verb:say head:x")
        );
        start + &rivals(names, "[[2,2],[1,1],0]", "")
    };
    assert_eq!(spans(with_names(["'Crohn''s'", r"'a\'"], "")), [json!(["x", 5, 6, ["Crohn's", "a\\"]])]);
    assert_eq!(
        spans(with_names([r"'3\',5\'-cyclic'", r"'a\\\x41\'"], ",0/7,[]"))[0][3],
        json!(["3',5'-cyclic", "a\\A"])
    );
    let latin_1: Vec<u8> = with_names(["'Sjögren'", "+"], "").chars().map(|c| c as u8).collect();
    assert_eq!(spans(latin_1)[0][3], json!(["Sj\u{fffd}gren", "+"]));
}

#[test]
fn the_length_tells_doubled_backslashes_and_control_characters() {
    for (written, length) in [(r"a\\b^I x", 6), (r"a\b  x", 6), (r"a\\b x", 6)] {
        let start = format!(
            "utterance('1.ti.1',\"{written}\",0/{length},[]).\nphrase(x,[{}],5/1,[]).\n",
            units("head:x")
        );
        assert_eq!(
            spans(start + &rivals(["a", "b"], "[[1,1],[1,1],0]", ""))[0],
            json!(["x", 5, 6, ["a", "b"]]),
            "{written}"
        );
    }
}

#[test]
fn an_expanded_short_form_stands_where_the_short_form_is_written() {
    for aas in [
        r#""MU"*"motor unit" *[1,2,3,10]*['C1']"#,
        r#""MU"*"motor unit"*(1,2,3,10)*[]"#,
        "'MU'*'motor unit'*(1,2,3,10,5:2)*[]",
    ] {
        let phrase = format!("phrase('MU fibers',[{}],4/9,[]).\n", units("mod:motor mod:unit head:fibers"));
        let start =
            format!("args('m',[]).\naas([{aas}]).\nutterance('1.ab.1',\"few MU fibers\",0/13,[]).\n{phrase}");
        assert_eq!(
            spans(start + &rivals(["a", "b"], "[[1,2],[1,2],0]", ",[],[4/2]")),
            [json!(["MU", 4, 6, ["a", "b"]])]
        );
    }
}

#[test]
fn a_damaged_citation_is_left_out_whole_and_listed() {
    let sandbox = Sandbox::new();
    let mut citations = corpus::citations(3, 1..60);
    citations[30].sentences = vec![Citation::of("", "a=dsyn|b=dsyn/npop|c|d=topp").sentences.remove(0); 3];
    for era in [Era::Y2005, Era::Y2012] {
        let before = corpus::mmo(&citations[..30], era);
        let victim = citations[30].mmo(era);
        let after = corpus::mmo(&citations[31..], era);
        sandbox.write("without", format!("{before}{after}"));
        let expected = sandbox.fresh_model("without --method types");
        for (number, line) in victim.lines().enumerate().filter(|(_, line)| line.len() > 20) {
            let cut = victim
                .lines()
                .enumerate()
                .map(|(at, text)| format!("{}\n", if at == number { &line[..14] } else { text }));
            sandbox.write("with", format!("{before}{}{after}", cut.collect::<String>()));
            let report = sandbox.json("build with --method types");
            assert!(sandbox.read("model.smm") == expected, "{line}");
            assert_eq!(report["damaged_citations"], 1);
            assert_contains(
                report["rejects"][0].as_str().unwrap(),
                &format!("with:{}:", before.lines().count() + number + 1),
            );
        }
    }
}

#[test]
fn bad_input_fails_the_build_and_leaves_the_model() {
    let sandbox = Sandbox::new();
    let good = corpus::shard(4, 1..300);
    sandbox.write("good", &good);
    sandbox.ok("build good");
    let model = sandbox.read("model.smm");
    let packed = gzip(&good);
    let mut flipped = packed.clone();
    flipped[packed.len() / 2] ^= 0x55;
    let all_certain: Vec<_> =
        (1..4000).map(|pmid| Citation::of(&pmid.to_string(), "a=dsyn|b=topp|c=npop")).collect();
    let cases: [(Vec<u8>, &str); 10] = [
        (packed[..packed.len() / 2].into(), "truncated"),
        (zstd::encode_all(good.as_bytes(), 1).unwrap()[..9000].into(), "truncated"),
        (flipped, "corrupt"),
        (good[..good.len() - 7].into(), "truncated"),
        (good[..good.len() / 2].into(), "truncated"),
        (Vec::new(), "empty"),
        (good.replacen("mappings([map", "mappings([pam", 200).into(), "--max-damaged"),
        (good.replace("machine_output-[]", "word_sense_disambiguation-[]").into(), "-y"),
        (corpus::mmo(&all_certain, Era::Y2005).into(), "-y"),
        (Citation::of("1", "cold=dsyn/npop").mmo(Era::Y2015).into(), "no training example"),
    ];
    for (bytes, cause) in cases {
        sandbox.write("bad", bytes);
        assert_contains(&sandbox.fails("build bad"), cause);
        assert!(sandbox.read("model.smm") == model, "{cause}");
    }
    sandbox.write("bad", corpus::mmo(&all_certain, Era::Y2005));
    sandbox.ok("build bad --allow-wsd");
    sandbox.write("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    assert_contains(&sandbox.fails("build picture.png"), "picture.png");
}

#[test]
fn the_first_bad_shard_is_the_one_reported() {
    let sandbox = Sandbox::new();
    let long = corpus::shard(5, 1..3000);
    sandbox.write("in/1", &long[..long.len() - 7]);
    sandbox.write("in/2", "");
    assert_contains(sandbox.fails("build in --threads 4").lines().last().unwrap(), "in/1:");
}

//! Replies, as MetaMap's client parses them. It has no escapes, and knows senses by their preferred names.

use sensemill_disambiguate::Decision;
use sensemill_parse::wsd::Ambiguity;

/// What stops MetaMap, where it starts a list of winners.
const FATAL: &str = "Error JDI";
const ABSTENTION: &str = "No match found.";

/// `ui|utterance|phrase|[Name A$Name B]|[Name B]|`, unless the ambiguity cannot be written down.
pub(crate) fn line(ambiguity: &Ambiguity, decision: &Decision, min_confidence: f64) -> Option<String> {
    let Ambiguity { ui, utterance, phrase, senses, .. } = ambiguity;
    let names: Vec<_> = senses.iter().map(|(name, _)| name.as_str()).collect();
    let breaks_line = |text: &str| text.contains(['|', '\n', '\r', '\0']);
    if breaks_line(ui)
        || names.iter().any(|name| breaks_line(name) || name.contains('$') || name.starts_with(FATAL))
    {
        return None;
    }
    // MetaMap may have ruled out some of the span's senses by their scores.
    let among = Decision::from_log_scores(
        senses.iter().map(|&(_, place)| decision.probabilities[place].ln()).collect(),
    );
    let mut winners: Vec<_> = among.winners().map(|sense| names[sense]).collect();
    winners.sort_unstable();
    winners.dedup();
    let is_unsure = decision.confidence() < min_confidence || decision.is_none_of_these();
    if is_unsure || names.iter().all(|name| *name == names[0]) {
        winners = vec![ABSTENTION];
    }
    Some(format!("{ui}|{utterance}|{phrase}|[{}]|[{}]|", names.join("$"), winners.join("$")))
}

pub(crate) fn framed(lines: &[String], keeps_alive: bool) -> String {
    match keeps_alive {
        true => format!("<Response>{}</Response>\n\0", lines.join("\n")),
        false => format!(
            "<Response>{}</Response>\n",
            lines.iter().flat_map(|line| [line, "\n"]).collect::<String>()
        ),
    }
}

/// A reply that makes MetaMap stop and print the cause, where going on would spoil a whole run unnoticed.
pub(crate) fn fatal(cause: &str) -> String {
    framed(&[format!("sensemill|1|1|[]|[{FATAL}: {cause}]|")], true)
}

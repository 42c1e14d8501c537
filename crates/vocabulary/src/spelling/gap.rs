//! What stands between two words, as far as a match depends on it.

const HYPHENS: [char; 5] = ['-', '\u{2010}', '\u{2011}', '\u{2013}', '\u{2212}'];
const PARTS_PHRASES: [char; 9] = [',', ';', ':', '(', ')', '[', ']', '{', '}'];

/// Whether a character takes no room: a soft hyphen, a zero-width space or joiner, or a mark of direction.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

/// The kind of gap before a word or a piece of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gap {
    /// White space.
    #[default]
    Blank,
    /// Nothing: both are pieces of one word.
    None,
    /// A hyphen, or the bracket of an index, as in "H(2)O".
    Hyphen,
    /// Another mark with no white space, as in "1,25" or "and/or".
    Mark,
    /// A point and white space.
    Point,
    /// A comma, colon or bracket with white space.
    Comma,
    /// A dash, the start of a list's item, a table's next cell, or a comparison.
    Break,
}

impl Gap {
    /// The gap between a word that ends at `end` and one that starts at `start`.
    #[inline]
    pub fn between(text: &str, end: usize, start: usize) -> Self {
        match &text.as_bytes()[end..start] {
            b" " => Self::Blank,
            b", " => Self::Comma,
            b"-" => Self::Hyphen,
            b"" => Self::None,
            _ => Self::unusual(text, end, start),
        }
    }

    fn unusual(text: &str, end: usize, start: usize) -> Self {
        let sign_length = Sign::after(text, end).1.min(start - end);
        let gap = &text[end + sign_length..start];
        let has_blank = gap.contains(char::is_whitespace);
        if gap.contains(['—', '<', '>', '=', '≤', '≥', '±', '|', '\t', '•', '?', '!']) || gap.contains("--")
        {
            Self::Break
        } else if !has_blank {
            let joins = |mark| HYPHENS.contains(&mark) || "()[]".contains(mark);
            if gap.chars().all(joins) { Self::Hyphen } else { Self::Mark }
        } else if has_lone_mark(gap) || gap.contains('\n') && starts_numbered_item(&text[start..]) {
            Self::Break
        } else if gap.contains(PARTS_PHRASES) {
            Self::Comma
        } else if gap.contains('.') {
            Self::Point
        } else {
            Self::Blank
        }
    }

    /// What stands for it in a key.
    #[inline]
    pub fn separator(self) -> char {
        if matches!(self, Self::Comma | Self::Break) { ',' } else { ' ' }
    }
}

/// What stands in a key for these characters between two words.
pub fn separator(gap: &str) -> char {
    Gap::between(gap, 0, gap.len()).separator()
}

/// Whether a dash, bullet or slash has white space on both sides, or starts a line.
fn has_lone_mark(gap: &str) -> bool {
    let is_mark = |mark| HYPHENS.contains(&mark) || "*·/+&".contains(mark);
    gap.char_indices().filter(|&(_, mark)| is_mark(mark)).any(|(at, mark)| {
        let before = &gap[..at];
        let after = &gap[at + mark.len_utf8()..];
        before.contains('\n')
            || before.ends_with(char::is_whitespace) && after.starts_with(char::is_whitespace)
    })
}

/// "2. " or "2) ".
fn starts_numbered_item(line: &str) -> bool {
    let rest = line.trim_start_matches(|digit: char| digit.is_ascii_digit());
    rest.len() < line.len() && (rest.starts_with(". ") || rest.starts_with(") "))
}

/// A sign that belongs to a name, as in "CD4+" and "(-)-menthol".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sign {
    /// There is none.
    #[default]
    None,
    /// A plus.
    Plus,
    /// A minus, as opposed to a hyphen.
    Minus,
}

impl Sign {
    /// The sign after a word that ends at `end`, and its length in bytes with its brackets.
    #[inline]
    pub fn after(text: &str, end: usize) -> (Self, usize) {
        match text.as_bytes().get(end) {
            Some(b'+' | b'-' | b'(' | 0xE2) => Self::read(&text[..end], &text[end..]),
            _ => (Self::None, 0),
        }
    }

    /// The sign of rotation before a word that starts at `start`, and its length in bytes.
    #[inline]
    pub fn before(text: &str, start: usize) -> (Self, usize) {
        let Some(before) = text[..start].strip_suffix(")-") else { return (Self::None, 0) };
        let signs = [("(+", Self::Plus), ("(-", Self::Minus), ("(\u{2212}", Self::Minus)];
        let found = signs.iter().find(|(written, _)| before.ends_with(written));
        found.map_or((Self::None, 0), |(written, sign)| (*sign, written.len() + 2))
    }

    fn read(before: &str, after: &str) -> (Self, usize) {
        const NONE: (Sign, usize) = (Sign::None, 0);
        let inside = after.trim_prefix('(');
        let Some(mark) = inside.chars().next() else { return NONE };
        let mut rest = inside[mark.len_utf8()..].trim_start_matches('+');
        let is_bracketed = inside.len() < after.len();
        let closes_index = before.trim_end_matches(|digit: char| digit.is_ascii_digit()).ends_with('(');
        match rest.strip_prefix(')') {
            Some(outside) if is_bracketed || closes_index => rest = outside,
            _ if is_bracketed => return NONE,
            _ => {}
        }
        // "dose- and time-dependent" has a hyphen.
        let is_minus = || {
            !rest.starts_with(|next: char| next.is_alphanumeric() || "-([".contains(next))
                && before.ends_with(|last: char| last.is_uppercase() || last.is_numeric())
                && ![" and ", " or ", " to "].iter().any(|conjunction| rest.starts_with(conjunction))
        };
        let sign = match mark {
            '+' | '⁺' if !rest.starts_with("/-") => Self::Plus,
            '⁻' => Self::Minus,
            _ if HYPHENS.contains(&mark) && (is_bracketed || is_minus()) => Self::Minus,
            _ => return NONE,
        };
        (sign, after.len() - rest.len())
    }
}

//! The mistakes that newcomers make, many of them habits from other tools, and how to mend each.

use super::layout::is_model;
use super::stop::{Enclosure, Stop};
use super::token::Token;
use crate::base::diagnostic::{Diagnostic, listed};
use crate::logic::{SpatialOperator, TimeUnit};

/// How stlc says what another tool's word or name says.
pub fn foreign_word(word: &str) -> Option<String> {
    // Breach writes `alw_[0, 5]`, as papers write a subscript.
    let word = word.trim_end_matches('_').to_lowercase();
    if let Some(ours) = our_spelling(&word) {
        return Some(format!("in stlc this is written {ours}"));
    }

    let advice = match word.as_str() {
        "next" | "prev" => {
            "time is dense, so there is no next step: write `F[dt, dt] p`, `once[dt, dt] p` or `shift(x, dt)`"
        }
        "somewhere" | "everywhere" | "escape" => {
            "a spatial operator needs its distances, as in `somewhere[0, 5] p`"
        }
        "reach" | "surround" => "a spatial operator needs its distances, as in `p reach[0, 5] q`",
        "help" | "quit" | "exit" => "in the REPL, type `:help` or `:quit`",
        "print" => "a line with only an expression prints its value",
        _ => return None,
    };
    Some(advice.into())
}

fn our_spelling(word: &str) -> Option<&'static str> {
    Some(match word {
        "alw" | "always" | "globally" => "`G` or `always`, as in `G[0, 5] x > 0`",
        "ev" | "eventually" | "finally" => "`F` or `eventually`, as in `F[0, 5] x > 0`",
        "until" => "`U` or `until`, as in `p U[0, 5] q`",
        "weak_until" | "weakuntil" => "`unless`, as in `p unless[0, 5] q`",
        "releases" => "`release`, as in `p release[0, 5] q`",
        "hist" | "historically" => "`historically`",
        "once" => "`once`",
        "since" => "`since`",
        "and" => "`and`",
        "or" => "`or`",
        "not" => "`not`",
        "implies" => "`->`",
        "true" => "`true`",
        "false" => "`false`",
        "inf" | "infinity" => "`inf`",
        "ln" => "`log`",
        "pow" => "`^`",
        "diff" | "derivative" => "`deriv`",
        "xor" => "`not (p <-> q)`",
        _ => return None,
    })
}

impl Stop<'_> {
    pub fn recognize(&self) -> Option<Diagnostic> {
        // The narrower rules come first, since their hints say more.
        self.in_model()
            .or_else(|| self.in_declaration())
            .or_else(|| self.foreign_mark())
            .or_else(|| self.misplaced_assignment())
            .or_else(|| self.foreign_operator())
            .or_else(|| self.in_interval())
            .or_else(|| self.habit())
    }

    /// Another tool's operator that is made of marks. The lexer may have cut it in two.
    fn foreign_mark(&self) -> Option<Diagnostic> {
        let (offset, theirs, ours) = match (self.word(-1), self.word(0), self.word(1)) {
            (_, "=", ">") => (0, "=>", "->"),
            ("<=", ">", _) => (-1, "<=>", "<->"),
            (_, "=", "<") => (0, "=<", "<="),
            ("!=", "=", _) => (-1, "!==", "!="),
            ("==", "=", _) => (-1, "===", "=="),
            (_, "~", "=") => (0, "~=", "!="),
            (_, "~", _) => (0, "~", "not"),
            (_, "&", _) => (0, "&", "and"),
            (_, "|", _) => (0, "|", "or"),
            ("/", "\\", _) => (-1, "/\\", "and"),
            (_, "\\", "/") => (0, "\\/", "or"),
            ("*", "*", _) => (-1, "**", "^"),
            // `<>` is "eventually" before an operand, and "not equal" after one.
            (_, "<", ">") => (0, "<>", "F"),
            ("<", ">", _) => (-1, "<>", "!="),
            (_, "[", "]") => (0, "[]", "G"),
            ("]", ..) if self.word(-2) == "[" => (-2, "[]", "G"),
            _ => return None,
        };

        self.mistake(
            offset,
            format!("`{theirs}` is not an operator of stlc"),
            format!("write `{ours}`"),
        )
    }

    fn misplaced_assignment(&self) -> Option<Diagnostic> {
        if self.token(0) != Some(Token::Assign) {
            return None;
        }

        let follows_name = matches!(
            self.enclosure(),
            Some(Enclosure::Call | Enclosure::Index | Enclosure::NamedBlock)
        );
        let starts_argument = self.is_name(-1) && ["(", ","].contains(&self.word(-2));

        if follows_name && starts_argument {
            let hint = format!("write `{}: ...`; to compare, write `==`", self.word(-1));
            self.mistake(0, "an argument is named with `:`, not `=`", hint)
        } else if self.expects("==") {
            let message = "`=` gives a name to a value, and does not compare";
            self.mistake(0, message, "write `==`")
        } else {
            None
        }
    }

    /// Another tool's operator that is a word, which the parser took for a name.
    fn foreign_operator(&self) -> Option<Diagnostic> {
        // `alw(0, ...` is taken for a call, so the parser stops further on.
        let offsets: &[isize] = match self.word(-1) {
            "(" => &[0, -1, -2],
            _ => &[0, -1],
        };

        for &offset in offsets.iter().filter(|offset| self.is_name(**offset)) {
            // One letter is a common name, so it counts only where its operator would stand.
            let word = self.word(offset);
            let meaning = match (word, offset) {
                ("S", 0) => "since",
                ("W" | "W_", 0) => "weak_until",
                ("R" | "R_", 0) => "releases",
                ("H", -1) => "historically",
                ("O", -1) => "once",
                ("X", -1) => "next",
                ("G_", _) => "always",
                ("F_", _) => "eventually",
                ("U_", _) => "until",
                // This one is ours too.
                ("inf", _) => continue,
                _ => word,
            };
            if let Some(hint) = foreign_word(meaning) {
                let message = match SpatialOperator::from_word(word) {
                    Some(_) => format!("`{word}` is an operator only before an interval"),
                    None => format!("`{word}` is not an operator of stlc"),
                };
                return self.mistake(offset, message, hint);
            }
        }
        None
    }

    fn in_interval(&self) -> Option<Diagnostic> {
        let found = self.word(0);
        let previous = self.word(-1);
        let in_interval = matches!(
            self.enclosure(),
            Some(Enclosure::Brackets | Enclosure::Index)
        );
        let after_number = self.token(-1) == Some(Token::Number);

        match found {
            ":" | ";" | "." if in_interval => self.mistake(
                0,
                "the ends of an interval are separated by a comma",
                "write `[0, 5]`",
            ),
            _ if self.is_name(0)
                && self.expects("*")
                && let Some(unit) = TimeUnit::from_word(found) =>
            {
                self.misplaced_unit(unit)
            }
            "]" if in_interval && self.word(-2) == "[" => {
                let hint = format!(
                    "write `[0, {previous}]` for up to then, or `[{previous}, {previous}]` for exactly then"
                );
                self.mistake(0, "an interval has two ends", hint)
            }
            "[" if self.is_name(-1) && self.word(2) == "]" => {
                let hint = format!(
                    "write `{previous}` for its value now, or `shift({previous}, d)` for its value `d` later"
                );
                self.mistake(0, "a signal is not indexed by time", hint)
            }
            _ if after_number
                && self.is_name(0)
                && self.expects("*")
                && self.touches_previous() =>
            {
                let hint = format!("write `{previous} * {found}`");
                self.mistake(0, "a product needs `*`", hint)
            }
            _ => None,
        }
    }

    /// The stop is at a word for this unit of time, after an operand.
    fn misplaced_unit(&self, unit: TimeUnit) -> Option<Diagnostic> {
        let previous = self.word(-1);
        match self.token(-1)? {
            Token::Number if is_model(self.tokens) => {
                self.mistake(0, "a model's time has no unit", "write a plain number")
            }
            Token::Number => self.mistake(
                0,
                format!("`{}` is not a unit of stlc", self.word(0)),
                format!(
                    "write `{previous} {unit}`; the units are {}",
                    listed(TimeUnit::SYMBOLS, "and")
                ),
            ),
            Token::Name => self.mistake(
                0,
                "a unit follows only a number",
                format!(
                    "write `{previous} * 1 {unit}`, or give `{previous}` a value that has the unit"
                ),
            ),
            _ => None,
        }
    }

    fn touches_previous(&self) -> bool {
        let pair = self.lexeme(-1).zip(self.lexeme(0));
        pair.is_some_and(|(previous, found)| previous.end == found.start)
    }

    /// A habit from a general programming language.
    fn habit(&self) -> Option<Diagnostic> {
        let found = self.word(0);

        match (self.word(-1), found) {
            ("/", "/") => self.mistake(-1, "a comment starts with `#`", "replace `//`"),
            ("", "/" | "%") => self.mistake(
                0,
                "a comment starts with `#`",
                "put `#` at the start of the line",
            ),
            (_, ";") => self.mistake(
                0,
                "a statement ends with its line",
                "remove the `;`, and put each statement on its own line",
            ),
            (_, "'" | "“" | "”" | "‘") => self.mistake(
                0,
                "text goes in plain double quotes",
                "write `\"like this\"`",
            ),
            (name, ".") if self.word(2) == "(" => self.mistake(
                0,
                "values have no methods",
                format!("write `{name} |> {}(...)`", self.word(1)),
            ),
            (_, ".") if self.is_name(-1) && self.is_name(1) => self.mistake(
                0,
                "a name cannot contain a dot",
                "a file's name goes in double quotes, and any other name can go in backticks",
            ),
            ("", _) if self.token(0).is_some_and(Token::is_infix) => self.mistake(
                0,
                format!("this line starts with `{found}`, but the statement above has ended"),
                "indent the line to continue that statement",
            ),
            _ => None,
        }
    }
}

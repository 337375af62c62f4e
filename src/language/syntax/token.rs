//! The words and marks of the language.

use std::ops::Range;

use logos::Logos;

use crate::base::diagnostic::Span;
use crate::logic::{SpatialOperator, TimeUnit};

/// What kind of thing some text is. Its value is read from the text, which keeps its spelling.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    #[regex(r"`[^`\n]+`")]
    Name,
    #[regex(r"([0-9][0-9_]*(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?")]
    Number,
    /// A backslash is an ordinary character, so that Windows paths work; `""` is a quote.
    #[regex(r#""([^"\n]|"")*""#)]
    Text,

    #[regex(r"[ \t\r\f\u{a0}]+")]
    Space,
    #[regex(r"#[^\n]*", allow_greedy = true)]
    Comment,
    #[token("\n")]
    Newline,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("=")]
    Assign,
    #[token("+=")]
    AddAssign,
    #[token("-=")]
    SubtractAssign,
    #[token("@")]
    At,
    #[token("|>")]
    Pipe,
    #[token("as")]
    As,
    #[token("by")]
    By,
    #[token("in")]
    In,
    #[token("true")]
    True,
    #[token("false")]
    False,

    #[token("<->")]
    #[token("iff")]
    #[token("↔")]
    Iff,
    #[token("->")]
    #[token("implies")]
    #[token("→")]
    Implies,
    #[token("or")]
    #[token("||")]
    #[token("∨")]
    Or,
    #[token("and")]
    #[token("&&")]
    #[token("∧")]
    And,
    #[token("not")]
    #[token("!")]
    #[token("¬")]
    Not,
    #[token("U", priority = 10)]
    #[token("until")]
    Until,
    #[token("since")]
    Since,
    #[token("F", priority = 10)]
    #[token("eventually")]
    #[token("◇")]
    Eventually,
    #[token("G", priority = 10)]
    #[token("always")]
    #[token("□")]
    Always,
    #[token("once")]
    Once,
    #[token("historically")]
    Historically,

    #[token("<")]
    Less,
    #[token("<=")]
    #[token("≤")]
    AtMost,
    #[token(">")]
    Greater,
    #[token(">=")]
    #[token("≥")]
    AtLeast,
    #[token("==")]
    Equal,
    #[token("!=")]
    #[token("≠")]
    Unequal,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("^")]
    Caret,

    /// A word that opens a declaration. Elsewhere it is a name, so only the layout makes these.
    Keyword(Keyword),
    /// Each is an operator only after an operand, where no name can stand. The layout makes these too.
    Unless,
    Release,
    /// So is each word of an event's header, such as `at` or `every`.
    Clause,
    /// These are operators only before an interval.
    SpatialPrefix(SpatialOperator),
    SpatialInfix(SpatialOperator),
    /// And a unit of time is one only right after a number.
    Unit(TimeUnit),
    /// Text that is no token.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Signal,
    Let,
    Template,
    Order,
    Requirement,
    Experiment,
    Model,
    Use,
    Export,
}

impl Keyword {
    pub const ALL: [(&str, Keyword); 9] = [
        ("signal", Keyword::Signal),
        ("let", Keyword::Let),
        ("template", Keyword::Template),
        ("order", Keyword::Order),
        ("requirement", Keyword::Requirement),
        ("experiment", Keyword::Experiment),
        ("model", Keyword::Model),
        ("use", Keyword::Use),
        ("export", Keyword::Export),
    ];
}

/// The words worth completing: those that are reserved, and those that are keywords in their place.
pub const WORDS: &str = "action always and as at bool by const escape eventually every everywhere experiment export \
                         false from historically iff implies in inf let linear model not once or order reach real \
                         release requirement signal since somewhere species surround template text times true unless \
                         until use when";

impl Token {
    /// Whether the grammar never sees this.
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Space | Self::Comment | Self::Newline)
    }

    /// Whether this is a temporal or a spatial operator.
    pub fn takes_interval(self) -> bool {
        use Token::*;
        let is_temporal = matches!(
            self,
            Eventually | Always | Once | Historically | Until | Since | Unless | Release
        );
        is_temporal || matches!(self, SpatialPrefix(_) | SpatialInfix(_))
    }

    /// Whether this operator needs an operand on its left.
    pub fn is_infix(self) -> bool {
        use Token::*;
        let is_logical = matches!(
            self,
            Iff | Implies | Or | And | Until | Since | Unless | Release | SpatialInfix(_)
        );
        let is_relation = matches!(self, Less | AtMost | Greater | AtLeast | Equal | Unequal);
        // A minus sign can also open an expression.
        let is_arithmetic = matches!(self, Plus | Star | Slash | Caret);

        is_logical || is_relation || is_arithmetic || matches!(self, Pipe | As | By | Assign | At)
    }

    /// Whether a line that ends in this token must go on.
    pub fn needs_more(self) -> bool {
        use Token::*;
        let is_operand = matches!(
            self,
            Name | Number | Unit(_) | Text | True | False | Invalid
        );
        !is_operand && !matches!(self, CloseParen | CloseBracket | CloseBrace)
    }
}

/// A token, and the bytes of the source that it covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub token: Token,
    pub start: usize,
    pub end: usize,
}

impl Lexeme {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn span(self, file: usize) -> Span {
        Span {
            file,
            start: self.start,
            end: self.end,
        }
    }

    pub fn spelling(self, source: &str) -> &str {
        &source[self.range()]
    }
}

/// Cuts text into lexemes that cover all of it. No word is a keyword yet.
pub fn lex(text: &str) -> Vec<Lexeme> {
    Token::lexer(text)
        .spanned()
        .map(|(token, range)| Lexeme {
            token: token.unwrap_or(Token::Invalid),
            start: range.start,
            end: range.end,
        })
        .collect()
}

/// The name that a `Token::Name` spells.
pub fn name_value(spelling: &str) -> String {
    spelling.trim_matches('`').to_owned()
}

/// The number that a `Token::Number` spells.
pub fn number_value(spelling: &str) -> f64 {
    spelling
        .replace('_', "")
        .parse()
        .expect("the lexer accepts only decimal numbers")
}

/// The text that a `Token::Text` spells.
pub fn text_value(spelling: &str) -> String {
    spelling[1..spelling.len() - 1].replace("\"\"", "\"")
}

/// Text as a script writes it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

#[test]
fn a_name_is_spelled_so_that_it_reads_back() {
    let spellings = include_str!("token.rs")
        .split("#[token(\"")
        .filter_map(|rest| rest.split('"').next());
    let reserved =
        spellings.filter(|word| word.chars().all(char::is_alphabetic) && !word.is_empty());
    let others = [
        "x", "_1", "Gx", "Größe", "速度", "1st", "a b", "a-b", "signal",
    ];

    for name in reserved.chain(others) {
        let spelled = crate::logic::spelled(name);
        let tokens: Vec<Token> = lex(&spelled).iter().map(|lexeme| lexeme.token).collect();

        assert_eq!(tokens, [Token::Name], "{name}");
        assert_eq!(name_value(&spelled), name);
    }
}

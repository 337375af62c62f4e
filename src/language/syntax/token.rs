//! The words and marks of the language.

use logos::Logos;

#[derive(Logos, Clone, Debug, PartialEq)]
#[logos(skip r"[ \t\r\f\u{a0}]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
pub enum Token {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*", |lexer| lexer.slice().to_owned())]
    #[regex(r"`[^`\n]+`", |lexer| lexer.slice().trim_matches('`').to_owned())]
    Name(String),
    #[regex(r"([0-9][0-9_]*(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?", |lexer| lexer.slice().replace('_', "").parse().ok())]
    Number(f64),
    /// A backslash is an ordinary character, so that Windows paths work; `""` is a quote.
    #[regex(r#""([^"\n]|"")*""#, |lexer| lexer.slice()[1..lexer.slice().len() - 1].replace("\"\"", "\""))]
    Text(String),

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
    /// Text that is no token.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyword {
    Signal,
    Let,
    Template,
    Order,
    Experiment,
    Model,
    Use,
    Export,
}

impl Keyword {
    pub const ALL: [(&str, Keyword); 8] = [
        ("signal", Keyword::Signal),
        ("let", Keyword::Let),
        ("template", Keyword::Template),
        ("order", Keyword::Order),
        ("experiment", Keyword::Experiment),
        ("model", Keyword::Model),
        ("use", Keyword::Use),
        ("export", Keyword::Export),
    ];
}

/// The words worth completing: those that are reserved, and those that are keywords in their place.
pub const WORDS: &str = "always and as bool by const eventually experiment export false from historically iff implies in inf let \
                         model not once or order real signal since species template text true until use";

impl Token {
    /// Whether this operator needs an operand on its left.
    pub fn joins(&self) -> bool {
        use Token::*;
        matches!(
            self,
            Pipe | As
                | By
                | Iff
                | Implies
                | Or
                | And
                | Until
                | Since
                | Plus
                | Star
                | Slash
                | Caret
                | Assign
                | At
        ) || matches!(self, Less | AtMost | Greater | AtLeast | Equal | Unequal)
    }

    /// Whether a line that ends in this token must go on.
    pub fn needs_more(&self) -> bool {
        use Token::*;
        !matches!(
            self,
            Name(_)
                | Number(_)
                | Text(_)
                | True
                | False
                | CloseParen
                | CloseBracket
                | CloseBrace
                | Invalid
        )
    }
}

#[test]
fn a_name_is_spelled_so_that_it_reads_back() {
    let tokens = include_str!("token.rs")
        .split("#[token(\"")
        .filter_map(|rest| rest.split('"').next());
    let words = tokens.filter(|word| word.chars().all(char::is_alphabetic) && !word.is_empty());

    for name in words.chain([
        "x", "_1", "Gx", "Größe", "速度", "1st", "a b", "a-b", "signal",
    ]) {
        let spelled = crate::logic::spelled(name);
        let read: Vec<_> = Token::lexer(&spelled).collect();
        assert!(
            matches!(&read[..], [Ok(Token::Name(word))] if word == name),
            "{name}"
        );
    }
}

//! A conversion that is written out, such as `4 * X1 + sqrt(X1)`.

/// This bounds the depth of the tree, and the work for each sample.
const MAX_LENGTH: usize = 2000;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

pub enum Formula {
    Number(f64),
    Raw,
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
}

struct Operator {
    symbol: &'static str,
    /// A higher one binds more tightly.
    level: u8,
    apply: Binary,
}

const SIGN_LEVEL: u8 = 6;
const POWER_LEVEL: u8 = 7;

/// A symbol comes before any that it starts with.
const OPERATORS: [Operator; 11] = [
    Operator {
        symbol: "|",
        level: 1,
        apply: |a, b| (a as i64 | b as i64) as f64,
    },
    Operator {
        symbol: "&",
        level: 2,
        apply: |a, b| (a as i64 & b as i64) as f64,
    },
    Operator {
        symbol: ">>",
        level: 3,
        apply: |a, b| (a / b.exp2()).floor(),
    },
    Operator {
        symbol: "<<",
        level: 3,
        apply: |a, b| a * b.exp2(),
    },
    Operator {
        symbol: "+",
        level: 4,
        apply: |a, b| a + b,
    },
    Operator {
        symbol: "-",
        level: 4,
        apply: |a, b| a - b,
    },
    Operator {
        symbol: "**",
        level: POWER_LEVEL,
        apply: f64::powf,
    },
    Operator {
        symbol: "^",
        level: POWER_LEVEL,
        apply: f64::powf,
    },
    Operator {
        symbol: "*",
        level: 5,
        apply: |a, b| a * b,
    },
    Operator {
        symbol: "/",
        level: 5,
        apply: |a, b| a / b,
    },
    Operator {
        symbol: "%",
        level: 5,
        apply: |a, b| a % b,
    },
];

fn function(name: &str) -> Option<Unary> {
    Some(match name {
        "abs" => f64::abs,
        "sqrt" => f64::sqrt,
        "exp" => f64::exp,
        "log" | "ln" => f64::ln,
        "log10" => f64::log10,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" | "arcsin" => f64::asin,
        "acos" | "arccos" => f64::acos,
        "atan" | "arctan" => f64::atan,
        "sinh" => f64::sinh,
        "cosh" => f64::cosh,
        "tanh" => f64::tanh,
        "floor" => f64::floor,
        "ceil" => f64::ceil,
        _ => return None,
    })
}

impl Formula {
    pub fn parse(text: &str) -> Option<Self> {
        let lowered = text.to_lowercase();
        let mut parser = Parser { rest: &lowered };
        let formula = (text.len() <= MAX_LENGTH).then(|| parser.expression(0))??;
        parser.rest.trim().is_empty().then_some(formula)
    }

    pub fn at(&self, raw: f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Raw => raw,
            Self::Unary(apply, operand) => apply(operand.at(raw)),
            Self::Binary(apply, operands) => apply(operands[0].at(raw), operands[1].at(raw)),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn take(&mut self, symbol: &str) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(symbol)?;
        Some(())
    }

    /// Goes on as long as the operators are of this level or a higher one.
    fn expression(&mut self, level: u8) -> Option<Formula> {
        let mut left = self.operand()?;
        loop {
            let next = OPERATORS
                .iter()
                .find(|it| self.rest.trim_start().starts_with(it.symbol));
            let Some(operator) = next.filter(|it| it.level >= level) else {
                return Some(left);
            };
            self.take(operator.symbol)?;

            // Only a power groups to the right.
            let right = self.expression((operator.level + 1).min(POWER_LEVEL))?;
            left = Formula::Binary(operator.apply, Box::new([left, right]));
        }
    }

    fn operand(&mut self) -> Option<Formula> {
        if self.take("-").is_some() {
            return Some(Formula::Unary(|x| -x, self.expression(SIGN_LEVEL)?.into()));
        }
        if self.take("+").is_some() {
            return self.expression(SIGN_LEVEL);
        }
        if self.take("(").is_some() {
            return self.before(")");
        }

        let text = self.rest.trim_start();
        if let Ok((number, length)) = fast_float2::parse_partial(text) {
            self.rest = &text[length..];
            return Some(Formula::Number(number));
        }

        let length = text
            .find(|c: char| !c.is_ascii_alphanumeric())
            .unwrap_or(text.len());
        self.rest = &text[length..];
        match &text[..length] {
            "x" | "x1" => Some(Formula::Raw),
            "pi" => Some(Formula::Number(std::f64::consts::PI)),
            "pow" => {
                self.take("(")?;
                Some(Formula::Binary(
                    f64::powf,
                    Box::new([self.before(",")?, self.before(")")?]),
                ))
            }
            name => {
                self.take("(")?;
                Some(Formula::Unary(function(name)?, self.before(")")?.into()))
            }
        }
    }

    fn before(&mut self, closing: &str) -> Option<Formula> {
        let formula = self.expression(0)?;
        self.take(closing).map(|()| formula)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_bind_as_in_arithmetic() {
        for (text, value) in [
            ("1 - X - 2", Some(-5.0)),
            ("-X1^2 + 2*sqrt(x)", Some(-12.0)),
            ("2**3^2 / pow(X, 1e0)", Some(128.0)),
            ("(X + 3) >> 1 & 1", Some(1.0)),
            ("X +", None),
            ("X2", None),
        ] {
            assert_eq!(Formula::parse(text).map(|it| it.at(4.0)), value, "{text}");
        }
    }
}

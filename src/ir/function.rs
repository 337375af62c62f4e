//! A function as plain data. This file is all that a back end reads.
//!
//! Control flow is structured, with no jumps and no recursion. A value is defined once, and may be
//! used wherever its definition is sure to have run, which includes the code after its loop. What
//! changes lives in a variable. No operation traps: its writer rules out bad addresses and divisors.

use std::collections::BTreeMap;

/// The bytes of an `Int` or a `Float` in memory, on every machine.
pub const WORD: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// 64 bits in two's complement. It also holds any address.
    Int,
    /// An IEEE 754 double.
    Float,
    Bool,
    /// A float in each of the machine's lanes.
    Vector,
    /// A truth in each lane.
    Mask,
    /// C's `int`. Like the next two it is for signatures and memory only: its value is an `Int`.
    CInt,
    /// A C pointer.
    Address,
    /// C's `size_t`.
    Size,
}

impl Type {
    /// The type of the value that is read from a parameter or from memory of this type.
    pub fn of_value(self) -> Self {
        match self {
            Self::CInt | Self::Address | Self::Size => Self::Int,
            other => other,
        }
    }

    pub fn has_lanes(self) -> bool {
        matches!(self, Self::Vector | Self::Mask)
    }
}

/// An index into `Function::values`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(pub(super) usize);

/// An index into `Function::variables`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable(pub(super) usize);

/// An index into a module's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionId(pub(super) usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub name: String,
    pub linkage: Linkage,
    pub parameters: Vec<Type>,
    /// `Int`, or a C type whose value is one.
    pub result: Type,
    pub values: Vec<Type>,
    pub variables: Vec<Type>,
    /// It ends with a `Return`.
    pub body: Block,
    pub labels: Labels,
}

/// Names for those who read the function. They need not be unique.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    pub values: BTreeMap<Value, &'static str>,
    pub variables: BTreeMap<Variable, &'static str>,
    /// The constants that the header has a name for.
    pub symbols: BTreeMap<Value, &'static str>,
    /// What some addresses point to.
    pub records: BTreeMap<Value, &'static Record>,
}

/// Some memory whose fields have names.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    pub name: &'static str,
    pub fields: &'static [Field],
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    pub offset: i32,
    pub name: &'static str,
}

impl Field {
    pub const fn new(name: &'static str, offset: i32) -> Self {
        Self { offset, name }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Other programs call it by its name.
    Exported,
    /// Its name is only for readers and profilers, and need not be unique.
    Local,
    /// Local, and one of a fixed few that many modules have, so its machine code is worth keeping.
    Common,
    /// It is already in this process, at an address, and its body here does not count.
    Prebuilt(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// A hint to keep it out of the usual path.
    pub is_rare: bool,
}

impl Block {
    pub fn callees(&self) -> Vec<FunctionId> {
        let of_each = self.statements.iter().map(|statement| match statement {
            Statement::Define(_, Operation::Call(callee, _)) => vec![*callee],
            Statement::If {
                then, otherwise, ..
            } => [then.callees(), otherwise.callees()].concat(),
            Statement::Repeat { body, .. } => body.callees(),
            _ => Vec::new(),
        });
        of_each.flatten().collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Define(Value, Operation),
    Assign(Variable, Value),
    Store(Place, Value),
    If {
        condition: Value,
        then: Block,
        otherwise: Block,
    },
    /// C's `do body while (condition)`. The body defines the condition.
    Repeat {
        body: Block,
        condition: Value,
    },
    /// Always the last statement of its block.
    Return(Value),
}

/// Some memory, which need not be aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub address: Value,
    /// In bytes.
    pub offset: i32,
    pub holds: Type,
}

/// On vectors and masks, each works lane by lane unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Int(i64),
    /// The bits of the float.
    Float(u64),
    Parameter(usize),
    Get(Variable),
    Load(Place),
    /// Of memory that does not change during the call, so it may be read early or only once.
    LoadFixed(Place),
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    /// Integers are signed. Only `NotEqual` holds of a NaN.
    Compare(Comparison, Value, Value),
    Select {
        condition: Value,
        then: Value,
        otherwise: Value,
    },
    /// A float in every lane.
    Splat(Value),
    Lane {
        vector: Value,
        lane: usize,
    },
    WithLane {
        vector: Value,
        lane: usize,
        value: Value,
    },
    /// A `Bool` as 0 or 1, or a mask as an `Int` with the first lane in its lowest bit.
    Bits(Value),
    /// Of an earlier function of the module.
    Call(FunctionId, Vec<Value>),
    /// On single floats.
    Math(Math, Vec<Value>),
}

impl Operation {
    pub fn operands(&self) -> Vec<Value> {
        match *self {
            Self::Int(_) | Self::Float(_) | Self::Parameter(_) | Self::Get(_) => Vec::new(),
            Self::Load(place) | Self::LoadFixed(place) => vec![place.address],
            Self::Unary(_, only) | Self::Splat(only) | Self::Bits(only) => vec![only],
            Self::Lane { vector, .. } => vec![vector],
            Self::WithLane { vector, value, .. } => vec![vector, value],
            Self::Binary(_, left, right) | Self::Compare(_, left, right) => vec![left, right],
            Self::Select {
                condition,
                then,
                otherwise,
            } => vec![condition, then, otherwise],
            Self::Call(_, ref operands) | Self::Math(_, ref operands) => operands.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    /// Both counts are 64 for zero.
    LeadingZeros,
    TrailingZeros,
    /// The nearest float to an integer.
    ToFloat,
    /// Rounds toward zero and saturates. NaN gives 0.
    ToInt,
    /// The same bits, from an `Int` to a `Float` or back.
    Reinterpret,
    Negate,
    Abs,
    Sqrt,
    Floor,
    /// The nearest whole number, with ties to even.
    Nearest,
}

/// Integers wrap around. Floats are rounded after each operation, so nothing may be fused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Integers are signed, and round toward zero.
    Divide,
    And,
    Or,
    /// Of the bits, for floats too.
    Xor,
    /// Each shift counts modulo 64.
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    /// Of signed integers. Floats use `Select`, which says what becomes of a NaN.
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    NotEqual,
}

/// The functions of libm, which is all that generated code may call outside its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Math {
    Pow,
    Exp,
    /// e^x - 1, with all its digits near 0.
    Expm1,
    Log,
    Sin,
    Cos,
    Tan,
    Atan2,
}

impl Math {
    /// Its name in C.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Pow => "pow",
            Self::Exp => "exp",
            Self::Log => "log",
            Self::Sin => "sin",
            Self::Cos => "cos",
            Self::Expm1 => "expm1",
            Self::Tan => "tan",
            Self::Atan2 => "atan2",
        }
    }
}

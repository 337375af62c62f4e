//! A core formula as registers, with gates between them.
//!
//! Only atoms and searches are stored. One kind of search serves every temporal operator:
//!
//! | Operator | Is |
//! |---|---|
//! | `F[a, b] q` | a search for `q` from `a` to `b` |
//! | `G[a, b] p` | `not F[a, b] not p` |
//! | `p U[a, b] q` | `G[0, a) p`, and a search for `q` that ends where `p` fails |
//! | `cut(b)` | `not F[b, b] true` |

use std::collections::HashMap;

use super::cells::{Distance, Division, Reach};
use crate::logic::{CoreFormula, CoreFormulaKind, CoreTerm, Direction, Quantifier, Until, Window};

/// A signal that is computed wherever it is read.
#[derive(Clone)]
pub enum Gate {
    True,
    /// The number of a register.
    Stored(usize),
    Not(Box<Gate>),
    And(Box<[Gate; 2]>),
    Or(Box<[Gate; 2]>),
}

impl Gate {
    pub fn not(self) -> Self {
        match self {
            Self::Not(operand) => *operand,
            other => Self::Not(Box::new(other)),
        }
    }

    fn and(self, other: Self) -> Self {
        Self::And(Box::new([self, other]))
    }

    fn or(self, other: Self) -> Self {
        Self::Or(Box::new([self, other]))
    }

    pub fn registers(&self) -> Vec<usize> {
        match self {
            Self::True => Vec::new(),
            Self::Stored(register) => vec![*register],
            Self::Not(operand) => operand.registers(),
            Self::And(sides) | Self::Or(sides) => sides.iter().flat_map(Self::registers).collect(),
        }
    }
}

pub enum Source {
    /// A formula with no temporal operator.
    Atom(CoreFormula),
    Search(Search),
}

/// It holds if some cell of its window is a witness.
pub struct Search {
    pub direction: Direction,
    pub reach: Reach,
    pub witness: Gate,
    /// What must hold from the near end up to the witness, and at it too if that is a stretch.
    pub path: Option<Gate>,
    /// Whether a window that passes the end of the trace holds for that reason.
    pub holds_if_cut: bool,
    /// The age from which its operands are settled.
    pub operand_delay: i64,
}

impl Search {
    pub fn operands(&self) -> impl Iterator<Item = &Gate> {
        self.path.iter().chain([&self.witness])
    }
}

impl Source {
    /// The age from which it is sure to be settled.
    pub fn delay(&self) -> i64 {
        let Self::Search(search) = self else {
            return 0;
        };

        let Reach { near, far } = search.reach;
        match (search.direction, far) {
            (Direction::Future, Some(far)) => search.operand_delay + far.greatest(),
            (Direction::Future, None) => unreachable!("a stream's subject has bounds"),
            (Direction::Past, _) => (search.operand_delay - near.least()).max(0),
        }
    }
}

pub struct Circuit {
    division: Division,
    /// Each reads only those before it.
    pub sources: Vec<Source>,
    known: HashMap<CoreFormula, Gate>,
}

impl Circuit {
    pub fn new(division: Division) -> Self {
        Self {
            division,
            sources: Vec::new(),
            known: HashMap::new(),
        }
    }

    pub fn delay(&self, gate: &Gate) -> i64 {
        let registers = gate.registers().into_iter();
        let delays = registers.map(|register| self.sources[register].delay());
        delays.max().unwrap_or(0)
    }

    pub fn lower(&mut self, formula: &CoreFormula) -> Gate {
        if let Some(known) = self.known.get(formula) {
            return known.clone();
        }

        let gate = self.operator(formula);
        self.known.insert(formula.clone(), gate.clone());
        gate
    }

    fn operator(&mut self, formula: &CoreFormula) -> Gate {
        use CoreFormulaKind as Kind;

        if let Some(window) = window_with_cut(formula) {
            return self.window_with_cut(window);
        }
        match formula.kind() {
            Kind::Truth(true) => Gate::True,
            Kind::Truth(false) => Gate::True.not(),
            Kind::Not(operand) => self.lower(operand).not(),
            Kind::And(left, right) if formula.is_temporal() => {
                self.lower(left).and(self.lower(right))
            }
            Kind::Or(left, right) if formula.is_temporal() => {
                self.lower(left).or(self.lower(right))
            }
            Kind::Flag(_) | Kind::Compare(..) | Kind::And(..) | Kind::Or(..) => {
                self.store(Source::Atom(formula.clone()))
            }

            Kind::Window(window) => self.window(window, |search| search),
            Kind::Until(until) => self.until(until),
            Kind::Before(operand) => self.adjacent(Direction::Past, operand),
            Kind::After(operand) => self.adjacent(Direction::Future, operand),
            Kind::Cut(bound) => self.cut(bound),
            Kind::Spatial(_) => unreachable!("no export is spatial"),
        }
    }

    fn store(&mut self, source: Source) -> Gate {
        self.sources.push(source);
        Gate::Stored(self.sources.len() - 1)
    }

    fn search(&self, direction: Direction, reach: Reach, witness: Gate) -> Search {
        Search {
            direction,
            reach,
            operand_delay: self.delay(&witness),
            witness,
            path: None,
            holds_if_cut: false,
        }
    }

    fn exists(&mut self, direction: Direction, reach: Option<Reach>, witness: Gate) -> Gate {
        match reach {
            Some(reach) => self.store(Source::Search(self.search(direction, reach, witness))),
            None => Gate::True.not(),
        }
    }

    fn window(
        &mut self,
        window: &Window<CoreTerm, CoreFormula>,
        adjust: fn(Search) -> Search,
    ) -> Gate {
        let dual = match window.quantifier {
            Quantifier::Exists => std::convert::identity,
            Quantifier::ForAll => Gate::not,
        };

        let witness = dual(self.lower(&window.operand));
        let Some(reach) = self.division.reach(&window.interval) else {
            return dual(Gate::True.not());
        };
        let search = adjust(self.search(window.direction, reach, witness));
        dual(self.store(Source::Search(search)))
    }

    /// The cut then needs no register of its own.
    fn window_with_cut(&mut self, window: &Window<CoreTerm, CoreFormula>) -> Gate {
        let gate = self.window(window, |search| Search {
            holds_if_cut: true,
            ..search
        });

        match (self.division.reach(&window.interval), window.quantifier) {
            (Some(_), _) => gate,
            (None, Quantifier::Exists) => self.cut(&window.interval.high),
            (None, Quantifier::ForAll) => self.cut(&window.interval.high).not(),
        }
    }

    fn cut(&mut self, bound: &CoreTerm) -> Gate {
        if bound.literal() == Some(f64::INFINITY) {
            return Gate::True;
        }

        let end = Distance::closed(self.division.cells(bound));
        let reach = Reach::between(end, Some(end));
        self.exists(Direction::Future, reach, Gate::True).not()
    }

    fn adjacent(&mut self, direction: Direction, operand: &CoreFormula) -> Gate {
        let reach = Reach::between(Distance::ADJACENT, Some(Distance::ADJACENT));
        let witness = self.lower(operand);
        self.exists(direction, reach, witness)
    }

    fn until(&mut self, until: &Until<CoreTerm, CoreFormula>) -> Gate {
        let left = self.lower(&until.left);
        let right = self.lower(&until.right);
        let Some(reach) = self.division.reach(&until.interval) else {
            return Gate::True.not();
        };

        let mut search = self.search(until.direction, reach, right.clone());
        search.operand_delay = search.operand_delay.max(self.delay(&left));
        search.path = Some(left.clone());
        let found = self.store(Source::Search(search));

        // A witness right now needs no path, even in a stretch.
        if reach.near == Distance::closed(0) {
            return right.or(found);
        }

        let before_near_end = Distance {
            from_instant: reach.near.from_instant - 1,
            ..reach.near
        };
        let leading = Reach::between(Distance::closed(0), Some(before_near_end));
        let fails_sooner = self.exists(until.direction, leading, left.not());
        fails_sooner.not().and(found)
    }
}

/// The window of `F[a, b] p or cut(b)`, or of `G[a, b] p and not cut(b)`.
fn window_with_cut(formula: &CoreFormula) -> Option<&Window<CoreTerm, CoreFormula>> {
    use CoreFormulaKind as Kind;

    let (first, cut, quantifier) = match formula.kind() {
        Kind::Or(first, cut) => (first, cut, Quantifier::Exists),
        Kind::And(first, uncut) if let Kind::Not(cut) = uncut.kind() => {
            (first, cut, Quantifier::ForAll)
        }
        _ => return None,
    };
    let (Kind::Window(window), Kind::Cut(bound)) = (first.kind(), cut.kind()) else {
        return None;
    };

    let is_its_own = window.direction == Direction::Future && window.interval.high == *bound;
    (is_its_own && window.quantifier == quantifier).then_some(window)
}

//! The type of an expression, which the checker knows whether or not it knows the value.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A term that reads no signal and no parameter.
    Number,
    /// A term that reads a parameter of a template or a model, but no signal.
    Parameter,
    /// A term that reads a signal.
    Signal,
    Formula,
    Requirement,
    Text,
    /// A `text` signal.
    Words,
    Template,
    Order,
    Search,
    Range,
    Renamed,
    RowCondition,
    Model,

    List,
    Traces,
    Graph,
    Table,
    Points,
    Clusters,
    Candidates,
    Method,
    Surface,
    Prior,
    /// An expected value that has no model yet.
    Quantity,
    Nothing,
}

impl Type {
    /// What a message calls a value of this type.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Parameter => "a parameter",
            Self::Signal => "a numeric signal",
            Self::Formula => "a formula",
            Self::Requirement => "a requirement",
            Self::Text => "text",
            Self::Words => "a text signal",
            Self::Template => "a template",
            Self::Order => "an order",
            Self::Search => "a template with `by` or `as`",
            Self::Range => "a range",
            Self::Renamed => "a renamed column",
            Self::RowCondition => "a condition on rows",
            Self::Model => "a model",
            Self::List => "a list",
            Self::Traces => "traces",
            Self::Graph => "a graph",
            Self::Table => "a table",
            Self::Points => "a projection",
            Self::Clusters => "clusters",
            Self::Candidates => "candidates",
            Self::Method => "a clustering method",
            Self::Surface => "a surface",
            Self::Prior => "a prior",
            Self::Quantity => "an expected value with no model",
            Self::Nothing => "nothing",
        }
    }

    pub fn is_term(self) -> bool {
        matches!(self, Self::Number | Self::Parameter | Self::Signal)
    }

    /// Whether a value of this type can stand wherever a table can.
    pub fn is_table(self) -> bool {
        matches!(
            self,
            Self::Graph
                | Self::Table
                | Self::Points
                | Self::Clusters
                | Self::Candidates
                | Self::Surface
        )
    }

    /// Whether the checker never looks inside a value of this type.
    pub fn is_opaque(self) -> bool {
        self.is_table()
            || matches!(
                self,
                Self::List
                    | Self::Traces
                    | Self::Method
                    | Self::Prior
                    | Self::Quantity
                    | Self::Nothing
            )
    }

    /// What a file that `save` wrote holds. Its name must say so, since checking reads no data.
    pub fn saved_in(path: &str) -> Self {
        let path = path.to_lowercase();
        if path.ends_with(".surface") {
            Self::Surface
        } else if path.ends_with(".policy") {
            Self::Model
        } else {
            Self::Clusters
        }
    }
}

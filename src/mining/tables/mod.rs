//! Questions about any table of results. Nothing here knows of signals or time.
//!
//! | File | Its one job |
//! |---|---|
//! | `levels` | The distinct values of a column, in order |
//! | `order` | Sorts rows |
//! | `expression` | Computes a condition on the columns of each row |
//! | `names` | Tells which spellings name the same run |
//! | `keys` | Which columns two tables are joined on |
//! | `join` | Pairs the rows of two tables |
//! | `groups` | A summary of each group of rows |
//! | `association` | Which facts go with a failure or a cluster, beyond chance |

mod association;
mod expression;
mod groups;
mod join;
mod keys;
mod levels;
mod names;
mod order;

pub use association::{Question, associations};
pub use expression::{Comparison, Evaluator, Expression, ExpressionKind};
pub use groups::group;
pub use join::{Duplicates, Join, JoinOptions, Unmatched};
pub use keys::KeyNames;
pub use order::{SortOrder, sorted_rows};

//! The column VM: values, bytecode, the interpreter and the kernels.
//!
//! An instruction runs over a batch of lines at once, under a mask of live rows. The VM knows no source
//! language and no thread, and it never prints: a caller lends it [`Lines`] and [`State`], and gets an [`Outcome`].
//! It does no I/O: what rules reach outside their data, they reach through the run's [`Host`].

#[macro_use]
mod lift;

mod aggregates;
mod arena;
mod bindings;
mod cells;
mod column;
mod context;
mod dictionary;
mod fault;
mod headers;
pub mod host;
mod interpreter;
pub mod kernels;
mod keys;
mod line;
mod listing;
mod lookup;
mod mask;
pub mod members;
mod merge;
mod notation;
mod outcome;
mod prepared;
mod profile;
mod program;
mod scan;
mod secrets;
mod shard;
mod spares;
mod state;
mod stored;
pub mod table;
mod totals;
mod trace;
mod value;

pub use aggregates::{Aggregate, AggregateKind, Aggregates};
pub use bindings::Bindings;
pub use cells::{Cells, Dictionary, Keyed, NULL_KEY, NumberType};
pub use column::Column;
pub use context::{Context, FilePosition, ProgramSettings, Scratch};
pub use fault::Fault;
pub use headers::Headers;
pub use host::Host;
pub use interpreter::fold;
pub use kernels::databases::Databases;
pub use keys::Interner;
pub use lift::{Effect, Kernel, Param, Prepare, Role};
pub use line::{CellIndex, EditList, Encoding, Lines, align};
pub use listing::Listed;
pub use lookup::{Lookup, LookupBuilder, LookupFile, LookupTable};
pub use mask::{BATCH_ROWS, Mask, Rows};
pub use members::ProgramMember;
pub use merge::{Merge, Obstacle, ObstacleKind};
pub use notation::{
    Heritage, LaterRecords, Notation, NotationRemark, Notations, Reads, Sighting, Sightings, Statements,
};
pub use outcome::{End, LoggedEvent, Outcome, PASSED_ON};
pub use profile::Profile;
pub use program::{CallSite, Instruction, Mark, Phase, Plan, Program, Site, SiteKind, Slot, Target};
pub use scan::{EmptyRows, Scan};
pub use secrets::Secrets;
pub use shard::{EVENT_SIZE, Guess, ShardRun, Stepped, Stepper};
pub use state::{State, VariableId};
pub use trace::Trace;
pub use value::{List, Table, Value};

/// More threads than this only exhaust the system.
pub const MAX_THREADS: usize = 1024;

//! Builds a graph, folding constants and sharing equal work as it goes.

use std::collections::HashMap;

use shardpath_vm::kernels::notation::NOTATION_OF;
use shardpath_vm::kernels::run::UNBOUND;
use shardpath_vm::kernels::select::SELECT;
use shardpath_vm::kernels::values::as_bool;
use shardpath_vm::kernels::variables::{COUNT, LOAD, STORE};
use shardpath_vm::{
    Bindings, Effect, Fault, Kernel, Lookup, Notation, Prepare, ProgramMember, ProgramSettings, Reads, Role, Site,
    Target, Value, VariableId,
};
use smallvec::SmallVec;

use super::{Graph, Id, Node, Op};
use crate::Options;
use crate::diagnostic::Span;

/// How many of the first and of the latest nodes that do some work are tried for sharing. All would be quadratic.
const SHARING_TRIES: usize = 4;

/// What the graphs of one program share.
#[derive(Debug, Default)]
pub(crate) struct Tables {
    pub(crate) variables: Vec<Option<String>>,
    pub(crate) sites: Vec<Site>,
    /// The files that the rules are known to read, besides the data.
    pub(crate) files: Vec<String>,
    pub(crate) lookups: Vec<Lookup>,
    pub(crate) metadata: Option<VariableId>,
    pub(crate) kept_columns: Option<VariableId>,
    /// As [`Program::edit_sites`](shardpath_vm::Program::edit_sites).
    pub(crate) edit_sites: Vec<usize>,
    /// The sets of rules that share the program, if several do.
    pub(crate) members: Vec<ProgramMember>,
    pub(crate) names: HashMap<String, VariableId>,
}

impl Tables {
    /// The variable that rules know by this name.
    pub(crate) fn named(&mut self, name: &str) -> VariableId {
        if !self.names.contains_key(name) {
            let id = self.private();
            *self.variables.last_mut().expect("it was just added") = Some(name.to_owned());
            self.names.insert(name.to_owned(), id);
        }
        self.names[name]
    }

    /// A new variable that rules cannot name.
    pub(crate) fn private(&mut self) -> VariableId {
        self.variables.push(None);
        VariableId(self.variables.len().saturating_sub(1) as u16)
    }

    /// The table of the fields that a run adds to the metadata.
    pub(crate) fn metadata(&mut self) -> VariableId {
        let fields = self.metadata.unwrap_or_else(|| self.private());
        *self.metadata.insert(fields)
    }

    /// The place of a lookup among the program's, which the kernels that look into its table take.
    pub(crate) fn lookup(&mut self, lookup: Lookup) -> usize {
        self.lookups.iter().position(|known| *known == lookup).unwrap_or_else(|| {
            self.lookups.push(lookup);
            self.lookups.len() - 1
        })
    }

    pub(crate) fn site(&mut self, site: Site) -> u16 {
        self.sites.push(site);
        (self.sites.len() - 1) as u16
    }
}

/// An operation that gives the same column whenever it is given the same arguments.
#[derive(PartialEq, Eq, Hash)]
enum Operation {
    Scalar(std::mem::Discriminant<Value<'static>>, String),
    Call(*const Kernel),
    Other(std::mem::Discriminant<Op>),
}

/// Some work, and its inputs.
type SharingKey = (Operation, SmallVec<[Id; 4]>);

pub(crate) struct Builder {
    pub(super) graph: Graph,
    settings: ProgramSettings,
    bindings: Bindings,
    /// Whether anything was left open because the bindings are pending.
    pub(crate) needs_bindings: bool,
    done: HashMap<SharingKey, SmallVec<[Id; 1]>>,
    /// The header that a column comes from, for errors to name.
    headers: HashMap<Id, String>,
    /// The place in the rules that new nodes come from.
    pub(crate) span: Span,
    /// Whether work may be widened to more rows when it is asked for again. That pays once all that is asked is used.
    pub(crate) widens: bool,
    /// The notation of all arguments, if it is not to be traced.
    pub(crate) fixed_notation: Option<Notation>,
}

impl Builder {
    pub(crate) fn new(options: &Options) -> Self {
        Self::empty(options.settings, options.bindings.clone(), false)
    }

    fn empty(settings: ProgramSettings, bindings: Bindings, needs_bindings: bool) -> Self {
        let mut builder = Self {
            graph: Graph(Vec::new()),
            settings,
            bindings,
            needs_bindings,
            done: HashMap::new(),
            headers: HashMap::new(),
            span: 0..0,
            widens: false,
            fixed_notation: None,
        };
        for value in [Value::Bool(true), Value::Bool(false), Value::None] {
            builder.constant(value);
        }
        builder
    }

    /// Gives the graph so far, and starts a new one.
    pub(crate) fn finish(&mut self) -> Graph {
        let empty = Self::empty(self.settings, self.bindings.clone(), self.needs_bindings);
        std::mem::replace(self, empty).graph
    }

    pub(crate) fn node(&self, id: Id) -> &Node {
        &self.graph[id]
    }

    /// Adds a node as it is.
    pub(crate) fn push(&mut self, op: Op, mask: Id, args: &[Id]) -> Id {
        self.graph.0.push(Node { op, mask, args: args.into(), span: self.span.clone() });
        Id(self.graph.len() as u32 - 1)
    }

    /// Adds a node of any kind, unless it is known to be another or to do nothing.
    pub(crate) fn add(&mut self, op: Op, mask: Id, args: &[Id]) -> Id {
        match op {
            Op::Const(value) => self.constant(value),
            Op::Call(kernel, target) => self.call_on(kernel, target, mask, args),
            Op::And => self.and(args[0], args[1]),
            Op::Not => self.not(args[0]),
            Op::Faults => self.faults(args[0]),
            Op::Edge | Op::Headers => self.shared(op, mask, args),
            Op::Settle if matches!(self.node(args[0]).op, Op::Headers) => Id::NONE,
            _ if mask == Id::NO => Id::NONE,
            _ => self.push(op, mask, args),
        }
    }

    /// The node that does this work on at least these rows, which is added if there is none.
    pub(super) fn shared(&mut self, op: Op, mask: Id, args: &[Id]) -> Id {
        let work = match &op {
            Op::Const(Value::Object(_) | Value::List(_) | Value::Table(_)) => return self.push(op, mask, args),
            Op::Const(value) => Operation::Scalar(std::mem::discriminant(value), value.to_string()),
            Op::Call(kernel, _) => Operation::Call(*kernel),
            other => Operation::Other(std::mem::discriminant(other)),
        };
        let key = (work, args.into());
        let done = self.done.get(&key).map_or(&[][..], SmallVec::as_slice);
        let (first, later) = done.split_at(done.len().min(SHARING_TRIES));
        let earlier = || first.iter().chain(later.iter().rev().take(SHARING_TRIES)).copied();
        if let Some(id) = earlier().find(|&id| self.implies(mask, self.node(id).mask)) {
            return id;
        }
        if let Some(id) = earlier().find(|&id| self.widens && mask < id && self.implies(self.node(id).mask, mask)) {
            self.graph.0[id.index()].mask = mask;
            return id;
        }
        let id = self.push(op, mask, args);
        self.done.entry(key).or_default().push(id);
        id
    }

    pub(crate) fn constant(&mut self, value: impl Into<Value<'static>>) -> Id {
        self.shared(Op::Const(value.into()), Id::YES, &[])
    }

    pub(crate) fn text(&mut self, text: &str) -> Id {
        self.constant(text.to_owned())
    }

    /// The node's value, if it is a constant.
    pub(crate) fn known(&self, id: Id) -> Option<&Value<'static>> {
        if let Op::Const(value) = &self.node(id).op { Some(value) } else { None }
    }

    /// The result of a pure kernel, if all its operands are constants.
    fn fold(&mut self, kernel: &Kernel, operands: &[Id]) -> Option<Result<Value<'static>, Fault>> {
        let constants: Option<Vec<_>> = operands.iter().map(|&operand| self.known(operand)).collect();
        let constants = constants.filter(|_| kernel.effect == Effect::Pure)?;
        let folded = shardpath_vm::fold(kernel, &constants, &self.settings, &self.bindings);
        self.needs_bindings |= folded.is_none();
        folded
    }

    /// The run's bindings, unless they are pending. The program is then marked as one to compile again.
    pub(crate) fn bindings(&mut self) -> Option<&Bindings> {
        self.needs_bindings |= self.bindings.is_pending();
        Some(&self.bindings).filter(|bindings| !bindings.is_pending())
    }

    /// What stands for a value while the bindings are pending. Nothing is folded with it.
    pub(crate) fn unbound(&mut self) -> Id {
        self.call(&UNBOUND, Id::YES, &[])
    }

    /// Runs a pure kernel now, if all its operands are constants, so that a fault can refuse the rules.
    pub(crate) fn try_fold(&mut self, kernel: &'static Kernel, operands: &[Id]) -> Option<Result<Id, Fault>> {
        let key = (Operation::Call(kernel), operands.into());
        if let Some(&[id]) = self.done.get(&key).map(SmallVec::as_slice).filter(|ids| self.known(ids[0]).is_some()) {
            return Some(Ok(id));
        }
        let folded = self.fold(kernel, operands)?.map(|value| self.constant(value));
        Some(folded.inspect(|&id| _ = self.done.insert(key, [id].into())))
    }

    /// Calls a kernel with exactly these operands.
    fn call_on(&mut self, kernel: &'static Kernel, target: Target, mask: Id, operands: &[Id]) -> Id {
        if let (true, &[condition, a, b]) = (std::ptr::eq(kernel, &SELECT), operands) {
            if a == b || self.implies(mask, condition) {
                return a;
            } else if self.excludes(mask, condition) {
                return b;
            }
        }
        if std::ptr::eq(kernel, &as_bool::KERNEL) && self.is_truth(operands[0]) {
            return self.truth(mask, operands[0]);
        }
        match self.try_fold(kernel, operands) {
            Some(Ok(constant)) => constant,
            _ if mask == Id::NO => Id::NONE,
            _ if kernel.effect > Effect::Line => self.push(Op::Call(kernel, target), mask, operands),
            _ => self.shared(Op::Call(kernel, target), mask, operands),
        }
    }

    /// Calls a kernel that has no state and does not read the line.
    pub(crate) fn call(&mut self, kernel: &'static Kernel, mask: Id, args: &[Id]) -> Id {
        self.apply(kernel, Target::None, mask, args, &[])
    }

    /// Calls any kernel. There is one argument for each parameter that has an operand, but for the line, whose
    /// operands are `line`. A computed target is named by the first. Arguments are prepared as the kernel asks.
    pub(crate) fn apply(&mut self, kernel: &'static Kernel, target: Target, mask: Id, args: &[Id], line: &[Id]) -> Id {
        let mut args = args.iter().copied();
        let mut operands: Vec<Id> = args.by_ref().take(usize::from(target == Target::Computed)).collect();
        for param in (kernel.params)() {
            match param.role {
                Role::Line => operands.extend(line),
                Role::Variable | Role::Context => {}
                Role::KeptNotation => {
                    let name = &operands[..usize::from(target == Target::Computed)];
                    let kept = self.call_on(&LOAD, target, mask, &[name, &[Id::NONE]].concat());
                    operands.push(self.notation_of(kept, mask, Reads(Reads::NUMBER)));
                }
                Role::Rest => operands.extend(args.by_ref()),
                Role::Argument | Role::Optional | Role::Qualifier | Role::Supplied => {
                    let Some(arg) = args.next() else { continue };
                    match param.prepare {
                        Prepare::Nothing => operands.push(arg),
                        Prepare::Replace(kernel) => operands.push(self.prepare(kernel, mask, arg)),
                        Prepare::Beside(kernel) => operands.extend([arg, self.prepare(kernel, mask, arg)]),
                        Prepare::ForVariable(kernel) => {
                            let Target::Fixed(variable) = target else { unreachable!("its name is never computed") };
                            let variable = self.constant(i64::from(variable.0));
                            operands.push(self.call_on(kernel, Target::None, mask, &[arg, variable]));
                        }
                    }
                    operands.extend(param.reads.map(|reads| self.notation_of(arg, mask, reads)));
                }
            }
        }
        operands.extend(args);
        self.call_on(kernel, target, mask, &operands)
    }

    fn prepare(&mut self, kernel: &'static Kernel, mask: Id, arg: Id) -> Id {
        let prepared = self.call(kernel, mask, &[arg]);
        self.name_after(prepared, arg);
        prepared
    }

    pub(crate) fn notation(&mut self, notation: Notation) -> Id {
        self.constant(notation.0)
    }

    /// The notation of a value's text. Unless that is plain to see, it is left for the planner to trace.
    pub(crate) fn notation_of(&mut self, value: Id, mask: Id, reads: Reads) -> Id {
        let has_text = match &self.node(value).op {
            Op::Const(Value::Text(text)) => Notation::is_needed_by(text),
            Op::Call(kernel, _) => kernel.gives_text,
            _ => false,
        };
        match self.fixed_notation {
            None if has_text && mask != Id::NO => {
                let reads = self.constant(i64::from(reads.0));
                self.shared(Op::Call(&NOTATION_OF, Target::None), mask, &[value, reads])
            }
            fixed => self.notation(fixed.unwrap_or(Notation::LITERAL)),
        }
    }

    /// Notes that a column comes from the same header as another.
    pub(crate) fn name_after(&mut self, id: Id, source: Id) {
        if let Some(header) = self.headers.get(&source).cloned() {
            self.name_column(id, header);
        }
    }

    /// Notes which header a column comes from.
    pub(crate) fn name_column(&mut self, id: Id, header: String) {
        if self.known(id).is_none() {
            self.headers.insert(id, header);
        }
    }

    /// The header that each operand of a call comes from.
    pub(crate) fn operand_headers(&self, call: Id) -> Vec<Option<String>> {
        self.node(call).args.iter().map(|operand| self.headers.get(operand).cloned()).collect()
    }

    /// On the rows of `mask`: `a` where `condition` holds, and `b` elsewhere.
    pub(crate) fn select(&mut self, mask: Id, condition: Id, a: Id, b: Id) -> Id {
        self.call_on(&SELECT, Target::None, mask, &[condition, a, b])
    }

    /// A variable's value, or the constant `default` while it is unset.
    pub(crate) fn load(&mut self, variable: VariableId, mask: Id, default: Id) -> Id {
        self.call_on(&LOAD, Target::Fixed(variable), mask, &[default])
    }

    pub(crate) fn store(&mut self, variable: VariableId, mask: Id, value: Id) {
        self.call_on(&STORE, Target::Fixed(variable), mask, &[value]);
    }

    /// Adds one to a variable that holds nothing but such a count.
    pub(crate) fn tick(&mut self, variable: VariableId, mask: Id) {
        self.call_on(&COUNT, Target::Fixed(variable), mask, &[mask]);
    }
}

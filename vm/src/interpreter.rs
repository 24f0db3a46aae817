//! The one interpreter. It runs a plan's instructions over a batch, or over one row inside a cycle.

use std::ops::Range;

use shardpath_memory::Rule;
use smallvec::SmallVec;

use crate::dictionary::DictionaryResults;
use crate::kernels::keys::{KEY_HANDLES, NUMBER_KEYS};
use crate::kernels::notation::watch;
use crate::lift::{KernelCall, Operands, Scalar};
use crate::line::{EditedLines, NoLines, compose};
use crate::{
    BATCH_ROWS, Bindings, Column, Context, Effect, End, Fault, FilePosition, Instruction, Kernel, LoggedEvent, Mark,
    Mask, Notations, Outcome, PASSED_ON, Plan, ProgramSettings, Rows, Scratch, Site, SiteKind, Slot, State, Target,
    Value, table,
};

/// A batch, and what is kept of it from one phase to the next.
pub(crate) struct BatchFrame<'a> {
    /// Its lines in the shard. An exit lowers the end.
    pub(crate) lines: Range<usize>,
    /// The headers that it assumes.
    pub(crate) headers: Value<'static>,
    /// Whether its last line is the last of the run.
    pub(crate) end: Option<End>,
    /// The headers that its last line leaves, if they are others.
    pub(crate) new_headers: Option<Value<'static>>,
    #[expect(clippy::vec_box, reason = "they move in and out of a machine by pointer")]
    kept: Vec<Box<Column<'a>>>,
}

impl BatchFrame<'_> {
    pub(crate) fn new(lines: Range<usize>, headers: Value<'static>) -> Self {
        Self { lines, headers, end: None, new_headers: None, kept: Vec::new() }
    }

    /// How many faults its columns hold.
    pub(crate) fn faults(&self) -> usize {
        self.kept.iter().map(|column| column.fault_count()).sum()
    }

    /// Leaves its columns to the next batch.
    pub(crate) fn retire(self, scratch: &Scratch) {
        scratch.columns.put_back(self.kept.into_iter());
    }

    /// Makes `row` the last row. What a later row decided is void.
    fn cut_after(&mut self, row: usize) {
        let end = self.lines.start + row + 1;
        if end < self.lines.end {
            (self.lines.end, self.end, self.new_headers) = (end, None, None);
        }
    }
}

/// What a phase may touch beyond its frame.
pub(crate) enum PhaseAccess<'p, 'a> {
    Nothing,
    State(&'p mut State),
    Outcome(&'p mut [Outcome<'a>], &'p [Site]),
}

/// Instructions, and the bytes of the rules that each comes from.
pub(crate) type CodeRange<'c> = (&'c [Instruction], &'c [Range<usize>]);

/// The buffers for running one plan over the batches of one shard.
pub(crate) struct Machine<'a> {
    plan: &'a Plan,
    context: Context<'a>,
    #[expect(clippy::vec_box, reason = "a frame's columns move in and out by pointer")]
    columns: Vec<Box<Column<'a>>>,
    stack: Vec<Slot>,
    /// The rows that the frame still has.
    window: Mask,
    /// The member whose output is being written.
    member: usize,
    by_dictionary: DictionaryResults<'a>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(plan: &'a Plan, context: Context<'a>) -> Self {
        let Scratch { constants, columns, .. } = context.scratch;
        let take = |slot| if slot < plan.constants.len() { constants.take() } else { columns.take() };
        let mut columns: Vec<Box<Column>> = (0..plan.slots).map(take).collect();
        for (column, constant) in columns.iter_mut().zip(&plan.constants) {
            column.fill(Rows::Many(&Mask::ALL), constant.as_text().map_or_else(|| constant.clone(), Value::from));
        }
        let by_dictionary = DictionaryResults::default();
        Self { plan, context, columns, stack: Vec::new(), window: Mask::NONE, member: 0, by_dictionary }
    }

    /// Leaves its columns to the next shard.
    pub(crate) fn retire(mut self) {
        self.context.scratch.columns.put_back(self.columns.drain(self.plan.constants.len()..));
        self.context.scratch.constants.put_back(self.columns.into_iter());
    }

    pub(crate) fn plan(&self) -> &'a Plan {
        self.plan
    }

    pub(crate) fn run(&mut self, code: CodeRange, frame: &mut BatchFrame<'a>, mut access: PhaseAccess<'_, 'a>) {
        if code.0.is_empty() {
            return;
        }
        self.context.first = frame.lines.start;
        self.window = Mask::below(frame.lines.len());
        frame.kept.resize_with(self.plan.kept, || self.context.scratch.columns.take());
        // A long shard has pushed them out of the cache. Fetched together, their misses overlap.
        frame.kept.iter().filter(|_| self.context.lines.is_by_column()).for_each(|column| column.prefetch());
        let kept = self.plan.constants.len()..self.plan.constants.len() + self.plan.kept;
        self.columns[kept.clone()].swap_with_slice(&mut frame.kept);
        self.batch(code, frame, &mut access);
        self.columns[kept].swap_with_slice(&mut frame.kept);
    }

    fn batch(&mut self, (code, origins): CodeRange, frame: &mut BatchFrame<'a>, access: &mut PhaseAccess<'_, 'a>) {
        let (mut stack, mut next) = (std::mem::take(&mut self.stack), 0);
        while let Some(&instruction) = code.get(next) {
            next += 1;
            match instruction {
                Instruction::Push(slot) => stack.push(slot),
                Instruction::Cycle(length) => {
                    let body = next..next + length as usize;
                    next = body.end;
                    self.cycle((&code[body.clone()], &origins[body]), &mut stack, frame, access);
                }
                _ => with_taken(instruction, &mut stack, |taken| {
                    shardpath_memory::at(self.rule(instruction, &origins[next - 1]));
                    self.execute::<false>(instruction, taken, 0, frame, access)
                }),
            }
        }
        shardpath_memory::at(Rule::NONE);
        self.stack = stack;
    }

    /// What an instruction's memory is put down to.
    #[inline]
    fn rule(&self, instruction: Instruction, origin: &Range<usize>) -> Rule {
        let keeps = |kernel: &Kernel| {
            matches!(kernel.effect, Effect::Aggregates | Effect::Writes)
                || std::ptr::eq(kernel, &NUMBER_KEYS)
                || std::ptr::eq(kernel, &KEY_HANDLES)
        };
        let keeps =
            matches!(instruction, Instruction::Call { kernel, .. } if keeps(self.plan.kernels[usize::from(kernel)]));
        Rule::new(origin.start, keeps)
    }

    /// The stack is the same on every row, so it is worked out once.
    fn cycle(
        &mut self,
        (body, origins): CodeRange,
        stack: &mut Vec<Slot>,
        frame: &mut BatchFrame<'a>,
        access: &mut PhaseAccess<'_, 'a>,
    ) {
        let mut steps: Vec<(Instruction, SmallVec<[Slot; 8]>, Rule)> = Vec::with_capacity(body.len());
        for (&instruction, origin) in body.iter().zip(origins) {
            with_taken(instruction, stack, |taken| {
                if !matches!(instruction, Instruction::Push(_) | Instruction::Pop) {
                    steps.push((instruction, taken.into(), self.rule(instruction, origin)));
                }
            });
        }
        let results = steps.iter().filter_map(|(instruction, ..)| instruction.stack_effect().1);
        results.for_each(|into| self.columns[usize::from(into.0)].reset());
        let mut row = 0;
        while row < frame.lines.len() {
            for (instruction, taken, rule) in &steps {
                shardpath_memory::at(*rule);
                self.execute::<true>(*instruction, taken, row, frame, access);
            }
            row += 1;
        }
    }

    /// Runs an instruction on the columns that it has `taken`: for the whole batch or, if `ONE_ROW`, for `row` alone.
    #[inline(always)]
    fn execute<const ONE_ROW: bool>(
        &mut self,
        instruction: Instruction,
        taken: &[Slot],
        row: usize,
        frame: &mut BatchFrame<'a>,
        access: &mut PhaseAccess<'_, 'a>,
    ) {
        let slot = |place: usize| usize::from(taken[place].0);
        match instruction {
            Instruction::Push(_) | Instruction::Pop | Instruction::Cycle(_) => {}
            Instruction::Call { kernel, target, into, .. } => {
                self.call::<ONE_ROW>(self.plan.kernels[usize::from(kernel)], taken, target, into, row, access);
            }
            Instruction::And(into) => {
                self.logic::<ONE_ROW>(into, row, |at, word| at[slot(0)].truths.0[word] & at[slot(1)].truths.0[word]);
            }
            Instruction::Not(into) => self.logic::<ONE_ROW>(into, row, |at, word| !at[slot(0)].truths.0[word]),
            Instruction::Faults(into) => self.logic::<ONE_ROW>(into, row, |at, word| at[slot(0)].faulted.0[word]),
            Instruction::Headers(into) => self.headers::<ONE_ROW>(into, row, frame),
            Instruction::Settle => self.settle::<ONE_ROW>(slot(0), slot(1), row, frame),
            Instruction::Exit(end) => {
                let exit = match ONE_ROW {
                    true => self.columns[slot(0)].truths.has(row).then_some(row),
                    false => self.live::<false>(slot(0), row).first(),
                };
                if let Some(row) = exit {
                    self.cut_after(row, frame);
                    frame.end = frame.end.max(Some(end));
                }
            }
            Instruction::Log(_) | Instruction::Mark(_) | Instruction::Write { .. } | Instruction::Compose(_) => {
                let PhaseAccess::Outcome(outcomes, sites) = access else {
                    unreachable!("only the finish phase has output")
                };
                self.emit(instruction, taken, frame, &mut outcomes[self.member], sites);
            }
            Instruction::Watch => {
                let operands = [1, 2, 3].map(|place| &*self.columns[slot(place)]);
                watch(&self.live::<false>(slot(0), row), operands, &self.context);
            }
            Instruction::Member(member) => {
                let PhaseAccess::Outcome(outcomes, _) = access else {
                    unreachable!("only the finish phase has output")
                };
                self.member = member.into();
                if let Some(last) = self.live::<false>(slot(0), row).last() {
                    outcomes[self.member].lines_read = frame.lines.start + last + 1;
                }
            }
            Instruction::Release(slot) => self.columns[usize::from(slot.0)].release(row),
        }
    }

    /// The rows of a mask that are being run.
    #[inline]
    fn live<const ONE_ROW: bool>(&self, mask: usize, row: usize) -> Mask {
        self.columns[mask].truths & if ONE_ROW { Mask::of(row..row + 1) } else { self.window }
    }

    fn cut_after(&mut self, row: usize, frame: &mut BatchFrame) {
        frame.cut_after(row);
        self.window = Mask::below(frame.lines.len());
    }

    #[inline(always)]
    fn call<const ONE_ROW: bool>(
        &mut self,
        kernel: &Kernel,
        taken: &[Slot],
        target: Target,
        into: Slot,
        row: usize,
        access: &mut PhaseAccess,
    ) {
        let mask = usize::from(taken[0].0);
        let live;
        let rows = if ONE_ROW {
            self.columns[mask].truths.has(row).then_some(Rows::One(row))
        } else {
            live = self.live::<false>(mask, row);
            self.columns[usize::from(into.0)].reset();
            (!live.is_empty()).then_some(Rows::Many(&live))
        };
        if let Some(rows) = rows {
            let (operands, out) = Operands::around(&mut self.columns, into, &taken[1..]);
            let once = !ONE_ROW && kernel.effect == Effect::Pure && operands.iter().all(Column::is_uniform);
            if let (Rows::Many(rows), Effect::Pure, false) = (rows, kernel.effect, once)
                && self.by_dictionary.run(kernel, rows, operands, &self.context, out).is_some()
            {
                return;
            }
            let state = match access {
                PhaseAccess::State(state) => Some(&mut **state),
                _ => None,
            };
            let rows = if once { Rows::One(0) } else { rows };
            (kernel.run)(KernelCall { rows, operands, target, state, context: &self.context }, out);
            if once {
                out.spread();
            }
        }
    }

    #[inline(always)]
    fn logic<const ONE_ROW: bool>(&mut self, into: Slot, row: usize, word: impl Fn(&[Box<Column>], usize) -> u64) {
        let index = usize::from(into.0);
        if ONE_ROW {
            // The earlier rows of the word come out as they did before, and the later ones are yet to be written.
            let place = row % BATCH_ROWS / 64;
            let bits = word(&self.columns, place);
            self.columns[index].truths.0[place] = bits;
            self.columns[index].lane = crate::column::Lane::Bool;
        } else {
            let truths = Mask(std::array::from_fn(|place| word(&self.columns, place)));
            self.columns[index].reset();
            self.columns[index].set_truths(Rows::Many(&truths), &truths);
        }
    }

    fn headers<const ONE_ROW: bool>(&mut self, into: Slot, row: usize, frame: &BatchFrame) {
        let out = &mut self.columns[usize::from(into.0)];
        let rows = if ONE_ROW { Rows::One(row) } else { Rows::Many(&self.window) };
        if !ONE_ROW {
            out.reset();
        }
        if self.context.lines.has_own_headers() {
            self.context.lines.read_headers(self.context.first, rows, out);
        } else {
            out.fill(rows, frame.headers.clone());
        }
    }

    // Inlined, its mask would be worked out for every row of every cycle.
    #[inline(never)]
    fn settle<const ONE_ROW: bool>(&mut self, mask: usize, headers: usize, row: usize, frame: &mut BatchFrame) {
        let rows = &self.live::<ONE_ROW>(mask, row);
        let headers = &self.columns[headers];
        if self.context.lines.has_own_headers() || headers.is_always(&frame.headers, rows) {
            return;
        }
        if let Some(row) = rows.iter().find(|&row| headers.get(row) != frame.headers) {
            let headers = headers.get(row).to_static();
            self.cut_after(row, frame);
            frame.new_headers = Some(headers);
        }
    }

    fn emit(
        &mut self,
        instruction: Instruction,
        taken: &[Slot],
        frame: &BatchFrame,
        outcome: &mut Outcome<'a>,
        sites: &[Site],
    ) {
        let mut rows = self.live::<false>(taken[0].0.into(), 0);
        let mut operands = Operands::all(&self.columns, &taken[1..]);
        if table::take_lines(instruction, &mut rows, operands, frame, self.member, &self.context, outcome) {
            return;
        }
        match (instruction, &mut outcome.trace) {
            (Instruction::Mark(mark), Some(trace)) => trace.mark(mark, self.context.first, &rows),
            (Instruction::Write { output: output @ ..PASSED_ON, .. }, Some(trace)) => {
                trace.write(output.into(), self.context.first, &rows)
            }
            (Instruction::Compose(_), Some(trace)) => trace.write(0, self.context.first, &rows),
            _ => {}
        }
        match instruction {
            _ if rows.is_empty() => {}
            Instruction::Mark(Mark::Checked | Mark::Skipped) => {}
            Instruction::Mark(Mark::Scanned) => outcome.scanned += rows.count() as u64,
            Instruction::Mark(Mark::Matched) => outcome.matched += rows.count() as u64,
            Instruction::Mark(Mark::Failed) => outcome.failed = true,
            Instruction::Mark(Mark::FailedAll) => outcome.failed_all = true,
            Instruction::Log(site) => {
                let site = usize::from(site);
                log(site, sites[site].kind, operands.next(), &rows, &self.context, &mut outcome.events);
            }
            Instruction::Write { output, .. } => {
                let columns = operands.next();
                if let Some(row) = rows.first().filter(|_| output == 0 && outcome.first_collected.is_none()) {
                    outcome.first_collected = Some((self.context.first + row, columns.get(row).to_static()));
                }
                let out = outcome.outputs.get_mut(usize::from(output)).unwrap_or(&mut outcome.passed_on);
                EditedLines::take(&mut operands, &self.context).write(&rows, columns, out);
            }
            Instruction::Compose(_) => compose(operands, &rows, &self.context, &mut outcome.outputs[0]),
            _ => unreachable!("not an output instruction"),
        }
    }
}

/// Lends `work` what the instruction takes off the stack, and leaves the stack as the instruction does.
#[inline(always)]
fn with_taken(instruction: Instruction, stack: &mut Vec<Slot>, work: impl FnOnce(&[Slot])) {
    let (taken, left) = instruction.stack_effect();
    let base = stack.len() - taken;
    work(&stack[base..]);
    stack.truncate(base);
    stack.extend(left);
}

fn log<'a>(
    site: usize,
    kind: SiteKind,
    column: &Column<'a>,
    rows: &Mask,
    cx: &Context<'a>,
    log: &mut Vec<LoggedEvent<'a>>,
) {
    log.reserve(rows.count());
    let texts = <&str>::lane(column).and_then(|lane| column.blocks(lane));
    rows.each(|row| {
        let line = cx.first + row;
        match kind {
            SiteKind::Error | SiteKind::Caution | SiteKind::Print | SiteKind::File | SiteKind::Table => {
                log.push(LoggedEvent {
                    line,
                    site,
                    code: "rule",
                    gist: None,
                    operand: None,
                    cell: None,
                    text: texts
                        .filter(|_| !column.odd.has(row))
                        .map_or_else(|| cx.text_of(&column.get(row)), |texts| texts.get(row)),
                });
            }
            SiteKind::Fault | SiteKind::Warning => log.extend(column.faults_of(row).map(|fault| LoggedEvent {
                line,
                site,
                code: fault.code(),
                gist: fault.gist(),
                operand: fault.operand(),
                cell: fault.cell().map(|cell| cell.each_ref().map(|text| cx.scratch.keep(text))),
                text: cx.scratch.keep(fault.message()),
            })),
        }
    });
}

/// Runs a pure kernel on constants. Gives None if the result depends on bindings that are pending.
pub fn fold(
    kernel: &Kernel,
    constants: &[&Value<'static>],
    settings: &ProgramSettings,
    bindings: &Bindings,
) -> Option<Result<Value<'static>, Fault>> {
    let (scratch, position, notations) = (Scratch::default(), FilePosition::default(), Notations::default());
    let context = Context {
        lines: &NoLines,
        file: "",
        document: None,
        position: &position,
        scratch: &scratch,
        settings,
        bindings,
        notations: &notations,
        later_records: None,
        aggregates: None,
        program: 0,
        first: 0,
    };
    let mut columns: Vec<Box<Column>> = constants.iter().map(|_| Box::default()).collect();
    for (column, constant) in columns.iter_mut().zip(constants) {
        column.fill(Rows::Many(&Mask::ALL), context.borrow(constant));
    }
    let slots: Vec<Slot> = (0..constants.len()).map(|slot| Slot(slot as u16)).collect();
    let mut out = Column::default();
    let operands = Operands::all(&columns, &slots);
    (kernel.run)(
        KernelCall { rows: Rows::One(0), operands, target: Target::None, state: None, context: &context },
        &mut out,
    );
    let is_premature = bindings.is_pending() && scratch.has_read_bindings.get();
    (!is_premature).then(|| out.fault(0).cloned().map_or_else(|| Ok(out.get(0).to_static()), Err))
}

//! Runs blocks ahead of their turn, and merges what they give.

use serde::{Deserialize, Serialize};
use shardpath_csv::split::Stretch;
use shardpath_vm::{EmptyRows, Guess, Merge, Program, Sightings, State, Value, VariableId};

use super::wire::{self, Portable};
use super::{Block, RangedFile};
use crate::run::pass::{self, Memory, final_checks};
use crate::run::results;
use crate::{Compiled, Error, Output, Verdict};

/// What a block gave, but for what went to its outputs. It assumes the state that the first block leaves.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    /// For each program that runs.
    members: Vec<MemberResult>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct MemberResult {
    /// It has no variables.
    verdict: Verdict,
    /// For each of the program's merges, what the block alone made of the variable.
    variables: Vec<Option<Portable>>,
    #[serde(with = "wire::sightings")]
    sightings: Sightings,
}

impl MemberResult {
    fn merges<'m>(&'m self, program: &'m Program) -> impl Iterator<Item = (VariableId, Merge, &'m Value<'static>)> {
        let values = merges(program).iter().zip(&self.variables);
        values.filter_map(|(&(variable, merge), value)| Some((variable, merge, &value.as_ref()?.0)))
    }
}

fn merges(program: &Program) -> &[(VariableId, Merge)] {
    program.merges.as_deref().unwrap_or_default()
}

/// Whether the program has code of its own for a line that may be in the stretch, or came before it.
fn reaches_its_end(program: &Program, stretch: &Stretch) -> bool {
    let last = program.scan.highest(stretch.totals.last_line(program.scan.1 == EmptyRows::Blank));
    program.edge.is_some() && last.is_some_and(|last| last < stretch.end.line)
        || program.closing.is_some() && stretch.is_final
}

impl RangedFile<'_> {
    /// Runs a block without waiting for those before it. Gives None if it must run in its turn, or if no turn is likely
    /// to come. What the outputs have had is then void.
    pub fn run_ahead(&self, block: &Block, outputs: &[&dyn Output]) -> Result<Option<Part>, Error> {
        let Some(head) = block.head else { return Ok(None) };
        let (mut memory, _) = self.run_stretch(head, None, &[])?;
        let programs = || self.members().map(|(_, unit)| &*unit.program);
        let is_scanning = |program: &Program| program.scan.highest(None) >= Some(block.own.start.line);
        let scanning = programs().zip(&memory.states).filter(|(program, state)| is_live(state) && is_scanning(program));
        let scanning: Vec<&Program> = scanning.map(|(program, _)| program).collect();
        if scanning.is_empty() || scanning.iter().any(|program| reaches_its_end(program, &block.own)) {
            return Ok(None);
        }
        let assumed: Vec<Guess> = memory.states.iter().map(|state| state.guess().clone()).collect();
        for (program, state) in programs().zip(&mut memory.states) {
            merges(program).iter().for_each(|&(variable, merge)| _ = state.take(variable, merge));
        }
        let (memory, verdicts) = self.run_stretch(block.own, Some(memory), outputs)?;
        let members = self.members().zip(memory.states).zip(memory.watched).zip(&assumed);
        let members = members.map(|((((place, unit), mut state), watched), assumed)| {
            let variables =
                merges(&unit.program).iter().map(|&(variable, merge)| state.take(variable, merge).map(Portable));
            let verdict = Verdict { variables: Vec::new(), ..verdicts[place].clone() };
            let variables = variables.collect();
            state.guess().has_headers_of(assumed).then_some(MemberResult {
                verdict,
                variables,
                sightings: watched.sightings,
            })
        });
        Ok(members.collect::<Option<_>>().map(|members| Part { members }))
    }

    /// Begins to merge the blocks.
    pub fn merging(&self) -> Merging<'_> {
        Merging { file: self, run: None }
    }

    /// Each of the verdicts counts this stretch alone.
    pub(super) fn run_stretch(
        &self,
        stretch: Stretch,
        memory: Option<Memory>,
        outputs: &[&dyn Output],
    ) -> Result<(Memory, Vec<Verdict>), Error> {
        let mut verdicts: Vec<Verdict> =
            self.rules.units().iter().map(|unit| Verdict::new(unit, Some(self.reader.name().into()))).collect();
        let members: Vec<usize> = self.members().map(|(place, _)| place).collect();
        self.context.load_lookups(&self.rules)?;
        let memory = self.context.within_memory(Some(&self.rules), self.reader.name().into(), || {
            pass::resume(
                self.rules.units(),
                &members,
                self.input(stretch)?,
                memory,
                &self.context,
                outputs,
                &mut verdicts,
            )
        })?;
        Ok((memory, verdicts))
    }
}

fn is_live(state: &State) -> bool {
    state.guess().end().is_none()
}

/// Takes a file's blocks in order. Each is [merged](Self::merge) or, failing that, [run](Self::run).
pub struct Merging<'f> {
    file: &'f RangedFile<'f>,
    /// None before the first block.
    run: Option<BlockRun>,
}

struct BlockRun {
    head: Stretch,
    /// What the first block left, and so what all parts assume.
    assumed: Vec<Guess>,
    memory: Memory,
    /// For each unit. Only their counts are kept up.
    verdicts: Vec<Verdict>,
}

impl Merging<'_> {
    /// Merges the next block's part, and gives for each unit whether what went to its outputs counts. It does not once
    /// the program has ended. Gives None if the block must be [run](Self::run) instead.
    pub fn merge(&mut self, block: &Block, part: Option<&Part>) -> Option<Vec<bool>> {
        let (file, run) = (self.file, self.run.as_mut()?);
        let mut counts = vec![false; file.rules.units().len()];
        let live: Vec<_> =
            file.members().enumerate().filter(|&(member, _)| is_live(&run.memory.states[member])).collect();
        for &(member, (_, unit)) in &live {
            let (program, state) = (&unit.program, &run.memory.states[member]);
            let mut merges = part?.members.get(member)?.merges(program);
            let holds = !reaches_its_end(program, &block.own)
                && state.guess().has_headers_of(&run.assumed[member])
                && merges.all(|(variable, merge, later)| state.can_merge(variable, merge, later));
            holds.then_some(())?;
        }
        for (member, (place, unit)) in live {
            let (later, state) = (&part?.members[member], &mut run.memory.states[member]);
            later.merges(&unit.program).for_each(|(variable, merge, later)| state.merge(variable, merge, later));
            state.merge_end(later.verdict.end);
            run.memory.watched[member].sightings.extend(later.sightings.clone());
            add_counts(&later.verdict, &mut run.verdicts[place]);
            counts[place] = true;
        }
        Some(counts)
    }

    /// Runs the next block on the state so far. All that goes to the outputs counts.
    ///
    /// # Errors
    /// The merge cannot go on after one.
    pub fn run(&mut self, block: &Block, outputs: &[&dyn Output]) -> Result<(), Error> {
        let memory = self.run.as_mut().map(|run| std::mem::take(&mut run.memory));
        let (memory, mut verdicts) = self.file.run_stretch(block.own, memory, outputs)?;
        // A table that a verdict shares would be copied at its next change.
        verdicts.iter_mut().for_each(|verdict| verdict.variables.clear());
        if let Some(run) = &mut self.run {
            verdicts.iter().zip(&mut run.verdicts).for_each(|(own, all)| add_counts(own, all));
            run.memory = memory;
        } else {
            let assumed = memory.states.iter().map(|state| state.guess().clone()).collect();
            self.run = Some(BlockRun { head: block.own, assumed, memory, verdicts });
        }
        Ok(())
    }

    /// Gives the outputs what only the whole file shows, after all that its blocks gave. The outputs are yet to
    /// [conclude](Output::conclude) with the verdicts.
    pub fn finish(self, outputs: &[&dyn Output]) -> Result<Vec<Verdict>, Error> {
        let run = self.run.ok_or_else(|| Error::Usage("no block has been merged".into()))?;
        let no_lines = Stretch { end: run.head.start, ..run.head };
        let (memory, mut verdicts) = self.file.run_stretch(no_lines, Some(run.memory), &[])?;
        run.verdicts.iter().zip(&mut verdicts).for_each(|(counted, verdict)| add_counts(counted, verdict));
        let members: Vec<usize> = self.file.members().map(|(place, _)| place).collect();
        final_checks::check(self.file.rules.units(), &members, &memory, &self.file.context, outputs, &mut verdicts)?;
        results::settle_group(self.file.rules.units(), &mut verdicts)?;
        Ok(verdicts)
    }
}

fn add_counts(from: &Verdict, to: &mut Verdict) {
    to.line_count += from.line_count;
    to.scan_count += from.scan_count;
    to.match_count += from.match_count;
    to.error_count += from.error_count;
    to.error_line_count += from.error_line_count;
    to.empty_row_count += from.empty_row_count;
    to.outage = to.outage.take().or_else(|| from.outage.clone());
    to.valid &= from.valid;
    to.fails_group |= from.fails_group;
}

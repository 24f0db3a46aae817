//! Decides whether ranges of a file can run apart, on different machines, and still give the one result.
//!
//! Only the steady plan counts. The first scanned line runs ahead of all ranges, and the last after they have merged.

use std::collections::BTreeMap;

use shardpath_vm::kernels::documents::take_document;
use shardpath_vm::kernels::fingerprints::FILE_DIGEST;
use shardpath_vm::kernels::notation::BEGIN_SECTION;
use shardpath_vm::{Effect, Merge, Obstacle, ObstacleKind, Site, SiteKind, Target, VariableId};

use super::live_nodes;
use crate::ir::{Graph, Node, Op};

/// How each variable that `steady` writes merges. `all` are the program's graphs, for whatever line.
pub(super) fn merges<'g>(
    steady: &Graph,
    all: impl Iterator<Item = &'g Graph>,
    sites: &[Site],
) -> Result<Vec<(VariableId, Merge)>, Obstacle> {
    let obstacle = |node: &Node, cause| Obstacle { cause, origin: node.span.clone() };
    let writes_file = |node: &Node| matches!(node.op, Op::Log(site) if matches!(sites[usize::from(site)].kind, SiteKind::File | SiteKind::Table));
    for node in all.flat_map(live_nodes) {
        if node.calls(&FILE_DIGEST) || node.calls(&BEGIN_SECTION) || node.calls(&take_document::KERNEL) {
            return Err(obstacle(node, ObstacleKind::WholeFile));
        } else if writes_file(node) {
            return Err(obstacle(node, ObstacleKind::WritesFile));
        }
    }

    let mut merges = BTreeMap::new();
    for node in live_nodes(steady).filter(|node| node.has_state()) {
        let (&Op::Call(kernel, _), Target::Fixed(variable)) = (&node.op, node.target()) else {
            return Err(obstacle(node, ObstacleKind::AnyVariable));
        };
        if kernel.effect == Effect::Writes {
            let agreed = kernel.merge.filter(|&merge| *merges.entry(variable).or_insert(merge) == merge);
            agreed.ok_or_else(|| obstacle(node, ObstacleKind::DoesNotMerge(variable)))?;
        }
    }
    // Where a merge applies, a kernel's faults come from its operands alone. Its value is another matter.
    for user in live_nodes(steady) {
        for input in user.values_read(sites) {
            if let Target::Fixed(variable) = steady[input].target()
                && merges.contains_key(&variable)
            {
                return Err(obstacle(&steady[input], ObstacleKind::Reads(variable)));
            }
        }
    }
    Ok(merges.into_iter().collect())
}

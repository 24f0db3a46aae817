//! The parts of an Office package, and the relationships by which they name each other.

use std::io::{self, Read};

use super::xml::Xml;
use crate::Archive;

pub struct Relationship {
    pub id: String,
    /// The last word of its type, such as `worksheet`.
    pub kind: String,
    /// The name of the part that it leads to.
    pub target: String,
}

/// The whole of a part, or nothing if the package lacks it.
pub fn read_part(archive: &mut Archive, name: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(entry) = archive.find(name) {
        shardpath_memory::ask_if_large(archive.size_of(entry).try_into().unwrap_or(usize::MAX));
        archive.read(name)?.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Those of a part or, for the empty name, those of the package.
pub fn relationships(archive: &mut Archive, part: &str, format: &'static str) -> io::Result<Vec<Relationship>> {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
    let text = read_part(archive, &format!("{folder}_rels/{name}.rels"))?;
    let (mut xml, mut found) = (Xml::new(&text, format), Vec::new());
    while let Some(element) = xml.element()? {
        let [id, kind, target] = ["Id", "Type", "Target"].map(|name| element.attribute(name));
        if let (Some(kind), Some(target)) = (kind, target) {
            let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
            found.push(Relationship { id: id.unwrap_or_default(), kind, target: resolve(folder, &target) });
        }
    }
    Ok(found)
}

fn resolve(folder: &str, target: &str) -> String {
    let start = if target.starts_with(['/', '\\']) { "" } else { folder };
    let mut path = Vec::new();
    for segment in start.split('/').chain(target.split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." => _ = path.pop(),
            name => path.push(name),
        }
    }
    path.join("/")
}

//! Texts made from others. Nothing is trimmed, and a missing value gives none.

use encoding_rs::Encoding;
use percent_encoding::percent_decode_str;
use shardpath_scalar::text;

use crate::Context;
use crate::lift::{Rest, Verbatim};

kernel! {
    /// The text in lower case.
    pub fn lower_case(text: &'a str, context: &Context<'a>) -> Verbatim<&'a str> {
        let is_lower = text.bytes().fold(true, |all, byte| all & byte.is_ascii() & !byte.is_ascii_uppercase());
        Verbatim(if is_lower { text } else { context.write(|out| text::write_lower(text, out)) })
    }

    /// The texts, one after the other.
    pub fn join_texts(context: &Context<'a>, parts: Rest<'_, 'a>) -> Option<Verbatim<&'a str>> {
        let join = |out: &mut String| parts.try_each(|part, _| part.as_text().map(|part| out.push_str(part)).ok_or(()));
        context.scratch.try_write(join).ok().map(Verbatim)
    }

    /// A path up to the last `.` of its last segment.
    pub fn without_extension(path: &'a str) -> Verbatim<&'a str> {
        let dot = path.rfind(['.', '/', '\\']).filter(|&at| path[at..].starts_with('.'));
        Verbatim(dot.map_or(path, |dot| &path[..dot]))
    }

    /// The text with each run of `%XX` read in a charset. A bad escape or an unknown charset gives None.
    pub fn percent_decoded(text: &'a str, charset: &'a str, context: &Context<'a>) -> Option<Verbatim<&'a str>> {
        // The standard of `encoding_rs` takes this name for windows-1252, which differs from 0x80 to 0x9F.
        let is_latin1 = ["ISO-8859-1", "ISO8859_1", "latin1"].iter().any(|name| name.eq_ignore_ascii_case(charset));
        let encoding = if is_latin1 { None } else { Some(Encoding::for_label_no_replacement(charset.as_bytes())?) };
        context.scratch.try_write(|out| decode(text, encoding, out).ok_or(())).ok().map(Verbatim)
    }
}

/// No encoding means Latin-1.
fn decode(mut text: &str, encoding: Option<&'static Encoding>, out: &mut String) -> Option<()> {
    let is_escape = |[mark, high, low]: &&[u8; 3]| *mark == b'%' && high.is_ascii_hexdigit() && low.is_ascii_hexdigit();
    let mut bytes = smallvec::SmallVec::<[u8; 64]>::new();
    while let Some((plain, rest)) = text.find('%').map(|at| text.split_at(at)) {
        let escapes = rest.as_bytes().as_chunks().0.iter().take_while(is_escape).count();
        let run;
        (run, text) = (escapes > 0).then(|| rest.split_at(escapes * 3))?;
        bytes.clear();
        bytes.extend(percent_decode_str(run));
        out.push_str(plain);
        match encoding {
            Some(encoding) => out.push_str(&encoding.decode_without_bom_handling_and_without_replacement(&bytes)?),
            None => out.extend(bytes.iter().copied().map(char::from)),
        }
    }
    out.push_str(text);
    Some(())
}

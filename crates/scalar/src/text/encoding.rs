//! The names of encodings.

use encoding_rs::Encoding;

/// The encoding with this label in the WHATWG Encoding Standard, or with this spelling of it in Python.
pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let plain = name.to_ascii_lowercase().replace(['-', '_'], "");
    let respelled = match plain.as_str() {
        "utf8sig" | "cp65001" => "utf-8",
        "utf16" => "utf-16",
        "utf16le" => "utf-16le",
        "utf16be" => "utf-16be",
        "macroman" => "macintosh",
        "cp874" => "windows-874",
        "cp932" => "shift_jis",
        "cp936" | "ms936" => "gbk",
        "cp949" | "ms949" => "euc-kr",
        "cp950" | "ms950" => "big5",
        plain => plain,
    };
    [name, &name.replace('_', "-"), respelled]
        .into_iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
}

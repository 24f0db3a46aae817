//! Writing values by Python's format specs and templates.

use shardpath_vm::kernels::formatting;

use crate::csvpath::registry::Example;

functions! {
    #![family = "Text"]

    /// The value written by a Python format spec such as `,.2f`, or a date by `strftime` codes. A cell is text, so a
    /// spec for numbers needs `int` or `float` first. An empty or missing value stays so.
    #[function(example = Example(
        r#"$[1*][ @shown = format(float(#a), ",.2f") ]"#,
        "a\n1234.5",
        "1234.5\n@shown = '1,234.50'",
    ))]
    fn format = formatting::format;

    /// The template with the value in place of `{}`, or of each `{0}`. A field may have a spec as for `format`, as in
    /// `{:.2f}`, and `{{` is a brace. A missing value stays missing.
    #[function(example = Example(
        r#"$[1*][ @sku = interpolate(int(#a), "AB-{:04d}") ]"#,
        "a\n7",
        "7\n@sku = 'AB-0007'",
    ))]
    fn interpolate = formatting::interpolate;
}

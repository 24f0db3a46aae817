//! Measuring, searching and changing text.

use shardpath_vm::kernels::stacks::look_up;
use shardpath_vm::kernels::text;
use shardpath_vm::kernels::values::as_bool;

use crate::csvpath::registry::{Example, Gives, Kinds, Takes, Vote};

functions! {
    #![family = "Text"]

    /// How many characters the text has. A missing value has none. It votes yes if there are any.
    #[function(
        gives = Gives::Integer,
        vote = Vote::Test(&as_bool::KERNEL),
        example = Example("$[1*][ length(#city) == 5 ]", "city\nMalmö\nOslo", "Malmö"),
    )]
    fn length = text::length;

    /// Whether the text has at least so many characters.
    #[function(
        accepts = &[Kinds::VALUE, Kinds::LITERAL],
        vote = Vote::Value,
        example = Example("$[1*][ min_length(#code, 3) ]", "code\nab\nabc", "abc"),
    )]
    fn min_length | fn too_long = text::min_length;

    /// Whether the text has at most so many characters.
    #[function(
        accepts = &[Kinds::VALUE, Kinds::LITERAL],
        vote = Vote::Value,
        example = Example("$[1*][ max_length(#code, 3) ]", "code\nabc\nabcd", "abc"),
    )]
    fn max_length | fn too_short = text::max_length;

    /// The text in upper case.
    #[function(
        vote = Vote::Always(true),
        example = Example("$[1*][ @word = upper(#a) ]", "a\nStraße", "Straße\n@word = 'STRASSE'"),
    )]
    fn upper = text::upper;

    /// The text in lower case.
    #[function(example = Example(r#"$[1*][ lower(#ok) == "yes" ]"#, "ok\nYES\nNo", "YES"))]
    fn lower = text::lower;

    /// The text with its first character in upper case or, if `each_word` is true, also each one after a space.
    #[function(
        accepts = &[Kinds::VALUE, Kinds::VALUE.but(Kinds::HEADER)],
        vote = Vote::Always(true),
        example = Example("$[1*][ @city = caps(#city, yes()) ]", "city\nnew york", "new york\n@city = 'New York'"),
    )]
    fn caps = text::caps;

    /// The text without white space at either end.
    #[function(
        gives = Gives::Argument,
        accepts = &[Kinds::COMPUTED],
        example = Example(r#"$[1][ @wide = " x " @bare = strip(@wide) ]"#, "a\n1", "1\n@wide = ' x '\n@bare = 'x'"),
    )]
    fn strip = text::strip;

    /// The first `length` characters of the text.
    #[function(
        breaks_off = true,
        example = Example(r#"$[1*][ substring(#iban, 2) == "DE" ]"#, "iban\nDE89\nFR14", "DE89"),
    )]
    fn substring = text::substring;

    /// The text with each occurrence of `old` replaced by `new`. If either is missing, the text stays as it is.
    #[function(example = Example(r#"$[1*][ @n = alter(#phone, "-", "") ]"#, "phone\n5-5-5", "5-5-5\n@n = '555'"))]
    fn alter = text::alter;

    /// The printed forms of the arguments, one after the other. A stack after the first gives its items.
    #[function(example = Example(r#"$[1*][ @bin = concat(#row, "-", 7) ]"#, "row\nA", "A\n@bin = 'A-7'"))]
    fn concat = text::concat;

    /// Whether `part` occurs in the text. It is false if either is missing.
    #[function(
        vote = Vote::Value,
        example = Example(r#"$[1*][ contains(#mail, "@") ]"#, "mail\nkit@example.com\nkit", "kit@example.com"),
    )]
    fn contains = text::contains;

    /// How many characters stand before the first `part` in the text, or -1. It votes yes if there is one.
    #[function(
        gives = Gives::Integer,
        vote = Vote::Test(&text::is_found::KERNEL),
        example = Example(r#"$[1*][ @at = find(#mail, "@") ]"#, "mail\nkit@example.com", "kit@example.com\n@at = 3"),
    )]
    fn find = text::find;

    /// Whether the text begins with `prefix`. Both are trimmed first, and an empty prefix never matches.
    #[function(
        vote = Vote::Value,
        example = Example(r#"$[1*][ starts_with(#sku, "AB") ]"#, "sku\nAB-1\nXY-2", "AB-1"),
    )]
    fn starts_with | fn startswith = text::starts_with;

    /// Whether the text ends with `suffix`. Both are trimmed first, and an empty suffix never matches.
    #[function(
        vote = Vote::Value,
        example = Example(r#"$[1*][ ends_with(#weight, "kg") ]"#, "weight\n5 kg\n5 g", "5 kg"),
    )]
    fn ends_with | fn endswith = text::ends_with;

    /// The primary Double Metaphone code of the text, which words that sound alike share.
    /// With `spellings`, a table of another run that has codes as its keys, it is the value under that code, or None.
    #[function(
        takes = &[Takes::one("text", Kinds::VALUE), Takes::optional("spellings", Kinds::REFERENCE)],
        example = Example(r#"$[1*][ metaphone(#name) == metaphone("Smith") ]"#, "name\nSmyth\nJones", "Smyth"),
    )]
    fn metaphone(cx, call) {
        let values = cx.values(call.args, call.rows);
        let code = cx.run(&text::metaphone::KERNEL, call.rows, &values[..1]);
        let value = values.get(1).map_or(code, |&spellings| cx.run(&look_up::KERNEL, call.rows, &[spellings, code]));
        cx.abstain(value)
    }
}

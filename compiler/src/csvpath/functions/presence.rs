//! Whether values are there: among the arguments, in the line's cells or in the variables.

use shardpath_vm::Kernel;
use shardpath_vm::kernels::logic::{
    all_cells_empty, all_cells_filled, all_variables_filled, any_cell_filled, any_cell_reads, any_variable_filled,
    any_variable_reads, is_empty, is_filled,
};
use shardpath_vm::kernels::values::text_of;

use crate::csvpath::lower::{Call, Lowering};
use crate::csvpath::registry::{Example, Gives, Kinds, Takes};
use crate::csvpath::syntax::Expr;
use crate::ir::Id;

functions! {
    #![family = "Logic"]

    /// Whether no argument is missing or empty text. `all()` and `all(headers())` test the line's cells, of which
    /// there must be as many as headers, and `all(variables())` tests the variables.
    #[function(
        gives = Gives::Truth,
        takes = &[Takes::any("values", Kinds::COMPUTED)],
        example = Example("$[1*][ all() ]", "a,b\n1,2\n3,\n4", "1,2"),
    )]
    fn all(cx, call) {
        let filled = all_filled(cx, call);
        cx.verdict(call.rows, filled)
    }

    /// The opposite of `all`.
    #[function(
        gives = Gives::Truth,
        takes = &[Takes::any("values", Kinds::COMPUTED)],
        example = Example("$[1*][ missing(#a, #b) ]", "a,b\n1,2\n3,", "3,"),
    )]
    fn missing(cx, call) {
        let filled = all_filled(cx, call);
        let missing = cx.ir.not(filled);
        cx.verdict(call.rows, missing)
    }

    /// Whether a cell or a variable prints as the value or, if none is given, whether one is not blank.
    /// A first argument of `headers()` or `variables()` says where to look.
    #[function(
        gives = Gives::Truth,
        takes = &[Takes::optional("where", Kinds::ANY), Takes::optional("value", Kinds::ANY)],
        example = Example(r#"$[1*][ any("n/a") ]"#, "a,b\n1,n/a\n2,3", "1,n/a"),
    )]
    fn any(cx, call) {
        let (scope, rest) = match call.args.first().and_then(PresenceScope::of) {
            Some(scope) => (Some(scope), &call.args[1..]),
            None => (None, call.args),
        };
        if let [first, _] = rest {
            cx.refuse("arguments", "`where` of `any` must be headers() or variables()", &first.span);
        }
        let wanted = cx.values(rest, call.rows).pop().map(|value| cx.ir.call(&text_of::KERNEL, call.rows, &[value]));
        let searches = [
            (PresenceScope::Cells, &any_cell_filled::KERNEL, &any_cell_reads::KERNEL),
            (PresenceScope::Variables, &any_variable_filled::KERNEL, &any_variable_reads::KERNEL),
        ];
        let mut found = Id::NO;
        for (_, filled, reads) in searches.into_iter().filter(|search| scope.is_none_or(|scope| scope == search.0)) {
            let here = cx.run(if wanted.is_some() { reads } else { filled }, call.rows, wanted.as_slice());
            found = cx.ir.or(found, here);
        }
        cx.verdict(call.rows, found)
    }

    /// Whether all arguments are empty: missing, blank, `None`, `nan`, a stack of only such values, or a table
    /// without keys. `empty(headers())` tests the line's cells.
    #[function(
        gives = Gives::Truth,
        takes = &[Takes::one("value", Kinds::COMPUTED), Takes::any("more", Kinds::COMPUTED)],
        example = Example("$[1*][ empty(#sku) ]", "id,sku\n1,A\n2,\n3,None", "2,\n3,None"),
    )]
    fn empty(cx, call) {
        let empty = if PresenceScope::of(&call.args[0]) == Some(PresenceScope::Cells) {
            if let Some(other) = call.args.get(1) {
                cx.refuse("arguments", "`empty` takes nothing after headers()", &other.span);
            }
            cx.run(&all_cells_empty::KERNEL, call.rows, &[])
        } else {
            each_argument(cx, call, &is_empty::KERNEL)
        };
        cx.verdict(call.rows, empty)
    }
}

/// What `headers()` and `variables()` stand for as arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PresenceScope {
    Cells,
    Variables,
}

impl PresenceScope {
    fn of(arg: &Expr) -> Option<Self> {
        let cells = arg.call_of(&["headers"]).map(|_| Self::Cells);
        cells.or(arg.call_of(&["variables"]).map(|_| Self::Variables))
    }
}

fn all_filled<'s>(cx: &mut Lowering<'s>, call: Call<'s>) -> Id {
    let scope = match call.args {
        [] => Some(PresenceScope::Cells),
        [only] => PresenceScope::of(only),
        _ => None,
    };
    match scope {
        Some(PresenceScope::Cells) => {
            let headers = cx.headers();
            cx.run(&all_cells_filled::KERNEL, call.rows, &[headers])
        }
        Some(PresenceScope::Variables) => cx.run(&all_variables_filled::KERNEL, call.rows, &[]),
        None => each_argument(cx, call, &is_filled::KERNEL),
    }
}

/// Whether every argument passes the test.
fn each_argument<'s>(cx: &mut Lowering<'s>, call: Call<'s>, test: &'static Kernel) -> Id {
    cx.values(call.args, call.rows).into_iter().fold(Id::YES, |all, value| {
        let passes = cx.ir.call(test, call.rows, &[value]);
        cx.ir.and(all, passes)
    })
}

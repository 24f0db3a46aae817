//! Stacks and tables in variables.

use shardpath_vm::kernels::stacks::{
    self, index_in, is_not_text, is_stack, is_table, item_at, look_up, make_stack, push_under, size_of, slice_of,
    text_key, unset, variable_name,
};
use shardpath_vm::kernels::values::{as_bool, is_some};
use shardpath_vm::kernels::variables::{LOAD, STORE, start, store_key};
use shardpath_vm::{Kernel, List, Table, Target, Value};

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Gives, Kinds, Takes};
use crate::csvpath::syntax::{Expr, ExprKind, Qualifier};
use crate::ir::Id;

const NAME: Takes = Takes::one("name", Kinds::VALUE);
const FIXED_NAME: Takes = Takes::one("name", Kinds::LITERAL);
const NAME_OR_VARIABLE: Takes = Takes::one("name", Kinds::LITERAL.or(Kinds::VARIABLE));
const GIVE_STACKS: &[&str] = &["stack", "slice", "headers_stack", "empty_stack", "dup_lines"];

functions! {
    #![family = "Stacks and tables"]

    /// Pushes values onto the stack of this name, which is created if need be, or onto the stack that a variable
    /// holds. `distinct` leaves out those that it has, and `skipnone` those that are none-like.
    #[function(
        takes = &[NAME, Takes::any("values", Kinds::VALUE)],
        acts_on_vote = true,
        example = Example(r#"$[1*][ push("ids", #id) no() ]"#, "id\n7\n9", "@ids = ['7', '9']"),
    )]
    fn push | fn push_distinct(cx, call) {
        let distinct = call.has(Qualifier::Distinct) || call.is("push_distinct");
        let skips_none = call.has(Qualifier::SkipNone) || call.has(Qualifier::NotNone);
        let mut args = vec![distinct.into(), Id::from(skips_none)];
        args.extend(cx.values(&call.args[1..], call.rows));
        let (held, named) = held_or_named(cx, call, &is_stack::KERNEL);
        named.run(cx, &stacks::push::KERNEL, &args);
        match home(cx, &call.args[0], held) {
            Some((home, None)) => home.run(cx, &stacks::push::KERNEL, &args),
            Some((home, Some(key))) => home.run(cx, &push_under::KERNEL, &[&[key], &args[..]].concat()),
            None => Id::NONE,
        };
        cx.abstain(Id::NONE)
    }

    /// Takes the last value off the stack of this name and gives it, or None. With `asbool` it votes by that value.
    #[function(takes = &[NAME], example = Example(r#"$[1][ push("s", 1, 2) @top = pop("s") ]"#, "a\nx", "x\n@s = [1]\n@top = 2"))]
    fn pop(cx, call) {
        let value = VariableRows::named(cx, &call.args[0], call.rows).run(cx, &stacks::pop::KERNEL, &[]);
        item(cx, call, value)
    }

    /// The value at an index of the stack of this name, or None. Index -1 is the last value.
    /// With `asbool` it votes by that value.
    #[function(
        takes = &[NAME, Takes::one("index", Kinds::LITERAL)],
        example = Example(r#"$[1*][ #a == peek("s", -1) push("s", #a) ]"#, "a\nx\ny\ny", "y\n@s = ['x', 'y', 'y']"),
    )]
    fn peek(cx, call) {
        let (place, index) = (VariableRows::named(cx, &call.args[0], call.rows), cx.value(&call.args[1], call.rows));
        let stack = place.load_or_start(cx, List::default());
        let value = cx.run(&item_at::KERNEL, place.rows, &[stack, index]);
        let value = place.or_none(cx, call, value);
        item(cx, call, value)
    }

    /// How many values a stack has. It is given by name, or as a value.
    #[function(
        gives = Gives::Integer,
        takes = &[NAME],
        example = Example(r#"$[1*][ push("s", #a) size("s") == 2 ]"#, "a\nx\ny\nz", "y\n@s = ['x', 'y', 'z']"),
    )]
    fn size | fn peek_size(cx, call) {
        if cx.path.is_root(call.expr) {
            return cx.abstain(Id::NONE);
        }
        let size = look_into(cx, call, &is_not_text::KERNEL, List::default(), &size_of::KERNEL);
        cx.abstain(size)
    }

    /// The stack of this name, which is created if need be. Any other value in the variable becomes its first item.
    #[function(
        takes = &[NAME],
        example = Example(r#"$[1*][ in(#a, stack("s")) push("s", #a) ]"#, "a\nx\ny\nx", "x\n@s = ['x', 'y', 'x']"),
    )]
    fn stack(cx, call) {
        if cx.path.is_root(call.expr) {
            return cx.abstain(Id::NONE);
        }
        let place = VariableRows::named(cx, &call.args[0], call.rows);
        place.run(cx, &make_stack::KERNEL, &[]);
        let stack = place.run(cx, &LOAD, &[Id::NONE]);
        let stack = place.or_none(cx, call, stack);
        cx.abstain(stack)
    }

    /// A new stack of the values from one index to another, which is included, or else to the end.
    #[function(
        takes = &[FIXED_NAME, Takes::one("from", Kinds::VALUE), Takes::optional("to", Kinds::VALUE)],
        example = Example(r#"$[1][ push("s", 5, 6, 7) @t = slice("s", 1) ]"#, "a\nx", "x\n@s = [5, 6, 7]\n@t = [6, 7]"),
    )]
    fn slice(cx, call) {
        let (place, mut args) = (VariableRows::named(cx, &call.args[0], call.rows), cx.values(call.args, call.rows));
        args[0] = place.run(cx, &LOAD, &[Id::NONE]);
        let slice = cx.run(&slice_of::KERNEL, call.rows, &args);
        cx.abstain(slice)
    }

    /// Sorts the stack of this name, from the highest down if `order` is `"desc"` or `"true"`.
    /// Its values must be all numbers, all text or all dates, but empty text may stand among any, and is the lowest.
    #[function(
        takes = &[FIXED_NAME, Takes::optional("order", Kinds::LITERAL)],
        example = Example(r#"$[1*][ push("s", int(#a)) last() -> sort("s") ]"#, "a\n10\n9", "9\n@s = [9, 10]"),
    )]
    fn sort(cx, call) {
        let order = cx.values(&call.args[1..], call.rows);
        VariableRows::named(cx, &call.args[0], call.rows).run(cx, &stacks::sort::KERNEL, &order);
        cx.abstain(Id::NONE)
    }

    /// The index of the first equal value in a stack, or -1. It always votes yes.
    #[function(
        gives = Gives::Integer,
        takes = &[NAME_OR_VARIABLE, Takes::one("value", Kinds::VALUE)],
        example = Example(r#"$[1*][ push("s", #a) index_of("s", #a) == 1 ]"#, "a\nx\ny", "y\n@s = ['x', 'y']"),
    )]
    fn index_of(cx, call) {
        Evaluation::new(look_into(cx, call, &is_stack::KERNEL, List::default(), &index_in::KERNEL), Id::YES)
    }

    /// Removes a variable, which is given as `@name` or as `"name"`.
    #[function(
        takes = &[NAME_OR_VARIABLE.on_demand()],
        example = Example("$[1][ @x = 1 @y = 2 clear(@x) ]", "a\nx", "x\n@y = 2"),
    )]
    fn clear(cx, call) {
        let place = match &call.args[0].kind {
            ExprKind::Variable(name) => VariableRows::fixed(cx, &name.text, call.rows),
            _ => VariableRows::named(cx, &call.args[0], call.rows),
        };
        place.run(cx, &unset::KERNEL, &[]);
        cx.abstain(Id::NONE)
    }

    /// The variable of this name or, with `key`, that entry of its table or stack. `default` stands in for a key
    /// that a table lacks. Asked for a key, an unset variable becomes an empty table.
    /// It votes yes unless it gives None.
    #[function(
        takes = &[NAME, Takes::optional("key", Kinds::VALUE), Takes::optional("default", Kinds::VALUE)],
        example = Example(r#"$[1*][ get("seen", #a) put("seen", #a, 1) ]"#, "a\nx\ny\nx", "x\n@seen = {'x': 1, 'y': 1}"),
    )]
    fn get(cx, call) {
        let value = if let [name] = call.args {
            let (value, (held, place)) = (cx.value(name, call.rows), held_or_named(cx, call, &is_table::KERNEL));
            let loaded = place.run(cx, &LOAD, &[Id::NONE]);
            let loaded = place.or_none(cx, call, loaded);
            cx.ir.select(call.rows, held, value, loaded)
        } else {
            look_into(cx, call, &is_table::KERNEL, Table::default(), &look_up::KERNEL)
        };
        Evaluation::new(value, cx.ir.call(&is_some::KERNEL, call.rows, &[value]))
    }

    /// Sets the variable of this name to a value, or with three arguments sets a key of its table.
    /// With the name alone, the variable becomes an empty table.
    #[function(
        takes = &[NAME, Takes::optional("key", Kinds::VALUE), Takes::optional("value", Kinds::VALUE)],
        example = Example(r#"$[1*][ put("stock", #item, #n) no() ]"#, "item,n\ncam,2", "@stock = {'cam': '2'}"),
    )]
    fn put(cx, call) {
        let mut place = VariableRows::named(cx, &call.args[0], call.rows);
        match cx.values(&call.args[1..], call.rows)[..] {
            [key, value] => {
                let checked = cx.run(&text_key::KERNEL, place.rows, &[key]);
                place.rows = cx.sound(place.rows, checked);
                place.run(cx, &store_key::KERNEL, &[key, value])
            }
            [value] => place.run(cx, &STORE, &[value]),
            _ => {
                let empty = cx.ir.constant(Table::default());
                place.run(cx, &STORE, &[empty])
            }
        };
        cx.abstain(Id::NONE)
    }

    /// Stands for all variables, as the argument of `all`, `any` or `missing`.
    #[function(example = Example("$[1*][ variables() ]", "a\nx", "x"))]
    fn variables(cx, _call) {
        cx.abstain(Id::NONE)
    }
}

/// A variable, and the rows that work on it.
#[derive(Clone, Copy)]
struct VariableRows {
    target: Target,
    /// The column that names it, if that is computed.
    name: Option<Id>,
    rows: Id,
}

impl VariableRows {
    fn fixed(cx: &mut Lowering, name: &str, rows: Id) -> Self {
        Self { target: Target::Fixed(cx.tables.named(name)), name: None, rows }
    }

    /// The variable that the argument's value names. It is an error if that is no name.
    fn named<'s>(cx: &mut Lowering<'s>, arg: &'s Expr, rows: Id) -> Self {
        let name = cx.value(arg, rows);
        let checked = cx.run(&variable_name::KERNEL, rows, &[name]);
        // A computed name ties all variables into one cycle, so it is ruled out where it can be.
        let rows = if may_be_text(cx, arg) { cx.sound(rows, checked) } else { Id::NO };
        let (target, name) = cx.named_by(name);
        Self { target, name: name.first().copied(), rows }
    }

    fn run(self, cx: &mut Lowering, kernel: &'static Kernel, args: &[Id]) -> Id {
        cx.run_on(kernel, self.target, self.rows, &[self.name.as_slice(), args].concat())
    }

    /// It ends in the plain load, whose value the planner knows to be shared.
    fn load_or_start(self, cx: &mut Lowering, empty: impl Into<Value<'static>>) -> Id {
        let empty = cx.ir.constant(empty);
        self.run(cx, &start::KERNEL, &[empty]);
        self.run(cx, &LOAD, &[Id::NONE])
    }

    /// The value, or None on those of the call's rows that named no variable.
    fn or_none(self, cx: &mut Lowering, call: Call, value: Id) -> Id {
        cx.ir.select(call.rows, self.rows, value, Id::NONE)
    }
}

/// The rows on which the first argument's value passes `is_held`, and the variable that it names on the others.
fn held_or_named<'s>(cx: &mut Lowering<'s>, call: Call<'s>, is_held: &'static Kernel) -> (Id, VariableRows) {
    let value = cx.value(&call.args[0], call.rows);
    let held = cx.ir.call(is_held, call.rows, &[value]);
    let (held, named) = (cx.ir.and(call.rows, held), cx.ir.and_not(call.rows, held));
    (held, VariableRows::named(cx, &call.args[0], named))
}

/// What `look` makes of the collection that the first argument is or names, and of the further arguments.
fn look_into<'s>(
    cx: &mut Lowering<'s>,
    call: Call<'s>,
    is_held: &'static Kernel,
    empty: impl Into<Value<'static>>,
    look: &'static Kernel,
) -> Id {
    let args = cx.values(call.args, call.rows);
    let (held, place) = held_or_named(cx, call, is_held);
    let loaded = place.load_or_start(cx, empty);
    let [of_held, of_named] = [(held, args[0]), (place.rows, loaded)]
        .map(|(rows, collection)| cx.run(look, rows, &[&[collection], &args[1..]].concat()));
    let of_named = place.or_none(cx, call, of_named);
    cx.ir.select(call.rows, held, of_held, of_named)
}

/// The variable whose stack the argument gives, and the key if that is within a table.
fn home<'s>(cx: &mut Lowering<'s>, arg: &'s Expr, rows: Id) -> Option<(VariableRows, Option<Id>)> {
    if let ExprKind::Variable(name) = &arg.kind {
        return Some((VariableRows::fixed(cx, &name.text, rows), name.label().map(|key| cx.ir.text(key))));
    }
    let (_, args) = arg.call_of(&["stack", "get"])?;
    let key = args.get(1).map(|key| cx.value(key, rows));
    match &args[0].kind {
        ExprKind::Variable(name) if !may_be_text(cx, &args[0]) => {
            Some((VariableRows::fixed(cx, &name.text, rows), key))
        }
        _ => Some((VariableRows::named(cx, &args[0], rows), key)),
    }
}

/// False if the argument is known to give no text: only assignments, `put` and `line_before` put any in a variable.
fn may_be_text(cx: &Lowering, arg: &Expr) -> bool {
    let variable = match &arg.kind {
        ExprKind::Variable(variable) if variable.label().is_none() => variable.text.as_str(),
        _ => return arg.call_of(GIVE_STACKS).is_none(),
    };
    cx.path.expressions().any(|expr| match &expr.kind {
        ExprKind::Assignment(name, right) => {
            name.text == variable && name.label().is_none() && right.call_of(GIVE_STACKS).is_none()
        }
        ExprKind::Call(name, args) if name.text == "put" => {
            args.len() == 2 && args[0].literal_text().is_none_or(|name| name == variable)
        }
        ExprKind::Call(name, _) => name.text == "line_before" && name.label() == Some(variable),
        _ => false,
    })
}

/// The answer of a call that gives an item of a stack.
fn item(cx: &mut Lowering, call: Call, value: Id) -> Evaluation {
    match call.has(Qualifier::AsBool) {
        true => Evaluation::new(value, cx.ir.call(&as_bool::KERNEL, call.rows, &[value])),
        false => cx.abstain(value),
    }
}

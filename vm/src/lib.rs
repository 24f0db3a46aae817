//! The column VM: values, bytecode, the interpreter and the functions.

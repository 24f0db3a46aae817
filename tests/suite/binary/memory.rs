//! What a run holds: no more for errors, stray quotes or many edits, and never more than its limit.

use std::os::unix::process::CommandExt;
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::{Ended, Folder};

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// Runs the command within so many mebibytes of address space.
fn run_within(folder: &Folder, mebibytes: u64, arguments: &str) -> Ended {
    let mut command = folder.command(arguments);
    let limit = libc::rlimit { rlim_cur: mebibytes << 20, rlim_max: mebibytes << 20 };
    // SAFETY: `setrlimit` is one system call, and is given a valid record.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(libc::RLIMIT_AS, &limit);
            Ok(())
        })
    };
    command.output().unwrap().into()
}

#[test]
fn errors_and_printouts_take_no_memory_by_their_number() {
    let folder = Folder::with(&[]);
    let types = numbered(100, |column| format!(",integer.notnone(#c{column})"));
    folder.write("schema", format!("$[1*][ line({}) ]", &types[1..]));
    folder.write("counted", format!("$[1*][ line({}) counter.good.onmatch() ]", &types[1..]));
    folder.write("prints", format!("$[1*][ print(\"{} $.headers.0\") ]", "x".repeat(20_000)));
    folder.write("data.csv", numbered(100, |column| format!(",c{column}"))[1..].to_owned() + &"\nx".repeat(2500));
    for options in ["schema", "counted", "schema --fail-fast", "schema --rejects bad.csv --report report.json"] {
        folder.run(&format!("validate {options} data.csv -q --threads 2 --memory-limit 24M")).exits(1);
    }
    assert_eq!(folder.read("bad.csv").lines().count(), 2501);
    folder.write("data.csv", format!("a{}", "\nx".repeat(6000)));
    folder.run("validate prints data.csv -q --threads 2 --memory-limit 100M").exits(0);
}

#[test]
fn a_shard_that_is_written_in_pieces_gives_the_same() {
    // Each way but the first has too little room for these printouts, and a batch is 64 lines or more.
    let print = format!("print(\"{} $.csvpath.line_number\")", "x".repeat(200));
    let folder = Folder::with(&[]);
    folder
        .write("data.csv", format!("a\n{}", numbered(900, |line| ["1\n", "x\n", "\n", "\"2\n\"\n"][line % 4].into())));
    for (rules, options) in [
        (format!("int(#a) {print}"), "--accepted good.csv --rejects bad.csv"),
        (format!("int(#a) {print} @n = count() append(\"n\", @n) last() -> print(\"end\")"), "--max-errors 190"),
        (format!("{print} sum.all(#a) line_number() == 700 -> stop()"), "--accepted good.csv --rejects bad.csv"),
        (format!("{print} line_number() == 500 -> fail()"), "--fail-fast --accepted good.csv --rejects bad.csv"),
    ] {
        folder.write("rules", format!("$[1*][ {rules} ]"));
        let run = |way| {
            let ended = folder.run(&format!("validate rules data.csv --report report.json {options} {way}")).exits(1);
            (ended.out, ended.err, ["report.json", "good.csv", "bad.csv"].map(|name| folder.read(name)))
        };
        let whole = run("--threads 1");
        assert!(whole.0.contains("x 500\n"));
        for way in ["--threads 1 --shard-size 2K", "--threads 3 --shard-size 500"] {
            assert!(run(way) == whole, "{rules} {way}");
        }
    }
}

#[test]
fn a_run_past_its_limit_names_the_rule_and_commits_nothing() {
    let folder = Folder::with(&[("out.csv", "earlier")]);
    folder.write("data.csv", format!("id\n{}", numbered(300_000, |id| format!("{id:064}\n"))));
    folder.write(
        "doubles.txt",
        "{% set ns = namespace(s='ab') %}{% for i in range(40) %}{% set ns.s = ns.s ~ ns.s %}{% endfor %}",
    );
    for rule in [
        "has_dups(#id) -> fail()",
        "tally(#id)",
        "push(\"ids\", #id)",
        "@all = concat(@all, #id)",
        "@all = concat(@all, @all)",
        "jinja(\"doubles.txt\", \"made.txt\")",
    ] {
        folder.write(
            "rules",
            format!("$[1*][ firstscan.nocontrib() -> @all = \"ab\" counter.n()\n{rule}\n@n = count() ]"),
        );
        let ended = run_within(&folder, 2000, "collect rules data.csv -o out.csv --threads 2 --memory-limit 16M");
        ended.exits(2).tells(&[&format!("data.csv: the rule `{rule}` on line 2 of rules"), "limit of 16.00 MiB"]);
        assert_eq!(folder.list("."), ["data.csv", "doubles.txt", "out.csv", "rules"]);
        assert_eq!(folder.read("out.csv"), "earlier");
    }
}

#[test]
fn a_document_is_held_to_the_limit() {
    let folder = Folder::with(&[("rules", "$[*][ @n = xpath(#0, \"count(//a)\") ]"), ("any", "$[*][ yes() ]")]);
    folder.write("data.csv", format!("<r>{}</r>", "<a/>".repeat(200_000)));
    folder.run("validate rules data.csv --memory-limit 16M").exits(2).tells(&["the rule `@n = xpath("]);
    folder.write("data.json", format!("[\"{}\"]", "a".repeat(9 << 20)));
    folder.run("validate any data.json --memory-limit 8M").exits(2).tells(&["data.json: reading the data needs more"]);
}

#[test]
fn a_parquet_page_is_not_unpacked_past_the_limit() {
    let schema = Arc::new(parse_message_type("message m { required binary a (UTF8); }").unwrap());
    let properties = WriterProperties::builder().set_compression(Compression::ZSTD(Default::default())).build();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, properties.into()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<ByteArrayType>().write_batch(&[ByteArray::from(vec![b'a'; 20 << 20])], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    let folder = Folder::with(&[("rules", "$[*][ #a ]")]);
    folder.write("data.parquet", file.into_inner().unwrap());
    folder.run("validate rules data.parquet --memory-limit 16M").exits(2).tells(&["the rule `#a`", "needs more"]);
}

#[test]
fn the_default_limit_is_within_the_address_space() {
    let folder = Folder::with(&[("rules", "$[1*][ firstscan.nocontrib() -> @s = \"ab\" @s = concat(@s, @s) ]")]);
    folder.write("data.csv", "a\n".repeat(100));
    run_within(&folder, 500, "validate rules data.csv").exits(2).tells(&["the rule `@s = concat(@s, @s)`"]);
}

#[test]
fn an_unclosed_quote_and_blank_lines_take_no_memory_by_the_byte() {
    let folder = Folder::with(&[("rules", "$[1*][ int(#a) ]"), ("ones", "$[*][ #a == 1 -> error(\"one\") ]")]);
    let rest = format!("{},b\n", "1".repeat(61)).repeat(400_000);
    for (rules, data, told) in [
        ("rules", format!("a,b\n1,2\n3,\"4\n{rest}"), ["never closed", ":3"]),
        ("rules", format!("a,\"b\n{rest}"), ["never closed", ":1"]),
        ("ones", format!("{}a,b\n1,2\n", "\r\n".repeat(3_000_000)), ["one", ":3000002"]),
    ] {
        folder.write("data.csv", &data);
        for name in ["data.csv", "data.csv --encoding windows-1252"] {
            folder.run(&format!("validate {rules} {name} --threads 2 --memory-limit 24M")).exits(1).tells(&told);
        }
    }
    folder.write("data.csv", format!("a,b\n3,\"4\n{}", &rest[..2 << 20]));
    folder.run("validate rules data.csv --rejects bad.csv").exits(1);
    assert!(folder.read("bad.csv").contains(&rest[..2 << 20]), "no line is lost");
}

#[test]
fn many_edits_make_a_program_of_their_own_size() {
    let folder = Folder::with(&[("data.csv", "id,a\n1,5\n")]);
    for edit in ["append(\"n%\", #a)", "append.onmatch(\"n%\", #a)", "replace(#a, add(#a, 1))"] {
        folder.write(
            "rules",
            format!("$[1*][ {} ]", numbered(2000, |number| edit.replace('%', &number.to_string()) + "\n")),
        );
        run_within(&folder, 300, "collect rules data.csv -o out.csv").exits(0);
        let expected = if edit.starts_with("append") { format!("1,5{}", ",5".repeat(2000)) } else { "1,2005.0".into() };
        assert_eq!(folder.read("out.csv").lines().last(), Some(&*expected));
    }
}

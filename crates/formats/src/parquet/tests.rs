use std::io::{Cursor, Read};

use ::parquet::basic::Compression;
use ::parquet::data_type::*;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use ::parquet::schema::parser::parse_message_type;

use super::*;

struct RowGroup<'a>(SerializedRowGroupWriter<'a, Vec<u8>>);

impl RowGroup<'_> {
    fn column<T: DataType>(&mut self, values: &[T::T], definition: &[i16], repetition: &[i16]) {
        let mut column = self.0.next_column().unwrap().unwrap();
        let [definition, repetition] = [definition, repetition].map(|levels| (!levels.is_empty()).then_some(levels));
        column.typed::<T>().write_batch(values, definition, repetition).unwrap();
        column.close().unwrap();
    }
}

fn file(fields: &str, groups: usize, codec: Compression, fill: impl Fn(&mut RowGroup, usize)) -> Vec<u8> {
    let schema = parse_message_type(&format!("message table {{ {fields} }}")).unwrap();
    let properties = WriterProperties::builder().set_compression(codec).build();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into()).unwrap();
    for index in 0..groups {
        let mut group = RowGroup(writer.next_row_group().unwrap());
        fill(&mut group, index);
        group.0.close().unwrap();
    }
    writer.into_inner().unwrap()
}

fn read(bytes: Vec<u8>, threads: usize) -> io::Result<String> {
    io::read_to_string(parquet_as_csv(Box::new(Cursor::new(bytes)), threads)?.0)
}

/// The rows of a table of one column, separated by `|`.
fn rows<T: DataType>(field: &str, values: &[T::T], definition: &[i16], repetition: &[i16]) -> String {
    let bytes = file(field, 1, Compression::UNCOMPRESSED, |group, _| group.column::<T>(values, definition, repetition));
    read(bytes, 1).unwrap().lines().skip(1).collect::<Vec<_>>().join("|")
}

fn cells<T: DataType>(field: &str, values: &[T::T]) -> String {
    rows::<T>(&format!("required {field};"), values, &[], &[])
}

/// Rows `n,n` from 0 on, with nulls in the second column of odd rows.
fn counting(groups: usize, rows: usize, codec: Compression) -> Vec<u8> {
    file("required int64 id; optional int64 even;", groups, codec, |group, index| {
        let ids: Vec<i64> = (index * rows..(index + 1) * rows).map(|id| id as i64).collect();
        let even: Vec<i64> = ids.iter().copied().filter(|id| id % 2 == 0).collect();
        group.column::<Int64Type>(&ids, &[], &[]);
        group.column::<Int64Type>(&even, &ids.iter().map(|id| i16::from(id % 2 == 0)).collect::<Vec<_>>(), &[]);
    })
}

fn counted(rows: usize) -> String {
    let row = |id| if id % 2 == 0 { format!("{id},{id}\n") } else { format!("{id},\n") };
    format!("id,even\n{}", (0..rows).map(row).collect::<String>())
}

#[test]
fn row_groups_come_in_order_on_any_number_of_threads() {
    for (groups, threads) in [(0, 2), (1, 0), (5, 1), (5, 2), (6, 3)] {
        let text = read(counting(groups, BATCH_ROWS + 7, Compression::SNAPPY), threads).unwrap();
        assert!(text == counted(groups * (BATCH_ROWS + 7)), "{groups} groups on {threads} threads");
    }
}

#[test]
fn the_usual_codecs_are_read() {
    use Compression::*;
    for codec in [GZIP(Default::default()), ZSTD(Default::default()), BROTLI(Default::default()), LZ4, LZ4_RAW] {
        assert_eq!(read(counting(1, 9, codec), 1).unwrap(), counted(9));
    }
}

#[test]
fn numbers_are_written_plainly() {
    assert_eq!(cells::<BoolType>("boolean x", &[true, false]), "true|false");
    assert_eq!(cells::<Int32Type>("int32 x (INTEGER(32,false))", &[-1]), "4294967295");
    assert_eq!(cells::<Int64Type>("int64 x (UINT_64)", &[-1]), "18446744073709551615");
    assert_eq!(cells::<FloatType>("float x", &[0.1, 3e20, f32::NEG_INFINITY]), "0.1|3e+20|-inf");
    assert_eq!(cells::<DoubleType>("double x", &[2.0, 1e-7, f64::NAN]), "2.0|1e-07|nan");
    assert_eq!(cells::<Int32Type>("int32 x (DECIMAL(9,2))", &[1250, -5, 0]), "12.50|-0.05|0.00");
    let decimals = [vec![0xff, 0x38], [&[1][..], &[0; 16]].concat()].map(ByteArray::from);
    assert_eq!(
        cells::<ByteArrayType>("binary x (DECIMAL(50,1))", &decimals),
        "-20.0|34028236692093846346337460743176821145.6"
    );
    assert_eq!(cells::<FixedLenByteArrayType>("fixed_len_byte_array(2) x (FLOAT16)", &[vec![0, 0x3e].into()]), "1.5");
}

#[test]
fn dates_and_times_are_written_in_iso_form() {
    assert_eq!(cells::<Int32Type>("int32 x (DATE)", &[19_782, -1, i32::MAX]), "2024-02-29|1969-12-31|5881580-07-11");
    assert_eq!(cells::<Int32Type>("int32 x (TIME_MILLIS)", &[3_723_500]), "01:02:03.500000");
    assert_eq!(cells::<Int64Type>("int64 x (TIMESTAMP(MICROS,true))", &[0]), "1970-01-01 00:00:00+00:00");
    assert_eq!(cells::<Int64Type>("int64 x (TIMESTAMP(NANOS,false))", &[-1]), "1969-12-31 23:59:59.999999999");
    assert_eq!(cells::<Int96Type>("int96 x", &[vec![1_000_000_000, 0, 2_440_589].into()]), "1970-01-02 00:00:01");
}

#[test]
fn bytes_are_text_or_hexadecimal() {
    assert_eq!(cells::<ByteArrayType>("binary x (UTF8)", &["é, \"b\"".into(), "".into()]), r#""é, ""b"""|"""#);
    assert_eq!(cells::<ByteArrayType>("binary x", &["é".into(), vec![0xff, 1].into()]), "é|0xff01");
    assert_eq!(
        cells::<FixedLenByteArrayType>("fixed_len_byte_array(16) x (UUID)", &[(0..16).collect::<Vec<u8>>().into()]),
        "00010203-0405-0607-0809-0a0b0c0d0e0f"
    );
}

#[test]
fn nested_values_are_json() {
    let list = "optional group x (LIST) { repeated group list { optional int32 element; } }";
    assert_eq!(rows::<Int32Type>(list, &[1, 2], &[3, 2, 0, 1, 3], &[0, 1, 0, 0, 0]), r#""[1,null]"|""|[]|[2]"#);
    let old_list = "required group x (LIST) { repeated group array (LIST) { repeated int32 array; } }";
    assert_eq!(rows::<Int32Type>(old_list, &[1, 2, 3], &[2, 2, 1, 2], &[0, 2, 1, 1]), r#""[[1,2],[],[3]]""#);
    let map = "required group x (MAP) { repeated group key_value {
        required int32 key; optional group value { required int32 day (DATE); required binary note; } } }";
    let bytes = file(map, 1, Compression::UNCOMPRESSED, |group, _| {
        group.column::<Int32Type>(&[7, 8], &[1, 1], &[0, 1]);
        group.column::<Int32Type>(&[0], &[1, 2], &[0, 1]);
        group.column::<ByteArrayType>(&["a\n".into()], &[1, 2], &[0, 1]);
    });
    let json = r#"{"7":null,"8":{"day":"1970-01-01","note":"a\n"}}"#;
    assert_eq!(read(bytes, 1).unwrap(), format!("x\n\"{}\"\n", json.replace('"', "\"\"")));
}

#[test]
fn damage_is_refused() {
    let good = counting(2, 50, Compression::SNAPPY);
    let mut scratched = good.clone();
    scratched[4..20].fill(0xff);
    let not_text = file("required binary x (UTF8);", 1, Compression::UNCOMPRESSED, |group, _| {
        group.column::<ByteArrayType>(&[vec![0xff].into()], &[], &[]);
    });
    for bytes in [good[..good.len() - 1].into(), scratched, not_text] {
        assert!(read(bytes, 2).unwrap_err().to_string().contains("Parquet"));
    }
}

#[test]
fn a_schema_may_be_wide_but_not_deep() {
    let wide: String =
        (0..300).map(|n| format!("optional group g{n} {{ optional int64 x (TIME(NANOS,true)); }}")).collect();
    assert!(read(file(&wide, 0, Compression::UNCOMPRESSED, |_, _| {}), 1).unwrap().ends_with(",g299\n"));
    // A list of 2^17 elements: groups of one child each, around an integer.
    let groups = b"\x35\x00\x18\x01g\x15\x02\x00".repeat((1 << 17) - 1);
    let footer =
        [b"\x15\x02\x19\xfc\x80\x80\x08", &groups[..], b"\x15\x02\x25\x00\x18\x01x\x00\x16\x00\x19\x0c\x00"].concat();
    let deep = [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    assert!(read(deep, 1).unwrap_err().to_string().contains("nests more than"));
}

#[test]
fn a_failed_stream_never_seems_to_end_well() {
    let mut stream = CsvStream::new("Parquet");
    stream.add_lane(1, |_| Err(corrupt("a scratch"))).unwrap();
    assert!(stream.read(&mut [0]).is_err() && stream.read(&mut [0]).is_err());
}

#[test]
fn text_that_could_pass_for_a_number_is_quoted() {
    use value::{Embedding, Meaning, Physical};
    let mut cells = Vec::new();
    b"7.125".push(Meaning::Text, Embedding::Csv, &mut cells);
    7.125f64.push(Meaning::Plain, Embedding::Csv, &mut cells);
    assert_eq!(cells, b"\"7.125\"7.125");
}

use ::parquet::basic::Compression;
use ::parquet::data_type::*;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use ::parquet::schema::parser::parse_message_type;

use super::*;
use crate::csv;
use crate::decoded::{NULL_KEY, Values};

struct Group<'a>(SerializedRowGroupWriter<'a, Vec<u8>>);

impl Group<'_> {
    fn column<T: DataType>(&mut self, values: &[T::T], definition: &[i16], repetition: &[i16]) {
        let mut column = self.0.next_column().unwrap().unwrap();
        let [definition, repetition] = [definition, repetition].map(|levels| (!levels.is_empty()).then_some(levels));
        column.typed::<T>().write_batch(values, definition, repetition).unwrap();
        column.close().unwrap();
    }
}

fn file(fields: &str, groups: usize, codec: Compression, fill: impl Fn(&mut Group, usize)) -> Vec<u8> {
    file_with(fields, groups, WriterProperties::builder().set_compression(codec).build(), fill)
}

fn file_with(fields: &str, groups: usize, properties: WriterProperties, fill: impl Fn(&mut Group, usize)) -> Vec<u8> {
    let schema = parse_message_type(&format!("message table {{ {fields} }}")).unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into()).unwrap();
    for index in 0..groups {
        let mut group = Group(writer.next_row_group().unwrap());
        fill(&mut group, index);
        group.0.close().unwrap();
    }
    writer.into_inner().unwrap()
}

/// The table as CSV, decoded so many rows at a time.
pub(crate) fn read(bytes: Vec<u8>, step: usize) -> io::Result<String> {
    let table = ParquetTable::open(FileText::from(Arc::new(bytes) as Arc<dyn shardpath_storage::Snapshot>))?;
    let (names, mut text) = (table.names(), Vec::new());
    text.extend(format!("{}\n", names.join(",")).bytes());
    for (group, RowGroup { rows, .. }) in table.row_groups().into_iter().enumerate() {
        for rows in (0..rows).step_by(step).map(|start| start..rows.min(start + step)) {
            let columns = (0..names.len()).map(|column| table.read(group, column, rows.clone()));
            let columns = columns.collect::<io::Result<Vec<_>>>()?;
            for row in 0..rows.len() {
                let start = text.len();
                for column in &columns {
                    csv::push_text(&mut text, &cell(column, row));
                    text.push(b',');
                }
                text.pop();
                csv::end_row(&mut text, start);
            }
        }
    }
    Ok(String::from_utf8(text).unwrap())
}

fn cell(DecodedColumn { values, keys }: &DecodedColumn, row: usize) -> Vec<u8> {
    let (place, mut text) = (keys.as_ref().map_or(row, |keys| keys[row] as usize), Vec::new());
    match values {
        _ if place == NULL_KEY as usize => {}
        Values::Ints(ints) => csv::push_integer(&mut text, ints[place]),
        Values::Floats(bits) => csv::push_float(&mut text, f64::from_bits(bits[place].cast_unsigned())),
        Values::Printed { stored, print, .. } => print(stored[place], &mut text),
        Values::Texts(texts) => text.extend(texts.get(place).bytes()),
    }
    text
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
fn row_groups_come_in_order() {
    for groups in [0, 1, 5] {
        assert!(read(counting(groups, 1031, Compression::SNAPPY), 500).unwrap() == counted(groups * 1031));
    }
}

#[test]
fn any_rows_are_read_alike_from_any_pages() {
    use ::parquet::basic::Encoding;
    use ::parquet::file::properties::WriterVersion;
    let fields = "optional int64 n; optional binary t (UTF8); optional boolean b; optional double f;
        optional fixed_len_byte_array(16) d (DECIMAL(38,2)); repeated int32 l;";
    // Nulls are scattered, fill whole pages and are absent from others.
    let is_there = |row: usize| !(100..160).contains(&row) && (row > 300 || !row.is_multiple_of(3));
    let present = || (0..600).filter(|&row| is_there(row));
    let levels = Vec::from_iter((0..600).map(|row| i16::from(is_there(row))));
    let word = |row: usize| "é".repeat(row % 90);
    let fill = |group: &mut Group, _| {
        group.column::<Int64Type>(&Vec::from_iter(present().map(|row| row as i64 / 4)), &levels, &[]);
        group.column::<ByteArrayType>(&Vec::from_iter(present().map(|row| word(row).as_str().into())), &levels, &[]);
        group.column::<BoolType>(&Vec::from_iter(present().map(|row| row % 5 == 0)), &levels, &[]);
        group.column::<DoubleType>(&Vec::from_iter(present().map(|row| row as f64 + 0.5)), &levels, &[]);
        let units = present().map(|row| (-100 * (row as i128).pow(7)).to_be_bytes().to_vec().into());
        group.column::<FixedLenByteArrayType>(&Vec::from_iter(units), &levels, &[]);
        group.column::<Int32Type>(&Vec::from_iter(present().map(|row| row as i32)), &levels, &[0; 600]);
    };
    let line = |row: usize| match is_there(row) {
        true => format!(
            "{},{},{},{row}.5,-{}.00,[{row}]\n",
            row / 4,
            word(row),
            row.is_multiple_of(5),
            (row as i128).pow(7)
        ),
        false => ",,,,,[]\n".to_owned(),
    };
    let expected = format!("n,t,b,f,d,l\n{}", (0..600).map(line).collect::<String>());
    for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
        for dictionary_bytes in [0, 300, 1 << 20] {
            let properties = WriterProperties::builder()
                .set_writer_version(version)
                .set_write_batch_size(25)
                .set_data_page_row_count_limit(25)
                .set_dictionary_enabled(dictionary_bytes > 0)
                .set_column_encoding(
                    "f".into(),
                    if dictionary_bytes > 0 { Encoding::PLAIN } else { Encoding::BYTE_STREAM_SPLIT },
                )
                .set_dictionary_page_size_limit(dictionary_bytes.max(1));
            let bytes = file_with(fields, 1, properties.build(), fill);
            for step in [7, 64, 600] {
                assert!(read(bytes.clone(), step).unwrap() == expected, "{version:?}, {dictionary_bytes}, {step}");
            }
        }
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
fn an_interval_is_an_iso_duration() {
    let interval = [14u32, 3, 1500].map(u32::to_le_bytes).concat();
    assert_eq!(
        cells::<FixedLenByteArrayType>("fixed_len_byte_array(12) x (INTERVAL)", &[interval.into()]),
        "P14M3DT1.5S"
    );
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
fn no_changed_byte_makes_it_panic() {
    let good = counting(1, 40, Compression::UNCOMPRESSED);
    let outcomes = (0..good.len()).flat_map(|place| [1, 0x10, 0x80].map(|bit| (place, bit))).map(|(place, bit)| {
        let mut bytes = good.clone();
        bytes[place] ^= bit;
        read(bytes, 16).is_err()
    });
    assert!(outcomes.filter(|&is_refused| is_refused).count() > 100);
}

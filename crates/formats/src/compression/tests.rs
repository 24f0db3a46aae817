use std::io::Cursor;

use super::*;

/// Text that does not shrink to nothing.
fn text(bytes: usize) -> Vec<u8> {
    let numbers = (0u64..).map(|line| line.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 20);
    numbers.flat_map(|number| format!("{number},open\n").into_bytes()).take(bytes).collect()
}

fn packed(compression: Compression, text: &[u8]) -> Vec<u8> {
    let mut encoder = compression.encoder(Vec::new()).unwrap();
    encoder.writer().write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn all_of(mut decoder: impl Read) -> Result<Vec<u8>, String> {
    let mut text = Vec::new();
    decoder.read_to_end(&mut text).map(|_| text).map_err(|error| error.to_string())
}

fn unpacked(packed: &[u8], threads: usize) -> Result<Vec<u8>, String> {
    let compression = Compression::of(&packed[..Compression::SIGNATURE_SIZE]).unwrap();
    all_of(compression.decoder(Box::new(Cursor::new(packed.to_vec())), threads).unwrap())
}

#[test]
fn each_format_is_read_back_and_refused_if_it_is_damaged() {
    let text = text(20_000);
    for (compression, name) in [
        (Compression::Gzip, "gzip"),
        (Compression::Zstd, "zstd"),
        (Compression::Bzip2, "bzip2"),
        (Compression::Xz, "xz"),
    ] {
        let whole =
            [packed(compression, &text[..700]), packed(compression, b""), packed(compression, &text[700..])].concat();
        assert!(unpacked(&whole, 2).unwrap() == text, "{name}");
        for lost in [1, 4, 5, 13, 1000] {
            assert_eq!(
                unpacked(&whole[..whole.len() - lost], 2),
                Err(format!("the {name} data is cut short")),
                "{lost}"
            );
        }
        let mut altered = whole.clone();
        altered[whole.len() / 2] ^= 0x10;
        for damaged in [altered, [&whole[..], b"and then some more text"].concat()] {
            assert!(unpacked(&damaged, 2).unwrap_err().starts_with(&format!("the {name} data is c")), "{name}");
        }
    }
}

#[test]
fn zstd_frames_of_any_size_give_the_same_on_any_threads() {
    let (text, mut frames, mut start) = ([text(4 << 20), vec![b'x'; 1 << 20]].concat(), Vec::new(), 0);
    for size in [10, 900_000, 0, 3_000, 400_000, 40_000, 2_000_000, 1].into_iter().cycle() {
        let part = &text[start..text.len().min(start + size)];
        // One way states the size, and the other has a checksum.
        frames.extend(if size % 3 == 0 {
            packed(Compression::Zstd, part)
        } else {
            ::zstd::bulk::compress(part, 1).unwrap()
        });
        frames.extend(b"\x5a\x2a\x4d\x18\x02\0\0\0hi");
        start += part.len();
        if start == text.len() {
            break;
        }
    }
    for threads in [1, 2, 5] {
        assert!(unpacked(&frames, threads).unwrap() == text, "{threads}");
        assert_eq!(unpacked(&frames[..frames.len() * 2 / 3], threads).unwrap_err(), "the zstd data is cut short");
    }
}

#[test]
fn zstd_may_have_a_long_window() {
    let mut encoder = ::zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(30).and_then(|()| encoder.write_all(b"a,b\n1,2\n")).unwrap();
    let frame = encoder.finish().unwrap();
    assert!(::zstd::decode_all(&frame[..]).is_err());
    assert_eq!(unpacked(&frame.repeat(2), 2).unwrap(), b"a,b\n1,2\n".repeat(2));
}

#[test]
fn gzip_gives_the_same_on_many_threads() {
    let member = packed(Compression::Gzip, &text(300_000));
    let mut altered = member.clone();
    altered[member.len() - 6] ^= 1;
    let (padded, cut) = ([&member[..], &[0; 700], &member, &[0; 9]].concat(), member[..5000].to_vec());
    for (file, is_sound) in [(member.repeat(3), true), (padded, true), (altered, false), (cut, false)] {
        let parallel = gzip::Parallel::new(SharedData::new(Box::new(Cursor::new(file.clone()))).unwrap(), 8).unwrap();
        let read = all_of(Compression::Gzip.unpacked(Box::new(parallel)));
        assert!(read.is_ok() == is_sound && read == unpacked(&file, 1));
    }
}

use polars::prelude::*;
use reachmap_analysis::tables::hand_column;
use reachmap_report::output::{Format, Origin, Printer};
use serde_json::{Value, json};

fn printed(frames: &[DataFrame], format: Format) -> String {
    let mut bytes = Vec::new();
    let mut printer = Printer::new(&mut bytes, format, &Origin::new("use all"));
    frames.iter().for_each(|frame| printer.push(frame).unwrap());
    printer.finish().unwrap();
    String::from_utf8(bytes).unwrap()
}

fn answers() -> DataFrame {
    let mut frame =
        df!("value" => [Some(-3i64), None], "answer" => ["=1+2", "七,\"\n"], "right" => [Some(true), None]).unwrap();
    frame.insert_column(0, hand_column("hand", [&[1, 2][..], &[10, 25, 100]])).unwrap();
    frame
}

#[test]
fn a_table_is_aligned_and_ends_with_its_rules() {
    let lines = [
        "hand       value  answer  right",
        "1 2           -3  =1+2    true",
        "10 25 100         七,\"\\n",
        "rules: use all",
        "",
    ];
    assert_eq!(printed(&[answers()], Format::Table), lines.join("\n"));
}

#[test]
fn csv_text_is_quoted_and_is_never_a_formula() {
    let expected = "hand,value,answer,right\n1 2,-3,'=1+2,true\n10 25 100,,\"七,\"\"\n\",\n";
    assert_eq!(printed(&[answers()], Format::Csv), expected);
    assert_eq!(printed(&[df!("@sum" => ["-4+4", "-4"]).unwrap()], Format::Csv), "'@sum\n'-4+4\n-4\n");
}

#[test]
fn an_empty_result_keeps_its_shape() {
    let empty = [answers().clear()];
    assert_eq!(printed(&empty, Format::Table), "hand  value  answer  right\nrules: use all\n");
    assert_eq!(printed(&empty, Format::Csv), "hand,value,answer,right\n");
    assert_eq!(printed(&empty, Format::Json), "[]\n");
}

#[test]
fn every_type_prints_in_every_format() {
    let cast = |name: &str, dtype| Column::new(name.into(), [1i64]).cast(&dtype).unwrap();
    let columns = vec![
        answers().head(Some(1)).into_struct("record".into()).into_column(),
        Column::new("words".into(), [Series::new("".into(), ["a b", "c"])]),
        Column::new("nan".into(), [f64::NAN]),
        Column::new("tenth".into(), [0.1f32]),
        Column::new("large".into(), [u64::MAX]),
        Column::new("bytes".into(), [&[1u8, 255][..]]),
        cast("day", DataType::Date),
        cast("wait", DataType::Duration(TimeUnit::Milliseconds)),
        Column::full_null("nothing".into(), 1, &DataType::Null),
    ];
    let frame = [DataFrame::new(1, columns).unwrap()];
    let expected = json!([{
        "record": {"hand": [1, 2], "value": -3, "answer": "=1+2", "right": true}, "words": ["a b", "c"], "nan": null,
        "tenth": 0.1, "large": u64::MAX, "bytes": "01ff", "day": "1970-01-02", "wait": "PT0.001S", "nothing": null,
    }]);
    assert_eq!(serde_json::from_str::<Value>(&printed(&frame, Format::Json)).unwrap(), expected);
    assert!(printed(&frame, Format::Csv).ends_with(",NaN,0.1,18446744073709551615,01ff,1970-01-02,PT0.001S,\n"));
    assert!(printed(&frame, Format::Table).contains(r#"["a b","c"]"#));
}

#[test]
fn a_stream_prints_as_its_whole_does() {
    let hands: Vec<[i64; 2]> = (0..70_000).map(|row| [row % 7, row]).collect();
    let whole = hand_column("hand", hands.iter().map(|hand| &hand[..])).into_frame();
    let pieces: Vec<_> = [whole.clear()].into_iter().chain((0..8).map(|at| whole.slice(at * 9001, 9001))).collect();
    for format in [Format::Table, Format::Csv, Format::Json] {
        assert!(printed(&pieces, format) == printed(std::slice::from_ref(&whole), format));
    }
    let rows: Vec<Value> = serde_json::from_str(&printed(&pieces, Format::Json)).unwrap();
    assert!(rows.into_iter().eq(hands.iter().map(|hand| json!({"hand": hand}))));
    let lines = printed(&pieces, Format::Csv);
    assert!(lines.lines().skip(1).eq(hands.iter().map(|[first, second]| format!("{first} {second}"))));
}

//! A part's columns: a [`Batch`] to Arrow and back.

use super::Keep;
use super::manifest::Header;
use super::sealed::Template;
use crate::engine::vector::value_bound;
use crate::enumerate::Batch;
use crate::measure::{Measure, MeasureSet};
use crate::rules::{MaxValue, Numbers, Region, Rules};
use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int16Type, Int32Type, Int64Type};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, FixedSizeBinaryArray, Int64Array, LargeListArray, ListArray, PrimitiveArray,
    RecordBatch,
};
use arrow_buffer::bit_chunk_iterator::UnalignedBitChunk;
use arrow_buffer::{ArrowNativeType, Buffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use itertools::Itertools;
use std::sync::Arc;

/// Tiles are Int64. Format version 1 has them in the narrowest signed type that holds them all.
fn tile_field(header: &Header) -> FieldRef {
    let largest = header.rules.pool().stacks().last().map_or(0, |stack| stack.tile);
    let tile_type = match largest {
        _ if header.format_version > 1 => DataType::Int64,
        ..0x80 => DataType::Int8,
        0x80..0x8000 => DataType::Int16,
        0x8000..0x8000_0000 => DataType::Int32,
        _ => DataType::Int64,
    };
    Arc::new(Field::new_list_field(tile_type, true))
}

pub(super) fn template(header: &Header) -> Template {
    let mut fields = vec![
        Field::new("hand", DataType::List(tile_field(header)), false),
        Field::new("count", DataType::Int64, false),
    ];
    if header.keep == Keep::Bitmaps {
        let bytes = header.rules.targets().bitmap_bytes() as i32;
        fields.push(Field::new("bitmap", DataType::FixedSizeBinary(bytes), false));
    }
    for measure in header.measure.iter() {
        let item = Field::new_list_field(measure_type(measure, &header.rules), true);
        fields.push(Field::new(stored_name(measure), DataType::LargeList(item.into()), false));
    }
    Template::new(header, fields)
}

/// The column that stores a measure.
fn stored_name(measure: Measure) -> &'static str {
    if measure == Measure::Difficulty { "difficulty_hundredths" } else { measure.column() }
}

/// There are far more pairs than hands, so a measure has a narrow type where no sum of two can overflow it.
fn measure_type(measure: Measure, rules: &Rules) -> DataType {
    let (arithmetic, largest) = (rules.arithmetic(), Region::whole(rules).largest_hand(rules.pool().stacks()));
    // Under the four operations, a step at most multiplies its operands' sums of numerator and denominator.
    let spare = i64::from(arithmetic.numbers >= Numbers::Rational);
    let of_tiles = || value_bound(largest.iter().map(|tile| tile + spare)) as u64;
    // Seven tiles have 27 million distinct expressions, and none of their six steps costs over 27.
    let is_small_game = arithmetic.ops.is_basic() && rules.hand_size() <= 7;
    match measure {
        Measure::FewestTiles => DataType::Int8,
        Measure::Solutions | Measure::MinimalSolutions if is_small_game => DataType::Int32,
        Measure::LargestStep if arithmetic.cap().map_or_else(of_tiles, MaxValue::get) < 1 << 30 => DataType::Int32,
        Measure::Difficulty if is_small_game => DataType::Int16,
        Measure::Difficulty => DataType::Int32,
        _ => DataType::Int64,
    }
}

/// Integers in a type that holds them all.
fn narrowed(values: Vec<i64>, to: &DataType) -> ArrayRef {
    fn narrow<T: ArrowPrimitiveType>(values: &[i64]) -> ArrayRef {
        let narrowed: Vec<_> = values.iter().map(|&value| T::Native::usize_as(value as usize)).collect();
        Arc::new(PrimitiveArray::<T>::new(narrowed.into(), None))
    }
    match to {
        DataType::Int8 => narrow::<Int8Type>(&values),
        DataType::Int16 => narrow::<Int16Type>(&values),
        DataType::Int32 => narrow::<Int32Type>(&values),
        _ => Arc::new(Int64Array::from(values)),
    }
}

/// The integers of a column of any signed type.
fn widened(stored: &ArrayRef) -> Option<Vec<i64>> {
    fn widen<T: ArrowPrimitiveType<Native: Into<i64>>>(stored: &ArrayRef) -> Option<Vec<i64>> {
        Some(stored.as_primitive_opt::<T>()?.values().iter().map(|&value| value.into()).collect())
    }
    (widen::<Int8Type>(stored).or_else(|| widen::<Int16Type>(stored)))
        .or_else(|| widen::<Int32Type>(stored))
        .or_else(|| widen::<Int64Type>(stored))
}

pub(super) fn encode(template: &Template, rules: &Rules, mut batch: Batch) -> Result<RecordBatch, ArrowError> {
    let DataType::List(field) = template.schema.field(0).data_type().clone() else {
        return Err(ArrowError::SchemaError("a part starts with a list of tiles".into()));
    };
    let tiles = narrowed(batch.tiles, field.data_type());
    let mut measures = Vec::<ArrayRef>::new();
    for measure in Measure::ALL {
        let Ok(DataType::LargeList(item)) = template.schema.field_with_name(stored_name(measure)).map(Field::data_type)
        else {
            continue;
        };
        let values = narrowed(std::mem::take(&mut batch.measures[measure as usize]), item.data_type());
        let offsets = OffsetBuffer::from_lengths(batch.counts.iter().map(|&count| count as usize));
        measures.push(Arc::new(LargeListArray::try_new(item.clone(), offsets, values, None)?));
    }
    let offsets = OffsetBuffer::from_repeated_length(rules.hand_size(), batch.counts.len());
    let mut columns: Vec<ArrayRef> =
        vec![Arc::new(ListArray::try_new(field, offsets, tiles, None)?), Arc::new(Int64Array::from(batch.counts))];
    if template.schema.fields().len() > columns.len() {
        let bytes = rules.targets().bitmap_bytes() as i32;
        columns.push(Arc::new(FixedSizeBinaryArray::try_new(bytes, Buffer::from_vec(batch.bitmaps), None)?));
    }
    columns.extend(measures);
    RecordBatch::try_new(template.schema.clone(), columns)
}

/// The columns that [`decode`] needs in order to give what is `wanted`, and those of the `stored` measures that are.
pub(super) fn projection(wanted: Keep, stored: MeasureSet, measures: MeasureSet) -> Vec<usize> {
    let measures = stored.iter().zip(3..).filter(|&(measure, _)| measures.contains(measure)).map(|(_, column)| column);
    (0..if wanted == Keep::Bitmaps { 3 } else { 2 }).chain(measures).collect()
}

/// As [`decode`], or nothing unless each of `measures` has a value for each target reached.
pub(super) fn decode_measured(rows: RecordBatch, measures: MeasureSet) -> Option<Batch> {
    let batch = decode(rows)?;
    let pairs = || UnalignedBitChunk::new(&batch.bitmaps, 0, 8 * batch.bitmaps.len()).count_ones();
    let lengths = measures.iter().map(|measure| batch.measures[measure as usize].len());
    (measures.is_empty() || lengths.chain([pairs(), batch.counts.iter().sum::<i64>() as usize]).all_equal())
        .then_some(batch)
}

/// The rows, or nothing if the columns are not a part's.
pub(super) fn decode(rows: RecordBatch) -> Option<Batch> {
    let tiles = widened(rows.column_by_name("hand")?.as_list_opt::<i32>()?.values())?;
    let counts = widened(rows.column_by_name("count")?)?;
    let bitmaps = match rows.column_by_name("bitmap") {
        Some(column) => column.as_fixed_size_binary_opt()?.values().clone(),
        None => Buffer::default(),
    };
    let mut measures = <[Vec<i64>; Measure::ALL.len()]>::default();
    for (measure, values) in Measure::ALL.into_iter().zip(&mut measures) {
        let Some(column) = rows.column_by_name(stored_name(measure)) else { continue };
        *values = widened(column.as_list_opt::<i64>()?.values())?;
    }
    // As the buffer's last owner we can take it without a copy.
    drop(rows);
    Some(Batch { tiles, counts, measures, bitmaps: bitmaps.into_vec().unwrap_or_else(|shared| shared.to_vec()) })
}
